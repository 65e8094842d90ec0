//! The changes that reduction makes. One may leave the module invalid: the verifier has the last word.

use llvet_ir::{
    Block, Constant, Function, Global, GlobalData, GlobalKind, Inst, InstKind, Module, Type, Value, Variable,
};
use rustc_hash::FxHashMap;

use super::decoration::Decoration;
use super::sweep::{self, Unused};
use super::{calls, control};

/// A change to one global.
#[derive(Clone, Debug)]
pub(super) struct Edit {
    pub global: Global,
    /// The instruction that it is about, if there is one.
    pub inst: Option<Inst>,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub(super) enum Change {
    /// Removes the global if nothing uses it.
    Remove,
    /// Removes the instruction, and puts this value, or else zero, in its place.
    Replace(Option<Value>),
    /// Makes the instruction a volatile load of this value, which the compiler cannot see through.
    Conceal(Constant),
    /// Makes the instruction a new parameter, for which every call passes this value.
    Parameterise(Constant),
    /// Removes a parameter, and puts this value, or else zero, in its place.
    RemoveParameter(u32, Option<Constant>),
    /// Puts the callee's body in place of the call.
    Inline,
    /// Makes the terminator a branch to this successor.
    Jump(Block),
    /// Appends to the block that this branch ends the block that it leads to.
    Merge,
    /// Runs once, with these values for its phis, the loop whose header ends in this instruction.
    RunOnce(Vec<(Inst, Constant)>),
    /// Returns the instruction's result at once.
    Return,
    Drop(Decoration),
}

impl Edit {
    /// Whether what it is about is still there.
    pub fn applies_to(&self, module: &Module) -> bool {
        module.globals.ids().contains(&self.global)
            && self.inst.is_none_or(|inst| module.function(self.global).is_some_and(|it| contains(it, inst)))
    }
}

pub(super) fn contains(function: &Function, inst: Inst) -> bool {
    function.layout.inst_block(inst).is_some_and(|block| function.layout.contains_block(block))
}

/// `module` with those of `edits` that apply, and without what only the removed code used.
pub(super) fn apply(module: &Module, edits: &[Edit]) -> Module {
    let mut unused = Unused::of(module);
    let mut editor = Editor { module: module.clone(), replaced: FxHashMap::default() };
    // Backwards, so that removing a parameter leaves the numbers in the other edits right.
    for edit in edits.iter().rev() {
        match edit.change {
            _ if !edit.applies_to(&editor.module) => {}
            Change::Remove => unused.release(edit.global),
            _ => editor.change(edit),
        }
    }
    let Editor { mut module, replaced } = editor;
    for (global, replaced) in replaced {
        module.edit_function(global, |_, function| function.map_values(|value| resolve(&replaced, value)));
    }
    sweep::sweep(&mut module, &unused);
    module
}

/// Uses are replaced all together at the end, since each sweep over a function takes time in proportion to its size.
type Replacements = FxHashMap<Value, Value>;

fn resolve(replaced: &Replacements, mut value: Value) -> Value {
    while let Some(&next) = replaced.get(&value) {
        value = next;
    }
    value
}

struct Editor {
    module: Module,
    replaced: FxHashMap<Global, Replacements>,
}

impl Editor {
    fn change(&mut self, &Edit { global, inst, ref change }: &Edit) {
        let module = &mut self.module;
        match (change, inst) {
            (Change::Drop(decoration), _) => decoration.remove(module, global, inst),
            (&Change::RemoveParameter(index, value), _) => calls::remove_parameter(module, global, index, value),
            (&Change::Parameterise(value), Some(inst)) => {
                let parameter = calls::add_parameter(module, global, inst, value);
                self.replace(global, inst, Some(parameter));
            }
            (&Change::Replace(value), Some(inst)) => self.replace(global, inst, value),
            (_, Some(inst)) => {
                module.edit_function(global, |module, function| match change {
                    Change::Conceal(value) => conceal(module, function, inst, *value),
                    Change::Inline => calls::inline(module, function, inst),
                    Change::Jump(target) => control::jump(function, inst, *target),
                    Change::Merge => control::merge(function, inst),
                    Change::RunOnce(values) => control::run_once(function, inst, values),
                    Change::Return => control::return_at(module, function, inst),
                    _ => {}
                });
            }
            (_, None) => {}
        }
    }

    fn replace(&mut self, global: Global, inst: Inst, value: Option<Value>) {
        let replaced = self.replaced.entry(global).or_default();
        self.module.edit_function(global, |module, function| {
            if function[inst].ty != Type::VOID {
                let value = resolve(replaced, value.unwrap_or_else(|| module.zero(function[inst].ty).into()));
                if value == inst.into() {
                    return;
                }
                replaced.insert(inst.into(), value);
            }
            function.remove_inst(inst);
        });
    }
}

fn conceal(module: &mut Module, function: &mut Function, inst: Inst, value: Constant) {
    let name = module.name("input");
    let variable = GlobalKind::Variable(Variable::new(function[inst].ty, Some(value)));
    let data = GlobalData::new(module.unused_global_name(name), variable);
    let global = module.globals.add(data);
    let kind = InstKind::Load { pointer: module.address_of(global).into(), align: None, volatile: true, atomic: None };
    let data = &mut function[inst];
    (data.kind, data.flags, data.attachments) = (kind, Default::default(), Default::default());
    // What was a phi may not stay among phis.
    while let Some(phi) = function.layout.next_inst(inst).filter(|&next| function[next].kind.is_phi()) {
        function.layout.remove_inst(inst);
        function.layout.insert_inst_after(inst, phi);
    }
}
