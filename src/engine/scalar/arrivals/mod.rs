//! Splitting a span's pulls by when their rewards arrive, where each has a geometric delay.
//!
//! Write a delay as k whole batches and e more rounds. For a geometric delay, k and e are independent. A pull x
//! rounds before its batch ends is learnt k batches after that end, or k + 1 if e > x. So only e has to do with the
//! pull's place. Within a block of neighbouring pulls, it matters only where e falls among the block's values of x.
//! Those few pulls are drawn one by one, and all others as counts. The cost grows as the root of the span's length.

mod blocks;

pub use blocks::Blocks;

use crate::environment::RandomDelay;
use crate::random::{Stream, binomial};
use blocks::Pulls;
use itertools::izip;
use std::ops::Range;

/// Pulls whose rewards arrive together, as far as a strategy or a look can tell.
pub struct Part {
    /// A round by which they have arrived, or `u64::MAX` if they never do.
    pub arrival: u64,
    pub pulls: Vec<u64>,
}

/// Sets each arm's pulls in the span's first so many rounds, and gives the arm of the last. The calls move forward.
pub trait PullsUpTo: FnMut(u64, &mut [u64]) -> usize {}

impl<F: FnMut(u64, &mut [u64]) -> usize> PullsUpTo for F {}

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
        blocks: &mut Blocks,
        span: Range<u64>,
        arms: usize,
        pulls_up_to: impl PullsUpTo,
    ) -> Vec<Part> {
        let (Self { delay, batch, .. }, batch_end) = (self, span.end.next_multiple_of(self.batch));
        let Some(last) = self.last_look.filter(|&last| last % batch > 0 && span.end <= last) else {
            return split(stream, blocks, delay, [batch, batch_end], span, arms, pulls_up_to);
        };
        // Nothing that arrives after the last look matters, so `max` does only where it ends before that.
        let may_be_later = delay.max.is_none_or(|max| span.start + max >= last);
        let delay = RandomDelay { max: delay.max.filter(|_| !may_be_later), ..delay };
        let mut parts = split(stream, blocks, delay, [batch, batch_end.min(last)], span, arms, pulls_up_to);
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
    blocks: &mut Blocks,
    delay: RandomDelay,
    [batch, batch_end]: [u64; 2],
    span: Range<u64>,
    arms: usize,
    pulls_up_to: impl PullsUpTo,
) -> Vec<Part> {
    let ln_survival = delay.ln_survival();
    let (most_batches, most_kept) = delay.max.map_or((u64::MAX, batch - 1), |max| (max / batch, max % batch));
    let (mass, [room, length]) =
        (-libm::expm1(batch as f64 * ln_survival), [batch_end, span.end].map(|end| end - span.start));
    let classes =
        blocks.classify(Pulls { room, length, arms, ln_survival, mass, most_kept }, stream, pulls_up_to);

    let (mut parts, mut lost) = (Vec::<Part>::new(), vec![0; arms]);
    for (arm, classes) in classes.into_iter().enumerate() {
        for (class, mut waiting) in classes.into_iter().flatten().enumerate() {
            let (is_carried, is_high) = (class / 2, class as u64 % 2);
            for batches in (0..).take_while(|&batches| batches + is_high <= most_batches) {
                if waiting == 0 {
                    break;
                }
                let (lag, arriving) = (batches as usize + is_carried, binomial(stream, waiting, mass));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::StreamKey;

    /// Each pull's chance of each lag is known, so the mean and the variance of every count are.
    #[test]
    fn each_arms_arrivals_have_the_exact_mean_and_variance() {
        const DRAWS: usize = 4000;
        let (stream, blocks) = (&mut StreamKey::of_trial(0, 0).stream(), &mut Blocks::default());
        let cases = [
            (300.0, None, 1000, 0..1000u64),
            (40.0, Some(70), 1000, 1200..1990),
            (2500.0, Some(2300), 1000, 0..600),
            (0.3, None, 5, 5..10),
            (3.0, Some(0), 1, 4..5),
        ];
        for (mean, max, batch, span) in cases {
            let (delay, end) = (RandomDelay { mean, max }, span.end.next_multiple_of(batch));
            fn in_turn(position: u64, pulls: &mut [u64]) -> usize {
                pulls.copy_from_slice(&[position.div_ceil(2), position / 2]);
                (position as usize - 1) % 2
            }
            let draws: Vec<_> = (0..DRAWS)
                .map(|_| {
                    Times { delay, batch, last_look: None }.split(stream, blocks, span.clone(), 2, in_turn)
                })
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
