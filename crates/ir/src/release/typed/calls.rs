//! Typed pointers in signatures and calls, where attributes and intrinsics prescribe some pointees.

use super::body::Wanted;
use super::{Retyper, mangling, plain, pointer_to, with_pointee};
use crate::release::statepoints::{CALLEE, FIRST_ARGUMENT};
use crate::upgrade::declare;
use crate::verify::intrinsics::Intrinsic;
use crate::{
    Attribute, AttributeKind, AttributeSet, Call, ConstantKind, Function, FunctionType, Global, GlobalData, GlobalKind,
    Module, Type, Value,
};

/// The pointee that a parameter's attributes prescribe.
fn stated_pointee(module: &Module, set: AttributeSet) -> Option<Type> {
    let typed = |attribute: &Attribute| match *attribute {
        Attribute::Typed(_, ty) => Some(ty),
        Attribute::Flag(AttributeKind::SwiftError) => Some(Type::PTR),
        _ => None,
    };
    module[set].iter().find_map(typed)
}

pub(super) fn retype_definition(module: &mut Module, global: Global, function: &mut Function) {
    // `lli` insists that the arguments and the environment are `i8**`.
    let is_main = module.global_name(global) == "main";
    for (index, param) in function.params.iter_mut().enumerate() {
        let stated = stated_pointee(module, function.attributes.param(index));
        if let Some(pointee) = stated.or(is_main.then_some(Type::PTR)) {
            param.ty = with_pointee(&mut module.types, param.ty, pointee);
        }
    }
    let params: Vec<Type> = function.params.iter().map(|param| param.ty).collect();
    function.ty = module.types.function(function.result, &params, function.variadic);
}

/// The name of the intrinsic that is called, without `llvm.` and suffixes. It is empty for an unknown one.
fn intrinsic_called(module: &Module, call: &Call) -> Option<(Global, &'static str)> {
    let callee = module.direct_callee(call).filter(|&callee| module.is_intrinsic(callee))?;
    Some((callee, Intrinsic::find(&module.global_name(callee)).map_or("", |known| known.name)))
}

/// The type of a call whose plain type is `ty`.
pub(super) fn result_type(module: &mut Module, call: &Call, ty: Type) -> Type {
    let pointee = match intrinsic_called(module, call) {
        Some((_, "invariant.start")) => module.types.literal_struct(&[], false),
        Some((_, "swift.async.context.addr")) => Type::PTR,
        _ => return ty,
    };
    with_pointee(&mut module.types, ty, pointee)
}

/// The pointee of argument `index` of an intrinsic, where that is not `i8`.
fn intrinsic_pointee(module: &mut Module, name: &str, index: usize, args: &[Type], result: Type) -> Option<Type> {
    Some(match (name, index) {
        ("masked.load" | "vp.load", 0) => result,
        ("masked.store" | "vp.store", 1) => args[0],
        ("masked.gather" | "masked.expandload" | "vp.gather" | "matrix.column.major.load", 0) => {
            module.types.scalar(result)
        }
        ("masked.scatter" | "masked.compressstore" | "vp.scatter" | "matrix.column.major.store", 1) => {
            module.types.scalar(args[0])
        }
        ("invariant.end", 0) => module.types.literal_struct(&[], false),
        ("gcroot", 0) | ("gcread" | "stackprotector", 1) | ("gcwrite", 2) => Type::PTR,
        ("objc.copyWeak" | "objc.moveWeak", _) | ("objc.storeStrong", 0) => Type::PTR,
        (_, 0) if name.starts_with("objc.") && name.contains("Weak") => Type::PTR,
        _ if name.starts_with("objc.arc.annotation.") => Type::PTR,
        _ => return None,
    })
}

/// A call, or the call that a statepoint wraps.
struct Passing<'a> {
    ty: Type,
    callee: Value,
    /// The plain type of each argument.
    args: &'a [Type],
    attributes: &'a [AttributeSet],
}

impl Passing<'_> {
    /// The function type to call at, and the type of each argument.
    fn retype(&self, module: &mut Module) -> (Type, Vec<Wanted>) {
        let FunctionType { result, mut params, variadic } = signature(module, self.ty);
        let callee = module.as_global(self.callee).and_then(|callee| module.function(callee));
        // LLVM applies the callee's attributes only to a call that needs no cast.
        let declared = callee.map(|callee| callee.attributes.clone()).unwrap_or_default();
        let mut wanted = Vec::new();
        for (index, &ty) in self.args.iter().enumerate() {
            let sets = [self.attributes.get(index).copied().unwrap_or_default(), declared.param(index)];
            let pointee = sets.into_iter().find_map(|set| stated_pointee(module, set));
            let ty = pointee.map_or(ty, |pointee| with_pointee(&mut module.types, ty, pointee));
            wanted.push((pointee.is_some() || index < params.len()).then_some(ty));
            if let Some(param) = params.get_mut(index) {
                *param = ty;
            }
        }
        (module.types.function(result, &params, variadic), wanted)
    }
}

fn signature(module: &Module, ty: Type) -> FunctionType {
    module.types.as_function(ty).expect("a call has a function type").clone()
}

/// Retypes the call that a statepoint wraps, and gives the types of the statepoint's arguments up to that call's last.
fn wrapped_call(module: &mut Module, call: &mut Call, args: &[Type]) -> Option<Vec<Wanted>> {
    let count = module.as_u64(call.args[CALLEE + 1].as_constant()?)? as usize;
    let wrapped = Passing {
        ty: module[call.attributes.param(CALLEE)].type_of(AttributeKind::ElementType)?,
        callee: call.args[CALLEE],
        args: &args[FIRST_ARGUMENT..][..count],
        attributes: call.attributes.params.get(FIRST_ARGUMENT..).unwrap_or_default(),
    };
    let (ty, passed) = wrapped.retype(module);
    let stated = module.with_attribute(call.attributes.param(CALLEE), Attribute::Typed(AttributeKind::ElementType, ty));
    call.attributes.set_param(CALLEE, stated);
    let mut wanted: Vec<Wanted> = args[..FIRST_ARGUMENT].iter().copied().map(Some).collect();
    wanted[CALLEE] = Some(with_pointee(&mut module.types, args[CALLEE], ty));
    Some([wanted, passed].concat())
}

impl Retyper<'_> {
    /// Retypes `call`, given the plain types of its operands, and gives the types that they must have.
    pub(super) fn call(&mut self, call: &mut Call, operands: &[Type], result: Type) -> Vec<Wanted> {
        let args = &operands[1..][..call.args.len()];
        let passing = Passing { ty: call.ty, callee: call.callee, args, attributes: &call.attributes.params };
        let (ty, mut wanted) = passing.retype(self.module);
        call.ty = ty;

        let intrinsic = intrinsic_called(self.module, call);
        if let Some((callee, name)) = intrinsic {
            if name == "experimental.gc.statepoint" {
                wanted = wrapped_call(self.module, call, args).unwrap_or(wanted);
            }
            for (index, wanted) in wanted.iter_mut().enumerate() {
                if let Some(pointee) = intrinsic_pointee(self.module, name, index, args, result) {
                    *wanted = Some(with_pointee(&mut self.module.types, args[index], pointee));
                }
            }
            self.call_redeclared(call, callee, &wanted, result);
        }
        // The pointee now says it all.
        if self.release.before(if intrinsic.is_some() { 13 } else { 14 }) {
            for set in &mut call.attributes.params {
                if self.module[*set].has(AttributeKind::ElementType) {
                    *set = self.module.filter_attributes(*set, |it| it.kind() != AttributeKind::ElementType);
                }
            }
        }

        let is_assembly =
            call.callee.as_constant().is_some_and(|it| matches!(self.module[it].kind, ConstantKind::InlineAsm(_)));
        let callee = (!is_assembly).then(|| with_pointee(&mut self.module.types, operands[0], call.ty));
        [vec![callee], wanted].concat()
    }

    /// Makes `call` call a declaration of the intrinsic `old` that takes `args`.
    fn call_redeclared(&mut self, call: &mut Call, old: Global, args: &[Wanted], result: Type) {
        let module = &mut *self.module;
        let FunctionType { params, variadic, .. } = signature(module, call.ty);
        let params: Vec<Type> = args.iter().flatten().copied().take(params.len()).collect();
        call.ty = module.types.function(result, &params, variadic);
        let callee = *self.intrinsics.entry((old, call.ty)).or_insert_with(|| {
            // The handle of `llvm.invariant.start` has one type, so no suffix names it.
            let empty = module.types.literal_struct(&[], false);
            let handle = pointer_to(&mut module.types, empty, 0);
            let types = std::iter::once(result).chain(params).filter(|&ty| ty != handle);
            let types: Vec<_> = types.map(|ty| (plain(&mut module.types, ty), ty)).collect();
            let name = mangling::with_pointees(module, &module.global_name(old), &types);
            let mut function = Function::new(&module.types, call.ty);
            if let Some(old) = module.function(old) {
                (function.attributes, function.convention) = (old.attributes.clone(), old.convention);
            }
            let (name, kind) = (module.name(&name), GlobalKind::Function(Box::new(function)));
            declare(module, GlobalData { name, kind, ..module[old].clone() })
        });
        let ty = pointer_to(&mut module.types, call.ty, module.globals[callee].address_space);
        call.callee = module.constants.intern(ty, ConstantKind::Global(callee)).into();
    }
}
