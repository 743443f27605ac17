//! A picture as a list of shapes, and its files: SVG, PNG and PDF.

mod font;
mod pdf;
mod png;
mod svg;

pub use font::Font;

use crate::error::{Error, Result};
use std::fmt;

/// A place in pixels of 1/96 inch, from the top left corner.
pub type Position = (f64, f64);

/// The file format of a figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Scalable vector graphics.
    Svg,
    /// An image 1,920 pixels wide.
    Png,
    /// One page, with its fonts embedded.
    Pdf,
}

impl Format {
    /// The extension of a file in this format.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Pdf => "pdf",
        }
    }
}

pub struct Drawing {
    pub width: f64,
    pub height: f64,
    /// From the back to the front.
    pub layers: Vec<Layer>,
}

pub struct Layer {
    /// The class of its group in SVG, by which a page finds it.
    pub class: &'static str,
    pub shapes: Vec<Shape>,
}

pub enum Shape {
    /// Lines with round ends, so that a path of one position is a dot. `dashes` alternates dashes and gaps.
    Lines {
        paths: Vec<Vec<Position>>,
        colour: Colour,
        width: f64,
        dashes: &'static [f32],
    },
    Areas {
        outlines: Vec<Vec<Position>>,
        colour: Colour,
        opacity: f64,
    },
    Text(Text),
}

pub struct Text {
    pub content: String,
    /// A place on the baseline.
    pub at: Position,
    pub anchor: Anchor,
    /// Whether it reads from the bottom to the top.
    pub is_upright: bool,
    pub font: Font,
    pub colour: Colour,
}

/// The part of a text that is at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// 0xRRGGBB.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Colour(pub u32);

/// The length of the line that stands for a dot, since some viewers skip one with no length.
const DOT_LENGTH: f64 = 0.01;

impl Drawing {
    pub fn file(&self, format: Format) -> Result<Vec<u8>> {
        match format {
            Format::Svg => Ok(self.svg().into_bytes()),
            Format::Png => self.png(),
            Format::Pdf => self.pdf(),
        }
        .map_err(|reason| Error::Failed(format!("could not draw a figure: {reason}")))
    }

    fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.layers.iter().flat_map(|layer| &layer.shapes)
    }
}

impl Text {
    /// Takes a place in the text, measured along its baseline and upwards, to the drawing.
    fn matrix(&self) -> [f32; 6] {
        let before = self.font.width(&self.content)
            * match self.anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => 0.5,
                Anchor::End => 1.0,
            };
        let (x, y) = self.at;
        match self.is_upright {
            true => [0.0, -1.0, -1.0, 0.0, x as f32, (y + before) as f32],
            false => [1.0, 0.0, 0.0, -1.0, (x - before) as f32, y as f32],
        }
    }
}

impl Colour {
    fn rgb(self) -> [u8; 3] {
        let [_, rgb @ ..] = self.0.to_be_bytes();
        rgb
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

/// The positions to join, of which there are at least two.
fn vertices(path: &[Position]) -> impl Iterator<Item = (f32, f32)> {
    let dot_end = if let &[(x, y)] = path { Some((x + DOT_LENGTH, y)) } else { None };
    path.iter().copied().chain(dot_end).map(|(x, y)| (x as f32, y as f32))
}
