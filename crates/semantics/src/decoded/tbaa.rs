//! Access tags of type-based alias analysis (LangRef, "'tbaa' Metadata").

use llvet_ir::{Metadata, Module};

/// Bounds a walk through type descriptors, which need not be well formed.
const DEEPEST_TYPE: usize = 256;

/// An access tag: a scalar type at an offset in a base type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TbaaTag {
    /// The descriptor of the type that holds the accessed field.
    pub base: Metadata,
    /// The descriptor of the accessed type.
    pub access: Metadata,
    /// The offset of the field in the base type.
    pub offset: u64,
    /// Whether it promises that the accessed location never changes.
    pub is_constant: bool,
}

/// An offset in a type.
#[derive(Clone, Copy)]
struct Position {
    descriptor: Metadata,
    offset: u64,
}

impl TbaaTag {
    /// `None` for the newer format with sizes, and for anything malformed.
    pub fn read(module: &Module, tag: Metadata) -> Option<Self> {
        let is_set = |index| module.node(tag).int_operand(index) == Some(1);
        let Some(base) = child(module, tag, 0) else {
            // In the oldest format, a scalar type is its own tag.
            return Some(Self { base: tag, access: tag, offset: 0, is_constant: is_set(2) });
        };
        let access = child(module, tag, 1)?;
        module.node(access).operands.first()?.as_string()?;
        Some(Self { base, access, offset: module.node(tag).int_operand(2)?, is_constant: is_set(3) })
    }

    /// Whether accesses with these two tags may touch the same bytes.
    pub fn may_alias(self, module: &Module, other: Self) -> bool {
        let reaches = |from: Self, to: Self| {
            from.path(module).any(|step| same_type(module, step.descriptor, to.base) && step.offset == to.offset)
        };
        let roots = self.path(module).last().zip(other.path(module).last());
        let share_root = roots.is_some_and(|(a, b)| same_type(module, a.descriptor, b.descriptor));
        !share_root || reaches(self, other) || reaches(other, self)
    }

    /// Whether an access with this tag may as well have the tag `weaker`. That may be of another module: `is_same`
    /// compares a descriptor of this one with one of its.
    pub fn implies(self, module: &Module, weaker: Self, is_same: impl Fn(Metadata, Metadata) -> bool) -> bool {
        (self.is_constant || !weaker.is_constant)
            && self.path(module).any(|step| step.offset == weaker.offset && is_same(step.descriptor, weaker.base))
    }

    /// The tag in words: `"int"`, or `"int" at offset 4 of "point"`.
    pub fn describe(self, module: &Module) -> String {
        let name = |descriptor| {
            let name = module.node(descriptor).operands.first().and_then(|name| name.as_string());
            name.map_or("?".into(), |name| module.symbols.text(name))
        };
        if self.base == self.access {
            return format!("\"{}\"", name(self.access));
        }
        format!("\"{}\" at offset {} of \"{}\"", name(self.access), self.offset, name(self.base))
    }

    /// The types from the base type through the accessed field to the root.
    fn path(self, module: &Module) -> impl Iterator<Item = Position> + '_ {
        // After its name, a descriptor has pairs of a field's type and offset. A scalar's one "field" is its parent.
        let inner = move |&Position { descriptor, offset }: &Position| {
            let node = module.node(descriptor);
            let offset_of = |field: usize| node.int_operand(field + 1).unwrap_or(0);
            let field = (1..node.operands.len()).step_by(2).rfind(|&field| offset_of(field) <= offset)?;
            Some(Position { descriptor: child(module, descriptor, field)?, offset: offset - offset_of(field) })
        };
        std::iter::successors(Some(Position { descriptor: self.base, offset: self.offset }), inner).take(DEEPEST_TYPE)
    }
}

fn child(module: &Module, node: Metadata, index: usize) -> Option<Metadata> {
    module.node(node).operands.get(index)?.as_node()
}

/// Linked modules each bring their own copy of a descriptor, so equal names count as one type.
fn same_type(module: &Module, a: Metadata, b: Metadata) -> bool {
    let name = |descriptor| module.node(descriptor).operands.first().and_then(|name| name.as_string());
    a == b || name(a).is_some() && name(a) == name(b)
}
