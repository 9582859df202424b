//! Arrays of state codes, each in the narrowest type that holds its alphabet.

use std::hash::Hash;

use super::{PURPOSE, reserve};
use crate::error::{Error, Result, try_with_capacity};

pub trait Code: Copy + Eq + Hash + Into<u32> {
    /// `code` must fit.
    fn narrow(code: u32) -> Self;

    fn index(self) -> usize {
        self.into() as usize
    }
}

macro_rules! code {
    ($($type:ty),*) => {$(
        impl Code for $type {
            fn narrow(code: u32) -> Self {
                code as Self
            }
        }
    )*};
}
code!(u8, u16, u32);

#[derive(Debug, Clone, PartialEq)]
pub enum Codes {
    U8(Vec<u8>),
    U16(Vec<u16>),
    U32(Vec<u32>),
}

impl Default for Codes {
    fn default() -> Self {
        Self::U8(Vec::new())
    }
}

impl Codes {
    /// Appends `code` so many `times`, moving to a wider type if it needs one.
    #[inline]
    pub fn push(&mut self, code: u32, times: usize) -> Result<()> {
        #[inline]
        fn append<C: Code>(codes: &mut Vec<C>, code: u32, times: usize) -> Result<()> {
            reserve(codes, times)?;
            match times {
                1 => codes.push(C::narrow(code)),
                _ => codes.resize(codes.len() + times, C::narrow(code)),
            }
            Ok(())
        }
        loop {
            let states = code as usize + 1;
            *self = match self {
                Self::U8(codes) if states <= 0x100 => return append(codes, code, times),
                Self::U16(codes) if states <= 0x1_0000 => return append(codes, code, times),
                Self::U32(codes) => return append(codes, code, times),
                Self::U8(codes) => Self::collect(codes.iter().map(|&code| code.into()), states)?,
                Self::U16(codes) => Self::collect(codes.iter().map(|&code| code.into()), states)?,
            };
        }
    }

    /// Gathers codes that are all below `states`.
    pub fn collect(codes: impl ExactSizeIterator<Item = u32>, states: usize) -> Result<Self> {
        fn narrowed<C: Code>(codes: impl ExactSizeIterator<Item = u32>) -> Result<Vec<C>> {
            let mut narrow = try_with_capacity(codes.len(), PURPOSE)?;
            narrow.extend(codes.map(C::narrow));
            Ok(narrow)
        }
        Ok(match states {
            ..=0x100 => Self::U8(narrowed(codes)?),
            0x101..=0x1_0000 => Self::U16(narrowed(codes)?),
            _ => Self::U32(narrowed(codes)?),
        })
    }
}

/// Replaces each code by its entry in `table`, for an alphabet of `states`.
pub fn recode<C: Code>(codes: &[C], table: &[u32], states: usize) -> Result<Codes> {
    let table = covering(table.to_vec(), codes, 0)?;
    // A table of known length spares bytes their bounds checks.
    if let (1, Some(table)) = (size_of::<C>(), table.first_chunk::<256>()) {
        return Codes::collect(codes.iter().map(|code| table[code.index()]), states);
    }
    Codes::collect(codes.iter().map(|code| table[code.index()]), states)
}

/// Which of the codes below `states` occur.
pub fn used<C: Code>(codes: &[C], states: usize) -> Result<Vec<bool>> {
    let mut seen = covering(vec![false; states], codes, false)?;
    for chunk in codes.chunks(1 << 14) {
        chunk.iter().for_each(|code| seen[code.index()] = true);
        if states <= 1 << 10 && seen[..states].iter().all(|&seen| seen) {
            break;
        }
    }
    seen.truncate(states);
    Ok(seen)
}

/// `table`, checked to have an entry for each of `codes`. For bytes, padding is the cheaper way.
fn covering<C: Code, T: Clone>(mut table: Vec<T>, codes: &[C], pad: T) -> Result<Vec<T>> {
    if size_of::<C>() == 1 {
        table.resize(table.len().max(256), pad);
    } else if codes.iter().map(|code| code.index()).max() >= Some(table.len()) {
        return Err(Error::Invalid("a code lies outside the alphabet".into()));
    }
    Ok(table)
}
