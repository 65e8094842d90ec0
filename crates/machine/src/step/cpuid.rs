//! `cpuid` in inline assembly, which feature detection runs. It describes a baseline x86-64 processor: SSE2 and nothing
//! newer. That has no `xgetbv`, and says so.

use llvet_ir::{AsmCode, AsmConstraint, AsmRole, Type};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value};

use crate::program::CallSite;
use crate::state::{Engine, Flow, Machine};

/// `eax`, `ebx`, `ecx` and `edx` for a leaf.
fn registers(leaf: u32) -> [u32; 4] {
    /// FPU, CX8, CMOV, MMX, FXSR, SSE and SSE2.
    const FEATURES: u32 = 1 | 1 << 8 | 1 << 15 | 1 << 23 | 1 << 24 | 1 << 25 | 1 << 26;
    const LONG_MODE: u32 = 1 << 29;
    const EXTENDED: u32 = 0x8000_0000;
    match leaf {
        0 => [1, u32::from_le_bytes(*b"llve"), u32::from_le_bytes(*b"6-64"), u32::from_le_bytes(*b"t x8")],
        1 => [0, 0, 0, FEATURES],
        EXTENDED => [EXTENDED + 1, 0, 0, 0],
        0x8000_0001 => [0, 0, 0, LONG_MODE],
        _ => [0; 4],
    }
}

/// Whether a template is one `cpuid`, with at most the moves that keep `rbx`, which compilers reserve.
fn is_cpuid(template: &str) -> bool {
    let keeps_rbx = |line: &str| {
        let moves_operand = (line.starts_with("mov") || line.starts_with("xchg")) && line.contains('$');
        line.contains("bx") && (moves_operand || line.starts_with("push") || line.starts_with("pop"))
    };
    template.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty() && !keeps_rbx(line)).eq(["cpuid"])
}

/// The index in [`registers`] of what a constraint names. A register of the compiler's choice stands in for `rbx`.
fn register(constraint: &AsmConstraint<'_>) -> Option<usize> {
    match constraint.codes[..] {
        _ if constraint.indirect => None,
        [AsmCode::Class("r")] => Some(1),
        [AsmCode::Register(name)] => ["ax", "bx", "cx", "dx"].iter().position(|end| name.ends_with(end)),
        _ => None,
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Runs the assembly if it is a `cpuid`.
    pub(super) fn cpuid(
        &mut self,
        site: CallSite<'m>,
        template: &str,
        constraints: &[AsmConstraint<'_>],
    ) -> Result<Option<Flow>, Stop> {
        if !is_cpuid(template) {
            return Ok(None);
        }
        let (module, result) = (self.module, site.result());
        let outputs = &constraints[..constraints.partition_point(|it| it.role == AsmRole::Output)];
        let is_eax = |input: &AsmConstraint<'_>| match input.codes[..] {
            [AsmCode::Tied(output)] => register(&outputs[output]) == Some(0),
            _ => register(input) == Some(0),
        };
        let mut arguments = constraints.iter().filter(|it| it.takes_argument()).zip(&site.call.args);
        let Some((_, &leaf)) = arguments.find(|(constraint, _)| is_eax(constraint)) else { return Ok(None) };
        let Value::Scalar(leaf) = self.operand(leaf)? else { return Ok(None) };
        self.require_defined(Rule::UndefinedOperand, "the leaf of `cpuid`", &leaf)?;
        let answer = registers(leaf.bits.low_u64() as u32);
        let is_list = module.types.is_aggregate(result);
        let types = if is_list { module.types.parts(result) } else { &[result][..(result != Type::VOID).into()] };
        let output = |(constraint, &ty): (&AsmConstraint<'_>, &Type)| match module[ty] {
            llvet_ir::TypeData::Int(width) => Some(Scalar::int(width, answer[register(constraint)?].into()).into()),
            _ => None,
        };
        let values: Option<Vec<Value>> = outputs.iter().zip(types).map(output).collect();
        let Some(mut values) = values.filter(|_| outputs.len() == types.len()) else { return Ok(None) };
        let value = if is_list { Value::List(values) } else { values.pop().unwrap_or(Value::VOID) };
        Ok(Some(self.finish(site.inst, result, value)))
    }
}
