//! Inline assembly that makes a Linux system call: `syscall` on x86-64, and `svc 0` on AArch64.
//!
//! It becomes a call of the host's function [`SYSTEM_CALL`], with the registers that hold the number and the arguments.
//! The few instructions by which `_start` hands the stack to a function become a call of [`PROGRAM_START`].

use llvet_ir::{AsmCode, AsmConstraint, AsmRole, ConstantKind, InlineAsm, InstKind};
use llvet_semantics::decoded::{Platform, Processor};
use llvet_semantics::{Context, Origin, Scalar, Stop, Value};
use smallvec::SmallVec;

use super::assembly::{scratch_register, squeezed};
use crate::boundary::{Kind, PROGRAM_START, SYSTEM_CALL};
use crate::loader::assembly_statements;
use crate::program::{CallSite, LibraryContract, kind_of};
use crate::state::{Engine, Event, Flow, Machine};

/// How a processor makes a system call.
struct Convention {
    /// The ways to write the instruction, without spaces.
    instructions: &'static [&'static str],
    /// What may follow a call that does not return.
    traps: &'static [&'static str],
    /// The register of the number, and then those of the arguments.
    inputs: [&'static str; 7],
    result: &'static str,
    /// What else the instruction overwrites.
    clobbered: &'static [&'static str],
    /// How `_start` clears the frame pointer, passes the stack as the first argument, and aligns it.
    start: &'static [&'static str],
    /// The ways in which it then calls.
    calls: &'static [&'static str],
}

const X86_64: Convention = Convention {
    instructions: &["syscall"],
    traps: &["ud2"],
    inputs: ["rax", "rdi", "rsi", "rdx", "r10", "r8", "r9"],
    result: "rax",
    clobbered: &["rcx", "r11"],
    start: &["xorl%ebp,%ebp", "movq%rsp,%rdi", "andq$-16,%rsp"],
    calls: &["callq", "call"],
};

const AARCH64: Convention = Convention {
    instructions: &["svc0", "svc#0", "svc#0x0"],
    traps: &["brk#0x1", "brk#1"],
    inputs: ["x8", "x0", "x1", "x2", "x3", "x4", "x5"],
    result: "x0",
    clobbered: &[],
    start: &["movfp,#0", "movlr,#0", "movx0,sp", "andsp,x0,#-16"],
    calls: &["bl", "b"],
};

impl Convention {
    /// The index of the operand that the statements call, if they are those of `_start`.
    fn started_operand(&self, statements: &[String]) -> Option<usize> {
        let (call, _) = statements.split_last().filter(|(_, before)| *before == self.start)?;
        let operand = self.calls.iter().find_map(|name| call.strip_prefix(name)?.strip_prefix('$'))?;
        operand.trim_matches(['{', '}']).trim_end_matches(":P").parse().ok()
    }
}

/// Whether a constraint allows only `register`, in any of its widths.
fn is_in(constraint: &AsmConstraint<'_>, register: &str) -> bool {
    let [AsmCode::Register(name)] = constraint.codes[..] else { return false };
    let is_narrower = name.strip_suffix('d') == Some(register)
        || name.strip_prefix('w').is_some_and(|number| register.strip_prefix('x') == Some(number))
        || scratch_register(name).is_some_and(|it| Some(it) == scratch_register(register));
    name == register || is_narrower
}

impl<'m, E: Engine> Machine<'m, E> {
    fn kernel_convention(&self) -> Option<&'static Convention> {
        let triple = self.program.triple;
        match (triple.processor, triple.platform) {
            (Processor::X86_64, Platform::Glibc | Platform::Musl) => Some(&X86_64),
            (Processor::AArch64, Platform::Glibc | Platform::Musl) => Some(&AARCH64),
            _ => None,
        }
    }

    /// The assembly that a call runs, if it runs any.
    pub(super) fn assembly_of(&self, site: CallSite<'m>) -> Option<&'m InlineAsm> {
        let callee = &self.module[site.call.callee.as_constant()?].kind;
        if let ConstantKind::InlineAsm(assembly) = callee { Some(assembly) } else { None }
    }

    /// Calls the host if the assembly is a system call, or that of `_start`.
    pub(super) fn enter_kernel(
        &mut self,
        site: CallSite<'m>,
        template: &str,
        constraints: &[AsmConstraint<'_>],
    ) -> Result<Option<Flow>, Stop> {
        let Some(convention) = self.kernel_convention() else { return Ok(None) };
        let statements: Vec<_> = assembly_statements(template).iter().map(|it| squeezed(it)).collect();
        let is_system_call = statements.split_first().is_some_and(|(first, rest)| {
            convention.instructions.contains(&&**first) && rest.iter().all(|it| convention.traps.contains(&&**it))
        });
        if !matches!(site.function[site.inst].kind, InstKind::Call { .. }) {
            return Ok(None);
        } else if let Some(index) = convention.started_operand(&statements).filter(|_| self.thread.depth() == 1) {
            let Some(function) = self.assembly_operands(site, constraints)?.into_iter().nth(index) else {
                return Ok(None);
            };
            return self.enter_host_from_assembly(
                PROGRAM_START,
                function.argument.into_iter().collect(),
                &[Kind::Pointer],
            );
        } else if !is_system_call {
            return Ok(None);
        }
        // The first register that has no input ends the arguments.
        let operands = self.assembly_operands(site, constraints)?;
        let input_in = |register: &&str| {
            let mut inputs =
                operands.iter().filter(|it| it.constraint.role == AsmRole::Input && !it.constraint.indirect);
            let input = inputs.find(|input| match input.constraint.codes[..] {
                [AsmCode::Tied(output)] => is_in(&constraints[output], register),
                _ => is_in(input.constraint, register),
            })?;
            Some((input.argument.clone()?, kind_of(self.module, input.ty)))
        };
        let (args, kinds): (SmallVec<_>, Vec<_>) = convention.inputs.iter().map_while(input_in).unzip();
        if args.is_empty() { Ok(None) } else { self.enter_host_from_assembly(SYSTEM_CALL, args, &kinds) }
    }

    /// `None` if the host has no such function.
    fn enter_host_from_assembly(
        &mut self,
        name: &str,
        args: SmallVec<[Value; 4]>,
        kinds: &[Kind],
    ) -> Result<Option<Flow>, Stop> {
        let Some(&(_, function)) = self.program.assembly_functions.iter().find(|(known, _)| *known == name) else {
            return Ok(None);
        };
        let pointer = self.host_function_pointer(name, function)?;
        let routine = self.routine_at(pointer)?;
        self.library_call.prepare(args, kinds, Kind::Int(64));
        self.push_host_frame(routine, LibraryContract::NONE, false)?;
        Ok(Some(Flow::Event(Event::HostCall(function))))
    }

    /// The result of assembly whose call of the host has given `answer`.
    pub(super) fn leave_kernel(
        &mut self,
        site: CallSite<'m>,
        assembly: &InlineAsm,
        answer: Value,
    ) -> Result<Value, Stop> {
        let (template, text) =
            (self.module.symbols.text(assembly.text), self.module.symbols.text(assembly.constraints));
        let (Some(convention), Value::Scalar(answer), 1) =
            (self.kernel_convention(), answer, assembly_statements(&template).len())
        else {
            return Err(self.unsupported(format_args!("what follows the call in the inline assembly {template:?}")));
        };
        // A register holds only the address.
        self.memory.expose(answer.provenance());
        let constraints = AsmConstraint::parse_all(&text).expect("the verifier has read the constraints");
        self.assembly_outputs(site, &text, &constraints, |output| {
            if is_in(output, convention.result) {
                return Some(Scalar::int(64, answer.bits.low_u64()).into());
            }
            let is_clobbered = convention.clobbered.iter().any(|register| is_in(output, register));
            is_clobbered.then(|| Scalar::undef(64, Origin::UNWRITTEN).into())
        })
    }
}
