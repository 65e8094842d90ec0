//! The memory of a trial. Addresses are made up, so `build` never lets one become part of a result.
//!
//! Objects lie so far apart that no pointer of a unit strays from one to another. A pointer's provenance only says which
//! parameter of the function under test it is based on.

use std::num::NonZeroU64;
use std::ops::Range;

use llvet_ir::{Align, Global, InstKind, Module, Type};
use llvet_semantics::decoded::{Effect, MemoryOperation, variable_align};
use llvet_semantics::{
    Bits, Byte, Extent, Note, Origin, Provenance, Scalar, State, Stop, Value, atomic_update, decode, encode,
};

use super::caution::{hide_nans, hide_signaling_nans};
use super::{Setting, World};
use crate::unit::{BUFFER_ALIGN, BUFFER_BYTES, BUFFERS, Unit};

/// The distance between objects. Each starts in the middle of its stretch.
const SPACING: u64 = 1 << 24;
/// The provenance of a pointer that is based on no parameter; those of the parameters follow it.
const DIRECT: u64 = 2;

#[derive(Default)]
pub struct TrialMemory {
    /// The shared buffers, then the unit's variables, then its allocas.
    objects: Vec<TrialObject>,
    /// The global behind each of the first objects.
    pub globals: Vec<Global>,
    traffic: Traffic,
}

struct TrialObject {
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

impl TrialMemory {
    pub fn extent(&self, address: u64) -> Option<Extent> {
        let index = (address / SPACING) as usize;
        self.objects.get(index).map(|object| Extent { base: base(index), size: object.bytes.len() as u64 })
    }
}

impl World {
    /// Sets memory up as `main` does before a call.
    pub(super) fn start(&mut self, setting: Setting<'_>, unit: &Unit, window: u32) {
        let m = setting.module;
        self.memory = TrialMemory { globals: [setting.buffers, &unit.variables].concat(), ..TrialMemory::default() };
        let mut data = unit.data.iter().skip(window as usize).copied().map(Byte::defined);
        for _ in 0..BUFFERS {
            let bytes = data.by_ref().take(BUFFER_BYTES as usize).collect();
            self.memory.objects.push(TrialObject { bytes, align: BUFFER_ALIGN.into() });
        }
        for &global in &unit.variables {
            let Some(variable) = m[global].as_variable() else { continue };
            let size = m.layout_of(variable.ty).map_or(0, |layout| layout.size);
            let start = self.allocate(size, variable_align(m, global)).into();
            if let Some(contents) = variable.initializer.filter(|_| variable.constant) {
                let contents = self.constant(m, contents);
                self.store(m, variable.ty, &contents, &start, Align::ONE).expect("an initialiser fits its variable");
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

    pub(super) fn allocate(&mut self, size: u64, align: Align) -> Scalar {
        let bytes = vec![Byte::UNWRITTEN; size as usize];
        self.memory.objects.push(TrialObject { bytes, align: align.bytes() });
        pointer(self.memory.objects.len() - 1, 0, None)
    }

    /// The object and the bytes of an access, which is checked and recorded.
    fn reach(
        &mut self,
        pointer: &Value,
        length: u64,
        align: Align,
        writes: bool,
    ) -> Result<(usize, Range<usize>), Stop> {
        let address = self.number(pointer)?;
        let index = (address / SPACING) as usize;
        let (offset, align) = (address.wrapping_sub(base(index)), align.bytes());
        let fits = |object: &TrialObject| {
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

    /// A load, a store or an atomic operation, with its operands in the order in which it lists them.
    pub(super) fn access(
        &mut self,
        m: &Module,
        kind: &InstKind,
        operation: MemoryOperation,
        operands: &[Value],
    ) -> Result<Value, Stop> {
        let MemoryOperation { ty, align, .. } = operation;
        if let InstKind::Store { .. } = kind {
            return self.store(m, ty, &operands[0], &operands[1], align).map(|()| Value::VOID);
        }
        let pointer = &operands[0];
        let old = self.load(m, ty, pointer, align)?;
        match *kind {
            InstKind::AtomicRmw { op, .. } => {
                let new = atomic_update(self, m, op, ty, &old, &operands[1])?;
                self.store(m, ty, &new, pointer, align).map(|()| old)
            }
            InstKind::CmpXchg { .. } => {
                let matches = self.number(&old)? == self.number(&operands[1])?;
                self.store(m, ty, if matches { &operands[2] } else { &old }, pointer, align)?;
                Ok(Value::List(vec![old, Scalar::int(1, matches.into()).into()]))
            }
            _ => Ok(old),
        }
    }

    fn load(&mut self, m: &Module, ty: Type, pointer: &Value, align: Align) -> Result<Value, Stop> {
        let (object, range) = self.reach(pointer, store_size(m, ty), align, false)?;
        let bytes = std::mem::take(&mut self.memory.objects[object].bytes);
        let value = decode(self, m, ty, &bytes[range]);
        self.memory.objects[object].bytes = bytes;
        let mut value = value?;
        hide_signaling_nans(m, ty, &mut value, self.here);
        Ok(value)
    }

    fn store(&mut self, m: &Module, ty: Type, value: &Value, pointer: &Value, align: Align) -> Result<(), Stop> {
        let (object, range) = self.reach(pointer, store_size(m, ty), align, true)?;
        let mut value = value.clone();
        hide_nans(m, ty, &mut value, self.here);
        encode(m, ty, 1, &value, &mut self.memory.objects[object].bytes[range]);
        Ok(())
    }

    /// A call of an intrinsic that has no result.
    pub(super) fn perform(&mut self, effect: Effect, arguments: &[Value]) -> Result<(), Stop> {
        match effect {
            Effect::Assume => {
                if self.number(&arguments[0])? == 0 {
                    return Err(self.fail(self.here));
                }
            }
            Effect::LifetimeStart | Effect::LifetimeEnd => {
                let (object, _) = self.reach(&arguments[0], 0, Align::ONE, true)?;
                self.memory.objects[object].bytes.fill(Byte::UNWRITTEN);
            }
            Effect::MemSet(_) => {
                let length = self.number(&arguments[2])?;
                let (object, range) = self.reach(&arguments[0], length, Align::ONE, true)?;
                let filler = arguments[1].scalar();
                let byte = filler.origin().map_or(Byte::defined(filler.bits.low_u64() as u8), Byte::poison);
                self.memory.objects[object].bytes[range].fill(byte);
            }
            Effect::MemCopy(_) | Effect::MemMove(_) => {
                let length = self.number(&arguments[2])?;
                let (target, to) = self.reach(&arguments[0], length, Align::ONE, true)?;
                let (source, from) = self.reach(&arguments[1], length, Align::ONE, false)?;
                if matches!(effect, Effect::MemCopy(_))
                    && source == target
                    && from.start < to.end
                    && to.start < from.end
                {
                    return Err(self.fail(self.here));
                }
                let bytes = self.memory.objects[source].bytes[from].to_vec();
                self.memory.objects[target].bytes[to].copy_from_slice(&bytes);
            }
            _ => unreachable!("{effect:?} is never generated"),
        }
        Ok(())
    }
}
