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
