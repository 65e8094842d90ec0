//! Notices a run that depends on where its objects lie.
//!
//! Moving the objects about cannot show this: only some layouts put two of them side by side, or one above 2^32. So a
//! run is watched, and every use of an address must be on the short list in `uses`. That the C library prints or
//! compares a pointer that it is given is not seen; only another layout reveals that.

mod objects;
mod tracker;
mod uses;

use std::ops::ControlFlow;

use llvet_ir::{Global, InstData, InstKind, IntPredicate, Module};
use llvet_machine::{EngineKind, Inspector, Monitor, Options, Run, Site};
use llvet_semantics::decoded::{Intrinsic, ParamContract, ValueContract};
use llvet_semantics::{Arithmetic, Pure, Value};

use self::objects::GlobalMap;
use self::tracker::{Lanes, Tracker, lanes_of};
use self::uses::{AddressUse, Yield};

/// Follows a run, and stops it at the first use of an address that another layout could change.
pub struct AddressWatcher<'a> {
    module: &'a Module,
    tracker: Tracker<'a>,
    /// Made at the first step, when the module has been loaded.
    globals: Option<GlobalMap<'a>>,
    /// What the instruction under way makes of its addresses.
    pending: Yield,
    first_use: Option<Site>,
    progress: Option<&'a mut dyn FnMut(u64) -> ControlFlow<()>>,
}

impl<'a> AddressWatcher<'a> {
    /// A watcher for runs of `module`, or `None` if no run of it can look at an address.
    pub fn new(module: &'a Module) -> Option<Self> {
        may_look_at_addresses(module).then(|| Self {
            module,
            tracker: Tracker::new(module),
            globals: None,
            pending: Yield::Ordinary,
            first_use: None,
            progress: None,
        })
    }

    /// Passes on [`Monitor::progress`], so that another can stop the run.
    pub fn reporting_to<'b>(self, progress: &'b mut dyn FnMut(u64) -> ControlFlow<()>) -> AddressWatcher<'b>
    where
        'a: 'b,
    {
        let Self { module, tracker, globals, pending, first_use, .. } = self;
        AddressWatcher { module, tracker, globals, pending, first_use, progress: Some(progress) }
    }

    /// The settings that a watched run needs, where `options` are those of a plain one.
    pub fn options(options: &Options) -> Options {
        Options { engine: EngineKind::Reference, watches_library: true, ..options.clone() }
    }

    /// The instruction that the run was stopped at, if it was.
    pub fn first_use(&self) -> Option<Site> {
        self.first_use
    }

    /// Whether the program or the library looked at an address during `run`.
    pub fn has_seen_use(&self, run: &Run) -> bool {
        self.first_use.is_some() || run.incomplete_choices.contains(&Options::LIBRARY_READS_ADDRESS)
    }

    fn use_at<'s>(&'s self, site: Site, state: &'s mut dyn Inspector) -> Option<AddressUse<'s, 'a>> {
        let (module, function) = (self.module, self.module.function(site.global)?);
        let (tracker, globals) = (&self.tracker, self.globals.as_ref()?);
        Some(AddressUse { module, function, inst: &function[site.inst?], tracker, globals, state })
    }

    /// Judges what is known only once an instruction has its `result`, whose addresses are `lanes`.
    fn was_harmless(&self, site: Site, result: &Value, lanes: &Lanes, state: &mut dyn Inspector) -> bool {
        let Some(mut running) = self.use_at(site, state) else { return true };
        let (module, inst) = (self.module, running.inst);
        let watch = |operand, state: &mut dyn Inspector| self.tracker.watch(site.global, operand, state);
        let is_harmless = match inst.kind {
            InstKind::Phi { ref incoming } => {
                incoming.iter().all(|&(value, _)| !watch(value, running.state).is_derived)
            }
            // A plain number has hit an object.
            InstKind::Load { pointer, .. } => watch(pointer, running.state).has_address(),
            InstKind::CmpXchg { expected, .. } => {
                let is_null = [result.parts()[0].scalar().bits.is_zero(), running.is_null(expected)];
                let pair = [lanes[0], watch(expected, running.state).lanes[0]];
                running.is_settled(IntPredicate::Eq, pair, is_null)
            }
            _ => true,
        };
        if !is_harmless || lanes.iter().all(Option::is_none) {
            return is_harmless;
        }
        let mut contract = ValueContract::of_metadata(module, &inst.attachments);
        if let Some(call) = inst.kind.as_call() {
            contract.add(&ParamContract::of(module, call.attributes.result).value);
        }
        running.keeps(&contract, lanes)
    }

    /// Whether `result` holds `count` bytes of pointers, all in whole pointers.
    fn is_reassembled(&self, count: usize, result: &Value) -> bool {
        let (width, mut whole) = (self.module.data_layout().pointer(0).bits, 0);
        result.for_each_scalar(&mut |it| whole += usize::from(it.provenance().is_some() && it.width() == width));
        count == 0 || count == whole * width.div_ceil(8) as usize
    }
}

impl Monitor for AddressWatcher<'_> {
    fn progress(&mut self, steps: u64) -> ControlFlow<()> {
        self.progress.as_mut().map_or(ControlFlow::Continue(()), |progress| progress(steps))
    }

    fn follows_steps(&self) -> bool {
        true
    }

    fn before(&mut self, site: Site, state: &mut dyn Inspector) -> ControlFlow<()> {
        self.globals.get_or_insert_with(|| GlobalMap::new(self.module, state));
        let watch = |operand, state: &mut dyn Inspector| self.tracker.watch(site.global, operand, state);
        match self.use_at(site, state).map_or(Some(Yield::Ordinary), |mut running| running.judge(&watch)) {
            Some(pending) => self.pending = pending,
            None => _ = self.first_use.get_or_insert(site),
        }
        if self.first_use.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn assigned(&mut self, site: Site, value: &Value, state: &mut dyn Inspector) {
        let (derived, is_intact) = match std::mem::replace(&mut self.pending, Yield::Ordinary) {
            Yield::Ordinary => (None, true),
            Yield::Derived(sources) => (derive(value, &sources, self.module), true),
            Yield::Reassembled(count) => (None, self.is_reassembled(count, value)),
        };
        let lanes = derived.clone().unwrap_or_else(|| lanes_of(value, state));
        if !is_intact || !self.was_harmless(site, value, &lanes, state) {
            self.first_use.get_or_insert(site);
        }
        self.tracker.assign(site, derived, state);
    }
}

/// The addresses in `value`, each lane of which was computed from that of `sources`; `None` if it has none.
fn derive(value: &Value, sources: &Lanes, module: &Module) -> Option<Lanes> {
    let mut lanes: Lanes = sources.iter().copied().cycle().take(value.parts().len()).collect();
    for (address, lane) in lanes.iter_mut().zip(value.parts()) {
        // An integer of another width is only ever a conversion, and stands for the address that it was made from.
        if let Some(address) = address
            && lane.scalar().width() == module.data_layout().pointer(0).bits
        {
            address.pointer.address = lane.scalar().bits.low_u64();
        }
    }
    lanes.iter().any(Option::is_some).then_some(lanes)
}

fn is_ptrmask(module: &Module, global: Global) -> bool {
    Intrinsic::of(module, global) == Some(Intrinsic::Pure(Pure::Arithmetic(Arithmetic::PointerMask)))
}

/// Whether any pointer is compared, converted, masked or put in memory.
fn may_look_at_addresses(module: &Module) -> bool {
    let is_pointer = |ty| module.types.address_space(module.types.scalar(ty)).is_some();
    let has_address_in_constant = module.constants.iter().any(|(_, constant)| {
        let mut has_pointer = false;
        constant.kind.for_each_operand(|part| has_pointer |= is_pointer(module[part].ty));
        has_pointer
    });
    let mut variables = module.globals.iter().filter_map(|(_, data)| data.as_variable());
    let is_exposing = |function, inst: &InstData| match inst.kind {
        InstKind::Cast { value, .. } | InstKind::ICmp { lhs: value, .. } | InstKind::Store { value, .. } => {
            let ty = module.type_of(function, value);
            is_pointer(ty) || module.types.is_aggregate(ty)
        }
        InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => true,
        _ => false,
    };
    has_address_in_constant
        || module.functions().any(|(global, _)| is_ptrmask(module, global))
        || variables.any(|variable| is_pointer(variable.ty))
        || module.functions().any(|(_, it)| it.layout.insts().any(|inst| is_exposing(it, &it[inst])))
}
