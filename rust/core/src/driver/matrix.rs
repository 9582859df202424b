//! The sink that writes a condensed or rectangular matrix.

use std::marker::PhantomData;

use super::{Job, Sink, Tile};
use crate::measure::{Measure, Precision};
use crate::simd::Level;
use crate::{Control, Error, Result};

/// Adding this to a whole number below it leaves that number in the low bits.
const TWO_TO_52: f64 = (1_u64 << 52) as f64;

/// Targets written together: a cache line of distances is read once, into as many output rows.
const GROUP: usize = 8;

/// A type that distances are stored in.
pub trait Element: Copy + Send + Sync {
    const NAME: &str;
    const PRECISION: Precision = Precision::Double;

    /// Whether the type can store `distance`: exactly, if it is an integer type.
    fn holds(distance: f64) -> bool;
    /// Converts a distance that the type holds.
    fn store(distance: f64) -> Self;
}

impl Element for f64 {
    const NAME: &str = "float64";

    #[inline]
    fn holds(_: f64) -> bool {
        true
    }

    #[inline]
    fn store(distance: f64) -> Self {
        distance
    }
}

impl Element for f32 {
    const NAME: &str = "float32";
    const PRECISION: Precision = Precision::Single;

    #[inline]
    fn holds(distance: f64) -> bool {
        (distance <= f64::from(f32::MAX)) | (distance == f64::INFINITY)
    }

    #[inline]
    fn store(distance: f64) -> Self {
        distance as f32
    }
}

macro_rules! integer_elements {
    ($($integer:ty: $name:literal),*) => {$(
        impl Element for $integer {
            const NAME: &str = $name;

            #[inline]
            fn holds(distance: f64) -> bool {
                let whole = (distance + TWO_TO_52) - TWO_TO_52 == distance;
                whole & (distance <= (Self::MAX as f64).min(TWO_TO_52 - 1.0))
            }

            #[inline]
            fn store(distance: f64) -> Self {
                ((distance + TWO_TO_52).to_bits() - TWO_TO_52.to_bits()) as Self
            }
        }
    )*};
}

integer_elements!(u8: "uint8", u16: "uint16", u32: "uint32", u64: "uint64");
integer_elements!(i8: "int8", i16: "int16", i32: "int32", i64: "int64");

/// Writes the distances of `job` to `out`: row by row, and for a triangle only those above the
/// diagonal.
pub fn fill<T: Element>(
    job: Job,
    measure: &dyn Measure,
    level: Level,
    out: &mut [T],
    control: &Control,
) -> Result<()> {
    let size = job.pairs();
    if out.len() != size {
        return Err(Error::Invalid(format!("the output holds {} values, not {size}", out.len())));
    }
    let sink = Matrix { start: out.as_mut_ptr(), len: size, borrowed: PhantomData };
    super::run(job, measure, level, T::PRECISION, &sink, control).map(drop)
}

/// An output that threads write at once, each to the cells of its own tiles.
struct Matrix<'a, T> {
    start: *mut T,
    len: usize,
    borrowed: PhantomData<&'a mut [T]>,
}

#[expect(unsafe_code)]
// SAFETY: threads only ever write through `start`, and never to the same cell: see `write`.
unsafe impl<T: Send> Sync for Matrix<'_, T> {}

impl<T: Element> Matrix<'_, T> {
    #[inline(always)]
    #[expect(unsafe_code)]
    fn write(&self, cell: usize, distance: f64) {
        assert!(cell < self.len);
        // SAFETY: the cell lies in the slice that `fill` borrows exclusively. It belongs to one pair
        // of rows, a schedule puts each pair in one tile, and one thread takes each tile.
        unsafe { self.start.add(cell).write(T::store(distance)) }
    }
}

impl<T: Element> Sink for Matrix<'_, T> {
    type Partial = ();

    fn start(&self) {}

    fn take(&self, (): &mut (), tile: &Tile, distances: &[f64]) -> Result<()> {
        check::<T>(tile, distances)?;
        let width = tile.job.sides().1.len();
        // Where each row starts, as if it had a column 0. In a triangle that can be before the output.
        let above_diagonal = |row: usize| (row * width - row * (row + 3) / 2).wrapping_sub(1);
        let (triangle, target_step, query_step) = match tile.job {
            Job::Triangle(_) => (true, 0, 1),
            job if job.targets_are_rows() => (false, width, 1),
            _ => (false, 1, width),
        };
        let queries = with_rows(tile.in_row_order.iter().map(|&q| q as usize), tile.query_rows);
        for group in with_rows(0..tile.targets.len(), tile.target_rows).chunks(GROUP) {
            tile.control.check()?;
            // A short group repeats its last target, which keeps the loops below free of branches.
            let group: [_; GROUP] = std::array::from_fn(|k| group[k.min(group.len() - 1)]);
            let starts = group
                .map(|(_, row)| if triangle { above_diagonal(row) } else { row * target_step });
            let last = group.iter().fold(0, |last, &(_, row)| row.max(last));
            for &(query, row) in &queries {
                let distances = &distances[query * tile.targets.len()..][..tile.targets.len()];
                if !triangle || row > last {
                    for ((lane, _), start) in group.iter().zip(starts) {
                        self.write(start.wrapping_add(row * query_step), distances[*lane]);
                    }
                    continue;
                }
                for (&(lane, target_row), start) in group.iter().zip(starts) {
                    if target_row < row {
                        self.write(start.wrapping_add(row), distances[lane]);
                    } else if !tile.diagonal {
                        self.write(above_diagonal(row).wrapping_add(target_row), distances[lane]);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Each position, once for each of the caller's rows that holds its sequence.
fn with_rows(positions: impl Iterator<Item = usize>, rows: &[&[u32]]) -> Vec<(usize, usize)> {
    let mut all = Vec::with_capacity(rows.len());
    positions.for_each(|at| rows[at].iter().for_each(|&row| all.push((at, row as usize))));
    all
}

fn check<T: Element>(tile: &Tile, distances: &[f64]) -> Result<()> {
    // The first pass has no early exit, so that it vectorises.
    if !distances.iter().fold(true, |all, &distance| all & T::holds(distance))
        && let Some(at) = distances.iter().position(|&distance| !T::holds(distance))
    {
        let reason = format!("their distance, {}, does not fit {}", distances[at], T::NAME);
        return Err(tile.fault(at / tile.targets.len(), at % tile.targets.len(), reason));
    }
    Ok(())
}
