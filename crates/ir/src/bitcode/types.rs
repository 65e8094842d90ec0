//! The table of types. A typed pointer is read as `ptr`, and the table remembers what it pointed to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{Step, damaged, over_limit, unknown};
use super::record::{self, Fields, Record};
use super::size::Size;
use super::stream::BlockHeader;
use super::{Reader, lookup};
use crate::{FloatKind, MAX_INT_WIDTH, Name, Symbol, TargetType, Type, TypeData};

const ENTRY_COUNT: u64 = 1;
const VOID: u64 = 2;
const FLOAT: u64 = 3;
const DOUBLE: u64 = 4;
const LABEL: u64 = 5;
const OPAQUE_STRUCT: u64 = 6;
const INTEGER: u64 = 7;
const TYPED_POINTER: u64 = 8;
const HALF: u64 = 10;
const ARRAY: u64 = 11;
const VECTOR: u64 = 12;
const X86_FP80: u64 = 13;
const FP128: u64 = 14;
const PPC_FP128: u64 = 15;
const METADATA: u64 = 16;
const X86_MMX: u64 = 17;
const LITERAL_STRUCT: u64 = 18;
const NAME: u64 = 19;
const NAMED_STRUCT: u64 = 20;
const FUNCTION: u64 = 21;
const TOKEN: u64 = 22;
const BFLOAT: u64 = 23;
const X86_AMX: u64 = 24;
const POINTER: u64 = 25;
const TARGET: u64 = 26;

/// A type as the file numbers it. Unlike a [`Type`], it tells typed pointers apart.
pub(super) type TypeId = u32;

/// A type that a record has named.
#[derive(Clone, Copy)]
pub(super) struct WrittenType {
    pub id: TypeId,
    pub ty: Type,
    pub size: Size,
}

#[derive(Default)]
pub(super) struct TypeTable {
    entries: Vec<WrittenType>,
    /// For each entry: its pointee, element or fields, or its result and then its parameters.
    parts: Vec<Box<[TypeId]>>,
    /// The structs that were used before their definition.
    awaited: FxHashMap<TypeId, Type>,
    /// The name of the next struct or target type.
    next_name: Option<Symbol>,
    i32: Option<TypeId>,
    pub struct_names: FxHashSet<Symbol>,
    pub has_typed_pointers: bool,
}

impl TypeTable {
    #[inline]
    pub fn get(&self, id: u64) -> Step<WrittenType> {
        lookup(&self.entries, id, "type").copied()
    }

    /// The entry of `i32`, which is the type of constants until another is set.
    pub fn default_for_constants(&self) -> Option<WrittenType> {
        self.entries.get(self.i32? as usize).copied()
    }

    /// Part `index` of a type, in the order of its record.
    #[inline]
    pub fn part(&self, id: TypeId, index: usize) -> Option<WrittenType> {
        self.entries.get(*self.parts[id as usize].get(index)? as usize).copied()
    }
}

/// The types that one type is made of.
#[derive(Default)]
struct Parts {
    ids: Vec<TypeId>,
    types: Vec<Type>,
    size: Size,
}

impl Reader<'_> {
    /// The type that the next operand names.
    #[inline]
    pub(super) fn ty(&mut self, fields: &mut Fields<'_>) -> Step<WrittenType> {
        let written = self.types.get(fields.next()?)?;
        self.budget.charge(written.size).map(|()| written)
    }

    pub(super) fn type_block(&mut self, header: BlockHeader) -> Step {
        self.each_record(header, Self::type_record)?;
        match self.types.awaited.keys().min() {
            Some(id) => damaged(format_args!("type {id} is used before its definition, and is not a named struct")),
            None => Ok(()),
        }
    }

    fn type_record(&mut self, record: &Record<'_>) -> Step {
        let (mut fields, mut parts) = (record.fields(), Parts::default());
        let ty = match record.code {
            ENTRY_COUNT => return Ok(()),
            NAME => {
                self.types.next_name = Some(self.name(&record::bytes(&record.operands)?)?);
                return Ok(());
            }
            NAMED_STRUCT | OPAQUE_STRUCT => self.named_struct(record.code, &mut fields, &mut parts)?,
            code => {
                let data = self.type_data(code, &mut fields, &mut parts)?;
                self.module.types.intern(data)
            }
        };
        fields.finish("a type")?;
        let size = if parts.types.is_empty() { Size::WORD.and(parts.size) } else { parts.size.enclosed()? };
        let id = self.types.entries.len() as TypeId;
        if ty == Type::I32 {
            self.types.i32 = Some(id);
        }
        self.types.entries.push(WrittenType { id, ty, size });
        self.types.parts.push(parts.ids.into());
        Ok(())
    }

    fn type_data(&mut self, code: u64, fields: &mut Fields<'_>, parts: &mut Parts) -> Step<TypeData> {
        Ok(match code {
            VOID => TypeData::Void,
            LABEL => TypeData::Label,
            METADATA => TypeData::Metadata,
            TOKEN => TypeData::Token,
            X86_AMX => TypeData::X86Amx,
            X86_MMX => crate::upgrade::X86_MMX,
            HALF => TypeData::Float(FloatKind::Half),
            BFLOAT => TypeData::Float(FloatKind::BFloat),
            FLOAT => TypeData::Float(FloatKind::Float),
            DOUBLE => TypeData::Float(FloatKind::Double),
            X86_FP80 => TypeData::Float(FloatKind::X86Fp80),
            FP128 => TypeData::Float(FloatKind::Fp128),
            PPC_FP128 => TypeData::Float(FloatKind::PpcFp128),
            INTEGER => TypeData::Int(int_width(fields.next()?)?),
            POINTER => TypeData::Pointer(record::address_space(fields.next()?)?),
            TYPED_POINTER => {
                self.types.has_typed_pointers = true;
                parts.ids.push(fields.small()?);
                TypeData::Pointer(record::address_space(fields.or_zero())?)
            }
            ARRAY => TypeData::Array { length: fields.next()?, element: self.add_part(parts, fields.next()?)? },
            VECTOR => TypeData::Vector {
                lanes: fields.small()?,
                element: self.add_part(parts, fields.next()?)?,
                scalable: record::flag(fields.or_zero())?,
            },
            LITERAL_STRUCT => {
                let packed = fields.flag()?;
                self.add_parts(parts, fields.rest())?;
                let fields = parts.types[..].into();
                TypeData::Struct(crate::StructType { name: Name::None, fields, packed, opaque: false })
            }
            FUNCTION => {
                let (variadic, result) = (fields.flag()?, self.add_part(parts, fields.next()?)?);
                self.add_parts(parts, fields.rest())?;
                TypeData::Function(crate::FunctionType { result, params: parts.types[1..].into(), variadic })
            }
            TARGET => {
                let name = self.types.next_name.take().unwrap_or(Symbol::EMPTY);
                self.add_parts(parts, fields.counted()?)?;
                let ints: Box<[u32]> = fields.rest().iter().map(|&int| record::small(int)).collect::<Step<_>>()?;
                parts.size = parts.size.and(Size::of_text(self.module[name].len() + ints.len()));
                TypeData::Target(Box::new(TargetType { name, types: parts.types[..].into(), ints }))
            }
            code => return unknown(format_args!("kind of type {code}")),
        })
    }

    fn add_parts(&mut self, parts: &mut Parts, ids: &[u64]) -> Step {
        ids.iter().try_for_each(|&id| self.add_part(parts, id).map(drop))
    }

    /// Only a named struct can be used before its definition, which happens on a cycle through typed pointers.
    fn add_part(&mut self, parts: &mut Parts, id: u64) -> Step<Type> {
        let id = record::small(id)?;
        let (ty, size) = match self.types.entries.get(id as usize) {
            Some(entry) => (entry.ty, entry.size),
            None => {
                let declare = || self.module.types.declare_struct(Name::Number(id));
                (*self.types.awaited.entry(id).or_insert_with(declare), Size::WORD)
            }
        };
        parts.ids.push(id);
        parts.types.push(ty);
        parts.size = parts.size.and(size);
        Ok(ty)
    }

    fn named_struct(&mut self, code: u64, fields: &mut Fields<'_>, parts: &mut Parts) -> Step<Type> {
        let packed = fields.flag()?;
        self.add_parts(parts, fields.rest())?;
        self.budget.charge(parts.size)?;
        let id = self.types.entries.len() as TypeId;
        let ty = self.types.awaited.remove(&id).unwrap_or_else(|| self.module.types.declare_struct(Name::Number(id)));
        let name = self.types.next_name.take().filter(|&name| name != Symbol::EMPTY);
        if let Some(name) = name {
            if !self.types.struct_names.insert(name) {
                return damaged(format_args!(
                    "two types are called '{}'",
                    self.module.display_name('%', Name::Text(name))
                ));
            }
            self.module.types.rename_struct(ty, Name::Text(name));
        }
        let (body, location) = ((code == NAMED_STRUCT).then_some((&parts.types[..], packed)), self.here());
        self.module.types.define_struct(ty, body, location);
        // Where it is used, only its name is written.
        parts.types.clear();
        parts.size = Size::of_text(name.map_or(0, |name| self.module[name].len()));
        Ok(ty)
    }
}

pub(super) fn int_width(operand: u64) -> Step<u32> {
    match u32::try_from(operand) {
        Ok(0) => damaged("an integer type has no bits"),
        Ok(bits @ ..=MAX_INT_WIDTH) => Ok(bits),
        _ => over_limit(format_args!("an integer is wider than the limit of {MAX_INT_WIDTH} bits")),
    }
}
