//! The `segments` of an environment.

use super::arms::{ArmReader, Names};
use super::error::{Checked, brief};
use super::limits;
use super::node::Node;
use crate::environment::{Arms, Environment, Segments, Source};
use crate::expression::{Bounds, number_text, tidy};
use itertools::Itertools;
use std::collections::BTreeMap;

/// Each segment's name and share.
pub type Shares = Vec<(String, f64)>;

/// For a label: `segments[mobile, desktop]`.
pub fn default_name(list: Node) -> Checked<String> {
    let name =
        |(place, node): (usize, Node)| node.peek("name").map_or(place.to_string(), |name| name.to_string());
    Ok(format!("segments[{}]", brief(&list.one_or_more()?.into_iter().enumerate().map(name).join(", "))))
}

/// Gives an arm for each pair of a segment and an arm, and the arms' names.
pub fn read<'a>(
    list: Node<'a>,
    reader: &mut ArmReader<'_, 'a>,
    sd: f64,
    value: Option<f64>,
) -> Checked<(Vec<Arms>, Names, Shares)> {
    let (nodes, mut pairs, mut arm_names, mut shares) =
        (list.one_or_more()?, Vec::new(), BTreeMap::new(), Shares::new());
    limits::SEGMENTS.check(nodes.len() as f64, list)?;
    let mut first_count = None;
    for (place, &node) in nodes.iter().enumerate() {
        let fields = node.fields("a segment", &["name", "share", "arms"])?;
        let name = fields.name()?.map_or_else(|| format!("segment {place}"), String::from);
        if shares.iter().any(|(other, _)| *other == name) {
            return Err(fields.near("name").error(format!("two segments are named `{}`", brief(&name))));
        }
        let (prefix, listed) = (format!("segment{place}_"), fields.need("arms", "[0.4, 0.5]")?);
        let share = reader.scope.number_as(
            fields.need("share", "0.5")?,
            Bounds::SHARE,
            format_args!("{prefix}share"),
        )?;
        let (arms, names) = reader.arms(listed, &prefix, sd, value)?;
        let count: usize = arms.iter().map(|arms| arms.count).sum();
        let first = *first_count.get_or_insert(count);
        if count != first {
            return Err(listed
                .error(format!("`{}` has {count} arms, and the first segment has {first}", brief(&name))));
        }
        limits::PAIRS.check((count * nodes.len()) as f64, list)?;
        if arms.iter().any(|arms| arms.joins > 0 || arms.leaves.is_some()) {
            return Err(listed.error("a segment's arms cannot join or leave"));
        }
        for (arm, own) in names {
            if let Some(other) = arm_names.insert(arm, own.clone()).filter(|other| *other != own) {
                let (own, other) = (brief(&own), brief(&other));
                return Err(listed.error(format!(
                    "arm {arm} is `{own}` here, and `{other}` above: list the arms in one order"
                )));
            }
        }
        pairs.extend(arms);
        shares.push((name, share));
    }
    if let Some(name) = arm_names.values().duplicates().next() {
        return Err(list.error(format!("two arms are named `{}`: list the arms in one order", brief(name))));
    }
    let total = tidy(shares.iter().map(|(_, share)| share).sum());
    if (total - 1.0).abs() > 1e-6 {
        return Err(list.error(format!(
            "the segments' shares add up to {}, and must add up to 1; a share can be written as \"1/3\"",
            number_text(total)
        )));
    }
    Ok((pairs, arm_names.into_iter().collect(), shares))
}

/// The environment whose visitors come from these segments. A single segment is no more than its arms.
pub fn around(pairs: Environment, shares: Shares) -> Environment {
    if shares.len() < 2 {
        return pairs;
    }
    let total: f64 = shares.iter().map(|(_, share)| share).sum();
    let (names, shares) = shares.into_iter().map(|(name, share)| (name, share / total)).unzip();
    Environment {
        source: Source::Segments(Box::new(Segments { names, shares, pairs: pairs.clone() })),
        ..pairs
    }
}
