//! `setjmp` and `longjmp`.

use llvet_machine::{Kind, Pointer, Reply};
use llvet_semantics::{Rule, Scalar};

use crate::call::{Call, LibraryResult, Table, on_linux64, portable, sig};
use crate::linux::signal;

// A `jmp_buf` holds the machine's target, whether it saved the signal mask, and the mask.
const SAVES_MASK: u64 = 8;
const MASK: u64 = 16;

pub(crate) const FUNCTIONS: Table = &[
    portable("_setjmp", sig!(fn(Ptr) -> Int), |c| setjmp(c, None)),
    portable("setjmp", sig!(fn(Ptr) -> Int), |c| setjmp(c, Some(signal::mask(c)))),
    on_linux64("sigsetjmp __sigsetjmp", sig!(fn(Ptr, Int) -> Int), |c| {
        let saves_mask = c.int(1)? != 0;
        setjmp(c, saves_mask.then(|| signal::mask(c)))
    }),
    portable("longjmp _longjmp __longjmp_chk", sig!(fn(Ptr, Int)), jump_as_asked),
    on_linux64("siglongjmp", sig!(fn(Ptr, Int)), jump_as_asked),
];

fn jump_as_asked(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, value) = (c.pointer(0)?, c.int(1)?);
    longjmp(c, buffer, value)
}

fn setjmp(c: &mut Call<'_>, mask: Option<u64>) -> LibraryResult {
    let (buffer, target) = (c.pointer(0)?, c.guest.jump_target());
    let fields = [(0, 8, target as i64), (SAVES_MASK, 8, mask.is_some().into()), (MASK, 8, mask.unwrap_or(0) as i64)];
    c.write_record(buffer, MASK + 8, &fields)?;
    c.give(0)
}

pub(crate) fn longjmp(c: &mut Call<'_>, buffer: Pointer, value: i32) -> LibraryResult {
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
