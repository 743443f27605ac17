//! Errors in a spec, shown on their line.

pub use crate::expression::SpecError;
use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use std::ops::Range;

pub type Checked<T> = Result<T, SpecError>;

/// The place of an error that is on no one line.
pub const NOWHERE: Range<usize> = usize::MAX..usize::MAX;

pub fn at(place: Range<usize>, message: impl Into<String>) -> SpecError {
    SpecError { message: message.into(), place }
}

/// Text of any length, cut to fit a message or a label.
pub fn brief(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

pub fn render(SpecError { message, place }: &SpecError, text: &str, origin: &str) -> String {
    let title = |text| Level::ERROR.no_name().primary_title(text);
    let group = if *place == NOWHERE {
        annotate_snippets::Group::with_title(title(format!("{origin}: {message}")))
    } else {
        let start = text.floor_char_boundary(place.start);
        let marked = &text[start..text.ceil_char_boundary(place.end.max(start))];
        let first_line = marked.lines().next().unwrap_or_default();
        let mark = AnnotationKind::Primary.span(start..start + first_line.len());
        title(message.clone()).element(Snippet::source(text).path(origin).annotation(mark))
    };
    // The renderer replaces only the control characters of ASCII.
    Renderer::plain().render(&[group]).replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// An error in the TOML itself, with the likely cause where it is a common one.
pub fn in_syntax(error: &toml::de::Error, text: &str) -> SpecError {
    let place = error.span().unwrap_or(NOWHERE);
    let start = text.floor_char_boundary(place.start);
    let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let code = line.split('#').next().unwrap_or_default();
    let hint = match code {
        _ if line.contains('\0') => "; if the file is UTF-16, save it as UTF-8",
        _ if code.contains(['“', '”', '‘', '’', '„']) => "; use straight quotes",
        _ if code.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']) => {
            "; delete the invisible character"
        }
        _ if code.contains(['−', '–']) => "; write a minus sign as -",
        _ if code.contains('\\') => "; write a path with / in place of \\",
        _ if code.contains('%') => "; write 5% as 0.05",
        // A repeated key needs no hint, unlike a repeated header.
        _ if code.contains('=') && error.message().contains("duplicate") => "",
        _ if error.message().contains("duplicate") => {
            "; for several, write each header in [[double brackets]]"
        }
        _ if code.as_bytes().windows(3).any(is_comma_in_number) => "; write numbers as 0.5 and 10_000",
        _ => "",
    };
    at(place, format!("this is not valid TOML: {}{hint}", error.message()))
}

fn is_comma_in_number(bytes: &[u8]) -> bool {
    matches!(bytes, [b'0'..=b'9', b',' | b' ', b'0'..=b'9'])
}
