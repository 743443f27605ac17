//! The arms, segments or classes that a column's labels name.

use foldhash::{HashMap, HashMapExt};
use std::borrow::Cow;

use super::dataset::Dataset;
use super::error::{DataError, quoted};
use super::filter::canonical;
use super::header::normalized;
use super::{MAX_ARMS, MAX_CLASSES, MAX_FEATURES};

/// What a column's labels name, and the advice where there are too many or one is missing.
pub(super) struct Named {
    one: &'static str,
    many: &'static str,
    most: usize,
    if_too_many: &'static str,
    if_missing: &'static str,
}

pub(super) const ARM: Named = Named {
    one: "arm",
    many: "arms",
    most: MAX_ARMS,
    if_too_many: "check that `arm` names the arms, and not an id of each row",
    if_missing: "name the arm, or delete the row; with `count` and no `arm`, each row is an arm",
};
pub(super) const SEGMENT: Named = Named {
    one: "segment",
    many: "segments",
    most: MAX_FEATURES,
    if_too_many: "group them, and check that `segment` is not an id of each row",
    if_missing: "name the segment, be it \"unknown\", or delete the row",
};
pub(super) const CLASS: Named = Named {
    one: "class",
    many: "classes",
    most: MAX_CLASSES,
    if_too_many: "check that `label` names the classes, and not a measurement or an id",
    if_missing: "give the row its label, or delete it",
};
pub(super) const CATEGORY: Named = Named {
    one: "category",
    many: "categories in one column",
    most: MAX_FEATURES,
    if_too_many: "list the other columns in `columns`",
    if_missing: "fill it in, or delete the row",
};

/// A column's checked labels in order, and each row's as an index.
pub(super) fn in_order(
    dataset: &Dataset,
    column: usize,
    named: &Named,
) -> Result<(Vec<String>, Vec<u32>), DataError> {
    let (labels, mut of_rows) = find_labels(dataset, column, named)?;
    check_labels(dataset, column, &labels, named, false)?;
    let (order, mut places) = (sorted(&labels), vec![0; labels.len()]);
    (0..).zip(&order).for_each(|(place, &label)| places[label] = place);
    of_rows.iter_mut().for_each(|label| *label = places[*label as usize]);
    Ok((order.into_iter().map(|label| labels[label].name.clone()).collect(), of_rows))
}

pub(super) struct Label {
    pub name: String,
    pub first_row: usize,
    /// As the file spells it, which decides the order. Of several spellings, it is the greatest.
    spelling: String,
}

/// The labels in order of appearance, and each row's as an index.
pub(super) fn find_labels(
    dataset: &Dataset,
    column: usize,
    named: &Named,
) -> Result<(Vec<Label>, Vec<u32>), DataError> {
    let (mut labels, mut of_rows) = (Vec::<Label>::new(), Vec::with_capacity(dataset.height()));
    let (mut by_spelling, mut by_name) = (HashMap::<Cow<str>, u32>::new(), HashMap::new());
    for (row, label) in dataset.text(column).enumerate() {
        let index = by_spelling.entry(label).or_insert_with_key(|spelling| {
            let index = *by_name.entry(normalized(spelling)).or_insert_with_key(|name| {
                labels.push(Label { name: name.clone(), first_row: row, spelling: String::new() });
                labels.len() - 1
            });
            labels[index].spelling = labels[index].spelling.as_str().max(spelling).into();
            index as u32
        });
        of_rows.push(*index);
        if labels.len() > named.most {
            let place = format!("column {}", quoted(&dataset.names[column]));
            return Err(DataError::too_many(named.most, named.many, named.if_too_many).at(place));
        }
    }
    Ok((labels, of_rows))
}

/// Refuses labels that are likely slips.
pub(super) fn check_labels(
    dataset: &Dataset,
    column: usize,
    labels: &[Label],
    named: &Named,
    ends_in_totals: bool,
) -> Result<(), DataError> {
    let (mut seen, height) = (HashMap::new(), dataset.height());
    for Label { name, first_row, .. } in labels {
        let refuse = |problem: &str, fix: &str| Err(dataset.refuse(*first_row, column, problem, fix));
        let plain = canonical(name);
        let says_total = matches!(&*plain, "total" | "totals" | "grand total" | "sum");
        if first_row + 1 == height && (ends_in_totals || says_total) {
            return Err(dataset.refuse_totals(column));
        }
        if name.is_empty() || name == "NaN" {
            return refuse(&format!("names no {}", named.one), named.if_missing);
        }
        if let Some(other) = seen.insert(plain, name) {
            let problem = format!("could be the {} {} or another", named.one, quoted(other));
            return refuse(&problem, "spell them alike, or rename one");
        }
    }
    Ok(())
}

/// The labels' indices, in numeric order if every label is a number, and else in order of text.
pub(super) fn sorted(labels: &[Label]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..labels.len());
    order.sort_unstable_by_key(|&label| &labels[label].spelling);
    let number = |label: &Label| label.name.parse().ok().filter(|value: &f64| value.is_finite());
    if let Some(numbers) = labels.iter().map(number).collect::<Option<Vec<_>>>() {
        order.sort_by(|&a, &b| numbers[a].partial_cmp(&numbers[b]).expect("labels are finite"));
    }
    order
}
