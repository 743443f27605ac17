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
    /// Empty unless the policies read them.
    features: Vec<f64>,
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
    features: Vec<f64>,
    interrupt: Interrupt,
}

/// The library checks the upper end.
fn arm_number(arm: i64) -> Result<usize, PolicyError> {
    usize::try_from(arm).map_err(|_| format!("it chose arm {arm}, but arms count from 0").into())
}

fn set_present(policy: &Bound<PyAny>, arms: &[usize]) -> PyResult<()> {
    policy.getattr_opt("set_present")?.map_or(Ok(()), |method| method.call1((arms,)).map(drop))
}

/// The shape of one trial's context.
fn context_shape(trials: &Trials) -> Vec<usize> {
    trials.has_arm_features.then_some(trials.arms).into_iter().chain([trials.dimension]).collect()
}

/// Each trial's part of the features, if there are any.
fn by_trial(features: &[f64], trials: usize) -> impl Iterator<Item = Option<&[f64]>> {
    features.chunks_exact((features.len() / trials).max(1)).map(Some).chain(std::iter::repeat(None))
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
        let (mut policies, shape) = (Vec::new(), context_shape(&trials));
        for_each_trial(interrupt, trials.streams.into_iter(), |py, mut stream| {
            let policy = make.call1(py, (trials.arms, trials.horizon, stream.random::<u128>(), &shape))?;
            policies.push(Methods {
                choose: policy.getattr(py, "choose")?,
                learn: policy.getattr(py, "learn")?,
                policy,
            });
            Ok(())
        })?;
        Ok(Self { policies, features: Vec::new(), interrupt: interrupt.clone() })
    }
}

impl VectorPolicy for EachTrial {
    fn set_features(&mut self, features: &[f64]) {
        features.clone_into(&mut self.features);
    }

    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        let trials = self.policies.iter().zip(by_trial(&self.features, arms.len())).zip(arms);
        for_each_trial(&self.interrupt, trials, |py, ((policy, context), arm)| {
            let chosen = match context {
                Some(context) => policy.choose.bind(py).call1((floats(py, context),)),
                None => policy.choose.bind(py).call0(),
            };
            *arm = arm_number(chosen?.extract()?)?;
            Ok(())
        })
    }

    fn learn(&mut self, arms: &[usize], rewards: &[f64]) -> Result<(), PolicyError> {
        let trials =
            self.policies.iter().zip(by_trial(&self.features, arms.len())).zip(arms.iter().zip(rewards));
        for_each_trial(&self.interrupt, trials, |py, ((policy, features), (arm, reward))| {
            let learnt = match features {
                Some(features) => policy.learn.bind(py).call1((arm, reward, floats(py, features))),
                None => policy.learn.bind(py).call1((arm, reward)),
            };
            Ok(learnt.map(drop)?)
        })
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
        let seed = trials.streams[0].random::<u128>();
        let arguments = (trials.numbers.len(), trials.arms, trials.horizon, seed, context_shape(&trials));
        let policy = Python::attach(|py| make.call1(py, arguments))?;
        Ok(Self { policy, features: Vec::new(), interrupt: interrupt.clone() })
    }
}

fn bytes(py: Python<'_>, numbers: impl Iterator<Item = [u8; 8]>) -> Bound<'_, PyBytes> {
    PyBytes::new(py, Vec::from_iter(numbers).as_flattened())
}

fn floats<'py>(py: Python<'py>, numbers: &[f64]) -> Bound<'py, PyBytes> {
    bytes(py, numbers.iter().map(|number| number.to_ne_bytes()))
}

impl VectorPolicy for Vector {
    fn set_features(&mut self, features: &[f64]) {
        features.clone_into(&mut self.features);
    }
    fn choose(&mut self, arms: &mut [usize]) -> Result<(), PolicyError> {
        self.interrupt.check()?;
        Python::attach(|py| {
            let chosen =
                self.policy.bind(py).call_method1(intern!(py, "choose"), (floats(py, &self.features),))?;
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
            let pulls = (arms, floats(py, rewards), floats(py, &self.features));
            Ok(self.policy.bind(py).call_method1(intern!(py, "learn"), pulls).map(drop)?)
        })
    }

    fn set_present(&mut self, arms: &[usize]) -> Result<(), PolicyError> {
        Ok(Python::attach(|py| set_present(self.policy.bind(py), arms))?)
    }
}
