//! Lists and ranges of numbers.

use super::error::Checked;
use super::node::Node;
use super::scope::constant;
use crate::expression::Bounds;
use crate::expression::tidy;

/// Numbers from one to another, ends included. They are worked out on demand, as there may be many.
pub struct Range {
    from: f64,
    stride: Stride,
    pub len: usize,
}

#[derive(Clone, Copy)]
enum Stride {
    Step(f64),
    Times(f64),
}

/// Whether a value stands for several.
pub fn is_sweep(node: Node) -> bool {
    node.value().is_array() || node.value().is_table()
}

impl Range {
    pub fn read(node: Node) -> Checked<Self> {
        let fields = node.fields("a range", &["from", "to", "step", "times"])?;
        let number = |node| constant(node, Bounds::ANY);
        let (from, to) = (number(fields.need("from", "1")?)?, number(fields.need("to", "10")?)?);
        let (stride, strides, given) = match (fields.get("step"), fields.get("times")) {
            (Some(given), None) => {
                number(given).map(|step| (Stride::Step(step), (to - from) / step, given))?
            }
            (None, Some(given)) => {
                let times = constant(given, Bounds::POSITIVE)?;
                (Stride::Times(times), libm::log(to / from) / libm::log(times), given)
            }
            _ => return Err(node.error("a range needs either `step` or `times`")),
        };
        if !(strides >= 0.0 && strides.is_finite()) {
            return Err(given.error(format!("this `{}` never leads from {from} to {to}", given.key)));
        }
        // An end that rounding has put just out of reach still counts.
        let mut range = Self { from, stride, len: strides.round().min(1e15) as usize + 1 };
        if range.len > 1 && range.get(range.len - 1) != tidy(to) && strides.round() - strides > 1e-9 {
            range.len -= 1;
        }
        Ok(range)
    }

    pub fn get(&self, index: usize) -> f64 {
        match self.stride {
            Stride::Step(step) => {
                let value = self.from + index as f64 * step;
                if index > 0 && value.abs() < 1e-9 * step.abs() { 0.0 } else { tidy(value) }
            }
            Stride::Times(times) => tidy(self.from * libm::pow(times, index as f64)),
        }
    }
}
