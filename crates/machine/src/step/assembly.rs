//! Inline assembly whose instructions do nothing, or only make a system call, so that its constraints do the rest (LangRef, "Inline Asm Constraint
//! String").
//!
//! An output holds what its place held before. That is an input if the two share the place, and otherwise any value.
//! LLVM cannot see through assembly, so no output is poison or undef: such bits are frozen.

use llvet_ir::{AsmCode, AsmConstraint, AsmRole, AttributeKind, InlineAsm, Type};
use llvet_memory::{Content, Pointer};
use llvet_semantics::{
    Byte, Choice, Context, Origin, Scalar, Stop, Value, decode, encode, filled, freeze, require_holdable,
};

use crate::access::TypedAccess;
use crate::loader::assembly_statements;
use crate::program::CallSite;
use crate::state::{Engine, Flow, Machine};

/// The x86 registers that C names by a constraint letter, in all their widths. Unlike the others, which a program names
/// in order to look at them, these are scratch.
const SCRATCH_REGISTERS: [&[&str]; 6] = [
    &["al", "ax", "eax", "rax"],
    &["bl", "bx", "ebx", "rbx"],
    &["cl", "cx", "ecx", "rcx"],
    &["dl", "dx", "edx", "rdx"],
    &["sil", "si", "esi", "rsi"],
    &["dil", "di", "edi", "rdi"],
];

/// The classes that leave the back end a choice among many registers, or memory, on every target that has them. Another
/// may stand for just one register, as x86's `A` and `Yz` do.
const GENERAL_CLASSES: [&str; 16] = ["r", "q", "R", "l", "f", "x", "v", "w", "g", "X", "m", "o", "V", "p", "i", "n"];

/// An input or output, with its argument. A direct output has none.
pub(super) struct AsmOperand<'a> {
    pub constraint: &'a AsmConstraint<'a>,
    /// The type of the value, which for an indirect operand is the `elementtype`.
    pub ty: Type,
    pub argument: Option<Value>,
}

/// What an output's place holds.
enum Source<'a> {
    Input(Type, &'a Value),
    /// The output is in memory, and stays as it is.
    Itself,
    /// Whatever was left in a register.
    Unspecified,
    /// A condition on whatever was left in the flags.
    Flag,
}

/// A statement without its spaces, and with a literal `$` written once.
pub(super) fn squeezed(statement: &str) -> String {
    statement.split_ascii_whitespace().collect::<String>().replace("$$", "$")
}

/// Whether the statements are a request to Valgrind: rotations that add up to whole turns, and then an instruction that
/// changes nothing. A processor runs them to no effect.
fn is_client_request(statements: &[String]) -> bool {
    let statements: Vec<_> = statements.iter().map(|statement| squeezed(statement)).collect();
    let [rotations @ .., marker] = &statements[..] else { return false };
    let is =
        |prefix: &str, amounts: [u8; 4], suffix: &str| rotations == amounts.map(|it| format!("{prefix}{it}{suffix}"));
    let names_one_register = |operation: &str, count: usize| {
        let registers: Vec<_> = marker.strip_prefix(operation).unwrap_or_default().split(',').collect();
        registers.len() == count && registers.iter().all(|register| *register == registers[0])
    };
    is("rolq$", [3, 13, 61, 51], ",%rdi") && names_one_register("xchgq", 2)
        || is("rolrdi,", [3, 13, 61, 51], "") && names_one_register("xchg", 2)
        || is("roll$", [3, 13, 29, 19], ",%edi") && names_one_register("xchgl", 2)
        || is("rorx12,x12,#", [3, 13, 51, 61], "") && names_one_register("orr", 3)
}

fn does_nothing(template: &str) -> bool {
    let statements = assembly_statements(template);
    is_client_request(&statements)
        || statements.iter().all(|statement| {
            let words: Vec<_> = statement.split_ascii_whitespace().collect();
            match words[..] {
                ["nop" | "pause" | "yield" | "rep"] | ["rep", "nop"] | [".cfi_undefined", _] => true,
                // Thread-local variables of IR do not depend on the thread pointer, and no assembly can read it back.
                ["msr", "tpidr_el0,", _] => true,
                // A second operand is the filler, which would be executed.
                [".p2align" | ".balign" | ".align", ..] => {
                    statement.split(',').nth(1).is_none_or(|filler| matches!(filler.trim(), "" | "0x90"))
                }
                _ => false,
            }
        })
}

pub(super) fn scratch_register(name: &str) -> Option<usize> {
    SCRATCH_REGISTERS.iter().position(|widths| widths.contains(&name))
}

fn is_flag(code: &AsmCode<'_>) -> bool {
    matches!(code, AsmCode::Register(name) if name.starts_with("@cc"))
}

impl AsmOperand<'_> {
    /// Whether a class might confine it to a register that llvet does not know.
    fn may_be_pinned(&self) -> bool {
        let is_special = |code: &AsmCode<'_>| matches!(code, AsmCode::Class(class) if !GENERAL_CLASSES.contains(class));
        self.constraint.codes.iter().any(is_special) && !self.is_only_in_memory()
    }

    fn address(&self) -> Option<u64> {
        self.argument.as_ref().filter(|_| self.constraint.indirect).map(|pointer| pointer.scalar().bits.low_u64())
    }

    fn is_only_in_memory(&self) -> bool {
        let is_memory = |code: &AsmCode<'_>| matches!(code, AsmCode::Class("m" | "o" | "V" | "Q" | "<" | ">"));
        self.constraint.indirect && self.constraint.codes.iter().all(is_memory)
    }

    /// Whether this input, if it is where `code` says, is in the place of `output`, which has this index.
    fn shares_place(code: AsmCode<'_>, index: usize, output: &Self) -> bool {
        match (code, &output.constraint.codes[..]) {
            (AsmCode::Tied(tied), _) => tied == index,
            (AsmCode::Register(ours), &[AsmCode::Register(theirs)]) => {
                ours == theirs || scratch_register(ours).is_some_and(|it| Some(it) == scratch_register(theirs))
            }
            _ => false,
        }
    }
}

/// `None` if it depends on the back end's choices, or on the state of the processor.
fn source_of<'a>(index: usize, outputs: &[AsmOperand<'_>], inputs: &'a [AsmOperand<'_>]) -> Option<Source<'a>> {
    let output = &outputs[index];
    let shares_place = |&code: &AsmCode<'_>| AsmOperand::shares_place(code, index, output);
    if let Some(input) = inputs.iter().find(|input| input.constraint.codes.iter().any(shares_place)) {
        return match &input.argument {
            _ if !input.constraint.codes.iter().all(shares_place) => None,
            _ if input.constraint.indirect => (input.address() == output.address()).then_some(Source::Itself),
            argument => Some(Source::Input(input.ty, argument.as_ref()?)),
        };
    }
    let codes = &output.constraint.codes;
    if output.is_only_in_memory() {
        Some(Source::Itself)
    } else if codes.iter().any(is_flag) {
        // Two conditions on the same flags would depend on each other.
        let flags = outputs.iter().filter(|output| output.constraint.codes.iter().any(is_flag));
        (flags.count() == 1 && !output.constraint.indirect).then_some(Source::Flag)
    } else {
        let is_inspected =
            |code: &AsmCode<'_>| matches!(code, AsmCode::Register(name) if scratch_register(name).is_none());
        let is_named = codes.iter().any(|code| matches!(code, AsmCode::Register(_)));
        let may_share = output.may_be_pinned() || (is_named && inputs.iter().any(AsmOperand::may_be_pinned));
        (!codes.iter().any(is_inspected) && !may_share).then_some(Source::Unspecified)
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Runs a call of inline assembly. A `callbr` goes on at its default target.
    pub(super) fn inline_assembly(&mut self, site: CallSite<'m>, assembly: &InlineAsm) -> Result<Flow, Stop> {
        let module = self.module;
        let (template, text) = (module.symbols.text(assembly.text), module.symbols.text(assembly.constraints));
        let constraints = AsmConstraint::parse_all(&text).expect("the verifier has read the constraints");
        if let Some(flow) = self.cpuid(site, &template, &constraints)? {
            return Ok(flow);
        }
        if let Some(flow) = self.enter_kernel(site, &template, &constraints)? {
            return Ok(flow);
        }
        if !does_nothing(&template) {
            return Err(self.unsupported(format_args!("inline assembly {template:?}")));
        }
        let result = self.assembly_outputs(site, &text, &constraints, |_| None)?;
        Ok(self.finish(site.inst, site.result(), result))
    }

    /// Stores the indirect outputs, and gives the others. `written` gives what the instructions left in an output's
    /// place, if they wrote it. `text` is that of the constraints.
    pub(super) fn assembly_outputs(
        &mut self,
        site: CallSite<'m>,
        text: &str,
        constraints: &[AsmConstraint<'_>],
        written: impl Fn(&AsmConstraint<'_>) -> Option<Value>,
    ) -> Result<Value, Stop> {
        let (module, operands) = (self.module, self.assembly_operands(site, constraints)?);
        let (outputs, inputs) = operands.split_at(operands.partition_point(|it| it.constraint.role == AsmRole::Output));
        let mut results = Vec::new();
        for (index, output) in outputs.iter().enumerate() {
            let written = written(output.constraint);
            let source = written.as_ref().map(|value| Source::Input(Type::I64, value));
            let given = match source.or_else(|| source_of(index, outputs, inputs)) {
                Some(Source::Itself) => {
                    self.freeze_memory(output)?;
                    continue;
                }
                Some(Source::Input(ty, value)) => self.reinterpret(value, ty, output.ty)?,
                Some(Source::Unspecified) => {
                    Some(self.filled_with(output.ty, &|width| Scalar::undef(width, Origin::UNWRITTEN))?)
                }
                Some(Source::Flag) => {
                    let flag = self.choose(Choice::Freeze, 2);
                    Some(self.filled_with(output.ty, &|width| Scalar::int(width, flag))?)
                }
                None => None,
            };
            let Some(value) = given else {
                let why = format_args!("inline assembly whose output {index} depends on the machine, under {text:?}");
                return Err(self.unsupported(why));
            };
            let value = freeze(self, module, output.ty, &value);
            match &output.argument {
                Some(pointer) => {
                    let pointer = self.address(pointer)?;
                    self.store(TypedAccess::bulk(pointer, output.ty), value)?;
                }
                None => results.push(value),
            }
        }
        Ok(if results.len() > 1 { Value::List(results) } else { results.pop().unwrap_or(Value::VOID) })
    }

    /// The outputs, and then the inputs. The verifier has matched them to the call's results and arguments.
    pub(super) fn assembly_operands<'a>(
        &mut self,
        site: CallSite<'m>,
        constraints: &'a [AsmConstraint<'a>],
    ) -> Result<Vec<AsmOperand<'a>>, Stop> {
        let (module, result) = (self.module, site.result());
        let mut results = module.types.as_struct(result).map_or(vec![result], |data| data.fields.to_vec()).into_iter();
        let (mut operands, mut index) = (Vec::new(), 0);
        for constraint in constraints {
            if constraint.takes_argument() {
                let argument = self.operand(site.call.args[index])?;
                // Assembly may do anything with a pointer that it is given.
                argument.for_each_scalar(&mut |scalar| self.memory.expose(scalar.provenance()));
                let element = module[site.call.attributes.param(index)].type_of(AttributeKind::ElementType);
                let ty = element.unwrap_or(site.arg_type(module, index));
                operands.push(AsmOperand { constraint, ty, argument: Some(argument) });
                index += 1;
            } else if constraint.role == AsmRole::Output {
                operands.extend(results.next().map(|ty| AsmOperand { constraint, ty, argument: None }));
            }
        }
        Ok(operands)
    }

    fn filled_with(&mut self, ty: Type, scalar: &dyn Fn(u32) -> Scalar) -> Result<Value, Stop> {
        let module = self.module;
        require_holdable(self, module, ty)?;
        Ok(filled(module, ty, self.options.vscale, scalar))
    }

    /// A register's contents at another type. The bits beyond a narrower input are undef. `None` if which bits the two
    /// types share depends on the target.
    fn reinterpret(&mut self, value: &Value, from: Type, to: Type) -> Result<Option<Value>, Stop> {
        if from == to {
            return Ok(Some(value.clone()));
        }
        let module = self.module;
        require_holdable(self, module, to)?;
        let (given, wanted) = (self.sizes_of(from)?.stored as usize, self.sizes_of(to)?.stored as usize);
        let has_float = [from, to].into_iter().any(|ty| module.types.float_kind(ty).is_some());
        if given != wanted && (has_float || self.memory.layout().big_endian) {
            return Ok(None);
        }
        let mut bytes = vec![Byte::UNWRITTEN; given.max(wanted)];
        encode(module, from, self.options.vscale, value, &mut bytes[..given]);
        decode(self, module, to, &bytes[..wanted]).map(Some)
    }

    /// Freezes an output that stays in memory. No instruction accesses it, so nothing is checked, and its type may
    /// claim more bytes than its object has.
    fn freeze_memory(&mut self, output: &AsmOperand<'_>) -> Result<(), Stop> {
        let Some(Value::Scalar(pointer)) = &output.argument else { return Ok(()) };
        let Some((start, room)) = self.memory.locate(Pointer::of(pointer)) else { return Ok(()) };
        if pointer.origin().is_some() || !self.memory.objects()[start.slot].writable {
            return Ok(());
        }
        let length = self.module.layout_of(output.ty).map_or(0, |layout| layout.store_size).min(room);
        let (module, mut offset) = (self.module, 0);
        while offset < length {
            let at = start.plus(offset);
            let defined = self.memory.plain_data(at, length - offset).len() as u64;
            offset += defined.max(1);
            let mut byte = [Byte::UNWRITTEN];
            self.memory.read(at, &mut byte);
            if !byte[0].is_defined() {
                let value = decode(self, module, Type::I8, &byte)?;
                let frozen = freeze(self, module, Type::I8, &value);
                self.memory.overwrite(at, 1, Content::Scalar(frozen.scalar()));
            }
        }
        Ok(())
    }
}
