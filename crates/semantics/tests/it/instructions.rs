//! Instructions on integers, vectors and aggregates, and the words of their reports.

use llvet_semantics::Rule;

use crate::harness::{Program, Recorder, check};

#[test]
fn poison_shows_the_operands() {
    check(
        "add nsw i32 2147483647, 1 => poison(nsw: 2147483647 + 1 overflows i32)
        add nuw i8 255, 1 => poison(nuw: 255 + 1 overflows unsigned i8)
        sub nuw nsw i8 0, 1 => poison(nuw: 0 - 1 overflows unsigned i8)
        mul nsw i200 -1, -1 => 1
        shl i32 1, 32 => poison(shift-amount: the shift amount 32 is too large for i32)
        shl nsw i8 64, 1 => poison(nsw: 64 << 1 overflows i8)
        ashr exact i8 -3, 1 => poison(exact: -3 >> 1 shifts out a set bit)
        sdiv exact i8 -7, 2 => poison(exact: -7 / 2 leaves a remainder)
        or disjoint i8 6, 12 => poison(disjoint: 6 and 12 both have bit 2 set)
        icmp samesign ult i8 -1, 1 => poison(samesign: -1 and 1 differ in sign)
        trunc nuw i16 256 to i8 => poison(nuw: 256 does not fit in unsigned i8)
        trunc nsw i8 1 to i1 => poison(nsw: 1 does not fit in i1)
        zext nneg i8 -5 to i16 => poison(nneg: -5 is negative)
        add nuw i8 undef, 1 => poison(nuw: 255 + 1 overflows unsigned i8, for one choice of undef bits)
        add nsw <2 x i8> <i8 127, i8 1>, splat (i8 1) => [poison(nsw: 127 + 1 overflows i8), 2]
        and i8 poison, 0 => poison",
    );
}

#[test]
fn a_skipped_rule_gives_the_hardware_result_and_leaves_the_others_on() {
    let without =
        |rule, body| Program::new("", body).describe(&mut Recorder { skipped: vec![rule], ..Recorder::default() });
    assert_eq!(without(Rule::Nsw, "add nsw i8 127, 1"), "-128");
    assert_eq!(without(Rule::Nsw, "add nuw nsw i8 -128, -1"), "poison(nuw: 128 + 255 overflows unsigned i8)");
    assert_eq!(without(Rule::ShiftAmount, "shl nuw i32 1, 33"), "2");
    assert_eq!(without(Rule::FloatToInt, "fptosi double 1.0e10 to i32"), "-2147483648");
    assert_eq!(without(Rule::Inbounds, "getelementptr inbounds i8, ptr @a, i64 17"), "*0x1011");
}

#[test]
fn division_is_ub_wherever_some_value_would_be() {
    check(
        "udiv i8 poison, 0 => UB(division-by-zero: the divisor is zero)
        urem i8 1, poison => UB(division-by-zero: the divisor is poison)
        sdiv i8 1, undef => UB(division-by-zero: the divisor is undef)
        srem i8 -128, -1 => UB(division-overflow: -128 / -1 overflows i8)
        sdiv i8 poison, -1 => UB(division-overflow: the dividend of a signed division by -1 is poison)
        sdiv i8 poison, -2 => poison
        udiv <2 x i8> splat (i8 1), <i8 1, i8 0> => UB(division-by-zero: the divisor is zero)",
    );
}

#[test]
fn undef_bits_that_are_masked_off_do_no_harm() {
    check(
        "%x = shl i32 undef, 8; %y = or i32 %x, 7; %z = mul i32 %y, 3; %w = add i32 %z, 1; trunc i32 %w to i8 => 22
        %x = zext i8 undef to i32; %y = mul nuw i32 %x, 257; lshr i32 %y, 24 => 0
        %x = or i64 undef, 1; call i64 @llvm.cttz.i64(i64 %x, i1 true) => 0
        %x = call i8 @llvm.umin.i8(i8 undef, i8 5); icmp ult i8 %x, 8 => 1
        %x = sext i8 undef to i32; icmp eq i32 %x, 1000 => 0
        %x = sext i8 undef to i32; icmp eq i32 %x, 97 => undef(0x1)
        %x = add i300 undef, 1; icmp eq i300 %x, 3 => undef(0x1)
        select i1 undef, i8 1, i8 2 => undef(~0x3)
        select i1 undef, ptr @a, ptr @a => *0x1000
        select i1 true, i8 1, i8 poison => 1",
    );
}

#[test]
fn lanes_and_members_keep_their_own_states() {
    check(
        "extractelement <2 x i8> <i8 1, i8 poison>, i32 0 => 1
        extractelement <2 x i8> <i8 1, i8 2>, i64 2 => poison(lane-index: lane 2 is outside a vector of 2 lanes)
        extractelement <vscale x 2 x i8> splat (i8 9), i32 3 => 9
        insertelement <2 x i8> poison, i8 4, i1 true => [poison, 4]
        insertelement <2 x i8> zeroinitializer, i8 4, i8 poison => [poison, poison]
        shufflevector <1 x i8> <i8 1>, <1 x i8> <i8 2>, <3 x i32> <i32 1, i32 0, i32 poison> => [2, 1, poison(lane-index: the shuffle mask has a poison lane)]
        select <2 x i1> <i1 poison, i1 false>, <2 x i8> poison, <2 x i8> splat (i8 3) => [poison, 3]
        select i1 false, {i8, [2 x i1]} poison, {i8, [2 x i1]} zeroinitializer => [0, [0, 0]]
        select i1 true, {} poison, {} zeroinitializer => []
        insertvalue {i8, [2 x i8]} undef, i8 5, 1, 0 => [undef(0xff), [5, undef(0xff)]]
        extractvalue {i8, [2 x i16]} {i8 poison, [2 x i16] [i16 1, i16 -2]}, 1 => [1, -2]
        freeze {i8, ptr, ptr} {i8 poison, ptr undef, ptr @b} => [0, *0x0, *0x2000]",
    );
}

#[test]
fn constant_expressions_are_evaluated() {
    check(
        "freeze i64 sub (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @a to i64)) => 4096
        freeze ptr getelementptr inbounds ({i8, i32}, ptr @a, i64 1, i32 1) => *0x100c
        freeze i256 -3 => -3
        freeze [10000000 x i8] zeroinitializer => unsupported(a value of more than 4194304 members or 256 levels outside memory)",
    );
}
