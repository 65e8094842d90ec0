//! Each mistake that the builder refuses. What it accepts is run by the tests of the `llvet` crate.

use std::sync::atomic::Ordering;

use llvet_builder::{
    BinaryOp, Block, Builder, CastOp, Convention, Diagnostic, Flag, Function, Linkage, Signature, Type, Value, Variable,
};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// A builder in the entry block of `i32 @f(i32 %x)`.
struct Site {
    b: Builder,
    f: Function,
    entry: Block,
    x: Value,
}

fn site() -> Site {
    let mut b = Builder::new();
    let f = b.function("f", &Signature::new(Type::I32, &[Type::I32]), Linkage::External).unwrap();
    let (entry, x) = (b.block(f, "entry").unwrap(), b.params(f).unwrap()[0]);
    b.switch_to(entry).unwrap();
    Site { b, f, entry, x }
}

impl Site {
    fn declare(&mut self, signature: &Signature) -> Function {
        self.b.function("g", signature, Linkage::External).unwrap()
    }
}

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
];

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
