//! Rewrites what one module holds in the ids of another. Linking, extracting and comparing differ only in how they
//! find those.

use crate::{
    Attachments, Attribute, AttributeList, AttributeSet, Comdat, Constant, ConstantKind, Function, Global, GlobalData,
    GlobalKind, InstData, InstKind, MdValue, Metadata, Module, Name, Symbol, Type, TypeData, Value,
};

/// Gives the new id for each old one.
pub(super) trait Renumbering {
    fn symbol(&self, symbol: Symbol) -> Symbol;
    fn ty(&self, ty: Type) -> Type;
    fn constant(&self, constant: Constant) -> Constant;
    fn node(&self, node: Metadata) -> Metadata;
    fn attribute_set(&self, set: AttributeSet) -> AttributeSet;
    fn comdat(&self, comdat: Comdat) -> Comdat;
    /// `None` if it is not in the result.
    fn global(&self, global: Global) -> Option<Global>;

    fn name(&self, name: Name) -> Name {
        if let Name::Text(symbol) = name { Name::Text(self.symbol(symbol)) } else { name }
    }

    /// `None` for the address of something that is not in the result.
    fn constant_kind(&self, mut kind: ConstantKind) -> Option<ConstantKind> {
        kind.for_each_operand_mut(|operand| *operand = self.constant(*operand));
        match &mut kind {
            ConstantKind::Global(global)
            | ConstantKind::DsoLocalEquivalent(global)
            | ConstantKind::NoCfi(global)
            | ConstantKind::BlockAddress { function: global, .. } => *global = self.global(*global)?,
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
        sets.for_each(|set| *set = self.attribute_set(*set));
    }

    /// Translates everything in `data` but its name.
    fn update_global(&self, data: &mut GlobalData) {
        let symbol = |symbol| self.symbol(symbol);
        (data.section, data.partition) = (data.section.map(symbol), data.partition.map(symbol));
        data.comdat = data.comdat.map(|comdat| self.comdat(comdat));
        self.update_attachments(&mut data.attachments);
        match &mut data.kind {
            GlobalKind::Variable(variable) => {
                variable.ty = self.ty(variable.ty);
                variable.initializer = variable.initializer.map(|value| self.constant(value));
                variable.code_model = variable.code_model.map(symbol);
                variable.attributes = self.attribute_set(variable.attributes);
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

/// Calls `add` on `root` and on all its parts that are not known, parts first. Chains may be too long for recursion.
pub(super) fn parts_first<T: Copy>(
    root: T,
    is_known: impl Fn(T) -> bool,
    parts: impl Fn(T) -> Vec<T>,
    add: impl Fn(T),
) {
    if is_known(root) {
        return;
    }
    let mut work = vec![(root, false)];
    while let Some((item, has_its_parts)) = work.pop() {
        if is_known(item) {
            continue;
        }
        if has_its_parts {
            add(item);
        } else {
            work.push((item, true));
            work.extend(parts(item).into_iter().map(|part| (part, false)));
        }
    }
}

pub(super) fn type_parts(module: &Module, whole: Type) -> Vec<Type> {
    module.types.mentioned(whole).collect()
}

pub(super) fn constant_parts(module: &Module, whole: Constant) -> Vec<Constant> {
    let mut parts = Vec::new();
    module[whole].kind.for_each_operand(|part| parts.push(part));
    parts
}

/// Replaces the parts of a type, and its name.
pub(super) fn update_type(data: &mut TypeData, mut ty: impl FnMut(Type) -> Type, symbol: impl Fn(Symbol) -> Symbol) {
    let mut part = |part: &mut Type| *part = ty(*part);
    match data {
        TypeData::Vector { element, .. } | TypeData::Array { element, .. } => part(element),
        TypeData::Struct(data) => {
            data.fields.iter_mut().for_each(part);
            if let Name::Text(name) = &mut data.name {
                *name = symbol(*name);
            }
        }
        TypeData::Function(data) => data.params.iter_mut().chain([&mut data.result]).for_each(part),
        TypeData::Target(data) => {
            data.name = symbol(data.name);
            data.types.iter_mut().for_each(part);
        }
        _ => {}
    }
}
