//! A user's text as LaTeX that pdflatex compiles with no package.

use super::escape::{printable, replaced};
use unicode_normalization::UnicodeNormalization;

/// Each character, and what stands for it in mathematics.
const SYMBOLS: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ϵ\epsilon ζ\zeta η\eta θ\theta ϑ\vartheta ι\iota
    κ\kappa λ\lambda μ\mu µ\mu ν\nu ξ\xi οo π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\varphi ϕ\phi χ\chi ψ\psi
    ω\omega Α\mathrm{A} Β\mathrm{B} Γ\Gamma Δ\Delta Ε\mathrm{E} Ζ\mathrm{Z} Η\mathrm{H} Θ\Theta Ι\mathrm{I}
    Κ\mathrm{K} Λ\Lambda Μ\mathrm{M} Ν\mathrm{N} Ξ\Xi Ο\mathrm{O} Π\Pi Ρ\mathrm{P} Σ\Sigma Τ\mathrm{T} Υ\Upsilon
    Φ\Phi Χ\mathrm{X} Ψ\Psi Ω\Omega ±\pm ×\times −- ≤\le ≥\ge ≠\ne ≈\approx ∞\infty √\surd →\to ·\cdot ∆\Delta
    ₀_0 ₁_1 ₂_2 ₃_3 ₄_4 ₅_5 ₆_6 ₇_7 ₈_8 ₉_9 ¹^1 ²^2 ³^3 ⁺^+";
/// The combining accents, and the letters with none, that LaTeX's default fonts have.
const ACCENTS: &str = "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}";
const ACCENT_COMMANDS: &str = "`'^~=u.\"rHvc";
const KNOWN: &str = "ßæÆøØłŁœŒ–—‘’“”…£€°";

pub fn latex(text: &str) -> String {
    replaced(&String::from_iter(printable(text).nfc()), |c| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => Some(format!("\\{c}")),
        // After the end of a row, these would be read as its options.
        '[' | ']' | '*' => Some(format!("{{{c}}}")),
        '\\' => Some(r"\textbackslash{}".into()),
        '~' => Some(r"\textasciitilde{}".into()),
        '^' => Some(r"\textasciicircum{}".into()),
        '<' => Some(r"\textless{}".into()),
        '>' => Some(r"\textgreater{}".into()),
        '|' => Some(r"\textbar{}".into()),
        _ if c.is_ascii() || KNOWN.contains(c) => None,
        _ => Some(beyond_ascii(c)),
    })
}

fn beyond_ascii(c: char) -> String {
    let symbol = |c: char| SYMBOLS.split_whitespace().find_map(|entry| entry.strip_prefix(c));
    let command = |accent| ACCENT_COMMANDS.chars().nth(ACCENTS.chars().position(|known| known == accent)?);
    let parts = Vec::from_iter(c.nfd());
    match parts[..] {
        [letter] if let Some(symbol) = symbol(letter) => format!("${symbol}$"),
        [letter, '\u{301}'] if let Some(symbol) = symbol(letter) => format!(r"$\acute{{{symbol}}}$"),
        [letter @ ('a'..='z' | 'A'..='Z'), accent] if let Some(command) = command(accent) => {
            format!("\\{command}{{{letter}}}")
        }
        // XeLaTeX and LuaLaTeX take any letter. pdflatex would stop at this one, and shows its number.
        _ => format!(r"\ifdefined\Umathchar {c}\else{{[U+{:04X}]}}\fi{{}}", u32::from(c)),
    }
}
