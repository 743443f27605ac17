//! The keys of a linear environment.

use super::error::Checked;
use super::limits;
use super::node::{Fields, Node};
use super::scope::Scope;
use crate::environment::{ArmFeatures, Linear, Mean, Theta};
use crate::expression::Bounds;
use itertools::Itertools;

pub const KEYS: [&str; 5] = ["features", "fresh", "theta", "link", "sd"];
const EXAMPLE: &str = "{ count = 30, dimension = 5, uniform = [-1, 1] }";

/// For a label: `linear[30 x 5]`.
pub fn default_name(fields: &Fields) -> Checked<String> {
    let features = fields.need("features", EXAMPLE)?;
    let size = match features.items() {
        Some(mut rows) => {
            format!("{} x {}", rows.len(), rows.next().and_then(Node::items).map_or(0, |row| row.len()))
        }
        None => ["count", "dimension"]
            .into_iter()
            .filter_map(|key| features.peek(key))
            .map(super::label::short_number)
            .join(" x "),
    };
    let is_fresh = features.peek("fresh").is_some_and(|fresh| fresh.value().as_bool() == Some(true));
    Ok(format!("linear[{size}{}]", if is_fresh { ", fresh" } else { "" }))
}

pub fn read<'a>(fields: &Fields<'a>, scope: &mut Scope<'a>) -> Checked<Linear> {
    let node = fields.need("features", EXAMPLE)?;
    let (arms, dimension, features) = if node.value().is_table() {
        drawn_features(node, fields, scope)?
    } else {
        listed_features(node, fields, scope)?
    };
    let theta = match fields.get("theta") {
        None => Theta::Drawn(Mean::Normal([0.0, 1.0])),
        Some(node) if node.value().is_table() => {
            Theta::Drawn(distribution(&node.fields("`theta`", &["normal", "uniform"])?, "theta", scope)?)
        }
        Some(node) => match numbers(node, "theta", scope)? {
            theta if theta.len() == dimension => Theta::Listed(theta),
            theta => {
                return Err(node.error(format!(
                    "`theta` has {} entries, and an arm has {dimension} features",
                    theta.len()
                )));
            }
        },
    };
    let link =
        fields.get("link").map(|node| scope.text(node)?.word(&["identity", "logistic"])).transpose()?;
    let sd = match (link, fields.get("sd")) {
        (Some("logistic"), Some(sd)) => {
            return Err(sd.error("`sd` means nothing with the logistic link, whose rewards are 0 or 1"));
        }
        (Some("logistic"), None) => None,
        (_, sd) => Some(sd.map_or(Ok(1.0), |sd| scope.number(sd, Bounds::NOT_NEGATIVE))?),
    };
    let linear = Linear { arms, dimension, features, theta, sd };
    if !Bounds::ANY.allows(linear.largest_product()) {
        return Err(
            node.error("with this `theta`, features · theta could pass the limit of 1e15: use a larger unit")
        );
    }
    Ok(linear)
}

fn listed_features<'a>(
    list: Node<'a>,
    fields: &Fields,
    scope: &mut Scope<'a>,
) -> Checked<(usize, usize, ArmFeatures)> {
    if fields.flag("fresh")? {
        return Err(fields
            .near("fresh")
            .error(format!("only drawn features can be fresh, as in `features = {EXAMPLE}`")));
    }
    let rows = list.one_or_more()?;
    let dimension = rows[0].items().map_or(0, |row| row.len());
    check_size(rows.len(), dimension, list)?;
    let row = |(arm, node): (usize, &Node<'a>)| match numbers(*node, &format!("arm{arm}_feature"), scope)? {
        row if row.len() == dimension => Ok(row),
        row => Err(node.error(format!("arm {arm} has {} features, and arm 0 has {dimension}", row.len()))),
    };
    Ok((
        rows.len(),
        dimension,
        ArmFeatures::Listed(rows.iter().enumerate().map(row).flatten_ok().try_collect()?),
    ))
}

fn drawn_features<'a>(
    table: Node<'a>,
    environment: &Fields,
    scope: &mut Scope<'a>,
) -> Checked<(usize, usize, ArmFeatures)> {
    let fields = table.fields("`features`", &["count", "dimension", "uniform", "normal", "fresh"])?;
    let mut size =
        |key, example| Checked::Ok(scope.number(fields.need(key, example)?, Bounds::ROUNDS)? as usize);
    let (arms, dimension) = (size("count", "30")?, size("dimension", "5")?);
    check_size(arms, dimension, table)?;
    let each = distribution(&fields, "features", scope)?;
    let is_fresh = fields.flag("fresh")? || environment.flag("fresh")?;
    Ok((arms, dimension, if is_fresh { ArmFeatures::Fresh(each) } else { ArmFeatures::Drawn(each) }))
}

fn check_size(arms: usize, dimension: usize, node: Node) -> Checked<()> {
    limits::ARMS.check(arms as f64, node)?;
    limits::DIMENSION.check(dimension as f64, node)?;
    limits::FEATURES.check((arms * dimension) as f64, node)
}

/// A sweep among them is called `name`, and then its place.
fn numbers<'a>(list: Node<'a>, name: &str, scope: &mut Scope<'a>) -> Checked<Vec<f64>> {
    let example = if list.key == "theta" {
        "a list of numbers, or { normal = [0, 1] }"
    } else {
        "a list of numbers for each arm, as in [[1, 0], [0, 1]]"
    };
    let items = list.items().filter(|items| items.len() > 0).ok_or_else(|| list.must_be(example))?;
    items
        .enumerate()
        .map(|(place, item)| scope.number_as(item, Bounds::ANY, format_args!("{name}{place}")))
        .collect()
}

fn distribution<'a>(fields: &Fields<'a>, name: &str, scope: &mut Scope<'a>) -> Checked<Mean> {
    let given = ["uniform", "normal"].into_iter().filter_map(|key| fields.get(key)).exactly_one();
    let node = given.map_err(|_| {
        fields.table.error(format!("`{name}` needs either `uniform = [low, high]` or `normal = [mean, sd]`"))
    })?;
    super::arms::distribution(node, Bounds::ANY, |node, bounds, part| {
        scope.number_as(node, bounds, format_args!("{name}_{part}"))
    })
}
