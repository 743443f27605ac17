//! Which charts a study gets, and what each one shows.

mod curves;
mod densities;
mod shares;
mod sweeps;
mod trials;

pub use densities::beta_densities;
pub use sweeps::sweeps;

use super::chart::{Axis, Chart, MOST_SERIES};
use super::spaced;
use super::standings::{Contest, Entry};
use super::text::slug;
use crate::error::Result;
use curves::Curves;
use itertools::Itertools;

/// About as many points as a curve can show.
const FINE: f64 = 100.0;
/// Enough for the many figures that each show one strategy.
const COARSE: f64 = 40.0;

/// A chart, and the name of its file.
pub struct Figure {
    pub stem: String,
    pub chart: Chart,
}

impl Figure {
    /// `parts` must tell it from every other figure once they are reduced to letters and digits.
    fn new(parts: &[&str], chart: Chart) -> Self {
        Self { stem: parts.iter().map(|part| slug(part)).filter(|part| !part.is_empty()).join("-"), chart }
    }
}

/// The figures of one environment.
#[derive(Default)]
pub struct Gallery {
    /// With a line for each strategy.
    pub together: Vec<Figure>,
    /// One for each strategy.
    pub quantiles: Vec<Figure>,
    pub shares: Vec<Figure>,
}

/// `place` is the environment's place in the study, from 1.
pub fn gallery(contest: &Contest, place: usize, is_experiment: bool) -> Result<Gallery> {
    let drawn = drawn(&contest.entries.iter().collect_vec());
    // An environment with no name is labelled by its arms, which make a poor file name.
    let name = if contest.name.starts_with('[') { "" } else { contest.name };
    let figure = |kind: &str, chart| Figure::new(&[&place.to_string(), name, kind], chart);
    let own_figure = |kind: &str, entry: &Entry, chart| {
        figure(&format!("{kind} {} {}", entry.look.strategy.unwrap_or(0) + 1, entry.name()), chart)
    };
    let rounds = drawn[0].folder.study().record.rounds(contest.environment.horizon);
    let rounds = rounds.into_iter().map(|round| round as f64).collect_vec();
    let (mut gallery, mut curves) = (Gallery::default(), Vec::new());
    for entry in &drawn {
        let pulls = shares::pulls(entry, rounds.len())?;
        curves.push(Curves::read(entry, pulls.as_deref())?);
        if let Some(pulls) = pulls.filter(|_| contest.environment.arm_count() > 1) {
            let chart = shares::shares(entry, &rounds, &pulls, is_experiment);
            gallery.shares.push(own_figure("shares", entry, chart));
        }
    }

    let mut together = Vec::new();
    if drawn.iter().any(|entry| entry.regret.mean > 0.0) {
        let loss = contest.regret_name(is_experiment);
        together.extend(curves::regret(contest, &curves, &loss));
        together.push(("spread", trials::spread(contest, &drawn, &loss)?));
        let quantiles = |each: &Curves| own_figure("quantiles", each.entry, each.quantiles(&loss));
        gallery.quantiles = curves.iter().map(quantiles).collect();
    }
    let all_equal = contest.environment.all_equal();
    if !all_equal {
        together.push(("optimal", curves::optimal(contest, &curves)));
    }
    // With equal arms it is a flat line, and false positives matter more.
    if !(all_equal && is_experiment) {
        together.push(("reward", curves::reward(contest, &curves)));
    }
    together.extend(trials::decisions(contest, &drawn)?.map(|chart| ("decisions", chart)));
    gallery.together = together.into_iter().map(|(kind, chart)| figure(kind, chart)).collect();
    Ok(gallery)
}

/// The strategies to draw, in the spec's order: the best of each family, then others from across the ranks.
fn drawn<'a>(ranked: &[&'a Entry<'a>]) -> Vec<&'a Entry<'a>> {
    let mut families = std::collections::HashSet::new();
    let (mut chosen, others): (Vec<_>, Vec<_>) =
        ranked.iter().copied().partition(|entry| families.insert(&entry.cell.strategy_label.family));
    chosen.truncate(MOST_SERIES);
    chosen.extend(spaced(&others, MOST_SERIES - chosen.len()));
    chosen.sort_by_key(|entry| entry.index);
    chosen
}

/// The places of the rising `rounds` that an axis can tell apart, with the first and the last.
fn thinned(rounds: &[f64], log: bool, points: f64) -> Vec<usize> {
    let scale = |round: f64| if log { libm::log(round) } else { round };
    let (first, last) = (scale(rounds[0]), scale(rounds[rounds.len() - 1]));
    let bin = |place: usize| ((scale(rounds[place]) - first) / (last - first) * points).ceil();
    (0..rounds.len()).filter(|&place| place + 1 == rounds.len() || bin(place) != bin(place + 1)).collect()
}

/// An axis for shares and rates.
/// Over a very long horizon all their change comes early, where only a log axis has room.
fn axis_of_rates(rounds: &[f64]) -> Axis {
    if rounds[rounds.len() - 1] > 1e5 * rounds[0] { Axis::log("Round") } else { Axis::from_zero("Round") }
}

/// The text with a capital first letter.
fn sentence(text: &str) -> String {
    text[..1].to_uppercase() + &text[1..]
}
