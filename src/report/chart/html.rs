//! A chart within a page, with the values that its script shows and redraws.

use super::legend::{SWATCH_WIDTH, swatch};
use super::marks::LINE_WIDTH;
use super::plot::{CAPTION_HEIGHT, Frame, Plot};
use super::{Mark, Point, Series};
use crate::report::text::printable;
use itertools::Itertools;
use maud::{Markup, PreEscaped, html};
use serde_json::{Value, json};

impl Plot<'_> {
    /// The page shows only the drawing's axes, and has a caption and a legend of its own that can wrap.
    /// The whole drawing is there to be saved, under the name `stem`.
    pub fn html(&self, stem: &str) -> Markup {
        let (chart, title) = (self.chart, printable(&self.chart.title));
        let axes = format!("0 {CAPTION_HEIGHT} {} {}", self.size.width, self.size.height);
        html! {
            figure data-name=(stem) data-strategy=[chart.strategy] data-chart=(self.data()) {
                figcaption { strong { (title) } span { (printable(&chart.subtitle)) } }
                svg.plot role="img" aria-label=(title) viewBox=(axes) {
                    (PreEscaped(self.drawing.svg()))
                }
                .legend { @for series in &chart.series {
                    button type="button" aria-pressed="true" {
                        svg width=(SWATCH_WIDTH + 2.0) height="10" stroke-linecap="round" {
                            (swatch(series, (1.0, 5.0), LINE_WIDTH))
                        }
                        (printable(&series.name))
                    }
                } }
            }
        }
    }

    fn data(&self) -> Value {
        let (chart, Frame { left, right, top, bottom, .. }) = (self.chart, &self.frame);
        let series = |series: &Series| {
            let points = self.points(series);
            json!({ "mark": series.mark, "strategies": series.strategies, "points": points })
        };
        json!({
            "x": chart.x, "y": chart.y,
            "frame": { "left": left, "right": right, "top": top, "bottom": bottom },
            "series": chart.series.iter().map(series).collect_vec(),
        })
    }

    /// Each is `[x, y]` or `[x, y, low, high]`, with few digits to keep the page small.
    fn points(&self, series: &Series) -> Vec<Vec<Value>> {
        let Frame { x, y, .. } = &self.frame;
        // With the other series hidden, this one's own span fills the axes.
        let heights = series.points.iter().map(|point| point.y).filter(|y| y.is_finite());
        let own = heights.minmax().into_option().map_or(f64::MAX, |(low, high)| high - low);
        let span = own.clamp((y.high - y.low) / 100.0, y.high - y.low);
        let point = |point: &Point| {
            // A layer of a stack is read by its height, and not by where it lies.
            let is_layer = matches!(series.mark, Mark::Band(_)) && !point.y.is_nan();
            let band = point.band.filter(|_| !is_layer).into_iter().flatten();
            let heights = [point.y].into_iter().chain(band).map(|y| rounded(y, span, 4.0));
            [rounded(point.x, x.high - x.low, 6.0)].into_iter().chain(heights).collect()
        };
        series.points.iter().map(point).collect()
    }
}

/// To so many significant digits of the value, or of the `span` if that is smaller. Whole numbers are kept.
fn rounded(value: f64, span: f64, digits: f64) -> Value {
    let scale = libm::exp10((digits - 1.0 - libm::log10(value.abs().min(span)).floor()).clamp(0.0, 20.0));
    match (value * scale).round() / scale {
        whole if whole == (whole as i64) as f64 => (whole as i64).into(),
        other => other.into(),
    }
}
