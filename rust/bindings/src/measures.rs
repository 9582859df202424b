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
    use indelta_core::kernels::subsequences::LengthWeights;
    use indelta_core::measures::{
        Comparison, Edit, Hamming, Normalised, Sizes, Subsequences, Tally,
    };
    use pyo3::exceptions::PyValueError;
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

    #[derive(FromPyObject)]
    enum Weights {
        Equal(f64),
        Listed(Vec<f64>),
    }

    /// The proximity of two states is 1 less their substitution cost in `apart`.
    #[pyfunction]
    fn subsequences(
        tally: &str,
        comparison: &str,
        apart: &Costs,
        weights: Weights,
        power: f64,
    ) -> PyResult<Engine> {
        let tally = match tally {
            "steps" => Tally::Steps,
            "shared time" => Tally::SharedTime,
            "durations" => Tally::Durations,
            other => return Err(unknown(other)),
        };
        let comparison = match comparison {
            "distance" => Comparison::Distance,
            "cosine" => Comparison::Cosine,
            "product" => Comparison::Product,
            other => return Err(unknown(other)),
        };
        let weights = match weights {
            Weights::Equal(weight) => LengthWeights::Equal(weight),
            Weights::Listed(weights) => LengthWeights::Listed(weights),
        };
        let proximities = apart.0.substitution.map(|cost| 1.0 - cost);
        Ok(Engine::new(Subsequences { tally, comparison, proximities, weights, power }))
    }

    fn unknown(choice: &str) -> PyErr {
        PyValueError::new_err(format!("there is no choice called {choice:?}"))
    }

    #[pyfunction]
    fn normalised(inner: &Engine, norm: &str, sizes: (f64, f64, f64)) -> PyResult<Engine> {
        let (step, unpaired, paired) = sizes;
        let (norm, sizes) = (norm.parse().map_err(to_python)?, Sizes { step, unpaired, paired });
        Ok(Engine::new(Normalised { inner: inner.0.clone(), norm, sizes }))
    }
}
