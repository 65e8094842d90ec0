//! Takes out the code for operands that the language never evaluates.
//!
//! Clang computes the operand of `__builtin_constant_p` and of `__builtin_object_size` so that an optimiser can look at
//! it, and counts on that optimiser to drop the code. A fault in it is not the program's.
//!
//! Before any pass, an operand's code is one run of instructions that ends at the intrinsic's call. The run is found by
//! walking back from there. Whatever the input, only code is taken out that has no effect and that nothing else uses.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use llvet_ir::analysis::Cfg;
use llvet_ir::{Block, Call, DebugOperand, Function, Inst, InstData, InstKind, MemoryLocation, Module, Type, Value};

use super::blocks::{callee_starts_with, is_instrumentation, only_computes};

const INTRINSICS: [&str; 2] = ["llvm.is.constant.", "llvm.objectsize."];

/// Gives each of those intrinsics a zero for its operand. A run answers "unknown" for any.
pub(super) fn drop_operands(module: &mut Module, function: &mut Function) {
    let asks = |&inst: &Inst| {
        INTRINSICS.iter().any(|name| callee_starts_with(module, &function[inst].kind, name))
            && !is_instrumentation(module, &function[inst])
    };
    if !function.layout.insts().any(|inst| asks(&inst)) {
        return;
    }
    let survey = Survey::new(module, function);
    // The last goes first, since one operand may have others inside it.
    let (mut runs, mut end) = (Vec::new(), survey.order.len());
    while let Some(call) = survey.order[..end].iter().rposition(asks) {
        end = survey.start_of_operand(call);
        runs.extend((end < call).then(|| survey.order[end..=call].to_vec()));
    }
    runs.iter().for_each(|run| remove(module, function, run));
}

/// `run` is an operand's code, and then the call.
fn remove(module: &mut Module, function: &mut Function, run: &[Inst]) {
    let (&call, code) = run.split_last().expect("a run ends with its call");
    let mut blocks: Vec<_> = run.iter().filter_map(|&inst| function.layout.inst_block(inst)).collect();
    blocks.dedup();
    code.iter().for_each(|&inst| function.remove_inst(inst));
    if let [first, between @ .., target] = &blocks[..] {
        between.iter().for_each(|&block| function.layout.remove_block(block));
        let jump = InstData::new(InstKind::Br { target: *target }, Type::VOID);
        function.append_inst(*first, InstData { location: function[call].location, ..jump });
    }
    let operand = function[call].kind.as_call().expect("it is a call").args[0];
    let zero = module.zero(module.type_of(function, operand));
    function[call].kind.as_call_mut().expect("it is a call").args[0] = zero.into();
}

/// A position is an index into `order`.
struct Survey<'a> {
    module: &'a Module,
    function: &'a Function,
    cfg: Cfg,
    order: Vec<Inst>,
    positions: HashMap<Inst, usize>,
    /// From the first use of each result to the last. The end of a lifetime does not count.
    uses: HashMap<Inst, RangeInclusive<usize>>,
    /// The last end of each alloca's lifetime.
    lifetime_ends: HashMap<Inst, usize>,
    /// The allocas that have a name in the source.
    variables: HashSet<Inst>,
}

impl<'a> Survey<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        let order: Vec<_> = function.layout.insts().collect();
        let positions = order.iter().copied().zip(0..).collect();
        let (mut uses, mut lifetime_ends, mut variables) = (HashMap::new(), HashMap::new(), HashSet::new());
        for (position, &inst) in order.iter().enumerate() {
            let kind = &function[inst].kind;
            for operand in kind.operands().into_iter().filter_map(Value::as_inst) {
                let is_alloca = matches!(function[operand].kind, InstKind::Alloca { .. });
                if is_alloca && callee_starts_with(module, kind, "llvm.lifetime.end") {
                    lifetime_ends.insert(operand, position);
                } else {
                    let span: &mut RangeInclusive<usize> = uses.entry(operand).or_insert(position..=position);
                    *span = *span.start()..=position;
                }
            }
            for record in &function[inst].debug_records {
                if let Some(DebugOperand::Value(Value::Inst(variable))) = record.operand {
                    variables.insert(variable);
                }
            }
        }
        Self { module, function, cfg: Cfg::new(function), order, positions, uses, lifetime_ends, variables }
    }

    /// Where the code of the operand of the call at `call` starts. That is `call` if none can be taken out.
    fn start_of_operand(&self, call: usize) -> usize {
        // The operand reaches back to `wanted` at least. The code that is left is sound if the run includes `required`.
        let (mut start, mut wanted, mut required) = (call, self.earliest_input(call, call), call);
        for position in (0..call).rev() {
            let inst = self.order[position];
            if position < wanted && !self.is_written_inside(position, call) || !self.can_go(position, call) {
                break;
            }
            let kind = &self.function[inst].kind;
            if kind.is_phi() || kind.is_terminator() {
                let entered = self.block_at(if kind.is_phi() { position } else { position + 1 });
                let jumps = self.cfg.predecessors(entered).iter().filter_map(|&from| self.function.terminator(from));
                let jumps: Vec<_> = jumps.map(|jump| self.positions[&jump]).collect();
                if jumps.iter().any(|&jump| jump > call) {
                    break;
                }
                required = jumps.into_iter().fold(required, usize::min);
            }
            if let Some(temporary) = self.changed_temporary(inst, call) {
                required = required.min(*self.uses[&temporary].start());
            }
            wanted = wanted.min(required).min(self.earliest_input(position, call));
            if position <= required {
                start = position;
            }
        }
        start
    }

    fn block_at(&self, position: usize) -> Block {
        self.function.layout.inst_block(self.order[position]).expect("the order is that of the layout")
    }

    /// The first position that the instruction at `position` takes a value from, directly or through a temporary.
    fn earliest_input(&self, position: usize, call: usize) -> usize {
        let source = |operand: Inst| match self.function[operand].kind {
            InstKind::Alloca { .. } => self.is_temporary(operand, call).then(|| *self.uses[&operand].start()),
            _ => Some(self.positions[&operand]),
        };
        let operands = self.function[self.order[position]].kind.operands();
        operands.into_iter().filter_map(Value::as_inst).filter_map(source).fold(position, usize::min)
    }

    /// Whether an alloca is clang's own or has gone out of scope, and nothing uses it after the call.
    fn is_temporary(&self, alloca: Inst, call: usize) -> bool {
        let has_ended = self.lifetime_ends.get(&alloca).is_some_and(|&end| end < call);
        matches!(self.function[alloca].kind, InstKind::Alloca { .. })
            && self.uses.get(&alloca).is_some_and(|uses| *uses.end() <= call)
            && (has_ended || !self.variables.contains(&alloca))
    }

    /// The temporary that an instruction writes to or marks the lifetime of.
    fn changed_temporary(&self, inst: Inst, call: usize) -> Option<Inst> {
        let kind = &self.function[inst].kind;
        let is_call_of = |prefix| callee_starts_with(self.module, kind, prefix);
        let pointer = match kind {
            InstKind::Store { pointer, volatile: false, .. } => pointer,
            InstKind::Call { call } if is_call_of("llvm.lifetime.") => call.args.last()?,
            InstKind::Call { call } if is_call_of("llvm.memcpy.") || is_call_of("llvm.memset.") => call.args.first()?,
            _ => return None,
        };
        let base = |&inst: &Inst| match self.function[inst].kind {
            InstKind::Gep { base, .. } => base.as_inst(),
            _ => None,
        };
        let root = std::iter::successors(pointer.as_inst(), base).take(self.order.len()).last()?;
        self.is_temporary(root, call).then_some(root)
    }

    /// Whether the source has an instruction after the builtin's name. That finds code whose result is not used: the
    /// left side of a comma, or a check of constants. Within a macro all has one place, and so counts as inside.
    fn is_written_inside(&self, position: usize, call: usize) -> bool {
        let data = |position: usize| &self.function[self.order[position]];
        let place = |position: usize| {
            let location = self.module.attachment(&data(position).attachments, "dbg")?;
            Some((location.number("line")?, location.number("column")))
        };
        let (Some(ours), Some(of_call)) = (place(position), place(call)) else { return false };
        ours >= of_call && (is_instrumentation(self.module, data(position)) || !data(position).kind.is_terminator())
    }

    /// Whether an instruction matters only to the code between it and the call.
    fn can_go(&self, position: usize, call: usize) -> bool {
        let inst = self.order[position];
        let data = &self.function[inst];
        let is_inside = |other: &usize| (position + 1..=call).contains(other);
        let starts_inside =
            |block| self.function.layout.first_inst(block).is_some_and(|it| is_inside(&self.positions[&it]));
        let has_no_effect = match &data.kind {
            _ if self.changed_temporary(inst, call).is_some() => true,
            InstKind::Br { .. } | InstKind::CondBr { .. } => data.kind.successors().into_iter().all(starts_inside),
            InstKind::Call { call } => is_instrumentation(self.module, data) || self.only_reads(call),
            InstKind::Unreachable => is_instrumentation(self.module, data),
            InstKind::Load { volatile, atomic, .. } => !volatile && atomic.is_none(),
            kind => only_computes(kind),
        };
        has_no_effect && self.uses.get(&inst).is_none_or(|uses| is_inside(uses.start()) && is_inside(uses.end()))
    }

    fn only_reads(&self, call: &Call) -> bool {
        let declared = self.module.direct_callee(call).and_then(|callee| self.module.function(callee));
        let lists = declared.map(|it| &it.attributes).into_iter().chain([&call.attributes]);
        let mut effects = lists.map(|list| self.module[list.function].memory());
        effects.any(|effects| MemoryLocation::ALL.iter().all(|&location| !effects.get(location).writes()))
    }
}
