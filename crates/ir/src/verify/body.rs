//! A function with its module: the questions that checks ask of operands, and names for messages.

use crate::{
    AttributeKind, Block, Call, Constant, ConstantKind, Function, Global, GlobalKind, Inst, InstKind, Module, Name,
    Type, Value,
};

/// How many casts and offsets are looked through. Unreachable code may hold a cycle of them.
const MAX_STRIPPED: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct BodyContext<'m> {
    pub module: &'m Module,
    pub function: &'m Function,
}

impl<'m> BodyContext<'m> {
    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    /// The instruction that defines `value`.
    pub fn definition(self, value: Value) -> Option<&'m InstKind> {
        Some(&self.function[value.as_inst()?].kind)
    }

    pub fn constant(self, value: Value) -> Option<&'m ConstantKind> {
        Some(&self.module[value.as_constant()?].kind)
    }

    /// The bits of an integer literal.
    pub fn literal(self, value: Value) -> Option<u64> {
        self.module.as_u64(value.as_constant()?)
    }

    /// The name of the function that `call` names directly, or nothing.
    pub fn callee_name(self, call: &Call) -> &'m [u8] {
        match self.module.direct_callee(call).map(|callee| self.module[callee].name) {
            Some(Name::Text(name)) => &self.module[name],
            _ => &[],
        }
    }

    /// The call that defines `value`, if its callee's name starts with `prefix`.
    pub fn call_to(self, value: Value, prefix: &str) -> Option<&'m Call> {
        self.definition(value)?.as_call().filter(|call| self.callee_name(call).starts_with(prefix.as_bytes()))
    }

    /// The operands of the first bundle tagged `tag`.
    pub fn bundle(self, call: &'m Call, tag: &str) -> Option<&'m [Value]> {
        call.bundles.iter().find(|bundle| &self.module[bundle.tag] == tag.as_bytes()).map(|bundle| &bundle.args[..])
    }

    fn callee(self, call: &Call) -> Option<&'m Function> {
        self.module.function(self.module.as_global(call.callee)?).filter(|callee| callee.ty == call.ty)
    }

    /// Whether the call or its callee has a function attribute.
    pub fn call_has(self, call: &Call, kind: AttributeKind) -> bool {
        self.module[call.attributes.function].has(kind)
            || self.callee(call).is_some_and(|callee| self.module[callee.attributes.function].has(kind))
    }

    /// Whether the call or its callee has an attribute on parameter `index`.
    pub fn argument_has(self, call: &Call, index: usize, kind: AttributeKind) -> bool {
        self.module[call.attributes.param(index)].has(kind)
            || self.callee(call).is_some_and(|callee| self.module[callee.attributes.param(index)].has(kind))
    }

    /// The pointer that `value` is a cast of, or an offset of zero from.
    pub fn strip_casts(self, mut value: Value) -> Value {
        for _ in 0..MAX_STRIPPED {
            value = match self.definition(value) {
                Some(&InstKind::Cast { value, .. }) if self.module.types.address_space(self.ty(value)).is_some() => {
                    value
                }
                Some(InstKind::Gep { base, indices, .. }) if indices.iter().all(|&i| self.literal(i) == Some(0)) => {
                    *base
                }
                _ => return value.as_constant().map_or(value, |constant| strip_casts(self.module, constant).into()),
            };
        }
        value
    }

    /// Whether `value` is an `alloca`, casts aside.
    pub fn is_alloca(self, value: Value) -> bool {
        matches!(self.definition(self.strip_casts(value)), Some(InstKind::Alloca { .. }))
    }

    /// The exception pad that starts `block`.
    pub fn pad(self, block: Block) -> Option<Inst> {
        self.function.first_non_phi(block).filter(|&inst| self.function[inst].kind.is_pad())
    }

    pub fn show_type(self, ty: Type) -> String {
        show_type(self.module, ty)
    }

    pub fn show_inst(self, inst: Inst) -> String {
        match self.function[inst].name {
            Name::None => inst.to_string(),
            name => format!("`{}`", self.module.display_name('%', name)),
        }
    }

    pub fn show_block(self, block: Block) -> String {
        match self.function[block].name {
            Name::None => block.to_string(),
            name => format!("`{}`", self.module.display_name('%', name)),
        }
    }
}

/// The pointer that `constant` is a cast of, or an offset of zero from.
pub(super) fn strip_casts(module: &Module, mut constant: Constant) -> Constant {
    loop {
        constant = match &module[constant].kind {
            ConstantKind::Cast { value, .. } if module.types.address_space(module[*value].ty).is_some() => *value,
            ConstantKind::Gep(gep) if gep.indices.iter().all(|&index| module.is_zero(index)) => gep.base,
            _ => return constant,
        };
    }
}

/// The function that `constant` is, through casts and aliases.
pub(super) fn resolve_function(module: &Module, mut constant: Constant) -> Option<Global> {
    for _ in 0..MAX_STRIPPED {
        let global = module.as_global(strip_casts(module, constant).into())?;
        match module[global].kind {
            GlobalKind::Alias { aliasee, .. } => constant = aliasee,
            _ => return module.function(global).map(|_| global),
        }
    }
    None
}

pub(crate) fn show_type(module: &Module, ty: Type) -> String {
    format!("`{}`", module.display_type(ty))
}

pub(crate) fn show_global(module: &Module, global: Global) -> String {
    format!("`{}`", module.display_global(global))
}
