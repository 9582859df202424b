//! The cost of substituting position by position.

use std::sync::Arc;

use crate::Result;
use crate::corpus::Symbol;
use crate::costs::Table;
use crate::kernels::spells::choice::{Choice, FEW_STEPS};
use crate::kernels::{positionwise, spells};
use crate::measure::{Kernel, Measure, Request};
use crate::scale::Scale;

pub struct Hamming {
    /// Scaled by `scale`.
    costs: Table<f64>,
    scale: Scale,
}

impl Hamming {
    pub fn new(costs: &Table<f64>) -> Self {
        let scale = Scale::exact(costs.values());
        Self { costs: costs.map(|cost| scale.apply(cost)), scale }
    }
}

impl Measure for Hamming {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let on_steps = positionwise::kernel(&self.costs, self.scale, request);
        let on_spells = spells::positionwise::kernel(&self.costs, self.scale.factor, request);
        Ok(Choice { on_steps, on_spells }.kernel(
            request,
            self.scale.whole,
            spells::positionwise::wins,
        ))
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        let costs = self.costs.transposed();
        (costs != self.costs).then(|| Arc::new(Self { costs, scale: self.scale }) as _)
    }

    fn short_pair(&self, x: &[Symbol], y: &[Symbol]) -> Option<f64> {
        let total = || x.iter().zip(y).fold(0.0, |total, (&a, &b)| total + self.costs.get(a, b));
        (x.len() == y.len() && x.len() <= FEW_STEPS).then(|| total() / self.scale.factor)
    }
}
