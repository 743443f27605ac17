//! How arms are chosen. A strategy knows nothing of threads, files or the true means.
//!
//! Each entry of `kinds` holds all of one strategy: its [`Kind`] record, its rule, and any fused round or leap.
//! An [`Agent`] plays a rule for a group of trials, with the keys that strategies share. A [`Plan`] says which
//! fast paths a cell takes.

mod agent;
mod argmax;
mod contexts;
mod family;
mod fused;
mod kind;
mod kinds;
mod leap;
mod parameter;
mod plan;
mod posterior;
mod problem;
mod restart;
mod settings;
mod shared;
mod stopping;
mod traffic;

pub use agent::{
    Agent, Allocation, BatchTotals, Counter, LaneError, LateReward, Probabilities, Rule, Tally, TallyGrid,
};
pub use argmax::best_of;
pub use fused::Kernel;
pub use kind::{Build, Kind};
pub use kinds::custom::{
    Block, Context, ContextPolicy, ContextPolicyGroup, Factory, FalliblePolicy, KIND as CUSTOM, Policy,
    PolicyError, PolicyGroup, TrialError, Trials, VectorPolicy,
};
pub use kinds::formula::{NAMES as FORMULA_NAMES, PART_MARKS};
pub use kinds::{CATALOGUE, kind};
pub use leap::{LeapSupport, Leaper, LeapingTrial, Line};
pub use parameter::{Domain, Fallback, Parameter, Setting};
pub use plan::{FastPath, Pace, Plan, Usage};
pub use problem::Problem;
pub use settings::{SettingError, Strategy};
pub use shared::{Forgetting, shared_keys};
pub use stopping::{Decision, LookScore, Looks, Observation, Schedule, Threshold, Verdict};
