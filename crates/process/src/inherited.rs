//! The descriptors that this process was started with.

use std::fs::{self, File};
use std::os::fd::BorrowedFd;

use rustix::io::{FdFlags, fcntl_getfd};

/// A duplicate of each descriptor above 2 that a child would inherit, with its number. Rust opens no such descriptor.
#[allow(unsafe_code, reason = "only a number tells of an inherited descriptor")]
pub fn inherited_descriptors() -> Vec<(i32, File)> {
    let names = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers: Vec<i32> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    let duplicate = |number| {
        // SAFETY: it is only handed to `fcntl`, which fails for a number that is no longer open.
        let descriptor = unsafe { BorrowedFd::borrow_raw(number) };
        fcntl_getfd(descriptor).ok().filter(|flags| !flags.contains(FdFlags::CLOEXEC))?;
        Some((number, descriptor.try_clone_to_owned().ok()?.into()))
    };
    numbers.into_iter().filter(|&number| number > 2).filter_map(duplicate).collect()
}
