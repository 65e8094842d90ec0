//! What scalar and memory intrinsics ask of their arguments, beyond their signatures.

use super::Site;
use crate::verify::operators::index_bits;
use crate::verify::types::{has_pointers, lane_bits, same_shape};
use crate::verify::{Check, bundles, metadata};
use crate::{AttributeKind, ConstantKind, FloatPredicate, InstKind, MdValue, NodeKind, Type, Value};

const STATIC_ROUNDING: [&str; 5] =
    ["round.tonearest", "round.tonearestaway", "round.downward", "round.upward", "round.towardzero"];
const EXCEPTIONS: [&str; 3] = ["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"];

pub(super) fn check(site: Site<'_>) -> Check {
    let Site { body, call, name, .. } = site;
    let (module, args) = (body.module, &call.args[..]);
    let width = |ty| lane_bits(module, ty).unwrap_or(0);
    let global = |index: usize| module.as_global(body.strip_casts(args[index])).map(|global| &module[global]);
    let keeps_shape =
        || site.needs_types(same_shape(module, site.result(), site.type_at(0)), "a result with its argument's lanes");
    match name {
        "assume" => bundles::check_assumptions(body, call),
        "bswap" => site.needs_types(width(site.result()) % 16 == 0, "an even number of bytes"),
        "scmp" | "ucmp" => {
            site.needs_types(width(site.result()) >= 2, "a result of two bits or more").and_then(|()| keeps_shape())
        }
        "lrint" | "llrint" | "lround" | "llround" | "fptosi.sat" | "fptoui.sat" => keeps_shape(),
        "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => {
            site.needs_arguments(site.immediate(2) < width(site.result()).into(), "a scale below the width")
        }
        "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => {
            site.needs_arguments(site.immediate(2) <= width(site.result()).into(), "a scale of at most the width")
        }
        "is.fpclass" | "vp.is.fpclass" => {
            site.needs_arguments(site.immediate(1) <= 0x3ff, "a mask within its low ten bits")
        }
        "prefetch" => {
            let holds = site.immediate(1) < 2 && site.immediate(2) < 4 && site.immediate(3) < 2;
            site.needs_arguments(holds, "an access of 0 or 1, a locality of 0 to 3, and a cache of 0 or 1")
        }
        "ptrmask" => {
            let (pointer, mask) = (site.type_at(0), site.type_at(1));
            let holds = has_pointers(module, pointer) && same_shape(module, pointer, mask);
            site.needs_types(
                holds && index_bits(module, pointer) == Some(width(mask)),
                "a pointer and a mask as wide as its index",
            )
        }
        "lifetime.start" | "lifetime.end" => {
            let is_object = match body.definition(args[0]) {
                Some(InstKind::Call { call }) => body.callee_name(call).starts_with(b"llvm.structured.alloca"),
                definition => matches!(definition, Some(InstKind::Alloca { .. })),
            };
            site.needs_arguments(
                is_object || body.constant(args[0]) == Some(&ConstantKind::Poison),
                "an `alloca` or `poison`",
            )
        }
        "thread.pointer" => {
            let holds = module.types.address_space(site.result()) == Some(module.data_layout().globals_address_space);
            site.needs_types(holds, "a result in the address space of globals")
        }
        "get.dynamic.area.offset" => {
            let stack = module.data_layout().pointer(module.data_layout().alloca_address_space);
            site.needs_types(
                module.types.int_width(site.result()) == Some(stack.bits),
                "a result as wide as a stack pointer",
            )
        }
        "experimental.gc.get.pointer.base" => {
            site.needs_types(site.result() == site.type_at(0), "a result of its argument's type")
        }
        "eh.exceptioncode" | "eh.exceptionpointer" => {
            site.needs_arguments(matches!(body.definition(args[0]), Some(InstKind::CatchPad { .. })), "a `catchpad`")
        }
        "stackprotector" => site.needs_arguments(body.is_alloca(args[1]), "an `alloca` as its slot"),
        "init.trampoline" => {
            site.needs_arguments(global(1).is_some_and(|data| data.as_function().is_some()), "a function")
        }
        "threadlocal.address" => {
            let holds = module.as_global(args[0]).is_some_and(|global| module[global].thread_local.is_some());
            site.needs_arguments(holds, "a `thread_local` global")
        }
        "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" => check_element_size(site, 2),
        "memset.element.unordered.atomic" => check_element_size(site, 1),
        "experimental.memset.pattern" => site.needs_types(module.is_sized(site.type_at(1)), "a pattern with a size"),
        "preserve.array.access.index" | "preserve.struct.access.index" => {
            let holds = module[call.attributes.param(0)].has(AttributeKind::ElementType);
            site.needs_arguments(holds, "`elementtype` on its base")
        }
        "structured.alloca" => {
            let holds = module[call.attributes.result].has(AttributeKind::ElementType);
            site.needs_arguments(holds, "`elementtype` on its result")
        }
        "call.preallocated.setup" | "call.preallocated.arg" | "call.preallocated.teardown" => check_preallocated(site),
        "coro.id" => {
            let holds = body.constant(body.strip_casts(args[3])) == Some(&ConstantKind::Null)
                || global(3).and_then(|data| data.as_variable()).is_some_and(|table| {
                    table.constant && table.initializer.is_some() && module.types.is_aggregate(table.ty)
                });
            site.needs_arguments(holds, "null or a constant global aggregate as its last argument")
        }
        "experimental.noalias.scope.decl" => {
            let list = if let Value::Metadata(list) = args[0] { Some(module.node(list)) } else { None };
            let list = list.filter(|list| list.kind == NodeKind::Tuple && list.operands.len() == 1);
            site.needs_arguments(list.is_some(), "a list of exactly one scope")?;
            list.map_or(Ok(()), |list| metadata::check_scope_list(module, list))
        }
        "fptrunc.round" => site.needs_arguments(
            has_text(site, 1, |mode| STATIC_ROUNDING.contains(&mode)),
            "a rounding mode that is not dynamic",
        ),
        _ => name
            .strip_prefix("experimental.constrained.")
            .map_or(Ok(()), |operation| check_constrained(site, operation)),
    }
}

/// Whether argument `index` is a metadata string that `accepts`.
pub(super) fn has_text(site: Site<'_>, index: usize, accepts: impl Fn(&str) -> bool) -> bool {
    let module = site.body.module;
    let Value::Metadata(node) = site.call.args[index] else { return false };
    let node = module.node(node);
    matches!(*node.operands, [MdValue::String(text)] if node.kind == NodeKind::Wrapper && accepts(&module.symbols.text(text)))
}

pub(super) fn is_float_comparison(word: &str) -> bool {
    FloatPredicate::from_keyword(word)
        .is_some_and(|predicate| !matches!(predicate, FloatPredicate::True | FloatPredicate::False))
}

fn check_element_size(site: Site<'_>, pointers: usize) -> Check {
    let size = site.immediate(3);
    site.needs_arguments(size.is_power_of_two(), "an element size that is a power of two")?;
    let alignment = |index| site.body.module[site.call.attributes.param(index)].align();
    let aligned = (0..pointers).all(|index| alignment(index).is_some_and(|align| align.bytes() >= size));
    site.needs_arguments(aligned, "an `align` of at least the element size on its pointers")
}

fn check_preallocated(site: Site<'_>) -> Check {
    let Site { body, call, name, .. } = site;
    let holds = name.ends_with("setup") || body.call_to(call.args[0], "llvm.call.preallocated.setup").is_some();
    ensure!(holds, ArgumentMemory, "`llvm.{name}` needs the token of `llvm.call.preallocated.setup`");
    let holds = !name.ends_with("arg") || body.call_has(call, AttributeKind::Preallocated);
    ensure!(holds, ArgumentMemory, "a call of `llvm.{name}` needs the attribute `preallocated`");
    Ok(())
}

fn check_constrained(site: Site<'_>, operation: &str) -> Check {
    let (module, last) = (site.body.module, site.call.args.len() - 1);
    let (from, to) = (site.type_at(0), site.result());
    site.needs_types(same_shape(module, from, to), "a result with its argument's lanes")?;
    match operation {
        "lrint" | "llrint" | "lround" | "llround" => site.needs_types(module.types.lanes(from).is_none(), "scalars")?,
        "fptrunc" => site.needs_types(lane_bits(module, from) > lane_bits(module, to), "a narrower result")?,
        "fpext" => site.needs_types(lane_bits(module, from) < lane_bits(module, to), "a wider result")?,
        _ => {}
    }
    site.needs_arguments(
        has_text(site, last, |word| EXCEPTIONS.contains(&word)),
        "an exception behaviour such as `fpexcept.strict`",
    )?;
    if operation.starts_with("fcmp") {
        site.needs_arguments(has_text(site, last - 1, is_float_comparison), "a predicate such as `oeq`")
    } else if site.type_at(last - 1) == Type::METADATA {
        let holds = has_text(site, last - 1, |mode| mode == "round.dynamic" || STATIC_ROUNDING.contains(&mode));
        site.needs_arguments(holds, "a rounding mode such as `round.dynamic`")
    } else {
        Ok(())
    }
}
