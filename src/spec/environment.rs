//! The keys of an environment.

use super::arms::{ArmReader, refuse_gaussian_keys};
use super::files::{DataFile, Files, value_labels};
use super::label::{Naming, short_arms};
use super::limits;
use super::mistake::Checked;
use super::node::{Fields, Node};
use super::scope::Scope;
use crate::environment::{Environment, Family, Source};
use crate::strategy::{Bounds, Stage};
use std::sync::Arc;

/// Where an environment's horizon comes from, besides its own key.
#[derive(Clone, Copy)]
pub struct Horizon<'a> {
    pub forced: Option<u64>,
    pub study: Option<Node<'a>>,
}

/// An environment with its keys checked and its file read, but its numbers still open.
pub struct EnvironmentPlan<'a> {
    pub fields: Fields<'a>,
    pub naming: Naming,
    horizon: Horizon<'a>,
    origin: Origin<'a>,
}

enum Origin<'a> {
    Arms(Family, Node<'a>),
    File(DataFile),
}

/// An environment at one combination of swept values.
pub struct Instance {
    pub environment: Arc<Environment>,
    pub stage: Stage,
    pub reward_sd: f64,
    pub arm_names: Arc<Vec<(usize, String)>>,
    /// The number of entries in `arms` and `changes`.
    pub listed: usize,
}

impl<'a> EnvironmentPlan<'a> {
    pub fn read(node: Node<'a>, horizon: Horizon<'a>, files: &mut Files) -> Checked<Self> {
        let kind = match (node.peek("kind"), node.peek("path")) {
            (Some(kind), _) => kind.word(&["bernoulli", "gaussian", "table", "log"])?,
            (None, Some(path)) => return Err(path.mistake("a file needs kind = \"table\" or kind = \"log\"")),
            (None, None) => "bernoulli",
        };
        let own: &[&str] = match kind {
            "table" => &["path", "columns", "shuffle", "success", "missing"],
            "log" => {
                &["path", "arm", "reward", "count", "success", "missing", "where", "propensity", "means"]
            }
            _ => &["arms", "sd", "changes", "drift"],
        };
        let keys = [own, &["name", "kind", "horizon", "batch", "delay"]].concat();
        let fields = node.fields(format_args!("a {kind} environment"), &keys)?;
        if let (Some(_), Some(drift)) = (fields.get("changes"), fields.get("drift")) {
            return Err(drift.mistake("`changes` and `drift` exclude each other: keep one"));
        }

        let (origin, default) = if let "table" | "log" = kind {
            let file = if kind == "table" { files.table(&fields)? } else { files.log(&fields)? };
            let stem = file.stem.clone();
            (Origin::File(file), stem)
        } else {
            let list = fields.need("arms", "[0.4, 0.5]")?;
            let arms = short_arms(&list.one_or_more()?);
            if kind == "gaussian" {
                (Origin::Arms(Family::Gaussian, list), format!("gaussian{arms}"))
            } else {
                refuse_gaussian_keys(&fields)?;
                (Origin::Arms(Family::Bernoulli, list), arms)
            }
        };
        let in_label = [
            "sd",
            "changes",
            "drift",
            "shuffle",
            "missing",
            "propensity",
            "means",
            "horizon",
            "batch",
            "delay",
        ];
        let given = fields.nodes.iter().copied().filter(|node| in_label.contains(&node.key));
        let naming = Naming::new(fields.name()?, default, given).noting(value_labels(&fields)?.as_deref());
        Ok(Self { naming, fields, horizon, origin })
    }

    pub fn instance(&self, scope: &mut Scope<'a>) -> Checked<Instance> {
        scope.facts.clear();
        let horizon = self.horizon(scope)?;
        scope.facts.push(("horizon", horizon as f64));
        let batch = self.number(scope, "batch", Bounds::ROUNDS, 1.0)? as u64;
        let delay = self.number(scope, "delay", Bounds::COUNT, 0.0)? as u64;

        let (source, arm_names, listed) = match &self.origin {
            Origin::File(DataFile { source: Source::Table { data, shuffle: false }, names, .. }) => {
                (Source::sequence(data.clone(), horizon), names.clone(), 0)
            }
            Origin::File(file) => (file.source.clone(), file.names.clone(), 0),
            &Origin::Arms(family, list) => {
                let is_gaussian = matches!(family, Family::Gaussian);
                let sd = self.number(scope, "sd", Bounds::NOT_NEGATIVE, f64::from(is_gaussian))?;
                let steps = if is_gaussian { Bounds::NOT_NEGATIVE } else { Bounds::SHARE };
                let drift = self.number(scope, "drift", steps, 0.0)?;
                let mut reader = ArmReader { scope, family, listed: 0 };
                let (arms, names) = reader.arms(list, sd)?;
                let changes =
                    self.fields.get("changes").map_or(Ok(Vec::new()), |list| reader.changes(list, &arms))?;
                (Source::Arms { family, arms, changes, drift }, Arc::new(names), reader.listed)
            }
        };
        let environment = Environment { source, horizon, batch, delay };
        Ok(Instance {
            stage: super::stage(&environment),
            reward_sd: environment.reward_sd(),
            environment: Arc::new(environment),
            arm_names,
            listed,
        })
    }

    fn number(&self, scope: &mut Scope<'a>, key: &str, bounds: Bounds, default: f64) -> Checked<f64> {
        self.fields.get(key).map_or(Ok(default), |node| scope.number(node, bounds))
    }

    fn horizon(&self, scope: &mut Scope<'a>) -> Checked<u64> {
        let Horizon { forced, study } = self.horizon;
        let written = [self.fields.get("horizon"), study].into_iter().flatten();
        let used = written.clone().next().filter(|_| forced.is_none());
        // A horizon that gives way to another is still checked, but multiplies no cells.
        for unused in written.skip(usize::from(used.is_some())) {
            scope.clone().number(unused, limits::HORIZON)?;
        }
        let rows = match &self.origin {
            Origin::File(file) => file.rounds,
            Origin::Arms(..) => None,
        };
        let given =
            used.map(|node| scope.number(node, limits::HORIZON)).transpose()?.map(|rounds| rounds as u64);
        let Some(horizon) = forced.or(given).or(rows) else {
            let problem = "`horizon` is missing: add `horizon = 1000` here or at the top of the spec";
            return Err(self.fields.table.mistake(problem));
        };
        match rows {
            Some(rows) if horizon > rows => Err(used.unwrap_or(self.fields.near("path")).mistake(format!(
                "the horizon of {horizon} is beyond the table's {rows} rows: shorten it, or leave it out"
            ))),
            _ => Ok(horizon),
        }
    }
}
