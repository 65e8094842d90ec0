//! `llvet refine`, and `ASSERT SRCTGT`.

use crate::command::Scratch;

fn function(name: &str, body: &str) -> String {
    format!("define i8 @{name}(i8 noundef %x) {{\n  %r = {body}\n  ret i8 %r\n}}\n")
}

fn pair(source: &str, target: &str) -> String {
    function("src", source) + &function("tgt", target)
}

#[test]
fn the_worst_pair_gives_the_outcome() {
    let right = pair("mul i8 %x, 4", "shl i8 %x, 2");
    let mixed = right.clone() + &function("src2", "add i8 %x, 1") + &function("tgt2", "add nuw i8 %x, 1");
    let scratch =
        Scratch::with(&[("right.ll", &right), ("mixed.ll", &mixed), ("lone.ll", &function("src", "or i8 %x, 1"))]);
    assert_eq!(scratch.run(&["refine", "--solver", "builtin", "right.ll"]).ending(), (0, "proved"));
    let run = scratch.run(&["refine", "--solver", "builtin", "mixed.ll"]);
    assert_eq!(run.ending(), (1, "refuted"));
    assert!(run.stdout.contains("i8 %x = -1") && run.stdout.contains("returns poison"), "{}", run.stdout);
    assert_eq!(run.report["functions"][0]["outcome"], "proved");
    assert_eq!(run.report["functions"][1]["replayed"], true);
    assert_eq!(scratch.run(&["refine", "mixed.ll", "--function", "src"]).ending(), (0, "proved"));
    assert_eq!(scratch.run(&["refine", "lone.ll"]).ending(), (2, "usage"));
}

#[test]
fn a_saved_counterexample_fails_under_run() {
    let store = |value| format!("define void @f(ptr %p) {{\n  store i8 {value}, ptr %p\n  ret void\n}}\n");
    let main = "define i32 @main() {\n  ret i32 0\n}\n";
    let scratch = Scratch::with(&[("before.ll", &(store(1) + main)), ("after.ll", &(store(2) + main))]);
    let run = scratch.run(&["refine", "before.ll", "after.ll", "-o", "case.ll"]);
    assert_eq!(run.ending(), (1, "refuted"));
    assert!(run.stderr.contains("is 0x01 in the source and 0x02 in the target"), "{}", run.stderr);
    assert_eq!(scratch.run(&["run", "case.ll"]).ending(), (1, "exit"));
    assert_eq!(scratch.run(&["refine", "before.ll", "after.ll", "--function", "main"]).ending(), (0, "proved"));
    assert_eq!(scratch.run(&["refine", "before.ll", "after.ll", "--function", "g"]).ending(), (2, "usage"));
}

#[test]
fn a_module_that_loses_a_function_is_not_proved() {
    let kept = function("kept", "add i8 %x, 1");
    let scratch = Scratch::with(&[("before.ll", &(function("lost", "or i8 %x, 1") + &kept)), ("after.ll", &kept)]);
    let run = scratch.run(&["refine", "before.ll", "after.ll"]);
    assert_eq!((run.ending(), &*run.stdout), ((3, "undecided"), "@kept: proved\n@lost: undecided\n"));
    assert_eq!(scratch.run(&["refine", "before.ll", "after.ll", "--function", "kept"]).ending(), (0, "proved"));
}

#[test]
fn an_assertion_passes_only_if_the_target_refines_the_source() {
    let asserted = |target| pair("mul i8 %x, 2", target) + "; ASSERT SRCTGT 100\n";
    let scratch = Scratch::with(&[("right.ll", &asserted("add i8 %x, %x")), ("wrong.ll", &asserted("add i8 %x, 2"))]);
    assert_eq!(scratch.run(&["test", "right.ll"]).ending(), (0, "passed"));
    assert_eq!(scratch.run(&["test", "wrong.ll"]).ending(), (1, "failed"));
}

#[test]
#[ignore = "needs llvm-14 and llvm-22"]
fn a_pipeline_is_validated_and_its_faulty_pass_is_named() {
    // LLVM 14 takes a product of one bit by -1 never to overflow.
    let text = "declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)\n\
                define i1 @f(i1 %x) {\n  %p = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 %x, i1 true)\n  \
                %r = extractvalue { i1, i1 } %p, 1\n  ret i1 %r\n}\n\
                define i8 @untouched(ptr %p) {\n  %r = load i8, ptr %p\n  ret i8 %r\n}\n";
    let scratch = Scratch::with(&[("f.ll", text)]);
    let run = scratch.run(&["refine", "--opt", "opt-14 -passes=sroa,instcombine,adce", "f.ll"]);
    assert_eq!(run.ending(), (1, "refuted"), "{run:?}");
    assert!(run.stdout.contains("the first pass at fault is `instcombine`"), "{run:?}");
    assert!(!run.stdout.contains("untouched"), "{run:?}");
    assert_eq!(scratch.run(&["refine", "--opt", "opt-22 -O2", "f.ll"]).ending(), (0, "proved"));
}

#[test]
#[ignore = "needs llvm-22"]
fn a_pipeline_that_is_too_hard_as_a_whole_is_validated_pass_by_pass() {
    // Only a proof in step copes with the scalable vector, and only the encoding as a whole with the dead store.
    let text = "define i32 @f(ptr %p, i32 %x) {\n  %v = insertelement <vscale x 4 x i32> poison, i32 %x, i32 0\n  \
                store i32 1, ptr %p\n  store i32 2, ptr %p\n  ret i32 %x\n}\n";
    let scratch = Scratch::with(&[("f.ll", text)]);
    assert_eq!(scratch.run(&["refine", "--opt", "opt-22 -passes=dce,dse", "f.ll"]).ending(), (0, "proved"));
    let run = scratch.run(&["refine", "--opt", "opt-22 -passes=dse,dce", "f.ll"]);
    assert_eq!(run.ending(), (3, "undecided"), "{run:?}");
    assert!(run.stderr.contains("at `dse`"), "{run:?}");
}
