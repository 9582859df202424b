//! Gillespie simulation of the indel process.
//!
//! Inserted residues are interchangeable, so a sequence is a list of *slots*: for each ancestral
//! residue, how many inserted ones precede it and whether it survives. A Fenwick tree over the
//! slots finds a position in logarithmic time.

use rand::{Rng, RngCore, SeedableRng};
use rand_distr::Exp1;
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

use super::{DELETE, INSERT, MATCH, Process};
use crate::error::{try_filled, try_with_capacity};
use crate::{Control, Error, Result};

const MOST_EVENTS: f64 = 1e11;
const MOST_RESIDUES: f64 = 1e15;
const PURPOSE: &str = "the simulation";

#[derive(Debug, Clone, Copy)]
pub struct Experiment {
    pub process: Process,
    pub time: f64,
    /// The ancestor's length.
    pub length: usize,
    pub replicates: usize,
    pub seed: u64,
}

/// Numbers of gaps, of insertion events and of deletion events.
pub type Tally = [u64; 3];

/// Tallies gaps by `[deleted][inserted]`, each below `width`; one more entry holds the longer ones.
///
/// The sequence is a ring, since ends would hide long gaps.
pub fn gaps(experiment: Experiment, width: usize, control: &Control) -> Result<Vec<Tally>> {
    experiment.afford(control)?;
    let cells = width.saturating_mul(width).saturating_add(1);
    let tables = control.for_each(
        experiment.replicates,
        || try_filled([0; 3], cells, PURPOSE),
        |table, replicate| {
            let table = table.as_mut().map_err(|error| error.clone())?;
            let slots = experiment.evolve(replicate, Shape::Ring, control)?;
            let start = slots.iter().rposition(|slot| slot.survives).map_or(0, |last| last + 1);
            let (mut deleted, mut inserted, mut tally) = (0, 0, [1, 0, 0]);
            for slot in slots[start..].iter().chain(&slots[..start]) {
                inserted += slot.inserted as usize;
                tally = sum(tally, [0, slot.insertions, slot.deletions]);
                if slot.survives {
                    let inside = deleted < width && inserted < width;
                    let cell = if inside { deleted * width + inserted } else { cells - 1 };
                    table[cell] = sum(table[cell], tally);
                    (deleted, inserted, tally) = (0, 0, [1, 0, 0]);
                } else {
                    deleted += 1;
                }
            }
            // With no survivor the ring has events but no gap.
            table[cells - 1] = sum(table[cells - 1], [0, tally[1], tally[2]]);
            Ok(())
        },
    )?;
    let mut total = try_filled([0; 3], cells, PURPOSE)?;
    for table in tables {
        total.iter_mut().zip(table?).for_each(|(total, tally)| *total = sum(*total, tally));
    }
    Ok(total)
}

/// The true alignment of a linear ancestor with its descendant.
#[derive(Debug, PartialEq)]
pub struct History {
    pub columns: Vec<u8>,
    pub insertions: u64,
    pub deletions: u64,
}

pub fn histories(experiment: Experiment, control: &Control) -> Result<Vec<History>> {
    experiment.afford(control)?;
    try_with_capacity::<History>(experiment.replicates, PURPOSE)?;
    control.map(0..experiment.replicates, |replicate| {
        let slots = experiment.evolve(replicate, Shape::Line, control)?;
        let total = |count: fn(&Slot) -> u64| slots.iter().map(count).sum::<u64>();
        let mut columns = try_with_capacity(total(|slot| slot.inserted + 1) as usize, PURPOSE)?;
        for slot in &slots {
            columns.extend(std::iter::repeat_n(INSERT as u8, slot.inserted as usize));
            columns.push(if slot.survives { MATCH } else { DELETE } as u8);
        }
        columns.pop();
        Ok(History {
            columns,
            insertions: total(|slot| slot.insertions),
            deletions: total(|slot| slot.deletions),
        })
    })
}

fn sum(a: Tally, b: Tally) -> Tally {
    std::array::from_fn(|index| a[index] + b[index])
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Ring,
    /// Has one more slot, with no ancestral residue, for insertions at the right end.
    Line,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    inserted: u64,
    survives: bool,
    insertions: u64,
    deletions: u64,
}

impl Experiment {
    fn afford(&self, control: &Control) -> Result<()> {
        let Process { lam, mu, .. } = self.process;
        let growth = (self.process.gain() - self.process.loss()) * self.time;
        let links =
            (self.length as f64 + 1.0) * if growth == 0.0 { 1.0 } else { growth.exp_m1() / growth };
        let events = ((lam + mu) * links + lam) * self.time * self.replicates as f64;
        let residues = (self.length as f64 + 1.0 / (1.0 - self.process.x)) * growth.exp();
        if events > MOST_EVENTS || residues > MOST_RESIDUES {
            return Err(Error::Invalid(format!(
                "the simulation would have about {events:.0e} events and end with {residues:.0e} residues; \
                 lower t, the length or the number of sequences"
            )));
        }
        control.expect(self.replicates as u64);
        Ok(())
    }

    /// Each replicate has a stream of its own, so threads cannot change the result.
    fn evolve(&self, replicate: usize, shape: Shape, control: &Control) -> Result<Vec<Slot>> {
        let stream = SplitMix64::seed_from_u64(self.seed).next_u64() ^ replicate as u64;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(stream);
        let Process { lam, mu, x, y } = self.process;
        let (insertion_scale, deletion_scale) = (-x.ln().recip(), -y.ln().recip());
        let mut sequence = Sequence::new(self.length, shape)?;
        let mut clock = 0.0;
        loop {
            control.check()?;
            let links = sequence.length + u64::from(shape == Shape::Line);
            let inserting = lam * links as f64;
            let rate = inserting + mu * sequence.length as f64;
            clock += random.sample::<f64, _>(Exp1) / rate;
            if rate == 0.0 || clock >= self.time {
                control.advance(1);
                return Ok(sequence.slots);
            }
            // The whole part of an exponential is geometric.
            let size: f64 = random.sample(Exp1);
            if random.random::<f64>() * rate < inserting {
                sequence.insert(random.random_range(0..links), 1 + (size * insertion_scale) as u64);
            } else {
                sequence.delete(
                    random.random_range(0..sequence.length),
                    1 + (size * deletion_scale) as u64,
                );
            }
        }
    }
}

struct Sequence {
    shape: Shape,
    slots: Vec<Slot>,
    /// Partial sums of the slots' residues, from index 1, padded to a power of two.
    tree: Vec<u64>,
    length: u64,
}

impl Sequence {
    fn new(length: usize, shape: Shape) -> Result<Self> {
        let count = length + usize::from(shape == Shape::Line);
        let mut slots = try_filled(Slot::default(), count, PURPOSE)?;
        slots[..length].iter_mut().for_each(|slot| slot.survives = true);
        let mut tree = try_filled(0, count.next_power_of_two(), PURPOSE)?;
        for (index, sum) in tree.iter_mut().enumerate().skip(1) {
            *sum = (index.min(length) - (index & (index - 1)).min(length)) as u64;
        }
        Ok(Self { shape, slots, tree, length: length as u64 })
    }

    /// The slot that holds `position`, and how far into it that is.
    fn find(&self, mut position: u64) -> (usize, u64) {
        let (mut slot, mut step) = (0, self.tree.len() / 2);
        while step > 0 {
            let before = self.tree[slot + step];
            (slot, position) = std::hint::select_unpredictable(
                before <= position,
                (slot + step, position.wrapping_sub(before)),
                (slot, position),
            );
            step /= 2;
        }
        (slot.min(self.slots.len() - 1), position)
    }

    fn resize(&mut self, slot: usize, change: i64) {
        self.length = self.length.wrapping_add_signed(change);
        let mut index = slot + 1;
        while let Some(sum) = self.tree.get_mut(index) {
            *sum = sum.wrapping_add_signed(change);
            index += index & index.wrapping_neg();
        }
    }

    fn insert(&mut self, link: u64, count: u64) {
        let (slot, _) = self.find(link);
        self.slots[slot].inserted += count;
        self.slots[slot].insertions += 1;
        self.resize(slot, count as i64);
    }

    fn delete(&mut self, mut position: u64, mut count: u64) {
        let (mut index, mut offset) = self.find(position);
        self.slots[index].deletions += 1;
        loop {
            let slot = &mut self.slots[index];
            let inserted = count.min(slot.inserted - offset);
            let ancestral = slot.survives && count > inserted;
            slot.inserted -= inserted;
            slot.survives &= !ancestral;
            let removed = inserted + u64::from(ancestral);
            self.resize(index, -(removed as i64));
            count -= removed;
            if position == self.length && self.shape == Shape::Ring {
                position = 0;
            }
            if count == 0 || position == self.length {
                return;
            }
            (index, offset) = match self.slots.get(index + 1) {
                Some(next) if next.survives => (index + 1, 0),
                _ => self.find(position),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_follow_a_plain_list_of_residues() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for trial in 0..400 {
            let shape = if trial % 2 == 0 { Shape::Ring } else { Shape::Line };
            let length = random.random_range(1..40);
            let mut sequence = Sequence::new(length, shape).unwrap();
            let mut plain: Vec<Option<usize>> = (0..length).map(Some).collect();
            for _ in 0..30 {
                let count = random.random_range(1..6);
                let links = plain.len() + usize::from(shape == Shape::Line);
                if links == 0 {
                    break;
                }
                let at = random.random_range(0..links);
                if at == plain.len() || random.random() {
                    sequence.insert(at as u64, count as u64);
                    plain.splice(at..at, vec![None; count]);
                } else {
                    sequence.delete(at as u64, count as u64);
                    let left = count - plain.drain(at..plain.len().min(at + count)).count();
                    if shape == Shape::Ring {
                        plain.drain(..left.min(plain.len()));
                    }
                }
                let spelt = sequence.slots.iter().enumerate().flat_map(|(label, slot)| {
                    std::iter::repeat_n(None, slot.inserted as usize)
                        .chain(slot.survives.then_some(Some(label)))
                });
                assert_eq!(spelt.collect::<Vec<_>>(), plain);
            }
        }
    }
}
