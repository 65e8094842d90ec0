//! How a function on a stream steps aside, to wait for a descriptor or to call a cookie's function.
//!
//! Most functions then start again. That is right because each keeps its progress in the stream: what it read stays in
//! the buffer until it has all that it needs, and what it flushed has left the buffer. So such a function must have no
//! other effect before its last transfer. A function that writes cannot start again, and says how it goes on instead.

use std::rc::Rc;

use crate::call::{Call, Failure, LibraryResult};

/// The rest of a function. It is never changed, so copies of the process may share it.
pub(super) type Rest = Rc<dyn Fn(&mut Call<'_>) -> LibraryResult>;

/// How the running function goes on after it has stepped aside.
#[derive(Clone)]
pub(super) enum Resume {
    /// It cannot step aside. A pipe then takes more than it holds.
    Never,
    Restart,
    With(Rest),
}

impl Resume {
    pub(super) fn with(rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static) -> Self {
        Self::With(Rc::new(move |c| rest.clone()(c)))
    }

    /// Ends the running function with the reply of `step`, which must go on with the rest that it gets.
    pub(super) fn after(&self, c: &mut Call<'_>, step: impl FnOnce(&mut Call<'_>, Rest) -> LibraryResult) -> Failure {
        let rest: Rest = match (self, c.repeatable(|c| c.enter())) {
            (Self::With(rest), _) => rest.clone(),
            (Self::Restart, Some(again)) => Rc::new(move |c| again.clone()(c)),
            (Self::Restart, None) if c.parameter_count() == 0 => Rc::new(|c| c.enter()),
            _ => return c.unsupported(format_args!("on a stream that must wait, or that has a cookie")).into(),
        };
        let reply = step(c, rest);
        c.divert(reply)
    }
}
