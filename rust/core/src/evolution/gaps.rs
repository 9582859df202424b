//! The distribution of the gap between two matches under a three-state machine.

use super::{Transitions, log_add};
use crate::error::try_filled;
use crate::{Control, Result};

/// Fills `table`, a row of `width` insertion counts for each number of deletions.
pub fn fill(
    machine: &Transitions,
    table: &mut [f64],
    width: usize,
    control: &Control,
) -> Result<()> {
    let shape = (table.len() / width, width);
    let keep = |deleted, inserted, value| table[deleted * width + inserted] = value;
    sweep(machine, shape, 0.0, |a, b| a + b, |a, b| a * b, keep, control)
}

/// The log probability of one gap, however long.
pub fn log_probability(
    machine: &Transitions,
    deleted: usize,
    inserted: usize,
    control: &Control,
) -> Result<f64> {
    let logs = machine.map(|row| row.map(f64::ln));
    let mut last = f64::NEG_INFINITY;
    let shape = (deleted + 1, inserted + 1);
    sweep(&logs, shape, last, log_add, |a, b| a + b, |_, _, value| last = value, control)?;
    Ok(last)
}

/// The recursion, in the arithmetic that `zero`, `plus` and `times` define.
fn sweep(
    &[from_match, from_insert, from_delete]: &Transitions,
    (height, width): (usize, usize),
    zero: f64,
    plus: impl Fn(f64, f64) -> f64,
    times: impl Fn(f64, f64) -> f64,
    mut keep: impl FnMut(usize, usize, f64),
    control: &Control,
) -> Result<()> {
    let mut deleting = try_filled(zero, width, "the table of gaps")?;
    for deleted in 0..height {
        control.check()?;
        let mut inserting = zero;
        for (inserted, deleting) in deleting.iter_mut().enumerate() {
            let step = |to: usize| match (deleted, inserted) {
                (0, 0) => from_match[to],
                _ => plus(times(inserting, from_insert[to]), times(*deleting, from_delete[to])),
            };
            let closing;
            [closing, inserting, *deleting] = std::array::from_fn(step);
            keep(deleted, inserted, closing);
        }
    }
    Ok(())
}
