//! Finds an intrinsic by its name.

use llvet_ir::{BinaryOp, CastOp, IntPredicate};

use super::Intrinsic::{Binary, Cast, Int, Vector, WithOverflow};
use super::arithmetic::{Arithmetic, FixedPoint};
use super::maths::{Maths, Rounding};
use super::vectors::VectorOp;
use super::{Hint, Intrinsic};
use crate::float::Extremum::{Greatest, Least};
use crate::float::NanPolicy::{Ignore, IgnoreQuiet, Propagate};
use crate::float::{Elementary, Extremum, NanPolicy};
use crate::int::{IntOp, OverflowOp};

type Table = &'static [(&'static str, Intrinsic)];

impl Intrinsic {
    /// The pure intrinsic called `name`, which starts with `llvm.` and may end in type suffixes.
    ///
    /// A constrained float intrinsic is its plain form, which is right in the default environment.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("llvm.x86.") {
            return super::x86::named(name);
        }
        // Going by the verifier's table means that every call has been checked against its signature.
        let stem = llvet_ir::verify::intrinsic_stem(name)?;
        let stem = stem.strip_prefix("experimental.").unwrap_or(stem);
        match stem.split_once('.') {
            Some(("constrained", stem)) => find(stem, &[INSTRUCTIONS, PLAIN]).copied(),
            Some(("vp", "cttz.elts")) => None,
            Some(("vp", stem)) => find(stem, &[PREDICATED, REDUCTIONS, INSTRUCTIONS, PLAIN]).map(Self::Predicated),
            Some(("vector", rest)) if rest.starts_with("reduce.") => find(rest, &[REDUCTIONS]).copied(),
            // The digit after `interleave` is also the number of vectors.
            Some(("vector", _)) => find(stem.trim_end_matches(|last: char| last.is_ascii_digit()), &[PLAIN]).copied(),
            _ => find(stem, &[PLAIN]).copied(),
        }
    }
}

fn find(stem: &str, tables: &[Table]) -> Option<&'static Intrinsic> {
    tables.iter().copied().flatten().find(|(name, _)| *name == stem).map(|(_, intrinsic)| intrinsic)
}

const fn fixed_point(op: FixedPoint) -> Intrinsic {
    Intrinsic::Arithmetic(Arithmetic::FixedPoint(op))
}

const fn extremum(which: Extremum, policy: NanPolicy) -> Intrinsic {
    Intrinsic::Maths(Maths::Extremum(which, policy))
}

const PLAIN: Table = &[
    ("smin", Int(IntOp::SMin)),
    ("smax", Int(IntOp::SMax)),
    ("umin", Int(IntOp::UMin)),
    ("umax", Int(IntOp::UMax)),
    ("abs", Int(IntOp::Abs)),
    ("ctpop", Int(IntOp::Ctpop)),
    ("ctlz", Int(IntOp::Ctlz)),
    ("cttz", Int(IntOp::Cttz)),
    ("bswap", Int(IntOp::Bswap)),
    ("bitreverse", Int(IntOp::BitReverse)),
    ("fshl", Int(IntOp::Fshl)),
    ("fshr", Int(IntOp::Fshr)),
    ("sadd.sat", Int(IntOp::SAddSat)),
    ("uadd.sat", Int(IntOp::UAddSat)),
    ("ssub.sat", Int(IntOp::SSubSat)),
    ("usub.sat", Int(IntOp::USubSat)),
    ("sshl.sat", Int(IntOp::SShlSat)),
    ("ushl.sat", Int(IntOp::UShlSat)),
    ("sadd.with.overflow", WithOverflow(OverflowOp::SAdd)),
    ("uadd.with.overflow", WithOverflow(OverflowOp::UAdd)),
    ("ssub.with.overflow", WithOverflow(OverflowOp::SSub)),
    ("usub.with.overflow", WithOverflow(OverflowOp::USub)),
    ("smul.with.overflow", WithOverflow(OverflowOp::SMul)),
    ("umul.with.overflow", WithOverflow(OverflowOp::UMul)),
    ("smul.fix", fixed_point(FixedPoint { divides: false, signed: true, saturates: false })),
    ("smul.fix.sat", fixed_point(FixedPoint { divides: false, signed: true, saturates: true })),
    ("umul.fix", fixed_point(FixedPoint { divides: false, signed: false, saturates: false })),
    ("umul.fix.sat", fixed_point(FixedPoint { divides: false, signed: false, saturates: true })),
    ("sdiv.fix", fixed_point(FixedPoint { divides: true, signed: true, saturates: false })),
    ("sdiv.fix.sat", fixed_point(FixedPoint { divides: true, signed: true, saturates: true })),
    ("udiv.fix", fixed_point(FixedPoint { divides: true, signed: false, saturates: false })),
    ("udiv.fix.sat", fixed_point(FixedPoint { divides: true, signed: false, saturates: true })),
    ("scmp", Intrinsic::Arithmetic(Arithmetic::ThreeWay(IntPredicate::Slt))),
    ("ucmp", Intrinsic::Arithmetic(Arithmetic::ThreeWay(IntPredicate::Ult))),
    ("clmul", Intrinsic::Arithmetic(Arithmetic::CarrylessMultiply)),
    ("pdep", Intrinsic::Arithmetic(Arithmetic::Deposit)),
    ("pext", Intrinsic::Arithmetic(Arithmetic::Extract)),
    ("loop.decrement.reg", Binary(BinaryOp::Sub)),
    ("ptrmask", Intrinsic::Arithmetic(Arithmetic::PointerMask)),
    ("vscale", Intrinsic::Arithmetic(Arithmetic::VScale)),
    ("get.vector.length", Intrinsic::Arithmetic(Arithmetic::VectorLength)),
    ("fabs", Intrinsic::Fabs),
    ("sqrt", Intrinsic::Sqrt),
    ("fmuladd", Intrinsic::FmulAdd),
    ("copysign", Intrinsic::Maths(Maths::CopySign)),
    ("canonicalize", Intrinsic::Maths(Maths::Canonicalize)),
    ("fma", Intrinsic::Maths(Maths::Fma)),
    ("powi", Intrinsic::Maths(Maths::Powi)),
    ("ldexp", Intrinsic::Maths(Maths::Ldexp)),
    ("frexp", Intrinsic::Maths(Maths::Frexp)),
    ("modf", Intrinsic::Maths(Maths::Modf)),
    ("is.fpclass", Intrinsic::Maths(Maths::IsClass)),
    ("convert.to.fp16", Intrinsic::Maths(Maths::ToHalfBits)),
    ("convert.from.fp16", Intrinsic::Maths(Maths::FromHalfBits)),
    ("fptosi.sat", Intrinsic::Maths(Maths::SaturateSigned)),
    ("fptoui.sat", Intrinsic::Maths(Maths::SaturateUnsigned)),
    ("sincos", Intrinsic::Maths(Maths::Pair(Elementary::Sin, Elementary::Cos))),
    ("sincospi", Intrinsic::Maths(Maths::Pair(Elementary::SinPi, Elementary::CosPi))),
    ("sin", Intrinsic::Maths(Maths::Elementary(Elementary::Sin))),
    ("cos", Intrinsic::Maths(Maths::Elementary(Elementary::Cos))),
    ("tan", Intrinsic::Maths(Maths::Elementary(Elementary::Tan))),
    ("asin", Intrinsic::Maths(Maths::Elementary(Elementary::Asin))),
    ("acos", Intrinsic::Maths(Maths::Elementary(Elementary::Acos))),
    ("atan", Intrinsic::Maths(Maths::Elementary(Elementary::Atan))),
    ("atan2", Intrinsic::Maths(Maths::Elementary(Elementary::Atan2))),
    ("sinh", Intrinsic::Maths(Maths::Elementary(Elementary::Sinh))),
    ("cosh", Intrinsic::Maths(Maths::Elementary(Elementary::Cosh))),
    ("tanh", Intrinsic::Maths(Maths::Elementary(Elementary::Tanh))),
    ("exp", Intrinsic::Maths(Maths::Elementary(Elementary::Exp))),
    ("exp2", Intrinsic::Maths(Maths::Elementary(Elementary::Exp2))),
    ("exp10", Intrinsic::Maths(Maths::Elementary(Elementary::Exp10))),
    ("log", Intrinsic::Maths(Maths::Elementary(Elementary::Log))),
    ("log2", Intrinsic::Maths(Maths::Elementary(Elementary::Log2))),
    ("log10", Intrinsic::Maths(Maths::Elementary(Elementary::Log10))),
    ("pow", Intrinsic::Maths(Maths::Elementary(Elementary::Pow))),
    ("minnum", extremum(Least, IgnoreQuiet)),
    ("maxnum", extremum(Greatest, IgnoreQuiet)),
    ("minimum", extremum(Least, Propagate)),
    ("maximum", extremum(Greatest, Propagate)),
    ("minimumnum", extremum(Least, Ignore)),
    ("maximumnum", extremum(Greatest, Ignore)),
    ("floor", Intrinsic::Maths(Maths::Round(Rounding::Floor))),
    ("ceil", Intrinsic::Maths(Maths::Round(Rounding::Ceil))),
    ("trunc", Intrinsic::Maths(Maths::Round(Rounding::Trunc))),
    ("round", Intrinsic::Maths(Maths::Round(Rounding::Away))),
    ("roundeven", Intrinsic::Maths(Maths::Round(Rounding::Even))),
    ("rint", Intrinsic::Maths(Maths::Round(Rounding::Even))),
    ("nearbyint", Intrinsic::Maths(Maths::Round(Rounding::Even))),
    ("lround", Intrinsic::Maths(Maths::RoundToInteger(Rounding::Away))),
    ("llround", Intrinsic::Maths(Maths::RoundToInteger(Rounding::Away))),
    ("lrint", Intrinsic::Maths(Maths::RoundToInteger(Rounding::Even))),
    ("llrint", Intrinsic::Maths(Maths::RoundToInteger(Rounding::Even))),
    ("vector.partial.reduce.add", Vector(VectorOp::PartialReduce(&Binary(BinaryOp::Add)))),
    ("vector.partial.reduce.fadd", Vector(VectorOp::PartialReduce(&Binary(BinaryOp::FAdd)))),
    ("vector.insert", Vector(VectorOp::Insert)),
    ("vector.extract", Vector(VectorOp::Extract)),
    ("vector.reverse", Vector(VectorOp::Reverse)),
    ("vector.interleave", Vector(VectorOp::Interleave)),
    ("vector.deinterleave", Vector(VectorOp::Deinterleave)),
    ("vector.splice.left", Vector(VectorOp::SpliceLeft)),
    ("vector.splice.right", Vector(VectorOp::SpliceRight)),
    ("vector.extract.last.active", Vector(VectorOp::ExtractLastActive)),
    ("vector.compress", Vector(VectorOp::Compress)),
    ("vector.match", Vector(VectorOp::Match)),
    ("stepvector", Vector(VectorOp::Step)),
    ("cttz.elts", Vector(VectorOp::CountTrailingZeroLanes)),
    ("get.active.lane.mask", Vector(VectorOp::ActiveLaneMask)),
    ("loop.dependence.war.mask", Vector(VectorOp::WriteAfterReadMask)),
    ("loop.dependence.raw.mask", Vector(VectorOp::ReadAfterWriteMask)),
    ("matrix.transpose", Vector(VectorOp::Transpose)),
    ("matrix.multiply", Vector(VectorOp::MatrixMultiply)),
    ("expect", Intrinsic::Hint(Hint::Identity)),
    ("expect.with.probability", Intrinsic::Hint(Hint::Identity)),
    ("ssa.copy", Intrinsic::Hint(Hint::Identity)),
    ("launder.invariant.group", Intrinsic::Hint(Hint::Identity)),
    ("strip.invariant.group", Intrinsic::Hint(Hint::Identity)),
    ("annotation", Intrinsic::Hint(Hint::Identity)),
    ("ptr.annotation", Intrinsic::Hint(Hint::Identity)),
    ("arithmetic.fence", Intrinsic::Hint(Hint::Identity)),
    ("preserve.static.offset", Intrinsic::Hint(Hint::Identity)),
    ("preserve.union.access.index", Intrinsic::Hint(Hint::Identity)),
    ("start.loop.iterations", Intrinsic::Hint(Hint::Identity)),
    ("donothing", Intrinsic::Hint(Hint::Nothing)),
    ("sideeffect", Intrinsic::Hint(Hint::Nothing)),
    ("var.annotation", Intrinsic::Hint(Hint::Nothing)),
    ("codeview.annotation", Intrinsic::Hint(Hint::Nothing)),
    ("fake.use", Intrinsic::Hint(Hint::Nothing)),
    ("pcmarker", Intrinsic::Hint(Hint::Nothing)),
    ("prefetch", Intrinsic::Hint(Hint::Nothing)),
    ("pseudoprobe", Intrinsic::Hint(Hint::Nothing)),
    ("reloc.none", Intrinsic::Hint(Hint::Nothing)),
    ("is.constant", Intrinsic::Hint(Hint::Answer(false))),
    ("allow.ubsan.check", Intrinsic::Hint(Hint::Answer(true))),
    ("allow.runtime.check", Intrinsic::Hint(Hint::Answer(true))),
    ("widenable.condition", Intrinsic::Hint(Hint::Answer(true))),
    ("objectsize", Intrinsic::Hint(Hint::UnknownSize)),
];

/// These follow `llvm.vector.` or `llvm.vp.`.
const REDUCTIONS: Table = &[
    ("reduce.add", Vector(VectorOp::Reduce(&Binary(BinaryOp::Add)))),
    ("reduce.mul", Vector(VectorOp::Reduce(&Binary(BinaryOp::Mul)))),
    ("reduce.and", Vector(VectorOp::Reduce(&Binary(BinaryOp::And)))),
    ("reduce.or", Vector(VectorOp::Reduce(&Binary(BinaryOp::Or)))),
    ("reduce.xor", Vector(VectorOp::Reduce(&Binary(BinaryOp::Xor)))),
    ("reduce.fadd", Vector(VectorOp::Reduce(&Binary(BinaryOp::FAdd)))),
    ("reduce.fmul", Vector(VectorOp::Reduce(&Binary(BinaryOp::FMul)))),
    ("reduce.smin", Vector(VectorOp::Reduce(&Int(IntOp::SMin)))),
    ("reduce.smax", Vector(VectorOp::Reduce(&Int(IntOp::SMax)))),
    ("reduce.umin", Vector(VectorOp::Reduce(&Int(IntOp::UMin)))),
    ("reduce.umax", Vector(VectorOp::Reduce(&Int(IntOp::UMax)))),
    ("reduce.fmin", Vector(VectorOp::Reduce(&extremum(Least, IgnoreQuiet)))),
    ("reduce.fmax", Vector(VectorOp::Reduce(&extremum(Greatest, IgnoreQuiet)))),
    ("reduce.fminimum", Vector(VectorOp::Reduce(&extremum(Least, Propagate)))),
    ("reduce.fmaximum", Vector(VectorOp::Reduce(&extremum(Greatest, Propagate)))),
];

/// Instructions that have a constrained or a predicated form.
const INSTRUCTIONS: Table = &[
    ("add", Binary(BinaryOp::Add)),
    ("sub", Binary(BinaryOp::Sub)),
    ("mul", Binary(BinaryOp::Mul)),
    ("udiv", Binary(BinaryOp::UDiv)),
    ("sdiv", Binary(BinaryOp::SDiv)),
    ("urem", Binary(BinaryOp::URem)),
    ("srem", Binary(BinaryOp::SRem)),
    ("shl", Binary(BinaryOp::Shl)),
    ("lshr", Binary(BinaryOp::LShr)),
    ("ashr", Binary(BinaryOp::AShr)),
    ("xor", Binary(BinaryOp::Xor)),
    ("fadd", Binary(BinaryOp::FAdd)),
    ("fsub", Binary(BinaryOp::FSub)),
    ("fmul", Binary(BinaryOp::FMul)),
    ("fdiv", Binary(BinaryOp::FDiv)),
    ("frem", Binary(BinaryOp::FRem)),
    ("and", Binary(BinaryOp::And)),
    ("or", Binary(BinaryOp::Or)),
    ("zext", Cast(CastOp::ZExt)),
    ("sext", Cast(CastOp::SExt)),
    ("fptrunc", Cast(CastOp::FpTrunc)),
    ("fpext", Cast(CastOp::FpExt)),
    ("fptoui", Cast(CastOp::FpToUi)),
    ("fptosi", Cast(CastOp::FpToSi)),
    ("uitofp", Cast(CastOp::UiToFp)),
    ("sitofp", Cast(CastOp::SiToFp)),
    ("ptrtoint", Cast(CastOp::PtrToInt)),
    ("inttoptr", Cast(CastOp::IntToPtr)),
];

/// Names that only `llvm.vp.` has, or that mean something else there.
const PREDICATED: Table = &[
    ("trunc", Cast(CastOp::Trunc)),
    ("roundtozero", Intrinsic::Maths(Maths::Round(Rounding::Trunc))),
    ("fneg", Intrinsic::Maths(Maths::Negate)),
    ("select", Vector(VectorOp::Select)),
    ("merge", Vector(VectorOp::Merge)),
];
