//! The sum of substitution costs, position by position.

use fearless_simd::{dispatch, prelude::*};

use super::profile::{MOST_AT_ONCE, Profile};
use crate::costs::Table;
use crate::measure::{Batch, Kernel, Request};
use crate::scale::Scale;
use crate::simd::Lane;
use crate::{Error, Result};

/// The kernel for costs that were scaled by `scale`.
pub fn kernel(costs: &Table<f64>, scale: Scale, request: &Request) -> Kernel<'static> {
    let total = costs.largest() * request.most_pairings().max(1.0);
    match scale.whole {
        true if u8::holds(total) => in_lanes::<u8>(costs, scale.factor, request),
        true if u16::holds(total) => in_lanes::<u16>(costs, scale.factor, request),
        true if u32::holds(total) => in_lanes::<u32>(costs, scale.factor, request),
        _ => in_lanes::<f64>(costs, scale.factor, request),
    }
}

fn in_lanes<T: Lane>(costs: &Table<f64>, factor: f64, request: &Request) -> Kernel<'static> {
    let (level, table) = (request.level, costs.map(T::from_f64));
    Kernel::new(T::count(level), request.queries.mean_steps, move |batch| {
        require_equal_lengths(&batch)?;
        dispatch!(level, simd => score(simd, &table, factor, batch))
    })
}

/// Names a pair of the batch whose lengths differ, if there is one.
pub fn require_equal_lengths(batch: &Batch) -> Result<()> {
    let with_first_target = (0..batch.queries.len()).map(|query| (query, 0));
    let with_first_query = (0..batch.targets.len()).map(|target| (0, target));
    for (row, column) in with_first_target.chain(with_first_query) {
        let (x, y) = (batch.queries[row].span(), batch.targets[column].span());
        if x != y {
            let (short, long) = (x.min(y), x.max(y));
            let reason = format!(
                "their lengths differ ({short} and {long}), and this measure compares position by \
                 position; OM takes any lengths"
            );
            return Err(Error::Pair { row, column, reason });
        }
    }
    Ok(())
}

#[inline(always)]
fn score<S: Simd, T: Lane>(simd: S, table: &Table<T>, factor: f64, batch: Batch) -> Result<()> {
    let mut profile = Profile::new(simd, table, batch.targets)?;
    for (query, out) in batch.queries.iter().zip(batch.out.chunks_exact_mut(batch.targets.len())) {
        batch.control.check()?;
        let mut total = T::Vector::splat(simd, T::default());
        for (block, symbols) in query.symbols.chunks(MOST_AT_ONCE).enumerate() {
            profile.prepare(symbols);
            for (offset, &symbol) in symbols.iter().enumerate() {
                total += profile.row(symbol)[block * MOST_AT_ONCE + offset];
            }
        }
        for (out, total) in out.iter_mut().zip(total.as_slice()) {
            *out = total.to_f64() / factor;
        }
    }
    Ok(())
}
