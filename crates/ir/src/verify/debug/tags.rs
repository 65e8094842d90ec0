//! The DWARF tags that each kind of debug-info node may have.

use crate::verify::Check;
use crate::{MdValue, Node, NodeKind};

/// Each tag without `DW_TAG_`, with its code; none for a kind whose tag is fixed or free.
#[rustfmt::skip]
fn allowed(kind: NodeKind) -> &'static [(&'static str, u64)] {
    match kind {
        NodeKind::DerivedType => &[
            ("member", 0x0d), ("pointer_type", 0x0f), ("typedef", 0x16), ("const_type", 0x26), ("reference_type", 0x10),
            ("rvalue_reference_type", 0x42), ("ptr_to_member_type", 0x1f), ("immutable_type", 0x4b),
            ("volatile_type", 0x35), ("restrict_type", 0x37), ("atomic_type", 0x47), ("LLVM_ptrauth_type", 0x4300),
            ("variable", 0x34), ("inheritance", 0x1c), ("friend", 0x2a), ("set_type", 0x20), ("template_alias", 0x43),
        ],
        NodeKind::CompositeType => &[
            ("structure_type", 0x13), ("array_type", 0x01), ("union_type", 0x17), ("enumeration_type", 0x04),
            ("class_type", 0x02), ("variant_part", 0x33), ("variant", 0x19), ("namelist", 0x2b),
        ],
        NodeKind::BasicType => &[("base_type", 0x24), ("unspecified_type", 0x3b), ("string_type", 0x12)],
        NodeKind::FixedPointType => &[("base_type", 0x24)],
        NodeKind::StringType => &[("string_type", 0x12)],
        NodeKind::ImportedEntity => &[("imported_module", 0x3a), ("imported_declaration", 0x08)],
        NodeKind::TemplateValueParameter => &[
            ("template_value_parameter", 0x30), ("GNU_template_template_param", 0x4106),
            ("GNU_template_parameter_pack", 0x4107),
        ],
        _ => &[],
    }
}

/// Checks the tag, written as a word or as a number, and gives its name if the node has a choice of tags.
pub(super) fn check_tag(node: Node<'_>) -> Check<Option<&'static str>> {
    let allowed = allowed(node.kind);
    let Some(tag) = allowed.first().and_then(|_| node.field("tag")) else { return Ok(None) };
    let word = node.text("tag");
    let word = word.as_deref().and_then(|word| word.strip_prefix("DW_TAG_"));
    let found = allowed.iter().find(|&&(name, code)| word == Some(name) || tag == MdValue::Unsigned(code));
    found.map(|&(name, _)| Some(name)).ok_or_else(|| fault!(DebugInfo, "a `{}` cannot have this tag", node.kind))
}
