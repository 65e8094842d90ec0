//! C's types as the debug info has them.

use std::ops::Deref;

use llvet_ir::{Attachments, EntitySet, MdValue, Module, Node, NodeKind};

use super::{CType, DEEPEST_TYPE, Prototype, Shape, Tagged, qualifier_named};

/// A node of the debug info.
#[derive(Clone, Copy)]
pub(super) struct Entry<'m> {
    module: &'m Module,
    node: Node<'m>,
}

impl<'m> Deref for Entry<'m> {
    type Target = Node<'m>;

    fn deref(&self) -> &Node<'m> {
        &self.node
    }
}

impl<'m> Entry<'m> {
    pub fn attached(module: &'m Module, attachments: &Attachments) -> Option<Self> {
        Some(Self { module, node: module.attachment(attachments, "dbg")? })
    }

    fn at(self, value: MdValue) -> Option<Self> {
        Some(Self { node: self.module.node(value.as_node()?), ..self })
    }

    fn part(self, field: &str) -> Option<Self> {
        self.at(self.field(field)?)
    }

    /// The members of the list in a field. A `null` among them is `None`.
    fn list(self, field: &str) -> Option<Vec<Option<Self>>> {
        Some(self.part(field)?.operands.iter().map(|&value| self.at(value)).collect())
    }

    fn has_flag(self, flag: &str) -> bool {
        self.text("flags").is_some_and(|flags| flags.contains(flag))
    }

    /// What stands between `DW_TAG_` and `_type`.
    fn tag(self) -> String {
        self.text("tag").unwrap_or_default().trim_start_matches("DW_TAG_").trim_end_matches("_type").to_owned()
    }
}

/// The type of a function's definition.
pub(super) fn function_type(subprogram: Entry<'_>) -> Shape {
    let Shape::Function(result, prototype) = subprogram.part("type").map_or(Shape::Unknown, |it| signature(it, 0))
    else {
        return Shape::Unknown;
    };
    if subprogram.has_flag("DIFlagPrototyped") {
        return Shape::Function(result, prototype);
    }
    // A definition in the old style takes its parameters promoted, and `f()` takes none.
    let parameters = prototype.iter().flat_map(|it| &it.parameters).map(|it| it.shape.promoted().into()).collect();
    Shape::Function(result, Some(Prototype { parameters, is_variadic: false }))
}

/// An absent type is `void`.
fn convert(ty: Option<Entry<'_>>, depth: u32) -> CType {
    let Some(ty) = ty else { return Shape::Basic("void").into() };
    let (tag, base) = (ty.tag(), || convert(ty.part("baseType"), depth + 1));
    let shape = match (ty.kind, tag.as_str()) {
        _ if depth > DEEPEST_TYPE => Shape::Unknown,
        (NodeKind::BasicType, _) => Shape::basic(&ty.text("name").unwrap_or_default()),
        (NodeKind::SubroutineType, _) => signature(ty, depth),
        (_, "typedef") => return base(),
        (_, "pointer") => Shape::Pointer(Box::new(base())),
        (_, "array") if !ty.has_flag("DIFlagVector") => {
            let lengths = ty.list("elements").unwrap_or_default().into_iter().map(|range| range?.number("count"));
            return lengths.rev().fold(base(), |element, length| Shape::Array(Box::new(element), length).into());
        }
        (_, "structure" | "class") => tagged("struct", ty, None),
        (_, "union") => tagged("union", ty, None),
        (_, "enumeration") => tagged("enum", ty, ty.part("baseType").map(|_| base().shape)),
        (_, tag) => match qualifier_named(tag) {
            Some(qualifier) => return base().qualified(qualifier),
            None => Shape::Unknown,
        },
    };
    shape.into()
}

fn signature(ty: Entry<'_>, depth: u32) -> Shape {
    let types = ty.list("types").unwrap_or_default();
    let Some((&result, parameters)) = types.split_first() else { return Shape::Unknown };
    // A last `null` stands for `...`, and alone for the lack of a prototype.
    let prototype = (!matches!(parameters, [None])).then(|| Prototype {
        parameters: parameters.iter().flatten().map(|&it| convert(Some(it), depth + 1)).collect(),
        is_variadic: matches!(parameters, [.., None]),
    });
    Shape::Function(Box::new(convert(result, depth + 1)), prototype)
}

fn tagged(keyword: &'static str, ty: Entry<'_>, underlying: Option<Shape>) -> Shape {
    let name = |entry: Entry<'_>| entry.text("name").map(String::from);
    let mut members: Option<Vec<_>> = ty.list("elements").map(|all| {
        let is_member = |entry: &Entry<'_>| entry.kind == NodeKind::Enumerator || entry.tag() == "member";
        all.into_iter().flatten().filter(is_member).filter_map(name).collect()
    });
    members.iter_mut().for_each(|names| names.sort());
    let underlying = if let Some(Shape::Basic(name)) = underlying { Some(name) } else { None };
    Shape::Tagged(Tagged { keyword, tag: name(ty), members, underlying })
}

/// The named types that the functions and the variables of one source file mention.
pub(super) struct Unit<'m>(Vec<Entry<'m>>);

impl<'m> Unit<'m> {
    /// That of the file which has `subprogram`. A unit need not list its types, so they are sought from its globals.
    pub fn of(module: &'m Module, subprogram: Option<Entry<'m>>) -> Self {
        let Some(unit) = subprogram.and_then(|it| it.part("unit")) else { return Self(Vec::new()) };
        let is_of_unit = |entry: &Entry<'_>| {
            let owner = entry.part("unit").or_else(|| entry.part("var")?.part("scope"));
            owner.is_some_and(|owner| owner.id == unit.id)
        };
        let globals = module.globals.iter().filter_map(|(_, data)| Entry::attached(module, &data.attachments));
        let mut pending: Vec<_> = globals.filter(is_of_unit).collect();
        let (mut seen, mut named) = (EntitySet::new(), Vec::new());
        while let Some(entry) = pending.pop() {
            if seen.insert(entry.id) {
                pending.extend(entry.operands.iter().filter_map(|&value| entry.at(value)));
                let is_type = entry.kind == NodeKind::CompositeType || entry.tag() == "typedef";
                named.extend((is_type && entry.field("name").is_some()).then_some(entry));
            }
        }
        Self(named)
    }

    /// The struct, union or enumeration that `name` stands for, if it has the same meaning wherever the file uses it.
    pub fn find(&self, name: &str, is_tag: bool) -> Option<Tagged> {
        let is_meant = |entry: &&Entry<'_>| {
            entry.text("name").is_some_and(|it| it == name) && is_tag == (entry.kind == NodeKind::CompositeType)
        };
        let mut meanings = self.0.iter().filter(is_meant).map(|&entry| convert(Some(entry), 0).shape);
        match meanings.next()? {
            Shape::Tagged(first) if meanings.all(|other| matches!(other, Shape::Tagged(it) if it == first)) => {
                Some(first)
            }
            _ => None,
        }
    }
}
