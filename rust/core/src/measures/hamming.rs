//! The cost of substituting position by position.

use std::sync::Arc;

use crate::Result;
use crate::corpus::Symbol;
use crate::costs::Table;
use crate::kernels::positionwise;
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
        Ok(positionwise::kernel(&self.costs, self.scale, request))
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        let costs = self.costs.transposed();
        (costs != self.costs).then(|| Arc::new(Self { costs, scale: self.scale }) as _)
    }

    fn short_pair(&self, x: &[Symbol], y: &[Symbol]) -> Option<f64> {
        let total = || x.iter().zip(y).fold(0.0, |total, (&a, &b)| total + self.costs.get(a, b));
        (x.len() == y.len()).then(|| total() / self.scale.factor)
    }
}
