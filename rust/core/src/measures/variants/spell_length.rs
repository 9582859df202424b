//! Spell-length-sensitive OM (Halpin 2010): a step costs less to edit the longer its spell is.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};

use super::weighted::{self, Element, Rule};
use crate::Result;
use crate::corpus::Seq;
use crate::costs::Costs;
use crate::kernels::groups::with_values;
use crate::measure::{Batch, Kernel, Measure, Request};
use crate::simd::Lane;

/// How the weights of two steps combine in a substitution.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Mean,
    GeometricMean,
}

#[derive(Debug)]
pub struct SpellLength {
    pub costs: Costs,
    /// A step weighs the duration of its spell to the power of minus this.
    pub exponent: f64,
    pub link: Link,
}

impl SpellLength {
    fn weigh(&self, seq: &Seq, weights: &mut [f64]) {
        let mut start = 0;
        for spell in seq.symbols.chunk_by(|a, b| a == b) {
            weights[start..][..spell.len()].fill((spell.len() as f64).powf(-self.exponent));
            start += spell.len();
        }
    }
}

impl Measure for SpellLength {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let (level, costs) = (request.level, &self.costs);
        let weighed = move |batch: Batch| match self.link {
            Link::Mean => {
                dispatch!(level, simd => weighted::score(simd, &Weights::<false>(costs), batch))
            }
            Link::GeometricMean => {
                dispatch!(level, simd => weighted::score(simd, &Weights::<true>(costs), batch))
            }
        };
        let score = move |batch: Batch| with_values(batch, |seq, to| self.weigh(seq, to), weighed);
        Ok(Kernel::new(f64::count(level), 1.5 * request.mean_cells(), score).sharing_prefixes())
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        super::transposed(&self.costs, |costs| Self { costs, ..*self })
    }
}

/// A step's value is its part of the mean: half its weight, or the root.
struct Weights<'a, const GEOMETRIC: bool>(&'a Costs);

impl<const GEOMETRIC: bool> Rule for Weights<'_, GEOMETRIC> {
    #[inline(always)]
    fn costs(&self) -> &Costs {
        self.0
    }

    #[inline(always)]
    fn element(&self, seq: &Seq, position: usize, indel: f64) -> Element<f64> {
        let weight = seq.durations[position];
        let value = if GEOMETRIC { weight.sqrt() } else { weight / 2.0 };
        Element { indel: indel * weight, value, ..Element::default() }
    }

    #[inline(always)]
    fn pairing<S: Simd>(
        substitution: S::f64s,
        x: Element<S::f64s>,
        y: Element<S::f64s>,
    ) -> S::f64s {
        substitution * if GEOMETRIC { x.value * y.value } else { x.value + y.value }
    }
}
