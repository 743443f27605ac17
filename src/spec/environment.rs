//! The keys of an environment.

use super::arm_choice::ArmNames;
use super::arms::{ArmReader, refuse_other_families_keys};
use super::error::Checked;
use super::files::{DataFile, Files, value_labels};
use super::label::{Naming, short_arms};
use super::node::{Fields, Node};
use super::scope::Scope;
use super::value::Attachment;
use super::{limits, linear, segments, traffic};
use crate::environment::{ArmFeatures, Environment, FAMILIES, Family, Source, each_arm};
use crate::expression::Bounds;
use crate::strategy::Problem;
use std::sync::Arc;

/// The keys that every kind of environment takes, besides its name and kind.
const TRAFFIC_KEYS: [&str; 8] =
    ["control", "horizon", "batch", "delay", "pending", "better", "rounds_per_day", "mean_at"];

const FILE_KINDS: [&str; 3] = ["table", "log", "classes"];

/// Where an environment's horizon comes from, besides its own key.
#[derive(Clone, Copy)]
pub struct Horizon<'a> {
    pub forced: Option<u64>,
    pub study: Option<Node<'a>>,
}

/// An environment with its keys checked and its file read, but its numbers still open.
pub struct EnvironmentSection<'a> {
    pub fields: Fields<'a>,
    pub naming: Naming,
    horizon: Horizon<'a>,
    origin: Origin<'a>,
}

enum Origin<'a> {
    /// With its `arms` or its `segments`.
    Arms(&'static Family, Node<'a>),
    Linear,
    File(DataFile),
}

/// An environment at one combination of swept values.
pub struct ResolvedEnvironment {
    pub environment: Arc<Environment>,
    pub problem: Problem,
    pub reward_sd: f64,
    pub arm_names: Arc<Vec<(usize, String)>>,
    /// The number of entries in `arms` and `changes`.
    pub listed: usize,
}

impl<'a> EnvironmentSection<'a> {
    pub fn read(
        node: Node<'a>,
        attachment: Option<&Attachment>,
        horizon: Horizon<'a>,
        files: &mut Files,
    ) -> Checked<Self> {
        let data = if let Some(Attachment::Data(data)) = attachment { Some(data) } else { None };
        let kinds =
            Vec::from_iter(FAMILIES.iter().map(|family| family.name).chain(["linear"]).chain(FILE_KINDS));
        let kind = match (node.peek("kind"), node.peek("path")) {
            (Some(kind), _) => kind.word(&kinds)?,
            (None, Some(path)) => {
                return Err(path.error(
                    "a file needs kind = \"table\" or kind = \"log\", or for labelled data \"classes\"",
                ));
            }
            (None, None) if node.peek("features").is_some() => "linear",
            (None, None) => kinds[0],
        };
        if data.is_some() && (!FILE_KINDS.contains(&kind) || node.peek("path").is_some()) {
            return Err(
                node.error("data from memory needs kind = \"table\", \"log\" or \"classes\", and no `path`")
            );
        }
        let own: &[&str] = match kind {
            "table" => &["path", "columns", "shuffle", "success", "missing"],
            "log" => &[
                "path",
                "arm",
                "reward",
                "count",
                "success",
                "missing",
                "where",
                "propensity",
                "means",
                "segment",
            ],
            "classes" => &["path", "label", "columns"],
            "linear" => &linear::KEYS,
            _ => &["arms", "segments", "sd", "value", "value_sd", "changes", "drift"],
        };
        let keys = [own, &["name", "latex", "kind"], &TRAFFIC_KEYS].concat();
        let fields = node.fields(format_args!("a {kind} environment"), &keys)?;
        if let (Some(_), Some(drift)) = (fields.get("changes"), fields.get("drift")) {
            return Err(drift.error("`changes` and `drift` exclude each other: keep one"));
        }

        refuse_beside_contexts(&fields, kind)?;
        let (origin, default) = if let Some(family) = Family::named(kind) {
            let list = fields.get("segments").map_or_else(|| fields.need("arms", "[0.4, 0.5]"), Ok)?;
            refuse_other_families_keys(&fields, family)?;
            let prefix = if kind == kinds[0] { "" } else { kind };
            let name = match list.key {
                "segments" => format!("{prefix} {}", segments::default_name(list)?).trim_start().into(),
                _ => format!("{prefix}{}", short_arms(&list.one_or_more()?)),
            };
            (Origin::Arms(family, list), name)
        } else if kind == "linear" {
            (Origin::Linear, linear::default_name(&fields)?)
        } else {
            let file = match kind {
                "table" => files.table(&fields, data)?,
                "log" => files.log(&fields, data)?,
                _ => files.classes(&fields, data)?,
            };
            let stem = file.stem.clone();
            (Origin::File(file), stem)
        };
        let in_label = [
            "sd",
            "value",
            "value_sd",
            "changes",
            "drift",
            "shuffle",
            "missing",
            "propensity",
            "means",
            "segment",
            "label",
            "link",
            "fresh",
        ];
        let given = fields
            .nodes
            .iter()
            .copied()
            .filter(|node| in_label.contains(&node.key) || TRAFFIC_KEYS.contains(&node.key));
        let naming = Naming::new(fields.name()?, default, given).noting(value_labels(&fields)?.as_deref());
        Ok(Self {
            naming: naming.forcing_horizon(horizon.forced).with_latex(&fields)?,
            fields,
            horizon,
            origin,
        })
    }

    pub fn instance(&self, scope: &mut Scope<'a>) -> Checked<ResolvedEnvironment> {
        scope.built_ins.clear();
        let horizon = self.horizon(scope)?;
        scope.built_ins.push(("horizon", horizon as f64));

        let mut shares = Vec::new();
        let (source, arm_names, listed) = match &self.origin {
            Origin::File(DataFile { source: Source::Table { data, shuffle: false }, names, .. }) => {
                (Source::sequence(data.clone(), horizon), names.clone(), 0)
            }
            Origin::File(file) => {
                shares.clone_from(&file.segments);
                (file.source.clone(), file.names.clone(), 0)
            }
            Origin::Linear => {
                let linear = linear::read(&self.fields, scope)?;
                let listed = if let ArmFeatures::Listed(all) = &linear.features {
                    all.len()
                } else {
                    linear.dimension
                };
                (Source::Linear(linear), Arc::default(), listed)
            }
            &Origin::Arms(family, list) => {
                let sd = self.number(
                    scope,
                    family.sd_key(),
                    Bounds::NOT_NEGATIVE,
                    family.default_sd.unwrap_or(0.0),
                )?;
                let value =
                    self.fields.get("value").map(|node| scope.number(node, Bounds::POSITIVE)).transpose()?;
                let drift = self.number(scope, "drift", Bounds::real(0.0, family.means().most), 0.0)?;
                let mut reader = ArmReader { scope, family, listed: 0 };
                let (arms, names);
                if list.key == "segments" {
                    (arms, names, shares) = segments::read(list, &mut reader, sd, value)?;
                } else {
                    (arms, names) = reader.arms(list, "", sd, value)?;
                }
                let changes =
                    self.fields.get("changes").map_or(Ok(Vec::new()), |list| reader.changes(list, &arms))?;
                (Source::Arms { family, arms, changes, drift }, Arc::new(names), reader.listed)
            }
        };
        let mut environment = Environment::new(source, horizon);
        traffic::read(&self.fields, scope, &mut environment)?;
        let mut environment = segments::around(environment, shares);
        if let Some(node) = self.fields.get("control") {
            let control = ArmNames { count: environment.arm_count(), names: &arm_names }
                .read_unambiguous(node, scope)?;
            if each_arm(environment.listed_arms())
                .nth(control)
                .is_some_and(|arm| arm.joins > 0 || arm.leaves.is_some())
            {
                return Err(
                    node.error("the control must be present in every round, so it cannot join or leave")
                );
            }
            environment.control = Some(control);
        }
        Ok(ResolvedEnvironment {
            problem: Problem::of(&environment),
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
            Origin::Arms(..) | Origin::Linear => None,
        };
        let given =
            used.map(|node| scope.number(node, limits::HORIZON)).transpose()?.map(|rounds| rounds as u64);
        let Some(horizon) = forced.or(given).or(rows) else {
            let problem = "`horizon` is missing: add `horizon = 1000` here or at the top of the spec";
            return Err(self.fields.table.error(problem));
        };
        match rows {
            Some(rows) if horizon > rows => Err(used.unwrap_or(self.fields.near("path")).error(format!(
                "the horizon of {horizon} is beyond the table's {rows} rows: shorten it, or leave it out"
            ))),
            _ => Ok(horizon),
        }
    }
}

fn refuse_beside_contexts(fields: &Fields, kind: &str) -> Checked<()> {
    let contexts = match kind {
        "linear" => "features",
        "classes" => "classes",
        _ if fields.get("segments").or(fields.get("segment")).is_some() => "segments",
        _ => return Ok(()),
    };
    let reason = |key| match key {
        "arms" => Some("each segment lists its own"),
        "changes" | "drift" | "mean_at" => Some("the means then depend on the context alone"),
        "control" => Some("a test's winner is one arm for every context"),
        "better" if kind == "classes" => Some("the right class always pays 1"),
        _ => None,
    };
    let refused = fields.nodes.iter().find_map(|node| Some((node, reason(node.key)?)));
    refused.map_or(Ok(()), |(node, reason)| {
        Err(node.error(format!("`{}` cannot go with {contexts}: {reason}", node.key)))
    })
}
