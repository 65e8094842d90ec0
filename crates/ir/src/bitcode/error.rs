//! Why bitcode could not be read, and who wrote it.

use std::fmt;
use std::ops::RangeInclusive;

use crate::findings::{Finding, Rule};

/// The releases whose every record is known.
const KNOWN_RELEASES: RangeInclusive<u32> = 10..=22;

/// What a file says of the program that wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Producer {
    /// Such as `LLVM22.1.8`. Files before LLVM 3.8 have none.
    pub name: Option<String>,
    release: Option<u32>,
}

impl Producer {
    pub(super) fn new(name: String) -> Self {
        let release = name.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse().ok());
        Self { name: Some(name), release }
    }

    /// Whether it is a release of LLVM that writes nothing which llvet cannot read.
    pub fn is_known(&self) -> bool {
        self.release.is_some_and(|release| KNOWN_RELEASES.contains(&release))
    }

    pub(super) fn is_before(&self, major: u32) -> bool {
        self.release.is_some_and(|release| release < major)
    }
}

/// The classes of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The file contradicts itself, or the format.
    Damaged,
    /// A record, code or flag has no meaning in LLVM 10 to 22.
    Unknown,
    /// One of the stated limits is exceeded.
    Limit,
}

/// A fault in a file of bitcode.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// Its class.
    pub fault: Fault,
    /// The byte of the file at which the faulty record starts, from 0.
    pub offset: usize,
    /// What is wrong; for [`Fault::Unknown`], the thing that is not known.
    pub detail: String,
    /// Who wrote the module.
    pub producer: Producer,
}

impl Error {
    /// Whether the file may be sound, and readable by the tools of its own producer.
    pub fn is_foreign(&self) -> bool {
        self.fault != Fault::Limit && self.producer.name.is_some() && !self.producer.is_known()
    }
}

impl From<Error> for Finding {
    fn from(error: Error) -> Self {
        Self::new(if error.fault == Fault::Limit { Rule::InputLimit } else { Rule::NotIr }, error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { offset, detail, .. } = self;
        let producer = self.producer.name.as_ref().filter(|_| self.is_foreign());
        match (self.fault, producer) {
            (Fault::Limit, _) => write!(f, "{detail}, at byte {offset} of the bitcode"),
            (Fault::Unknown, Some(name)) => {
                write!(
                    f,
                    "the bitcode was written by {name:.80}, and llvet does not know its {detail} at byte {offset}"
                )
            }
            (Fault::Damaged, Some(name)) => {
                write!(f, "the bitcode was written by {name:.80}, and cannot be read at byte {offset}: {detail}")
            }
            (Fault::Unknown, None) => write!(f, "the bitcode is damaged at byte {offset}: unknown {detail}"),
            (Fault::Damaged, None) => write!(f, "the bitcode is damaged at byte {offset}: {detail}"),
        }
    }
}

/// An [`Error`] that has not yet been given its place.
#[derive(Debug)]
pub(super) struct Stop {
    fault: Fault,
    detail: String,
}

impl Stop {
    pub fn at(self, bit: usize, producer: &Producer) -> Error {
        Error { fault: self.fault, offset: bit / 8, detail: self.detail, producer: producer.clone() }
    }
}

/// Boxing keeps the result of every small step in registers.
pub(super) type Step<T = ()> = Result<T, Box<Stop>>;

#[cold]
pub(super) fn damaged<T>(detail: impl fmt::Display) -> Step<T> {
    Err(Box::new(Stop { fault: Fault::Damaged, detail: detail.to_string() }))
}

#[cold]
pub(super) fn unknown<T>(what: impl fmt::Display) -> Step<T> {
    Err(Box::new(Stop { fault: Fault::Unknown, detail: what.to_string() }))
}

#[cold]
pub(super) fn over_limit<T>(detail: impl fmt::Display) -> Step<T> {
    Err(Box::new(Stop { fault: Fault::Limit, detail: detail.to_string() }))
}

/// What `code` stands for in a list that is ordered by code.
#[inline]
pub(super) fn decode<T: Copy>(meanings: &[T], code: u64, what: &str) -> Step<T> {
    match usize::try_from(code).ok().and_then(|index| meanings.get(index)) {
        Some(meaning) => Ok(*meaning),
        None => unknown(format_args!("{what} {code}")),
    }
}
