//! Dashes and markers, so that a paper's lines differ without their colours.

use super::Style;
use crate::report::drawing::{Colour, Position, Shape};
use std::f64::consts::TAU;

/// No two of so many have both their dashes and their colour in common.
pub const MOST_LINES: usize = 16;
const DASHES: [&[f32]; 8] = [
    &[],
    &[5.0, 3.0],
    &[0.1, 2.4],
    &[6.0, 2.6, 0.1, 2.6],
    &[11.0, 3.2],
    &[2.0, 3.0],
    &[7.0, 2.4, 0.1, 2.4, 0.1, 2.4],
    &[10.0, 2.8, 2.5, 2.8],
];
/// A marker's corners, the turn to its first, and its radius. Each comes filled, and then open.
const POLYGONS: [(u32, f64, f64); 5] =
    [(16, 0.0, 0.85), (4, 0.125, 1.05), (3, 0.0, 1.2), (4, 0.0, 1.15), (3, 0.5, 1.2)];

#[derive(Clone, Copy)]
pub struct Marker {
    number: usize,
    colour: Colour,
}

/// The style and the marker of a figure's line with this number.
pub fn pen(number: usize) -> (Style, Marker) {
    let (colour, dashes) =
        (Style::nth(number).colour, DASHES[(number + 3 * (number / DASHES.len())) % DASHES.len()]);
    (Style { colour, dashes }, Marker { number, colour })
}

impl Marker {
    pub fn shapes(self, centres: &[Position], size: f64) -> [Shape; 2] {
        let (corners, turn, radius) = POLYGONS[self.number % POLYGONS.len()];
        let outline = |&(x, y): &Position| {
            let corner = |corner: u32| libm::sincos(TAU * (turn + f64::from(corner) / f64::from(corners)));
            (0..=corners)
                .map(corner)
                .map(|(sin, cos)| (x + size * radius * sin, y - size * radius * cos))
                .collect()
        };
        let (outlines, is_open): (Vec<_>, _) =
            (centres.iter().map(outline).collect(), self.number / POLYGONS.len() % 2 == 1);
        let inside = Shape::Areas {
            outlines: outlines.clone(),
            colour: if is_open { Colour(0xffffff) } else { self.colour },
            opacity: 1.0,
        };
        [inside, Shape::Lines { paths: outlines, colour: self.colour, width: 0.3 * size, dashes: &[] }]
    }
}
