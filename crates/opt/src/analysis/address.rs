//! Takes pointers apart: the byte offsets of a `getelementptr`, and the object that a pointer is based on.

use llvet_ir::{Align, Flags, InstKind, Value};
use llvet_semantics::decoded::{ByteCount, Gep, GepStep, alloca_align, guaranteed_variable_align};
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

/// A `getelementptr` whose steps are worked out in the index type.
pub(crate) struct ByteSteps {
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

    pub fn gep(&self, value: Value) -> Option<ByteSteps> {
        let Gep { base, flags, steps, .. } = Gep::of(self.module, self.function(), value)?;
        let fitting = Interval::signed(self.index_width(value).min(64));
        let bytes = |count: ByteCount| count.fixed().filter(|&bytes| fitting.has(bytes.into()));
        let offset = |step: GepStep| match step {
            GepStep::Field(offset) => Some(Offset::Bytes(bytes(offset)?.into())),
            GepStep::Element { index, stride } => {
                let stride = bytes(stride)?;
                let product = self.literal(index).map(|index| index.signed() * i128::from(stride));
                Some(product.filter(|&it| fitting.has(it)).map_or(Offset::Scaled(index, stride), Offset::Bytes))
            }
        };
        Some(ByteSteps { base, flags, offsets: steps.into_iter().map(offset).collect() })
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
            let Some(ByteSteps { base, offsets: Some(offsets), .. }) = self.gep(current) else { break };
            let of_offset = |offset: &Offset| match *offset {
                Offset::Bytes(bytes) => bytes.trailing_zeros(),
                Offset::Scaled(index, stride) => stride.trailing_zeros() + trailing_zeros(index),
            };
            (current, zeros) = (base, offsets.iter().map(of_offset).fold(zeros, u32::min));
        }
        self.object_alignment(current).unwrap_or(Align::ONE).min(Align::at_least(1 << zeros))
    }

    fn object_alignment(&self, object: Value) -> Option<Align> {
        if let Some(global) = self.module.as_global(object) {
            return self.module[global].as_variable().map(|_| guaranteed_variable_align(self.module, global));
        }
        match object.as_inst().map(|inst| &self[inst].kind) {
            Some(&InstKind::Alloca { allocated, align, .. }) => Some(alloca_align(self.module, allocated, align)),
            _ => self.contract_of(object).value.align,
        }
    }
}
