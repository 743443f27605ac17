//! The strategies. Each is one file, or one folder where it has fast paths of its own.

pub mod custom;
mod linear;
mod phases;

use super::Kind;

/// Declares each file as a module, and lists its `KIND`.
macro_rules! catalogue {
    ($($file:ident,)+) => {
        $(pub(super) mod $file;)+

        /// The built-in strategies.
        pub static CATALOGUE: &[&Kind] = &[$(&$file::KIND),+];
    };
}

catalogue! {
    thompson,
    epsilon_greedy,
    ucb1,
    ucb_tuned,
    kl_ucb,
    moss,
    bayes_ucb,
    imed,
    softmax,
    gradient,
    exp3,
    tsallis_inf,
    gaussian_thompson,
    phe,
    npts,
    rb_sda,
    ids,
    gittins,
    lin_thompson,
    lin_ucb,
    lin_greedy,
    explore_then_commit,
    top_two,
    lucb,
    track_and_stop,
    successive_rejects,
    sequential_halving,
    uniform,
    fixed,
    formula,
}

pub fn kind(name: &str) -> Option<&'static Kind> {
    CATALOGUE.iter().copied().find(|kind| kind.name == name)
}

/// What nearly every strategy's file needs.
mod prelude {
    pub(super) use crate::expression::Bounds;
    pub(super) use crate::random::Purpose;
    pub(super) use crate::simd::math::{max, min};
    pub(super) use crate::simd::{Grid, InstructionSet, vectorized};
    pub(super) use crate::strategy::Fallback::{Number, Required, Scaled, Unset};
    pub(super) use crate::strategy::agent::{
        ArmStats, ChangedArms, Feedback, Highest, Index, Probabilities, RoundState, Rule, Setup,
        repeat_last_trial,
    };
    pub(super) use crate::strategy::argmax::Scan;
    pub(super) use crate::strategy::family::{FAMILY, SD};
    pub(super) use crate::strategy::kind::{Offer, Reads};
    pub(super) use crate::strategy::traffic::SOFTEN;
    pub(super) use crate::strategy::{Domain, FastPath, Kind, Parameter, Problem, SettingError, Strategy};
    pub(super) use itertools::izip;
}
