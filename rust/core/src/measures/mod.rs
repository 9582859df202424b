//! The distances. Each chooses among the kernels, by its costs and the shape of the job.

mod edit;
mod hamming;
mod normalised;
mod subsequences;

pub use edit::Edit;
pub use hamming::Hamming;
pub use normalised::{Norm, Normalised, Sizes};
pub use subsequences::{Comparison, Subsequences, Tally};
