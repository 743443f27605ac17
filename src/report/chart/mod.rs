//! Charts as plain data, and their layout as drawings.

mod axis;
mod html;
mod legend;
mod marks;
mod pens;
mod plot;
mod scale;
mod sheet;
mod style;

pub use axis::Axis;
pub use pens::MOST_LINES;
pub use plot::Size;
pub use sheet::{Panel, Sheet};
pub use style::{Palette, Style};

/// The most series that one chart can show and still be read.
pub const MOST_SERIES: usize = 8;

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// The id of the strategy that the whole chart is about, if there is one.
    pub strategy: Option<usize>,
}

pub struct Series {
    pub name: String,
    pub style: Style,
    pub mark: Mark,
    /// In rising order of x.
    pub points: Vec<Point>,
    /// The id of the strategy that it shows, or one for each point, so that a page can hide a strategy.
    pub strategies: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// A line, in a faint band where the points have one.
    Line,
    /// The same, with a dot at each point.
    Dots,
    /// Each value holds until the next point.
    Steps,
    /// The band alone, with this opacity.
    Band(f64),
    /// A line to measure against, for which the axes make no room.
    Guide,
}

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    /// NaN for a gap in a line, or for a point that is only a band.
    pub y: f64,
    pub band: Option<[f64; 2]>,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, band: None }
    }
}

impl Series {
    pub fn new(name: &str, style: Style, mark: Mark, points: impl IntoIterator<Item = Point>) -> Self {
        Self { name: name.into(), style, mark, points: points.into_iter().collect(), strategies: Vec::new() }
    }
}
