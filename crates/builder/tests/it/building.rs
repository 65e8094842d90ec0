//! What a front end emits beyond plain instructions.

use std::sync::atomic::Ordering;

use llvet_builder::{
    Access, Assembly, Attribute, BinaryOp, Builder, Callee, CastOp, Clause, ComdatKind, Convention, Flag, IntPredicate,
    Item, Linkage, Merge, Module, Node, Position, Property, Signature, Slot, TlsModel, Type, Value, Variable,
};

use crate::{Result, assert_has, site};

pub const SAMPLES: &[fn() -> Result<Module>] =
    &[abi, late_abi, metadata, debug_info, exceptions, globals, numbers, keywords];

const NULL: Value = Value::zero(Type::PTR);
const BYTE: Value = Value::int(Type::I8, -1);

fn abi() -> Result<Module> {
    let mut s = site();
    let triple = s.b.array_type(Type::I64, 3)?;
    let signature = Signature::new(Type::I16, &[Type::I8, Type::PTR])
        .convention(Convention::Cold)
        .attribute(Slot::Result, "zeroext")
        .attribute(Slot::Result, "range(i16 -5, 9)")
        .attribute(Slot::Param(0), "signext")
        .attribute(Slot::Param(1), Attribute::typed("byval", triple))
        .attribute(Slot::Param(1), "align 16")
        .attribute(Slot::Function, Attribute::string("a \"key\"", "\n"));
    let g = s.declare(&signature);
    s.b.call(g, &[BYTE, NULL])?;
    s.b.call(Callee::indirect(NULL, &s.b.walk().signature(g)?), &[BYTE, NULL])?;
    let variadic = Signature::new(Type::VOID, &[]).variadic().numbered_convention(11);
    let call = s.b.call(Callee::indirect(NULL, &variadic).bundle("deopt", &[s.x]), &[s.x])?;
    s.b.add_attribute(call, Slot::Param(0), "inreg")?;
    s.b.ret(s.x)?;
    s.b.finish()
}

#[test]
fn a_call_passes_values_as_its_callee_expects() -> Result {
    assert_has(
        &abi()?,
        &[
            "call coldcc zeroext i16 @g(i8 signext -1, ptr byval([3 x i64]) align 16 null)\n",
            "call coldcc zeroext range(i16 -5, 9) i16 null(i8 signext -1, ptr byval([3 x i64]) align 16 null) #0",
            r#"call cc 11 void (...) null(i32 inreg %0) [ "deopt"(i32 %0) ]"#,
            r#"{ "a \22key\22"="\0A" }"#,
        ],
    );
    Ok(())
}

fn late_abi() -> Result<Module> {
    let mut s = site();
    let g = s.declare(&Signature::new(Type::I8, &[Type::I8, Type::I8]).attribute(Slot::Param(0), "zeroext"));
    s.b.set_gc(s.f, "statepoint-example")?;
    let call = s.b.call(g, &[BYTE, BYTE])?;
    s.b.add_attribute(call, Slot::Param(1), "noundef")?;
    s.b.remove_attribute(g, Slot::Param(0), "zeroext")?;
    s.b.statepoint(g, &[BYTE, BYTE], &[])?;
    s.b.add_attribute(g, Slot::Param(1), "signext")?;
    s.b.set_convention(g, Convention::Fast)?;
    s.b.ret(s.x)?;
    s.b.finish()
}

#[test]
fn a_later_change_to_a_callee_reaches_its_calls_and_statepoints() -> Result {
    let parts =
        ["call fastcc i8 @g(i8 -1, i8 noundef signext -1)", "call fastcc token", "i32 0, i8 -1, i8 signext -1,"];
    assert_has(&late_abi()?, &parts);
    Ok(())
}

fn metadata() -> Result<Module> {
    let mut s = site();
    let again = s.b.block(s.f, "again")?;
    let read = Signature::new(Type::I64, &[Type::METADATA]);
    let read = s.b.function("llvm.read_register.i64", &read, Linkage::External)?;
    let register = s.b.node(&Node::tuple(["rsp"]))?;
    s.b.call(read, &[register.into()])?;
    let test = Signature::new(Type::I1, &[Type::PTR, Type::METADATA]);
    let (test, class) = (s.b.function("llvm.type.test", &test, Linkage::External)?, s.b.metadata_argument("a\"b")?);
    s.b.call(test, &[NULL, class])?;
    s.b.br(again)?;
    s.b.switch_to(again)?;
    s.b.br(again)?;
    let id = s.b.node(&Node::tuple([Item::Null]))?;
    s.b.set_node(id, &Node::tuple([id]).distinct())?;
    s.b.attach(s.b.last_instruction()?, "llvm.loop", id)?;
    s.b.attach(s.f, "odd kind", register)?;
    s.b.attach(s.f, "dropped", register)?;
    s.b.detach(s.f, "dropped")?;
    s.b.set_module_flag(Merge::Max, "PIC Level", 1)?;
    s.b.set_module_flag(Merge::Min, "PIC Level", 2)?;
    s.b.add_named_metadata("llvm.ident", register)?;
    s.b.finish()
}

#[test]
fn metadata_is_attached_named_and_passed() -> Result {
    assert_has(
        &metadata()?,
        &[
            "@f(i32 %0) !odd\\20kind !0 {",
            "@llvm.read_register.i64(metadata !0)",
            "@llvm.type.test(ptr null, metadata !\"a\\22b\")",
            "br label %again, !llvm.loop !1",
            "!llvm.module.flags = !{!2}\n!llvm.ident = !{!0}",
            "!1 = distinct !{!1}\n!2 = !{i32 8, !\"PIC Level\", i32 2}",
        ],
    );
    Ok(())
}

pub fn debug_info() -> Result<Module> {
    let mut s = site();
    let b = &mut s.b;
    let file = b.debug_file("a \"file\".x", "/source")?;
    b.compile_unit(file, "DW_LANG_C", "test")?;
    let int = Node::new("DIBasicType").field("name", "int").field("size", 32);
    let int = b.node(&int.field("encoding", Item::words("DW_ATE_signed")))?;
    let record = Node::new("DICompositeType").field("tag", Item::words("DW_TAG_structure_type")).field("size", 64);
    let list = b.node(&record)?;
    let derived = |tag, base| Node::new("DIDerivedType").field("tag", Item::words(tag)).field("baseType", base);
    let link = b.node(&derived("DW_TAG_pointer_type", list).field("size", 64))?;
    let next = b.node(&derived("DW_TAG_member", link).field("name", "next").field("size", 64))?;
    let members = b.node(&Node::tuple([next]))?;
    b.set_node(list, &record.field("elements", members))?;
    b.set_location(1, 1);
    let head = b.variable("head", &Variable::new(NULL, Linkage::Internal))?;
    b.debug_global(head, "head", file, list)?;

    b.set_location(3, 1);
    let outer = b.subprogram(s.f, "source name", file, &[Some(int), Some(int)])?;
    let (slot, x) = (b.alloca(Type::I32, None)?, b.local_variable("x", int, Some(0))?);
    b.debug_declare(slot, x)?;
    b.set_location(4, 70_000);
    let inner = b.lexical_block()?;
    b.set_scope(inner)?;
    b.set_location(5, 9);
    let (square, y) = (b.binary(BinaryOp::Mul, s.x, s.x)?, b.local_variable("y", int, None)?);
    b.debug_value(square, y)?;
    b.set_scope(outer)?;
    b.set_location(0, 0);
    b.call(s.f, &[s.x])?;
    b.ret(s.x)?;
    s.b.finish()
}

#[test]
fn instructions_get_their_source_lines_and_scopes() -> Result {
    assert_has(
        &debug_info()?,
        &[
            "#dbg_declare(ptr %1, !3, !DIExpression(), !2)\n  %2 = mul i32 %0, %0, !dbg !4\n",
            "!2 = !DILocation(line: 3, column: 1, scope: !1)",
            "!DILocation(line: 5, column: 9, scope: ",
            "!DILocation(line: 0, column: 0, scope: !1)",
            "line: 4, column: 0)",
            "linkageName: \"f\"",
            "emissionKind: FullDebug, globals: ",
            "!{i32 2, !\"Debug Info Version\", i32 3}",
        ],
    );
    Ok(())
}

#[test]
fn debug_info_that_llvm_would_drop_is_refused() -> Result {
    let mut b = Builder::edit(debug_info()?)?;
    let (f, wrong) = (b.walk().function("f").unwrap(), b.node(&Node::tuple(["no type"]))?);
    b.move_to(Position::Start(b.walk().blocks(f)?[0]))?;
    let variable = b.local_variable("z", wrong, None)?;
    b.debug_value(BYTE, variable)?;
    assert_eq!(b.finish().unwrap_err().message(), "`type` of a `DILocalVariable` must be a type");
    Ok(())
}

fn exceptions() -> Result<Module> {
    let mut s = site();
    let routine = s.declare(&Signature::new(Type::I32, &[]).variadic());
    s.b.set_personality(s.f, routine)?;
    let (done, failed) = (s.b.block(s.f, "done")?, s.b.block(s.f, "failed")?);
    let result = s.b.invoke(s.f, &[s.x], done, failed)?;
    s.b.switch_to(done)?;
    s.b.ret(result)?;
    s.b.switch_to(failed)?;
    let none = s.b.array_type(Type::PTR, 0).map(Value::zero)?;
    let exception = s.b.landing_pad(&[Clause::Catch(NULL), Clause::Filter(none), Clause::Cleanup])?;
    assert_eq!(s.b.landing_pad(&[Clause::Cleanup]).unwrap_err().rule(), "not-applicable");
    s.b.resume(exception)?;
    s.b.move_to(Position::Start(failed))?;
    s.b.fence(Ordering::SeqCst)?;
    assert_eq!(s.b.unreachable().unwrap_err().rule(), "not-applicable");
    s.b.finish()
}

#[test]
fn a_landing_pad_stays_first_in_its_block() -> Result {
    let parts =
        ["personality ptr @g", "unwind label %failed", "filter [0 x ptr] zeroinitializer\n  fence seq_cst\n  resume"];
    assert_has(&exceptions()?, &parts);
    Ok(())
}

fn globals() -> Result<Module> {
    let mut b = Builder::new();
    b.set_source_filename("a.x");
    let (outer, inner, unknown) = (b.named_struct("outer")?, b.named_struct("in ner")?, b.named_struct("unknown")?);
    let (outer_body, inner_body) = (b.struct_type(&[inner, Type::I32])?, b.packed_struct_type(&[Type::I8, Type::PTR])?);
    assert_eq!(b.size_of(outer_body).unwrap_err().rule(), "out-of-range");
    b.define_struct(inner, inner_body)?;
    b.define_struct(outer, outer_body)?;
    assert_eq!((b.size_of(outer)?, b.align_of(outer)?, b.offset_of(outer, 1)?), (16, 4, 12));

    let elsewhere = b.variable("elsewhere", &Variable::external(unknown))?;
    b.set_linkage(elsewhere, Linkage::ExternWeak)?;
    let this = b.variable("this", &Variable::new(Value::zero(outer), Linkage::WeakOdr))?;
    let field = b.const_gep(outer, this, &[Value::zero(Type::I32), Value::int(Type::I32, 1)])?;
    let (to, from) = (b.cast(CastOp::PtrToInt, elsewhere, Type::I64)?, b.cast(CastOp::PtrToInt, this, Type::I64)?);
    let distance = b.const_binary(BinaryOp::Sub, to, from)?;
    let members = [b.aggregate(inner, &[BYTE, field])?, b.const_cast(CastOp::Trunc, distance, Type::I32)?];
    let initial = b.aggregate(outer, &members)?;
    b.set_initializer(this, initial)?;
    let comdat = Property::Comdat("group".into(), ComdatKind::Any);
    for property in [Property::Hidden, Property::UnnamedAddr, Property::Section(".mine".into()), comdat] {
        b.add_property(this, property.clone())?;
        assert!(b.walk().properties(this)?.contains(&property));
    }
    b.remove_property(this, &Property::UnnamedAddr)?;
    b.remove_property(this, &Property::Protected)?;
    b.alias("field", field, Linkage::Internal)?;
    let counter = b.variable("counter", &Variable::new(Value::zero(Type::I32), Linkage::Common))?;
    b.add_property(counter, Property::ThreadLocal(TlsModel::InitialExec))?;
    b.alias("count", counter, Linkage::External)?;
    b.finish()
}

#[test]
fn globals_have_named_types_properties_and_their_own_addresses() -> Result {
    assert_has(
        &globals()?,
        &[
            "%outer = type { %\"in ner\", i32 }\n%\"in ner\" = type <{ i8, ptr }>\n%unknown = type opaque\n",
            "@elsewhere = extern_weak global %unknown",
            "@this = weak_odr hidden global %outer { %\"in ner\" <{ i8 -1, ptr getelementptr (%outer, ptr @this, i32 0, i32 1) }>",
            "i32 trunc (i64 sub (i64 ptrtoint (ptr @elsewhere to i64), i64 ptrtoint (ptr @this to i64)) to i32) }",
            "section \".mine\", comdat($group)",
            "@field = internal alias i8, ",
            "@count = thread_local(initialexec) alias i32, ptr @counter",
        ],
    );
    Ok(())
}

fn numbers() -> Result<Module> {
    let mut b = Builder::new();
    let floats = [Type::HALF, Type::BFLOAT, Type::X86_FP80, Type::FP128, Type::PPC_FP128];
    let mut members = Vec::from(floats.map(|ty| Value::float(ty, 0.1)));
    members.extend([Value::float_from_bits(Type::FLOAT, 0x7fa0_0000), Value::undef(Type::I8)]);
    members.extend([b.wide_int(Type::int(256), &[1, 0, 1])?, b.wide_int(Type::I128, &[u64::MAX; 2])?]);
    let ty = b.struct_type(&Vec::from_iter(members.iter().map(|member| member.ty())))?;
    let all = b.aggregate(ty, &members)?;
    b.variable("numbers", &Variable::new(all, Linkage::External))?;
    b.finish()
}

#[test]
fn constants_of_every_width_are_exact() -> Result {
    assert_has(
        &numbers()?,
        &[
            "half 0xH2E66, bfloat 0xR3DCD, x86_fp80 0xK3FFBCCCCCCCCCCCCD000, fp128 0xLA0000000000000003FFB999999999999",
            "ppc_fp128 0xM3FB999999999999A0000000000000000, float 0x7FF4000000000000, i8 undef",
            "i256 340282366920938463463374607431768211457, i128 -1",
        ],
    );
    Ok(())
}

fn keywords() -> Result<Module> {
    let mut s = site();
    let (b, one) = (&mut s.b, Value::float(Type::DOUBLE, 1.0));
    let flagged = [
        (b.icmp(IntPredicate::Ult, s.x, s.x)?, &[Flag::SameSign][..]),
        (b.binary(BinaryOp::FAdd, one, one)?, &[Flag::Nnan, Flag::Contract]),
        (b.gep(Type::I8, NULL, &[s.x])?, &[Flag::Nusw, Flag::Nuw]),
        (b.call(s.f, &[s.x])?, &[Flag::Tail]),
        (b.cmpxchg(NULL, s.x, s.x, Ordering::SeqCst, Ordering::SeqCst)?, &[Flag::Weak, Flag::Volatile]),
    ];
    for (inst, flags) in flagged {
        for &flag in flags {
            assert!(!b.walk().has_flag(inst, flag)?);
            b.add_flag(inst, flag)?;
            b.remove_flag(inst, flag)?;
            assert!(!b.walk().has_flag(inst, flag)?);
            b.add_flag(inst, flag)?;
            assert!(b.walk().has_flag(inst, flag)?);
        }
    }
    let load = b.load_with(Type::I32, NULL, Access::default().unordered())?;
    b.set_sync_scope(load, "singlethread")?;
    b.set_align(load, 64)?;
    let barrier = Assembly::new("# \"x\"\n", "~{memory}").align_stack().intel_dialect();
    b.call(Callee::assembly(barrier, &Signature::new(Type::VOID, &[])), &[])?;
    let next = b.block(s.f, "next")?;
    let address = b.block_address(next)?;
    b.indirect_br(address, &[next])?;
    b.switch_to(next)?;
    b.ret(s.x)?;
    s.b.finish()
}

#[test]
fn instructions_take_their_keywords() -> Result {
    assert_has(
        &keywords()?,
        &[
            "icmp samesign ult",
            "fadd nnan contract",
            "getelementptr nusw nuw",
            "tail call i32 @f",
            "cmpxchg weak volatile",
            "syncscope(\"singlethread\") unordered, align 64",
            "asm sideeffect alignstack inteldialect \"# \\22x\\22\\0A\", \"~{memory}\"()",
            "indirectbr ptr blockaddress(@f, %next), [label %next]",
        ],
    );
    Ok(())
}

#[test]
fn constants_cannot_nest_deeper_than_can_be_read_back() -> Result {
    let mut b = Builder::new();
    let deeper = |pointer, _| b.const_gep(Type::I8, pointer, &[BYTE]);
    assert_eq!((0..5000).try_fold(NULL, deeper).unwrap_err().rule(), "out-of-range");
    Ok(())
}
