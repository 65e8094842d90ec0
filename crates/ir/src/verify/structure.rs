//! The shape of a body: terminators, references to blocks and values, and phis.

use cranelift_entity::SecondaryMap;

use super::{BodyContext, Check, Verifier};
use crate::analysis::Cfg;
use crate::{Block, DebugOperand, Inst, InstKind, MdValue, Value};

impl Verifier<'_> {
    /// Checks what the other checks take for granted, and says whether they can go on.
    pub(super) fn check_skeleton(&mut self, body: BodyContext<'_>) -> bool {
        let function = body.function;
        let faults_before = self.findings.len();
        for block in function.layout.blocks() {
            let last = function.layout.last_inst(block);
            if function.terminator(block).is_none() {
                let place = last.map_or(function[block].location, |last| function[last].location);
                self.report(place, Err(fault!(BlockTerminator, "{} has no terminator", body.show_block(block))));
            }
            for inst in function.layout.block_insts(block) {
                self.report(function[inst].location, check_placement(body, block, inst, last == Some(inst)));
            }
        }
        self.findings.len() == faults_before
    }

    /// Checks the edges into each block against its phis.
    pub(super) fn check_edges(&mut self, body: BodyContext<'_>, cfg: &Cfg) {
        let function = body.function;
        let mut tally = SecondaryMap::new();
        for block in function.layout.blocks() {
            if cfg.entry() == Some(block) {
                for branch in cfg.predecessors(block).iter().filter_map(|&from| function.terminator(from)) {
                    let fault = fault!(EntryPredecessor, "cannot branch to the entry block {}", body.show_block(block));
                    self.record(
                        function[branch].location,
                        fault.with_help("begin with a block that only branches to it"),
                    );
                }
            }
            for phi in function.layout.block_insts(block) {
                let InstKind::Phi { incoming } = &function[phi].kind else { break };
                if !incoming.iter().map(|(_, from)| from).eq(cfg.predecessors(block)) || has_repeats(incoming) {
                    self.report(function[phi].location, check_phi(body, incoming, cfg.predecessors(block), &mut tally));
                    incoming.iter().for_each(|&(_, from)| tally[from] = None);
                }
            }
        }
    }
}

/// Predecessors are listed with repeats side by side.
fn has_repeats(incoming: &[(Value, Block)]) -> bool {
    incoming.windows(2).any(|pair| pair[0].1 == pair[1].1)
}

fn check_placement(body: BodyContext<'_>, block: Block, inst: Inst, is_last: bool) -> Check {
    let (function, data) = (body.function, &body.function[inst]);
    let layout = &function.layout;
    ensure!(layout.inst_block(inst) == Some(block), BlockMembership, "{inst} does not record {block}, which lists it");
    let mut dangling = None;
    data.kind.for_each_operand(|value| {
        if !exists(body, value) {
            dangling = Some(value);
        }
    });
    for record in &data.debug_records {
        // A record may outlive its value, which then just has no location; but the id must be one of this function.
        let values = match &record.operand {
            Some(DebugOperand::Value(value)) => std::slice::from_ref(value),
            Some(DebugOperand::List(values)) => values,
            None => &[],
        };
        let is_foreign = |value: &&Value| value.as_inst().is_some_and(|inst| !function.insts.is_valid(inst));
        dangling = dangling.or(values.iter().find(is_foreign).copied());
    }
    if let Some(value) = dangling {
        return Err(fault!(DanglingReference, "`{}` uses {value:?}, which is not in the function", data.kind.opcode()));
    }
    let mut targets_exist = true;
    if let InstKind::Phi { incoming } = &data.kind {
        targets_exist = incoming.iter().all(|&(_, from)| layout.contains_block(from));
    } else if data.kind.is_terminator() {
        ensure!(is_last, BlockTerminator, "`{}` is in the middle of {}", data.kind.opcode(), body.show_block(block));
        data.kind.for_each_successor(|target| targets_exist &= layout.contains_block(target));
    }
    ensure!(targets_exist, DanglingReference, "`{}` names a block that is not in the function", data.kind.opcode());
    Ok(())
}

#[inline]
fn exists(body: BodyContext<'_>, value: Value) -> bool {
    let layout = &body.function.layout;
    let is_placed = |inst| layout.inst_block(inst).is_some_and(|block| layout.contains_block(block));
    let is_parameter = |index| (index as usize) < body.function.params.len();
    match value {
        Value::Inst(inst) => is_placed(inst),
        Value::Param(index) => is_parameter(index),
        Value::Constant(_) => true,
        Value::Metadata(node) => match *body.module.node(node).operands {
            [MdValue::Inst(inst)] => is_placed(inst),
            [MdValue::Param(index)] => is_parameter(index),
            _ => true,
        },
    }
}

/// Matches entries to edges, in time proportional to the entries. `tally` holds each block's value and unmatched count.
fn check_phi(
    body: BodyContext<'_>,
    incoming: &[(Value, Block)],
    predecessors: &[Block],
    tally: &mut SecondaryMap<Block, Option<(Value, usize)>>,
) -> Check {
    for &(value, from) in incoming {
        let (first, count) = tally[from].get_or_insert((value, 0));
        ensure!(*first == value, PhiEntries, "the phi has two different values for {}", body.show_block(from));
        *count += 1;
    }
    for &from in predecessors {
        let message = match &mut tally[from] {
            Some((_, count @ 1..)) => {
                *count -= 1;
                continue;
            }
            Some(_) => format!("{} has several edges to this block, and each needs an entry", body.show_block(from)),
            None => format!("the phi has no entry for the predecessor {}", body.show_block(from)),
        };
        let branch = body.function.terminator(from).map(|branch| body.function[branch].location).unwrap_or_default();
        return Err(Box::new(fault!(PhiEntries, "{message}").with_related(branch, "the edge leaves from here")));
    }
    match incoming.iter().find(|&&(_, from)| tally[from].is_some_and(|(_, count)| count > 0)) {
        Some(&(_, from)) if predecessors.contains(&from) => Err(fault!(
            PhiEntries,
            "the phi has more entries for {} than that block has edges here",
            body.show_block(from)
        )),
        Some(&(_, from)) => {
            Err(fault!(PhiEntries, "the phi lists {}, which is not a predecessor", body.show_block(from)))
        }
        None => Ok(()),
    }
}
