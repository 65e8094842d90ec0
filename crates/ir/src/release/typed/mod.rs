//! Gives every pointer a pointee, for the releases before `ptr`.
//!
//! A *plain* pointer is `i8*`, which is how the printer then spells `ptr`. So types in memory, results and phis stay as
//! they are, and modules that were written apart agree on them. Only what LLVM types by itself has another pointee:
//! a global, an `alloca`, a `getelementptr`, and a parameter such as `byval`. A `bitcast` goes wherever a use needs one.
//!
//! The model has no typed pointers. A target type stands in for one, as no such release has those, and the result is
//! therefore fit only for the printer.

mod body;
mod calls;
mod constants;
mod mangling;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::body::remove_idle_casts;
use self::constants::TypedConstants;
use super::Release;
use crate::verify::intrinsics::is_intrinsic;
use crate::{
    Constant, ConstantKind, Global, GlobalKind, MdValue, Module, Symbol, TargetType, Type, TypeData, Types, Variable,
};

/// The pointee and the address space of a pointer, be it plain or not.
pub(crate) fn as_pointer(types: &Types, ty: Type) -> Option<(Type, u32)> {
    match &types[ty] {
        TypeData::Pointer(space) => Some((Type::I8, *space)),
        TypeData::Target(data) => Some((*data.types.first()?, *data.ints.first()?)),
        _ => None,
    }
}

fn pointer_to(types: &mut Types, pointee: Type, space: u32) -> Type {
    if pointee == Type::I8 {
        return types.pointer(space);
    }
    types.intern(TypeData::Target(Box::new(TargetType {
        name: Symbol::EMPTY,
        types: [pointee].into(),
        ints: [space].into(),
    })))
}

/// A pointer, or a vector of them, with another pointee. Any other type stays as it is.
fn with_pointee(types: &mut Types, ty: Type, pointee: Type) -> Type {
    let Some((_, space)) = as_pointer(types, types.scalar(ty)) else { return ty };
    let pointer = pointer_to(types, pointee, space);
    types.with_shape_of(ty, pointer)
}

fn plain(types: &mut Types, ty: Type) -> Type {
    with_pointee(types, ty, Type::I8)
}

/// What all the functions of a module share.
struct Retyper<'m> {
    module: &'m mut Module,
    release: Release,
    constants: TypedConstants,
    /// The declaration that replaces an intrinsic's, for each type that it is called at.
    intrinsics: FxHashMap<(Global, Type), Global>,
}

pub(super) fn add_pointees(module: &mut Module, release: Release) {
    // Each is declared again as it is called, since a statepoint's name depends on the call.
    let all = module.globals.ids().iter().copied();
    let globals: Vec<Global> = all.filter(|&global| !is_intrinsic(module, global)).collect();
    let kept: FxHashSet<Global> = globals.iter().copied().collect();
    module.globals.retain(|global, _| kept.contains(&global));

    // A constant's type depends on those of the globals, so they come first.
    for &global in &globals {
        module.edit_function(global, |module, function| calls::retype_definition(module, global, function));
    }
    let constants = TypedConstants::new(module);
    let mut retyper = Retyper { module, release, constants, intrinsics: FxHashMap::default() };
    retyper.metadata();
    globals.into_iter().for_each(|global| retyper.global(global));
}

impl Retyper<'_> {
    fn metadata(&mut self) {
        for node in self.module.metadata.ids() {
            for operand in self.module.metadata.operands_mut(node) {
                if let MdValue::Constant(constant) = operand {
                    *constant = self.constants.typed(*constant);
                }
            }
        }
    }

    fn global(&mut self, global: Global) {
        let is_constructor_list =
            matches!(&*self.module.global_name(global), "llvm.global_ctors" | "llvm.global_dtors");
        let Self { module, constants, .. } = self;
        match module[global].kind {
            GlobalKind::Variable(ref variable) => {
                let mut variable = variable.clone();
                variable.initializer = variable.initializer.map(|it| constants.plain(module, it));
                if is_constructor_list {
                    retype_constructors(module, &mut variable);
                }
                module[global].kind = GlobalKind::Variable(variable);
            }
            GlobalKind::Alias { ty, aliasee } => {
                let wanted = with_pointee(&mut module.types, module.constants[aliasee].ty, ty);
                let aliasee = constants::cast(module, constants.typed(aliasee), wanted);
                module[global].kind = GlobalKind::Alias { ty, aliasee };
            }
            GlobalKind::IFunc { ty, resolver } => {
                let space = module[global].address_space;
                let result = pointer_to(&mut module.types, ty, space);
                let signature = module.types.function(result, &[], false);
                let wanted = with_pointee(&mut module.types, module.constants[resolver].ty, signature);
                let resolver = constants::cast(module, constants.typed(resolver), wanted);
                module[global].kind = GlobalKind::IFunc { ty, resolver };
            }
            GlobalKind::Function(_) => self.function(global),
        }
    }
}

/// In `llvm.global_ctors` and `llvm.global_dtors`, the second field is a `void ()*`.
fn retype_constructors(module: &mut Module, variable: &mut Variable) {
    let TypeData::Array { element, length } = module[variable.ty] else { return };
    let &[priority, function, data] = module.types.parts(element) else { return };
    let signature = module.types.function(Type::VOID, &[], false);
    let function = with_pointee(&mut module.types, function, signature);
    let element = module.types.literal_struct(&[priority, function, data], false);
    variable.ty = module.types.array(element, length);

    let retype_entry = |module: &mut Module, entry: Constant| {
        let mut kind = module[entry].kind.clone();
        if let ConstantKind::Aggregate(fields) = &mut kind {
            fields[1] = constants::cast(module, fields[1], function);
        }
        module.constants.intern(element, kind)
    };
    variable.initializer = variable.initializer.map(|list| {
        let mut kind = module[list].kind.clone();
        kind.for_each_operand_mut(|entry| *entry = retype_entry(module, *entry));
        module.constants.intern(variable.ty, kind)
    });
}
