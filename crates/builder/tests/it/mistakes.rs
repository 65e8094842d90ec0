//! Each mistake that the builder refuses.

use std::sync::atomic::Ordering;

use llvet_builder::{
    Assembly, Attribute, BinaryOp, Builder, Callee, CastOp, Clause, Convention, Flag, Item, Linkage, Node, Property,
    Signature, Slot, Type, Value, Variable,
};

use crate::{Result, Site, site};

const WIDE: Value = Value::int(Type::I64, 1);
const NULL: Value = Value::zero(Type::PTR);

type Mistake = (fn(&mut Site) -> Result, &'static str);

const MISTAKES: &[Mistake] = &[
    (
        |s| s.b.binary(BinaryOp::FAdd, s.x, s.x).map(drop),
        "the first operand of `fadd` is i32, not a float [wrong-type]",
    ),
    (|s| s.b.cast(CastOp::ZExt, WIDE, Type::I32).map(drop), "`zext` cannot convert i64 to i32 [wrong-type]"),
    (|s| s.b.select(s.x, s.x, s.x).map(drop), "the condition of `select` is i32, not i1 [wrong-type]"),
    (|s| s.b.load(Type::I8, s.x).map(drop), "the address is i32, not a pointer [wrong-type]"),
    (|s| s.b.load(Type::VOID, NULL).map(drop), "no value has the type void [wrong-type]"),
    (|s| s.b.gep(Type::I32, NULL, &[s.x, s.x]).map(drop), "index 2 picks no member of i32 [wrong-type]"),
    (|s| s.b.extract_value(s.x, 0).map(drop), "i32 has no member 0 [wrong-type]"),
    (|s| s.b.ret(WIDE), "the value of `ret` is i64, not i32 [wrong-type]"),
    (|s| s.b.ret(None), "the value of `ret` is void, not i32 [wrong-type]"),
    (|s| s.b.ret(Value::float(Type::I32, 1.0)), "a float cannot be i32 [wrong-type]"),
    (|s| s.b.call(s.f, &[WIDE]).map(drop), "argument 1 of @f is i64, not i32 [wrong-type]"),
    (|s| s.b.call(s.f, &[]).map(drop), "@f takes 1 argument, not 0 [wrong-count]"),
    (|s| s.b.ret(Value::int(Type::I32, 1 << 32)), "4294967296 does not fit in i32 [out-of-range]"),
    (|s| s.b.alloca(Type::int(0), None).map(drop), "an integer has 1 to 8388608 bits, not 0 [out-of-range]"),
    (|s| s.b.set_align(s.f, 3), "the alignment 3 is not a power of two up to 2^32 [out-of-range]"),
    (|s| s.b.br(s.entry), "nothing may branch to a function's entry block [not-applicable]"),
    (|s| s.b.add_incoming(s.x, s.x, s.entry), "only a `phi` has incoming values [not-applicable]"),
    (|s| s.b.add_flag(s.x, Flag::Nsw), "only the result of an instruction takes flags [not-applicable]"),
    (|s| s.b.fence(Ordering::Relaxed), "a fence cannot be Relaxed [not-applicable]"),
    (|s| s.b.statepoint(s.f, &[s.x], &[]).map(drop), "a statepoint's function needs `set_gc` [not-applicable]"),
    (|s| s.b.block(s.f, "").map(drop), "a name cannot be empty or hold a zero byte [bad-name]"),
    (|s| s.b.variable("f", &Variable::external(Type::I8)).map(drop), "the module already has a global @f [bad-name]"),
    (
        |s| s.b.variable("v", &Variable::new(s.x, Linkage::Private)).map(drop),
        "a constant is needed, not a parameter or a result [not-constant]",
    ),
    (|s| s.b.ret(site().x), "the value comes from another builder [foreign-handle]"),
    (|s| s.b.switch_to(site().entry), "the block comes from another builder [foreign-handle]"),
    (|s| s.b.call(site().f, &[s.x]).map(drop), "the function comes from another builder [foreign-handle]"),
    (
        |s| s.b.alloca(site().b.struct_type(&[])?, None).map(drop),
        "the type comes from another builder [foreign-handle]",
    ),
    (
        |s| {
            let g = s.declare(&Signature::new(Type::VOID, &[Type::I32]));
            s.b.ret(s.b.params(g)?[0])
        },
        "the value belongs to @g [foreign-handle]",
    ),
    (
        |s| {
            let g = s.declare(&Signature::new(Type::I32, &[]).convention(Convention::Tail));
            s.b.tail_call(g, &[])
        },
        "a tail call needs its caller's convention [wrong-type]",
    ),
    (|s| s.b.add_attribute(s.f, Slot::Param(0), "nonnull"), "`nonnull` does not apply to `i32` [bad-attribute]"),
    (|s| s.b.add_attribute(s.f, Slot::Result, "nounwind"), "`nounwind` does not apply to a result [bad-attribute]"),
    (|s| s.b.add_attribute(s.f, Slot::Param(1), "noundef"), "there is no Param(1) to have attributes [out-of-range]"),
    (|s| s.b.add_attribute(s.f, Slot::Result, "sext"), "`sext` is not an attribute [bad-attribute]"),
    (|s| s.b.add_attribute(s.f, Slot::Result, "inreg) ;"), "`inreg) ;` is not an attribute [bad-attribute]"),
    (
        |s| s.b.add_attribute(s.f, Slot::Result, "inreg noundef"),
        "`inreg noundef` is not an attribute; give one at a time [bad-attribute]",
    ),
    (
        |s| s.b.add_attribute(s.f, Slot::Result, "byval(i8)"),
        "`byval` takes a type, so make it with `Attribute::typed` [bad-attribute]",
    ),
    (
        |s| s.b.add_attribute(s.f, Slot::Result, Attribute::typed("inreg", Type::I8)),
        "`inreg` takes no type [bad-attribute]",
    ),
    (
        |s| {
            let both =
                Signature::new(Type::I8, &[]).attribute(Slot::Result, "signext").attribute(Slot::Result, "zeroext");
            s.b.call(Callee::indirect(NULL, &both), &[]).map(drop)
        },
        "`zeroext` and `signext` contradict each other [bad-attribute]",
    ),
    (
        |s| s.b.add_attribute(s.x, Slot::Result, "inreg"),
        "the value is neither an instruction nor a global [not-applicable]",
    ),
    (
        |s| {
            let g = s.b.function(
                "llvm.read_register.i64",
                &Signature::new(Type::I64, &[Type::METADATA]),
                Linkage::External,
            )?;
            s.b.add_attribute(g, Slot::Param(0), "inreg")
        },
        "metadata takes no attributes [bad-attribute]",
    ),
    (|s| s.b.node(&Node::new("DIThing")).map(drop), "`DIThing` is no kind of node [bad-metadata]"),
    (
        |s| s.b.node(&Node::new("DIBasicType").field("colour", 1)).map(drop),
        "'!DIBasicType' has no field 'colour' [bad-metadata]",
    ),
    (
        |s| s.b.node(&Node::new("DIBasicType").field("size", Item::words("1, align: 2"))).map(drop),
        "\"1, align: 2\" is not a bare word [bad-metadata]",
    ),
    (
        |s| s.b.node(&Node::tuple([1])).map(drop),
        "only a field can be a bare number or word; use a constant such as `Value::int` [bad-metadata]",
    ),
    (|s| s.b.node(&Node::tuple([s.x])).map(drop), "a constant is needed, not a parameter or a result [not-constant]"),
    (
        |s| s.b.attach(s.f, "note", site().b.node(&Node::tuple(["x"]))?),
        "the metadata comes from another builder [foreign-handle]",
    ),
    (|s| s.b.lexical_block().map(drop), "the function has no `subprogram` [not-applicable]"),
    (
        |s| s.b.landing_pad(&[Clause::Cleanup]).map(drop),
        "a function with `landingpad` needs `set_personality` [not-applicable]",
    ),
    (|s| s.b.named_struct("t").and_then(|ty| s.b.load(ty, NULL)).map(drop), "%t has no size [wrong-type]"),
    (
        |s| {
            let named = s.b.named_struct("t")?;
            let body = s.b.struct_type(&[named])?;
            s.b.define_struct(named, body)
        },
        "{ %t } has no size [wrong-type]",
    ),
    (|s| s.b.struct_type(&[Type::TOKEN]).map(drop), "no struct or array can hold token [wrong-type]"),
    (|s| s.b.add_property(s.f, Property::Constant), "@f cannot be Constant [not-applicable]"),
    (|s| s.b.set_initializer(s.f.address(), WIDE), "@f is not a variable [not-applicable]"),
    (|s| s.b.wide_int(Type::int(65), &[0, 2]).map(drop), "66 bits do not fit in i65 [out-of-range]"),
    (
        |s| s.b.freeze(Value::float_from_bits(Type::HALF, 1 << 16)).map(drop),
        "0x10000 has more bits than half [out-of-range]",
    ),
    (|s| s.b.const_binary(BinaryOp::Mul, WIDE, WIDE).map(drop), "LLVM has no constant `mul` [not-applicable]"),
    (|s| s.b.block_address(s.entry).map(drop), "a function's entry block has no address [not-applicable]"),
    (
        |s| s.b.call(Callee::assembly(Assembly::new("", "r"), &Signature::new(Type::VOID, &[])), &[]).map(drop),
        "the constraints take 1 arguments, not 0 [wrong-count]",
    ),
    (|s| s.b.replace_uses(s.x, WIDE), "the replacement is i64, not i32 [wrong-type]"),
    (|s| s.b.replace_uses(s.f, site().f), "the constant comes from another builder [foreign-handle]"),
    // The verifier allows the rest, but LLVM 22 could not read the text.
    (|s| s.b.variable("v", &Variable::new(WIDE, Linkage::ExternWeak)).map(drop), INITIALIZED_WEAK),
    (
        |s| {
            let variable = s.b.variable("v", &Variable::new(WIDE, Linkage::Weak))?;
            s.b.set_linkage(variable, Linkage::ExternWeak)
        },
        INITIALIZED_WEAK,
    ),
    (
        |s| {
            let variable = s.b.variable("v", &Variable::external(Type::I64))?;
            s.b.set_linkage(variable, Linkage::ExternWeak)?;
            s.b.set_initializer(variable, WIDE)
        },
        INITIALIZED_WEAK,
    ),
    (|s| s.b.named_struct("o").and_then(|ty| s.b.freeze(Value::poison(ty))).map(drop), OPAQUE_VALUE),
    (|s| s.b.named_struct("o").and_then(|ty| s.b.phi(s.entry, ty)).map(drop), OPAQUE_VALUE),
    (|s| s.b.named_struct("o").and_then(|ty| s.b.va_arg(NULL, ty)).map(drop), OPAQUE_VALUE),
    (
        |s| {
            let signature = Signature::new(Type::VOID, &[s.b.named_struct("o")?]);
            s.b.function("g", &signature, Linkage::External).map(drop)
        },
        OPAQUE_VALUE,
    ),
    (|s| s.b.node(&Node::tuple([Value::zero(Type::TOKEN)])).map(drop), "metadata cannot hold a token [bad-metadata]"),
    (
        |s| s.b.rename(s.f, "llvm.dbg.value"),
        "use `debug_declare` or `debug_value` in place of @llvm.dbg.value [bad-name]",
    ),
    (|s| s.b.add_attribute(s.f, Slot::Function, "noipa"), "`noipa` is newer than LLVM 22 [bad-attribute]"),
    (
        |s| s.b.add_attribute(s.f, Slot::Function, "sanitize_concurrency"),
        "`sanitize_concurrency` is newer than LLVM 22 [bad-attribute]",
    ),
    (
        |s| {
            s.b.node(&Node::new("DIBasicType"))
                .and_then(|_| s.b.node(&Node::new("DIBasicType").field("line", 1)))
                .map(drop)
        },
        "this `!DIBasicType` needs a newer LLVM than 22 [bad-metadata]",
    ),
    (
        |s| s.b.debug_file("a.c", "").and_then(|file| s.b.compile_unit(file, "DW_LANG_C23", "cc")).map(drop),
        "this `!DICompileUnit` needs a newer LLVM than 22 [bad-metadata]",
    ),
];

const INITIALIZED_WEAK: &str = "a variable with an initialiser cannot be `extern_weak` [not-applicable]";
const OPAQUE_VALUE: &str = "no value has the type %o until `define_struct` [wrong-type]";

#[test]
fn a_mistake_is_named_and_emits_nothing() -> Result {
    for (mistake, message) in MISTAKES {
        let mut s = site();
        assert_eq!(mistake(&mut s).unwrap_err().to_string(), format!("in @f: {message}"));
        s.b.ret(s.x)?;
        assert!(s.b.finish()?.to_string().contains("entry:\n  ret i32 %0\n}"), "{message}");
    }
    Ok(())
}

#[test]
fn nothing_follows_a_terminator_but_a_phi_may_still_be_added() -> Result {
    let mut s = site();
    let next = s.b.block(s.f, "next")?;
    s.b.br(next)?;
    s.b.set_location(3, 9);
    assert_eq!(
        s.b.ret(s.x).unwrap_err().to_string(),
        "3:9: in @f: block %entry already ends in `br` [after-terminator]"
    );
    s.b.switch_to(next)?;
    s.b.ret(s.x)?;
    let phi = s.b.phi(next, Type::I32)?;
    assert_eq!(s.b.add_incoming(phi, WIDE, s.entry).unwrap_err().rule(), "wrong-type");
    s.b.add_incoming(phi, s.x, s.entry)?;
    assert!(s.b.finish()?.to_string().contains("phi i32 [ %0, %entry ]\n  ret"));
    assert_eq!(Builder::new().unreachable().unwrap_err().rule(), "no-block");
    Ok(())
}

#[test]
fn finishing_names_every_unfinished_block() -> Result {
    let mut s = site();
    s.b.block(s.f, "forgotten")?;
    let error = s.b.finish().unwrap_err();
    assert_eq!(error.to_string(), "in @f: block %entry has no terminator [unfinished-block]");
    assert_eq!(error.related()[0].message(), "block %forgotten has no terminator");
    Ok(())
}

#[test]
fn finishing_verifies_and_blames_the_front_end_s_line() -> Result {
    let mut s = site();
    let next = s.b.block(s.f, "next")?;
    s.b.br(next)?;
    s.b.switch_to(next)?;
    s.b.set_location(7, 0);
    let without_edges = s.b.phi(next, Type::I32)?;
    s.b.ret(without_edges)?;
    let error = s.b.finish().unwrap_err();
    assert_eq!((error.line(), error.function()), (Some(7), Some("f")), "{error:?}");

    let mut b = Builder::new();
    b.function("bodiless", &Signature::new(Type::VOID, &[]), Linkage::Internal)?;
    assert!(b.finish().is_err());
    Ok(())
}
