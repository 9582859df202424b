//! Every kernel, on every instruction set that the machine has, against a naive reference.

mod bits;
mod cluster;
mod common;
mod driver;
mod edit;
mod lifecourse;
mod metric;
mod naive;
mod pair;
mod spells;
mod subsequences;
