//! Statepoints in IR that any front end might write, on both engines.

use crate::command::{Run, Scratch};

const PRELUDE: &str = r#"
@hidden = global P null
declare P @_langf_alloc(i32)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare P @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i32 @llvm.experimental.gc.result.i32(token)
declare i32 @personality(...)
define void @nothing() { ret void }
define i32 @twice(i32 noundef %n) { %r = add i32 %n, %n  ret i32 %r }
define void @throw() personality ptr @personality { resume i32 0 }
define void @collects() gc "statepoint-example" { COLLECT  ret void }
define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" personality ptr @personality {
entry:
  %p = call P @_langf_alloc(i32 1)
  store i64 7, P %p
"#;

fn expand(text: &str) -> String {
    let abbreviations = [
        ("COLLECT", "call STATEPOINT elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0)"),
        ("STATEPOINT", "token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr"),
        ("RELOCATE", "call P @llvm.experimental.gc.relocate.p1"),
        ("P ", "ptr addrspace(1) "),
        ("P,", "ptr addrspace(1),"),
    ];
    abbreviations.iter().fold(text.to_owned(), |text, (short, long)| text.replace(short, long))
}

/// Runs a body of `main`, in which `%p` is an object that holds 7.
fn run(body: &str) -> Run {
    run_text(&expand(&format!("{PRELUDE}{body}\n}}")))
}

/// The same with plain pointers for the collected ones, as front ends for old releases have them.
fn run_plain(body: &str) -> Run {
    let text = expand(&format!("{PRELUDE}{body}\n}}\ndeclare ptr @malloc(i64)"));
    run_text(&text.replace(" addrspace(1)", "").replace("relocate.p1", "relocate.p0"))
}

fn run_text(text: &str) -> Run {
    let scratch = Scratch::with(&[("t.ll", text)]);
    let [fast, reference] = ["fast", "reference"].map(|engine| scratch.run(&["run", "t.ll", "--engine", engine]));
    assert_eq!(fast.report, reference.report, "{text}");
    fast
}

#[track_caller]
fn assert_exits(status: i32, body: &str) {
    for run in [run(body), run_plain(body)] {
        assert_eq!((run.ending(), run.stderr.as_str()), ((status, "exit"), ""));
    }
}

/// The last line of `body` is to blame. It is followed by a `ret`.
#[track_caller]
fn assert_breaks_under(run: fn(&str) -> Run, rule: &str, body: &str) {
    let (run, line) = (run(&format!("{body}\nret i32 0")), PRELUDE.lines().count() + body.lines().count());
    assert_eq!((run.report["rule"].as_str(), &run.report["line"]), (Some(rule), &line.into()), "{}", run.stderr);
}

#[track_caller]
fn assert_breaks(rule: &str, body: &str) {
    assert_breaks_under(run, rule, body);
    assert_breaks_under(run_plain, rule, body);
}

#[test]
fn a_statepoint_calls_and_counts_as_the_instructions_written() {
    let run = run(
        r#"%t = call STATEPOINT elementtype(i32 (i32)) @twice, i32 1, i32 0, i32 4, i32 0, i32 0) ["gc-live"(P %p)]
        %r = call i32 @llvm.experimental.gc.result.i32(token %t)
        %q = RELOCATE(token %t, i32 0, i32 0)
        %v = load i32, P %q
        %sum = add i32 %r, %v
        ret i32 %sum"#,
    );
    assert_eq!((run.ending(), &run.report["steps"]), ((15, "exit"), &10.into()));
}

#[test]
fn the_wrapped_call_is_checked_and_blamed_on_the_statepoint() {
    assert_breaks("noundef", "call STATEPOINT elementtype(i32 (i32)) @twice, i32 1, i32 0, i32 poison, i32 0, i32 0)");
    assert_breaks(
        "calling-convention",
        "call fastcc STATEPOINT elementtype(void ()) @nothing, i32 0, i32 0, i32 0, i32 0)",
    );
}

#[test]
fn a_register_expires_however_it_is_used_and_whatever_it_holds() {
    assert_breaks("stale-pointer", "COLLECT\n COLLECT [\"gc-live\"(P %p)]");
    assert_breaks_under(run, "stale-pointer", "%n = inttoptr i32 %argc to P \n COLLECT\n %i = ptrtoint P %n to i64");
    assert_breaks(
        "stale-pointer",
        "%s = insertvalue {P, i8} poison, P %p, 0\n COLLECT\n %q = extractvalue {P, i8} %s, 0",
    );
    assert_breaks("stale-pointer", "COLLECT\n br label %next\n next:\n %q = phi P [ %p, %entry ]");
    assert_breaks("stale-pointer", "call void @collects()\n %i = ptrtoint P %p to i64");
}

#[test]
fn only_the_path_that_runs_counts() {
    let body = |test: &str| {
        format!(
            "%c = icmp {test} i32 %argc, 1\n br i1 %c, label %collect, label %join\n collect:\n COLLECT\n br label %join
             join:\n %v = load i32, P %p"
        )
    };
    assert_breaks("stale-pointer", &body("eq"));
    assert_exits(7, &format!("{}\n ret i32 %v", body("ne")));
    assert_exits(7, "call void @nothing()\n %v = load i32, P %p\n ret i32 %v");
    assert_exits(0, "COLLECT\n %null = icmp eq P %p, null\n %r = zext i1 %null to i32\n ret i32 %r");
}

#[test]
fn a_hidden_copy_expires_even_if_its_object_is_relocated() {
    let collect = "%t = COLLECT [\"gc-live\"(P %p)]\n %q = RELOCATE(token %t, i32 0, i32 0)";
    let in_global = format!("store P %p, ptr @hidden\n {collect}\n %old = load P, ptr @hidden\n");
    assert_breaks("stale-pointer", &format!("{in_global} %v = load i32, P %old"));
    assert_breaks("stale-pointer", &format!("{in_global} store P %old, P %q"));
    assert_breaks("stale-pointer", &format!("{in_global} COLLECT [\"gc-live\"(P %old)]"));
    assert_breaks(
        "stale-pointer",
        &format!("%i = ptrtoint P %p to i64\n {collect}\n %old = inttoptr i64 %i to P \n load i8, P %old"),
    );
    let in_other_space = format!("%raw = addrspacecast P %p to ptr\n {collect}\n %v = load i32, ptr %raw");
    assert_breaks_under(run, "stale-pointer", &in_other_space);
}

#[test]
fn a_plain_pointer_expires_only_if_it_points_to_a_collected_object() {
    let others = [
        "%a = alloca [2 x i64]\n %x = getelementptr i64, ptr %a, i64 1",
        "%x = getelementptr i8, ptr @hidden, i64 0",
        "%x = call ptr @malloc(i64 8)",
        "%x = inttoptr i32 %argc to ptr",
        "%x = load ptr, ptr %argv",
        "%i = ptrtoint ptr %p to i64\n %odd = or i64 %i, 1\n %x = inttoptr i64 %odd to ptr",
    ];
    let listed = "%t = COLLECT [\"gc-live\"(ptr %x)]\n %y = RELOCATE(token %t, i32 0, i32 0)\n COLLECT";
    for other in others {
        let body = format!("{other}\n {listed}\n %same = icmp eq ptr %x, %y\n %r = zext i1 %same to i32\n ret i32 %r");
        let run = run_plain(&body);
        assert_eq!((run.ending(), run.stderr.as_str()), ((1, "exit"), ""), "{other}");
    }
    for object in ["%x = getelementptr i8, ptr %p, i64 3", "%i = ptrtoint ptr %p to i64\n %x = inttoptr i64 %i to ptr"]
    {
        assert_breaks_under(run_plain, "stale-pointer", &format!("{object}\n COLLECT\n %n = ptrtoint ptr %x to i64"));
    }
}

#[test]
fn fields_derived_pointers_spill_slots_and_fresh_integers_are_updated() {
    let finish = "%v = load i32, P %new\n ret i32 %v";
    let in_field = "%box = call P @_langf_alloc(i32 1)\n store P %p, P %box
        %t = COLLECT [\"gc-live\"(P %box)]\n %moved = RELOCATE(token %t, i32 0, i32 0)\n %new = load P, P %moved";
    let derived = "%end = getelementptr i8, P %p, i64 8\n %t = COLLECT [\"gc-live\"(P %p, P %end)]
        %moved = RELOCATE(token %t, i32 0, i32 1)\n %new = getelementptr i8, P %moved, i64 -8";
    let spilled =
        "%slot = alloca P \n store P %p, ptr %slot\n COLLECT [\"gc-live\"(ptr %slot)]\n %new = load P, ptr %slot";
    let round_trip = "%i = ptrtoint P %p to i64\n %q = inttoptr i64 %i to P \n %t = COLLECT [\"gc-live\"(P %q)]
        %new = RELOCATE(token %t, i32 0, i32 0)";
    for body in [in_field, derived, spilled, round_trip] {
        assert_exits(7, &format!("{body}\n {finish}"));
    }
}

#[test]
fn an_invoked_statepoint_relocates_on_both_paths() {
    let body = |callee: &str, caught: &str| {
        format!(
            "%t = invoke STATEPOINT elementtype(void ()) @{callee}, i32 0, i32 0, i32 0, i32 0) [\"gc-live\"(P %p)]
               to label %returned unwind label %unwound
             returned:\n %q = RELOCATE(token %t, i32 0, i32 0)\n %v = load i32, P %q\n ret i32 %v
             unwound:\n %pad = landingpad token cleanup\n %r = RELOCATE(token %pad, i32 0, i32 0)
               %w = load i32, P {caught}"
        )
    };
    let finish = "%more = add i32 %w, 1\n ret i32 %more";
    assert_exits(7, &format!("{}\n {finish}", body("nothing", "%r")));
    assert_exits(8, &format!("{}\n {finish}", body("throw", "%r")));
    assert_breaks("stale-pointer", &body("throw", "%p"));
}

#[test]
fn a_field_may_not_become_undefined_either() {
    assert_breaks("uninitialised-field", "COLLECT\n %q = call P @_langf_alloc(i32 1)\n store i32 1, P %q\n COLLECT");
    assert_breaks(
        "uninitialised-field",
        "%t = COLLECT [\"gc-live\"(P %p)]\n %q = RELOCATE(token %t, i32 0, i32 0)\n store P poison, P %q\n COLLECT",
    );
}

#[test]
#[ignore = "needs opt 22"]
fn what_llvm_s_own_rewriting_makes_is_clean() {
    let plain = "declare P @_langf_alloc(i32)
        define P @cons(P %tail) gc \"statepoint-example\" {
          %cell = call P @_langf_alloc(i32 2)
          %next = getelementptr i64, P %cell, i64 1
          store i64 1, P %cell
          store P %tail, P %next
          ret P %cell
        }
        define i32 @main() gc \"statepoint-example\" {
        entry:
          %first = call P @cons(P null)
          br label %again
        again:
          %n = phi i32 [ 0, %entry ], [ %m, %again ]
          %link = phi P [ %first, %entry ], [ %inner, %again ]
          %longer = call P @cons(P %first) [ \"deopt\"(i32 %n) ]
          %inner = getelementptr i64, P %longer, i64 1
          %seen = load P, P %link
          %m = add i32 %n, 1
          %more = icmp ult i32 %m, 5
          br i1 %more, label %again, label %done
        done:
          %status = load i32, P %seen
          ret i32 %status
        }";
    let scratch = Scratch::with(&[("plain.ll", &expand(plain))]);
    let mut opt = std::process::Command::new("opt-22");
    opt.args(["-S", "-passes=rewrite-statepoints-for-gc", "-o"]).args([scratch.path("t.ll"), scratch.path("plain.ll")]);
    assert!(opt.status().unwrap().success());
    assert!(std::fs::read_to_string(scratch.path("t.ll")).unwrap().contains("gc.relocate"));
    let run = scratch.run(&["run", "t.ll"]);
    assert_eq!((run.ending(), run.stderr.as_str()), ((1, "exit"), ""));
}
