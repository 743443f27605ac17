//! Looking at each trial's evidence, and deciding.

use super::evidence::{Evidence, Ledger, Observation};
use super::keys::{DROP_BELOW, EQUIVALENT_AT, FUTILE_AT, MARGIN};
use super::posteriors::Prior;
use super::{Criterion, Decision, Outline, Schedule, Timing, Verdict, at_look};
use crate::probability::Moments;
use crate::random::{Purpose, StreamKey};
use crate::simd::{Mask, Row, first_lanes, lanes_in};
use crate::strategy::agent::{Setup, Statistics};
use crate::strategy::{Problem, Tally};
use std::cell::OnceCell;

/// A look that some threshold would stop at. Calibration finds a threshold from these.
#[derive(Debug, Clone, Copy)]
pub struct LookScore {
    pub look: usize,
    pub score: f64,
    /// Whether the arm that it would declare is not the control.
    pub is_winner: bool,
}

pub struct Looks<'a> {
    problem: &'a Problem,
    schedule: Schedule<'a>,
    /// The round of the next look, and its number.
    next: Option<u64>,
    number: usize,
    ledger: Ledger,
    prior: Prior,
    ties: Option<Vec<StreamKey>>,
    judge: Judge<'a>,
    pub decisions: Vec<Option<Decision>>,
    /// The lanes that have no decision.
    pub running: Mask,
    /// The arms that are present and not dropped. A group that drops arms has one trial.
    pub arms_left: Vec<u32>,
    dropped: Vec<u32>,
    /// Room for one lane's arms.
    moments: Vec<Moments>,
}

/// The thresholds that the evidence is held against.
struct Judge<'a> {
    criterion: Box<dyn Criterion>,
    boundaries: &'a [f64],
    waits_for_end: bool,
    /// Each lane's scores, for as long as the threshold is not calibrated. The rule then declares no winner.
    scores: Option<Vec<Vec<LookScore>>>,
    drop_below: Option<f64>,
    margin: f64,
    equivalent_at: Option<f64>,
    futile_at: Option<f64>,
}

impl<'a> Looks<'a> {
    /// `None` for a strategy with no stopping rule.
    pub(in crate::strategy) fn new(
        setup: &Setup<'_>,
        strategy: &'a crate::strategy::Strategy,
        problem: &'a Problem,
    ) -> Option<Self> {
        let (rule, lanes, schedule) =
            (strategy.stopping_rule()?, setup.lanes, Schedule::of(strategy, problem));
        let (first, mut ledger) = (schedule.looks().next()?, Ledger::new(setup));
        ledger.open(schedule.seen_until(first));
        Some(Self {
            problem,
            schedule,
            next: Some(first),
            number: 0,
            ledger,
            prior: Prior::new(setup),
            ties: strategy.breaks_ties_at_random().then(|| lanes.keys(Purpose::Pick).collect()),
            judge: Judge {
                criterion: (rule.build)(setup),
                boundaries: strategy.boundaries(problem),
                waits_for_end: rule.timing == Timing::AtTheEnd,
                scores: strategy.threshold().is_none().then(|| vec![Vec::new(); lanes.used]),
                drop_below: strategy.number(DROP_BELOW.name),
                margin: strategy.number(MARGIN.name).unwrap_or(0.0),
                equivalent_at: strategy.number(EQUIVALENT_AT.name),
                futile_at: strategy.number(FUTILE_AT.name),
            },
            decisions: vec![None; lanes.used],
            running: first_lanes(lanes.used),
            arms_left: (0..lanes.arms as u32).collect(),
            dropped: Vec::new(),
            moments: Vec::new(),
        })
    }

    pub fn next_look(&self) -> Option<u64> {
        self.next
    }

    pub fn has_end(&self) -> bool {
        self.schedule.last_look().is_some()
    }

    /// The next round after `round` at which a batch must be cut, so that each look can see just what it should.
    pub fn next_cut(&self, round: u64) -> Option<u64> {
        self.next.into_iter().chain(self.schedule.next_cut(round)).min()
    }

    /// The lanes whose pulls in this round count. A trial whose winner leaves plays on, and may stop again.
    pub fn counting(&self, round: u64) -> Mask {
        match () {
            () if round > self.schedule.stop_by => 0,
            () if self.problem.has_turnover => first_lanes(self.decisions.len()),
            () => self.running,
        }
    }

    #[inline]
    pub fn observe(&mut self, observation: Observation) {
        self.ledger.add(observation, &self.schedule);
    }

    /// Observes one round. A reward that never arrives has an infinite delay.
    pub fn observe_round(&mut self, round: u64, arms: &Row<u32>, rewards: &Row<f64>, delays: &Row<f64>) {
        // Of mirrored rewards that are 0 or 1, it is the successes that are counted.
        let zero = if self.prior.is_binary() { 0.0 } else { self.problem.mirror.of(0.0) };
        for lane in lanes_in(self.counting(round)) {
            let (rewards, arrival) = (
                Moments::repeated(1.0, rewards[lane], rewards[lane] == zero),
                round.saturating_add(delays[lane] as u64),
            );
            self.observe(Observation { lane, arm: arms[lane] as usize, rewards, round, arrival });
        }
    }

    pub fn scores(&self, lane: usize) -> &[LookScore] {
        self.judge.scores.as_ref().map_or(&[], |scores| &scores[lane])
    }

    /// Returns the lanes whose decision is new, since the last look had picked an arm that has now left.
    pub fn set_present(&mut self, present: &[u32]) -> Mask {
        if present.iter().all(|arm| self.dropped.contains(arm)) {
            self.dropped.clear();
        }
        self.arms_left = present.iter().copied().filter(|arm| !self.dropped.contains(arm)).collect();
        for (lane, decision) in self.decisions.iter_mut().enumerate() {
            let has_left = decision.take_if(|decision| !present.contains(&(decision.arm as u32))).is_some();
            self.running |= Mask::from(has_left) << lane;
        }
        let undecided = if self.next.is_none() { self.running } else { 0 };
        for lane in lanes_in(undecided) {
            self.decide(lane, self.schedule.last_look().unwrap_or(0), None, |_, _| {
                Step::End(Verdict::Undecided, None)
            });
        }
        undecided
    }

    /// Takes the next look, and returns the lanes that it decided.
    pub(in crate::strategy) fn look(&mut self, statistics: &Statistics) -> Mask {
        let (round, number, running) = (self.next.expect("a look is due"), self.number, self.running);
        (self.next, self.number) = (self.schedule.look_after(round), number + 1);
        let is_last = self.next.is_none();
        let remembering = (statistics.forgets() && self.prior.is_binary()).then_some(statistics);
        for lane in lanes_in(running) {
            while self.decide(lane, round, remembering, |judge, evidence| {
                judge.step(lane, number, is_last, evidence)
            }) {}
        }
        if let Some(next) = self.next {
            self.ledger.open(self.schedule.seen_until(next));
        }
        running & !self.running
    }

    /// Says whether arms were dropped, which changes the other arms' chances.
    #[inline]
    fn decide(
        &mut self,
        lane: usize,
        round: u64,
        remembering: Option<&Statistics>,
        step: impl FnOnce(&mut Judge, &Evidence) -> Step,
    ) -> bool {
        self.moments.clear();
        self.moments.extend(self.arms_left.iter().map(|&arm| self.ledger.get(lane, arm as usize)));
        let remembered = remembering.map(|statistics| {
            let remembered = |&arm: &u32| {
                let Tally { n, sum } = statistics.evidence(arm as usize * statistics.width() + lane);
                Moments { n, nonzero: sum.clamp(0.0, n), ..Moments::default() }
            };
            Vec::from_iter(self.arms_left.iter().map(remembered))
        });
        let evidence = Evidence {
            arms: &self.moments,
            numbers: &self.arms_left,
            control: self
                .problem
                .control
                .and_then(|control| self.arms_left.binary_search(&(control as u32)).ok()),
            prior: &self.prior,
            remembered: remembered.as_deref(),
            ties: self.ties.as_ref().map(|ties| ties[lane]),
            chances: OnceCell::new(),
        };
        match step(&mut self.judge, &evidence) {
            Step::PlayOn => false,
            Step::Drop(arms) => {
                self.arms_left.retain(|arm| !arms.contains(arm));
                self.dropped.extend(arms);
                true
            }
            Step::End(verdict, declared) => {
                self.decisions[lane] = Some(evidence.decision(round, verdict, declared));
                self.running &= !(1 << lane);
                false
            }
        }
    }

    /// Gives each lane that has stopped its pick, and returns those lanes.
    pub fn overrule(&self, arms: &mut [u32]) -> Mask {
        let stopped = first_lanes(self.decisions.len()) & !self.running;
        for lane in lanes_in(stopped) {
            arms[lane] = self.decisions[lane].map_or(arms[lane], |decision| decision.arm as u32);
        }
        stopped
    }
}

/// What a look does with one trial.
enum Step {
    PlayOn,
    Drop(Vec<u32>),
    /// With the place of the arm that is declared, if any is.
    End(Verdict, Option<usize>),
}

impl Judge<'_> {
    #[inline]
    fn step(&mut self, lane: usize, look: usize, is_last: bool, evidence: &Evidence) -> Step {
        let declare = |place| Step::End(Verdict::of(place, evidence.control), Some(place));
        let knows_all = evidence.has_enough_of_each();
        if let Some(least) = self.drop_below.filter(|_| knows_all) {
            let (chances, mut places) = (evidence.chances(), 0..evidence.arms.len());
            // With many arms every chance can be small, so the highest stays.
            let least = least.min(chances.iter().copied().fold(0.0, f64::max));
            let is_dropped = |place: &usize| chances[*place] < least && Some(*place) != evidence.control;
            let dropped =
                Vec::from_iter(places.by_ref().filter(is_dropped).map(|place| evidence.numbers[place]));
            if !dropped.is_empty() {
                return Step::Drop(dropped);
            }
        }
        if evidence.arms.len() == 1 && evidence.control.is_some() {
            return declare(0);
        }
        if (is_last || !self.waits_for_end)
            && let Some(place) = self.declared(lane, look, evidence)
        {
            return declare(place);
        }
        let margin = self.margin;
        let is_equivalent = |least| {
            Outline::of(evidence).most_equivalence(margin) >= least
                && evidence.chance_of_equivalence(margin) >= least
        };
        let is_futile = |(least, control)| {
            Outline::of(evidence).most_unbeaten(control, margin) >= least
                && evidence.chance_unbeaten(control, margin) >= least
        };
        if knows_all && evidence.arms.len() > 1 && self.equivalent_at.is_some_and(is_equivalent) {
            Step::End(Verdict::Equivalent, None)
        } else if knows_all && self.futile_at.zip(evidence.control).is_some_and(is_futile) {
            Step::End(Verdict::Futile, None)
        } else if is_last {
            Step::End(Verdict::Undecided, None)
        } else {
            Step::PlayOn
        }
    }

    /// The place of the arm that the stopping rule declares.
    #[inline]
    fn declared(&mut self, lane: usize, look: usize, evidence: &Evidence) -> Option<usize> {
        let (mut floor, mut scores) =
            (at_look(self.boundaries, look), self.scores.as_mut().map(|scores| &mut scores[lane]));
        // Under one boundary for all looks, only a new highest score can be the first to reach it.
        if let Some(highest) =
            scores.as_ref().and_then(|scores| scores.last()).filter(|_| self.boundaries.len() == 1)
        {
            floor = highest.score.next_up();
        }
        let score = self.criterion.score(lane, evidence, floor).filter(|score| score.value >= floor)?;
        let Some(scores) = &mut scores else { return Some(score.place) };
        scores.push(LookScore { look, score: score.value, is_winner: Some(score.place) != evidence.control });
        None
    }
}

impl Evidence<'_> {
    /// Unless an arm is `declared`, the pick is the control, or without one the best observed mean.
    fn decision(&self, round: u64, verdict: Verdict, declared: Option<usize>) -> Decision {
        let means = self.arms.iter().map(|arm| if arm.n > 0.0 { self.mean(arm) } else { f64::MIN });
        let place = declared.or(self.control).unwrap_or_else(|| self.highest(means));
        let (arm, control) = (self.arms[place], self.control.filter(|&control| control != place));
        Decision {
            arm: self.numbers[place] as usize,
            round,
            verdict: Some(verdict),
            ends_play: true,
            observed: if declared.is_some() { self.mean(&arm) } else { f64::NAN },
            lift: control.map(|control| self.difference(arm, self.arms[control])),
        }
    }
}
