//! The SSE and AVX intrinsics that LLVM has replaced by plain instructions or by generic intrinsics.

use super::rewriter::Rewriter;
use crate::{Align, BinaryOp, CastOp, ConstantKind, Function, InstKind, IntPredicate, Module, Type, Value};

/// What an old intrinsic amounts to.
#[derive(Clone, Copy)]
pub(super) enum Replacement {
    /// This generic intrinsic, on the same one or two arguments.
    Generic(&'static str, usize),
    Absolute,
    /// A comparison that fills each lane with its answer.
    Compare(IntPredicate),
    /// A conversion of as many of the first lanes as the result has.
    Convert(CastOp),
    /// The product of the low halves of 64-bit lanes.
    MultiplyHalves {
        signed: bool,
    },
    StoreUnaligned,
}

/// By how the name goes on after its extension.
#[rustfmt::skip]
const REPLACEMENTS: &[(&str, Replacement)] = {
    use CastOp::{FpExt, SExt, SiToFp, ZExt};
    use Replacement::{Absolute, Compare, Convert, Generic, MultiplyHalves, StoreUnaligned};
    &[
        ("pmaxs", Generic("smax", 2)), ("pmaxu", Generic("umax", 2)), ("pmins", Generic("smin", 2)),
        ("pminu", Generic("umin", 2)), ("padds.", Generic("sadd.sat", 2)), ("paddus.", Generic("uadd.sat", 2)),
        ("psubs.", Generic("ssub.sat", 2)), ("psubus.", Generic("usub.sat", 2)), ("sqrt.p", Generic("sqrt", 1)),
        ("pabs.", Absolute), ("pcmpeq", Compare(IntPredicate::Eq)), ("pcmpgt", Compare(IntPredicate::Sgt)),
        ("pmovsx", Convert(SExt)), ("pmovzx", Convert(ZExt)), ("cvtdq2", Convert(SiToFp)),
        ("cvtps2pd", Convert(FpExt)), ("cvt.ps2.pd", Convert(FpExt)), ("pmulu.dq", MultiplyHalves { signed: false }),
        ("pmuldq", MultiplyHalves { signed: true }), ("pmul.dq", MultiplyHalves { signed: true }),
        ("storeu.", StoreUnaligned),
    ]
};

impl Replacement {
    /// For `function`, which declares the intrinsic `name` (without `llvm.`), if it has a type that the intrinsic had.
    pub fn find(module: &Module, name: &str, function: &Function) -> Option<Self> {
        let (extension, rest) = name.strip_prefix("x86.")?.split_once('.')?;
        let is_covered = matches!(extension, "sse" | "sse2" | "ssse3" | "sse41" | "sse42" | "avx" | "avx2");
        let &(_, replacement) = REPLACEMENTS.iter().find(|entry| is_covered && rest.starts_with(entry.0))?;
        let params: Vec<Type> = function.params.iter().map(|param| param.ty).collect();
        (!function.variadic && replacement.fits(module, function.result, &params)).then_some(replacement)
    }

    fn fits(self, module: &Module, result: Type, params: &[Type]) -> bool {
        let types = &module.types;
        // Some of the names have forms for the 64-bit registers of MMX, which LLVM keeps.
        let register = |ty: Type| {
            let (lanes, _) = types.lanes(ty).filter(|&(_, scalable)| !scalable)?;
            let bits = u64::from(lanes) * u64::from(types.primitive_bits(types.scalar(ty))?);
            matches!(bits, 128 | 256).then_some((lanes, bits))
        };
        let has_ints = |ty: Type| types.int_width(types.scalar(ty)).is_some();
        let is_uniform =
            |count| register(result).is_some() && params.len() == count && params.iter().all(|&ty| ty == result);
        match (self, params) {
            (Self::Generic(_, count), _) => is_uniform(count),
            (Self::Absolute, _) => is_uniform(1),
            (Self::Compare(_), _) => is_uniform(2) && has_ints(result),
            (Self::Convert(_), &[from]) => {
                register(from).zip(register(result)).is_some_and(|(from, to)| from.0 >= to.0)
            }
            (Self::MultiplyHalves { .. }, &[a, b]) => {
                let has_one_size = register(a).zip(register(result)).is_some_and(|(from, to)| from.1 == to.1);
                a == b && has_one_size && types.scalar(result) == Type::I64
            }
            (Self::StoreUnaligned, &[pointer, value]) => {
                result == Type::VOID && pointer == Type::PTR && register(value).is_some()
            }
            _ => false,
        }
    }

    pub fn apply(self, mut rewriter: Rewriter<'_>) {
        let data = &rewriter.function[rewriter.call];
        let Some(mut args) = data.kind.as_call().map(|call| call.args.clone()) else { return };
        let result = data.ty;
        let kind = match self {
            Self::Generic(stem, _) => rewriter.intrinsic(stem, result, args),
            Self::Absolute => {
                args.push(rewriter.module.zero(Type::I1).into());
                rewriter.intrinsic("abs", result, args)
            }
            Self::Compare(predicate) => {
                let mask = rewriter.module.types.with_shape_of(result, Type::I1);
                let value = rewriter.emit(InstKind::ICmp { predicate, lhs: args[0], rhs: args[1] }, mask);
                InstKind::Cast { op: CastOp::SExt, value }
            }
            Self::Convert(op) => InstKind::Cast { op, value: first_lanes(&mut rewriter, args[0], result) },
            Self::MultiplyHalves { signed } => {
                let [lhs, rhs] = [args[0], args[1]].map(|arg| low_halves(&mut rewriter, arg, result, signed));
                InstKind::Binary { op: BinaryOp::Mul, lhs, rhs }
            }
            Self::StoreUnaligned => {
                let (pointer, value) = (args[0], args[1]);
                InstKind::Store { value, pointer, align: Some(Align::ONE), volatile: false, atomic: None }
            }
        };
        rewriter.finish(kind);
    }
}

/// As many of the first lanes of `vector` as `shape` has.
fn first_lanes(rewriter: &mut Rewriter<'_>, vector: Value, shape: Type) -> Value {
    let whole = rewriter.type_of(vector);
    let module = &mut *rewriter.module;
    let part = module.types.with_shape_of(shape, module.types.scalar(whole));
    if part == whole {
        return vector;
    }
    let count = module.types.lanes(shape).map_or(0, |(lanes, _)| lanes);
    let lanes = (0..count).map(|lane| module.int(Type::I32, lane.into())).collect();
    let mask_type = module.types.with_shape_of(shape, Type::I32);
    let mask = module.aggregate(mask_type, lanes);
    rewriter.emit(InstKind::ShuffleVector { lhs: vector, rhs: vector, mask }, part)
}

/// `vector` as the 64-bit lanes of `ty`, each extended from its low half.
fn low_halves(rewriter: &mut Rewriter<'_>, vector: Value, ty: Type, signed: bool) -> Value {
    let half = rewriter.module.int(Type::I64, 32);
    let rhs = rewriter.module.constants.intern(ty, ConstantKind::Splat(half)).into();
    let wide = rewriter.emit(InstKind::Cast { op: CastOp::BitCast, value: vector }, ty);
    let raised = rewriter.emit(InstKind::Binary { op: BinaryOp::Shl, lhs: wide, rhs }, ty);
    let op = if signed { BinaryOp::AShr } else { BinaryOp::LShr };
    rewriter.emit(InstKind::Binary { op, lhs: raised, rhs }, ty)
}
