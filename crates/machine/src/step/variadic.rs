//! Variadic calls. Front ends read a `va_list` with their own code, so it has the target's real layout.
//!
//! What was not passed stays unwritten, which is how `va_arg` notices that no argument is left.

use llvet_ir::{Convention, FloatKind, Type, TypeData};
use llvet_memory::{Life, ObjectKind, Pointer, Promise, Routine, Style};
use llvet_report::{Fault, Hop, Note};
use llvet_semantics::decoded::{Platform, Processor, Triple};
use llvet_semantics::{Byte, Context, Rule, Scalar, Stop, Value, encode};

use crate::access::{Sizes, TypedAccess};
use crate::boundary::Kind;
use crate::program::{CallSite, Operand, kind_of};
use crate::state::{Engine, Frame, Machine, VariadicArguments, VariadicCursor, Variadics};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Abi {
    /// `{ i32 gp_offset, i32 fp_offset, ptr overflow_area, ptr register_area }`.
    SystemV,
    /// AArch64's `{ ptr stack, ptr gr_top, ptr vr_top, i32 gr_offs, i32 vr_offs }`. The offsets count up to zero.
    Aapcs,
    /// A pointer that walks through slots of this size.
    Slots { size: u64, rules: SlotRules },
}

/// Whose rules say where in the slots an argument lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SlotRules {
    I386,
    WindowsX64,
    WindowsArm64,
    AppleArm64,
    RiscV,
    Wasm,
}

impl Abi {
    /// Where the general registers end in the register area, and where the vector registers that follow them do.
    fn register_ends(self) -> (u64, u64) {
        match self {
            Self::SystemV => (48, 176),
            Self::Aapcs => (64, 192),
            Self::Slots { .. } => (0, 0),
        }
    }

    /// Whether an argument that is more aligned than a slot keeps its alignment.
    fn aligns(self, class: Class) -> bool {
        match self {
            Self::Slots { rules: SlotRules::I386, .. } => class.registers == Registers::Vector && class.align >= 16,
            Self::Slots { rules, .. } => !matches!(rules, SlotRules::WindowsX64 | SlotRules::WindowsArm64),
            Self::SystemV | Self::Aapcs => true,
        }
    }

    /// Whether the list holds the address of a copy of a value, in place of the value.
    fn passes_reference_to(self, class: Class) -> bool {
        match self {
            Self::Slots { size, rules: SlotRules::WindowsX64 } => class.size > size,
            Self::Slots { size, rules: SlotRules::RiscV } => class.size > 2 * size,
            _ => false,
        }
    }

    /// Whether it holds the bytes of a `byval` argument, and not their address.
    fn embeds_byval(self) -> bool {
        !matches!(self, Self::Slots { rules: SlotRules::WindowsX64 | SlotRules::RiscV | SlotRules::Wasm, .. })
    }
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
    /// More than one for an array on AArch64, which takes a register for each member or else none at all.
    members: u64,
}

impl Class {
    /// The bytes that one member takes in the register area.
    fn register_size(self) -> u64 {
        if self.registers == Registers::Vector { 16 } else { (self.size / self.members).next_multiple_of(8) }
    }
}

/// Where an argument lies.
#[derive(Clone, Copy, Debug)]
enum Area {
    /// At this offset in the register area.
    Registers(u64),
    /// At this address in the overflow area.
    Overflow(u64),
}

/// Where the variadic arguments of one call go.
#[derive(Clone, Debug)]
pub struct VariadicPlan {
    /// One for each.
    pub places: Vec<VariadicPlace>,
    first: VariadicCursor,
    overflow_size: u64,
}

impl VariadicPlan {
    /// The alignment of both areas.
    pub const ALIGN: u64 = 16;

    /// The sizes of the register area and the overflow area, which are stack objects of the callee in that order.
    #[inline]
    pub fn sizes(&self) -> [u64; 2] {
        [Abi::SystemV.register_ends().1, self.overflow_size]
    }
}

impl Variadics {
    /// Gives the newest of `frames` the areas of a plan, which are left for the engine to fill.
    #[inline]
    pub fn open(&mut self, frames: &[Frame], plan: &VariadicPlan, [registers, overflow]: [Pointer; 2]) {
        self.set(frames, Some(VariadicArguments { first: plan.first, registers, overflow }));
    }

    /// The words that `llvm.va_start` puts in a list of System V's, if the newest of `frames` has variadic arguments.
    #[inline]
    pub fn started_list(&mut self, frames: &[Frame]) -> Option<[Pointer; 3]> {
        let VariadicArguments { first, registers, overflow } = self.get(frames)?;
        Some([Pointer::from_address(first.offsets(Abi::SystemV)), overflow, registers])
    }
}

/// Where one of them goes.
#[derive(Clone, Copy, Debug)]
pub struct VariadicPlace {
    /// Zero for the register area, and one for the overflow area.
    pub area: usize,
    /// Its offset in that.
    pub offset: u64,
    /// Its bytes.
    pub size: u8,
}

impl VariadicCursor {
    /// The named arguments use up registers, but the overflow area starts after them.
    fn after_named(abi: Abi, named: impl Iterator<Item = Class>) -> Self {
        let mut cursor = Self { general: 0, vector: abi.register_ends().0, overflow: 0 };
        named.for_each(|class| _ = cursor.take(abi, class));
        Self { overflow: 0, ..cursor }
    }

    /// The word of a list that holds both offsets.
    fn offsets(self, abi: Abi) -> u64 {
        let (general_origin, vector_origin) = if abi == Abi::Aapcs { abi.register_ends() } else { (0, 0) };
        self.vector.wrapping_sub(vector_origin) << 32 | self.general.wrapping_sub(general_origin) & 0xffff_ffff
    }

    /// Steps over an argument, and gives its place.
    fn take(&mut self, abi: Abi, class: Class) -> Area {
        if let Some(offset) = self.take_registers(abi, class) {
            return Area::Registers(offset);
        }
        let slot = if let Abi::Slots { size, .. } = abi { size } else { 8 };
        let align = if abi.aligns(class) { class.align.max(slot) } else { slot };
        let start = self.overflow.checked_next_multiple_of(align).unwrap_or(0);
        self.overflow = start.wrapping_add(class.size.next_multiple_of(slot));
        Area::Overflow(start)
    }

    /// The offset of an argument's registers, if enough are left.
    fn take_registers(&mut self, abi: Abi, class: Class) -> Option<u64> {
        let (general_end, vector_end) = abi.register_ends();
        let (next, end) = match class.registers {
            Registers::General => (&mut self.general, general_end),
            Registers::Vector => (&mut self.vector, vector_end),
            Registers::None => return None,
        };
        if *next >= end {
            return None;
        }
        let start = if abi == Abi::Aapcs && class.align == 16 { next.next_multiple_of(16) } else { *next };
        let after = start + class.members * class.register_size();
        // On AArch64, the registers that an argument does not fit in stay unused.
        if after <= end || abi == Abi::Aapcs {
            *next = after.min(end);
        }
        (after <= end).then_some(start)
    }
}

impl<'m, E: Engine> Machine<'m, E> {
    /// The layout of the lists that `routine` starts and reads, which follows its calling convention.
    fn abi(&self, routine: Routine) -> Option<Abi> {
        let Triple { processor, platform, .. } = self.program.triple;
        let is_windows = match self.program.declaration(routine).map(|function| function.convention) {
            Some(Convention::WIN64) => true,
            Some(Convention::SYSTEM_V) => false,
            _ => platform.has_windows_calls(),
        };
        let size = u64::from(self.pointer_width() / 8);
        let rules = match processor {
            _ if self.memory.layout().big_endian => return None,
            Processor::X86_64 if is_windows => SlotRules::WindowsX64,
            Processor::X86_64 => return (size == 8).then_some(Abi::SystemV),
            Processor::X86 => SlotRules::I386,
            Processor::AArch64 if is_windows => SlotRules::WindowsArm64,
            Processor::AArch64 if platform == Platform::Apple => SlotRules::AppleArm64,
            Processor::AArch64 => return (size == 8).then_some(Abi::Aapcs),
            Processor::RiscV32 | Processor::RiscV64 => SlotRules::RiscV,
            Processor::Wasm => SlotRules::Wasm,
            _ => return None,
        };
        Some(Abi::Slots { size, rules })
    }

    /// The layout of the running function's lists.
    fn known_abi(&mut self) -> Result<Abi, Stop> {
        let module = self.module;
        self.abi(self.thread.top().routine).ok_or_else(|| {
            let triple = module.triple.map(|triple| module.symbols.text(triple)).unwrap_or_default();
            self.unsupported(format_args!("the `va_list` of the target \"{triple}\""))
        })
    }

    fn class_of(&mut self, ty: Type) -> Result<Class, Stop> {
        let Sizes { stored: size, align, .. } = self.sizes_of(ty)?;
        let registers = match self.module[ty] {
            TypeData::Int(..=128) | TypeData::Pointer(_) => Registers::General,
            TypeData::Float(FloatKind::X86Fp80) => Registers::None,
            TypeData::Float(_) | TypeData::Vector { .. } if size <= 16 => Registers::Vector,
            _ => Registers::None,
        };
        Ok(Class { registers, size, align, members: 1 })
    }

    pub(crate) fn class_of_kind(&self, kind: Kind) -> Class {
        let size = u64::from(self.width_of_kind(kind).div_ceil(8));
        let registers = match kind {
            Kind::Float(80) => Registers::None,
            Kind::Float(_) => Registers::Vector,
            _ => Registers::General,
        };
        Class { registers, size, align: size.next_power_of_two(), members: 1 }
    }

    /// The class and the bytes of a value. The members of an aggregate are passed one by one, but for AArch64's arrays.
    fn split(&mut self, abi: Abi, ty: Type, value: &Value, pieces: &mut Vec<(Class, Vec<Byte>)>) -> Result<(), Stop> {
        let types = &self.module.types;
        let class = match (abi, &self.module[ty], types.parts(ty)) {
            (Abi::Aapcs, &TypeData::Array { length: length @ 1.., .. }, &[member]) if !types.is_aggregate(member) => {
                Class { size: self.sizes_of(ty)?.stored, members: length, ..self.class_of(member)? }
            }
            (_, _, members) if types.is_aggregate(ty) => {
                let mut parts = value.parts().iter().zip(members.iter().cycle());
                return parts.try_for_each(|(part, &ty)| self.split(abi, ty, part, pieces));
            }
            _ => self.class_of(ty)?,
        };
        let (mut value, mut bytes) = (value.clone(), vec![Byte::UNWRITTEN; class.size as usize]);
        self.follow(&mut value, Hop::Stored);
        encode(self.module, ty, self.options.vscale, &value, &mut bytes);
        pieces.push((class, bytes));
        Ok(())
    }

    /// The class and the bytes of the copy that has been made of a `byval` argument.
    fn by_value(&mut self, copy: Pointer, align: u64) -> (Class, Vec<Byte>) {
        let (location, size) = self.memory.locate(copy).expect("the copy has just been made");
        let mut bytes = vec![Byte::UNWRITTEN; size as usize];
        self.memory.read(location, &mut bytes);
        (Class { registers: Registers::None, size, align, members: 1 }, bytes)
    }

    /// The class and the bytes of an address.
    fn reference_to(&self, copy: Pointer) -> (Class, Vec<Byte>) {
        let class = self.class_of_kind(Kind::Pointer);
        let mut bytes = vec![Byte::UNWRITTEN; class.size as usize];
        encode(self.module, Type::PTR, self.options.vscale, &copy.to_scalar(self.pointer_width()).into(), &mut bytes);
        (class, bytes)
    }

    /// Puts the arguments after the first `fixed` in stack objects of the newest frame. `None` if the target's layout is
    /// unknown.
    pub(super) fn lay_out_variadic(
        &mut self,
        site: Option<CallSite<'m>>,
        promise: Promise,
        args: &[Value],
        fixed: usize,
    ) -> Result<Option<VariadicArguments>, Stop> {
        let Some(abi) = self.abi(promise.callee) else { return Ok(None) };
        let (mut pieces, mut named) = (Vec::new(), 0);
        for (index, arg) in args.iter().enumerate() {
            // Without a site there are no variadic arguments, so it does not matter where they would start.
            let Some(site) = site else { break };
            let (ty, set) = (site.arg_type(self.module, index), site.call.attributes.param(index));
            match self.program.param_contract(set).byval_align().filter(|_| abi.embeds_byval()) {
                Some(align) => pieces.push(self.by_value(Pointer::of(arg.scalar()), align.bytes())),
                None => self.split(abi, ty, arg, &mut pieces)?,
            }
            if index < fixed {
                named = pieces.len();
            }
        }
        let first = VariadicCursor::after_named(abi, pieces.drain(..named).map(|(class, _)| class));
        for piece in pieces.iter_mut().filter(|(class, _)| abi.passes_reference_to(*class)) {
            let copy = self.allocate_arguments(ObjectKind::Variadic, &piece.1, piece.0.align, promise)?;
            *piece = self.reference_to(copy);
        }

        let mut registers = vec![Byte::UNWRITTEN; abi.register_ends().1 as usize];
        let (mut overflow, mut cursor) = (Vec::new(), first);
        for (class, bytes) in &pieces {
            let area = cursor.take(abi, *class);
            overflow.resize(cursor.overflow as usize, Byte::UNWRITTEN);
            match area {
                Area::Registers(offset) => {
                    let places = registers[offset as usize..].chunks_mut(class.register_size() as usize);
                    for (place, member) in places.zip(bytes.chunks(bytes.len() / class.members as usize)) {
                        place[..member.len()].copy_from_slice(member);
                    }
                }
                Area::Overflow(offset) => overflow[offset as usize..][..bytes.len()].copy_from_slice(bytes),
            }
        }
        let align = pieces.iter().map(|(class, _)| class.align).fold(16, u64::max);
        let registers = self.allocate_arguments(ObjectKind::Variadic, &registers, 16, promise)?;
        let overflow = self.allocate_arguments(ObjectKind::Variadic, &overflow, align, promise)?;
        Ok(Some(VariadicArguments { first, registers, overflow }))
    }

    /// Where a call's variadic arguments go, if every argument is one scalar of a word and the lists are System V's.
    pub fn plan_variadic(&mut self, site: CallSite<'m>, callee: Routine) -> Option<VariadicPlan> {
        let abi = self.abi(callee).filter(|&abi| abi == Abi::SystemV)?;
        let (module, named) = (self.module, self.program.function(callee).params.len());
        let mut classes = Vec::new();
        for index in 0..site.call.args.len() {
            let ty = site.arg_type(module, index);
            let is_word =
                matches!(kind_of(module, ty), Kind::Int(8 | 16 | 32 | 64) | Kind::Float(32 | 64)) || ty == Type::PTR;
            let is_by_value = self.program.param_contract(site.call.attributes.param(index)).byval_align().is_some();
            classes.push((is_word && !is_by_value).then(|| self.class_of(ty).ok())?.filter(|it| it.align <= 16)?);
        }
        let first = VariadicCursor::after_named(abi, classes.drain(..named));
        let mut cursor = first;
        let places = classes.into_iter().map(|class| match cursor.take(abi, class) {
            Area::Registers(offset) => VariadicPlace { area: 0, offset, size: class.size as u8 },
            Area::Overflow(offset) => VariadicPlace { area: 1, offset, size: class.size as u8 },
        });
        Some(VariadicPlan { places: places.collect(), first, overflow_size: cursor.overflow })
    }

    /// Whether a function's lists are System V's: three words, of which `llvm.va_end` undefines the first.
    pub fn has_system_v_lists(&self, routine: Routine) -> bool {
        self.abi(routine) == Some(Abi::SystemV)
    }

    fn list_size(&mut self) -> Result<u64, Stop> {
        Ok(match self.known_abi()? {
            Abi::SystemV => 24,
            Abi::Aapcs => 32,
            Abi::Slots { size, .. } => size,
        })
    }

    fn store_pointer(&mut self, at: Pointer, pointer: Pointer) -> Result<(), Stop> {
        self.store_scalar(at, &pointer.to_scalar(self.pointer_width()), Style::Bulk)
    }

    fn store_cursor(&mut self, list: Pointer, cursor: VariadicCursor, overflow: Pointer) -> Result<(), Stop> {
        let abi = self.known_abi()?;
        let offsets = Scalar::int(64, cursor.offsets(abi));
        match abi {
            Abi::SystemV => {
                self.store_scalar(list, &offsets, Style::Bulk)?;
                self.store_pointer(list.offset(8), overflow)
            }
            Abi::Aapcs => {
                self.store_scalar(list.offset(24), &offsets, Style::Bulk)?;
                self.store_pointer(list, overflow)
            }
            Abi::Slots { .. } => self.store_pointer(list, overflow),
        }
    }

    pub(super) fn va_start(&mut self, list: Pointer) -> Result<(), Stop> {
        let abi = self.known_abi()?;
        let Some(VariadicArguments { first, registers, overflow }) = self.thread.variadics.get(&self.thread.frames)
        else {
            return Err(self.end_at_stated_ub(
                Rule::VariadicArgument,
                format_args!("`llvm.va_start` in a function that is not variadic"),
            ));
        };
        self.store_cursor(list, first, overflow)?;
        match abi {
            Abi::SystemV => self.store_pointer(list.offset(16), registers),
            Abi::Aapcs => {
                let (general_end, vector_end) = abi.register_ends();
                self.store_pointer(list.offset(8), registers.offset(general_end))?;
                self.store_pointer(list.offset(16), registers.offset(vector_end))
            }
            Abi::Slots { .. } => Ok(()),
        }
    }

    pub(super) fn va_copy(&mut self, list: Pointer, source: Pointer) -> Result<(), Stop> {
        let size = self.list_size()?;
        self.copy_bytes(list, source, size, Style::Bulk)
    }

    /// Undefines the first word, which every use of a list reads. A function may end a list of another convention than its
    /// own, so no more is known to be there.
    pub(super) fn va_end(&mut self, list: Pointer) -> Result<(), Stop> {
        // A use of AArch64's list reads its last word first.
        let is_long = self.known_abi()? == Abi::Aapcs && self.peek_byte(list.offset(31)).is_some();
        let size = if is_long { 32 } else { self.pointer_width() / 8 };
        self.fill_bytes(list, Byte::UNWRITTEN, size.into(), Style::Bulk)
    }

    fn list_field(&mut self, at: Pointer, kind: Kind) -> Result<Scalar, Stop> {
        let field = self.load_scalar(at, kind, Style::Bulk)?;
        match field.origin() {
            None => Ok(field),
            Some(_) => Err(self.end_at_stated_ub(
                Rule::VariadicArgument,
                format_args!("the `va_list` has not been started, or has been ended"),
            )),
        }
    }

    /// Advances a list, and gives the address of the argument that it stepped over.
    pub(crate) fn take_variadic(&mut self, list: Pointer, class: Class) -> Result<Pointer, Stop> {
        let abi = self.known_abi()?;
        if abi.passes_reference_to(class) {
            return Err(self.unsupported(format_args!("`va_arg` of a type that this target passes by reference")));
        }
        let (offsets, overflow, registers) = match abi {
            Abi::SystemV => (
                self.list_field(list, Kind::Int(64))?.bits.low_u64(),
                Pointer::of(&self.list_field(list.offset(8), Kind::Pointer)?),
                Pointer::of(&self.list_field(list.offset(16), Kind::Pointer)?),
            ),
            Abi::Aapcs => {
                let (general_end, vector_end) = abi.register_ends();
                let offsets = self.list_field(list.offset(24), Kind::Int(64))?.bits.low_u64();
                let general = offsets.wrapping_add(general_end) & 0xffff_ffff;
                let (field, end) =
                    if class.registers == Registers::Vector { (16, vector_end) } else { (8, general_end) };
                (
                    ((offsets >> 32) + vector_end) << 32 | general,
                    Pointer::of(&self.list_field(list, Kind::Pointer)?),
                    Pointer::of(&self.list_field(list.offset(field), Kind::Pointer)?).offset(end.wrapping_neg()),
                )
            }
            Abi::Slots { .. } => (0, Pointer::of(&self.list_field(list, Kind::Pointer)?), Pointer::NULL),
        };
        let mut cursor =
            VariadicCursor { general: offsets & 0xffff_ffff, vector: offsets >> 32, overflow: overflow.address };
        let pointer = match cursor.take(abi, class) {
            Area::Registers(offset) => registers.offset(offset),
            Area::Overflow(address) => Pointer { address, ..overflow },
        };
        self.store_cursor(list, cursor, Pointer { address: cursor.overflow, ..overflow })?;
        self.check_was_passed(pointer, class.size).map(|()| pointer)
    }

    /// What was not passed is unwritten, or lies past the end of its area.
    fn check_was_passed(&mut self, argument: Pointer, size: u64) -> Result<(), Stop> {
        let Some(slot) = self.memory.object_of(argument) else { return Ok(()) };
        let area = &self.memory.objects()[slot];
        let (is_arguments, made) = ((area.kind, area.life) == (ObjectKind::Variadic, Life::Live), area.made);
        if !is_arguments
            || size == 0
            || self.peek_byte(argument.offset(size - 1)).is_some_and(|last| last != Byte::UNWRITTEN)
        {
            return Ok(());
        }
        let fault = Fault::Stated(Some(Rule::VariadicArgument), "no variadic argument of this type is left".to_owned());
        self.breach(fault, vec![self.remark(made, Note::ArgumentsPassed)])
    }

    pub(super) fn va_arg(&mut self, list: Operand, ty: Type) -> Result<Value, Stop> {
        if self.module.types.is_aggregate(ty) {
            return Err(self.unsupported(format_args!("`va_arg` of an aggregate")));
        }
        let (list, class) = (self.address_operand(list)?, self.class_of(ty)?);
        let pointer = self.take_variadic(list, class)?;
        self.load(TypedAccess::bulk(pointer, ty))
    }
}
