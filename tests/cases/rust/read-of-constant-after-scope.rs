// RUN: run %s
// NEEDS: rustc
// EXPECT: ub
// WHY: The pointer dangles, although the passes on MIR could tell what it pointed to.
fn main() {
    let outlived = {
        let inner = 7u32;
        &raw const inner
    };
    let value = unsafe { *outlived }; // <- here
    println!("{value}");
}
