//! What is known of a module before it runs. A function is outlined at its first call.
//!
//! Nothing here excuses a check: it only reads what the text promises.

mod alias_scopes;
mod annotations;
mod c_abi;
mod c_types;
mod call_site;
mod callee;
mod contracts;
mod loops;
mod outline;
mod promises;
mod rare_metadata;
mod sanitizer;
mod signature;
mod source;
mod statepoints;
mod variables;

use std::cell::OnceCell;
use std::rc::Rc;

pub use alias_scopes::{ScopeSurvey, ScopedSite};
pub use annotations::Annotation;
pub(crate) use c_abi::{Crossing, Gap, Transfer};
pub use call_site::CallSite;
pub use callee::{Callee, kind_of};
pub(crate) use contracts::Contracts;
pub use llvet_ir::Value as Operand;
use llvet_ir::{
    AttributeList, AttributeSet, Call, EntityRef, EntitySet, FrontEnds, Function, Global, Inst, InstKind, Module,
    Symbol,
};
use llvet_memory::{Point, Routine};
use llvet_report::Site;
use llvet_semantics::decoded::{Effect, FunctionContract, ParamContract, Triple, observes_float_environment};
pub use outline::{LONG_OPERATION, Outline};
pub use promises::{CallPromises, LibraryContract};
pub(crate) use rare_metadata::RareClaims;
use rustc_hash::FxHashMap;
pub(crate) use signature::same_representation;
pub(crate) use statepoints::{FRESH, Hook, Lowering, SHARED_PAD};

use crate::boundary::{Compatibility, HostFunction, Options};

/// A module as it is being run.
#[derive(Clone)]
pub struct Program<'m> {
    /// The module, with its statepoints lowered.
    pub module: &'m Module,
    /// The settings of the run.
    pub options: &'m Options,
    pub(crate) triple: Triple,
    front_ends: FrontEnds,
    /// Whether float operations must follow their thread's environment, and set its flags.
    pub has_float_environment: bool,
    /// Whether the run really waits while every thread sleeps.
    pub(crate) sleep_takes_time: bool,
    contracts: &'m Contracts,
    pub(crate) lowering: Lowering,
    /// By the index of the routine.
    pub(crate) callees: Vec<Callee>,
    /// The declarations of library functions that never call the program.
    pub(crate) leaf_functions: EntitySet<Global>,
    /// By the index of the global.
    outlines: Vec<Option<Rc<Outline>>>,
    /// Whether any of those has rare metadata, so that an access must look for it.
    pub(crate) has_rare_metadata: bool,
    /// Whether any has long values.
    pub(crate) has_long_values: bool,
    has_lenient_function: OnceCell<bool>,
    /// The kinds of metadata that sanitizers use, if the module has them.
    pub(crate) nosanitize: Option<Symbol>,
    pub(crate) func_sanitize: Option<Symbol>,
    /// By the caller, the type of its pointer and the callee.
    compared_function_types: FxHashMap<(Routine, String, Routine), Compatibility>,
    /// The globals whose address any compares for equality.
    pub(crate) compared_globals: EntitySet<Global>,
    /// Of the routines that follow the module's.
    pub(crate) host_function_names: Vec<String>,
    /// The host's functions that inline assembly may call.
    pub(crate) assembly_functions: Vec<(&'static str, HostFunction)>,
    pub(crate) host_variable_names: Vec<String>,
}

impl<'m> Program<'m> {
    pub(crate) fn new(module: &'m Module, options: &'m Options, contracts: &'m Contracts, lowering: Lowering) -> Self {
        Self {
            module,
            options,
            triple: Triple::of(module),
            front_ends: FrontEnds::of(module),
            has_float_environment: observes_float_environment(module),
            sleep_takes_time: false,
            contracts,
            lowering,
            callees: vec![Callee::Unknown; module.globals.id_count()],
            leaf_functions: EntitySet::new(),
            outlines: vec![None; module.globals.id_count()],
            has_rare_metadata: false,
            has_long_values: false,
            has_lenient_function: OnceCell::new(),
            nosanitize: module.symbols.find("nosanitize"),
            func_sanitize: module.symbols.find("func_sanitize"),
            compared_function_types: FxHashMap::default(),
            compared_globals: EntitySet::new(),
            host_function_names: Vec::new(),
            assembly_functions: Vec::new(),
            host_variable_names: Vec::new(),
        }
    }

    /// The number of routines that are globals of the module.
    #[inline]
    pub fn global_count(&self) -> usize {
        self.outlines.len()
    }

    /// A routine's definition or declaration; `None` for a function that only the host knows.
    #[inline]
    pub fn declaration(&self, routine: Routine) -> Option<&'m Function> {
        (routine.index() < self.global_count()).then(|| self.module.function(routine.global())).flatten()
    }

    /// A function of the module.
    #[inline]
    pub fn function(&self, routine: Routine) -> &'m Function {
        self.module.function(routine.global()).expect("the routine is a function of the module")
    }

    /// What a routine stands for.
    #[inline]
    pub fn callee(&self, routine: Routine) -> Callee {
        self.callees.get(routine.index()).copied().unwrap_or(Callee::Unknown)
    }

    /// Whether a function of the library may call one of the program's.
    pub fn may_call_back(&self, routine: Routine) -> bool {
        routine.index() >= self.global_count() || !self.leaf_functions.contains(routine.global())
    }

    /// What a direct call reaches.
    pub fn direct_callee(&self, call: &Call) -> Option<Callee> {
        self.module.direct_callee(call).map(|global| self.callees[global.index()])
    }

    /// The intrinsic that an instruction calls, if that is more than a function of its arguments.
    pub fn effect_of(&self, kind: &InstKind) -> Option<Effect> {
        if let Callee::Effect(effect) = self.direct_callee(kind.as_call()?)? { Some(effect) } else { None }
    }

    /// What the attributes of an argument or a result promise, as far as it is checked.
    #[inline]
    pub fn param_contract(&self, set: AttributeSet) -> &'m ParamContract {
        self.contracts.param(set)
    }

    /// What the attributes of a function or a call promise, as far as it is checked.
    #[inline]
    pub fn function_contract(&self, set: AttributeSet) -> &'m FunctionContract {
        self.contracts.function(set)
    }

    /// What a routine's own header promises.
    #[inline]
    pub fn header_contract(&self, routine: Routine) -> &'m FunctionContract {
        self.function_contract(self.declaration(routine).map_or(AttributeSet::EMPTY, |it| it.attributes.function))
    }

    /// The attributes of a call and of its callee. A call by the host has no site.
    pub fn attribute_lists(&self, site: Option<CallSite<'m>>, routine: Routine) -> [&'m AttributeList; 2] {
        static NONE: AttributeList =
            AttributeList { function: AttributeSet::EMPTY, result: AttributeSet::EMPTY, params: Vec::new() };
        [
            site.map_or(&NONE, |site| &site.call.attributes),
            self.declaration(routine).map_or(&NONE, |callee| &callee.attributes),
        ]
    }

    /// The outline of a function that has been called.
    #[inline]
    pub fn outline(&self, routine: Routine) -> &Rc<Outline> {
        self.outlines[routine.index()].as_ref().expect("a function is outlined before it runs")
    }

    /// The same, outlining it if need be. `excuse` may take out of the survey what it can show to need no log.
    pub(crate) fn prepare(
        &mut self,
        routine: Routine,
        excuse: impl FnOnce(&Self, &Outline, &mut ScopeSurvey),
    ) -> Rc<Outline> {
        if self.outlines[routine.index()].is_none() {
            let (mut outline, mut survey) = Outline::new(self, self.function(routine));
            excuse(self, &outline, &mut survey);
            outline.annotations.add_scopes(survey, outline.order.len());
            self.has_rare_metadata |= !outline.annotations.rare.is_empty();
            self.has_long_values |= outline.has_long_values;
            self.compared_globals.extend(outline.compared_globals.iter().copied());
            self.outlines[routine.index()] = Some(Rc::new(outline));
        }
        self.outline(routine).clone()
    }

    /// A place in the running module, where statepoints have been lowered.
    pub(crate) fn exact_site(&self, point: Point) -> Option<Site> {
        let outline = self.outlines.get(point.routine.index())?;
        let inst = outline.as_ref().and_then(|outline| outline.order.get(point.position as usize)).copied();
        Some(Site { global: point.routine.global(), inst })
    }

    /// A place in the user's module.
    pub(crate) fn site(&self, point: Point) -> Option<Site> {
        self.exact_site(point).map(|site| self.lowering.original(site).unwrap_or(site))
    }

    /// The instruction at a point, with its function.
    pub fn instruction_at(&self, point: Point) -> Option<(&'m Function, Inst)> {
        self.exact_site(point)?.inst.map(|inst| (self.function(point.routine), inst))
    }

    /// The call at a point.
    pub fn call_site_at(&self, point: Point) -> Option<CallSite<'m>> {
        let (function, inst) = self.instruction_at(point)?;
        Some(CallSite { function, inst, call: function[inst].kind.as_call()? })
    }

    /// "@f", for a global of the module or a function of the host.
    pub(crate) fn name_of(&self, routine: Routine) -> String {
        match routine.index().checked_sub(self.global_count()) {
            None => format!("@{}", self.module.global_name(routine.global())),
            Some(index) => {
                self.host_function_names.get(index).map_or("the runtime".to_owned(), |name| format!("@{name}"))
            }
        }
    }
}
