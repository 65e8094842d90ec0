//! Data layout and editing.

use llvet_ir::{BinaryOp, FunctionPrinter, InstData, InstKind, Name, Type, Value, print, verify};

use crate::text::{read, reprint};

/// The store size, size, alignment and field offsets of `ty`.
fn measure(layout: &str, ty: &str) -> Option<(u64, u64, u64, Vec<u64>)> {
    let module = read(&format!("target datalayout = \"{layout}\" %opaque = type opaque declare void @f({ty})"));
    let layout = module.layout_of(module.functions().next().unwrap().1.params[0].ty)?;
    Some((layout.store_size, layout.size, layout.align.bytes(), layout.offsets.to_vec()))
}

#[test]
fn without_a_layout_types_lie_as_on_x86_64() {
    assert_eq!(measure("", "i17"), Some((3, 4, 4, vec![])));
    assert_eq!(measure("", "i200"), Some((25, 32, 16, vec![])));
    assert_eq!(measure("", "x86_fp80"), Some((10, 16, 16, vec![])));
    assert_eq!(measure("", "<9 x i1>"), Some((2, 2, 2, vec![])));
    assert_eq!(measure("", "{ i8, i128, i8 }"), Some((48, 48, 16, vec![0, 16, 32])));
    assert_eq!(measure("", "<{ <3 x i16>, i8 }>"), Some((9, 9, 1, vec![0, 8])));
    assert_eq!(measure("", "{ i8, [0 x i64] }"), Some((8, 8, 8, vec![0, 8])));
    assert_eq!(measure("", "[4294967296 x [4294967296 x i16]]").unwrap().1, u64::MAX);
    assert_eq!(measure("", "[1 x %opaque]"), None);
}

#[test]
fn a_stated_layout_rules() {
    assert_eq!(measure("e-i64:64", "{ i8, i128 }"), Some((24, 24, 8, vec![0, 8])));
    assert_eq!(measure("e", "{ i8, i64 }"), Some((12, 12, 4, vec![0, 4])));
    assert_eq!(
        measure("p:16:8-p1:48:64:64:32", "{ i8, ptr, ptr addrspace(1), ptr addrspace(2) }").unwrap().3,
        [0, 1, 8, 16]
    );
    assert_eq!(measure("a:32-v128:64", "{ { i8 }, <4 x i32> }"), Some((24, 24, 8, vec![0, 8])));
    let module = read("target datalayout = \"E-p1:48:64:64:32-ni:1\"");
    let layout = module.data_layout();
    assert!(layout.big_endian && layout.is_non_integral(1));
    assert_eq!((layout.pointer(1).bits, layout.pointer(1).index_bits, layout.pointer(0).index_bits), (48, 32, 64));
}

#[test]
fn changing_the_layout_changes_sizes_already_asked_for() {
    let mut module = read("");
    let scalable = module.types.intern(llvet_ir::TypeData::Vector { element: Type::PTR, lanes: 2, scalable: true });
    assert_eq!(module.layout_of(scalable).map(|it| (it.size, it.scalable)), Some((16, true)));
    module.set_data_layout("p:32:32").unwrap();
    assert_eq!(module.layout_of(scalable).map(|it| (it.size, it.scalable)), Some((8, true)));
}

#[test]
fn edits_keep_phis_uses_and_debug_records_right() {
    let mut module = read(
        "define i8 @f(i8 %n) {
         top:
           br label %loop
         loop:
           %i = phi i8 [ 0, %top ], [ %next, %loop ]
             #dbg_value(i8 %next, !0, !DIExpression(), !0)
           %next = add i8 %i, 1
           %done = icmp eq i8 %next, %n
           br i1 %done, label %end, label %loop
         end:
           ret i8 %next
         }
         !0 = !{}",
    );
    module.edit_function(module.find_global("f").unwrap(), |module, function| {
        let [_, phi, add, compare, ..] = function.layout.insts().collect::<Vec<_>>()[..] else { panic!() };
        let kind = InstKind::Binary { op: BinaryOp::Sub, lhs: phi.into(), rhs: module.int(Type::I8, 255).into() };
        let sub = function.insert_after(add, InstData::new(kind, Type::I8));
        function.replace_uses(add.into(), sub.into());
        function.remove_inst(add);
        function.split_block(compare, module.name("test"));
        assert_eq!(FunctionPrinter::new(module, function).inst(compare), "%done = icmp eq i8 %0, %n");
    });
    let expected = "define i8 @f(i8 %n) {
         top:
           br label %loop
         loop:
           %i = phi i8 [ 0, %top ], [ %0, %test ]
             #dbg_value(i8 %0, !0, !DIExpression(), !0)
           %0 = sub i8 %i, -1
           br label %test
         test:
           %done = icmp eq i8 %0, %n
           br i1 %done, label %end, label %loop
         end:
           ret i8 %0
         }
         !0 = !{}";
    assert_eq!(print(&module), reprint(expected));
    assert!(!verify::verify(&module).iter().any(|finding| finding.is_error()));
}

#[test]
fn blocks_and_edges_can_be_moved_and_removed() {
    let mut module = read(
        "define i8 @f(i1 %c) {
         a: br i1 %c, label %b, label %d
         b: br label %d
         d: %x = phi i8 [ 1, %a ], [ 2, %b ] ret i8 %x
         }",
    );
    module.edit_function(module.find_global("f").unwrap(), |_, function| {
        let [a, b, d] = function.layout.blocks().collect::<Vec<_>>()[..] else { panic!() };
        let branch = function.terminator(a).unwrap();
        assert_eq!(function[branch].kind.operands()[..], [Value::Param(0)]);
        function[branch].kind.for_each_successor_mut(|target| *target = b);
        function.remove_phi_edge(d, a);
        function.layout.remove_block(d);
        assert!(!function.layout.contains_block(d));
        function.layout.insert_block_before(d, b);
        function[b].name = Name::None;
    });
    let expected = "define i8 @f(i1 %c) {
         a: br i1 %c, label %0, label %0
         d: %x = phi i8 [ 2, %0 ] ret i8 %x
         0: br label %d
         }";
    assert_eq!(print(&module), reprint(expected));
}
