//! The beliefs that Thompson sampling draws from.

use crate::error::{Error, Result};
use crate::expression::Bounds;
use crate::probability::LogitBeta;
use crate::report::chart::{Axis, Chart, Mark, Point, Series, Size, Style};
use crate::report::drawing::Format;

/// Draws the density of Beta(a, b) for each `[a, b]`, and returns the figure's file.
///
/// Densities that are infinite at 0 or 1 are drawn from 0.01 to 0.99.
pub fn beta_densities(shapes: &[[f64; 2]], format: Format) -> Result<Vec<u8>> {
    if let Some(shape) = shapes.iter().flatten().find(|&&shape| !Bounds::SHAPE.allows(shape)) {
        return Err(Error::Input(format!("a Beta's shape must be {}, not {shape}", Bounds::SHAPE)));
    }
    let series = |(index, &[a, b]): (usize, &[f64; 2])| {
        let beta = LogitBeta::new(a, b);
        let density = |x: f64| libm::exp(beta.ln_density(libm::log(x / (1.0 - x))).0) / (x * (1.0 - x));
        let points = (2..=198).map(|step| f64::from(step) / 200.0).map(|x| Point::new(x, density(x)));
        Series::new(&format!("Beta({a}, {b})"), Style::nth(index), Mark::Line, points)
    };
    let chart = Chart {
        title: "Beta densities".into(),
        subtitle: "What is believed about an arm's chance of paying".into(),
        x: Axis { includes: vec![0.0, 1.0], ..Axis::linear("Chance of a reward") },
        y: Axis::with_zero("Density"),
        series: shapes.iter().enumerate().map(series).collect(),
        strategy: None,
    };
    chart.plot(Size::REPORT).drawing.file(format)
}
