//! The exact distribution of the gap between two matches, from its own differential equation.

mod convolve;
mod panel;
mod radau;
mod row;

use self::panel::Panel;
use self::radau::{Curve, NODES, RULE, dot};
use super::Process;
use crate::error::{try_filled, try_with_capacity};
use crate::{Control, Error, Result};

/// Multiplications a second on an AVX2 core; it turns work into a time that users can judge.
const SPEED: f64 = 3e10;
const MOST_BYTES: f64 = 4e9;
/// A panel ends within this multiple of the first time asked of it, where values may be far smaller.
const REACH: f64 = 8.0;
/// No accuracy is claimed below this probability.
const FLOOR: f64 = 1e-120;

/// What is recorded of the histories that lead to a gap. Each record is a *layer* of the solution.
#[derive(Debug, Clone, Copy)]
pub enum Tags {
    /// One layer: the probability.
    None,
    /// Layer `k` is the probability of arising by exactly `k` events, up to this many.
    EventCount(usize),
    /// The probability, then its products with the four expectations below.
    Statistics,
}

impl Tags {
    const INSERTIONS: usize = 1;
    const DELETIONS: usize = 2;
    const INSERTED: usize = 3;
    const EXPOSURE: usize = 4;

    pub fn layers(self) -> usize {
        match self {
            Self::None => 1,
            Self::EventCount(most) => most + 1,
            Self::Statistics => 5,
        }
    }

    /// The layers that are probabilities, to which the tolerance applies.
    fn checked_layers(self) -> usize {
        if let Self::Statistics = self { 1 } else { self.layers() }
    }

    fn merging_layers(self) -> usize {
        if let Self::EventCount(most) = self { most } else { self.layers() }
    }

    /// The layers of two gaps whose joint history belongs to `layer`.
    fn factors(self, layer: usize) -> Vec<(usize, usize)> {
        match self {
            Self::Statistics if layer > 0 => vec![(0, layer), (layer, 0)],
            _ => (0..=layer).map(|first| (first, layer - first)).collect(),
        }
    }

    /// The work of a merge, in squarings of one layer. Histories of under two events cost little.
    fn squarings(self) -> f64 {
        match self {
            Self::None => 1.0,
            Self::EventCount(most) => (most as f64 - 3.0).max(1.0).powi(2) / 2.0,
            Self::Statistics => 9.0,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Query {
    pub time: f64,
    pub deleted: usize,
    pub inserted: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub tags: Tags,
    /// The error allowed in any gap, as a share of the likeliest gap's probability.
    pub absolute: f64,
    /// The error allowed as a share of the gap's own probability, where that is more.
    pub relative: f64,
    pub max_seconds: f64,
}

impl Settings {
    fn allowed(&self, value: f64, likeliest: f64) -> f64 {
        (self.absolute * likeliest).max(self.relative * value.abs()).max(FLOOR)
    }
}

/// The layers of every query, `[query][layer]`.
///
/// A gap can grow beyond the longest one asked for and shrink again, so the equation is solved
/// with a margin of longer gaps, which widens until the answers stand still.
pub fn solve(
    process: Process,
    queries: &[Query],
    settings: Settings,
    control: &Control,
) -> Result<Vec<f64>> {
    let Some(problem) = Problem::new(process, queries, settings)? else { return Ok(Vec::new()) };
    let layers = settings.tags.layers();
    let widen = |margin: f64| (1.4 * margin).ceil();
    let mut margin = problem.first_margin();
    problem.afford(widen(margin))?;
    let mut narrow = problem.integrate(margin as usize, control)?;
    loop {
        margin = widen(margin);
        problem.afford(margin)?;
        let wide = problem.integrate(margin as usize, control)?;
        let settled = (0..queries.len()).all(|query| {
            (query * layers..query * layers + settings.tags.checked_layers()).all(|at| {
                let allowed = settings.allowed(wide.values[at], wide.likeliest[query]);
                (wide.values[at] - narrow.values[at]).abs() <= allowed
            })
        });
        if settled {
            return Ok(wide.values);
        }
        narrow = wide;
    }
}

fn rough(value: f64) -> String {
    if (1.0..1e6).contains(&value) { format!("{value:.0}") } else { format!("{value:.0e}") }
}

struct Problem<'a> {
    process: Process,
    settings: Settings,
    queries: &'a [Query],
    by_time: Vec<usize>,
    horizon: f64,
    /// For each number of deletions, how many numbers of insertions the queries depend on.
    widths: Vec<usize>,
}

struct Answers {
    values: Vec<f64>,
    likeliest: Vec<f64>,
}

/// The solution at one time, `[deleted][layer][inserted]`.
type State = Vec<Vec<Vec<f64>>>;

impl<'a> Problem<'a> {
    fn new(process: Process, queries: &'a [Query], settings: Settings) -> Result<Option<Self>> {
        let Some(most_deleted) = queries.iter().map(|query| query.deleted).max() else {
            return Ok(None);
        };
        let mut widths = try_filled(0, most_deleted.saturating_add(1), "the gap equation")?;
        for query in queries {
            widths[query.deleted] = widths[query.deleted].max(query.inserted + 1);
        }
        for deleted in (0..most_deleted).rev() {
            widths[deleted] = widths[deleted].max(widths[deleted + 1]);
        }
        let mut by_time = try_with_capacity(queries.len(), "the gap equation")?;
        by_time.extend(0..queries.len());
        by_time.sort_by(|&a, &b| queries[a].time.total_cmp(&queries[b].time));
        let horizon = queries[by_time[queries.len() - 1]].time;
        Ok(Some(Self { process, settings, queries, by_time, horizon, widths }))
    }

    /// Growing by one more residue and losing it again has about a constant probability.
    fn first_margin(&self) -> f64 {
        let Process { lam, mu, x, y } = self.process;
        let further =
            |extend: f64, rate: f64| 1.0 - (1.0 - extend) / (1.0 + rate * self.horizon / 2.0);
        let round_trip = further(x, self.process.gain()) * further(y, self.process.loss());
        let tolerance = self.settings.absolute.max(self.settings.relative);
        if lam == 0.0 || mu == 0.0 {
            1.0
        } else {
            (tolerance.ln() / round_trip.ln()).abs().ceil().max(4.0)
        }
    }

    /// The time over which the likely gaps change.
    fn first_span(&self) -> f64 {
        1.0 / (self.process.gain() + self.process.loss())
    }

    fn afford(&self, margin: f64) -> Result<()> {
        let tags = self.settings.tags;
        let (mut work, mut cells) = (0.0, 0.0);
        for (deleted, &width) in self.widths.iter().enumerate() {
            let width = width as f64 + margin;
            work += tags.squarings() * deleted as f64 * width * (width / 4.0 + 8.0);
            cells += tags.layers() as f64 * width;
        }
        let longest = self.widths[0] as f64 + margin;
        let panels = 1.0 + self.horizon / self.first_span() / 2.0;
        let seconds = 2.0 * panels * NODES as f64 * (work + 200.0 * cells + 5e3 * longest) / SPEED;
        let bytes = size_of::<Curve>() as f64 * (2.0 * cells + 50.0 * longest)
            + 16.0 * self.queries.len() as f64 * tags.layers() as f64;
        let cost = if seconds > self.settings.max_seconds {
            format!(
                "take about {} seconds (max_seconds is {})",
                rough(seconds),
                self.settings.max_seconds
            )
        } else if bytes > MOST_BYTES {
            format!("need {:.0} GB of memory", bytes / 1e9)
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!(
            "the gap equation would {cost}, as it has to follow gaps of up to {} deleted and {} \
             inserted residues at this t; ask for shorter gaps or times, or use H20 or a simulation",
            self.widths.len() - 1,
            rough(longest),
        )))
    }

    fn integrate(&self, margin: usize, control: &Control) -> Result<Answers> {
        const TICKS: f64 = 1e6;
        let layers = self.settings.tags.layers();
        let mut answers = Answers {
            values: try_filled(0.0, self.queries.len() * layers, "the table of gaps")?,
            likeliest: try_filled(1.0, self.queries.len(), "the table of gaps")?,
        };
        let mut state: State =
            self.widths.iter().map(|width| vec![vec![0.0; width + margin]; layers]).collect();
        state[0][0][0] = 1.0;
        let (at_start, mut waiting) = self.split(&self.by_time, 0.0);
        for &index in at_start {
            let Query { deleted, inserted, .. } = self.queries[index];
            answers.values[index * layers] = state[deleted][0][inserted];
        }
        control.expect(TICKS as u64);
        let (mut now, mut span) = (0.0, self.first_span());
        while let Some(&next) = waiting.first() {
            let mut end = (now + span).min(REACH * self.queries[next].time);
            if end + 0.1 * span > self.horizon && REACH * self.queries[next].time > self.horizon {
                end = self.horizon;
            }
            if end <= now {
                return Err(Error::Invalid(
                    "the gap equation cannot be solved to this tolerance".into(),
                ));
            }
            let (due, later) = self.split(waiting, end);
            let excess = self.cross(&mut state, (now, end), due, &mut answers, control)?;
            span = (end - now) * (0.85 * excess.powf(-1.0 / (NODES - 1) as f64)).clamp(0.2, 4.0);
            if excess <= 1.0 {
                control.advance((TICKS * (end - now) / self.horizon) as u64);
                (now, waiting) = (end, later);
            }
        }
        Ok(answers)
    }

    /// Splits queries, in order of time, into those up to `time` and those after it.
    fn split<'q>(&self, indices: &'q [usize], time: f64) -> (&'q [usize], &'q [usize]) {
        indices.split_at(indices.partition_point(|&index| self.queries[index].time <= time))
    }

    /// Returns the largest error as a multiple of that allowed. `state` moves on unless it is over 1.
    fn cross(
        &self,
        state: &mut State,
        (now, end): (f64, f64),
        due: &[usize],
        answers: &mut Answers,
        control: &Control,
    ) -> Result<f64> {
        let Settings { tags, .. } = self.settings;
        let checked = state.iter().flat_map(|row| &row[..tags.checked_layers()]);
        let likeliest = checked.flatten().copied().fold(0.0, f64::max);
        let mut due_in_row = vec![Vec::new(); state.len()];
        due.iter().for_each(|&index| due_in_row[self.queries[index].deleted].push(index));

        let mut panel = Panel::new(self.process, tags, end - now, state[0][0].len(), control)?;
        let mut next = Vec::with_capacity(state.len());
        let mut excess = 0.0f64;
        for ((start, &width), due) in state.iter().zip(&self.widths).zip(due_in_row) {
            let rows = panel.next_row(start)?;
            for curve in rows[..tags.checked_layers()].iter().flat_map(|row| &row[..width]) {
                let size = curve[0].max(curve[NODES - 1]);
                excess = excess.max(RULE.error(curve) / self.settings.allowed(size, likeliest));
            }
            if excess > 1.0 {
                // Later rows are no smoother, so aim lower than this one asks.
                return Ok(4.0 * excess);
            }
            for together in due.chunk_by(|&a, &b| self.queries[a].time == self.queries[b].time) {
                let sampler = RULE.sampler((self.queries[together[0]].time - now) / (end - now));
                for &index in together {
                    answers.likeliest[index] = likeliest;
                    for (value, row) in answers.values[index * rows.len()..].iter_mut().zip(&rows) {
                        *value = dot(&sampler, &row[self.queries[index].inserted]).max(0.0);
                    }
                }
            }
            next.push(
                rows.iter().map(|row| row.iter().map(|curve| curve[NODES - 1]).collect()).collect(),
            );
        }
        *state = next;
        Ok(excess)
    }
}
