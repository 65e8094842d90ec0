//! Copies the part of a module that some globals need, in time that follows the size of that part.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::renumber::{Renumbering, constant_parts, parts_first, type_parts, update_type};
use crate::{
    AttributeSet, Comdat, ComdatData, Constant, Global, GlobalData, GlobalKind, MdValue, Metadata, Module, Name,
    NamedMetadata, NodeHeader, NodeKind, Symbol, Type, TypeData, Variable,
};

/// A module with `roots` and all that they refer to, in the order of the original, which should have been verified.
///
/// It has the original's target and assembly, and no named metadata. A compile unit of its debug info lists nothing.
pub fn extract(source: &Module, roots: impl IntoIterator<Item = Global>) -> Module {
    extract_with(source, roots, &[])
}

/// The same, with these of its named metadata.
pub(super) fn extract_with(
    source: &Module,
    roots: impl IntoIterator<Item = Global>,
    lists: &[NamedMetadata],
) -> Module {
    let extraction = Extraction { source, state: RefCell::default() };
    roots.into_iter().for_each(|root| _ = extraction.global(root));
    let copy_list = |list: &NamedMetadata| NamedMetadata {
        name: extraction.symbol(list.name),
        nodes: list.nodes.iter().map(|&node| extraction.node(node)).collect(),
        location: list.location,
    };
    let named_metadata = lists.iter().map(copy_list).collect();
    let triple = source.triple.map(|triple| extraction.symbol(triple));
    let source_filename = source.source_filename.map(|name| extraction.symbol(name));
    let assembly = source.assembly.iter().map(|&line| extraction.symbol(line)).collect();
    while extraction.fill_one() {}

    let State { mut part, globals, .. } = extraction.state.into_inner();
    let mut globals = Vec::from_iter(globals);
    globals.sort_by_key(|&(old, _)| (source[old].location.file, source[old].location.line, old));
    globals.into_iter().for_each(|(_, new)| part.globals.list(new));
    part.set_data_layout(source.data_layout_text().unwrap_or_default()).expect("the original has it");
    (part.triple, part.source_filename, part.assembly) = (triple, source_filename, assembly);
    part.named_metadata = named_metadata;
    part
}

#[derive(Default)]
struct State {
    part: Module,
    types: FxHashMap<Type, Type>,
    constants: FxHashMap<Constant, Constant>,
    comdats: FxHashMap<Comdat, Comdat>,
    /// Globals and nodes may refer to each other in circles. So each gets its id at once, and its contents later.
    globals: FxHashMap<Global, Global>,
    nodes: FxHashMap<Metadata, Metadata>,
    unfilled_globals: Vec<(Global, Global)>,
    unfilled_nodes: Vec<(Metadata, Metadata)>,
}

struct Extraction<'a> {
    source: &'a Module,
    state: RefCell<State>,
}

impl Extraction<'_> {
    /// Gives one global or node its contents, and says whether any lacked them.
    fn fill_one(&self) -> bool {
        let global = self.state.borrow_mut().unfilled_globals.pop();
        if let Some((old, new)) = global {
            let mut data = GlobalData { name: self.name(self.source[old].name), ..self.source[old].clone() };
            self.update_global(&mut data);
            self.state.borrow_mut().part[new] = data;
            return true;
        }
        let Some((old, new)) = self.state.borrow_mut().unfilled_nodes.pop() else { return false };
        let node = self.source.node(old);
        // A unit's lists would bring along every global and type.
        let is_list = |value: MdValue| value.as_node().is_some_and(|it| self.source.node(it).kind == NodeKind::Tuple);
        let fields = node.names.iter().zip(node.operands);
        let kept = fields.filter(|&(_, &value)| node.kind != NodeKind::CompileUnit || !is_list(value));
        let fields: Vec<_> = kept.map(|(&name, &value)| (self.symbol(name), self.metadata_value(value))).collect();
        let header = NodeHeader { kind: node.kind, distinct: node.distinct, location: node.location };
        self.state.borrow_mut().part.metadata.set(new, header, fields);
        true
    }

    fn copy_type(&self, ty: Type) {
        let mut data = self.source[ty].clone();
        update_type(&mut data, |part| self.ty(part), |symbol| self.symbol(symbol));
        let state = &mut *self.state.borrow_mut();
        let new = match data {
            TypeData::Struct(data) if data.name != Name::None => {
                let new = state.part.types.declare_struct(data.name);
                let body = (!data.opaque).then_some((&*data.fields, data.packed));
                state.part.types.define_struct(new, body, Default::default());
                new
            }
            data => state.part.types.intern(data),
        };
        state.types.insert(ty, new);
    }

    fn copy_constant(&self, constant: Constant) {
        let data = &self.source[constant];
        let (ty, kind) = (self.ty(data.ty), self.constant_kind(data.kind.clone()).expect("every global is to be had"));
        let state = &mut *self.state.borrow_mut();
        state.constants.insert(constant, state.part.constants.intern(ty, kind));
    }
}

impl Renumbering for Extraction<'_> {
    fn symbol(&self, symbol: Symbol) -> Symbol {
        self.state.borrow_mut().part.symbols.intern(&self.source[symbol])
    }

    fn ty(&self, ty: Type) -> Type {
        let is_known = |ty| self.state.borrow().types.contains_key(&ty);
        parts_first(ty, is_known, |whole| type_parts(self.source, whole), |ty| self.copy_type(ty));
        self.state.borrow().types[&ty]
    }

    fn constant(&self, constant: Constant) -> Constant {
        let is_known = |constant| self.state.borrow().constants.contains_key(&constant);
        parts_first(constant, is_known, |whole| constant_parts(self.source, whole), |part| self.copy_constant(part));
        self.state.borrow().constants[&constant]
    }

    fn node(&self, node: Metadata) -> Metadata {
        let State { part, nodes, unfilled_nodes, .. } = &mut *self.state.borrow_mut();
        *nodes.entry(node).or_insert_with(|| {
            let new = part.metadata.add_tuple([]);
            unfilled_nodes.push((node, new));
            new
        })
    }

    fn attribute_set(&self, set: AttributeSet) -> AttributeSet {
        let attributes: Vec<_> = self.source[set].iter().map(|attribute| self.attribute(attribute)).collect();
        self.state.borrow_mut().part.attribute_set(attributes)
    }

    fn comdat(&self, comdat: Comdat) -> Comdat {
        let data = ComdatData { name: self.symbol(self.source[comdat].name), ..self.source[comdat] };
        let State { part, comdats, .. } = &mut *self.state.borrow_mut();
        *comdats.entry(comdat).or_insert_with(|| part.comdats.push(data))
    }

    fn global(&self, global: Global) -> Option<Global> {
        let State { part, globals, unfilled_globals, .. } = &mut *self.state.borrow_mut();
        Some(*globals.entry(global).or_insert_with(|| {
            let blank = GlobalKind::Variable(Variable::new(Type::VOID, None));
            let new = part.globals.reserve(GlobalData::new(Name::None, blank));
            unfilled_globals.push((global, new));
            new
        }))
    }
}
