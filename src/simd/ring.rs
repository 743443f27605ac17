//! The latest rows of a long series.

use super::Row;
use std::ops::{Add, Range};

/// Holds the last `capacity` rows put, by their number. Only the lanes in use take memory. In a row that is
/// read back, each later lane is `step` more than the one before it.
pub struct Ring<T> {
    values: Vec<T>,
    row: Box<Row<T>>,
    used: usize,
    width: usize,
    step: T,
    capacity: u64,
}

impl<T: Copy + Default + Add<Output = T>> Ring<T> {
    pub fn new(capacity: u64, used: usize, width: usize, step: T) -> Self {
        let (values, row) = (vec![T::default(); capacity as usize * used], Box::new(Row::of(T::default())));
        Self { values, row, used, width, step, capacity }
    }

    #[inline]
    pub fn get(&mut self, number: u64) -> &Row<T> {
        let place = self.place(number);
        self.row[..self.used].copy_from_slice(&self.values[place]);
        for lane in self.used..self.width {
            self.row[lane] = self.row[lane - 1] + self.step;
        }
        &self.row
    }

    #[inline]
    pub fn put(&mut self, number: u64, row: &Row<T>) {
        let place = self.place(number);
        self.values[place].copy_from_slice(&row[..self.used]);
    }

    /// Changes one lane of a row that is still held.
    pub fn set(&mut self, number: u64, lane: usize, value: T) {
        let place = self.place(number);
        self.values[place][lane.min(self.used - 1)] = value;
    }

    /// Puts a row, and gives it as it will be read back.
    #[inline]
    pub fn store<'a>(&'a mut self, number: u64, row: &'a Row<T>) -> &'a Row<T> {
        self.put(number, row);
        if self.used == self.width { row } else { self.get(number) }
    }

    fn place(&self, number: u64) -> Range<usize> {
        let start = (number % self.capacity) as usize * self.used;
        start..start + self.used
    }
}
