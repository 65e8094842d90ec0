//! The meanings of loads, stores and steps of pointers.

use std::ops::Range;

use llvet_memory::{Key, ObjectKind};
use smallvec::{SmallVec, smallvec};

use super::{Decoder, MOST_REGISTERS, run};
use crate::bytecode::{Indexed, Near, Op, PartKind, PointerStep};
use crate::tier::meaning::{Access, Action, Index, Input, Member, MemberKind, PointerMove};

fn kind_of_size(size: u8) -> MemberKind {
    if size == 8 { MemberKind::Word } else { MemberKind::Data(size) }
}

impl Decoder<'_> {
    /// The bounds of the global variable that a constant points into.
    fn extent(&self, pointer: Input) -> Option<Range<u64>> {
        let Input::Constant(_, tag @ 1..0x8000_0000_0000_0000) = pointer else { return None };
        let object = &self.objects[self.objects.slot_of(Key(tag))?];
        (object.kind == ObjectKind::Global).then(|| object.extent.base..object.extent.base + object.extent.size)
    }

    pub(super) fn step(&self, step: PointerStep, is_indexed: bool) -> Action {
        let PointerStep { index_width: width, to, base, index, stride, inbounds, may_step_back } = step;
        let (offset, index) = match is_indexed {
            true => (0, Some(Index { input: self.input(index), width, stride: stride as u32, may_step_back })),
            false => (stride, None),
        };
        let base = self.input(base);
        Action::Step(PointerMove { to, base, extent: self.extent(base), offset, index, inbounds })
    }

    pub(super) fn access(&self, op: Op) -> Option<Action> {
        use Op::*;
        let (is_load, kinds): (_, SmallVec<[_; 4]>) = match op {
            Load8(_) | Load8At(_) => (true, smallvec![MemberKind::Data(1)]),
            Load16(_) | Load16At(_) => (true, smallvec![MemberKind::Data(2)]),
            Load32(_) | Load32At(_) => (true, smallvec![MemberKind::Data(4)]),
            Load64(_) | Load64At(_) => (true, smallvec![MemberKind::Word]),
            LoadPointer(_) | LoadPointerAt(_) => (true, smallvec![MemberKind::Pointer]),
            Store8(_) | Store8At(_) => (false, smallvec![MemberKind::Data(1)]),
            Store16(_) | Store16At(_) => (false, smallvec![MemberKind::Data(2)]),
            Store32(_) | Store32At(_) => (false, smallvec![MemberKind::Data(4)]),
            Store64(_) | Store64At(_) => (false, smallvec![MemberKind::Word]),
            LoadLanes { size: 8, count, whole: true, .. } => (true, smallvec![MemberKind::Data(8); count.into()]),
            LoadLanes { size, count, .. } => (true, smallvec![kind_of_size(size); count.into()]),
            StoreLanes { size, count, .. } => (false, smallvec![kind_of_size(size); count.into()]),
            LoadParts { shape, .. } => (true, self.kinds_of_shape(shape)?),
            StoreParts { shape, .. } => (false, self.kinds_of_shape(shape)?),
            _ => return None,
        };
        let (Near { align, value, base, offset }, indexed) = match op {
            LoadLanes { near, .. } | StoreLanes { near, .. } | LoadParts { near, .. } | StoreParts { near, .. } => {
                (near, None)
            }
            _ => op.scalar_access()?,
        };
        let index = indexed.map(|Indexed { index, stride, index_width: width, may_step_back, .. }| self::Index {
            input: self.input(index),
            width,
            stride: stride.into(),
            may_step_back,
        });
        let count = u16::try_from(kinds.len()).ok().filter(|count| (1..=MOST_REGISTERS).contains(count))?;
        let member = |(it, kind)| Member { value: if is_load { Input::Register(it) } else { self.input(it) }, kind };
        let (base, members) = (self.input(base), run(value, count).zip(kinds).map(member).collect());
        let access = Access {
            base,
            extent: self.extent(base),
            index,
            offset,
            misalignment: align,
            members,
            log: None,
            rivals: None,
        };
        Some(if is_load { Action::Load(access) } else { Action::Store(access) })
    }

    fn kinds_of_shape(&self, shape: u32) -> Option<SmallVec<[MemberKind; 4]>> {
        let shape = Some(&self.code.shapes[shape as usize]).filter(|shape| shape.padding.is_empty())?;
        let kind = |kind| match kind {
            PartKind::Pointer => Some(MemberKind::Pointer),
            PartKind::Word => Some(MemberKind::Word),
            PartKind::Bytes(size @ (1 | 2 | 4)) => Some(MemberKind::Data(size)),
            PartKind::Bytes(_) | PartKind::Bit => None,
        };
        shape.parts.iter().map(|part| kind(part.kind)).collect()
    }
}
