//! Counts what leaves the dispatch loop, and prints the most frequent at the end of a run: where to look for speed.
//! Only the `census` feature builds it.

use rustc_hash::FxHashMap;

use super::Fast;
use super::dispatch::Exit;
use crate::machine::Machine;

const ROWS: usize = 400;

#[derive(Debug, Default)]
pub(super) struct Census {
    /// By `pc` and whether the exit entered a callee: how often, and a description.
    exits: FxHashMap<(u32, bool), (u64, String)>,
}

impl Machine<'_, Fast> {
    pub(super) fn count_exit(&mut self, exit: Exit) {
        let (top, entered) = (*self.thread.top(), matches!(exit, Exit::Entered { .. }));
        if let Some((count, _)) = self.engine.census.exits.get_mut(&(top.pc, entered)) {
            return *count += 1;
        }
        let code = &self.engine.code;
        let what = match exit {
            Exit::Due { .. } => return,
            Exit::Entered { site } => {
                let promises = code.sites[site as usize].link.promises.map(|it| &self.engine.promises[it as usize]);
                format!("Entered line {} {promises:?}", self.module[top.routine.global()].location.line)
            }
            Exit::GaveUp => {
                let inst = self.facts_of(top.routine).order[code.sources[top.pc as usize].position as usize];
                let op = format!("{:?}", code.ops[top.pc as usize]);
                let name = op.split(['(', ' ']).next().unwrap_or_default();
                format!("{name} line {}", self.function(top.routine)[inst].location.line)
            }
        };
        self.engine.census.exits.insert((top.pc, entered), (1, what));
    }
}

impl Drop for Census {
    fn drop(&mut self) {
        let mut rows: Vec<_> = self.exits.values().collect();
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows.iter().take(ROWS).for_each(|(count, what)| eprintln!("census {count} {what}"));
    }
}
