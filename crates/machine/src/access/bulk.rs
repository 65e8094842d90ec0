//! Copies and fills of bytes, and the reads of a library function that must see defined ones.

use llvet_memory::{Access, Content, Location, Mode, Pointer, Style};
use llvet_report::Role;
use llvet_semantics::{Bits, Byte, Note, Rule, Scalar, State, Stop, Undef};

use super::load::Bytes;
use crate::state::{Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    /// Reads bytes with their state, on behalf of no instruction's metadata.
    pub(crate) fn read_bytes(&mut self, pointer: Pointer, length: u64) -> Result<Bytes, Stop> {
        let permit = self.request(&Access::bulk(Mode::Read, pointer, length))?;
        Ok(self.read(&permit, length))
    }

    /// Writes `length` copies of a byte.
    pub(crate) fn fill_bytes(&mut self, to: Pointer, byte: Byte, length: u64, style: Style) -> Result<(), Stop> {
        let access = self.byte_access(Mode::Write, to, length, style);
        self.write(&access, Content::Fill(byte))
    }

    /// Copies bytes with their state, as `llvm.memmove` does.
    pub(crate) fn copy_bytes(&mut self, to: Pointer, from: Pointer, length: u64, style: Style) -> Result<(), Stop> {
        let read = self.byte_access(Mode::Read, from, length, style);
        let source = self.request(&read)?;
        let write = Access { pointer: to, mode: Mode::Write, ..read };
        let bytes = source.inside.map(|_| self.read(&source, length));
        self.write(&write, bytes.as_deref().map_or(Content::Copy(source.location, &source.patches), Content::Bytes))
    }

    /// The same, as `llvm.memcpy` does: the ranges must be equal or disjoint.
    pub(crate) fn copy_disjoint_bytes(
        &mut self,
        to: Pointer,
        from: Pointer,
        length: u64,
        style: Style,
    ) -> Result<(), Stop> {
        let overlap = self.memory.check_overlap(to, from, length);
        self.settle_all(overlap)?;
        self.copy_bytes(to, from, length, style)
    }

    /// The plain data at `pointer`, up to `limit` bytes, without accessing it.
    pub(crate) fn peek_data(&mut self, pointer: Pointer, limit: u64) -> &[u8] {
        match self.memory.locate(pointer) {
            Some((location, room)) => self.memory.plain_data(location, limit.min(room)),
            None => &[],
        }
    }

    /// The byte at `pointer`, without accessing it; `None` if there is none.
    pub(crate) fn peek_byte(&mut self, pointer: Pointer) -> Option<Byte> {
        let (location, 1..) = self.memory.locate(pointer)? else { return None };
        let mut byte = [Byte::UNWRITTEN];
        self.memory.read(location, &mut byte);
        Some(byte[0])
    }

    /// Reads bytes that must be defined.
    pub(crate) fn inspect_data(&mut self, pointer: Pointer, length: u64) -> Result<&[u8], Stop> {
        let permit = self.request(&Access::bulk(Mode::Read, pointer, length))?;
        if let Some(location) = permit.whole()
            && self.memory.plain_data(location, length).len() as u64 == length
        {
            return Ok(self.memory.plain_data(location, length));
        }
        let bytes = self.read(&permit, length);
        for (address, byte) in (pointer.address..).zip(&bytes) {
            self.inspect_byte(byte, permit.location, address)?;
        }
        self.library_call.inspected = bytes.iter().map(|byte| byte.bits).collect();
        Ok(&self.library_call.inspected)
    }

    fn inspect_byte(&mut self, byte: &Byte, start: Option<Location>, address: u64) -> Result<(), Stop> {
        let origin = match byte.note {
            Note::None => return Ok(()),
            Note::Pointer { provenance, .. } => {
                self.memory.expose(Some(provenance));
                return Ok(());
            }
            Note::Origin(origin) => origin,
        };
        let undef =
            Undef { mask: Bits::new(8, byte.undef.into()), inexact: byte.inexact, tied: 0, is_poison: false, origin };
        let state = if byte.poison != 0 { State::Poison(origin) } else { State::Undef(undef) };
        let role = Role::Byte(self.describe_place(start.map(|start| start.slot), address));
        self.undefined_use(
            Rule::LibraryInput,
            role,
            &Scalar { bits: Bits::new(8, byte.bits.into()), state },
            Vec::new(),
        )
    }

    /// Reads defined bytes up to and including the first `end`, or `limit` bytes.
    pub(crate) fn inspect_data_until(&mut self, pointer: Pointer, end: u8, limit: u64) -> Result<&[u8], Stop> {
        let (mut length, mut stride) = (0, 64);
        while length < limit {
            let next = pointer.offset(length);
            let data = self.peek_data(next, stride.min(limit - length));
            if let Some(index) = data.iter().position(|&byte| byte == end) {
                length += index as u64 + 1;
                break;
            }
            length += data.len() as u64;
            if data.is_empty() {
                // Only a byte of a pointer lets the search go on. Anything else is reported below.
                length += 1;
                if !self.peek_byte(next).is_some_and(|byte| byte.is_defined() && byte.bits != end) {
                    break;
                }
            }
            stride = (stride * 2).min(1 << 16);
        }
        self.inspect_data(pointer, length)
    }
}
