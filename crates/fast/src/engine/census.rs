//! Counts what leaves the dispatch loop, and prints the most frequent at the end of a run: where to look for speed.
//! Only the `census` feature builds it.

use rustc_hash::FxHashMap;

use super::FastMachine;
use crate::dispatch::Exit;

const ROWS: usize = 400;

#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    /// By `pc` and whether the exit entered a callee: how often, and a description.
    exits: FxHashMap<(u32, bool), (u64, String)>,
}

pub(super) fn count(machine: &mut FastMachine<'_>, exit: Exit) {
    let (top, entered) = (*machine.thread.top(), matches!(exit, Exit::Entered { .. }));
    if let Some((count, _)) = machine.engine.census.exits.get_mut(&(top.pc, entered)) {
        return *count += 1;
    }
    let code = &machine.engine.code;
    let what = match exit {
        Exit::Due { .. } | Exit::Watched => return,
        Exit::Entered { site } => {
            let promises = code.sites[site as usize].link.promises.map(|it| &machine.engine.promises[it as usize]);
            let scoped = code.sites[site as usize].scoped.map(|it| &code.scoped_sites[it as usize]);
            format!("Entered line {} {scoped:?} {promises:?}", machine.module[top.routine.global()].location.line)
        }
        Exit::GaveUp | Exit::HostCall { .. } => {
            let inst = machine.running_outline().order[code.sources[top.pc as usize].position as usize];
            let op = format!("{:?}", code.ops[top.pc as usize]);
            let name = op.split(['(', ' ']).next().unwrap_or_default();
            format!("{name} line {}", machine.program.function(top.routine)[inst].location.line)
        }
    };
    machine.engine.census.exits.insert((top.pc, entered), (1, what));
}

impl Drop for Census {
    fn drop(&mut self) {
        let mut rows: Vec<_> = self.exits.values().collect();
        rows.sort_unstable_by(|a, b| b.cmp(a));
        rows.iter().take(ROWS).for_each(|(count, what)| eprintln!("census {count} {what}"));
    }
}
