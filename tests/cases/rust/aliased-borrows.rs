// RUN: run %s
// NEEDS: rustc
// EXPECT: ub noalias
// WHY: Two live `&mut` may not overlap. An optimiser would inline the call, and the promise with it.
fn exchange(first: &mut u64, second: &mut u64) {
    *first += 1;
    *second += 1; // <- here
}

fn main() {
    let mut total = 0;
    let raw = &raw mut total;
    unsafe { exchange(&mut *raw, &mut *raw) }
}
