// RUN: run %s -- size
// NEEDS: rustc
// EXPECT: ub dealloc-layout
// STDERR: `dealloc` with size 16 and alignment 8 of a block that was allocated with size 8 and alignment 8
// STDERR: allocated here
// RUN: run %s -- capacity
// NEEDS: rustc
// EXPECT: ub dealloc-layout
// STDERR: `realloc` with size 4 and alignment 1 of a block that was allocated with size 4 and alignment 4
// RUN: run %s -- boxed-malloc
// RUN: run %s -- freed-box
// NEEDS: rustc
// EXPECT: ub mismatched-free
// RUN: run %s -- over-aligned
// NEEDS: rustc
// EXPECT: ub out-of-bounds
// RUN: run %s
// NEEDS: rustc
// EXPECT: exit 0
// WHY: `GlobalAlloc` takes back only its own blocks, and only with the layout that they were allocated with.
use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, realloc};

extern "C" {
    fn malloc(size: usize) -> *mut u8;
    fn free(block: *mut u8);
}

fn main() {
    let page = Layout::from_size_align(3, 4096).unwrap();
    unsafe {
        match std::env::args().nth(1).as_deref() {
            Some("size") => dealloc(alloc(Layout::new::<u64>()), Layout::new::<[u64; 2]>()),
            Some("capacity") => Vec::from_raw_parts(Box::into_raw(Box::new(0u32)).cast::<u8>(), 4, 4).push(0),
            Some("boxed-malloc") => drop(Box::from_raw(malloc(1))),
            Some("freed-box") => free(Box::into_raw(Box::new(0))),
            Some("over-aligned") => alloc(page).add(3).write(0),
            _ => {
                free(malloc(1));
                let grown = realloc(alloc_zeroed(page), page, 5);
                assert_eq!((grown as usize % 4096, *grown.add(2)), (0, 0));
                dealloc(grown, Layout::from_size_align(5, 4096).unwrap());
            }
        }
    }
}
