//! Where a back end puts the values of a C call: in which registers, and where on the stack.
//!
//! A front end has already classified its structures and spelled them as scalars, small aggregates or `byval`. What is
//! left is the part that LLVM does (System V psABI 3.2.3, and AAPCS64 6.8).

use std::ops::Range;

use llvet_ir::{AttributeKind, AttributeSet, FloatKind, Module, Type, TypeData};
use llvet_semantics::decoded::{Processor, Triple};

/// The bytes of a general register, and of a slot on the stack.
const WORD: u64 = 8;
/// No front end spells a structure with more members than this.
const MOST_MEMBERS: usize = 32;

/// A convention whose assignment of registers is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CAbi {
    SystemV,
    Aapcs,
}

impl CAbi {
    pub fn of(module: &Module, triple: Triple) -> Option<Self> {
        let layout = module.data_layout();
        match triple.processor {
            _ if triple.platform.has_windows_calls() || layout.big_endian || layout.pointer(0).bits != 64 => None,
            Processor::X86_64 => Some(Self::SystemV),
            Processor::AArch64 => Some(Self::Aapcs),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    Arguments,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// An integer or a pointer.
    Integer,
    /// A float or a vector.
    Float,
    X87,
    /// The bytes that a `byval` argument points to.
    Memory,
}

/// Registers are numbered in the order in which the convention uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    General(u64),
    Vector(u64),
    X87,
    /// At this offset among the arguments on the stack.
    Stack(u64),
    /// Where `sret` goes.
    ResultAddress,
}

/// What a piece's spelling tells of its size. The other side's piece may have another only if the rest can be padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Width {
    /// It is just what it holds.
    Exact,
    /// It is a scalar of the source.
    Scalar,
    /// It is a whole register of a structure, and may hold any narrower scalar.
    Widened,
    /// It may be any of those.
    Unknown,
}

/// The part of a value that one register or one place on the stack holds.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// The index of the argument.
    pub value: usize,
    /// Among the bytes of the value as it would be stored, or of the memory that `byval` copies.
    pub bytes: Range<usize>,
    pub class: Class,
    pub place: Place,
    pub width: Width,
    pub is_bool: bool,
}

/// A scalar or a vector within a value.
#[derive(Clone, Copy)]
struct Member {
    ty: Type,
    offset: u64,
    size: u64,
    align: u64,
    class: Class,
}

/// The pieces of some values in order, and the size of each value.
#[derive(Debug, Default)]
pub(super) struct Assignment {
    pub pieces: Vec<Piece>,
    pub sizes: Vec<usize>,
}

/// Hands out registers and stack slots to one value after another.
pub(super) struct Assigner<'m> {
    module: &'m Module,
    abi: CAbi,
    direction: Direction,
    next_general: u64,
    next_vector: u64,
    next_stack: u64,
    assignment: Assignment,
}

impl<'m> Assigner<'m> {
    pub fn new(module: &'m Module, abi: CAbi, direction: Direction) -> Self {
        let assignment = Assignment::default();
        Self { module, abi, direction, next_general: 0, next_vector: 0, next_stack: 0, assignment }
    }

    /// `None` if some value is of a type that no C front end passes.
    pub fn assign(mut self, values: impl IntoIterator<Item = (Type, AttributeSet)>) -> Option<Assignment> {
        for (ty, set) in values {
            let attributes = &self.module[set];
            let special = [AttributeKind::InAlloca, AttributeKind::Preallocated, AttributeKind::Nest];
            let size = match attributes.type_of(AttributeKind::ByVal) {
                _ if special.into_iter().any(|kind| attributes.has(kind)) => return None,
                Some(pointee) => self.add_memory(pointee, set)?,
                None if attributes.has(AttributeKind::Sret) => self.add_result_address(),
                None if ty == Type::VOID => 0,
                None => self.add_value(ty, set)?,
            };
            self.assignment.sizes.push(usize::try_from(size).ok()?);
        }
        Some(self.assignment)
    }

    fn push(&mut self, bytes: Range<u64>, class: Class, place: Place, width: Width) -> &mut Piece {
        let (value, bytes) = (self.assignment.sizes.len(), bytes.start as usize..bytes.end as usize);
        self.assignment.pieces.push_mut(Piece { value, bytes, class, place, width, is_bool: false })
    }

    /// AArch64 has a register for this alone.
    fn add_result_address(&mut self) -> u64 {
        self.next_general += u64::from(self.abi == CAbi::SystemV);
        self.push(0..WORD, Class::Integer, Place::ResultAddress, Width::Exact);
        WORD
    }

    /// Once the registers have run out, clang spells a small structure as scalars, and rustc as `byval`. So a small one
    /// is cut into slots, as scalars would be.
    fn add_memory(&mut self, pointee: Type, set: AttributeSet) -> Option<u64> {
        let layout = self.module.layout_of(pointee).filter(|layout| !layout.scalable)?;
        let (size, align) = (layout.size, self.module[set].align().unwrap_or(layout.align).bytes());
        let start = self.take_stack(size, align)?;
        if size > 2 * WORD {
            self.push(0..size, Class::Memory, Place::Stack(start), Width::Exact);
            return Some(size);
        }
        for offset in (0..size).step_by(WORD as usize) {
            self.push(offset..size.min(offset + WORD), Class::Memory, Place::Stack(start + offset), Width::Unknown);
        }
        Some(size)
    }

    fn add_value(&mut self, ty: Type, set: AttributeSet) -> Option<u64> {
        let (module, members) = (self.module, self.members_of(ty)?);
        let size = module.layout_of(ty)?.store_size;
        // Front ends put these on what the source has as a scalar, and never on a part of a structure.
        let of_scalars = [AttributeKind::NoUndef, AttributeKind::ZeroExt, AttributeKind::SignExt];
        let is_scalar = !module.types.is_aggregate(ty) && of_scalars.into_iter().any(|kind| module[set].has(kind));

        // AArch64 passes an array wholly in registers, or else wholly on the stack as it lies in memory.
        let mut array_start = None;
        if let (CAbi::Aapcs, TypeData::Array { .. }, Some(first)) = (self.abi, &module[ty], members.first())
            && !self.has_registers(first.class, members.len() as u64)
        {
            *self.next_register(first.class) = self.register_count(first.class);
            array_start = Some(self.take_stack(size, first.align)?);
        }

        for (index, member) in members.iter().enumerate() {
            let shares_word = !member.offset.is_multiple_of(WORD)
                || members.get(index + 1).is_some_and(|next| next.offset < member.offset + WORD);
            let is_bool = member.ty == Type::I1;
            let width = match (self.abi, member.class) {
                _ if shares_word => Width::Exact,
                (CAbi::Aapcs, Class::Float) => Width::Exact,
                _ if is_scalar || is_bool => Width::Scalar,
                _ if member.size != WORD => Width::Unknown,
                // AArch64 widens every structure, even one that only wraps an `int`.
                (CAbi::Aapcs, _) => Width::Widened,
                _ if module.types.is_aggregate(ty) => Width::Widened,
                _ => Width::Unknown,
            };
            let first_place = match array_start {
                Some(start) => Place::Stack(start + member.offset),
                None => self.take_place(member)?,
            };
            let end = member.offset + member.size;
            if member.class == Class::Integer && member.size > WORD {
                let second_place = match first_place {
                    Place::General(register) => Place::General(register + 1),
                    Place::Stack(offset) => Place::Stack(offset + WORD),
                    _ => return None,
                };
                self.push(member.offset..member.offset + WORD, member.class, first_place, width);
                self.push(member.offset + WORD..end, member.class, second_place, width);
            } else {
                self.push(member.offset..end, member.class, first_place, width).is_bool = is_bool;
            }
        }
        Some(size)
    }

    /// In the order of their offsets.
    fn members_of(&self, ty: Type) -> Option<Vec<Member>> {
        let module = self.module;
        let (mut members, mut work) = (Vec::new(), vec![(ty, 0u64)]);
        for _ in 0..4 * MOST_MEMBERS {
            let Some((ty, offset)) = work.pop() else { return Some(members) };
            let layout = module.layout_of(ty).filter(|layout| !layout.scalable && layout.size <= 1 << 16)?;
            let class = match module[ty] {
                TypeData::Int(..=128) | TypeData::Byte(..=128) | TypeData::Pointer(0) => Class::Integer,
                TypeData::Float(FloatKind::X86Fp80) => Class::X87,
                TypeData::Float(_) => Class::Float,
                TypeData::Vector { .. } if module.types.scalar(ty) != Type::I1 && layout.size <= 64 => Class::Float,
                TypeData::Struct(_) => {
                    let fields = module.types.parts(ty).iter().zip(&layout.offsets);
                    work.extend(fields.map(|(&field, start)| (field, offset + start)).rev());
                    continue;
                }
                TypeData::Array { element, length } if length <= MOST_MEMBERS as u64 => {
                    let stride = module.layout_of(element)?.size;
                    work.extend((0..length).rev().map(|index| (element, offset + index * stride)));
                    continue;
                }
                _ => return None,
            };
            members.push(Member { ty, offset, size: layout.store_size, align: layout.align.bytes(), class });
        }
        None
    }

    /// The first register of a member, or its place on the stack. An `i128` takes two registers or none.
    fn take_place(&mut self, member: &Member) -> Option<Place> {
        let count = if member.class == Class::Integer { member.size.div_ceil(WORD) } else { 1 };
        if self.abi == CAbi::Aapcs && count == 2 {
            self.next_general = self.next_general.next_multiple_of(2);
        }
        match member.class {
            Class::X87 if self.direction == Direction::Result => Some(Place::X87),
            Class::Integer | Class::Float if self.has_registers(member.class, count) => {
                let next = self.next_register(member.class);
                let first = std::mem::replace(next, *next + count);
                Some(if member.class == Class::Integer { Place::General(first) } else { Place::Vector(first) })
            }
            _ => self.take_stack(member.size, if count == 2 { 2 * WORD } else { member.align }).map(Place::Stack),
        }
    }

    fn register_count(&self, class: Class) -> u64 {
        match (self.direction, self.abi, class) {
            // A result that is too large for the registers is spelled as `sret`.
            (Direction::Result, ..) => u64::MAX,
            (_, CAbi::SystemV, Class::Integer) => 6,
            _ => 8,
        }
    }

    fn next_register(&mut self, class: Class) -> &mut u64 {
        if class == Class::Integer { &mut self.next_general } else { &mut self.next_vector }
    }

    fn has_registers(&mut self, class: Class, count: u64) -> bool {
        *self.next_register(class) + count <= self.register_count(class)
    }

    fn take_stack(&mut self, size: u64, align: u64) -> Option<u64> {
        let start = self.next_stack.checked_next_multiple_of(align.max(WORD))?;
        self.next_stack = start.checked_add(size.checked_next_multiple_of(WORD)?)?;
        Some(start)
    }
}

impl Piece {
    /// "4 bytes in rdi"
    pub fn describe(&self, abi: CAbi, direction: Direction) -> String {
        let general: &[&str] = match direction {
            Direction::Arguments => &["rdi", "rsi", "rdx", "rcx", "r8", "r9"],
            Direction::Result => &["rax", "rdx", "rcx"],
        };
        let place = match (self.place, abi) {
            (Place::ResultAddress, _) => return "the address for an `sret` result".to_owned(),
            (Place::General(number), CAbi::SystemV) => {
                format!("in {}", general.get(number as usize).unwrap_or(&"memory"))
            }
            (Place::General(number), CAbi::Aapcs) => format!("in x{number}"),
            (Place::Vector(number), CAbi::SystemV) => format!("in xmm{number}"),
            (Place::Vector(number), CAbi::Aapcs) => format!("in v{number}"),
            (Place::X87, _) => "on the x87 stack".to_owned(),
            (Place::Stack(offset), _) => format!("at offset {offset} on the stack"),
        };
        let what = match self.class {
            Class::Integer => "integer",
            Class::Float | Class::X87 => "floating-point",
            Class::Memory => "`byval`",
        };
        let size = self.bytes.len();
        format!("{size} {what} {} {place}", if size == 1 { "byte" } else { "bytes" })
    }
}
