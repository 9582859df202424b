//! Strings as sequences of characters.

use super::PURPOSE;
use super::codes::{Codes, recode};
use crate::error::{Error, Result, try_with_capacity};

/// Strings laid end to end.
pub struct Texts {
    joined: String,
    ends: Vec<i64>,
}

pub struct EncodedTexts {
    pub codes: Codes,
    pub offsets: Vec<i64>,
    /// The characters that occur, in ascending order.
    pub alphabet: String,
}

impl Texts {
    pub fn with_capacity(strings: usize) -> Self {
        let mut ends = Vec::with_capacity(strings + 1);
        ends.push(0);
        Self { joined: String::with_capacity(strings * 8), ends }
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        self.joined.try_reserve(text.len()).map_err(|_| Error::Memory {
            purpose: PURPOSE,
            bytes: (self.joined.len() + text.len()) as f64,
        })?;
        self.joined.push_str(text);
        self.ends.push(self.joined.len() as i64);
        Ok(())
    }

    pub fn encode(self) -> Result<EncodedTexts> {
        let Self { joined, ends: mut offsets } = self;
        if joined.is_ascii() {
            let mut seen = [false; 256];
            joined.bytes().for_each(|byte| seen[usize::from(byte)] = true);
            let (table, alphabet) = ranks(&seen[..128]);
            let codes = recode(joined.as_bytes(), &table, alphabet.len())?;
            return Ok(EncodedTexts { codes, offsets, alphabet });
        }
        let mut points = try_with_capacity(joined.len(), PURPOSE)?;
        let mut start = 0;
        for offset in &mut offsets[1..] {
            let end = *offset as usize;
            points.extend(joined[start..end].chars().map(u32::from));
            (start, *offset) = (end, points.len() as i64);
        }
        let mut seen = vec![false; points.iter().max().map_or(0, |&top| top as usize + 1)];
        points.iter().for_each(|&point| seen[point as usize] = true);
        let (table, alphabet) = ranks(&seen);
        let codes = points.iter().map(|&point| table[point as usize]);
        let codes = Codes::collect(codes, alphabet.chars().count())?;
        Ok(EncodedTexts { codes, offsets, alphabet })
    }
}

/// The rank of each seen code point, and those characters in order.
fn ranks(seen: &[bool]) -> (Vec<u32>, String) {
    let mut table = vec![0; seen.len()];
    let mut alphabet = String::new();
    let points = (0..).zip(seen).filter(|&(_, &seen)| seen).map(|(point, _)| point);
    for (rank, character) in (0..).zip(points.filter_map(char::from_u32)) {
        table[character as usize] = rank;
        alphabet.push(character);
    }
    (table, alphabet)
}
