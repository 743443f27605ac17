//! What the linear strategies share: their keys, and a rule that pulls the highest score of a linear model.
//!
//! Where each arm has features of its own, the arms share one model. Otherwise each has its own.

mod fixed;
mod per_arm;
mod posterior;
mod screening;
mod shared;

use super::prelude::*;
use crate::environment::Features;
use crate::random::RandomBits;
use crate::simd::VECTOR;
use crate::strategy::agent::Exploration;
use crate::strategy::kind::Build;
use posterior::Posteriors;

pub const PRIOR_SD: Parameter = Parameter::number(
    "prior_sd",
    Bounds::POSITIVE,
    Unset("[by the environment](contexts.md#linear-strategies)"),
    "The sd of each entry of θ before any reward.",
);
pub const NOISE_SD: Parameter = Parameter::number(
    "sd",
    Bounds::POSITIVE,
    Unset("1/2 for rewards of 0 or 1, and otherwise the largest sd among the arms"),
    "The sd that the noise is taken to have.",
);

pub const fn kind(name: &'static str, build: Build<dyn Rule>) -> Kind {
    Kind { warm_up: 0.0, reads: Reads::Rewards, reads_features: |_| true, complete, ..Kind::new(name, build) }
}

fn complete(strategy: &mut Strategy, problem: &Problem) -> Result<(), SettingError> {
    izip!([NOISE_SD, PRIOR_SD], problem.linear_scales)
        .for_each(|(key, sd)| strategy.set_default(key.name, sd));
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Exploring {
    Draws,
    /// So many sds above the mean.
    Bound(f64),
    /// In this share of the rounds.
    AtRandom(f64),
}

/// A posterior for each lane, and the scores that follow from it.
trait Model {
    /// Sets the `scores`, unless it can give the arms that have the highest without them, and says which it did.
    fn score(&mut self, context: &Features, scores: &mut [f64], arms: Option<&mut [u32]>) -> Scored;
    /// `features` are those of each lane's arm.
    fn learn(&mut self, features: &Features, slots: &[u32], rewards: &[f64]);
}

#[derive(PartialEq)]
enum Scored {
    EveryArm,
    OnlyTheHighest,
}

struct LinearRule<M> {
    set: InstructionSet,
    model: M,
    /// A mirrored cost is this, less the cost. The model has no intercept that could take it up.
    offset: f64,
    rewards: Grid<f64>,
    scores: Grid<f64>,
    scan: Scan,
    exploring: Option<(f64, RandomBits)>,
    present: Vec<u32>,
    absent: Vec<usize>,
}

pub fn build(setup @ &Setup { strategy, problem, lanes, .. }: &Setup, exploring: Exploring) -> Box<dyn Rule> {
    let (sd, layout) = (strategy.value(NOISE_SD.name), problem.features);
    let posteriors = |each: usize| {
        Posteriors::new(
            each * lanes.width / VECTOR,
            layout.dimension,
            (strategy.value(PRIOR_SD.name) / sd).powi(2),
        )
    };
    // The posteriors take the noise to have an sd of 1.
    let sds = match exploring {
        Exploring::Draws => Sds::Normal(sd),
        Exploring::Bound(width) if width > 0.0 => Sds::Fixed(width * sd),
        _ => Sds::None,
    };
    match sds {
        _ if !layout.is_per_arm => {
            rule(setup, exploring, per_arm::PerArm::new(setup, posteriors(lanes.arms), sds))
        }
        Sds::Fixed(width) if layout.is_fixed => {
            rule(setup, exploring, fixed::FixedBounds::new(setup, posteriors(1), width))
        }
        _ => rule(setup, exploring, shared::Shared::new(setup, posteriors(1), sds)),
    }
}

/// How many of a posterior's sds a score is above its mean.
#[derive(Clone, Copy)]
enum Sds {
    None,
    Fixed(f64),
    /// A normal draw times this.
    Normal(f64),
}

fn rule(
    setup @ &Setup { problem, lanes, .. }: &Setup,
    exploring: Exploring,
    model: impl Model + 'static,
) -> Box<dyn Rule> {
    let share = if let Exploring::AtRandom(share) = exploring { Some(share) } else { None };
    Box::new(LinearRule {
        set: lanes.set,
        model,
        offset: problem.mirror.of(0.0),
        rewards: lanes.row(0.0),
        scores: lanes.grid(0.0),
        scan: Scan::new(setup, Purpose::Ties),
        exploring: share.map(|share| (share, RandomBits::new(lanes, Purpose::Draws, 2))),
        present: (0..lanes.arms as u32).collect(),
        absent: Vec::new(),
    })
}

impl<M: Model> Rule for LinearRule<M> {
    fn choose(&mut self, state: &RoundState, arms: &mut [u32]) {
        let context = state.features.expect("the kind reads features");
        if self.model.score(context, &mut self.scores, self.absent.is_empty().then_some(arms))
            == Scored::EveryArm
        {
            self.absent
                .iter()
                .for_each(|arm| self.scores[arm * arms.len()..][..arms.len()].fill(f64::NEG_INFINITY));
            self.scan.pick(&*self.scores, arms);
        } else {
            // The stream's place must not depend on whether other lanes were in doubt.
            self.scan.ties.draw();
        }
        if let Some((share, bits)) = &mut self.exploring {
            Exploration::new(*share, state.round, self.present.len(), bits.draw()).overrule_among(
                self.set,
                &self.present,
                arms,
            );
        }
    }

    fn set_present(&mut self, present: &[u32]) {
        let arms = 0..self.present.len() + self.absent.len();
        self.absent = arms.filter(|&arm| present.binary_search(&(arm as u32)).is_err()).collect();
        self.present = present.into();
    }

    fn learn(&mut self, feedback: &Feedback) {
        izip!(&mut *self.rewards, feedback.rewards).for_each(|(own, reward)| *own = reward - self.offset);
        self.model.learn(feedback.features.expect("the kind reads features"), feedback.slots, &self.rewards);
    }
}

/// One vector's normal draws, from a row of all lanes.
#[inline(always)]
fn scaled(normals: &[f32; VECTOR], sd: f64) -> [f64; VECTOR] {
    let mut scaled = [0.0; VECTOR];
    izip!(&mut scaled, normals).for_each(|(scaled, &normal)| *scaled = sd * f64::from(normal));
    scaled
}
