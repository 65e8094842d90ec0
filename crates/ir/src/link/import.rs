//! Translates the ids of a module that is being linked into those of the result.

use cranelift_entity::{EntityRef, EntitySet};

use super::renumber::Renumbering;
use crate::{AttributeSet, Comdat, Constant, ConstantKind, Global, Metadata, Module, NodeHeader, Symbol, Type};

/// Each table is indexed by the source's ids.
pub(super) struct Import {
    pub symbols: Vec<Symbol>,
    pub types: Vec<Type>,
    pub globals: Vec<Option<Global>>,
    pub comdats: Vec<Comdat>,
    constants: Vec<Constant>,
    attribute_sets: Vec<AttributeSet>,
    first_node: usize,
}

impl Import {
    /// Imports the strings. The types, comdats and globals must be filled in next, and then [`Import::tables`] run.
    pub fn new(linked: &mut Module, source: &Module) -> Self {
        Self {
            symbols: (0..source.symbols.count())
                .map(|index| linked.symbols.intern(&source[Symbol::new(index)]))
                .collect(),
            types: Vec::new(),
            globals: vec![None; source.globals.id_count()],
            comdats: Vec::new(),
            constants: Vec::new(),
            attribute_sets: Vec::new(),
            first_node: linked.metadata.ids().len(),
        }
    }

    /// Imports the constants, attributes and metadata. `discarded` are the globals whose definitions lost.
    pub fn tables(&mut self, linked: &mut Module, source: &Module, discarded: &EntitySet<Global>) {
        for (_, data) in source.constants.iter() {
            let is_lost =
                matches!(data.kind, ConstantKind::BlockAddress { function, .. } if discarded.contains(function));
            let kind = self.constant_kind(data.kind.clone()).filter(|_| !is_lost).unwrap_or(ConstantKind::Poison);
            self.constants.push(linked.constants.intern(self.ty(data.ty), kind));
        }
        for (_, attributes) in source.attribute_sets() {
            let set = linked.attribute_set(attributes.iter().map(|attribute| self.attribute(attribute)));
            self.attribute_sets.push(set);
        }
        for node in source.metadata.ids().map(|id| source.node(id)) {
            let header = NodeHeader { kind: node.kind, distinct: node.distinct, location: node.location };
            let fields = node.names.iter().zip(node.operands);
            linked.metadata.add(header, fields.map(|(&name, &value)| (self.symbol(name), self.metadata_value(value))));
        }
    }
}

impl Renumbering for Import {
    fn symbol(&self, symbol: Symbol) -> Symbol {
        self.symbols[symbol.index()]
    }

    fn ty(&self, ty: Type) -> Type {
        self.types[ty.index()]
    }

    fn constant(&self, constant: Constant) -> Constant {
        self.constants[constant.index()]
    }

    fn node(&self, node: Metadata) -> Metadata {
        Metadata::new(self.first_node + node.index())
    }

    fn attribute_set(&self, set: AttributeSet) -> AttributeSet {
        self.attribute_sets[set.index()]
    }

    fn comdat(&self, comdat: Comdat) -> Comdat {
        self.comdats[comdat.index()]
    }

    fn global(&self, global: Global) -> Option<Global> {
        self.globals[global.index()]
    }
}
