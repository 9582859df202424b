//! The kernels of indelta and the driver that runs them. Nothing here knows of Python.

pub mod cluster;
pub mod control;
pub mod corpus;
pub mod costs;
pub mod data;
pub mod driver;
pub mod error;
pub mod evolution;
pub mod indicators;
pub mod kernels;
pub mod measure;
pub mod measures;
pub mod metric;
pub mod scale;
pub mod search;
pub mod simd;
pub mod sweep;

pub use control::Control;
pub use error::{Error, Result};
