//! `fork` and its kin, with the handlers of `pthread_atfork`.

use llvet_machine::Pointer;
use llvet_semantics::{Rule, Scalar, Value};

use crate::call::{Call, Errno, LibraryResult, Table, on_linux, on_linux64, sig};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::{close_descriptor, duplicate_descriptor};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, enter_directory};
use crate::linux::lifecycle;
use crate::linux::process::{exit_now, start_session};
use crate::linux::signal::CHILD;

/// The functions that `pthread_atfork` has registered, oldest first.
#[derive(Clone, Default)]
struct ForkHandlers(Vec<Handlers>);

#[derive(Clone, Copy)]
struct Handlers {
    prepare: Pointer,
    parent: Pointer,
    child: Pointer,
}

pub(super) const FUNCTIONS: Table = &[
    on_linux64("fork __fork", sig!(fn() -> Int), |c| fork(c, |c, child| c.give(child))).calling_back(),
    on_linux64("_Fork", sig!(fn() -> Int), |c| copy(c, |c, child| c.give(child))),
    // The child gets its own memory, as POSIX allows.
    on_linux64("vfork __vfork", sig!(fn() -> Int), |c| {
        copy(
            c,
            |c, child| if child == 0 { c.give(0) } else { lifecycle::await_start(c, child, move |c, _| c.give(child)) },
        )
    }),
    on_linux64("clone", sig!(fn(Ptr, Ptr, Int, Ptr, ...) -> Int), clone).calling_back(),
    on_linux64("daemon", sig!(fn(Int, Int) -> Int), daemon).calling_back(),
    on_linux("pthread_atfork", sig!(fn(Ptr, Ptr, Ptr) -> ErrorNumber), register),
    on_linux64("__register_atfork", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> ErrorNumber), register),
];

fn register(c: &mut Call<'_>) -> LibraryResult {
    let handlers = Handlers { prepare: c.pointer(0)?, parent: c.pointer(1)?, child: c.pointer(2)? };
    c.state.get_mut::<ForkHandlers>().0.push(handlers);
    c.give(0)
}

/// Copies the process. `rest` runs in both, and gets the child's number in the parent and zero in the child.
fn copy(c: &mut Call<'_>, rest: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static) -> LibraryResult {
    let in_child = rest.clone();
    lifecycle::fork(c, |c| in_child(c, 0), rest)
}

/// The same, between the handlers.
fn fork(c: &mut Call<'_>, rest: impl FnOnce(&mut Call<'_>, i32) -> LibraryResult + Clone + 'static) -> LibraryResult {
    let all = c.state.get::<ForkHandlers>().0.clone();
    let before = all.iter().map(|handlers| handlers.prepare).collect();
    call_from_last(c, before, move |c| {
        copy(c, move |c, child| {
            let after = all.iter().rev().map(|handlers| if child == 0 { handlers.child } else { handlers.parent });
            call_from_last(c, after.collect(), move |c| rest(c, child))
        })
    })
}

fn call_from_last(
    c: &mut Call<'_>,
    mut functions: Vec<Pointer>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    functions.retain(|function| !function.is_null());
    match functions.pop() {
        Some(function) => c.call_back(function, Vec::new(), |c, _| call_from_last(c, functions, rest)),
        None => rest(c),
    }
}

/// Only the form that shares nothing, which is a `fork` whose child calls a function.
fn clone(c: &mut Call<'_>) -> LibraryResult {
    let (function, stack, flags, argument) = (c.pointer(0)?, c.pointer(1)?, c.int(2)?, c.pointer(3)?);
    if function.is_null() || stack.is_null() {
        return Err(Errno::INVAL.into());
    } else if flags != CHILD {
        return Err(c.unsupported(format_args!("with any flags but `SIGCHLD`")).into());
    }
    copy(c, move |c, child| {
        if child != 0 {
            return c.give(child);
        }
        c.call_back(function, vec![c.pointer_value(argument)], |c, result| {
            let status = if let Value::Scalar(status) = result { status } else { Scalar::int(32, 0) };
            c.guest.require_defined(Rule::LibraryInput, "the status of the child", &status)?;
            exit_now(c, status.bits.low_u64() as i32)
        })
    })
}

fn daemon(c: &mut Call<'_>) -> LibraryResult {
    let (keeps_folder, keeps_streams) = (c.int(0)? != 0, c.int(1)? != 0);
    fork(c, move |c, child| {
        if child != 0 {
            return exit_now(c, 0);
        }
        start_session(c)?;
        if !keeps_folder {
            enter_directory(c, &Name::relative(b"/".to_vec()))?;
        }
        if !keeps_streams {
            let null = open_path(c, &Name::relative(b"/dev/null".to_vec()), OpenFlags(OpenFlags::READ_WRITE), 0)?;
            for number in 0..=2 {
                duplicate_descriptor(c, null, number)?;
            }
            if null > 2 {
                close_descriptor(c, null)?;
            }
        }
        c.give(0)
    })
}
