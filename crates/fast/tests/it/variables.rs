//! Allocas that the fast engine keeps in registers, and those that look alike but must stay in memory.

use llvet_machine::{Options, Outcome};
use llvet_semantics::Rule;

use crate::harness::{Ending, run};

const START: &str = "call void @llvm.lifetime.start.p0(ptr %pair)";
const END: &str = "call void @llvm.lifetime.end.p0(ptr %pair)";

/// Runs `first` and then `second` twice over, and branches on what `%second` then holds.
fn two_rounds(before: &str, first: &str, second: &str, options: &Options) -> Ending {
    let text = format!(
        "define i32 @main() {{
  %pair = alloca {{ i32, i32 }}
  %second = getelementptr inbounds i8, ptr %pair, i64 4
  {before}
  br label %round
round:
  %is_last = phi i1 [ false, %0 ], [ true, %next ]
  {first}
  br i1 %is_last, label %next, label %once
once:
  store i32 7, ptr %second
  br label %next
next:
  %value = load i32, ptr %second
  {second}
  br i1 %is_last, label %done, label %round
done:
  switch i32 %value, label %leave []
leave:
  ret i32 %value
}}"
    );
    run(&text, options)
}

#[test]
fn a_member_keeps_its_value_for_as_long_as_its_lifetime_lasts() {
    let ending = two_rounds(START, "store i32 1, ptr %pair", "", &Options::default());
    assert_eq!(ending.run.outcome, Outcome::Exit(7));
}

#[test]
fn a_new_lifetime_forgets_the_member_that_it_does_not_write() {
    let first = format!("{START}\nstore i32 1, ptr %pair");
    assert_eq!(two_rounds("", &first, END, &Options::default()).finding().rule(), Some(Rule::BranchCondition));

    let mut options = Options::default();
    options.checks.set(Rule::Lifetime, false);
    assert_eq!(two_rounds("", &first, END, &options).run.outcome, Outcome::Exit(7));
}

#[test]
fn an_access_that_only_a_backward_edge_takes_outside_the_lifetime_is_caught() {
    assert_eq!(two_rounds(START, "", END, &Options::default()).finding().cause(), Some(Rule::Lifetime));
    assert_eq!(two_rounds("", "", START, &Options::default()).finding().rule(), Some(Rule::Lifetime));
}

#[test]
fn a_store_that_overlaps_a_member_changes_it() {
    let first = "%wide = select i1 %is_last, i64 u0x900000000, i64 0\nstore i64 %wide, ptr %pair, align 4";
    assert_eq!(two_rounds(START, first, "", &Options::default()).run.outcome, Outcome::Exit(9));
}
