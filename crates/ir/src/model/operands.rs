//! Questions that apply to every instruction: its opcode, operands and successors.

use smallvec::SmallVec;

use crate::{
    Block, Call, Clause, Constant, ConstantKind, DebugOperand, DebugRecord, InstKind, Metadata, Module, Value,
};

/// Shares one listing of operands between the reading and the replacing visitor.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident, $($borrow:tt)+) => {
        match $kind {
            Self::Ret { value: None }
            | Self::Alloca { count: None, .. }
            | Self::Br { .. }
            | Self::Unreachable
            | Self::Fence { .. }
            | Self::LandingPad { .. } => {}
            Self::Ret { value: Some(a) }
            | Self::CondBr { condition: a, .. }
            | Self::Switch { value: a, .. }
            | Self::IndirectBr { address: a, .. }
            | Self::Resume { value: a }
            | Self::CatchSwitch { parent: a, .. }
            | Self::CatchRet { pad: a, .. }
            | Self::CleanupRet { pad: a, .. }
            | Self::FNeg { value: a }
            | Self::Cast { value: a, .. }
            | Self::Freeze { value: a }
            | Self::ExtractValue { aggregate: a, .. }
            | Self::Alloca { count: Some(a), .. }
            | Self::Load { pointer: a, .. }
            | Self::VaArg { list: a } => $visit(a),
            Self::Binary { lhs: a, rhs: b, .. }
            | Self::ICmp { lhs: a, rhs: b, .. }
            | Self::FCmp { lhs: a, rhs: b, .. }
            | Self::ExtractElement { vector: a, index: b }
            | Self::BitExtract { source: a, offset: b }
            | Self::ShuffleVector { lhs: a, rhs: b, .. }
            | Self::InsertValue { aggregate: a, element: b, .. }
            | Self::Store { value: a, pointer: b, .. }
            | Self::AtomicRmw { pointer: a, value: b, .. } => [a, b].into_iter().for_each($visit),
            Self::Select { condition: a, if_true: b, if_false: c }
            | Self::InsertElement { vector: a, element: b, index: c }
            | Self::BitInsert { base: a, value: b, offset: c }
            | Self::CmpXchg { pointer: a, expected: b, replacement: c, .. } => [a, b, c].into_iter().for_each($visit),
            Self::Phi { incoming } => {
                for (value, _) in incoming {
                    $visit(value);
                }
            }
            Self::Gep { base: first, indices: rest, .. }
            | Self::CatchPad { parent: first, args: rest }
            | Self::CleanupPad { parent: first, args: rest } => std::iter::once(first).chain(rest).for_each($visit),
            Self::Call { call } | Self::Invoke { call, .. } | Self::CallBr { call, .. } => {
                $visit($($borrow)+ call.callee);
                for arg in $($borrow)+ call.args {
                    $visit(arg);
                }
                for bundle in $($borrow)+ call.bundles {
                    for arg in $($borrow)+ bundle.args {
                        $visit(arg);
                    }
                }
            }
        }
    };
}

macro_rules! visit_successors {
    ($kind:expr, $visit:ident) => {
        match $kind {
            Self::Br { target } | Self::CatchRet { target, .. } | Self::CleanupRet { unwind: Some(target), .. } => {
                $visit(target)
            }
            Self::CondBr { if_true: a, if_false: b, .. } | Self::Invoke { normal: a, unwind: b, .. } => {
                [a, b].into_iter().for_each($visit)
            }
            Self::Switch { default, cases, .. } => {
                $visit(default);
                for (_, target) in cases {
                    $visit(target);
                }
            }
            Self::IndirectBr { targets, .. } => IntoIterator::into_iter(targets).for_each($visit),
            Self::CallBr { default, indirect, .. } => std::iter::once(default).chain(indirect).for_each($visit),
            Self::CatchSwitch { handlers, unwind, .. } => {
                IntoIterator::into_iter(handlers).chain(unwind).for_each($visit)
            }
            _ => {}
        }
    };
}

impl InstKind {
    /// The keyword that starts it.
    pub fn opcode(&self) -> &'static str {
        match self {
            Self::Ret { .. } => "ret",
            Self::Br { .. } | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Resume { .. } => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchRet { .. } => "catchret",
            Self::CleanupRet { .. } => "cleanupret",
            Self::Unreachable => "unreachable",
            Self::FNeg { .. } => "fneg",
            Self::Binary { op, .. } => op.keyword(),
            Self::Cast { op, .. } => op.keyword(),
            Self::ICmp { .. } => "icmp",
            Self::FCmp { .. } => "fcmp",
            Self::Select { .. } => "select",
            Self::Freeze { .. } => "freeze",
            Self::Phi { .. } => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::ShuffleVector { .. } => "shufflevector",
            Self::BitExtract { .. } => "bitextract",
            Self::BitInsert { .. } => "bitinsert",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::Fence { .. } => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Gep { .. } => "getelementptr",
            Self::Call { .. } => "call",
            Self::VaArg { .. } => "va_arg",
            Self::LandingPad { .. } => "landingpad",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
        }
    }

    /// Whether it ends a block.
    pub fn is_terminator(&self) -> bool {
        matches!(
            self,
            Self::Ret { .. }
                | Self::Br { .. }
                | Self::CondBr { .. }
                | Self::Switch { .. }
                | Self::IndirectBr { .. }
                | Self::Invoke { .. }
                | Self::CallBr { .. }
                | Self::Resume { .. }
                | Self::CatchSwitch { .. }
                | Self::CatchRet { .. }
                | Self::CleanupRet { .. }
                | Self::Unreachable
        )
    }

    /// Whether it is a `phi`.
    pub fn is_phi(&self) -> bool {
        matches!(self, Self::Phi { .. })
    }

    /// Whether it is an exception pad.
    pub fn is_pad(&self) -> bool {
        matches!(
            self,
            Self::LandingPad { .. } | Self::CatchPad { .. } | Self::CleanupPad { .. } | Self::CatchSwitch { .. }
        )
    }

    /// The call, if this is `call`, `invoke` or `callbr`.
    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Self::Call { call } | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The call, to change it.
    pub fn as_call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call { call } | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// Visits each operand that may be any value, in the order of the text.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        let mut visit = |operand: &Value| visit(*operand);
        visit_operands!(self, visit, &);
    }

    /// Visits the same operands, to replace them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        visit_operands!(self, visit, &mut);
    }

    /// The operands that [`InstKind::for_each_operand`] visits.
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        let mut operands = SmallVec::new();
        self.for_each_operand(|operand| operands.push(operand));
        operands
    }

    /// Visits the operands that must be constants: switch cases, shuffle masks and landing pad clauses.
    pub fn for_each_immediate(&self, mut visit: impl FnMut(Constant)) {
        match self {
            Self::Switch { cases, .. } => cases.iter().for_each(|&(value, _)| visit(value)),
            Self::ShuffleVector { mask, .. } => visit(*mask),
            Self::LandingPad { clauses, .. } => {
                clauses.iter().for_each(|&(Clause::Catch(value) | Clause::Filter(value))| visit(value));
            }
            _ => {}
        }
    }

    /// Visits the same constants, to replace them.
    pub fn for_each_immediate_mut(&mut self, mut visit: impl FnMut(&mut Constant)) {
        match self {
            Self::Switch { cases, .. } => cases.iter_mut().for_each(|(value, _)| visit(value)),
            Self::ShuffleVector { mask, .. } => visit(mask),
            Self::LandingPad { clauses, .. } => {
                clauses.iter_mut().for_each(|(Clause::Catch(value) | Clause::Filter(value))| visit(value));
            }
            _ => {}
        }
    }

    /// Visits the target of each outgoing edge, in the order of the text and with repeats.
    pub fn for_each_successor(&self, mut visit: impl FnMut(Block)) {
        let mut visit = |target: &Block| visit(*target);
        visit_successors!(self, visit);
    }

    /// Visits the same targets, to replace them.
    pub fn for_each_successor_mut(&mut self, mut visit: impl FnMut(&mut Block)) {
        visit_successors!(self, visit);
    }

    /// The targets that [`InstKind::for_each_successor`] visits.
    pub fn successors(&self) -> SmallVec<[Block; 4]> {
        let mut successors = SmallVec::new();
        self.for_each_successor(|target| successors.push(target));
        successors
    }
}

impl DebugRecord {
    /// The values that it describes.
    pub fn values(&self) -> impl Iterator<Item = Value> + '_ {
        let operands = self.operand.iter().chain(self.assign.as_ref().map(|assign| &assign.address));
        let lists = operands.map(|operand| match operand {
            DebugOperand::Value(value) => std::slice::from_ref(value),
            DebugOperand::List(values) => values,
        });
        lists.flatten().copied()
    }

    /// Visits the same values, to replace them.
    pub fn for_each_value_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
        for operand in self.operand.iter_mut().chain(self.assign.as_mut().map(|assign| &mut assign.address)) {
            match operand {
                DebugOperand::Value(value) => visit(value),
                DebugOperand::List(values) => values.iter_mut().for_each(&mut visit),
            }
        }
    }

    /// Visits its variable, expressions, id and source location, to replace them.
    pub fn for_each_node_mut(&mut self, mut visit: impl FnMut(&mut Metadata)) {
        visit(&mut self.variable);
        self.expression.iter_mut().for_each(&mut visit);
        if let Some(assign) = &mut self.assign {
            visit(&mut assign.id);
            visit(&mut assign.expression);
        }
        visit(&mut self.source);
    }
}

impl Module {
    /// The input lane that a `shufflevector` mask picks for `lane`, or `None` where it gives poison.
    pub fn shuffle_lane(&self, mask: Constant, lane: u32) -> Option<u32> {
        let element = match &self[mask].kind {
            ConstantKind::Zero => return Some(0),
            ConstantKind::Splat(element) => *element,
            ConstantKind::Aggregate(elements) => *elements.get(lane as usize)?,
            _ => return None,
        };
        u32::try_from(self.as_u64(element)?).ok()
    }
}
