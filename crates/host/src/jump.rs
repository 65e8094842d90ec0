//! Leaving several frames at once: `longjmp`, and the unwinder's interface. The machine walks the frames.

use llvet_machine::{Kind, Pointer, Reply};
use llvet_semantics::{Rule, Scalar};

use crate::call::{Call, Outcome};
use crate::signal;
use crate::table::Table;

/// `_URC_FOREIGN_EXCEPTION_CAUGHT` and `_URC_END_OF_STACK`.
const CAUGHT: u64 = 1;
const END_OF_STACK: i32 = 5;

// A `jmp_buf` holds the machine's target, whether it saved the signal mask, and the mask.
const SAVES_MASK: u64 = 8;
const MASK: u64 = 16;

pub(crate) const FUNCTIONS: Table = &[
    ("_setjmp", |c| setjmp(c, None)),
    ("setjmp", |c| setjmp(c, Some(signal::mask(c)))),
    ("sigsetjmp __sigsetjmp", |c| {
        let saves_mask = c.int(1)? != 0;
        setjmp(c, saves_mask.then(|| signal::mask(c)))
    }),
    ("longjmp _longjmp siglongjmp __longjmp_chk", |c| {
        let (buffer, value) = (c.pointer(0)?, c.int(1)?);
        longjmp(c, buffer, value)
    }),
    ("_Unwind_RaiseException _Unwind_Resume_or_Rethrow", |c| {
        let exception = c.pointer(0)?;
        Ok(Reply::Unwind { exception, uncaught: c.then(|c, _| c.give(END_OF_STACK)) })
    }),
    ("_Unwind_Resume", |c| {
        let uncaught = c.then(|c, _| Err(c.abort(format_args!("no frame catches the resumed exception")).into()));
        Ok(Reply::Unwind { exception: c.pointer(0)?, uncaught })
    }),
    ("_Unwind_DeleteException", |c| {
        let exception = c.pointer(0)?;
        let cleanup = c.load_pointer(exception.offset(8))?;
        if cleanup.is_null() {
            return c.give(());
        }
        c.call_back(cleanup, vec![Scalar::int(32, CAUGHT).into(), c.pointer_value(exception)], |c, _| c.give(()))
    }),
    // There is no machine code to walk, so a backtrace is empty.
    ("_Unwind_Backtrace", |c| c.give(END_OF_STACK)),
    ("backtrace backtrace_symbols backtrace_symbols_fd dl_iterate_phdr dladdr", |c| c.give(0)),
];

fn setjmp(c: &mut Call<'_>, mask: Option<u64>) -> Outcome {
    let (buffer, target) = (c.pointer(0)?, c.guest.jump_target());
    let fields = [(0, 8, target as i64), (SAVES_MASK, 8, mask.is_some().into()), (MASK, 8, mask.unwrap_or(0) as i64)];
    c.write_record(buffer, MASK + 8, &fields)?;
    c.give(0)
}

pub(crate) fn longjmp(c: &mut Call<'_>, buffer: Pointer, value: i32) -> Outcome {
    let mut field = |offset| {
        let field = c.guest.load(buffer.offset(offset), Kind::Int(64))?;
        c.guest.require_defined(Rule::LongJump, "the buffer of `longjmp`", &field).map(|()| field.bits.low_u64())
    };
    let (target, saves_mask, mask) = (field(0)?, field(SAVES_MASK)?, field(MASK)?);
    if saves_mask != 0 {
        signal::set_mask(c, mask);
    }
    Ok(Reply::LongJump { target, value: Scalar::int(32, if value == 0 { 1 } else { value as u64 }).into() })
}
