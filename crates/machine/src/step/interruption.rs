//! A thread that is interrupted, between two instructions or in a wait, so that the host can run a signal's handler.
//!
//! What the interrupted calls promise says nothing of a handler, and a handler may change what they rely on. So their
//! promises end here.

use llvet_memory::{Departure, Point, Routine};
use llvet_semantics::Stop;

use crate::state::{Engine, Frame, Interrupted, Machine, Status, Window};

impl<E: Engine> Machine<'_, E> {
    /// Gives the host a frame above the newest.
    pub(crate) fn begin_interruption(&mut self) -> Result<(), Stop> {
        self.memory.void_promises();
        let end = self.thread.top().window.end;
        self.push_frame(Frame::new(Routine::RUNTIME, Point::HEADER, 0, Window { start: end, end }))?;
        let status = std::mem::replace(&mut self.thread.status, Status::Running);
        let last_entered = std::mem::take(&mut self.thread.last_entered);
        let extra = self.thread.extra();
        extra.interrupted = Some(Box::new(Interrupted { status, last_entered }));
        extra.is_outside_nosync = true;
        Ok(())
    }

    /// Whether the newest frame is one that an interruption made.
    #[inline]
    pub(crate) fn is_in_interruption(&self) -> bool {
        self.thread.top().routine == Routine::RUNTIME && self.thread.depth() > 0
    }

    /// Ends that frame. A wait that it interrupted ends too, and the host decides whether to take it up again.
    pub(crate) fn end_interruption(&mut self) {
        let interrupted = self.thread.extra().interrupted.take().expect("an interruption's frame knows of it");
        self.pop_frame(Departure::Return);
        self.thread.last_entered = interrupted.last_entered;
        self.thread.status = match interrupted.status {
            Status::Waiting { .. } => Status::Waking { timed_out: true },
            other => other,
        };
    }
}
