//! Gains of 0 or 1, as in LCS and wherever no substitution beats two indels, seven cells to a byte.
//!
//! Along a row `H` then rises by at most 1, so a bit can stand for a cell, and one addition advances
//! many (Hyyrö 2004). A bit is clear where `H` rises. The eighth bit of each
//! byte catches the carry into the next.

use fearless_simd::{dispatch, prelude::*};

use super::gain::{Gains, Pricing};
use super::profile::Profile;
use super::walk::{Around, Recurrence, walk};
use crate::corpus::{Seq, Symbol};
use crate::measure::{Kernel, Request};
use crate::simd::{Lane, MOST_LANES};

const BITS: usize = 7;
/// A word in which `H` does not rise.
const LEVEL_WORD: u8 = (1 << BITS) - 1;
/// A word takes as long as this many cells of the plain form.
const CELLS_PER_WORD: f64 = 2.0;
/// Fewer queries, or shorter targets, are finished before packing the gains has paid.
const FEWEST_QUERIES: usize = 3;
const FEWEST_STEPS: f64 = 12.0;
/// Packed rows are never dropped, so the symbols times the longest target may not exceed this.
const MOST_PACKED: f64 = (1 << 20) as f64;

/// The kernel, if the gains allow it and it is the faster.
pub fn kernel<'a>(gains: &'a Gains, request: &Request) -> Option<Kernel<'a>> {
    let Request { level, queries, targets, .. } = *request;
    let suits = gains.largest <= 1.0
        && queries.count >= FEWEST_QUERIES
        && targets.mean_steps >= FEWEST_STEPS
        && queries.alphabet as f64 * targets.longest <= MOST_PACKED;
    suits.then(|| {
        let table = gains.table.map(u8::from_f64).listing(request.alphabet());
        let work = request.mean_cells() * CELLS_PER_WORD / BITS as f64;
        Kernel::new(u8::count(level), work, move |batch| {
            dispatch!(level, simd => {
                let profile = Profile::new(simd, &table, batch.targets)?;
                walk(Packed::new(simd, profile, Pricing::new(gains, batch.targets)), batch)
            })
        })
        .sharing_prefixes()
    })
}

struct Packed<'a, S: Simd> {
    simd: S,
    profile: Profile<'a, S, u8>,
    pricing: Pricing<'a>,
    words: usize,
    /// The rows of the profile that queries have needed, with a bit for each gain.
    rows: Vec<S::u8s>,
    /// Where each symbol's row starts.
    starts: Vec<Option<u32>>,
}

impl<'a, S: Simd> Packed<'a, S> {
    #[inline(always)]
    fn new(simd: S, profile: Profile<'a, S, u8>, pricing: Pricing<'a>) -> Self {
        let words = profile.width().div_ceil(BITS);
        Self { simd, profile, pricing, words, rows: Vec::new(), starts: Vec::new() }
    }

    /// Kept out of the kernel's loop; `vectorize` restores the instruction set.
    #[inline(never)]
    fn pack(&mut self, symbol: Symbol) {
        self.starts.resize(self.starts.len().max(symbol as usize + 1), None);
        self.starts[symbol as usize] = Some(self.rows.len() as u32);
        self.profile.prepare(&[symbol]);
        self.simd.vectorize(
            #[inline(always)]
            || {
                for gains in self.profile.row(symbol).chunks(BITS) {
                    let mut word = S::u8s::splat(self.simd, 0);
                    for &gain in gains.iter().rev() {
                        word = word + word + gain;
                    }
                    self.rows.push(word);
                }
            },
        );
    }
}

impl<S: Simd> Recurrence for Packed<'_, S> {
    type Cell = S::u8s;
    type Carry = S::u8s;
    type Row<'r>
        = &'r [S::u8s]
    where
        Self: 'r;

    #[inline(always)]
    fn width(&self) -> usize {
        self.words
    }

    #[inline(always)]
    fn origin(&self) -> Self::Cell {
        S::u8s::splat(self.simd, LEVEL_WORD)
    }

    #[inline(always)]
    fn top(&self, _: usize, left: Self::Cell) -> Self::Cell {
        left
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        for &symbol in symbols {
            if !matches!(self.starts.get(symbol as usize), Some(Some(_))) {
                self.pack(symbol);
            }
        }
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        let start = self.starts[query.symbols[position] as usize].unwrap_or_default();
        &self.rows[start as usize..][..self.words]
    }

    #[inline(always)]
    fn border<'r>(&'r self, _: &Self::Row<'r>, above: Self::Cell) -> (Self::Cell, Self::Carry) {
        (above, S::u8s::splat(self.simd, 0))
    }

    #[inline(always)]
    fn cell<'r>(
        &'r self,
        gains: &Self::Row<'r>,
        column: usize,
        Around { above, .. }: Around<Self::Cell>,
        carry: &mut Self::Carry,
    ) -> Self::Cell {
        let paired = above & gains[column];
        let sum = above + paired + *carry;
        *carry = sum >> BITS as u32;
        (sum & LEVEL_WORD) | (above ^ paired)
    }

    #[inline(always)]
    fn finish(&self, query: &Seq, last: &[Self::Cell], out: &mut [f64]) {
        let mut totals = [0.0; MOST_LANES];
        for words in last.chunks(usize::from(u8::MAX) / BITS) {
            let mut rises = S::u8s::splat(self.simd, 0);
            for &word in words {
                rises += (word ^ LEVEL_WORD).count_ones();
            }
            for (total, &rises) in totals.iter_mut().zip(rises.as_slice()) {
                *total += f64::from(rises);
            }
        }
        self.pricing.store::<S, u8>(query, totals, out);
    }
}
