//! C's types in the program's memory, and the library's own static objects.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Byte, Note, Rule, Scalar, Stop};

use crate::call::{Call, signed};

impl Call<'_> {
    /// The size in bytes of a pointer, a `long` or a `size_t`.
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
            let why = format_args!("`{}` writes out undefined bytes, the first at offset {offset}", self.name);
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
            let role = format!("a value that `{}` reads", self.name);
            self.guest.require_defined(Rule::LibraryInput, &role, &scalar)?;
        }
        Ok(scalar)
    }

    pub(crate) fn load_int(&mut self, pointer: Pointer) -> Result<i32, Stop> {
        Ok(self.load_defined(pointer, Kind::Int(32))?.bits.low_u64() as i32)
    }

    pub(crate) fn load_long(&mut self, pointer: Pointer) -> Result<i64, Stop> {
        Ok(signed(&self.load_defined(pointer, self.long_kind())?))
    }

    pub(crate) fn load_pointer(&mut self, pointer: Pointer) -> Result<Pointer, Stop> {
        Ok(Pointer::of(&self.load_defined(pointer, Kind::Pointer)?))
    }

    pub(crate) fn store_int(&mut self, pointer: Pointer, value: i32) -> Result<(), Stop> {
        self.guest.store(pointer, &Scalar::int(32, value as u64))
    }

    pub(crate) fn store_long(&mut self, pointer: Pointer, value: i64) -> Result<(), Stop> {
        self.guest.store(pointer, &Scalar::int(self.guest.pointer_width(), value as u64))
    }

    pub(crate) fn store_pointer(&mut self, pointer: Pointer, value: Pointer) -> Result<(), Stop> {
        self.guest.store(pointer, &value.to_scalar(self.guest.pointer_width()))
    }

    /// The library's static object of this name. On first use it is made of zeros and handed to `initialise`.
    pub(crate) fn variable(
        &mut self,
        name: &'static str,
        size: u64,
        initialise: impl FnOnce(&mut Self, Pointer) -> Result<(), Stop>,
    ) -> Result<Pointer, Stop> {
        if let Some(&pointer) = self.system.variables.get(name) {
            return Ok(pointer);
        }
        let pointer = self.guest.define_variable(name, size, 16)?;
        self.system.variables.insert(name, pointer);
        initialise(self, pointer)?;
        Ok(pointer)
    }

    /// A new string that lasts for the whole run. Reports call it `name`.
    pub(crate) fn define_text(&mut self, name: &str, text: &[u8]) -> Result<Pointer, Stop> {
        let pointer = self.guest.define_variable(name, text.len() as u64 + 1, 1)?;
        self.guest.write(pointer, text)?;
        Ok(pointer)
    }

    /// A string that the program may only read. Equal texts share one object.
    pub(crate) fn constant_text(&mut self, text: &[u8]) -> Result<Pointer, Stop> {
        if let Some(&pointer) = self.system.texts.get(text) {
            return Ok(pointer);
        }
        let pointer = self.define_text(&format!("a string from `{}`", self.name), text)?;
        self.guest.make_constant(pointer);
        self.system.texts.insert(text.to_vec(), pointer);
        Ok(pointer)
    }

    /// A new array of pointers, ended by null, that lasts for the whole run.
    pub(crate) fn define_pointers(&mut self, name: &str, pointers: &[Pointer]) -> Result<Pointer, Stop> {
        let word = self.word_size();
        let array = self.guest.define_variable(name, (pointers.len() as u64 + 1) * word, word)?;
        self.store_pointers(array, pointers).map(|()| array)
    }

    pub(crate) fn store_pointers(&mut self, array: Pointer, pointers: &[Pointer]) -> Result<(), Stop> {
        let word = self.word_size();
        (0..).zip(pointers).try_for_each(|(index, &pointer)| self.store_pointer(array.offset(index * word), pointer))
    }

    /// Ends the run unless the target's constants and initialisers are Linux's.
    pub(crate) fn require_linux(&mut self) -> Result<(), Stop> {
        let triple = self.guest.triple();
        if triple.is_empty() || triple.contains("linux") {
            return Ok(());
        }
        Err(self.unsupported(format_args!("on a target other than Linux, whose constants it uses")))
    }

    /// Whether the target lays out the libraries' structures as x86-64 Linux does.
    pub(crate) fn has_x86_64_layout(&self) -> bool {
        let triple = self.guest.triple();
        let is_known = triple.is_empty() || triple.starts_with("x86_64") && triple.contains("linux");
        is_known && self.guest.pointer_width() == 64 && !self.guest.is_big_endian()
    }

    /// Ends the run unless it does.
    pub(crate) fn require_x86_64_layout(&mut self) -> Result<(), Stop> {
        if self.has_x86_64_layout() {
            return Ok(());
        }
        Err(self.unsupported(format_args!("on a target other than x86-64 Linux, whose structures it uses")))
    }
}
