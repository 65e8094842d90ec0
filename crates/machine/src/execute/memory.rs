//! The memory instructions: `alloca`, `load`, `store`, `fence`, `cmpxchg` and `atomicrmw`.

use llvet_ir::{Align, AtomicOrdering, Function, Inst, InstKind, Type, TypeData};
use llvet_semantics::{
    Byte, Context, Rule, Scalar, State, Stop, Value, atomic_update, decode, decode_scalar, encode, encode_scalar,
    require_holdable,
};
use smallvec::SmallVec;

use super::{Event, Flow};
use crate::analysis::Operand;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Key, Life, Location, Mode, ObjectKind, Storage, Style};
use crate::origins::Step;
use crate::promise::Role;
use crate::races::AtomicKind;
use crate::trace::Trace;
use crate::{Kind, Pointer};

/// Where and how a value of some type is accessed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub pointer: Pointer,
    pub ty: Type,
    /// `None` claims the type's own.
    pub align: Option<u64>,
    pub style: Style,
}

impl<'m, E: Engine> Machine<'m, E> {
    /// The store size, the allocation size and the alignment of a type.
    pub(super) fn measure(&mut self, ty: Type) -> Result<(u64, u64, u64), Stop> {
        let Some(layout) = self.module.layout_of(ty) else {
            let module = self.module;
            return Err(self.unsupported(format_args!("a value of type {} in memory", module.display_type(ty))));
        };
        let scale = if layout.scalable { self.options.vscale.into() } else { 1 };
        // Lanes of a scalable vector that do not fill bytes still pack together.
        let store_size = if layout.scalable && self.module.types.lanes(ty).is_some() {
            (layout.bits * scale).div_ceil(8)
        } else {
            layout.store_size.saturating_mul(scale)
        };
        Ok((store_size, layout.size.saturating_mul(scale), layout.align.bytes()))
    }

    pub(super) fn alloca(
        &mut self,
        inst: Inst,
        ty: Type,
        allocated: Type,
        count: Option<Operand>,
        align: Option<Align>,
    ) -> Result<Value, Stop> {
        let (_, mut size, _) = self.measure(allocated)?;
        if let Some(count) = count {
            let count = self.defined_operand(count, Rule::UndefinedOperand, "the number of elements")?.bits;
            size = size.saturating_mul(count.low_u128().try_into().unwrap_or(u64::MAX));
        }
        let align =
            align.or(self.module.layout_of(allocated).map(|layout| layout.preferred_align)).map_or(1, Align::bytes);
        let (point, depth) = (self.point(), self.thread.depth());
        let facts = self.facts_of(point.routine);
        let kind = if facts.private.contains(inst) { ObjectKind::Private } else { ObjectKind::Stack };
        let life = if facts.dormant.contains(inst) && self.options.checks.has(Rule::Lifetime) {
            Life::Dormant
        } else {
            Life::Live
        };
        let pointer = self.allocate_local(depth, (size, align), (kind, life), Trace::at(point))?;
        self.thread.top_mut().needs_cleanup = true;
        Ok(pointer.to_scalar(self.width_of_pointer(ty)).into())
    }

    #[inline]
    fn access_to(&mut self, place: Place, mode: Mode) -> Result<Access, Stop> {
        let module = self.module;
        require_holdable(self, module, place.ty)?;
        let (length, _, natural) = self.measure(place.ty)?;
        Ok(Access { pointer: place.pointer, length, align: place.align.unwrap_or(natural), mode, style: place.style })
    }

    fn take_buffer(&mut self, length: u64) -> Vec<Byte> {
        let mut bytes = std::mem::take(&mut self.byte_buffer);
        bytes.clear();
        bytes.resize(length as usize, Byte::UNWRITTEN);
        bytes
    }

    pub(super) fn load_value(&mut self, place: Place) -> Result<Value, Stop> {
        let access = self.access_to(place, Mode::Read)?;
        self.spoiled.clear();
        let location = if access.length == 0 { None } else { self.check_access(access)? };
        self.check_annotations(access, location)?;
        self.decode_checked(place.pointer, location, place.ty, access.length)
    }

    /// The value that the last check allowed a load of.
    pub fn decode_checked(
        &mut self,
        pointer: Pointer,
        location: Option<Location>,
        ty: Type,
        length: u64,
    ) -> Result<Value, Stop> {
        if let TypeData::Int(_) | TypeData::Pointer(0) = self.module[ty]
            && let Some(width) = self.module.layout_of(ty).and_then(|layout| layout.bits.try_into().ok())
            && let Some(scalar) = self.plain_word(location, width, ty == Type::PTR)
        {
            return Ok(scalar.into());
        }
        let (module, mut bytes) = (self.module, self.take_buffer(length));
        self.read_checked(pointer, location, &mut bytes);
        let mut value = decode(self, module, ty, &bytes)?;
        self.byte_buffer = bytes;
        if self.spoiled.is_empty() {
            self.follow(&mut value, Step::Loaded);
        }
        Ok(value)
    }

    /// Whether storage can hold a scalar of this width without taking it apart.
    #[inline]
    fn is_whole_word(&self, width: u32) -> bool {
        matches!(width, 8 | 16 | 32 | 64) && !self.big_endian && self.pointer_width == 64
    }

    /// A shortcut for the common load, after its check.
    #[inline]
    fn plain_word(&mut self, location: Option<Location>, width: u32, is_pointer: bool) -> Option<Scalar> {
        let location = location.filter(|_| self.spoiled.is_empty() && self.is_whole_word(width))?;
        let (address, key) = self.storage.load_word(location, (width / 8) as u8)?;
        if !is_pointer {
            self.objects.expose(key);
        }
        Some(Pointer { address, provenance: key.provenance() }.to_scalar(width))
    }

    fn write_scalar(&mut self, access: Access, value: &Scalar) -> Result<(), Stop> {
        let (is_word, big_endian) = (self.is_whole_word(value.width()) && value.origin().is_none(), self.big_endian);
        self.write_with(access, |storage, at| {
            let (size, bits) = (access.length as u8, value.bits.low_u64());
            if !is_word || storage.store_word(at, size, bits, value.provenance().into()).is_none() {
                let mut bytes = SmallVec::<[Byte; 16]>::from_elem(Byte::UNWRITTEN, access.length as usize);
                encode_scalar(value, big_endian, &mut bytes);
                storage.write(at, &bytes);
            }
        })
    }

    pub(super) fn store_value(&mut self, place: Place, mut value: Value) -> Result<(), Stop> {
        let access = self.access_to(place, Mode::Write)?;
        self.follow(&mut value, Step::Stored);
        if let Value::Scalar(scalar) = &value {
            return self.write_scalar(access, scalar);
        }
        let mut bytes = self.take_buffer(access.length);
        encode(self.module, place.ty, self.options.vscale, &value, &mut bytes);
        self.write_bytes(access, &bytes)?;
        self.byte_buffer = bytes;
        Ok(())
    }

    /// Adds the running instruction to the path of any poison or undef in `value`.
    #[inline]
    pub fn follow(&mut self, value: &mut Value, step: Step) {
        let point = self.point();
        self.origins.follow(value, point, step);
    }

    /// A load that claims no alignment.
    pub fn load_scalar(&mut self, pointer: Pointer, kind: Kind, style: Style) -> Result<Scalar, Stop> {
        let width = self.width_of_kind(kind);
        let access = Access { style, ..Access::bulk(Mode::Read, pointer, width.div_ceil(8).into()) };
        let location = self.check_access(access)?;
        self.check_annotations(access, location)?;
        if let Some(scalar) = self.plain_word(location, width, kind == Kind::Pointer) {
            return Ok(scalar);
        }
        let mut bytes = SmallVec::<[Byte; 16]>::from_elem(Byte::UNWRITTEN, access.length as usize);
        self.read_checked(pointer, location, &mut bytes);
        let (pointer_bytes, big_endian) = (self.pointer_width.div_ceil(8) as usize, self.big_endian);
        decode_scalar(self, width, kind == Kind::Pointer, pointer_bytes, big_endian, &bytes)
    }

    pub fn store_scalar(&mut self, pointer: Pointer, value: &Scalar, style: Style) -> Result<(), Stop> {
        let length = value.width().div_ceil(8).into();
        self.write_scalar(Access { style, ..Access::bulk(Mode::Write, pointer, length) }, value)
    }

    pub(super) fn width_of_kind(&self, kind: Kind) -> u32 {
        match kind {
            Kind::Int(width) | Kind::Float(width) => width,
            Kind::Pointer | Kind::Void | Kind::Other => self.pointer_width,
        }
    }

    pub(super) fn access_memory(&mut self, function: &'m Function, inst: Inst) -> Result<Flow, Stop> {
        let (data, thread) = (&function[inst], self.thread.id);
        let place = |machine: &mut Self, pointer, ty, align: Option<Align>, volatile, atomic: bool| {
            let style = if atomic {
                Style::Atomic
            } else if volatile {
                Style::Volatile
            } else {
                Style::Plain
            };
            // An atomic operation without `align` claims its own size.
            let align = align.map(Align::bytes).or(if atomic {
                Some(machine.measure(ty)?.0.next_power_of_two())
            } else {
                None
            });
            Ok(Place { pointer: machine.address_operand(pointer)?, ty, align, style })
        };
        let type_of = |operand| self.module.type_of(function, operand);
        let (result, synchronises) = match data.kind {
            InstKind::Load { pointer, align, volatile, atomic } => {
                let place = place(self, pointer, data.ty, align, volatile, atomic.is_some())?;
                atomic.inspect(|atomic| {
                    self.races.before_atomic(thread, place.pointer.address, AtomicKind::Load, atomic.ordering)
                });
                let mut value = self.load_value(place)?;
                self.constrain_loaded(inst, data.ty, &mut value)?;
                (value, atomic.is_some())
            }
            InstKind::Store { value, pointer, align, volatile, atomic } => {
                let ty = type_of(value);
                let (value, place) =
                    (self.operand(value)?, place(self, pointer, ty, align, volatile, atomic.is_some())?);
                self.store_value(place, value)?;
                atomic.inspect(|atomic| {
                    self.races.after_atomic(thread, place.pointer.address, AtomicKind::Store, atomic.ordering)
                });
                (Value::VOID, atomic.is_some())
            }
            InstKind::AtomicRmw { op, pointer, value, atomic, align, volatile, .. } => {
                let (operand, place) = (self.operand(value)?, place(self, pointer, data.ty, align, volatile, true)?);
                self.races.before_atomic(thread, place.pointer.address, AtomicKind::Update, atomic.ordering);
                let old = self.load_value(place)?;
                let module = self.module;
                let new = atomic_update(self, module, op, data.ty, &old, &operand)?;
                self.store_value(place, new)?;
                self.races.after_atomic(thread, place.pointer.address, AtomicKind::Update, atomic.ordering);
                (old, true)
            }
            InstKind::CmpXchg { pointer, expected, replacement, atomic, failure, align, volatile, .. } => {
                let ty = type_of(expected);
                let (place, expected) = (place(self, pointer, ty, align, volatile, true)?, self.operand(expected)?);
                let replacement = self.operand(replacement)?;
                (self.compare_exchange(place, expected.scalar(), replacement, [atomic.ordering, failure])?, true)
            }
            InstKind::Fence { atomic } => {
                if &self.module[atomic.scope] != b"singlethread" {
                    self.races.fence(thread, atomic.ordering);
                }
                (Value::VOID, false)
            }
            _ => unreachable!("not a memory instruction"),
        };
        self.finish(inst, data.ty, result);
        self.scheduler.switch_offered |= synchronises;
        Ok(self.next_or_switch())
    }

    /// Goes on, by way of the scheduler if another thread has been offered a turn.
    #[inline]
    pub(super) fn next_or_switch(&mut self) -> Flow {
        self.scheduler.switch_offered &= self.scheduler.has_others();
        if self.scheduler.switch_offered { Flow::Event(Event::Pause) } else { Flow::Next }
    }

    /// Applies what the running load's metadata promises of its result.
    pub fn constrain_loaded(&mut self, inst: Inst, ty: Type, value: &mut Value) -> Result<(), Stop> {
        self.constrain_annotated(inst, ty, value, Role::Loaded)
    }

    pub(super) fn constrain_annotated(
        &mut self,
        inst: Inst,
        ty: Type,
        value: &mut Value,
        role: Role,
    ) -> Result<(), Stop> {
        let facts = self.facts_of(self.thread.top().routine).clone();
        facts.annotations.result(inst).map_or(Ok(()), |terms| self.constrain(value, ty, &[(terms, None)], role))
    }

    fn compare_exchange(
        &mut self,
        place: Place,
        expected: &Scalar,
        replacement: Value,
        [success, failure]: [AtomicOrdering; 2],
    ) -> Result<Value, Stop> {
        let (thread, address) = (self.thread.id, place.pointer.address);
        self.races.before_atomic(thread, address, AtomicKind::Load, failure);
        let old = self.load_value(place)?;
        for (role, scalar) in [("the expected value", expected), ("the value in memory", old.scalar())] {
            match &scalar.state {
                // Padding reaches `cmpxchg` in correct programs.
                State::Undef(undef) if !self.options.strict => {
                    self.warn(
                        Rule::UndefinedOperand,
                        format_args!("{role} that `cmpxchg` compares has undef bits"),
                        Some(undef.origin),
                    )?;
                }
                _ => self.require_defined(Rule::UndefinedOperand, role, scalar)?,
            }
        }
        let equal = old.scalar().bits == expected.bits;
        let is_constant =
            self.objects.slot_of(Key::from(place.pointer.provenance)).is_some_and(|slot| !self.objects[slot].writable);
        if equal || is_constant {
            self.races.before_atomic(thread, address, AtomicKind::Update, success);
            self.store_value(place, replacement)?;
            self.races.after_atomic(thread, address, AtomicKind::Update, success);
        }
        Ok(Value::List(vec![old, Scalar::int(1, equal.into()).into()]))
    }
}
