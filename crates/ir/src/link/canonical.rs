//! Gives the entities of two modules common ids, so that `==` tells whether they are the same.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::renumber::{Renumbering, constant_parts, parts_first, type_parts, update_type};
use crate::{
    Attachments, Attribute, AttributeList, AttributeSet, Block, Comdat, Constant, ConstantKind, Global, InstData,
    Location, MdValue, Metadata, Module, Name, NodeKind, Symbol, Type, TypeData,
};

/// A node that lies deeper than this in others is the same as no other.
const DEEPEST_NODE: u32 = 500;

/// One module's view of the common ids. They belong to no module, and are only good for comparing.
///
/// Globals go by name, and structs by their fields. Debug information is left out. The k-th `distinct` node that one
/// view meets stands for the k-th that the other does.
pub struct Canonical<'m> {
    module: &'m Module,
    common: Rc<RefCell<Common>>,
    types: RefCell<FxHashMap<Type, Type>>,
    constants: RefCell<FxHashMap<Constant, Constant>>,
    nodes: RefCell<FxHashMap<Metadata, Visit>>,
    /// How many nodes with an identity of their own it has met.
    identities: Cell<u32>,
    depth: Cell<u32>,
}

#[derive(Default)]
struct Common {
    /// Interns symbols, types, constants and attribute sets.
    store: Module,
    globals: FxHashMap<String, Global>,
    nodes: FxHashMap<NodeKey, Metadata>,
}

#[derive(PartialEq, Eq, Hash)]
enum NodeKey {
    Debug,
    Contents {
        identity: Option<u32>,
        operands: Vec<MdValue>,
    },
    /// A node as it is seen from within itself.
    Enclosing(u32),
    TooDeep(usize),
}

#[derive(Clone, Copy)]
enum Visit {
    Open { identity: Option<u32> },
    Done(Metadata),
}

impl<'m> Canonical<'m> {
    /// A view for each of `modules`, which should have been verified.
    pub fn pair(modules: [&'m Module; 2]) -> [Self; 2] {
        let common = Rc::new(RefCell::default());
        modules.map(|module| {
            let (types, constants, nodes, identities, depth) = Default::default();
            Self { module, common: Rc::clone(&common), types, constants, nodes, identities, depth }
        })
    }

    /// The common id of a type.
    pub fn of_type(&self, ty: Type) -> Type {
        self.ty(ty)
    }

    /// The common id of a constant.
    pub fn of_constant(&self, constant: Constant) -> Constant {
        self.constant(constant)
    }

    /// The common id of a metadata node.
    pub fn of_node(&self, node: Metadata) -> Metadata {
        self.node(node)
    }

    /// The common id of a symbol.
    pub fn of_symbol(&self, symbol: Symbol) -> Symbol {
        self.symbol(symbol)
    }

    /// An attribute in common ids.
    pub fn of_attribute(&self, attribute: &Attribute) -> Attribute {
        self.attribute(attribute)
    }

    /// A list of attributes in common ids.
    pub fn of_attributes(&self, list: &AttributeList) -> AttributeList {
        let mut list = list.clone();
        self.update_attributes(&mut list);
        trim(&mut list);
        list
    }

    /// Attachments in common ids and a common order.
    pub fn of_attachments(&self, attachments: &Attachments) -> Attachments {
        let mut kept: Vec<_> = attachments.iter().filter(|&(_, node)| !self.is_debug(node)).collect();
        kept.sort_by_key(|&(kind, _)| &self.module[kind]);
        Attachments(kept.into_iter().map(|(kind, node)| (self.symbol(kind), self.node(node))).collect())
    }

    /// An instruction in common ids, without its name and place. Its local operands and its blocks keep their ids.
    pub fn of_instruction(&self, data: &InstData) -> InstData {
        let mut bare = InstData { flags: data.flags, ..InstData::new(data.kind.clone(), data.ty) };
        self.update_instruction(&mut bare);
        if let Some(call) = bare.kind.as_call_mut() {
            trim(&mut call.attributes);
        }
        InstData { attachments: self.of_attachments(&data.attachments), location: Location::default(), ..bare }
    }

    fn is_debug(&self, node: Metadata) -> bool {
        !matches!(self.module.node(node).kind, NodeKind::Tuple | NodeKind::Wrapper)
    }

    fn new_identity(&self) -> u32 {
        self.identities.replace(self.identities.get() + 1)
    }

    fn intern_node(&self, key: NodeKey) -> Metadata {
        let nodes = &mut self.common.borrow_mut().nodes;
        let next = Metadata::new(nodes.len());
        *nodes.entry(key).or_insert(next)
    }

    fn add_type(&self, ty: Type) {
        let mut data = self.module[ty].clone();
        update_type(&mut data, |part| self.ty(part), |symbol| self.symbol(symbol));
        if let TypeData::Struct(data) = &mut data
            && !data.opaque
        {
            data.name = Name::None;
        }
        let common = self.common.borrow_mut().store.types.intern(data);
        self.types.borrow_mut().insert(ty, common);
    }

    fn add_constant(&self, constant: Constant) {
        let data = &self.module[constant];
        let mut kind = data.kind.clone();
        if let ConstantKind::BlockAddress { function, block } = &mut kind {
            let mut blocks = self.module.function(*function).into_iter().flat_map(|it| it.layout.blocks());
            *block = blocks.position(|other| other == *block).map_or(*block, Block::new);
        }
        let (ty, kind) = (self.ty(data.ty), self.constant_kind(kind).expect("every global has a common id"));
        let common = self.common.borrow_mut().store.constants.intern(ty, kind);
        self.constants.borrow_mut().insert(constant, common);
    }
}

fn trim(list: &mut AttributeList) {
    while list.params.pop_if(|set| *set == AttributeSet::EMPTY).is_some() {}
}

impl Renumbering for Canonical<'_> {
    fn symbol(&self, symbol: Symbol) -> Symbol {
        self.common.borrow_mut().store.symbols.intern(&self.module[symbol])
    }

    fn ty(&self, ty: Type) -> Type {
        let is_known = |ty| self.types.borrow().contains_key(&ty);
        parts_first(ty, is_known, |whole| type_parts(self.module, whole), |ty| self.add_type(ty));
        self.types.borrow()[&ty]
    }

    fn constant(&self, constant: Constant) -> Constant {
        let is_known = |constant| self.constants.borrow().contains_key(&constant);
        parts_first(constant, is_known, |whole| constant_parts(self.module, whole), |part| self.add_constant(part));
        self.constants.borrow()[&constant]
    }

    fn node(&self, id: Metadata) -> Metadata {
        let visit = self.nodes.borrow().get(&id).copied();
        match visit {
            Some(Visit::Done(common)) => return common,
            Some(Visit::Open { identity }) => {
                let identity = identity.unwrap_or_else(|| self.new_identity());
                self.nodes.borrow_mut().insert(id, Visit::Open { identity: Some(identity) });
                return self.intern_node(NodeKey::Enclosing(identity));
            }
            None if self.is_debug(id) => return self.intern_node(NodeKey::Debug),
            None if self.depth.get() == DEEPEST_NODE => {
                let unused = self.common.borrow().nodes.len();
                return self.intern_node(NodeKey::TooDeep(unused));
            }
            None => {}
        }
        let node = self.module.node(id);
        self.nodes.borrow_mut().insert(id, Visit::Open { identity: node.distinct.then(|| self.new_identity()) });
        self.depth.set(self.depth.get() + 1);
        let operands = node.operands.iter().map(|&operand| self.metadata_value(operand)).collect();
        self.depth.set(self.depth.get() - 1);
        let Visit::Open { identity } = self.nodes.borrow()[&id] else { unreachable!("it is still being visited") };
        let common = self.intern_node(NodeKey::Contents { identity, operands });
        self.nodes.borrow_mut().insert(id, Visit::Done(common));
        common
    }

    fn attribute_set(&self, set: AttributeSet) -> AttributeSet {
        let attributes: Vec<_> = self.module[set].iter().map(|attribute| self.attribute(attribute)).collect();
        self.common.borrow_mut().store.attribute_set(attributes)
    }

    fn comdat(&self, comdat: Comdat) -> Comdat {
        Comdat::new(self.symbol(self.module[comdat].name).index())
    }

    fn global(&self, global: Global) -> Option<Global> {
        let name = match self.module[global].name {
            Name::Text(name) => format!("@{:?}", &self.module[name]),
            Name::Number(number) => number.to_string(),
            Name::None => global.index().to_string() + " unnamed",
        };
        let globals = &mut self.common.borrow_mut().globals;
        let next = Global::new(globals.len());
        Some(*globals.entry(name).or_insert(next))
    }
}
