//! Lets a phi share a register with its operands wherever their lives do not overlap, so that most edges move nothing.

use std::ops::Range;

use llvet_ir::{Block, Function, InstKind, SecondaryMap};
use llvet_machine::engine::{Operand, Outline};
use rustc_hash::FxHashMap;

use super::plan::Plan;

/// Sorted, disjoint stretches of time. Position `p` reads at `2p` and writes at `2p + 1`.
type LiveRange = Vec<Range<u32>>;

struct Coalescer<'a> {
    function: &'a Function,
    outline: &'a Outline,
    plan: &'a Plan,
    predecessors: SecondaryMap<Block, Vec<Block>>,
    /// The last value that was found live out of each block.
    live_out: SecondaryMap<Block, Option<Operand>>,
    /// The work left. It keeps huge functions linear, at the price of some moves.
    budget: i64,
}

impl Coalescer<'_> {
    fn life(&mut self, value: Operand) -> LiveRange {
        let outline = self.outline;
        let start = |block| 2 * outline.block_start[block];
        let (home, born) = match value {
            Operand::Inst(inst) => {
                let (position, is_phi) = (outline.position[inst], self.function[inst].kind.is_phi());
                let block = outline.block_of[position as usize];
                (block, if is_phi { start(block) } else { 2 * position + 1 })
            }
            _ => (outline.block_of[0], 0),
        };
        let (mut life, mut work) = (Vec::from_iter(std::iter::once(born..born + 1)), Vec::new());
        for site in self.plan.uses(value) {
            work.push((outline.block_of[site.position as usize], 2 * site.position + 1 + u32::from(site.on_edge)));
        }
        while let Some((block, end)) = work.pop() {
            self.budget -= 1;
            if block == home && born < end {
                life.push(born..end);
                continue;
            }
            life.push(start(block)..end);
            for &before in &self.predecessors[block] {
                if self.live_out[before].replace(value) != Some(value) {
                    let terminator = self.function.layout.last_inst(before).expect("a block has a terminator");
                    work.push((before, 2 * outline.position[terminator] + 2));
                }
            }
            self.budget -= self.predecessors[block].len() as i64;
        }
        life.sort_unstable_by_key(|stretch| stretch.start);
        life.dedup_by(|next, kept| {
            let joins = next.start <= kept.end;
            kept.end = if joins { kept.end.max(next.end) } else { kept.end };
            joins
        });
        life
    }
}

/// Both lives as one, unless they overlap.
fn join(a: &LiveRange, b: &LiveRange) -> Option<LiveRange> {
    let mut both: LiveRange = a.iter().chain(b).cloned().collect();
    both.sort_by_key(|stretch| stretch.start);
    both.windows(2).all(|pair| pair[0].end <= pair[1].start).then_some(both)
}

/// How many loops each position lies in, taking every backward jump for one.
pub(crate) fn loop_depths(function: &Function, outline: &Outline) -> Vec<u32> {
    let mut last_jump = FxHashMap::default();
    for (position, &inst) in (0..).zip(&outline.order) {
        function[inst].kind.for_each_successor(|target| {
            if outline.block_start[target] <= position {
                last_jump.insert(outline.block_start[target], position);
            }
        });
    }
    let mut depths = vec![0u32; outline.order.len() + 1];
    for (start, end) in last_jump {
        depths[start as usize] = depths[start as usize].wrapping_add(1);
        depths[end as usize + 1] = depths[end as usize + 1].wrapping_sub(1);
    }
    (1..depths.len()).for_each(|index| depths[index] = depths[index].wrapping_add(depths[index - 1]));
    depths
}

/// Maps each value that shares a register to its group's leader, which is the parameter if there is one.
pub(crate) fn coalesce(
    function: &Function,
    outline: &Outline,
    plan: &Plan,
    depths: &[u32],
    may_share: impl Fn(Operand) -> bool,
) -> FxHashMap<Operand, Operand> {
    let mut pairs = Vec::new();
    for &phi in outline.order.iter().filter(|&&inst| function[inst].kind.is_phi() && may_share(inst.into())) {
        let InstKind::Phi { incoming } = &function[phi].kind else { continue };
        for &(operand, block) in incoming.iter().filter(|&&(operand, _)| may_share(operand)) {
            let start = outline.block_start[block];
            pairs.push((
                std::cmp::Reverse((depths[start as usize], start >= outline.position[phi])),
                Operand::Inst(phi),
                operand,
            ));
        }
    }
    let mut leaders = FxHashMap::default();
    if pairs.is_empty() || outline.may_be_reentered {
        return leaders;
    }
    pairs.sort_by_key(|&(priority, ..)| priority);

    let mut predecessors = SecondaryMap::<Block, Vec<Block>>::new();
    for block in function.layout.blocks() {
        for target in function.successors(block) {
            if predecessors[target].last() != Some(&block) {
                predecessors[target].push(block);
            }
        }
    }
    let budget = 100_000 + 200 * outline.order.len() as i64;
    let mut coalescer = Coalescer { function, outline, plan, predecessors, live_out: SecondaryMap::new(), budget };
    let mut groups = FxHashMap::<Operand, (LiveRange, Vec<Operand>)>::default();
    for (_, phi, operand) in pairs {
        let mut pair = [phi, operand].map(|value| leaders.get(&value).copied().unwrap_or(value));
        if pair[0] == pair[1] || coalescer.budget < 0 {
            continue;
        }
        pair.sort_by_key(|leader| !matches!(leader, Operand::Param(_)));
        for leader in pair {
            groups.entry(leader).or_insert_with(|| (coalescer.life(leader), vec![leader]));
        }
        let [kept, merged] = pair.map(|leader| &groups[&leader]);
        coalescer.budget -= (kept.0.len() + merged.0.len() + merged.1.len()) as i64;
        let Some(life) = join(&kept.0, &merged.0) else { continue };
        let members = groups.remove(&pair[1]).map(|(_, members)| members).unwrap_or_default();
        leaders.extend(members.iter().chain([&pair[0]]).map(|&member| (member, pair[0])));
        groups.entry(pair[0]).and_modify(|group| {
            group.0 = life;
            group.1.extend(members);
        });
    }
    leaders
}
