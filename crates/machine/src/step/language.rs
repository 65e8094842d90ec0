//! Operations that give poison in IR, but that their source language makes UB on the spot (docs/sources.md).
//!
//! This relies on the mark: a front end emits such an operation only where the source has it, while an optimiser may
//! run one whose result is not needed.

use llvet_ir::{BinaryOp, CastOp, Flags, Function, Inst, InstKind};
use llvet_semantics::decoded::Language;
use llvet_semantics::{Context, Rule, Scalar, State, Stop, Value};

use crate::program::Operand;
use crate::state::{Engine, Machine, Node};

/// Addresses below this count as null plus the offset of a member.
const NULL_PAGE: u64 = 4096;

impl<'m, E: Engine> Machine<'m, E> {
    /// Judges the result of an instruction or a pure intrinsic. If the run goes on from UB, that is what hardware gives.
    #[inline]
    pub(super) fn hold_to_language(
        &mut self,
        function: &'m Function,
        inst: Inst,
        operands: &[Value],
        result: &mut Value,
    ) -> Result<(), Stop> {
        match result {
            Value::Scalar(result) if result.poison_origin().is_some() => {
                self.judge_poison(function, inst, operands, result)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn judge_poison(
        &mut self,
        function: &'m Function,
        inst: Inst,
        operands: &[Value],
        result: &mut Scalar,
    ) -> Result<(), Stop> {
        let (Some(language), Some(origin)) = (self.program.language_of(function), result.poison_origin()) else {
            return Ok(());
        };
        let is_defined = |operand: &Value| matches!(operand, Value::Scalar(scalar) if scalar.origin().is_none());
        let Node::Poison { rule, why, .. } = self.origins.node(origin).1 else { return Ok(()) };
        if !operands.iter().all(is_defined) {
            // Some choice of an uninitialised operand overflows. The mistake is the missing value, so its history is told.
            let has_poison = operands.iter().any(|it| matches!(it, Value::Scalar(it) if it.poison_origin().is_some()));
            let undef = operands.iter().find_map(|it| if let Value::Scalar(it) = it { it.origin() } else { None });
            if let Some(origin) = undef.filter(|_| *rule == Rule::Nsw && !has_poison) {
                result.state = State::Poison(origin);
            }
            return Ok(());
        }
        let operation = Operation { function, inst, operands, result, rule: *rule, why };
        let handler = || self.program.handler_before(function, inst);
        if *rule == Rule::Inbounds && self.has_passed_over_index(handler) {
            result.state = State::Poison(self.origins.reported(self.point()));
            return Ok(());
        }
        // Such a check fails whenever its operation makes poison.
        let is_reported =
            matches!(rule, Rule::ShiftAmount | Rule::FloatToInt | Rule::IntrinsicOperand) && handler().is_some();
        if !is_reported {
            let fault =
                if language == Language::Rust { operation.fault_in_rust() } else { self.fault_in_c(&operation) };
            let Some((rule, why)) = fault else { return Ok(()) };
            self.undefined(rule, format_args!("{why}"))?;
        }
        let base = matches!(function[inst].kind, InstKind::Gep { .. }).then(|| operands[0].scalar());
        result.state = base.and_then(Scalar::provenance).map_or(State::Defined, State::Pointer);
        Ok(())
    }

    /// Whether the run has gone on from a report of this handler's call about an array's index. A step that also leaves
    /// the object is then no new fault.
    fn has_passed_over_index(&self, handler: impl FnOnce() -> Option<Inst>) -> bool {
        let reports = self.findings.passed_over.iter().filter(|finding| finding.rule() == Some(Rule::ArrayIndex));
        let global = self.point().routine.global();
        let calls: Vec<_> =
            reports.filter_map(|finding| finding.site().filter(|site| site.global == global)?.inst).collect();
        !calls.is_empty() && handler().is_some_and(|call| calls.contains(&call))
    }

    /// Clang checks shifts, conversions and most builtins itself, since only it knows which of them are the source's.
    fn fault_in_c(&self, operation: &Operation<'_>) -> Option<(Rule, String)> {
        let operand = |index: usize| &operation.operands[index].scalar().bits;
        let overflow = |expression: String| {
            let ty = match operation.result.width() {
                32 => "'int'".to_owned(),
                width => format!("a signed type of {width} bits"),
            };
            Some((Rule::SignedOverflow, format!("{expression} does not fit in {ty}")))
        };
        match &operation.function[operation.inst].kind {
            &InstKind::Binary { op, .. } if operation.rule == Rule::Nsw => {
                let [a, b] = [0, 1].map(|index| operand(index).decimal(true));
                match op {
                    BinaryOp::Add => overflow(format!("{a} + {b}")),
                    // That is how clang writes `abs` if it was asked to check for overflow.
                    BinaryOp::Sub if operand(0).is_zero() && operation.is_selected() => {
                        overflow(format!("the absolute value of {b}"))
                    }
                    BinaryOp::Sub if operand(0).is_zero() => overflow(format!("-({b})")),
                    BinaryOp::Sub => overflow(format!("{a} - {b}")),
                    BinaryOp::Mul => overflow(format!("{a} * {b}")),
                    _ => None,
                }
            }
            InstKind::Call { call } => {
                let is_abs = self.module.global_name(self.module.direct_callee(call)?).starts_with("llvm.abs.");
                is_abs.then(|| overflow(format!("the absolute value of {}", operand(0).decimal(true))))?
            }
            InstKind::Gep { .. } if operation.wraps_or_meets_null() && !operation.is_only_accessed() => {
                Some((Rule::PointerOverflow, operation.describe_step()))
            }
            _ => None,
        }
    }

    /// Whether a poison address is that of a member of an object at null, in code that says so itself.
    pub(super) fn is_member_of_null(&self, address: &Scalar) -> bool {
        let made = address.poison_origin().map(|origin| self.origins.node(origin));
        address.bits.low_u64() < NULL_PAGE
            && self.options.checks.has(Rule::NullAccess)
            && matches!(made, Some((point, Node::Poison { rule: Rule::Inbounds, .. })) if self.program.language_at(point).is_some())
    }
}

/// An instruction that has made poison of defined scalars.
struct Operation<'a> {
    function: &'a Function,
    inst: Inst,
    operands: &'a [Value],
    result: &'a Scalar,
    /// The rule of IR that it broke, and how.
    rule: Rule,
    why: &'a str,
}

impl Operation<'_> {
    /// Rust's unchecked arithmetic, `offset` and place projections ask just what the instruction's flags do.
    fn fault_in_rust(&self) -> Option<(Rule, String)> {
        let is_unchecked = match self.function[self.inst].kind {
            InstKind::Binary { .. } => matches!(self.rule, Rule::Nsw | Rule::Nuw | Rule::Exact | Rule::ShiftAmount),
            InstKind::Cast { op, .. } => matches!(op, CastOp::FpToSi | CastOp::FpToUi),
            InstKind::Gep { .. } => !self.is_only_accessed(),
            _ => false,
        };
        // Rustc works out both arms of a `select` of its own before it chooses.
        (is_unchecked && !self.is_selected()).then(|| (self.rule, self.why.to_owned()))
    }

    fn is_selected(&self) -> bool {
        self.users().any(|kind| matches!(kind, InstKind::Select { .. }))
    }

    fn users(&self) -> impl Iterator<Item = &InstKind> {
        let kinds = self.function.layout.insts().map(|inst| &self.function[inst].kind);
        kinds.filter(|kind| kind.operands().contains(&self.inst.into()))
    }

    /// Whether it only serves as the address of loads and stores. Those then report it, and say what was accessed.
    fn is_only_accessed(&self) -> bool {
        self.users().all(|kind| match *kind {
            InstKind::Load { .. } => true,
            InstKind::Store { value, .. } => value != Operand::from(self.inst),
            _ => false,
        })
    }

    /// A pointer that merely leaves its object stays poison, and is reported if it is used.
    fn wraps_or_meets_null(&self) -> bool {
        let (base, result) = (&self.operands[0].scalar().bits, &self.result.bits);
        let steps_forward = self.function[self.inst].flags.contains(Flags::NUW);
        self.rule == Rule::GepWrap
            || base.is_zero()
            || result.is_zero()
            || result.is_negative() && !base.is_negative() && result.width() == 64
            || steps_forward && result.cmp_unsigned(base).is_lt()
    }

    fn describe_step(&self) -> String {
        let (base, result) = (self.operands[0].scalar().bits.low_u64(), self.result.bits.low_u64());
        match (base, result) {
            (0, _) => format!("an offset of {} bytes is applied to a null pointer", self.result.bits.decimal(true)),
            (_, 0) => format!("pointer arithmetic on {base:#x} gives a null pointer"),
            _ if self.rule == Rule::GepWrap => format!("pointer arithmetic overflows: {}", self.why),
            _ => format!("pointer arithmetic on {base:#x} wraps around to {result:#x}"),
        }
    }
}
