//! The example front end, which uses the public API alone: under a `Runner`, and natively beside C.

#[path = "../../examples/pebble/abi.rs"]
mod abi;
#[path = "../../examples/pebble/compile.rs"]
mod compile;
#[path = "../../examples/pebble/syntax.rs"]
mod syntax;
#[path = "../../examples/pebble/types.rs"]
mod types;

use std::process::Command;

use llvet::{Builder, Diagnostic, Module, Outcome, Runner, Slot};

use self::compile::compile;
use self::syntax::Result;
use crate::command::Scratch;

const SHARES: &str = include_str!("../../examples/pebble/shares.pebble");

fn fault_of(module: &Module) -> Result<(Diagnostic, String)> {
    let run = Runner::new().run(module)?;
    let Outcome::Undefined(fault) = run.outcome else { panic!("{:?} is not undefined behaviour", run.outcome) };
    Ok((fault, String::from_utf8(run.stdout)?))
}

#[test]
fn a_program_throws_catches_and_is_blamed_at_its_own_line() -> Result {
    let built = compile("shares.pebble", SHARES)?;
    // Only the debug info survives printing.
    for module in [&built, &Module::parse(&built.to_string())?] {
        let (fault, output) = fault_of(module)?;
        assert_eq!((fault.rule(), &*output), ("division-by-zero", "75\n-2\n-1\n"));
        let stack: Vec<_> = fault.stack().iter().map(|it| it.source_position.as_ref().unwrap().to_string()).collect();
        assert_eq!(stack, ["shares.pebble:8:16", "shares.pebble:17:19"]);
        assert_eq!(fault.source_position().unwrap().to_string(), "shares.pebble:8:16");
    }
    Ok(())
}

#[test]
fn a_fault_in_linked_modules_names_the_right_file() -> Result {
    let main = compile("main.pebble", "extern fn f() -> i32;\nfn main() -> i32 { return f(); }")?;
    let other = compile("other.pebble", "fn f() -> i32 {\n\n}")?;
    let (fault, _) = fault_of(&Module::link([main, other])?)?;
    assert_eq!((fault.rule(), fault.file(), fault.line()), ("unreachable", Some("other.pebble"), Some(3)));
    assert_eq!(fault.stack()[1].place.as_ref().unwrap().to_string(), "main.pebble:2:27");
    Ok(())
}

#[test]
fn a_wrong_program_is_refused_at_its_line() {
    let error = |source| compile("wrong.pebble", source).unwrap_err().to_string();
    assert_eq!(error("fn f() -> i8 {\n  return"), "3:1: `<end>` should be a name or a number");
    assert_eq!(error("struct S { a: i8 }\nfn f() -> i8 { return S(1); }"), "2:23: `S` is S, not i8");
}

const STRUCTS: &str = "struct Tiny { a: i8, b: u16 }
    struct Pair { a: u8, b: i64 }
    struct Large { a: i64, b: Pair, c: i16 }\n";

/// Each small argument is cut from a larger number that is unknown until the program runs.
const CALLER: &str = "
    extern fn hidden(n: i64) -> i64;
    extern fn signed_sum(a: i8, b: i16) -> i32;
    extern fn unsigned_sum(a: u8, b: u16) -> i32;
    extern fn swap(tiny: Tiny, pair: Pair) -> Pair;
    extern fn grow(large: Large) -> Large;
    extern fn crowded(a: Pair, b: Pair, c: i8, late: Pair, last: i8) -> i64;
    extern fn call_back(n: i64) -> i64;
    fn check(large: Large, tiny: Tiny, n: i8) -> Tiny {
        if n < 0 { throw large.c + tiny.b; }
        return Tiny(n, large.b.b);
    }
    fn main() -> i32 {
        let n: i64 = hidden(1310719);
        print signed_sum(n, n - 1);
        print unsigned_sum(n, n - 1);
        let pair: Pair = swap(Tiny(-3, 60000), Pair(200, -5));
        print pair.a * 1000000 + pair.b;
        let large: Large = grow(Large(1, Pair(2, 3), -4));
        print large.a * 1000 + large.b.a * 100 + large.b.b * 10 + large.c;
        print crowded(Pair(1, 2), Pair(3, 4), 5, Pair(6, 7), 8);
        print call_back(9);
        try {
            try { print call_back(-1); } catch inner { throw inner + 1; }
        } catch outer { print outer; }
        return 0;
    }";

const OUTPUT: &str = "-3\n65789\n197059995\n2465\n12345678\n930\n45\n";

const C_LIBRARY: &str = "
    typedef struct { signed char a; unsigned short b; } Tiny;
    typedef struct { unsigned char a; long b; } Pair;
    typedef struct { long a; Pair b; short c; } Large;
    Tiny check(Large, Tiny, signed char);
    long hidden(long n) { return n; }
    int signed_sum(signed char a, short b) { return a + b; }
    int unsigned_sum(unsigned char a, unsigned short b) { return a + b; }
    Pair swap(Tiny tiny, Pair pair) { return (Pair){tiny.a + pair.a, tiny.b + pair.b}; }
    Large grow(Large it) { return (Large){2 * it.a, {2 * it.b.a, 2 * it.b.b}, 1 - it.c}; }
    long crowded(Pair a, Pair b, signed char c, Pair late, signed char last) {
        return ((((((a.a * 10 + a.b) * 10 + b.a) * 10 + b.b) * 10 + c) * 10 + late.a) * 10 + late.b) * 10 + last;
    }
    long call_back(long n) { Tiny it = check((Large){1, {2, 30}, 4}, (Tiny){5, 40}, n); return it.a * 100 + it.b; }";

const PEBBLE_LIBRARY: &str = "
    extern fn check(large: Large, tiny: Tiny, n: i8) -> Tiny;
    fn hidden(n: i64) -> i64 { return n; }
    fn signed_sum(a: i8, b: i16) -> i32 { return a + b; }
    fn unsigned_sum(a: u8, b: u16) -> i32 { return a + b; }
    fn swap(tiny: Tiny, pair: Pair) -> Pair { return Pair(tiny.a + pair.a, tiny.b + pair.b); }
    fn grow(it: Large) -> Large { return Large(2 * it.a, Pair(2 * it.b.a, 2 * it.b.b), 1 - it.c); }
    fn crowded(a: Pair, b: Pair, c: i8, late: Pair, last: i8) -> i64 {
        return ((((((a.a * 10 + a.b) * 10 + b.a) * 10 + b.b) * 10 + c) * 10 + late.a) * 10 + late.b) * 10 + last;
    }
    fn call_back(n: i64) -> i64 {
        let it: Tiny = check(Large(1, Pair(2, 30), 4), Tiny(5, 40), n);
        return it.a * 100 + it.b;
    }";

fn with_structs(name: &str, source: &str) -> Result<Module> {
    compile(name, &format!("{STRUCTS}{source}"))
}

#[test]
fn linked_and_edited_modules_pass_small_integers_and_structs() -> Result {
    let mut b = Builder::edit(with_structs("library.pebble", PEBBLE_LIBRARY)?)?;
    // What an edit leaves behind must not trouble linking or running.
    let spare = b.alias("spare", b.walk().function("hidden").unwrap(), llvet::Linkage::Internal)?;
    b.remove(&[spare])?;
    for function in b.walk().functions() {
        let mut dead = b.walk().blocks(function)?;
        dead.retain(|&block| b.walk().block_name(block).unwrap().is_some_and(|name| name == "dead"));
        b.remove_blocks(&dead)?;
    }
    let run = Runner::new().run(&Module::link([with_structs("caller.pebble", CALLER)?, b.finish()?])?)?;
    assert_eq!((run.outcome, &*String::from_utf8(run.stdout)?), (Outcome::Exit(0), OUTPUT));
    Ok(())
}

#[test]
fn a_small_struct_has_the_types_that_clang_gives_it() -> Result {
    let source = "struct Three { a: u8, b: u8, c: u8 }
        struct Gap { a: u8, b: i64 }
        struct Tail { a: i16, b: i32, c: i8 }
        struct Sparse { a: Three, b: u8, c: u8, d: u8, e: i16, f: Three }
        extern fn f(a: Three, b: Gap, c: Tail) -> Three;
        extern fn g(a: Sparse, b: Gap, c: Gap, on_stack: Three) -> Tail;";
    let text = compile("small.pebble", source)?.to_string();
    assert!(text.contains("i24 @f(i24, i8, i64, i64, i8)"), "{text}");
    assert!(text.contains("{ i64, i8 } @g(i64, i32, i8, i64, i8, i64, i24)"), "{text}");
    Ok(())
}

/// What `module` prints beside the C library. It must compile with no warning, so its debug info is kept.
fn native_output(module: &Module, level: &str) -> Result<String> {
    let scratch = Scratch::with(&[("caller.ll", &module.to_string()), ("library.c", C_LIBRARY)]);
    let mut clang = Command::new("clang-22");
    clang.current_dir(scratch.path("")).args([
        level,
        "-fexceptions",
        "caller.ll",
        "library.c",
        "-lstdc++",
        "-o",
        "program",
    ]);
    let compiled = clang.output()?;
    assert!(compiled.status.success() && compiled.stderr.is_empty(), "{}", compiled.stderr.escape_ascii());
    Ok(String::from_utf8(Command::new(scratch.path("program")).output()?.stdout)?)
}

#[test]
#[ignore = "needs clang 22 and libstdc++, on x86-64 Linux"]
fn native_code_passes_values_to_c_rightly_and_only_with_its_attributes() -> Result {
    let module = with_structs("caller.pebble", CALLER)?;
    assert_eq!([native_output(&module, "-O0")?, native_output(&module, "-O2")?], [OUTPUT; 2]);
    for (function, param, attribute) in
        [("signed_sum", 0, "signext"), ("unsigned_sum", 1, "zeroext"), ("grow", 1, "byval")]
    {
        let mut b = Builder::edit(module.clone())?;
        b.remove_attribute(b.walk().function(function).unwrap(), Slot::Param(param), attribute)?;
        assert_ne!(native_output(&b.finish()?, "-O2")?, OUTPUT, "{attribute} makes no difference");
    }
    Ok(())
}
