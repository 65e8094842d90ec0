//! The bitstream: nested blocks of records, which abbreviations pack into bits (LLVM Bitcode File Format).
//!
//! No length in the file is trusted: each is checked against the bits that its block has left.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::error::{Step, damaged};
use super::record::Record;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const PLAIN_RECORD: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The record of the block-info block that names the block whose abbreviations follow.
const SET_BLOCK: u64 = 1;
const WIDEST_FIELD: u64 = 32;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How one number is written.
#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

/// What may follow the single numbers of an abbreviated record.
#[derive(Clone, Copy)]
enum Tail {
    Nothing,
    Array(Scalar),
    Blob,
    /// More follows an array or blob. LLVM objects only if a record uses that, and Zig defines one.
    Unusable,
}

#[derive(Clone)]
struct Abbreviation {
    /// The code comes first.
    scalars: Vec<Scalar>,
    tail: Tail,
}

/// The abbreviations that all blocks with one id start with.
#[derive(Default)]
pub(super) struct BlockInfo(FxHashMap<u64, Rc<Vec<Abbreviation>>>);

/// A block that has not been entered. Its bounds are in bits, and lie within the file.
#[derive(Clone, Copy)]
pub(super) struct BlockHeader {
    pub id: u64,
    id_width: u32,
    pub start: usize,
    pub end: usize,
}

impl BlockHeader {
    /// The bytes `start..end` of a file, which hold the outermost blocks.
    pub fn outermost(start: usize, end: usize) -> Self {
        Self { id: u64::MAX, id_width: 2, start: start * 8, end: end * 8 }
    }
}

pub(super) enum Entry {
    Record,
    /// The cursor has moved past it.
    Block(BlockHeader),
    End,
}

/// Reads bits. Past the end it gives zeros, and its owner checks once for each record.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
    end: usize,
    /// Whether a number had more than 64 bits.
    has_overflowed: bool,
}

impl Bits<'_> {
    #[inline]
    fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(word) => u64::from_le_bytes(*word),
            None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = word >> (self.position % 8) & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// A number in chunks of `width` bits, whose top bit says that another follows.
    #[inline]
    fn variable(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let (mut value, mut shift) = (0, 0);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return value;
            }
            shift += width - 1;
            if shift >= 64 {
                self.has_overflowed = true;
                return 0;
            }
        }
    }

    #[inline]
    fn scalar(&mut self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Literal(value) => value,
            Scalar::Fixed(width) => self.fixed(width),
            Scalar::Variable(width) => self.variable(width),
            Scalar::Char6 => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// `count`, if that many items of `item_bits` each fit in the rest of the block.
    #[inline]
    fn fitting(&self, count: u64, item_bits: usize) -> Step<usize> {
        match usize::try_from(count) {
            Ok(count) if count <= self.end.saturating_sub(self.position) / item_bits => Ok(count),
            _ => self.overrun(),
        }
    }

    #[inline]
    fn check(&self) -> Step {
        match self.has_overflowed {
            true => damaged("a number has more than 64 bits"),
            false if self.position > self.end => self.overrun(),
            false => Ok(()),
        }
    }

    #[cold]
    fn overrun<T>(&self) -> Step<T> {
        damaged(match self.end == self.bytes.len() * 8 {
            true => "the file ends too soon, as if it was cut short",
            false => "a record runs past the end of its block",
        })
    }
}

/// A position within one block.
pub(super) struct Cursor<'a> {
    bits: Bits<'a>,
    id_width: u32,
    inherited: Rc<Vec<Abbreviation>>,
    own: Vec<Abbreviation>,
}

impl<'a> Cursor<'a> {
    pub fn enter(bytes: &'a [u8], header: BlockHeader, info: &BlockInfo) -> Self {
        let bits = Bits { bytes, position: header.start, end: header.end, has_overflowed: false };
        let inherited = info.0.get(&header.id).cloned().unwrap_or_default();
        Self { bits, id_width: header.id_width, inherited, own: Vec::new() }
    }

    /// How many bits the block has left.
    pub fn remaining(&self) -> usize {
        self.bits.end.saturating_sub(self.bits.position)
    }

    /// The next record or block. `record.position` is set even on failure.
    pub fn next(&mut self, record: &mut Record<'a>) -> Step<Entry> {
        loop {
            match self.next_or_definition(record)? {
                Some(entry) => return Ok(entry),
                None => {
                    let abbreviation = self.abbreviation()?;
                    self.own.push(abbreviation);
                }
            }
        }
    }

    /// `None` before the definition of an abbreviation.
    #[inline]
    fn next_or_definition(&mut self, record: &mut Record<'a>) -> Step<Option<Entry>> {
        record.position = self.bits.position;
        record.operands.clear();
        record.blob = &[];
        let entry = match self.bits.fixed(self.id_width) {
            END_BLOCK => return self.end_of_block().map(|()| Some(Entry::End)),
            ENTER_BLOCK => Entry::Block(self.block_header()?),
            DEFINE_ABBREVIATION => return Ok(None),
            PLAIN_RECORD => {
                record.code = self.bits.variable(6);
                let count = self.bits.variable(6);
                let count = self.bits.fitting(count, 6)?;
                record.operands.extend((0..count).map(|_| self.bits.variable(6)));
                Entry::Record
            }
            id => self.abbreviated(id - FIRST_ABBREVIATION, record).map(|()| Entry::Record)?,
        };
        self.bits.check().map(|()| Some(entry))
    }

    fn end_of_block(&mut self) -> Step {
        self.bits.align();
        self.bits.check()?;
        if self.bits.position < self.bits.end { damaged("a block ends before its stated length") } else { Ok(()) }
    }

    fn block_header(&mut self) -> Step<BlockHeader> {
        let (id, id_width) = (self.bits.variable(8), self.bits.variable(4));
        self.bits.align();
        let words = self.bits.fixed(32);
        let (start, length) = (self.bits.position, self.bits.fitting(words, 32)? * 32);
        if !(2..=WIDEST_FIELD).contains(&id_width) {
            return damaged(format_args!("a block numbers its abbreviations with {id_width} bits"));
        }
        self.bits.position += length;
        Ok(BlockHeader { id, id_width: id_width as u32, start, end: start + length })
    }

    #[inline]
    fn abbreviated(&mut self, index: u64, record: &mut Record<'a>) -> Step {
        let (bits, index) = (&mut self.bits, index as usize);
        let found = self.inherited.get(index).or_else(|| self.own.get(index - self.inherited.len()));
        let Some(Abbreviation { scalars, tail }) = found else {
            return damaged("a record uses an abbreviation that is not defined");
        };
        record.code = bits.scalar(scalars[0]);
        record.operands.extend(scalars[1..].iter().map(|&scalar| bits.scalar(scalar)));
        match *tail {
            Tail::Nothing => {}
            Tail::Unusable => return damaged("a record uses an abbreviation that goes on after its array or blob"),
            Tail::Array(element) => {
                let count = bits.variable(6);
                let count = bits.fitting(count, 1)?;
                record.operands.extend((0..count).map(|_| bits.scalar(element)));
            }
            Tail::Blob => {
                let length = bits.variable(6);
                bits.align();
                let length = bits.fitting(length, 8)?;
                record.blob = bits.bytes.get(bits.position / 8..).map_or(&[], |rest| &rest[..length]);
                bits.position += length * 8;
                bits.align();
            }
        }
        Ok(())
    }

    fn abbreviation(&mut self) -> Step<Abbreviation> {
        let count = self.bits.variable(5);
        let encodings = (0..self.bits.fitting(count, 4)?).map(|_| self.encoding()).collect::<Step<Vec<_>>>()?;
        let scalar = |encoding: &Encoding| if let Encoding::Scalar(scalar) = encoding { Some(*scalar) } else { None };
        let scalars: Vec<Scalar> = encodings.iter().map_while(scalar).collect();
        let tail = match encodings[scalars.len()..] {
            [] => Tail::Nothing,
            [Encoding::Blob] => Tail::Blob,
            [Encoding::Array, Encoding::Scalar(element)] => Tail::Array(element),
            _ => Tail::Unusable,
        };
        if scalars.is_empty() {
            return damaged("an abbreviation has no code");
        }
        self.bits.check().map(|()| Abbreviation { scalars, tail })
    }

    fn encoding(&mut self) -> Step<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Scalar(Scalar::Literal(self.bits.variable(8))));
        }
        let scalar = match self.bits.fixed(3) {
            kind @ (1 | 2) => match (kind, self.bits.variable(5)) {
                (_, 0) => Scalar::Literal(0),
                (1, width @ ..=WIDEST_FIELD) => Scalar::Fixed(width as u32),
                (_, width @ 2..=WIDEST_FIELD) => Scalar::Variable(width as u32),
                (_, width) => return damaged(format_args!("an abbreviation has a field of {width} bits")),
            },
            3 => return Ok(Encoding::Array),
            4 => Scalar::Char6,
            5 => return Ok(Encoding::Blob),
            kind => return damaged(format_args!("an abbreviation has the encoding {kind}")),
        };
        Ok(Encoding::Scalar(scalar))
    }

    /// Reads a block-info block, whose abbreviations are for other blocks.
    pub fn block_info(mut self) -> Step<BlockInfo> {
        let (mut info, mut subject, mut record) = (BlockInfo::default(), None, Record::default());
        self.inherited = Rc::default();
        loop {
            match (self.next_or_definition(&mut record)?, subject) {
                (None, Some(id)) => Rc::make_mut(info.0.entry(id).or_default()).push(self.abbreviation()?),
                (None, None) => return damaged("a shared abbreviation is for no block"),
                (Some(Entry::Record), _) if record.code == SET_BLOCK => subject = Some(record.fields().next()?),
                (Some(Entry::End), _) => return Ok(info),
                // The other records name blocks and records, for tools that dump a stream.
                (Some(_), _) => {}
            }
        }
    }
}

/// One item in the definition of an abbreviation.
enum Encoding {
    Scalar(Scalar),
    Array,
    Blob,
}

/// The `count` numbers that `bytes` hold in chunks of six bits.
pub(super) fn packed_numbers(bytes: &[u8], count: u64) -> Step<Vec<u64>> {
    let mut bits = Bits { bytes, position: 0, end: bytes.len() * 8, has_overflowed: false };
    let numbers = bits.fitting(count, 6).map(|count| (0..count).map(|_| bits.variable(6)).collect());
    bits.check().and(numbers).or_else(|_| damaged("a table of strings has too few lengths"))
}
