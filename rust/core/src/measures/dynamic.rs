//! Dynamic Hamming distance (Lesnard 2010): each position has substitution costs of its own.

use std::sync::Arc;

use fearless_simd::dispatch;

use crate::corpus::Symbol;
use crate::costs::Table;
use crate::kernels::positionwise::require_equal_lengths;
use crate::kernels::sums;
use crate::measure::{Batch, Kernel, Measure, Request};
use crate::{Error, Result};

#[derive(Debug)]
pub struct DynamicHamming {
    /// One table for each position.
    pub costs: Vec<Table<f64>>,
}

impl Measure for DynamicHamming {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let (level, length, classes) = (request.level, self.costs.len(), request.alphabet().max(1));
        let cost = |at: usize, a: usize, b: usize| self.costs[at].get(a as Symbol, b as Symbol);
        Ok(Kernel::new(sums::lanes(level), 2.0 * length as f64, move |batch: Batch| {
            require_equal_lengths(&batch)?;
            let steps = batch.targets[0].len();
            if steps != length {
                let reason = format!("they have {steps} steps, but there are costs for {length}");
                return Err(Error::Pair { row: 0, column: 0, reason });
            }
            dispatch!(level, simd => sums::by_position(simd, length, classes, cost, batch))
        })
        .in_any_order())
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        let costs: Vec<_> = self.costs.iter().map(Table::transposed).collect();
        (costs != self.costs).then(|| Arc::new(Self { costs }) as _)
    }
}
