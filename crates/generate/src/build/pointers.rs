//! Pointers, with what is known of each, and the addresses derived from them.

use llvet_ir::{BinaryOp, CastOp, ConstantKind, Flags, Linkage, Type, Value};

use super::conversions::Sign;
use super::{Builder, emit};
use crate::Feature;
use crate::unit::{ARGUMENT_ROOM, BUFFER_ALIGN, BUFFER_BYTES, BUFFERS, Wish};

/// The bytes that follow a pointer passed to a helper.
pub const HELPER_ROOM: u32 = 16;

/// A pointer into a live object whose bytes may be accessed at any whole-byte type.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub value: Value,
    /// The bytes that surely follow it.
    pub room: u32,
    pub align: u32,
    pub is_writable: bool,
    /// Whether its scope must end with `llvm.lifetime.end`.
    pub has_lifetime: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
}

impl Pointer {
    fn new(value: Value, room: u32, align: u32) -> Self {
        Self { value, room, align, is_writable: true, has_lifetime: false }
    }

    /// The pointer `value`, which is at most `reach` bytes further on, by a multiple of `stride`.
    fn advanced(self, value: Value, reach: u32, stride: u32) -> Self {
        let align = 1 << (self.align | stride).trailing_zeros();
        Self { value, room: self.room - reach, align, has_lifetime: false, ..self }
    }
}

impl Builder {
    /// A pointer with at least `room` bytes, which is at most [`ARGUMENT_ROOM`].
    pub(super) fn base(&mut self, room: u32, purpose: Use) -> Pointer {
        let param_room = if self.frame.is_helper { HELPER_ROOM } else { ARGUMENT_ROOM };
        let params = self.frame.wishes.iter().zip(0..).filter_map(|(&wish, position)| match wish {
            Wish::Aligned(align) => Some(Pointer::new(Value::Param(position), param_room, align)),
            _ => None,
        });
        let suits = |pointer: &Pointer| pointer.room >= room && (pointer.is_writable || purpose == Use::Read);
        let known: Vec<_> = params.chain(self.frame.pointers.iter().copied()).filter(suits).collect();
        if !known.is_empty() && self.random.chance(if known.len() == 1 { 55 } else { 85 }) {
            return self.random.pick(&known);
        }
        let pointer = match self.random.below(10) {
            0..=6 if self.frame.can_add_param() && room <= param_room => {
                let align = if self.frame.is_helper { 1 } else { self.random.pick(&[1, 4, 8, 8, 16]) };
                self.fill_buffers();
                return Pointer::new(self.frame.add_param(Type::PTR, Wish::Aligned(align)), param_room, align);
            }
            7 if purpose == Use::Read => self.table(room.max(16)),
            _ => {
                self.fill_buffers();
                let buffer = self.random.pick(&self.driver.buffers);
                Pointer::new(self.module.address_of(buffer).into(), BUFFER_BYTES, BUFFER_ALIGN)
            }
        };
        self.frame.pointers.push(pointer);
        pointer
    }

    /// Has `main` fill and check the shared buffers.
    fn fill_buffers(&mut self) {
        if self.unit.data.is_empty() {
            self.unit.data = self.bytes(BUFFERS as u32 * BUFFER_BYTES + 64);
        }
    }

    /// An array of the palette's numbers.
    fn bytes(&mut self, length: u32) -> Vec<u8> {
        let ty = self.storable(self.some_scalar());
        let number = || {
            self.numbers.draw(&self.random, &self.module, ty).to_le_bytes().into_iter().take(self.size_of(ty) as usize)
        };
        std::iter::repeat_with(number).flatten().take(length as usize).collect()
    }

    pub(super) fn byte_string(&mut self, bytes: Vec<u8>) -> llvet_ir::Constant {
        let ty = self.module.types.array(Type::I8, bytes.len() as u64);
        self.module.constants.intern(ty, ConstantKind::Data(bytes.into()))
    }

    /// A new constant global.
    fn table(&mut self, size: u32) -> Pointer {
        let (bytes, align) = (self.bytes(size), self.random.pick(&[1, 4, 16]));
        let contents = self.byte_string(bytes);
        let global = emit::define(&mut self.module, "table", contents, true, align);
        self.module[global].linkage = Linkage::Internal;
        self.unit.variables.push(global);
        Pointer { is_writable: false, ..Pointer::new(self.module.address_of(global).into(), size, align) }
    }

    /// A new uninitialised alloca, which the caller puts in scope.
    pub(super) fn local(&mut self, size: u32) -> Pointer {
        let unit = self.random.pick(&[1, 1, 2, 4, 8]).min(1 << size.trailing_zeros());
        let element = self.module.types.int(unit * 8);
        let ty = if size == unit { element } else { self.module.types.array(element, (size / unit).into()) };
        let align = self.random.pick(&[1, unit, 4, 8, 16]);
        let pointer =
            Pointer { has_lifetime: self.random.chance(30), ..Pointer::new(self.alloca(ty, align), size, align) };
        if pointer.has_lifetime {
            self.intrinsic("lifetime.start", &[Type::PTR], Type::VOID, &[pointer.value]);
        }
        pointer
    }

    /// An address for `size` bytes.
    pub(super) fn address(&mut self, size: u32, purpose: Use) -> Pointer {
        let base = self.base(size, purpose);
        self.within(base, size)
    }

    /// An address for `size` bytes, derived from `base`. In a loop it mostly follows the counter.
    pub(super) fn within(&mut self, mut base: Pointer, size: u32) -> Pointer {
        let unit = (1 << size.trailing_zeros().min(31)).min(16);
        let counter = self.frame.counter.filter(|&(_, most)| most * unit + size <= base.room && self.random.chance(85));
        if let Some((counter, most)) = counter {
            let is_strided = 2 * most * unit + size <= base.room && self.random.chance(15);
            let (index, most) = match self.random.below(10) {
                _ if is_strided => (self.binary_with(BinaryOp::Shl, counter, 1), 2 * most),
                0 => {
                    let last = self.number(self.type_of(counter), most.into());
                    (self.binary(BinaryOp::Sub, last, counter), most)
                }
                _ => (counter, most),
            };
            base = self.indexed(base, index, most, unit);
        } else if base.room - size >= unit && self.random.chance(15) {
            let most = ((base.room - size) / unit).min(self.random.pick(&[1, 3, 7]));
            let index = self.bounded(self.random.pick(&[Type::I64, Type::I32, Type::I8]), most);
            base = self.indexed(base, index, most, unit);
        }
        let offset = match self.random.below(10) {
            0..=3 => 0,
            4..=8 => self.random.between(0, ((base.room - size) / unit).min(3)) * unit,
            _ => self.random.between(0, (base.room - size).min(12)),
        };
        self.offset(base, offset)
    }

    /// `base` plus `index` units, where `index` is at most `most`.
    fn indexed(&mut self, base: Pointer, mut index: Value, most: u32, unit: u32) -> Pointer {
        if self.random.chance(70) || most > 127 {
            index = self.cast_number(index, Type::I64, if most > 127 { Sign::Unsigned } else { self.some_sign() });
        }
        let source = self.module.types.int(unit * 8);
        let value = self.gep(source, base.value, &[index]);
        base.advanced(self.in_bounds(value), most * unit, unit)
    }

    pub(super) fn offset(&mut self, base: Pointer, bytes: u32) -> Pointer {
        if bytes == 0 {
            return Pointer { has_lifetime: false, ..base };
        }
        let unit = self.random.pick(&[1, 1, 4, 8]).min(1 << bytes.trailing_zeros());
        let (source, index) = (self.module.types.int(unit * 8), self.number(Type::I64, (bytes / unit).into()));
        let value = self.gep(source, base.value, &[index]);
        base.advanced(self.in_bounds(value), bytes, bytes)
    }

    /// Mostly says so of a `getelementptr` that stays in its object.
    pub(super) fn in_bounds(&mut self, value: Value) -> Value {
        if let Some(inst) = value.as_inst().filter(|_| self.has(Feature::Flags) && self.random.chance(75)) {
            self.frame.function[inst].flags = Flags::INBOUNDS | Flags::NUSW;
        }
        value
    }

    /// The addresses and alignments of `count` neighbouring values of type `ty`.
    pub(super) fn row(&mut self, ty: Type, count: u32, purpose: Use) -> Vec<(Value, u32)> {
        let size = self.size_of(ty);
        let first = self.address(size * count, purpose);
        (0..count)
            .map(|lane| self.offset(first, lane * size))
            .map(|pointer| (pointer.value, pointer.align.min(size.next_power_of_two())))
            .collect()
    }

    /// Makes a pointer in a roundabout way, or a number from two pointers into one object.
    pub(super) fn pointer_statement(&mut self) {
        let base = self.base(8, Use::Write);
        let near = self.within(base, 8);
        let choice = self.random.below(8);
        self.unit.captures |= choice >= 3;
        let pointer = match choice {
            0 | 1 => {
                let (other, condition) = (self.address(8, Use::Write), self.condition());
                let value = self.select(condition, near.value, other.value);
                Pointer::new(value, near.room.min(other.room), near.align.min(other.align))
            }
            2 => {
                // Without `inbounds` a pointer may leave its object and come back.
                let distance = self.random.pick(&[-1000, -1, 200, 4096]);
                let [out, back] = [distance, -distance].map(|bytes| self.number(Type::I64, bytes));
                let outside = self.gep(Type::I8, near.value, &[out]);
                near.advanced(self.gep(Type::I8, outside, &[back]), 0, 0)
            }
            3 => {
                let bytes = self.random.between(0, (near.room - 8).min(8));
                let address = self.cast(CastOp::PtrToInt, near.value, Type::I64);
                let address = self.binary_with(BinaryOp::Add, address, bytes.into());
                near.advanced(self.cast(CastOp::IntToPtr, address, Type::PTR), bytes, bytes)
            }
            4 => {
                let cell = self.alloca(Type::PTR, 8);
                self.store(near.value, cell, 8);
                near.advanced(self.load(Type::PTR, cell, 8), 0, 0)
            }
            _ => {
                let other = self.within(base, 1);
                let value = if choice == 5 {
                    let [from, to] = [near, other].map(|pointer| self.cast(CastOp::PtrToInt, pointer.value, Type::I64));
                    self.binary(BinaryOp::Sub, to, from)
                } else {
                    self.compare(self.random.pick(&llvet_ir::IntPredicate::ALL[..6]), near.value, other.value)
                };
                return self.publish(value);
            }
        };
        self.frame.pointers.push(pointer);
        self.access(pointer);
    }
}
