//! The distinct sequences of a corpus, with the rows that hold each.

use foldhash::{HashMap, HashMapExt};

use crate::corpus::{Corpus, Seq};

/// Distinct sequences are numbered in order of first appearance.
pub struct Distinct<'a> {
    corpus: &'a Corpus,
    /// The rows of sequence `i` are `rows[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl<'a> Distinct<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let mut numbers = HashMap::with_capacity(corpus.len());
        let mut ends = Vec::new();
        let number_of = |seq| {
            let number = *numbers.entry(seq).or_insert(ends.len());
            ends.resize(ends.len().max(number + 1), 0);
            ends[number] += 1;
            number
        };
        let by_row: Vec<usize> = corpus.iter().map(number_of).collect();
        let mut total = 0;
        for end in &mut ends {
            total += *end;
            *end = total;
        }
        // Filling from the back turns each end into a start.
        let (mut starts, mut rows) = (ends, vec![0; corpus.len()]);
        for (row, &number) in by_row.iter().enumerate().rev() {
            starts[number] -= 1;
            rows[starts[number] as usize] = row as u32;
        }
        starts.push(total);
        Self { corpus, starts, rows }
    }

    /// Takes every row as distinct, where finding the duplicates would cost more than scoring them.
    pub fn assumed(corpus: &'a Corpus) -> Self {
        let count = corpus.len() as u32;
        Self { corpus, starts: (0..=count).collect(), rows: (0..count).collect() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn seq(&self, number: u32) -> Seq<'a> {
        self.corpus.get(self.rows(number)[0] as usize)
    }

    /// In rising order.
    #[inline(always)]
    pub fn rows(&self, number: u32) -> &[u32] {
        let number = number as usize;
        &self.rows[self.starts[number] as usize..self.starts[number + 1] as usize]
    }
}
