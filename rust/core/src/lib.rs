//! The kernels of indelta and the driver that runs them. Nothing here knows of Python.

pub mod control;
pub mod data;
pub mod error;
pub mod evolution;
pub mod simd;

pub use control::Control;
pub use error::{Error, Result};
