//! The written pairs in `tests/pairs`. Each `@srcX` is named for the verdict on it: `@src_proved_commute`.

use std::fs;
use std::path::Path;

use llvet_refine::{Options, Solver, Verdict};

fn check_all(options: &Options) {
    let (mut faults, mut count) = (Vec::new(), 0);
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pairs")).unwrap() {
        let module = crate::module(&fs::read_to_string(entry.unwrap().path()).unwrap());
        for (source, target) in llvet_refine::pairs(&module).unwrap() {
            let (name, verdict) =
                (module.global_name(source), llvet_refine::check((&module, source), (&module, target), options));
            let found = match &verdict {
                Verdict::Refuted(counterexample) if counterexample.unconfirmed.is_empty() => "replayed",
                other => other.name(),
            };
            if name.split('_').nth(1) != Some(found) {
                faults.push(format!("{name} is {found}: {:?}", verdict.reason().map(|reason| &reason.message)));
            }
            count += 1;
        }
    }
    assert!(faults.is_empty() && count > 50, "{faults:#?}");
}

#[test]
fn each_pair_has_the_verdict_in_its_name() {
    check_all(&crate::options());
}

#[test]
#[ignore = "needs z3"]
fn each_pair_has_the_verdict_in_its_name_with_z3() {
    check_all(&Options { solver: Solver::Z3("z3".into()), ..crate::options() });
}

#[test]
fn the_search_finds_a_fault_beyond_the_bound_on_loops() {
    let counting = |name: &str, step: &str| {
        format!(
            "define i8 @{name}(i8 %n) {{\nentry:\n br label %loop\nloop:\n %i = phi i8 [ 0, %entry ], [ %next, %loop ]\n \
             %next = add i8 %i, 1\n %more = icmp ult i8 %i, %n\n br i1 %more, label %loop, label %out\nout:\n \
             %r = {step}\n ret i8 %r\n}}\n"
        )
    };
    let module = crate::module(&(counting("src", "add i8 %i, 0") + &counting("tgt", "and i8 %i, 63")));
    assert_eq!(crate::check(&module, &crate::options()).name(), "bounded");
    assert_eq!(crate::check(&module, &Options { trials: 24, ..crate::options() }).name(), "refuted");
}

#[test]
fn a_changed_callee_is_followed() {
    let [before, after] = [1, 2].map(|value| {
        let caller = "define i8 @f() {\n %r = call i8 @g()\n ret i8 %r\n}\n";
        crate::module(&format!("{caller}define i8 @g() {{\n ret i8 {value}\n}}\n"))
    });
    let [source, target] = [&before, &after].map(|module| (module, module.find_global("f").unwrap()));
    assert_eq!(llvet_refine::check(source, target, &crate::options()).name(), "refuted");
}

#[test]
fn a_callee_that_is_checked_by_itself_is_trusted() {
    let [before, after] = [("mul i8 %x, 2", 1), ("shl i8 %x, 1", 2)].map(|(doubling, value)| {
        let caller = format!("define i8 @f() {{\n %x = call i8 @g()\n %r = {doubling}\n ret i8 %r\n}}\n");
        crate::module(&format!("{caller}define i8 @g() {{\n ret i8 {value}\n}}\n"))
    });
    let verdict = |name, trusts_callees| {
        let [source, target] = [&before, &after].map(|module| (module, module.find_global(name).unwrap()));
        llvet_refine::check(source, target, &Options { trusts_callees, ..crate::options() }).name()
    };
    assert_eq!([verdict("f", false), verdict("f", true), verdict("g", true)], ["refuted", "proved", "refuted"]);
}

#[test]
fn a_copy_that_spreads_poison_is_named_and_hides_no_other_fault() {
    let outcome = |returned: u8, allows_spreading_copies| {
        let module = crate::module(&format!(
            "define i8 @src(ptr noalias %p, ptr %q) {{\n call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)\n ret i8 0\n}}\n\
             define i8 @tgt(ptr noalias %p, ptr %q) {{\n %v = load i16, ptr %q, align 1\n store i16 %v, ptr %p, align 1\n ret i8 {returned}\n}}\n"
        ));
        match crate::check(&module, &Options { allows_spreading_copies, ..crate::options() }) {
            Verdict::Refuted(counterexample) if counterexample.spreads_copy => "spreading",
            other => other.name(),
        }
    };
    assert_eq!([outcome(0, false), outcome(0, true)], ["spreading", "proved"]);
    assert_eq!([outcome(1, false), outcome(1, true)], ["refuted", "refuted"]);
}
