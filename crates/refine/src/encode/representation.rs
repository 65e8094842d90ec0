//! Values as bytes, and bytes as values.

use super::World;
use super::memory::{Byte, Cell, MemoryVersion};
use super::objects::{NOWHERE, WILD, by_leaf, object_id, same_object};
use super::value::{Choose, Piece, Provenance, Scalar, Value};
use crate::term::{Node, Op, Term};

pub struct Loaded {
    pub value: Value,
    /// The bytes whose provenance the value does not keep, with the condition.
    pub stripped: Vec<(Term, Vec<Byte>)>,
}

impl World<'_> {
    /// `parts` in the order of their significance, given in the order of their addresses; or the reverse.
    pub fn in_byte_order<T>(&self, mut parts: Vec<T>) -> Vec<T> {
        if self.is_big_endian {
            parts.reverse();
        }
        parts
    }

    /// Writes the bytes of a value made of `pieces` into `bytes`, whose padding it leaves.
    pub fn serialise(&self, pieces: &[Piece], mut value: &[Scalar], bytes: &mut [Byte]) {
        for piece in pieces {
            let lanes = self.in_byte_order(value.split_off(..piece.lanes).unwrap_or_default().to_vec());
            let (each, width) = (piece.kind.width(), piece.kind.width() * piece.lanes as u32);
            let stored = |lane: &Scalar| if piece.kind.is_pointer() { self.address(*lane) } else { lane.bits };
            let padded = width.next_multiple_of(8);
            let bits = Term::join(lanes.iter().map(stored)).resize(padded);
            let poison = Term::join(lanes.iter().map(|lane| lane.poison.resize_signed(each))).resize(padded);
            let undef = !Term::ones(width).resize(padded);
            let byte = |low| Byte {
                bits: bits.extract(low, 8),
                poison: poison.extract(low, 8),
                undef: undef.extract(low, 8),
                is_data: Term::truth(!piece.kind.is_pointer()),
                is_pointer: Term::truth(piece.kind.is_pointer()),
                provenance: lanes[(low / each) as usize].based_on(),
            };
            let own = self.in_byte_order((0..padded).step_by(8).map(byte).collect());
            bytes[piece.offset as usize..][..own.len()].copy_from_slice(&own);
        }
    }

    /// The value made of `pieces` at `pointer`, which is a multiple of `align`.
    pub fn load(&mut self, memory: MemoryVersion, pointer: Scalar, pieces: &[Piece], align: u64) -> Loaded {
        let (mut value, mut stripped, word_size) = (Value::new(), Vec::new(), u64::from(self.width / 8));
        for piece in pieces {
            let each = piece.kind.width();
            let is_in_words = piece.kind.is_pointer() && align >= word_size && piece.offset.is_multiple_of(word_size);
            let bytes = (0..u64::from(each * piece.lanes as u32).div_ceil(8)).map(|index| {
                let (cell, start) = (Cell::at(pointer, piece.offset + index), piece.offset + index - index % word_size);
                by_leaf(cell.object, |object| {
                    let word = is_in_words.then(|| self.word_of(object, pointer.bits.plus(start as i64)));
                    self.read_leaf(memory, Cell { object, word, ..cell })
                })
            });
            let bytes: Vec<Byte> = bytes.collect();
            let bytes = self.in_byte_order(bytes);
            let bits = Term::join(bytes.iter().map(|byte| byte.loaded()));
            let poison = Term::join(bytes.iter().map(|byte| byte.poison));
            let lanes = (0..piece.lanes as u32).map(|lane| {
                let scalar =
                    Scalar::new(bits.extract(lane * each, each), is_any_set(poison.extract(lane * each, each)));
                if !piece.kind.is_pointer() {
                    return scalar;
                }
                let own = &bytes[(lane * each / 8) as usize..][..word_size as usize];
                let (pointer, is_kept) = self.as_pointer(scalar, own);
                stripped.push((!is_kept, own.to_vec()));
                pointer
            });
            value.extend(self.in_byte_order(lanes.collect()));
            if !piece.kind.is_pointer() {
                stripped.push((Term::truth(true), bytes));
            }
        }
        Loaded { value, stripped }
    }

    /// A pointer keeps its provenance if all its bytes have the same. Gives it, and whether it does.
    fn as_pointer(&self, address: Scalar, bytes: &[Byte]) -> (Scalar, Term) {
        let first = bytes[0].provenance;
        let is_whole =
            Term::all(bytes.iter().map(|byte| !byte.is_data & same_object(byte.provenance.object, first.object)));
        let is_undef = Term::any(bytes.iter().map(|byte| is_any_set(byte.undef)));
        let stray = is_undef.ite(object_id(NOWHERE), object_id(WILD));
        let is_kept = is_whole & !is_undef;
        let provenance = Provenance::choose(is_kept, &first, &Provenance::of(stray));
        let kept = self.offset_of(Term::join(bytes.iter().map(|byte| byte.bits)), first.object);
        (Scalar { bits: is_kept.ite(kept, address.bits), provenance: Some(provenance), ..address }, is_kept)
    }
}

/// Whether a mask has a bit set.
fn is_any_set(mask: Term) -> Term {
    match mask.node() {
        Node::SignExtend(inner) => is_any_set(inner),
        Node::Binary(Op::Concat, high, low) => is_any_set(high) | is_any_set(low),
        _ => !mask.is_zero(),
    }
}
