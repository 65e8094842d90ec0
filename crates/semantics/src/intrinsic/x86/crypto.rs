//! The rounds of AES (FIPS 197), and those of SHA-1 and SHA-256 (FIPS 180-4).

use llvet_ir::BinaryOp::Xor;

use super::Call;
use crate::integer::wrapping;
use crate::shape::{lane, lanes, lanewise, vector};
use crate::undef::opaque;
use crate::{Bits, Scalar, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum CryptoOp {
    AesRound { decrypts: bool, is_last: bool },
    AesUnmix,
    AesKeyAssist,
    Sha1Rounds,
    Sha1NextE,
    Sha1Message1,
    Sha1Message2,
    Sha256Rounds,
    Sha256Message1,
    Sha256Message2,
}

pub(super) fn apply(op: CryptoOp, call: Call<'_>) -> Value {
    let word = |argument: usize, index: usize| Word::of(lane(&call.args[argument], index));
    let both = || [0, 1].map(|argument| [0, 1, 2, 3].map(|index| word(argument, index)));
    let words = match op {
        CryptoOp::AesRound { decrypts, is_last } => {
            let state = each_block(&call.args[0], |block| aes_round(block, decrypts, is_last));
            return lanewise([&state, &call.args[1]], |[state, key]| wrapping(Xor, state, key));
        }
        CryptoOp::AesUnmix => return each_half(&call.args[0], |half| mix_columns(half, UNMIX)),
        CryptoOp::AesKeyAssist => {
            return each_half(&call.args[0], |half| {
                let word = u32::from_le_bytes([4, 5, 6, 7].map(|index| SUBSTITUTES[0][usize::from(half[index])]));
                let turned = word.rotate_right(8) ^ call.immediate(1).low_u64() as u32;
                (u64::from(turned) << 32 | u64::from(word)).to_le_bytes()
            });
        }
        CryptoOp::Sha1Rounds => sha1_rounds(both(), call.immediate(2).low_u64() % 4),
        CryptoOp::Sha1NextE => {
            let [a, [b0, b1, b2, b3]] = both();
            [b0, b1, b2, Word::from([&a[3], &b3], |[a, b]| a.rotate_left(30).wrapping_add(b))]
        }
        CryptoOp::Sha1Message1 => {
            let [a, b] = both();
            [(&b[2], 0), (&b[3], 1), (&a[0], 2), (&a[1], 3)]
                .map(|(other, index)| Word::from([other, &a[index]], |[x, y]| x ^ y))
        }
        CryptoOp::Sha1Message2 => {
            let [a, b] = both();
            let next = |x, y| Word::from([x, y], |[x, y]| (x ^ y).rotate_left(1));
            let first = next(&a[3], &b[2]);
            [next(&a[0], &first), next(&a[1], &b[0]), next(&a[2], &b[1]), first]
        }
        CryptoOp::Sha256Rounds => {
            let [[h, g, d, c], [f, e, b, a]] = both();
            let [a, b, _, _, e, f, ..] = [word(2, 0), word(2, 1)].iter().fold([a, b, c, d, e, f, g, h], sha256_round);
            [f, e, b, a]
        }
        CryptoOp::Sha256Message1 => {
            let [a, b] = both();
            let sigma = |x: u32| x.rotate_right(7) ^ x.rotate_right(18) ^ x >> 3;
            [0, 1, 2, 3].map(|index| {
                Word::from([&a[index], a.get(index + 1).unwrap_or(&b[0])], |[x, y]| x.wrapping_add(sigma(y)))
            })
        }
        CryptoOp::Sha256Message2 => {
            let [a, b] = both();
            let sigma = |x: u32| x.rotate_right(17) ^ x.rotate_right(19) ^ x >> 10;
            let next = |x, y| Word::from([x, y], |[x, y]| x.wrapping_add(sigma(y)));
            let (first, second) = (next(&a[0], &b[2]), next(&a[1], &b[3]));
            let (third, fourth) = (next(&a[2], &first), next(&a[3], &second));
            [first, second, third, fourth]
        }
    };
    vector(words.map(|Word(scalar)| scalar))
}

/// A lane of 32 bits, which is poison or undef if one that it was computed from is.
struct Word(Scalar);

impl Word {
    fn of(lane: &Scalar) -> Self {
        Self(lane.clone())
    }

    fn from<const N: usize>(sources: [&Self; N], function: impl FnOnce([u32; N]) -> u32) -> Self {
        let value = function(sources.map(|source| source.0.bits.low_u64() as u32));
        Self(opaque(sources.map(|source| &source.0), Bits::new(32, value.into())))
    }
}

fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}

fn choose(x: u32, y: u32, z: u32) -> u32 {
    x & y | !x & z
}

fn majority(x: u32, y: u32, z: u32) -> u32 {
    choose(x ^ y, z, x)
}

/// Four rounds of one of the four stages. The first word of the message has had `e` added to it.
fn sha1_rounds([[d, c, b, a], message]: [[Word; 4]; 2], stage: u64) -> [Word; 4] {
    let parity = |x, y, z| x ^ y ^ z;
    let (function, constant): (fn(u32, u32, u32) -> u32, u32) = match stage {
        0 => (choose, 0x5a82_7999),
        1 => (parity, 0x6ed9_eba1),
        2 => (majority, 0x8f1b_bcdc),
        _ => (parity, 0xca62_c1d6),
    };
    let round = |[a, b, c, d, e]: [Word; 5], word: &Word| {
        let first = Word::from([&a, &b, &c, &d, &e, word], |[a, b, c, d, e, word]| {
            sum([a.rotate_left(5), function(b, c, d), e, word, constant])
        });
        [first, a, Word::from([&b], |[b]| b.rotate_left(30)), c, d]
    };
    let [a, b, c, d, _] = message.iter().rev().fold([a, b, c, d, Word(Scalar::int(32, 0))], round);
    [d, c, b, a]
}

fn sha256_round([a, b, c, d, e, f, g, h]: [Word; 8], word: &Word) -> [Word; 8] {
    let spread = |x: u32, [p, q, r]: [u32; 3]| x.rotate_right(p) ^ x.rotate_right(q) ^ x.rotate_right(r);
    let shared = Word::from([&e, &f, &g, &h, word], |[e, f, g, h, word]| {
        sum([spread(e, [6, 11, 25]), choose(e, f, g), h, word])
    });
    let first =
        Word::from([&shared, &a, &b, &c], |[shared, a, b, c]| sum([shared, spread(a, [2, 13, 22]), majority(a, b, c)]));
    [first, a, b, c, Word::from([&shared, &d], sum), e, f, g]
}

/// The product in AES's field.
const fn field_product(mut a: u8, mut b: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        (a, b) = (a << 1 ^ (0x1b * (a >> 7)), b >> 1);
    }
    product
}

/// The S-box, and its inverse.
const SUBSTITUTES: [[u8; 256]; 2] = {
    let mut boxes = [[0x63; 256], [0; 256]];
    // The powers of 3 are all the elements but zero, and 0xf6 is the inverse of 3.
    let (mut element, mut inverse) = (1u8, 1u8);
    loop {
        let turned = inverse.rotate_left(1) ^ inverse.rotate_left(2) ^ inverse.rotate_left(3) ^ inverse.rotate_left(4);
        let substitute = inverse ^ turned ^ 0x63;
        boxes[0][element as usize] = substitute;
        boxes[1][substitute as usize] = element;
        (element, inverse) = (field_product(element, 3), field_product(inverse, 0xf6));
        if element == 1 {
            break boxes;
        }
    }
};

const MIX: [u8; 4] = [2, 3, 1, 1];
const UNMIX: [u8; 4] = [14, 11, 13, 9];

fn mix_columns<const N: usize>(state: [u8; N], factors: [u8; 4]) -> [u8; N] {
    std::array::from_fn(|index| {
        let term = |step: usize| field_product(state[index / 4 * 4 + (index + step) % 4], factors[step]);
        (0..4).fold(0, |sum, step| sum ^ term(step))
    })
}

/// A round without its key.
fn aes_round(state: [u8; 16], decrypts: bool, is_last: bool) -> [u8; 16] {
    let (stride, factors) = if decrypts { (13, UNMIX) } else { (5, MIX) };
    let shifted =
        std::array::from_fn(|index| SUBSTITUTES[usize::from(decrypts)][usize::from(state[index * stride % 16])]);
    if is_last { shifted } else { mix_columns(shifted, factors) }
}

fn each_half(value: &Value, function: impl Fn([u8; 8]) -> [u8; 8]) -> Value {
    let apply = |half: &Scalar| u64::from_le_bytes(function(half.bits.low_u64().to_le_bytes()));
    vector(lanes(value).map(|half| opaque([half], Bits::new(64, apply(half).into()))))
}

fn each_block(value: &Value, function: impl Fn([u8; 16]) -> [u8; 16]) -> Value {
    vector(value.parts().chunks(2).flat_map(|halves| {
        let [low, high] = [halves[0].scalar(), halves[1].scalar()];
        let block = u128::from_le_bytes(function((high.bits.low_u128() << 64 | low.bits.low_u128()).to_le_bytes()));
        [block, block >> 64].map(|half| opaque([low, high], Bits::new(64, half)))
    }))
}
