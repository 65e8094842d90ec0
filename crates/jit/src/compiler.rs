//! The compiled code of one process, and the ways into it.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use llvet_fast::tier::{Compiler, Function, Handover, Session};

use crate::emit::{self, Features};
use crate::executable::Executable;
use crate::plan::{Assumption, Plan};
use crate::runtime::{self, LARGEST_NATIVE_FRAME, RecentlyExposed, Unit};

/// A function with more operations to compile is left to the loop: Cranelift's time grows faster than their number.
const MOST_OPERATIONS: usize = 20_000;

/// One place at which a unit can be entered.
#[derive(Clone)]
struct Entry {
    unit: Unit,
    index: u32,
    debt: i64,
    assumptions: Rc<[Assumption]>,
}

/// What the processes of a run share.
#[derive(Default)]
struct Workshop {
    executable: Executable,
    /// They are made for the first function, which most runs never reach.
    tools: Option<(OwnedTargetIsa, cranelift_codegen::Context)>,
}

#[derive(Clone, Default)]
pub(crate) struct Cranelift {
    workshop: Rc<RefCell<Workshop>>,
    /// By the index of the routine.
    units: Vec<Unit>,
    /// Entry number `n` is at index `n - 1`.
    entries: Vec<Entry>,
    exposed: RecentlyExposed,
}

impl fmt::Debug for Cranelift {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cranelift").field("entries", &self.entries.len()).finish_non_exhaustive()
    }
}

fn host_isa() -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    // The optimiser finds little in this code, and takes half as long again.
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
    flags.set("unwind_info", "false").ok()?;
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}

impl Compiler for Cranelift {
    fn compile(&mut self, function: &Function) -> Option<Vec<(u32, u32)>> {
        self.units.resize(function.routine_count, runtime::not_compiled);
        if function.operations.iter().filter(|(_, meaning)| meaning.is_some()).count() > MOST_OPERATIONS {
            return Some(Vec::new());
        }
        let Workshop { executable, tools } = &mut *self.workshop.borrow_mut();
        let (isa, context) = match tools {
            Some(tools) => tools,
            None => tools.insert((host_isa()?, cranelift_codegen::Context::new())),
        };
        #[cfg(feature = "perf-map")]
        let start = std::time::Instant::now();
        let features = Features::of(&**isa);
        let plan = Plan::new(function, |computation| emit::can_compute(features, computation));
        context.clear();
        let Some(debts) = emit::unit(&mut context.func, isa.default_call_conv(), &plan) else {
            return Some(Vec::new());
        };
        let compiled = context.compile(&**isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{:?}", compiled.as_ref().err());
        let is_usable = |code: &&cranelift_codegen::CompiledCode| {
            let frame = code.buffer.frame_layout().map_or(0, |layout| layout.frame_to_fp_offset);
            code.buffer.relocs().is_empty() && frame <= LARGEST_NATIVE_FRAME
        };
        let Some(code) = compiled.ok().filter(is_usable) else { return Some(Vec::new()) };
        let address = executable.add(code.code_buffer())?;
        #[cfg(feature = "perf-map")]
        crate::perf_map::note(function, address, code.code_buffer(), start);
        #[allow(unsafe_code, reason = "the bytes are a function")]
        // SAFETY: they were compiled for a unit's signature, need no relocation, and stay for as long as the workshop does.
        let unit = unsafe { std::mem::transmute::<*const u8, Unit>(address) };
        self.units[function.routine.index()] = unit;

        let mut numbers = Vec::new();
        for ((index, &pc), debt) in (0..).zip(&plan.heads).zip(debts).filter(|&((_, &pc), _)| plan.has(pc)) {
            self.entries.push(Entry { unit, index, debt, assumptions: plan.assumptions(pc).collect() });
            numbers.push((pc, self.entries.len() as u32));
        }
        Some(numbers)
    }

    #[allow(unsafe_code, reason = "it enters compiled code")]
    fn enter(&mut self, entry: u32, session: &mut Session<'_, '_>) -> Handover {
        let Entry { unit, index, debt, ref assumptions } = self.entries[entry as usize - 1];
        let start = session.frames().last().map_or(0, |frame| frame.window.start);
        let registers = &session.registers()[start as usize..];
        if !assumptions.iter().all(|it| it.holds(registers)) || self.workshop.borrow().executable.is_lost() {
            return Handover::Refused;
        }
        // SAFETY: the tier gives the number that `compile` gave it for the newest frame's `pc`, and it has been checked.
        unsafe { runtime::enter(session, &self.units, &mut self.exposed, unit, index, debt) }
    }

    fn for_next_program(&self) -> Box<dyn Compiler> {
        Box::new(Self { workshop: self.workshop.clone(), ..Self::default() })
    }
}
