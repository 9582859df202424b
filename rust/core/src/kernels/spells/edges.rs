//! The most that pairing can gain, found block by block.
//!
//! Two spells make a block of the table in which every unit of pairing gains the same. Along the
//! edges of blocks the best gain is piecewise linear, and only those pieces are kept. With whole
//! gains and durations, their slopes and intercepts are whole too.

use std::mem::swap;

use crate::corpus::{Seq, Symbol};
use crate::{Control, Result};

/// A line that holds from `start` to the start of the next piece, or to the end of the edge.
#[derive(Debug, Clone, Copy)]
struct Piece {
    start: f64,
    intercept: f64,
    slope: f64,
}

impl Piece {
    const fn flat(height: f64) -> Self {
        Self { start: 0.0, intercept: height, slope: 0.0 }
    }

    #[inline(always)]
    fn at(self, position: f64) -> f64 {
        self.intercept + self.slope * position
    }

    /// This line, from where it overtakes `other`, which must be between `earliest` and `latest`.
    #[inline(always)]
    fn overtaking(self, other: Self, earliest: f64, latest: f64) -> Self {
        let crossing = (other.intercept - self.intercept) / (self.slope - other.slope);
        Self { start: larger(smaller(crossing, latest), earliest), ..self }
    }
}

/// Unlike `f64::min`, a single instruction. It gives `b` if `a` is NaN.
#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The best gain along one side of a block. It never falls.
#[derive(Clone, Copy)]
struct Edge<'a> {
    pieces: &'a [Piece],
    length: f64,
}

/// Room that one pair leaves to the next.
#[derive(Default)]
pub struct Blocks {
    /// By spell of `y`.
    tops: Vec<Vec<Piece>>,
    left: Vec<Piece>,
    bottom: Vec<Piece>,
    right: Vec<Piece>,
}

impl Blocks {
    /// `gain` is what pairing one unit of two states saves, and is never negative.
    #[inline]
    pub fn best_gain(
        &mut self,
        x: &Seq,
        y: &Seq,
        gain: impl Fn(Symbol, Symbol) -> f64,
        control: &Control,
    ) -> Result<f64> {
        let Self { tops, left, bottom, right } = self;
        tops.resize_with(y.len().max(tops.len()), Vec::new);
        let tops = &mut tops[..y.len()];
        tops.iter_mut().for_each(reset);
        let mut best = 0.0;
        for (i, (&a, &height)) in x.symbols.iter().zip(x.durations).enumerate() {
            control.check()?;
            reset(left);
            for (j, (top, &width)) in tops.iter_mut().zip(y.durations).enumerate() {
                let gain = gain(a, y.symbols[j]);
                let above = Edge { pieces: top, length: width };
                let before = Edge { pieces: left, length: height };
                // No block lies below the last row, or right of the last column.
                let (last_row, last_column) = (i + 1 == x.len(), j + 1 == y.len());
                if !last_row || last_column {
                    opposite(above, before, gain, bottom);
                }
                if !last_column || last_row {
                    opposite(before, above, gain, right);
                }
                if last_row && last_column {
                    // The two differ by rounding alone; taking both keeps the result symmetric.
                    best = larger(last(bottom).at(width), last(right).at(height));
                }
                swap(top, bottom);
                swap(left, right);
            }
        }
        Ok(best)
    }
}

fn reset(pieces: &mut Vec<Piece>) {
    pieces.clear();
    pieces.push(Piece::flat(0.0));
}

#[inline(always)]
fn last(pieces: &[Piece]) -> Piece {
    pieces[pieces.len() - 1]
}

/// Makes `out` the edge that faces `top`, in a block whose other known edge is `side`.
#[inline(always)]
fn opposite(top: Edge, side: Edge, gain: f64, out: &mut Vec<Piece>) {
    out.clear();
    let mut out = Envelope { pieces: out, length: top.length };
    let reached = out.enter_from_side(side, gain);
    out.enter_from_top(top, side.length, gain, reached);
}

/// An edge in the making: the best of the paths that have been considered so far.
///
/// Paths are considered in the order in which they enter the block. Best paths need not cross, so
/// once a later one is ahead it stays ahead, and only the end of the list ever changes.
struct Envelope<'a> {
    pieces: &'a mut Vec<Piece>,
    length: f64,
}

impl Envelope<'_> {
    /// Adds the paths from `side`, far end first, and returns the best gain among them.
    #[inline(always)]
    fn enter_from_side(&mut self, side: Edge, gain: f64) -> f64 {
        let (mut best, mut start) = (Piece::flat(last(side.pieces).at(side.length)), 0.0);
        self.pieces.push(best);
        if gain == 0.0 {
            return best.intercept;
        }
        for piece in side.pieces.iter().rev() {
            let end = smaller(side.length - piece.start, self.length);
            let paired =
                Piece { start, intercept: piece.at(side.length), slope: gain - piece.slope };
            if paired.slope > 0.0 && paired.at(end) > best.intercept {
                self.push(paired.overtaking(best, start, end));
                best = Piece { start: end, ..Piece::flat(paired.at(end)) };
                self.push(best);
            }
            if end == self.length {
                break;
            }
            start = end;
        }
        best.intercept
    }

    /// Adds the paths from `top`, each of which can pair for as long as `depth`.
    #[inline(always)]
    fn enter_from_top(&mut self, top: Edge, depth: f64, gain: f64, reached: f64) {
        // Paths that enter below this cannot catch up with those from the side.
        let floor = Piece::flat(reached - gain * depth);
        let end_of = |at: usize| top.pieces.get(at + 1).map_or(top.length, |next| next.start);
        let mut at = 0;
        while top.pieces[at].at(end_of(at)) <= floor.intercept {
            at += 1;
            if at == top.pieces.len() {
                return;
            }
        }
        let mut piece = top.pieces[at].overtaking(floor, top.pieces[at].start, end_of(at));
        if top.pieces[at].slope == 0.0 {
            piece = top.pieces[at];
        }
        loop {
            if gain == 0.0 {
                self.push(piece);
            } else if piece.slope > gain {
                self.climb(piece, end_of(at), depth, gain);
            } else {
                let intercept = piece.intercept + (gain - piece.slope) * depth;
                self.push(Piece { start: piece.start + depth, intercept, ..piece });
            }
            at += 1;
            let Some(&next) = top.pieces.get(at) else { return };
            piece = next;
        }
    }

    /// Where the top rises faster than pairing gains, a path does best to stay on it to its `peak`.
    #[inline(always)]
    fn climb(&mut self, ramp: Piece, peak: f64, depth: f64, gain: f64) {
        let intercept = ramp.intercept + (ramp.slope - gain) * peak;
        let onward = Piece { start: peak, intercept, slope: gain };
        let beats = |piece: Piece, at: f64| smaller(ramp.at(at), onward.at(at)) >= piece.at(at);
        let (mut rival, mut end) = (last(self.pieces), smaller(ramp.start + depth, self.length));
        if end == self.length && !beats(rival, end) {
            return;
        }
        while rival.start > ramp.start && beats(rival, rival.start) {
            self.pieces.pop();
            (end, rival) = (rival.start, last(self.pieces));
        }
        let earliest = larger(rival.start, ramp.start);
        if peak >= end || (peak > earliest && ramp.at(peak) > rival.at(peak)) {
            self.push(ramp.overtaking(rival, earliest, smaller(peak, end)));
            self.push(onward);
        } else {
            self.push(onward.overtaking(rival, larger(earliest, peak), end));
        }
    }

    /// Leaves out what lies past the end, has no width, or only continues the last piece.
    #[inline(always)]
    fn push(&mut self, piece: Piece) {
        if piece.start >= self.length {
            return;
        }
        if piece.start <= last(self.pieces).start {
            self.pieces.pop();
        }
        if self.pieces.last().is_none_or(|last| last.slope != piece.slope) {
            self.pieces.push(piece);
        }
    }
}
