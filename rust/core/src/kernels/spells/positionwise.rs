//! The sum of substitution costs over time: each pair of spells pays for as long as it overlaps.

use fearless_simd::{dispatch, prelude::*};

use super::choice::Size;
use crate::Result;
use crate::costs::Table;
use crate::error::try_filled;
use crate::kernels::groups::in_groups;
use crate::kernels::positionwise::{SAME_TIME, require_equal_lengths};
use crate::kernels::profile::Profile;
use crate::kernels::sums;
use crate::measure::{Batch, Kernel, Request};
use crate::simd::Lane;

/// The kernel for costs that were scaled by `factor`.
pub fn kernel<'a>(costs: &'a Table<f64>, factor: f64, request: &Request) -> Kernel<'a> {
    let (level, lanes) = (request.level, f64::count(request.level));
    // As wide as the kernel on steps, with which it may share its batches.
    let wide = sums::lanes(level);
    let work = work(request.queries.mean_spells, request.targets.mean_spells);
    Kernel::new(wide, work * (wide / lanes) as f64, move |batch| {
        require_equal_lengths(&batch)?;
        in_groups(lanes, batch, |batch| dispatch!(level, simd => score(simd, costs, factor, batch)))
    })
    .on_spells()
}

/// Whether a pair under real costs is quicker by spells.
pub fn wins(x: Size, y: Size) -> bool {
    work(x.spells, y.spells) < 6.0 * x.steps.max(y.steps)
}

/// The spells of different lanes drift apart, so each spell of a query meets several columns.
fn work(rows: f64, columns: f64) -> f64 {
    60.0 + rows.max(columns) * (20.0 + 16.0 * rows.min(columns).sqrt())
}

#[inline(always)]
fn score<S: Simd>(simd: S, costs: &Table<f64>, factor: f64, batch: Batch) -> Result<()> {
    let Batch { queries, targets, out, control } = batch;
    let mut profile = Profile::new(simd, costs, targets)?;
    let zero = S::f64s::splat(simd, 0.0);

    // When each spell starts, and the last ends. Lanes past their end stay there.
    let mut times = try_filled(zero, profile.width() + 1, "a batch of sequences this long")?;
    let mut bounds = Vec::with_capacity(profile.width());
    for column in 0..profile.width() {
        let mut durations = zero;
        for (lane, duration) in durations.as_mut_slice().iter_mut().enumerate() {
            let target = &targets[lane.min(targets.len() - 1)];
            *duration = target.durations.get(column).copied().unwrap_or(0.0);
        }
        times[column + 1] = times[column] + durations;
        bounds.push((times[column].reduce_min(), times[column + 1].reduce_max()));
    }
    // A shorter overlap is rounding, and costs nothing.
    let sliver = (times[profile.width()] * SAME_TIME).min(0.5);

    for (query, out) in queries.iter().zip(out.chunks_exact_mut(targets.len())) {
        control.check()?;
        let (mut total, mut start, mut first) = (zero, 0.0, 0);
        for (&state, duration) in query.symbols.iter().zip(query.durations) {
            profile.prepare(&[state]);
            let (prices, end) = (profile.row(state), start + duration);
            let (from, to) = (S::f64s::splat(simd, start), S::f64s::splat(simd, end));
            let unfinished = first..prices.len();
            for column in unfinished {
                let (earliest, latest) = bounds[column];
                if earliest >= end {
                    break;
                }
                first += usize::from(latest <= end);
                let overlap = times[column + 1].min(to) - times[column].max(from);
                total += overlap.simd_gt(sliver).select(overlap * prices[column], zero);
            }
            start = end;
        }
        out.copy_from_slice(&(total / factor).as_slice()[..out.len()]);
    }
    Ok(())
}
