//! Rewrites statepoints as plain calls between hooks.
//!
//! Every instruction keeps its id, and each added one is recorded with the instruction that it serves, so findings
//! name places in the caller's module. A statepoint itself becomes [`Hook::Enter`], and each `gc.result` and
//! `gc.relocate` an `extractvalue` of what [`Hook::Leave`] gives.

use llvet_ir::analysis::Cfg;
use llvet_ir::{
    AttributeKind, AttributeList, Block, Call, Function, Global, GlobalData, GlobalKind, Inst, InstData, InstKind,
    Module, Name, Type,
};
use llvet_report::Site;
use llvet_semantics::decoded::{Effect, GcOp, Intrinsic};
use rustc_hash::FxHashMap;

use super::{Hook, registers};
use crate::program::Operand;

/// What [`Hook::Leave`] takes for a statepoint's number in a landing pad that is not one statepoint's own.
pub(crate) const SHARED_PAD: u64 = u64::MAX;

/// The wrapped call's arguments follow an id, a patch size, the callee, their count, and flags.
const FIRST_ARGUMENT: usize = 5;

/// An instruction that the user did not write.
#[derive(Clone, Copy, Debug)]
struct Added {
    pub original: Inst,
    /// The value that a [`Hook::Check`] is about.
    pub checked: Option<Operand>,
}

/// How a lowered module differs from its source.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lowering {
    /// In the order of [`Hook::ALL`].
    hooks: Vec<Global>,
    added: FxHashMap<(Global, Inst), Added>,
    statepoints: u64,
}

fn is_intrinsic(module: &Module, global: Global, op: GcOp) -> bool {
    // Looking a name up is slow, and most modules have none of these.
    let is_candidate =
        matches!(module[global].name, Name::Text(name) if module[name].starts_with(b"llvm.experimental.gc."));
    is_candidate && Intrinsic::of(module, global) == Some(Intrinsic::Effect(Effect::Gc(op)))
}

impl Lowering {
    /// The module to run in place of `source`, unless that has no statepoints.
    pub fn of(source: &Module) -> Option<(Module, Self)> {
        source.functions().find(|&(global, _)| is_intrinsic(source, global, GcOp::Statepoint))?;
        let (mut module, mut lowering) = (source.clone(), Self::default());
        // Having no names, the hooks cannot be called by the user's code.
        let ty = module.types.function(Type::VOID, &[], true);
        let hook = GlobalData::new(Name::None, GlobalKind::Function(Box::new(Function::new(&module.types, ty))));
        lowering.hooks = Hook::ALL.map(|_| module.globals.add(hook.clone())).into();
        let expiries = registers::expiries(source);
        for (global, _) in
            source.functions().filter(|(_, function)| function.gc.is_some() && !function.is_declaration())
        {
            module.edit_function(global, |module, function| {
                let mut editor = Editor { module, function, global, lowering: &mut lowering };
                editor.stamp_registers(&expiries);
                editor.lower_statepoints();
            });
        }
        Some((module, lowering))
    }

    /// Each hook, with the function that stands for it.
    pub fn hooks(&self) -> impl Iterator<Item = (Global, Hook)> {
        self.hooks.iter().copied().zip(Hook::ALL)
    }

    /// The user's instruction that `site` stands for, if lowering added it.
    #[inline]
    pub fn original(&self, site: Site) -> Option<Site> {
        self.added.get(&(site.global, site.inst?)).map(|added| Site { inst: Some(added.original), ..site })
    }

    /// The value that the [`Hook::Check`] at `site` is about.
    pub fn checked_value(&self, site: Site) -> Option<Operand> {
        self.added.get(&(site.global, site.inst?))?.checked
    }
}

/// Changes one function.
pub(super) struct Editor<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    pub global: Global,
    lowering: &'a mut Lowering,
}

impl Editor<'_> {
    /// The call that `inst` is, if it calls this one of `llvm.experimental.gc.*`.
    pub fn call_to(&self, inst: Inst, op: GcOp) -> Option<&Call> {
        let call = self.function[inst].kind.as_call()?;
        is_intrinsic(self.module, self.module.direct_callee(call)?, op).then_some(call)
    }

    pub fn number(&mut self, value: u64) -> Operand {
        self.module.int(Type::I64, value.into()).into()
    }

    fn immediate(&self, operand: Operand) -> usize {
        operand.as_constant().and_then(|constant| self.module.as_u64(constant)).expect("verified as `immarg`") as usize
    }

    /// A call of `hook` that accounts for `steps` added instructions.
    pub fn hook(&mut self, hook: Hook, steps: u64, args: &[Operand], result: Type) -> InstData {
        let args = [&[self.number(steps)], args].concat();
        let callee = self.module.address_of(self.lowering.hooks[hook as usize]).into();
        let ty = self.module.types.function(result, &[], true);
        InstData::new(InstKind::Call { call: Box::new(Call::new(ty, callee, args)) }, result)
    }

    /// Records that `inst` was added to serve `served`, which may itself have been added.
    pub fn record(&mut self, inst: Inst, served: Inst, checked: Option<Operand>) -> Inst {
        let original = self.lowering.added.get(&(self.global, served)).map_or(served, |added| added.original);
        self.lowering.added.insert((self.global, inst), Added { original, checked });
        inst
    }

    /// The first instruction of `block` that others may precede.
    pub fn start_of(&self, block: Block) -> Inst {
        let is_ordinary = |&inst: &Inst| !self.function[inst].kind.is_phi() && !self.function[inst].kind.is_pad();
        let mut insts = self.function.layout.block_insts(block);
        insts.find(is_ordinary).or(self.function.layout.last_inst(block)).expect("a block has a terminator")
    }

    /// Adds a hook that runs as soon as `inst` has its result.
    pub fn hook_after(&mut self, inst: Inst, hook: Hook, args: &[Operand], result: Type) -> Inst {
        let block = self.function.layout.inst_block(inst).expect("the instruction is in a block");
        let (next, steps) = match &self.function[inst].kind {
            InstKind::Invoke { normal, .. } | InstKind::CallBr { default: normal, .. } => {
                (self.split_edge(inst, block, *normal), 2)
            }
            kind if kind.is_phi() => (self.start_of(block), 1),
            _ => (self.function.layout.next_inst(inst).expect("a block has a terminator"), 1),
        };
        let data = self.hook(hook, steps, args, result);
        let added = self.function.insert_before(next, data);
        self.record(added, inst, None)
    }

    /// Gives the edge that a call returns by a block of its own, and gives the branch that ends that.
    fn split_edge(&mut self, call: Inst, source: Block, target: Block) -> Inst {
        let middle = self.function.append_block(Name::None);
        if let InstKind::Invoke { normal, .. } | InstKind::CallBr { default: normal, .. } =
            &mut self.function[call].kind
        {
            *normal = middle;
        }
        for phi in self.function.phis(target).collect::<Vec<_>>() {
            let InstKind::Phi { incoming } = &mut self.function[phi].kind else { continue };
            incoming.iter_mut().filter(|(_, from)| *from == source).take(1).for_each(|(_, from)| *from = middle);
        }
        let branch = self.function.append_inst(middle, InstData::new(InstKind::Br { target }, Type::VOID));
        self.record(branch, call, None)
    }

    fn lower_statepoints(&mut self) {
        let (cfg, insts) = (Cfg::new(self.function), self.function.layout.insts().collect::<Vec<_>>());
        // For each token: what `Leave` gives, and where the call's result is in that.
        let mut tokens = FxHashMap::<Inst, (Inst, usize)>::default();
        for &inst in &insts {
            // One that reserves bytes for patching stays as it is, and so is unsupported.
            let Some(call) = self.call_to(inst, GcOp::Statepoint).filter(|call| self.immediate(call.args[1]) == 0)
            else {
                continue;
            };
            let (wrapped, live) = (self.wrapped_call(call), self.live_values(call));
            let result = self.module.types.as_function(wrapped.ty).expect("verified as a function type").result;
            self.lowering.statepoints += 1;
            let number = self.number(self.lowering.statepoints);
            let enter = self.hook(Hook::Enter, 1, &[&[number], &live[..]].concat(), Type::VOID);
            let mut kind = std::mem::replace(&mut self.function[inst], enter).kind;
            *kind.as_call_mut().expect("a statepoint is a call") = wrapped;
            let unwind = if let InstKind::Invoke { unwind, .. } = kind { Some(unwind) } else { None };
            let call = self.function.insert_after(inst, InstData::new(kind, result));
            self.record(call, inst, None);

            let mut fields: Vec<_> = live.iter().map(|&value| self.module.type_of(self.function, value)).collect();
            if let Some(block) = unwind
                && let Some(pad) = self.function.first_non_phi(block)
                && matches!(self.function[pad].kind, InstKind::LandingPad { .. })
                && !tokens.contains_key(&pad)
            {
                let (number, ty) = match cfg.predecessors(block) {
                    [_] => (number, self.module.types.literal_struct(&fields, false)),
                    _ => (self.number(SHARED_PAD), Type::VOID),
                };
                tokens.insert(pad, (self.hook_after(pad, Hook::Leave, &[number], ty), live.len()));
            }
            let args = if result == Type::VOID { &[number][..] } else { &[number, call.into()] };
            fields.extend((result != Type::VOID).then_some(result));
            let ty = self.module.types.literal_struct(&fields, false);
            tokens.insert(inst, (self.hook_after(call, Hook::Leave, args, ty), live.len()));
        }
        for inst in insts {
            let Some(call) = self.call_to(inst, GcOp::Relocate).or(self.call_to(inst, GcOp::Result)) else { continue };
            let Some(&(left, result)) = call.args[0].as_inst().and_then(|token| tokens.get(&token)) else { continue };
            let index = call.args.get(2).map_or(result, |&derived| self.immediate(derived));
            self.function[inst].kind =
                InstKind::ExtractValue { aggregate: left.into(), indices: [index as u32].into() };
        }
    }

    fn wrapped_call(&self, statepoint: &Call) -> Call {
        let ty = self.module[statepoint.attributes.param(2)].type_of(AttributeKind::ElementType);
        let range = FIRST_ARGUMENT..FIRST_ARGUMENT + self.immediate(statepoint.args[3]);
        let params = range.clone().map(|index| statepoint.attributes.param(index)).collect();
        Call {
            attributes: AttributeList { function: statepoint.attributes.function, params, ..AttributeList::default() },
            convention: statepoint.convention,
            ..Call::new(ty.expect("verified to have one"), statepoint.args[2], statepoint.args[range].to_vec())
        }
    }

    /// What the indices of `gc.relocate` count.
    fn live_values(&self, statepoint: &Call) -> Vec<Operand> {
        let bundle = statepoint.bundles.iter().find(|bundle| &self.module[bundle.tag] == b"gc-live");
        bundle.map_or(&statepoint.args, |bundle| &bundle.args).clone()
    }
}
