//! Edit distance under any linear gap costs, real or infinite, by the plain min-plus recurrence.
//! Its variants differ only in their [`Prices`].
//!
//! Nothing is subtracted, so nothing cancels: identical sequences give exactly 0, and a huge indel
//! leaves a small distance intact.

use fearless_simd::{dispatch, prelude::*};

use super::profile::{Profile, columns};
use super::walk::{Around, Recurrence, walk};
use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::costs::Costs;
use crate::measure::{Batch, Kernel, Request};
use crate::simd::{Lane, least};

/// The longest sequence that [`short_pair`] takes.
pub const SHORT: usize = 63;

/// The kernel for costs that were scaled by `factor`.
pub fn kernel<'a>(costs: &'a Costs, factor: f64, request: &Request) -> Kernel<'a> {
    let level = request.level;
    let one_indel = costs.deletion.uniform().is_some() && costs.deletion == costs.insertion;
    Kernel::new(f64::count(level), 1.7 * request.mean_cells(), move |batch| {
        let targets = batch.targets;
        if one_indel {
            dispatch!(level, simd => score(simd, &mut BySymbol::<_, true>::new(simd, costs, targets)?, factor, batch))
        } else {
            dispatch!(level, simd => score(simd, &mut BySymbol::<_, false>::new(simd, costs, targets)?, factor, batch))
        }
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

/// What the three ways into a cell cost. None is negative.
pub struct Edits<V> {
    pub deletion: V,
    pub insertion: V,
    pub pairing: V,
}

/// Where the costs of a batch come from. Items named as in [`Recurrence`] mean what they do there.
pub trait Prices<S: Simd> {
    type Row<'r>: Copy
    where
        Self: 'r;

    const HEIGHT: usize = 4;
    const CONTEXT: usize = 0;
    /// Whether all insertions and deletions cost the same. Then one sum serves both of the cells that
    /// a gap can lead to.
    const ONE_INDEL: bool = false;

    fn width(&self) -> usize;

    fn prepare(&mut self, symbols: &[Symbol]);

    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_>;

    /// The cost of an insertion before the query begins.
    fn leading_insertion(&self, column: usize) -> S::f64s;

    /// The cost of a deletion before the targets begin.
    fn leading_deletion<'r>(&'r self, row: &Self::Row<'r>) -> S::f64s;

    fn edits<'r>(&'r self, row: &Self::Row<'r>, column: usize) -> Edits<S::f64s>;
}

/// Writes the cost of each pair's cheapest alignment, divided by `factor`.
#[inline(always)]
pub fn score<S: Simd>(
    simd: S,
    prices: &mut impl Prices<S>,
    factor: f64,
    batch: Batch,
) -> Result<()> {
    walk(MinPlus { simd, prices, factor, targets: batch.targets }, batch)
}

struct MinPlus<'a, S, P> {
    simd: S,
    prices: &'a mut P,
    factor: f64,
    targets: &'a [Seq<'a>],
}

impl<S: Simd, P: Prices<S>> Recurrence for MinPlus<'_, S, P> {
    type Cell = S::f64s;
    /// With [`Prices::ONE_INDEL`], the cell plus that indel.
    type Carry = S::f64s;
    type Row<'r>
        = P::Row<'r>
    where
        Self: 'r;

    const HEIGHT: usize = P::HEIGHT;
    const CONTEXT: usize = P::CONTEXT;

    #[inline(always)]
    fn width(&self) -> usize {
        self.prices.width()
    }

    #[inline(always)]
    fn origin(&self) -> Self::Cell {
        S::f64s::splat(self.simd, 0.0)
    }

    #[inline(always)]
    fn top(&self, column: usize, left: Self::Cell) -> Self::Cell {
        left + self.prices.leading_insertion(column)
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        self.prices.prepare(symbols);
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        self.prices.row(query, position)
    }

    #[inline(always)]
    fn border<'r>(&'r self, row: &Self::Row<'r>, above: Self::Cell) -> (Self::Cell, Self::Carry) {
        let deletion = self.prices.leading_deletion(row);
        (above + deletion, above + deletion + deletion)
    }

    #[inline(always)]
    fn cell<'r>(
        &'r self,
        row: &Self::Row<'r>,
        column: usize,
        Around { diagonal, above, left }: Around<Self::Cell>,
        gapped: &mut Self::Carry,
    ) -> Self::Cell {
        let Edits { deletion, insertion, pairing } = self.prices.edits(row, column);
        let inserted = if P::ONE_INDEL { *gapped } else { left + insertion };
        let best = least::<S>(least::<S>(diagonal + pairing, inserted), above + deletion);
        *gapped = best + deletion;
        best
    }

    #[inline(always)]
    fn finish(&self, _: &Seq, last: &[Self::Cell], out: &mut [f64]) {
        for (lane, (out, target)) in out.iter_mut().zip(self.targets).enumerate() {
            *out = last[target.len()][lane];
        }
        if self.factor != 1.0 {
            out.iter_mut().for_each(|out| *out /= self.factor);
        }
    }
}

/// Prices that depend on the two symbols alone.
struct BySymbol<'a, S: Simd, const ONE_INDEL: bool> {
    simd: S,
    costs: &'a Costs,
    substitutions: Profile<'a, S, f64>,
    insertions: Vec<S::f64s>,
    indel: f64,
}

impl<'a, S: Simd, const ONE_INDEL: bool> BySymbol<'a, S, ONE_INDEL> {
    #[inline(always)]
    fn new(simd: S, costs: &'a Costs, targets: &[Seq]) -> Result<Self> {
        let substitutions = Profile::new(simd, &costs.substitution, targets)?;
        let insertions = columns(simd, targets, 0.0, |y, j| costs.insertion.get(y.symbols[j]))?;
        Ok(Self { simd, costs, substitutions, insertions, indel: costs.deletion.get(0) })
    }
}

#[derive(Clone, Copy)]
struct Row<'r, V> {
    deletion: V,
    insertions: &'r [V],
    substitutions: &'r [V],
}

impl<S: Simd, const ONE_INDEL: bool> Prices<S> for BySymbol<'_, S, ONE_INDEL> {
    type Row<'r>
        = Row<'r, S::f64s>
    where
        Self: 'r;

    const HEIGHT: usize = 8;
    const ONE_INDEL: bool = ONE_INDEL;

    #[inline(always)]
    fn width(&self) -> usize {
        self.substitutions.width()
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        self.substitutions.prepare(symbols);
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        let symbol = query.symbols[position];
        // Visibly the same in every row, so that the compiler shares the sums.
        let deletion = if ONE_INDEL { self.indel } else { self.costs.deletion.get(symbol) };
        Row {
            deletion: S::f64s::splat(self.simd, deletion),
            insertions: &self.insertions[..self.width()],
            substitutions: self.substitutions.row(symbol),
        }
    }

    #[inline(always)]
    fn leading_insertion(&self, column: usize) -> S::f64s {
        self.insertions[column]
    }

    #[inline(always)]
    fn leading_deletion<'r>(&'r self, row: &Self::Row<'r>) -> S::f64s {
        row.deletion
    }

    #[inline(always)]
    fn edits<'r>(&'r self, row: &Self::Row<'r>, column: usize) -> Edits<S::f64s> {
        let (insertion, pairing) = (row.insertions[column], row.substitutions[column]);
        Edits { deletion: row.deletion, insertion, pairing }
    }
}
