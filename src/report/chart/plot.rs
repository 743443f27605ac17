//! A chart's axes and marks. kuva lays out the axes. The marks are added to its scene one series at a time,
//! so that a page can hide each.

use super::label::fitted;
use super::{Chart, Mark, Point, Series, path};
use itertools::Itertools;
use kuva::render::axis::{add_axes_and_grid, add_labels_and_title};
use kuva::render::color::Color;
use kuva::render::layout::{AxisLabelOverlap, ComputedLayout, Layout};
use kuva::render::render::{Primitive, Scene};
use kuva::render::theme::Theme;

pub const WIDTH: f64 = 480.0;
pub const HEIGHT: f64 = 310.0;
pub const INK: &str = "#222222";
const LABEL_SIZE: u32 = 13;
const BAND_OPACITY: f64 = 0.18;

/// A chart, drawn without its title and legend.
pub struct Plot<'a> {
    pub(super) chart: &'a Chart,
    pub(super) frame: ComputedLayout,
    pub(super) scene: Scene,
}

impl Chart {
    pub fn plot(&self) -> Plot<'_> {
        let layout = self.layout();
        let mut plot = Plot {
            chart: self,
            frame: ComputedLayout::from_layout(&layout),
            scene: Scene::new(WIDTH, HEIGHT),
        };
        plot.scene.font_family = Some("DejaVu Sans, Verdana, sans-serif".into());
        plot.scene.text_color = Some(INK.into());
        add_axes_and_grid(&mut plot.scene, &plot.frame, &layout);
        add_labels_and_title(&mut plot.scene, &plot.frame, &layout);
        for (index, series) in self.series.iter().enumerate() {
            let extra_attrs = Some(format!("data-series=\"{index}\""));
            plot.scene.add(Primitive::GroupStart { transform: None, title: None, extra_attrs });
            plot.add(series);
            plot.scene.add(Primitive::GroupEnd);
        }
        plot
    }

    fn layout(&self) -> Layout {
        let points = || self.series.iter().flat_map(|series| &series.points);
        // An interval may reach below zero where no value can.
        let floor = if self.y.includes.contains(&0.0) { 0.0 } else { f64::MIN };
        let bands = points().filter(|_| !self.y.log).filter_map(|point| point.band).flatten();
        let heights = points().map(|point| point.y).chain(bands.map(|end| end.max(floor)));
        let x = self.x.tight_range(points().map(|point| point.x));
        let y = if self.y.percent && !self.y.log { (0.0, 1.0) } else { self.y.round_range(heights) };
        let theme = Theme {
            grid_color: "#e8e8e8".into(),
            axis_color: "#555555".into(),
            tick_color: "#555555".into(),
            ..Theme::light()
        };
        let mut layout = Layout::new(x, y)
            .with_width(WIDTH)
            .with_height(HEIGHT)
            .with_theme(theme)
            .with_label_size(LABEL_SIZE)
            .with_x_axis_min(x.0)
            .with_x_axis_max(x.1)
            .with_y_axis_min(y.0)
            .with_y_axis_max(y.1)
            .with_x_label(fitted(&self.x.label, LABEL_SIZE, WIDTH - 100.0).0)
            .with_y_label(fitted(&self.y.label, LABEL_SIZE, HEIGHT - 50.0).0)
            .with_x_tick_format(self.x.ticks(x))
            .with_y_tick_format(self.y.ticks(y))
            .with_x_label_overlap(AxisLabelOverlap::Thin);
        (layout.log_x, layout.log_y) = (self.x.log, self.y.log);
        let left = ComputedLayout::from_layout(&layout).margin_left;
        layout.with_force_margins(left.max(72.0), 22.0)
    }
}

impl Plot<'_> {
    fn add(&mut self, series: &Series) {
        let chart = self.chart;
        // A step down to zero still shows on a log axis, as a drop to its foot.
        let shows = |point: &&Point| {
            chart.x.can_show(point.x) && (series.mark != Mark::Line || chart.y.can_show(point.y))
        };
        let points = series.points.iter().filter(shows).collect_vec();
        let edge = |side: usize| points.iter().filter_map(move |point| Some((point.x, point.band?[side])));
        let outline = edge(0).chain(edge(1).rev()).map(|at| self.place(at)).collect_vec();
        if !outline.is_empty() {
            let opacity = if let Mark::Band(opacity) = series.mark { opacity } else { BAND_OPACITY };
            self.scene.add(path::area(&outline, series.look, opacity));
        }
        if matches!(series.mark, Mark::Band(_)) || points.is_empty() {
            return;
        }
        let mut line = points.iter().map(|point| self.place((point.x, point.y))).collect_vec();
        if series.mark == Mark::Dots || line.len() == 1 {
            let (r, fill) = (if line.len() > 25 { 1.5 } else { 3.0 }, Color::from(series.look.colour()));
            let (cx, cy) = line.iter().copied().unzip();
            self.scene.add(Primitive::CircleBatch {
                cx,
                cy,
                r,
                fill,
                fill_opacity: None,
                stroke: None,
                stroke_width: None,
            });
        }
        if series.mark == Mark::Steps {
            let corners = line.iter().tuple_windows().map(|(from, to)| (to.0, from.1));
            line = line.iter().copied().interleave(corners).collect();
        }
        self.scene.add(path::line(&line, series.look));
    }

    /// Where a value falls, kept within the axes.
    fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let (bottom, top) = self.frame.y_range;
        (self.frame.map_x(x), self.frame.map_y(y.clamp(bottom, top)))
    }
}
