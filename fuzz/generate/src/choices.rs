//! Turns the fuzzer's bytes into decisions, mostly one byte each. Exhausted input gives zeros, and zero is always the simplest
//! choice.

use arbitrary::Unstructured;
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

/// All but the very largest programs use fewer bytes than this. One that runs out ends with the plainest choices.
const BYTES_PER_CASE: usize = 4096;

/// The bytes of one case. They are the same on every machine.
pub fn random_bytes(seed: u64, stream: u64) -> [u8; BYTES_PER_CASE] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    let mut bytes = [0; BYTES_PER_CASE];
    random.fill_bytes(&mut bytes);
    bytes
}

pub struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    fn byte(&mut self) -> usize {
        self.0.bytes(1).map_or(0, |bytes| bytes[0].into())
    }

    /// A number in `0..limit`. A limit above 100 takes two bytes, so that all numbers are about as likely.
    pub fn below(&mut self, limit: usize) -> usize {
        if limit <= 100 { (self.byte() * limit) >> 8 } else { ((self.byte() << 8 | self.byte()) * limit) >> 16 }
    }

    /// A number in `low..=high`.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1).max(1) as usize) as i64
    }

    pub fn chance(&mut self, percent: u8) -> bool {
        percent > 0 && self.below(100) + usize::from(percent) >= 100
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// An index into `weights`, drawn with a probability in proportion to its weight.
    pub fn weighted(&mut self, weights: &[u8]) -> usize {
        let mut rest = self.below(weights.iter().map(|&weight| usize::from(weight)).sum());
        let reached = |&weight: &u8| rest.checked_sub(weight.into()).map(|left| rest = left).is_none();
        weights.iter().position(reached).unwrap_or(0)
    }

    /// The numbers in `0..count`, in a random order.
    pub fn permutation(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|last| order.swap(last, last - self.below(last + 1)));
        order
    }

    pub fn seed(&mut self) -> u64 {
        self.0.arbitrary::<u32>().unwrap_or(0).into()
    }
}
