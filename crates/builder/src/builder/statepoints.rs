//! Statepoints: calls during which a collector may move objects.

use llvet_ir::{
    self as ir, Attribute, AttributeKind, Bundle, Call, FloatKind, GlobalData, GlobalKind, InstKind, TypeData,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::types::DEEPEST;
use crate::misuse::{BAD_NAME, NOT_APPLICABLE, OUT_OF_RANGE, WRONG_TYPE};
use crate::{Callee, Diagnostic, Type, Value};

/// Where a statepoint has its callee.
const CALLEE: usize = 2;
/// Where the callee's own arguments start.
pub(super) const FIRST_ARGUMENT: usize = 5;

/// What `call` calls, and as which type, if it is a statepoint.
pub(super) fn wrapped_callee(module: &ir::Module, call: &Call) -> Option<(ir::Value, ir::Type)> {
    let ty = module[call.attributes.param(CALLEE)].type_of(AttributeKind::ElementType)?;
    let is_statepoint =
        module.global_name(module.as_global(call.callee)?).starts_with("llvm.experimental.gc.statepoint");
    is_statepoint.then_some((*call.args.get(CALLEE)?, ty))
}

impl Builder {
    /// A call during which a collector may move objects. It gives the result, and what the `live` values are afterwards.
    ///
    /// List every value that is used after the call, and from then on use only what comes back, in phis too. That is in
    /// the same order: each [`Type::GC_PTR`] that is not a constant is relocated, once however often it is listed, and
    /// other values are unchanged. The function needs [`set_gc`](Self::set_gc).
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Linkage, Signature, Type, Value};
    ///
    /// let mut b = Builder::new();
    /// let allocate = b.function("allocate", &Signature::new(Type::GC_PTR, &[Type::I64]), Linkage::External)?;
    /// let wrap = b.function("wrap", &Signature::new(Type::GC_PTR, &[Type::GC_PTR]), Linkage::External)?;
    /// b.set_gc(wrap, "statepoint-example")?;
    /// let entry = b.block(wrap, "entry")?;
    /// b.switch_to(entry)?;
    /// let contents = b.params(wrap)?[0];
    /// let (cell, live) = b.statepoint(allocate, &[Value::int(Type::I64, 8)], &[contents])?;
    /// b.store(live[0], cell)?;
    /// b.ret(cell)?;
    /// assert!(b.finish()?.to_string().contains(r#"[ "gc-live"(ptr addrspace(1) %0) ]"#));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn statepoint(
        &mut self,
        callee: impl Into<Callee>,
        args: &[Value],
        live: &[Value],
    ) -> Result<(Value, Vec<Value>), Diagnostic> {
        let (wrapped, caller) = (self.checked_call(callee.into(), args)?, self.open_block()?.function);
        let &ir::FunctionType { result, variadic, .. } = self.call_type(&wrapped);
        require!(self, self.depth(result) <= DEEPEST, OUT_OF_RANGE, "types nest more than {DEEPEST} deep");
        require!(self, self.body(caller).gc.is_some(), NOT_APPLICABLE, "a statepoint's function needs `set_gc`");
        let is_allowed = !variadic || result == ir::Type::VOID;
        require!(self, is_allowed, NOT_APPLICABLE, "a statepoint's variadic callee must return void");
        let (mut roots, mut positions) = (Vec::new(), FxHashMap::default());
        for &value in live {
            let (operand, ty) = self.operand(value)?;
            if value.ty == Type::GC_PTR && !value.is_constant() {
                positions.entry(value).or_insert_with(|| {
                    roots.push(operand);
                    roots.len() - 1
                });
            } else if !value.is_constant() && self.holds_gc_pointer(ty) {
                let message =
                    format!("the pointers in a live {} cannot be relocated; list each by itself", self.show(ty));
                return Err(self.misuse(WRONG_TYPE, message));
            }
        }

        let gc_pointer = self.value_type(Type::GC_PTR)?;
        let (int, token) = (ir::Type::I32, ir::Type::TOKEN);
        let header = [ir::Type::I64, int, ir::Type::PTR, int, int];
        let mut statepoint = self.intrinsic("statepoint.p0", token, &header, true)?;
        let projection = (result != ir::Type::VOID)
            .then(|| self.intrinsic(&format!("result.{}", self.mangled(result)), result, &[token], false))
            .transpose()?;
        let relocation = (!roots.is_empty())
            .then(|| self.intrinsic("relocate.p1", gc_pointer, &[token, int, int], false))
            .transpose()?;

        let (id, zero, count) = (self.module.int(ir::Type::I64, 0).into(), self.index(0), self.index(args.len()));
        statepoint.args = [&[id, zero, wrapped.callee, count, zero][..], &wrapped.args, &[zero, zero]].concat();
        statepoint.convention = wrapped.convention;
        let callee_type = self.module.attribute_set([Attribute::Typed(AttributeKind::ElementType, wrapped.ty)]);
        statepoint.attributes.set_param(CALLEE, callee_type);
        for (index, &set) in wrapped.attributes.params.iter().enumerate() {
            statepoint.attributes.set_param(FIRST_ARGUMENT + index, set);
        }
        statepoint.bundles = wrapped.bundles;
        let (tag, root_count) = (self.module.symbols.intern("gc-live"), roots.len());
        statepoint.bundles.extend((root_count > 0).then_some(Bundle { tag, args: roots }));
        let token = self.append(InstKind::Call { call: Box::new(statepoint) }, token)?.into();

        let result = match projection {
            Some(call) => self.emit_call(Call { args: vec![token], ..call })?,
            None => self.local(caller, token, result),
        };
        let mut relocated = Vec::new();
        for (position, call) in std::iter::repeat_n(relocation, root_count).flatten().enumerate() {
            let index = self.index(position);
            relocated.push(self.emit_call(Call { args: vec![token, index, index], ..call })?);
        }
        Ok((result, live.iter().map(|value| positions.get(value).map_or(*value, |&at| relocated[at])).collect()))
    }

    fn index(&mut self, number: usize) -> ir::Value {
        self.module.int(ir::Type::I32, number as i128).into()
    }

    fn holds_gc_pointer(&self, ty: ir::Type) -> bool {
        let (types, mut pending, mut seen) = (&self.module.types, vec![ty], FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if types.address_space(ty) == Some(1) {
                return true;
            }
            pending.extend(types.parts(ty).iter().filter(|&&part| seen.insert(part)));
        }
        false
    }

    /// A call, with no arguments yet, of `llvm.experimental.gc.NAME`, which is declared at its first use.
    fn intrinsic(
        &mut self,
        name: &str,
        result: ir::Type,
        params: &[ir::Type],
        variadic: bool,
    ) -> Result<Call, Diagnostic> {
        let (name, ty) = (format!("llvm.experimental.gc.{name}"), self.module.types.function(result, params, variadic));
        let global = self.module.find_global(&name).unwrap_or_else(|| {
            let kind = GlobalKind::Function(Box::new(ir::Function::new(&self.module.types, ty)));
            let data = GlobalData::new(self.module.name(&name), kind);
            self.module.globals.add(data)
        });
        require!(self, self.module[global].value_type() == ty, BAD_NAME, "the name @{name} is taken");
        Ok(Call::new(ty, self.module.address_of(global).into(), Vec::new()))
    }

    /// How the name of an overloaded intrinsic spells a type.
    fn mangled(&self, ty: ir::Type) -> String {
        let parts = || self.module.types.parts(ty).iter().map(|&part| self.mangled(part)).collect::<String>();
        match self.module[ty] {
            TypeData::Int(bits) => format!("i{bits}"),
            TypeData::Pointer(space) => format!("p{space}"),
            TypeData::Float(FloatKind::BFloat) => "bf16".to_owned(),
            TypeData::Float(FloatKind::PpcFp128) => "ppcf128".to_owned(),
            TypeData::Float(kind) => format!("f{}", kind.bits()),
            TypeData::Vector { lanes, scalable, .. } => {
                format!("{}v{lanes}{}", if scalable { "nx" } else { "" }, parts())
            }
            TypeData::Array { length, .. } => format!("a{length}{}", parts()),
            TypeData::Struct(ref data) if data.name == ir::Name::None => format!("sl_{}s", parts()),
            TypeData::Struct(ref data) => format!("s_{}s", self.module.name_text(data.name)),
            _ => self.show(ty),
        }
    }
}
