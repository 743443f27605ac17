//! Colours that suit colour-blind readers, and stay with a strategy from figure to figure.

use crate::report::drawing::Colour;
use std::collections::HashMap;

/// Okabe and Ito's palette, with Paul Tol's wine for the yellow, which is too pale for a line.
const COLOURS: [u32; 8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x000000];
const DASHES: [&[f32]; 4] = [&[], &[8.0, 5.0], &[0.5, 4.0], &[7.0, 4.0, 0.5, 4.0]];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Style {
    pub colour: Colour,
    pub dashes: &'static [f32],
}

impl Style {
    /// For what is there only to measure against.
    pub const GUIDE: Self = Self { colour: Colour(0x777777), dashes: &[3.5, 5.0] };
    /// For all the rest, taken together.
    pub const REST: Self = Self { colour: Colour(0xbbbbbb), dashes: &[] };

    pub fn nth(index: usize) -> Self {
        let dashes = DASHES[index / COLOURS.len() % DASHES.len()];
        Self { colour: Colour(COLOURS[index % COLOURS.len()]), dashes }
    }
}

/// Gives a strategy the next style when it is first drawn. A page draws few of a large sweep's strategies,
/// so those few all look different.
#[derive(Default)]
pub struct Palette(HashMap<usize, Style>);

impl Palette {
    pub fn style(&mut self, strategy: usize) -> Style {
        let next = Style::nth(self.0.len());
        *self.0.entry(strategy).or_insert(next)
    }
}
