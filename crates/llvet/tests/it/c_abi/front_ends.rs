//! Only a call between two front ends matches by the C ABI, and linking must not lose which wrote what.

use llvet::{Module, Runner};

const CALLER: &str = "
    declare i32 @second({ i64, i64 })
    define i32 @main() {
      %result = call i32 @second({ i64, i64 } { i64 0, i64 7 })
      ret i32 %result
    }";

const CALLEE: &str = "define i32 @second(ptr %first, i32 %second) { ret i32 %second }";

fn written_by(ident: &str, text: &str) -> Module {
    Module::parse(&format!("{text}\n!llvm.ident = !{{!0}}\n!0 = !{{!\"{ident}\"}}")).unwrap()
}

/// The text of `caller` linked with clang's callee.
fn linked(caller: Module) -> String {
    Module::link([caller, written_by("Debian clang version 22.1.8", CALLEE)]).unwrap().to_string()
}

fn status_of(text: &str) -> i32 {
    Runner::new().run(&Module::parse(text).unwrap()).unwrap().status().into()
}

#[test]
fn front_ends_are_told_apart_after_linking_and_printing() {
    let mixed = linked(written_by("rustc version 1.95.0", CALLER));
    assert_eq!(status_of(&mixed), 7);
    assert_eq!(status_of(&linked(Module::parse(CALLER).unwrap())), 7);

    let third = written_by("zig 0.15.1", "define void @more() { ret void }");
    assert_eq!(status_of(&Module::link([third, Module::parse(&mixed).unwrap()]).unwrap().to_string()), 7);
}

#[test]
fn two_releases_of_one_front_end_must_agree_in_types() {
    let text = linked(written_by("clang version 17.0.6", CALLER));
    assert_eq!((status_of(&text), text.contains("llvet-front-end")), (120, false));
}

#[test]
fn front_ends_that_another_linker_has_mixed_are_told_apart() {
    let text = linked(written_by("rustc version 1.95.0", CALLER))
        .replace(r#""llvet-front-end"="clang""#, r#""stack-protector-buffer-size"="8""#)
        .replace(r#""llvet-front-end"="rustc""#, "nounwind");
    assert_eq!((status_of(&text), text.contains("llvet-front-end")), (7, false));
}

#[test]
fn a_target_whose_c_abi_is_not_modelled_gets_no_verdict() {
    let caller = format!("target triple = \"riscv64-linux-gnu\"\n{CALLER}");
    assert_eq!(status_of(&linked(written_by("rustc version 1.95.0", &caller))), 121);
}
