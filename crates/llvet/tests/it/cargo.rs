//! `cargo llvet`, and Cargo packages as inputs.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use llvet::{Loader, Outcome, Runner};

use crate::command::{Run, Scratch};

/// The folder of every package here, whose name no script may take for anything but text.
const FOLDER: &str = "a b'$c";

/// A package in [`FOLDER`], with these files.
fn package(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(&[]);
    for (name, text) in files {
        let path = scratch.path(FOLDER).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    scratch
}

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}")
}

/// `cargo llvet WORDS`, as Cargo finds it on PATH.
fn cargo_llvet(scratch: &Scratch, words: &str) -> Command {
    let installed = Path::new(env!("CARGO_BIN_EXE_cargo-llvet")).with_file_name("");
    let path = env::var_os("PATH").unwrap_or_default();
    let path: OsString = env::join_paths([installed].into_iter().chain(env::split_paths(&path))).unwrap();
    let mut command = Command::new("cargo");
    command.arg("llvet").args(words.split(' ')).current_dir(scratch.path(FOLDER)).env("PATH", path);
    command.env("CARGO_TERM_COLOR", "never").env_remove("CARGO_TARGET_DIR").env_remove("RUSTFLAGS");
    command
}

fn run(scratch: &Scratch, words: &str) -> Run {
    scratch.finish(&mut cargo_llvet(scratch, words))
}

/// Asserts the status, and that standard output has these texts in this order.
#[track_caller]
fn assert_prints(run: &Run, status: i32, texts: &[&str]) {
    assert_eq!(run.status, status, "{}\n{}", run.stdout, run.stderr);
    texts.iter().fold(run.stdout.as_str(), |rest, text| match rest.split_once(text) {
        Some((_, after)) => after,
        None => panic!("{text:?} is missing, or out of order, in:\n{}\n{}", run.stdout, run.stderr),
    });
}

const VERDICTS: &str = r#"
#[test] fn a_reads_freed() { println!("before the fault"); let raw = vec![1u8].as_ptr(); let _byte = unsafe { *raw }; }
#[test] fn b_aborts() { std::process::abort() }
#[test] fn c_calls_the_unknown() { extern "C" { fn nowhere(); } unsafe { nowhere() } }
#[test] fn d_panics() { assert_eq!(1 + 1, 3) }
#[test] #[should_panic(expected = "overflow")] fn e_should_panic() { let _sum = std::hint::black_box(255u8) + 1; }
#[test] #[should_panic] fn f_does_not_panic() {}
#[test] #[should_panic] fn g_has_a_fault_in_place_of_a_panic() { a_reads_freed() }
#[test] #[ignore = "slow"] fn h_is_ignored() {}
#[test] fn i_passes() { println!("one"); print!("two ok"); assert!(std::path::Path::new("Cargo.toml").exists()); }
"#;

#[test]
#[ignore = "needs cargo"]
fn each_test_gets_its_own_verdict() {
    let scratch = package(&[("Cargo.toml", &manifest("verdicts", "[workspace]")), ("src/lib.rs", VERDICTS)]);
    let all = scratch.finish(cargo_llvet(&scratch, "test --lib").env("LLVET_REPORTS", scratch.path("reports")));
    let expected = [
        "running 9 tests\ntest a_reads_freed ... FAILED\ntest b_aborts ... FAILED\ntest c_calls_the_unknown ... FAILED\n",
        "test d_panics ... FAILED\ntest e_should_panic ... ok\ntest f_does_not_panic ... FAILED\n",
        "test g_has_a_fault_in_place_of_a_panic ... FAILED\ntest h_is_ignored ... ignored, slow\ntest i_passes ... ok\n",
        "---- a_reads_freed stdout ----\nbefore the fault\nllvet: use-after-free",
        "right: 3",
        "did not panic as expected",
        "test result: FAILED. 2 passed; 6 failed; 1 ignored; 0 measured; 0 filtered out",
    ];
    assert_prints(&all, 120, &expected);
    assert!(!all.stdout.contains("two ok"));
    all.says(&["error[use-after-free]", "src/lib.rs:2", "nowhere", "llvet reported"]);
    assert_eq!(fs::read_dir(scratch.path("reports")).unwrap().count(), 1);

    let shown = run(&scratch, "test --lib pa -- --nocapture --skip panic");
    assert_prints(&shown, 0, &["running 1 test\ntest i_passes ... one\ntwo okok\n", "8 filtered out"]);
    assert!(!shown.stderr.contains("Compiling"), "{}", shown.stderr);
    assert_prints(&run(&scratch, "test --lib -- --ignored"), 0, &["running 1 test\ntest h_is_ignored ... ok\n"]);
    assert_prints(&run(&scratch, "test --lib -- --exact d_panics i_pass"), 101, &["0 passed; 1 failed"]);
    assert!(!scratch.path(FOLDER).join("target/debug").exists());
}

const UNJUDGED: &str = r#"
/// ```should_panic
/// let lock = std::sync::Mutex::new(());
/// let _guards = [lock.lock(), lock.lock()];
/// ```
pub fn documented() {}
extern "C" fn greet() { print!("no newline") }
#[used] #[link_section = ".init_array"] static GREETING: extern "C" fn() = greet;
#[test] fn exits() { std::process::exit(0) }
#[test] #[should_panic] fn exits_in_place_of_a_panic() { std::process::exit(0) }
"#;

#[test]
#[ignore = "needs cargo"]
fn neither_an_exit_nor_a_deadlock_is_taken_for_a_panic() {
    let scratch = package(&[("Cargo.toml", &manifest("unjudged", "[workspace]")), ("src/lib.rs", UNJUDGED)]);
    let exits = run(&scratch, "test --lib");
    assert_prints(&exits, 101, &["test exits ... ok\ntest exits_in_place_of_a_panic ... FAILED", "with status 0"]);
    exits.says(&["the test `exits` exited with status 0 before the harness had judged it"]);

    let deadlock = run(&scratch, "test --doc");
    assert_prints(&deadlock, 134, &["1 passed"]);
    deadlock.says(&["llvet reported 1 fault", "deadlock"]);
    let unstarted = scratch.finish(cargo_llvet(&scratch, "test --doc").env("LLVET_FLAGS", "--suppress missing.supp"));
    assert_ne!(unstarted.status, 0);
    unstarted.says(&["missing.supp"]);
}

const BUILD_SCRIPT: &str = r#"
use std::{env, process::Command};
fn main() {
    let out = env::var("OUT_DIR").unwrap();
    let compile = Command::new(env::var("CC").unwrap()).args(["-O2", "-c", "pick.c", "-o", &format!("{out}/pick.o")]).status();
    assert!(compile.unwrap().success());
    assert!(Command::new("ar").args(["crs", "libpick.a", "pick.o"]).current_dir(&out).status().unwrap().success());
    println!("cargo:rustc-link-search={out}\ncargo:rustc-link-lib=static=pick");
}"#;

const APPLICATION: &str = r#"
fn main() {
    let index = std::env::args().nth(1).unwrap().parse().unwrap();
    let cfgs = [cfg!(feature = "extra"), cfg!(from_config), cfg!(debug_assertions)];
    println!("{} {} {cfgs:?}", native::pick_from_c(index), macros::seven!());
}"#;

/// `native` is a dylib with C in it, and is also built to run natively, for the macro.
fn workspace() -> Scratch {
    let application = "default-run = \"app\"\n[features]\nextra = []\n\
        [dependencies]\nnative = { path = \"../native\" }\nmacros = { path = \"../macros\" }\n";
    let seven = "/// ```\n/// assert_eq!(macros::seven!(), 7);\n/// ```
        #[proc_macro] pub fn seven(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
        native::pick_from_c(2).to_string().parse().unwrap() }";
    let config = "[build]\nbuild-dir = \"between\"\nrustflags = [\"--cfg\", \"from_config\"]\n\
        [target.'cfg(all())']\nrunner = \"false\"\n";
    package(&[
        (
            "Cargo.toml",
            "[workspace]\nresolver = \"2\"\nmembers = [\"app\"]\n[profile.release]\nlto = true\nstrip = true\n",
        ),
        (".cargo/config.toml", config),
        ("app/Cargo.toml", &manifest("app", application)),
        ("app/src/main.rs", APPLICATION),
        ("app/src/bin/other.rs", "fn main() {}"),
        (
            "macros/Cargo.toml",
            &manifest("macros", "[lib]\nproc-macro = true\n[dependencies]\nnative.path = \"../native\""),
        ),
        ("macros/src/lib.rs", seven),
        ("native/Cargo.toml", &manifest("native", "[lib]\ncrate-type = [\"rlib\", \"cdylib\"]")),
        ("native/build.rs", BUILD_SCRIPT),
        ("native/pick.c", "int pick(int index) {\n  int table[3] = {5, 6, 7};\n  return table[index];\n}\n"),
        (
            "native/src/lib.rs",
            "extern \"C\" { fn pick(i: i32) -> i32; }\npub fn pick_from_c(i: i32) -> i32 { unsafe { pick(i) } }",
        ),
    ])
}

#[test]
#[ignore = "needs cargo and clang"]
fn a_workspace_builds_as_it_is_and_its_c_is_checked_with_the_rust() {
    let scratch = workspace();
    assert_prints(&run(&scratch, "run --features extra 1"), 0, &["6 7 [true, true, true]\n"]);
    assert_prints(&run(&scratch, "run --release -- 0"), 0, &["5 7 [false, true, false]\n"]);
    let fault = run(&scratch, "run --release 3");
    assert_prints(&fault, 120, &[]);
    fault.says(&["pick.c:3", "pick_from_c"]);

    let of_macro = run(&scratch, "test --package macros");
    assert_prints(&of_macro, 0, &["0 passed", "1 passed"]);
    of_macro.says(&["the tests of a procedural macro run natively", "the doctests of a procedural macro run natively"]);

    let as_input =
        scratch.finish(scratch.command(&["run", "--cargo", FOLDER, "--", "3"]).env_remove("CARGO_TARGET_DIR"));
    assert_eq!((as_input.ending(), &as_input.report["line"]), ((120, "ub"), &3.into()), "{}", as_input.stderr);
}

const DOCUMENTED: &str = "
/// ```
/// assert_eq!(targets::read(&1), 1);
/// ```
/// ```should_panic
/// let dangling = vec![1].as_ptr();
/// targets::read(dangling);
/// ```
/// ```should_panic
/// let dead = { let byte = 1u8; &raw const byte };
/// unsafe { *dead };
/// ```
pub fn read(pointer: *const u8) -> u8 { unsafe { *pointer } }";

const STARTS_BINARY: &str = r#"
#[test] fn starts_the_binary() {
    assert_eq!(std::process::Command::new(env!("CARGO_BIN_EXE_targets")).output().unwrap().stdout, b"4\n");
}
#[test] fn has_no_environment() {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_targets")).arg("faulty").env_clear().output().unwrap();
    assert_eq!(output.stdout, b"0 variables\n");
}"#;

const BINARY: &str = r#"fn main() {
    if std::env::args().len() == 1 { return println!("{}", targets::read(&shared::four())) }
    println!("{} variables", std::env::vars_os().count());
    targets::read(Box::into_raw(Box::new(0u8)).wrapping_add(1));
}"#;

#[test]
#[ignore = "needs cargo"]
fn every_kind_of_target_is_checked() {
    let rest = "[workspace]\n[dependencies]\nshared.path = \"shared\"\n[[test]]\nname = \"plain\"\nharness = false\n";
    let scratch = package(&[
        // From this edition on, rustdoc merges the doctests into one executable.
        ("Cargo.toml", &manifest("targets", rest).replace("2021", "2024")),
        ("shared/Cargo.toml", &manifest("shared", "[lib]\ncrate-type = [\"dylib\"]")),
        ("shared/src/lib.rs", "pub fn four() -> u8 { 4 }"),
        ("src/lib.rs", DOCUMENTED),
        ("src/main.rs", BINARY),
        ("tests/binary.rs", STARTS_BINARY),
        ("tests/plain.rs", "fn main() { println!(\"plain got {:?}\", std::env::args().nth(1)) }"),
    ]);
    let tests = run(&scratch, "test --test binary --test plain starts");
    assert_prints(&tests, 0, &["test starts_the_binary ... ok", "plain got Some(\"starts\")"]);

    let cleared = run(&scratch, "test --test binary environment");
    assert_prints(&cleared, 120, &["test has_no_environment ... ok"]);
    cleared.says(&["llvet reported 1 fault", "out-of-bounds"]);

    // rustdoc takes the ends of the second and the third for the panics that it expects. The passes on MIR would drop
    // the read in the third.
    let doctests = run(&scratch, "test --doc");
    assert_prints(&doctests, 120, &["3 passed"]);
    doctests.says(&["llvet reported 2 faults", "src/lib.rs:13: use-after-free", ": lifetime: "]);
}

#[test]
#[ignore = "needs cargo"]
fn the_target_may_come_from_cargos_settings() {
    let scratch = package(&[
        ("Cargo.toml", &manifest("aimed", "[workspace]")),
        (".cargo/config.toml", "build.target = \"no-such-target\""),
        ("src/main.rs", "fn main() {}"),
    ]);
    let configured = run(&scratch, "run");
    assert_ne!(configured.status, 0);
    configured.says(&["no-such-target"]);
    run(&scratch, "run --config build.target=\"another-target\"").says(&["another-target"]);
    run(&scratch, "run --target given-target").says(&["given-target"]);
}

#[test]
#[ignore = "needs cargo"]
fn the_library_loads_a_package_without_the_command() {
    let scratch = package(&[
        ("Cargo.toml", &manifest("two-words", "[workspace]")),
        ("src/lib.rs", "pub fn bump(left: &mut u8, right: &mut u8) { *left = 1; *right = *left; }"),
        (
            "src/main.rs",
            "fn main() { let raw = &raw mut *Box::leak(Box::new(0)); unsafe { two_words::bump(&mut *raw, &mut *raw) } }",
        ),
    ]);
    // The second build is already fresh.
    for _ in 0..2 {
        let loader = Loader::new();
        let module = loader.link([loader.package(scratch.path(FOLDER), None).unwrap()]).unwrap();
        let outcome = Runner::new().run(&module).unwrap().outcome;
        assert!(matches!(&outcome, Outcome::Undefined(fault) if fault.rule() == "noalias"), "{outcome:?}");
    }
}

#[test]
#[ignore = "needs cargo"]
fn a_mistake_in_the_command_is_named() {
    let scratch = package(&[("Cargo.toml", "[package")]);
    let unknown = run(&scratch, "bench");
    assert_prints(&unknown, 2, &[]);
    unknown.says(&["has `run` and `test`, and no `bench`"]);
    run(&scratch, "test --target a --target b").says(&["one --target at a time"]);
    let unreadable = run(&scratch, "test");
    assert_prints(&unreadable, 1, &[]);
    unreadable.says(&["Cargo.toml", "cargo cannot read this package"]);
}
