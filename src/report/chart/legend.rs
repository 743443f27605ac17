//! The names of a chart's series, in columns under its axes.

use super::marks::LINE_WIDTH;
use super::plot::{MARGIN, text};
use super::{Mark, Series};
use crate::report::drawing::{Anchor, Font, Layer, Position, Shape};
use itertools::Itertools;

pub const SWATCH_WIDTH: f64 = 22.0;
const ROW_HEIGHT: f64 = 17.0;
const INDENT: f64 = SWATCH_WIDTH + 6.0;
const NAME: Font = Font::regular(11.0);

/// A layer for each series, from `top` down, and the height that they take.
pub fn legend(all: &[Series], top: f64, width: f64) -> (Vec<Layer>, f64) {
    let room = width - 2.0 * MARGIN;
    let names = all.iter().map(|series| NAME.fitted(&series.name, room - INDENT)).collect_vec();
    let pitch = INDENT + names.iter().map(|name| NAME.width(name)).fold(0.0, f64::max) + MARGIN;
    let columns = (((room + MARGIN) / pitch) as usize).max(1);
    let key = |(place, (series, name)): (usize, (&Series, String))| {
        let x = MARGIN + pitch * (place % columns) as f64;
        let y = top + 10.0 + ROW_HEIGHT * (place / columns) as f64;
        let name = text(name, NAME, (x + INDENT, y + 4.0), Anchor::Start);
        Layer { class: "key", shapes: vec![swatch(series, (x, y), LINE_WIDTH), Shape::Text(name)] }
    };
    let height = ROW_HEIGHT * all.len().div_ceil(columns) as f64 + 8.0;
    (all.iter().zip(names).enumerate().map(key).collect(), height)
}

pub fn swatch(series: &Series, (left, y): Position, line_width: f64) -> Shape {
    let (right, top, bottom) = (left + SWATCH_WIDTH, y - 5.0, y + 5.0);
    match series.mark {
        Mark::Band(_) => series.areas(vec![vec![(left, top), (right, top), (right, bottom), (left, bottom)]]),
        _ => series.lines(vec![vec![(left, y), (right, y)]], line_width),
    }
}
