//! Runs passes over a module, and keeps what outlasts one pass.

use std::collections::BTreeMap;

use llvet_ir::findings::Finding;
use llvet_ir::{
    Attribute, AttributeKind, Function, Global, GlobalKind, Location, MdValue, Module, SecondaryMap, Value, verify,
};
use llvet_semantics::decoded::Language;

use crate::body::{Body, Kept};
use crate::passes::{Pass, combine};
use crate::program::ModuleFacts;

/// A module that is being optimised.
pub struct Optimizer<'m> {
    module: &'m mut Module,
    program: ModuleFacts,
    functions: Vec<Global>,
    kept: SecondaryMap<Global, Kept>,
}

/// A peephole rule that still applies after `combine`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unsettled {
    /// The function that it applies in.
    pub function: Global,
    /// The rule's name.
    pub rule: &'static str,
    /// Where the instruction came from.
    pub location: Location,
}

impl<'m> Optimizer<'m> {
    /// An optimiser for a valid module.
    pub fn new(module: &'m mut Module) -> Self {
        let has_ifuncs = module.globals.ids().iter().any(|&global| is_ifunc(module, global));
        let functions = module.functions().filter(|(_, function)| may_change(module, function));
        let functions = functions.filter(|(_, function)| !(has_ifuncs && names_ifunc(module, function)));
        let functions = functions.map(|(global, _)| global).collect();
        Self { program: ModuleFacts::new(module), module, functions, kept: SecondaryMap::new() }
    }

    /// The module as it is now.
    pub fn module(&self) -> &Module {
        self.module
    }

    /// Runs `pass` on every function, and gives those that it changed.
    pub fn run(&mut self, pass: Pass) -> Vec<Global> {
        let mut functions = self.functions.clone();
        functions.retain(|&function| {
            self.edit(function, |body| {
                pass.run(body);
                body.is_changed()
            })
        });
        functions.iter().for_each(|&function| self.drop_source_mark(function));
        functions
    }

    /// The mark says that no optimiser has touched a function.
    fn drop_source_mark(&mut self, global: Global) {
        let module = &mut *self.module;
        let (Some(mark), Some(function)) = (module.symbols.find(Language::MARK), module.function(global)) else {
            return;
        };
        let attributes = module[function.attributes.function].iter();
        let others: Vec<_> =
            attributes.filter(|it| !matches!(it, Attribute::String { key, .. } if *key == mark)).cloned().collect();
        let unmarked = module.attribute_set(others);
        module[global].as_function_mut().expect("only functions are listed").attributes.function = unmarked;
    }

    /// Runs `combine` again on `functions`, and gives the first rule that applies, which none should.
    pub fn verify_fixpoint(&mut self, functions: &[Global]) -> Result<(), Unsettled> {
        functions.iter().try_for_each(|&function| match self.edit(function, combine::run) {
            Some((rule, location)) => Err(Unsettled { function, rule, location }),
            None => Ok(()),
        })
    }

    /// The verifier's errors in the module, and in the control-flow graphs and dominator trees that passes have kept.
    pub fn verify(&self) -> Vec<Finding> {
        let mut findings = verify::verify(self.module);
        for (global, function) in self.module.functions() {
            if let Some(flow) = &self.kept[global].flow {
                findings.extend(verify::verify_analyses(function, &flow.cfg, &flow.dominators));
            }
        }
        findings.retain(Finding::is_error);
        findings
    }

    /// How often each peephole rule has applied.
    pub fn rule_counts(&self) -> &BTreeMap<&'static str, u64> {
        &self.program.rule_counts
    }

    fn edit<T>(&mut self, global: Global, edit: impl FnOnce(&mut Body) -> T) -> T {
        let edited = self.module.edit_function(global, |module, function| {
            let mut body = Body::new(module, &mut self.program, global, function, &mut self.kept[global]);
            let result = edit(&mut body);
            body.finish();
            result
        });
        edited.expect("only functions are listed")
    }
}

fn is_ifunc(module: &Module, global: Global) -> bool {
    matches!(module[global].kind, GlobalKind::IFunc { .. })
}

/// The loader runs an ifunc's resolver only while something refers to it, so even a dead reference must stay.
fn names_ifunc(module: &Module, function: &Function) -> bool {
    let operands = function.layout.insts().flat_map(|inst| function[inst].kind.operands());
    let mut constants = operands.filter_map(Value::as_constant);
    constants.any(|constant| module.any_part(constant, |part| part.global().is_some_and(|it| is_ifunc(module, it))))
}

/// Passes leave alone what asks for that, and functions whose metadata arguments name instructions.
fn may_change(module: &Module, function: &Function) -> bool {
    let attributes = &module[function.attributes.function];
    let names_instruction = |arg: &Value| matches!(*arg, Value::Metadata(node) if module.node(node).operands.iter().any(|it| matches!(it, MdValue::Inst(_))));
    let mut calls = function.layout.insts().filter_map(|inst| function[inst].kind.as_call());
    let hands_off = [AttributeKind::OptNone, AttributeKind::Naked, AttributeKind::PresplitCoroutine];
    !function.is_declaration()
        && !hands_off.into_iter().any(|kind| attributes.has(kind))
        && !calls.any(|call| call.args.iter().any(names_instruction))
}
