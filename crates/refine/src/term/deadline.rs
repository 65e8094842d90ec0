//! A hard bound on time. All long work makes or visits terms or nodes, and calls [`tick`] as it does. Once the time is up, the
//! stack is unwound to where the bound was set.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

/// How many steps pass between two looks at the clock.
const STEPS_UNTIMED: u32 = 1024;

struct TimeIsUp;

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
    static STEPS: Cell<u32> = const { Cell::new(0) };
}

/// The result of `work`, unless it is still going at `deadline`. Whatever it was changing is then of no use.
pub fn until<T>(deadline: Instant, work: impl FnOnce() -> T) -> Option<T> {
    let outer = DEADLINE.replace(Some(DEADLINE.get().map_or(deadline, |outer| outer.min(deadline))));
    let result = catch_unwind(AssertUnwindSafe(work));
    DEADLINE.set(outer);
    result.map_or_else(|payload| if payload.is::<TimeIsUp>() { None } else { resume_unwind(payload) }, Some)
}

/// Counts one step of work, and unwinds if the time is up.
pub fn tick() {
    let count = STEPS.replace(STEPS.get().wrapping_add(1));
    if count.is_multiple_of(STEPS_UNTIMED) && DEADLINE.get().is_some_and(|deadline| Instant::now() >= deadline) {
        resume_unwind(Box::new(TimeIsUp));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::Term;

    #[test]
    fn endless_work_is_given_up_and_terms_can_be_made_afterwards() {
        let endless = || (0..).map(|number| Term::number(64, number)).find(|term| term.width() == 1);
        assert!(until(Instant::now(), endless).is_none());
        assert!((0..5000).all(|number| Term::number(64, number).small_value() == Some(number)));
    }
}
