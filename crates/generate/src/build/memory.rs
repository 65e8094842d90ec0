//! Loads, stores and memory intrinsics on bytes that may be read at any type.

use llvet_ir::{Align, Atomic, AtomicOrdering, Attribute, BinaryOp, InstKind, RmwOp, Symbol, Type, Value};

use super::Builder;
use super::conversions::Sign;
use super::pointers::{Pointer, Use};
use crate::Feature;
use crate::numbers::width_of;

/// The sizes of allocas and of the blocks that are copied and filled.
const BLOCK_SIZES: &[u32] = &[1, 2, 3, 4, 4, 6, 8, 8, 8, 12, 16, 16, 16, 24, 32, 40, 64];

impl Builder {
    pub(super) fn memory_statement(&mut self) {
        match self.random.below(24) {
            0..=4 => self.load_statement(),
            5..=10 => self.store_statement(),
            11..=13 => {
                let size = self.random.pick(BLOCK_SIZES);
                let target = self.address(size, Use::Write);
                self.overwrite(target, size);
            }
            14..=17 => self.temporary(),
            18 | 19 => self.pointer_statement(),
            20 => self.atomic(),
            21 => self.bytewise(),
            _ => self.slot_statement(),
        }
    }

    /// A type to access memory at.
    fn access_type(&mut self) -> Type {
        let scalar = if self.random.chance(25) {
            self.random.pick(&[Type::I8, Type::I16, Type::I32, Type::I64])
        } else {
            self.some_scalar()
        };
        let scalar = self.storable(scalar);
        let lanes = self.style.palette.lanes.min(64 / self.size_of(scalar));
        let is_vector = self.has(Feature::Vectors) && self.frame.counter.is_none() && self.random.chance(20);
        if is_vector { self.module.types.vector(scalar, lanes) } else { scalar }
    }

    /// Any alignment that is true of `pointer`.
    fn claimed_align(&self, pointer: Pointer, ty: Type) -> u32 {
        let natural = pointer.align.min(self.size_of(ty).next_power_of_two());
        self.random.pick(&[natural, natural, natural, pointer.align, 1])
    }

    pub(super) fn load_statement(&mut self) {
        let ty = self.access_type();
        let pointer = self.address(self.size_of(ty), Use::Read);
        self.read(ty, pointer);
    }

    pub(super) fn store_statement(&mut self) {
        let is_whole_bytes = |ty| !self.module.types.is_aggregate(ty) && width_of(&self.module, ty).is_multiple_of(8);
        let ty = match self.find(|ty| is_whole_bytes(ty) && self.size_of(ty) <= 64).filter(|_| self.random.chance(60)) {
            Some(value) => self.type_of(value),
            None => self.access_type(),
        };
        let pointer = self.address(self.size_of(ty), Use::Write);
        self.write_to(ty, pointer);
    }

    /// Loads or stores something at `pointer`.
    pub(super) fn access(&mut self, pointer: Pointer) {
        if self.random.chance(50) { self.read_part(pointer) } else { self.write_part(pointer) }
    }

    fn part_of(&mut self, whole: Pointer) -> (Type, Pointer) {
        let ty = Some(self.access_type()).filter(|&ty| self.size_of(ty) <= whole.room).unwrap_or(Type::I8);
        (ty, self.within(whole, self.size_of(ty)))
    }

    fn read_part(&mut self, whole: Pointer) {
        let (ty, pointer) = self.part_of(whole);
        self.read(ty, pointer);
    }

    fn write_part(&mut self, whole: Pointer) {
        let (ty, pointer) = self.part_of(whole);
        self.write_to(ty, pointer);
    }

    fn read(&mut self, ty: Type, pointer: Pointer) {
        let value = self.load(ty, pointer.value, self.claimed_align(pointer, ty));
        self.perhaps_volatile(value);
        self.publish(value);
    }

    fn write_to(&mut self, ty: Type, pointer: Pointer) {
        let value = if self.random.chance(10) { self.number(ty, 0) } else { self.operand_or_constant(ty, 25) };
        let store = self.store(value, pointer.value, self.claimed_align(pointer, ty));
        self.perhaps_volatile(store);
    }

    fn perhaps_volatile(&mut self, access: Value) {
        let is_volatile = self.random.chance(2);
        if let Some(InstKind::Load { volatile, .. } | InstKind::Store { volatile, .. }) = self.kind_mut(access) {
            *volatile = is_volatile;
        }
    }

    /// Fills or copies over up to `size` bytes at `target`.
    fn overwrite(&mut self, target: Pointer, size: u32) {
        let length =
            if self.random.chance(15) { self.bounded(Type::I64, size) } else { self.number(Type::I64, size.into()) };
        if self.random.chance(40) {
            return self.fill(target, length);
        }
        let source = self.address(size, Use::Read);
        let stem = if source.value == target.value || self.random.chance(50) { "memmove" } else { "memcpy" };
        self.copy(stem, target, source, length);
    }

    fn fill(&mut self, target: Pointer, length: Value) {
        let byte =
            if self.random.chance(35) { self.number(Type::I8, 0) } else { self.operand_or_constant(Type::I8, 60) };
        let no = self.number(Type::I1, 0);
        let call = self.intrinsic("memset", &[Type::PTR, Type::I64], Type::VOID, &[target.value, byte, length, no]);
        self.describe_arguments(call, &[target]);
    }

    pub(super) fn copy(&mut self, stem: &str, target: Pointer, source: Pointer, length: Value) {
        let arguments = [target.value, source.value, length, self.number(Type::I1, 0)];
        let call = self.intrinsic(stem, &[Type::PTR, Type::PTR, Type::I64], Type::VOID, &arguments);
        self.describe_arguments(call, &[target, source]);
    }

    /// Notes on `call` some of what is known of its first arguments.
    fn describe_arguments(&mut self, call: Value, pointers: &[Pointer]) {
        for (position, pointer) in pointers.iter().enumerate() {
            let align =
                Some(Attribute::Align(Align::at_least(pointer.align.into()))).filter(|_| self.random.chance(70));
            let is_sized = pointer.room > 0 && self.has(Feature::Facts) && self.random.chance(30);
            let size = is_sized.then_some(Attribute::Dereferenceable(pointer.room.into()));
            let set = self.module.attribute_set(align.into_iter().chain(size));
            if let Some(call) = self.kind_mut(call).and_then(InstKind::as_call_mut) {
                call.attributes.set_param(position, set);
            }
        }
    }

    /// An alloca that is filled, perhaps changed, and read or copied out.
    fn temporary(&mut self) {
        let size = self.random.pick(BLOCK_SIZES);
        let length = self.number(Type::I64, size.into());
        let (source, local) = (self.address(size, Use::Read), self.local(size));
        match self.random.below(10) {
            0..=2 if self.has(Feature::Undef) => self.write_part(local),
            0..=3 => self.fill(local, length),
            _ => self.copy("memcpy", local, source, length),
        }
        if self.random.chance(35) {
            self.write_part(local);
        }
        let target = self.address(size, Use::Write);
        self.frame.pointers.push(local);
        if self.style.depth < 3 && self.random.chance(35) {
            self.statement();
        }
        if self.random.chance(50) {
            self.read_part(local);
        } else {
            let length = if self.random.chance(75) {
                length
            } else {
                self.number(Type::I64, self.random.between(1, size).into())
            };
            self.copy("memcpy", target, local, length);
        }
    }

    fn atomic(&mut self) {
        let ty = self.random.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
        let pointer = self.address(self.size_of(ty), Use::Write);
        // A misaligned atomic would need a library call.
        let ty = if pointer.align < self.size_of(ty) { self.module.types.int(pointer.align * 8) } else { ty };
        let (pointer, align) = (pointer.value, Align::new(self.size_of(ty).into()));
        let ordering = self.random.pick(&AtomicOrdering::ALL[1..]);
        let (atomic, value) = (Atomic::new(ordering, Symbol::EMPTY), self.operand_or_constant(ty, 50));
        let result = if self.random.chance(75) {
            let op = self.random.pick(&RmwOp::ALL[..=RmwOp::UMin as usize]);
            self.emit(InstKind::AtomicRmw { op, pointer, value, atomic, align, volatile: false }, ty)
        } else {
            let (replacement, failure) = (self.operand(ty), AtomicOrdering::Monotonic);
            let pair = self.module.types.literal_struct(&[ty, Type::I1], false);
            let kind = InstKind::CmpXchg {
                pointer,
                expected: value,
                replacement,
                atomic,
                failure,
                align,
                volatile: false,
                weak: false,
            };
            self.emit(kind, pair)
        };
        self.publish(result);
    }

    /// Reads or writes an integer in pieces, in either byte order or nearly so. Compilers merge such accesses.
    fn bytewise(&mut self) {
        let (piece, count) = self.random.pick(&[
            (Type::I8, 2),
            (Type::I8, 4),
            (Type::I8, 4),
            (Type::I16, 2),
            (Type::I16, 4),
            (Type::I32, 2),
        ]);
        let bits = self.size_of(piece) * 8;
        let whole = self.module.types.int((bits * count * self.random.pick(&[1, 1, 2])).min(64));
        let mut shifts: Vec<_> = (0..count).map(|index| i128::from(index * bits)).collect();
        match self.random.below(5) {
            0 => self.random.shuffle(&mut shifts),
            1 | 2 => shifts.reverse(),
            _ => {}
        }
        let purpose = self.random.pick(&[Use::Read, Use::Write]);
        let mut value = if purpose == Use::Write { Some(self.operand(whole)) } else { None };
        for ((pointer, align), shift) in self.row(piece, count, purpose).into_iter().zip(shifts) {
            if let (Use::Write, Some(value)) = (purpose, value) {
                let shifted = if shift == 0 { value } else { self.binary_with(BinaryOp::LShr, value, shift) };
                let part = self.cast_number(shifted, piece, Sign::Unsigned);
                self.store(part, pointer, align);
            } else {
                let part = self.load(piece, pointer, align);
                let part =
                    self.cast_number(part, whole, if self.random.chance(8) { Sign::Signed } else { Sign::Unsigned });
                let part = if shift == 0 { part } else { self.binary_with(BinaryOp::Shl, part, shift) };
                value = Some(value.map_or(part, |sum| self.binary(BinaryOp::Or, sum, part)));
            }
            if self.random.chance(10) {
                self.store_statement();
            }
        }
        value.into_iter().for_each(|value| self.publish(value));
    }
}
