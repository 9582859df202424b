//! The maximum of a function on an interval, in few evaluations.

use crate::Result;

const FIRST_STRIDE: f64 = 0.7;
/// A peak within this distance of a bound counts as the bound.
const NEAR: f64 = 2e-3;
const TOLERANCE: f64 = 3e-6;
const GOLDEN: f64 = 0.381_966;

#[derive(Clone, Copy)]
struct Point {
    at: f64,
    value: f64,
}

/// Climbs from `start` to a peak, or to exactly `low` or `high` if the function rises all the way.
pub fn maximise(
    mut function: impl FnMut(f64) -> Result<f64>,
    start: f64,
    low: f64,
    high: f64,
) -> Result<f64> {
    let mut probe = |at: f64| function(at).map(|value| Point { at, value });
    let start = start.clamp(low, high - FIRST_STRIDE);
    let (mut behind, mut best) = (probe(start)?, probe(start + FIRST_STRIDE)?);
    if behind.value > best.value {
        (behind, best) = (best, behind);
    }
    let end = if best.at > behind.at { high } else { low };
    let ahead = loop {
        if (best.at - end).abs() < NEAR {
            let inside = probe(end + NEAR.copysign(behind.at - end))?;
            if inside.value <= best.value {
                return Ok(end);
            }
            break std::mem::replace(&mut best, inside);
        }
        let next = probe((best.at + 1.3 * (best.at - behind.at)).clamp(low, high))?;
        if next.value < best.value {
            break next;
        }
        (behind, best) = (best, next);
    };

    // Brent's method: parabolas through the three best points, or golden sections if those stall.
    let (mut left, mut right) = (behind.at.min(ahead.at), behind.at.max(ahead.at));
    let mut top = [best, behind, ahead];
    top[1..].sort_by(|a, b| b.value.total_cmp(&a.value));
    let mut strides = [right - left; 2];
    while right - left > 3.0 * TOLERANCE {
        let best = top[0];
        let room = if best.at - left > right - best.at { left - best.at } else { right - best.at };
        let mut stride = vertex(top) - best.at;
        if !(left..right).contains(&(best.at + stride)) || stride.abs() > strides[0] / 2.0 {
            stride = GOLDEN * room;
            strides[1] = room.abs();
        }
        if stride.abs() < TOLERANCE {
            stride = TOLERANCE.copysign(room);
        }
        strides = [strides[1], stride.abs()];
        let next = probe(best.at + stride)?;
        let (inner, outer) = if next.value > best.value { (next, best) } else { (best, next) };
        *(if outer.at < inner.at { &mut left } else { &mut right }) = outer.at;
        if let Some(rank) = top.iter().position(|point| next.value > point.value) {
            top[rank..].rotate_right(1);
            top[rank] = next;
        }
    }
    let refined = vertex(top);
    Ok(if (left..right).contains(&refined) { refined } else { top[0].at })
}

fn vertex([a, b, c]: [Point; 3]) -> f64 {
    let (to_b, to_c) = (a.at - b.at, a.at - c.at);
    let (by_b, by_c) = (to_b * (a.value - c.value), to_c * (a.value - b.value));
    a.at - (to_b * by_b - to_c * by_c) / (2.0 * (by_b - by_c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_peaks_kinks_and_bounds() {
        for peak in [-30.0, -9.99, -3.3, 0.0, 0.35, 0.7, 1.99, 5.0f64] {
            let shapes: [fn(f64) -> f64; 3] =
                [|u| u - u.exp(), |u| -u.abs(), |u| -(1.0 + u * u).ln()];
            for shape in shapes {
                let found = maximise(|u| Ok(shape(u - peak)), 0.0, -10.0, 2.0).unwrap();
                assert!((found - peak.clamp(-10.0, 2.0)).abs() < 1e-5, "{peak}: {found}");
            }
        }
    }
}
