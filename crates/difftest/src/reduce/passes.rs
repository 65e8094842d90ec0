//! The passes of reduction, each of which lists edits of one kind, and their order: the coarsest first.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{Flags, Function, Global, Inst, InstKind, Module, Type, Value};

use super::control::latches;
use super::decoration::Decoration;
use super::edit::{Change, Edit};
use super::profile::Profile;
use super::sweep::{Unused, has_effect};

/// The fast-math flags that let a compiler change a result.
const REWRITES: Flags = Flags::FAST.without(Flags::NNAN).without(Flags::NINF);
/// Above this many instructions, a pass that costs a test for each is put off.
const FEW_INSTRUCTIONS: usize = 120;

pub(super) struct Pass {
    pub list: fn(&Module, &Profile) -> Vec<Edit>,
    pub trying: Trying,
}

pub(super) enum Trying {
    /// The edits are independent, and most are expected to succeed.
    ByHalves,
    /// The edits are alternatives.
    OneByOne,
}

const fn by_halves(list: fn(&Module, &Profile) -> Vec<Edit>) -> Pass {
    Pass { list, trying: Trying::ByHalves }
}

const fn one_by_one(list: fn(&Module, &Profile) -> Vec<Edit>) -> Pass {
    Pass { list, trying: Trying::OneByOne }
}

/// The passes that remove code.
pub(super) const STRUCTURE: &[Pass] = &[
    by_halves(provenance),
    by_halves(unused_globals),
    by_halves(|module, profile| effects(module, profile, |kind| kind.as_call().is_some())),
    by_halves(untaken_edges),
    by_halves(|module, profile| effects(module, profile, |kind| kind.as_call().is_none())),
    one_by_one(single_iterations),
    by_halves(merges),
    by_halves(constants),
    by_halves(|module, _| operands(module, 0)),
    by_halves(|module, _| operands(module, 1)),
    by_halves(new_parameters),
    by_halves(parameters),
    one_by_one(early_returns),
    one_by_one(branches),
    one_by_one(earlier_values),
    by_halves(concealed_values),
    by_halves(inlined_calls),
];

/// The passes that tidy what is left.
pub(super) const DETAIL: &[Pass] = &[by_halves(decorations)];

/// One instruction, and all that a pass asks about it.
struct Site<'a> {
    global: Global,
    function: &'a Function,
    inst: Inst,
    kind: &'a InstKind,
    ty: Type,
}

impl Site<'_> {
    fn has_result(&self) -> bool {
        self.ty != Type::VOID && !self.kind.is_terminator() && !self.kind.is_pad()
    }

    fn was_reached(&self, profile: &Profile) -> bool {
        self.function.layout.inst_block(self.inst).is_some_and(|block| profile.reached(self.global, block))
    }

    /// Replaces the instruction by its first value, or by zero if it never ran.
    fn fixed(&self, profile: &Profile) -> Option<Change> {
        let value = profile.first(self.global, self.inst);
        let has_none = profile.samples(self.global, self.inst).is_empty();
        (value.is_some() || has_none || self.ty == Type::VOID).then_some(Change::Replace(value.map(Value::from)))
    }
}

fn at_each<C: IntoIterator<Item = Change>>(module: &Module, mut changes: impl FnMut(&Site<'_>) -> C) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (global, function) in module.functions() {
        for inst in function.layout.insts() {
            let site = Site { global, function, inst, kind: &function[inst].kind, ty: function[inst].ty };
            edits.extend(changes(&site).into_iter().map(|change| Edit { global, inst: Some(inst), change }));
        }
    }
    edits
}

fn is_small(module: &Module) -> bool {
    crate::program::instructions(module).nth(FEW_INSTRUCTIONS).is_none()
}

pub(super) fn rewrite_flags(module: &Module) -> Vec<Edit> {
    at_each(module, |site| {
        site.function[site.inst].flags.intersects(REWRITES).then_some(Change::Drop(Decoration::Flags(REWRITES)))
    })
}

fn provenance(module: &Module, _: &Profile) -> Vec<Edit> {
    let any = module.globals.ids().first();
    any.map(|&global| Edit { global, inst: None, change: Change::Drop(Decoration::Provenance) }).into_iter().collect()
}

fn unused_globals(module: &Module, _: &Profile) -> Vec<Edit> {
    let unused = Unused::of(module);
    let globals = module.globals.ids().iter().filter(|&&global| unused.has(global));
    globals.map(|&global| Edit { global, inst: None, change: Change::Remove }).collect()
}

/// `main` comes last, and so is tried first: dropping one of its calls drops the most.
fn effects(module: &Module, profile: &Profile, is_wanted: fn(&InstKind) -> bool) -> Vec<Edit> {
    let mut edits = at_each(module, |site| {
        let is_plain = !site.kind.is_terminator() && !site.kind.is_pad();
        let is_effect = is_plain && is_wanted(site.kind) && has_effect(module, &site.function[site.inst]);
        is_effect.then(|| site.fixed(profile).unwrap_or(Change::Replace(None)))
    });
    let main = module.find_global("main");
    edits.sort_by_key(|edit| Some(edit.global) == main);
    edits
}

fn is_branch(kind: &InstKind) -> bool {
    matches!(kind, InstKind::CondBr { .. } | InstKind::Switch { .. } | InstKind::IndirectBr { .. })
}

fn untaken_edges(module: &Module, profile: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let successors = site.kind.successors();
        let (InstKind::CondBr { condition: value, .. } | InstKind::Switch { value, .. }) = *site.kind else {
            return None;
        };
        let seen = value.as_constant().map_or(profile.samples(site.global, value).to_vec(), |it| vec![Some(it)]);
        let mut taken = seen.into_iter().flatten().map(|value| match site.kind {
            InstKind::Switch { default, cases, .. } => {
                cases.iter().find(|it| it.0 == value).map_or(*default, |it| it.1)
            }
            _ => successors[usize::from(module.is_zero(value))],
        });
        let first = taken.next().unwrap_or(successors[0]);
        taken.all(|other| other == first).then_some(Change::Jump(first))
    })
}

fn branches(module: &Module, _: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let mut successors = if is_branch(site.kind) { site.kind.successors() } else { Default::default() };
        successors.sort_unstable();
        successors.dedup();
        successors.into_iter().map(Change::Jump)
    })
}

fn merges(module: &Module, _: &Profile) -> Vec<Edit> {
    at_each(module, |site| matches!(site.kind, InstKind::Br { .. }).then_some(Change::Merge))
}

fn single_iterations(module: &Module, profile: &Profile) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (global, function) in module.functions().filter(|(_, function)| !function.is_declaration()) {
        let cfg = Cfg::new(function);
        let dominators = DominatorTree::new(&cfg);
        for header in function.layout.blocks().filter(|&block| !latches(&cfg, &dominators, block).is_empty()) {
            let phis = function.phis(header).map(|phi| (phi, profile.samples(global, phi)));
            for round in 0..phis.clone().map(|(_, samples)| samples.len()).max().unwrap_or(0).max(1) {
                let values = phis.clone().filter_map(|(phi, samples)| Some((phi, (*samples.get(round)?)?)));
                edits.push(Edit {
                    global,
                    inst: function.terminator(header),
                    change: Change::RunOnce(values.collect()),
                });
            }
        }
    }
    // A loop in `main` usually tries several inputs, and with one left the functions that it calls get simpler.
    let main = module.find_global("main");
    edits.sort_by_key(|edit| Some(edit.global) != main);
    edits
}

fn constants(module: &Module, profile: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let is_pure = !has_effect(module, &site.function[site.inst]);
        is_pure.then(|| site.fixed(profile).unwrap_or(Change::Replace(None)))
    })
}

/// The results and parameters of the instruction's own type among `values`.
fn of_same_type(module: &Module, site: &Site<'_>, values: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let fits = |&value: &Value| value.as_constant().is_none() && module.type_of(site.function, value) == site.ty;
    if site.has_result() { values.into_iter().filter(fits).collect() } else { Vec::new() }
}

/// Replaces each instruction by its first or second operand of its own type.
fn operands(module: &Module, position: usize) -> Vec<Edit> {
    at_each(module, |site| {
        of_same_type(module, site, site.kind.operands()).get(position).map(|&value| Change::Replace(Some(value)))
    })
}

/// Replaces an instruction by a value from which it is computed in a few steps, or which was stored where it loads.
fn earlier_values(module: &Module, _: &Profile) -> Vec<Edit> {
    if !is_small(module) {
        return Vec::new();
    }
    at_each(module, |site| {
        let sources = |values: &[Value]| -> Vec<Value> {
            values.iter().filter_map(|it| it.as_inst()).flat_map(|it| site.function[it].kind.operands()).collect()
        };
        let near = site.kind.operands();
        let further = sources(&near);
        let stored = site.function.layout.insts().filter_map(|inst| match (&site.function[inst].kind, site.kind) {
            (InstKind::Store { value, pointer, .. }, InstKind::Load { pointer: from, .. }) if pointer == from => {
                Some(*value)
            }
            _ => None,
        });
        let values = stored.chain(sources(&further)).chain(further.iter().copied()).chain(near.iter().skip(2).copied());
        of_same_type(module, site, values).into_iter().take(6).map(|value| Change::Replace(Some(value)))
    })
}

fn early_returns(module: &Module, profile: &Profile) -> Vec<Edit> {
    let is_small = is_small(module);
    at_each(module, |site| {
        (is_small && site.has_result() && site.function.result != Type::VOID && site.was_reached(profile))
            .then_some(Change::Return)
    })
}

fn may_change_signature(module: &Module, global: Global) -> bool {
    module.global_name(global) != "main" && !module[global].is_declaration()
}

fn new_parameters(module: &Module, profile: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let value = profile.first(site.global, site.inst);
        value.filter(|_| site.has_result() && may_change_signature(module, site.global)).map(Change::Parameterise)
    })
}

fn parameters(module: &Module, profile: &Profile) -> Vec<Edit> {
    let functions = module.functions().filter(|(_, function)| !function.is_declaration());
    let params = functions.flat_map(|(global, it)| (0..it.params.len() as u32).map(move |index| (global, index)));
    let edit = |(global, index)| Edit {
        global,
        inst: None,
        change: Change::RemoveParameter(index, profile.first(global, Value::Param(index))),
    };
    params.map(edit).collect()
}

fn concealed_values(module: &Module, profile: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let is_computed = site.kind.operands().iter().any(|operand| operand.as_inst().is_some());
        profile.first(site.global, site.inst).filter(|_| site.has_result() && is_computed).map(Change::Conceal)
    })
}

fn inlined_calls(module: &Module, _: &Profile) -> Vec<Edit> {
    at_each(module, |site| {
        let callee = module.direct_callee(site.kind.as_call()?)?;
        (callee != site.global && !module[callee].is_declaration()).then_some(Change::Inline)
    })
}

fn decorations(module: &Module, _: &Profile) -> Vec<Edit> {
    let mut edits =
        at_each(module, |site| Decoration::of_inst(module, &site.function[site.inst]).into_iter().map(Change::Drop));
    for &global in module.globals.ids() {
        let decorations = Decoration::of_global(module, global).into_iter();
        edits.extend(decorations.map(|it| Edit { global, inst: None, change: Change::Drop(it) }));
    }
    edits
}
