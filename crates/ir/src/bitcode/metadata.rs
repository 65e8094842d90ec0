//! Blocks of metadata, and attachments. Specialised nodes are in `debug_nodes`.
//!
//! Nodes name each other in any order, so a block is read twice: to number what it holds, and to fill in the nodes.

use rustc_hash::FxHashMap;

use super::debug_info::{LOCATION, SourceKey};
use super::error::{Step, damaged, unknown};
use super::record::{Fields, Record};
use super::size::Size;
use super::stream::{BlockHeader, packed_numbers};
use super::{Reader, debug_nodes, lookup};
use crate::{Attachments, Global, MdValue, Metadata, NamedMetadata, NodeHeader, NodeKind, Symbol, Type, Value};

const ONE_STRING: u64 = 1;
const VALUE: u64 = 2;
const TUPLE: u64 = 3;
const NAME: u64 = 4;
const DISTINCT_TUPLE: u64 = 5;
const KIND: u64 = 6;
const NAMED: u64 = 10;
const ATTACHMENT: u64 = 11;
const EXPRESSION: u64 = 29;
const STRINGS: u64 = 35;
const GLOBAL_ATTACHMENT: u64 = 36;
const INDEX_OFFSET: u64 = 38;
const INDEX: u64 = 39;
const ARGUMENT_LIST: u64 = 46;

/// What has a number in the table of metadata.
#[derive(Clone, Copy)]
struct Item {
    value: MdValue,
    /// Whether it is a local value or a list of values, which only calls and debug records may name.
    is_argument: bool,
    size: Size,
}

#[derive(Default)]
pub(super) struct MetadataTable {
    /// Those of the module, then those of the current function.
    items: Vec<Item>,
    /// How many of them are the module's, while a function is read.
    module_items: Option<usize>,
    kinds: FxHashMap<u64, Symbol>,
    /// The position of each name in the module's named metadata.
    named: FxHashMap<Symbol, usize>,
    /// The name of the list that comes next.
    next_name: Option<Symbol>,
    /// Instructions spell their source location out, and equal ones are one node.
    module_sources: FxHashMap<SourceKey, Metadata>,
    function_sources: FxHashMap<SourceKey, Metadata>,
    pub layouts: debug_nodes::Resolved,
}

impl MetadataTable {
    pub fn enter_function(&mut self) {
        self.module_items = Some(self.items.len());
    }

    /// The locations among which one with these operands is. Other functions may have it if it names nothing of this one's.
    pub fn sources_like(&mut self, &[_, _, scope, inlined_at, ..]: &SourceKey) -> &mut FxHashMap<SourceKey, Metadata> {
        let is_shared = self.module_items.is_none_or(|count| scope < count as u64 && inlined_at <= count as u64);
        if is_shared { &mut self.module_sources } else { &mut self.function_sources }
    }

    pub fn leave_function(&mut self) {
        self.items.truncate(self.module_items.take().unwrap_or(usize::MAX));
        // Clearing takes time in proportion to the largest function so far.
        self.function_sources = FxHashMap::default();
    }
}

impl Reader<'_> {
    pub(super) fn metadata_kind(&mut self, record: &Record<'_>) -> Step {
        let mut fields = record.fields();
        let (id, name) = (fields.next()?, self.symbol(fields.rest())?);
        if name == Symbol::EMPTY {
            return damaged("a kind of metadata has no name");
        }
        self.metadata.kinds.insert(id, name);
        Ok(())
    }

    pub(super) fn metadata_block(&mut self, header: BlockHeader) -> Step {
        let mut nodes = Vec::new();
        self.each_record(header, |reader, record| reader.number_metadata(record, &mut nodes))?;
        let (mut nodes, mut fields) = (nodes.into_iter(), Vec::new());
        self.each_record(header, |reader, record| match record.code {
            NAME => reader.symbol(&record.operands).map(|name| reader.metadata.next_name = Some(name)),
            NAMED => reader.named_metadata(&record.operands),
            GLOBAL_ATTACHMENT => reader.global_attachment(record.fields()),
            ONE_STRING | STRINGS | VALUE | EXPRESSION | KIND | INDEX | INDEX_OFFSET => Ok(()),
            _ => nodes.next().map_or(Ok(()), |node| reader.fill_node(node, record, &mut fields)),
        })
    }

    /// The first reading of a record. What needs no other metadata is made at once, and other nodes join `unfilled`.
    fn number_metadata(&mut self, record: &Record<'_>, unfilled: &mut Vec<Metadata>) -> Step {
        let mut fields = record.fields();
        let item = match record.code {
            NAME | NAMED | GLOBAL_ATTACHMENT | INDEX | INDEX_OFFSET => return Ok(()),
            KIND => return self.metadata_kind(record),
            STRINGS => return self.metadata_strings(record),
            ONE_STRING => string_item(self.symbol(&record.operands)?, record.operands.len()),
            VALUE => {
                let (ty, id) = (self.ty(&mut fields)?, fields.next()?);
                if matches!(ty.ty, Type::METADATA | Type::VOID) {
                    return damaged("metadata can wrap only an ordinary value");
                }
                let value = self.value_of(id, ty.ty)?;
                let size = self.values.get(id as usize).map_or(ty.size, |operand| operand.size);
                Item { value: value.into(), is_argument: value.as_constant().is_none(), size }
            }
            EXPRESSION => {
                let size = Size::of_text(record.operands.len());
                Item { value: MdValue::Node(self.expression_node(fields)?), is_argument: false, size }
            }
            code => {
                let node = self.module.metadata.add(NodeHeader::new(NodeKind::Tuple), []);
                unfilled.push(node);
                Item { value: MdValue::Node(node), is_argument: code == ARGUMENT_LIST, size: Size::WORD }
            }
        };
        self.metadata.items.push(item);
        Ok(())
    }

    /// The blob holds the lengths of the strings, and from an offset their bytes.
    fn metadata_strings(&mut self, record: &Record<'_>) -> Step {
        let mut fields = record.fields();
        let (count, offset) = (fields.next()?, fields.next()?);
        let Some((lengths, mut texts)) = record.blob.split_at_checked(offset as usize) else {
            return damaged("a table of strings starts past its end");
        };
        for length in packed_numbers(lengths, count)? {
            let Some(text) = texts.split_off(..length as usize) else {
                return damaged("a string runs past the end of its table");
            };
            self.metadata.items.push(string_item(self.module.symbols.intern(text), text.len()));
        }
        Ok(())
    }

    /// `fields` is a spare buffer.
    fn fill_node(&mut self, node: Metadata, record: &Record<'_>, fields: &mut Vec<(Symbol, MdValue)>) -> Step {
        let (kind, distinct) = match record.code {
            TUPLE | DISTINCT_TUPLE => {
                for &id in &record.operands {
                    fields.push((Symbol::EMPTY, self.metadata_or_null(id)?));
                }
                (NodeKind::Tuple, record.code == DISTINCT_TUPLE)
            }
            ARGUMENT_LIST => {
                for &id in &record.operands {
                    let value = self.item(id)?.value;
                    value.as_value().map_or_else(|| damaged("a list of arguments holds what is not a value"), Ok)?;
                    fields.push((Symbol::EMPTY, value));
                }
                (NodeKind::ArgList, false)
            }
            code => {
                if code == LOCATION {
                    self.remember_source(node, record.fields())?;
                }
                self.specialised_node(code, &record.operands, fields)?
            }
        };
        let header = NodeHeader { kind, distinct, location: self.here() };
        self.module.metadata.set(node, header, fields.drain(..));
        Ok(())
    }

    #[inline]
    fn item(&mut self, id: u64) -> Step<Item> {
        let item = *lookup(&self.metadata.items, id, "metadata")?;
        self.budget.charge(item.size).map(|()| item)
    }

    /// An operand of a node: one more than its number, or 0 for `null`.
    #[inline]
    pub(super) fn metadata_or_null(&mut self, id: u64) -> Step<MdValue> {
        match id.checked_sub(1).map(|id| self.item(id)).transpose()? {
            None => Ok(MdValue::Null),
            Some(item) if item.is_argument => damaged("a node holds what only a call or a debug record may"),
            Some(item) => Ok(item.value),
        }
    }

    #[inline]
    pub(super) fn node(&mut self, id: u64) -> Step<Metadata> {
        let node = self.metadata_or_null(id.saturating_add(1))?.as_node();
        node.map_or_else(|| damaged(format_args!("metadata {id} is not a node")), Ok)
    }

    /// Any metadata, as a debug record may name it.
    pub(super) fn any_metadata(&mut self, id: u64) -> Step<MdValue> {
        let value = self.item(id)?.value;
        if let Some(list) = value.as_node().map(|it| self.module.node(it)).filter(|it| it.kind == NodeKind::ArgList) {
            // Its values are copied to each use.
            self.budget.count_operands(list.operands.len())?;
        }
        Ok(value)
    }

    /// An argument of type `metadata`.
    pub(super) fn metadata_argument(&mut self, id: u64) -> Step<Value> {
        Ok(Value::Metadata(match self.any_metadata(id)? {
            MdValue::Node(node) => node,
            value => {
                let header = NodeHeader { kind: NodeKind::Wrapper, distinct: false, location: self.here() };
                self.module.metadata.add(header, [(Symbol::EMPTY, value)])
            }
        }))
    }

    fn named_metadata(&mut self, ids: &[u64]) -> Step {
        let Some(name) = self.metadata.next_name.take().filter(|&name| name != Symbol::EMPTY) else {
            return damaged("named metadata has no name");
        };
        let (nodes, location) = (ids.iter().map(|&id| self.node(id)).collect::<Step<Vec<_>>>()?, self.here());
        let named = &mut self.module.named_metadata;
        let index = *self.metadata.named.entry(name).or_insert(named.len());
        match named.get_mut(index) {
            Some(earlier) => earlier.nodes.extend(nodes),
            None => named.push(NamedMetadata { name, nodes, location }),
        }
        Ok(())
    }

    /// The pairs of a kind and a node that end a record.
    fn attachments(&mut self, mut fields: Fields<'_>) -> Step<Attachments> {
        let mut attachments = Attachments::default();
        while let Some(id) = fields.optional() {
            let Some(&kind) = self.metadata.kinds.get(&id) else {
                return damaged(format_args!("there is no kind of metadata {id}"));
            };
            attachments.0.push((self.mention(kind)?, self.node(fields.next()?)?));
        }
        Ok(attachments)
    }

    fn global_attachment(&mut self, mut fields: Fields<'_>) -> Step {
        let address = self.defined_value(fields.next()?)?.value;
        let Some(global) = self.module.as_global(address) else { return damaged("metadata is attached to a constant") };
        let attachments = self.attachments(fields)?;
        self.module[global].attachments.0.extend(attachments.0);
        Ok(())
    }

    /// The attachments of one instruction of `function`, or with no instruction's number those of the function.
    pub(super) fn attachment_record(&mut self, record: &Record<'_>, function: Global) -> Step {
        if record.code != ATTACHMENT {
            return unknown(format_args!("attachment record {}", record.code));
        }
        let mut fields = record.fields();
        if record.operands.len().is_multiple_of(2) {
            let attachments = self.attachments(fields)?;
            self.module[function].attachments.0.extend(attachments.0);
            return Ok(());
        }
        let inst = *lookup(&self.body.order, fields.next()?, "instruction")?;
        let added = self.attachments(fields)?;
        let attachments = &mut self.body.insts[inst].attachments;
        self.budget.count_operands(attachments.0.len())?;
        attachments.0.extend(added.0);
        attachments.keep_last_of_each_kind();
        Ok(())
    }
}

fn string_item(text: Symbol, length: usize) -> Item {
    Item { value: MdValue::String(text), is_argument: false, size: Size::of_text(length) }
}
