//! What a function of the module stands for.

use llvet_ir::{FloatKind, Global, Module, Type, TypeData};
use llvet_semantics::Pure;
use llvet_semantics::decoded::{Effect, Intrinsic};

use super::Hook;
use crate::boundary::{Host, HostFunction, Kind};

/// What a call reaches.
#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// A function that the module defines.
    Defined,
    /// A function of the host.
    Host(HostFunction),
    /// An intrinsic that computes a value from its arguments.
    Pure(Pure),
    /// An intrinsic that touches memory or the machine.
    Effect(Effect),
    /// A call that the lowering of statepoints has added.
    Hook(Hook),
    /// Calling it is unsupported.
    Unknown,
}

impl Callee {
    /// What a declared function is.
    pub(crate) fn external(module: &Module, global: Global, host: &mut dyn Host) -> Self {
        match Intrinsic::of(module, global) {
            Some(Intrinsic::Pure(pure)) => Self::Pure(pure),
            Some(Intrinsic::Effect(effect)) => Self::Effect(effect),
            None if module.is_intrinsic(global) => Self::Unknown,
            None => {
                // A leading 1 tells the back end not to decorate the name.
                let name = module.global_name(global);
                host.function(name.trim_start_matches('\u{1}')).map_or(Self::Unknown, Self::Host)
            }
        }
    }

    /// Whether a call of it makes a frame.
    pub fn has_frame(self) -> bool {
        matches!(self, Self::Defined | Self::Host(_))
    }
}

/// A type, as the host sees it.
pub fn kind_of(module: &Module, ty: Type) -> Kind {
    match module[ty] {
        TypeData::Void => Kind::Void,
        TypeData::Int(width) => Kind::Int(width),
        TypeData::Pointer(_) => Kind::Pointer,
        TypeData::Float(kind @ (FloatKind::Float | FloatKind::Double | FloatKind::X86Fp80 | FloatKind::Fp128)) => {
            Kind::Float(kind.bits())
        }
        _ => Kind::Other,
    }
}
