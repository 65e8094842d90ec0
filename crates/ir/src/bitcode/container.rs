//! The outside of a file: Apple's wrapper, and the modules with their producers and string tables.

use super::error::{Error, Producer, Step, damaged, over_limit, unknown};
use super::record::{self, Record};
use super::stream::{BlockHeader, BlockInfo, Cursor, Entry};
use crate::{FileId, MAX_TEXT_BYTES, Parsed};

const MAGIC: &[u8] = b"BC\xc0\xde";
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

const MODULE_BLOCK: u64 = 8;
const IDENTIFICATION_BLOCK: u64 = 13;
const STRING_TABLE_BLOCK: u64 = 23;

const PRODUCER_NAME: u64 = 1;
const EPOCH: u64 = 2;
const STRING_TABLE: u64 = 1;

/// The header of a block takes this many bytes. Less than that at the end of a file is padding.
const SMALLEST_BLOCK: usize = 8;

/// Whether `bytes` start as bitcode, bare or in Apple's wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// One module of a file, not yet read.
pub struct Unit<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) header: BlockHeader,
    pub(super) string_table: Option<&'a [u8]>,
    pub(super) producer: Producer,
}

impl Unit<'_> {
    /// Reads the module. Call it on a thread with [`crate::STACK_SIZE`] of stack if constants may nest deeply.
    pub fn read(&self, file: FileId) -> Result<Parsed, Error> {
        super::module::read(self, file)
    }
}

/// The modules of a file, of which there is at least one.
pub fn split(bytes: &[u8]) -> Result<Vec<Unit<'_>>, Error> {
    let mut splitter = Splitter { bytes, position: 0, producer: Producer::default(), units: Vec::new(), with_table: 0 };
    match splitter.split() {
        Ok(()) => Ok(splitter.units),
        Err(stop) => Err(stop.at(splitter.position * 8, &splitter.producer)),
    }
}

struct Splitter<'a> {
    bytes: &'a [u8],
    /// In bytes.
    position: usize,
    /// That of the next module.
    producer: Producer,
    units: Vec<Unit<'a>>,
    /// How many of the units have their string table. One serves all the modules since the last.
    with_table: usize,
}

impl<'a> Splitter<'a> {
    fn split(&mut self) -> Step {
        if self.bytes.len() > MAX_TEXT_BYTES {
            return over_limit("the file is larger than the limit of 1 GiB");
        }
        let end = self.unwrap()?;
        if !self.bytes[self.position..end].starts_with(MAGIC) {
            return damaged("the mark that starts bitcode is missing");
        }
        while end - self.position >= SMALLEST_BLOCK {
            // A linker joins the sections that hold bitcode, with their marks and with padding.
            match &self.bytes[self.position..][..4] {
                MAGIC | [0, 0, 0, 0] => self.position += 4,
                _ => self.block(end)?,
            }
        }
        if self.units.is_empty() { damaged("the file has no module, as if it was cut short") } else { Ok(()) }
    }

    /// Moves past any wrapper, and gives the end of the bitcode.
    fn unwrap(&mut self) -> Step<usize> {
        if !self.bytes.starts_with(WRAPPER_MAGIC) {
            return Ok(self.bytes.len());
        }
        let word = |at: usize| Some(u32::from_le_bytes(*self.bytes.get(at..)?.first_chunk()?) as usize);
        match word(8).zip(word(12)) {
            Some((start, size)) if start % 4 == 0 && start.saturating_add(size) <= self.bytes.len() => {
                self.position = start;
                Ok(start + size)
            }
            _ => damaged("the wrapper places its bitcode outside the file, as if it was cut short"),
        }
    }

    fn block(&mut self, end: usize) -> Step {
        let mut outside = Cursor::enter(self.bytes, BlockHeader::outermost(self.position, end), &BlockInfo::default());
        let Entry::Block(header) = outside.next(&mut Record::default())? else {
            return damaged("a block was expected");
        };
        match header.id {
            IDENTIFICATION_BLOCK => self.each_record(header, Self::identification)?,
            STRING_TABLE_BLOCK => self.each_record(header, Self::string_table)?,
            MODULE_BLOCK => {
                let producer = std::mem::take(&mut self.producer);
                self.units.push(Unit { bytes: self.bytes, header, string_table: None, producer });
            }
            // The table of symbols is a linker's index of the modules.
            _ => {}
        }
        self.position = header.end / 8;
        Ok(())
    }

    fn each_record(&mut self, header: BlockHeader, read: fn(&mut Self, &Record<'a>) -> Step) -> Step {
        let (mut cursor, mut record) = (Cursor::enter(self.bytes, header, &BlockInfo::default()), Record::default());
        // Each of these blocks has a record or two. More could only be an attempt to waste time.
        for _ in 0..16 {
            match cursor.next(&mut record)? {
                Entry::Record => read(self, &record)?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
        damaged("a block has too many records")
    }

    fn identification(&mut self, record: &Record<'a>) -> Step {
        match (record.code, &record.operands[..]) {
            (PRODUCER_NAME, name) => {
                self.producer = Producer::new(String::from_utf8_lossy(&record::bytes(name)?).into())
            }
            (EPOCH, &[epoch, ..]) if epoch != 0 => return unknown(format_args!("epoch {epoch} of the format")),
            _ => {}
        }
        Ok(())
    }

    fn string_table(&mut self, record: &Record<'a>) -> Step {
        if record.code == STRING_TABLE {
            self.units[self.with_table..].iter_mut().for_each(|unit| unit.string_table = Some(record.blob));
            self.with_table = self.units.len();
        }
        Ok(())
    }
}
