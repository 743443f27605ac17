//! A user's Python classes as the library's policies. The interpreter is attached once for each call of a whole group.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use regret::rand::RngExt;
use regret::{PolicyError, TrialError, Trials, VectorPolicy};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Set on Ctrl-C. A slow policy would otherwise play many rounds before the engine looks.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn set(&self, is_set: bool) {
        self.0.store(is_set, Relaxed);
    }

    fn check(&self) -> Result<(), PolicyError> {
        if self.0.load(Relaxed) { Err("it was interrupted".into()) } else { Ok(()) }
    }
}

/// A policy object for each trial.
pub struct EachTrial {
    policies: Vec<Methods>,
    interrupt: Interrupt,
}

struct Methods {
    policy: Py<PyAny>,
    choose: Py<PyAny>,
    learn: Py<PyAny>,
}

/// One object of `_policy.py`'s, which takes and gives arrays as bytes.
pub struct Vector {
    policy: Py<PyAny>,
    interrupt: Interrupt,
}

/// The library checks the upper end.
fn arm_number(arm: i64) -> Result<usize, PolicyError> {
    usize::try_from(arm).map_err(|_| format!("it chose arm {arm}, but arms count from 0").into())
}

fn set_present(policy: &Bound<PyAny>, arms: &[usize]) -> PyResult<()> {
    policy.getattr_opt("set_present")?.map_or(Ok(()), |method| method.call1((arms,)).map(drop))
}

/// Calls `each` with the interpreter attached, and names the trial of any error.
fn for_each_trial<T>(
    interrupt: &Interrupt,
    items: impl Iterator<Item = T>,
    mut each: impl FnMut(Python, T) -> Result<(), PolicyError>,
) -> Result<(), PolicyError> {
    Python::attach(|py| {
        items.enumerate().try_for_each(|(place, item)| {
            interrupt
                .check()
                .and_then(|()| each(py, item))
                .map_err(|reason| TrialError { place, reason }.into())
        })
    })
}

impl EachTrial {
    pub fn new(make: &Py<PyAny>, trials: Trials, interrupt: &Interrupt) -> Result<Self, PolicyError> {
        let mut policies = Vec::new();
        for_each_trial(interrupt, trials.streams.into_iter(), |py, mut stream| {
            let policy = make.call1(py, (trials.arms, trials.horizon, stream.random::<u128>()))?;
            policies.push(Methods {
                choose: policy.getattr(py, "choose")?,
                learn: policy.getattr(py, "learn")?,
                policy,
            });
            Ok(())
        })?;
        Ok(Self { policies, interrupt: interrupt.clone() })
    }
}

impl VectorPolicy for EachTrial {
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        for_each_trial(&self.interrupt, self.policies.iter().zip(arms), |py, (policy, arm)| {
            *arm = arm_number(policy.choose.bind(py).call0()?.extract()?)?;
            Ok(())
        })
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        for_each_trial(
            &self.interrupt,
            self.policies.iter().zip(arms.iter().zip(rewards)),
            |py, (policy, pull)| Ok(policy.learn.bind(py).call1(pull).map(drop)?),
        )
    }

    fn set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        for_each_trial(&self.interrupt, self.policies.iter(), |py, methods| {
            Ok(set_present(methods.policy.bind(py), arms)?)
        })
    }
}

impl Vector {
    /// The first trial's stream seeds the whole block.
    pub fn new(make: &Py<PyAny>, mut trials: Trials, interrupt: &Interrupt) -> Result<Self, PolicyError> {
        let arguments =
            (trials.numbers.len(), trials.arms, trials.horizon, trials.streams[0].random::<u128>());
        Ok(Self { policy: Python::attach(|py| make.call1(py, arguments))?, interrupt: interrupt.clone() })
    }
}

fn bytes(py: Python<'_>, numbers: impl Iterator<Item = [u8; 8]>) -> Bound<'_, PyBytes> {
    PyBytes::new(py, Vec::from_iter(numbers).as_flattened())
}

impl VectorPolicy for Vector {
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        self.interrupt.check()?;
        Python::attach(|py| {
            let chosen = self.policy.bind(py).call_method0(intern!(py, "choose"))?;
            for (place, (arm, &bytes)) in
                arms.iter_mut().zip(chosen.extract::<&[u8]>().map_err(PyErr::from)?.as_chunks().0).enumerate()
            {
                *arm =
                    arm_number(i64::from_ne_bytes(bytes)).map_err(|reason| TrialError { place, reason })?;
            }
            Ok(())
        })
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        self.interrupt.check()?;
        Python::attach(|py| {
            let arms = bytes(py, arms.iter().map(|&arm| (arm as i64).to_ne_bytes()));
            let rewards = bytes(py, rewards.iter().map(|reward| reward.to_ne_bytes()));
            Ok(self.policy.bind(py).call_method1(intern!(py, "learn"), (arms, rewards)).map(drop)?)
        })
    }

    fn set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        Ok(Python::attach(|py| set_present(self.policy.bind(py), arms))?)
    }
}
