//! `indelta._native.evolution`.

#[pyo3::pymodule(submodule)]
pub mod evolution {}
