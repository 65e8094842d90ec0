//! The state of a run, and what an engine must supply to drive it.

use std::fmt;
use std::rc::Rc;

use llvet_ir::{Block, Function, Inst, Module};
use llvet_semantics::{Byte, Choice, Context, Extent, Origin, Provenance, Rule, Scalar, Stop, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Facts, Operand, Surroundings};
use crate::execute::{Callee, Event, HostPromises, PendingCall};
use crate::image::Image;
use crate::memory::{AddressSpace, ObjectKind, Objects, Slot, Span, Spoiled, Storage, Watch};
use crate::origins::Origins;
use crate::promise::{Restrictions, StoredTypes, Terms};
use crate::races::Races;
use crate::report::Findings;
use crate::scheduler::Scheduler;
use crate::statepoint::Collector;
use crate::thread::{Status, Thread, Window};
use crate::trace::{CallerTable, Point, Routine};
use crate::{Choices, Inspector, Monitor, Options, Outcome, ThreadId};

/// Holds the values of parameters and instructions, and picks the next instruction.
pub(crate) trait Engine: Default + 'static {
    type Storage: Storage;
    /// One thread's.
    type Registers: Default;

    /// Runs the current thread, whose newest frame is not the host's, until it needs the driver.
    fn run(machine: &mut Machine<'_, Self>) -> Result<Event, Stop>;

    /// Makes room for a frame above the newest one, and gives its registers and its first `pc`.
    fn open(machine: &mut Machine<'_, Self>, routine: Routine) -> Result<(Window, u32), Stop>;

    /// A parameter or result of the newest frame.
    fn get(machine: &mut Machine<'_, Self>, operand: Operand) -> Result<Value, Stop>;

    fn set(machine: &mut Machine<'_, Self>, operand: Operand, value: Value);

    /// The `pc` of what follows a block's phis.
    fn pc_of(machine: &Machine<'_, Self>, block: Block) -> u32;

    /// Hands the caller the result of the newest frame, which is the host's and does not leave slowly, or else says no.
    fn take_host_result(_machine: &mut Machine<'_, Self>, _value: &Value) -> bool {
        false
    }

    /// Like [`get`](Self::get), for a debugger that may ask too early.
    fn assigned(_machine: &mut Machine<'_, Self>, _operand: Operand) -> Option<Value> {
        None
    }

    /// Adds whatever a thread's registers hold that might be an address.
    fn register_words(thread: &Thread<Self::Registers>, words: &mut Vec<u64>);
}

pub(crate) struct Machine<'m, E: Engine> {
    pub module: &'m Module,
    pub options: &'m Options,
    pub choices: &'m mut dyn Choices,
    /// Absent while it is being called.
    pub monitor: Option<&'m mut dyn Monitor>,
    pub pointer_width: u32,
    pub big_endian: bool,

    /// By the index of the attribute set.
    pub terms: Rc<[Terms]>,
    /// By the index of the routine.
    pub callees: Vec<Callee>,
    /// By the index of the global; filled in at a function's first call.
    pub facts: Vec<Option<Rc<Facts>>>,
    pub image: Image,
    pub engine: E,

    pub objects: Objects,
    pub space: AddressSpace,
    pub storage: E::Storage,
    /// The address space of heap blocks with an alignment of their own.
    pub unusual_spans: FxHashMap<Slot, Span>,
    pub restrictions: Restrictions,
    pub stored_types: StoredTypes,
    pub spoiled: Vec<Spoiled>,
    pub scratch: Vec<u8>,
    pub byte_buffer: Vec<Byte>,

    pub thread: Thread<E::Registers>,
    pub scheduler: Scheduler<E::Registers>,
    pub races: Races,
    pub collector: Collector,
    pub host_call: PendingCall,
    pub host_promises: HostPromises,
    /// The steps executed, less the position in the newest frame, so that only a jump or a call changes it.
    pub counter: i64,
    /// A backward jump or a call pauses once `counter` has reached this.
    pub deadline: i64,
    pub jump_targets_made: u64,
    /// The calls, each with a callee, that have kept `!callees` and `norecurse` once.
    pub judged_calls: FxHashSet<(Point, Routine)>,
    /// The `type_info` addresses that have a selector, which is the index plus one.
    pub type_ids: Vec<u64>,

    /// Stands in for the running instruction while a constant is evaluated ahead of time.
    pub evaluating_for: Option<Point>,
    pub origins: Origins,
    pub callers: CallerTable,
    pub findings: Findings,
    pub result: Option<Value>,
}

impl<'m, E: Engine> Machine<'m, E> {
    pub fn new(
        module: &'m Module,
        options: &'m Options,
        (space, storage): (AddressSpace, E::Storage),
        choices: &'m mut dyn Choices,
        monitor: &'m mut dyn Monitor,
    ) -> Self {
        let mut machine = Self {
            module,
            options,
            choices,
            monitor: Some(monitor),
            pointer_width: module.data_layout().pointer(0).bits,
            big_endian: module.data_layout().big_endian,
            terms: module.attribute_sets().map(|(set, _)| Terms::new(module, set, options.checks)).collect(),
            callees: vec![Callee::Unknown; module.globals.id_count()],
            facts: vec![None; module.globals.id_count()],
            image: Image::default(),
            engine: E::default(),
            objects: Objects::default(),
            space,
            storage,
            unusual_spans: FxHashMap::default(),
            restrictions: Restrictions::default(),
            stored_types: StoredTypes::default(),
            spoiled: Vec::new(),
            scratch: Vec::new(),
            byte_buffer: Vec::new(),
            thread: Thread::new(ThreadId(0), Status::Running),
            scheduler: Scheduler::default(),
            races: Races::default(),
            collector: Collector::default(),
            host_call: PendingCall::default(),
            host_promises: HostPromises::default(),
            counter: 0,
            deadline: 0,
            jump_targets_made: 0,
            judged_calls: FxHashSet::default(),
            type_ids: Vec::new(),
            evaluating_for: None,
            origins: Origins::default(),
            callers: CallerTable::default(),
            findings: Findings::default(),
            result: None,
        };
        machine.update_watch();
        machine
    }

    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { module: self.module, terms: &self.terms, callees: &self.callees, checks: self.options.checks }
    }

    /// The facts of a function that has been called.
    #[inline]
    pub fn facts_of(&self, routine: Routine) -> &Rc<Facts> {
        self.facts[routine.index()].as_ref().expect("a function is analysed before it runs")
    }

    /// The facts of a defined function.
    pub fn analyse(&mut self, routine: Routine) -> Rc<Facts> {
        if self.facts[routine.index()].is_none() {
            self.facts[routine.index()] = Some(Rc::new(Facts::new(self.surroundings(), self.function(routine))));
        }
        self.facts_of(routine).clone()
    }

    /// `None` for a function that only the host knows.
    #[inline]
    pub fn defined_or_declared(&self, routine: Routine) -> Option<&'m Function> {
        (routine.index() < self.facts.len()).then(|| self.module.function(routine.global())).flatten()
    }

    #[inline]
    pub fn function(&self, routine: Routine) -> &'m Function {
        self.module.function(routine.global()).expect("the routine is a function of the module")
    }

    /// The running instruction. In a host function, that is the call that reached it.
    #[inline]
    pub fn point(&self) -> Point {
        let running =
            || self.thread.frames.iter().rfind(|frame| !frame.is_host()).map_or(Point::NONE, |frame| frame.point());
        self.evaluating_for.unwrap_or_else(running)
    }

    pub fn instruction_at(&self, point: Point) -> Option<(&'m Function, Inst)> {
        self.exact_site(point)?.inst.map(|inst| (self.function(point.routine), inst))
    }

    pub fn instruction(&self) -> Option<(&'m Function, Inst)> {
        self.instruction_at(self.point())
    }

    pub fn steps(&self) -> u64 {
        (self.counter + self.thread.top().reached()) as u64
    }

    /// Some checks must see every access, whatever its object's capability says.
    pub fn update_watch(&mut self) {
        let in_region = self.thread.regions.last().is_some_and(|region| region.watching);
        self.races.turn_to(self.thread.id);
        self.objects.set_watch(match self.races.is_watching() && self.options.checks.has(Rule::DataRace) {
            _ if in_region || self.options.checks.has(Rule::Tbaa) => Watch::Everything,
            true => Watch::Races,
            false => Watch::Nothing,
        });
    }

    pub fn notify<T>(&mut self, call: impl FnOnce(&mut dyn Monitor, &mut dyn Inspector) -> T) -> Option<T> {
        let monitor = self.monitor.take()?;
        let result = call(monitor, self);
        self.monitor = Some(monitor);
        Some(result)
    }
}

impl<E: Engine> Context for Machine<'_, E> {
    fn poison(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Option<Origin> {
        let point = self.point();
        self.options.checks.has(rule).then(|| self.origins.poison(point, rule, why))
    }

    fn undefined(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Result<(), Stop> {
        self.breach(rule, why.to_string(), Vec::new())
    }

    #[inline]
    fn require_defined(&mut self, rule: Rule, role: &str, value: &Scalar) -> Result<(), Stop> {
        if value.origin().is_none() { Ok(()) } else { self.undefined_use(rule, role, value, Vec::new()) }
    }

    fn warn(&mut self, rule: Rule, why: fmt::Arguments<'_>, culprit: Option<Origin>) -> Result<(), Stop> {
        if !self.would_warn(rule) {
            return Ok(());
        }
        self.warning(rule, why.to_string(), culprit.map(|origin| self.history(origin)).unwrap_or_default())
    }

    fn unsupported(&mut self, what: fmt::Arguments<'_>) -> Stop {
        self.end_with(Outcome::Unsupported, what)
    }

    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        if options < 2 { 0 } else { self.choices.choose(choice, options) }
    }

    fn choices_incomplete(&mut self, why: &'static str) {
        if !self.findings.incomplete_choices.contains(&why) {
            self.findings.incomplete_choices.push(why);
        }
    }

    fn extent(&mut self, provenance: Option<Provenance>, address: u64) -> Option<Extent> {
        if (provenance, address) == (None, 0) {
            return self.null_may_be_valid().then_some(Extent { base: 0, size: u64::MAX >> 1 });
        }
        let slot = self.object_of(crate::Pointer { address, provenance })?;
        (self.objects[slot].kind != ObjectKind::Unknown).then(|| self.objects.extent(slot))
    }

    fn expose(&mut self, provenance: Provenance) {
        self.objects.expose(provenance.into());
    }

    fn vscale(&self) -> u32 {
        self.options.vscale
    }
}
