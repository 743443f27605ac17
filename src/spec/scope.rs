//! One combination of a spec's swept values, and the numbers that follow from it.

use super::error::{self, Checked, SpecError, brief};
use super::limits;
use super::node::Node;
use super::sweep::{Range, is_sweep};
use crate::error::suggest;
use crate::expression::Bounds;
use crate::expression::{self, Expression};
use crate::strategy::Setting;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;

/// An entry of `[variables]`.
pub struct Variable<'a> {
    pub node: Node<'a>,
    pub used: Cell<bool>,
}

/// The part of the spec that a swept key belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum SweepOwner {
    Variables,
    #[default]
    Environment,
    Strategy,
}

/// A sweep, and its current value.
#[derive(Clone)]
pub struct SweepAxis {
    pub owner: SweepOwner,
    pub name: String,
    pub value: f64,
    /// In place of the value, for a sweep over words or expressions.
    pub word: Option<String>,
    /// The sweep's byte offset in the spec, which identifies it.
    pub start: usize,
    pub len: usize,
    index: usize,
}

/// Collects the sweeps that are met as the spec's numbers are read. It then steps through every combination
/// of their values, with the last sweep changing fastest.
#[derive(Clone, Default)]
pub struct Scope<'a> {
    variables: &'a [Variable<'a>],
    /// Each variable's value in this combination, or `None` until it is first needed.
    values: Vec<Option<f64>>,
    pub axes: Vec<SweepAxis>,
    pub owner: SweepOwner,
    /// `horizon` and `arms`, once they are known.
    pub built_ins: Vec<(&'static str, f64)>,
}

/// A number that cannot be swept, and so mentions no variable.
pub fn constant(node: Node, bounds: Bounds) -> Checked<f64> {
    if is_sweep(node) {
        return Err(node.must_be(format_args!("{bounds}, and cannot be swept")));
    }
    Scope::default().number(node, bounds)
}

/// Refuses a name that an expression could not mention.
pub fn check_name(name: &str, place: std::ops::Range<usize>) -> Checked<()> {
    let is_name = matches!(expression::parse(name), Ok(Expression::Name(parsed, _)) if parsed == name);
    match is_name && name.len() <= 60 {
        true => Ok(()),
        false => Err(error::at(place, "a variable's name is a letter, then up to 59 letters, digits or _")),
    }
}

pub fn expression(node: Node) -> Checked<Expression> {
    expression::parse(node.text()?).map_err(|error| node.locate(error))
}

impl<'a> Scope<'a> {
    pub fn new(variables: &'a [Variable<'a>]) -> Self {
        Self { variables, values: vec![None; variables.len()], ..Self::default() }
    }

    /// The present value of a number, an expression, a list or a range.
    pub fn number(&mut self, node: Node<'a>, bounds: Bounds) -> Checked<f64> {
        self.number_as(node, bounds, node.key)
    }

    /// As `number`, with the name that the sweep takes if it is one.
    pub fn number_as(&mut self, node: Node<'a>, bounds: Bounds, name: impl Display) -> Checked<f64> {
        let (value, source) =
            if is_sweep(node) { self.swept(node, name)? } else { (self.single(node)?, node) };
        if bounds.allows(value) {
            return Ok(value);
        }
        let hint = match source.literal() {
            _ if (0.5..=1.0).contains(&bounds.most)
                && bounds.allows(value / 100.0)
                && !bounds.whole
                && value > 1.0
                && value <= 100.0 =>
            {
                format!("; if that is a percentage, write {}", expression::tidy(value / 100.0))
            }
            None if bounds.allows(value.round()) && bounds.whole => {
                "; round it with ceil() or floor()".into()
            }
            _ => String::new(),
        };
        Err(source.must_be(format_args!("{bounds}, not {}{hint}", Setting::Number(value))))
    }

    /// The present entry of a key that takes text, or a list of texts to sweep.
    pub fn text(&mut self, node: Node<'a>) -> Checked<Node<'a>> {
        let Some(items) = node.items() else { return Ok(node) };
        let axis = self.axis(node, node.key, items.len())?;
        let item = node.item(self.axes[axis].index);
        (self.axes[axis].value, self.axes[axis].word) = (0.0, Some(item.to_string()));
        Ok(item)
    }

    /// Checks an expression that is worked out as a trial goes, where `built_in` names have values. Gives the spec's
    /// variables that it mentions.
    pub fn variables_in(&mut self, node: Node<'a>, built_in: &[&str]) -> Checked<BTreeMap<String, f64>> {
        let mut variables = BTreeMap::new();
        for (name, place) in expression(node)?.names() {
            match self.variable(name)? {
                Some(value) => drop(variables.insert(name.to_owned(), value)),
                None if built_in.contains(&name) || expression::constant(name).is_some() => {}
                None => return Err(node.locate(self.unknown(name, place, built_in))),
            }
        }
        Ok(variables)
    }

    pub fn has_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.node.key == name)
    }

    /// The value of the variable with this name, if there is one.
    pub fn variable(&mut self, name: &str) -> Checked<Option<f64>> {
        let all = self.variables;
        let Some(at) = all.iter().position(|variable| variable.node.key == name) else { return Ok(None) };
        if self.values[at].is_none() {
            all[at].used.set(true);
            // A variable sees only those above it, so none can depend on itself.
            self.variables = &all[..at];
            let owner = std::mem::replace(&mut self.owner, SweepOwner::Variables);
            let built_ins = std::mem::take(&mut self.built_ins);
            let value = self.number(all[at].node, Bounds::ANY);
            (self.variables, self.owner, self.built_ins) = (all, owner, built_ins);
            self.values[at] = Some(value?);
        }
        Ok(self.values[at])
    }

    /// The error of a name that is neither a variable nor `built_in`.
    pub fn unknown(&self, name: &str, place: std::ops::Range<usize>, built_in: &[&str]) -> SpecError {
        let known: Vec<&str> =
            self.variables.iter().map(|v| v.node.key).chain(built_in.iter().copied()).collect();
        let advice = match self.owner {
            SweepOwner::Variables => {
                format!("a variable may use only those above it; {}", suggest(name, &known))
            }
            _ if known.is_empty() => "only a number can go here".into(),
            _ => suggest(name, &known),
        };
        error::at(place, format!("unknown name `{}`: {advice}", brief(name)))
    }

    /// The number of combinations of the sweeps met so far.
    pub fn combinations(&self) -> f64 {
        self.axes.iter().map(|axis| axis.len as f64).product()
    }

    /// Sorts `axes[kept..]` by owner, and then by position in the spec. Call this before [`Self::advance`].
    pub fn sort(&mut self, kept: usize) {
        self.axes[kept..].sort_by_key(|axis| (axis.owner, axis.start));
    }

    /// Moves the sweeps after the first `kept` to their next combination, if there is one.
    pub fn advance(&mut self, kept: usize) -> bool {
        self.values.fill(None);
        self.axes[kept..].iter_mut().for_each(|axis| axis.value = f64::NAN);
        self.axes[kept..].iter_mut().rev().any(|axis| {
            axis.index = (axis.index + 1) % axis.len;
            axis.index > 0
        })
    }

    /// A sweep's present value, and where the spec has it.
    fn swept(&mut self, node: Node<'a>, name: impl Display) -> Checked<(f64, Node<'a>)> {
        let (axis, value, source) = match node.items() {
            Some(items) => {
                let known = self.axes.len();
                let axis = self.axis(node, name, items.len())?;
                if axis == known {
                    // Every entry is checked now, so that the first combination meets all the sweeps.
                    items.clone().try_for_each(|item| self.single(item).map(drop))?;
                }
                let item = node.item(self.axes[axis].index);
                (axis, self.single(item)?, item)
            }
            None => {
                let range = Range::read(node)?;
                let axis = self.axis(node, name, range.len)?;
                (axis, range.get(self.axes[axis].index), node)
            }
        };
        self.axes[axis].value = value;
        Ok((value, source))
    }

    /// The sweep's place in `axes`, to which it is added when first met.
    fn axis(&mut self, node: Node, name: impl Display, len: usize) -> Checked<usize> {
        let start = node.place().start;
        if let Some(known) = self.axes.iter().position(|axis| axis.start == start) {
            return Ok(known);
        }
        if len == 0 {
            return Err(node.error("a sweep needs at least one value"));
        }
        self.axes.push(SweepAxis {
            owner: self.owner,
            name: name.to_string(),
            value: f64::NAN,
            word: None,
            start,
            len,
            index: 0,
        });
        limits::CELLS.check(self.combinations(), node)?;
        limits::SWEPT.check(self.axes.len() as f64, node)?;
        Ok(self.axes.len() - 1)
    }

    /// The value of a number or an expression.
    fn single(&mut self, node: Node<'a>) -> Checked<f64> {
        if let Some(number) = node.literal() {
            return Ok(number);
        }
        if !node.value().is_str() {
            return Err(node.must_be("a number or an expression in quotes, a list of those, or a range"));
        }
        let expression = expression(node)?;
        let mut known: BTreeMap<&str, f64> = self.built_ins.iter().copied().collect();
        let built_ins: Vec<&str> = self.built_ins.iter().map(|&(name, _)| name).collect();
        for (name, place) in expression.names().into_iter().filter(|(name, _)| !built_ins.contains(name)) {
            let value = self
                .variable(name)?
                .or(expression::constant(name))
                .ok_or_else(|| node.locate(self.unknown(name, place, &built_ins)))?;
            known.insert(name, value);
        }
        let value = expression.number(&|name| known[name]).map_err(|error| node.locate(error))?;
        // Adding zero turns -0 into 0.
        Ok(value + 0.0)
    }
}
