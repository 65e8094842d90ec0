//! Puts named structs in the order of the text, which is that of their first use, with the unnamed ones first.

use cranelift_entity::EntitySet;

use crate::{
    Attribute, AttributeList, AttributeSet, Constant, ConstantKind, Function, GlobalKind, InstKind, MdValue, Metadata,
    Module, Name, Symbol, Type, Value,
};

pub(super) fn order_by_first_use(module: &mut Module) {
    let mut walk = Walk {
        module,
        order: Vec::new(),
        types: EntitySet::new(),
        constants: EntitySet::new(),
        nodes: EntitySet::new(),
        sets: EntitySet::new(),
    };
    walk.module();
    let is_unnamed =
        |&ty: &Type| matches!(module.types.as_struct(ty), Some(data) if matches!(data.name, Name::Number(_)));
    let (unnamed, named): (Vec<Type>, Vec<Type>) = walk.order.into_iter().partition(is_unnamed);
    module.types.reorder_structs(&[&unnamed[..], &named].concat());
    unnamed.into_iter().zip(0..).for_each(|(ty, number)| module.types.rename_struct(ty, Name::Number(number)));
}

/// What has been visited.
struct Walk<'m> {
    module: &'m Module,
    order: Vec<Type>,
    types: EntitySet<Type>,
    constants: EntitySet<Constant>,
    nodes: EntitySet<Metadata>,
    sets: EntitySet<AttributeSet>,
}

impl Walk<'_> {
    fn module(&mut self) {
        let module = self.module;
        let mut globals: Vec<_> = module.globals.iter().map(|(_, data)| data).collect();
        globals.sort_by_key(|data| data.kind.rank());
        for data in globals {
            if self.order.len() == module.types.named_structs().len() {
                return;
            }
            self.ty(data.value_type());
            match &data.kind {
                GlobalKind::Function(function) => self.function(function),
                kind => kind.constants().for_each(|constant| self.constant(constant)),
            }
        }
        module.named_metadata.iter().flat_map(|named| &named.nodes).for_each(|&node| self.node(node));
        // Those that only a typed pointer led to.
        module.types.named_structs().iter().for_each(|&(ty, _)| self.ty(ty));
    }

    fn function(&mut self, function: &Function) {
        self.attributes(&function.attributes);
        [function.personality, function.prefix, function.prologue]
            .into_iter()
            .flatten()
            .for_each(|it| self.constant(it));
        for inst in function.layout.insts() {
            let data = &function[inst];
            self.ty(data.ty);
            data.kind.for_each_operand(|value| self.value(value));
            data.kind.for_each_immediate(|constant| self.constant(constant));
            if let InstKind::Gep { source: ty, .. } | InstKind::Alloca { allocated: ty, .. } = data.kind {
                self.ty(ty);
            }
            data.kind.as_call().into_iter().for_each(|call| self.attributes(&call.attributes));
            data.attachments.iter().filter(|&(kind, _)| kind != Symbol::DBG).for_each(|(_, node)| self.node(node));
            data.debug_records.iter().flat_map(|record| record.values()).for_each(|value| self.value(value));
        }
    }

    #[inline]
    fn ty(&mut self, root: Type) {
        if !self.types.insert(root) {
            return;
        }
        let mut pending = vec![root];
        while let Some(ty) = pending.pop() {
            if self.module.types.as_struct(ty).is_some_and(|data| data.name != Name::None) {
                self.order.push(ty);
            }
            let parts: Vec<Type> = self.module.types.mentioned(ty).collect();
            pending.extend(parts.into_iter().rev().filter(|&part| self.types.insert(part)));
        }
    }

    fn attributes(&mut self, list: &AttributeList) {
        for &set in [&list.function, &list.result].into_iter().chain(&list.params) {
            if self.sets.insert(set) {
                for attribute in self.module[set].iter() {
                    if let Attribute::Typed(_, ty) = *attribute {
                        self.ty(ty);
                    }
                }
            }
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        match value {
            Value::Constant(constant) => self.constant(constant),
            Value::Metadata(node) => self.node(node),
            Value::Inst(_) | Value::Param(_) => {}
        }
    }

    /// Recursion follows the nesting of constants, which reading limits.
    fn constant(&mut self, constant: Constant) {
        if self.constants.insert(constant) {
            let data = &self.module[constant];
            self.ty(data.ty);
            if let ConstantKind::Gep(gep) = &data.kind {
                self.ty(gep.source);
            }
            data.kind.for_each_operand(|operand| self.constant(operand));
        }
    }

    fn node(&mut self, root: Metadata) {
        let module = self.module;
        let mut stack = Vec::from_iter(self.nodes.insert(root).then(|| module.node(root).operands.iter()));
        while let Some(operands) = stack.last_mut() {
            match operands.next() {
                Some(&MdValue::Node(node)) if self.nodes.insert(node) => stack.push(module.node(node).operands.iter()),
                Some(&MdValue::Constant(constant)) => self.constant(constant),
                Some(_) => {}
                None => drop(stack.pop()),
            }
        }
    }
}
