//! The gap equation over one panel of time.
//!
//! A row, the gaps with one number of deleted residues, is fed only by earlier rows, when a
//! deletion runs across matches and merges their gaps. So rows are solved in turn over the whole
//! panel, and the costly merge term is needed once per node, with no iteration.

use fearless_simd::Level;

use super::Tags;
use super::convolve::{self, Product};
use super::radau::{Curve, NODES, ZERO, add};
use super::row::{Rates, RowSolver};
use crate::evolution::Process;
use crate::{Control, Result};

type Row = Vec<Curve>;

/// Products of anything smaller would be subnormal, and slow.
const NEGLIGIBLE: f64 = 1e-150;

pub struct Panel<'a> {
    process: Process,
    tags: Tags,
    solver: RowSolver,
    level: Level,
    control: &'a Control,
    /// `[deleted][layer]`: each gap, weighted by the chance that a deletion crosses all but `n`
    /// of its inserted residues.
    tails: Vec<Vec<Row>>,
    /// `[deleted][layer]`: runs of gaps that one deletion joins.
    merged: Vec<Vec<Row>>,
}

impl<'a> Panel<'a> {
    pub fn new(
        process: Process,
        tags: Tags,
        span: f64,
        width: usize,
        control: &'a Control,
    ) -> Result<Self> {
        let mut rates = rates(&process);
        if let Tags::EventCount(_) = tags {
            // Every event leads to another layer, so none returns to this one.
            (rates.insertion, rates.deletion) = (0.0, 0.0);
        }
        let solver = RowSolver::new(rates, span, width, control)?;
        let level = crate::simd::active().1;
        Ok(Self { process, tags, solver, level, control, tails: Vec::new(), merged: Vec::new() })
    }

    /// The next row of every layer, from its values at the start of the panel.
    pub fn next_row(&mut self, start: &[Vec<f64>]) -> Result<Vec<Row>> {
        let width = start[0].len();
        if !self.tails.is_empty() {
            let merged = (0..self.tags.merging_layers()).map(|layer| self.merge(layer, width));
            self.merged.push(merged.collect::<Result<_>>()?);
        }
        let (mut rows, mut tails) = (Vec::new(), Vec::new());
        for (layer, start) in start.iter().enumerate() {
            self.control.check()?;
            let mut row = self.inflow(layer, width, &rows, &tails);
            tails.push(trimmed(self.solver.solve(self.level, start, &mut row)));
            rows.push(row);
        }
        self.tails.push(tails);
        Ok(rows)
    }

    /// What enters `layer` from earlier rows, and from the earlier layers of this row.
    fn inflow(&self, layer: usize, width: usize, rows: &[Row], tails: &[Row]) -> Row {
        let Rates { insertion, deletion, x, .. } = rates(&self.process);
        let links = |n: usize| (n + 1) as f64;
        let merges = |inflow: &mut Row, from: usize| {
            if let Some(merged) = self.merged.last() {
                pour(inflow, &merged[from], |_| deletion);
            }
        };
        let deletions = |inflow: &mut Row, from: usize| {
            pour(inflow, tails[from].get(1..).unwrap_or_default(), |n| deletion * links(n));
            merges(inflow, from);
        };
        let insertions = |from: usize| {
            let mut arriving = vec![ZERO; width];
            pour(&mut arriving[1..], &rows[from], |n| insertion * links(n));
            spread(arriving, x)
        };
        let mut inflow = vec![ZERO; width];
        match (self.tags, layer) {
            (Tags::EventCount(_), 0) => {}
            (Tags::EventCount(_), _) => {
                inflow = insertions(layer - 1);
                deletions(&mut inflow, layer - 1);
            }
            _ => {
                match layer {
                    Tags::INSERTIONS => inflow = insertions(0),
                    Tags::DELETIONS => deletions(&mut inflow, 0),
                    // Spreading twice counts an insertion once for each of its residues.
                    Tags::INSERTED => inflow = spread(insertions(0), x),
                    Tags::EXPOSURE => pour(&mut inflow, &rows[0], links),
                    _ => {}
                }
                merges(&mut inflow, layer);
            }
        }
        inflow
    }

    /// The runs of gaps whose own deletions and inner matches number one more than the last row.
    fn merge(&self, layer: usize, width: usize) -> Result<Row> {
        let last = self.tails.len() - 1;
        let factors = self.tags.factors(layer);
        let mut products = Vec::new();
        for &(a, b) in &factors {
            for left in 0..=last {
                // Convolution commutes, so one order stands for both.
                let (first, second) = ((a, left), (b, last - left));
                let (left, right) = (&self.tails[left][a], &self.tails[last - left][b]);
                if first <= second && !left.is_empty() && !right.is_empty() {
                    products.push(Product {
                        weight: if first == second { 1.0 } else { 2.0 },
                        left,
                        right,
                    });
                }
            }
        }
        let mut merged = convolve::sum(self.level, &products, width, self.control)?;
        // A deletion may also swallow a whole gap on its way.
        for &(a, b) in &factors {
            for (swallowed, shorter) in self.tails.iter().zip(self.merged.iter().rev()) {
                let Some(swallowed) = swallowed[a].first() else { continue };
                let swallowed = add(ZERO, self.process.y, swallowed);
                for (sum, run) in merged.iter_mut().zip(&shorter[b]) {
                    (0..NODES).for_each(|node| sum[node] += swallowed[node] * run[node]);
                }
            }
        }
        Ok(trimmed(merged))
    }
}

fn rates(&Process { lam, mu, x, y }: &Process) -> Rates {
    Rates { exit: lam + mu, insertion: lam * (1.0 - x), deletion: mu * (1.0 - y), x, y }
}

fn pour(into: &mut [Curve], from: &[Curve], weight: impl Fn(usize) -> f64) {
    for (n, (into, from)) in into.iter_mut().zip(from).enumerate() {
        *into = add(*into, weight(n), from);
    }
}

/// Convolves with 1, `ratio`, `ratio`², …
fn spread(mut row: Row, ratio: f64) -> Row {
    for n in 1..row.len() {
        row[n] = add(row[n], ratio, &row[n - 1]);
    }
    row
}

fn trimmed(mut row: Row) -> Row {
    let matters = |curve: &Curve| curve.iter().any(|value| value.abs() > NEGLIGIBLE);
    row.truncate(row.iter().rposition(matters).map_or(0, |last| last + 1));
    row
}
