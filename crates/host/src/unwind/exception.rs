//! The unwinder's interface, by which Rust throws, and backtraces.

use llvet_machine::Reply;
use llvet_semantics::Scalar;

use crate::call::{Table, on_linux64, sig};
use crate::linux::process::abort_run;

/// `_URC_FOREIGN_EXCEPTION_CAUGHT` and `_URC_END_OF_STACK`.
const CAUGHT: u64 = 1;
const END_OF_STACK: i32 = 5;

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("_Unwind_RaiseException _Unwind_Resume_or_Rethrow", sig!(fn(Ptr) -> Int), |c| {
        let exception = c.pointer(0)?;
        Ok(Reply::Unwind { exception, uncaught: c.then(|c, _| c.give(END_OF_STACK)) })
    }),
    on_linux64("_Unwind_Resume", sig!(fn(Ptr)), |c| {
        let uncaught = c.then(|c, _| Err(abort_run(c, format_args!("no frame catches the resumed exception")).into()));
        Ok(Reply::Unwind { exception: c.pointer(0)?, uncaught })
    }),
    on_linux64("_Unwind_DeleteException", sig!(fn(Ptr)), |c| {
        let exception = c.pointer(0)?;
        let cleanup = c.load_pointer(exception.offset(8))?;
        if cleanup.is_null() {
            return c.give(());
        }
        c.call_back(cleanup, vec![Scalar::int(32, CAUGHT).into(), c.pointer_value(exception)], |c, _| c.give(()))
    })
    .calling_back(),
    // There is no machine code to walk, so a backtrace is empty.
    on_linux64("_Unwind_Backtrace", sig!(fn(Ptr, Ptr) -> Int), |c| c.give(END_OF_STACK)),
];
