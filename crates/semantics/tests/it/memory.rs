//! Values as bytes, and what `atomicrmw` writes.

use llvet_ir::{Module, RmwOp, Type};
use llvet_semantics::{Byte, Origin, Scalar, Value, atomic_update, decode, decode_scalar, encode, encode_scalar};

use crate::harness::{Program, Recorder, check, check_with_layout, pointer};

/// The stored bytes of `constant` in hex, each followed by any `u`ndef and `p`oison mask. They must load back as it.
fn stored(layout: &str, constant: &str) -> String {
    let program = Program::with_layout(layout, "", &format!("select i1 true, {constant}, {constant}"));
    let (m, ty, mut cx) = (&program.module, program.result_type(), Recorder::default());
    let value = program.run(&mut cx, &[]).unwrap();
    let layout = m.layout_of(ty).unwrap();
    let mut bytes = vec![
        Byte::defined(0x55);
        if layout.scalable { (2 * layout.bits).div_ceil(8) } else { layout.store_size } as usize
    ];
    encode(m, ty, 2, &value, &mut bytes);
    assert_eq!(decode(&mut cx, m, ty, &bytes), Ok(value));
    assert_eq!(cx.exposed, []);
    let mask = |letter, mask| if mask == 0 { String::new() } else { format!("{letter}{mask:02x}") };
    let show = |byte: &Byte| format!("{:02x}{}{}", byte.bits, mask('u', byte.undef), mask('p', byte.poison));
    bytes.iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn values_lie_in_either_byte_order() {
    let both = |constant| [stored("e", constant), stored("E", constant)];
    assert_eq!(both("i20 74565"), ["45 23 01uf0", "01uf0 23 45"]);
    assert_eq!(both("{i8, i16} {i8 poison, i16 258}"), ["00pff 00uff 02 01", "00pff 00uff 01 02"]);
    assert_eq!(both("<2 x i24> <i24 1, i24 2>"), ["01 00 00 02 00 00", "00 00 01 00 00 02"]);
    assert_eq!(both("[2 x i24] [i24 1, i24 2]"), ["01 00 00 00uff 02 00 00 00uff", "00 00 01 00uff 00 00 02 00uff"]);
    assert_eq!(both("<3 x i5> <i5 1, i5 2, i5 3>"), ["41 0cu80", "04u80 43"]);
    assert_eq!(both("<4 x i1> <i1 1, i1 poison, i1 undef, i1 0>"), ["01uf4p02", "08uf2p04"]);
    assert_eq!(both("<vscale x 2 x i1> splat (i1 true)"), ["0fuf0", "0fuf0"]);
    assert_eq!(both("<1 x ptr> <ptr @a>"), ["00 10 00 00 00 00 00 00", "00 00 00 00 00 00 10 00"]);
    assert_eq!(stored("E", "i136 -2"), format!("{}fe", "ff ".repeat(16)));
}

#[test]
fn bitcast_is_a_store_and_a_load() {
    check(
        "bitcast <3 x i5> <i5 1, i5 2, i5 3> to <5 x i3> => [1, 0, 1, -2, 0]
        bitcast <4 x i8> <i8 1, i8 poison, i8 undef, i8 0> to <2 x i16> => [poison, undef(0xff)]
        bitcast <4 x i1> <i1 1, i1 undef, i1 0, i1 0> to i4 => undef(0x2)
        bitcast i16 258 to <2 x i8> => [2, 1]",
    );
    check_with_layout(
        "E",
        "bitcast i16 258 to <2 x i8> => [1, 2]\nbitcast <4 x i1> <i1 0, i1 0, i1 0, i1 1> to i4 => 1",
    );
}

#[test]
fn reading_a_pointer_as_anything_else_exposes_it() {
    let [a, b] = [0x1000, 0x2000].map(pointer);
    let mut bytes = [Byte::UNWRITTEN; 16];
    encode_scalar(&a, false, &mut bytes[..8]);
    encode_scalar(&b, false, &mut bytes[8..]);
    let read = |is_pointer, bytes: &[Byte]| {
        let mut cx = Recorder::default();
        (decode_scalar(&mut cx, 8 * bytes.len() as u32, is_pointer, 8, false, bytes).unwrap(), cx.exposed)
    };
    let [first, second] = [&a, &b].map(|pointer| pointer.provenance().unwrap());
    assert_eq!(read(true, &bytes[..8]), (a.clone(), vec![]));
    assert_eq!(read(false, &bytes[..8]), (a.clone(), vec![first]));
    assert_eq!(read(false, &bytes[..4]), (Scalar::int(32, 0x1000), vec![first]));
    assert_eq!(read(true, &bytes[1..9]), (Scalar::int(64, 0x10), vec![first, second]));
    bytes[7] = Byte::defined(0);
    assert_eq!(read(true, &bytes[..8]), (Scalar::int(64, 0x1000), vec![first]));
}

#[test]
fn atomic_updates() {
    let update = |op, ty, old: Scalar, operand: Scalar| {
        atomic_update(&mut Recorder::default(), &Module::default(), op, ty, &old.into(), &operand.into()).unwrap()
    };
    let bytes = [
        (RmwOp::Xchg, 5, 9, 9),
        (RmwOp::Add, 250, 9, 3),
        (RmwOp::Sub, 1, 2, 255),
        (RmwOp::And, 6, 3, 2),
        (RmwOp::Nand, 6, 3, 253),
        (RmwOp::Or, 6, 3, 7),
        (RmwOp::Xor, 6, 3, 5),
        (RmwOp::Max, 255, 1, 1),
        (RmwOp::Min, 255, 1, 255),
        (RmwOp::UMax, 255, 1, 255),
        (RmwOp::UMin, 255, 1, 1),
        (RmwOp::UIncWrap, 4, 5, 5),
        (RmwOp::UIncWrap, 5, 5, 0),
        (RmwOp::UDecWrap, 5, 5, 4),
        (RmwOp::UDecWrap, 0, 5, 5),
        (RmwOp::UDecWrap, 6, 3, 3),
        (RmwOp::USubCond, 3, 5, 3),
        (RmwOp::USubCond, 5, 5, 0),
        (RmwOp::USubSat, 3, 5, 0),
    ];
    for (op, old, operand, new) in bytes {
        assert_eq!(
            update(op, Type::I8, Scalar::int(8, old), Scalar::int(8, operand)),
            Scalar::int(8, new).into(),
            "{op}"
        );
    }
    let double = |value: f64| Scalar::int(64, value.to_bits());
    let nan = f64::NAN;
    for (op, operand, new) in
        [(RmwOp::FSub, 0.5, 1.5), (RmwOp::FMax, nan, 2.0), (RmwOp::FMinimum, nan, nan), (RmwOp::FMinimumNum, 1.0, 1.0)]
    {
        assert_eq!(update(op, Type::DOUBLE, double(2.0), double(operand)), double(new).into(), "{op}");
    }
    assert_eq!(
        update(RmwOp::Xchg, Type::PTR, Scalar::poison(64, Origin(1)), pointer(0x1000)),
        Value::from(pointer(0x1000))
    );
}
