// RUN: run -O 0 %s
// RUN: run -O 2 %s
// NEEDS: rustc
// EXPECT: exit 0
// STDOUT: 7 3 Equal
// Valid Rust: merged functions mix ptr and i64, two reads share an address under alias scopes,
// and an allocator reuses what it was given back (RULINGS.md 31, 35 and 39).
use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;

struct Recycler;
static mut FREE: *mut u8 = std::ptr::null_mut();

unsafe impl GlobalAlloc for Recycler {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout != Layout::new::<[u64; 3]>() || FREE.is_null() {
            return System.alloc(layout);
        }
        let block = FREE;
        FREE = *block.cast();
        block
    }
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if layout != Layout::new::<[u64; 3]>() {
            return System.dealloc(block, layout);
        }
        *block.cast() = FREE;
        FREE = block;
    }
}

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

#[inline(never)]
fn push_pointer(list: &mut Vec<*const u8>, item: *const u8) {
    list.push(item)
}
#[inline(never)]
fn push_integer(list: &mut Vec<usize>, item: usize) {
    list.push(item)
}
#[inline(never)]
fn compare(list: &[(u32, u64, u8)], i: usize, j: usize) -> std::cmp::Ordering {
    list[i].cmp(&list[j])
}

fn main() {
    for i in 0..3u64 {
        black_box(Box::new([i; 3]));
    }
    let (mut pointers, mut integers) = (vec![], vec![]);
    push_pointer(black_box(&mut pointers), black_box(&7u8));
    push_integer(black_box(&mut integers), black_box(3));
    let order = compare(black_box(&[(1, 2, 3)]), black_box(0), black_box(0));
    println!("{} {} {order:?}", unsafe { *pointers[0] }, integers[0]);
}
