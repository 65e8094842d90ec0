//! What a store means (LangRef, "'store' Instruction"): memory is asked for the bytes, as for a load, and the value is
//! encoded into them. Padding becomes undef.

use llvet_memory::{Access, Content, Mode, Pointer, Style};
use llvet_report::Hop;
use llvet_semantics::{Byte, Scalar, Stop, Value, encode};

use super::TypedAccess;
use super::load::Bytes;
use super::permit::Permit;
use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// Stores a value.
    pub fn store(&mut self, typed: TypedAccess, mut value: Value) -> Result<(), Stop> {
        let access = self.untyped(typed, Mode::Write)?;
        self.follow(&mut value, Hop::Stored);
        if let Value::Scalar(scalar) = &value {
            return self.write(&access, Content::Scalar(scalar));
        }
        let mut bytes = Bytes::from_elem(Byte::UNWRITTEN, access.length as usize);
        encode(self.module, typed.ty, self.options.vscale, &value, &mut bytes);
        self.write(&access, Content::Bytes(&bytes))
    }

    /// Stores a scalar for an intrinsic or the library, in as many bytes as its width needs. It claims no alignment.
    pub(crate) fn store_scalar(&mut self, pointer: Pointer, value: &Scalar, style: Style) -> Result<(), Stop> {
        let access = self.byte_access(Mode::Write, pointer, value.width().div_ceil(8).into(), style);
        self.write(&access, Content::Scalar(value))
    }

    /// Asks for a write, and makes it.
    #[inline(always)]
    pub(crate) fn write(&mut self, access: &Access, content: Content<'_>) -> Result<(), Stop> {
        let Permit { location, inside, .. } = self.request(access)?;
        let Some(location) = location else {
            if let Some((start, length)) = inside {
                self.memory.overwrite_first(start, length, content);
            }
            return Ok(());
        };
        let breaches = self.memory.write(access, location, content);
        self.settle_all(breaches)
    }
}
