//! One function while a pass edits it. Every edit goes through here, which keeps the lists of users exact.

use std::ops::Index;
use std::rc::Rc;

use llvet_ir::{
    Block, BlockData, DebugRecord, Flags, Function, Global, Inst, InstData, InstKind, Layout, Module, SecondaryMap,
    Symbol, Type, Value,
};

use crate::analysis::flow::Flow;
use crate::program::ModuleFacts;
use crate::uses::Uses;

pub(crate) struct Body<'a> {
    pub module: &'a mut Module,
    pub program: &'a mut ModuleFacts,
    global: Global,
    function: &'a mut Function,
    flow: &'a mut Option<Rc<Flow>>,
    uses: &'a mut Uses,
    /// What took the place of each replaced instruction, for the debug records that name it.
    replacements: SecondaryMap<Inst, Option<Value>>,
    changed: bool,
}

/// What is kept of a function from one pass to the next.
#[derive(Clone, Default)]
pub(crate) struct Kept {
    /// The control flow, until a pass changes an edge.
    pub flow: Option<Rc<Flow>>,
    uses: Option<Uses>,
}

impl<'a> Body<'a> {
    pub fn new(
        module: &'a mut Module,
        program: &'a mut ModuleFacts,
        global: Global,
        function: &'a mut Function,
        Kept { flow, uses }: &'a mut Kept,
    ) -> Self {
        let uses = uses.get_or_insert_with(|| Uses::new(function));
        Self { module, program, global, function, flow, uses, replacements: SecondaryMap::new(), changed: false }
    }

    /// Points debug records at what replaced their values, or at `poison` if nothing did.
    pub fn finish(self) {
        let Self { module, function, replacements, changed: true, .. } = self else { return };
        let holders: Vec<Inst> = function.layout.insts().filter(|&it| !function[it].debug_records.is_empty()).collect();
        for holder in holders {
            let mut records = std::mem::take(&mut function[holder].debug_records);
            for record in &mut records {
                record.for_each_value_mut(|value| {
                    while let Some(gone) = value.as_inst().filter(|&inst| function.layout.inst_block(inst).is_none()) {
                        *value = replacements[gone].unwrap_or_else(|| module.poison(function[gone].ty).into());
                    }
                });
            }
            function[holder].debug_records = records;
        }
    }

    pub fn is_changed(&self) -> bool {
        self.changed
    }

    pub fn function(&self) -> &Function {
        self.function
    }

    pub fn layout(&self) -> &Layout {
        &self.function.layout
    }

    /// The control flow as it is now. Edits that leave the edges alone leave it true.
    pub fn flow(&mut self) -> Rc<Flow> {
        self.flow.get_or_insert_with(|| Rc::new(Flow::new(self.function))).clone()
    }

    /// Notes a change of edges that was not made by editing a terminator.
    pub fn forget_flow(&mut self) {
        *self.flow = None;
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    pub fn entry(&self) -> Block {
        self.layout().entry().expect("only definitions are optimised")
    }

    pub fn contains(&self, inst: Inst) -> bool {
        self.layout().inst_block(inst).is_some()
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.layout().inst_block(inst).expect("the instruction is in the function")
    }

    pub fn terminator(&self, block: Block) -> Inst {
        self.layout().last_inst(block).expect("a block has a terminator")
    }

    /// Whether a `blockaddress` names `block`, which must then stay.
    pub fn is_addressed(&self, block: Block) -> bool {
        self.program.is_addressed(self.global, block)
    }

    /// The instructions of `blocks`, in a list that edits do not disturb.
    pub fn insts_of(&self, blocks: &[Block]) -> Vec<Inst> {
        blocks.iter().flat_map(|&block| self.layout().block_insts(block)).collect()
    }

    /// The instructions that use `value`, once for each use. The users of constants are not kept.
    pub fn users(&self, value: impl Into<Value>) -> &[Inst] {
        self.uses.of(value.into())
    }

    pub fn has_one_use(&self, value: impl Into<Value>) -> bool {
        self.users(value).len() == 1
    }

    pub fn edit(&mut self, inst: Inst, edit: impl FnOnce(&mut InstData)) {
        let data = &mut self.function[inst];
        let targets = data.kind.successors();
        self.uses.unlink(inst, &data.kind);
        edit(data);
        self.uses.link(inst, &data.kind);
        if data.kind.successors() != targets {
            *self.flow = None;
        }
        self.changed = true;
    }

    /// Edits the entries of each phi of `block`.
    pub fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Vec<(Value, Block)>)) {
        for phi in self.function.phis(block).collect::<Vec<_>>() {
            self.edit(phi, |data| {
                if let InstKind::Phi { incoming } = &mut data.kind {
                    edit(incoming);
                }
            });
        }
    }

    /// Adds an instruction just before `anchor`, with its place in the text and in the source.
    pub fn insert(&mut self, anchor: Inst, kind: InstKind, ty: Type, flags: Flags) -> Inst {
        let mut data = InstData { flags, location: self[anchor].location, ..InstData::new(kind, ty) };
        data.attachments.0.extend(self[anchor].attachments.iter().filter(|&(kind, _)| kind == Symbol::DBG));
        let inst = self.function.insert_before(anchor, data);
        self.uses.link(inst, &self.function[inst].kind);
        self.changed = true;
        inst
    }

    /// Adds a block that only branches to `target`, just before it.
    pub fn insert_block_before(&mut self, target: Block) -> Block {
        let location = self.function[target].location;
        let block = self.function.blocks.push(BlockData { location, ..Default::default() });
        self.function.layout.insert_block_before(block, target);
        self.function.append_inst(block, InstData { location, ..InstData::new(InstKind::Br { target }, Type::VOID) });
        (*self.flow, self.changed) = (None, true);
        block
    }

    /// Moves `inst`, and leaves its debug records behind.
    pub fn move_before(&mut self, inst: Inst, anchor: Inst) {
        self.function.remove_inst(inst);
        self.function.layout.insert_inst_before(inst, anchor);
        self.changed = true;
    }

    /// Puts the instructions of `block` in the place of `branch`, and drops the block.
    pub fn inline_block(&mut self, block: Block, branch: Inst) {
        let home = self.block_of(branch);
        for inst in self.insts_of(&[block]) {
            self.function.layout.remove_inst(inst);
            self.function.layout.append_inst(inst, home);
        }
        self.erase(branch);
        self.erase_block(block);
    }

    /// Makes every user of `inst` use `value` instead, and erases it.
    pub fn replace(&mut self, inst: Inst, mut value: Value) {
        if value == inst.into() {
            // Only unreachable code can define a value by itself.
            value = self.module.poison(self.function[inst].ty).into();
        }
        self.uses.replace(self.function, inst, value);
        self.replacements[inst] = Some(value);
        self.erase(inst);
    }

    /// Takes out `inst`. Any users that it still has must be erased too.
    pub fn erase(&mut self, inst: Inst) {
        self.uses.forget_users(inst);
        self.uses.unlink(inst, &self.function[inst].kind);
        self.function.remove_inst(inst);
        self.changed = true;
    }

    /// Takes out `block` and its instructions, whose remaining users get `poison`.
    pub fn erase_block(&mut self, block: Block) {
        for inst in self.insts_of(&[block]).into_iter().rev() {
            self.discard(inst);
        }
        self.function.layout.remove_block(block);
        (*self.flow, self.changed) = (None, true);
    }

    /// Takes out `inst`, which never runs. Its users get `poison`.
    pub fn discard(&mut self, inst: Inst) {
        if self.users(inst).is_empty() { self.erase(inst) } else { self.replace(inst, inst.into()) }
    }

    /// The debug records just before `inst`.
    pub fn debug_records(&mut self, inst: Inst) -> &mut Vec<DebugRecord> {
        &mut self.function[inst].debug_records
    }
}

impl Index<Inst> for Body<'_> {
    type Output = InstData;

    fn index(&self, inst: Inst) -> &InstData {
        &self.function[inst]
    }
}
