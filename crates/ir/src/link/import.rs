//! Translates the ids of a module that is being linked into those of the result.

use cranelift_entity::{EntityRef, EntitySet};

use crate::{
    Attachments, Attribute, AttributeList, AttributeSet, Comdat, Constant, ConstantKind, Function, Global, GlobalData,
    GlobalKind, InstData, InstKind, MdValue, Metadata, Module, Name, NodeHeader, Symbol, Type, Value,
};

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

    pub fn symbol(&self, symbol: Symbol) -> Symbol {
        self.symbols[symbol.index()]
    }

    pub fn name(&self, name: Name) -> Name {
        if let Name::Text(symbol) = name { Name::Text(self.symbol(symbol)) } else { name }
    }

    pub fn ty(&self, ty: Type) -> Type {
        self.types[ty.index()]
    }

    pub fn node(&self, node: Metadata) -> Metadata {
        Metadata::new(self.first_node + node.index())
    }

    pub fn constant(&self, constant: Constant) -> Constant {
        self.constants[constant.index()]
    }

    /// Imports the constants, attributes and metadata. `discarded` are the globals whose definitions lost.
    pub fn tables(&mut self, linked: &mut Module, source: &Module, discarded: &EntitySet<Global>) {
        for (_, data) in source.constants.iter() {
            let kind = self.constant_kind(data.kind.clone(), discarded).unwrap_or(ConstantKind::Poison);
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

    /// `None` for the address of something that is not in the result.
    fn constant_kind(&self, mut kind: ConstantKind, discarded: &EntitySet<Global>) -> Option<ConstantKind> {
        kind.for_each_operand_mut(|operand| *operand = self.constant(*operand));
        match &mut kind {
            ConstantKind::BlockAddress { function, .. } if discarded.contains(*function) => return None,
            ConstantKind::Global(global)
            | ConstantKind::DsoLocalEquivalent(global)
            | ConstantKind::NoCfi(global)
            | ConstantKind::BlockAddress { function: global, .. } => *global = self.globals[global.index()]?,
            ConstantKind::InlineAsm(asm) => {
                (asm.text, asm.constraints) = (self.symbol(asm.text), self.symbol(asm.constraints))
            }
            ConstantKind::Gep(gep) => gep.source = self.ty(gep.source),
            _ => {}
        }
        Some(kind)
    }

    fn attribute(&self, attribute: &Attribute) -> Attribute {
        match *attribute {
            Attribute::Typed(kind, ty) => Attribute::Typed(kind, self.ty(ty)),
            Attribute::Range { lower, upper } => {
                Attribute::Range { lower: self.constant(lower), upper: self.constant(upper) }
            }
            Attribute::String { key, value } => Attribute::String { key: self.symbol(key), value: self.symbol(value) },
            _ => attribute.clone(),
        }
    }

    fn metadata_value(&self, value: MdValue) -> MdValue {
        match value {
            MdValue::Node(node) => MdValue::Node(self.node(node)),
            MdValue::String(text) => MdValue::String(self.symbol(text)),
            MdValue::Words(words) => MdValue::Words(self.symbol(words)),
            MdValue::Constant(constant) => MdValue::Constant(self.constant(constant)),
            _ => value,
        }
    }

    fn update_value(&self, value: &mut Value) {
        match value {
            Value::Constant(constant) => *constant = self.constant(*constant),
            Value::Metadata(node) => *node = self.node(*node),
            Value::Inst(_) | Value::Param(_) => {}
        }
    }

    fn update_attachments(&self, attachments: &mut Attachments) {
        attachments.0.iter_mut().for_each(|entry| *entry = (self.symbol(entry.0), self.node(entry.1)));
    }

    fn update_attributes(&self, list: &mut AttributeList) {
        let sets = list.params.iter_mut().chain([&mut list.function, &mut list.result]);
        sets.for_each(|set| *set = self.attribute_sets[set.index()]);
    }

    /// Translates everything in `data` but its name.
    pub fn update_global(&self, data: &mut GlobalData) {
        let symbol = |symbol| self.symbol(symbol);
        (data.section, data.partition) = (data.section.map(symbol), data.partition.map(symbol));
        data.comdat = data.comdat.map(|comdat| self.comdats[comdat.index()]);
        self.update_attachments(&mut data.attachments);
        match &mut data.kind {
            GlobalKind::Variable(variable) => {
                variable.ty = self.ty(variable.ty);
                variable.initializer = variable.initializer.map(|value| self.constant(value));
                variable.code_model = variable.code_model.map(symbol);
                variable.attributes = self.attribute_sets[variable.attributes.index()];
            }
            GlobalKind::Alias { ty, aliasee: target } | GlobalKind::IFunc { ty, resolver: target } => {
                (*ty, *target) = (self.ty(*ty), self.constant(*target));
            }
            GlobalKind::Function(function) => self.update_function(function),
        }
    }

    fn update_function(&self, function: &mut Function) {
        (function.ty, function.result) = (self.ty(function.ty), self.ty(function.result));
        function
            .params
            .iter_mut()
            .for_each(|param| (param.ty, param.name) = (self.ty(param.ty), self.name(param.name)));
        self.update_attributes(&mut function.attributes);
        function.gc = function.gc.map(|name| self.symbol(name));
        for constant in [&mut function.prefix, &mut function.prologue, &mut function.personality].into_iter().flatten()
        {
            *constant = self.constant(*constant);
        }
        function.blocks.values_mut().for_each(|block| block.name = self.name(block.name));
        function.insts.values_mut().for_each(|data| self.update_instruction(data));
    }

    fn update_instruction(&self, data: &mut InstData) {
        (data.ty, data.name) = (self.ty(data.ty), self.name(data.name));
        self.update_attachments(&mut data.attachments);
        for record in &mut data.debug_records {
            record.for_each_value_mut(|value| self.update_value(value));
            record.for_each_node_mut(|node| *node = self.node(*node));
        }
        data.kind.for_each_operand_mut(|value| self.update_value(value));
        data.kind.for_each_immediate_mut(|constant| *constant = self.constant(*constant));
        match &mut data.kind {
            InstKind::Alloca { allocated: ty, .. } | InstKind::Gep { source: ty, .. } => *ty = self.ty(*ty),
            InstKind::Load { atomic: Some(atomic), .. }
            | InstKind::Store { atomic: Some(atomic), .. }
            | InstKind::Fence { atomic }
            | InstKind::CmpXchg { atomic, .. }
            | InstKind::AtomicRmw { atomic, .. } => atomic.scope = self.symbol(atomic.scope),
            InstKind::Call { call } | InstKind::Invoke { call, .. } | InstKind::CallBr { call, .. } => {
                call.ty = self.ty(call.ty);
                self.update_attributes(&mut call.attributes);
                call.bundles.iter_mut().for_each(|bundle| bundle.tag = self.symbol(bundle.tag));
            }
            _ => {}
        }
    }
}
