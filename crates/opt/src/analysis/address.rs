//! Takes pointers apart: the byte offsets of a `getelementptr`, and the object that a pointer is based on.

use llvet_ir::{Align, Attributes, ConstantKind, Flags, GlobalKind, InstKind, Type, TypeData, Value};
use smallvec::SmallVec;

use super::range::Interval;
use crate::body::Body;

/// How many `getelementptr`s are looked through.
const LONGEST_CHAIN: usize = 12;

/// What one index adds to an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Offset {
    /// This many bytes, which fit the index type.
    Bytes(i128),
    /// The index times this many bytes.
    Scaled(Value, u64),
}

/// A `getelementptr` instruction or constant.
pub(crate) struct Gep {
    pub base: Value,
    pub flags: Flags,
    /// `None` if a size is scalable, or too large for the index type.
    pub offsets: Option<SmallVec<[Offset; 4]>>,
}

/// Where a pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// What is left once all steps are taken off, unless there are too many.
    pub object: Option<Value>,
    /// What is left once the last constant steps are taken off.
    pub root: Value,
    /// The sum of those steps, which fits the index type.
    pub offset: i128,
    /// Whether none of them goes backwards, so that no flag makes poison on the way to a place within the object.
    pub ascends: bool,
}

impl Body<'_> {
    /// The width of address arithmetic on a pointer, or on a vector of them.
    pub fn index_width(&self, pointer: Value) -> u32 {
        let types = &self.module.types;
        self.module
            .data_layout()
            .pointer(types.address_space(types.scalar(self.type_of(pointer))).unwrap_or(0))
            .index_bits
    }

    pub fn gep(&self, value: Value) -> Option<Gep> {
        let (base, flags, offsets) = match value {
            Value::Inst(inst) => {
                let InstKind::Gep { source, base, indices } = &self[inst].kind else { return None };
                (*base, self[inst].flags, self.offsets(value, *source, indices.iter().copied()))
            }
            _ => {
                let ConstantKind::Gep(gep) = &self.module[value.as_constant()?].kind else { return None };
                (gep.base.into(), gep.flags, self.offsets(value, gep.source, gep.indices.iter().map(|&it| it.into())))
            }
        };
        Some(Gep { base, flags, offsets })
    }

    fn offsets(&self, gep: Value, source: Type, indices: impl Iterator<Item = Value>) -> Option<SmallVec<[Offset; 4]>> {
        let (module, fitting) = (&*self.module, Interval::signed(self.index_width(gep).min(64)));
        let layout = |ty| module.layout_of(ty).filter(|it| !it.scalable && fitting.has(it.size.into()));
        let mut container = None;
        let offset = |index: Value| {
            let outer = container.replace(container.map_or(Some(source), |outer| module.gep_step(outer, index))?);
            let stride = match outer.map(|ty| (ty, &module[ty])) {
                Some((ty, TypeData::Struct(_))) => {
                    return Some(Offset::Bytes(layout(ty)?.offsets[module.field_index(index)? as usize].into()));
                }
                Some((_, TypeData::Vector { .. })) => layout(container?)?.store_size,
                _ => layout(container?)?.size,
            };
            let bytes = self.literal(index).map(|index| index.signed() * i128::from(stride));
            Some(bytes.filter(|&bytes| fitting.has(bytes)).map_or(Offset::Scaled(index, stride), Offset::Bytes))
        };
        indices.map(offset).collect()
    }

    pub fn address(&self, pointer: Value) -> Address {
        let mut address = Address { object: None, root: pointer, offset: 0, ascends: true };
        let (mut current, fitting) = (pointer, Interval::signed(self.index_width(pointer).min(64)));
        for _ in 0..LONGEST_CHAIN {
            let Some(gep) = self.gep(current) else { return Address { object: Some(current), ..address } };
            let add = |(sum, ascends), offset: &Offset| match *offset {
                Offset::Bytes(bytes) => fitting.has(sum + bytes).then_some((sum + bytes, ascends && bytes >= 0)),
                Offset::Scaled(..) => None,
            };
            if address.root == current
                && let Some(offsets) = &gep.offsets
                && let Some((offset, ascends)) = offsets.iter().try_fold((address.offset, address.ascends), add)
            {
                address = Address { root: gep.base, offset, ascends, ..address };
            }
            current = gep.base;
        }
        address
    }

    /// The alignment of `pointer`, given the number of trailing zeros of each variable index.
    pub fn alignment(&self, pointer: Value, trailing_zeros: impl Fn(Value) -> u32) -> Align {
        let (mut current, mut zeros) = (pointer, Align::MAX.bytes().ilog2());
        for _ in 0..LONGEST_CHAIN {
            let Some(Gep { base, offsets: Some(offsets), .. }) = self.gep(current) else { break };
            let of_offset = |offset: &Offset| match *offset {
                Offset::Bytes(bytes) => bytes.trailing_zeros(),
                Offset::Scaled(index, stride) => stride.trailing_zeros() + trailing_zeros(index),
            };
            (current, zeros) = (base, offsets.iter().map(of_offset).fold(zeros, u32::min));
        }
        self.stated_alignment(current).unwrap_or(Align::ONE).min(Align::at_least(1 << zeros))
    }

    fn stated_alignment(&self, object: Value) -> Option<Align> {
        if let Some(global) = self.module.as_global(object) {
            return self.module[global].align.filter(|_| matches!(self.module[global].kind, GlobalKind::Variable(_)));
        }
        match object.as_inst().map(|inst| &self[inst].kind) {
            Some(&InstKind::Alloca { allocated, align, .. }) => Some(self.or_natural(align, allocated)),
            _ => self.attributes_of(object).filter_map(Attributes::align).max(),
        }
    }

    /// The alignment of an access or `alloca` of `ty` that states `align`.
    pub fn or_natural(&self, align: Option<Align>, ty: Type) -> Align {
        align.or_else(|| Some(self.module.layout_of(ty)?.align)).unwrap_or(Align::ONE)
    }
}
