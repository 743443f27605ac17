//! Charts as the panels of one figure of a given size, with one legend.

use super::legend::{SWATCH_WIDTH, swatch};
use super::pens::{MOST_LINES, Marker, pen};
use super::plot::{Frame, text};
use super::scale::AxisScale;
use super::{Axis, Chart, Mark, Series};
use crate::report::drawing::{Anchor, Colour, Drawing, Font, Layer, Position, Shape, Text};
use itertools::{Itertools, chain};
use std::collections::HashMap;

const PIXELS_PER_INCH: f64 = 96.0;
const LINE_WIDTH: f64 = 1.3;
const MARKER_SIZE: f64 = 2.4;
const MARKERS_ON_A_CURVE: usize = 4;
const TICK_LENGTH: f64 = 3.0;
const EDGE: f64 = 2.0;

pub struct Sheet<'a> {
    pub inches: [f64; 2],
    /// The size of its font.
    pub points: f64,
    pub columns: usize,
    pub title: Option<&'a str>,
    pub has_markers: bool,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    /// It is shown only beside other panels.
    pub heading: String,
    pub chart: Chart,
    /// The values of x that get a dotted line.
    pub changes: Vec<f64>,
    pub ranges: [Option<[f64; 2]>; 2],
}

type Markers = HashMap<String, Marker>;

impl Sheet<'_> {
    /// `None` if the text leaves no room for the axes.
    pub fn drawing(mut self) -> Option<Drawing> {
        let ([width, height], font) = (
            self.inches.map(|inches| PIXELS_PER_INCH * inches),
            Font::regular(self.points * PIXELS_PER_INCH / 72.0),
        );
        let markers = self.restyle();
        let (mut shapes, bottom) = self.legend(&markers, font, [width, height]);
        let top = EDGE + if self.title.is_some() { 1.5 * font.size } else { 0.0 };
        let title =
            |title| label(font.fitted(title, width), font, (0.5 * width, EDGE + font.size), Anchor::Middle);
        shapes.extend(self.title.map(title));
        let size =
            (width / self.columns as f64, (bottom - top) / self.panels.len().div_ceil(self.columns) as f64);
        let scales = self.panels.iter().map(Panel::scales).collect_vec();
        // Every panel has the same margins, so that their axes line up.
        let widest =
            |ticks: Vec<(f64, String)>| ticks.iter().map(|(_, label)| font.width(label)).fold(0.0, f64::max);
        let left = EDGE
            + 1.4 * font.size
            + 2.0 * TICK_LENGTH
            + scales.iter().map(|[_, y]| widest(y.ticks())).fold(0.0, f64::max);
        let right = EDGE + 0.5 * scales.iter().map(|[x, _]| widest(x.ticks())).fold(0.0, f64::max);
        let has_headings = self.panels.len() > 1;
        for (place, (panel, [x, y])) in self.panels.iter().zip(scales).enumerate() {
            let corner =
                (size.0 * (place % self.columns) as f64, top + size.1 * (place / self.columns) as f64);
            let frame = Frame {
                x,
                y,
                left: corner.0 + left,
                right: corner.0 + size.0 - right,
                top: corner.1 + font.size * if has_headings { 1.6 } else { 0.5 },
                bottom: corner.1 + size.1 - 2.8 * font.size - TICK_LENGTH,
            };
            if (frame.right - frame.left).min(frame.bottom - frame.top) < 3.0 * font.size {
                return None;
            }
            shapes.extend(chain!(panel.marks(&frame, &markers), panel.axes(&frame, font, corner.0)));
            let at = (frame.left.midpoint(frame.right), frame.top - 0.5 * font.size);
            shapes.extend(has_headings.then(|| {
                label(font.fitted(&panel.heading, size.0 - left + right), font, at, Anchor::Middle)
            }));
        }
        Some(Drawing { width, height, layers: vec![Layer { class: "figure", shapes }] })
    }

    /// Gives each strategy its pen. In a small study, that is the same from figure to figure.
    fn restyle(&mut self) -> Markers {
        let all = self.panels.iter_mut().flat_map(|panel| &mut panel.chart.series);
        let mut lines = all.filter(|series| !series.strategies.is_empty()).collect_vec();
        let named = lines
            .iter()
            .map(|series| (series.name.clone(), series.strategies[0]))
            .unique_by(|line| line.0.clone())
            .collect_vec();
        let keeps_ids =
            named.iter().all(|line| line.1 < MOST_LINES / 2) && named.iter().map(|line| line.1).all_unique();
        let numbered = named
            .into_iter()
            .enumerate()
            .map(|(place, (name, id))| (name, pen(if keeps_ids { id } else { place })));
        let pens: HashMap<_, _> = numbered.collect();
        lines.iter_mut().for_each(|series| series.style = pens[&series.name].0);
        pens.into_iter().filter(|_| self.has_markers).map(|(name, (_, marker))| (name, marker)).collect()
    }

    /// The shapes of the legend at the foot of the sheet, and where it begins.
    fn legend(&self, markers: &Markers, font: Font, [width, height]: [f64; 2]) -> (Vec<Shape>, f64) {
        let all = self
            .panels
            .iter()
            .flat_map(|panel| &panel.chart.series)
            .unique_by(|series| &series.name)
            .collect_vec();
        let (indent, gap, pitch) = (SWATCH_WIDTH + 0.4 * font.size, 0.9 * font.size, 1.3 * font.size);
        let names = all.iter().map(|series| font.fitted(&series.name, width - indent - gap)).collect_vec();
        let widths = |rows: usize| {
            names
                .chunks(rows)
                .map(|names| indent + gap + names.iter().map(|name| font.width(name)).fold(0.0, f64::max))
        };
        let rows =
            (1..all.len()).find(|&rows| widths(rows).sum::<f64>() <= width).unwrap_or(all.len().max(1));
        let (top, start) =
            (height - EDGE - pitch * rows as f64, 0.5 * (width + gap - widths(rows).sum::<f64>()));
        let mut shapes = Vec::new();
        for (place, (series, name)) in all.into_iter().zip(&names).enumerate() {
            let (x, y) = (
                start + widths(rows).take(place / rows).sum::<f64>(),
                top + pitch * (0.5 + (place % rows) as f64),
            );
            shapes.push(swatch(series, (x, y), LINE_WIDTH));
            let marker = markers
                .get(&series.name)
                .map(|marker| marker.shapes(&[(x + 0.5 * SWATCH_WIDTH, y)], MARKER_SIZE));
            shapes.extend(marker.into_iter().flatten());
            shapes.push(label(name.clone(), font, (x + indent, y + 0.35 * font.size), Anchor::Start));
        }
        (shapes, top)
    }
}

impl Panel {
    fn scales(&self) -> [AxisScale<'_>; 2] {
        let Chart { x, y, .. } = &self.chart;
        let given = |axis, range: Option<[f64; 2]>| range.map(|ends| AxisScale::between(axis, ends));
        let across = given(x, self.ranges[0]).unwrap_or_else(|| self.chart.x_scale());
        let up = given(y, self.ranges[1]).unwrap_or_else(|| self.chart.y_scale(&across));
        [across, up]
    }

    /// Every band lies under every line.
    fn marks(&self, frame: &Frame, markers: &Markers) -> Vec<Shape> {
        let upright = |&x: &f64| [frame.y.low, frame.y.high].map(|y| frame.place(x, y)).to_vec();
        let paths = self.changes.iter().filter(|&&x| frame.x.shows(x)).map(upright).collect();
        let (mut under, mut over) = (
            vec![Shape::Lines { paths, colour: Colour(0x888888), width: 0.7, dashes: &[0.5, 2.5] }],
            Vec::new(),
        );
        for (place, series) in self.chart.series.iter().enumerate() {
            let (cut, marker) = (series.cut_at_edges(frame), markers.get(&series.name));
            let [band, line, _] = cut.shapes(frame, LINE_WIDTH);
            under.push(band);
            over.push(line);
            let stagger = (place as f64 + 0.5) / self.chart.series.len() as f64;
            over.extend(
                marker
                    .into_iter()
                    .flat_map(|marker| marker.shapes(&marked(series, frame, stagger), MARKER_SIZE)),
            );
        }
        chain!(under, over).collect()
    }

    fn axes(
        &self,
        frame @ &Frame { left, right, top, bottom, .. }: &Frame,
        font: Font,
        edge: f64,
    ) -> Vec<Shape> {
        let (mut paths, mut shapes) = (vec![vec![(left, top), (left, bottom), (right, bottom)]], Vec::new());
        for (value, name) in frame.x.ticks_across(right - left, font) {
            let (x, _) = frame.place(value, frame.y.low);
            paths.push(vec![(x, bottom), (x, bottom + TICK_LENGTH)]);
            shapes.push(label(name, font, (x, bottom + TICK_LENGTH + 1.05 * font.size), Anchor::Middle));
        }
        let ticks = frame.y.ticks();
        let stride =
            (1.2 * font.size * ticks.len() as f64 / (bottom - top + font.size)).ceil().max(1.0) as usize;
        for (value, name) in ticks.into_iter().step_by(stride) {
            let (_, y) = frame.place(frame.x.low, value);
            paths.push(vec![(left - TICK_LENGTH, y), (left, y)]);
            shapes.push(label(name, font, (left - 1.6 * TICK_LENGTH, y + 0.35 * font.size), Anchor::End));
        }
        let named = |axis: &Axis, room, at| text(font.fitted(&axis.label, room), font, at, Anchor::Middle);
        let x = named(
            &self.chart.x,
            right - edge,
            (left.midpoint(right), bottom + TICK_LENGTH + 2.3 * font.size),
        );
        let y =
            named(&self.chart.y, bottom - top + font.size, (edge + EDGE + font.size, top.midpoint(bottom)));
        shapes.extend([x, Text { is_upright: true, ..y }].map(Shape::Text));
        shapes.push(Shape::Lines { paths, colour: Colour(0), width: 0.7, dashes: &[] });
        shapes
    }
}

/// Where a series gets its markers: at each of a few points, or else evenly along it, `stagger` of a step late.
fn marked(series: &Series, frame: &Frame, stagger: f64) -> Vec<Position> {
    let shown = series.points.iter().filter(|point| frame.x.shows(point.x) && frame.y.shows(point.y));
    let places = shown.map(|point| frame.place(point.x, point.y)).collect_vec();
    if places.len() == 1 || (series.mark == Mark::Dots && places.len() <= 25) {
        return places;
    }
    let along = |step: usize| {
        let x = frame.left + (frame.right - frame.left) * (step as f64 + stagger) / MARKERS_ON_A_CURVE as f64;
        let (from, to) = places.iter().tuple_windows().find(|(from, to)| from.0 <= x && x < to.0)?;
        let share = if series.mark == Mark::Steps { 0.0 } else { (x - from.0) / (to.0 - from.0) };
        Some((x, from.1 + share * (to.1 - from.1)))
    };
    (0..MARKERS_ON_A_CURVE).filter_map(along).collect()
}

fn label(content: String, font: Font, at: Position, anchor: Anchor) -> Shape {
    Shape::Text(text(content, font, at, anchor))
}
