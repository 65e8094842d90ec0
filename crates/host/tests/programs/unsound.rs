//! Unsound entry points, each with a sound twin. Without `std` there is little to compile.
#![no_std]

use core::hint::black_box;
use core::ptr::null_mut;

unsafe extern "C" {
    fn malloc(size: usize) -> *mut i32;
    fn free(block: *mut i32);
}

struct Owner(*mut i32);

impl Drop for Owner {
    fn drop(&mut self) {
        unsafe { free(self.0) }
    }
}

fn write(drops_first: bool) -> i32 {
    let mut owner = Owner(unsafe { malloc(4) });
    let raw = black_box(owner.0);
    if drops_first {
        drop(core::mem::replace(&mut owner, Owner(null_mut())));
    }
    unsafe {
        *raw = 7;
        *black_box(raw)
    }
}

#[unsafe(no_mangle)]
extern "C" fn write_before_drop() -> i32 {
    write(false)
}

#[unsafe(no_mangle)]
extern "C" fn write_after_drop() -> i32 {
    write(true)
}

#[inline(never)]
#[unsafe(no_mangle)]
fn set_both(a: &mut i32, b: &mut i32) -> i32 {
    *a = 1;
    *b = 2;
    *a + *b
}

#[unsafe(no_mangle)]
extern "C" fn distinct_references() -> i32 {
    black_box(set_both as fn(&mut i32, &mut i32) -> i32)(&mut 0, &mut 0)
}

#[unsafe(no_mangle)]
extern "C" fn aliasing_references() -> i32 {
    let mut number = 0;
    let raw = &raw mut number;
    unsafe { black_box(set_both as fn(&mut i32, &mut i32) -> i32)(&mut *raw, &mut *raw) }
}
