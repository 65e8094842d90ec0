//! The order of blocks in the text means nothing (LangRef, "Functions").

use llvet_machine::{Options, Outcome};

use crate::harness::run;

#[test]
fn a_loop_gives_the_same_sum_in_every_order_of_its_blocks() {
    let header = "header:
        %at = phi ptr [ @bytes, %entry ], [ %next, %body ]
        %sum = phi i32 [ 0, %entry ], [ %more, %body ]
        %done = icmp uge i32 %sum, 6
        br i1 %done, label %exit, label %body\n";
    // `%second` is folded into its load, which must still find `%at` after `%next` has been made.
    let body = "body:
        %second = getelementptr i8, ptr %at, i64 1
        %next = getelementptr i8, ptr %at, i64 2
        %byte = load i8, ptr %second
        %wide = zext i8 %byte to i32
        %more = add i32 %sum, %wide
        br label %header\n";
    let exit = "exit:\n ret i32 %sum\n";
    let blocks = [header, body, exit];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let text = format!(
            "@bytes = constant [8 x i8] c\"\\00\\01\\00\\02\\00\\03\\00\\28\"
            define i32 @main() {{\nentry:\n br label %header\n{}}}",
            order.map(|index| blocks[index]).concat()
        );
        assert_eq!(run(&text, &Options::default()).run.outcome, Outcome::Exit(6), "{text}");
    }
}
