//! Attributes and conventions, and keeping each direct call in step with its callee.

use llvet_ir::verify::{Position, verify_placement};
use llvet_ir::{self as ir, AttributeKind, AttributeList, AttributeSet, FileId};

use super::Builder;
use super::statepoints::{FIRST_ARGUMENT, wrapped_callee};
use crate::attribute::Form;
use crate::diagnostic::Result;
use crate::misuse::BAD_ATTRIBUTE;
use crate::release::is_current;
use crate::uses::{Used, User};
use crate::walk::Carrier;
use crate::{Attribute, Convention, Diagnostic, Function, Signature, Slot, Value};
use llvet_ir::with_deep_stack;

/// The attributes that take a type.
const TYPED: [AttributeKind; 6] = {
    use AttributeKind::{ByRef, ByVal, ElementType, InAlloca, Preallocated, Sret};
    [ByVal, Sret, ByRef, InAlloca, Preallocated, ElementType]
};

/// Whether an attribute of this kind, in `set`, decides how a value is passed.
fn is_abi(set: &ir::Attributes, kind: AttributeKind) -> bool {
    use AttributeKind::{Align, AlignStack, ByRef, ByVal, NoExt, Sret};
    match kind {
        ByVal | Sret | ByRef | NoExt | AlignStack => true,
        // It is the alignment of the copy.
        Align => set.has(ByVal) || set.has(ByRef),
        _ => AttributeKind::ABI.contains(&kind),
    }
}

impl Builder {
    /// Adds an attribute to a function or a call, in place of any of the same name.
    ///
    /// If it decides how a function's values are passed, the function's direct calls get it too.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Attribute, Builder, Linkage, Signature, Slot, Type};
    ///
    /// let mut b = Builder::new();
    /// let sum = b.function("sum", &Signature::new(Type::I64, &[Type::PTR]), Linkage::External)?;
    /// let triple = b.array_type(Type::I64, 3)?;
    /// b.add_attribute(sum, Slot::Param(0), Attribute::typed("byval", triple))?;
    /// b.add_attribute(sum, Slot::Function, "memory(argmem: read)")?;
    /// assert_eq!(b.add_attribute(sum, Slot::Result, "nonnull").unwrap_err().message(), "`nonnull` does not apply to `i64`");
    /// assert!(b.finish()?.to_string().contains("declare i64 @sum(ptr byval([3 x i64])) #0"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn add_attribute(
        &mut self,
        function: impl Into<Value>,
        slot: Slot,
        attribute: impl Into<Attribute>,
    ) -> Result<(), Diagnostic> {
        let carrier = self.walk().carrier(function.into())?;
        let (old, ty) = self.walk().slot(carrier, slot)?;
        let new = self.with_attribute(old, slot, ty, &attribute.into())?;
        self.change_slot(carrier, slot, old, new);
        Ok(())
    }

    /// Takes the attribute called `name`, if there is one, off a function or a call.
    pub fn remove_attribute(&mut self, function: impl Into<Value>, slot: Slot, name: &str) -> Result<(), Diagnostic> {
        let carrier = self.walk().carrier(function.into())?;
        let ((old, _), key) = (self.walk().slot(carrier, slot)?, self.module.symbols.find(name));
        let new = self.module.filter_attributes(old, |attribute| match *attribute {
            ir::Attribute::String { key: own, .. } => Some(own) != key,
            _ => attribute.kind().keyword() != name,
        });
        self.change_slot(carrier, slot, old, new);
        Ok(())
    }

    /// Changes the convention of a function, and of its direct calls.
    pub fn set_convention(&mut self, function: Function, convention: Convention) -> Result<(), Diagnostic> {
        self.walk().own_function(function)?;
        self.body_mut(function).convention = convention.internal();
        self.restate_calls_of(function.global);
        Ok(())
    }

    fn change_slot(&mut self, carrier: Carrier, slot: Slot, old: AttributeSet, new: AttributeSet) {
        match carrier {
            Carrier::Inst(function, inst) => {
                let call = self.body_mut(function)[inst].kind.as_call_mut().expect("it has slots");
                slot.set(&mut call.attributes, new);
            }
            Carrier::Global(global) => {
                slot.set(&mut self.function_mut(global).attributes, new);
                if slot != Slot::Function && self.abi_part(old) != self.abi_part(new) {
                    self.restate_calls_of(global);
                }
            }
        }
    }

    /// The attributes of `signature`, whose function type is `ty`.
    pub(super) fn attribute_list(&mut self, signature: &Signature, ty: ir::Type) -> Result<AttributeList> {
        let mut list = AttributeList::default();
        for (slot, attribute) in &signature.attributes {
            let types = self.module.types.as_function(ty).expect("it is a function type");
            let about = if let Slot::Param(index) = *slot { types.params.get(index) } else { Some(&types.result) };
            let about = self.walk().require_slot(*slot, about.copied())?;
            let set = self.with_attribute(slot.get(&list), *slot, about, attribute)?;
            slot.set(&mut list, set);
        }
        Ok(list)
    }

    fn with_attribute(&mut self, set: AttributeSet, slot: Slot, ty: ir::Type, new: &Attribute) -> Result<AttributeSet> {
        let position = match slot {
            Slot::Function => Position::Function,
            Slot::Result => Position::Result,
            Slot::Param(_) => Position::Parameter,
        };
        require!(self, ty != ir::Type::METADATA, BAD_ATTRIBUTE, "metadata takes no attributes");
        let new = self.attribute(new)?;
        let set = self.module.with_attribute(set, new);
        verify_placement(&self.module, set, position, ty).map_err(|fault| self.misuse(BAD_ATTRIBUTE, fault.message))?;
        Ok(set)
    }

    fn attribute(&mut self, attribute: &Attribute) -> Result<ir::Attribute> {
        let name = attribute.name();
        let typed = AttributeKind::from_keyword(name).filter(|kind| TYPED.contains(kind));
        match (&attribute.0, typed) {
            (Form::Quoted(key, value), _) => {
                self.require_name(key)?;
                let symbols = &mut self.module.symbols;
                Ok(ir::Attribute::String { key: symbols.intern(key), value: symbols.intern(value) })
            }
            (&Form::Typed(_, ty), Some(kind)) => Ok(ir::Attribute::Typed(kind, self.value_type(ty)?)),
            (Form::Typed(..), None) => Err(self.misuse(BAD_ATTRIBUTE, format!("`{name}` takes no type"))),
            (Form::Spelled(_), Some(_)) => {
                Err(self.misuse(BAD_ATTRIBUTE, format!("`{name}` takes a type, so make it with `Attribute::typed`")))
            }
            (Form::Spelled(text), None) => {
                if let Some(known) = self.spellings.get(text) {
                    return Ok(known.clone());
                }
                let known = self.read_attribute(text)?;
                self.spellings.insert(text.clone(), known.clone());
                Ok(known)
            }
        }
    }

    /// Has the parser read `text`, in a module of its own, so that the grammar of attributes is in one place.
    fn read_attribute(&mut self, text: &str) -> Result<ir::Attribute> {
        let not_one = |why: String| self.misuse(BAD_ATTRIBUTE, format!("`{text}` is not an attribute{why}"));
        if !text.starts_with(|first: char| first.is_ascii_lowercase()) || text.contains([';', '\n', '\r', '@', '%']) {
            return Err(not_one(String::new()));
        }
        let parsed = with_deep_stack(|| ir::parse(&format!("declare void @f(ptr {text})"), FileId::default()));
        let is_known = AttributeKind::from_keyword(Attribute::from(text).name()).is_some();
        let scratch =
            parsed.map_err(|it| not_one(if is_known { format!(": {}", it.message) } else { String::new() }))?;
        require!(self, is_current(&scratch), BAD_ATTRIBUTE, "`{text}` is newer than LLVM {}", ir::Release::NEWEST);
        let function = scratch.functions().next().map(|it| it.1).filter(|it| it.params.len() == 1 && !it.variadic);
        let read = function.map(|function| scratch[function.attributes.param(0)].iter().as_slice());
        match read {
            Some(&[ir::Attribute::Range { lower, upper }]) => {
                let ty = self.module.types.intern(scratch[scratch[lower].ty].clone());
                let mut copy = |bound| self.module.constants.intern(ty, scratch.constants[bound].kind.clone());
                Ok(ir::Attribute::Range { lower: copy(lower), upper: copy(upper) })
            }
            // The others hold no id of the scratch module.
            Some([only]) if !matches!(only, ir::Attribute::Typed(..) | ir::Attribute::String { .. }) => {
                Ok(only.clone())
            }
            _ => Err(not_one("; give one at a time".to_owned())),
        }
    }

    fn abi_part(&mut self, set: AttributeSet) -> AttributeSet {
        self.with_abi_of(AttributeSet::EMPTY, set)
    }

    /// `own`, passing its value as `declared` says.
    fn with_abi_of(&mut self, own: AttributeSet, declared: AttributeSet) -> AttributeSet {
        if own == declared && own == AttributeSet::EMPTY {
            return own;
        }
        let (own, declared) = (&self.module[own], &self.module[declared]);
        let kept = own.iter().filter(|it| !is_abi(own, it.kind()));
        let merged: Vec<_> = kept.chain(declared.iter().filter(|it| is_abi(declared, it.kind()))).cloned().collect();
        self.module.attribute_set(merged)
    }

    /// The function that a call or statepoint names, whatever its type.
    pub(super) fn named_callee(&self, call: &ir::Call) -> Option<ir::Global> {
        let global = self.module.as_global(wrapped_callee(&self.module, call).map_or(call.callee, |it| it.0))?;
        self.module.function(global).map(|_| global)
    }

    /// The same if it has the type that the call states, and where its arguments start.
    pub(super) fn direct_callee(&self, call: &ir::Call) -> Option<(ir::Global, usize)> {
        let (ty, first) = wrapped_callee(&self.module, call).map_or((call.ty, 0), |(_, ty)| (ty, FIRST_ARGUMENT));
        self.named_callee(call).filter(|&global| self.module[global].value_type() == ty).map(|global| (global, first))
    }

    /// Gives a direct call the convention of its callee, and the attributes that decide how its values are passed.
    pub(super) fn state_abi(&mut self, call: &mut ir::Call) {
        let Some((callee, first)) = self.direct_callee(call) else { return };
        let callee = self.walk().body(callee);
        let (declared, count) = (callee.attributes.clone(), callee.params.len());
        call.convention = callee.convention;
        // A statepoint's own result is a token.
        if first == 0 {
            call.attributes.result = self.with_abi_of(call.attributes.result, declared.result);
        }
        for index in 0..count {
            let set = self.with_abi_of(call.attributes.param(first + index), declared.param(index));
            call.attributes.set_param(first + index, set);
        }
    }

    fn restate_calls_of(&mut self, callee: ir::Global) {
        for user in self.reach([Used::Global(callee)]).users {
            if let User::Inst(function, inst) = user
                && let Some(call) = self.walk().body(function)[inst].kind.as_call()
                && self.direct_callee(call).is_some_and(|(named, _)| named == callee)
            {
                let mut call = call.clone();
                self.state_abi(&mut call);
                *self.function_mut(function)[inst].kind.as_call_mut().expect("it is a call") = call;
            }
        }
    }
}
