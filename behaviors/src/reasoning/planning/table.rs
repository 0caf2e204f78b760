//! Numbers rows of integers, so that atoms, states and search nodes are stored once and compared as one word.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Default)]
pub(super) struct Table {
    words: Vec<u32>,
    ends: Vec<usize>,
    /// Each row's hash, kept so that growing does not visit the rows, and its number.
    numbers: HashTable<(u32, u32)>,
}

impl Table {
    pub fn find(&self, row: &[u32]) -> Option<u32> {
        self.find_hashed(row, FxBuildHasher.hash_one(row) as u32)
    }

    /// The row's number, and whether it is new.
    pub fn insert(&mut self, row: &[u32]) -> (u32, bool) {
        let hash = FxBuildHasher.hash_one(row) as u32;
        if let Some(number) = self.find_hashed(row, hash) {
            return (number, false);
        }
        let number = self.count();
        self.words.extend_from_slice(row);
        self.ends.push(self.words.len());
        self.numbers.insert_unique(widen(hash), (hash, number), |&(hash, _)| widen(hash));
        (number, true)
    }

    pub fn count(&self) -> u32 {
        self.ends.len() as u32
    }

    fn find_hashed(&self, row: &[u32], hash: u32) -> Option<u32> {
        let same = |&(other, number): &(u32, u32)| other == hash && self[number] == *row;
        self.numbers.find(widen(hash), same).map(|&(_, number)| number)
    }
}

/// The hash table reads both the top and the bottom bits.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl std::ops::Index<u32> for Table {
    type Output = [u32];

    fn index(&self, number: u32) -> &[u32] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.words[start..self.ends[number as usize]]
    }
}

/// Whether a set of numbers, kept as bits, has this one.
pub(super) fn has_bit(bits: &[u32], number: usize) -> bool {
    bits.get(number / 32).is_some_and(|word| word >> (number % 32) & 1 == 1)
}

pub(super) fn flip_bit(bits: &mut [u32], number: usize) {
    bits[number / 32] ^= 1 << (number % 32);
}
