//! Inner products of sequences, as vectors with one coordinate for each possible subsequence.
//!
//! A *match* picks equally many elements of `x` and of `y`, in order, and weighs the product of their
//! proximities. Cell `(i, j)` holds `N` sums over the matches within the first `i` and `j` elements:
//!
//! | `N` | sums of the weight times |
//! | --- | --- |
//! | 1 | 1 |
//! | 2 | 1, the time that the picked spells share |
//! | 4 | 1, the time picked in `x`, the time picked in `y`, the product of the two |
//!
//! The last is the inner product. Every expression reads the same with `x` and `y` exchanged, so the
//! two directions agree to the bit.

use fearless_simd::prelude::*;

use super::profile::{Profile, columns};
use crate::corpus::Seq;
use crate::costs::Table;
use crate::error::try_filled;
use crate::measure::Batch;
use crate::{Control, Result};

/// The weight of the empty match, 2⁻⁸⁰⁰, and so the unit of every sum. Sums grow like 4ⁿ, and would
/// otherwise overflow long before their roots do.
pub const UNIT: f64 = f64::from_bits((1023 - 800) << 52);

/// What a subsequence of each length weighs.
#[derive(Debug, Clone, PartialEq)]
pub enum LengthWeights {
    Equal(f64),
    /// From length 1. Longer subsequences weigh nothing.
    Listed(Vec<f64>),
}

/// Writes the inner product of each pair, in multiples of [`UNIT`].
#[inline(always)]
pub fn products<S: Simd, const N: usize>(
    simd: S,
    proximities: &Table<f64>,
    weights: &LengthWeights,
    batch: Batch,
) -> Result<()> {
    let Batch { queries, targets, out, control } = batch;
    let mut profile = Profile::new(simd, proximities, targets)?;
    let mut sums = Sums::<S, N>::new(simd, weights, targets)?;
    for (query, out) in queries.iter().zip(out.chunks_exact_mut(targets.len())) {
        sums.clear();
        for (position, &symbol) in query.symbols.iter().enumerate() {
            control.check()?;
            profile.prepare(&[symbol]);
            sums.advance(profile.row(symbol), S::f64s::splat(simd, duration(query, position)));
        }
        for (lane, (out, target)) in out.iter_mut().zip(targets).enumerate() {
            *out = sums.product(lane, target.len());
        }
    }
    Ok(())
}

/// The inner product of each sequence with itself, exactly as [`products`] finds it.
#[inline(always)]
pub fn squares<S: Simd, const N: usize>(
    simd: S,
    proximities: &Table<f64>,
    weights: &LengthWeights,
    seqs: &[Seq],
    control: &Control,
) -> Result<Vec<f64>> {
    let mut squares = vec![0.0; seqs.len()];
    for (seqs, squares) in seqs.chunks(S::f64s::LEN).zip(squares.chunks_mut(S::f64s::LEN)) {
        let mut sums = Sums::<S, N>::new(simd, weights, seqs)?;
        let mut row = sums.durations.clone();
        sums.clear();
        for position in 0..row.len() {
            control.check()?;
            for (lane, seq) in seqs.iter().enumerate().filter(|(_, seq)| position < seq.len()) {
                for (column, &symbol) in row.iter_mut().zip(seq.symbols) {
                    column[lane] = proximities.get(seq.symbols[position], symbol);
                }
            }
            sums.advance(&row, sums.durations[position]);
            for (lane, seq) in seqs.iter().enumerate().filter(|(_, seq)| position + 1 == seq.len())
            {
                squares[lane] = sums.product(lane, seq.len());
            }
        }
    }
    Ok(squares)
}

#[inline(always)]
fn duration(seq: &Seq, position: usize) -> f64 {
    seq.durations.get(position).copied().unwrap_or(1.0)
}

/// The latest row of the table, without its border.
///
/// Under equal weights one layer holds the matches of all lengths. Otherwise layer `k` holds those of
/// length `k`, and grows from the layer before it.
struct Sums<'a, S: Simd, const N: usize> {
    weights: &'a LengthWeights,
    durations: Vec<S::f64s>,
    layers: Vec<[S::f64s; N]>,
    nothing: [S::f64s; N],
    empty_match: [S::f64s; N],
}

impl<'a, S: Simd, const N: usize> Sums<'a, S, N> {
    #[inline(always)]
    fn new(simd: S, weights: &'a LengthWeights, targets: &[Seq]) -> Result<Self> {
        let durations = columns(simd, targets, 0.0, duration)?;
        let longest = match weights {
            LengthWeights::Equal(_) => 0,
            LengthWeights::Listed(weights) => weights.len().min(durations.len()),
        };
        let nothing = [S::f64s::splat(simd, 0.0); N];
        let mut empty_match = nothing;
        empty_match[0] = S::f64s::splat(simd, UNIT);
        let cells = (longest + 1) * durations.len();
        let layers = try_filled(nothing, cells, "counting subsequences of so many lengths")?;
        Ok(Self { weights, durations, layers, nothing, empty_match })
    }

    #[inline(always)]
    fn clear(&mut self) {
        let (first, rest) = self.layers.split_at_mut(self.durations.len());
        first.fill(self.empty_match);
        rest.fill(self.nothing);
    }

    /// Takes in one more element of `x`, which lasts `s`.
    #[inline(always)]
    fn advance(&mut self, proximities: &[S::f64s], s: S::f64s) {
        let width = self.durations.len();
        let columns = proximities.iter().zip(&self.durations);
        if let LengthWeights::Equal(_) = self.weights {
            let (mut left, mut diagonal) = (self.empty_match, self.empty_match);
            for (cell, (&proximity, &t)) in self.layers.iter_mut().zip(columns) {
                left = merged::<S, N>(
                    *cell,
                    left,
                    diagonal,
                    proximity,
                    extended::<S, N>(diagonal, s, t),
                );
                diagonal = std::mem::replace(cell, left);
            }
            return;
        }
        for length in (1..self.layers.len() / width.max(1)).rev() {
            let (shorter, layer) = self.layers[(length - 1) * width..].split_at_mut(width);
            let mut stem = if length == 1 { self.empty_match } else { self.nothing };
            let (mut left, mut diagonal) = (self.nothing, self.nothing);
            for ((cell, next), (&proximity, &t)) in
                layer.iter_mut().zip(shorter).zip(columns.clone())
            {
                left =
                    merged::<S, N>(*cell, left, diagonal, proximity, extended::<S, N>(stem, s, t));
                (diagonal, stem) = (std::mem::replace(cell, left), *next);
            }
        }
    }

    /// The inner product so far with the target in `lane`, of `length` elements.
    #[inline(always)]
    fn product(&self, lane: usize, length: usize) -> f64 {
        let Some(last) = length.checked_sub(1) else { return 0.0 };
        match self.weights {
            LengthWeights::Equal(weight) => {
                weight * (self.layers[last][N - 1][lane] - self.empty_match[N - 1][0])
            }
            LengthWeights::Listed(weights) => {
                let layers = self.layers.chunks_exact(self.durations.len()).skip(1);
                layers.zip(weights).map(|(layer, weight)| weight * layer[last][N - 1][lane]).sum()
            }
        }
    }
}

/// The sums once each match has gained a pair of elements that last `s` and `t`.
#[inline(always)]
fn extended<S: Simd, const N: usize>(
    mut sums: [S::f64s; N],
    s: S::f64s,
    t: S::f64s,
) -> [S::f64s; N] {
    match &mut sums[..] {
        [count, shared] => *shared += s.min(t) * *count,
        [count, in_x, in_y, product] => {
            *product += (s * *in_y + t * *in_x) + (s * t) * *count;
            *in_x += s * *count;
            *in_y += t * *count;
        }
        _ => {}
    }
    sums
}

/// The matches of the neighbours, each counted once, and those that end in this cell.
#[inline(always)]
fn merged<S: Simd, const N: usize>(
    above: [S::f64s; N],
    left: [S::f64s; N],
    diagonal: [S::f64s; N],
    proximity: S::f64s,
    mut ending: [S::f64s; N],
) -> [S::f64s; N] {
    for k in 0..N {
        ending[k] = (above[k] + left[k]) + (proximity * ending[k] - diagonal[k]);
    }
    ending
}
