// RUN: run --deny warnings %s
// NEEDS: rustc
// EXPECT: ub data-race
// WHY: Nothing in the program orders the two writes. The first thread ends before the second starts, and std's handler of
// stack overflows takes one lock at both.
use std::thread;

static mut TOTAL: u32 = 0;

fn main() {
    let first = thread::spawn(|| unsafe { TOTAL = 1 });
    thread::sleep(std::time::Duration::from_secs(1));
    let second = thread::spawn(|| unsafe { TOTAL = 2 }); // <- here
    first.join().unwrap();
    second.join().unwrap();
}
