//! The arms whose statistics have just changed, one in each lane.

use crate::random::Lanes;
use crate::simd::{InstructionSet, MAX_WIDTH, Row, Score, VECTOR, vectorized};
use fearless_simd::Simd;

/// What has been learnt about one arm.
#[derive(Debug, Clone, Copy)]
pub struct ArmStats {
    pub n: f64,
    pub sum: f64,
    pub mean: f64,
    /// These two are kept only for a kind that reads them.
    pub variance: f64,
    /// How many of the rewards were not 0.
    pub payments: f64,
}

#[derive(Clone)]
pub struct ChangedArms {
    pub n: Row<f64>,
    pub sum: Row<f64>,
    pub mean: Row<f64>,
    pub variance: Row<f64>,
    pub payments: Row<f64>,
    pub slots: Row<u32>,
    pub set: InstructionSet,
    pub width: usize,
    /// Whether the slots are one arm's, and so side by side.
    pub is_full_refresh: bool,
}

impl ChangedArms {
    /// The first arm, untried.
    pub fn new(&Lanes { set, width, .. }: &Lanes) -> Box<Self> {
        let (zeros, slots) = (Row::of(0.0), Row::lanes());
        Box::new(Self {
            n: zeros,
            sum: zeros,
            mean: zeros,
            variance: zeros,
            payments: zeros,
            slots,
            set,
            width,
            is_full_refresh: false,
        })
    }

    /// The lanes in use, in a form that shows the compiler that they are whole vectors of a row.
    #[inline(always)]
    pub fn lanes(&self) -> std::ops::Range<usize> {
        0..self.width.min(MAX_WIDTH) / VECTOR * VECTOR
    }

    #[inline(always)]
    pub fn stats(&self, lane: usize) -> ArmStats {
        ArmStats {
            n: self.n[lane],
            sum: self.sum[lane],
            mean: self.mean[lane],
            variance: self.variance[lane],
            payments: self.payments[lane],
        }
    }

    /// Works out a rule's constants for each changed arm, and stores them in its `grids`.
    /// Mark `constants` as always inlined, or it will not become vector code.
    #[inline(always)]
    pub fn update<T: Score, const N: usize>(
        &self,
        grids: [&mut [T]; N],
        constants: impl Fn(ArmStats, usize) -> [T; N],
    ) {
        vectorized!(self.set, |simd| {
            let mut rows = [Row::of(T::default()); N];
            for lane in self.lanes() {
                let values = constants(self.stats(lane), lane);
                for (row, value) in rows.iter_mut().zip(values) {
                    row[lane] = value;
                }
            }
            for (grid, row) in grids.into_iter().zip(&rows) {
                self.store_with(simd, grid, &row[..]);
            }
        });
    }

    /// Stores a row at the changed slots of a grid.
    pub fn store(&self, grid: &mut [f64], row: &[f64]) {
        vectorized!(self.set, |simd| self.store_with(simd, grid, row));
    }

    #[inline(always)]
    fn store_with<S: Simd, T: Score>(&self, simd: S, grid: &mut [T], row: &[T]) {
        if self.is_full_refresh {
            grid[self.slots[0] as usize..][..self.width].copy_from_slice(&row[self.lanes()]);
        } else {
            T::scatter(simd, grid, &self.slots[self.lanes()], row);
        }
    }
}
