//! C's types in the program's memory, and the library's own static objects.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::{Rule, Scalar, Stop};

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

    /// A new array of pointers, ended by null, that lasts for the whole run.
    pub(crate) fn define_pointers(&mut self, name: &str, pointers: &[Pointer]) -> Result<Pointer, Stop> {
        let word = self.word_size();
        let array = self.guest.define_variable(name, (pointers.len() as u64 + 1) * word, word)?;
        for (index, &pointer) in (0..).zip(pointers) {
            self.store_pointer(array.offset(index * word), pointer)?;
        }
        Ok(array)
    }

    /// Ends the run unless the target lays out the C library's structures as x86-64 Linux does.
    pub(crate) fn require_x86_64_layout(&mut self) -> Result<(), Stop> {
        let triple = self.guest.triple();
        let is_known = triple.is_empty() || triple.starts_with("x86_64") && triple.contains("linux");
        if is_known && self.guest.pointer_width() == 64 && !self.guest.is_big_endian() {
            return Ok(());
        }
        Err(self.unsupported(format_args!("on a target other than x86-64 Linux, whose structures it uses")))
    }
}
