//! Blocks, local names, phis and terminators.

use llvet_ir::{self as ir, InstKind, Name};
use rustc_hash::FxHashSet;

use super::{Builder, Class};
use crate::misuse::{FOREIGN_HANDLE, NOT_APPLICABLE, OUT_OF_RANGE};
use crate::uses::{Used, User};
use crate::value::Source;
use crate::{Block, Diagnostic, Function, Type, Value};

impl Builder {
    /// Adds an empty block at the end of a function; the first is its entry. A name that is taken gets a suffix.
    pub fn block(&mut self, function: Function, name: &str) -> Result<Block, Diagnostic> {
        self.walk().own_function(function)?;
        let (name, location) = (self.local_name(function, name)?, self.location);
        let body = self.body_mut(function);
        let id = body.append_block(name);
        body[id].location = location;
        Ok(Block { function, id })
    }

    /// Renames a block. A name that is taken gets a suffix.
    pub fn set_block_name(&mut self, block: Block, name: &str) -> Result<(), Diagnostic> {
        let old = self.walk().own_block(block)?[block.id].name;
        self.body_mut(block.function)[block.id].name = self.renamed(block.function, old, name)?;
        Ok(())
    }

    /// Names a parameter or a result, for readers of the text. A name that is taken gets a suffix. A constant, and the
    /// result of a `void` call, stay as they are.
    pub fn set_name(&mut self, value: Value, name: &str) -> Result<(), Diagnostic> {
        let Source::Local(function, local) = value.source else { return Ok(()) };
        self.walk().require_value(value)?;
        self.require_name(name)?;
        match local {
            ir::Value::Param(index) => {
                let old = self.body(function).params[index as usize].name;
                self.body_mut(function).params[index as usize].name = self.renamed(function, old, name)?;
            }
            ir::Value::Inst(inst) if value.ty != Type::VOID => {
                self.body_mut(function)[inst].name = self.renamed(function, self.body(function)[inst].name, name)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn renamed(&mut self, function: Function, old: Name, stem: &str) -> Result<Name, Diagnostic> {
        self.require_name(stem)?;
        self.free_name(function.global, old);
        self.local_name(function, stem)
    }

    pub(super) fn free_name(&mut self, function: ir::Global, name: Name) {
        if let Name::Text(symbol) = name {
            self.local_names.remove(&(function, symbol));
        }
    }

    /// Learns the names in a module that is opened for editing.
    pub(super) fn index_local_names(&mut self) {
        for (global, body) in self.module.functions() {
            let names = body.params.iter().map(|param| param.name);
            let names = names.chain(body.layout.blocks().map(|block| body[block].name));
            for name in names.chain(body.layout.insts().map(|inst| body[inst].name)) {
                if let Name::Text(symbol) = name {
                    self.local_names.insert((global, symbol));
                }
            }
        }
    }

    pub(super) fn local_name(&mut self, function: Function, stem: &str) -> Result<Name, Diagnostic> {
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
        self.walk().own_block(block)?;
        let ty = self.first_class_type(ty)?;
        let data = self.instruction(block.function, InstKind::Phi { incoming: Vec::new() }, ty);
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
        let found = self.walk().as_inst(phi)?.filter(|&(function, inst)| self.body(function)[inst].kind.is_phi());
        let Some((function, inst)) = found else {
            return Err(self.misuse(NOT_APPLICABLE, "only a `phi` has incoming values".to_owned()));
        };
        let (from, (value, ty)) = (self.block_in(function, predecessor)?, self.operand_in(function, value)?);
        self.require_type(ty, self.body(function)[inst].ty, "the incoming value")?;
        if let InstKind::Phi { incoming } = &mut self.body_mut(function)[inst].kind {
            incoming.push((value, from));
        }
        let user = User::Inst(function.global, inst);
        self.note(Used::operand(function.global, value), user);
        self.note(Used::Block(function.global, from), user);
        Ok(())
    }

    pub(super) fn block_in(&self, function: Function, block: Block) -> Result<ir::Block, Diagnostic> {
        self.walk().own_block(block)?;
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

    /// A block for the current one to branch to.
    pub(super) fn target(&self, block: Block) -> Result<ir::Block, Diagnostic> {
        self.target_in(self.open_block()?.function, block)
    }

    pub(super) fn target_in(&self, function: Function, block: Block) -> Result<ir::Block, Diagnostic> {
        let id = self.block_in(function, block)?;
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
            let is_number = matches!(self.module[case].kind, ir::ConstantKind::Int(_) | ir::ConstantKind::WideInt(_));
            require!(self, is_number, OUT_OF_RANGE, "case {number} of `switch` is not a plain number");
            require!(self, seen.insert(case), OUT_OF_RANGE, "case {number} of `switch` repeats an earlier one");
            checked.push((case, self.target(block)?));
        }
        self.emit_void(InstKind::Switch { value, default: self.target(default)?, cases: checked })
    }

    /// Ends the block with a jump to the [`block_address`](Self::block_address) of one of `targets`.
    pub fn indirect_br(&mut self, address: Value, targets: &[Block]) -> Result<(), Diagnostic> {
        let (address, _) = self.operand_of_class(address, Class::Pointer, "the address")?;
        let targets = targets.iter().map(|&block| self.target(block)).collect::<Result<_, _>>()?;
        self.emit_void(InstKind::IndirectBr { address, targets })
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
