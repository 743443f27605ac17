//! DejaVu Sans, which is built in so that a figure is the same on every machine.

use crate::report::text::shortened;
use std::sync::LazyLock;
use ttf_parser::{Face, GlyphId};

const MOST_LETTERS: usize = 100;

#[derive(Clone, Copy)]
pub struct Font {
    /// In pixels.
    pub size: f64,
    pub is_bold: bool,
}

pub(super) struct Typeface {
    pub name: &'static str,
    pub file: &'static [u8],
    pub face: Face<'static>,
}

/// Regular, then bold.
pub(super) static TYPEFACES: LazyLock<[Typeface; 2]> = LazyLock::new(|| {
    [("DejaVuSans", dejavu::sans::regular()), ("DejaVuSans-Bold", dejavu::sans::bold())].map(
        |(name, file)| Typeface {
            name,
            file,
            face: Face::parse(file, 0).expect("the built-in font is sound"),
        },
    )
});

impl Font {
    pub const fn regular(size: f64) -> Self {
        Self { size, is_bold: false }
    }

    pub fn width(self, text: &str) -> f64 {
        let typeface = self.typeface();
        self.size * text.chars().map(|letter| typeface.advance(letter)).sum::<f64>()
    }

    /// The text, made printable and shortened to fit in `room` pixels.
    pub fn fitted(self, text: &str, room: f64) -> String {
        let mut candidates = (4..=MOST_LETTERS).rev().map(|letters| shortened(text, letters));
        candidates.find(|text| self.width(text) <= room).unwrap_or_else(|| shortened(text, 3))
    }

    pub(super) fn typeface(self) -> &'static Typeface {
        &TYPEFACES[usize::from(self.is_bold)]
    }
}

impl Typeface {
    /// A box stands for a letter that the font lacks.
    pub fn glyph(&self, letter: char) -> GlyphId {
        self.face.glyph_index(letter).unwrap_or_default()
    }

    /// In ems. A letter that the font lacks gets a whole one, which is what Chinese takes in a viewer of SVG.
    pub fn advance(&self, letter: char) -> f64 {
        let units = self.face.glyph_index(letter).and_then(|glyph| self.face.glyph_hor_advance(glyph));
        units.map_or(1.0, |units| self.ems(units))
    }

    pub fn ems(&self, units: impl Into<f64>) -> f64 {
        units.into() / f64::from(self.face.units_per_em())
    }
}
