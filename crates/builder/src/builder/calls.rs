//! Plain calls, tail calls and statepoints.

use llvet_ir::{
    self as ir, Attribute, AttributeKind, Bundle, Call, GlobalData, GlobalKind, InstKind, TailKind, TypeData,
};
use rustc_hash::FxHashMap;

use super::{BAD_NAME, Builder, NOT_APPLICABLE, WRONG_COUNT, WRONG_TYPE};
use crate::declaration::Target;
use crate::{Callee, Convention, Diagnostic, Signature, Type, Value};

impl Builder {
    /// A call whose arguments fit its callee, and the callee's signature.
    fn checked_call(&mut self, callee: Callee, args: &[Value]) -> Result<(Call, Signature), Diagnostic> {
        let (pointer, signature, name) = match callee.0 {
            Target::Indirect(pointer, signature) => (pointer, signature, "the callee".to_owned()),
            Target::Direct(function) => {
                self.require_own(function.owner, "function")?;
                let name = format!("@{}", self.module.global_name(function.global));
                (function.address(), self.signatures[&function.global].clone(), name)
            }
        };
        let (pointer, ty) =
            (self.operand_of_type(pointer, ir::Type::PTR, "the callee")?, self.function_type(&signature)?);
        let (wanted, given) = (signature.params.len(), args.len());
        let (least, plural) = (if signature.variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
        let fits = given == wanted || signature.variadic && given > wanted;
        require!(self, fits, WRONG_COUNT, "{name} takes {least}{wanted} argument{plural}, not {given}");
        let mut checked = Vec::new();
        for (index, &arg) in args.iter().enumerate() {
            let wanted = self.value_type(signature.params.get(index).copied().unwrap_or(arg.ty))?;
            checked.push(self.operand_of_type(arg, wanted, format_args!("argument {} of {name}", index + 1))?);
        }
        Ok((Call { convention: signature.convention.internal(), ..Call::new(ty, pointer, checked) }, signature))
    }

    fn emit_call(&mut self, call: Call, result: Type) -> Result<Value, Diagnostic> {
        let result = self.result_type(result)?;
        self.emit(InstKind::Call { call: Box::new(call) }, result)
    }

    /// `call`, in the callee's convention. If the callee gives nothing, the result's type is [`Type::VOID`].
    pub fn call(&mut self, callee: impl Into<Callee>, args: &[Value]) -> Result<Value, Diagnostic> {
        let (call, signature) = self.checked_call(callee.into(), args)?;
        self.emit_call(call, signature.result)
    }

    /// Ends the block with a `musttail` call and the `ret` of its result, so that the stack does not grow.
    ///
    /// Caller and callee need one convention and one result type. Unless that convention is [`Convention::Tail`], they
    /// need the same parameters too.
    pub fn tail_call(&mut self, callee: impl Into<Callee>, args: &[Value]) -> Result<(), Diagnostic> {
        let (call, theirs) = self.checked_call(callee.into(), args)?;
        let ours = &self.signatures[&self.open_block()?.function.global];
        let differs = match () {
            () if ours.convention != theirs.convention => Some("convention"),
            () if ours.result != theirs.result => Some("result type"),
            () if ours.convention != Convention::Tail && ours.params != theirs.params => {
                Some("parameters, or `tailcc`")
            }
            () => None,
        };
        require!(self, differs.is_none(), WRONG_TYPE, "a tail call needs its caller's {}", differs.unwrap_or_default());
        require!(self, !ours.variadic && !theirs.variadic, NOT_APPLICABLE, "a tail call cannot be variadic");
        let result = self.emit_call(Call { tail: Some(TailKind::MustTail), ..call }, theirs.result)?;
        self.ret(result)
    }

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
        let ((wrapped, signature), caller) = (self.checked_call(callee.into(), args)?, self.open_block()?.function);
        require!(self, self.body(caller).gc.is_some(), NOT_APPLICABLE, "a statepoint's function needs `set_gc`");
        let is_allowed = !signature.variadic || signature.result == Type::VOID;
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

        let (result, gc_pointer) = (self.result_type(signature.result)?, self.value_type(Type::GC_PTR)?);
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
        statepoint.attributes.set_param(2, callee_type);
        let (tag, root_count) = (self.module.symbols.intern("gc-live"), roots.len());
        statepoint.bundles.extend((root_count > 0).then_some(Bundle { tag, args: roots }));
        let token = self.append(InstKind::Call { call: Box::new(statepoint) }, token)?.into();

        let result = match projection {
            Some(call) => self.emit_call(Call { args: vec![token], ..call }, signature.result)?,
            None => self.local(caller, token, result),
        };
        let mut relocated = Vec::new();
        for (position, call) in std::iter::repeat_n(relocation, root_count).flatten().enumerate() {
            let index = self.index(position);
            relocated.push(self.emit_call(Call { args: vec![token, index, index], ..call }, Type::GC_PTR)?);
        }
        Ok((result, live.iter().map(|value| positions.get(value).map_or(*value, |&at| relocated[at])).collect()))
    }

    fn index(&mut self, number: usize) -> ir::Value {
        self.module.int(ir::Type::I32, number as i128).into()
    }

    fn holds_gc_pointer(&self, ty: ir::Type) -> bool {
        let types = &self.module.types;
        types.address_space(ty) == Some(1) || types.parts(ty).iter().any(|&part| self.holds_gc_pointer(part))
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

    /// How the name of an overloaded intrinsic spells a type that the builder can make.
    fn mangled(&self, ty: ir::Type) -> String {
        let parts: String = self.module.types.parts(ty).iter().map(|&part| self.mangled(part)).collect();
        match self.module[ty] {
            TypeData::Pointer(space) => format!("p{space}"),
            TypeData::Float(kind) => format!("f{}", kind.bits()),
            TypeData::Vector { lanes, .. } => format!("v{lanes}{parts}"),
            TypeData::Array { length, .. } => format!("a{length}{parts}"),
            TypeData::Struct(_) => format!("sl_{parts}s"),
            _ => self.show(ty),
        }
    }
}
