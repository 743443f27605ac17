//! The `arms` and `changes` of an environment whose rewards are from a family of distributions.

use super::error::{Checked, brief};
use super::limits;
use super::node::{Fields, Node};
use super::scope::Scope;
use crate::environment::{Arms, Change, FAMILIES, Family, Mean, each_arm};
use crate::expression::Bounds;
use itertools::Itertools;
use std::iter::repeat_n;

/// The keys that make each trial draw its own mean.
pub const DISTRIBUTIONS: [&str; 3] = ["uniform", "beta", "normal"];

/// One entry of `arms`.
struct ArmEntry<'a> {
    mean: Mean,
    count: usize,
    sd: Option<f64>,
    value: Option<f64>,
    joins: u64,
    leaves: Option<u64>,
    name: Option<&'a str>,
}

impl ArmEntry<'_> {
    /// One arm that is otherwise `like` another.
    fn arm(&self, like: Arms) -> Arms {
        Arms {
            count: 1,
            mean: self.mean,
            sd: self.sd.unwrap_or(like.sd),
            value: self.value.or(like.value),
            ..like
        }
    }
}

pub struct ArmReader<'s, 'a> {
    pub scope: &'s mut Scope<'a>,
    pub family: &'static Family,
    /// How many entries have been read.
    pub listed: usize,
}

pub type Names = Vec<(usize, String)>;

impl<'a> ArmReader<'_, 'a> {
    /// The arms, with `sd` and `value` for those that give none, and their names. The `prefix` begins the names of sweeps.
    pub fn arms(
        &mut self,
        list: Node<'a>,
        prefix: &str,
        sd: f64,
        value: Option<f64>,
    ) -> Checked<(Vec<Arms>, Names)> {
        let (mut arms, mut names, mut first) = (Vec::new(), Vec::new(), 0);
        for entry in self.entries(list, prefix, false)? {
            let ArmEntry { count, mean, joins, leaves, .. } = entry;
            let arm = entry.arm(Arms { count, mean, sd, value, joins, leaves });
            if self.family.pays_amounts() && arm.value.is_none() {
                return Err(list.error(format!("arm {first} has no `value`: write it as {{ rate = 0.03, value = 40 }}, or give the environment one")));
            }
            push(&mut arms, Arms { count, ..arm });
            match (entry.name, entry.count) {
                (Some(name), 1) => names.push((first, name.to_owned())),
                (Some(name), count) => {
                    names.extend((0..count).map(|at| (first + at, format!("{name} {}", at + 1))))
                }
                (None, _) => {}
            }
            first += entry.count;
        }
        match names.iter().map(|(_, name)| name).duplicates().next() {
            Some(name) => Err(list.error(format!("two arms are named `{}`", brief(name)))),
            None => Ok((arms, names)),
        }
    }

    /// The changes to the `first` arms. An arm keeps its sd and its value unless a change gives others.
    pub fn changes(&mut self, list: Node<'a>, first: &[Arms]) -> Checked<Vec<Change>> {
        let mut each = each_arm(first).copied().collect_vec();
        let nodes = list.items().map_or_else(|| vec![list], Vec::from_iter);
        limits::CHANGED_MEANS.check((nodes.len() * each.len()) as f64, list)?;
        let mut changes: Vec<Change> = Vec::new();
        for (index, node) in nodes.into_iter().enumerate() {
            let fields = node.fields("a change", &["after", "arms"])?;
            let (round, list) = (fields.need("after", "500")?, fields.need("arms", "[0.5, 0.4]")?);
            let prefix = format!("change{index}_");
            let after = self.scope.number_as(round, Bounds::ROUNDS, format_args!("{prefix}after"))? as u64;
            if let Some(last) = changes.last().filter(|last| last.after >= after) {
                return Err(round.must_be(format_args!("later than the change before it, at {}", last.after)));
            }
            let entries = self.entries(list, &prefix, true)?;
            let count: usize = entries.iter().map(|entry| entry.count).sum();
            if count != each.len() {
                return Err(list.error(format!("a change must give all {} arms, not {count}", each.len())));
            }
            let mut arms = Vec::new();
            for (arm, entry) in
                each.iter_mut().zip(entries.iter().flat_map(|entry| repeat_n(entry, entry.count)))
            {
                *arm = entry.arm(*arm);
                push(&mut arms, *arm);
            }
            changes.push(Change { after, arms });
        }
        Ok(changes)
    }

    fn entries(&mut self, list: Node<'a>, prefix: &str, is_change: bool) -> Checked<Vec<ArmEntry<'a>>> {
        if list.value().is_str() || list.literal().is_some() || is_range(list) {
            return Err(
                list.must_be("a list such as [0.1, 0.2], or [{ mean = 0.1, count = 10 }] for ten alike")
            );
        }
        let nodes = list.one_or_more()?.into_iter().enumerate();
        let entries: Vec<ArmEntry> =
            nodes.map(|(index, node)| self.entry(node, prefix, index, is_change)).try_collect()?;
        let count: usize = entries.iter().map(|entry| entry.count).sum();
        if count == 0 {
            return Err(list.error("there must be at least one arm"));
        }
        limits::ARMS.check(count as f64, list)?;
        self.listed += entries.len();
        Ok(entries)
    }

    fn entry(
        &mut self,
        node: Node<'a>,
        prefix: &str,
        index: usize,
        is_change: bool,
    ) -> Checked<ArmEntry<'a>> {
        let (means, mean_key, sd_key) = (self.family.means(), self.family.mean_key(), self.family.sd_key());
        let mut number = |node, bounds, part: &str| {
            self.scope.number_as(node, bounds, format_args!("{prefix}arm{index}_{part}"))
        };
        if !node.value().is_table() || is_range(node) {
            let mean = Mean::Fixed(number(node.called(mean_key), means, mean_key)?);
            return Ok(ArmEntry {
                mean,
                count: 1,
                sd: None,
                value: None,
                joins: 0,
                leaves: None,
                name: None,
            });
        }

        let mut keys = vec![mean_key, "count", "uniform", "beta", "normal", "sd", "value", "value_sd"];
        // A change cannot rename an arm, or move its stay.
        keys.extend(["name", "joins", "leaves"].into_iter().filter(|_| !is_change));
        let fields = node.fields("an arm", &keys)?;
        refuse_other_families_keys(&fields, self.family)?;
        let sources =
            fields.nodes.iter().filter(|node| node.key == mean_key || DISTRIBUTIONS.contains(&node.key));
        let &source = (sources.exactly_one()).map_err(|_| {
            node.error(format!("an arm needs just one of `{mean_key}`, `uniform`, `beta` and `normal`"))
        })?;
        let mean = match source.key == mean_key {
            true => Mean::Fixed(number(source, means, mean_key)?),
            false => distribution(source, means, &mut number)?,
        };
        let mut optional = |key, bounds| fields.get(key).map(|node| number(node, bounds, key)).transpose();
        let count = optional("count", Bounds::whole(0.0, limits::ARMS.most))?.unwrap_or(1.0) as usize;
        let (sd, value) = (optional(sd_key, Bounds::NOT_NEGATIVE)?, optional("value", Bounds::POSITIVE)?);
        let joins = optional("joins", Bounds::COUNT)?.unwrap_or(0.0) as u64;
        let leaves = optional("leaves", Bounds::ROUNDS)?.map(|round| round as u64);
        if leaves.is_some_and(|leaves| leaves <= joins) {
            return Err(fields.near("leaves").must_be(format_args!("later than `joins`, which is {joins}")));
        }
        Ok(ArmEntry { mean, count, sd, value, joins, leaves, name: fields.name()? })
    }
}

/// The value of one of the [`DISTRIBUTIONS`]. `number` reads each of its two parts, given that part's name.
pub fn distribution<'a>(
    source: Node<'a>,
    values: Bounds,
    mut number: impl FnMut(Node<'a>, Bounds, &str) -> Checked<f64>,
) -> Checked<Mean> {
    let mut pair = |[(a, a_bounds), (b, b_bounds)]: [(&str, Bounds); 2]| {
        let items = source.items().and_then(|items| items.collect_tuple());
        let (first, second) = items.ok_or_else(|| source.must_be(format_args!("a pair, [{a}, {b}]")))?;
        Checked::Ok([number(first, a_bounds, a)?, number(second, b_bounds, b)?])
    };
    Ok(match source.key {
        "uniform" => match pair([("low", values), ("high", values)])? {
            [low, high] if low > high => return Err(source.must_be("[low, high], the lower first")),
            ends => Mean::Uniform(ends),
        },
        "beta" => Mean::Beta(pair([("a", Bounds::SHAPE), ("b", Bounds::SHAPE)])?),
        _ => Mean::Normal(pair([("mean", values), ("spread", Bounds::NOT_NEGATIVE)])?),
    })
}

pub fn refuse_other_families_keys(fields: &Fields, family: &Family) -> Checked<()> {
    let takes = |family: &Family, key: &str| match key {
        "normal" => family.is_unbounded(),
        "value" => family.pays_amounts(),
        "sd" | "value_sd" => family.default_sd.is_some() && family.sd_key() == key,
        _ => true,
    };
    let Some(node) = fields.nodes.iter().find(|node| !takes(family, node.key)) else { return Ok(()) };
    let kinds = FAMILIES
        .iter()
        .filter(|other| takes(other, node.key))
        .map(|other| format!("kind = {:?}", other.name));
    Err(node.error(format!(
        "`{}` is not for arms of the kind {:?}: it needs {}",
        node.key,
        family.name,
        kinds.format(" or ")
    )))
}

fn is_range(node: Node) -> bool {
    node.peek("from").or(node.peek("to")).is_some()
}

/// Equal neighbours merge, so that how the arms are spelt does not change what identifies a cell.
fn push(all: &mut Vec<Arms>, arms: Arms) {
    match all.last_mut() {
        Some(last) if (Arms { count: arms.count, ..*last }) == arms => last.count += arms.count,
        _ if arms.count == 0 => {}
        _ => all.push(arms),
    }
}
