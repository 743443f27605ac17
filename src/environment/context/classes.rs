//! Labelled data as a bandit: each round is a random row.

use super::Features;
use crate::environment::data::Labelled;
use crate::random::{Lanes, Purpose, Stream};
use crate::simd::Row;
use itertools::izip;
use rand::RngExt;

pub struct RowSampler<'a> {
    pub data: &'a Labelled,
    streams: Vec<Stream>,
}

impl<'a> RowSampler<'a> {
    pub fn new(data: &'a Labelled, lanes: &Lanes) -> Self {
        Self { data, streams: lanes.keys(Purpose::Contexts).map(|key| key.stream()).collect() }
    }

    pub fn draw(&mut self, rows: &mut Row<u32>, features: Option<&mut Features>) {
        let count = self.data.labels.len() as u32;
        izip!(&mut **rows, &mut self.streams).for_each(|(row, stream)| *row = stream.random_range(0..count));
        if let Some(features) = features {
            (0..self.streams.len())
                .for_each(|lane| features.set_lane(lane, self.data.row(rows[lane] as usize)));
        }
    }
}
