//! Where the next instruction goes, and putting it there.

use llvet_ir::{self as ir, InstData, InstKind};

use super::Builder;
use crate::diagnostic::Result;
use crate::misuse::{AFTER_TERMINATOR, NO_BLOCK, NOT_APPLICABLE};
use crate::uses::User;
use crate::{Block, Diagnostic, Function, Value};

/// A place to add instructions, for [`Builder::move_to`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Position {
    /// The start of a block, after its phis and its landing pad.
    Start(Block),
    /// The end of a block.
    End(Block),
    /// Just before an instruction.
    Before(Value),
    /// Just after an instruction, or after a phi, as soon as other instructions can be.
    After(Value),
}

/// Whether nothing but a phi may come before such an instruction.
pub(super) fn leads_block(kind: &InstKind) -> bool {
    kind.is_phi() || kind.is_pad()
}

impl Builder {
    /// Makes the end of `block`, of any function, the place that instructions are added to.
    pub fn switch_to(&mut self, block: Block) -> Result<(), Diagnostic> {
        self.move_to(Position::End(block))
    }

    /// Makes `position` the place that instructions are added to, each after the one before.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Linkage, Position, Signature, Type};
    ///
    /// let mut b = Builder::new();
    /// let f = b.function("f", &Signature::new(Type::VOID, &[]), Linkage::External)?;
    /// let entry = b.block(f, "entry")?;
    /// b.switch_to(entry)?;
    /// b.ret(None)?;
    /// b.move_to(Position::Start(entry))?;
    /// b.alloca(Type::I8, None)?;
    /// assert!(b.finish()?.to_string().contains("alloca i8, align 1\n  ret void"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn move_to(&mut self, position: Position) -> Result<(), Diagnostic> {
        let (block, next) = match position {
            Position::End(block) => (block, self.walk().own_block(block).map(|_| None)?),
            Position::Start(block) => (block, self.walk().own_block(block)?.layout.first_inst(block.id)),
            Position::Before(value) => {
                let (block, inst) = self.place_of(value)?;
                let kind = &self.body(block.function)[inst].kind;
                require!(self, !leads_block(kind), NOT_APPLICABLE, "nothing can go before `{}`", kind.opcode());
                (block, Some(inst))
            }
            Position::After(value) => {
                let (block, inst) = self.place_of(value)?;
                (block, self.body(block.function).layout.next_inst(inst))
            }
        };
        let body = self.body(block.function);
        let mut rest = std::iter::successors(next, |&inst| body.layout.next_inst(inst));
        (self.before, self.current) = (rest.find(|&inst| !leads_block(&body[inst].kind)), Some(block));
        Ok(())
    }

    /// The place that instructions are added to, so that one can come back to it.
    pub fn position(&self) -> Option<Position> {
        let block = self.current?;
        let before = |inst: ir::Inst| Position::Before(self.walk().public_value(block.function, inst.into()));
        Some(self.before.map_or(Position::End(block), before))
    }

    /// The block that instructions are added to: the predecessor that a phi needs after a branch from here.
    pub fn current_block(&self) -> Option<Block> {
        self.current
    }

    /// The instruction that was added last, other than a phi. This is the way to one that gives nothing, such as `store`.
    pub fn last_instruction(&self) -> Result<Value, Diagnostic> {
        self.latest.ok_or_else(|| self.misuse(NOT_APPLICABLE, "no instruction has been added".to_owned()))
    }

    /// An instruction, and the block that holds it.
    pub(super) fn place_of(&self, value: Value) -> Result<(Block, ir::Inst)> {
        let (function, inst) = self.walk().own_inst(value)?;
        let id = self.body(function).layout.inst_block(inst).expect("the instruction was not removed");
        Ok((Block { function, id }, inst))
    }

    /// The current block, which must have room for an instruction at the current position.
    pub(super) fn open_block(&self) -> Result<Block> {
        let Some(block) = self.current else {
            return Err(self.misuse(NO_BLOCK, "there is no current block; `switch_to` chooses one".to_owned()));
        };
        let body = self.body(block.function);
        let (None, Some(end)) = (self.before, body.terminator(block.id)) else { return Ok(block) };
        let (name, opcode) = (self.module.name_text(body[block.id].name), body[end].kind.opcode());
        Err(self.misuse(AFTER_TERMINATOR, format!("block %{name} already ends in `{opcode}`")))
    }

    pub(super) fn require_block_end(&self) -> Result {
        require!(self, self.before.is_none(), NOT_APPLICABLE, "a terminator can go only at the end of a block");
        Ok(())
    }

    pub(super) fn instruction(&mut self, function: Function, kind: InstKind, ty: ir::Type) -> InstData {
        let mut data = InstData { location: self.location, ..InstData::new(kind, ty) };
        self.add_debug_location(function, &mut data);
        data
    }

    pub(super) fn append(&mut self, kind: InstKind, ty: ir::Type) -> Result<ir::Inst> {
        let block = self.open_block()?;
        if kind.is_terminator() {
            self.require_block_end()?;
        }
        let mut data = self.instruction(block.function, kind, ty);
        // The debug records at this position were made earlier, so they stay ahead of the new instruction.
        if !leads_block(&data.kind) {
            data.debug_records = self.take_records(block, self.before);
        }
        let inst = match self.before {
            Some(next) => self.body_mut(block.function).insert_before(next, data),
            None => self.body_mut(block.function).append_inst(block.id, data),
        };
        self.note_all(User::Inst(block.function.global, inst));
        self.latest = Some(self.local(block.function, inst.into(), ty));
        Ok(inst)
    }

    pub(super) fn emit(&mut self, kind: InstKind, ty: ir::Type) -> Result<Value> {
        let function = self.open_block()?.function;
        self.append(kind, ty).map(|inst| self.local(function, inst.into(), ty))
    }

    pub(super) fn emit_void(&mut self, kind: InstKind) -> Result {
        self.append(kind, ir::Type::VOID).map(drop)
    }
}
