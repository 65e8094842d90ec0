//! Blocks, local names, phis and terminators.

use llvet_ir::{self as ir, InstKind, Name};
use rustc_hash::FxHashSet;

use super::{Builder, Class, FOREIGN_HANDLE, NOT_APPLICABLE, OUT_OF_RANGE};
use crate::value::Source;
use crate::{Block, Diagnostic, Function, Type, Value};

impl Builder {
    /// Adds an empty block at the end of a function; the first is its entry. A name that is taken gets a suffix.
    pub fn block(&mut self, function: Function, name: &str) -> Result<Block, Diagnostic> {
        self.require_own(function.owner, "function")?;
        let (name, location) = (self.local_name(function, name)?, self.location);
        let body = self.body_mut(function);
        let id = body.append_block(name);
        body[id].location = location;
        Ok(Block { function, id })
    }

    /// Makes `block`, of any function, the one that instructions are added to.
    pub fn switch_to(&mut self, block: Block) -> Result<(), Diagnostic> {
        self.require_own(block.function.owner, "block")?;
        self.current = Some(block);
        Ok(())
    }

    /// The block last given to [`switch_to`](Self::switch_to): the predecessor that a phi needs after a branch from here.
    pub fn current_block(&self) -> Option<Block> {
        self.current
    }

    /// Names a parameter or a result, for readers of the text. A name that is taken gets a suffix. A constant, and the
    /// result of a `void` call, stay as they are.
    pub fn set_name(&mut self, value: Value, name: &str) -> Result<(), Diagnostic> {
        let Source::Local(function, local) = value.source else { return Ok(()) };
        self.require_own(function.owner, "value")?;
        let name = self.local_name(function, name)?;
        match local {
            ir::Value::Param(index) => self.body_mut(function).params[index as usize].name = name,
            ir::Value::Inst(inst) if value.ty != Type::VOID => self.body_mut(function)[inst].name = name,
            _ => {}
        }
        Ok(())
    }

    fn local_name(&mut self, function: Function, stem: &str) -> Result<Name, Diagnostic> {
        self.require_name(stem)?;
        let mut symbol = self.module.symbols.intern(stem);
        // Counting from the function's size, and not from 1, keeps many clashes on one name cheap.
        let mut number = self.body(function).insts.len() + self.body(function).blocks.len();
        while !self.local_names.insert((function.global, symbol)) {
            symbol = self.module.symbols.intern(format!("{stem}.{number}"));
            number += 1;
        }
        Ok(Name::Text(symbol))
    }

    /// Adds a `phi` with no edges to the head of `block`, at any time. [`add_incoming`](Self::add_incoming) gives it those.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{BinaryOp, Builder, IntPredicate, Linkage, Signature, Type, Value};
    ///
    /// let mut b = Builder::new();
    /// let count = b.function("count", &Signature::new(Type::I32, &[]), Linkage::External)?;
    /// let (entry, again, done) = (b.block(count, "entry")?, b.block(count, "again")?, b.block(count, "done")?);
    /// let i = b.phi(again, Type::I32)?;
    /// b.switch_to(entry)?;
    /// b.br(again)?;
    /// b.add_incoming(i, Value::zero(Type::I32), entry)?;
    ///
    /// b.switch_to(again)?;
    /// let next = b.binary(BinaryOp::Add, i, Value::int(Type::I32, 1))?;
    /// let more = b.icmp(IntPredicate::Slt, next, Value::int(Type::I32, 10))?;
    /// b.cond_br(more, again, done)?;
    /// b.add_incoming(i, next, again)?;
    ///
    /// b.switch_to(done)?;
    /// b.ret(next)?;
    /// assert!(b.finish()?.to_string().contains("phi i32 [ 0, %entry ], [ %1, %again ]"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn phi(&mut self, block: Block, ty: Type) -> Result<Value, Diagnostic> {
        self.require_own(block.function.owner, "block")?;
        let ty = self.value_type(ty)?;
        let data = self.instruction(InstKind::Phi { incoming: Vec::new() }, ty);
        let body = self.body_mut(block.function);
        let has_only_phis = body.layout.last_inst(block.id).is_none_or(|last| body[last].kind.is_phi());
        let phi = match if has_only_phis { None } else { body.first_non_phi(block.id) } {
            Some(first) => body.insert_before(first, data),
            None => body.append_inst(block.id, data),
        };
        Ok(self.local(block.function, phi.into(), ty))
    }

    /// Says that `phi` is `value` when its block is entered from `predecessor`. Each edge needs one such call.
    pub fn add_incoming(&mut self, phi: Value, value: Value, predecessor: Block) -> Result<(), Diagnostic> {
        let found = self.instruction_of(phi)?.filter(|&(function, inst)| self.body(function)[inst].kind.is_phi());
        let Some((function, inst)) = found else {
            return Err(self.misuse(NOT_APPLICABLE, "only a `phi` has incoming values".to_owned()));
        };
        let (from, (value, ty)) = (self.block_in(function, predecessor)?, self.operand_in(function, value)?);
        self.require_type(ty, self.body(function)[inst].ty, "the incoming value")?;
        if let InstKind::Phi { incoming } = &mut self.body_mut(function)[inst].kind {
            incoming.push((value, from));
        }
        Ok(())
    }

    /// The instruction that `value` is the result of, if it is one.
    pub(super) fn instruction_of(&self, value: Value) -> Result<Option<(Function, ir::Inst)>, Diagnostic> {
        let Source::Local(function, ir::Value::Inst(inst)) = value.source else { return Ok(None) };
        self.require_own(function.owner, "value").map(|()| Some((function, inst)))
    }

    fn block_in(&self, function: Function, block: Block) -> Result<ir::Block, Diagnostic> {
        self.require_own(block.function.owner, "block")?;
        let home = block.function;
        require!(
            self,
            home == function,
            FOREIGN_HANDLE,
            "the block belongs to @{}",
            self.module.global_name(home.global)
        );
        Ok(block.id)
    }

    fn target(&self, block: Block) -> Result<ir::Block, Diagnostic> {
        let id = self.block_in(self.open_block()?.function, block)?;
        let is_entry = self.body(block.function).layout.entry() == Some(id);
        require!(self, !is_entry, NOT_APPLICABLE, "nothing may branch to a function's entry block");
        Ok(id)
    }

    /// Ends the block with a jump.
    pub fn br(&mut self, target: Block) -> Result<(), Diagnostic> {
        self.emit_void(InstKind::Br { target: self.target(target)? })
    }

    /// Ends the block with a branch on an `i1`.
    pub fn cond_br(&mut self, condition: Value, if_true: Block, if_false: Block) -> Result<(), Diagnostic> {
        let condition = self.operand_of_type(condition, ir::Type::I1, "the condition of `br`")?;
        self.emit_void(InstKind::CondBr { condition, if_true: self.target(if_true)?, if_false: self.target(if_false)? })
    }

    /// Ends the block with a `switch` on an integer, among distinct constants.
    pub fn switch(&mut self, value: Value, default: Block, cases: &[(Value, Block)]) -> Result<(), Diagnostic> {
        let (value, ty) = self.operand_of_class(value, Class::Integer, "the value of `switch`")?;
        let (mut checked, mut seen) = (Vec::new(), FxHashSet::default());
        for (number, &(case, block)) in (1..).zip(cases) {
            let case = self.constant(case)?;
            self.require_type(self.module[case].ty, ty, format_args!("case {number} of `switch`"))?;
            require!(self, seen.insert(case), OUT_OF_RANGE, "case {number} of `switch` repeats an earlier one");
            checked.push((case, self.target(block)?));
        }
        self.emit_void(InstKind::Switch { value, default: self.target(default)?, cases: checked })
    }

    /// Ends the block with `ret`. A `void` function returns `None`.
    pub fn ret(&mut self, value: impl Into<Option<Value>>) -> Result<(), Diagnostic> {
        let wanted = self.body(self.open_block()?.function).result;
        let value = value.into().filter(|value| value.ty != Type::VOID).map(|value| self.operand(value)).transpose()?;
        self.require_type(value.map_or(ir::Type::VOID, |(_, ty)| ty), wanted, "the value of `ret`")?;
        self.emit_void(InstKind::Ret { value: value.map(|(value, _)| value) })
    }

    /// Ends the block with `unreachable`.
    pub fn unreachable(&mut self) -> Result<(), Diagnostic> {
        self.emit_void(InstKind::Unreachable)
    }
}
