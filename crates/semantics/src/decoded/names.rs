//! The table of intrinsics' names.

use llvet_ir::{BinaryOp, CastOp, IntPredicate};

use super::{BulkForm, Effect, EnvironmentOp, GcOp, Intrinsic, Masked, VectorAccess};
use crate::Pure::{Binary, Cast, Int, Vector, WithOverflow};
use crate::float::Extremum::{Greatest, Least};
use crate::float::NanPolicy::{Ignore, IgnoreQuiet, Propagate};
use crate::float::{Elementary, Extremum, NanPolicy};
use crate::int::{IntOp, OverflowOp};
use crate::intrinsic::{Arithmetic, FixedPoint, Hint, Maths, Neon, Pure, Rounding, VectorOp, X86};

/// Names without `llvm.`, without `experimental.`, and without the suffixes that spell types.
type Table<T = Pure> = &'static [(&'static str, T)];

impl Intrinsic {
    /// The intrinsic called `name`, which starts with `llvm.` and may end in type suffixes.
    pub fn named(name: &str) -> Option<Self> {
        if let Some(name) = name.strip_prefix("llvm.x86.") {
            return target_effect(name, X86_EFFECTS).or_else(|| Some(Self::Pure(Pure::X86(X86::named(name)?))));
        } else if let Some(name) = name.strip_prefix("llvm.aarch64.") {
            let neon = || Some(Self::Pure(Pure::Neon(Neon::named(name.strip_prefix("neon.")?)?)));
            return target_effect(name, AARCH64_EFFECTS).or_else(neon);
        }
        // Going by the verifier's table means that every call has been checked against its signature.
        let stem = llvet_ir::verify::intrinsic_stem(name)?;
        let stem = stem.strip_prefix("experimental.").unwrap_or(stem);
        find(stem, &[EFFECTS]).copied().map(Self::Effect).or_else(|| pure_named(stem).map(Self::Pure))
    }
}

/// In a target's table, `|` parts alternatives, and a name may go on with suffixes.
fn target_effect(name: &str, table: Table<Effect>) -> Option<Intrinsic> {
    let is_stem = |stem| name.strip_prefix(stem).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'));
    table.iter().find(|(stems, _)| stems.split('|').any(is_stem)).map(|&(_, effect)| Intrinsic::Effect(effect))
}

fn pure_named(stem: &str) -> Option<Pure> {
    match stem.split_once('.') {
        Some(("constrained", kind @ ("fcmp" | "fcmps"))) => Some(Pure::ConstrainedCompare { signals: kind == "fcmps" }),
        Some(("constrained", stem)) => find(stem, &[INSTRUCTIONS, PLAIN]).map(Pure::Constrained),
        Some(("fptrunc", "round")) => Some(Pure::Constrained(&Cast(CastOp::FpTrunc))),
        Some(("masked", stem)) => find(stem, &[INSTRUCTIONS]).map(Pure::Masked),
        Some(("vp", "cttz.elts")) => None,
        Some(("vp", stem)) => find(stem, &[PREDICATED, REDUCTIONS, INSTRUCTIONS, PLAIN]).map(Pure::Predicated),
        Some(("vector", rest)) if rest.starts_with("reduce.") => find(rest, &[REDUCTIONS]).copied(),
        // The digit after `interleave` is also the number of vectors.
        Some(("vector", _)) => find(stem.trim_end_matches(|last: char| last.is_ascii_digit()), &[PLAIN]).copied(),
        _ => find(stem, &[PLAIN]).copied(),
    }
}

fn find<T>(stem: &str, tables: &[Table<T>]) -> Option<&'static T> {
    tables.iter().copied().flatten().find(|(name, _)| *name == stem).map(|(_, intrinsic)| intrinsic)
}

const EFFECTS: Table<Effect> = &[
    ("memcpy", Effect::MemCopy(BulkForm::Plain)),
    ("memcpy.inline", Effect::MemCopy(BulkForm::Inline)),
    ("memcpy.element.unordered.atomic", Effect::MemCopy(BulkForm::ElementAtomic)),
    ("memmove", Effect::MemMove(BulkForm::Plain)),
    ("memmove.element.unordered.atomic", Effect::MemMove(BulkForm::ElementAtomic)),
    ("memset", Effect::MemSet(BulkForm::Plain)),
    ("memset.inline", Effect::MemSet(BulkForm::Inline)),
    ("memset.element.unordered.atomic", Effect::MemSet(BulkForm::ElementAtomic)),
    ("memset.pattern", Effect::MemSetPattern),
    ("masked.load", Effect::Masked(Masked::Load)),
    ("masked.store", Effect::Masked(Masked::Store)),
    ("masked.gather", Effect::Masked(Masked::Gather)),
    ("masked.scatter", Effect::Masked(Masked::Scatter)),
    ("masked.expandload", Effect::Masked(Masked::ExpandLoad)),
    ("masked.compressstore", Effect::Masked(Masked::CompressStore)),
    ("load.relative", Effect::LoadRelative),
    ("speculative.load", Effect::SpeculativeLoad),
    ("lifetime.start", Effect::LifetimeStart),
    ("lifetime.end", Effect::LifetimeEnd),
    ("invariant.start", Effect::InvariantStart),
    ("invariant.end", Effect::InvariantEnd),
    ("noalias.scope.decl", Effect::ScopeDeclaration),
    ("assume", Effect::Assume),
    ("trap", Effect::Trap),
    ("ubsantrap", Effect::Trap),
    ("debugtrap", Effect::DebugTrap),
    ("va_start", Effect::VaStart),
    ("va_copy", Effect::VaCopy),
    ("va_end", Effect::VaEnd),
    ("stacksave", Effect::StackSave),
    ("stackrestore", Effect::StackRestore),
    ("frameaddress", Effect::FrameAddress),
    ("returnaddress", Effect::ReturnAddress),
    ("addressofreturnaddress", Effect::AddressOfReturnAddress),
    ("threadlocal.address", Effect::ThreadLocalAddress),
    ("eh.typeid.for", Effect::TypeId),
    ("eh.sjlj.setjmp", Effect::SetJmp),
    ("eh.sjlj.longjmp", Effect::LongJmp),
    ("gc.statepoint", Effect::Gc(GcOp::Statepoint)),
    ("gc.result", Effect::Gc(GcOp::Result)),
    ("gc.relocate", Effect::Gc(GcOp::Relocate)),
    ("gc.get.pointer.base", Effect::Gc(GcOp::PointerBase)),
    ("gc.get.pointer.offset", Effect::Gc(GcOp::PointerOffset)),
    ("readcyclecounter", Effect::CycleCounter),
    ("readsteadycounter", Effect::CycleCounter),
    ("get.rounding", Effect::Environment(EnvironmentOp::GetRounding)),
    ("set.rounding", Effect::Environment(EnvironmentOp::SetRounding)),
    ("reset.fpenv", Effect::Environment(EnvironmentOp::Reset)),
    ("reset.fpmode", Effect::Environment(EnvironmentOp::ResetModes)),
    ("sideeffect", Effect::SideEffect),
    ("donothing", Effect::Nothing),
    ("dbg.assign", Effect::Nothing),
    ("dbg.declare", Effect::Nothing),
    ("dbg.label", Effect::Nothing),
    ("dbg.value", Effect::Nothing),
    ("var.annotation", Effect::Nothing),
    ("codeview.annotation", Effect::Nothing),
    ("fake.use", Effect::Nothing),
    ("pcmarker", Effect::Nothing),
    ("prefetch", Effect::Nothing),
    ("pseudoprobe", Effect::Nothing),
    ("reloc.none", Effect::Nothing),
];

/// These follow `llvm.x86.`. The table of x86's pure intrinsics is beside their signatures, in `intrinsic::x86`.
const X86_EFFECTS: Table<Effect> = &[
    ("rdtsc", Effect::CycleCounter),
    ("sse2.pause", Effect::Spin),
    ("sse.sfence", Effect::Fence),
    ("sse2.lfence", Effect::Fence),
    ("sse2.mfence", Effect::Fence),
    ("avx.vzeroupper", Effect::Nothing),
    ("avx.vzeroall", Effect::Nothing),
    ("sse.ldmxcsr", Effect::Environment(EnvironmentOp::LoadMxcsr)),
    ("sse.stmxcsr", Effect::Environment(EnvironmentOp::StoreMxcsr)),
    ("sse2.clflush", Effect::VectorAccess(VectorAccess::FlushLine)),
    ("sse2.maskmov.dqu", Effect::VectorAccess(VectorAccess::MaskedByteStore)),
    ("sse3.ldu.dq|avx.ldu.dq", Effect::VectorAccess(VectorAccess::LoadWhole)),
    ("avx.maskload|avx2.maskload", Effect::VectorAccess(VectorAccess::MaskedLoad)),
    ("avx.maskstore|avx2.maskstore", Effect::VectorAccess(VectorAccess::MaskedStore)),
    ("avx2.gather", Effect::VectorAccess(VectorAccess::Gather)),
];

/// These follow `llvm.aarch64.`.
const AARCH64_EFFECTS: Table<Effect> = &[
    ("hint|isb", Effect::Spin),
    ("dmb|dsb", Effect::Fence),
    ("neon.ld2|neon.ld3|neon.ld4", Effect::VectorAccess(VectorAccess::LoadSeveral { interleaves: true })),
    ("neon.st2|neon.st3|neon.st4", Effect::VectorAccess(VectorAccess::StoreSeveral { interleaves: true })),
    ("neon.ld1x2|neon.ld1x3|neon.ld1x4", Effect::VectorAccess(VectorAccess::LoadSeveral { interleaves: false })),
    ("neon.st1x2|neon.st1x3|neon.st1x4", Effect::VectorAccess(VectorAccess::StoreSeveral { interleaves: false })),
];

const fn fixed_point(op: FixedPoint) -> Pure {
    Pure::Arithmetic(Arithmetic::FixedPoint(op))
}

const fn extremum(which: Extremum, policy: NanPolicy) -> Pure {
    Pure::Maths(Maths::Extremum(which, policy))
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
    ("scmp", Pure::Arithmetic(Arithmetic::ThreeWay(IntPredicate::Slt))),
    ("ucmp", Pure::Arithmetic(Arithmetic::ThreeWay(IntPredicate::Ult))),
    ("clmul", Pure::Arithmetic(Arithmetic::CarrylessMultiply)),
    ("pdep", Pure::Arithmetic(Arithmetic::Deposit)),
    ("pext", Pure::Arithmetic(Arithmetic::Extract)),
    ("smulh", Pure::Arithmetic(Arithmetic::MultiplyHigh { signed: true })),
    ("umulh", Pure::Arithmetic(Arithmetic::MultiplyHigh { signed: false })),
    ("loop.decrement.reg", Binary(BinaryOp::Sub)),
    ("ptrmask", Pure::Arithmetic(Arithmetic::PointerMask)),
    ("vscale", Pure::Arithmetic(Arithmetic::VScale)),
    ("get.vector.length", Pure::Arithmetic(Arithmetic::VectorLength)),
    ("fabs", Pure::Fabs),
    ("sqrt", Pure::Sqrt),
    ("fmuladd", Pure::FmulAdd),
    ("copysign", Pure::Maths(Maths::CopySign)),
    ("canonicalize", Pure::Maths(Maths::Canonicalize)),
    ("fma", Pure::Maths(Maths::Fma)),
    ("powi", Pure::Maths(Maths::Powi)),
    ("ldexp", Pure::Maths(Maths::Ldexp)),
    ("frexp", Pure::Maths(Maths::Frexp)),
    ("modf", Pure::Maths(Maths::Modf)),
    ("is.fpclass", Pure::Maths(Maths::IsClass)),
    ("convert.to.fp16", Pure::Maths(Maths::ToHalfBits)),
    ("convert.from.fp16", Pure::Maths(Maths::FromHalfBits)),
    ("fptosi.sat", Pure::Maths(Maths::SaturateSigned)),
    ("fptoui.sat", Pure::Maths(Maths::SaturateUnsigned)),
    ("sincos", Pure::Maths(Maths::Pair(Elementary::Sin, Elementary::Cos))),
    ("sincospi", Pure::Maths(Maths::Pair(Elementary::SinPi, Elementary::CosPi))),
    ("sin", Pure::Maths(Maths::Elementary(Elementary::Sin))),
    ("cos", Pure::Maths(Maths::Elementary(Elementary::Cos))),
    ("tan", Pure::Maths(Maths::Elementary(Elementary::Tan))),
    ("asin", Pure::Maths(Maths::Elementary(Elementary::Asin))),
    ("acos", Pure::Maths(Maths::Elementary(Elementary::Acos))),
    ("atan", Pure::Maths(Maths::Elementary(Elementary::Atan))),
    ("atan2", Pure::Maths(Maths::Elementary(Elementary::Atan2))),
    ("sinh", Pure::Maths(Maths::Elementary(Elementary::Sinh))),
    ("cosh", Pure::Maths(Maths::Elementary(Elementary::Cosh))),
    ("tanh", Pure::Maths(Maths::Elementary(Elementary::Tanh))),
    ("exp", Pure::Maths(Maths::Elementary(Elementary::Exp))),
    ("exp2", Pure::Maths(Maths::Elementary(Elementary::Exp2))),
    ("exp10", Pure::Maths(Maths::Elementary(Elementary::Exp10))),
    ("log", Pure::Maths(Maths::Elementary(Elementary::Log))),
    ("log2", Pure::Maths(Maths::Elementary(Elementary::Log2))),
    ("log10", Pure::Maths(Maths::Elementary(Elementary::Log10))),
    ("pow", Pure::Maths(Maths::Elementary(Elementary::Pow))),
    ("minnum", extremum(Least, IgnoreQuiet)),
    ("maxnum", extremum(Greatest, IgnoreQuiet)),
    ("minimum", extremum(Least, Propagate)),
    ("maximum", extremum(Greatest, Propagate)),
    ("minimumnum", extremum(Least, Ignore)),
    ("maximumnum", extremum(Greatest, Ignore)),
    ("floor", Pure::Maths(Maths::Round(Rounding::Floor))),
    ("ceil", Pure::Maths(Maths::Round(Rounding::Ceil))),
    ("trunc", Pure::Maths(Maths::Round(Rounding::Trunc))),
    ("round", Pure::Maths(Maths::Round(Rounding::Away))),
    ("roundeven", Pure::Maths(Maths::Round(Rounding::Even))),
    ("rint", Pure::Maths(Maths::Round(Rounding::Rint))),
    ("nearbyint", Pure::Maths(Maths::Round(Rounding::NearbyInt))),
    ("lround", Pure::Maths(Maths::RoundToInteger(Rounding::Away))),
    ("llround", Pure::Maths(Maths::RoundToInteger(Rounding::Away))),
    ("lrint", Pure::Maths(Maths::RoundToInteger(Rounding::Rint))),
    ("llrint", Pure::Maths(Maths::RoundToInteger(Rounding::Rint))),
    ("vector.partial.reduce.add", Vector(VectorOp::PartialReduce(&Binary(BinaryOp::Add)))),
    ("vector.partial.reduce.fadd", Vector(VectorOp::PartialReduce(&Binary(BinaryOp::FAdd)))),
    ("vector.insert", Vector(VectorOp::Insert)),
    ("vector.extract", Vector(VectorOp::Extract)),
    ("vector.repeat", Vector(VectorOp::Repeat)),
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
    ("mask.beforefirst", Vector(VectorOp::BeforeFirst)),
    ("loop.dependence.war.mask", Vector(VectorOp::WriteAfterReadMask)),
    ("loop.dependence.raw.mask", Vector(VectorOp::ReadAfterWriteMask)),
    ("matrix.transpose", Vector(VectorOp::Transpose)),
    ("matrix.multiply", Vector(VectorOp::MatrixMultiply)),
    ("expect", Pure::Hint(Hint::Identity)),
    ("expect.with.probability", Pure::Hint(Hint::Identity)),
    ("ssa.copy", Pure::Hint(Hint::Identity)),
    ("launder.invariant.group", Pure::Hint(Hint::Identity)),
    ("strip.invariant.group", Pure::Hint(Hint::Identity)),
    ("annotation", Pure::Hint(Hint::Identity)),
    ("ptr.annotation", Pure::Hint(Hint::Identity)),
    ("arithmetic.fence", Pure::Hint(Hint::Identity)),
    ("preserve.static.offset", Pure::Hint(Hint::Identity)),
    ("preserve.union.access.index", Pure::Hint(Hint::Identity)),
    ("start.loop.iterations", Pure::Hint(Hint::Identity)),
    ("is.constant", Pure::Hint(Hint::Answer(false))),
    ("allow.ubsan.check", Pure::Hint(Hint::Answer(true))),
    ("allow.runtime.check", Pure::Hint(Hint::Answer(true))),
    ("widenable.condition", Pure::Hint(Hint::Answer(true))),
    ("can.load.speculatively", Pure::Hint(Hint::CanSpeculate)),
    ("objectsize", Pure::Hint(Hint::UnknownSize)),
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
    ("reduce.fminimumnum", Vector(VectorOp::Reduce(&extremum(Least, Ignore)))),
    ("reduce.fmaximumnum", Vector(VectorOp::Reduce(&extremum(Greatest, Ignore)))),
];

/// Instructions that have a constrained, a predicated or a masked form.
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
    ("roundtozero", Pure::Maths(Maths::Round(Rounding::Trunc))),
    ("fneg", Pure::Maths(Maths::Negate)),
    ("select", Vector(VectorOp::Select)),
    ("merge", Vector(VectorOp::Merge)),
];
