//! A chart laid out as a drawing: its caption, axes, marks and legend.

use super::legend::legend;
use super::scale::AxisScale;
use super::{Chart, Mark, Point};
use crate::report::drawing::{Anchor, Colour, Drawing, Font, Layer, Position, Shape, Text};
use itertools::{Itertools, chain};

pub(super) const MARGIN: f64 = 14.0;
pub(super) const CAPTION_HEIGHT: f64 = 48.0;
const INK: Colour = Colour(0x222222);
const SOFT_INK: Colour = Colour(0x555555);
const GRID: Colour = Colour(0xe4e4e4);
const TITLE: Font = Font { size: 14.0, is_bold: true };
const SUBTITLE: Font = Font::regular(11.0);
const LABEL: Font = Font::regular(13.0);
const TICK: Font = Font::regular(12.0);

/// Of the axes with their labels, in pixels of 1/96 inch. The caption and the legend add to the height.
#[derive(Clone, Copy)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

impl Size {
    pub const REPORT: Self = Self { width: 480.0, height: 310.0 };
}

/// A chart with its layout.
pub struct Plot<'a> {
    pub(super) chart: &'a Chart,
    pub(super) size: Size,
    pub(super) frame: Frame<'a>,
    pub drawing: Drawing,
}

/// The rectangle within the axes, and the values that it spans.
pub(super) struct Frame<'a> {
    pub x: AxisScale<'a>,
    pub y: AxisScale<'a>,
    pub left: f64,
    pub right: f64,
    pub top: f64,
    pub bottom: f64,
}

impl Chart {
    pub fn plot(&self, size: Size) -> Plot<'_> {
        let frame = self.frame(size);
        let (legend, legend_height) = legend(&self.series, CAPTION_HEIGHT + size.height, size.width);
        let layers = chain!(
            [self.caption(size), frame.x_ticks(), frame.y_ticks(), self.axes(&frame)],
            self.series.iter().map(|series| series.marks(&frame)),
            legend,
        );
        let height = CAPTION_HEIGHT + size.height + legend_height;
        let drawing = Drawing { width: size.width, height, layers: layers.collect() };
        Plot { chart: self, size, frame, drawing }
    }

    /// Those that the axes make room for.
    fn points(&self) -> impl Iterator<Item = &Point> + Clone {
        self.series.iter().filter(|series| series.mark != Mark::Guide).flat_map(|series| &series.points)
    }

    pub(super) fn x_scale(&self) -> AxisScale<'_> {
        AxisScale::tight(&self.x, self.points().map(|point| point.x))
    }

    pub(super) fn y_scale(&self, x: &AxisScale) -> AxisScale<'_> {
        let points = self.points().filter(|point| x.shows(point.x));
        // On a log axis, an interval that nearly reaches zero would take up all the room.
        let bands = points.clone().filter(|_| !self.y.log).filter_map(|point| point.band).flatten();
        AxisScale::tight(&self.y, points.map(|point| point.y).chain(bands)).rounded()
    }

    fn frame(&self, size: Size) -> Frame<'_> {
        let x = self.x_scale();
        let y = self.y_scale(&x);
        // Most figures share the least margin, and so line up.
        let widest = y.ticks().iter().map(|(_, label)| TICK.width(label)).fold(42.0, f64::max);
        Frame {
            x,
            y,
            left: (2.0 * MARGIN + widest + 6.0).ceil(),
            right: size.width - 24.0,
            top: CAPTION_HEIGHT + 10.0,
            bottom: CAPTION_HEIGHT + size.height - 46.0,
        }
    }

    fn caption(&self, size: Size) -> Layer {
        let line = |content, font: Font, y| {
            text(font.fitted(content, size.width - 2.0 * MARGIN), font, (MARGIN, y), Anchor::Start)
        };
        let subtitle = Text { colour: SOFT_INK, ..line(&self.subtitle, SUBTITLE, 40.0) };
        Layer { class: "caption", shapes: [line(&self.title, TITLE, 23.0), subtitle].map(Shape::Text).into() }
    }

    fn axes(&self, &Frame { left, right, top, bottom, .. }: &Frame) -> Layer {
        let label = |content, room, at| text(LABEL.fitted(content, room), LABEL, at, Anchor::Middle);
        let x = label(&self.x.label, right - left, ((left + right) / 2.0, bottom + 38.0));
        let y = label(&self.y.label, bottom - top + MARGIN, (MARGIN + 7.0, (top + bottom) / 2.0));
        let corner = rules(vec![vec![(left, top), (left, bottom), (right, bottom)]], SOFT_INK);
        Layer {
            class: "axes",
            shapes: vec![corner, Shape::Text(x), Shape::Text(Text { is_upright: true, ..y })],
        }
    }
}

impl Frame<'_> {
    /// Where a value falls, kept within the axes.
    pub fn place(&self, x: f64, y: f64) -> Position {
        let (across, up) = (self.x.fraction(x).clamp(0.0, 1.0), self.y.fraction(y).clamp(0.0, 1.0));
        (self.left + across * (self.right - self.left), self.bottom - up * (self.bottom - self.top))
    }

    fn x_ticks(&self) -> Layer {
        let tick = |(value, label)| {
            let (x, _) = self.place(value, self.y.low);
            (
                vec![(x, self.top), (x, self.bottom)],
                text(label, TICK, (x, self.bottom + 17.0), Anchor::Middle),
            )
        };
        ticks("x-ticks", self.x.ticks_across(self.right - self.left, TICK).into_iter().map(tick))
    }

    fn y_ticks(&self) -> Layer {
        let tick = |(value, label)| {
            let (_, y) = self.place(self.x.low, value);
            (
                vec![(self.left, y), (self.right, y)],
                text(label, TICK, (self.left - 6.0, y + 4.0), Anchor::End),
            )
        };
        ticks("y-ticks", self.y.ticks().into_iter().map(tick))
    }
}

/// The grid lines as one shape, and then their labels.
fn ticks(class: &'static str, ticks: impl Iterator<Item = (Vec<Position>, Text)>) -> Layer {
    let (lines, labels): (Vec<_>, Vec<_>) = ticks.unzip();
    Layer { class, shapes: chain!([rules(lines, GRID)], labels.into_iter().map(Shape::Text)).collect_vec() }
}

fn rules(paths: Vec<Vec<Position>>, colour: Colour) -> Shape {
    Shape::Lines { paths, colour, width: 1.0, dashes: &[] }
}

pub(super) fn text(content: String, font: Font, at: Position, anchor: Anchor) -> Text {
    Text { content, at, anchor, is_upright: false, font, colour: INK }
}
