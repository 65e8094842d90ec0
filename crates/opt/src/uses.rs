//! Who uses each value of a function. An edit costs about the same however many users or entries there are.

use llvet_ir::{Function, Inst, InstKind, SecondaryMap, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A phi with more entries than this is not searched for each value that is replaced.
const LONGEST_SEARCHED: usize = 32;

/// The instructions that use a value, once for each use.
#[derive(Clone, Default)]
struct Users {
    list: SmallVec<[Inst; 4]>,
    /// Where the last one was removed. Passes go in order, so the next is usually beside it.
    last_removed: u32,
}

impl Users {
    fn remove(&mut self, user: Inst) {
        let start = (self.last_removed as usize).min(self.list.len());
        let nearest_first = (0..self.list.len())
            .flat_map(|distance| [self.list.len() - 1 - distance, start + distance, start.wrapping_sub(distance + 1)]);
        if let Some(index) = nearest_first.into_iter().find(|&index| self.list.get(index) == Some(&user)) {
            self.list.swap_remove(index);
            if index < self.list.len() {
                self.last_removed = index as u32;
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Uses {
    insts: SecondaryMap<Inst, Users>,
    params: Vec<Users>,
    /// For some long phis, the entries that hold each instruction.
    entries: FxHashMap<Inst, FxHashMap<Value, Vec<usize>>>,
}

impl Uses {
    pub fn new(function: &Function) -> Self {
        let insts = SecondaryMap::with_capacity(function.insts.len());
        let mut uses =
            Self { insts, params: vec![Users::default(); function.params.len()], entries: FxHashMap::default() };
        function.layout.insts().for_each(|inst| uses.link(inst, &function[inst].kind));
        uses
    }

    /// The users of constants are not kept.
    pub fn of(&self, value: Value) -> &[Inst] {
        match value {
            Value::Inst(inst) => &self.insts[inst].list,
            Value::Param(index) => &self.params[index as usize].list,
            _ => &[],
        }
    }

    fn of_mut(&mut self, value: Value) -> Option<&mut Users> {
        match value {
            Value::Inst(inst) => Some(&mut self.insts[inst]),
            Value::Param(index) => Some(&mut self.params[index as usize]),
            _ => None,
        }
    }

    pub fn link(&mut self, user: Inst, kind: &InstKind) {
        kind.for_each_operand(|operand| self.of_mut(operand).into_iter().for_each(|users| users.list.push(user)));
    }

    pub fn unlink(&mut self, user: Inst, kind: &InstKind) {
        self.entries.remove(&user);
        kind.for_each_operand(|operand| self.of_mut(operand).into_iter().for_each(|users| users.remove(user)));
    }

    pub fn forget_users(&mut self, inst: Inst) {
        self.insts[inst].list.clear();
    }

    /// Makes every user of `inst` use `new` instead.
    pub fn replace(&mut self, function: &mut Function, inst: Inst, new: Value) {
        let (old, users) = (Value::Inst(inst), std::mem::take(&mut self.insts[inst].list));
        for &user in &users {
            match &mut function[user].kind {
                InstKind::Phi { incoming } if incoming.len() > LONGEST_SEARCHED => {
                    let entries = self.entries.entry(user).or_insert_with(|| {
                        let mut entries = FxHashMap::<_, Vec<_>>::default();
                        incoming
                            .iter()
                            .enumerate()
                            .for_each(|(index, entry)| entries.entry(entry.0).or_default().push(index));
                        entries
                    });
                    let moved = entries.remove(&old).unwrap_or_default();
                    moved.iter().for_each(|&index| incoming[index].0 = new);
                    entries.entry(new).or_default().extend(moved);
                }
                kind => kind.for_each_operand_mut(|it| *it = if *it == old { new } else { *it }),
            }
        }
        self.of_mut(new).into_iter().for_each(|its| its.list.extend_from_slice(&users));
    }
}
