//! The attachments that LLVM knows: what may carry each, and what form its node has.

use super::ranges::check_ranges;
use super::{integer, text};
use crate::verify::body::strip_casts;
use crate::verify::types::{has_ints, is_pointer};
use crate::verify::{BodyContext, Check};
use crate::{
    Align, CastOp, ConstantKind, Global, GlobalData, InstData, InstKind, MdValue, Module, Node, NodeKind, Type,
};

/// Checks that the instruction is one that the attachment `kind` can be on.
pub(super) fn check_carrier(body: BodyContext<'_>, kind: &[u8], data: &InstData, node: Node<'_>) -> Check {
    let module = body.module;
    let is_load = matches!(data.kind, InstKind::Load { .. });
    let is_store = matches!(data.kind, InstKind::Store { .. });
    let is_call = data.kind.as_call().is_some();
    let is_access = is_load || is_store || matches!(data.kind, InstKind::AtomicRmw { .. } | InstKind::CmpXchg { .. });
    let is_plain_call = matches!(data.kind, InstKind::Call { .. });
    let (holds, carriers) = match kind {
        b"tbaa" => {
            let holds = is_access || is_plain_call || matches!(data.kind, InstKind::VaArg { .. });
            ensure!(holds, Tbaa, "`!tbaa` applies only to memory accesses and calls");
            return Ok(());
        }
        b"prof" => return check_profile(module, &data.kind, node),
        b"range" => ((is_load || is_call) && has_ints(module, data.ty), "loads and calls that give integers"),
        b"nonnull" | b"align" => (is_load && is_pointer(module, data.ty), "loads of pointers"),
        b"dereferenceable" | b"dereferenceable_or_null" => {
            let makes_pointer = is_load || matches!(data.kind, InstKind::Cast { op: CastOp::IntToPtr, .. });
            (makes_pointer && is_pointer(module, data.ty), "loads of pointers and `inttoptr`")
        }
        b"nofree" => (matches!(data.kind, InstKind::Cast { op: CastOp::IntToPtr, .. }), "`inttoptr`"),
        b"fpmath" => (module.takes_fast_math(data.ty), "floating-point results"),
        b"invariant.group" => (is_load || is_store, "loads and stores"),
        b"noalias.addrspace" => (is_access || is_plain_call, "memory accesses and calls"),
        b"mmra" => {
            (is_access || is_call || matches!(data.kind, InstKind::Fence { .. }), "memory accesses, fences and calls")
        }
        b"captures" => (
            matches!(data.kind, InstKind::Store { value, .. } if is_pointer(module, body.ty(value))),
            "stores of pointers",
        ),
        b"memprof" | b"callsite" | b"callee_type" | b"alloc_token" => (is_call, "calls"),
        _ => return Ok(()),
    };
    ensure!(holds, MetadataAttachment, "`!{}` applies only to {carriers}", String::from_utf8_lossy(kind));
    Ok(())
}

/// Checks the node of an attachment on an instruction whose result has the type `ty`.
pub(super) fn check_node(module: &Module, kind: &[u8], node: Node<'_>, ty: Type) -> Check {
    let operands = node.operands;
    let children = || operands.iter().map(|operand| operand.as_node().map(|child| module.node(child)));
    let is_string = |operand: &MdValue| operand.as_string().is_some();
    let sole_i64 = || match *operands {
        [number] => integer(module, number).filter(|&n| module[n].ty == Type::I64).and_then(|n| module.as_u64(n)),
        _ => None,
    };
    let (holds, form) = match kind {
        b"range" if has_ints(module, ty) => return check_ranges(module, "range", node, module.types.scalar(ty), false),
        b"noalias.addrspace" => return check_ranges(module, "noalias.addrspace", node, Type::I32, false),
        b"alias.scope" | b"noalias" => return check_scope_list(module, node),
        b"nonnull" | b"nofree" => (operands.is_empty(), "an empty node"),
        b"align" => (sole_i64().and_then(Align::new).is_some(), "one `i64`, a power of two up to 2^32"),
        b"dereferenceable" | b"dereferenceable_or_null" => (sole_i64().is_some(), "one `i64`"),
        b"fpmath" => (
            matches!(*operands, [MdValue::Constant(ulps)] if is_positive_float(module, ulps)),
            "one positive, finite `float`",
        ),
        b"annotation" => {
            let is_strings = |child: Node<'_>| child.operands.iter().all(is_string);
            let holds = operands
                .iter()
                .zip(children())
                .all(|(operand, child)| is_string(operand) || child.is_some_and(is_strings));
            (holds && !operands.is_empty() && node.kind == NodeKind::Tuple, "one or more strings or tuples of strings")
        }
        b"llvm.access.group" => {
            let is_group = |group: Node<'_>| group.distinct && group.operands.is_empty();
            (
                is_group(node) || children().all(|child| child.is_some_and(is_group)),
                "an empty distinct node, or a list of them",
            )
        }
        b"mmra" => {
            let is_tag = |tag: Node<'_>| tag.operands.len() == 2 && tag.operands.iter().all(is_string);
            (
                is_tag(node) || children().all(|child| child.is_some_and(is_tag)),
                "a pair of strings, or a list of such pairs",
            )
        }
        b"captures" => {
            let is_part = |&part| {
                matches!(text(module, part), Some(b"address" | b"address_is_null" | b"provenance" | b"read_provenance"))
            };
            (!operands.is_empty() && operands.iter().all(is_part), "one or more components, such as \"address\"")
        }
        b"callsite" => (is_call_stack(module, node), "one or more integers"),
        b"memprof" => {
            let is_block = |block: Node<'_>| matches!(*block.operands, [MdValue::Node(stack), MdValue::String(_), ..] if is_call_stack(module, module.node(stack)));
            (
                !operands.is_empty() && children().all(|child| child.is_some_and(is_block)),
                "nodes of a call stack and a string",
            )
        }
        b"callee_type" => {
            let is_type = |ty: Node<'_>| match *ty.operands {
                // The form of `!callgraph`, from LLVM 23.
                [MdValue::String(_)] => true,
                [_, id, ..] => text(module, id).is_some_and(|id| id.ends_with(b".generalized")),
                _ => false,
            };
            (children().all(|child| child.is_some_and(is_type)), "a list of generalized type nodes")
        }
        b"alloc_token" => (
            matches!(*operands, [MdValue::String(_), flag] | [MdValue::String(_), flag, MdValue::String(_)] if integer(module, flag).is_some()),
            "a string and an integer",
        ),
        _ => return Ok(()),
    };
    ensure!(holds, MetadataAttachment, "`!{}` needs {form}", String::from_utf8_lossy(kind));
    Ok(())
}

fn is_positive_float(module: &Module, constant: crate::Constant) -> bool {
    let value = if let ConstantKind::Float(bits) = module[constant].kind { f32::from_bits(bits as u32) } else { 0.0 };
    module[constant].ty == Type::FLOAT && value.is_finite() && value > 0.0
}

fn is_call_stack(module: &Module, node: Node<'_>) -> bool {
    !node.operands.is_empty() && node.operands.iter().all(|&frame| integer(module, frame).is_some())
}

/// Checks a list of alias scopes, each of which is named and lies in a domain.
pub(in crate::verify) fn check_scope_list(module: &Module, list: Node<'_>) -> Check {
    let is_identified = |node: Node<'_>, name: MdValue, description: &[MdValue]| {
        (name == MdValue::Node(node.id) || name.as_string().is_some())
            && matches!(description, [] | [MdValue::String(_)])
    };
    for &scope in list.operands {
        let scope = module.node(
            scope.as_node().ok_or_else(|| fault!(MetadataAttachment, "a list of alias scopes holds only nodes"))?,
        );
        let domain = match scope.operands {
            [name, MdValue::Node(domain), rest @ ..] if is_identified(scope, *name, rest) => module.node(*domain),
            _ => {
                let fault = fault!(
                    MetadataAttachment,
                    "an alias scope is itself or a string, then a domain, and perhaps a string"
                );
                return Err(Box::new(fault.at(scope.location)));
            }
        };
        if !matches!(domain.operands, [name, rest @ ..] if is_identified(domain, *name, rest)) {
            let fault = fault!(MetadataAttachment, "an alias domain is itself or a string, and then perhaps a string");
            return Err(Box::new(fault.at(domain.location)));
        }
    }
    Ok(())
}

fn check_profile(module: &Module, kind: &InstKind, node: Node<'_>) -> Check {
    let Some((name, rest)) = node.operands.split_first().and_then(|(&name, rest)| Some((text(module, name)?, rest)))
    else {
        return Err(fault!(MetadataAttachment, "`!prof` starts with a string that names its kind"));
    };
    let are_integers = |numbers: &[MdValue]| numbers.iter().all(|&number| integer(module, number).is_some());
    let wanted = match kind {
        InstKind::Invoke { .. } => 1..=2,
        InstKind::Call { .. } => 1..=1,
        InstKind::Select { .. } | InstKind::CondBr { .. } => 2..=2,
        InstKind::Br { .. } | InstKind::Switch { .. } | InstKind::IndirectBr { .. } | InstKind::CallBr { .. } => {
            kind.successors().len()..=kind.successors().len()
        }
        _ => return Err(fault!(MetadataAttachment, "`!prof` applies only to branches, `select` and calls")),
    };
    match name {
        b"branch_weights" => {
            let has_origin = rest.first().is_some_and(|&origin| origin.as_string().is_some());
            let (weights, opcode) = (&rest[usize::from(has_origin)..], kind.opcode());
            let holds = wanted.contains(&weights.len());
            ensure!(
                holds,
                MetadataAttachment,
                "this `{opcode}` needs {} branch weights, not {}",
                wanted.end(),
                weights.len()
            );
            ensure!(are_integers(weights), MetadataAttachment, "branch weights are integer literals");
        }
        b"VP" => {
            let holds =
                kind.as_call().is_some() && rest.len() % 2 == 0 && node.int_operand(1).is_some_and(|kind| kind <= 2);
            ensure!(
                holds && are_integers(rest),
                MetadataAttachment,
                "a value profile is on a call, and has a kind, a total and pairs"
            );
        }
        b"unknown" => {
            ensure!(
                matches!(rest, [MdValue::String(_)]),
                MetadataAttachment,
                "an unknown profile names the pass that made it"
            );
        }
        _ => {
            return Err(fault!(
                MetadataAttachment,
                "`!prof` on an instruction is \"branch_weights\", \"VP\" or \"unknown\""
            ));
        }
    }
    Ok(())
}

pub(super) fn check_global_carrier(module: &Module, data: &GlobalData) -> Check {
    let count = |name: &str| data.attachments.iter().filter(|&(kind, _)| &module[kind] == name.as_bytes()).count();
    if data.as_function().is_some() {
        ensure!(!data.is_declaration() || count("prof") == 0, MetadataAttachment, "a declaration cannot have `!prof`");
        for kind in ["prof", "kcfi_type"] {
            ensure!(count(kind) < 2, MetadataAttachment, "a function can have only one `!{kind}`");
        }
    }
    Ok(())
}

pub(super) fn check_global_node(module: &Module, kind: &[u8], node: Node<'_>, global: Global) -> Check {
    let is_function = module.function(global).is_some();
    let (holds, form) = match (kind, node.operands) {
        (b"prof", &[name, count, ..]) if is_function => {
            let holds = match text(module, name) {
                Some(b"function_entry_count" | b"synthetic_function_entry_count") => count.as_constant().is_some(),
                other => other == Some(b"unknown") && count.as_string().is_some(),
            };
            (holds, "\"function_entry_count\" and a count")
        }
        (b"prof", _) => (!is_function, "\"function_entry_count\" and a count"),
        (b"kcfi_type", operands) => {
            let is_id = |id| integer(module, id).is_some_and(|id| module[id].ty == Type::I32);
            (!is_function || matches!(*operands, [id] if is_id(id)), "one `i32`")
        }
        (b"associated", operands) => {
            let is_other = |pointer| {
                let target = strip_casts(module, pointer);
                is_pointer(module, module[pointer].ty) && module.as_global(target.into()) != Some(global)
            };
            (matches!(*operands, [MdValue::Constant(pointer)] if is_other(pointer)), "the address of one other global")
        }
        (b"absolute_symbol", _) => {
            let bits = module.data_layout().pointer(module[global].address_space).bits;
            let ty = module.types.find(&crate::TypeData::Int(bits)).unwrap_or(Type::I64);
            return check_ranges(module, "absolute_symbol", node, ty, true);
        }
        _ => return Ok(()),
    };
    ensure!(holds, MetadataAttachment, "`!{}` needs {form}", String::from_utf8_lossy(kind));
    Ok(())
}
