//! What both engines need to know of a function before it runs. It is worked out at the first call.

mod alias_scopes;
mod annotations;
mod gep;
mod usage;

pub(crate) use alias_scopes::{AliasClass, AliasScopes, BLOCK_SCOPE, ScopedAccess};
pub(crate) use annotations::Annotations;
pub(crate) use gep::{GepStep, gep_steps};
pub(crate) use llvet_ir::Value as Operand;
use llvet_ir::{
    Block, CastOp, Constant, ConstantKind, EntitySet, Function, Global, GlobalKind, Inst, InstKind, IntPredicate,
    Module, SecondaryMap,
};
pub(crate) use usage::Usage;

use crate::Checks;
use crate::execute::{Builtin, Callee};
use crate::promise::Terms;

/// The parts of a loaded module that analysis reads.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub module: &'a Module,
    /// By the index of the attribute set.
    pub terms: &'a [Terms],
    /// By the index of the routine.
    pub callees: &'a [Callee],
    pub checks: Checks,
}

impl Surroundings<'_> {
    pub fn terms(&self, set: llvet_ir::AttributeSet) -> &Terms {
        &self.terms[llvet_ir::EntityRef::index(set)]
    }

    pub fn callee(&self, call: &llvet_ir::Call) -> Option<Callee> {
        self.module.direct_callee(call).map(|global| self.callees[llvet_ir::EntityRef::index(global)])
    }

    pub fn builtin(&self, kind: &InstKind) -> Option<Builtin> {
        match self.callee(kind.as_call()?)? {
            Callee::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Facts {
    /// The instructions in the order of the text. An index into this is a *position*.
    pub order: Vec<Inst>,
    pub position: SecondaryMap<Inst, u32>,
    /// By position.
    pub block_of: Vec<Block>,
    pub block_start: SecondaryMap<Block, u32>,
    /// Allocas of one scalar that is only loaded and stored whole, so that nothing can tell them from registers.
    pub private: EntitySet<Inst>,
    /// Allocas that have a `llvm.lifetime.start`, and so are dead until it runs.
    pub dormant: EntitySet<Inst>,
    /// Globals whose address is compared for equality.
    pub compared_globals: Vec<Global>,
    pub usage: Usage,
    pub annotations: Annotations,
}

/// The global that a constant points into.
pub(crate) fn underlying_global(module: &Module, mut constant: Constant) -> Option<Global> {
    loop {
        constant = match &module[constant].kind {
            ConstantKind::Gep(gep) => gep.base,
            ConstantKind::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value } => *value,
            ConstantKind::Global(global) => match module[*global].kind {
                GlobalKind::Alias { aliasee, .. } => aliasee,
                _ => return Some(*global),
            },
            _ => return None,
        };
    }
}

/// What a pointer is computed from by steps and casts alone.
pub(crate) fn underlying_object(function: &Function, pointer: Operand) -> Operand {
    // Unreachable code may use its own result.
    const LONGEST_CHAIN: usize = 32;
    let source = |pointer: &Operand| match function[pointer.as_inst()?].kind {
        InstKind::Gep { base, .. } => Some(base),
        InstKind::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value } => Some(value),
        _ => None,
    };
    std::iter::successors(Some(pointer), source).take(LONGEST_CHAIN).last().unwrap_or(pointer)
}

impl Facts {
    pub fn new(around: Surroundings<'_>, function: &Function) -> Self {
        let (mut order, mut block_of) = (Vec::new(), Vec::new());
        let (mut position, mut block_start) = (SecondaryMap::new(), SecondaryMap::new());
        let (mut dormant, mut compared_globals) = (EntitySet::new(), Vec::new());
        for block in function.layout.blocks() {
            block_start[block] = order.len() as u32;
            for inst in function.layout.block_insts(block) {
                position[inst] = order.len() as u32;
                order.push(inst);
                block_of.push(block);
                let kind = &function[inst].kind;
                if let InstKind::ICmp { predicate: IntPredicate::Eq | IntPredicate::Ne, lhs, rhs } = kind {
                    let constants = [lhs, rhs].into_iter().filter_map(|operand| operand.as_constant());
                    compared_globals
                        .extend(constants.filter_map(|constant| underlying_global(around.module, constant)));
                } else if around.builtin(kind) == Some(Builtin::LifetimeStart)
                    && let Some(&pointer) = kind.as_call().and_then(|call| call.args.last())
                    && let Operand::Inst(alloca) = underlying_object(function, pointer)
                {
                    dormant.insert(alloca);
                }
            }
        }
        let private = private_allocas(around.module, function, &order);
        let usage = Usage::new(around, function, &order);
        let annotations = Annotations::new(around, function, &order);
        Self { order, position, block_of, block_start, private, dormant, compared_globals, usage, annotations }
    }
}

fn private_allocas(module: &Module, function: &Function, order: &[Inst]) -> EntitySet<Inst> {
    let mut private = EntitySet::new();
    let mut slot_of = SecondaryMap::new();
    // One after a call might be released by `llvm.stackrestore`.
    for &inst in order
        .iter()
        .take_while(|&&inst| function[inst].kind.as_call().is_none() && !function[inst].kind.is_terminator())
    {
        if let InstKind::Alloca { allocated, count: None, align, inalloca: false, .. } = function[inst].kind
            && module.types.scalar(allocated) == allocated
            && !module.types.is_aggregate(allocated)
            && let Some(layout) = module.layout_of(allocated).filter(|layout| (1..=64).contains(&layout.bits))
        {
            private.insert(inst);
            slot_of[inst] = Some((allocated, align.unwrap_or(layout.preferred_align), layout.align));
        }
    }
    if private.is_empty() {
        return private;
    }
    let plain_metadata = ["dbg", "annotation"].map(|kind| module.symbols.find(kind));
    for &inst in order {
        let data = &function[inst];
        let (accessed, stored) = match data.kind {
            InstKind::Load { pointer, align, volatile: false, atomic: None } => (Some((pointer, data.ty, align)), None),
            InstKind::Store { pointer, value, align, volatile: false, atomic: None } => {
                (Some((pointer, module.type_of(function, value), align)), Some(value))
            }
            _ => (None, None),
        };
        let whole = accessed.is_some_and(|(pointer, ty, claimed)| {
            pointer.as_inst().and_then(|alloca| slot_of[alloca]).is_some_and(|(allocated, given, natural)| {
                allocated == ty && claimed.unwrap_or(natural).bytes() <= given.bytes()
            })
        });
        let mut disqualify = |operand: Operand| {
            operand.as_inst().map(|alloca| private.remove(alloca));
        };
        if whole && data.attachments.iter().all(|(kind, _)| plain_metadata.contains(&Some(kind))) {
            stored.map(disqualify);
        } else {
            data.kind.for_each_operand(&mut disqualify);
        }
    }
    private
}
