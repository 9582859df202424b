//! Time-warp edit distance (Marteau 2009; Halpin 2014): time is stretched, at a price that grows with
//! the displacement.

use std::sync::Arc;

use fearless_simd::{dispatch, prelude::*};

use super::{neighbour, neighbours};
use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::costs::Table;
use crate::error::try_filled;
use crate::kernels::minplus::{self, Edits, Prices};
use crate::kernels::profile::{Profile, columns, width};
use crate::measure::{Batch, Kernel, Measure, Request};
use crate::simd::Lane;

const PURPOSE: &str = "a batch of sequences this long";

#[derive(Debug, Clone)]
pub struct TimeWarp {
    substitution: Table<f64>,
    /// The cost of skipping a step, by its state and the one before.
    skips: Table<f64>,
    stiffness: f64,
    /// What each step is from the empty sequence.
    indel: f64,
}

impl TimeWarp {
    pub fn new(substitution: &Table<f64>, stiffness: f64, penalty: f64, indel: f64) -> Self {
        let skips = substitution.map(|cost| cost + (stiffness + penalty));
        Self { substitution: substitution.clone(), skips, stiffness, indel }
    }

    #[inline(always)]
    fn skip(&self, seq: &Seq, position: usize) -> f64 {
        self.skips.get(seq.symbols[position], neighbour(seq, position, -1))
    }

    #[inline(always)]
    fn score<S: Simd>(&self, simd: S, batch: Batch) -> Result<()> {
        let Batch { queries, targets, out, control } = batch;
        let height = width(queries);
        let mut drifts = try_filled(0.0, height + width(targets), PURPOSE)?;
        for (at, drift) in drifts.iter_mut().enumerate() {
            *drift = 2.0 * self.stiffness * at.abs_diff(height) as f64;
        }
        let mut prices = Warps {
            simd,
            measure: self,
            present: Profile::new(simd, &self.substitution, targets)?,
            past: neighbours(simd, &self.substitution, targets, -1)?,
            no_past: try_filled(S::f64s::splat(simd, 0.0), width(targets), PURPOSE)?,
            insertions: columns(simd, targets, 0.0, |y, j| self.skip(y, j))?,
            drifts,
            height,
        };
        minplus::score(simd, &mut prices, 1.0, Batch { queries, targets, out, control })?;
        for (x, out) in queries.iter().zip(out.chunks_exact_mut(targets.len())) {
            for (y, out) in targets.iter().zip(out).filter(|(y, _)| x.is_empty() || y.is_empty()) {
                *out = self.indel * (x.len() + y.len()) as f64;
            }
        }
        Ok(())
    }
}

impl Measure for TimeWarp {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        let level = request.level;
        let kernel = Kernel::new(
            f64::count(level),
            2.0 * request.mean_cells(),
            move |batch| dispatch!(level, simd => self.score(simd, batch)),
        );
        Ok(kernel.sharing_prefixes())
    }

    fn transposed(&self) -> Option<Arc<dyn Measure>> {
        let substitution = self.substitution.transposed();
        (substitution != self.substitution)
            .then(|| Arc::new(Self { substitution, ..self.clone() }) as _)
    }
}

/// The first steps must pair, so the borders are infinite.
struct Warps<'a, S: Simd> {
    simd: S,
    measure: &'a TimeWarp,
    present: Profile<'a, S, f64>,
    past: Profile<'a, S, f64>,
    no_past: Vec<S::f64s>,
    insertions: Vec<S::f64s>,
    /// The cost of pairing positions `i` and `j` is at `height - i + j`.
    drifts: Vec<f64>,
    height: usize,
}

#[derive(Clone, Copy)]
struct Row<'r, V> {
    deletion: V,
    insertions: &'r [V],
    present: &'r [V],
    past: &'r [V],
    drifts: &'r [f64],
}

impl<S: Simd> Prices<S> for Warps<'_, S> {
    type Row<'r>
        = Row<'r, S::f64s>
    where
        Self: 'r;

    const CONTEXT: usize = 1;

    #[inline(always)]
    fn width(&self) -> usize {
        self.present.width()
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        self.present.prepare(symbols);
        self.past.prepare(symbols);
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        let past = match position {
            0 => &self.no_past,
            _ => self.past.row(query.symbols[position - 1]),
        };
        Row {
            deletion: S::f64s::splat(self.simd, self.measure.skip(query, position)),
            insertions: &self.insertions[..self.width()],
            present: self.present.row(query.symbols[position]),
            past: &past[..self.width()],
            drifts: &self.drifts[self.height - position..][..self.width()],
        }
    }

    #[inline(always)]
    fn leading_insertion(&self, _: usize) -> S::f64s {
        S::f64s::splat(self.simd, f64::INFINITY)
    }

    #[inline(always)]
    fn leading_deletion<'r>(&'r self, _: &Self::Row<'r>) -> S::f64s {
        S::f64s::splat(self.simd, f64::INFINITY)
    }

    #[inline(always)]
    fn edits<'r>(&'r self, row: &Self::Row<'r>, column: usize) -> Edits<S::f64s> {
        let pairing = row.present[column] + row.past[column] + row.drifts[column];
        Edits { deletion: row.deletion, insertion: row.insertions[column], pairing }
    }
}
