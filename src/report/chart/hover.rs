//! A chart within a page: a legend of buttons, and the values that `report.js` shows under the pointer.

use super::file::{scalable, swatch};
use super::plot::Plot;
use super::{Mark, Point, Series};
use crate::report::text::printable;
use itertools::Itertools;
use kuva::render::render::Scene;
use maud::{Markup, PreEscaped, Render, html};
use serde_json::{Value, json};

impl Render for Plot<'_> {
    fn render(&self) -> Markup {
        let chart = self.chart;
        html! {
            figure data-chart=(self.readings()) {
                figcaption { strong { (printable(&chart.title)) } span { (printable(&chart.subtitle)) } }
                .plot role="img" aria-label=(printable(&chart.title)) { (PreEscaped(scalable(&self.scene))) }
                .legend {
                    @for series in &chart.series {
                        button type="button" aria-pressed="true" data-strategy=[series.look.strategy] {
                            (icon(series)) (printable(&series.name))
                        }
                    }
                }
            }
        }
    }
}

impl Plot<'_> {
    /// Each point is `[x, y]` or `[x, y, low, high]`.
    fn readings(&self) -> Value {
        let (chart, frame) = (self.chart, &self.frame);
        let round = |value: f64| rounded(value, value.abs().min(frame.y_range.1 - frame.y_range.0));
        let points = |series: &Series| {
            let reading = |point: &Point| {
                // A layer of a stack is read by its height, and not by where it lies.
                let is_layer = matches!(series.mark, Mark::Band(_)) && !point.y.is_nan();
                let band = point.band.filter(|_| !is_layer).into_iter().flatten();
                [point.x, round(point.y)].into_iter().chain(band.map(round)).collect_vec()
            };
            let points = series.points.iter().map(reading).collect_vec();
            json!({ "steps": series.mark == Mark::Steps, "points": points })
        };
        json!({
            "label": printable(&chart.x.label),
            "log": chart.x.log,
            "percent": chart.y.percent,
            "range": frame.x_range,
            "box": [frame.margin_left, frame.margin_top, frame.plot_width(), frame.plot_height()],
            "series": Vec::from_iter(chart.series.iter().map(points)),
        })
    }
}

/// Rounds to four significant digits of `size`, which keeps the page small.
fn rounded(value: f64, size: f64) -> f64 {
    let scale = libm::exp10((3.0 - libm::log10(size).floor()).clamp(0.0, 20.0));
    (value * scale).round() / scale
}

fn icon(series: &Series) -> PreEscaped<String> {
    let mut scene = Scene::new(20.0, 10.0).with_background(None);
    scene.add(swatch(series, 0.0, 5.0));
    PreEscaped(scalable(&scene))
}
