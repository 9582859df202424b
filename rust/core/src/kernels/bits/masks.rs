//! Where each symbol occurs in a batch of targets: a bit for each position, a target to each lane.

use fearless_simd::prelude::*;

use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::error::try_filled;
use crate::kernels::profile::width;

/// The first row, of zeros, serves every symbol that no target holds.
const ABSENT: u32 = 0;

pub struct Masks<V> {
    words: usize,
    /// The second row has a bit for each position that a target has.
    rows: Vec<V>,
    /// Where each symbol's row starts.
    starts: Vec<u32>,
}

impl<V: Copy> Masks<V> {
    /// Each word holds `bits` positions, the first in its lowest bit. Symbols lie below `alphabet`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, targets: &[Seq], alphabet: usize, bits: usize) -> Result<Self>
    where
        V: SimdInt<S>,
    {
        let (zero, words) = (V::splat(simd, false.into()), width(targets).div_ceil(bits));
        let mut starts = try_filled(ABSENT, alphabet, "an alphabet this large")?;
        let mut rows = vec![zero; 2 * words];
        let one = V::Element::from(true);
        for (lane, target) in targets.iter().enumerate() {
            for (word, symbols) in target.symbols.chunks(bits).enumerate() {
                let mut occupied = V::Element::default();
                for (bit, &symbol) in symbols.iter().enumerate() {
                    let start = &mut starts[symbol as usize];
                    if *start == ABSENT {
                        *start = rows.len() as u32;
                        rows.resize(rows.len() + words, zero);
                    }
                    rows[*start as usize + word].as_mut_slice()[lane] |= one << bit;
                    occupied |= one << bit;
                }
                rows[words + word].as_mut_slice()[lane] = occupied;
            }
        }
        Ok(Self { words, rows, starts })
    }

    #[inline(always)]
    pub fn words(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn of(&self, symbol: Symbol) -> &[V] {
        &self.rows[self.starts[symbol as usize] as usize..][..self.words]
    }

    #[inline(always)]
    pub fn occupied(&self) -> &[V] {
        &self.rows[self.words..][..self.words]
    }
}
