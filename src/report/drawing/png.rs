//! A drawing as PNG.

use super::{Colour, Drawing, Position, Shape, Text, vertices};
use tiny_skia::{
    Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};
use ttf_parser::OutlineBuilder;

const WIDTH: u32 = 1920;

impl Drawing {
    pub(super) fn png(&self) -> Result<Vec<u8>, String> {
        let zoom = f64::from(WIDTH) / self.width;
        let mut image = Pixmap::new(WIDTH, (zoom * self.height).round() as u32).ok_or("it has no size")?;
        image.fill(Color::WHITE);
        for shape in self.shapes() {
            draw(&mut image, shape, Transform::from_scale(zoom as f32, zoom as f32));
        }
        encoded(&image, zoom).map_err(|error| error.to_string())
    }
}

/// tiny-skia's own encoder would keep the alpha channel, and take longer than the drawing.
fn encoded(image: &Pixmap, zoom: f64) -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
    encoder.set_color(png::ColorType::Rgb);
    let in_a_metre = (zoom * 96.0 / 0.0254).round() as u32;
    encoder.set_pixel_dims(Some(png::PixelDimensions {
        xppu: in_a_metre,
        yppu: in_a_metre,
        unit: png::Unit::Meter,
    }));
    encoder.set_filter(png::Filter::Up);
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    let rgb = Vec::from_iter(image.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]));
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()?;
    Ok(file)
}

fn draw(image: &mut Pixmap, shape: &Shape, zoom: Transform) {
    match shape {
        Shape::Lines { paths, colour, width, dashes } => {
            let Some(path) = joined(paths) else { return };
            let stroke = Stroke {
                width: *width as f32,
                line_cap: LineCap::Round,
                line_join: LineJoin::Round,
                dash: StrokeDash::new(dashes.to_vec(), 0.0),
                ..Stroke::default()
            };
            image.stroke_path(&path, &paint(*colour, 1.0), &stroke, zoom, None);
        }
        Shape::Areas { outlines, colour, opacity } => {
            let Some(path) = joined(outlines) else { return };
            image.fill_path(&path, &paint(*colour, *opacity), FillRule::Winding, zoom, None);
        }
        Shape::Text(text) => write(image, text, zoom),
    }
}

fn write(image: &mut Pixmap, text: &Text, zoom: Transform) {
    let (typeface, [a, b, c, d, x, y]) = (text.font.typeface(), text.matrix());
    let unit = (text.font.size * typeface.ems(1)) as f32;
    let mut pen = zoom.pre_concat(Transform::from_row(a, b, c, d, x, y));
    for letter in text.content.chars() {
        let mut outline = GlyphOutline::default();
        typeface.face.outline_glyph(typeface.glyph(letter), &mut outline);
        if let Some(path) = outline.0.finish() {
            image.fill_path(
                &path,
                &paint(text.colour, 1.0),
                FillRule::Winding,
                pen.pre_scale(unit, unit),
                None,
            );
        }
        pen = pen.pre_translate((text.font.size * typeface.advance(letter)) as f32, 0.0);
    }
}

fn joined(paths: &[Vec<Position>]) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for (place, (x, y)) in paths.iter().flat_map(|path| vertices(path).enumerate()) {
        if place == 0 { builder.move_to(x, y) } else { builder.line_to(x, y) }
    }
    builder.finish()
}

fn paint(colour: Colour, opacity: f64) -> Paint<'static> {
    let (mut paint, [red, green, blue]) = (Paint::default(), colour.rgb());
    paint.set_color_rgba8(red, green, blue, (255.0 * opacity).round() as u8);
    paint
}

#[derive(Default)]
struct GlyphOutline(PathBuilder);

impl OutlineBuilder for GlyphOutline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}
