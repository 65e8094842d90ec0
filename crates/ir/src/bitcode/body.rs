//! The block of a function's body: its blocks, the numbering of its results, and their names.

use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;

use super::error::{Step, damaged, unknown};
use super::module::block;
use super::record::{self, Fields, Record};
use super::size::Size;
use super::stream::{BlockHeader, Entry};
use super::types::WrittenType;
use super::values::{Operand, Written};
use super::{Reader, debug_info};
use crate::{
    Block, BlockData, Bundle, Flags, Function, Global, Inst, InstData, InstKind, Layout, Metadata, Name, Type, Value,
};

const DECLARE_BLOCKS: u64 = 1;
const BUNDLE: u64 = 55;
const BLOCK_ADDRESS_USERS: u64 = 60;

const VALUE_NAME: u64 = 1;
const BLOCK_NAME: u64 = 2;

/// Names up to this long are covered by what each use of a value is charged anyway.
const LONG_NAME: usize = 256;

/// The function being read.
#[derive(Default)]
pub(super) struct Body {
    pub insts: PrimaryMap<Inst, InstData>,
    blocks: PrimaryMap<Block, BlockData>,
    layout: Layout,
    /// The stand-ins of the values that were used and are not yet defined, by their numbers.
    pub awaited: FxHashMap<u64, Inst>,
    /// Its instructions so far, in order.
    pub order: Vec<Inst>,
    /// How many blocks have had their terminator.
    finished_blocks: usize,
    declared_blocks: usize,
    /// Those of the next call.
    pub bundles: Vec<Bundle>,
    /// The source location that was given last.
    pub last_source: Option<Metadata>,
    has_long_names: bool,
}

/// An instruction that has been decoded.
pub(super) struct Operation {
    pub kind: InstKind,
    pub flags: Flags,
    pub ty: Type,
    pub written: Written,
    /// That of the type.
    pub size: Size,
}

impl Operation {
    /// One that gives no value.
    #[inline]
    pub fn effect(kind: InstKind) -> Self {
        Self::giving(kind, Type::VOID)
    }

    /// One that gives a small type, which holds no pointee.
    #[inline]
    pub fn giving(kind: InstKind, ty: Type) -> Self {
        Self { kind, flags: Flags::NONE, ty, written: Written::Plain, size: Size::WORD }
    }

    /// One that gives the type of `operand`.
    #[inline]
    pub fn like(kind: InstKind, operand: Operand) -> Self {
        Self { kind, flags: Flags::NONE, ty: operand.ty, written: operand.written, size: Size::WORD }
    }

    #[inline]
    pub fn of_type(kind: InstKind, ty: WrittenType) -> Self {
        Self { kind, flags: Flags::NONE, ty: ty.ty, written: Written::Type(ty.id), size: ty.size }
    }

    #[inline]
    pub fn with_flags(self, bits: u64) -> Step<Self> {
        Ok(Self { flags: super::operators::flags(&self.kind, bits)?, ..self })
    }
}

impl Reader<'_> {
    pub(super) fn function_block(&mut self, header: BlockHeader) -> Step {
        let Some((global, signature)) = self.globals.bodies.pop_front() else {
            return damaged("there are more bodies than defined functions");
        };
        self.require_no_forward_values()?;
        let outer_values = self.values.len();
        self.metadata.enter_function();
        for index in 0..self.module.types.as_function(signature.ty).map_or(0, |it| it.params.len()) {
            let Some(ty) = self.types.part(signature.id, index + 1) else { break };
            self.values.push(Operand::new(Value::Param(index as u32), ty));
        }
        let (mut cursor, mut record) = (self.enter(header), Record::default());
        loop {
            match self.next(&mut cursor, &mut record)? {
                Entry::Record if record.code == DECLARE_BLOCKS => self.declare_blocks(&record, cursor.remaining())?,
                Entry::Record => self.body_record(&record)?,
                Entry::Block(inner) => self.body_part(inner, global)?,
                Entry::End => break,
            }
        }
        self.finish_body(global)?;
        self.values.truncate(outer_values);
        self.metadata.leave_function();
        Ok(())
    }

    fn declare_blocks(&mut self, record: &Record<'_>, bits_left: usize) -> Step {
        // Each needs a terminator, and the shortest record has two bits.
        let count = record.fields().next()?;
        if self.body.declared_blocks != 0 || count > bits_left as u64 / 2 {
            return damaged("a function does not have as many blocks as it declares");
        }
        self.body.declared_blocks = count as usize;
        Ok(())
    }

    fn body_part(&mut self, header: BlockHeader, global: Global) -> Step {
        match header.id {
            block::CONSTANTS => self.constant_block(header),
            block::METADATA => self.metadata_block(header),
            block::ATTACHMENTS => self.each_record(header, |reader, record| reader.attachment_record(record, global)),
            block::NAMES => self.each_record(header, |reader, record| reader.name_record(record, global)),
            block::USE_LISTS => Ok(()),
            id => unknown(format_args!("block {id}")),
        }
    }

    #[inline]
    fn body_record(&mut self, record: &Record<'_>) -> Step {
        let mut fields = record.fields();
        match record.code {
            code if debug_info::is_about_instruction(code) => self.debug_record(code, fields),
            BUNDLE => self.bundle(fields),
            BLOCK_ADDRESS_USERS => Ok(()),
            code => {
                let operation = self.instruction(code, &mut fields)?;
                fields.finish("an instruction")?;
                self.append(operation)
            }
        }
    }

    /// The block that the next operand names.
    #[inline]
    pub(super) fn label(&self, fields: &mut Fields<'_>) -> Step<Block> {
        match fields.next()? {
            index if index < self.body.declared_blocks as u64 => Ok(Block::new(index as usize)),
            index => damaged(format_args!("there is no block {index}")),
        }
    }

    #[inline]
    fn append(&mut self, Operation { kind, flags, ty, written, size }: Operation) -> Step {
        let (location, body) = (self.here(), &mut self.body);
        if body.finished_blocks == body.declared_blocks {
            return damaged("an instruction is in no block");
        }
        if !body.bundles.is_empty() {
            return damaged("an operand bundle is not followed by its call");
        }
        let block = Block::new(body.finished_blocks);
        if !body.blocks.is_valid(block) {
            body.blocks.push(BlockData { name: Name::None, location });
            body.layout.append_block(block);
        }
        body.finished_blocks += usize::from(kind.is_terminator());
        let data = InstData { flags, location, ..InstData::new(kind, ty) };
        let has_result = ty != Type::VOID;
        let stand_in = match has_result && !body.awaited.is_empty() {
            true => body.awaited.remove(&(self.values.len() as u64)),
            false => None,
        };
        let inst = match stand_in {
            Some(inst) if body.insts[inst].ty != ty => {
                return damaged("a value was used with another type than it has");
            }
            Some(inst) => {
                body.insts[inst] = data;
                inst
            }
            None => body.insts.push(data),
        };
        body.layout.append_inst(inst, block);
        body.order.push(inst);
        if has_result {
            self.values.push(Operand { value: inst.into(), ty, written, size });
        }
        Ok(())
    }

    fn name_record(&mut self, record: &Record<'_>, global: Global) -> Step {
        let mut fields = record.fields();
        let (id, text) = (fields.next()?, fields.rest());
        if text.is_empty() {
            return Ok(());
        }
        let name = Name::Text(self.name(&record::bytes(text)?)?);
        self.body.has_long_names |= text.len() > LONG_NAME;
        match record.code {
            VALUE_NAME => match (self.defined_value(id)?.value, self.module[global].as_function_mut()) {
                (Value::Inst(inst), _) => self.body.insts[inst].name = name,
                (Value::Param(index), Some(function)) => function.params[index as usize].name = name,
                _ => return damaged("a function names a value that is not its own"),
            },
            BLOCK_NAME if id < self.body.blocks.len() as u64 => self.body.blocks[Block::new(id as usize)].name = name,
            BLOCK_NAME => return damaged(format_args!("there is no block {id}")),
            code => return unknown(format_args!("name record {code}")),
        }
        Ok(())
    }

    fn finish_body(&mut self, global: Global) -> Step {
        self.require_no_forward_values()?;
        let mut body = std::mem::take(&mut self.body);
        if body.declared_blocks == 0 || body.finished_blocks < body.declared_blocks {
            return damaged("a function ends before its last block does");
        }
        body.insts.shrink_to_fit();
        let Some(function) = self.module[global].as_function_mut() else { return Ok(()) };
        (function.insts, function.blocks, function.layout) = (body.insts, body.blocks, body.layout);
        number_unnamed(function);
        if body.has_long_names { self.charge_names(global) } else { Ok(()) }
    }

    /// Names come after the code, so their uses are counted afterwards.
    fn charge_names(&mut self, global: Global) -> Step {
        let Some(function) = self.module.function(global) else { return Ok(()) };
        let mut size = Size::default();
        let mut count = |name| {
            if let Name::Text(text) = name {
                size = size.and(Size::of_text(self.module[text].len()));
            }
        };
        for data in function.insts.values() {
            let described = data.debug_records.iter().flat_map(|record| record.values());
            for value in data.kind.operands().into_iter().chain(described) {
                match value {
                    Value::Inst(inst) => count(function[inst].name),
                    Value::Param(index) => count(function.params[index as usize].name),
                    _ => {}
                }
            }
            data.kind.for_each_successor(|block| count(function[block].name));
            if let InstKind::Phi { incoming } = &data.kind {
                incoming.iter().for_each(|&(_, block)| count(function[block].name));
            }
        }
        self.budget.charge(size)
    }
}

/// Gives what has no name the number that it has in the text, for messages to use.
fn number_unnamed(function: &mut Function) {
    let mut next = 0;
    let mut number = |name: &mut Name| {
        if !matches!(name, Name::Text(_)) {
            *name = Name::Number(next);
            next += 1;
        }
    };
    function.params.iter_mut().for_each(|param| number(&mut param.name));
    for block in function.layout.blocks() {
        number(&mut function.blocks[block].name);
        for inst in function.layout.block_insts(block) {
            let data = &mut function.insts[inst];
            if data.ty != Type::VOID {
                number(&mut data.name);
            }
        }
    }
}
