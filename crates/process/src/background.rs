//! A child that runs beside llvet, with the streams that its caller has chosen.

use std::io;
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, kill_process};

use crate::Termination;
use crate::cancel::Lease;
use crate::child::family;

/// A running child. Dropping it ends the child and its descendants.
pub struct Background {
    child: Child,
    end: Option<Termination>,
    _lease: Lease,
}

impl Background {
    /// Starts `command`, and drops with it this side's copies of the child's streams.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let lease = Lease::take().map_err(|_| io::ErrorKind::Interrupted)?;
        Ok(Self { child: command.spawn()?, end: None, _lease: lease })
    }

    /// How it has ended, if it has.
    pub fn end(&mut self) -> Option<Termination> {
        if self.end.is_none() {
            self.end = self.child.try_wait().map_or(Some(Termination::Stopped), |status| status.map(Termination::of));
        }
        self.end
    }

    /// Sends it one of the standard signals, unless it has ended.
    pub fn signal(&mut self, signal: i32) {
        if let (None, Some(signal)) = (self.end(), Signal::from_named_raw(signal)) {
            let _ = kill_process(Pid::from_child(&self.child), signal);
        }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // Once it has been waited for, its number may be another's.
        if self.end().is_none() {
            let members = family(self.child.id()).into_iter().filter_map(|id| Pid::from_raw(id.parse().ok()?));
            for member in members {
                let _ = kill_process(member, Signal::KILL);
            }
            let _ = self.child.wait();
        }
    }
}
