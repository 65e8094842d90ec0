//! The few objects that can break a call's alias scopes, so that its other accesses need no record.
//!
//! If a call reaches memory only through its arguments, those are the objects. Otherwise they are the objects of the
//! accesses on the other side of its scopes, its *rivals*. A rival may come after the call, so its pointer is traced back to
//! a value that the call can already see, and that stays the same while the scope runs.
//!
//! A load or a store has such a list of its rivals too. While it keeps away from all of them, it needs no record.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{CastOp, ConstantKind, Flags, Function, Inst, InstKind, Module};
use llvet_machine::engine::{Operand, Outline};
use llvet_semantics::decoded::{GepOffset, gep_offsets, underlying_global};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::reach::{Contact, Contacts};

/// A call whose list would be longer hears of every access instead.
const MOST_WATCHED: usize = 16;
/// Each site looks at all the groups of its rivals, and each rival at all that its pointer is computed from. These limits
/// keep that linear in a huge function.
const MOST_GROUPS: usize = 256;
const MOST_TRACED: usize = 1024;

/// Pointers into the objects that an instruction must watch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Watchlist {
    pub pointers: SmallVec<[Operand; 2]>,
    /// What matters of each one's object.
    pub interests: SmallVec<[Interest; 2]>,
    /// What one that turns out to have no provenance stands for.
    pub bare: BarePointer,
}

/// The accesses to a pointer's object that matter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interest {
    /// The offsets from the pointer of the first byte and of the end; `None` for all of the object.
    pub offsets: Option<(i64, i64)>,
    /// Whether reads matter, as well as writes.
    pub hears_reads: bool,
}

impl Interest {
    const ALL: Self = Self { offsets: None, hears_reads: true };

    fn union(self, other: Self) -> Self {
        let offsets = self.offsets.zip(other.offsets).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
        Self { offsets, hears_reads: self.hears_reads || other.hears_reads }
    }
}

/// What must be watched for a pointer without provenance. A later one asks more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum BarePointer {
    /// Nothing: only the call uses it, and a call's accesses count only if they have provenance.
    #[default]
    Ignored,
    /// The object at its address, since only `inbounds` steps lead from it to a rival.
    StaysInObject,
    /// Everything.
    GoesAnywhere,
}

/// The rivals in groups of the same reach and mode: one contact of each, with the watchlist that covers it, if there is one.
pub(super) type Rivals = Vec<(Contact, Option<Watchlist>)>;

impl Watchlist {
    /// The list of a call whose contacts are all through pointer arguments.
    pub(super) fn of_arguments(module: &Module, function: &Function, contacts: &[Contact]) -> Option<Self> {
        let is_pointer = |&operand: &Operand| module.types.address_space(module.type_of(function, operand)).is_some();
        let mut list = Self::default();
        contacts.iter().try_for_each(|contact| list.add(contact.pointer.filter(is_pointer)?, Interest::ALL))?;
        Some(list)
    }

    /// Adds the objects of the rivals that a call with these contacts may conflict with.
    pub(super) fn add_rivals(&mut self, rivals: &Rivals, contacts: &[Contact]) -> Option<()> {
        let mut ours = Contacts::default();
        contacts.iter().for_each(|&contact| ours.add(contact));
        for (_, list) in rivals.iter().filter(|&&(contact, _)| ours.may_conflict(contact)) {
            self.add_all(list.as_ref()?)?;
        }
        Some(())
    }

    fn add_all(&mut self, other: &Self) -> Option<()> {
        self.bare = self.bare.max(other.bare);
        other.pointers.iter().zip(&other.interests).try_for_each(|(&pointer, &interest)| self.add(pointer, interest))
    }

    fn add(&mut self, pointer: Operand, interest: Interest) -> Option<()> {
        if let Some(known) = self.pointers.iter().position(|&known| known == pointer) {
            self.interests[known] = self.interests[known].union(interest);
        } else {
            self.pointers.push(pointer);
            self.interests.push(interest);
        }
        (self.pointers.len() <= MOST_WATCHED).then_some(())
    }
}

/// Traces rivals' pointers in one function.
pub(super) struct WatchlistFinder<'a> {
    module: &'a Module,
    function: &'a Function,
    outline: &'a Outline,
    cfg: Cfg,
    dominators: DominatorTree,
    /// The position of each scope's declaration; `None` if it has several.
    declarations: FxHashMap<u32, Option<u32>>,
}

impl<'a> WatchlistFinder<'a> {
    pub fn new(
        module: &'a Module,
        function: &'a Function,
        outline: &'a Outline,
        scopes: &FxHashMap<Inst, u32>,
    ) -> Self {
        let mut declarations = FxHashMap::default();
        for (&inst, &scope) in scopes {
            declarations.entry(scope).and_modify(|only| *only = None).or_insert(Some(outline.position[inst]));
        }
        let cfg = Cfg::new(function);
        Self { module, function, outline, dominators: DominatorTree::new(&cfg), cfg, declarations }
    }

    /// The position of a scope's declaration, if it has just one.
    pub fn sole_declaration(&self, scope: u32) -> Option<u32> {
        self.declarations.get(&scope).copied().flatten()
    }

    /// Whether the result of the instruction at `first` is there on every path to `second`.
    pub fn dominates(&self, first: u32, second: u32) -> bool {
        let [from, to] = [first, second].map(|position| self.outline.block_of[position as usize]);
        match self.function[self.outline.order[first as usize]].kind {
            InstKind::Invoke { normal, .. } => {
                self.cfg.predecessors(normal).len() == 1 && self.dominators.dominates(normal, to)
            }
            ref kind if kind.is_terminator() => false,
            _ if from == to => first < second,
            _ => self.dominators.dominates(from, to),
        }
    }

    /// Whether all of a list's pointers have been computed by the instruction at `position`.
    pub fn is_ready_at(&self, list: &Watchlist, position: u32) -> bool {
        let mut results = list.pointers.iter().filter_map(|pointer| pointer.as_inst());
        results.all(|inst| self.dominates(self.outline.position[inst], position))
    }

    /// The rivals on one side of a scope, unless they are too varied. `positions` are those of the sites on both sides.
    pub fn of_rivals(
        &self,
        scope: u32,
        mut positions: impl Iterator<Item = u32>,
        contacts: impl Iterator<Item = Contact>,
    ) -> Option<Rivals> {
        let declaration = self.sole_declaration(scope);
        let anchor = declaration.filter(|&declaration| positions.all(|site| self.dominates(declaration, site)));
        let (mut groups, mut indices) = (Rivals::new(), FxHashMap::default());
        for contact in contacts {
            let index = *indices.entry((contact.reach, contact.writes)).or_insert_with(|| {
                groups.push((contact, Some(Watchlist::default())));
                groups.len() - 1
            });
            (index < MOST_GROUPS).then_some(())?;
            let list = &mut groups[index].1;
            *list = list.take().and_then(|mut list| {
                let own = self.exact_bytes(contact, anchor).or_else(|| self.trace(contact, anchor))?;
                list.add_all(&own).map(|()| list)
            });
        }
        Some(groups)
    }

    /// Whether a result stays the same from one of a scope's sites to another, in one run of the scope.
    ///
    /// The entry block runs once. And if a result dominates the *anchor*, a sole declaration that dominates every site,
    /// then any path from it to a site passes the anchor, which starts a new run.
    fn is_steady(&self, inst: Inst, anchor: Option<u32>) -> bool {
        let position = self.outline.position[inst];
        let is_in_entry = self.outline.block_of[position as usize] == self.outline.block_of[0];
        !self.outline.may_be_reentered && (is_in_entry || anchor.is_some_and(|anchor| self.dominates(position, anchor)))
    }

    /// The list for a rival whose bytes lie at a fixed offset from a parameter, or from a result that the anchor can see.
    fn exact_bytes(&self, contact: Contact, anchor: Option<u32>) -> Option<Watchlist> {
        let (mut pointer, mut start) = (contact.pointer?, 0i64);
        let add = |sum: i64, step| if let GepOffset::Fixed(step) = step { sum.checked_add(step) } else { None };
        // Unreachable code may compute a pointer from itself.
        for _ in 0..MOST_WATCHED {
            let Some(InstKind::Gep { source, base, indices }) = pointer.as_inst().map(|it| &self.function[it].kind)
            else {
                break;
            };
            let steps = gep_offsets(self.module, *source, indices.iter().copied())?;
            let Some(sum) = steps.into_iter().try_fold(start, add) else { break };
            (pointer, start) = (*base, sum);
        }
        let is_seen = |inst| anchor.is_some_and(|anchor| self.dominates(self.outline.position[inst], anchor));
        let is_steady = match pointer {
            Operand::Inst(inst) => self.is_steady(inst, anchor) && is_seen(inst),
            _ => matches!(pointer, Operand::Param(_)),
        };
        let layout = self
            .module
            .data_layout()
            .pointer(self.module.types.address_space(self.module.type_of(self.function, pointer))?);
        // Narrower addresses could wrap.
        (is_steady && layout.index_bits == 64).then_some(())?;
        let offsets = Some((start, start.checked_add_unsigned(contact.length?)?));
        let mut list = Watchlist { bare: BarePointer::StaysInObject, ..Watchlist::default() };
        list.add(pointer, Interest { offsets, hears_reads: contact.writes }).map(|()| list)
    }

    /// The steady values that a rival's pointer is computed from.
    fn trace(&self, contact: Contact, anchor: Option<u32>) -> Option<Watchlist> {
        let (module, function) = (self.module, self.function);
        let mut list = Watchlist { bare: BarePointer::StaysInObject, ..Watchlist::default() };
        let interest = Interest { offsets: None, hears_reads: contact.writes };
        let (mut work, mut seen) = (vec![contact.pointer?], FxHashSet::default());
        while let Some(value) = work.pop() {
            module.types.address_space(module.type_of(function, value))?;
            match value {
                _ if !seen.insert(value) => {}
                _ if seen.len() > MOST_TRACED => return None,
                Operand::Inst(inst) => match &function[inst].kind {
                    InstKind::Gep { base, .. } => {
                        if !function[inst].flags.contains(Flags::INBOUNDS) {
                            list.bare = BarePointer::GoesAnywhere;
                        }
                        work.push(*base);
                    }
                    InstKind::Cast { op: CastOp::AddrSpaceCast, value } => work.push(*value),
                    _ if self.is_steady(inst, anchor) => list.add(value, interest)?,
                    InstKind::Phi { incoming } => work.extend(incoming.iter().map(|&(value, _)| value)),
                    InstKind::Select { if_true, if_false, .. } => work.extend([*if_true, *if_false]),
                    _ => return None,
                },
                Operand::Constant(constant) => match module[constant].kind {
                    ConstantKind::Undef | ConstantKind::Poison => {}
                    // Finding a thread's own copy of a variable may make it, which the call must not do ahead of time.
                    _ if underlying_global(module, constant).is_some_and(|it| module[it].thread_local.is_some()) => {
                        return None;
                    }
                    _ => list.add(value, interest)?,
                },
                _ => list.add(value, interest)?,
            }
        }
        Some(list)
    }
}
