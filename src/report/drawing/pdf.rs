//! A drawing as a PDF of one page, with the letters that it uses embedded.

use super::font::{TYPEFACES, Typeface};
use super::{Colour, Drawing, Position, Shape, Text, vertices};
use itertools::Itertools;
use pdf_writer::types::{CidFontType, FontFlags, LineCapStyle, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Finish, Name, Pdf, Rect, Ref, Str};
use subsetter::GlyphRemapper;

const POINTS_PER_PIXEL: f32 = 0.75;
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// A page's instructions, and the resources that they name.
struct PageContent {
    content: Content,
    /// For each typeface, the letters used. A letter's code is its place here, from 1.
    letters: [Vec<char>; 2],
    opacities: Vec<f64>,
}

impl Drawing {
    pub(super) fn pdf(&self) -> Result<Vec<u8>, String> {
        let [width, height] = [self.width, self.height].map(|pixels| POINTS_PER_PIXEL * pixels as f32);
        let mut drawn =
            PageContent { content: Content::new(), letters: Default::default(), opacities: vec![] };
        drawn.content.transform([POINTS_PER_PIXEL, 0.0, 0.0, -POINTS_PER_PIXEL, 0.0, height]);
        drawn.content.set_line_cap(LineCapStyle::RoundCap).set_line_join(LineJoinStyle::RoundJoin);
        self.shapes().for_each(|shape| drawn.add(shape));

        let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
        let used = TYPEFACES.iter().zip(&drawn.letters).filter(|(_, letters)| !letters.is_empty());
        let fonts: Vec<_> = used
            .map(|(typeface, letters)| {
                embed(&mut pdf, &mut next, typeface, letters).map(|id| (typeface.name, id))
            })
            .try_collect()?;
        let [catalog, pages, page_id, contents] = [(); 4].map(|()| next.bump());
        pdf.catalog(catalog).pages(pages);
        pdf.pages(pages).kids([page_id]).count(1);
        pdf.stream(contents, &drawn.content.finish());
        let mut page = pdf.page(page_id);
        page.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(contents);
        let mut resources = page.resources();
        resources.fonts().pairs(fonts.into_iter().map(|(name, id)| (Name(name.as_bytes()), id)));
        let mut states = resources.ext_g_states();
        for &opacity in &drawn.opacities {
            states.insert(Name(state_name(opacity).as_bytes())).dict().pair(Name(b"ca"), opacity as f32);
        }
        states.finish();
        resources.finish();
        page.finish();
        Ok(pdf.finish())
    }
}

impl PageContent {
    fn add(&mut self, shape: &Shape) {
        self.content.save_state();
        match shape {
            Shape::Lines { paths, colour, width, dashes } if !paths.is_empty() => {
                let [red, green, blue] = shares(*colour);
                self.content.set_stroke_rgb(red, green, blue).set_line_width(*width as f32);
                self.content.set_dash_pattern(dashes.iter().copied(), 0.0);
                self.trace(paths).stroke();
            }
            Shape::Areas { outlines, colour, opacity } if !outlines.is_empty() => {
                let [red, green, blue] = shares(*colour);
                place_in(&mut self.opacities, *opacity);
                self.content
                    .set_fill_rgb(red, green, blue)
                    .set_parameters(Name(state_name(*opacity).as_bytes()));
                self.trace(outlines).fill_nonzero();
            }
            Shape::Text(text) => self.write(text),
            Shape::Lines { .. } | Shape::Areas { .. } => {}
        }
        self.content.restore_state();
    }

    fn trace(&mut self, paths: &[Vec<Position>]) -> &mut Content {
        for (place, (x, y)) in paths.iter().flat_map(|path| vertices(path).enumerate()) {
            if place == 0 {
                self.content.move_to(x, y)
            } else {
                self.content.line_to(x, y)
            };
        }
        &mut self.content
    }

    fn write(&mut self, text: &Text) {
        let letters = &mut self.letters[usize::from(text.font.is_bold)];
        let code = |letter| (1 + place_in(letters, letter) as u16).to_be_bytes();
        let (codes, [red, green, blue]) =
            (text.content.chars().flat_map(code).collect_vec(), shares(text.colour));
        self.content.set_fill_rgb(red, green, blue).begin_text();
        self.content.set_font(Name(text.font.typeface().name.as_bytes()), text.font.size as f32);
        self.content.set_text_matrix(text.matrix()).show(Str(&codes)).end_text();
    }
}

/// Writes a font that has just these letters, and gives its id.
fn embed(pdf: &mut Pdf, next: &mut Ref, typeface: &Typeface, letters: &[char]) -> Result<Ref, String> {
    let [font, glyphs, descriptor, file, to_glyph, to_unicode] = [(); 6].map(|()| next.bump());
    // A subset's name starts with six capitals, which must differ between the figures of one document.
    let hash = blake3::hash(String::from_iter(letters).as_bytes());
    let tag = String::from_iter(hash.as_bytes()[..6].iter().map(|byte| char::from(b'A' + byte % 26)));
    let name = format!("{tag}+{}", typeface.name);
    let (name, face) = (Name(name.as_bytes()), &typeface.face);

    let mut kept = GlyphRemapper::new();
    let places = letters.iter().map(|&letter| kept.remap(typeface.glyph(letter).0));
    pdf.stream(to_glyph, &[0].into_iter().chain(places).flat_map(u16::to_be_bytes).collect_vec());
    let subset = subsetter::subset(typeface.file, 0, &kept).map_err(|error| error.to_string())?;
    pdf.stream(file, &subset).pair(Name(b"Length1"), subset.len() as i32);
    let mut unicode = UnicodeCmap::<u16>::new(Name(b"Custom"), IDENTITY);
    letters.iter().zip(1..).for_each(|(&letter, code)| unicode.pair(code, letter));
    pdf.stream(to_unicode, &unicode.finish());

    pdf.type0_font(font)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs)
        .to_unicode(to_unicode);
    pdf.cid_font(glyphs)
        .subtype(CidFontType::Type2)
        .base_font(name)
        .system_info(IDENTITY)
        .font_descriptor(descriptor)
        .cid_to_gid_map_stream(to_glyph)
        .widths()
        .consecutive(1, letters.iter().map(|&letter| 1000.0 * typeface.advance(letter) as f32));
    let (bounds, size) = (face.global_bounding_box(), |units: i16| 1000.0 * typeface.ems(units) as f32);
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(size(bounds.x_min), size(bounds.y_min), size(bounds.x_max), size(bounds.y_max)))
        .italic_angle(0.0)
        .ascent(size(face.ascender()))
        .descent(size(face.descender()))
        .cap_height(size(face.capital_height().unwrap_or(face.ascender())))
        .stem_v(0.0)
        .font_file2(file);
    Ok(font)
}

/// The item's place, once it has been added if it was missing.
fn place_in<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

fn state_name(opacity: f64) -> String {
    format!("opacity{opacity}")
}

fn shares(colour: Colour) -> [f32; 3] {
    colour.rgb().map(|part| f32::from(part) / 255.0)
}
