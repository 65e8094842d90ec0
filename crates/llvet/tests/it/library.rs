//! The `llvet` crate, as its users see it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use llvet::{
    Access, BinaryOp, Builder, Callee, CastOp, Convention, Datum, Diagnostic, Flag, FloatPredicate, Halt, Linkage,
    Module, Outcome, Pointer, RmwOp, Runner, Signature, Type, Value, Variable,
};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

fn int(number: i128) -> Value {
    Value::int(Type::I32, number)
}

fn start(b: &mut Builder, name: &str, signature: &Signature) -> Result<llvet::Function> {
    let function = b.function(name, signature, Linkage::External)?;
    let entry = b.block(function, "entry")?;
    b.switch_to(entry).map(|()| function)
}

fn undefined(outcome: Outcome) -> Diagnostic {
    let Outcome::Undefined(fault) = outcome else { panic!("{outcome:?} is not undefined behaviour") };
    fault
}

/// A module that uses each kind of instruction, and prints [`SAMPLER_OUTPUT`].
fn sampler() -> Result<Module> {
    let mut b = Builder::new();
    let printf = b.function("printf", &Signature::new(Type::I32, &[Type::PTR]).variadic(), Linkage::External)?;
    let unary = Signature::new(Type::I32, &[Type::I32]).convention(Convention::Tail);
    let negate = start(&mut b, "negate it", &unary)?;
    let negated = b.binary(BinaryOp::Sub, int(0), b.params(negate)?[0])?;
    b.add_flag(negated, Flag::Nsw)?;
    b.set_name(negated, "entry")?;
    b.ret(negated)?;
    let forward = start(&mut b, "forward", &Signature::new(Type::I32, &[]).convention(Convention::Tail))?;
    b.tail_call(Callee::indirect(negate.address(), &unary), &[int(1)])?;

    let main = start(&mut b, "main", &Signature::new(Type::I32, &[]))?;
    let mut shown = vec![b.string("%d %d %d %d %d %d %d %d\n"), b.call(forward, &[])?];
    let half = b.fneg(Value::float(Type::FLOAT, 2.5))?;
    let is_less = b.fcmp(FloatPredicate::Olt, half, Value::zero(Type::FLOAT))?;
    let truncated = b.cast(CastOp::FpToSi, half, Type::I32)?;
    let chosen = b.select(is_less, truncated, Value::poison(Type::I32))?;
    shown.push(b.freeze(chosen)?);

    let (lanes, pair) = (b.vector_type(Type::I32, 2)?, b.struct_type(&[Type::I8, Type::I32])?);
    let vector = b.aggregate(lanes, &[int(3), int(4)])?;
    let changed = b.insert_element(vector, int(5), int(0))?;
    let shuffled = b.shuffle_vector(vector, changed, &[1, 0, 2])?;
    shown.push(b.extract_element(shuffled, int(2))?);
    let filled = b.insert_value(Value::zero(pair), int(6), 1)?;
    let slots = b.alloca(pair, int(2))?;
    let second = b.gep(pair, slots, &[int(1)])?;
    b.store(filled, second)?;
    let field = b.gep(pair, slots, &[int(1), int(1)])?;
    b.add_flag(field, Flag::Inbounds)?;
    shown.extend([b.load_with(Type::I32, field, Access::default().align(1).volatile())?, int(b.size_of(pair)?.into())]);

    let counter = b.variable("counter", &Variable::new(int(0), Linkage::Internal).align(16))?;
    b.store_with(int(10), counter, Access::default().atomic(Ordering::Release))?;
    shown.push(b.atomic_rmw(RmwOp::Add, counter, int(1), Ordering::SeqCst)?);
    b.fence(Ordering::Acquire)?;
    let exchange = b.cmpxchg(counter, int(11), int(12), Ordering::AcqRel, Ordering::Relaxed)?;
    shown.extend([b.extract_value(exchange, 0)?, b.load(Type::I32, counter)?]);

    let (wrong, right) = (b.block(main, "next")?, b.block(main, "next")?);
    b.switch(truncated, wrong, &[(int(-2), right)])?;
    b.switch_to(wrong)?;
    b.unreachable()?;
    b.switch_to(right)?;
    b.call(printf, &shown)?;
    b.ret(int(0))?;
    b.finish()
}

const SAMPLER_OUTPUT: &[u8] = b"-1 -2 5 6 8 10 11 12\n";

#[test]
fn what_is_built_runs_and_so_does_its_text() -> Result {
    let built = sampler()?;
    for module in [&built, &Module::parse(&built.to_string())?] {
        let run = Runner::new().run(module)?;
        assert_eq!((run.outcome, &run.stdout[..]), (Outcome::Exit(0), SAMPLER_OUTPUT));
    }
    Ok(())
}

#[test]
#[ignore = "needs lli 22"]
fn llvm_runs_what_is_built() -> Result {
    let scratch = crate::command::Scratch::with(&[("sampler.ll", &sampler()?.to_string())]);
    let output = std::process::Command::new("lli-22").arg(scratch.path("sampler.ll")).output().unwrap();
    assert_eq!(output.stdout, SAMPLER_OUTPUT, "{output:?}");
    Ok(())
}

#[test]
fn a_front_end_s_own_allocator_gets_its_statepoints_checked() -> Result {
    let run = |relocates: bool| {
        let mut b = Builder::new();
        let new = b.function("new", &Signature::new(Type::GC_PTR, &[]), Linkage::External)?;
        let main = start(&mut b, "main", &Signature::new(Type::I64, &[]))?;
        b.set_gc(main, "statepoint-example")?;
        let (first, _) = b.statepoint(new, &[], &[])?;
        b.store(Value::int(Type::I64, 9), first)?;
        let (_, live) = b.statepoint(new, &[], &[first, int(1), first])?;
        assert!(live[0] != first && live[1] == int(1) && live[2] == live[0]);
        b.set_location(40, 2);
        let contents = b.load(Type::I64, if relocates { live[0] } else { first })?;
        b.ret(contents)?;
        Runner::new().function("new", |call| call.allocate_collected(8).map(Datum::Pointer)).run(&b.finish()?)
    };
    assert_eq!(run(true)?.outcome, Outcome::Exit(9));
    let fault = undefined(run(false)?.outcome);
    assert_eq!(
        (fault.rule(), fault.line(), fault.column(), fault.function()),
        ("stale-pointer", Some(40), Some(2), Some("main"))
    );
    Ok(())
}

const CALLS_HOST: &str = "declare i32 @host(ptr, float, i1, i8)
    define i32 @inner(ptr %p) {
      %r = call i32 @host(ptr %p, float 1.5, i1 true, i8 poison)
      ret i32 %r
    }
    define i32 @main() {
      %p = alloca ptr
      %r = call i32 @inner(ptr %p)
      ret i32 %r
    }";

fn with_host(body: impl FnMut(&mut llvet::HostCall<'_>) -> std::result::Result<Datum, Halt> + 'static) -> Outcome {
    Runner::new().function("host", body).run(&Module::parse(CALLS_HOST).unwrap()).unwrap().outcome
}

#[test]
fn a_host_function_uses_arguments_and_memory() {
    let outcome = with_host(|call| {
        assert_eq!((call.argument_count(), call.float(1)?, call.int(2)?), (4, 1.5, 1));
        let (slot, block) = (call.pointer(0)?, call.allocate(3)?);
        call.write(block, b"ab\0")?;
        call.write_pointer(slot, block.offset(1))?;
        let again = call.read_pointer(slot)?;
        Ok(Datum::Int(call.read_string(again)?[0].into()))
    });
    assert_eq!(outcome, Outcome::Exit(b'b'.into()));
    assert_eq!(with_host(|_| Err(Halt::exit(3))), Outcome::Exit(3));
    assert!(matches!(with_host(|_| Err(Halt::abort("enough"))), Outcome::Abort(why) if why.message() == "enough"));
}

#[test]
fn a_host_function_s_faults_are_blamed_on_its_call_even_if_it_ignores_them() {
    let fault = undefined(with_host(|call| {
        let slot = call.pointer(0)?;
        assert!(call.write(slot.offset(8), b"x").is_err() && call.write(slot, b"x").is_err());
        Ok(Datum::Int(0))
    }));
    assert_eq!((fault.rule(), fault.line(), fault.function()), ("out-of-bounds", Some(3), Some("inner")));
    let related: Vec<_> = fault.related().iter().map(|it| (it.rule(), it.line())).collect();
    assert_eq!(related, [("note", Some(7)), ("caller", Some(8))]);

    assert_eq!(undefined(with_host(|call| call.int(0).map(Datum::Int))).rule(), "call-signature");
    assert_eq!(undefined(with_host(|call| call.int(4).map(Datum::Int))).rule(), "call-signature");
    assert_eq!(undefined(with_host(|call| call.int(3).map(Datum::Int))).rule(), "library-input");
    assert_eq!(undefined(with_host(|_| Ok(Datum::Float(0.0)))).rule(), "call-signature");
}

#[test]
fn a_pointer_gives_no_access_in_another_run() {
    let kept = Rc::new(Cell::new(Pointer::from_address(0)));
    let keeper = kept.clone();
    with_host(move |call| call.pointer(0).map(|pointer| keeper.set(pointer)).map(|()| Datum::Int(0)));
    let fault = undefined(with_host(move |call| call.write(kept.get(), b"x").map(|()| Datum::Int(0))));
    assert_eq!(fault.rule(), "no-provenance");
}

#[test]
fn a_host_function_replaces_the_library_s() -> Result {
    let module = Module::parse("declare i32 @getchar()\ndefine i32 @main() { %c = call i32 @getchar() ret i32 %c }")?;
    assert_eq!(Runner::new().stdin("A").run(&module)?.outcome, Outcome::Exit(65));
    assert_eq!(Runner::new().function("getchar", |_| Ok(Datum::Int(-1))).run(&module)?.outcome, Outcome::Exit(-1));
    Ok(())
}

#[test]
fn a_module_that_cannot_run_is_an_error() -> Result {
    let module = Module::parse("define double @f(i8 %n) { %x = sitofp i8 %n to double ret double %x }")?;
    assert_eq!(Runner::new().entry("f", &[Datum::Int(255)]).run(&module)?.result, Some(Datum::Float(-1.0)));
    for runner in [Runner::new(), Runner::new().entry("f", &[]), Runner::new().entry("f", &[Datum::Float(1.0)])] {
        assert_eq!(runner.run(&module).unwrap_err().rule(), "invalid");
    }
    let invalid = Module::parse("define i32 @main() {\n %x = add i32 %x, 1\n ret i32 %x }")?;
    assert_eq!(Runner::new().run(&invalid).unwrap_err().line(), Some(2));
    assert_eq!(Module::parse("\ndefine").unwrap_err().line(), Some(2));
    Ok(())
}

#[test]
fn limits_end_a_run_and_deep_nesting_needs_no_large_stack() -> Result {
    let spin = Module::parse("define void @main() { br label %l\n l: br label %l }")?;
    assert!(matches!(Runner::new().max_steps(100).run(&spin)?.outcome, Outcome::Limit(_)));
    let hoard = Module::parse("define void @main() { %a = alloca [100000 x i8] ret void }")?;
    assert!(matches!(Runner::new().max_memory(4096).run(&hoard)?.outcome, Outcome::Limit(_)));
    let deep = format!("@g = external global {}i8{}\n", "[1 x ".repeat(4000), "]".repeat(4000));
    let module = Module::parse(&deep)?;
    assert!(module.verify().is_ok() && module.to_string().contains(&deep));
    Ok(())
}
