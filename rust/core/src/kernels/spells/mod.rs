//! Kernels whose time depends on the number of spells, whatever their durations, whole or not.

pub mod choice;
mod edges;
pub mod edit;
pub mod positionwise;
