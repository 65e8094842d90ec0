//! Converts between values and the registers that hold them.

use llvet_ir::{EntityRef, Module, Type, TypeData};
use llvet_memory::Key;
use llvet_semantics::{Bits, Origin, Scalar, State, Undef, Value};
use rustc_hash::FxHashMap;

use super::registers::{is_tainted, poison_origin, poison_tag, undef_tag};

/// What a tag has room to number.
const MOST_MASKS: usize = 1 << 30;

/// The undef bits of one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Mask {
    bits: u64,
    inexact: bool,
    tied: u64,
    is_poison: bool,
}

const WHOLE: Mask = Mask { bits: u64::MAX, inexact: false, tied: 0, is_poison: false };

/// Converts between values and registers.
#[derive(Clone, Debug)]
pub(crate) struct Packer {
    masks: Vec<Mask>,
    indices: FxHashMap<Mask, u32>,
    /// The number of registers of each type, plus one; zero if not yet known.
    counts: Vec<u32>,
}

impl Default for Packer {
    fn default() -> Self {
        Self { masks: vec![WHOLE], indices: FxHashMap::default(), counts: Vec::new() }
    }
}

/// The width of a scalar type.
#[inline]
pub(crate) fn width_of(module: &Module, ty: Type) -> Option<u32> {
    match module[ty] {
        TypeData::Int(width) | TypeData::Byte(width) => Some(width),
        TypeData::Float(kind) => Some(kind.bits()),
        TypeData::Pointer(space) => Some(module.data_layout().pointer(space).bits),
        _ => None,
    }
}

/// How often the parts of a type repeat.
fn repeats(module: &Module, ty: Type, vscale: u32) -> u64 {
    match module[ty] {
        TypeData::Vector { lanes, scalable, .. } => u64::from(lanes) * u64::from(if scalable { vscale } else { 1 }),
        TypeData::Array { length, .. } => length,
        TypeData::Struct(_) => 1,
        _ => 0,
    }
}

impl Packer {
    /// The registers that a value takes. A type too deep or too large for any value to be made of it takes none.
    pub fn count(&mut self, module: &Module, ty: Type, vscale: u32) -> u32 {
        self.count_within(module, ty, vscale, 512)
    }

    fn count_within(&mut self, module: &Module, ty: Type, vscale: u32, depth: u32) -> u32 {
        if let Some(known) = self.counts.get(ty.index()).and_then(|count| count.checked_sub(1)) {
            return known;
        }
        let times = repeats(module, ty, vscale);
        let count = match width_of(module, ty) {
            Some(width) => width.div_ceil(64),
            None if depth == 0 || times == 0 || times > 1 << 22 => 0,
            None => {
                let parts = module
                    .types
                    .parts(ty)
                    .iter()
                    .map(|&part| u64::from(self.count_within(module, part, vscale, depth - 1)));
                parts.sum::<u64>().saturating_mul(times).min(1 << 28) as u32
            }
        };
        self.counts.resize(self.counts.len().max(ty.index() + 1), 0);
        self.counts[ty.index()] = count + 1;
        count
    }

    fn mask_tag(&mut self, mask: Mask, origin: Origin) -> u64 {
        let index = *self.indices.entry(mask).or_insert_with(|| {
            assert!(self.masks.len() < MOST_MASKS, "more distinct undef masks than memory could hold");
            self.masks.push(mask);
            self.masks.len() as u32 - 1
        });
        undef_tag(origin) | u64::from(index) << 32
    }

    /// The tag of the `index`th register of a scalar.
    #[inline]
    pub fn tag(&mut self, scalar: &Scalar, index: usize) -> u64 {
        match &scalar.state {
            State::Defined => 0,
            State::Pointer(provenance) => provenance.0.get(),
            State::Poison(origin) => poison_tag(*origin),
            State::Undef(Undef { mask, inexact, tied, is_poison, origin }) => {
                let (bits, spare) = (mask.word(index), (64 * (index as u32 + 1)).saturating_sub(mask.width()));
                let tied = if index == 0 { *tied } else { 0 };
                match (bits, inexact | is_poison) {
                    (0, _) => 0,
                    (_, false) if bits == u64::MAX >> spare => undef_tag(*origin),
                    _ => self.mask_tag(Mask { bits, inexact: *inexact, tied, is_poison: *is_poison }, *origin),
                }
            }
        }
    }

    /// Writes a value at the start of `words`.
    #[inline]
    pub fn pack(&mut self, value: &Value, words: &mut [u64]) {
        let mut registers = words.as_chunks_mut::<2>().0.iter_mut();
        value.for_each_scalar(&mut |scalar| {
            for (index, register) in (0..scalar.bits.width().div_ceil(64) as usize).zip(&mut registers) {
                *register = [scalar.bits.word(index), self.tag(scalar, index)];
            }
        });
    }

    /// The scalar in the registers at the start of `words`.
    #[inline]
    pub fn scalar(&self, width: u32, words: &[u64]) -> Scalar {
        if width <= 64 && !is_tainted(words[1]) {
            let state = Key(words[1]).provenance().map_or(State::Defined, State::Pointer);
            return Scalar { bits: Bits::new(width, words[0].into()), state };
        }
        let registers = &words.as_chunks::<2>().0[..width.div_ceil(64) as usize];
        let bits = Bits::from_words(width, registers.iter().map(|&[bits, _]| bits));
        let Some(&[_, first]) = registers.iter().find(|&&[_, tag]| is_tainted(tag)) else {
            return Scalar { bits, state: Key(words[1]).provenance().map_or(State::Defined, State::Pointer) };
        };
        let origin = Origin(first as u32);
        if poison_origin(first).is_some() {
            return Scalar { bits, state: State::Poison(origin) };
        }
        let mask_of = |tag: u64| self.masks[(tag >> 32) as usize % MOST_MASKS];
        let mask = Bits::from_words(
            width,
            registers.iter().map(|&[_, tag]| if is_tainted(tag) { mask_of(tag).bits } else { 0 }),
        );
        let Mask { inexact, tied, is_poison, .. } = mask_of(first);
        Scalar { bits, state: State::Undef(Undef { mask, inexact, tied, is_poison, origin }) }
    }

    /// Reads a value from the start of `words`, and steps past it.
    pub fn unpack(&self, module: &Module, ty: Type, vscale: u32, words: &mut &[u64]) -> Value {
        if let Some(width) = width_of(module, ty) {
            let scalar = self.scalar(width, words);
            *words = &words[2 * width.div_ceil(64) as usize..];
            return scalar.into();
        }
        let parts = module.types.parts(ty);
        let count = repeats(module, ty, vscale) as usize * parts.len();
        Value::List(parts.iter().cycle().take(count).map(|&part| self.unpack(module, part, vscale, words)).collect())
    }
}
