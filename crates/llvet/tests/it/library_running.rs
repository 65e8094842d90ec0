//! What a `Runner` can be told, and the values that go in and out.

use std::fs::{self, File};
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use llvet::{Category, Data, Datum, Diagnostic, Engine, Event, Module, Outcome, Pointer, Run, Runner, Settings};

use crate::command::Scratch;
use crate::fakes::main_of;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Runs `@f` on both engines, which must agree.
fn call(text: &str, arguments: &[Data]) -> Result<Run> {
    let module = Module::parse(text)?;
    let on = |engine| Runner::new().settings(&Settings::new().engine(engine)).call("f", arguments).run(&module);
    let (fast, reference) = (on(Engine::Fast)?, on(Engine::Reference)?);
    assert_eq!((&fast.outcome, format!("{:?}", fast.value)), (&reference.outcome, format!("{:?}", reference.value)));
    Ok(fast)
}

/// What comes back of `data`, after a way through memory.
fn round_trip(ty: &str, data: &Data) -> Result<Option<Data>> {
    let body = format!("%p = alloca {ty}\nstore {ty} %x, ptr %p\n%y = load {ty}, ptr %p\nret {ty} %y");
    Ok(call(&format!("define {ty} @f({ty} %x) {{\n{body}\n}}"), std::slice::from_ref(data))?.value)
}

fn list<const N: usize>(parts: [Data; N]) -> Data {
    Data::List(parts.into())
}

#[test]
fn each_kind_of_value_is_the_ir_constant_of_that_meaning_and_goes_in_as_it_comes_out() -> Result {
    let cases = [
        ("i1", "true", Data::Int(1)),
        ("i7", "-3", Data::Int(-3)),
        ("i128", "-170141183460469231731687303715884105728", Data::Int(i128::MIN)),
        ("i130", "-2", Data::WideInt(vec![u64::MAX - 1, u64::MAX, 3])),
        ("float", "1.5", Data::Float(1.5)),
        ("double", "-2.25", Data::Double(-2.25)),
        ("half", "0xH3C00", Data::FloatBits(0x3c00)),
        ("bfloat", "0xR3F80", Data::FloatBits(0x3f80)),
        ("x86_fp80", "0xK3FFF8000000000000000", Data::FloatBits(0x3fff_8000_0000_0000_0000)),
        ("fp128", "0xL00000000000000003FFF000000000000", Data::FloatBits(0x3fff << 112)),
        ("ptr", "null", Data::Pointer(Pointer::from_address(0))),
        ("i32", "poison", Data::Poison),
        ("i200", "undef", Data::Undef),
        ("{}", "zeroinitializer", list([])),
        ("<2 x i8>", "<i8 poison, i8 -1>", list([Data::Poison, Data::Int(-1)])),
        ("<vscale x 2 x i8>", "splat (i8 4)", list([Data::Int(4), Data::Int(4)])),
        (
            "{ i8, [2 x <{ float }>] }",
            "{ i8 undef, [2 x <{ float }>] [<{ float }> zeroinitializer, <{ float }> poison] }",
            list([Data::Undef, list([list([Data::Float(0.0)]), list([Data::Poison])])]),
        ),
    ];
    for (ty, constant, data) in cases {
        let run = call(&format!("define {ty} @f() {{ ret {ty} {constant} }}"), &[])?;
        assert_eq!(run.value.as_ref(), Some(&data), "{ty}");
        assert_eq!(run.result.is_none(), matches!(data, Data::Poison | Data::Undef), "{ty}");
        assert_eq!(round_trip(ty, &data)?, Some(data), "{ty}");
    }
    assert_eq!(call("define { i8 } @f() { ret { i8 } { i8 1 } }", &[])?.result, Some(Datum::Other));
    assert_eq!(call("define void @f() { ret void }", &[])?.value, Some(Data::Void));
    Ok(())
}

#[test]
fn no_bit_is_lost() -> Result {
    let signalling = 0x7f80_0001;
    let value = round_trip("float", &Data::Float(f32::from_bits(signalling)))?;
    assert!(matches!(value, Some(Data::Float(number)) if number.to_bits() == signalling));
    let partly = Data::PartlyUndef { bits: vec![0x0f], mask: vec![0xf0] };
    assert_eq!(
        call("define i8 @f(i8 %x) { %y = or i8 %x, 15 ret i8 %y }", &[Data::Undef])?.value.as_ref(),
        Some(&partly)
    );
    assert_eq!(round_trip("i8", &partly)?, Some(partly));
    let high_byte = Data::PartlyPoison { bits: vec![7], mask: vec![0xff00] };
    assert!(round_trip("i16", &high_byte).is_err());
    assert_eq!(round_trip("b16", &high_byte)?, Some(high_byte));
    assert_eq!(round_trip("i8", &Data::Int(255))?, Some(Data::Int(-1)));
    assert_eq!(round_trip("i129", &Data::Int(-1))?, Some(Data::WideInt(vec![u64::MAX, u64::MAX, 1])));
    Ok(())
}

#[test]
fn an_argument_that_does_not_fit_is_refused() {
    let cases = [
        ("i8", Data::Int(256)),
        ("i8", Data::Int(-129)),
        ("i65", Data::WideInt(vec![0, 2])),
        ("i65", Data::WideInt(vec![0])),
        ("float", Data::Double(1.0)),
        ("half", Data::FloatBits(1 << 16)),
        ("i8", Data::PartlyUndef { bits: vec![0], mask: vec![0] }),
        ("[2 x i8]", list([Data::Int(1)])),
        ("{ i8 }", Data::Int(1)),
        ("ptr", Data::Int(0)),
    ];
    for (ty, data) in cases {
        let error = round_trip(ty, &data).unwrap_err();
        assert_eq!(error.message(), format!("argument 1 of @f is no value of the type {ty}"), "{data:?}");
    }
}

#[test]
fn a_poison_argument_is_poison_to_the_checks() -> Result {
    let divides = call("define i8 @f(i8 %x) { %y = udiv i8 1, %x ret i8 %y }", &[Data::Poison])?.outcome;
    assert!(
        matches!(&divides, Outcome::Undefined(fault) if !fault.rendered().contains("never written")),
        "{divides:?}"
    );
    let promises = call("define void @f(i8 noundef %x) { ret void }", &[Data::Poison])?.outcome;
    assert!(matches!(&promises, Outcome::Undefined(fault) if fault.rule() == "noundef"), "{promises:?}");
    Ok(())
}

#[test]
fn deep_nesting_runs_on_a_small_stack() {
    let [global, value] = [4000, 250].map(|depth| format!("{}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)));
    let main = main_of(&format!("%v = load {value}, ptr @g\nret i32 3"));
    let text = format!("@g = global {global} zeroinitializer\n{main}");
    let work = move || Runner::new().run(&Module::parse(&text).unwrap()).unwrap().outcome;
    assert_eq!(
        std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap(),
        Outcome::Exit(3)
    );
}

#[test]
fn a_host_function_s_panic_reaches_the_caller() {
    let module = Module::parse(&format!("declare void @host()\n{}", main_of("call void @host()\nret i32 0"))).unwrap();
    let run = std::panic::catch_unwind(|| Runner::new().function("host", |_| panic!("mine")).run(&module));
    assert_eq!(run.unwrap_err().downcast_ref(), Some(&"mine"));
}

#[test]
fn going_past_undefined_behaviour_is_told_at_once_and_decides_the_verdict() -> Result {
    let module = Module::parse(&main_of("%p = alloca i8\n%v = load i8, ptr %p, !noundef !{}\nret i32 5"))?;
    let (sender, told) = mpsc::channel();
    let runner = Runner::new().keep_going(true).watch(move |event| {
        if let Event::Diagnostic(fault) = event {
            sender.send(fault.clone()).unwrap();
        }
        ControlFlow::Continue(())
    });
    let run = runner.run(&module)?;
    assert_eq!((&run.outcome, run.verdict(), run.status()), (&Outcome::Exit(5), "ub", 120));
    assert_eq!(told.try_iter().collect::<Vec<_>>(), run.passed_over);
    Ok(())
}

#[test]
fn a_timeout_ends_a_run_with_no_other_thread() -> Result {
    let spin = Module::parse(&main_of("br label %l\nl: br label %l"))?;
    let outcome = Runner::new().timeout(Duration::from_millis(20)).run(&spin)?.outcome;
    assert!(matches!(&outcome, Outcome::Limit(why) if why.message().contains("--timeout")), "{outcome:?}");
    Ok(())
}

#[test]
fn the_host_is_out_of_reach_until_it_is_granted() -> Result {
    let module = Module::parse(
        r#"@name = constant [5 x i8] c"FILE\00"
        declare ptr @getenv(ptr)
        declare i32 @open(ptr, i32, ...)
        declare i32 @puts(ptr)
        define i32 @main(i32 %argc, ptr %argv) {
          %path = call ptr @getenv(ptr @name)
          %own = load ptr, ptr %argv
          call i32 @puts(ptr %own)
          %mode = sub i32 %argc, 1
          %file = call i32 (ptr, i32, ...) @open(ptr %path, i32 %mode)
          ret i32 %file
        }"#,
    )?;
    let scratch = Scratch::with(&[("data", "x")]);
    let runner = || Runner::new().env("FILE", scratch.path("data").to_str().unwrap());
    let opens = |runner: Runner| runner.run(&module).map(|run| run.outcome == Outcome::Exit(3));
    assert!(!opens(runner())?);
    assert!(opens(runner().read_dir(scratch.path(""))?)? && !opens(runner().arg("w").read_dir(scratch.path(""))?)?);
    assert!(opens(runner().arg("w").dir(scratch.path(""))?)?);
    assert_eq!(runner().dir(scratch.path("data")).unwrap_err().category(), Category::Usage);

    let run = runner().name("me").stdout(File::create(scratch.path("out")).unwrap()).run(&module)?;
    assert_eq!((run.stdout, fs::read(scratch.path("out")).unwrap()), (vec![], b"me\n".to_vec()));
    Ok(())
}
