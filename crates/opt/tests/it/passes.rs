//! Each pass fires, holds back when a precondition is missing, and would be refuted if it did not.
//!
//! A case is a module, `-->`, and lines that the result must have or, after `not: `, lack. Then come variations:
//! - `holds back: A => B` puts B for A. The pass must not give the expected result for that input, and `refine` must
//!   refute the original result with the same substitution, which is what a pass without the check would give.
//! - `stays: A => B` asks only for the first, where `refine` cannot judge.
//! - `wrong: A => B` changes the result alone, which `refine` must then refute.

use llvet_ir::print;
use llvet_opt::Pass;
use llvet_refine::Verdict;

use crate::harness::{assert_none, cases, judge, read, run, unmet};

fn optimised(text: &str, pass: Pass) -> String {
    let mut module = read(text);
    run(&mut module, &[pass]);
    print(&module)
}

fn substitute(text: &str, change: &str) -> String {
    let change = change.replace("\\n", "\n");
    let (old, new) = change.split_once(" =>").unwrap();
    assert!(text.contains(old), "no `{old}` in\n{text}");
    text.replace(old, new.strip_prefix(' ').unwrap_or(new))
}

fn is_refuted(before: &str, after: &str) -> bool {
    matches!(judge(before, after), Verdict::Refuted(_))
}

fn complaints(pass: Pass, case: &str) -> Vec<String> {
    let (before, rest) = case.split_once("-->\n").unwrap();
    let is_variation = |line: &&str| ["holds back: ", "stays: ", "wrong: "].iter().any(|it| line.starts_with(it));
    let (variations, expected): (Vec<&str>, Vec<&str>) = rest.lines().partition(is_variation);
    let after = optimised(before, pass);
    if let Some(line) = unmet(&after, expected.iter().copied()) {
        return vec![format!("expected `{line}` of\n{after}")];
    }
    if let Verdict::Refuted(counterexample) = judge(before, &after) {
        return vec![format!("refuted: {}\n{counterexample}\n{after}", counterexample.fault.message)];
    }
    let complaint = |line: &str| {
        let (kind, change) = line.split_once(": ").unwrap();
        let input = if kind == "wrong" { before.to_owned() } else { substitute(before, change) };
        let output = optimised(&input, pass);
        if kind != "wrong" && unmet(&output, expected.iter().copied()).is_none() {
            return Some(format!("{line}: it fired\n{output}"));
        }
        let verdict = (kind != "stays").then(|| judge(&input, &substitute(&after, change)));
        match verdict {
            None | Some(Verdict::Refuted(_)) => {
                is_refuted(&input, &output).then(|| format!("{line}: refuted\n{output}"))
            }
            Some(verdict) => Some(format!("{line}: the wrong version is {verdict:?}")),
        }
    };
    variations.into_iter().filter_map(complaint).collect()
}

#[track_caller]
fn check(pass: Pass, file: &str) {
    assert!(file.contains("\nholds back: ") || file.contains("\nwrong: "));
    let named = |(title, case)| complaints(pass, case).into_iter().map(move |it| format!("=== {title}: {it}"));
    assert_none(cases(file).flat_map(named));
}

macro_rules! check_passes {
    ($($name:ident: $pass:ident,)*) => {
        $(#[test]
        fn $name() {
            check(Pass::$pass, include_str!(concat!("../passes/", stringify!($name), ".txt")));
        })*

        #[test]
        fn every_pass_has_cases() {
            assert_eq!([$(Pass::$pass),*], Pass::ALL);
        }
    };
}

check_passes! {
    expand_constants: ExpandConstants, mem2reg: Mem2Reg, ptradd: PtrAdd, combine: Combine, simplify_cfg: SimplifyCfg,
    cse: Cse, memcpy: Memcpy, licm: Licm, dse: Dse, dce: Dce, infer_alignment: InferAlignment,
}
