//! Compound types, and constants.

use llvet_ir::{self as ir, ConstantKind, FloatKind, TypeData};

use super::{Builder, NOT_CONSTANT, OUT_OF_RANGE, WRONG_COUNT, WRONG_TYPE};
use crate::value::Source;
use crate::{Diagnostic, Type, Value};

/// How deep types may nest: as deep as a value of one can be run.
const DEEPEST: u32 = 256;

impl Builder {
    /// `{ T, U, ... }`
    pub fn struct_type(&mut self, fields: &[Type]) -> Result<Type, Diagnostic> {
        let fields = fields.iter().map(|&field| self.value_type(field)).collect::<Result<Vec<_>, _>>()?;
        let ty = self.module.types.literal_struct(&fields, false);
        self.compound(ty)
    }

    /// `[N x T]`
    pub fn array_type(&mut self, element: Type, length: u64) -> Result<Type, Diagnostic> {
        let element = self.value_type(element)?;
        let ty = self.module.types.array(element, length);
        self.compound(ty)
    }

    /// `<N x T>`, of integers, floats or pointers.
    pub fn vector_type(&mut self, element: Type, lanes: u32) -> Result<Type, Diagnostic> {
        let element = self.value_type(element)?;
        require!(self, !self.depths.contains_key(&element), WRONG_TYPE, "a vector cannot hold {}", self.show(element));
        require!(self, lanes > 0, OUT_OF_RANGE, "a vector has at least one lane");
        let ty = self.module.types.vector(element, lanes);
        self.compound(ty)
    }

    pub(super) fn compound(&mut self, ty: ir::Type) -> Result<Type, Diagnostic> {
        let inner = self.module.types.parts(ty).iter().filter_map(|part| self.depths.get(part)).max();
        let depth = 1 + inner.unwrap_or(&0);
        require!(self, depth <= DEEPEST, OUT_OF_RANGE, "types nest more than {DEEPEST} deep");
        self.depths.insert(ty, depth);
        Ok(self.public_type(ty))
    }

    /// The bytes from one element of an array of `ty` to the next, under the module's data layout.
    pub fn size_of(&mut self, ty: Type) -> Result<u64, Diagnostic> {
        let ty = self.value_type(ty)?;
        let size = self.module.layout_of(ty).map(|layout| layout.size);
        size.ok_or_else(|| self.misuse(OUT_OF_RANGE, format!("{} has no size", self.show(ty))))
    }

    /// The constant struct, array or vector of type `ty` that has these constant members.
    pub fn aggregate(&mut self, ty: Type, members: &[Value]) -> Result<Value, Diagnostic> {
        let ty = self.value_type(ty)?;
        let count = match &self.module[ty] {
            TypeData::Struct(data) => data.fields.len() as u64,
            TypeData::Array { length, .. } => *length,
            TypeData::Vector { lanes, .. } => u64::from(*lanes),
            _ => return Err(self.misuse(WRONG_TYPE, format!("{} has no members", self.show(ty)))),
        };
        let given = members.len();
        require!(self, given as u64 == count, WRONG_COUNT, "{} has {count} members, not {given}", self.show(ty));
        let members = members.iter().map(|&member| self.constant(member)).collect::<Result<Vec<_>, _>>()?;
        for (index, (&member, &wanted)) in members.iter().zip(self.module.types.parts(ty).iter().cycle()).enumerate() {
            self.require_type(self.module[member].ty, wanted, format_args!("member {index}"))?;
        }
        let constant = self.module.aggregate(ty, members);
        Ok(self.public_constant(constant))
    }

    /// The constant `[N x i8]` that holds exactly these bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> Value {
        let ty = self.module.types.array(ir::Type::I8, bytes.len() as u64);
        self.depths.insert(ty, 1);
        let kind = if bytes.is_empty() { ConstantKind::Zero } else { ConstantKind::Data(bytes.into()) };
        let constant = self.module.constants.intern(ty, kind);
        self.public_constant(constant)
    }

    pub(super) fn public_constant(&self, constant: ir::Constant) -> Value {
        Value { ty: self.public_type(self.module[constant].ty), source: Source::Constant(self.owner, constant) }
    }

    pub(super) fn constant(&mut self, value: Value) -> Result<ir::Constant, Diagnostic> {
        let ty = self.value_type(value.ty)?;
        Ok(match (value.source, &self.module[ty]) {
            (Source::Constant(owner, constant), _) => self.require_own(owner, "constant").map(|()| constant)?,
            (Source::Zero, _) => self.module.zero(ty),
            (Source::Poison, _) => self.module.poison(ty),
            (Source::Int(number), &TypeData::Int(bits)) => {
                let fits = bits >= 128 || number >> bits == 0 || number >> (bits - 1) == -1;
                require!(self, fits, OUT_OF_RANGE, "{number} does not fit in i{bits}");
                self.module.int(ty, number)
            }
            (Source::Float(bits), &TypeData::Float(kind)) => {
                let bits = if kind == FloatKind::Float { (f64::from_bits(bits) as f32).to_bits().into() } else { bits };
                self.module.constants.intern(ty, ConstantKind::Float(bits.into()))
            }
            (Source::Int(_), _) => {
                return Err(self.misuse(WRONG_TYPE, format!("an integer cannot be {}", self.show(ty))));
            }
            (Source::Float(_), _) => {
                return Err(self.misuse(WRONG_TYPE, format!("a float cannot be {}", self.show(ty))));
            }
            (Source::Local(..), _) => {
                return Err(self.misuse(NOT_CONSTANT, "a constant is needed, not a parameter or a result".to_owned()));
            }
        })
    }
}
