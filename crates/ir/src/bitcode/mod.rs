//! Reads the bitcode of LLVM 10 to 22 into the [`Module`] that its text would give.
//!
//! The reader checks only what it needs to build the module, and leaves the rest to the verifier. It never skips a
//! record or a flag that could carry a meaning: what it does not know is an error of its own kind.
//!
//! Bitcode has no lines, so each [`Location`] is one in the text that [`crate::print`] gives for the module.

mod attributes;
mod body;
mod calls;
mod constants;
mod container;
mod debug_info;
mod debug_layout;
mod debug_nodes;
mod error;
mod globals;
mod instructions;
mod memory;
mod metadata;
mod module;
mod operators;
mod record;
mod size;
mod stale;
mod stream;
mod struct_order;
mod types;
mod values;

pub use container::{Unit, is_bitcode, split};
pub use error::{Error, Fault, Producer};

use self::error::{Step, damaged};
use self::record::Record;
use self::stream::{BlockHeader, BlockInfo, Cursor, Entry};
use crate::upgrade::Deferred;
use crate::{FileId, Location, Module, Symbol};

struct Reader<'a> {
    /// The whole file.
    bytes: &'a [u8],
    /// The names of globals.
    string_table: &'a [u8],
    producer: &'a Producer,
    file: FileId,
    /// The bit at which the current record starts.
    position: usize,
    block_info: BlockInfo,
    budget: size::Budget,
    module: Module,
    types: types::TypeTable,
    attributes: attributes::AttributeTable,
    globals: globals::GlobalTables,
    /// The globals and constants, then the parameters, constants and results of the current function.
    values: Vec<values::Operand>,
    metadata: metadata::MetadataTable,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<Symbol>,
    body: body::Body,
    /// The constant expressions that LLVM 22 no longer has.
    deferred: Deferred,
}

impl<'a> Reader<'a> {
    /// Until the module is complete, a location holds the byte of its record in place of a line.
    fn here(&self) -> Location {
        Location { file: self.file, line: (self.position / 8) as u32, column: 0 }
    }

    fn enter(&self, header: BlockHeader) -> Cursor<'a> {
        Cursor::enter(self.bytes, header, &self.block_info)
    }

    /// The next thing in a block. A record is put in `record`.
    #[inline]
    fn next(&mut self, cursor: &mut Cursor<'a>, record: &mut Record<'a>) -> Step<Entry> {
        let entry = cursor.next(record);
        self.position = record.position;
        self.budget.count_operands(record.operands.len())?;
        entry
    }

    /// Passes each record of a block that holds no other blocks to `read`.
    fn each_record(&mut self, header: BlockHeader, mut read: impl FnMut(&mut Self, &Record<'a>) -> Step) -> Step {
        let (mut cursor, mut record) = (self.enter(header), Record::default());
        loop {
            match self.next(&mut cursor, &mut record)? {
                Entry::Record => read(self, &record)?,
                Entry::Block(inner) => return error::unknown(format_args!("block {}", inner.id)),
                Entry::End => return Ok(()),
            }
        }
    }

    /// The name of a value, block, type or comdat.
    fn name(&mut self, bytes: &[u8]) -> Step<Symbol> {
        if bytes.contains(&0) { damaged("a name holds a zero byte") } else { Ok(self.module.symbols.intern(bytes)) }
    }

    /// The string whose bytes are `operands`.
    fn symbol(&mut self, operands: &[u64]) -> Step<Symbol> {
        Ok(self.module.symbols.intern(record::bytes(operands)?))
    }
}

/// The item of `table` that a record names by its index.
#[inline]
fn lookup<'t, T>(table: &'t [T], index: u64, what: &str) -> Step<&'t T> {
    match usize::try_from(index).ok().and_then(|index| table.get(index)) {
        Some(item) => Ok(item),
        None => damaged(format_args!("there is no {what} {index}")),
    }
}
