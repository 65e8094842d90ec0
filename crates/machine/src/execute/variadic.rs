//! Variadic calls. Front ends read a `va_list` with their own code, so it has the target's real layout.
//!
//! What was not passed stays unwritten, which is how `va_arg` notices that no argument is left.

use llvet_ir::{EntityRef, FloatKind, Function, Type, TypeData};
use llvet_semantics::{Byte, Context, Rule, Scalar, Stop, Value};

use super::CallSite;
use super::memory::Place;
use crate::analysis::Operand;
use crate::machine::{Engine, Machine};
use crate::memory::{Access, Life, Mode, ObjectKind, Storage, Style};
use crate::trace::Trace;
use crate::{Kind, Pointer};

const GENERAL_END: u64 = 48;
const VECTOR_END: u64 = 176;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Abi {
    /// `{ i32 gp_offset, i32 fp_offset, ptr overflow_area, ptr register_area }`.
    SystemV,
    /// A pointer that walks through slots of this size. If `aligns`, wider values keep their own alignment.
    Slots { size: u64, aligns: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Registers {
    General,
    Vector,
    None,
}

/// How one argument is passed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Class {
    registers: Registers,
    size: u64,
    align: u64,
}

/// The next argument's place: two offsets in the register area, and an address in the overflow area.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    general: u64,
    vector: u64,
    overflow: u64,
}

impl Cursor {
    /// Steps over an argument, and gives its offset in the register area (`Ok`) or its overflow address (`Err`).
    fn take(&mut self, abi: Abi, class: Class) -> Result<u64, u64> {
        let (slot, aligns) = match (abi, class.registers) {
            (Abi::SystemV, Registers::General) if self.general + class.size <= GENERAL_END => {
                self.general += class.size.next_multiple_of(8);
                return Ok(self.general - class.size.next_multiple_of(8));
            }
            (Abi::SystemV, Registers::Vector) if self.vector < VECTOR_END => {
                self.vector += 16;
                return Ok(self.vector - 16);
            }
            (Abi::SystemV, _) => (8, true),
            (Abi::Slots { size, aligns }, _) => (size, aligns),
        };
        let start =
            self.overflow.checked_next_multiple_of(if aligns { class.align.max(slot) } else { slot }).unwrap_or(0);
        self.overflow = start.wrapping_add(class.size.next_multiple_of(slot));
        Err(start)
    }
}

/// What `llvm.va_start` points a list at.
#[derive(Clone, Copy, Debug)]
pub(crate) struct VariadicArguments {
    first: Cursor,
    registers: Pointer,
    overflow: Pointer,
}

enum Piece {
    Value(Type, Value),
    ByValue(Pointer),
}

impl<'m, E: Engine> Machine<'m, E> {
    pub fn target_triple(&self) -> &'m str {
        self.module.triple.and_then(|triple| std::str::from_utf8(&self.module[triple]).ok()).unwrap_or("")
    }

    fn abi(&self) -> Option<Abi> {
        let triple = self.target_triple();
        let size = u64::from(self.pointer_width / 8);
        match triple.split('-').next().unwrap_or("") {
            _ if self.big_endian => None,
            "x86_64" | "aarch64" if triple.contains("windows") => Some(Abi::Slots { size, aligns: false }),
            "x86_64" | "amd64" | "" if size == 8 => Some(Abi::SystemV),
            "i386" | "i486" | "i586" | "i686" | "" => Some(Abi::Slots { size, aligns: false }),
            "arm64" | "aarch64" if triple.contains("apple") => Some(Abi::Slots { size, aligns: true }),
            "riscv32" | "riscv64" | "wasm32" | "wasm64" => Some(Abi::Slots { size, aligns: true }),
            _ => None,
        }
    }

    fn known_abi(&mut self) -> Result<Abi, Stop> {
        let triple = self.target_triple();
        self.abi().ok_or_else(|| self.unsupported(format_args!("the `va_list` of the target \"{triple}\"")))
    }

    fn class_of(&mut self, ty: Type) -> Result<Class, Stop> {
        let (size, _, align) = self.measure(ty)?;
        let registers = match self.module[ty] {
            TypeData::Int(..=128) | TypeData::Pointer(_) => Registers::General,
            TypeData::Float(FloatKind::X86Fp80) => Registers::None,
            TypeData::Float(_) | TypeData::Vector { .. } if size <= 16 => Registers::Vector,
            _ => Registers::None,
        };
        Ok(Class { registers, size, align })
    }

    pub fn class_of_kind(&self, kind: Kind) -> Class {
        let size = u64::from(self.width_of_kind(kind).div_ceil(8));
        let registers = match kind {
            Kind::Float(80) => Registers::None,
            Kind::Float(_) => Registers::Vector,
            _ => Registers::General,
        };
        Class { registers, size, align: size.next_power_of_two() }
    }

    /// The members of an aggregate are passed one by one.
    fn split(&mut self, ty: Type, value: &Value, pieces: &mut Vec<(Class, Piece)>) -> Result<(), Stop> {
        if !self.module.types.is_aggregate(ty) {
            pieces.push((self.class_of(ty)?, Piece::Value(ty, value.clone())));
            return Ok(());
        }
        let members = self.module.types.parts(ty).iter().cycle();
        value.parts().iter().zip(members).try_for_each(|(part, &ty)| self.split(ty, part, pieces))
    }

    /// Puts the variadic arguments in stack objects of the frame at `depth`. `None` if the target's layout is unknown.
    pub(super) fn lay_out_variadic(
        &mut self,
        site: Option<CallSite<'m>>,
        callee: &Function,
        args: &[Value],
        depth: usize,
    ) -> Result<Option<VariadicArguments>, Stop> {
        let Some(abi) = self.abi() else { return Ok(None) };
        let (mut pieces, mut named) = (Vec::new(), 0);
        for (index, arg) in args.iter().enumerate() {
            let ty = site.map_or_else(|| callee.params[index].ty, |site| site.arg_type(self.module, index));
            let set = site.map_or(callee.attributes.param(index), |site| site.call.attributes.param(index));
            match self.terms[set.index()].byval {
                Some(ty) => {
                    let (_, size, natural) = self.measure(ty)?;
                    let align = self.module[set].align().map_or(natural, |align| align.bytes());
                    pieces.push((
                        Class { registers: Registers::None, size, align },
                        Piece::ByValue(Pointer::of(arg.scalar())),
                    ));
                }
                None => self.split(ty, arg, &mut pieces)?,
            }
            named = if index < callee.params.len() { pieces.len() } else { named };
        }
        let mut first = Cursor { general: 0, vector: GENERAL_END, overflow: 0 };
        pieces.drain(..named).for_each(|(class, _)| _ = first.take(abi, class));
        first.overflow = 0;
        let mut cursor = first;
        let places: Vec<_> = pieces.iter().map(|&(class, _)| cursor.take(abi, class)).collect();

        let (kind, made) = ((ObjectKind::Arguments, Life::Live), Trace::at(self.point()));
        let align = pieces.iter().map(|(class, _)| class.align).fold(16, u64::max);
        let registers =
            self.allocate_local(depth, (if abi == Abi::SystemV { VECTOR_END } else { 0 }, 16), kind, made)?;
        let overflow = self.allocate_local(depth, (cursor.overflow, align), kind, made)?;
        for ((class, piece), place) in pieces.into_iter().zip(places) {
            let pointer = place.map_or_else(|offset| overflow.offset(offset), |offset| registers.offset(offset));
            match piece {
                Piece::Value(ty, value) => {
                    self.store_value(Place { pointer, ty, align: Some(1), style: Style::Bulk }, value)?
                }
                Piece::ByValue(source) => self.copy_bytes(
                    Access::bulk(Mode::Write, pointer, class.size),
                    Access::bulk(Mode::Read, source, class.size),
                )?,
            }
        }
        Ok(Some(VariadicArguments { first, registers, overflow }))
    }

    pub(super) fn take_variadic_arguments(&mut self) -> Option<VariadicArguments> {
        self.thread.existing_extra()?.variadic.take()
    }

    fn list_size(&mut self) -> Result<u64, Stop> {
        Ok(if self.known_abi()? == Abi::SystemV { 24 } else { (self.pointer_width / 8).into() })
    }

    fn store_pointer(&mut self, at: Pointer, pointer: Pointer) -> Result<(), Stop> {
        self.store_scalar(at, &pointer.to_scalar(self.pointer_width), Style::Bulk)
    }

    fn store_cursor(&mut self, list: Pointer, cursor: Cursor, overflow: Pointer) -> Result<(), Stop> {
        if self.known_abi()? != Abi::SystemV {
            return self.store_pointer(list, overflow);
        }
        self.store_scalar(list, &Scalar::int(64, cursor.vector << 32 | cursor.general), Style::Bulk)?;
        self.store_pointer(list.offset(8), overflow)
    }

    pub(super) fn va_start(&mut self, list: Pointer) -> Result<(), Stop> {
        let abi = self.known_abi()?;
        let Some(VariadicArguments { first, registers, overflow }) = self.thread.extra().variadic else {
            return Err(
                self.fatal(Rule::VariadicArgument, format_args!("`llvm.va_start` in a function that is not variadic"))
            );
        };
        self.store_cursor(list, first, overflow)?;
        if abi == Abi::SystemV { self.store_pointer(list.offset(16), registers) } else { Ok(()) }
    }

    pub(super) fn va_copy(&mut self, list: Pointer, source: Pointer) -> Result<(), Stop> {
        let size = self.list_size()?;
        self.copy_bytes(Access::bulk(Mode::Write, list, size), Access::bulk(Mode::Read, source, size))
    }

    pub(super) fn va_end(&mut self, list: Pointer) -> Result<(), Stop> {
        let size = self.list_size()?;
        self.write_with(Access::bulk(Mode::Write, list, size), |storage, location| {
            storage.fill(location, size, Byte::UNWRITTEN)
        })
    }

    fn list_field(&mut self, at: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let field = self.load_scalar(at, kind, Style::Bulk)?;
        match field.origin() {
            None => Ok(field),
            Some(_) => Err(self
                .fatal(Rule::VariadicArgument, format_args!("the `va_list` has not been started, or has been ended"))),
        }
    }

    /// Advances a list, and gives the address of the argument that it stepped over.
    pub fn take_variadic(&mut self, list: Pointer, class: Class) -> Result<Pointer, Stop> {
        let abi = self.known_abi()?;
        let (offsets, overflow, registers) = match abi {
            Abi::SystemV => (
                self.list_field(list, Kind::Int(64))?.bits.low_u64(),
                Pointer::of(&self.list_field(list.offset(8), Kind::Pointer)?),
                Pointer::of(&self.list_field(list.offset(16), Kind::Pointer)?),
            ),
            Abi::Slots { .. } => (0, Pointer::of(&self.list_field(list, Kind::Pointer)?), Pointer::NULL),
        };
        let mut cursor = Cursor { general: offsets & 0xffff_ffff, vector: offsets >> 32, overflow: overflow.address };
        let pointer = cursor
            .take(abi, class)
            .map_or_else(|address| Pointer { address, ..overflow }, |offset| registers.offset(offset));
        self.store_cursor(list, cursor, Pointer { address: cursor.overflow, ..overflow })?;

        if let Some(slot) = self
            .object_of(pointer)
            .filter(|&slot| self.objects[slot].kind == ObjectKind::Arguments && self.objects[slot].life == Life::Live)
        {
            let mut last = [Byte::UNWRITTEN];
            if let Some((location, 1..)) = self.locate(pointer.offset(class.size.saturating_sub(1))) {
                self.storage.read(location, &mut last);
            }
            if last[0] == Byte::UNWRITTEN && class.size > 0 {
                let remarks = vec![self.remark(self.objects[slot].made, "the arguments were passed here")];
                self.breach(Rule::VariadicArgument, "no variadic argument of this type is left".to_owned(), remarks)?;
            }
        }
        Ok(pointer)
    }

    pub(super) fn va_arg(&mut self, list: Operand, ty: Type) -> Result<Value, Stop> {
        if self.module.types.is_aggregate(ty) {
            return Err(self.unsupported(format_args!("`va_arg` of an aggregate")));
        }
        let (list, class) = (self.address_operand(list)?, self.class_of(ty)?);
        let pointer = self.take_variadic(list, class)?;
        self.load_value(Place { pointer, ty, align: Some(1), style: Style::Bulk })
    }
}
