//! Counts why compiled code gives up control, and prints the most frequent at the end of a run. Only the `census` feature
//! builds it.

use std::mem::{Discriminant, discriminant};

use rustc_hash::FxHashMap;

use super::{Handover, Session};

const ROWS: usize = 400;

/// By the kind of handover and its `pc`: how often, and a description.
#[derive(Clone, Debug, Default)]
pub(super) struct Census(FxHashMap<(Discriminant<Handover>, u32), (u64, String)>);

impl Census {
    pub fn count(&mut self, session: &Session<'_, '_>, handover: Handover) {
        let pc = match handover {
            Handover::Refused(pc) | Handover::Arrived(pc) | Handover::HandedBack(pc) | Handover::GaveUp(pc) => pc,
            Handover::Halted(halt) => halt.pc,
        };
        let describe = || {
            let name = session.core.program.module.global_name(session.routine().global());
            format!("{handover:?} {name} {:?}", session.core.code.ops[pc as usize])
        };
        self.0.entry((discriminant(&handover), pc)).or_insert_with(|| (0, describe())).0 += 1;
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        let mut rows: Vec<_> = self.0.values().collect();
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows.iter().take(ROWS).for_each(|(count, what)| eprintln!("handover {count} {what}"));
    }
}
