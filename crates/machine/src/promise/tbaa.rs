//! Type-based aliasing (LangRef, "'tbaa' Metadata"): a load may not see a store whose tag cannot alias its own.
//!
//! A store may give memory a new type, as C allows for allocated storage, and an untagged one clears it.

use llvet_ir::{Metadata, Module, Node};
use llvet_semantics::{Rule, Stop};
use rustc_hash::FxHashMap;

use crate::machine::{Engine, Machine};
use crate::memory::{Access, Slot, Style};
use crate::trace::{Point, Trace};

/// Bounds a walk through type descriptors, which need not be well formed.
const DEEPEST_TYPE: usize = 256;

#[derive(Clone, Copy, Debug)]
struct Stored {
    tag: Metadata,
    at: Point,
    serial: u64,
}

#[derive(Debug, Default)]
pub(crate) struct StoredTypes {
    by_word: FxHashMap<u64, [Option<Stored>; 8]>,
    may_alias: FxHashMap<(Metadata, Metadata), bool>,
}

/// An access tag: a scalar type at an offset in a base type.
struct Tag<'a> {
    base: Node<'a>,
    access: Node<'a>,
    offset: u64,
}

fn child<'a>(module: &'a Module, node: &Node<'_>, index: usize) -> Option<Node<'a>> {
    Some(module.node(node.operands.get(index)?.as_node()?))
}

fn name(module: &Module, node: &Node<'_>) -> String {
    node.operands
        .first()
        .and_then(|name| name.as_string())
        .map_or("?".into(), |name| module.symbols.text(name))
        .into_owned()
}

/// Linked modules each bring their own copy of a descriptor, so equal names count as one type.
fn same_type(a: &Node<'_>, b: &Node<'_>) -> bool {
    a.id == b.id
        || a.operands.first().is_some_and(|name| name.as_string().is_some() && b.operands.first() == Some(name))
}

impl<'a> Tag<'a> {
    /// `None` for the newer format with sizes, and for anything malformed.
    fn read(module: &'a Module, id: Metadata) -> Option<Self> {
        let node = module.node(id);
        let Some(base) = child(module, &node, 0) else {
            return Some(Self { base: module.node(id), access: node, offset: 0 });
        };
        let tag = Self { base, access: child(module, &node, 1)?, offset: node.int_operand(2)? };
        tag.access.operands.first()?.as_string().map(|_| tag)
    }

    /// The descriptors from the base type through the accessed field to the root, each with the offset in it.
    fn path(&self, module: &'a Module) -> impl Iterator<Item = (Node<'a>, u64)> + use<'a> {
        let inner = move |(node, offset): &(Node<'a>, u64)| {
            let offset_of = |index: usize| node.int_operand(index + 1).unwrap_or(0);
            let field = (1..node.operands.len()).step_by(2).rfind(|&index| offset_of(index) <= *offset)?;
            Some((child(module, node, field)?, offset - offset_of(field)))
        };
        std::iter::successors(Some((module.node(self.base.id), self.offset)), inner).take(DEEPEST_TYPE)
    }
}

fn may_alias(module: &Module, a: Metadata, b: Metadata) -> bool {
    let (Some(a), Some(b)) = (Tag::read(module, a), Tag::read(module, b)) else { return true };
    let reaches = |from: &Tag<'_>, to: &Tag<'_>| {
        from.path(module).any(|(node, offset)| same_type(&node, &to.base) && offset == to.offset)
    };
    let same_root = a.path(module).last().zip(b.path(module).last()).is_some_and(|(a, b)| same_type(&a.0, &b.0));
    !same_root || reaches(&a, &b) || reaches(&b, &a)
}

fn describe(module: &Module, id: Metadata) -> String {
    match Tag::read(module, id) {
        Some(tag) if tag.base.id == tag.access.id => format!("\"{}\"", name(module, &tag.access)),
        Some(tag) => {
            format!("\"{}\" at offset {} of \"{}\"", name(module, &tag.access), tag.offset, name(module, &tag.base))
        }
        None => "?".to_owned(),
    }
}

impl<E: Engine> Machine<'_, E> {
    pub(super) fn check_tbaa(&mut self, access: Access, slot: Slot) -> Result<(), Stop> {
        let module = self.module;
        let instruction = self.instruction().filter(|_| access.style != Style::Bulk);
        let tag = instruction
            .and_then(|(function, inst)| module.attachment(&function[inst].attachments, "tbaa"))
            .map(|tag| tag.id);
        let (serial, at, types) = (self.objects[slot].serial, self.point(), &mut self.stored_types);
        let mut conflict = None;
        for address in access.addresses() {
            let (word, byte) = (address / 8, address as usize % 8);
            match (tag, access.writes(), types.by_word.get_mut(&word)) {
                (Some(tag), true, _) => types.by_word.entry(word).or_default()[byte] = Some(Stored { tag, at, serial }),
                (None, true, Some(stored)) => stored[byte] = None,
                (Some(tag), false, Some(stored)) => {
                    conflict = conflict.or(stored[byte].filter(|stored| stored.serial == serial).filter(|stored| {
                        !*types.may_alias.entry((tag, stored.tag)).or_insert_with(|| may_alias(module, tag, stored.tag))
                    }));
                }
                _ => {}
            }
        }
        let Some((tag, stored)) = tag.zip(conflict) else { return Ok(()) };
        let (action, ours, theirs) =
            (self.describe_access(access, slot), describe(module, tag), describe(module, stored.tag));
        let remarks = vec![self.remark(Trace::at(stored.at), format!("{theirs} is promised by this store"))];
        self.breach_unless_speculated(
            access,
            Rule::Tbaa,
            format!("{action} as {ours} sees a store of {theirs}"),
            remarks,
        )
    }
}
