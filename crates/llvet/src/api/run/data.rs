//! Values of any type, as an entry point takes and returns them.

use llvet_ir::{FloatKind, Module, Type, TypeData};
use llvet_semantics::{Bits, Origin, Scalar, State, Undef, Value};

use super::Pointer;
use super::datum::RunId;

/// A value of any type, exactly as a program has it. A [`Datum`](crate::Datum) is the short form for the usual scalars.
///
/// Poison and undef are per scalar, so a vector that is all poison is a list of [`Poison`](Self::Poison).
///
/// ```
/// use llvet::{Data, Module, Runner};
///
/// let module = Module::parse("
///     define { i8, <2 x float> } @pair(<2 x float> %lanes) {
///       %pair = insertvalue { i8, <2 x float> } poison, <2 x float> %lanes, 1
///       ret { i8, <2 x float> } %pair
///     }")?;
/// let lanes = Data::List(vec![Data::Float(0.5), Data::Undef]);
/// let run = Runner::new().call("pair", &[lanes.clone()]).run(&module)?;
/// assert_eq!(run.value, Some(Data::List(vec![Data::Poison, lanes])));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// The result of a `void` function.
    Void,
    /// An integer of up to 128 bits. It arrives sign-extended, and an `i1` as 0 or 1.
    ///
    /// As an argument it suits any width that holds it, signed or unsigned.
    Int(i128),
    /// A wider integer: as many words as it needs, the lowest first, with zeros above its width.
    WideInt(Vec<u64>),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// The bits of any other float, as `bitcast` gives them. As an argument it suits every float.
    FloatBits(u128),
    /// A pointer, in any address space.
    Pointer(Pointer),
    /// The fields of a struct, the elements of an array, or the lanes of a vector.
    List(Vec<Data>),
    /// A scalar that is poison.
    Poison,
    /// A scalar whose every bit is undef.
    Undef,
    /// A scalar of which some bits are undef. Both lists are laid out as a [`WideInt`](Self::WideInt) is.
    PartlyUndef {
        /// One value that it may take.
        bits: Vec<u64>,
        /// The bits that may vary. Where llvet cannot tell exactly, a result's mask has too many.
        mask: Vec<u64>,
    },
    /// The same with poison bits. Only a value of a byte type, such as `b16`, can be poison in part.
    PartlyPoison {
        /// The bits that are not poison have their values here.
        bits: Vec<u64>,
        /// The bits that are poison.
        mask: Vec<u64>,
    },
}

/// Converts the values of one run.
pub(super) struct Converter<'m> {
    pub module: &'m Module,
    pub run: RunId,
    pub vscale: u32,
}

impl Converter<'_> {
    pub fn export(&self, value: &Value, ty: Type) -> Data {
        match value {
            Value::Scalar(scalar) => self.export_scalar(scalar, ty),
            Value::List(_) if ty == Type::VOID => Data::Void,
            Value::List(parts) => {
                // A type that the machine holds as a list need not name its parts.
                let types = self.module.types.parts(ty).iter().copied().cycle().chain(std::iter::repeat(ty));
                Data::List(parts.iter().zip(types).map(|(part, ty)| self.export(part, ty)).collect())
            }
        }
    }

    fn export_scalar(&self, scalar: &Scalar, ty: Type) -> Data {
        let (bits, width) = (&scalar.bits, scalar.width());
        match (&scalar.state, &self.module[ty]) {
            (State::Poison(_), _) => Data::Poison,
            (State::Undef(undef), _) if undef.is_poison => {
                Data::PartlyPoison { bits: words_of(bits), mask: words_of(&undef.mask) }
            }
            (State::Undef(undef), _) if undef.mask.count_ones() == width && !undef.inexact => Data::Undef,
            (State::Undef(undef), _) => Data::PartlyUndef { bits: words_of(bits), mask: words_of(&undef.mask) },
            (_, TypeData::Pointer(_)) => Data::Pointer(self.run.export(llvet_machine::Pointer::of(scalar))),
            (_, TypeData::Float(FloatKind::Float)) => Data::Float(f32::from_bits(bits.low_u64() as u32)),
            (_, TypeData::Float(FloatKind::Double)) => Data::Double(f64::from_bits(bits.low_u64())),
            (_, TypeData::Float(_)) => Data::FloatBits(bits.low_u128()),
            _ if width == 1 => Data::Int(bits.low_u64().into()),
            _ if width <= 128 => Data::Int(bits.resize_signed(128).low_u128() as i128),
            _ => Data::WideInt(words_of(bits)),
        }
    }

    /// The value of type `ty` that `data` stands for, if there is one and it loses nothing.
    pub fn import(&self, data: &Data, ty: Type) -> Option<Value> {
        let Data::List(parts) = data else { return self.import_scalar(data, ty).map(Value::Scalar) };
        let length = match self.module[ty] {
            TypeData::Vector { lanes, scalable: true, .. } => u64::from(lanes) * u64::from(self.vscale),
            TypeData::Vector { lanes, .. } => lanes.into(),
            TypeData::Array { length, .. } => length,
            TypeData::Struct(ref data) => data.fields.len() as u64,
            _ => return None,
        };
        if parts.len() as u64 != length {
            return None;
        }
        let typed = parts.iter().zip(self.module.types.parts(ty).iter().cycle());
        typed.map(|(part, &ty)| self.import(part, ty)).collect::<Option<_>>().map(Value::List)
    }

    fn import_scalar(&self, data: &Data, ty: Type) -> Option<Scalar> {
        let ty = &self.module[ty];
        let width = match *ty {
            TypeData::Int(width) | TypeData::Byte(width) => width,
            TypeData::Float(kind) => kind.bits(),
            TypeData::Pointer(space) => self.module.data_layout().pointer(space).bits,
            _ => return None,
        };
        // The machine gives each of these an origin of its own when the run starts.
        let origin = Origin::UNWRITTEN;
        let bits = match (data, ty) {
            (Data::Poison, _) => return Some(Scalar::poison(width, origin)),
            (Data::Undef, _) => return Some(Scalar::undef(width, origin)),
            (Data::PartlyUndef { bits, mask }, _) | (Data::PartlyPoison { bits, mask }, TypeData::Byte(_)) => {
                let mask = bits_of(mask, width).filter(|mask| !mask.is_zero())?;
                let is_poison = matches!(data, Data::PartlyPoison { .. });
                if is_poison && mask.count_ones() == width {
                    return Some(Scalar::poison(width, origin));
                }
                let state = State::Undef(Undef { mask, inexact: false, tied: 0, is_poison, origin });
                return Some(Scalar { bits: bits_of(bits, width)?, state });
            }
            (Data::Pointer(pointer), TypeData::Pointer(_)) => {
                unsigned(pointer.address().into(), width)?;
                return Some(self.run.import(*pointer).to_scalar(width));
            }
            (Data::Int(number), TypeData::Int(_) | TypeData::Byte(_)) => integer(*number, width)?,
            (Data::WideInt(words), TypeData::Int(_) | TypeData::Byte(_)) => bits_of(words, width)?,
            (Data::Float(number), TypeData::Float(FloatKind::Float)) => Bits::new(width, number.to_bits().into()),
            (Data::Double(number), TypeData::Float(FloatKind::Double)) => Bits::new(width, number.to_bits().into()),
            (Data::FloatBits(bits), TypeData::Float(_)) => unsigned(*bits, width)?,
            _ => return None,
        };
        Some(Scalar::defined(bits))
    }
}

fn words_of(bits: &Bits) -> Vec<u64> {
    (0..bits.width().div_ceil(64)).map(|index| bits.word(index as usize)).collect()
}

/// These words at this width, if they are exactly its words.
fn bits_of(words: &[u64], width: u32) -> Option<Bits> {
    let has_enough = words.len() == width.div_ceil(64) as usize;
    has_enough.then(|| Bits::from_words(width, words.iter().copied())).filter(|bits| words_of(bits) == words)
}

fn unsigned(number: u128, width: u32) -> Option<Bits> {
    (128 - number.leading_zeros() <= width).then(|| Bits::new(128, number).resize(width))
}

fn integer(number: i128, width: u32) -> Option<Bits> {
    if number >= 0 {
        return unsigned(number as u128, width);
    }
    (129 - number.leading_ones() <= width).then(|| Bits::new(128, number as u128).resize_signed(width))
}
