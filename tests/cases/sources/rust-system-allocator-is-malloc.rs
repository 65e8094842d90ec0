// RUN: run %s
// NEEDS: rustc
// EXPECT: exit 0
// WHY: Only the default allocator keeps its blocks apart from those of `malloc`.
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

extern "C" {
    fn free(block: *mut u8);
}

fn main() {
    let block = Box::into_raw(Box::new(0u8));
    assert_eq!(block as usize % 16, 0);
    unsafe { free(block) }
}
