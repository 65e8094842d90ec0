//! The memory of a trial. Addresses are made up, so `build` never lets one become part of a result.
//!
//! Objects lie so far apart that no pointer of a unit strays from one to another. A pointer's provenance only says which
//! parameter of the function under test it is based on.

use std::num::NonZeroU64;
use std::ops::Range;

use llvet_ir::{Align, Global, Module, Type};
use llvet_semantics::{Bits, Byte, Extent, Note, Origin, Provenance, Scalar, State, Stop, Value, decode, encode};

use super::caution::{hide_nans, hide_signaling_nans};
use super::{Setting, World};
use crate::unit::{BUFFER_ALIGN, BUFFER_BYTES, BUFFERS, Role, Unit};

/// The distance between objects. Each starts in the middle of its stretch.
const SPACING: u64 = 1 << 24;
/// The provenance of a pointer that is based on no parameter; those of the parameters follow it.
const DIRECT: u64 = 2;

#[derive(Default)]
pub struct Memory {
    /// The shared buffers, then the unit's variables, then its allocas.
    objects: Vec<Object>,
    /// The global behind each of the first objects.
    pub globals: Vec<Global>,
    traffic: Traffic,
}

struct Object {
    bytes: Vec<Byte>,
    align: u64,
}

/// Who used each shared buffer in a run: bit 0 for the global itself, and bit `n + 1` for parameter `n`.
#[derive(Clone, Copy, Default)]
pub struct Traffic {
    readers: [u64; BUFFERS],
    writers: [u64; BUFFERS],
}

impl Traffic {
    pub fn reads_through(&self, parameter: usize) -> bool {
        self.readers.iter().any(|readers| readers & 2 << parameter != 0)
    }

    pub fn writes_through(&self, parameter: usize) -> bool {
        self.writers.iter().any(|writers| writers & 2 << parameter != 0)
    }

    /// Whether `noalias` held for `parameter`.
    pub fn is_exclusive(&self, parameter: usize) -> bool {
        self.readers.iter().zip(self.writers).all(|(readers, writers)| {
            let (users, own) = (readers | writers, 2 << parameter);
            writers == 0 || users & own == 0 || users == own
        })
    }
}

fn base(object: usize) -> u64 {
    object as u64 * SPACING + SPACING / 2
}

pub fn pointer(object: usize, offset: u32, parameter: Option<usize>) -> Scalar {
    let provenance = NonZeroU64::MIN.saturating_add(DIRECT - 1 + parameter.map_or(0, |position| position as u64 + 1));
    let address = base(object) + u64::from(offset);
    Scalar { bits: Bits::new(64, address.into()), state: State::Pointer(Provenance(provenance)) }
}

fn store_size(m: &Module, ty: Type) -> u64 {
    m.layout_of(ty).map_or(0, |layout| layout.store_size)
}

impl Memory {
    pub fn extent(&self, address: u64) -> Option<Extent> {
        let index = (address / SPACING) as usize;
        self.objects.get(index).map(|object| Extent { base: base(index), size: object.bytes.len() as u64 })
    }
}

impl World {
    /// Sets memory up as `main` does before a call.
    pub(super) fn start(&mut self, setting: Setting<'_>, unit: &Unit, window: u32) {
        let m = setting.module;
        self.memory = Memory { globals: [setting.buffers, &unit.variables].concat(), ..Memory::default() };
        let mut data = unit.data.iter().skip(window as usize).copied().map(Byte::defined);
        for _ in 0..BUFFERS {
            let bytes = data.by_ref().take(BUFFER_BYTES as usize).collect();
            self.memory.objects.push(Object { bytes, align: BUFFER_ALIGN.into() });
        }
        for &global in &unit.variables {
            let Some(variable) = m[global].as_variable() else { continue };
            let start = self.allocate(m, variable.ty, m[global].align).into();
            if let Some(contents) = variable.initializer.filter(|_| variable.constant) {
                let contents = self.constant(m, contents);
                self.store(m, variable.ty, &contents, &start, None).expect("an initialiser fits its variable");
            }
        }
    }

    /// Fails unless `main` can add the shared buffers to the checksum.
    pub(super) fn finish(&mut self) -> Result<Traffic, Stop> {
        let mut bytes = self.memory.objects[..BUFFERS].iter().flat_map(|object| &object.bytes);
        match bytes.find(|byte| !byte.is_defined()).map(|byte| byte.note) {
            None => Ok(self.memory.traffic),
            Some(Note::Origin(origin)) => Err(self.fail(origin)),
            Some(_) => Err(self.fail(Origin::UNWRITTEN)),
        }
    }

    pub(super) fn allocate(&mut self, m: &Module, ty: Type, align: Option<Align>) -> Scalar {
        let bytes = vec![Byte::UNWRITTEN; m.layout_of(ty).map_or(0, |layout| layout.size) as usize];
        self.memory.objects.push(Object { bytes, align: align.map_or(1, Align::bytes) });
        pointer(self.memory.objects.len() - 1, 0, None)
    }

    /// The object and the bytes of an access, which is checked and recorded.
    fn reach(
        &mut self,
        pointer: &Value,
        length: u64,
        align: Option<Align>,
        writes: bool,
    ) -> Result<(usize, Range<usize>), Stop> {
        let address = self.number(pointer)?;
        let index = (address / SPACING) as usize;
        let (offset, align) = (address.wrapping_sub(base(index)), align.map_or(1, Align::bytes));
        let fits = |object: &Object| {
            offset.saturating_add(length) <= object.bytes.len() as u64 && align <= object.align && offset % align == 0
        };
        if !self.memory.objects.get(index).is_some_and(fits) {
            return Err(self.fail(self.here));
        }
        let users = if writes { &mut self.memory.traffic.writers } else { &mut self.memory.traffic.readers };
        if let Some(users) = users.get_mut(index) {
            *users |= 1 << pointer.scalar().provenance().map_or(0, |provenance| provenance.0.get() - DIRECT);
        }
        Ok((index, offset as usize..(offset + length) as usize))
    }

    pub(super) fn load(&mut self, m: &Module, ty: Type, pointer: &Value, align: Option<Align>) -> Result<Value, Stop> {
        let (object, range) = self.reach(pointer, store_size(m, ty), align, false)?;
        let bytes = std::mem::take(&mut self.memory.objects[object].bytes);
        let value = decode(self, m, ty, &bytes[range]);
        self.memory.objects[object].bytes = bytes;
        let mut value = value?;
        hide_signaling_nans(m, ty, &mut value, self.here);
        Ok(value)
    }

    pub(super) fn store(
        &mut self,
        m: &Module,
        ty: Type,
        value: &Value,
        pointer: &Value,
        align: Option<Align>,
    ) -> Result<(), Stop> {
        let (object, range) = self.reach(pointer, store_size(m, ty), align, true)?;
        let mut value = value.clone();
        hide_nans(m, ty, &mut value, self.here);
        encode(m, ty, 1, &value, &mut self.memory.objects[object].bytes[range]);
        Ok(())
    }

    /// A call that has no result.
    pub(super) fn perform(&mut self, role: Role, arguments: &[Value]) -> Result<(), Stop> {
        match role {
            Role::Pure(_) | Role::Ignore => {}
            Role::Observe => self.require_whole(&arguments[0])?,
            Role::Assume => {
                if self.number(&arguments[0])? == 0 {
                    return Err(self.fail(self.here));
                }
            }
            Role::Lifetime => {
                let (object, _) = self.reach(&arguments[0], 0, None, true)?;
                self.memory.objects[object].bytes.fill(Byte::UNWRITTEN);
            }
            Role::Set => {
                let length = self.number(&arguments[2])?;
                let (object, range) = self.reach(&arguments[0], length, None, true)?;
                let filler = arguments[1].scalar();
                let byte = filler.origin().map_or(Byte::defined(filler.bits.low_u64() as u8), Byte::poison);
                self.memory.objects[object].bytes[range].fill(byte);
            }
            Role::Copy | Role::Move => {
                let length = self.number(&arguments[2])?;
                let (target, to) = self.reach(&arguments[0], length, None, true)?;
                let (source, from) = self.reach(&arguments[1], length, None, false)?;
                if matches!(role, Role::Copy) && source == target && from.start < to.end && to.start < from.end {
                    return Err(self.fail(self.here));
                }
                let bytes = self.memory.objects[source].bytes[from].to_vec();
                self.memory.objects[target].bytes[to].copy_from_slice(&bytes);
            }
        }
        Ok(())
    }
}
