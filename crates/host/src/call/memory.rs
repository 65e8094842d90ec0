//! C's types in the program's memory.

use llvet_machine::{Family, Kind, Pointer};
use llvet_semantics::{Byte, Note, Rule, Scalar, Stop};

use super::{Call, signed};

/// How many bytes a scan looks at first. Most strings are short, and later runs double.
pub(crate) const FIRST_RUN: u64 = 32;

impl Call<'_> {
    /// The integer that is as wide as a pointer.
    #[inline]
    pub(crate) fn word_kind(&self) -> Kind {
        Kind::Int(self.guest.pointer_width())
    }

    /// The size in bytes of a pointer or a `size_t`, and on Unix of a `long`.
    #[inline]
    pub(crate) fn word_size(&self) -> u64 {
        u64::from(self.guest.pointer_width() / 8)
    }

    /// Inspects a string, and gives it without its NUL.
    #[inline]
    pub(crate) fn text(&mut self, pointer: Pointer) -> Result<&[u8], Stop> {
        self.text_within(pointer, u64::MAX)
    }

    /// Inspects a string that needs no NUL if it has `limit` bytes.
    #[inline]
    pub(crate) fn text_within(&mut self, pointer: Pointer, limit: u64) -> Result<&[u8], Stop> {
        if limit == 0 {
            return Ok(&[]);
        }
        let bytes = self.guest.inspect_until(pointer, 0, limit)?;
        Ok(bytes.strip_suffix(&[0]).unwrap_or(bytes))
    }

    /// Writes a string and its NUL.
    pub(crate) fn write_text(&mut self, pointer: Pointer, text: &[u8]) -> Result<(), Stop> {
        self.guest.write(pointer, &[text, &[0]].concat())
    }

    /// Writes as much of a string as fits, with a NUL, in `size` bytes.
    pub(crate) fn write_truncated(&mut self, pointer: Pointer, size: u64, text: &[u8]) -> Result<(), Stop> {
        match size.checked_sub(1) {
            Some(room) => self.write_text(pointer, &text[..room.min(text.len() as u64) as usize]),
            None => Ok(()),
        }
    }

    /// Reads bytes that leave the program. Padding often does, so undefined bytes only warn.
    pub(crate) fn outgoing_bytes(&mut self, pointer: Pointer, length: u64) -> Result<Vec<u8>, Stop> {
        if length == 0 {
            return Ok(Vec::new());
        }
        if self.guest.peek(pointer, length).len() as u64 == length {
            return Ok(self.guest.inspect(pointer, length)?.to_vec());
        }
        let bytes = self.guest.read(pointer, length)?;
        let mut undefined = None;
        for (offset, byte) in bytes.iter().enumerate() {
            match byte.note {
                Note::Pointer { provenance, .. } => self.guest.expose(provenance),
                Note::Origin(origin) => undefined = undefined.or(Some((offset, origin))),
                Note::None => {}
            }
        }
        if let Some((offset, origin)) = undefined {
            let why = format_args!("`{}` writes out undefined bytes, the first at offset {offset}", self.name());
            self.guest.warn(Rule::LibraryInput, why, Some(origin))?;
        }
        Ok(bytes.iter().map(|byte| byte.bits).collect())
    }

    /// Writes bytes, if there are any: the pointer to none may be anything.
    pub(crate) fn write_bytes(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<(), Stop> {
        if bytes.is_empty() { Ok(()) } else { self.guest.write(pointer, bytes) }
    }

    pub(crate) fn zero(&mut self, pointer: Pointer, length: u64) -> Result<(), Stop> {
        if length == 0 { Ok(()) } else { self.guest.fill(pointer, Byte::defined(0), length) }
    }

    /// Writes a structure of `size` bytes that is zero but for these fields: each an offset, a size and a value.
    pub(crate) fn write_record(&mut self, pointer: Pointer, size: u64, fields: &[(u64, u32, i64)]) -> Result<(), Stop> {
        self.zero(pointer, size)?;
        fields.iter().try_for_each(|&(offset, size, value)| {
            self.guest.store(pointer.offset(offset), &Scalar::int(size * 8, value as u64))
        })
    }

    /// Loads a scalar that the library goes on to inspect, and that must therefore be defined.
    pub(crate) fn load_defined(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let scalar = self.guest.load(pointer, kind)?;
        if scalar.origin().is_some() {
            let role = format!("a value that `{}` reads", self.name());
            self.guest.require_defined(Rule::LibraryInput, &role, &scalar)?;
        }
        Ok(scalar)
    }

    pub(crate) fn load_int(&mut self, pointer: Pointer) -> Result<i32, Stop> {
        Ok(self.load_defined(pointer, Kind::Int(32))?.bits.low_u64() as i32)
    }

    pub(crate) fn load_long(&mut self, pointer: Pointer) -> Result<i64, Stop> {
        Ok(signed(&self.load_defined(pointer, self.word_kind())?))
    }

    pub(crate) fn load_pointer(&mut self, pointer: Pointer) -> Result<Pointer, Stop> {
        Ok(Pointer::of(&self.load_defined(pointer, Kind::Pointer)?))
    }

    /// The pointers in an array that null ends. A null array is an empty one.
    pub(crate) fn load_pointers(&mut self, array: Pointer) -> Result<Vec<Pointer>, Stop> {
        let word = self.word_size();
        let slots = (0..).take_while(|_| !array.is_null()).map(|index| self.load_pointer(array.offset(index * word)));
        slots.take_while(|entry| !entry.is_ok_and(Pointer::is_null)).collect()
    }

    pub(crate) fn store_int(&mut self, pointer: Pointer, value: i32) -> Result<(), Stop> {
        self.guest.store(pointer, &Scalar::int(32, value as u64))
    }

    pub(crate) fn store_long(&mut self, pointer: Pointer, value: i64) -> Result<(), Stop> {
        self.guest.store(pointer, &Scalar::int(self.guest.pointer_width(), value as u64))
    }

    pub(crate) fn store_pointer(&mut self, pointer: Pointer, value: Pointer) -> Result<(), Stop> {
        if let Some(deferred) = &mut self.state.deferred {
            deferred.note_store(pointer, value);
        }
        self.guest.store(pointer, &value.to_scalar(self.guest.pointer_width()))
    }

    pub(crate) fn store_pointers(&mut self, array: Pointer, pointers: &[Pointer]) -> Result<(), Stop> {
        let word = self.word_size();
        (0..).zip(pointers).try_for_each(|(index, &pointer)| self.store_pointer(array.offset(index * word), pointer))
    }

    /// Does what `memmove` does.
    pub(crate) fn move_bytes(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        if length == 0 { Ok(()) } else { self.guest.copy(to, from, length) }
    }

    /// Inspects at most `limit` bytes, up to and including the first that `stops`. Gives how many came before that
    /// byte, and the byte if there was one.
    #[inline]
    pub(crate) fn span(
        &mut self,
        start: Pointer,
        limit: u64,
        mut stops: impl FnMut(u8) -> bool,
    ) -> Result<(u64, Option<u8>), Stop> {
        let mut done = 0;
        while done < limit {
            let here = start.offset(done);
            let run = self.guest.peek(here, (limit - done).min(done.max(FIRST_RUN)));
            if run.is_empty() {
                let byte = self.guest.inspect(here, 1)?[0];
                if stops(byte) {
                    return Ok((done, Some(byte)));
                }
                done += 1;
            } else if let Some(index) = run.iter().position(|&byte| stops(byte)) {
                let byte = run[index];
                self.guest.inspect(here, index as u64 + 1)?;
                return Ok((done + index as u64, Some(byte)));
            } else {
                let length = run.len() as u64;
                self.guest.inspect(here, length)?;
                done += length;
            }
        }
        Ok((limit, None))
    }

    /// Reports UB if what a function writes overlaps what it reads. Each is a start and a length.
    #[inline]
    pub(crate) fn require_disjoint(
        &mut self,
        (to, written): (Pointer, u64),
        (from, read): (Pointer, u64),
    ) -> Result<(), Stop> {
        let is_apart =
            to.address.wrapping_sub(from.address) >= read && from.address.wrapping_sub(to.address) >= written;
        // Ranges in different objects meet only if one is out of bounds, which is the better report.
        if is_apart || written == 0 || read == 0 || self.object_of(to) != self.object_of(from) {
            return Ok(());
        }
        let (name, to, from) = (self.name(), to.address, from.address);
        let why = format_args!(
            "`{name}` writes {written} bytes at {to:#x}, which overlap the {read} that it reads at {from:#x}"
        );
        self.guest.undefined(Rule::Overlap, why)
    }

    fn object_of(&mut self, pointer: Pointer) -> Option<u64> {
        self.guest.extent(pointer.provenance, pointer.address).map(|extent| extent.base)
    }

    /// Reports a pointer that is not `what` it should be. The memory model can say more of one that was freed.
    #[cold]
    pub(crate) fn invalid_handle(&mut self, handle: Pointer, what: &str) -> Stop {
        if handle.is_null() {
            return self.misuse(format_args!("needs {what}, but gets null"));
        }
        let touched = self.guest.read(handle, 1);
        touched.err().unwrap_or_else(|| self.misuse(format_args!("needs {what}, but gets {:#x}", handle.address)))
    }

    /// A block that only the library frees.
    pub(crate) fn private_block(&mut self, size: u64) -> Result<Pointer, Stop> {
        let block = self.guest.allocate(Family::Runtime, size, 16, false)?;
        block.ok_or_else(|| self.guest.limit(format_args!("the library has no room for {size} bytes")))
    }

    pub(crate) fn free_private_block(&mut self, block: Pointer) -> Result<(), Stop> {
        self.guest.free(Family::Runtime, block, None)
    }
}
