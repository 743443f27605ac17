//! A rule that plays only the arms that are present.
//!
//! Most rules follow from the statistics alone. When arms join or leave, such a rule is built again with just the
//! arms present, so it needs no mask, and its cost does not grow with the arms that are absent.

use super::{ChangedArms, Counter, Probabilities, RoundState, Rule, Setup, Statistics};
use crate::environment::Features;
use crate::random::{Lanes, Purpose};
use crate::strategy::FastPath;
use crate::strategy::kind::Build;

const ABSENT: u32 = u32::MAX;

/// A kind's rule, and all that it takes to build it again.
pub(super) struct RuleInPlay<R: ?Sized> {
    pub rule: Box<R>,
    build: Build<R>,
    lanes: Lanes,
    renumbering: Option<Renumbering>,
    /// Whether the rule has missed changes to the statistics. It is told of none until it first has to choose.
    pub is_stale: bool,
    /// Those of every rule built so far.
    pub fast_paths: Vec<FastPath>,
    /// That of a rule which a restart has since replaced.
    earlier_error: Option<super::LaneError>,
}

/// Between the problem's arms and those of a rule that has only some of them.
struct Renumbering {
    present: Vec<u32>,
    /// For each of the problem's arms, its place among those present.
    places: Vec<u32>,
    changed: Box<ChangedArms>,
}

impl<R: Rule + ?Sized> RuleInPlay<R> {
    pub fn new(setup: &Setup, build: Build<R>) -> Self {
        let rule = build(setup);
        Self {
            fast_paths: rule.fast_paths().into(),
            rule,
            build,
            lanes: setup.lanes.clone(),
            renumbering: None,
            is_stale: true,
            earlier_error: None,
        }
    }

    /// `setup` is that of the whole problem.
    pub fn set_present(&mut self, setup: &Setup, round: u64, present: &[u32]) {
        if setup.strategy.record().reads.has_memory() {
            return self.rule.set_present(present);
        }
        let mut places = vec![ABSENT; setup.lanes.arms];
        present.iter().zip(0..).for_each(|(&arm, place)| places[arm as usize] = place);
        self.renumbering =
            Some(Renumbering { present: present.into(), places, changed: ChangedArms::new(setup.lanes) });
        self.rebuild(
            setup,
            setup.lanes.branch_for(Purpose::PresentArms).branch(round).with_arms(present.len()),
        );
    }

    /// Builds the rule again once it is not precise enough.
    #[inline]
    pub fn raise_precision(&mut self, setup: &Setup) {
        if setup.t > self.rule.valid_until() {
            self.rebuild(setup, self.lanes.branch(0));
        }
    }

    /// Builds the rule again with nothing learnt.
    pub fn restart(&mut self, setup: &Setup, statistics: &Statistics, present: &[u32]) {
        self.earlier_error = self.error(0, statistics, crate::simd::Mask::MAX);
        self.rebuild(setup, self.lanes.branch_for(Purpose::Restarts));
        if setup.strategy.record().reads.has_memory() && (1..setup.lanes.arms).contains(&present.len()) {
            self.rule.set_present(present);
        }
    }

    fn rebuild(&mut self, setup: &Setup, lanes: Lanes) {
        self.rule = (self.build)(&Setup { lanes: &lanes, present: self.present(), ..*setup });
        self.fast_paths.extend(
            self.rule.fast_paths().iter().filter(|path| !self.fast_paths.contains(path)).collect::<Vec<_>>(),
        );
        (self.lanes, self.is_stale) = (lanes, true);
    }

    fn present(&self) -> Option<&[u32]> {
        self.renumbering.as_ref().map(|renumbering| &renumbering.present[..])
    }

    #[inline]
    pub fn refresh(&mut self, changed: &ChangedArms) {
        match &mut self.renumbering {
            _ if self.is_stale => {}
            None => self.rule.refresh(changed),
            Some(renumbering) => match renumbering.of(changed) {
                Some(changed) => self.rule.refresh(changed),
                // Where some lanes learnt of an arm that has left, the others are brought up to date later.
                None => self.is_stale = !changed.is_full_refresh,
            },
        }
    }

    pub fn choose(
        &mut self,
        round: u64,
        statistics: &mut Statistics,
        pulled: Option<&Counter>,
        features: Option<&Features>,
        arms: &mut [u32],
    ) {
        let was_stale = std::mem::take(&mut self.is_stale);
        if self.rule.expires(&RoundState::new(round, statistics, None)) || was_stale {
            statistics.each_arm(|changed| self.refresh(changed));
        }
        let present = self.renumbering.as_ref().map(|renumbering| &renumbering.present[..]);
        self.rule.choose(
            &RoundState::new(round, statistics, present).with_pulls(pulled).with_features(features),
            arms,
        );
        if let Some(present) = present {
            arms.iter_mut().for_each(|arm| *arm = present[*arm as usize]);
        }
    }

    pub fn end_round(&mut self, round: u64, statistics: &Statistics) {
        self.rule.end_round(&RoundState::new(round, statistics, None));
    }

    pub fn error(
        &mut self,
        round: u64,
        statistics: &Statistics,
        overruled: crate::simd::Mask,
    ) -> Option<super::LaneError> {
        let present = self.renumbering.as_ref().map(|renumbering| &renumbering.present[..]);
        self.earlier_error
            .take()
            .or_else(|| self.rule.error(&RoundState::new(round, statistics, present), overruled))
    }
}

impl RuleInPlay<dyn Probabilities> {
    /// For each of the problem's arms.
    pub fn probabilities(&self, round: u64, statistics: &Statistics, lane: usize) -> Vec<f64> {
        let chances = self.rule.probabilities(&RoundState::new(round, statistics, self.present()), lane);
        let Some(Renumbering { places, .. }) = &self.renumbering else { return chances };
        places.iter().map(|&place| chances.get(place as usize).copied().unwrap_or(0.0)).collect()
    }
}

impl Renumbering {
    /// The same changes at the rule's slots, unless one is to an arm that is absent.
    fn of(&mut self, changed: &ChangedArms) -> Option<&ChangedArms> {
        let (width, shift) = (changed.width as u32, &mut *self.changed);
        shift.clone_from(changed);
        for (slot, lane) in shift.slots[changed.lanes()].iter_mut().zip(0..) {
            *slot =
                Some(self.places[(*slot / width) as usize]).filter(|&place| place != ABSENT)? * width + lane;
        }
        Some(shift)
    }
}
