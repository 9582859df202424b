//! The time that lies outside the common prefix, or suffix, of two sequences.
//!
//! It is found spell by spell, so nearly every lane is settled after the first.

use fearless_simd::{dispatch, prelude::*};

use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::kernels::profile::columns;
use crate::kernels::sums::store_lanes;
use crate::measure::{Batch, Kernel, Measure, Request};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Affix {
    Prefix,
    Suffix,
}

/// Enough targets that a query's results fill long stretches of the output.
const LANES: usize = 512;

/// One spell of each target in a vector.
#[derive(Clone, Copy)]
struct Spells<S: Simd> {
    symbols: S::f64s,
    durations: S::f64s,
}

impl<S: Simd> Spells<S> {
    /// Adds to `common` the time shared with a query's spell, in the lanes that are still `equal`.
    #[inline(always)]
    fn meet(self, (symbol, duration): (f64, f64), common: &mut S::f64s, equal: &mut S::mask64s) {
        *equal &= self.symbols.simd_eq(symbol);
        *common = equal.select(*common + self.durations.min(duration), *common);
        *equal &= self.durations.simd_eq(duration);
    }
}

/// A vector of targets, read from the chosen end.
struct Targets<S: Simd> {
    /// Most lanes are settled by this, so it is kept close.
    first: Spells<S>,
    symbols: Vec<S::f64s>,
    durations: Vec<S::f64s>,
    spans: S::f64s,
}

impl Affix {
    /// The symbol and duration of the `nth` spell from the chosen end.
    #[inline(always)]
    fn spell(self, seq: &Seq, nth: usize) -> (f64, f64) {
        let at = if self == Self::Prefix { nth } else { seq.len() - 1 - nth };
        (f64::from(seq.symbols[at]), seq.durations[at])
    }

    /// Added up in the order of the common time, so that equal sequences come to exactly 0.
    #[inline(always)]
    fn span(self, seq: &Seq) -> f64 {
        (0..seq.len()).fold(0.0, |span, nth| span + self.spell(seq, nth).1)
    }

    #[inline(always)]
    fn score<S: Simd>(self, simd: S, batch: Batch) -> Result<()> {
        let Batch { queries, targets, out, control } = batch;
        let zero = S::f64s::splat(simd, 0.0);
        let mut groups = Vec::new();
        for targets in targets.chunks(S::f64s::LEN) {
            let symbols = columns(simd, targets, -1.0, |y, nth| self.spell(y, nth).0)?;
            let durations = columns(simd, targets, 0.0, |y, nth| self.spell(y, nth).1)?;
            let [symbol, duration] =
                [&symbols, &durations].map(|all| all.first().copied().unwrap_or(zero));
            let first = Spells { symbols: symbol, durations: duration };
            let mut spans = zero;
            targets.iter().enumerate().for_each(|(lane, y)| spans[lane] = self.span(y));
            groups.push(Targets::<S> { first, symbols, durations, spans });
        }
        for (x, out) in queries.iter().zip(out.chunks_exact_mut(targets.len())) {
            control.check()?;
            let span = self.span(x);
            let first = if x.is_empty() { (0.0, 0.0) } else { self.spell(x, 0) };
            for (ys, out) in groups.iter().zip(out.chunks_mut(S::f64s::LEN)) {
                let (mut common, mut equal) = (zero, zero.simd_eq(zero));
                ys.first.meet(first, &mut common, &mut equal);
                let mut nth = 1;
                while equal.any_true() && nth < x.len() && nth < ys.symbols.len() {
                    let spells =
                        Spells::<S> { symbols: ys.symbols[nth], durations: ys.durations[nth] };
                    spells.meet(self.spell(x, nth), &mut common, &mut equal);
                    nth += 1;
                }
                store_lanes::<S>((ys.spans + span) - common * 2.0, out);
            }
        }
        Ok(())
    }
}

impl Measure for Affix {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let (level, work) = (request.level, LANES as f64 + request.queries.mean_spells);
        let score = move |batch: Batch| dispatch!(level, simd => self.score(simd, batch));
        Ok(Kernel::new(LANES, work, score).on_spells().in_any_order())
    }

    fn short_pair(&self, x: &[Symbol], y: &[Symbol]) -> Option<f64> {
        let common = match self {
            Self::Prefix => x.iter().zip(y).take_while(|(a, b)| a == b).count(),
            Self::Suffix => x.iter().rev().zip(y.iter().rev()).take_while(|(a, b)| a == b).count(),
        };
        Some((x.len() + y.len() - 2 * common) as f64)
    }
}
