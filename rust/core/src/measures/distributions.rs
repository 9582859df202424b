//! The weighted Euclidean distance between the shares of time that two sequences spend in each state,
//! window by window.

use fearless_simd::dispatch;

use super::Hamming;
use crate::corpus::{Seq, Shape};
use crate::costs::Table;
use crate::kernels::groups::with_values;
use crate::kernels::sums;
use crate::measure::{Batch, Kernel, Measure, Request};
use crate::simd::{Lane, Level};
use crate::{Error, Result};

/// Enough targets that describing a query takes less time than comparing it.
const LANES: usize = 512;

/// The time from `start` to `end`, with what the squared difference in each state's share weighs.
#[derive(Debug, Clone, PartialEq)]
pub struct Window {
    pub start: f64,
    pub end: f64,
    pub weights: Vec<f64>,
}

pub struct Distributions {
    windows: Vec<Window>,
    /// The roots of the weights, window by window.
    roots: Vec<f64>,
    states: usize,
    /// The greatest length that a sequence may have.
    longest: f64,
    /// The squares for full-length sequences, where each window is one step and all weights are 1.
    mismatches: Hamming,
}

impl Distributions {
    pub fn new(windows: Vec<Window>, longest: f64) -> Result<Self> {
        let states = windows.first().map_or(0, |window| window.weights.len());
        if states == 0 || windows.iter().any(|window| window.weights.len() != states) {
            return Err(Error::Invalid("each window needs a weight for each state".into()));
        }
        let roots = windows.iter().flat_map(|window| &window.weights).map(|w| w.sqrt()).collect();
        let mismatches = Hamming::new(&Table::substitutions(vec![2.0])?);
        Ok(Self { windows, roots, states, longest, mismatches })
    }

    /// Where each window is one step, every share is 0 or 1.
    fn is_stepwise(&self) -> bool {
        let is_step = |(at, window): (u32, &Window)| {
            window.start == f64::from(at) && window.end == f64::from(at + 1)
        };
        (0..).zip(&self.windows).all(is_step)
    }

    fn score_steps(&self, level: Level, unweighted: bool, batch: Batch) -> Result<()> {
        let cost = |at: usize, a: usize, b: usize| {
            let weight = |state| match self.windows[at].weights.get(state) {
                Some(_) if unweighted => 1.0,
                Some(&weight) => weight,
                None => 0.0,
            };
            if a == b { 0.0 } else { weight(a) + weight(b) }
        };
        let (length, classes) = (self.windows.len(), self.states + 1);
        dispatch!(level, simd => sums::by_position(simd, length, classes, cost, batch))
    }

    fn score_spells(&self, level: Level, batch: Batch) -> Result<()> {
        let accumulate = |seq: &Seq, ends: &mut [f64]| {
            let mut time = 0.0;
            for (end, duration) in ends.iter_mut().zip(seq.durations) {
                time += duration;
                *end = time;
            }
        };
        let (count, states) = (self.windows.len(), self.states);
        with_values(batch, accumulate, |batch| {
            dispatch!(level, simd => sums::euclidean(
                simd,
                count,
                states,
                #[inline(always)]
                |seq, window| self.sole_state(seq, window),
                #[inline(always)]
                |seq, window, shares| self.describe(seq, window, shares),
                batch,
            ))
        })
    }

    /// The state of a sequence that has only one in a window, or `self.states` if it ends before.
    /// Here and in `describe`, `seq` holds the time at which each spell ends.
    #[inline(always)]
    fn sole_state(&self, seq: &Seq, window: usize) -> Option<usize> {
        let (Window { start, end, .. }, ends) = (&self.windows[window], seq.durations);
        let spell = ends.partition_point(|end| end <= start);
        let Some(&state) = seq.symbols.get(spell) else { return Some(self.states) };
        ((ends[spell] >= *end) | (spell + 1 == ends.len())).then_some(state as usize)
    }

    /// Writes the shares in a window, times the roots of their weights.
    #[inline(always)]
    fn describe(&self, seq: &Seq, window: usize, shares: &mut [f64]) {
        shares.fill(0.0);
        let ends = seq.durations;
        let length = ends.last().copied().unwrap_or(0.0);
        let (start, end) = (self.windows[window].start, self.windows[window].end.min(length));
        if start >= end {
            return;
        }
        let (mut spell, mut time) = (ends.partition_point(|&end| end <= start), start);
        while time < end {
            let until = ends[spell].min(end);
            shares[seq.symbols[spell] as usize] += until - time;
            (spell, time) = (spell + 1, until);
        }
        for (share, root) in shares.iter_mut().zip(&self.roots[window * self.states..]) {
            *share = *share / (end - start) * root;
        }
    }

    fn require_covered(&self, batch: &Batch) -> Result<()> {
        let too_long = |seqs: &[Seq]| seqs.iter().position(|seq| seq.span() > self.longest);
        let (row, column) = match (too_long(batch.queries), too_long(batch.targets)) {
            (None, None) => return Ok(()),
            (row, column) => (row.unwrap_or(0), column.unwrap_or(0)),
        };
        let reason = format!("one is longer than the {} steps that were fitted", self.longest);
        Err(Error::Pair { row, column, reason })
    }
}

impl Measure for Distributions {
    fn plan(&self, request: &Request) -> Result<Kernel<'_>> {
        if request.alphabet() > self.states {
            return Err(Error::Invalid("the sequences hold a state that has no weights".into()));
        }
        let Request { level, queries, targets, .. } = *request;
        let stepwise = self.is_stepwise() && queries.whole_steps && targets.whole_steps;
        let weight = self.windows[0].weights[0];
        let even =
            stepwise && self.windows.iter().flat_map(|each| &each.weights).all(|&w| w == weight);
        // An even weight is applied last, so that the sums are whole and agree between kernels.
        let factor = if even { weight } else { 1.0 };
        let full =
            |shape: Shape| [shape.longest, shape.mean_steps] == [self.windows.len() as f64; 2];
        let rooted = move |squares: &Kernel, Batch { queries, targets, out, control }: Batch| {
            squares.score(Batch { queries, targets, out, control })?;
            dispatch!(level, _ => out.iter_mut().for_each(|square| *square = (factor * *square).sqrt()));
            Ok(())
        };
        let kernel = if even && full(queries) && full(targets) {
            self.mismatches.plan(request)?.wrapped(rooted)
        } else if stepwise {
            let score = move |batch: Batch| self.score_steps(level, even, batch);
            Kernel::new(sums::lanes(level), 2.0 * self.windows.len() as f64, score)
                .in_any_order()
                .wrapped(rooted)
        } else {
            let work = self.roots.len() * LANES / f64::count(level);
            Kernel::new(LANES, work as f64, move |batch| self.score_spells(level, batch))
                .on_spells()
                .in_any_order()
        };
        if queries.longest.max(targets.longest) <= self.longest {
            return Ok(kernel);
        }
        Ok(kernel.wrapped(move |kernel, batch| {
            self.require_covered(&batch)?;
            kernel.score(batch)
        }))
    }
}
