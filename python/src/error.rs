//! The library's errors as Python's exceptions.

use pyo3::exceptions::{PyException, PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;

pyo3::import_exception!(regret_sim._errors, Error);
pyo3::import_exception!(regret_sim._errors, InputError);
pyo3::import_exception!(regret_sim._errors, PolicyError);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for regret::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| Python::attach(|py| exception(py, error)))
    }
}

fn exception(py: Python, error: regret::Error) -> PyErr {
    let text = error.to_string();
    let message = text.strip_prefix("error: ").unwrap_or(&text).to_owned();
    match error {
        regret::Error::Input(_) => InputError::new_err(message),
        regret::Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        // With its number, an `OSError` becomes the subclass that fits.
        regret::Error::File { source, .. } => match source.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        regret::Error::Strategy { source, .. } => match source.downcast::<PyErr>().ok().map(|cause| *cause) {
            Some(interrupt) if !interrupt.is_instance_of::<PyException>(py) => interrupt,
            cause => {
                let error = PolicyError::new_err(message);
                error.set_cause(py, cause);
                error
            }
        },
        _ => Error::new_err(message),
    }
}
