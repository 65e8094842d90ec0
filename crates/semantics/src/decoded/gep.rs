//! Takes pointers apart: what each index of a `getelementptr` adds, and the object that a pointer is computed from.

use std::ops::Range;

use llvet_ir::{
    CastOp, Constant, ConstantKind, Flags, Function, Global, GlobalKind, InstData, InstKind, Module, Type, TypeData,
    TypeLayout, Value,
};
use smallvec::SmallVec;

/// A size or an offset, which may be a multiple of `vscale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteCount {
    /// The bytes when `vscale` is 1.
    pub bytes: u64,
    /// Whether they are multiplied by `vscale`.
    pub scalable: bool,
}

impl ByteCount {
    fn in_layout(layout: &TypeLayout, bytes: u64) -> Self {
        Self { bytes, scalable: layout.scalable }
    }

    /// The bytes, unless they depend on `vscale`.
    pub fn fixed(self) -> Option<u64> {
        (!self.scalable).then_some(self.bytes)
    }

    /// The bytes at this `vscale`. They wrap, as address arithmetic does.
    pub fn at(self, vscale: u32) -> u64 {
        if self.scalable { self.bytes.wrapping_mul(vscale.into()) } else { self.bytes }
    }
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// The offset of a struct's field.
    Field(ByteCount),
    /// The index, sign-extended or truncated to the width of addresses, times a stride.
    Element {
        /// The index, which may be a constant or a vector.
        index: Value,
        /// The distance between elements.
        stride: ByteCount,
    },
}

/// One step for each of `indices`, of which the first steps over `source`. `None` if they do not fit the type.
pub fn gep_steps(
    module: &Module,
    source: Type,
    indices: impl IntoIterator<Item = Value>,
) -> Option<SmallVec<[GepStep; 4]>> {
    let mut steps = SmallVec::new();
    let mut container = None;
    for index in indices {
        let member = container.map_or(Some(source), |container| module.gep_step(container, index))?;
        let layout = module.layout_of(member)?;
        steps.push(match container.map(|container| (container, &module[container])) {
            Some((container, TypeData::Struct(_))) => {
                let fields = module.layout_of(container)?;
                GepStep::Field(ByteCount::in_layout(fields, fields.offsets[module.field_index(index)? as usize]))
            }
            // The lanes of a vector have no padding between them.
            Some((_, TypeData::Vector { .. })) => {
                GepStep::Element { index, stride: ByteCount::in_layout(layout, layout.store_size) }
            }
            _ => GepStep::Element { index, stride: ByteCount::in_layout(layout, layout.size) },
        });
        container = Some(member);
    }
    Some(steps)
}

/// A step of a fixed size, with a literal index multiplied out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepOffset {
    /// This many bytes.
    Fixed(i64),
    /// An index that is no scalar literal, times a stride.
    Scaled {
        /// The index.
        index: Value,
        /// The distance between elements, in bytes.
        stride: i64,
    },
}

impl GepStep {
    /// `None` if its size is scalable, or does not fit in 64 signed bits. Whoever computes with narrower addresses must
    /// still see that it fits those.
    pub fn offset(self, module: &Module) -> Option<GepOffset> {
        let signed = |count: ByteCount| i64::try_from(count.fixed()?).ok();
        Some(match self {
            Self::Field(offset) => GepOffset::Fixed(signed(offset)?),
            Self::Element { index, stride } => match index.as_constant().and_then(|index| module.as_signed(index)) {
                Some(literal) => GepOffset::Fixed(i64::try_from(literal).ok()?.checked_mul(signed(stride)?)?),
                None => GepOffset::Scaled { index, stride: signed(stride)? },
            },
        })
    }
}

/// The [`GepStep::offset`] of each step in order, without those that are a fixed zero.
pub fn gep_offsets(
    module: &Module,
    source: Type,
    indices: impl IntoIterator<Item = Value>,
) -> Option<SmallVec<[GepOffset; 2]>> {
    let offsets = gep_steps(module, source, indices)?.into_iter().map(|step| step.offset(module));
    offsets.filter(|&offset| offset != Some(GepOffset::Fixed(0))).collect()
}

/// A `getelementptr`, whether an instruction or a constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gep {
    /// The pointer that it starts from.
    pub base: Value,
    /// `inbounds`, `nusw` and `nuw`
    pub flags: Flags,
    /// One for each index.
    pub steps: SmallVec<[GepStep; 4]>,
    /// The offsets from the result that may be accessed, if a constant has `inrange`.
    pub in_range: Option<Range<i64>>,
}

impl Gep {
    /// The `getelementptr` that an operand in `function` is, if it is one.
    pub fn of(module: &Module, function: &Function, value: Value) -> Option<Self> {
        match value {
            Value::Inst(inst) => Self::of_instruction(module, &function[inst]),
            _ => Self::of_constant(module, value.as_constant()?),
        }
    }

    /// The `getelementptr` that an instruction is, if it is one.
    pub fn of_instruction(module: &Module, data: &InstData) -> Option<Self> {
        let InstKind::Gep { source, base, indices } = &data.kind else { return None };
        let steps = gep_steps(module, *source, indices.iter().copied())?;
        Some(Self { base: *base, flags: data.flags, steps, in_range: None })
    }

    /// The `getelementptr` that a constant is, if it is one.
    pub fn of_constant(module: &Module, constant: Constant) -> Option<Self> {
        let ConstantKind::Gep(gep) = &module[constant].kind else { return None };
        let steps = gep_steps(module, gep.source, gep.indices.iter().map(|&index| index.into()))?;
        let in_range = gep.in_range.map(|(start, end)| start..end);
        Some(Self { base: gep.base.into(), flags: gep.flags, steps, in_range })
    }
}

/// The global that a constant points into, looking through steps, casts and aliases.
pub fn underlying_global(module: &Module, mut constant: Constant) -> Option<Global> {
    // This ends because the verifier rejects a cycle of aliases.
    loop {
        constant = match &module[constant].kind {
            ConstantKind::Gep(gep) => gep.base,
            ConstantKind::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value } => *value,
            ConstantKind::Global(global) => match module[*global].kind {
                GlobalKind::Alias { aliasee, .. } => aliasee,
                _ => return Some(*global),
            },
            _ => return None,
        };
    }
}

/// What a pointer is computed from by `getelementptr` and cast instructions alone.
///
/// The search is bounded, since unreachable code may compute a pointer from itself. Where it gives up, the answer is
/// itself a step or a cast, and the object is unknown.
pub fn underlying_object(function: &Function, pointer: Value) -> Value {
    const LONGEST_CHAIN: usize = 256;
    let source = |pointer: &Value| match function[pointer.as_inst()?].kind {
        InstKind::Gep { base, .. } => Some(base),
        InstKind::Cast { op: CastOp::BitCast | CastOp::AddrSpaceCast, value } => Some(value),
        _ => None,
    };
    std::iter::successors(Some(pointer), source).take(LONGEST_CHAIN).last().unwrap_or(pointer)
}
