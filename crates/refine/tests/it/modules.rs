//! Two modules: their declarations and globals count as well as their functions.

use llvet_refine::module_changes;

/// The verdict on `@f`, and the names of what else has changed.
fn judge(before: &str, after: &str) -> (&'static str, Vec<String>) {
    let [before, after] = [before, after].map(crate::module);
    let [source, target] = [&before, &after].map(|module| (module, module.find_global("f").unwrap()));
    let changes = module_changes(&before, &after).into_iter().map(|(name, _)| name);
    (llvet_refine::check(source, target, &crate::options()).name(), changes.collect())
}

const READS: &str = "define i8 @f() {\n %v = load i8, ptr @g\n ret i8 %v\n}\n";
const CALLS: &str = "define i32 @f(ptr %p) {\n %v = call i32 @puts(ptr %p)\n call void @g()\n ret i32 %v\n}\n";
const COMPARES: &str = "@h = internal constant i8 1\ndefine i1 @f() {\n %v = icmp eq ptr @g, @h\n ret i1 %v\n}\n";

#[test]
fn a_change_to_a_global_that_is_used_is_not_proved() {
    let long = |last| format!("@g = constant [501 x i8] c\"{}{last}\"", "x".repeat(500));
    for (function, before, after) in [
        (READS, "@g = constant i8 1", "@g = constant i8 2"),
        (READS, &long('a'), &long('b')),
        (
            READS,
            "%t = type { i8, i8 }\n@g = global %t zeroinitializer",
            "%t = type { i8 }\n@g = global %t zeroinitializer",
        ),
        (READS, "@g = thread_local global i8 1", "@g = global i8 1"),
        (READS, "@g = global i8 1", "@g = constant i8 1"),
        (READS, "@g = weak constant i8 1", "@g = constant i8 1"),
        (READS, "@g = global i8 1, align 8", "@g = global i8 1, align 1"),
        (READS, "@g = external global i8", "@g = external global i8, align 8"),
        (
            READS,
            "@a = constant i8 1\n@b = constant i8 2\n@g = alias i8, ptr @a",
            "@a = constant i8 1\n@b = constant i8 2\n@g = alias i8, ptr @b",
        ),
        (COMPARES, "@g = internal constant i8 1", "@g = internal unnamed_addr constant i8 1"),
    ] {
        let found = judge(&format!("{before}\n{function}"), &format!("{after}\n{function}"));
        assert_eq!(found, ("undecided", vec!["@g".to_owned()]), "{after}");
    }
}

#[test]
fn a_change_that_no_function_shows_is_listed() {
    let constructors =
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]";
    for (before, after, name) in [
        ("@g = global i8 1", "@g = global i8 2", "@g"),
        ("@g = global i8 1", "@g = internal global i8 1", "@g"),
        ("@g = global i8 1", "@g = hidden global i8 1", "@g"),
        ("@g = global i8 1, section \"own\"", "@g = global i8 1", "@g"),
        ("@g = global i8 1\ndefine void @h() {\n ret void\n}", "@g = global i8 1", "@h"),
        ("@g = global i8 1\ndefine void @h() {\n ret void\n}", "@g = global i8 1\ndeclare void @h()", "@h"),
        (&format!("@g = global i8 1\n{constructors}"), "@g = global i8 1", "@llvm.global_ctors"),
        ("@g = global i8 1", &format!("@g = global i8 1\n{constructors}"), "@llvm.global_ctors"),
        ("@g = global i8 1\n@h = internal constant ptr @f, section \".init_array\"", "@g = global i8 1", "@h"),
        ("module asm \"nop\"\n@g = global i8 1", "@g = global i8 1", "the module"),
    ] {
        assert_eq!(judge(&format!("{before}\n{READS}"), &format!("{after}\n{READS}")).1, [name], "{after}");
    }
}

#[test]
fn what_an_optimiser_may_do_to_globals_is_proved() {
    for (before, after) in [
        ("@g = global i8 1", "@g = local_unnamed_addr global i8 1, align 16"),
        ("@g = global i8 1\n@dead = internal global i8 0\ndeclare void @unused()", "@g = global i8 1"),
        ("%old = type { i8 }\n@g = global %old { i8 1 }", "%new = type { i8 }\n@g = global %new { i8 1 }"),
    ] {
        assert_eq!(
            judge(&format!("{before}\n{READS}"), &format!("{after}\n{READS}")),
            ("proved", Vec::new()),
            "{after}"
        );
    }
}

#[test]
fn a_declaration_may_gain_only_what_is_true_of_the_library() {
    let module =
        |of_puts: &str, of_g: &str| format!("declare i32 @puts(ptr) {of_puts}\ndeclare void @g() {of_g}\n{CALLS}");
    assert_eq!(judge(&module("", "nounwind"), &module("nounwind nofree", "")), ("proved", Vec::new()));
    assert_eq!(judge(&module("", ""), &module("memory(none)", "")), ("undecided", vec!["@puts".to_owned()]));
    assert_eq!(judge(&module("", ""), &module("", "memory(none)")), ("undecided", vec!["@g".to_owned()]));
}

#[test]
fn names_that_print_alike_are_told_apart() {
    let calling = |callee: &str| {
        let declarations =
            "declare void @0()\ndeclare void @\"0\"()\ndeclare void @\"\\FE\"()\ndeclare void @\"\\FF\"()\n";
        format!("{declarations}define void @f() {{\n call void {callee}()\n ret void\n}}\n")
    };
    for (before, after) in [("@0", "@\"0\""), ("@\"\\FE\"", "@\"\\FF\"")] {
        assert_eq!(judge(&calling(before), &calling(after)), ("refuted", Vec::new()), "{after}");
    }
}

#[test]
fn only_a_function_with_the_same_metadata_is_unchanged() {
    let module = |scopes: &str, parent: &str| {
        crate::module(&format!(
            "define i8 @f(ptr %p, ptr %q) {{\n store i8 1, ptr %p, !alias.scope !{{!1}}, !tbaa !{{!4, !4, i64 0}}\n \
             %v = load i8, ptr %q, !noalias !{{{scopes}}}\n ret i8 %v\n}}\n\
             !0 = distinct !{{!0}}\n!1 = distinct !{{!1, !0}}\n!2 = distinct !{{!2, !0}}\n!4 = !{{!\"a\", !{{!\"{parent}\"}}, i64 0}}\n"
        ))
    };
    let before = module("!2", "root");
    let is_unchanged = |after| {
        let [source, target] = [&before, &after].map(|module| (module, module.find_global("f").unwrap()));
        llvet_refine::is_unchanged(source, target)
    };
    assert_eq!(
        [module("!2", "root"), module("!1", "root"), module("!2", "other")].map(is_unchanged),
        [true, false, false]
    );
}

#[test]
fn a_proof_of_a_source_that_is_always_undefined_says_so() {
    let pair = |divisor| {
        let source = format!("define i8 @src(i8 %x) {{\n %r = udiv i8 0, {divisor}\n ret i8 %r\n}}\n");
        crate::check(&crate::module(&(source + "define i8 @tgt(i8 %x) {\n ret i8 0\n}\n")), &crate::options())
    };
    let found = ["0", "%x"].map(pair).map(|verdict| (verdict.name(), verdict.reason().is_some()));
    assert_eq!(found, [("proved", true), ("proved", false)]);
}
