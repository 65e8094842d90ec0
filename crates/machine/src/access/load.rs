//! What a load means (LangRef, "'load' Instruction").
//!
//! 1. Memory is asked for the bytes of the type's store size. It judges the object, its bounds and lifetime, the
//!    alignment, the promises in force, and races.
//! 2. The bytes are read. Where memory's answer says that the load gives poison or undef, those take their place.
//! 3. The bytes are decoded as a value. Bytes of a pointer keep their provenance, and expose their object if they are
//!    loaded at another type.
//!
//! The `load` instruction then holds the value to its metadata, as a call holds a result to its attributes.

use llvet_ir::{Type, TypeData};
use llvet_memory::{Mode, Patch, Pointer, Style};
use llvet_report::Hop;
use llvet_semantics::{Byte, Note, Origin, Scalar, Stop, Value, decode, decode_scalar};
use smallvec::SmallVec;

use super::TypedAccess;
use super::permit::Permit;
use crate::boundary::Kind;
use crate::state::{Engine, Machine};

pub(crate) type Bytes = SmallVec<[Byte; 16]>;

impl<E: Engine> Machine<'_, E> {
    /// Loads a value.
    pub fn load(&mut self, typed: TypedAccess) -> Result<Value, Stop> {
        if self.program.nosanitize.is_some()
            && typed.ty == Type::I32
            && let Some(word) = self.function_type_word(typed.pointer)?
        {
            return Ok(word);
        }
        let access = self.untyped(typed, Mode::Read)?;
        let permit = self.request(&access)?;
        let kind = match self.module[typed.ty] {
            TypeData::Int(width) => Kind::Int(width),
            _ if typed.ty == Type::PTR => Kind::Pointer,
            _ => Kind::Other,
        };
        if let Some(word) = self.word_from_engine(&permit, kind) {
            return Ok(word.into());
        }

        let (module, bytes) = (self.module, self.read(&permit, access.length));
        let mut value = decode(self, module, typed.ty, &bytes)?;
        // Poison or undef that this load has made starts here, and has not moved yet.
        if permit.patches.is_empty() {
            self.follow(&mut value, Hop::Loaded);
        }
        Ok(value)
    }

    /// Loads a scalar for an intrinsic or the library. It claims no alignment.
    pub(crate) fn load_scalar(&mut self, pointer: Pointer, kind: Kind, style: Style) -> Result<Scalar, Stop> {
        let width = self.width_of_kind(kind);
        let access = self.byte_access(Mode::Read, pointer, width.div_ceil(8).into(), style);
        let permit = self.request(&access)?;
        if let Some(word) = self.word_from_engine(&permit, kind) {
            return Ok(word);
        }
        self.read_scalar(&permit, kind)
    }

    /// A defined scalar at `pointer`, without accessing it.
    pub(crate) fn peek_scalar(&mut self, pointer: Pointer, kind: Kind) -> Option<Scalar> {
        let length = self.width_of_kind(kind).div_ceil(8).into();
        let (location, _) = self.memory.locate(pointer).filter(|&(_, room)| room >= length)?;
        let scalar = self.read_scalar(&Permit { location: Some(location), ..Permit::default() }, kind).ok()?;
        scalar.origin().is_none().then_some(scalar)
    }

    fn read_scalar(&mut self, permit: &Permit, kind: Kind) -> Result<Scalar, Stop> {
        let width = self.width_of_kind(kind);
        let (layout, bytes) = (self.memory.layout(), self.read(permit, width.div_ceil(8).into()));
        let pointer_bytes = layout.pointer_width.div_ceil(8) as usize;
        decode_scalar(self, width, kind == Kind::Pointer, pointer_bytes, layout.big_endian, &bytes)
    }

    /// The bytes that a permitted read gives. Those that were never written get an origin that names their object.
    pub(crate) fn read(&mut self, permit: &Permit, length: u64) -> Bytes {
        let mut bytes = Bytes::from_elem(Byte::defined(0), length as usize);
        if let Some((location, length)) = permit.location.map(|location| (location, length)).or(permit.inside) {
            self.memory.read(location, &mut bytes[..length as usize]);
            let made = self.memory.objects()[location.slot].made.point;
            let mut origin = None;
            for byte in bytes.iter_mut().filter(|byte| byte.note == Note::Origin(Origin::UNWRITTEN)) {
                byte.note = Note::Origin(*origin.get_or_insert_with(|| self.origins.unwritten(made)));
            }
        }
        for Patch { offsets, byte: patch } in &permit.patches {
            // The old bits stay as the witness, for runs that go on.
            let patched = &mut bytes[offsets.start as usize..offsets.end as usize];
            patched.iter_mut().for_each(|byte| *byte = Byte { bits: byte.bits, ..*patch });
        }
        bytes
    }

    /// Lets the engine do steps 2 and 3 at once. The reference engine never does.
    #[inline(always)]
    fn word_from_engine(&mut self, permit: &Permit, kind: Kind) -> Option<Scalar> {
        let width = (kind != Kind::Other).then(|| self.width_of_kind(kind))?;
        let word = E::read_word(self, permit.whole()?, width)?;
        if kind != Kind::Pointer {
            self.memory.expose(word.provenance());
        }
        Some(word)
    }
}
