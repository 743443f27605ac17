//! Splitting a span's pulls by when their rewards arrive, where each has a geometric delay.
//!
//! Write a delay as k whole batches and e more rounds. For a geometric delay, k and e are independent. A pull x
//! rounds before its batch ends is learnt k batches after that end, or k + 1 if e > x. So only e has to do with the
//! pull's place. Within a block of neighbouring pulls, it matters only where e falls among the block's values of x.
//! Those few pulls are drawn one by one, and all others as counts. The cost grows as the root of the span's length.

use crate::environment::RandomDelay;
use crate::random::{Stream, binomial, multinomial, open_uniform, quick_exponential};
use itertools::izip;
use std::ops::Range;

/// Pulls whose rewards arrive together, as far as a strategy or a look can tell.
pub struct Part {
    /// A round by which they have arrived, or `u64::MAX` if they never do.
    pub arrival: u64,
    pub pulls: Vec<u64>,
}

/// Sets each arm's pulls in the span's first so many rounds, and gives the arm of the last. The calls move forward.
pub type PullsUpTo<'a> = &'a mut dyn FnMut(u64, &mut [u64]) -> usize;

/// About how many pulls of a block are drawn one by one, for each arm.
const SINGLES_IN_BLOCK: f64 = 4.0;

/// The distribution of e.
struct Remainder {
    ln_survival: f64,
    /// The chance of a delay under one batch.
    mass: f64,
    /// With the most whole batches that `max` allows, a reward is lost if e is above this.
    most_kept: u64,
}

impl Remainder {
    /// The chance that e is below this.
    fn below(&self, rounds: u64) -> f64 {
        -libm::expm1(rounds as f64 * self.ln_survival) / self.mass
    }
}

/// Each arm's pulls, by whether e > x, and then by whether e is above [`Remainder::most_kept`].
type Classes = Vec<[[u64; 2]; 2]>;

/// What tells one time of arrival from another.
#[derive(Clone, Copy)]
pub struct Times {
    pub delay: RandomDelay,
    pub batch: u64,
    pub last_look: Option<u64>,
}

impl Times {
    /// `span` is from the rounds played before it to its last round, within one batch. It must also be on one
    /// side of the last look, and of the round whose longest delay ends there.
    pub fn split(
        self,
        stream: &mut Stream,
        span: Range<u64>,
        arms: usize,
        pulls_up_to: PullsUpTo,
    ) -> Vec<Part> {
        let (Self { delay, batch, .. }, batch_end) = (self, span.end.next_multiple_of(self.batch));
        let Some(last) = self.last_look.filter(|&last| last % batch > 0 && span.end <= last) else {
            return split(stream, delay, [batch, batch_end], span, arms, pulls_up_to);
        };
        // Nothing that arrives after the last look matters, so `max` does only where it ends before that.
        let may_be_later = delay.max.is_none_or(|max| span.start + max >= last);
        let delay = RandomDelay { max: delay.max.filter(|_| !may_be_later), ..delay };
        let mut parts = split(stream, delay, [batch, batch_end.min(last)], span, arms, pulls_up_to);
        if let Some(part) = parts.iter_mut().find(|part| part.arrival == last.next_multiple_of(batch)) {
            // A reward that is still waiting when a batch begins arrives as one that was just paid would.
            let within = |rounds: u64| libm::expm1(rounds as f64 * delay.ln_survival());
            let in_time = if may_be_later { within(last % batch) / within(batch) } else { 1.0 };
            let pulls = Vec::from_iter(part.pulls.iter().map(|&pulls| binomial(stream, pulls, in_time)));
            izip!(&mut part.pulls, &pulls).for_each(|(later, in_time)| *later -= in_time);
            parts.push(Part { arrival: last, pulls });
        }
        parts
    }
}

/// By whether they arrive by `batch_end`, or in each batch after that.
fn split(
    stream: &mut Stream,
    delay: RandomDelay,
    [batch, batch_end]: [u64; 2],
    span: Range<u64>,
    arms: usize,
    pulls_up_to: PullsUpTo,
) -> Vec<Part> {
    let ln_survival = delay.ln_survival();
    let (most_batches, most_kept) = delay.max.map_or((u64::MAX, batch - 1), |max| (max / batch, max % batch));
    let remainder = Remainder { ln_survival, mass: -libm::expm1(batch as f64 * ln_survival), most_kept };
    let classes =
        classify(stream, &remainder, batch_end - span.start, span.end - span.start, arms, pulls_up_to);

    let (mut parts, mut lost) = (Vec::<Part>::new(), vec![0; arms]);
    for (arm, classes) in classes.into_iter().enumerate() {
        for (class, mut waiting) in classes.into_iter().flatten().enumerate() {
            let (is_carried, is_high) = (class / 2, class as u64 % 2);
            for batches in (0..).take_while(|&batches| batches + is_high <= most_batches) {
                if waiting == 0 {
                    break;
                }
                let (lag, arriving) =
                    (batches as usize + is_carried, binomial(stream, waiting, remainder.mass));
                parts.extend(
                    (parts.len() as u64..=lag as u64)
                        .map(|lag| Part { arrival: batch_end + lag * batch, pulls: vec![0; arms] }),
                );
                parts[lag].pulls[arm] += arriving;
                waiting -= arriving;
            }
            lost[arm] += waiting;
        }
    }
    parts.push(Part { arrival: u64::MAX, pulls: lost });
    parts.retain(|part| part.pulls.iter().any(|&pulls| pulls > 0));
    parts
}

/// The pull at each position from 1 to `length` has x = `room` - position.
fn classify(
    stream: &mut Stream,
    remainder: &Remainder,
    room: u64,
    length: u64,
    arms: usize,
    pulls_up_to: PullsUpTo,
) -> Classes {
    let (mut classes, [mut counted, mut so_far]) = (vec![[[0; 2]; 2]; arms], [vec![0; arms], vec![0; arms]]);
    let (kept, mut start) = (remainder.below(remainder.most_kept + 1), 0);
    // The chances that e is at most the block's last x, and at most its first.
    let mut high = remainder.below(room);
    while start < length {
        // The density of e rises as x falls, so a block is also kept within the rounds over which it doubles.
        let density = -libm::expm1(remainder.ln_survival)
            * libm::exp((room - start) as f64 * remainder.ln_survival)
            / remainder.mass;
        let size = (SINGLES_IN_BLOCK * arms as f64 / density)
            .sqrt()
            .min((0.25 * (room - start) as f64).max(-0.7 / remainder.ln_survival));
        let end = length.min(start.saturating_add(size as u64 + 1));
        let low = remainder.below(room - end + 1);
        let (rate, mut position) = (-libm::log1p(-(high - low).clamp(0.0, 1.0)), start);
        loop {
            position =
                position.saturating_add((quick_exponential(stream) / rate.abs()) as u64).saturating_add(1);
            if position > end {
                break;
            }
            let (arm, rank) = (pulls_up_to(position, &mut so_far), low + (high - low) * open_uniform(stream));
            classes[arm][usize::from(rank > remainder.below(room - position + 1))]
                [usize::from(rank > kept)] += 1;
            counted[arm] += 1;
        }
        pulls_up_to(end, &mut so_far);
        let chances =
            [low.min(kept), low - kept, kept - high, 1.0 - high.max(kept)].map(|chance| chance.max(0.0));
        for (classes, counted, &so_far) in izip!(&mut classes, &mut counted, &so_far) {
            let drawn = multinomial(stream, so_far - std::mem::replace(counted, so_far), &chances);
            izip!(classes.as_flattened_mut(), drawn).for_each(|(class, more)| *class += more);
        }
        (start, high) = (end, remainder.below(room - end));
    }
    classes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::StreamKey;

    /// Each pull's chance of each lag is known, so the mean and the variance of every count are.
    #[test]
    fn each_arms_arrivals_have_the_exact_mean_and_variance() {
        const DRAWS: usize = 4000;
        let stream = &mut StreamKey::of_trial(0, 0).stream();
        let cases = [
            (300.0, None, 1000, 0..1000u64),
            (40.0, Some(70), 1000, 1200..1990),
            (2500.0, Some(2300), 1000, 0..600),
            (0.3, None, 5, 5..10),
            (3.0, Some(0), 1, 4..5),
        ];
        for (mean, max, batch, span) in cases {
            let (delay, end) = (RandomDelay { mean, max }, span.end.next_multiple_of(batch));
            let mut in_turn = |position: u64, pulls: &mut [u64]| {
                (pulls.copy_from_slice(&[position.div_ceil(2), position / 2]), (position as usize - 1) % 2).1
            };
            let draws: Vec<_> = (0..DRAWS)
                .map(|_| Times { delay, batch, last_look: None }.split(stream, span.clone(), 2, &mut in_turn))
                .collect();
            let by = |due: u64, round: u64| {
                1.0 - (mean / (1.0 + mean)).powf((due - round).min(max.unwrap_or(u64::MAX)) as f64 + 1.0)
            };
            for (due, arm) in itertools::iproduct!((0..4).map(|lag| end + lag * batch), 0..2) {
                let chances = (span.start + 1 + arm..=span.end).step_by(2).map(|round| by(due, round));
                let (exact, variance) =
                    chances.fold((0.0, 0.0), |sums, p| (sums.0 + p, sums.1 + p * (1.0 - p)));
                let count = |parts: &Vec<Part>| {
                    parts
                        .iter()
                        .filter(|part| part.arrival <= due)
                        .map(|part| part.pulls[arm as usize] as f64)
                        .sum::<f64>()
                };
                let errors: Vec<f64> = draws.iter().map(|parts| count(parts) - exact).collect();
                let [bias, square] = [1, 2]
                    .map(|power| errors.iter().map(|error| error.powi(power)).sum::<f64>() / DRAWS as f64);
                let square_error = ((2.0 * variance * variance + variance) / DRAWS as f64).sqrt();
                assert!(
                    bias.abs() <= 4.5 * (variance / DRAWS as f64).sqrt() + 1e-9,
                    "{delay:?} by {due}: {bias}"
                );
                assert!(
                    (square - variance).abs() <= 4.5 * square_error + 1e-9,
                    "{delay:?} by {due}: {square} for {variance}"
                );
            }
        }
    }
}
