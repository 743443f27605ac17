//! Pages of HTML, each one file that needs no network.

mod environment;
mod replay;
mod report;

pub use replay::replay_page;
pub use report::draw;

use super::text::printable;
use maud::{DOCTYPE, Markup, PreEscaped, html};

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
