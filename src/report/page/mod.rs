//! Pages of HTML, each one file that needs no network.

mod environment;
mod replay;
mod report;

pub use replay::replay_page;
pub use report::draw;

use super::chart::Size;
use super::text::printable;
use super::{Figure, Format, summary};
use crate::error::Result;
use crate::results::Run;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// The run's report, as the text of one HTML file.
pub fn page(run: &dyn Run) -> Result<String> {
    Ok(draw(run, &[])?.page)
}

/// The ranked summary and the main figure, as HTML to go inside another page.
pub fn preview(run: &dyn Run) -> Result<String> {
    let figure = Figure::main(run)?
        .map(|figure| figure.chart.plot(Size::REPORT).drawing.file(Format::Svg))
        .transpose()?;
    let svg = String::from_utf8_lossy(figure.as_deref().unwrap_or_default());
    Ok(html! { div { pre { (summary(run)?) } (PreEscaped(svg)) } }.into_string())
}

fn document(title: &str, body: Markup, script: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                link rel="icon" href="data:,";
                title { (printable(title)) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body { main { (body) } script type="module" { (PreEscaped(script)) } }
        }
    };
    page.into_string()
}
