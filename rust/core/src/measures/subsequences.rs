//! Distances and similarities from the subsequences that two sequences have in common.

use fearless_simd::dispatch;

use crate::corpus::Seq;
use crate::costs::Table;
use crate::kernels::groups::{WIDE, in_groups, with_powers};
use crate::kernels::subsequences::{LengthWeights, UNIT, products, squares};
use crate::measure::{Batch, Kernel, Measure, Request};
use crate::simd::{Lane, Level};
use crate::{Error, Result};

/// How far below zero rounding can take a squared distance, relative to the squared norms.
const ROUNDING: f64 = 1e-10;

/// What a pair of matching subsequences counts for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tally {
    /// Subsequences of steps count 1.
    Steps,
    /// Subsequences of spells count the time that they share, spell by spell.
    SharedTime,
    /// Subsequences of spells count the product of their durations.
    Durations,
}

/// What is made of the inner products.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Distance,
    Cosine,
    Product,
}

#[derive(Debug)]
pub struct Subsequences {
    pub tally: Tally,
    pub comparison: Comparison,
    /// Symmetric.
    pub proximities: Table<f64>,
    pub weights: LengthWeights,
    /// Durations are raised to it.
    pub power: f64,
}

impl Subsequences {
    fn score<const N: usize>(&self, level: Level, batch: Batch) -> Result<()> {
        let Self { proximities, weights, .. } = self;
        let Batch { queries, targets, out, control } = batch;
        in_groups(
            f64::count(level),
            Batch { queries, targets, out, control },
            |group| dispatch!(level, simd => products::<_, N>(simd, proximities, weights, group)),
        )?;
        let squares = |seqs: &[Seq]| dispatch!(level, simd => squares::<_, N>(simd, proximities, weights, seqs, control));
        let (xs, ys) = (squares(queries)?, squares(targets)?);
        dispatch!(level, _ => self.compare(&xs, &ys, out))
    }

    /// Turns the inner products in `out` into results, given each sequence's with itself.
    #[inline(always)]
    fn compare(&self, xs: &[f64], ys: &[f64], out: &mut [f64]) -> Result<()> {
        for (row, (out, &xx)) in out.chunks_exact_mut(ys.len()).zip(xs).enumerate() {
            let pairs = out.iter_mut().zip(ys);
            match self.comparison {
                Comparison::Distance => pairs.for_each(|(xy, &yy)| *xy = distance(xx, yy, *xy)),
                Comparison::Cosine => pairs.for_each(|(xy, &yy)| *xy = cosine(xx, yy, *xy)),
                Comparison::Product => pairs.for_each(|(xy, _)| *xy /= UNIT),
            }
            // The first pass has no early exit, so that it vectorises.
            if !out.iter().fold(true, |all, value| all & value.is_finite())
                && let Some(column) = out.iter().position(|value| !value.is_finite())
            {
                let overflowed = out[column].is_infinite() || !(xx + ys[column]).is_finite();
                let reason = if overflowed {
                    "they have more subsequences than a float can count; give length_weights= a \
                     list, so that only the shorter ones count"
                } else {
                    "their squared distance is negative, because the proximities are not positive \
                     semi-definite"
                };
                return Err(Error::Pair { row, column, reason: reason.into() });
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn distance(xx: f64, yy: f64, xy: f64) -> f64 {
    let square = (xx + yy) - 2.0 * xy;
    let rounded_below = (square < 0.0) & (square > -ROUNDING * (xx + yy));
    (if rounded_below { 0.0 } else { square }).sqrt() * UNIT.sqrt().recip()
}

#[inline(always)]
fn cosine(xx: f64, yy: f64, xy: f64) -> f64 {
    if !(xx + yy).is_finite() {
        f64::NAN
    } else if xx == xy && yy == xy {
        1.0
    } else if xy == 0.0 {
        0.0
    } else {
        xy / (xx.sqrt() * yy.sqrt())
    }
}

impl Measure for Subsequences {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let Request { level, queries, targets, .. } = *request;
        let cells = match self.tally {
            Tally::Steps => request.mean_cells(),
            _ => 4.0 * queries.mean_spells * targets.mean_spells,
        };
        let layers = match &self.weights {
            LengthWeights::Equal(_) => 1.0,
            LengthWeights::Listed(weights) => targets.longest.min(weights.len() as f64),
        };
        let work = cells * layers * (WIDE / f64::count(level)) as f64;
        let kernel = Kernel::new(WIDE, work, move |batch| {
            with_powers(self.power, batch, |batch| match self.tally {
                Tally::Steps => self.score::<1>(level, batch),
                Tally::SharedTime => self.score::<2>(level, batch),
                Tally::Durations => self.score::<4>(level, batch),
            })
        });
        Ok(if self.tally == Tally::Steps { kernel } else { kernel.on_spells() })
    }
}
