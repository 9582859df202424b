//! Single alignments, and the recursion in logarithms that finds the likeliest.

use fearless_simd::dispatch;

use super::Pair;
use crate::Result;
use crate::error::try_filled;
use crate::evolution::{DELETE, INSERT, MATCH, log_add};

const NEVER: f64 = f64::NEG_INFINITY;
const PURPOSE: &str = "aligning the pair";

/// The log odds of all paths together. It is slow, but takes probabilities of 0.
pub fn sum(pair: &Pair) -> Result<f64> {
    Ok(sweep(pair, log_add, &mut [])?.into_iter().fold(NEVER, log_add))
}

/// The log odds and the columns of the likeliest path.
pub fn best(pair: &Pair) -> Result<(f64, Vec<u8>)> {
    let (mut row, mut column) = (pair.ancestor.len(), pair.descendant.len());
    let width = column + 1;
    let mut choices = try_filled(0, (row + 1).saturating_mul(width), PURPOSE)?;
    let ends = dispatch!(pair.level, _ => sweep(pair, larger, &mut choices))?;
    let mut state = usize::from(choose(ends));
    let log_odds = ends[state];
    let mut columns = Vec::new();
    while log_odds > NEVER && row + column > 0 {
        columns.push(state as u8);
        row -= usize::from(state != INSERT);
        column -= usize::from(state != DELETE);
        state = usize::from(choices[row * width + column] >> (2 * state) & 3);
    }
    columns.reverse();
    Ok((log_odds, columns))
}

/// Each column's state, and how many residues of the ancestor and the descendant precede it.
pub fn cells(columns: &[u8]) -> impl Iterator<Item = (usize, usize, usize)> {
    columns.iter().scan((0, 0), |(row, column), &state| {
        let cell = (usize::from(state), *row, *column);
        *row += usize::from(cell.0 != INSERT);
        *column += usize::from(cell.0 != DELETE);
        Some(cell)
    })
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The best of three states; the first of equals.
#[inline(always)]
fn choose([m, i, d]: [f64; 3]) -> u8 {
    if d > larger(m, i) { DELETE as u8 } else { u8::from(i > m) }
}

/// Returns the log odds of stopping in each state. Unless `choices` is empty, it receives two bits
/// for each cell and next state: the best state to leave from.
///
/// Each step has a loop of its own, so that all but the run of insertions are vectorised.
#[inline(always)]
fn sweep(pair: &Pair, plus: impl Fn(f64, f64) -> f64, choices: &mut [u8]) -> Result<[f64; 3]> {
    let width = pair.descendant.len() + 1;
    let logs = pair.machine.transitions.map(|row| row.map(f64::ln));
    let log_odds: Vec<f64> = pair.machine.odds.iter().map(|odds| odds.ln()).collect();
    let mut storage = try_filled(NEVER, 5 * width, PURPOSE)?;
    let mut rows = storage.chunks_exact_mut(width);
    let [m, i, d, to_match, to_delete] =
        [(); 5].map(|()| &mut rows.next().unwrap_or_default()[..width]);
    let mut choices = choices.chunks_exact_mut(width);
    m[0] = 0.0;
    for row in 0..=pair.ancestor.len() {
        pair.control.check()?;
        if row > 0 {
            let odds = &log_odds[pair.ancestor[row - 1] as usize * pair.machine.symbols..];
            m[0] = NEVER;
            for ((m, diagonal), &symbol) in m[1..].iter_mut().zip(&*to_match).zip(pair.descendant) {
                *m = diagonal + odds[symbol as usize];
            }
            d.copy_from_slice(to_delete);
        }
        for j in 1..width {
            i[j] = plus(m[j - 1] + logs[MATCH][INSERT], d[j - 1] + logs[DELETE][INSERT]);
        }
        let mut run = NEVER;
        for opened in &mut i[1..] {
            run = plus(*opened, run + logs[INSERT][INSERT]);
            *opened = run;
        }
        let leaving = |j: usize, to: usize| {
            [m[j] + logs[MATCH][to], i[j] + logs[INSERT][to], d[j] + logs[DELETE][to]]
        };
        for j in 0..width {
            let ([a, f, p], [c, h, r]) = (leaving(j, MATCH), leaving(j, DELETE));
            (to_match[j], to_delete[j]) = (plus(plus(a, f), p), plus(plus(c, h), r));
        }
        for (j, choice) in choices.next().unwrap_or_default().iter_mut().enumerate() {
            *choice = choose(leaving(j, MATCH))
                | choose(leaving(j, INSERT)) << 2
                | choose(leaving(j, DELETE)) << 4;
        }
    }
    let last = [m[width - 1], i[width - 1], d[width - 1]];
    Ok(std::array::from_fn(|state| last[state] + log_add(logs[state][MATCH], logs[state][DELETE])))
}

/// Finds the alignment of greatest total posterior as the backward pass produces it, so that the
/// probabilities themselves are never all held.
pub struct Decoder {
    height: usize,
    width: usize,
    /// The first column of the best way on from each cell.
    moves: Vec<u8>,
    /// The best totals from the row last fed, and for each row, from the strip last fed.
    below: Vec<f64>,
    right: Vec<f64>,
    corner: f64,
}

impl Decoder {
    pub fn new(height: usize, width: usize) -> Result<Self> {
        Ok(Self {
            height,
            width,
            moves: try_filled(0, height.saturating_mul(width), PURPOSE)?,
            below: try_filled(0.0, width, PURPOSE)?,
            right: try_filled(0.0, height, PURPOSE)?,
            corner: 0.0,
        })
    }

    pub fn feed(&mut self, row: usize, first: usize, matches: &[f64]) {
        let mut diagonal = if row + 1 == self.height { 0.0 } else { self.corner };
        let mut best = self.right[row];
        self.corner = best;
        let cells = self.below[first..].iter_mut().zip(&mut self.moves[row * self.width + first..]);
        for ((below, step), chance) in cells.zip(matches).rev() {
            // A match that cannot be is no better than two gaps.
            let matched = if *chance > 0.0 { diagonal + chance } else { NEVER };
            *step = choose([matched, best, *below]);
            best = larger(larger(matched, *below), best);
            diagonal = std::mem::replace(below, best);
        }
        self.right[row] = best;
    }

    pub fn finish(self) -> (f64, Vec<u8>) {
        let (mut row, mut column, mut columns) = (0, 0, Vec::new());
        while row < self.height || column < self.width {
            let state = match (row < self.height, column < self.width) {
                (true, true) => usize::from(self.moves[row * self.width + column]),
                (true, false) => DELETE,
                _ => INSERT,
            };
            columns.push(state as u8);
            row += usize::from(state != INSERT);
            column += usize::from(state != DELETE);
        }
        (self.right.first().copied().unwrap_or(0.0), columns)
    }
}
