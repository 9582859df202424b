//! Any measure, held to one layout.

use std::sync::Arc;

use crate::Result;
use crate::corpus::Layout;
use crate::measure::{Kernel, Measure, Request};

/// Overrules planning, so that its choice can be timed against the other.
pub struct InLayout(pub Arc<dyn Measure>, pub Layout);

impl Measure for InLayout {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        self.0.plan(&Request { layout: Some(self.1), unmixed: true, ..*request })
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        Some(Arc::new(Self(self.0.transposed()?, self.1)))
    }
}
