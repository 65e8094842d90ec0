//! `getelementptr` and the casts of pointers. Each global has 16 bytes.

use crate::harness::{Program, Recorder, check, check_with_layout, pointer};

#[test]
fn inbounds_holds_at_every_step() {
    check(
        "getelementptr inbounds i32, ptr @a, i64 4 => *0x1010
        getelementptr i32, ptr @a, i8 -1 => *0xffc
        getelementptr inbounds i32, ptr @a, i64 5 => poison(inbounds: a step of 20 bytes from offset 0 leaves an object of 16 bytes)
        getelementptr inbounds [8 x i8], ptr @a, i64 3, i64 -12 => poison(inbounds: a step of 24 bytes from offset 0 leaves an object of 16 bytes)
        %p = getelementptr i8, ptr @a, i64 40; getelementptr inbounds i8, ptr %p, i64 -33 => poison(inbounds: the base is at offset 40, outside its object of 16 bytes)
        %p = getelementptr i8, ptr @a, i64 40; getelementptr inbounds {}, ptr %p, i64 7 => *0x1028
        getelementptr inbounds {i8, i8}, ptr null, i64 0, i32 0 => 0x0
        getelementptr inbounds {i8, i8}, ptr null, i64 0, i32 1 => poison(inbounds: a step of 1 bytes starts from null)
        getelementptr inbounds i8, ptr addrspace(1) null, i64 1 => 0x1
        %p = inttoptr i64 4 to ptr; getelementptr inbounds i8, ptr %p, i64 100 => 0x68
        getelementptr <vscale x 2 x i16>, ptr @a, i64 1, i64 1 => *0x100a
        getelementptr i16, ptr @a, <2 x i64> <i64 1, i64 poison> => [*0x1002, poison]",
    );
}

#[test]
fn offsets_may_not_wrap_under_a_flag() {
    check(
        "getelementptr nusw i8, ptr @a, i64 -4096 => *0x0
        getelementptr nusw i8, ptr @a, i64 -4097 => poison(gep-wrap: a step of -4097 bytes from 0x1000 wraps around the address space)
        getelementptr nuw i8, ptr @a, i8 -1 => poison(gep-wrap: a step of 18446744073709551615 bytes from 0x1000 wraps around the address space)
        getelementptr nusw i64, ptr @a, i64 2305843009213693953 => poison(gep-wrap: the offset 2305843009213693953 * 8 overflows i64)
        getelementptr nusw i8, ptr @a, i128 18446744073709551616 => poison(gep-wrap: the index 18446744073709551616 does not fit in i64)
        getelementptr nusw [1 x i8], ptr @a, i64 9223372036854775807, i64 1 => poison(gep-wrap: the offset 9223372036854775807 + 1 overflows i64)
        getelementptr i8, ptr @a, i128 18446744073709551617 => *0x1001",
    );
    check_with_layout("p:64:64:64:8", "getelementptr i8, ptr @a, i64 -1 => *0x10ff");
}

#[test]
fn an_undef_index_is_poison_if_it_may_leave_the_object() {
    check(
        "%i = and i64 undef, 7; getelementptr inbounds i16, ptr @a, i64 %i => undef(0xe)
        %i = and i64 undef, 7; getelementptr inbounds i32, ptr @a, i64 %i => poison(inbounds: a step of 28 bytes from offset 0 leaves an object of 16 bytes, for one choice of undef bits)
        getelementptr inbounds {}, ptr @a, i64 undef => *0x1000",
    );
}

#[test]
fn only_ptrtoint_exposes() {
    let outcome = |body| {
        let mut cx = Recorder::default();
        (Program::new("", body).describe(&mut cx), cx.exposed)
    };
    assert_eq!(outcome("ptrtoint ptr @a to i64"), ("4096".into(), vec![pointer(0x1000).provenance().unwrap()]));
    assert_eq!(outcome("ptrtoaddr ptr @a to i64"), ("4096".into(), vec![]));
    assert_eq!(outcome("icmp ult ptr @a, @b"), ("1".into(), vec![]));
    assert_eq!(outcome("addrspacecast ptr @a to ptr addrspace(1)"), ("*0x1000".into(), vec![]));
    assert_eq!(outcome("call ptr @llvm.ptrmask.p0.i64(ptr @b, i64 255)"), ("*0x0".into(), vec![]));
}

#[test]
fn copies_of_a_pointer_keep_its_provenance_and_arithmetic_does_not() {
    let outcome =
        |body: &str| Program::new("i64 %x", body).run(&mut Recorder::default(), &[pointer(0x1000).into()]).unwrap();
    let copied =
        "%d = bitcast i64 %x to double; %v = bitcast double %d to <1 x i64>; %y = extractelement <1 x i64> %v, i8 0";
    assert_eq!(outcome(&format!("{copied}; %z = freeze i64 %y; inttoptr i64 %z to ptr")), pointer(0x1000).into());
    assert_eq!(outcome("%y = add i64 %x, 0; inttoptr i64 %y to ptr").scalar().provenance(), None);
}

#[test]
fn inrange_narrows_the_result_of_its_constant() {
    let mut cx = crate::harness::Recorder::default();
    let body = "getelementptr i8, ptr getelementptr inrange(-4, 8) (i8, ptr @a, i64 4), i64 1";
    assert_eq!(crate::harness::Program::new("", body).describe(&mut cx), "*0x1005");
    assert_eq!(cx.narrowed, [(0x1004, -4..8)]);
}
