//! The linear part of the gap equation: what happens to one row, inside its gaps.
//!
//! With `p(n)` the row, `i(n) = Σ_{k<n} (k+1)·x^(n−k−1)·p(k)` and `u(n) = Σ_{k≥n} y^(k−n)·p(k)`,
//!
//! `p'(n) = −exit·(n+1)·p(n) + insertion·i(n) + deletion·(n+1)·u(n+1) + inflow(n)`.
//!
//! Long gaps change fast, so it is solved implicitly. As `i` looks only down and `u` only up, one
//! sweep each way does it, as for a tridiagonal system.

use fearless_simd::{Level, dispatch};

use super::radau::{Curve, NODES, Operator, RULE, ZERO, add};
use crate::error::try_with_capacity;
use crate::{Control, Result};

#[derive(Clone, Copy)]
pub struct Rates {
    pub exit: f64,
    pub insertion: f64,
    pub deletion: f64,
    pub x: f64,
    pub y: f64,
}

/// How `p(n)` depends on what is known when the upward sweep reaches it.
struct Stage {
    on_start: Curve,
    on_inflow: Operator,
    on_above: Operator,
    /// What `p(n)` adds to `i(n+1)`.
    onward: Operator,
}

/// The eliminated system for one panel. It serves every row, of any width up to its own.
pub struct RowSolver {
    rates: Rates,
    stages: Vec<Stage>,
}

impl RowSolver {
    pub fn new(rates: Rates, span: f64, width: usize, control: &Control) -> Result<Self> {
        let Rates { exit, insertion, deletion, x, y } = rates;
        let integral = Operator::scalar(0.0).add(span, &RULE.integral);
        // The part of `i(n)` that is proportional to `u(n)`.
        let mut echo = Operator::scalar(0.0);
        let mut stages = try_with_capacity(width, "the gap equation")?;
        for n in 0..width {
            control.check()?;
            let links = (n + 1) as f64;
            let leaving = Operator::scalar(exit * links).add(-insertion, &echo);
            let inverse = Operator::scalar(1.0).add(1.0, &integral.after(&leaving)).inverse();
            let on_inflow = inverse.after(&integral);
            let on_above =
                on_inflow.after(&Operator::scalar(deletion * links).add(insertion * y, &echo));
            let onward = Operator::scalar(links).add(x, &echo);
            echo = onward.after(&on_above).add(x * y, &echo);
            stages.push(Stage {
                on_start: inverse.apply(&[1.0; NODES]),
                on_inflow,
                on_above,
                onward,
            });
        }
        Ok(Self { rates, stages })
    }

    /// Turns `row` from the inflow into `p`, and returns `u`.
    pub fn solve(&self, level: Level, start: &[f64], row: &mut [Curve]) -> Vec<Curve> {
        dispatch!(level, _ => self.sweep(start, row))
    }

    #[inline(always)]
    fn sweep(&self, start: &[f64], row: &mut [Curve]) -> Vec<Curve> {
        let Rates { insertion, x, y, .. } = self.rates;
        let mut below = ZERO;
        for ((cell, stage), &start) in row.iter_mut().zip(&self.stages).zip(start) {
            let inflow = add(*cell, insertion, &below);
            *cell = add(stage.on_inflow.apply(&inflow), start, &stage.on_start);
            below = add(stage.onward.apply(cell), x, &below);
        }
        let mut tails = vec![ZERO; row.len()];
        let mut above = ZERO;
        for ((cell, stage), tail) in row.iter_mut().zip(&self.stages).zip(&mut tails).rev() {
            *cell = add(*cell, 1.0, &stage.on_above.apply(&above));
            above = add(*cell, y, &above);
            *tail = above;
        }
        tails
    }
}
