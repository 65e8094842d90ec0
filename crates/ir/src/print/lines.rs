//! Gives each part of a module the line that [`crate::print`] writes it on, without the cost of printing.
//!
//! This follows the printer's order and its line breaks. A test holds the two together.

use cranelift_entity::EntitySet;

use crate::{
    Attachments, AttributeSet, DebugOperand, DebugRecord, FileId, Function, Global, GlobalKind, InstKind, Location,
    Metadata, MetadataStore, Module, Name, NodeKind, Value,
};

const INSTRUCTION_COLUMN: u32 = 3;
const RECORD_COLUMN: u32 = 5;

/// Replaces every location in `module`. Metadata that is not printed gets none.
pub(crate) fn locate_as_printed(module: &mut Module, file: FileId) {
    let mut store = std::mem::take(&mut module.metadata);
    store.ids().for_each(|node| store.set_location(node, Location { file, line: 0, column: 0 }));
    let mut page =
        Page { file, written: 0, store, met: EntitySet::new(), numbered: Vec::new(), groups: EntitySet::new() };

    let target = [module.source_filename.is_some(), module.data_layout_text().is_some(), module.triple.is_some()];
    page.skip_paragraph(target.into_iter().filter(|&is_present| is_present).count());
    page.skip_paragraph(module.assembly.len());

    page.start_paragraph(!module.types.named_structs().is_empty());
    module.types.struct_locations_mut().for_each(|location| *location = page.next_line(1));

    page.start_paragraph(!module.comdats.is_empty());
    let mut comdats: Vec<_> = module.comdats.values_mut().collect();
    comdats.sort_by_key(|comdat| module.symbols.bytes(comdat.name));
    comdats.into_iter().for_each(|comdat| comdat.location = page.next_line(1));

    let mut globals = module.globals.ids().to_vec();
    globals.sort_by_key(|&global| module[global].kind.rank());
    for (index, &global) in globals.iter().enumerate() {
        page.start_paragraph(index == 0 || module.function(global).is_some());
        page.global(module, global);
    }
    page.skip_paragraph(page.groups.iter().count());

    page.start_paragraph(!module.named_metadata.is_empty());
    for named in &mut module.named_metadata {
        named.location = page.next_line(1);
        named.nodes.iter().for_each(|&node| page.mention(node));
    }
    page.numbered_nodes();
    module.metadata = page.store;
}

struct Page {
    file: FileId,
    /// How many lines have been accounted for.
    written: u32,
    store: MetadataStore,
    met: EntitySet<Metadata>,
    /// The nodes that have a line of their own, in the order of their numbers.
    numbered: Vec<Metadata>,
    groups: EntitySet<AttributeSet>,
}

impl Page {
    fn next_line(&mut self, column: u32) -> Location {
        self.written += 1;
        Location { file: self.file, line: self.written, column }
    }

    fn start_paragraph(&mut self, has_lines: bool) {
        self.written += u32::from(has_lines && self.written > 0);
    }

    fn skip_paragraph(&mut self, lines: usize) {
        self.start_paragraph(lines > 0);
        self.written += lines as u32;
    }

    fn group(&mut self, set: AttributeSet) {
        if set != AttributeSet::EMPTY {
            self.groups.insert(set);
        }
    }

    fn global(&mut self, module: &mut Module, global: Global) {
        let data = &mut module[global];
        data.location = self.next_line(1);
        self.attachments(&data.attachments);
        match &mut data.kind {
            GlobalKind::Variable(variable) => self.group(variable.attributes),
            GlobalKind::Function(function) => {
                self.group(function.attributes.function);
                self.body(function);
            }
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => {}
        }
    }

    fn body(&mut self, function: &mut Function) {
        for (index, block) in function.layout.blocks().enumerate() {
            self.written += u32::from(index > 0);
            let label = &mut function.blocks[block];
            let has_label = index > 0 || matches!(label.name, Name::Text(_));
            label.location = self.next_line(if has_label { 1 } else { INSTRUCTION_COLUMN });
            self.written -= u32::from(!has_label);
            for inst in function.layout.block_insts(block) {
                let data = &mut function.insts[inst];
                data.debug_records.iter_mut().for_each(|record| self.debug_record(record));
                data.location = self.next_line(INSTRUCTION_COLUMN);
                data.kind.for_each_operand(|value| self.value(value));
                data.kind.as_call().into_iter().for_each(|call| self.group(call.attributes.function));
                self.written += further_lines(&data.kind);
                self.attachments(&data.attachments);
            }
        }
        // The closing brace.
        self.written += u32::from(!function.is_declaration());
    }

    fn debug_record(&mut self, record: &mut DebugRecord) {
        record.location = self.next_line(RECORD_COLUMN);
        record.operand.iter().for_each(|operand| self.debug_operand(operand));
        std::iter::once(record.variable).chain(record.expression).for_each(|node| self.mention(node));
        if let Some(assign) = &record.assign {
            self.mention(assign.id);
            self.debug_operand(&assign.address);
            self.mention(assign.expression);
        }
        self.mention(record.source);
    }

    fn debug_operand(&mut self, operand: &DebugOperand) {
        if let DebugOperand::Value(value) = *operand {
            self.value(value);
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        if let Value::Metadata(node) = value {
            self.mention(node);
        }
    }

    fn attachments(&mut self, attachments: &Attachments) {
        attachments.iter().for_each(|(_, node)| self.mention(node));
    }

    /// A node that is written in place gets the line of its first use. Those hold no other nodes.
    #[inline]
    fn mention(&mut self, node: Metadata) {
        if self.met.insert(node) {
            let header = self.store.header(node);
            if super::metadata::is_written_in_place(header.kind, header.distinct) {
                self.store.set_location(node, Location { file: self.file, line: self.written, column: 1 });
            } else {
                self.numbered.push(node);
            }
        }
    }

    fn numbered_nodes(&mut self) {
        self.start_paragraph(!self.numbered.is_empty());
        let mut number = 0;
        while let Some(&node) = self.numbered.get(number) {
            let location = self.next_line(1);
            self.store.set_location(node, location);
            // The list of a generic node is its last field, and the only field that holds a node.
            let is_generic = self.store.header(node).kind == NodeKind::Generic;
            let list = self.store.operands_mut(node).last().and_then(|last| last.as_node()).filter(|_| is_generic);
            let holder = list.unwrap_or(node);
            for index in 0..self.store.operands_mut(holder).len() {
                self.store.operands_mut(holder)[index].as_node().into_iter().for_each(|used| self.mention(used));
            }
            number += 1;
        }
    }
}

/// How many lines an instruction takes after its first.
fn further_lines(kind: &InstKind) -> u32 {
    match kind {
        InstKind::Switch { cases, .. } => cases.len() as u32 + 1,
        InstKind::LandingPad { cleanup, clauses } => u32::from(*cleanup) + clauses.len() as u32,
        InstKind::Invoke { .. } | InstKind::CallBr { .. } => 1,
        _ => 0,
    }
}
