//! Builds array, struct and vector constants, and reads their members whichever form they are kept in.

use crate::{Constant, ConstantKind, Module, Type, TypeData};

impl Module {
    /// The bytes that [`ConstantKind::Data`] gives an element of this type, if it can hold such elements.
    pub fn data_width(&self, element: Type) -> Option<usize> {
        self.types.primitive_bits(element).filter(|bits| matches!(bits, 8 | 16 | 32 | 64)).map(|bits| bits as usize / 8)
    }

    /// The array, struct or vector of type `ty` with these members.
    pub fn aggregate(&mut self, ty: Type, members: Vec<Constant>) -> Constant {
        let kind = self.aggregate_kind(ty, members);
        self.constants.intern(ty, kind)
    }

    pub(crate) fn aggregate_kind(&self, ty: Type, members: Vec<Constant>) -> ConstantKind {
        self.pack_data(ty, &members).map_or_else(|| ConstantKind::Aggregate(members.into()), ConstantKind::Data)
    }

    fn pack_data(&self, ty: Type, members: &[Constant]) -> Option<Box<[u8]>> {
        let TypeData::Array { element, length: 1.. } = self[ty] else { return None };
        let (width, mut bytes) = (self.data_width(element)?, Vec::new());
        for &member in members {
            let (ConstantKind::Int(bits) | ConstantKind::Float(bits)) = self[member].kind else { return None };
            bytes.extend_from_slice(&bits.to_le_bytes()[..width]);
        }
        Some(bytes.into())
    }

    /// The bits of each element in the `bytes` of a [`ConstantKind::Data`].
    pub fn data_elements<'a>(&self, element: Type, bytes: &'a [u8]) -> impl Iterator<Item = u64> + use<'a> {
        let chunks = bytes.chunks_exact(self.data_width(element).unwrap_or(1));
        chunks.map(|chunk| chunk.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    pub(crate) fn unpack_data(&mut self, element: Type, bytes: &[u8]) -> Vec<Constant> {
        let kind = if self.types.float_kind(element).is_some() { ConstantKind::Float } else { ConstantKind::Int };
        self.data_elements(element, bytes).map(|bits| self.constants.intern(element, kind(bits.into()))).collect()
    }

    /// Member or lane `index` of a constant, unless that is out of range or the constant is an expression.
    pub fn member_of(&mut self, aggregate: Constant, index: u64) -> Option<Constant> {
        let ty = match self[self[aggregate].ty] {
            TypeData::Vector { element, lanes, .. } => (index < lanes.into()).then_some(element)?,
            _ => self.types.member(self[aggregate].ty, index)?,
        };
        match &self[aggregate].kind {
            ConstantKind::Zero => Some(self.zero(ty)),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => Some(self.constants.intern(ty, kind.clone())),
            ConstantKind::Splat(lane) => Some(*lane),
            ConstantKind::Aggregate(members) => members.get(index as usize).copied(),
            ConstantKind::Data(bytes) => {
                let bytes = bytes.chunks_exact(self.data_width(ty)?).nth(index as usize)?.to_vec();
                self.unpack_data(ty, &bytes).pop()
            }
            _ => None,
        }
    }
}
