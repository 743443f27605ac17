//! What plans with a control come to, in the words and the units of an experiment.

use super::{MOST_NAMED, listed, time};
use crate::report::cell::CellResult;
use crate::report::measures::plans::{lift_unit, of_winners};
use crate::report::ranking::{Loss, Ranking};
use crate::report::statistics::Rate;
use crate::report::text::{number, percent, significant};
use crate::results::null_trials;
use itertools::Itertools;

/// How the best variant truly stands to the control.
pub fn truth(ranking: &Ranking) -> Option<String> {
    let [control, best] = ranking.leader().control_and_best_variant()?;
    let (is_rate, is_better) = (lift_unit(ranking.environment).0 > 1.0, ranking.leader().may_have_winner());
    let mean = |mean: f64| if is_rate { significant_percent(mean) } else { significant(mean, 4) };
    let subject = if ranking.environment.arm_count() > 2 { "The best variant" } else { "The variant" };
    let (side, size) = (if is_better { "better" } else { "worse" }, ((best - control) / control).abs());
    Some(match size {
        _ if best == control => {
            "No variant is better than the control, so any winner is a false positive.".into()
        }
        ..10.0 => format!(
            "{subject} is {} {side} than the control: {} against {}.",
            percent(size),
            mean(best),
            mean(control)
        ),
        _ => format!("{subject} is {side} than the control: {} against {}.", mean(best), mean(control)),
    })
}

fn significant_percent(share: f64) -> String {
    format!("{}%", format!("{:.3e}", 100.0 * share).parse().unwrap_or(f64::NAN))
}

/// The rest of a sentence that starts with the plan's name.
pub fn plan(ranking: &Ranking, result: &CellResult) -> String {
    let share = |column| percent(result.number(column).unwrap_or(0.0));
    let gain = gain(ranking, result);
    if !result.cell.strategy.decides() {
        return format!("never declares a winner. It {gain}.");
    }
    let finding = match result.may_have_winner() {
        true => format!("has {} power, with {} false positives", share("power"), share("null_rate")),
        false => format!(
            "has {} false positives, and here ships a variant in {} of trials",
            share("null_rate"),
            share("false_positive_rate")
        ),
    };
    let duration = time::duration(ranking.environment, result.number("duration_mean").unwrap_or(0.0));
    let varies = result.number("duration_se").is_some_and(|error| error > 0.0);
    format!("{finding}. It takes {duration}{}, and {gain}.", if varies { " on average" } else { "" })
}

fn gain(ranking: &Ranking, result: &CellResult) -> String {
    let gain = result.number("gain_mean").unwrap_or(0.0);
    let (verbs, unit) = match ranking.loss() {
        Loss::Conversions => (["gains", "loses"], "conversions"),
        Loss::Revenue => (["gains", "loses"], "in revenue"),
        Loss::Cost => (["saves", "adds"], "in cost"),
        Loss::Regret | Loss::Reward => (["gains", "loses"], "in reward"),
    };
    let horizon = time::duration(ranking.environment, ranking.environment.horizon as f64);
    match gain {
        0.0 => "does just as well as keeping the control".into(),
        _ => format!(
            "{} {} {unit} in {horizon} against keeping the control",
            verbs[usize::from(gain < 0.0)],
            number(gain.abs())
        ),
    }
}

pub fn unequal_rates(ranking: &Ranking) -> Option<String> {
    let rate =
        |result: &CellResult| Some(format!("{} for {}", percent(result.number("null_rate")?), result.name()));
    let rates = listed(ranking.results.iter().filter_map(rate));
    let consequence = if ranking.is_ranked() {
        "so the ranks do not compare like with like"
    } else {
        "so they are not ranked"
    };
    ranking.rates_differ.then(|| {
        format!(
            "The plans differ in how often they declare a winner where there is none ({rates}), {consequence}: a looser \
             plan always looks quicker and more powerful. To compare them, give each a stopping rule with the same `false_positives`."
        )
    })
}

/// The tests and calibrated plans whose false positives are above their level, beyond noise.
pub fn broken_promises(ranking: &Ranking) -> impl Iterator<Item = String> {
    let sentence = |result: &CellResult| {
        let (study, strategy) = (result.run.study(), &result.cell.strategy);
        let is_test = strategy.stopping_rule()?.is_test;
        let alpha = strategy.number("alpha").filter(|_| is_test).or(strategy.false_positives())?;
        let rates = [
            Rate { share: result.number("null_rate")?, trials: null_trials(study, result.cell)? },
            Rate { share: result.number("false_positive_rate")?, trials: study.trials },
        ];
        let is_above =
            |rate: &Rate| rate.share - alpha > 3.0 * (alpha * (1.0 - alpha) / rate.trials as f64).sqrt();
        let worst = rates.into_iter().filter(is_above).map(|rate| rate.share).reduce(f64::max)?;
        Some(format!(
            "{} does not hold its level here: it promises {} false positives, and gives {}.",
            result.name(),
            percent(alpha),
            percent(worst)
        ))
    };
    ranking.results.iter().filter_map(sentence).take(MOST_NAMED)
}

/// How much better winners look than they are, as a share of their true lift.
pub fn overstatement(ranking: &Ranking) -> Option<String> {
    let share = |result: &CellResult| {
        let truth = of_winners(result, "true_lift_mean", "true_lift_se")?.estimate();
        let bias = of_winners(result, "lift_bias", "lift_bias_se")?.estimate();
        let is_clear = truth.value > 0.0 && truth.excludes_zero() && bias.value > 0.0 && bias.excludes_zero();
        is_clear.then(|| format!("{} for {}", percent(bias.value / truth.value), result.name()))
    };
    let shares = ranking.results.iter().filter_map(share).collect_vec();
    (!shares.is_empty())
        .then(|| format!("The lift that a winner shows overstates its true lift by {}.", listed(shares)))
}
