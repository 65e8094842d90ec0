//! How the registers of an aggregate, or of a scalar of an odd width, lie in memory.

use std::ops::Range;

use llvet_ir::{Module, Type, TypeData};

use super::width_of;

/// The bytes that a load or a store of one type covers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shape {
    pub length: u64,
    /// One for each register.
    pub parts: Vec<Part>,
    /// What a store leaves unwritten.
    pub padding: Vec<Range<u64>>,
}

/// One register's share of a [`Shape`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Part {
    pub offset: u64,
    pub kind: PartKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PartKind {
    Pointer,
    /// Any other scalar of eight bytes. A pointer that is loaded as one is exposed.
    Word,
    /// This many bytes of a narrower or a wider scalar.
    Bytes(u8),
    /// An `i1`, whose byte has seven spare bits.
    Bit,
}

impl Shape {
    /// `None` unless every scalar is an `i1` or fills whole bytes. The type's registers must be few, and so its nesting.
    pub fn of(module: &Module, ty: Type) -> Option<Self> {
        let mut shape = Self::default();
        shape.add(module, ty, 0)?;
        shape.skip_to(module.layout_of(ty)?.store_size);
        Some(shape)
    }

    fn skip_to(&mut self, offset: u64) {
        self.padding.extend((self.length < offset).then_some(self.length..offset));
        self.length = offset;
    }

    fn add(&mut self, module: &Module, ty: Type, offset: u64) -> Option<()> {
        let layout = module.layout_of(ty).filter(|layout| !layout.scalable && layout.store_size > 0)?;
        let members = module.types.parts(ty);
        let (count, stride) = match module[ty] {
            TypeData::Struct(_) => {
                let mut placed = members.iter().zip(&layout.offsets);
                return placed.try_for_each(|(&member, start)| self.add(module, member, offset + start));
            }
            TypeData::Array { length, .. } => (length, module.layout_of(members[0])?.size),
            TypeData::Vector { lanes, .. } => {
                (lanes.into(), u64::from(width_of(module, members[0]).filter(|width| width % 8 == 0)? / 8))
            }
            _ => return self.add_scalar(module, ty, offset),
        };
        (0..count).try_for_each(|index| self.add(module, members[0], offset + index * stride))
    }

    fn add_scalar(&mut self, module: &Module, ty: Type, offset: u64) -> Option<()> {
        self.skip_to(offset);
        let width = u64::from(width_of(module, ty)?);
        self.length += width.div_ceil(8);
        let kind = match width {
            _ if module.types.address_space(ty).is_some() => (width == 64).then_some(PartKind::Pointer)?,
            1 => PartKind::Bit,
            64 => PartKind::Word,
            _ => {
                let size = Some(width / 8).filter(|_| width % 8 == 0)?;
                let part =
                    |start: u64| Part { offset: offset + start, kind: PartKind::Bytes((size - start).min(8) as u8) };
                self.parts.extend((0..size).step_by(8).map(part));
                return Some(());
            }
        };
        self.parts.push(Part { offset, kind });
        Some(())
    }
}
