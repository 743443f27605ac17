//! A series as shapes. `page/figure.js` follows the same rules, to redraw a figure in the page.

use super::plot::Frame;
use super::{Mark, Point, Series};
use crate::report::drawing::{Layer, Position, Shape};
use itertools::Itertools;

pub(super) const LINE_WIDTH: f64 = 1.8;
const INTERVAL_OPACITY: f64 = 0.18;

impl Series {
    pub(super) fn marks(&self, frame: &Frame) -> Layer {
        Layer { class: "series", shapes: self.shapes(frame, LINE_WIDTH).into() }
    }

    /// The same series, with a point wherever it crosses an edge of the frame.
    pub(super) fn cut_at_edges(&self, frame: &Frame) -> Self {
        let mut points = Vec::from_iter(self.points.first().copied());
        for (from, to) in self.points.iter().tuple_windows() {
            let ends = [(&frame.x, from.x, to.x), (&frame.y, from.y, to.y)]
                .map(|(scale, a, b)| (scale.fraction(a), scale.fraction(b)));
            let edges = if matches!(self.mark, Mark::Steps | Mark::Band(_)) { &ends[..1] } else { &ends[..] };
            let crossings = edges.iter().flat_map(|(a, b)| [0.0, 1.0].map(|edge| (edge - a) / (b - a)));
            points.extend(
                crossings.filter(|share| *share > 0.0 && *share < 1.0).sorted_by(f64::total_cmp).map(
                    |share| {
                        let x = frame.x.value(ends[0].0 + share * (ends[0].1 - ends[0].0));
                        let y = if self.mark == Mark::Steps {
                            from.y
                        } else {
                            frame.y.value(ends[1].0 + share * (ends[1].1 - ends[1].0))
                        };
                        Point {
                            x,
                            y,
                            band: from
                                .band
                                .zip(to.band)
                                .map(|(a, b)| [0, 1].map(|side| a[side] + share * (b[side] - a[side]))),
                        }
                    },
                ),
            );
            points.push(*to);
        }
        Self::new(&self.name, self.style, self.mark, points)
    }

    /// Its band, its line and its dots, any of which may be empty.
    pub(super) fn shapes(&self, frame: &Frame, line_width: f64) -> [Shape; 3] {
        // A line breaks at a value that is missing or off the scale. A step drops to the foot of the axis.
        let may_break = !matches!(self.mark, Mark::Steps | Mark::Band(_));
        let is_gap = |point: &Point| !frame.x.shows(point.x) || (may_break && !frame.y.shows(point.y));
        let (mut outlines, mut lines, mut dots) = (Vec::new(), Vec::new(), Vec::new());
        for run in self.points.split(is_gap).filter(|run| !run.is_empty()) {
            let edge = |side: usize| run.iter().filter_map(move |point| Some((point.x, point.band?[side])));
            let outline = edge(0).chain(edge(1).rev()).map(|(x, y)| frame.place(x, y)).collect_vec();
            outlines.extend((!outline.is_empty()).then_some(outline));
            let line = run.iter().map(|point| frame.place(point.x, point.y)).collect_vec();
            if self.mark == Mark::Dots || (self.mark == Mark::Line && line.len() == 1) {
                dots.extend(line.iter().map(|&position| vec![position]));
            }
            match self.mark {
                Mark::Band(_) => {}
                Mark::Steps => lines.push(stepped(&line)),
                _ => lines.push(line),
            }
        }
        let width = if self.points.len() > 25 { 3.0 } else { 6.0 };
        let dots = Shape::Lines { paths: dots, colour: self.style.colour, width, dashes: &[] };
        [self.areas(outlines), self.lines(lines, line_width), dots]
    }

    pub(super) fn areas(&self, outlines: Vec<Vec<Position>>) -> Shape {
        let opacity = if let Mark::Band(opacity) = self.mark { opacity } else { INTERVAL_OPACITY };
        Shape::Areas { outlines, colour: self.style.colour, opacity }
    }

    pub(super) fn lines(&self, paths: Vec<Vec<Position>>, width: f64) -> Shape {
        Shape::Lines { paths, colour: self.style.colour, width, dashes: self.style.dashes }
    }
}

fn stepped(line: &[Position]) -> Vec<Position> {
    let corners = line.iter().tuple_windows().map(|(from, to)| (to.0, from.1));
    line.iter().copied().interleave(corners).collect()
}
