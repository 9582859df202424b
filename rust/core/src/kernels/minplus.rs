//! Edit distance under any linear gap costs, real or infinite, by the plain min-plus recurrence.
//!
//! Nothing is subtracted, so nothing cancels: identical sequences give exactly 0, and a huge indel
//! leaves a small distance intact.

use fearless_simd::{dispatch, prelude::*};

use super::profile::{Profile, columns};
use super::walk::{Around, Recurrence, walk};
use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::costs::Costs;
use crate::measure::{Kernel, Request};
use crate::simd::{Lane, least};

/// The longest sequence that [`short_pair`] takes.
pub const SHORT: usize = 63;

/// The kernel for costs that were scaled by `factor`.
pub fn kernel<'a>(costs: &'a Costs, factor: f64, request: &Request) -> Kernel<'a> {
    let level = request.level;
    Kernel::new(f64::count(level), request.mean_cells(), move |batch| {
        dispatch!(level, simd => walk(MinPlus::new(simd, costs, factor, batch.targets)?, batch))
    })
    .sharing_prefixes()
}

/// One pair, on the stack and without vectors. `y` holds at most [`SHORT`] symbols.
pub fn short_pair(costs: &Costs, x: &[Symbol], y: &[Symbol]) -> f64 {
    let smaller = |a: f64, b: f64| if a < b { a } else { b };
    let table = &costs.substitution;
    let mut row = [0.0; SHORT];
    let (mut border, mut left) = (0.0, 0.0);
    for (cell, &b) in row.iter_mut().zip(y) {
        left += costs.insertion.get(b);
        *cell = left;
    }
    for &a in x {
        let (deletion, substitutions) = (costs.deletion.get(a), table.row(table.class(a)));
        let mut diagonal = border;
        border += deletion;
        left = border;
        for (cell, &b) in row.iter_mut().zip(y) {
            let class = table.class(b);
            let paired = std::hint::select_unpredictable(a == b, 0, substitutions[class].to_bits());
            let upper = smaller(diagonal + f64::from_bits(paired), *cell + deletion);
            left = smaller(upper, left + costs.insertion.by_class()[class]);
            diagonal = std::mem::replace(cell, left);
        }
    }
    left
}

struct MinPlus<'a, S: Simd> {
    simd: S,
    costs: &'a Costs,
    factor: f64,
    targets: &'a [Seq<'a>],
    substitutions: Profile<'a, S, f64>,
    insertions: Vec<S::f64s>,
}

impl<'a, S: Simd> MinPlus<'a, S> {
    #[inline(always)]
    fn new(simd: S, costs: &'a Costs, factor: f64, targets: &'a [Seq<'a>]) -> Result<Self> {
        let substitutions = Profile::new(simd, &costs.substitution, targets)?;
        let insertions = columns(simd, targets, 0.0, |y, j| costs.insertion.get(y.symbols[j]))?;
        Ok(Self { simd, costs, factor, targets, substitutions, insertions })
    }
}

#[derive(Clone, Copy)]
struct Row<'r, V> {
    deletion: V,
    insertions: &'r [V],
    substitutions: &'r [V],
}

impl<S: Simd> Recurrence for MinPlus<'_, S> {
    type Cell = S::f64s;
    type Carry = ();
    type Row<'r>
        = Row<'r, S::f64s>
    where
        Self: 'r;

    #[inline(always)]
    fn width(&self) -> usize {
        self.substitutions.width()
    }

    #[inline(always)]
    fn origin(&self) -> Self::Cell {
        S::f64s::splat(self.simd, 0.0)
    }

    #[inline(always)]
    fn top(&self, column: usize, left: Self::Cell) -> Self::Cell {
        left + self.insertions[column]
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        self.substitutions.prepare(symbols);
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        let symbol = query.symbols[position];
        Row {
            deletion: S::f64s::splat(self.simd, self.costs.deletion.get(symbol)),
            insertions: &self.insertions[..self.width()],
            substitutions: self.substitutions.row(symbol),
        }
    }

    #[inline(always)]
    fn border<'r>(&'r self, row: &Self::Row<'r>, above: Self::Cell) -> (Self::Cell, ()) {
        (above + row.deletion, ())
    }

    #[inline(always)]
    fn cell<'r>(
        &'r self,
        row: &Self::Row<'r>,
        column: usize,
        Around { diagonal, above, left }: Around<Self::Cell>,
        (): &mut (),
    ) -> Self::Cell {
        let paired = diagonal + row.substitutions[column];
        least::<S>(least::<S>(paired, above + row.deletion), left + row.insertions[column])
    }

    #[inline(always)]
    fn finish(&self, _: &Seq, last: &[Self::Cell], out: &mut [f64]) {
        for (lane, (out, target)) in out.iter_mut().zip(self.targets).enumerate() {
            *out = last[target.len()][lane] / self.factor;
        }
    }
}
