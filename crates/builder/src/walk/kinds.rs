//! Reading types and constants.

use llvet_ir::{self as ir, ConstantKind, TypeData};

use super::Walk;
use crate::number::{checked_int, float_bits};
use crate::value::{Shape, Source};
use crate::{Block, Diagnostic, Type, Value};

/// What a type is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum TypeForm {
    /// `void`
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// A floating-point type, by its keyword.
    Float(&'static str),
    /// A pointer in this address space.
    Pointer(u32),
    /// `[length x element]`
    Array { element: Type, length: u64 },
    /// `<lanes x element>`, or `<vscale x lanes x element>`.
    Vector { element: Type, lanes: u32, scalable: bool },
    /// A struct. A literal one has no name.
    Struct { name: Option<String>, fields: Vec<Type>, packed: bool },
    /// A named struct with no fields yet.
    Opaque(String),
    /// Any other, as the text spells it.
    Other(String),
}

/// What a constant is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConstantForm {
    /// An integer, as a signed number: the `i1` true is -1.
    Int(i128),
    /// The bits of an integer that is too large for that, in words from the least significant.
    WideInt(Vec<u64>),
    /// The bits of a float.
    Float(u128),
    /// `null`, or the `zeroinitializer` of what is not a number.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The address of a global.
    Global,
    /// The address of a block.
    BlockAddress(Block),
    /// The members of a struct, array or vector.
    Aggregate(Vec<Value>),
    /// An expression, by its keyword and operands. `splat`, `no_cfi` and the like are among these.
    Expression(&'static str, Vec<Value>),
    /// Inline assembly: its text and its constraints.
    Assembly(String, String),
}

impl Walk<'_> {
    /// What a type is.
    pub fn type_form(self, ty: Type) -> Result<TypeForm, Diagnostic> {
        let compound = match ty.0 {
            Shape::Void => return Ok(TypeForm::Void),
            Shape::Int(bits) => return Ok(TypeForm::Int(bits)),
            Shape::Float(kind) => return Ok(TypeForm::Float(kind.keyword())),
            Shape::Pointer(space) => return Ok(TypeForm::Pointer(space)),
            Shape::Metadata => ir::Type::METADATA,
            Shape::Token => ir::Type::TOKEN,
            Shape::Compound(owner, ty) => self.require_own(owner, "type").map(|()| ty)?,
        };
        Ok(match self.module[compound] {
            TypeData::Array { element, length } => TypeForm::Array { element: self.public_type(element), length },
            TypeData::Vector { element, lanes, scalable } => {
                TypeForm::Vector { element: self.public_type(element), lanes, scalable }
            }
            TypeData::Struct(ref data) if data.opaque => TypeForm::Opaque(self.module.name_text(data.name).into()),
            TypeData::Struct(ref data) => TypeForm::Struct {
                name: (data.name != ir::Name::None).then(|| self.module.name_text(data.name).into()),
                fields: data.fields.iter().map(|&field| self.public_type(field)).collect(),
                packed: data.packed,
            },
            _ => TypeForm::Other(self.show(compound)),
        })
    }

    /// A type as the text spells it, cut short if it is very long.
    pub fn type_text(self, ty: Type) -> Result<String, Diagnostic> {
        Ok(match ty.0 {
            Shape::Void => "void".to_owned(),
            Shape::Int(bits) => format!("i{bits}"),
            Shape::Float(kind) => kind.to_string(),
            Shape::Pointer(0) => "ptr".to_owned(),
            Shape::Pointer(space) => format!("ptr addrspace({space})"),
            Shape::Metadata => "metadata".to_owned(),
            Shape::Token => "token".to_owned(),
            Shape::Compound(owner, ty) => self.require_own(owner, "type").map(|()| self.show(ty))?,
        })
    }

    /// The named structs.
    pub fn named_structs(self) -> Vec<Type> {
        self.module.types.named_structs().iter().map(|&(ty, _)| self.public_type(ty)).collect()
    }

    /// What `value` is, if it is a constant.
    pub fn constant(self, value: Value) -> Result<Option<ConstantForm>, Diagnostic> {
        self.require_value(value)?;
        Ok(Some(match (value.source, value.ty.0) {
            (Source::Local(..) | Source::Metadata(_), _) => return Ok(None),
            (Source::Constant(_, constant), _) => self.stored_constant(constant),
            (Source::Global(..), _) => ConstantForm::Global,
            (Source::Int(number), _) => ConstantForm::Int(checked_int(self, value.ty, number)?),
            (Source::Float(float), _) => ConstantForm::Float(float_bits(self, value.ty, float)?),
            (Source::Zero, Shape::Int(_)) => ConstantForm::Int(0),
            (Source::Zero, Shape::Float(_)) => ConstantForm::Float(0),
            (Source::Zero, _) => ConstantForm::Zero,
            (Source::Undef, _) => ConstantForm::Undef,
            (Source::Poison, _) => ConstantForm::Poison,
        }))
    }

    fn stored_constant(self, constant: ir::Constant) -> ConstantForm {
        let (module, data) = (self.module, &self.module[constant]);
        let mut parts = Vec::new();
        data.kind.for_each_operand(|part| parts.push(self.public_constant(part)));
        parts.extend(data.kind.global().map(|global| self.public_global(global)));
        let keyword = match data.kind {
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                let words = || module.int_bits(constant).unwrap_or_default().to_u64_digits();
                return module.as_signed(constant).map_or_else(|| ConstantForm::WideInt(words()), ConstantForm::Int);
            }
            ConstantKind::Float(bits) => return ConstantForm::Float(bits),
            ConstantKind::Null | ConstantKind::Zero => return ConstantForm::Zero,
            ConstantKind::Undef => return ConstantForm::Undef,
            ConstantKind::Poison => return ConstantForm::Poison,
            ConstantKind::Global(_) => return ConstantForm::Global,
            ConstantKind::Aggregate(_) => return ConstantForm::Aggregate(parts),
            ConstantKind::Data(ref bytes) => return ConstantForm::Aggregate(self.data_members(data.ty, bytes)),
            ConstantKind::BlockAddress { function, block } => {
                return ConstantForm::BlockAddress(Block { function: self.public_function(function), id: block });
            }
            ConstantKind::InlineAsm(ref asm) => {
                let text = |symbol| module.symbols.text(symbol).into_owned();
                return ConstantForm::Assembly(text(asm.text), text(asm.constraints));
            }
            ConstantKind::Splat(_) => "splat",
            ConstantKind::DsoLocalEquivalent(_) => "dso_local_equivalent",
            ConstantKind::NoCfi(_) => "no_cfi",
            ConstantKind::PtrAuth(_) => "ptrauth",
            ConstantKind::Cast { op, .. } => op.keyword(),
            ConstantKind::Binary { op, .. } => op.keyword(),
            ConstantKind::Gep(_) => "getelementptr",
            ConstantKind::ExtractElement { .. } => "extractelement",
            ConstantKind::InsertElement { .. } => "insertelement",
            ConstantKind::ShuffleVector { .. } => "shufflevector",
        };
        ConstantForm::Expression(keyword, parts)
    }

    fn data_members(self, array: ir::Type, bytes: &[u8]) -> Vec<Value> {
        let element = self.module.types.parts(array)[0];
        let (ty, unused) = (self.public_type(element), 128 - self.module.types.primitive_bits(element).unwrap_or(64));
        let member = |bits: u64| match ty.0 {
            Shape::Float(_) => Value::float_from_bits(ty, bits.into()),
            _ => Value::int(ty, i128::from(bits) << unused >> unused),
        };
        self.module.data_elements(element, bytes).map(member).collect()
    }
}
