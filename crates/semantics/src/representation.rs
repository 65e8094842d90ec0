//! How values lie in bytes. Copies through memory keep bits, undef masks and provenance at every type.
//!
//! A vector lies as the integer that it bitcasts to: lanes are packed without gaps, the first at the lowest address.

use llvet_ir::{Module, Type, TypeData};
use smallvec::{SmallVec, smallvec};

use crate::shape::{is_scalar, lanes, member_count, member_types, require_holdable, width_of};
use crate::{Bits, Byte, Context, Note, Origin, Provenance, Scalar, State, Stop, Undef, Value};

/// The address of the byte of significance `index`, among `length`; also the other way round.
#[inline]
fn place(index: usize, length: usize, big_endian: bool) -> usize {
    if big_endian { length - 1 - index } else { index }
}

/// Byte `index` of `scalar`, by significance, without provenance. Bits beyond the width are left defined.
#[inline]
pub(crate) fn byte_of(scalar: &Scalar, index: usize) -> Byte {
    let slice = |bits: &Bits| (bits.word(index / 8) >> (index % 8 * 8)) as u8;
    let mut byte = Byte::defined(slice(&scalar.bits));
    match &scalar.state {
        State::Poison(origin) => {
            (byte.poison, byte.note) = (used_bits(scalar.width(), index), Note::Origin(*origin));
        }
        State::Undef(undef) if undef.is_poison && slice(&undef.mask) != 0 => {
            (byte.poison, byte.note) = (slice(&undef.mask), Note::Origin(undef.origin));
        }
        State::Undef(undef) if slice(&undef.mask) != 0 => {
            let is_free = undef.tied != 0 && slice(&Bits::new(64, undef.tied.into())) == 0;
            (byte.undef, byte.inexact) = (slice(&undef.mask), undef.inexact && !is_free);
            byte.note = Note::Origin(undef.origin);
        }
        _ => {}
    }
    byte
}

/// The bits of byte `index` that a scalar of `width` bits covers.
#[inline]
fn used_bits(width: u32, index: usize) -> u8 {
    (0xff_u32 >> (8 - width.saturating_sub(index as u32 * 8).min(8))) as u8
}

/// Writes `scalar` to `out`, which has its store size. Spare bits become undef.
pub fn encode_scalar(scalar: &Scalar, big_endian: bool, out: &mut [Byte]) {
    let length = out.len();
    for (address, slot) in out.iter_mut().enumerate() {
        let index = place(address, length, big_endian);
        let mut byte = byte_of(scalar, index);
        let spare = !used_bits(scalar.width(), index);
        byte.undef |= spare;
        match scalar.state {
            _ if byte.note != Note::None => {}
            _ if spare != 0 => byte.note = Note::Origin(Origin::UNWRITTEN),
            State::Pointer(provenance) => byte.note = Note::Pointer { provenance, index: address as u8 },
            _ => {}
        }
        *slot = byte;
    }
}

/// Reads a scalar of `width` bits from `bytes`, which has its store size.
///
/// The `pointer_bytes` bytes of one whole pointer keep its provenance. Reading a pointer's bytes in any way but as that
/// whole pointer at a pointer type exposes it.
pub fn decode_scalar(
    cx: &mut dyn Context,
    width: u32,
    is_pointer: bool,
    pointer_bytes: usize,
    big_endian: bool,
    bytes: &[Byte],
) -> Result<Scalar, Stop> {
    let whole = whole_pointer(bytes).filter(|_| bytes.len() == pointer_bytes && width as usize == 8 * pointer_bytes);
    if whole.is_none() || !is_pointer {
        expose_pieces(cx, bytes);
    }
    let mut scalar = assemble(width, bytes.len(), |index| bytes[place(index, bytes.len(), big_endian)]);
    if let Some(provenance) = whole {
        scalar.state = State::Pointer(provenance);
    }
    Ok(scalar)
}

fn whole_pointer(bytes: &[Byte]) -> Option<Provenance> {
    let Note::Pointer { provenance, .. } = bytes.first()?.note else { return None };
    let in_order = |(index, byte): (usize, &Byte)| byte.note == Note::Pointer { provenance, index: index as u8 };
    bytes.iter().enumerate().all(in_order).then_some(provenance)
}

fn expose_pieces(cx: &mut dyn Context, bytes: &[Byte]) {
    let mut last = Provenance::NOTHING;
    for byte in bytes {
        if let Note::Pointer { provenance, .. } = byte.note
            && provenance != std::mem::replace(&mut last, provenance)
            && provenance != Provenance::NOTHING
        {
            cx.expose(provenance);
        }
    }
}

/// One bit of each of the `width` bits that `length` bytes hold, least significant first.
fn plane_of(width: u32, length: usize, field: impl Fn(usize) -> u8) -> Bits {
    let word = |start: usize| (start..length.min(start + 8)).rev().fold(0, |word, at| word << 8 | u64::from(field(at)));
    Bits::from_words(width, (0..length).step_by(8).map(word))
}

/// Narrows the poison of a byte-typed `scalar`, which `assemble` made of `byte`, to the bits that are poison.
fn narrow_poison(cx: &mut dyn Context, scalar: Scalar, byte: impl Fn(usize) -> Byte) -> Result<Scalar, Stop> {
    let Some(origin) = scalar.poison_origin() else { return Ok(scalar) };
    let (width, length) = (scalar.width(), scalar.width().div_ceil(8) as usize);
    let mask = plane_of(width, length, |at| byte(at).poison);
    if mask == Bits::ones(width) {
        return Ok(scalar);
    }
    if !plane_of(width, length, |at| byte(at).undef).is_zero() {
        return Err(cx.unsupported(format_args!("a value of a byte type that has both poison and undef bits")));
    }
    Ok(Scalar { state: State::Undef(Undef { mask, inexact: false, tied: 0, is_poison: true, origin }), ..scalar })
}

/// The scalar of `width` bits whose `length` bytes, least significant first, `byte` gives.
fn assemble(width: u32, length: usize, byte: impl Fn(usize) -> Byte) -> Scalar {
    let plane = |field: fn(Byte) -> u8| plane_of(width, length, |at| field(byte(at)));
    let bits = plane(|byte| byte.bits);
    let (mut undef, mut inexact) = (None, false);
    for index in 0..length {
        let (byte, used) = (byte(index), used_bits(width, index));
        let origin = if let Note::Origin(origin) = byte.note { origin } else { Origin::UNWRITTEN };
        if byte.poison & used != 0 {
            return Scalar { bits, state: State::Poison(origin) };
        }
        if byte.undef & used != 0 {
            undef.get_or_insert(origin);
            inexact |= byte.inexact;
        }
    }
    let undefined =
        |origin| State::Undef(Undef { mask: plane(|byte| byte.undef), inexact, tied: 0, is_poison: false, origin });
    Scalar { bits, state: undef.map_or(State::Defined, undefined) }
}

/// Copies bit `from` of `source` to bit `to` of `target`, where it is clear.
pub(crate) fn copy_bit(source: Byte, from: usize, target: &mut Byte, to: usize) {
    let moved = |plane: u8| (plane >> from & 1) << to;
    let (undef, poison) = (moved(source.undef), moved(source.poison));
    // A byte has room for one origin, and that of poison matters most.
    if poison != 0 && target.poison == 0 || undef != 0 && target.is_defined() {
        target.note = source.note;
    }
    target.bits |= moved(source.bits);
    target.undef |= undef;
    target.poison |= poison;
    target.inexact |= undef != 0 && source.inexact;
}

/// Writes lanes that do not fill whole bytes.
fn pack_lanes(value: &Value, width: usize, big_endian: bool, out: &mut [Byte]) {
    let (count, length) = (value.parts().len(), out.len());
    out.fill(Byte::defined(0));
    for (index, lane) in lanes(value).enumerate() {
        let start = place(index, count, big_endian) * width;
        for (bit, at) in (start..start + width).enumerate() {
            copy_bit(byte_of(lane, bit / 8), bit % 8, &mut out[place(at / 8, length, big_endian)], at % 8);
        }
    }
    for at in count * width..length * 8 {
        copy_bit(Byte::UNWRITTEN, 0, &mut out[place(at / 8, length, big_endian)], at % 8);
    }
}

/// Reads a scalar of type `ty` from the bits of `bytes` from `start` on, counted by significance. It has no provenance.
pub(crate) fn read_bits(
    cx: &mut dyn Context,
    m: &Module,
    ty: Type,
    bytes: &[Byte],
    start: usize,
    big_endian: bool,
) -> Result<Scalar, Stop> {
    let width = width_of(m, ty) as usize;
    let byte = |index: usize| {
        let mut byte = Byte::defined(0);
        for (bit, at) in (start + index * 8..start + width).take(8).enumerate() {
            copy_bit(bytes[place(at / 8, bytes.len(), big_endian)], at % 8, &mut byte, bit);
        }
        byte
    };
    let scalar = assemble(width as u32, width.div_ceil(8), byte);
    if is_bytes(m, ty) { narrow_poison(cx, scalar, byte) } else { Ok(scalar) }
}

/// Whether `ty` is a byte type, or a vector of one.
fn is_bytes(m: &Module, ty: Type) -> bool {
    matches!(m[m.types.scalar(ty)], TypeData::Byte(_))
}

/// The bytes that a store of `ty` writes.
fn store_size(m: &Module, ty: Type, vscale: u32) -> usize {
    match m.layout_of(ty) {
        Some(layout) if layout.scalable => (layout.bits * u64::from(vscale)).div_ceil(8) as usize,
        layout => layout.map_or(0, |layout| layout.store_size as usize),
    }
}

/// The type of each lane or member of `ty`, with the bytes that hold it. Lanes must fill whole bytes.
fn members(m: &Module, ty: Type, vscale: u32) -> impl Iterator<Item = (Type, std::ops::Range<usize>)> {
    let whole = m.layout_of(ty);
    let scale = if whole.is_some_and(|layout| layout.scalable) { u64::from(vscale) } else { 1 };
    member_types(m, ty, vscale).enumerate().map(move |(index, member)| {
        let size = store_size(m, member, vscale);
        let start = match m[ty] {
            TypeData::Vector { .. } => (index * size) as u64,
            TypeData::Array { .. } => m.layout_of(member).map_or(0, |layout| layout.size) * index as u64 * scale,
            _ => whole.map_or(0, |layout| layout.offsets[index]) * scale,
        };
        (member, start as usize..start as usize + size)
    })
}

/// The lane width of a vector type whose lanes do not fill whole bytes.
fn packed_lane_width(m: &Module, ty: Type) -> Option<usize> {
    m.types.lanes(ty).map(|_| width_of(m, ty) as usize).filter(|width| !width.is_multiple_of(8))
}

/// Writes `value`, of type `ty`, to `out`, which has the type's store size. Padding and spare bits become undef.
pub fn encode(m: &Module, ty: Type, vscale: u32, value: &Value, out: &mut [Byte]) {
    let big_endian = m.data_layout().big_endian;
    if let Value::Scalar(scalar) = value {
        return encode_scalar(scalar, big_endian, out);
    }
    out.fill(Byte::UNWRITTEN);
    if let Some(width) = packed_lane_width(m, ty) {
        return pack_lanes(value, width, big_endian, &mut out[..store_size(m, ty, vscale)]);
    }
    for ((member, range), part) in members(m, ty, vscale).zip(value.parts()) {
        encode(m, member, vscale, part, &mut out[range]);
    }
}

/// Reads a value of type `ty` from `bytes`, which has the type's store size. See [`decode_scalar`] on pointers.
pub fn decode(cx: &mut dyn Context, m: &Module, ty: Type, bytes: &[Byte]) -> Result<Value, Stop> {
    require_holdable(cx, m, ty)?;
    decode_holdable(cx, m, ty, bytes)
}

fn decode_holdable(cx: &mut dyn Context, m: &Module, ty: Type, bytes: &[Byte]) -> Result<Value, Stop> {
    let (layout, vscale) = (m.data_layout(), cx.vscale());
    if is_scalar(m, ty) {
        let space = m.types.address_space(ty);
        let pointer_bytes = layout.pointer(space.unwrap_or(0)).bits.div_ceil(8) as usize;
        let scalar = decode_scalar(cx, width_of(m, ty), space.is_some(), pointer_bytes, layout.big_endian, bytes)?;
        let byte = |index| bytes[place(index, bytes.len(), layout.big_endian)];
        return Ok(if is_bytes(m, ty) { narrow_poison(cx, scalar, byte)? } else { scalar }.into());
    }
    if let Some(width) = packed_lane_width(m, ty) {
        let (bytes, count) = (&bytes[..store_size(m, ty, vscale)], member_count(m, ty, vscale) as usize);
        expose_pieces(cx, bytes);
        let starts = (0..count).map(|index| place(index, count, layout.big_endian) * width);
        let lanes = starts.map(|start| read_bits(cx, m, ty, bytes, start, layout.big_endian).map(Value::from));
        return lanes.collect::<Result<_, _>>().map(Value::List);
    }
    let parts = members(m, ty, vscale).map(|(member, range)| decode_holdable(cx, m, member, &bytes[range]));
    parts.collect::<Result<_, _>>().map(Value::List)
}

/// `bitcast`, which acts as a store and a load.
pub(crate) fn bitcast(cx: &mut dyn Context, m: &Module, from: Type, to: Type, value: &Value) -> Result<Value, Stop> {
    if m.types.lanes(from) == m.types.lanes(to) {
        let mut value = value.clone();
        if is_bytes(m, from) && !is_bytes(m, to) {
            value.for_each_scalar_mut(&mut |scalar| {
                if let State::Undef(Undef { is_poison: true, origin, .. }) = scalar.state {
                    scalar.state = State::Poison(origin);
                }
            });
        }
        return Ok(value);
    }
    let mut bytes: SmallVec<[Byte; 32]> = smallvec![Byte::UNWRITTEN; store_size(m, from, cx.vscale())];
    encode(m, from, cx.vscale(), value, &mut bytes);
    decode(cx, m, to, &bytes)
}
