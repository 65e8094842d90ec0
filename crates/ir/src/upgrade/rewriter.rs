//! Replaces an old call by the instructions that stand for it now.

use super::declare;
use super::mangling::mangle;
use crate::{
    Attachments, Call, Function, GlobalData, GlobalKind, Inst, InstData, InstKind, Module, Symbol, Type, Value,
};

/// Adds instructions just before `call`, with its place and its source position.
pub(super) struct Rewriter<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub call: Inst,
}

impl Rewriter<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.function, value)
    }

    fn data(&self, kind: InstKind, ty: Type) -> InstData {
        let (old, mut attachments) = (&self.function[self.call], Attachments::default());
        attachments.0.extend(old.attachments.iter().filter(|&(kind, _)| kind == Symbol::DBG));
        InstData { location: old.location, attachments, ..InstData::new(kind, ty) }
    }

    pub fn emit(&mut self, kind: InstKind, ty: Type) -> Value {
        self.insert(self.data(kind, ty))
    }

    /// The debug records of the call go before whatever is added first.
    pub fn insert(&mut self, data: InstData) -> Value {
        let debug_records = std::mem::take(&mut self.function[self.call].debug_records);
        self.function.insert_before(self.call, InstData { debug_records, ..data }).into()
    }

    /// A call of `llvm.{stem}`, which is overloaded on its result.
    pub fn intrinsic(&mut self, stem: &str, result: Type, args: Vec<Value>) -> InstKind {
        let mut name = format!("llvm.{stem}.").into_bytes();
        mangle(self.module, result, &mut name);
        let types: Vec<Type> = args.iter().map(|&arg| self.type_of(arg)).collect();
        let ty = self.module.types.function(result, &types, false);
        let kind = GlobalKind::Function(Box::new(Function::new(&self.module.types, ty)));
        let name = crate::Name::Text(self.module.symbols.intern(name));
        let callee = declare(self.module, GlobalData::new(name, kind));
        InstKind::Call { call: Box::new(Call::new(ty, self.module.address_of(callee).into(), args)) }
    }

    /// Puts `kind` in the place of the call. It takes over the name, and so the uses.
    pub fn finish(self, kind: InstKind) {
        let data = self.data(kind, self.function[self.call].ty);
        let old = &mut self.function[self.call];
        *old = InstData { name: old.name, debug_records: std::mem::take(&mut old.debug_records), ..data };
    }
}
