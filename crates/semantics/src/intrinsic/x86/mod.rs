//! The x86 intrinsics that touch no memory, from SSE to AVX2, with those for bits, carries, AES and SHA.
//!
//! A lane of the result is poison or undef only if a lane that it is computed from is.

mod crypto;
mod floats;
mod integers;
mod strings;

use llvet_ir::{BinaryOp, Type};

use self::crypto::CryptoOp;
use self::floats::FloatOp;
use self::integers::{IntegerOp, Tested};
use self::strings::Answer;
use super::Call;
use super::arithmetic::{self, Arithmetic};
use crate::shape::{member_count, scalar_width};
use crate::{Context, Scalar, Stop, Value};

/// An x86 intrinsic, at any of the lane and register widths that it comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct X86(&'static Entry);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Entry {
    /// What follows the name of the extension, less any suffixes for widths; `|` parts alternatives.
    names: &'static str,
    op: Op,
    /// The widths that the first argument, or each of its lanes, may have.
    widths: &'static [u32],
    /// The result, and then the arguments.
    signature: &'static [Shape],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Op {
    Integer(IntegerOp),
    Float(FloatOp),
    Strings(Answer),
    Crypto(CryptoOp),
    Generic(Arithmetic),
}

/// A type, in terms of the first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Shape {
    /// A vector of 128 or 256 bits like it.
    Vector,
    /// A scalar like it.
    Scalar,
    /// A vector of its size, with lanes of half the width.
    Halved,
    /// A vector of its size, with lanes of this width.
    Lanes(u32),
    /// A vector of 128 bits, with lanes of its width.
    Count,
    /// A vector of 32-bit lanes, as many as it has but at least four.
    Singles,
    /// Any scalar of whole bytes, up to eight.
    Word,
    /// This many lanes of this width; no lanes make a scalar.
    Fixed(u64, u32),
    /// A structure of a byte and an integer of this width.
    Carried(u32),
}

const fn integer(names: &'static str, op: IntegerOp, widths: &'static [u32], signature: &'static [Shape]) -> Entry {
    Entry { names, op: Op::Integer(op), widths, signature }
}

const fn float(names: &'static str, op: FloatOp, signature: &'static [Shape]) -> Entry {
    Entry { names, op: Op::Float(op), widths: &[32, 64], signature }
}

const fn strings(names: &'static str, answer: Answer, signature: &'static [Shape]) -> Entry {
    Entry { names, op: Op::Strings(answer), widths: &[8], signature }
}

const fn aes(names: &'static str, op: CryptoOp, signature: &'static [Shape]) -> Entry {
    Entry { names, op: Op::Crypto(op), widths: &[64], signature }
}

const fn sha(names: &'static str, op: CryptoOp, signature: &'static [Shape]) -> Entry {
    Entry { names, op: Op::Crypto(op), widths: &[32], signature }
}

#[rustfmt::skip]
static ENTRIES: &[Entry] = {
    use BinaryOp::{AShr, Add, FAdd, FSub, LShr, Shl, Sub};
    use CryptoOp as C;
    use FloatOp as F;
    use IntegerOp as I;
    use Shape::{Carried, Count, Fixed, Halved, Lanes, Scalar, Singles, Vector, Word};
    use crate::int::IntOp::{SAddSat, SSubSat};
    use llvet_ir::FloatPredicate::{Oeq, Oge, Ogt, Ole, Olt, Une};

    const ANY: &[u32] = &[8, 16, 32, 64];
    const BINARY: &[Shape] = &[Vector, Vector, Vector];
    const TEST: &[Shape] = &[Word, Vector, Vector];
    const WITH_IMMEDIATE: &[Shape] = &[Vector, Vector, Vector, Word];
    const BYTES: Shape = Fixed(16, 8);
    const WORDS: Shape = Fixed(4, 32);
    const INT: Shape = Fixed(0, 32);
    const IMPLICIT: &[Shape] = &[INT, BYTES, BYTES, Word];
    const EXPLICIT: &[Shape] = &[INT, BYTES, INT, BYTES, INT, Word];
    const CARRY_32: &[Shape] = &[Carried(32), Scalar, INT, INT];
    const CARRY_64: &[Shape] = &[Carried(64), Scalar, Fixed(0, 64), Fixed(0, 64)];
    &[
        integer("pmovmskb|movmsk", I::MoveMask, ANY, &[Word, Vector]),
        integer("pshuf.b", I::ShuffleBytes, &[8], BINARY),
        integer("permd|permps", I::Permute, &[32], BINARY),
        integer("vpermilvar", I::PermuteWithinHalves, &[32, 64], BINARY),
        integer("pblendvb|blendvps|blendvpd|blendv", I::Blend, ANY, &[Vector, Vector, Vector, Vector]),
        integer("packsswb|packssdw", I::Pack { signed: true }, &[16, 32], &[Halved, Vector, Vector]),
        integer("packuswb|packusdw", I::Pack { signed: false }, &[16, 32], &[Halved, Vector, Vector]),
        integer("pavg", I::Average, ANY, BINARY),
        integer("psign", I::Sign, ANY, BINARY),
        integer("pmulh", I::MultiplyHigh { signed: true }, &[16], BINARY),
        integer("pmulhu", I::MultiplyHigh { signed: false }, &[16], BINARY),
        integer("pmul.hr.sw", I::MultiplyRounded, &[16], BINARY),
        integer("pmadd.wd", I::MultiplyAddWords, &[16], &[Lanes(32), Vector, Vector]),
        integer("pmadd.ub.sw", I::MultiplyAddBytes, &[8], &[Lanes(16), Vector, Vector]),
        integer("psad.bw", I::SumOfDistances, &[8], &[Lanes(64), Vector, Vector]),
        integer("phadd", I::Horizontal(Add), &[16, 32], BINARY),
        integer("phsub", I::Horizontal(Sub), &[16, 32], BINARY),
        integer("phadd.sw", I::HorizontalSaturating(SAddSat), &[16], BINARY),
        integer("phsub.sw", I::HorizontalSaturating(SSubSat), &[16], BINARY),
        integer("phminposuw", I::LeastWithPosition, &[16], &[Vector, Vector]),
        integer("psll", I::ShiftAll(Shl), ANY, &[Vector, Vector, Count]),
        integer("psrl", I::ShiftAll(LShr), ANY, &[Vector, Vector, Count]),
        integer("psra", I::ShiftAll(AShr), ANY, &[Vector, Vector, Count]),
        integer("pslli", I::ShiftAll(Shl), ANY, &[Vector, Vector, Word]),
        integer("psrli", I::ShiftAll(LShr), ANY, &[Vector, Vector, Word]),
        integer("psrai", I::ShiftAll(AShr), ANY, &[Vector, Vector, Word]),
        integer("psllv", I::ShiftEach(Shl), ANY, BINARY),
        integer("psrlv", I::ShiftEach(LShr), ANY, BINARY),
        integer("psrav", I::ShiftEach(AShr), ANY, BINARY),
        integer("ptestz", I::TestDisjoint(Tested::All), &[64], TEST),
        integer("ptestc", I::TestCovers(Tested::All), &[64], TEST),
        integer("ptestnzc", I::TestMixed(Tested::All), &[64], TEST),
        integer("vtestz", I::TestDisjoint(Tested::Signs), &[32, 64], TEST),
        integer("vtestc", I::TestCovers(Tested::Signs), &[32, 64], TEST),
        integer("vtestnzc", I::TestMixed(Tested::Signs), &[32, 64], TEST),
        integer("insertps", I::Insert, &[32], &[WORDS, WORDS, WORDS, Word]),
        integer("mpsadbw", I::SlidingDistances, &[8], &[Lanes(16), Vector, Vector, Word]),
        integer("addcarry.32", I::WithCarry(Add), &[8], CARRY_32),
        integer("addcarry.64", I::WithCarry(Add), &[8], CARRY_64),
        integer("subborrow.32", I::WithCarry(Sub), &[8], CARRY_32),
        integer("subborrow.64", I::WithCarry(Sub), &[8], CARRY_64),
        integer("pclmulqdq", I::CarrylessMultiply, &[64], &[Vector, Vector, Vector, Word]),
        integer("crc32", I::Crc32, &[32, 64], &[Scalar, Scalar, Word]),
        integer("bextr", I::ExtractField, &[32, 64], &[Scalar; 3]),
        integer("bzhi", I::ClearHighBits, &[32, 64], &[Scalar; 3]),
        Entry { names: "pdep", op: Op::Generic(Arithmetic::Deposit), widths: &[32, 64], signature: &[Scalar; 3] },
        Entry { names: "pext", op: Op::Generic(Arithmetic::Extract), widths: &[32, 64], signature: &[Scalar; 3] },
        float("min.ps|min.pd", F::FirstIf { predicate: Olt, packed: true }, BINARY),
        float("max.ps|max.pd", F::FirstIf { predicate: Ogt, packed: true }, BINARY),
        float("min.ss|min.sd", F::FirstIf { predicate: Olt, packed: false }, BINARY),
        float("max.ss|max.sd", F::FirstIf { predicate: Ogt, packed: false }, BINARY),
        float("cmp.ps|cmp.pd", F::Compare { packed: true }, &[Vector, Vector, Vector, Word]),
        float("cmp.ss|cmp.sd", F::Compare { packed: false }, &[Vector, Vector, Vector, Word]),
        float("comieq|ucomieq", F::CompareLowest(Oeq), TEST),
        float("comineq|ucomineq", F::CompareLowest(Une), TEST),
        float("comilt|ucomilt", F::CompareLowest(Olt), TEST),
        float("comile|ucomile", F::CompareLowest(Ole), TEST),
        float("comigt|ucomigt", F::CompareLowest(Ogt), TEST),
        float("comige|ucomige", F::CompareLowest(Oge), TEST),
        float("round.ps|round.pd", F::Round, &[Vector, Vector, Word]),
        float("round.ss|round.sd", F::Round, &[Vector, Vector, Vector, Word]),
        float("hadd", F::Horizontal(FAdd), BINARY),
        float("hsub", F::Horizontal(FSub), BINARY),
        float("addsub", F::SubtractAdd, BINARY),
        float("cvtss2si|cvtss2si64|cvtsd2si|cvtsd2si64", F::ToInteger { truncates: false }, &[Word, Vector]),
        float("cvttss2si|cvttss2si64|cvttsd2si|cvttsd2si64", F::ToInteger { truncates: true }, &[Word, Vector]),
        float("cvtps2dq|cvtpd2dq|cvt.ps2dq|cvt.pd2dq", F::ToInteger { truncates: false }, &[Singles, Vector]),
        float("cvttps2dq|cvttpd2dq|cvtt.ps2dq|cvtt.pd2dq", F::ToInteger { truncates: true }, &[Singles, Vector]),
        float("cvtpd2ps|cvt.pd2.ps", F::ToSingles, &[Singles, Vector]),
        float("cvtsd2ss", F::LowestToSingle, &[WORDS, WORDS, Fixed(2, 64)]),
        Entry { names: "vcvtps2ph", op: Op::Float(F::ToHalves), widths: &[32], signature: &[Fixed(8, 16), Vector, Word] },
        float("dpps|dppd|dp.ps", F::DotProduct, WITH_IMMEDIATE),
        float("vfmaddsub", F::FusedSubtractAdd, &[Vector; 4]),
        float("rcp.ps", F::Reciprocal { of_root: false, packed: true }, &[Vector, Lanes(32)]),
        float("rcp.ss", F::Reciprocal { of_root: false, packed: false }, &[WORDS; 2]),
        float("rsqrt.ps", F::Reciprocal { of_root: true, packed: true }, &[Vector, Lanes(32)]),
        float("rsqrt.ss", F::Reciprocal { of_root: true, packed: false }, &[WORDS; 2]),
        strings("pcmpistri128", Answer::Index, IMPLICIT),
        strings("pcmpistrm128", Answer::Mask, &[BYTES, BYTES, BYTES, Word]),
        strings("pcmpistria128", Answer::Above, IMPLICIT),
        strings("pcmpistric128", Answer::Carry, IMPLICIT),
        strings("pcmpistrio128", Answer::Overflow, IMPLICIT),
        strings("pcmpistris128", Answer::Sign, IMPLICIT),
        strings("pcmpistriz128", Answer::Zero, IMPLICIT),
        strings("pcmpestri128", Answer::Index, EXPLICIT),
        strings("pcmpestrm128", Answer::Mask, &[BYTES, BYTES, INT, BYTES, INT, Word]),
        strings("pcmpestria128", Answer::Above, EXPLICIT),
        strings("pcmpestric128", Answer::Carry, EXPLICIT),
        strings("pcmpestrio128", Answer::Overflow, EXPLICIT),
        strings("pcmpestris128", Answer::Sign, EXPLICIT),
        strings("pcmpestriz128", Answer::Zero, EXPLICIT),
        aes("aesenc", C::AesRound { decrypts: false, is_last: false }, BINARY),
        aes("aesenclast", C::AesRound { decrypts: false, is_last: true }, BINARY),
        aes("aesdec", C::AesRound { decrypts: true, is_last: false }, BINARY),
        aes("aesdeclast", C::AesRound { decrypts: true, is_last: true }, BINARY),
        aes("aesimc", C::AesUnmix, &[Vector, Vector]),
        aes("aeskeygenassist", C::AesKeyAssist, &[Vector, Vector, Word]),
        sha("sha1rnds4", C::Sha1Rounds, &[WORDS, WORDS, WORDS, Word]),
        sha("sha1nexte", C::Sha1NextE, &[WORDS; 3]),
        sha("sha1msg1", C::Sha1Message1, &[WORDS; 3]),
        sha("sha1msg2", C::Sha1Message2, &[WORDS; 3]),
        sha("sha256rnds2", C::Sha256Rounds, &[WORDS; 4]),
        sha("sha256msg1", C::Sha256Message1, &[WORDS; 3]),
        sha("sha256msg2", C::Sha256Message2, &[WORDS; 3]),
    ]
};

impl X86 {
    /// The one whose name is `llvm.x86.` and then `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let name = match name.split_once('.') {
            Some((
                "sse" | "sse2" | "sse3" | "ssse3" | "sse41" | "sse42" | "avx" | "avx2" | "bmi" | "fma" | "aesni",
                name,
            )) => name,
            _ if ["pclmulqdq", "addcarry", "subborrow", "sha", "vcvtps2ph"]
                .iter()
                .any(|stem| name.starts_with(stem)) =>
            {
                name
            }
            _ => return None,
        };
        let stems = ENTRIES.iter().flat_map(|entry| entry.names.split('|').map(move |stem| (stem, entry)));
        let fitting = stems
            .filter(|(stem, _)| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
        fitting.max_by_key(|(stem, _)| stem.len()).map(|(_, entry)| Self(entry))
    }

    pub(super) fn apply(self, cx: &mut dyn Context, call: Call<'_>) -> Result<Value, Stop> {
        // The verifier does not know the targets' intrinsics, and some names have MMX forms too.
        if self.fits(call) != Some(true) {
            return Err(cx.unsupported(format_args!("an x86 intrinsic at types that are not those of SSE or AVX")));
        }
        match self.0.op {
            Op::Integer(op) => Ok(integers::apply(op, call)),
            Op::Float(op) => floats::apply(cx, op, call),
            Op::Strings(answer) => Ok(strings::apply(answer, call)),
            Op::Crypto(op) => Ok(crypto::apply(op, call)),
            Op::Generic(op) => arithmetic::apply(cx, op, call),
        }
    }

    fn fits(self, call: Call<'_>) -> Option<bool> {
        let measure = |ty: Type| Some((member_count(call.m, ty, 0), scalar_width(call.m, ty)?));
        let (lanes, width) = measure(*call.types.first()?)?;
        let size = lanes * u64::from(width);
        let fits = |(shape, ty): (&Shape, &Type)| {
            if let Shape::Carried(width) = *shape {
                let fields = call.m.types.as_struct(*ty).map_or(&[][..], |data| &data.fields);
                return fields.iter().map(|&field| measure(field)).eq([Some((0, 8)), Some((0, width))]);
            }
            measure(*ty).is_some_and(|found| match *shape {
                Shape::Fixed(lanes, width) => found == (lanes, width),
                Shape::Carried(_) => false,
                Shape::Vector => found == (lanes, width) && matches!(size, 128 | 256),
                Shape::Scalar => found == (0, width),
                Shape::Halved => found == (lanes * 2, width / 2),
                Shape::Lanes(width) => found == (size / u64::from(width), width),
                Shape::Count => found == (u64::from(128 / width), width),
                Shape::Singles => found == (lanes.max(4), 32),
                Shape::Word => matches!(found, (0, 8 | 16 | 32 | 64)),
            })
        };
        let types = || [&call.result].into_iter().chain(call.types);
        let is_scalable = types().any(|&ty| call.m.types.lanes(ty).is_some_and(|(_, scalable)| scalable));
        let Entry { widths, signature, .. } = self.0;
        Some(
            !is_scalable
                && widths.contains(&width)
                && signature.len() == types().count()
                && signature.iter().zip(types()).all(fits),
        )
    }
}

/// The lanes of `a` and `b`, taking 128 bits from each in turn, as packing and horizontal operations read them.
fn alternating_halves([a, b]: [&Value; 2]) -> Vec<&Scalar> {
    let half = 128 / a.parts()[0].scalar().width() as usize;
    a.parts().chunks(half).zip(b.parts().chunks(half)).flat_map(|(a, b)| a.iter().chain(b)).map(Value::scalar).collect()
}
