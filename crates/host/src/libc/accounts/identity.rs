//! The user and the groups of the process.
//!
//! Without privileges a process may only take one of its real, effective and saved numbers. All three are the same
//! here, so no call that succeeds changes anything.

use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::{User, own_numbers};

const UNCHANGED: i32 = -1;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("setuid seteuid", sig!(fn(Int) -> Int), |c| assume_number(c, own_numbers(c).user)),
    on_linux64("setgid setegid", sig!(fn(Int) -> Int), |c| assume_number(c, own_numbers(c).group)),
    on_linux64("setreuid", sig!(fn(Int, Int) -> Int), |c| assume_numbers(c, own_numbers(c).user)),
    on_linux64("setregid", sig!(fn(Int, Int) -> Int), |c| assume_numbers(c, own_numbers(c).group)),
    on_linux64("setresuid", sig!(fn(Int, Int, Int) -> Int), |c| assume_numbers(c, own_numbers(c).user)),
    on_linux64("setresgid", sig!(fn(Int, Int, Int) -> Int), |c| assume_numbers(c, own_numbers(c).group)),
    // These give the previous number, whether or not they succeed.
    on_linux64("setfsuid", sig!(fn(Int) -> Int), |c| c.give(own_numbers(c).user)),
    on_linux64("setfsgid", sig!(fn(Int) -> Int), |c| c.give(own_numbers(c).group)),
    on_linux64("getresuid", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| store_thrice(c, own_numbers(c).user)),
    on_linux64("getresgid", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| store_thrice(c, own_numbers(c).group)),
    on_linux64("getgroups", sig!(fn(Int, Ptr) -> Int), |c| {
        let (room, list, groups) = (c.int(0)?, c.pointer(1)?, c.state.get::<User>().groups.clone());
        if room != 0 {
            if room < groups.len() as i32 {
                return Err(Errno::INVAL.into());
            }
            (0..).zip(&groups).try_for_each(|(index, &group)| c.store_int(list.offset(4 * index), group))?;
        }
        c.give(groups.len())
    }),
    on_linux64("group_member", sig!(fn(Int) -> Int), |c| {
        let group = c.int(0)?;
        c.give(c.state.get::<User>().groups.contains(&group))
    }),
];

fn store_thrice(c: &mut Call<'_>, own: i32) -> LibraryResult {
    for index in 0..3 {
        let number = c.pointer(index)?;
        c.store_int(number, own)?;
    }
    c.give(0)
}

fn assume_number(c: &mut Call<'_>, own: i32) -> LibraryResult {
    if c.int(0)? == UNCHANGED { Err(Errno::INVAL.into()) } else { assume_numbers(c, own) }
}

fn assume_numbers(c: &mut Call<'_>, own: i32) -> LibraryResult {
    for index in 0..c.parameter_count() {
        match c.int(index)? {
            wanted if wanted == own || wanted == UNCHANGED => {}
            _ if own_numbers(c).user == 0 => return Err(c.unsupported(format_args!("by root")).into()),
            _ => return Err(Errno::PERM.into()),
        }
    }
    c.give(0)
}
