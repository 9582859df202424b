//! Convolution of rows of curves, one node to a lane.
//!
//! It is direct, because a Fourier transform would drown rare gaps in the rounding of common ones.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::radau::{Curve, NODES, ZERO, add};
use crate::{Control, Result};

/// A tile of this many outputs by this many terms stays in registers.
const OUTPUTS: usize = 8;
const TERMS: usize = 4;
/// Products of curves that are worth a thread's while.
const TASK: usize = 1 << 17;

pub struct Product<'a> {
    pub weight: f64,
    pub left: &'a [Curve],
    pub right: &'a [Curve],
}

/// The first `width` terms of the sum of the convolutions.
pub fn sum(
    level: Level,
    products: &[Product],
    width: usize,
    control: &Control,
) -> Result<Vec<Curve>> {
    let tasks = products.chunks((2 * TASK).div_ceil(width * width));
    let parts =
        control.map(tasks, |task| Ok(dispatch!(level, simd => sum_on(simd, task, width))))?;
    let mut total = vec![ZERO; width];
    for part in parts {
        total.iter_mut().zip(&part).for_each(|(total, part)| *total = add(*total, 1.0, part));
    }
    Ok(total)
}

#[inline(always)]
fn sum_on<S: Simd>(simd: S, products: &[Product], width: usize) -> Vec<Curve> {
    let zero = S::f64s::splat(simd, 0.0);
    let padded = width.next_multiple_of(OUTPUTS);
    let mut total = vec![ZERO; width];
    let (mut left, mut right) = (vec![zero; padded], vec![zero; OUTPUTS + padded]);
    for first in (0..NODES).step_by(S::f64s::LEN) {
        let lanes = first..first + S::f64s::LEN;
        let mut sums = vec![[zero; OUTPUTS]; padded / OUTPUTS];
        for product in products {
            let terms = product.left.len().min(width).next_multiple_of(TERMS);
            let reach = product.right.len();
            left[..terms].fill(zero);
            right[OUTPUTS + reach.min(padded)..].fill(zero);
            for (slot, curve) in left[..terms].iter_mut().zip(product.left) {
                *slot = S::f64s::from_slice(simd, &curve[lanes.clone()]) * product.weight;
            }
            for (slot, curve) in right[OUTPUTS..].iter_mut().zip(product.right) {
                *slot = S::f64s::from_slice(simd, &curve[lanes.clone()]);
            }
            for (tile, sums) in sums.iter_mut().enumerate() {
                let start = tile * OUTPUTS;
                let mut tile = *sums;
                let from = start.saturating_sub(reach) / TERMS;
                for term in from..terms.min(start + OUTPUTS) / TERMS {
                    let term = term * TERMS;
                    let factors = &left[term..][..TERMS];
                    let window =
                        &right[OUTPUTS + start + 1 - term - TERMS..][..OUTPUTS + TERMS - 1];
                    for k in 0..TERMS {
                        for n in 0..OUTPUTS {
                            tile[n] = factors[k].mul_add(window[n + TERMS - 1 - k], tile[n]);
                        }
                    }
                }
                *sums = tile;
            }
        }
        for (curve, sum) in total.iter_mut().zip(sums.as_flattened()) {
            sum.store_slice(&mut curve[lanes.clone()]);
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_the_definition_on_every_instruction_set() {
        let row = |len: usize| -> Vec<Curve> {
            (0..len)
                .map(|n| std::array::from_fn(|node| ((n * 7 + node + len) % 11) as f64))
                .collect()
        };
        let rows = [0, 1, 5, 8, 13, 40].map(row);
        let pairs = rows.iter().flat_map(|left| rows.iter().map(move |right| (left, right)));
        let products: Vec<_> =
            pairs.map(|(left, right)| Product { weight: 2.0, left, right }).collect();
        for width in [1, 7, 8, 21, 100] {
            let mut expected = vec![ZERO; width];
            for product in &products {
                for (i, left) in product.left.iter().enumerate() {
                    for (sum, right) in expected.iter_mut().skip(i).zip(product.right) {
                        (0..NODES).for_each(|node| sum[node] += 2.0 * left[node] * right[node]);
                    }
                }
            }
            for (name, level) in crate::simd::levels() {
                assert_eq!(
                    sum(level, &products, width, &Control::new(2)).unwrap(),
                    expected,
                    "{name}"
                );
            }
        }
    }
}
