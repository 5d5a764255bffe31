//! Seeded randomness. The generator's stream is the same on every platform.

use crate::real::Real;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

/// A xoshiro256++ stream.
#[derive(Clone, Debug)]
pub struct Random(rand::rngs::Xoshiro256PlusPlus);

impl Random {
    /// Stream number `stream` of `seed`. Give each epoch, clip or restart its own stream, so that no
    /// generator has to be saved or shared between threads.
    pub fn new(seed: u64, stream: u64) -> Self {
        let base = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed).random::<u64>();
        Self(SeedableRng::seed_from_u64(base ^ stream))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    /// Uniform on `[0, 1)`, up to the rounding of `T`.
    #[inline]
    pub fn uniform<T: Real>(&mut self) -> T {
        T::of(self.0.random())
    }

    /// Standard normal.
    #[inline]
    pub fn normal<T: Real>(&mut self) -> T {
        T::of(self.0.sample(rand_distr::StandardNormal))
    }

    /// Uniform on `0..count`, which must not be empty.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    /// Puts `items` in a random order.
    pub fn shuffle<V>(&mut self, items: &mut [V]) {
        items.shuffle(&mut self.0);
    }

    /// `0..count` in a random order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        self.shuffle(&mut order);
        order
    }

    /// `amount` distinct indices below `count`, or all if there are fewer, in rising order.
    pub fn sample(&mut self, count: usize, amount: usize) -> Vec<usize> {
        let mut chosen = rand::seq::index::sample(&mut self.0, count, amount.min(count)).into_vec();
        chosen.sort_unstable();
        chosen
    }
}
