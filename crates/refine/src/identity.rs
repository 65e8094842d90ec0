//! Telling that a function is the same in two modules, so that a pipeline did not touch it.

use llvet_ir::{Attachments, Attribute, AttributeList, FunctionPrinter, InstKind, MdValue, Module};
use llvet_semantics::decoded::{MemoryOperation, alloca_align};

use crate::FunctionRef;

/// Whether the two have the same instructions, attributes and metadata, debug information aside.
pub fn is_unchanged(a: FunctionRef<'_>, b: FunctionRef<'_>) -> bool {
    describe(a) == describe(b)
}

fn describe((module, global): FunctionRef<'_>) -> Option<Vec<String>> {
    let function = module.function(global)?;
    let printer = FunctionPrinter::new(module, function);
    let mut lines = vec![module.display_type(function.ty).to_string(), attributes(module, &function.attributes)];
    for block in function.layout.blocks() {
        lines.push(printer.block(block));
        for inst in function.layout.block_insts(block) {
            let (text, data) = (printer.inst(inst), &function[inst]);
            // The number of an attribute group belongs to its module, and `opt` writes out the usual alignments.
            let mut text = text.split(' ').filter(|word| !word.starts_with('#')).collect::<Vec<_>>().join(" ");
            let implied_align = match data.kind {
                InstKind::Load { align: None, .. }
                | InstKind::Store { align: None, .. }
                | InstKind::AtomicRmw { align: None, .. }
                | InstKind::CmpXchg { align: None, .. } => {
                    MemoryOperation::of(module, function, inst).map(|operation| operation.align)
                }
                InstKind::Alloca { align: None, allocated, .. } => Some(alloca_align(module, allocated, None)),
                _ => None,
            };
            text.extend(implied_align.map(|align| format!(", align {}", align.bytes())));
            lines.extend([text, metadata(module, &data.attachments)]);
            lines.extend(data.kind.as_call().map(|call| attributes(module, &call.attributes)));
        }
    }
    Some(lines)
}

fn attributes(module: &Module, list: &AttributeList) -> String {
    let show = |attribute: &Attribute| match *attribute {
        Attribute::Typed(kind, ty) => format!("{kind}({})", module.display_type(ty)),
        Attribute::Range { lower, upper } => {
            format!("range({}, {})", module.display_constant(lower), module.display_constant(upper))
        }
        Attribute::String { key, value } => format!("{:?}={:?}", module.symbols.text(key), module.symbols.text(value)),
        _ => format!("{attribute:?}"),
    };
    let sets = [list.function, list.result].into_iter().chain(list.params.iter().copied()).enumerate();
    sets.flat_map(|(index, set)| module[set].iter().map(move |attribute| format!("{index} {} ", show(attribute))))
        .collect()
}

fn metadata(module: &Module, attachments: &Attachments) -> String {
    let mut shown: Vec<String> = attachments
        .iter()
        .map(|(kind, node)| {
            let constants = module.node(node).operands.iter().copied().filter_map(MdValue::as_constant);
            format!(
                "{} {:?}",
                module.symbols.text(kind),
                constants.map(|constant| module.display_constant(constant).to_string()).collect::<Vec<_>>()
            )
        })
        .filter(|text| !text.starts_with("dbg "))
        .collect();
    shown.sort_unstable();
    shown.concat()
}
