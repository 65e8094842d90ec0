//! Intrinsics against known values. `native` compares many more with the processor.

use llvet_semantics::Pure;
use llvet_semantics::decoded::Intrinsic;

use crate::harness::check;

#[test]
fn only_pure_intrinsics_are_named() {
    let impure = [
        "llvm.memcpy.p0.p0.i64",
        "llvm.assume",
        "llvm.trap",
        "llvm.vp.load.v2i8.p0",
        "llvm.masked.load.v2i8.p0",
        "abs",
    ];
    let unknown = [
        "llvm.add.i32",
        "llvm.absent",
        "llvm.vp.cttz.elts.i32.v4i1",
        "llvm.vp.sin.v2f32",
        "llvm.x86.avx512.pavg.b.512",
        "llvm.x86.xgetbv",
    ];
    for name in impure.into_iter().chain(unknown) {
        assert_eq!(Intrinsic::named(name).and_then(Intrinsic::as_pure), None, "{name}");
    }
    assert_eq!(
        Intrinsic::named("llvm.experimental.constrained.sqrt.f64"),
        Some(Intrinsic::Pure(Pure::Constrained(&Pure::Sqrt)))
    );
    assert_ne!(Intrinsic::named("llvm.smul.fix.sat.i8"), Intrinsic::named("llvm.smul.fix.i8"));
}

#[test]
fn integers() {
    check(
        "call i8 @llvm.abs.i8(i8 -128, i1 false) => -128
        call i8 @llvm.abs.i8(i8 -128, i1 true) => poison(intrinsic-operand: the absolute value of -128 overflows i8)
        call <2 x i8> @llvm.ctlz.v2i8(<2 x i8> <i8 1, i8 0>, i1 true) => [7, poison(intrinsic-operand: the operand is 0, which the call's flag excludes)]
        call i7 @llvm.fshl.i7(i7 1, i7 -64, i7 8) => 3
        call i8 @llvm.fshr.i8(i8 15, i8 15, i8 11) => -31
        call i8 @llvm.fshr.i8(i8 1, i8 2, i8 8) => 2
        call i8 @llvm.fshl.i8(i8 1, i8 2, i8 16) => 1
        call i48 @llvm.bswap.i48(i48 1) => 1099511627776
        call {i8, i1} @llvm.smul.with.overflow.i8(i8 16, i8 8) => [-128, 1]
        call {i8, i1} @llvm.uadd.with.overflow.i8(i8 poison, i8 8) => [poison, poison]
        call i8 @llvm.scmp.i8.i32(i32 -1, i32 1) => -1
        call i8 @llvm.ucmp.i8.i32(i32 -1, i32 1) => 1
        call i8 @llvm.pdep.i8(i8 5, i8 56) => 40
        call i8 @llvm.pext.i8(i8 undef, i8 56) => undef(0x7)
        call i8 @llvm.clmul.i8(i8 5, i8 7) => 27
        call i4 @llvm.smul.fix.i4(i4 3, i4 -2, i32 1) => -3
        call i4 @llvm.smul.fix.sat.i4(i4 -8, i4 5, i32 2) => -8
        call i4 @llvm.udiv.fix.sat.i4(i4 8, i4 2, i32 2) => -1
        call i4 @llvm.sdiv.fix.i4(i4 3, i4 -2, i32 1) => -3
        call i4 @llvm.smul.fix.i4(i4 7, i4 7, i32 1) => UB(fixed-point-overflow: 7 * 7, at scale 1, overflows i4)
        call i4 @llvm.sdiv.fix.sat.i4(i4 7, i4 0, i32 1) => UB(division-by-zero: the divisor is zero)",
    );
}

#[test]
fn floats() {
    check(
        "call double @llvm.round.f64(double 2.5) => 3.0
        call float @llvm.rint.f32(float 2.5) => 2.0
        call double @llvm.ceil.f64(double -0.5) => -0.0
        call i32 @llvm.lround.i32.f64(double -2.5) => -3
        call double @llvm.minnum.f64(double 0.0, double -0.0) => -0.0
        call double @llvm.maxnum.f64(double 0x7FF8000000000000, double 2.0) => 2.0
        call double @llvm.maximum.f64(double 0x7FF8000000000000, double 2.0) => NaN
        call double @llvm.powi.f64.i32(double 2.0, i32 -3) => 0.125
        call double @llvm.pow.f64(double 2.0, double 10.0) => 1024.0
        call float @llvm.exp.f32(float 1.0) => 2.7182817
        call {double, double} @llvm.sincos.f64(double 0.0) => [0.0, 1.0]
        call {double, double} @llvm.sincospi.f64(double -0.5) => [-1.0, 0.0]
        call {double, double} @llvm.modf.f64(double -3.0) => [-0.0, -3.0]
        call {double, i32} @llvm.frexp.f64.i32(double 0.125) => [0.5, -2]
        call float @llvm.ldexp.f32.i64(float 1.0, i64 -9999999999) => 0.0
        call i8 @llvm.fptosi.sat.i8.f64(double -1000.0) => -128
        call i8 @llvm.fptoui.sat.i8.f64(double 0x7FF8000000000000) => 0
        call <2 x i1> @llvm.is.fpclass.v2f64(<2 x double> <double -0.0, double 0.0>, i32 32) => [1, 0]
        call <2 x float> @llvm.ldexp.v2f32.v1i32(<2 x float> undef, <1 x i32> undef) => unsupported(an intrinsic that works lane by lane, on vectors of different lengths)
        call fp128 @llvm.sin.f128(fp128 zeroinitializer) => 0
        call double @llvm.experimental.constrained.fsub.f64(double 1.0, double 3.0, metadata !\"round.dynamic\", metadata !\"fpexcept.strict\") => -2.0",
    );
}

#[test]
fn vectors() {
    let table = "call i8 @llvm.vector.reduce.mul.v4i8(A) => 24
        call i8 @llvm.vector.reduce.umax.v2i8(<2 x i8> <i8 -1, i8 poison>) => poison
        call float @llvm.vector.reduce.fadd.v2f32(float 16777216.0, <2 x float> splat (float 1.0)) => 16777216.0
        call <2 x i8> @llvm.vector.partial.reduce.add.v2i8.v4i8(<2 x i8> splat (i8 10), A) => [14, 16]
        call <4 x i8> @llvm.vector.reverse.v4i8(A) => [4, 3, 2, 1]
        call <8 x i8> @llvm.vector.interleave2.v8i8(A, B) => [1, 5, 2, 6, 3, 7, 4, 8]
        call {<2 x i8>, <2 x i8>} @llvm.vector.deinterleave2.v4i8(A) => [[1, 3], [2, 4]]
        call <4 x i8> @llvm.vector.splice.left.v4i8(A, B, i32 1) => [2, 3, 4, 5]
        call <4 x i8> @llvm.vector.splice.right.v4i8(A, B, i32 1) => [4, 5, 6, 7]
        call <2 x i8> @llvm.vector.extract.v2i8.v4i8(A, i64 2) => [3, 4]
        call <4 x i8> @llvm.vector.insert.v4i8.v2i8(A, <2 x i8> zeroinitializer, i64 2) => [1, 2, 0, 0]
        call <1 x i8> @llvm.vector.extract.v1i8.nxv1i8(<vscale x 1 x i8> undef, i64 2) => [poison(lane-index: lane 2 is outside a vector of 2 lanes)]
        call <vscale x 2 x i8> @llvm.stepvector.nxv2i8() => [0, 1, 2, 3]
        call i64 @llvm.vscale.i64() => 2
        call i32 @llvm.experimental.get.vector.length.i64(i64 9, i32 4, i1 true) => 8
        call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 254, i8 255) => [1, 0, 0, 0]
        call <4 x i1> @llvm.loop.dependence.war.mask.v4i1(ptr @a, ptr @b, i64 2048) => [1, 1, 0, 0]
        call <4 x i1> @llvm.loop.dependence.raw.mask.v4i1(ptr @b, ptr @a, i64 4096) => [1, 0, 0, 0]
        call i8 @llvm.experimental.cttz.elts.i8.v4i1(M, i1 true) => 1
        call i8 @llvm.experimental.vector.extract.last.active.v4i8(A, M, i8 poison) => 3
        call <4 x i8> @llvm.experimental.vector.compress.v4i8(A, M, B) => [2, 3, 7, 8]
        call <4 x i1> @llvm.experimental.vector.match.v4i8.v2i8(A, <2 x i8> <i8 1, i8 3>, M) => [0, 0, 1, 0]
        call <6 x i8> @llvm.matrix.transpose.v6i8(<6 x i8> <i8 1, i8 2, i8 3, i8 4, i8 5, i8 6>, i32 2, i32 3) => [1, 3, 5, 2, 4, 6]
        call <4 x i8> @llvm.matrix.multiply.v4i8.v4i8.v4i8(A, B, i32 2, i32 2, i32 2) => [23, 34, 31, 46]
        %v = call <4 x i8> @llvm.vp.udiv.v4i8(B, <4 x i8> <i8 0, i8 2, i8 0, i8 0>, M, i32 2); extractelement <4 x i8> %v, i8 1 => 3
        call i8 @llvm.vp.reduce.add.v4i8(i8 10, A, M, i32 4) => 15
        call <4 x i8> @llvm.vp.merge.v4i8(M, A, B, i32 2) => [5, 2, 7, 8]";
    let (a, b) = ("<4 x i8> <i8 1, i8 2, i8 3, i8 4>", "<4 x i8> <i8 5, i8 6, i8 7, i8 8>");
    check(&table.replace('A', a).replace('B', b).replace('M', "<4 x i1> <i1 0, i1 1, i1 1, i1 0>"));
}

#[test]
fn hints() {
    check(
        "call i64 @llvm.expect.i64(i64 3, i64 0) => 3
        call ptr @llvm.launder.invariant.group.p0(ptr @a) => *0x1000
        call i1 @llvm.is.constant.p0(ptr @a) => 0
        call i64 @llvm.objectsize.i64.p0(ptr @a, i1 false, i1 true, i1 false) => -1
        call i64 @llvm.objectsize.i64.p0(ptr @a, i1 true, i1 true, i1 false) => 0",
    );
}

#[test]
fn x86_keeps_undef_to_the_lanes_that_it_reaches() {
    check(
        "call i32 @llvm.x86.sse.movmsk.ps(<4 x float> <float -1.0, float undef, float 0.0, float 0.0>) => undef(0x2)
        call <2 x i64> @llvm.x86.sse2.psrli.q(<2 x i64> <i64 undef, i64 -1>, i32 60) => [undef(0xf), 15]
        call <2 x i64> @llvm.x86.sse2.psll.q(<2 x i64> splat (i64 1), <2 x i64> <i64 3, i64 poison>) => [8, 8]
        call <2 x i64> @llvm.x86.sse2.psad.bw(<16 x i8> splat (i8 1), <16 x i8> splat (i8 4)) => [24, 24]
        %v = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> poison, <16 x i8> splat (i8 -1)); bitcast <16 x i8> %v to i128 => 0
        %v = or i32 undef, 255; call i32 @llvm.x86.bmi.bzhi.32(i32 %v, i32 8) => 255
        %v = or i64 undef, 4080; call i64 @llvm.x86.bmi.bextr.64(i64 %v, i64 2052) => 255
        call i32 @llvm.x86.bmi.bextr.32(i32 undef, i32 1028) => undef(0xf)
        call i32 @llvm.x86.sse42.crc32.32.8(i32 0, i8 1) => -227835133
        call i32 @llvm.x86.avx.vtestz.pd(<2 x double> <double 1.0, double 2.0>, <2 x double> undef) => 1
        %v = insertelement <16 x i8> poison, i8 0, i32 0; call i32 @llvm.x86.sse42.pcmpistri128(<16 x i8> %v, <16 x i8> %v, i8 0) => 16
        call i32 @llvm.x86.sse42.pcmpestriz128(<16 x i8> poison, i32 3, <16 x i8> poison, i32 -3, i8 0) => 1
        call <2 x double> @llvm.x86.sse41.dppd(<2 x double> <double 0.0, double poison>, <2 x double> <double 1.0, double undef>, i8 17) => [0.0, 0.0]
        call <4 x i32> @llvm.x86.sha256rnds2(<4 x i32> zeroinitializer, <4 x i32> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 poison, i32 undef>) => [0, 1, 0, 1]
        call <1 x i64> @llvm.x86.ssse3.pshuf.b(<1 x i64> undef, <1 x i64> undef) => unsupported(an x86 intrinsic at types that are not those of SSE or AVX)",
    );
}
