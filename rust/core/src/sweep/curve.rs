//! The exact curve of one pair.

use super::clearly_below;
use crate::corpus::Symbol;
use crate::costs::Table;
use crate::scale::Scale;
use crate::{Control, Result};

/// A stretch of the curve, on which the distance is `substitutions + indels·g` from `g = start` on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub start: f64,
    pub substitutions: f64,
    pub indels: usize,
}

/// An alignment's scaled substitution total and its number of indels.
#[derive(Debug, Clone, Copy)]
struct Line {
    substitutions: f64,
    indels: f64,
}

/// A scaled indel cost as a fraction, which keeps comparisons exact for whole costs.
#[derive(Debug, Clone, Copy)]
struct Indel {
    numerator: f64,
    denominator: f64,
}

impl Indel {
    /// The cost of `line`, times the denominator.
    #[inline]
    fn price(self, line: Line) -> f64 {
        self.denominator * line.substitutions + self.numerator * line.indels
    }

    fn where_equal(steep: Line, flat: Line) -> Self {
        let numerator = flat.substitutions - steep.substitutions;
        Self { numerator, denominator: steep.indels - flat.indels }
    }
}

pub struct Curves {
    /// Scaled by `factor`.
    costs: Table<f64>,
    factor: f64,
}

impl Curves {
    pub fn new(costs: &Table<f64>) -> Self {
        let scale = Scale::exact(costs.values());
        Self { costs: costs.map(|cost| scale.apply(cost)), factor: scale.factor }
    }

    /// The whole curve, by Eisner and Severance's (1976) method: where two known lines cross, either
    /// a third lies lower or the curve bends.
    pub fn segments(&self, x: &[Symbol], y: &[Symbol], control: &Control) -> Result<Vec<Segment>> {
        let steps = x.len() + y.len();
        let dearest = self.costs.values().filter(|cost| cost.is_finite()).fold(1.0, f64::max);
        let prohibitive = Indel { numerator: dearest * (steps + 1) as f64, denominator: 1.0 };
        let mut flatter = vec![self.lowest(x, y, prohibitive, steps, control)?];
        let mut current = Line { substitutions: 0.0, indels: steps as f64 };
        let mut segments = vec![self.segment(0.0, current)];
        while let Some(&next) = flatter.last().filter(|next| next.indels < current.indels) {
            let crossing = Indel::where_equal(current, next);
            let lowest = self.lowest(x, y, crossing, steps, control)?;
            if clearly_below(crossing.price(lowest), crossing.price(next)) {
                flatter.push(lowest);
                continue;
            }
            // A line that only touches the curve at a bend has no stretch of its own.
            let mut start = self.unscaled(crossing);
            if let Some(touching) = segments.pop_if(|last| !clearly_below(last.start, start)) {
                start = touching.start;
            }
            segments.push(self.segment(start, next));
            current = next;
            flatter.pop();
        }
        Ok(segments)
    }

    /// The least indel cost from which a pair of one length is at its Hamming distance, if that is
    /// above `floor`. Each round moves to where the lowest line reaches the Hamming distance.
    pub fn hamming_from(
        &self,
        x: &[Symbol],
        y: &[Symbol],
        floor: f64,
        control: &Control,
    ) -> Result<Option<f64>> {
        let substitutions = x.iter().zip(y).map(|(&a, &b)| self.costs.get(a, b)).sum();
        let hamming = Line { substitutions, indels: 0.0 };
        let mut indel = Indel { numerator: floor * self.factor, denominator: 1.0 };
        let mut threshold = None;
        loop {
            // Straying further from the diagonal costs more in indels than Hamming does in all.
            let reach = (indel.price(hamming) / (2.0 * indel.numerator)) as usize;
            let lowest = self.lowest(x, y, indel, reach.min(x.len()), control)?;
            if !clearly_below(indel.price(lowest), indel.price(hamming)) {
                return Ok(threshold);
            }
            indel = Indel::where_equal(lowest, hamming);
            threshold = Some(self.unscaled(indel));
        }
    }

    /// The line of an optimal alignment, among those within `reach` of the main diagonal.
    fn lowest(
        &self,
        x: &[Symbol],
        y: &[Symbol],
        indel: Indel,
        reach: usize,
        control: &Control,
    ) -> Result<Line> {
        let gaps = |count: usize| Line { substitutions: 0.0, indels: count as f64 };
        let cheaper = |a: Line, b: Line| if indel.price(b) < indel.price(a) { b } else { a };
        // A cell just outside the band holds a dearer alignment of the same prefixes: all gaps.
        let mut row: Vec<Line> = (0..=y.len()).map(gaps).collect();
        for (i, &a) in (1_usize..).zip(x) {
            control.check()?;
            let (first, last) = (i.saturating_sub(reach).max(1), y.len().min(i + reach));
            let mut diagonal = std::mem::replace(&mut row[first - 1], gaps(i + first - 1));
            for j in first..=last {
                let substitutions = diagonal.substitutions + self.costs.get(a, y[j - 1]);
                let mut gap = cheaper(row[j], row[j - 1]);
                gap.indels += 1.0;
                let best = cheaper(Line { substitutions, ..diagonal }, gap);
                diagonal = std::mem::replace(&mut row[j], best);
            }
            if let Some(outside) = row.get_mut(last + 1) {
                *outside = gaps(i + last + 1);
            }
        }
        Ok(row[y.len()])
    }

    fn unscaled(&self, indel: Indel) -> f64 {
        indel.numerator / (indel.denominator * self.factor)
    }

    fn segment(&self, start: f64, line: Line) -> Segment {
        let substitutions = line.substitutions / self.factor;
        Segment { start, substitutions, indels: line.indels as usize }
    }
}
