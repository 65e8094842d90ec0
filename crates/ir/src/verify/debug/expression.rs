//! `DIExpression`: the operations that LLVM supports, and the fragments that they select.

use crate::verify::Check;
use crate::{MdValue, Module, Node};

/// Each supported operation without `DW_OP_`, with its code and its number of operands. Registers are apart.
#[rustfmt::skip]
const OPERATIONS: &[(&str, u64, usize)] = &[
    ("LLVM_fragment", 0x1000, 2), ("stack_value", 0x9f, 0), ("LLVM_arg", 0x1005, 1), ("plus_uconst", 0x23, 1),
    ("LLVM_convert", 0x1001, 2), ("LLVM_tag_offset", 0x1002, 1), ("LLVM_entry_value", 0x1003, 1),
    ("LLVM_implicit_pointer", 0x1004, 0), ("LLVM_extract_bits_sext", 0x1006, 2), ("LLVM_extract_bits_zext", 0x1007, 2),
    ("deref", 0x06, 0), ("constu", 0x10, 1), ("consts", 0x11, 1), ("dup", 0x12, 0), ("over", 0x14, 0), ("swap", 0x16, 0),
    ("rot", 0x17, 0), ("xderef", 0x18, 0), ("abs", 0x19, 0), ("and", 0x1a, 0), ("div", 0x1b, 0), ("minus", 0x1c, 0),
    ("mod", 0x1d, 0), ("mul", 0x1e, 0), ("neg", 0x1f, 0), ("not", 0x20, 0), ("or", 0x21, 0), ("plus", 0x22, 0),
    ("shl", 0x24, 0), ("shr", 0x25, 0), ("shra", 0x26, 0), ("xor", 0x27, 0), ("eq", 0x29, 0), ("ge", 0x2a, 0),
    ("gt", 0x2b, 0), ("le", 0x2c, 0), ("lt", 0x2d, 0), ("ne", 0x2e, 0), ("lit0", 0x30, 0), ("regx", 0x90, 1),
    ("bregx", 0x92, 2), ("deref_size", 0x94, 1), ("push_object_address", 0x97, 0),
];

/// Chains of typedefs and qualifiers are short, and ill-formed ones may be cycles.
const MAX_TYPE_DEPTH: usize = 64;

fn operation_with_code(code: u64) -> Option<(&'static str, usize)> {
    match code {
        0x50..=0x6f => Some(("reg", 0)),
        0x70..=0x8f => Some(("breg", 1)),
        _ => OPERATIONS.iter().find(|operation| operation.1 == code).map(|&(name, _, operands)| (name, operands)),
    }
}

/// How many operands the operation with this code has, if LLVM supports it.
pub(crate) fn operand_count(code: u64) -> Option<usize> {
    operation_with_code(code).map(|(_, count)| count)
}

/// The name and the number of operands of a supported operation.
fn operation(module: &Module, element: MdValue) -> Option<(&'static str, usize)> {
    let is_numbered =
        |name: &[u8], stem: &[u8]| name.strip_prefix(stem).is_some_and(|n| n.iter().all(u8::is_ascii_digit));
    let found = match element {
        MdValue::Unsigned(code) => return operation_with_code(code),
        MdValue::Words(word) => match module[word].strip_prefix(b"DW_OP_")? {
            name if is_numbered(name, b"reg") => return Some(("reg", 0)),
            name if is_numbered(name, b"breg") => return Some(("breg", 1)),
            name => OPERATIONS.iter().find(|operation| operation.0.as_bytes() == name),
        },
        _ => None,
    };
    found.map(|&(name, _, operands)| (name, operands))
}

/// Checks an expression, and gives the offset and size of its fragment if it has one.
pub(super) fn check_expression(module: &Module, expression: Node<'_>) -> Check<Option<(u64, u64)>> {
    let mut rest = expression.operands;
    let mut previous = None;
    while let [first, tail @ ..] = rest {
        let (name, count) =
            operation(module, *first).ok_or_else(|| fault!(DebugInfo, "LLVM does not support an operation here"))?;
        let (operands, tail) =
            tail.split_at_checked(count).ok_or_else(|| fault!(DebugInfo, "`DW_OP_{name}` needs {count} operands"))?;
        let holds = previous != Some("stack_value") || name == "LLVM_fragment";
        ensure!(holds, DebugInfo, "only a fragment can follow `DW_OP_stack_value`");
        match name {
            "LLVM_fragment" => {
                ensure!(tail.is_empty(), DebugInfo, "a fragment must end its expression");
                return Ok(operands[0].as_unsigned().zip(operands[1].as_unsigned()));
            }
            "LLVM_entry_value" => {
                let is_first =
                    previous.is_none() || (previous == Some("LLVM_arg") && rest.len() + 2 == expression.operands.len());
                ensure!(
                    is_first && operands == [MdValue::Unsigned(1)],
                    DebugInfo,
                    "an entry value comes first, and covers 1 operation"
                );
            }
            // What follows a register is the back end's business.
            "reg" | "breg" => break,
            "swap" => {
                ensure!(expression.operands.len() > 1, DebugInfo, "`DW_OP_swap` needs two values on the stack");
            }
            _ => {}
        }
        (previous, rest) = (Some(name), tail);
    }
    Ok(None)
}

/// Checks that a fragment is a proper part of its variable. Faults in the expression itself are reported there.
pub(super) fn check_fragment(module: &Module, variable: Node<'_>, expression: Node<'_>) -> Check {
    let Ok(Some((offset, size))) = check_expression(module, expression) else { return Ok(()) };
    let mut types = std::iter::successors(variable.child("type"), |ty| ty.child("baseType")).take(MAX_TYPE_DEPTH);
    let is_artificial = variable.text("flags").is_some_and(|flags| flags.contains("DIFlagArtificial"));
    let Some(whole) = types.find_map(|ty| ty.number("size").filter(|&size| size > 0)).filter(|_| !is_artificial) else {
        return Ok(());
    };
    ensure!(
        offset.saturating_add(size) <= whole,
        DebugInfo,
        "the fragment ends beyond the {whole} bits of its variable"
    );
    ensure!(size != whole, DebugInfo, "the fragment covers its whole variable");
    Ok(())
}
