//! A formula's expressions, and the parts that its `let` names.

use super::error::{self, Checked};
use super::limits;
use super::node::Node;
use super::scope::{Scope, check_name, expression};
use super::sweep::is_sweep;
use crate::expression::Bounds;
use crate::strategy::{FORMULA_NAMES, PART_MARKS};
use std::collections::BTreeMap;

/// A variable or a part may hide this one, as it could before formulas had it.
const HIDDEN_BY_VARIABLES: &str = "round";

#[derive(Default)]
pub struct FormulaReader<'a> {
    /// The entries of `let` so far, each with whether anything has mentioned it.
    parts: Vec<(Node<'a>, bool)>,
    /// The numbers among those, and the spec's variables that have been mentioned.
    pub variables: BTreeMap<String, f64>,
}

impl<'a> FormulaReader<'a> {
    /// Gives the setting of `let`, unless it has only numbers.
    pub fn parts(&mut self, table: Node<'a>, scope: &mut Scope<'a>) -> Checked<Option<String>> {
        limits::PARTS.check(table.entries()?.count() as f64, table)?;
        let mut texts = Vec::new();
        for (node, place) in table.entries()? {
            let name = node.key;
            check_name(name, place.clone())?;
            if is_built_in(name) || scope.has_variable(name) {
                let owner =
                    if is_built_in(name) { "a formula's own name" } else { "one of the spec's variables" };
                return Err(error::at(place, format!("`{name}` is {owner}: rename this part")));
            }
            let first = node.items().and_then(|mut items| items.find(|item| item.value().is_str()));
            if first.unwrap_or(node).value().is_str() {
                let chosen = if is_sweep(node) { scope.text(node)? } else { node };
                let text = if chosen.literal().is_some() {
                    chosen.to_string()
                } else {
                    self.expression(chosen, scope)?.into()
                };
                texts.push([name, text.trim()].join(PART_MARKS[0]));
            } else {
                self.variables.insert(name.into(), scope.number(node, Bounds::ANY)?);
            }
            self.parts.push((node, false));
        }
        Ok((!texts.is_empty()).then(|| texts.join(PART_MARKS[1])))
    }

    pub fn expression(&mut self, node: Node<'a>, scope: &mut Scope<'a>) -> Checked<&'a str> {
        let own = Vec::from_iter(self.parts.iter().map(|(part, _)| part.key).chain(FORMULA_NAMES));
        self.variables.extend(scope.variables_in(node, &own)?);
        for (name, place) in expression(node)?.names() {
            if is_built_in(name) && self.variables.contains_key(name) {
                let message =
                    format!("`{name}` is both a variable and a formula's own name: rename the variable");
                return Err(node.locate(error::at(place, message)));
            }
            self.parts.iter_mut().for_each(|(part, is_used)| *is_used |= part.key == name);
        }
        node.text()
    }

    /// A part that nothing mentions is likely a slip.
    pub fn refuse_unused(&self) -> Checked<()> {
        let unused = self.parts.iter().find(|(_, is_used)| !is_used);
        unused.map_or(Ok(()), |(part, _)| {
            Err(part.error(format!("nothing uses `{}`: mention it, or delete it", part.key)))
        })
    }
}

fn is_built_in(name: &str) -> bool {
    FORMULA_NAMES.contains(&name) && name != HIDDEN_BY_VARIABLES
}
