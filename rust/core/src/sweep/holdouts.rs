//! The indel cost from which OM is Hamming for every pair, and the pairs that need it.
//!
//! The vector kernels screen each tile at an indel cost just below the highest threshold so far. Only
//! the few pairs that still beat Hamming there have their exact threshold found.

use super::clearly_below;
use super::curve::Curves;
use super::scorer::Source;
use crate::costs::{Costs, Table};
use crate::driver::{Job, Tile};
use crate::measures::{Edit, Hamming};
use crate::simd::Level;
use crate::{Control, Result};

/// The most pairs that are reported; those with the lowest rows are kept.
pub const MOST_PAIRS: usize = 100;

/// Screening costs keep this many binary digits, so that they stay on a coarse grid.
const SCREEN_DIGITS: u32 = 6;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Holdouts {
    pub hamming_from: f64,
    /// Rows and columns, in order. Each stands for its duplicates too.
    pub pairs: Vec<(usize, usize)>,
}

impl Holdouts {
    pub fn merge(&mut self, other: Self) {
        if clearly_below(self.hamming_from, other.hamming_from) {
            *self = other;
        } else if !clearly_below(other.hamming_from, self.hamming_from) {
            self.hamming_from = self.hamming_from.max(other.hamming_from);
            self.pairs.extend(other.pairs);
            self.pairs.sort_unstable();
            self.pairs.dedup();
            self.pairs.truncate(MOST_PAIRS);
        }
    }

    /// A round number below the threshold, and below all that tie with it.
    fn screen(&self) -> f64 {
        let below = self.hamming_from * (1.0 - 1e-9);
        f64::from_bits(below.to_bits() & !0 << (f64::MANTISSA_DIGITS - SCREEN_DIGITS))
    }
}

/// For sequences of one length in whole steps, under finite symmetric `costs`.
pub fn holdouts(job: Job, costs: &Table<f64>, level: Level, control: &Control) -> Result<Holdouts> {
    let (source, curves, hamming) =
        (Source::new(job, level), Curves::new(costs), Hamming::new(costs));
    let om = |indel| Costs::with_indel(costs.clone(), indel).map(|costs| Edit::new(&costs));
    let (typical, hamming) = (om(costs.largest())?, source.scorer(&hamming)?);

    let visit = |found: &mut Holdouts, tile: &Tile| {
        let ceilings = hamming.score(tile)?;
        'screening: loop {
            let screen = found.screen();
            let distances = source.scorer(&om(screen)?)?.score(tile)?;
            let saving = |at: usize| ceilings[at] - distances[at];
            let mut suspects: Vec<usize> = (0..ceilings.len())
                .filter(|&at| clearly_below(distances[at], ceilings[at]))
                .collect();
            // The pair that saves most is the likeliest to raise the screen for the others.
            if let Some(best) = (0..suspects.len())
                .max_by(|&a, &b| saving(suspects[a]).total_cmp(&saving(suspects[b])))
            {
                suspects.swap(0, best);
            }
            for at in suspects {
                let (query, target) = (at / tile.targets.len(), at % tile.targets.len());
                let (x, y) = (tile.queries[query].expanded()?, tile.targets[target].expanded()?);
                if let Some(hamming_from) = curves.hamming_from(&x, &y, screen, control)? {
                    found.merge(Holdouts { hamming_from, pairs: vec![tile.pair(query, target)] });
                }
                if found.screen() > screen {
                    continue 'screening;
                }
            }
            return Ok(());
        }
    };
    let by_thread = source.scorer(&typical)?.schedule().run(control, Holdouts::default, visit)?;
    let mut all = Holdouts::default();
    by_thread.into_iter().for_each(|found| all.merge(found));
    Ok(all)
}
