//! The block of a module: the order in which its parts are read, and what waits for its end.

use super::container::Unit;
use super::error::{Error, Step, damaged, unknown};
use super::record::{self, Record};
use super::size::Budget;
use super::stream::{BlockHeader, Entry};
use super::{Reader, stale, struct_order};
use crate::{FileId, Module, Parsed, Symbol, print, upgrade};

pub(super) mod block {
    pub const INFO: u64 = 0;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const USE_LISTS: u64 = 18;
    pub const SUMMARY_PATHS: u64 = 19;
    pub const THIN_SUMMARY: u64 = 20;
    pub const BUNDLE_TAGS: u64 = 21;
    pub const METADATA_KINDS: u64 = 22;
    pub const FULL_SUMMARY: u64 = 24;
    pub const SYNC_SCOPES: u64 = 26;
}

const VERSION: u64 = 1;
const TRIPLE: u64 = 2;
const DATA_LAYOUT: u64 = 3;
const ASSEMBLY: u64 = 4;
const SECTION: u64 = 5;
const VARIABLE: u64 = 7;
const FUNCTION: u64 = 8;
const COLLECTOR: u64 = 11;
const COMDAT: u64 = 12;
const NAMES_OFFSET: u64 = 13;
const ALIAS: u64 = 14;
const SOURCE_FILENAME: u64 = 16;
const HASH: u64 = 17;
const IFUNC: u64 = 18;

/// From LLVM 5 on: values are numbered relative to their user, and names are in a string table.
const CURRENT_VERSION: u64 = 2;

pub(super) fn read(unit: &Unit<'_>, file: FileId) -> Result<Parsed, Error> {
    let mut reader = Reader {
        bytes: unit.bytes,
        string_table: unit.string_table.unwrap_or_default(),
        producer: &unit.producer,
        file,
        position: unit.header.start,
        block_info: Default::default(),
        budget: Budget::for_module(unit.header.end - unit.header.start),
        module: Module::default(),
        types: Default::default(),
        attributes: Default::default(),
        globals: Default::default(),
        values: Vec::new(),
        metadata: Default::default(),
        bundle_tags: Vec::new(),
        sync_scopes: Vec::new(),
        body: Default::default(),
        deferred: Default::default(),
    };
    match reader.module_block(unit).and_then(|()| reader.finish()) {
        Ok(notes) => Ok(Parsed { module: reader.module, notes }),
        Err(stop) => Err(stop.at(reader.position, &unit.producer)),
    }
}

impl<'a> Reader<'a> {
    fn module_block(&mut self, unit: &Unit<'a>) -> Step {
        let (mut cursor, mut record) = (self.enter(unit.header), Record::default());
        match (self.next(&mut cursor, &mut record)?, record.code, &record.operands[..]) {
            (Entry::Record, VERSION, [CURRENT_VERSION]) => {}
            (Entry::Record, VERSION, [version]) => return unknown(format_args!("version {version} of the format")),
            _ => return unknown("start of a module"),
        }
        if unit.string_table.is_none() {
            self.position = unit.header.end;
            return damaged("no table of names follows the module, as if the file was cut short");
        }
        loop {
            match self.next(&mut cursor, &mut record)? {
                Entry::Record => self.module_record(&record)?,
                Entry::Block(header) => self.module_part(header)?,
                Entry::End => return Ok(()),
            }
        }
    }

    fn module_part(&mut self, header: BlockHeader) -> Step {
        match header.id {
            block::INFO => self.block_info = self.enter(header).block_info()?,
            block::TYPES => self.type_block(header)?,
            block::ATTRIBUTE_GROUPS => self.each_record(header, Self::attribute_group)?,
            block::ATTRIBUTE_LISTS => self.each_record(header, Self::attribute_list)?,
            block::CONSTANTS => self.constant_block(header)?,
            block::METADATA_KINDS => self.each_record(header, Self::metadata_kind)?,
            block::METADATA => self.metadata_block(header)?,
            block::BUNDLE_TAGS => self.bundle_tags = self.strings(header)?,
            block::SYNC_SCOPES => self.sync_scopes = self.strings(header)?,
            block::FUNCTION => self.function_block(header)?,
            // These are indexes and summaries of the module, and no part of it.
            block::NAMES | block::USE_LISTS | block::SUMMARY_PATHS | block::THIN_SUMMARY | block::FULL_SUMMARY => {}
            id => return unknown(format_args!("block {id}")),
        }
        Ok(())
    }

    /// A block with a string in each record.
    fn strings(&mut self, header: BlockHeader) -> Step<Vec<Symbol>> {
        let mut strings = Vec::new();
        self.each_record(header, |reader, record| reader.symbol(&record.operands).map(|text| strings.push(text)))?;
        Ok(strings)
    }

    fn module_record(&mut self, record: &Record<'a>) -> Step {
        match record.code {
            TRIPLE => self.module.triple = Some(self.symbol(&record.operands)?),
            SOURCE_FILENAME => {
                self.module.source_filename = Some(self.symbol(&record.operands)?).filter(|&it| it != Symbol::EMPTY);
            }
            DATA_LAYOUT => {
                let text = record::bytes(&record.operands)?;
                let triple = self.module.symbols.text(self.module.triple.unwrap_or(Symbol::EMPTY));
                let layout = stale::data_layout(&String::from_utf8_lossy(&text), &triple, self.producer);
                self.module.set_data_layout(&layout).or_else(damaged)?;
            }
            ASSEMBLY => {
                let text = record::bytes(&record.operands)?;
                let lines = text.strip_suffix(b"\n").unwrap_or(&text).split(|&byte| byte == b'\n');
                self.module.assembly = lines.map(|line| self.module.symbols.intern(line)).collect();
            }
            SECTION => self.symbol(&record.operands).map(|name| self.globals.sections.push(name))?,
            COLLECTOR => self.symbol(&record.operands).map(|name| self.globals.collectors.push(name))?,
            COMDAT => self.comdat(record.fields())?,
            VARIABLE => self.variable(record.fields())?,
            FUNCTION => self.function(record.fields())?,
            ALIAS => self.alias(record.fields())?,
            IFUNC => self.ifunc(record.fields())?,
            NAMES_OFFSET | HASH => {}
            code => return unknown(format_args!("module record {code}")),
        }
        Ok(())
    }

    /// Gives what was forgiven in upgrading.
    fn finish(&mut self) -> Step<Vec<crate::Error>> {
        self.require_no_forward_values()?;
        self.finish_globals()?;
        // The tables are large, and nothing needs them any more.
        (self.values, self.metadata) = Default::default();
        struct_order::order_by_first_use(&mut self.module);
        let mut notes = Vec::new();
        if let Err(error) = upgrade::finish(&mut self.module, std::mem::take(&mut self.deferred), &mut notes) {
            self.position = error.location.line as usize * 8;
            return damaged(error.message);
        }
        print::locate_as_printed(&mut self.module, self.file);
        // What a note is about has been dropped, and has no line.
        notes.iter_mut().for_each(|note| note.location.line = 0);
        Ok(notes)
    }
}
