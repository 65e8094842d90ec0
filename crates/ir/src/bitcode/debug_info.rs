//! The debug info of instructions: their source locations, their debug records, and the expressions in those.

use super::Reader;
use super::error::{Step, damaged, unknown};
use super::record::Fields;
use crate::parse::dwarf;
use crate::verify::operand_count;
use crate::{
    DebugAssign, DebugOperand, DebugRecord, DebugRecordKind, InstData, MdValue, Metadata, NodeHeader, NodeKind, Symbol,
};

/// The code of `DILocation` in a block of metadata.
pub(super) const LOCATION: u64 = 7;

const SAME_SOURCE: u64 = 33;
const SOURCE: u64 = 35;
const VALUE: u64 = 61;
const DECLARE: u64 = 62;
const ASSIGN: u64 = 63;
const SIMPLE_VALUE: u64 = 64;
const LABEL: u64 = 65;
const DECLARE_VALUE: u64 = 66;

/// From LLVM 5 on.
const EXPRESSION_VERSION: u64 = 3;
/// `DW_OP_LLVM_convert`, whose second operand is an encoding.
const CONVERT: u64 = 0x1001;

/// The operands of a `DILocation` after the first, which say whether two are equal.
pub(super) type SourceKey = [u64; 7];

/// Whether a record in a function adds to the instruction before it.
#[inline]
pub(super) fn is_about_instruction(code: u64) -> bool {
    matches!(code, SAME_SOURCE | SOURCE | VALUE..=DECLARE_VALUE)
}

fn source_key(mut fields: Fields<'_>) -> SourceKey {
    std::array::from_fn(|_| fields.or_zero())
}

impl Reader<'_> {
    #[inline]
    pub(super) fn debug_record(&mut self, code: u64, fields: Fields<'_>) -> Step {
        if let SOURCE | SAME_SOURCE = code {
            let source = if code == SOURCE { self.source(fields)? } else { self.body.last_source };
            self.body.last_source = source;
            let attachments = &mut self.last_instruction()?.attachments;
            source.into_iter().for_each(|source| attachments.set(Symbol::DBG, source));
        } else {
            let record = self.variable_record(code, fields)?;
            let records = &mut self.last_instruction()?.debug_records;
            // Most instructions have one record, and a vector would make room for four.
            records.reserve_exact(usize::from(records.is_empty()));
            records.push(record);
        }
        Ok(())
    }

    #[inline]
    fn last_instruction(&mut self) -> Step<&mut InstData> {
        match self.body.order.last() {
            Some(&inst) => Ok(&mut self.body.insts[inst]),
            None => damaged("debug info follows no instruction"),
        }
    }

    /// Notes a `DILocation` in a block of metadata, for the instructions that have an equal one.
    pub(super) fn remember_source(&mut self, node: Metadata, mut fields: Fields<'_>) -> Step {
        let is_distinct = fields.next()? & 1 != 0;
        if !is_distinct {
            let key = source_key(fields);
            self.metadata.sources_like(&key).insert(key, node);
        }
        Ok(())
    }

    /// An instruction's location has the operands of a node, but that its scope may be null, and so counts from 1.
    fn source(&mut self, fields: Fields<'_>) -> Step<Option<Metadata>> {
        let mut key = source_key(fields);
        let Some(scope) = key[2].checked_sub(1) else { return Ok(None) };
        key[2] = scope;
        if let Some(&node) = self.metadata.sources_like(&key).get(&key) {
            return Ok(Some(node));
        }
        let mut operands = [0; 8];
        operands[1..].copy_from_slice(&key);
        let mut fields = std::mem::take(&mut self.metadata.layouts.spare_fields);
        self.specialised_node(LOCATION, &operands, &mut fields)?;
        let header = NodeHeader { kind: NodeKind::Location, distinct: false, location: self.here() };
        let node = self.module.metadata.add(header, fields.drain(..));
        self.metadata.layouts.spare_fields = fields;
        self.metadata.sources_like(&key).insert(key, node);
        Ok(Some(node))
    }

    fn variable_record(&mut self, code: u64, mut fields: Fields<'_>) -> Step<DebugRecord> {
        let (source, variable, location) = (self.node(fields.next()?)?, self.node(fields.next()?)?, self.here());
        let kind = match code {
            LABEL => DebugRecordKind::Label,
            DECLARE => DebugRecordKind::Declare,
            DECLARE_VALUE => DebugRecordKind::DeclareValue,
            ASSIGN => DebugRecordKind::Assign,
            _ => DebugRecordKind::Value,
        };
        let mut record =
            DebugRecord { kind, operand: None, variable, expression: None, assign: None, source, location };
        if code != LABEL {
            record.expression = Some(self.node(fields.next()?)?);
            record.operand = Some(match code {
                SIMPLE_VALUE => DebugOperand::Value(self.operand(&mut fields)?.value),
                _ => self.debug_operand(fields.next()?)?,
            });
        }
        if code == ASSIGN {
            let (id, expression) = (self.node(fields.next()?)?, self.node(fields.next()?)?);
            record.assign =
                Some(Box::new(DebugAssign { id, expression, address: self.debug_operand(fields.next()?)? }));
        }
        Ok(record)
    }

    fn debug_operand(&mut self, id: u64) -> Step<DebugOperand> {
        let metadata = self.any_metadata(id)?;
        if let Some(list) = metadata.as_node().map(|it| self.module.node(it)).filter(|it| it.kind == NodeKind::ArgList)
        {
            return Ok(DebugOperand::List(list.operands.iter().filter_map(|it| it.as_value()).collect()));
        }
        metadata.as_value().map_or_else(|| self.metadata_argument(id), Ok).map(DebugOperand::Value)
    }

    pub(super) fn expression_node(&mut self, mut fields: Fields<'_>) -> Step<Metadata> {
        let flags = fields.next()?;
        if flags >> 1 != EXPRESSION_VERSION {
            return unknown(format_args!("version {} of 'DIExpression'", flags >> 1));
        }
        let numbers = fields.rest();
        let mut elements: Vec<MdValue> = numbers.iter().map(|&number| MdValue::Unsigned(number)).collect();
        // From an operation that LLVM does not support on, all stay numbers, and the verifier says what is wrong.
        let mut index = 0;
        while let Some((&code, count)) = numbers.get(index).and_then(|code| Some((code, operand_count(*code)?))) {
            elements[index] = self.word(&dwarf::OPERATIONS, code);
            if code == CONVERT
                && let Some(&encoding) = numbers.get(index + 2)
            {
                elements[index + 2] = self.word(&dwarf::ENCODINGS, encoding);
            }
            index += 1 + count;
        }
        let header = NodeHeader { kind: NodeKind::Expression, distinct: flags & 1 != 0, location: self.here() };
        Ok(self.module.metadata.add(header, elements.into_iter().map(|element| (Symbol::EMPTY, element))))
    }
}
