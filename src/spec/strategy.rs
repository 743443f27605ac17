//! The keys of a strategy, as its record in the catalogue describes them.

use super::ScaledDefaults;
use super::arm_choice::ArmNames;
use super::environment::ResolvedEnvironment;
use super::error::{Checked, brief};
use super::formula::FormulaReader;
use super::label::Naming;
use super::node::{Fields, Node, alike};
use super::scope::{Scope, SweepOwner, expression};
use super::value::Attachment;
use crate::environment::Rewards;
use crate::expression::Bounds;
use crate::strategy::{CATALOGUE, CUSTOM, Domain, Factory, Kind, Setting, Strategy, shared_keys};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The keys that are not a strategy's parameters.
const COMMON: [&str; 4] = ["kind", "name", "latex", "environments"];

/// A strategy with its keys checked, but its numbers still open.
pub struct StrategySection<'a> {
    pub fields: Fields<'a>,
    naming: Naming,
    kind: &'static Kind,
    factory: Option<Factory>,
}

impl<'a> StrategySection<'a> {
    pub fn read(node: Node<'a>, attachment: Option<&Attachment>) -> Checked<Self> {
        let (kind, factory) = kind(node, attachment)?;
        let keys = kind.keys_of_all_families().map(|key| key.name).chain(COMMON).collect_vec();
        let refused =
            shared_keys().filter(|key| !keys.contains(&key.name)).find_map(|key| node.peek(key.name));
        if let Some(refused) = refused {
            let takes = keys.iter().map(|key| format!("`{key}`")).join(", ");
            return Err(refused
                .error(format!("`{}` means nothing to {}, which takes {takes}", refused.key, kind.name)));
        }
        let fields = node.fields(format_args!("the strategy {}", kind.name), &keys)?;
        let given = fields.nodes.iter().copied().filter(|node| !COMMON.contains(&node.key));
        Ok(Self {
            naming: Naming::new(fields.name()?, kind.name.to_owned(), given).with_latex(&fields)?,
            fields,
            kind,
            factory,
        })
    }

    pub fn naming(&self, strategy: &Strategy, environment: &ResolvedEnvironment) -> Naming {
        let is_named = self.fields.get("name").is_some();
        let variant = strategy
            .record()
            .fractional_variant
            .filter(|_| environment.problem.rewards == Rewards::Unit && !is_named);
        self.naming.clone().noting(variant)
    }

    pub fn scaled_defaults(
        &self,
        strategy: &Strategy,
        &ResolvedEnvironment { ref problem, reward_sd: sd, .. }: &ResolvedEnvironment,
    ) -> Option<ScaledDefaults> {
        let left_out = strategy.record().keys().filter(|key| self.fields.get(key.name).is_none());
        let scaled = left_out.filter(|key| key.scaled_default(problem.rewards, sd).is_some());
        let keys = scaled.map(|key| key.name.to_owned()).collect_vec();
        (!keys.is_empty()).then_some(ScaledDefaults { sd, keys })
    }

    /// The strategy at one combination of swept values, in the environment with this `label`.
    pub fn instance(
        &self,
        scope: &mut Scope<'a>,
        environment: &ResolvedEnvironment,
        label: &str,
    ) -> Checked<Strategy> {
        let problem = &environment.problem;
        scope.owner = SweepOwner::Strategy;
        scope.built_ins = vec![("horizon", problem.horizon as f64), ("arms", problem.arms as f64)];
        let arms = ArmNames { count: problem.arms, names: &environment.arm_names };
        let (mut given, mut formula) = (BTreeMap::new(), FormulaReader::default());
        for (key, node) in
            self.kind.keys_of_all_families().filter_map(|key| Some((key, self.fields.get(key.name)?)))
        {
            let setting = match key.domain {
                Domain::Number(bounds) => Setting::Number(scope.number(node, bounds)?),
                Domain::Flag => Setting::Flag(node.flag()?),
                Domain::Word(words) => Setting::Text(scope.text(node)?.word(&words())?.to_owned()),
                Domain::Pairs(bounds) => Setting::Pairs(pairs(node, bounds, scope)?),
                Domain::Arm => Setting::Number(arms.read(node, scope)? as f64),
                Domain::Shares => Setting::Pairs(arms.shares(node, problem.control, scope)?),
                Domain::OfTime(bounds) => of_time(node, bounds, scope, &mut formula.variables)?,
                Domain::Formula => Setting::Text(formula.expression(node, scope)?.to_owned()),
                Domain::Parts => match formula.parts(node, scope)? {
                    Some(parts) => Setting::Text(parts),
                    None => continue,
                },
            };
            given.insert(key.name.to_owned(), setting);
        }
        let mut strategy =
            Strategy::new(self.kind, given, formula.variables.clone(), problem, environment.reward_sd)
                .map_err(|error| {
                    self.fields.near(error.key).error(format!("in `{}`, {}", brief(label), error.message))
                })?;
        formula.refuse_unused()?;
        strategy.factory = self.factory.clone();
        Ok(strategy)
    }
}

fn kind(node: Node, attachment: Option<&Attachment>) -> Checked<(&'static Kind, Option<Factory>)> {
    let names = CATALOGUE.iter().map(|kind| kind.name).collect_vec();
    let Some(given) = node.peek("kind") else {
        return Err(node.error(format!("a [[strategy]] needs a `kind`, one of {}", names.join(", "))));
    };
    if given.value().as_str().is_some_and(|word| alike(word, CUSTOM.name)) {
        let Some(Attachment::Policy(factory)) = attachment else {
            return Err(given.error(
                "a custom strategy runs only from the Rust program that defines it; a spec can use `formula`",
            ));
        };
        return Ok((&CUSTOM, Some(factory.clone())));
    }
    let name = given.word(&names)?;
    Ok((crate::strategy::kind(name).expect("the name is from the catalogue"), None))
}

fn pairs<'a>(list: Node<'a>, bounds: Bounds, scope: &mut Scope<'a>) -> Checked<Vec<[f64; 2]>> {
    let shape = |node: Node| node.must_be("a pair for each arm, as in [[1, 1], [2, 8]]");
    let pair = |(arm, node): (usize, Node<'a>)| {
        let (a, b) = node.items().and_then(|items| items.collect_tuple()).ok_or_else(|| shape(node))?;
        let mut number = |node, part| scope.number_as(node, bounds, format_args!("prior{arm}_{part}"));
        Ok([number(a, "alpha")?, number(b, "beta")?])
    };
    list.items().ok_or_else(|| shape(list))?.enumerate().map(pair).collect()
}

/// A number, or an expression that mentions t. That adds the other names which it mentions to `variables`.
fn of_time<'a>(
    node: Node<'a>,
    bounds: Bounds,
    scope: &mut Scope<'a>,
    variables: &mut BTreeMap<String, f64>,
) -> Checked<Setting> {
    let mentions_t =
        |node: Node| expression(node).is_ok_and(|parsed| parsed.names().iter().any(|(name, _)| *name == "t"));
    let node =
        if node.items().is_some_and(|mut items| items.any(mentions_t)) { scope.text(node)? } else { node };
    if !mentions_t(node) {
        return Ok(Setting::Number(scope.number(node, bounds)?));
    }
    let parsed = expression(node)?;
    parsed.refuse_draws().map_err(|error| node.locate(error))?;
    variables.extend(scope.variables_in(node, &["t", "horizon", "arms"])?);
    let sizes =
        scope.built_ins.iter().filter(|(size, _)| parsed.names().iter().any(|(name, _)| name == size));
    variables.extend(sizes.map(|&(name, size)| (name.to_owned(), size)));
    Ok(Setting::Text(node.text()?.trim().to_owned()))
}
