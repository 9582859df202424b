//! Edit distance with a cost for opening each gap, by Gotoh's (1982) recurrence.
//!
//! Whole costs run in integer lanes, *reduced*: every symbol's indel is paid in advance and a pairing
//! takes its gain off, so that extending a gap is free. Other costs run as they are, in `f64`.

use fearless_simd::{dispatch, prelude::*};

use super::gain::Gains;
use super::profile::{Profile, columns};
use super::walk::{Around, Recurrence, walk};
use crate::Result;
use crate::corpus::{Seq, Symbol};
use crate::costs::{Costs, Table};
use crate::measure::{Kernel, Request};
use crate::simd::Lane;

/// The kernel for costs that were scaled by `factor`, with their gains if they have any.
pub fn kernel<'a>(
    costs: &'a Costs,
    factor: f64,
    gains: Option<&'a Gains>,
    request: &Request,
) -> Kernel<'a> {
    if let Some(gains) = gains {
        // Reduced cells start high enough never to pass zero. They lie at most two openings above
        // their start, and a pairing adds at most two more.
        let origin = gains.largest * request.most_pairings();
        let highest = origin + 4.0 * gains.costs.gap_open / gains.unit;
        if u8::holds(highest) {
            return reduced::<u8>(gains, origin, request);
        } else if u16::holds(highest) {
            return reduced::<u16>(gains, origin, request);
        } else if u32::holds(highest) {
            return reduced::<u32>(gains, origin, request);
        }
    }
    let pairings = costs.substitution.clone();
    in_lanes::<f64, false>(Model { costs, factor, pairings, unit: 1.0, origin: 0.0 }, request)
}

fn reduced<'a, T: Lane>(gains: &'a Gains, origin: f64, request: &Request) -> Kernel<'a> {
    // Lanes wrap, so adding this subtracts the gain.
    let negated = |gain: f64| T::from_f64((-gain).rem_euclid(T::MAX.to_f64() + 1.0));
    let Gains { costs, factor, unit, .. } = gains;
    let pairings = gains.table.map(negated);
    in_lanes::<T, true>(Model { costs, factor: *factor, pairings, unit: *unit, origin }, request)
}

fn in_lanes<'a, T: Lane, const REDUCED: bool>(
    model: Model<'a, T>,
    request: &Request,
) -> Kernel<'a> {
    let level = request.level;
    Kernel::new(T::count(level), 2.0 * request.mean_cells(), move |batch| {
        dispatch!(level, simd => walk(Affine::<_, T, REDUCED>::new(simd, &model, batch.targets)?, batch))
    })
    .sharing_prefixes()
}

struct Model<'a, T> {
    costs: &'a Costs,
    factor: f64,
    pairings: Table<T>,
    /// What 1 in a lane is worth.
    unit: f64,
    origin: f64,
}

struct Affine<'a, S: Simd, T: Lane, const REDUCED: bool> {
    simd: S,
    model: &'a Model<'a, T>,
    targets: &'a [Seq<'a>],
    pairings: Profile<'a, S, T>,
    insertions: Vec<T::Vector<S>>,
    prepaid: Vec<f64>,
    opening: T::Vector<S>,
}

#[derive(Clone, Copy)]
struct Cell<V> {
    best: V,
    /// The best cost with a gap open below the cell.
    in_gap: V,
}

#[derive(Clone, Copy)]
struct Row<'r, V> {
    deletion: V,
    insertions: &'r [V],
    pairings: &'r [V],
}

impl<'a, S: Simd, T: Lane, const REDUCED: bool> Affine<'a, S, T, REDUCED> {
    #[inline(always)]
    fn new(simd: S, model: &'a Model<'a, T>, targets: &'a [Seq<'a>]) -> Result<Self> {
        let Costs { insertion, gap_open, .. } = model.costs;
        let each = |y: &Seq, j: usize| T::from_f64(insertion.get(y.symbols[j]));
        let prepaid = |y: &Seq| if REDUCED { insertion.total(y.symbols) } else { 0.0 };
        Ok(Self {
            simd,
            model,
            targets,
            pairings: Profile::new(simd, &model.pairings, targets)?,
            insertions: columns(simd, targets, T::default(), each)?,
            prepaid: targets.iter().map(prepaid).collect(),
            opening: T::Vector::splat(simd, T::from_f64(gap_open / model.unit)),
        })
    }

    #[inline(always)]
    fn extend(gap: T::Vector<S>, indel: T::Vector<S>) -> T::Vector<S> {
        if REDUCED { gap } else { gap + indel }
    }
}

impl<S: Simd, T: Lane, const REDUCED: bool> Recurrence for Affine<'_, S, T, REDUCED> {
    type Cell = Cell<T::Vector<S>>;
    /// The best cost with a gap open to the right of the cell.
    type Carry = T::Vector<S>;
    type Row<'r>
        = Row<'r, T::Vector<S>>
    where
        Self: 'r;

    const HEIGHT: usize = if size_of::<S::u8s>() == 64 { 8 } else { 4 };

    #[inline(always)]
    fn width(&self) -> usize {
        self.pairings.width()
    }

    #[inline(always)]
    fn origin(&self) -> Self::Cell {
        let best = T::Vector::splat(self.simd, T::from_f64(self.model.origin));
        Cell { best, in_gap: best + self.opening }
    }

    #[inline(always)]
    fn top(&self, column: usize, left: Self::Cell) -> Self::Cell {
        let gap = if column == 0 { left.in_gap } else { left.best };
        let best = Self::extend(gap, self.insertions[column]);
        Cell { best, in_gap: best + self.opening }
    }

    #[inline(always)]
    fn prepare(&mut self, symbols: &[Symbol]) {
        self.pairings.prepare(symbols);
    }

    #[inline(always)]
    fn row(&self, query: &Seq, position: usize) -> Self::Row<'_> {
        let symbol = query.symbols[position];
        let deletion = T::from_f64(self.model.costs.deletion.get(symbol));
        Row {
            deletion: T::Vector::splat(self.simd, deletion),
            insertions: &self.insertions[..self.width()],
            pairings: self.pairings.row(symbol),
        }
    }

    #[inline(always)]
    fn border<'r>(&'r self, row: &Self::Row<'r>, above: Self::Cell) -> (Self::Cell, Self::Carry) {
        let best = Self::extend(above.in_gap, row.deletion);
        (Cell { best, in_gap: best }, best + self.opening)
    }

    #[inline(always)]
    fn cell<'r>(
        &'r self,
        row: &Self::Row<'r>,
        column: usize,
        Around { diagonal, above, .. }: Around<Self::Cell>,
        inserting: &mut Self::Carry,
    ) -> Self::Cell {
        let deleted = Self::extend(above.in_gap, row.deletion);
        let inserted = Self::extend(*inserting, row.insertions[column]);
        let best = (diagonal.best + row.pairings[column]).min(inserted).min(deleted);
        let opened = best + self.opening;
        *inserting = inserted.min(opened);
        Cell { best, in_gap: deleted.min(opened) }
    }

    #[inline(always)]
    fn finish(&self, query: &Seq, last: &[Self::Cell], out: &mut [f64]) {
        let Model { costs, factor, unit, origin, .. } = *self.model;
        let deletions = if REDUCED { costs.deletion.total(query.symbols) } else { 0.0 };
        for (lane, (out, target)) in out.iter_mut().zip(self.targets).enumerate() {
            let cost = unit * (last[target.len()].best[lane].to_f64() - origin);
            *out = (deletions + self.prepaid[lane] + cost) / factor;
        }
    }
}
