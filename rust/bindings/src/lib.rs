//! `indelta._native`: converts arguments, releases the GIL and maps errors. No algorithms.

mod alignment;
mod cluster;
mod corpus;
mod costs;
mod describe;
mod encode;
mod error;
mod evolution;
mod measures;
mod metric;
mod pairwise;
mod run;
mod search;
mod short_pairs;
mod sweep;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{encode::encode, error::PairError, evolution::evolution, run::Run};

    #[pymodule_export]
    use crate::{corpus::Corpus, costs::Costs, measures::measures, pairwise::pairwise};

    #[pymodule_export]
    use crate::metric::metric;

    #[pymodule_export]
    use crate::alignment::alignment;

    #[pymodule_export]
    use crate::{cluster::cluster, describe::describe};

    #[pymodule_export]
    use crate::{search::Index, sweep::sweep};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The name of the instruction set that the kernels use.
    #[pyo3::pyfunction]
    fn instruction_set() -> &'static str {
        indelta_core::simd::active().0
    }
}
