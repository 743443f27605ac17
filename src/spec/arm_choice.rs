//! Keys that name one of an environment's arms: `control`, `shares` and the `arm` of `fixed`.

use super::error::{self, Checked, brief};
use super::node::{Node, alike};
use super::scope::Scope;
use crate::error::suggest;
use crate::expression::Bounds;
use itertools::Itertools;

#[derive(Clone, Copy)]
pub struct ArmNames<'s> {
    pub count: usize,
    pub names: &'s [(usize, String)],
}

impl ArmNames<'_> {
    /// Letter case matters only between names that differ in nothing else.
    fn named(self, text: &str) -> Option<usize> {
        let exact = self.names.iter().find(|(_, name)| name == text.trim());
        exact
            .or_else(|| self.names.iter().filter(|(_, name)| alike(text, name)).exactly_one().ok())
            .map(|(arm, _)| *arm)
    }

    fn unknown(self, text: &str) -> String {
        let numbers = format!("an arm's number is from 0 to {}", self.count - 1);
        match self.names {
            [] => format!("no arm is called `{}`, since none has a `name`: {numbers}", brief(text)),
            names => {
                let advice = suggest(text, &names.iter().map(|(_, name)| name).collect_vec());
                format!("no arm is called `{}`, and {numbers}: {advice}", brief(text))
            }
        }
    }

    /// Text is a name first, and otherwise a number like any other.
    pub fn read<'a>(self, node: Node<'a>, scope: &mut Scope<'a>) -> Checked<usize> {
        let named = |node: Node| self.named(node.value().as_str()?);
        let sweeps_names = node.items().is_some_and(|mut items| items.any(|item| named(item).is_some()));
        let node = if sweeps_names { scope.text(node)? } else { node };
        if let Some(arm) = named(node) {
            return Ok(arm);
        }
        let number = scope.number(node, Bounds::whole(0.0, (self.count - 1) as f64));
        let is_wordy = |text: &&str| text.chars().all(|c| c.is_alphanumeric() || " _".contains(c));
        let meant_as_name = node.value().as_str().filter(is_wordy);
        number
            .map(|arm| arm as usize)
            .map_err(|error| meant_as_name.map_or(error, |text| node.error(self.unknown(text))))
    }

    /// The same, but it refuses a bare number that is another arm's name.
    pub fn read_unambiguous<'a>(self, node: Node<'a>, scope: &mut Scope<'a>) -> Checked<usize> {
        for item in node.one_or_more()? {
            let text = item.to_string();
            if let Some((arm, number)) =
                self.named(&text).zip(item.literal()).filter(|&(arm, number)| arm as f64 != number)
            {
                return Err(item.error(format!("{number} is the name of arm {arm}: write \"{text}\" in quotes for that arm, and any other by its name")));
            }
        }
        self.read(node, scope)
    }

    /// Pairs of an arm and its share, in order. The key `control` stands for that arm, unless it is an arm's name.
    pub fn shares<'a>(
        self,
        table: Node<'a>,
        control: Option<usize>,
        scope: &mut Scope<'a>,
    ) -> Checked<Vec<[f64; 2]>> {
        let entries =
            table.entries().map_err(|_| table.must_be("arms with their shares, as in { control = 0.1 }"))?;
        let mut shares = Vec::<[f64; 2]>::new();
        for (node, place) in entries {
            let number = || node.key.parse().ok().filter(|&arm: &usize| arm < self.count);
            let Some(arm) =
                self.named(node.key).or(control.filter(|_| alike(node.key, "control"))).or_else(number)
            else {
                let has_no_control =
                    alike(node.key, "control").then(|| "the environment has no `control`".into());
                return Err(error::at(place, has_no_control.unwrap_or_else(|| self.unknown(node.key))));
            };
            let Err(at) = shares.binary_search_by(|[other, _]| other.total_cmp(&(arm as f64))) else {
                return Err(error::at(place, format!("arm {arm} has a share already")));
            };
            shares.insert(
                at,
                [arm as f64, scope.number_as(node, Bounds::SHARE, format_args!("share_{}", node.key))?],
            );
        }
        Ok(shares)
    }
}
