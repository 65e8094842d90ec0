//! The stated limits hold, and nothing within them overflows the stack.

use llvet_ir::{ErrorKind, MAX_NESTING, STACK_SIZE, link, print};

use crate::text::{read, refusal, reprint, with_stack};

/// Text that nests `levels` deep, in each way that the grammar can.
fn nested(levels: usize) -> Vec<String> {
    let wrap = |before: &str, open: &str, inside: &str, close: &str, after: &str| {
        format!("{before}{}{inside}{}{after}", open.repeat(levels), close.repeat(levels))
    };
    vec![
        wrap("@g = external global ", "[1 x ", "i8", "]", ""),
        wrap("%t = type ", "{ ", "i8", " }", ""),
        wrap("@g = external global ", "void (", "i8", ")*", ""),
        wrap("@g = external global ", "target(\"t\", ", "i8", ")", ""),
        wrap("@g = global ptr ", "getelementptr (i8, ptr ", "@g", ", i64 1)", ""),
        wrap("define i1 @f() { ret i1 ", "and (i1 ", "poison", ", i1 undef)", " }"),
        wrap("!list = !{!0} !0 = ", "!{", "", "}", ""),
        wrap("!list = !{!0} !0 = ", "!DINamespace(scope: ", "null", ")", ""),
    ]
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond() {
    with_stack(STACK_SIZE, || {
        for text in nested(MAX_NESTING as usize) {
            let printed = print(&link([read(""), read(&text)]).unwrap());
            assert_eq!(reprint(&printed), printed);
        }
        for text in nested(MAX_NESTING as usize + 1) {
            assert_eq!(refusal(&text).kind, ErrorKind::Limit);
        }
    });
}

#[test]
fn chains_through_names_need_no_stack() {
    const LENGTH: usize = 20_000;
    with_stack(512 << 10, || {
        let chain =
            |line: fn(usize, usize) -> String| (0..LENGTH).map(|index| line(index, index + 1)).collect::<String>();
        let text = [
            chain(|this, next| format!("%s{this} = type {{ i8, %s{next} }}\n")),
            format!("%s{LENGTH} = type {{}}\n%a0 = type i8\n"),
            chain(|this, next| format!("%a{next} = type [1 x %a{this}]\n")),
            chain(|this, next| format!("!{this} = !{{!{next}}}\n")),
            format!("!{LENGTH} = !{{}}\n@s = external global %s0, !chain !0\n@a = external global %a{LENGTH}"),
        ];
        let module = link([read(""), read(&text.concat())]).unwrap();
        let size = |name| module.layout_of(module[module.find_global(name).unwrap()].value_type()).unwrap().size;
        assert_eq!((size("s"), size("a")), (LENGTH as u64, 1));
        assert!(print(&module).ends_with(&format!("!{LENGTH} = !{{}}\n")));
    });
}

#[test]
fn sizes_have_limits() {
    assert_eq!(reprint("@g = global i8388608 -1"), "@g = global i8388608 -1\n");
    assert_eq!(refusal("@g = global i8388609 0").kind, ErrorKind::Limit);
    assert_eq!(refusal(&format!("@g = global i8 {}", "9".repeat(3_000_000))).kind, ErrorKind::Limit);
    assert_eq!(refusal(&format!("@g = global fp128 0.{}", "9".repeat(30_000))).kind, ErrorKind::Limit);
    let doubling: String =
        (0..40).map(|index| format!("%a{} = type [1 x {{ %a{index}, %a{index} }}]\n", index + 1)).collect();
    assert_eq!(refusal(&format!("%a0 = type i8\n{doubling}")).kind, ErrorKind::Limit);
}

#[test]
fn long_tokens_need_no_stack() {
    const LENGTH: usize = 1 << 20;
    with_stack(512 << 10, || {
        let long = "a".repeat(LENGTH);
        let text = format!("; {long}\n/* {long} */ @{long} = global [{LENGTH} x i8] c\"{long}\"\n");
        assert!(reprint(&text).contains(&format!("c\"{long}\"")));
    });
}
