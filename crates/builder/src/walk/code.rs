//! Reading blocks and instructions.

use llvet_ir::{self as ir, ConstantKind, GlobalKind, InstKind};

use super::{Carrier, Walk};
use crate::misuse::NOT_APPLICABLE;
use crate::uses::{Reach, Used, User, needs};
use crate::value::Source;
use crate::{Block, Clause, Diagnostic, Flag, Function, Type, Value};

impl<'a> Walk<'a> {
    fn inst(self, value: Value) -> Result<(Function, &'a ir::InstData), Diagnostic> {
        self.own_inst(value).map(|(function, inst)| (function, &self.body(function.global)[inst]))
    }

    /// The blocks of a function, the entry first. A declaration has none.
    pub fn blocks(self, function: Function) -> Result<Vec<Block>, Diagnostic> {
        Ok(self.own_function(function)?.layout.blocks().map(|id| Block { function, id }).collect())
    }

    /// The first block of a function, if it has a body.
    pub fn entry(self, function: Function) -> Result<Option<Block>, Diagnostic> {
        Ok(self.own_function(function)?.layout.entry().map(|id| Block { function, id }))
    }

    /// The name of a block. A mere number is no name.
    pub fn block_name(self, block: Block) -> Result<Option<String>, Diagnostic> {
        Ok(self.text_name(self.own_block(block)?[block.id].name))
    }

    /// The instructions of a block.
    pub fn instructions(self, block: Block) -> Result<Vec<Value>, Diagnostic> {
        let insts = self.own_block(block)?.layout.block_insts(block.id);
        Ok(insts.map(|inst| self.public_value(block.function, inst.into())).collect())
    }

    /// The instruction that ends a block, if it has ended.
    pub fn terminator(self, block: Block) -> Result<Option<Value>, Diagnostic> {
        Ok(self.own_block(block)?.terminator(block.id).map(|inst| self.public_value(block.function, inst.into())))
    }

    /// The target of each edge out of a block, in the order of the text and with repeats.
    pub fn successors(self, block: Block) -> Result<Vec<Block>, Diagnostic> {
        Ok(self.own_block(block)?.successors(block.id).into_iter().map(|id| Block { id, ..block }).collect())
    }

    /// The source of each edge into a block, with repeats.
    pub fn predecessors(self, block: Block) -> Result<Vec<Block>, Diagnostic> {
        let (body, home, mut sources) = (self.own_block(block)?, block.function.global, Vec::new());
        for user in self.uses().reach([Used::Block(home, block.id)]).users {
            if let User::Inst(function, inst) = user
                && function == home
                && let Some(id) = body.layout.inst_block(inst)
            {
                let source = Block { id, ..block };
                body[inst].kind.for_each_successor(|target| sources.extend((target == block.id).then_some(source)));
            }
        }
        Ok(sources)
    }

    /// The block that holds `value`, if that is an instruction.
    pub fn block_of(self, value: Value) -> Result<Option<Block>, Diagnostic> {
        let Some((function, inst)) = self.as_inst(value)? else { return Ok(None) };
        Ok(self.body(function.global).layout.inst_block(inst).map(|id| Block { function, id }))
    }

    /// The keyword that starts an instruction, such as `add`.
    pub fn opcode(self, inst: Value) -> Result<&'static str, Diagnostic> {
        Ok(self.inst(inst)?.1.kind.opcode())
    }

    /// The keyword that refines `icmp`, `fcmp` or `atomicrmw`, such as `slt`.
    pub fn operator(self, inst: Value) -> Result<Option<&'static str>, Diagnostic> {
        Ok(match self.inst(inst)?.1.kind {
            InstKind::ICmp { predicate, .. } => Some(predicate.keyword()),
            InstKind::FCmp { predicate, .. } => Some(predicate.keyword()),
            InstKind::AtomicRmw { op, .. } => Some(op.keyword()),
            _ => None,
        })
    }

    /// The operands that may be any value, in the order of the text: a call has its callee, its arguments and then those
    /// of its bundles.
    pub fn operands(self, inst: Value) -> Result<Vec<Value>, Diagnostic> {
        let (function, data) = self.inst(inst)?;
        Ok(data.kind.operands().into_iter().map(|operand| self.public_value(function, operand)).collect())
    }

    /// The operands that are fixed: the cases of `switch`, in the order of their blocks after the default; the mask of
    /// `shufflevector`; and the indices of `extractvalue` and `insertvalue`, as `i64`s.
    pub fn immediates(self, inst: Value) -> Result<Vec<Value>, Diagnostic> {
        Ok(match &self.inst(inst)?.1.kind {
            InstKind::Switch { cases, .. } => cases.iter().map(|&(case, _)| self.public_constant(case)).collect(),
            InstKind::ShuffleVector { mask, .. } => vec![self.public_constant(*mask)],
            InstKind::ExtractValue { indices, .. } | InstKind::InsertValue { indices, .. } => {
                indices.iter().map(|&index| Value::int(Type::I64, index.into())).collect()
            }
            _ => Vec::new(),
        })
    }

    /// Each value of a `phi`, with the block that it comes from. Other instructions have none.
    pub fn incoming(self, phi: Value) -> Result<Vec<(Value, Block)>, Diagnostic> {
        let (function, data) = self.inst(phi)?;
        let InstKind::Phi { incoming } = &data.kind else { return Ok(Vec::new()) };
        Ok(incoming.iter().map(|&(value, id)| (self.public_value(function, value), Block { function, id })).collect())
    }

    /// The clauses of a `landingpad`. Other instructions have none.
    pub fn clauses(self, pad: Value) -> Result<Vec<Clause>, Diagnostic> {
        let InstKind::LandingPad { cleanup, clauses } = &self.inst(pad)?.1.kind else { return Ok(Vec::new()) };
        let public = |clause: &ir::Clause| match *clause {
            ir::Clause::Catch(ty) => Clause::Catch(self.public_constant(ty)),
            ir::Clause::Filter(types) => Clause::Filter(self.public_constant(types)),
        };
        Ok(cleanup.then_some(Clause::Cleanup).into_iter().chain(clauses.iter().map(public)).collect())
    }

    /// Whether an instruction has a flag, or one that implies it.
    pub fn has_flag(self, inst: Value, flag: Flag) -> Result<bool, Diagnostic> {
        Ok(flag.is_on(self.inst(inst)?.1))
    }

    /// The keyword of an atomic instruction's ordering, such as `acquire`; for `cmpxchg`, that of success.
    pub fn ordering(self, inst: Value) -> Result<Option<&'static str>, Diagnostic> {
        Ok(match self.inst(inst)?.1.kind {
            InstKind::Load { atomic: Some(atomic), .. }
            | InstKind::Store { atomic: Some(atomic), .. }
            | InstKind::Fence { atomic }
            | InstKind::CmpXchg { atomic, .. }
            | InstKind::AtomicRmw { atomic, .. } => Some(atomic.ordering.keyword()),
            _ => None,
        })
    }

    /// The alignment in bytes that a global, an `alloca` or an access states.
    pub fn alignment(self, value: impl Into<Value>) -> Result<Option<u64>, Diagnostic> {
        let align = match self.carrier(value.into())? {
            Carrier::Global(global) => self.module[global].align,
            Carrier::Inst(function, inst) => match self.body(function.global)[inst].kind {
                InstKind::Alloca { align, .. }
                | InstKind::Load { align, .. }
                | InstKind::Store { align, .. }
                | InstKind::CmpXchg { align, .. }
                | InstKind::AtomicRmw { align, .. } => align,
                _ => None,
            },
        };
        Ok(align.map(ir::Align::bytes))
    }

    /// The type that a variable or an `alloca` holds, or that a `getelementptr`, constant or not, steps over.
    pub fn element_type(self, value: Value) -> Result<Option<Type>, Diagnostic> {
        self.require_value(value)?;
        let ty = match value.source {
            Source::Global(_, global) => match &self.module[global].kind {
                GlobalKind::Variable(variable) => Some(variable.ty),
                _ => None,
            },
            Source::Local(function, ir::Value::Inst(inst)) => match self.body(function.global)[inst].kind {
                InstKind::Alloca { allocated: ty, .. } | InstKind::Gep { source: ty, .. } => Some(ty),
                _ => None,
            },
            Source::Constant(_, constant) => match &self.module[constant].kind {
                ConstantKind::Gep(gep) => Some(gep.source),
                _ => None,
            },
            _ => None,
        };
        Ok(ty.map(|ty| self.public_type(ty)))
    }

    /// The instructions and globals that use a parameter, an instruction or a global, even within a constant; each once.
    ///
    /// Metadata and debug info are no users. The first call indexes the whole module.
    pub fn users(self, value: impl Into<Value>) -> Result<Vec<Value>, Diagnostic> {
        let reach = self.uses().reach([self.used(value.into())?]);
        let users = reach.users.iter().filter(|&&user| self.depends(user, &reach));
        Ok(users.filter_map(|&user| self.public_user(user)).collect())
    }

    fn public_user(self, user: User) -> Option<Value> {
        match user {
            User::Global(global) => Some(self.public_global(global)),
            User::Inst(function, inst) => Some(self.public_value(self.public_function(function), inst.into())),
            User::Block(..) | User::Node(_) | User::Constant(_) => None,
        }
    }

    /// How the index of uses knows `value`.
    pub(crate) fn used(self, value: Value) -> Result<Used, Diagnostic> {
        self.require_value(value)?;
        match value.source {
            Source::Local(function, local) => Ok(Used::Local(function.global, local)),
            Source::Global(_, global) => Ok(Used::Global(global)),
            _ => Err(self.misuse(NOT_APPLICABLE, "only a parameter, an instruction or a global has users".to_owned())),
        }
    }

    /// Whether a candidate is still in the module, and needs something that was reached.
    pub(crate) fn depends(self, user: User, reach: &Reach) -> bool {
        match user {
            User::Global(global) if self.has_global(global) => {
                self.module[global].kind.constants().any(|constant| reach.used.contains(&Used::Constant(constant)))
            }
            User::Inst(function, inst) if self.has_inst(function, inst) => {
                let mut is_found = false;
                needs(function, &self.body(function)[inst].kind, |used| is_found |= reach.used.contains(&used));
                is_found
            }
            _ => false,
        }
    }
}
