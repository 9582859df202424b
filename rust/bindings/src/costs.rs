//! Costs by class: the listed symbols, and then one class for all others.

use indelta_core::costs::{self, Table};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::to_python;

#[pyclass(frozen, module = "indelta._native")]
pub struct Costs(pub costs::Costs);

#[pymethods]
impl Costs {
    #[new]
    fn new(
        substitution: PyReadonlyArray2<f64>,
        deletion: PyReadonlyArray1<f64>,
        insertion: PyReadonlyArray1<f64>,
        gap_open: f64,
    ) -> PyResult<Self> {
        let entries = substitution.as_array().iter().copied().collect();
        let (deletion, insertion) = (deletion.as_array().to_vec(), insertion.as_array().to_vec());
        Table::substitutions(entries)
            .and_then(|table| costs::Costs::new(table, deletion, insertion, gap_open))
            .map(Self)
            .map_err(to_python)
    }
}
