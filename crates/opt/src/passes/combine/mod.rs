//! `combine`: applies peephole rules until none applies, in one sweep.
//!
//! The sweep goes in reverse postorder, so an instruction's operands are settled before it is. A change can still
//! matter to what the sweep has passed: an operand may lose a user, or a phi may turn out to have one value. Whatever
//! that can affect goes on a worklist, which is emptied before the sweep goes on.
//!
//! Every rule removes an instruction, looks through one, adds a flag, or moves to the one canonical opcode, so no two
//! rules undo each other.

mod arithmetic;
mod casts;
mod comparisons;
mod folding;
mod logic;
mod pointers;
mod site;

use llvet_ir::{EntitySet, Inst, InstKind, Location, Value};

use self::site::{Rewrite, Site};
use crate::analysis::flow::Flow;
use crate::analysis::speculation::is_total;
use crate::analysis::values::DEEPEST;
use crate::body::Body;
use crate::pattern::Op;

/// A rule's name, and what it makes of an instruction that it applies to.
pub(crate) type Peephole = (&'static str, fn(&mut Site) -> Option<Rewrite>);

/// Every rule.
pub(crate) fn rules() -> impl Iterator<Item = &'static Peephole> {
    [folding::RULES, arithmetic::RULES, casts::RULES, comparisons::RULES, logic::RULES, pointers::RULES]
        .into_iter()
        .flatten()
}

/// The rules that can apply to `op`, beyond those of [`folding`].
fn special_rules(op: Op) -> [&'static [Peephole]; 2] {
    match op {
        Op::Binary(..) => [arithmetic::RULES, logic::RULES],
        Op::Cast(..) => [casts::RULES, &[]],
        Op::Compare(..) => [comparisons::RULES, &[]],
        Op::Select(..) => [logic::RULES, &[]],
        Op::Step(..) => [pointers::RULES, &[]],
        Op::Other => [&[], &[]],
    }
}

struct Combiner<'c, 'a> {
    body: &'c mut Body<'a>,
    flow: &'c Flow,
    /// The instructions that no rule applied to when they were last looked at, and that nothing has affected since.
    settled: EntitySet<Inst>,
    worklist: Vec<Inst>,
    first_change: Option<(&'static str, Location)>,
}

/// Gives the first rule that applied, and where.
pub(crate) fn run(body: &mut Body) -> Option<(&'static str, Location)> {
    let flow = body.flow();
    let mut worklist = body.insts_of(&flow.order);
    worklist.reverse();
    let mut combiner = Combiner { body, flow: &flow, settled: EntitySet::new(), worklist, first_change: None };
    while let Some(inst) = combiner.worklist.pop() {
        if combiner.body.contains(inst) && combiner.settled.insert(inst) {
            combiner.visit(inst);
        }
    }
    combiner.first_change
}

impl Combiner<'_, '_> {
    fn visit(&mut self, inst: Inst) {
        if self.body.users(inst).is_empty() && self.body.is_removable(inst) {
            self.first_change.get_or_insert(("unused", self.body[inst].location));
            let operands = self.body[inst].kind.operands();
            self.body.erase(inst);
            return operands.into_iter().for_each(|operand| self.lost_user(operand));
        }
        let is_access = matches!(self.body[inst].kind, InstKind::Load { .. } | InstKind::Store { .. });
        if is_access || self.try_rules(inst, None) {
            return;
        }
        // An arm that nothing else uses matters only when the condition picks it.
        if let Op::Select(condition, if_true, if_false) = self.body.op(inst.into())
            && self.body.width(condition).is_some()
        {
            for (arm, truth) in [(if_true, true), (if_false, false)] {
                let is_own = |&arm: &Inst| self.body.has_one_use(arm) && is_total(self.body, arm);
                if arm.as_inst().filter(is_own).is_some_and(|arm| self.try_rules(arm, Some((condition, truth)))) {
                    return self.revisit(inst);
                }
            }
        }
    }

    fn try_rules(&mut self, inst: Inst, assumed: Option<(Value, bool)>) -> bool {
        let known = self.body.function().insts.len();
        let mut site = Site::new(self.body, self.flow, inst, assumed);
        let mut fitting = std::iter::once(folding::RULES).chain(special_rules(site.op)).flatten();
        let Some((name, rewrite)) = fitting.find_map(|(name, rule)| Some((*name, rule(&mut site)?))) else {
            return false;
        };
        *self.body.program.rule_counts.entry(name).or_default() += 1;
        self.first_change.get_or_insert((name, self.body[inst].location));
        let operands = self.body[inst].kind.operands();
        self.revisit_dependents(inst, 0);
        match rewrite {
            Rewrite::Value(value) => {
                self.body.replace(inst, value);
                self.lost_user(value);
            }
            Rewrite::Inst(kind, flags) => {
                if std::mem::discriminant(&kind) != std::mem::discriminant(&self.body[inst].kind) {
                    self.body.drop_metadata(inst, |kind| kind != b"dbg");
                }
                self.body.edit(inst, |data| (data.kind, data.flags) = (kind, flags));
                self.revisit(inst);
                let added = self.body.layout().previous_inst(inst).filter(|_| self.body.function().insts.len() > known);
                self.worklist.extend(added);
            }
        }
        let is_kept = |operand: &Value| self.body.contains(inst) && self.body[inst].kind.operands().contains(operand);
        let lost: Vec<Value> = operands.into_iter().filter(|operand| !is_kept(operand)).collect();
        lost.into_iter().for_each(|operand| self.lost_user(operand));
        true
    }

    fn revisit(&mut self, inst: Inst) {
        if self.settled.remove(inst) {
            self.worklist.push(inst);
        }
    }

    /// `value` may now be unused, or have a last user that is free to change it.
    fn lost_user(&mut self, value: Value) {
        match (value, self.body.users(value)) {
            (Value::Inst(inst), []) => self.revisit(inst),
            (Value::Inst(_), &[only]) => self.revisit(only),
            _ => {}
        }
    }

    /// Revisits all that is settled and whose facts may rest on `inst`, through operands or through a branch.
    fn revisit_dependents(&mut self, inst: Inst, depth: u32) {
        let users: Vec<Inst> = self.body.users(inst).iter().copied().filter(|&it| self.settled.contains(it)).collect();
        for user in users {
            self.revisit(user);
            match self.body[user].kind {
                InstKind::CondBr { .. } | InstKind::Switch { .. } => {
                    let below = self.body.insts_of(&self.flow.dominated_by(self.body.block_of(user))[1..]);
                    below.into_iter().rev().for_each(|inst| self.revisit(inst));
                }
                InstKind::Phi { .. } if self.flow.heads_cycle(self.body.block_of(user)) => {}
                _ if depth <= DEEPEST => self.revisit_dependents(user, depth + 1),
                _ => {}
            }
        }
    }
}
