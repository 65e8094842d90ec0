//! Whether types are well formed, and which of them may be where.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Check, Verifier, show_type};
use crate::{MAX_INT_WIDTH, Module, TargetType, Type, TypeData};

/// What a type holds at any depth.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub scalable: bool,
    /// A target type that no global variable may hold.
    pub not_global: bool,
    /// A target type that no `alloca` may hold.
    pub not_local: bool,
}

pub(super) struct TypeFacts {
    contents: SecondaryMap<Type, Contents>,
    recursive: Vec<Type>,
}

impl TypeFacts {
    pub fn new(module: &Module) -> Self {
        let mut facts = Self { contents: SecondaryMap::new(), recursive: Vec::new() };
        let (mut entered, mut done) = (EntitySet::new(), EntitySet::new());
        let mut stack = Vec::new();
        for (root, _) in module.types.iter() {
            stack.extend(entered.insert(root).then(|| (root, module.types.parts(root).iter())));
            while let Some((ty, parts)) = stack.last_mut() {
                match parts.next() {
                    Some(&part) if entered.insert(part) => stack.push((part, module.types.parts(part).iter())),
                    Some(&part) if !done.contains(part) => facts.recursive.push(part),
                    Some(_) => {}
                    None => {
                        facts.contents[*ty] = facts.gather(module, *ty);
                        done.insert(*ty);
                        stack.pop();
                    }
                }
            }
        }
        facts
    }

    fn gather(&self, module: &Module, ty: Type) -> Contents {
        let own = match &module[ty] {
            &TypeData::Vector { scalable, .. } => Contents { scalable, ..Contents::default() },
            TypeData::Target(target) => target_contents(module, ty, target),
            _ => Contents::default(),
        };
        module.types.parts(ty).iter().map(|&part| self.contents[part]).fold(own, |a, b| Contents {
            scalable: a.scalable || b.scalable,
            not_global: a.not_global || b.not_global,
            not_local: a.not_local || b.not_local,
        })
    }

    pub fn contents(&self, ty: Type) -> Contents {
        self.contents[ty]
    }
}

fn target_contents(module: &Module, ty: Type, target: &TargetType) -> Contents {
    let (global, local) = match &module[target.name] {
        b"spirv.IntegralConstant" | b"spirv.Literal" => (false, false),
        name if name.starts_with(b"spirv.") || name.starts_with(b"dx.") || name.starts_with(b"wasm.") => (true, true),
        b"aarch64.svcount" | b"riscv.vector.tuple" | b"llvm.test.vectorelement" => (false, true),
        b"amdgcn.named.barrier" => (true, false),
        _ => (false, false),
    };
    let scalable = module.layout_of(ty).is_some_and(|layout| layout.scalable);
    Contents { scalable, not_global: !global, not_local: !local }
}

impl Verifier<'_> {
    pub(super) fn check_types(&mut self) {
        let module = self.module;
        let mut places = None;
        let mut place = |ty| {
            let places =
                places.get_or_insert_with(|| FxHashMap::from_iter(module.types.named_structs().iter().copied()));
            places.get(&ty).copied().unwrap_or_default()
        };
        for ty in std::mem::take(&mut self.types.recursive) {
            self.report(place(ty), Err(fault!(InvalidType, "{} contains itself", show_type(module, ty))));
        }
        for (ty, _) in module.types.iter() {
            if let Err(fault) = check_type(module, ty) {
                self.report(place(ty), Err(fault));
            }
        }
    }
}

fn check_type(module: &Module, ty: Type) -> Check {
    let allowed = |part: Type| match (&module[ty], &module[part]) {
        (TypeData::Vector { .. }, TypeData::Target(target)) => &module[target.name] == b"llvm.test.vectorelement",
        (TypeData::Vector { .. }, _) => module.types.primitive_bits(part).is_some() || is_pointer(module, part),
        (TypeData::Array { .. }, TypeData::X86Amx) => false,
        _ => is_first_class(module, part) && !matches!(part, Type::LABEL | Type::METADATA | Type::TOKEN),
    };
    if let Some(&part) = module.types.parts(ty).iter().find(|&&part| !allowed(part)) {
        return Err(fault!(InvalidType, "{} cannot contain {}", show_type(module, ty), show_type(module, part)));
    }
    let well_formed = match &module[ty] {
        TypeData::Int(bits) | TypeData::Byte(bits) => (1..=MAX_INT_WIDTH).contains(bits),
        TypeData::Vector { lanes, .. } => *lanes > 0,
        TypeData::Function(signature) => {
            !matches!(module[signature.result], TypeData::Function(_) | TypeData::Label | TypeData::Metadata)
                && signature.params.iter().all(|&param| is_first_class(module, param))
        }
        _ => true,
    };
    ensure!(well_formed, InvalidType, "{} is not a valid type", show_type(module, ty));
    Ok(())
}

pub(super) fn is_first_class(module: &Module, ty: Type) -> bool {
    !matches!(module[ty], TypeData::Void | TypeData::Function(_))
}

pub(super) fn is_int(module: &Module, ty: Type) -> bool {
    matches!(module[ty], TypeData::Int(_))
}

pub(super) fn is_pointer(module: &Module, ty: Type) -> bool {
    matches!(module[ty], TypeData::Pointer(_))
}

/// Whether `ty` is an integer or a vector of them.
pub(super) fn has_ints(module: &Module, ty: Type) -> bool {
    is_int(module, module.types.scalar(ty))
}

/// Whether `ty` is a floating-point type or a vector of one.
pub(super) fn has_floats(module: &Module, ty: Type) -> bool {
    matches!(module[module.types.scalar(ty)], TypeData::Float(_))
}

/// Whether `ty` is a pointer or a vector of them.
pub(super) fn has_pointers(module: &Module, ty: Type) -> bool {
    is_pointer(module, module.types.scalar(ty))
}

/// The width of an integer or float, or of a lane of a vector of them.
pub(super) fn lane_bits(module: &Module, ty: Type) -> Option<u32> {
    module.types.primitive_bits(module.types.scalar(ty))
}

/// Whether both are scalars, or vectors of as many lanes.
pub(super) fn same_shape(module: &Module, a: Type, b: Type) -> bool {
    module.types.lanes(a) == module.types.lanes(b)
}
