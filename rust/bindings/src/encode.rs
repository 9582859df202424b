//! `indelta._native.encode`.

#[pyo3::pymodule(submodule)]
pub mod encode {}
