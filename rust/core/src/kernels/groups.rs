//! Batches several vectors wide, for kernels that must first work something out for each query.

use crate::Result;
use crate::corpus::Seq;
use crate::measure::Batch;
use crate::simd::MOST_LANES;

/// The targets in a wide batch. They share the cost of preparing each query.
pub const WIDE: usize = MOST_LANES;

/// Scores a wide batch, `lanes` targets at a time.
pub fn in_groups(
    lanes: usize,
    batch: Batch,
    mut score: impl FnMut(Batch) -> Result<()>,
) -> Result<()> {
    if batch.targets.len() <= lanes {
        return score(batch);
    }
    let Batch { queries, targets: all, out, control } = batch;
    let mut scratch = vec![0.0; queries.len() * lanes];
    for (group, targets) in all.chunks(lanes).enumerate() {
        let part = &mut scratch[..queries.len() * targets.len()];
        score(Batch { queries, targets, out: part, control })?;
        for (out, part) in out.chunks_exact_mut(all.len()).zip(part.chunks_exact(targets.len())) {
            out[group * lanes..][..part.len()].copy_from_slice(part);
        }
    }
    Ok(())
}

/// Scores `batch` with each duration raised to `power`.
pub fn with_powers(power: f64, batch: Batch, score: impl Fn(Batch) -> Result<()>) -> Result<()> {
    if power == 1.0 {
        return score(batch);
    }
    let Batch { queries, targets, out, control } = batch;
    let both = queries.iter().chain(targets);
    let powers: Vec<f64> =
        both.clone().flat_map(|seq| seq.durations).map(|duration| duration.powf(power)).collect();
    let mut rest = &powers[..];
    let mut take = |count| rest.split_off(..count).unwrap_or_default();
    let both: Vec<_> =
        both.map(|seq| Seq { durations: take(seq.durations.len()), ..*seq }).collect();
    let (queries, targets) = both.split_at(queries.len());
    score(Batch { queries, targets, out, control })
}
