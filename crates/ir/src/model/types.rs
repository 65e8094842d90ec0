//! Types. All are interned by structure, except named structs, which are each their own type and may form cycles.

use std::ops::Index;

use cranelift_entity::EntitySet;

use super::interner::Interner;
use super::type_layout::LayoutCache;
use crate::{Location, Name, Symbol, Type};

/// The widest integer type, in bits.
pub const MAX_INT_WIDTH: u32 = 1 << 23;

keywords! {
    /// A floating-point format.
    FloatKind {
        Half = "half", BFloat = "bfloat", Float = "float", Double = "double", X86Fp80 = "x86_fp80", Fp128 = "fp128",
        PpcFp128 = "ppc_fp128",
    }
}

impl FloatKind {
    /// The width of the format.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a type is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum TypeData {
    /// `void`
    Void,
    /// `iN`
    Int(u32),
    /// `bN`, from LLVM 23.
    Byte(u32),
    /// A floating-point type.
    Float(FloatKind),
    /// `ptr addrspace(N)`
    Pointer(u32),
    /// `<N x T>` or `<vscale x N x T>`
    Vector { element: Type, lanes: u32, scalable: bool },
    /// `[N x T]`
    Array { element: Type, length: u64 },
    /// A literal or named struct.
    Struct(StructType),
    /// `R (P, ...)`
    Function(FunctionType),
    /// `label`
    Label,
    /// `metadata`
    Metadata,
    /// `token`
    Token,
    /// `x86_amx`
    X86Amx,
    /// `target("name", T, N)`
    Target(Box<TargetType>),
}

/// A struct type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    /// [`Name::None`] for a literal struct.
    pub name: Name,
    /// The field types; none if it is opaque.
    pub fields: Box<[Type]>,
    /// Whether it is written `<{ }>`.
    pub packed: bool,
    /// Whether it has no body.
    pub opaque: bool,
}

/// A function's signature.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    /// The return type.
    pub result: Type,
    /// The fixed parameters.
    pub params: Box<[Type]>,
    /// Whether `...` follows them.
    pub variadic: bool,
}

/// A target extension type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// Its name.
    pub name: Symbol,
    /// Its type parameters.
    pub types: Box<[Type]>,
    /// Its integer parameters.
    pub ints: Box<[u32]>,
}

macro_rules! common_types {
    ($($index:literal $name:ident = $data:expr;)*) => {
        impl Type {
            $(#[doc = concat!("`", stringify!($data), "`, in every module.")] pub const $name: Self = Self($index);)*
        }
        const COMMON: &[TypeData] = &[$($data),*];
    };
}

common_types! {
    0 VOID = TypeData::Void;
    1 I1 = TypeData::Int(1);
    2 I8 = TypeData::Int(8);
    3 I16 = TypeData::Int(16);
    4 I32 = TypeData::Int(32);
    5 I64 = TypeData::Int(64);
    6 I128 = TypeData::Int(128);
    7 PTR = TypeData::Pointer(0);
    8 FLOAT = TypeData::Float(FloatKind::Float);
    9 DOUBLE = TypeData::Float(FloatKind::Double);
    10 LABEL = TypeData::Label;
    11 METADATA = TypeData::Metadata;
    12 TOKEN = TypeData::Token;
}

/// The types of a module.
#[derive(Clone, Debug)]
pub struct Types {
    table: Interner<Type, TypeData>,
    named: Vec<(Type, Location)>,
    pub(super) layouts: LayoutCache,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self { table: Interner::default(), named: Vec::new(), layouts: LayoutCache::default() };
        for data in COMMON {
            types.intern(data.clone());
        }
        types
    }
}

impl Index<Type> for Types {
    type Output = TypeData;

    fn index(&self, ty: Type) -> &TypeData {
        &self.table.values[ty]
    }
}

impl Types {
    /// The id of a type other than a named struct.
    pub fn intern(&mut self, data: TypeData) -> Type {
        let ty = self.table.intern(data);
        self.layouts.cover(ty);
        ty
    }

    /// The id of a type other than a named struct, if the module has it.
    pub fn find(&self, data: &TypeData) -> Option<Type> {
        self.table.find(data)
    }

    /// `iN`
    pub fn int(&mut self, bits: u32) -> Type {
        self.intern(TypeData::Int(bits))
    }

    /// `ptr addrspace(N)`
    pub fn pointer(&mut self, address_space: u32) -> Type {
        if address_space == 0 { Type::PTR } else { self.intern(TypeData::Pointer(address_space)) }
    }

    /// `<N x T>`
    pub fn vector(&mut self, element: Type, lanes: u32) -> Type {
        self.intern(TypeData::Vector { element, lanes, scalable: false })
    }

    /// `[N x T]`
    pub fn array(&mut self, element: Type, length: u64) -> Type {
        self.intern(TypeData::Array { element, length })
    }

    /// `{ T, U }` or `<{ T, U }>`
    pub fn literal_struct(&mut self, fields: &[Type], packed: bool) -> Type {
        self.intern(TypeData::Struct(StructType { name: Name::None, fields: fields.into(), packed, opaque: false }))
    }

    /// `R (P, ...)`
    pub fn function(&mut self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.intern(TypeData::Function(FunctionType { result, params: params.into(), variadic }))
    }

    /// `element` if `shape` is a scalar, and otherwise a vector of `element` with the lanes of `shape`.
    pub fn with_shape_of(&mut self, shape: Type, element: Type) -> Type {
        match self[shape] {
            TypeData::Vector { lanes, scalable, .. } => self.intern(TypeData::Vector { element, lanes, scalable }),
            _ => element,
        }
    }

    /// A new named struct, opaque until [`Types::define_struct`]. The caller keeps names distinct.
    pub fn declare_struct(&mut self, name: Name) -> Type {
        let data = StructType { name, fields: Box::default(), packed: false, opaque: true };
        let ty = self.table.push_unshared(TypeData::Struct(data));
        self.layouts.cover(ty);
        ty
    }

    /// Gives a named struct its fields and packing, or leaves it opaque, and lists it in [`Types::named_structs`].
    pub fn define_struct(&mut self, ty: Type, body: Option<(&[Type], bool)>, location: Location) {
        self.named.push((ty, location));
        if let Some((fields, packed)) = body {
            self.fill_struct(ty, fields, packed);
        }
    }

    /// Gives an opaque struct its fields and packing, whether or not it is listed yet.
    pub fn fill_struct(&mut self, ty: Type, fields: &[Type], packed: bool) {
        if let TypeData::Struct(data) = &mut self.table.values[ty] {
            *data = StructType { name: data.name, fields: fields.into(), packed, opaque: false };
            self.layouts.forget(ty);
        }
    }

    /// Changes the name of a named struct. The caller keeps names distinct.
    pub(crate) fn rename_struct(&mut self, ty: Type, name: Name) {
        if let TypeData::Struct(data) = &mut self.table.values[ty] {
            data.name = name;
        }
    }

    /// Lists the named structs in `order`, which has them all.
    pub(crate) fn reorder_structs(&mut self, order: &[Type]) {
        let positions: rustc_hash::FxHashMap<Type, usize> = order.iter().copied().zip(0..).collect();
        self.named.sort_by_cached_key(|(ty, _)| positions.get(ty).copied());
    }

    /// The place of each named struct, to change it.
    pub(crate) fn struct_locations_mut(&mut self) -> impl Iterator<Item = &mut Location> {
        self.named.iter_mut().map(|(_, location)| location)
    }

    /// The named structs in order of definition, each with its place.
    pub fn named_structs(&self) -> &[(Type, Location)] {
        &self.named
    }

    /// Every type. Apart from named structs, a type comes after its parts.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Type, &TypeData)> {
        self.table.values.iter()
    }

    /// The element type of a vector, and any other type itself.
    pub fn scalar(&self, ty: Type) -> Type {
        if let TypeData::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// A vector's number of lanes, and whether that is scaled by `vscale`.
    pub fn lanes(&self, ty: Type) -> Option<(u32, bool)> {
        if let TypeData::Vector { lanes, scalable, .. } = self[ty] { Some((lanes, scalable)) } else { None }
    }

    /// The width of an integer type.
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let TypeData::Int(bits) = self[ty] { Some(bits) } else { None }
    }

    /// The format of a floating-point type.
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeData::Float(kind) = self[ty] { Some(kind) } else { None }
    }

    /// The address space of a pointer type.
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeData::Pointer(space) = self[ty] { Some(space) } else { None }
    }

    /// The signature, if `ty` is a function type.
    pub fn as_function(&self, ty: Type) -> Option<&FunctionType> {
        if let TypeData::Function(signature) = &self[ty] { Some(signature) } else { None }
    }

    /// The struct, if `ty` is one.
    pub fn as_struct(&self, ty: Type) -> Option<&StructType> {
        if let TypeData::Struct(data) = &self[ty] { Some(data) } else { None }
    }

    /// Whether `ty` is an array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Array { .. } | TypeData::Struct(_))
    }

    /// The type of member `index` of an array or struct, if it is in range.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match &self[ty] {
            TypeData::Array { element, length } => (index < *length).then_some(*element),
            TypeData::Struct(data) => data.fields.get(usize::try_from(index).ok()?).copied(),
            _ => None,
        }
    }

    /// The type that `extractvalue` reaches by `indices`.
    pub fn member_at(&self, ty: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(ty, |ty, &index| self.member(ty, index.into()))
    }

    /// The types that a value of type `ty` directly contains.
    pub fn parts(&self, ty: Type) -> &[Type] {
        match &self[ty] {
            TypeData::Vector { element, .. } | TypeData::Array { element, .. } => std::slice::from_ref(element),
            TypeData::Struct(data) => &data.fields,
            _ => &[],
        }
    }

    /// Every type that the spelling or definition of `ty` directly mentions.
    pub fn mentioned(&self, ty: Type) -> impl Iterator<Item = Type> + '_ {
        let (first, rest) = match &self[ty] {
            TypeData::Function(signature) => (Some(signature.result), &signature.params[..]),
            TypeData::Target(data) => (None, &data.types[..]),
            _ => (None, self.parts(ty)),
        };
        first.into_iter().chain(rest.iter().copied())
    }

    /// Every type, each after those that it mentions, unless they form a cycle.
    pub fn post_order(&self) -> Vec<Type> {
        let (mut order, mut entered) = (Vec::new(), EntitySet::new());
        for (root, _) in self.iter() {
            let mut stack = Vec::from_iter(entered.insert(root).then(|| (root, self.mentioned(root))));
            while let Some((ty, parts)) = stack.last_mut() {
                match parts.find(|&part| entered.insert(part)) {
                    Some(part) => stack.push((part, self.mentioned(part))),
                    None => {
                        order.push(*ty);
                        stack.pop();
                    }
                }
            }
        }
        order
    }

    /// The width of an integer, byte or floating-point type, which no data layout changes.
    pub fn primitive_bits(&self, ty: Type) -> Option<u32> {
        match self[ty] {
            TypeData::Int(bits) | TypeData::Byte(bits) => Some(bits),
            TypeData::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }
}
