//! Constants. They are interned, a constant's operands have smaller ids than it has, and none is expanded to its size.

use rustc_hash::FxHashSet;
use std::ops::Index;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::interner::Interner;
use crate::{BinaryOp, Block, CastOp, Constant, Flags, Global, Module, Symbol, Type, TypeData};

/// A constant with its type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantData {
    /// Its type.
    pub ty: Type,
    /// Its value.
    pub kind: ConstantKind,
}

/// The forms of constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum ConstantKind {
    /// An integer or byte of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider one, as its signed value, so that `-1` is small at any width. [`Module::int_bits`] gives its bits.
    WideInt(Box<BigInt>),
    /// The bits of a float, as `bitcast` to an integer gives them.
    Float(u128),
    /// The null pointer, `none`, or a target type's `zeroinitializer`.
    Null,
    /// `zeroinitializer` of an array, struct or vector. A scalar zero is `Int`, `WideInt`, `Float` or `Null`.
    Zero,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// The address of a global.
    Global(Global),
    /// An array, struct or vector, member by member.
    Aggregate(Box<[Constant]>),
    /// An array (never a vector) of 8, 16, 32 or 64-bit integers or floats, each little-endian whatever the target.
    Data(Box<[u8]>),
    /// A vector with this scalar in every lane.
    Splat(Constant),
    /// `blockaddress(@function, %block)`
    BlockAddress { function: Global, block: Block },
    /// `dso_local_equivalent @function`
    DsoLocalEquivalent(Global),
    /// `no_cfi @function`
    NoCfi(Global),
    /// `ptrauth (...)`, with its two to five operands as written.
    PtrAuth(Box<[Constant]>),
    /// Inline assembly, which only a callee may be.
    InlineAsm(Box<InlineAsm>),
    /// A conversion to the constant's type.
    Cast { op: CastOp, value: Constant },
    /// `add`, `sub` or `xor`: other operators are folded or become instructions while reading.
    Binary { op: BinaryOp, flags: Flags, lhs: Constant, rhs: Constant },
    /// `getelementptr`
    Gep(Box<ConstantGep>),
    /// `extractelement`
    ExtractElement { vector: Constant, index: Constant },
    /// `insertelement`
    InsertElement { vector: Constant, element: Constant, index: Constant },
    /// `shufflevector`
    ShuffleVector { lhs: Constant, rhs: Constant, mask: Constant },
}

/// A constant `getelementptr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstantGep {
    /// `inbounds`, `nusw` and `nuw`.
    pub flags: Flags,
    /// `inrange(start, end)`: the bytes around the result that may be accessed.
    pub in_range: Option<(i64, i64)>,
    /// The type that the first index steps over.
    pub source: Type,
    /// The pointer, or vector of pointers.
    pub base: Constant,
    /// The indices.
    pub indices: Box<[Constant]>,
}

/// An inline assembler expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    /// The template.
    pub text: Symbol,
    /// The constraint string.
    pub constraints: Symbol,
    /// `sideeffect`
    pub side_effect: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel_dialect: bool,
    /// `unwind`
    pub unwind: bool,
}

macro_rules! visit_constant_operands {
    ($kind:expr, $visit:ident, $iter:ident, $($borrow:tt)+) => {
        match $kind {
            Self::Aggregate(members) | Self::PtrAuth(members) => members.$iter().for_each($visit),
            Self::Splat(value) | Self::Cast { value, .. } => $visit(value),
            Self::Binary { lhs: a, rhs: b, .. } | Self::ExtractElement { vector: a, index: b } => {
                [a, b].into_iter().for_each($visit)
            }
            Self::InsertElement { vector: a, element: b, index: c } | Self::ShuffleVector { lhs: a, rhs: b, mask: c } => {
                [a, b, c].into_iter().for_each($visit)
            }
            Self::Gep(gep) => {
                $visit($($borrow)+ gep.base);
                gep.indices.$iter().for_each($visit);
            }
            _ => {}
        }
    };
}

impl ConstantKind {
    /// Visits the constants that this one is directly made of.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Constant)) {
        let mut visit = |operand: &Constant| visit(*operand);
        visit_constant_operands!(self, visit, iter, &);
    }

    /// Visits the same constants, to replace them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Constant)) {
        visit_constant_operands!(self, visit, iter_mut, &mut);
    }

    /// The global that this constant names directly, in any of the four ways.
    pub fn global(&self) -> Option<Global> {
        match *self {
            Self::Global(global)
            | Self::DsoLocalEquivalent(global)
            | Self::NoCfi(global)
            | Self::BlockAddress { function: global, .. } => Some(global),
            _ => None,
        }
    }
}

/// The constants of a module.
#[derive(Clone, Debug, Default)]
pub struct Constants(Interner<Constant, ConstantData>);

impl Constants {
    /// The id of a constant. The caller keeps to the forms that [`ConstantKind`] describes.
    pub fn intern(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        self.0.intern(ConstantData { ty, kind })
    }

    /// A poison constant with an id of its own, to stand for something that is worked out later.
    pub(crate) fn stand_in(&mut self, ty: Type) -> Constant {
        self.0.push_unshared(ConstantData { ty, kind: ConstantKind::Poison })
    }

    /// Every constant ever made, used or not, each after its operands.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Constant, &ConstantData)> {
        self.0.values.iter()
    }
}

impl Index<Constant> for Constants {
    type Output = ConstantData;

    fn index(&self, constant: Constant) -> &ConstantData {
        &self.0.values[constant]
    }
}

impl Module {
    /// The scalar integer of type `ty` that `value` wraps to.
    pub fn int(&mut self, ty: Type, value: i128) -> Constant {
        let kind = match self.types.primitive_bits(ty) {
            Some(bits @ 1..=128) => ConstantKind::Int(value as u128 & (u128::MAX >> (128 - bits))),
            _ => ConstantKind::WideInt(Box::new(value.into())),
        };
        self.constants.intern(ty, kind)
    }

    /// The scalar integer of type `ty` that a `value` of any size wraps to.
    pub fn big_int(&mut self, ty: Type, mut value: BigInt) -> Constant {
        let bits = self.types.primitive_bits(ty).unwrap_or(128);
        if value.bits() >= bits.into() {
            let half = BigInt::one() << (bits - 1);
            value = ((value + &half) & ((&half << 1) - 1)) - half;
        }
        match value.to_i128() {
            Some(small) => self.int(ty, small),
            None => self.constants.intern(ty, ConstantKind::WideInt(Box::new(value))),
        }
    }

    /// `zeroinitializer` of any type.
    pub fn zero(&mut self, ty: Type) -> Constant {
        let kind = match self[ty] {
            TypeData::Int(_) | TypeData::Byte(_) => return self.int(ty, 0),
            TypeData::Float(_) => ConstantKind::Float(0),
            TypeData::Array { .. } | TypeData::Struct(_) | TypeData::Vector { .. } => ConstantKind::Zero,
            _ => ConstantKind::Null,
        };
        self.constants.intern(ty, kind)
    }

    /// `poison`
    pub fn poison(&mut self, ty: Type) -> Constant {
        self.constants.intern(ty, ConstantKind::Poison)
    }

    /// The address of `global`.
    pub fn address_of(&mut self, global: Global) -> Constant {
        let ty = self.types.pointer(self.globals[global].address_space);
        self.constants.intern(ty, ConstantKind::Global(global))
    }

    /// The bits of a scalar integer constant, if they fit in 64.
    pub fn as_u64(&self, constant: Constant) -> Option<u64> {
        match &self[constant].kind {
            ConstantKind::Int(bits) => u64::try_from(*bits).ok(),
            ConstantKind::WideInt(value) => value.to_u64(),
            _ => None,
        }
    }

    /// The signed value of a scalar integer constant, if it fits in 128 bits.
    pub fn as_signed(&self, constant: Constant) -> Option<i128> {
        match &self[constant].kind {
            ConstantKind::Int(bits) => {
                let unused = 128 - self.types.primitive_bits(self[constant].ty)?;
                Some((*bits as i128) << unused >> unused)
            }
            ConstantKind::WideInt(value) => value.to_i128(),
            _ => None,
        }
    }

    /// The bits of a scalar integer constant of any width.
    pub fn int_bits(&self, constant: Constant) -> Option<BigUint> {
        match &self[constant].kind {
            ConstantKind::Int(bits) => Some((*bits).into()),
            ConstantKind::WideInt(value) if value.is_negative() => {
                Some((BigUint::one() << self.types.primitive_bits(self[constant].ty)?) - value.magnitude())
            }
            ConstantKind::WideInt(value) => Some(value.magnitude().clone()),
            _ => None,
        }
    }

    /// Whether `constant`, or any that it is made of, passes `test`. Initialisers of globals are not entered.
    pub fn any_part(&self, constant: Constant, mut test: impl FnMut(&ConstantKind) -> bool) -> bool {
        let (mut next, mut pending, mut seen) = (Some(constant), Vec::new(), FxHashSet::default());
        while let Some(part) = next {
            if test(&self[part].kind) {
                return true;
            }
            self[part].kind.for_each_operand(|operand| pending.extend(seen.insert(operand).then_some(operand)));
            next = pending.pop();
        }
        false
    }

    /// Whether `constant` is plainly all zero bits. Expressions are not evaluated.
    pub fn is_zero(&self, constant: Constant) -> bool {
        let mut pending = vec![constant];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(constant) = pending.pop() {
            match &self[constant].kind {
                ConstantKind::Int(0) | ConstantKind::Float(0) | ConstantKind::Null | ConstantKind::Zero => {}
                ConstantKind::WideInt(value) if value.is_zero() => {}
                ConstantKind::Data(bytes) if bytes.iter().all(|&byte| byte == 0) => {}
                kind @ (ConstantKind::Aggregate(_) | ConstantKind::Splat(_)) => {
                    kind.for_each_operand(|member| pending.extend(seen.insert(member).then_some(member)));
                }
                _ => return false,
            }
        }
        true
    }
}
