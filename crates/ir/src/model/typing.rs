//! The typing rules that the parser, the verifier and the builder share.

use crate::{CastOp, ConstantKind, Module, Name, RmwOp, Type, TypeData, Value};

impl Module {
    /// Whether `op` converts `from` to `to`.
    pub fn check_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        use TypeData::{Float, Int, Pointer};
        if op == CastOp::BitCast {
            return self.check_bitcast(from, to);
        }
        self.types.lanes(from) == self.types.lanes(to)
            && match (op, &self[self.types.scalar(from)], &self[self.types.scalar(to)]) {
                (CastOp::Trunc, Int(from), Int(to)) => from > to,
                (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => from < to,
                (CastOp::FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
                (CastOp::FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
                (CastOp::AddrSpaceCast, Pointer(from), Pointer(to)) => from != to,
                (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
                | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
                | (CastOp::PtrToInt | CastOp::PtrToAddr, Pointer(_), Int(_))
                | (CastOp::IntToPtr, Int(_), Pointer(_)) => true,
                _ => false,
            }
    }

    fn check_bitcast(&self, from: Type, to: Type) -> bool {
        use TypeData::{Byte, Pointer};
        let lanes = |ty| self.types.lanes(ty).unwrap_or((1, false));
        let total_bits = |ty| {
            let bits = match self[self.types.scalar(ty)] {
                Pointer(space) => self.data_layout().pointer(space).bits,
                TypeData::X86Amx => 8192,
                _ => self.types.primitive_bits(self.types.scalar(ty))?,
            };
            Some((u64::from(bits) * u64::from(lanes(ty).0), lanes(ty).1))
        };
        match (&self[self.types.scalar(from)], &self[self.types.scalar(to)]) {
            (Pointer(source), Pointer(target)) => source == target && lanes(from) == lanes(to),
            (Pointer(_), Byte(_)) | (Byte(_), Pointer(_)) => total_bits(from) == total_bits(to),
            (Pointer(_), _) | (_, Pointer(_)) => false,
            _ => total_bits(from).is_some() && total_bits(from) == total_bits(to),
        }
    }

    /// Whether `bitextract` can give, and `bitinsert` take, a value of this type.
    pub fn is_bit_field(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Int(_) | TypeData::Byte(_) | TypeData::Float(_) | TypeData::Pointer(_))
    }

    /// What `atomicrmw op` needs its operand, or each lane of it, to be, unless `ty` is that.
    pub fn check_atomic_update(&self, op: RmwOp, ty: Type) -> Result<(), &'static str> {
        let lane = self.types.scalar(ty);
        match op {
            RmwOp::Xchg if !self.is_bit_field(lane) => Err("an integer, float or pointer"),
            RmwOp::Xchg => Ok(()),
            _ if op.is_float() => self.types.float_kind(lane).map(drop).ok_or("a floating-point operand"),
            _ => self.types.int_width(lane).map(drop).ok_or("an integer"),
        }
    }

    /// The field that a `getelementptr` index names in a struct: an `i32` constant, or a vector that repeats one.
    pub fn field_index(&self, index: Value) -> Option<u32> {
        let constant = index.as_constant().filter(|&constant| self.types.scalar(self[constant].ty) == Type::I32)?;
        let scalar = match &self[constant].kind {
            _ if self.types.lanes(self[constant].ty).is_some_and(|(_, scalable)| scalable) => return None,
            ConstantKind::Zero => return Some(0),
            ConstantKind::Splat(lane) => *lane,
            ConstantKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => lanes[0],
            _ => constant,
        };
        self.as_u64(scalar).map(|field| field as u32)
    }

    /// The type that a `getelementptr` index, other than the first, reaches within `ty`.
    pub fn gep_step(&self, ty: Type, index: Value) -> Option<Type> {
        match &self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Some(*element),
            TypeData::Struct(data) => data.fields.get(self.field_index(index)? as usize).copied(),
            _ => None,
        }
    }

    /// Whether a `phi`, `select` or `call` of this type may have fast-math flags.
    pub fn takes_fast_math(&self, mut ty: Type) -> bool {
        match &self[ty] {
            TypeData::Struct(data) if data.name == Name::None && !data.fields.is_empty() => {
                if data.fields.iter().any(|&field| field != data.fields[0]) {
                    return false;
                }
                ty = data.fields[0];
            }
            _ => {
                while let TypeData::Array { element, .. } = self[ty] {
                    ty = element;
                }
            }
        }
        self.types.float_kind(self.types.scalar(ty)).is_some()
    }
}
