//! The arms that a log's labels name.

use foldhash::{HashMap, HashMapExt};
use std::borrow::Cow;

use super::MAX_ARMS;
use super::dataset::Dataset;
use super::error::{DataError, quoted};
use super::filter::canonical;
use super::header::normalized;

pub(super) struct ArmLabel {
    pub name: String,
    pub first_row: usize,
    /// As the file spells it, which decides the arms' order. Of several spellings, it is the greatest.
    spelling: String,
}

/// The arms in order of appearance, and each row's arm as an index.
pub(super) fn find_arms(dataset: &Dataset, column: usize) -> Result<(Vec<ArmLabel>, Vec<u32>), DataError> {
    let (mut arms, mut of_rows) = (Vec::<ArmLabel>::new(), Vec::with_capacity(dataset.height()));
    let (mut by_spelling, mut by_name) = (HashMap::<Cow<str>, u32>::new(), HashMap::new());
    for (row, label) in dataset.text(column).enumerate() {
        let arm = by_spelling.entry(label).or_insert_with_key(|spelling| {
            let index = *by_name.entry(normalized(spelling)).or_insert_with_key(|name| {
                arms.push(ArmLabel { name: name.clone(), first_row: row, spelling: String::new() });
                arms.len() - 1
            });
            arms[index].spelling = arms[index].spelling.as_str().max(spelling).into();
            index as u32
        });
        of_rows.push(*arm);
        if arms.len() > MAX_ARMS {
            return Err(DataError::too_many_arms(
                "check that `arm` names the arms, and not an id of each row",
            ));
        }
    }
    Ok((arms, of_rows))
}

/// Refuses labels that are likely not arms of their own.
pub(super) fn check_labels(
    dataset: &Dataset,
    column: usize,
    arms: &[ArmLabel],
    ends_in_totals: bool,
) -> Result<(), DataError> {
    let (mut seen, height) = (HashMap::new(), dataset.height());
    for ArmLabel { name, first_row, .. } in arms {
        let refuse = |problem: &str, fix: &str| Err(dataset.refuse(*first_row, column, problem, fix));
        let plain = canonical(name);
        let says_total = matches!(&*plain, "total" | "totals" | "grand total" | "sum");
        if first_row + 1 == height && (ends_in_totals || says_total) {
            return Err(dataset.refuse_totals(column));
        }
        if name.is_empty() || name == "NaN" {
            let fix = "name the arm, or delete the row; with `count` and no `arm`, each row is an arm";
            return refuse("names no arm", fix);
        }
        if let Some(other) = seen.insert(plain, name) {
            let problem = format!("could be the arm {} or another", quoted(other));
            return refuse(&problem, "spell them alike, or rename one");
        }
    }
    Ok(())
}

/// The arms' indices, in numeric order if every label is a number, and else in order of text.
pub(super) fn sorted(arms: &[ArmLabel]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..arms.len());
    order.sort_unstable_by_key(|&arm| &arms[arm].spelling);
    let number = |arm: &ArmLabel| arm.name.parse().ok().filter(|value: &f64| value.is_finite());
    if let Some(numbers) = arms.iter().map(number).collect::<Option<Vec<_>>>() {
        order.sort_by(|&a, &b| numbers[a].partial_cmp(&numbers[b]).expect("labels are finite"));
    }
    order
}
