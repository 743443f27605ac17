//! Random bits: a xoshiro128++ generator in each lane.

use super::buffer::Buffer;
use super::{Lanes, Purpose};
use crate::simd::{Grid, InstructionSet, VECTOR, vectorized};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use itertools::izip;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

pub struct RandomBits {
    set: InstructionSet,
    /// The four words of state, for each vector of lanes.
    states: Grid<u32>,
    /// Several draws, made together so that the state stays in registers.
    bits: Buffer<u32>,
}

impl RandomBits {
    /// Generators whose every draw gives `rows` 32-bit words for each lane.
    pub fn new(lanes: &Lanes, purpose: Purpose, rows: usize) -> Self {
        let mut states = Grid::new(4 * lanes.width, 0);
        for (lane, key) in lanes.keys(purpose).enumerate() {
            let mut seeder = SplitMix64::seed_from_u64(key.0);
            let (low, high) = (seeder.next_u64(), seeder.next_u64());
            let state = [low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32];
            states.set_lane(lane / VECTOR * 4 * VECTOR + lane % VECTOR, VECTOR, state);
        }
        Self { set: lanes.set, states, bits: Buffer::new(rows * lanes.width, (8 / rows).max(1)) }
    }

    /// Each lane's next bits, row by row.
    #[inline]
    pub fn draw(&mut self) -> &[u32] {
        self.bits.next(|bits| fill(self.set, &mut self.states, bits))
    }
}

type State = [[u32; VECTOR]; 4];

fn fill(set: InstructionSet, states: &mut [u32], bits: &mut [u32]) {
    vectorized!(set, |simd| {
        let (states, bits) = (states.as_chunks_mut().0.as_chunks_mut().0, bits.as_chunks_mut().0);
        // One generator's steps wait on each other, so several run side by side, as registers allow.
        let done = if lanes_in_register(simd) < VECTOR { 0 } else { run_all::<_, 4>(simd, states, 0, bits) };
        let done = run_all::<_, 2>(simd, states, done, bits);
        run_all::<_, 1>(simd, states, done, bits);
    });
}

fn lanes_in_register<S: Simd>(_: S) -> usize {
    S::u32s::LEN
}

/// Runs the generators from `first` on, `N` at a time, and gives the first that is left over.
#[inline(always)]
fn run_all<S: Simd, const N: usize>(
    simd: S,
    states: &mut [State],
    mut first: usize,
    bits: &mut [[u32; VECTOR]],
) -> usize {
    let stride = states.len();
    for states in states[first..].as_chunks_mut::<N>().0 {
        run(simd, states, &mut bits[first..], stride);
        first += N;
    }
    first
}

/// Fills the first `N` vectors of each row, where rows are `stride` vectors apart.
#[inline(always)]
fn run<S: Simd, const N: usize>(simd: S, states: &mut [State; N], bits: &mut [[u32; VECTOR]], stride: usize) {
    let mut live = [[u32x16::splat(simd, 0); 4]; N];
    for (live, state) in izip!(live.as_flattened_mut(), states.as_flattened()) {
        *live = u32x16::load_array_ref(simd, state);
    }
    for row in bits.chunks_mut(stride) {
        for ([a, b, c, d], bits) in izip!(&mut live, &mut row[..N]) {
            (rotate_left(*a + *d, 7) + *a).store_array(bits);
            let shifted = *b << 9;
            *c ^= *a;
            *d ^= *b;
            *b ^= *c;
            *a ^= *d;
            *c ^= shifted;
            *d = rotate_left(*d, 11);
        }
    }
    for (live, state) in izip!(live.as_flattened(), states.as_flattened_mut()) {
        live.store_array(state);
    }
}

#[inline(always)]
fn rotate_left<S: Simd>(x: u32x16<S>, bits: u32) -> u32x16<S> {
    (x << bits) | (x >> (32 - bits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_xoshiro::Xoshiro128PlusPlus;

    #[test]
    fn each_lane_is_the_library_generator() {
        for set in InstructionSet::available() {
            let lanes = Lanes::new(set, 1, 7, &Vec::from_iter(0..112));
            let mut bits = RandomBits::new(&lanes, Purpose::Draws, 3);
            let mut library: Vec<_> =
                lanes.keys(Purpose::Draws).map(|key| Xoshiro128PlusPlus::seed_from_u64(key.0)).collect();
            for _ in 0..50 {
                for (slot, &bits) in bits.draw().iter().enumerate() {
                    assert_eq!(bits, library[slot % 112].next_u32());
                }
            }
        }
    }
}
