//! `indelta._native.measures`: one constructor for each measure.

use std::sync::Arc;

use indelta_core::measure::Measure;
use pyo3::prelude::*;

/// A measure of the core.
#[pyclass(frozen, module = "indelta._native.measures")]
pub struct Engine(pub Arc<dyn Measure>);

impl Engine {
    pub fn new(measure: impl Measure + 'static) -> Self {
        Self(Arc::new(measure))
    }
}

#[pymodule(submodule)]
pub mod measures {
    use indelta_core::measures::{Edit, Hamming, Normalised, Sizes};
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::Engine;
    use crate::costs::Costs;
    use crate::error::to_python;

    #[pyfunction]
    fn edit(costs: &Costs) -> Engine {
        Engine::new(Edit::new(&costs.0))
    }

    #[pyfunction]
    fn hamming(costs: &Costs) -> Engine {
        Engine::new(Hamming::new(&costs.0.substitution))
    }

    #[pyfunction]
    fn normalised(inner: &Engine, norm: &str, sizes: (f64, f64, f64)) -> PyResult<Engine> {
        let (step, unpaired, paired) = sizes;
        let (norm, sizes) = (norm.parse().map_err(to_python)?, Sizes { step, unpaired, paired });
        Ok(Engine::new(Normalised { inner: inner.0.clone(), norm, sizes }))
    }
}
