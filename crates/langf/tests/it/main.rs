//! The static errors, and the shape of the IR. Programs are run by the tests of the `llvet` package.

use llvet_langf::{Mode, read, translate};

/// The kind and the line of the first error. A `|` in the text stands for a new line.
fn first_error(text: &str) -> Option<(&'static str, u32)> {
    read(&text.replace('|', "\n")).err().map(|errors| (errors[0].kind.name(), errors[0].at.line))
}

fn ir(text: &str) -> String {
    translate(&read(text).unwrap(), Mode::Native).unwrap().to_string()
}

#[test]
fn each_error_has_its_kind_and_its_token_s_line() {
    let in_main = [
        ("syntax", "|}"),
        ("syntax", "let x = alloc [|] ret 0 }"),
        ("syntax", "let |if = 1 ret 0 }"),
        ("syntax", "let x = 1 |(2) ret 0 }"),
        ("syntax", "let x = f(1, |) ret 0 }"),
        ("syntax", "ret |- 1 }"),
        ("syntax", "ret |\"open }|"),
        ("syntax", "ret |\"\\q\" }"),
        ("syntax", "ret |\"\\x4\" }"),
        ("syntax", "ret |\"é\" }"),
        ("syntax", "ret |\"\t\" }"),
        ("syntax", "ret |0||"),
        ("range", "ret |4611686018427387904 }"),
        ("range", "ret |-4611686018427387905 }"),
        ("range", "ret |99999999999999999999999999 }"),
        ("range", "let x = #|2147483648(0) ret 0 }"),
        ("range", "let x = #|-1(0) ret 0 }"),
        ("unbound", "let x = |x ret 0 }"),
        ("unbound", "let _ = 1 ret |_ }"),
        ("unbound", "ret |IntAdd }"),
        ("unbound", "apply |print (\"\") }"),
        ("unbound", "let x = 1 ret 0 } and unreachable () { ret |x }"),
        ("unbound", "let x = |next() ret 0 } and next () { ret 0 }"),
        ("duplicate", "let x = 1 let |x = 2 ret 0 }"),
        ("duplicate", "let |main = 1 ret 0 }"),
        ("duplicate", "let |chr = 1 ret 0 }"),
        ("duplicate", "ret 0 } and next (a, |a) { ret 0 }"),
        ("duplicate", "ret 0 } and |main () { ret 0 }"),
        ("duplicate", "ret 0 } fun |main () { ret 0 }"),
        ("duplicate", "ret 0 } fun |Boxed () { ret 0 }"),
        ("label", "goto |main () }"),
        ("label", "goto |other () } fun other () { ret 0 }"),
        ("arity", "let x = |IntNeg(1, 2) ret 0 }"),
        ("arity", "let x = |arguments(1) ret 0 }"),
        ("arity", "apply |main (1) }"),
        ("arity", "if 1 then goto next (1) else goto |next () } and next (_) { ret 0 }"),
    ];
    for (kind, body) in in_main {
        assert_eq!(first_error(&format!("fun main () {{ {body}")), Some((kind, 2)), "{body}");
    }
    assert_eq!(first_error("||fun main (x) { ret x }"), Some(("main", 1)));
    assert_eq!(first_error("||fun other () { ret 0 }"), Some(("main", 1)));
    assert_eq!(first_error("// nothing"), Some(("syntax", 1)));
}

#[test]
fn what_the_rules_allow_is_accepted() {
    let text =
        "fun main(){let _=1let _=-4611686018427387904 let function=main let y=function(1,2,3,4,5,6,7,8)goto print(y,y)}
        and print (_, _) { goto other () } and other () { ret \"// é\" } // ü
        fun other () { goto print () } and print () { ret 0 } fun _ () { ret 0 } fun _ () { ret 0 }";
    assert_eq!(first_error(text), Some(("syntax", 2)));
    let program = read(&text.replace('é', "e")).unwrap();
    assert!([Mode::Native, Mode::Checked].iter().all(|&mode| translate(&program, mode).is_ok()));
}

#[test]
fn no_prefix_of_a_program_panics() {
    let text = "fun main () { let s = \"a\\x41\\n\" // é\n let t = alloc [s, -1] let u = #0(t) if 1 then goto b (u) else goto b (t) }
        and b (v) { apply main () }";
    let accepted = text.char_indices().filter(|&(end, _)| read(&text[..end]).is_ok()).count();
    assert_eq!((accepted, read(text).is_ok()), (0, true));
}

#[test]
fn only_live_pointers_are_relocated_and_each_once() {
    let ir = ir("fun main () { ret 0 }
        fun f (dead, live, unused) { let alias = live let n = IntAdd(live, 1) let s = \"\" let r = f(dead, dead, 0)
          apply g (live, alias, n, s, r) }
        fun g (a, b, c, d, e) { ret a }");
    assert!(ir.contains("[ \"gc-live\"(ptr addrspace(1) %live) ]"), "{ir}");
    assert_eq!(ir.matches("call ptr addrspace(1) @llvm.experimental.gc.relocate").count(), 1);
    assert!(ir.contains("musttail call tailcc ptr addrspace(1) @lf.g("), "{ir}");
}

#[test]
fn a_comparison_stays_a_bit_until_it_is_needed_as_a_word() {
    let program = |arguments: &str| {
        ir(&format!(
            "fun main () {{ ret 0 }} fun f (a) {{ let t = IntLt(a, 1) if t then goto b ({arguments}) else goto c () }}
             and b (_) {{ ret 0 }} and c () {{ ret 1 }} and unreachable () {{ ret 2 }}"
        ))
    };
    assert!(
        program("a").contains("br i1 %t") && !program("a").contains("zext") && !program("a").contains("unreachable")
    );
    assert!(program("t").contains("zext i1 %t"));
}
