//! The compiled code of one process, and the ways into it.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use llvet_fast::tier::{Compiler, Function, Handover, Session, Site};

use crate::emit::{self, Features};
use crate::executable::Executable;
use crate::plan::Plan;
use crate::runtime::{self, Entry, LARGEST_NATIVE_FRAME, Tables, Unit, callbacks};

/// What the processes of a run share.
struct Workshop {
    executable: Executable,
    /// They are made for the first function, which most runs never reach.
    tools: Option<(OwnedTargetIsa, cranelift_codegen::Context)>,
}

#[derive(Clone)]
pub(crate) struct Cranelift {
    workshop: Rc<RefCell<Workshop>>,
    tables: Tables,
}

impl Cranelift {
    /// One whose code takes at most `memory` bytes.
    pub fn new(memory: u64) -> Self {
        let workshop = Workshop { executable: Executable::new(memory), tools: None };
        Self { workshop: Rc::new(RefCell::new(workshop)), tables: Tables::default() }
    }
}

impl fmt::Debug for Cranelift {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Cranelift").field("entries", &self.tables.entries.len()).finish_non_exhaustive()
    }
}

fn host_isa() -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    // The optimiser finds little in this code, and takes half as long again.
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
    flags.set("enable_pinned_reg", "true").ok()?;
    flags.set("unwind_info", "false").ok()?;
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
}

impl Compiler for Cranelift {
    fn compile(&mut self, function: &Function) -> Option<Vec<(u32, u32)>> {
        self.tables.units.resize(function.routine_count, callbacks::not_compiled);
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
        self.tables.units[function.routine.index()] = unit;

        let mut numbers = Vec::new();
        for ((index, &pc), debt) in (0..).zip(&plan.heads).zip(debts).filter(|&((_, &pc), _)| plan.has(pc)) {
            self.tables.entries.push(Entry { unit, index, debt, assumptions: plan.before(pc).all().collect() });
            numbers.push((pc, self.tables.entries.len() as u32));
        }
        Some(numbers)
    }

    #[allow(unsafe_code, reason = "it enters compiled code")]
    fn enter(&mut self, pc: u32, sites: &[Site], session: &mut Session<'_, '_>) -> Handover {
        if self.workshop.borrow().executable.is_lost() {
            return Handover::Refused(pc);
        }
        // SAFETY: the tier keeps at each site the number that `compile` gave for it, and all that code is still there.
        unsafe { runtime::enter(session, &mut self.tables, sites, pc) }
    }

    fn for_next_program(&self) -> Box<dyn Compiler> {
        Box::new(Self { workshop: self.workshop.clone(), tables: Tables::default() })
    }
}
