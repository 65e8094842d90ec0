//! An access of a value of some type, and what its instruction claims of it.

use llvet_ir::Type;
use llvet_memory::{Access, AliasLogId, Claims, Mode, Pointer, ScopedAccess, Style};
use llvet_semantics::{Context, Stop, require_holdable};

use crate::boundary::Kind;
use crate::state::{Engine, Machine};

/// Where and how a value is loaded or stored.
#[derive(Clone, Copy, Debug)]
pub struct TypedAccess {
    /// Its first byte.
    pub pointer: Pointer,
    /// The type of the value.
    pub ty: Type,
    /// The alignment that it claims.
    pub align: u64,
    /// What makes it.
    pub style: Style,
}

impl TypedAccess {
    /// By an intrinsic that claims no alignment.
    pub fn bulk(pointer: Pointer, ty: Type) -> Self {
        Self { pointer, ty, align: 1, style: Style::Bulk }
    }
}

/// The room that a value of some type takes, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// What a store overwrites.
    pub stored: u64,
    /// The distance between elements of an array.
    pub allocated: u64,
    pub align: u64,
}

impl<E: Engine> Machine<'_, E> {
    pub(crate) fn sizes_of(&mut self, ty: Type) -> Result<Sizes, Stop> {
        let module = self.module;
        let Some(layout) = module.layout_of(ty) else {
            return Err(self.unsupported(format_args!("a value of type {} in memory", module.display_type(ty))));
        };
        let scale = if layout.scalable { self.options.vscale.into() } else { 1 };
        // Lanes of a scalable vector that do not fill bytes still pack together.
        let stored = if layout.scalable && module.types.lanes(ty).is_some() {
            (layout.bits * scale).div_ceil(8)
        } else {
            layout.store_size.saturating_mul(scale)
        };
        Ok(Sizes { stored, allocated: layout.size.saturating_mul(scale), align: layout.align.bytes() })
    }

    pub(crate) fn width_of_kind(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Int(width) | Kind::Float(width) => width,
            Kind::Pointer | Kind::Void | Kind::Other => self.pointer_width(),
        }
    }

    /// The bytes that a typed access covers.
    pub(super) fn untyped(&mut self, typed: TypedAccess, mode: Mode) -> Result<Access, Stop> {
        let TypedAccess { pointer, ty, align, style } = typed;
        let module = self.module;
        require_holdable(self, module, ty)?;
        Ok(Access { pointer, length: self.sizes_of(ty)?.stored, align, mode, style, claims: self.claims() })
    }

    /// An access of the running instruction, or of the running library function, that claims no alignment.
    #[inline]
    pub(crate) fn byte_access(&mut self, mode: Mode, pointer: Pointer, length: u64, style: Style) -> Access {
        Access { pointer, length, align: 1, mode, style, claims: self.claims() }
    }

    /// What the running instruction's metadata claims of its accesses.
    #[inline]
    pub fn claims(&mut self) -> Claims {
        let frame = self.thread.top();
        if frame.is_host() {
            return Claims::NONE;
        }
        let point = frame.point();
        let Some(annotation) = self.running_outline().annotations.at(point.position) else { return Claims::NONE };
        let scoped =
            annotation.class.map(|class| ScopedAccess { log: self.alias_log_at(self.thread.depth()), point, class });
        Claims { tag: annotation.tag, invariance: annotation.invariance, scoped }
    }

    /// The log of alias scopes of the frame at `depth`. No newer frame may have one yet.
    #[inline]
    pub fn alias_log_at(&mut self, depth: u32) -> AliasLogId {
        let frame = &mut self.thread.frames[depth as usize];
        if frame.alias_log == AliasLogId::NONE {
            frame.alias_log =
                self.memory.start_alias_log(depth, &self.program.outline(frame.routine).annotations.classes);
        }
        frame.alias_log
    }
}
