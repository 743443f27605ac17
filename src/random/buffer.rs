//! Draws that are made for several rounds at once, and handed out a round at a time.

use crate::simd::Grid;

pub(super) struct Buffer<T> {
    values: Grid<T>,
    portion: usize,
    served: usize,
}

impl<T: Copy + Default> Buffer<T> {
    pub fn new(portion: usize, portions: usize) -> Self {
        Self { values: Grid::new(portion * portions, T::default()), portion, served: portion * portions }
    }

    #[inline(always)]
    pub fn next(&mut self, refill: impl FnOnce(&mut [T])) -> &[T] {
        if self.served == self.values.len() {
            refill(&mut self.values);
            self.served = 0;
        }
        self.served += self.portion;
        &self.values[self.served - self.portion..self.served]
    }
}
