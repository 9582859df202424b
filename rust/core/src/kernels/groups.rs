//! Batches several vectors wide, for kernels that must first work something out for each query.

use crate::corpus::Seq;
use crate::error::try_filled;
use crate::measure::Batch;
use crate::simd::MOST_LANES;
use crate::{Error, Result};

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

/// Scores `batch` with a value for each symbol in place of its duration. `derive` fills them in.
pub fn with_values(
    batch: Batch,
    derive: impl Fn(&Seq, &mut [f64]),
    score: impl FnOnce(Batch) -> Result<()>,
) -> Result<()> {
    let Batch { queries, targets, out, control } = batch;
    let both = queries.iter().chain(targets);
    let mut values = try_filled(0.0, both.clone().map(Seq::len).sum(), "a batch this long")?;
    let (mut rest, mut derived) =
        (&mut values[..], Vec::with_capacity(queries.len() + targets.len()));
    for seq in both {
        let durations;
        (durations, rest) = rest.split_at_mut(seq.len());
        derive(seq, durations);
        derived.push(Seq { durations, ..*seq });
    }
    let (queries, targets) = derived.split_at(queries.len());
    score(Batch { queries, targets, out, control })
}

/// Scores a batch of spells with each duration raised to `power`.
pub fn with_powers(power: f64, batch: Batch, score: impl Fn(Batch) -> Result<()>) -> Result<()> {
    if power == 1.0 {
        return score(batch);
    }
    let raise = |seq: &Seq, powers: &mut [f64]| {
        powers.iter_mut().zip(seq.durations).for_each(|(raised, time)| *raised = time.powf(power));
    };
    with_values(batch, raise, |batch| {
        if any_duration(&batch, f64::is_infinite) {
            return Err(Error::Invalid(format!("a duration to the power {power} overflows")));
        }
        score(batch)
    })
}

pub fn any_duration(batch: &Batch, test: impl Fn(f64) -> bool) -> bool {
    batch.queries.iter().chain(batch.targets).flat_map(|seq| seq.durations).any(|&time| test(time))
}
