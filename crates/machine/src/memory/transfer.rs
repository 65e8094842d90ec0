//! Checked reads, writes and copies of bytes.

use llvet_semantics::{Bits, Byte, Context, Note, Origin, Rule, Scalar, State, Stop, Undef};

use super::{Access, Location, Mode, Storage};
use crate::Pointer;
use crate::machine::{Engine, Machine};
use crate::report::bytes;

impl<E: Engine> Machine<'_, E> {
    /// Reads what the last check allowed. Unwritten bytes get an origin that names their object.
    pub fn read_checked(&mut self, pointer: Pointer, location: Option<Location>, out: &mut [Byte]) {
        match location {
            Some(location) => {
                self.storage.read(location, out);
                let mut origin = None;
                for byte in out.iter_mut().filter(|byte| byte.note == Note::Origin(Origin::UNWRITTEN)) {
                    byte.note = Note::Origin(*origin.get_or_insert_with(|| self.unwritten_origin(location.slot)));
                }
            }
            None => out.fill(Byte::defined(0)),
        }
        for spoiled in &self.spoiled {
            let [start, end] =
                [spoiled.addresses.start, spoiled.addresses.end].map(|it| (it - pointer.address) as usize);
            // The old bits stay as the witness, for runs that go on.
            out[start..end].iter_mut().for_each(|byte| *byte = Byte { bits: byte.bits, ..spoiled.byte });
        }
    }

    /// Checks a write, and lets `change` make it.
    #[inline]
    pub fn write_with(&mut self, access: Access, change: impl FnOnce(&mut E::Storage, Location)) -> Result<(), Stop> {
        if access.length == 0 {
            return Ok(());
        }
        let location = self.check_access(access)?;
        self.check_annotations(access, location)?;
        let Some(location) = location else { return Ok(()) };
        let (object, length) = (&self.objects[location.slot], access.length);
        let is_collected = object.kind.is_collected();
        if object.tracking.is_none() && !is_collected {
            change(&mut self.storage, location);
            return Ok(());
        }
        let before = self.invariant_bytes(access, location);
        change(&mut self.storage, location);
        self.check_invariants(access, before)?;
        if is_collected { self.after_collected_write(location, length) } else { Ok(()) }
    }

    pub fn write_bytes(&mut self, access: Access, bytes: &[Byte]) -> Result<(), Stop> {
        self.write_with(access, |storage, location| storage.write(location, bytes))
    }

    /// Copies bytes with their state. The ranges may overlap.
    pub fn copy_bytes(&mut self, write: Access, read: Access) -> Result<(), Stop> {
        if write.length == 0 {
            return Ok(());
        }
        let source = self.check_access(read)?;
        self.check_annotations(read, source)?;
        let spoiled = std::mem::take(&mut self.spoiled);
        self.write_with(write, |storage, target| {
            match source {
                Some(source) => storage.copy(target, source, write.length),
                None => storage.fill(target, write.length, Byte::defined(0)),
            }
            for spoiled in spoiled {
                let (start, end) = (spoiled.addresses.start, spoiled.addresses.end);
                storage.fill(target.plus(start - read.pointer.address), end - start, spoiled.byte);
            }
        })
    }

    /// The ranges of `memcpy` must be equal or disjoint. Ranges in different objects are left to the bounds check.
    pub fn check_overlap(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop> {
        let distance = to.address.abs_diff(from.address);
        if distance == 0 || distance >= length {
            return Ok(());
        }
        let Some(slot) = self.object_of(to).filter(|&slot| Some(slot) == self.object_of(from)) else { return Ok(()) };
        let what = self.describe_object(slot);
        let message =
            format!("copy of {} between ranges of {what} that overlap by {}", bytes(length), bytes(length - distance));
        self.breach(Rule::Overlap, message, self.object_remarks(slot))
    }

    /// The plain data at `pointer`, up to `limit` bytes, without accessing it.
    pub fn peek_data(&mut self, pointer: Pointer, limit: u64) -> &[u8] {
        match self.locate(pointer) {
            Some((location, room)) => self.storage.plain_data(location, limit.min(room)),
            None => &[],
        }
    }

    /// Reads bytes that must be defined.
    pub fn inspect_data(&mut self, pointer: Pointer, length: u64) -> Result<&[u8], Stop> {
        if length == 0 {
            return Ok(&[]);
        }
        let location = self.check_access(Access::bulk(Mode::Read, pointer, length))?;
        if let Some(location) = location
            && self.spoiled.is_empty()
            && self.storage.plain_data(location, length).len() as u64 == length
        {
            return Ok(self.storage.plain_data(location, length));
        }
        let mut all = vec![Byte::UNWRITTEN; length as usize];
        self.read_checked(pointer, location, &mut all);
        for (index, byte) in all.iter().enumerate() {
            match byte.note {
                Note::None => {}
                Note::Pointer { provenance, .. } => self.expose(provenance),
                Note::Origin(origin) => {
                    let undef = Undef { mask: Bits::new(8, byte.undef.into()), inexact: byte.inexact, tied: 0, origin };
                    let state = if byte.poison != 0 { State::Poison(origin) } else { State::Undef(undef) };
                    let role = match location {
                        Some(at) => {
                            format!("the byte at {}", self.describe_place(at.slot, pointer.offset(index as u64)))
                        }
                        None => format!("byte {index} of what is read"),
                    };
                    self.require_defined(
                        Rule::LibraryInput,
                        &role,
                        &Scalar { bits: Bits::new(8, byte.bits.into()), state },
                    )?;
                }
            }
        }
        self.scratch = all.iter().map(|byte| byte.bits).collect();
        Ok(&self.scratch)
    }

    /// Reads defined bytes up to and including the first `end`, or `limit` bytes.
    pub fn inspect_data_until(&mut self, pointer: Pointer, end: u8, limit: u64) -> Result<&[u8], Stop> {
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
                let mut byte = [Byte::UNWRITTEN];
                if let Some((location, 1..)) = self.locate(next) {
                    self.storage.read(location, &mut byte);
                }
                if !byte[0].is_defined() || byte[0].bits == end {
                    break;
                }
            }
            stride = (stride * 2).min(1 << 16);
        }
        self.inspect_data(pointer, length)
    }
}
