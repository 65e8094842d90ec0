//! The user and the groups of the process.
//!
//! Without privileges a process may only take one of its real, effective and saved numbers. All three are the same
//! here, so no call that succeeds changes anything.

use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::USER;

const OWN: i32 = USER as i32;
const UNCHANGED: i32 = -1;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("setuid seteuid setgid setegid", sig!(fn(Int) -> Int), |c| match c.int(0)? {
        UNCHANGED => Err(Errno::INVAL.into()),
        _ => assume_numbers(c),
    }),
    on_linux64("setreuid setregid", sig!(fn(Int, Int) -> Int), assume_numbers),
    on_linux64("setresuid setresgid", sig!(fn(Int, Int, Int) -> Int), assume_numbers),
    // These give the previous number, whether or not they succeed.
    on_linux64("setfsuid setfsgid", sig!(fn(Int) -> Int), |c| c.give(OWN)),
    on_linux64("getresuid getresgid", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        for index in 0..3 {
            let number = c.pointer(index)?;
            c.store_int(number, OWN)?;
        }
        c.give(0)
    }),
    on_linux64("getgroups", sig!(fn(Int, Ptr) -> Int), |c| {
        match (c.int(0)?, c.pointer(1)?) {
            (..0, _) => return Err(Errno::INVAL.into()),
            (0, _) => {}
            (_, list) => c.store_int(list, OWN)?,
        }
        c.give(1)
    }),
    on_linux64("group_member", sig!(fn(Int) -> Int), |c| {
        let group = c.int(0)?;
        c.give(group == OWN)
    }),
];

fn assume_numbers(c: &mut Call<'_>) -> LibraryResult {
    for index in 0..c.parameter_count() {
        if !matches!(c.int(index)?, OWN | UNCHANGED) {
            return Err(Errno::PERM.into());
        }
    }
    c.give(0)
}
