//! Constants with typed pointers.

use super::{plain, with_pointee};
use crate::{CastOp, Constant, ConstantKind, EntityRef, Module, Type, Value};

/// For each constant that the module had, the same value at the type that an old release gives it.
pub(super) struct TypedConstants(Vec<Constant>);

impl TypedConstants {
    pub fn new(module: &mut Module) -> Self {
        let mut done = Self(Vec::new());
        // A constant's operands come before it.
        let count = module.constants.iter().len();
        for constant in (0..count).map(Constant::new) {
            let typed = done.retype(module, constant);
            done.0.push(typed);
        }
        done
    }

    pub fn typed(&self, constant: Constant) -> Constant {
        self.0[constant.index()]
    }

    pub fn plain(&self, module: &mut Module, constant: Constant) -> Constant {
        let typed = self.typed(constant);
        let ty = plain(&mut module.types, module.constants[typed].ty);
        cast(module, typed, ty)
    }

    fn retype(&self, module: &mut Module, constant: Constant) -> Constant {
        if matches!(module[constant].kind, ConstantKind::Data(_)) {
            return constant;
        }
        let (mut ty, mut kind) = (module[constant].ty, module[constant].kind.clone());
        match &mut kind {
            ConstantKind::Global(global) | ConstantKind::DsoLocalEquivalent(global) | ConstantKind::NoCfi(global) => {
                let pointee = module[*global].value_type();
                ty = with_pointee(&mut module.types, ty, pointee);
            }
            ConstantKind::Cast { value, .. } => *value = self.typed(*value),
            ConstantKind::Gep(gep) => {
                ty = gep_result(module, ty, gep.source, gep.indices.iter().map(|&index| index.into()));
                let wanted = with_pointee(&mut module.types, module.constants[gep.base].ty, gep.source);
                gep.base = cast(module, self.typed(gep.base), wanted);
                gep.indices.iter_mut().for_each(|index| *index = self.typed(*index));
            }
            _ => kind.for_each_operand_mut(|operand| *operand = self.plain(module, *operand)),
        }
        module.constants.intern(ty, kind)
    }
}

/// `constant` at the type `wanted`, which differs from its own in the pointee at most.
pub(super) fn cast(module: &mut Module, constant: Constant, wanted: Type) -> Constant {
    match module[constant].kind {
        _ if module[constant].ty == wanted => constant,
        ConstantKind::Cast { op: CastOp::BitCast, value } if module[value].ty == wanted => value,
        _ => module.constants.intern(wanted, ConstantKind::Cast { op: CastOp::BitCast, value: constant }),
    }
}

/// The type of a `getelementptr` whose plain type is `ty`.
pub(super) fn gep_result(module: &mut Module, ty: Type, source: Type, indices: impl Iterator<Item = Value>) -> Type {
    let reached = indices.skip(1).try_fold(source, |ty, index| module.gep_step(ty, index));
    with_pointee(&mut module.types, ty, reached.unwrap_or(source))
}
