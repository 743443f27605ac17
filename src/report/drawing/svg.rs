//! A drawing as SVG, which stands alone or within a page.

use super::{Anchor, DOT_LENGTH, Drawing, Position, Shape, Text};
use itertools::Itertools;
use maud::{Markup, Render, html};
use std::fmt::Write;

impl Drawing {
    pub fn svg(&self) -> String {
        let &Self { width, height, .. } = self;
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (width) " " (height) }
                width=(width) height=(height) font-family="DejaVu Sans, Verdana, sans-serif"
                fill="none" stroke-linecap="round" stroke-linejoin="round"
            {
                rect width="100%" height="100%" fill="#ffffff" {}
                @for layer in &self.layers {
                    g class=(layer.class) { @for shape in &layer.shapes { (shape) } }
                }
            }
        };
        svg.into_string()
    }
}

impl Render for Shape {
    fn render(&self) -> Markup {
        match self {
            Self::Lines { paths, colour, width, dashes } => {
                let dashes = (!dashes.is_empty()).then(|| dashes.iter().join(" "));
                html! {
                    path d=(path_data(paths)) stroke=(colour) stroke-width=(width)
                        stroke-dasharray=[dashes] {}
                }
            }
            Self::Areas { outlines, colour, opacity } => {
                html! { path d=(path_data(outlines)) fill=(colour) fill-opacity=(opacity) {} }
            }
            Self::Text(Text { content, at: (x, y), anchor, is_upright, font, colour }) => {
                let [x, y] = [x, y].map(|pixels| (10.0 * pixels).round() / 10.0);
                let anchor = match anchor {
                    Anchor::Start => None,
                    Anchor::Middle => Some("middle"),
                    Anchor::End => Some("end"),
                };
                html! {
                    text x=(x) y=(y) font-size=(font.size) fill=(colour) text-anchor=[anchor]
                        font-weight=[font.is_bold.then_some("bold")]
                        transform=[is_upright.then(|| format!("rotate(-90 {x} {y})"))]
                    { (content) }
                }
            }
        }
    }
}

/// Each step from the position before, in whole tenths of a pixel. That is short, and quick to write.
fn path_data(paths: &[Vec<Position>]) -> String {
    let mut data = String::new();
    for path in paths {
        let mut last = [0, 0];
        for (place, &(x, y)) in path.iter().enumerate() {
            let next = [x, y].map(|pixels| (10.0 * pixels).round() as i32);
            data += ["M", "l", ""][place.min(2)];
            write_tenths(&mut data, next[0] - last[0]);
            write_tenths(&mut data, next[1] - last[1]);
            last = next;
        }
        if path.len() == 1 {
            let _ = write!(data, "h{DOT_LENGTH}");
        }
    }
    data
}

fn write_tenths(data: &mut String, tenths: i32) {
    if tenths < 0 {
        data.push('-');
    } else if data.ends_with(|last: char| last.is_ascii_digit()) {
        data.push(' ');
    }
    let _ = match (tenths.abs() / 10, tenths.abs() % 10) {
        (whole, 0) => write!(data, "{whole}"),
        (0, tenth) => write!(data, ".{tenth}"),
        (whole, tenth) => write!(data, "{whole}.{tenth}"),
    };
}
