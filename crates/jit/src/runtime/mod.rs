//! What compiled code reads, and how it is entered.
//!
//! A function's code is a [`Unit`]. A call from one to another is a native call that also pushes the machine's frame. Any
//! status but [`Status::RETURNED`] is passed on by every native caller, so the native stack holds nothing that a later entry
//! needs: threads, unwinding and `longjmp` know nothing of it.

#![allow(unsafe_code, reason = "compiled code is entered here, and calls back with raw pointers")]

pub(crate) mod callbacks;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::{null, null_mut};

use llvet_fast::tier::{Capability, Halt, Handover, RecentAccess, Reg, Registers, Session, Site};
use llvet_machine::engine::{Frame, OperandNote};
use llvet_memory::{Key, Routine};

use crate::plan::Fact;
use crate::repeats::Repeats;

/// The most native frames that are active at once.
const MOST_NATIVE_FRAMES: usize = 128;
/// The largest of them, in bytes.
pub(crate) const LARGEST_NATIVE_FRAME: u32 = 2048;

/// A function's code. It takes its frame's registers and the index of an entry, which is zero for a call.
pub(crate) type Unit = unsafe extern "C" fn(*mut Context<'_, '_>, *mut u64, u32) -> Status;

/// A function that does the operation at a `pc`. It takes the frame's registers, and the debt.
pub(crate) type Operation = unsafe extern "C" fn(&mut Context<'_, '_>, *mut Registers, u64, i64) -> Status;

/// One place at which a unit can be entered.
#[derive(Clone)]
pub(crate) struct Entry {
    pub unit: Unit,
    pub index: u32,
    pub debt: i64,
    pub assumptions: Box<[(Reg, Fact)]>,
}

/// The code of one process.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// By the index of the routine.
    pub units: Vec<Unit>,
    /// Entry number `n` is at index `n - 1`.
    pub entries: Vec<Entry>,
    exposed: RecentlyExposed,
    repeats: Box<Repeats>,
}

/// Keys that need not be exposed again, each at the place that its low bits give. The first is always zero.
#[derive(Clone)]
pub(crate) struct RecentlyExposed([u64; Self::MASK as usize + 1]);

impl RecentlyExposed {
    pub const MASK: u64 = 0xff;
}

impl Default for RecentlyExposed {
    fn default() -> Self {
        Self([0; _])
    }
}

/// Why a unit has ended. From the top: 30 bits of debt, two of kind, and a `pc`.
///
/// Code does not take each jump's steps from the fuel as it goes. Its *debt* is those that it has yet to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Status(pub u64);

impl Status {
    /// From a unit, its frame has ended. From an [`Operation`], that has happened.
    pub const RETURNED: Self = Self(0);
    /// The context says why.
    const HALTED: Self = Self(1);
    /// No debt is larger.
    pub const MOST_DEBT: i64 = (1 << 29) - 1;

    pub fn gave_up(pc: u32, debt: i64) -> Self {
        Self((debt as u64) << 34 | 1 << 32 | u64::from(pc))
    }

    pub fn arrived(pc: u32, debt: i64) -> Self {
        Self((debt as u64) << 34 | 2 << 32 | u64::from(pc))
    }

    pub fn handed_back(pc: u32, debt: i64) -> Self {
        Self((debt as u64) << 34 | 3 << 32 | u64::from(pc))
    }
}

/// The part of a [`Context`] that compiled code reads and writes.
#[repr(C)]
pub(crate) struct Shared {
    pub fuel: i64,
    /// The newest frame. The list of frames learns of it only when Rust takes over.
    pub top: *mut Frame,
    /// A frame below this may push another.
    pub last_frame: *mut Frame,
    /// No frame's registers may end beyond this.
    pub room: *mut u64,
    pub data: *mut u8,
    pub states: *mut u8,
    pub tags: *mut u8,
    pub capabilities: *const Capability,
    /// The bits that are set in a key on its way to a floor. The sign closes every capability.
    pub read_mask: u64,
    pub write_mask: u64,
    /// The running thread's epoch if the check of races has closed the gate, and one that no entry of `recent` has if
    /// something else has.
    pub epoch: u64,
    /// There are [`RecentAccess::COUNT`].
    pub recent: *const RecentAccess,
    pub repeats: *mut Repeats,
    /// There are `ExposedKeys::COUNT`.
    pub exposed_keys: *const u64,
    /// By the index of the routine.
    pub units: *const Unit,
    pub exposed: *mut u64,
    pub notes: *mut OperandNote,
    /// Takes a tag or a note that is not wanted, which saves a branch.
    pub sink: OperandNote,
    pub returned_from: Routine,
}

/// What compiled code runs in.
#[repr(C)]
pub(crate) struct Context<'c, 'm> {
    shared: Shared,
    session: Session<'c, 'm>,
    first_frame: *const Frame,
    units: &'c [Unit],
    exposed: &'c mut RecentlyExposed,
    repeats: &'c mut Repeats,
    /// No frame from this depth on makes a native call.
    deepest: usize,
    halt: Option<Result<Halt, Box<dyn Any + Send>>>,
}

impl Context<'_, '_> {
    #[inline(always)]
    fn depth(&self) -> usize {
        (self.shared.top.addr() - self.first_frame.addr()) / size_of::<Frame>()
    }

    /// For when no native frame is active.
    #[inline(always)]
    fn count_native_frames_from_top(&mut self) {
        self.deepest = self.deepest.min(self.depth() + MOST_NATIVE_FRAMES);
        self.shared.last_frame = self.shared.last_frame.min(self.shared.top.wrapping_add(MOST_NATIVE_FRAMES));
    }

    /// Tells the session of the frames that compiled code has pushed and popped.
    #[inline(always)]
    fn publish_frames(&mut self) {
        let count = self.depth() + 1;
        // SAFETY: compiled code moves `top` up only from below `last_frame`, which is within the capacity, and fills each
        // frame as it does. A frame needs no dropping.
        unsafe { self.session.frames().set_len(count) };
    }

    /// Takes from the session where its frames are, and its fuel.
    #[inline(always)]
    fn refresh_frames(&mut self) {
        let frames = self.session.frames();
        let (first, last) = (frames.as_mut_ptr(), self.deepest.min(frames.capacity() - 1));
        (self.shared.top, self.shared.last_frame) = (first.wrapping_add(frames.len() - 1), first.wrapping_add(last));
        (self.first_frame, self.shared.fuel) = (first, *self.session.fuel());
    }

    #[inline(always)]
    fn refresh_capabilities(&mut self) {
        let (table, gate) = self.session.capabilities();
        let mask = Key(!gate as u64 & 1 << 63);
        self.shared.capabilities = table.as_ptr();
        (self.shared.read_mask, self.shared.write_mask) = (mask.ignoring_writes().0, mask.0);
        if gate == 0 {
            let (epoch, recent) = self.session.recent_accesses();
            (self.shared.epoch, self.shared.recent) = (epoch.map_or(u64::MAX, |epoch| epoch.0), recent);
        }
        self.repeats.forget();
    }

    /// The registers of the newest frame.
    #[inline(always)]
    fn window(&mut self) -> *mut u64 {
        let start = self.session.frames().last().map_or(0, |frame| frame.window.start);
        self.session.registers().as_mut_ptr().wrapping_add(start as usize)
    }

    /// Lets the session work, at this debt. A panic cannot cross compiled code, so it waits in the context.
    #[inline(always)]
    fn lend(&mut self, debt: i64, work: impl FnOnce(&mut Self) -> Status) -> Status {
        self.publish_frames();
        *self.session.fuel() = self.shared.fuel - debt;
        let attempt = catch_unwind(AssertUnwindSafe(
            #[inline(always)]
            || {
                let status = work(self);
                self.refresh_capabilities();
                status
            },
        ));
        attempt.unwrap_or_else(|panic| self.halt(Err(panic)))
    }

    #[inline(never)]
    fn halt(&mut self, why: Result<Halt, Box<dyn Any + Send>>) -> Status {
        self.halt = Some(why);
        Status::HALTED
    }
}

/// Runs the newest frame from `pc` on, and its callers too for as long as they have code.
///
/// # Safety
/// The tables hold the code of the session's routines, and `sites` say which entry each `pc` has.
#[inline(always)]
pub(crate) unsafe fn enter(
    session: &mut Session<'_, '_>,
    tables: &mut Tables,
    sites: &[Site],
    mut pc: u32,
) -> Handover {
    let Tables { units, entries, exposed, repeats } = tables;
    let registers = session.registers().as_mut_ptr();
    let [data, states, tags] = session.planes();
    let (data, states, tags) = (data.as_mut_ptr(), states.as_mut_ptr(), tags.as_mut_ptr());
    let room = registers.wrapping_add(session.room());
    let shared = Shared {
        fuel: 0,
        top: null_mut(),
        last_frame: null_mut(),
        room,
        data,
        states,
        tags,
        capabilities: null(),
        read_mask: 0,
        write_mask: 0,
        epoch: 0,
        recent: null(),
        exposed_keys: session.exposed_keys(),
        repeats: &raw mut **repeats,
        units: units.as_ptr(),
        exposed: exposed.0.as_mut_ptr(),
        notes: session.operand_notes().as_mut_ptr(),
        sink: OperandNote::default(),
        returned_from: *session.returned_from(),
    };
    let deepest = session.max_depth().min(session.frames().len() + MOST_NATIVE_FRAMES);
    let mut context = Context {
        shared,
        session: session.reborrow(),
        first_frame: null(),
        units,
        exposed,
        repeats,
        deepest,
        halt: None,
    };
    context.refresh_frames();
    context.refresh_capabilities();
    let handover = loop {
        let Some(entry) = entries.get((sites[pc as usize].entry as usize).wrapping_sub(1)) else {
            break Handover::Arrived(pc);
        };
        // SAFETY: `top` is the newest frame.
        let start = unsafe { (*context.shared.top).window.start } as usize;
        let holds = |&(register, fact): &(Reg, Fact)| {
            let first = start + usize::from(register);
            let words = [context.session.registers()[first], context.session.registers()[first + 1]];
            let (capabilities, gate) = context.session.capabilities();
            fact.holds(words, capabilities, gate)
        };
        if !entry.assumptions.iter().all(holds) {
            break Handover::Refused(pc);
        }
        context.shared.fuel += entry.debt;
        // SAFETY: the code reaches only what `shared` points to. A register lies in the window that follows every frame, the
        // table has the slot of every key, and an access is within an open capability or has been admitted.
        let status = unsafe { (entry.unit)(&raw mut context, registers.wrapping_add(start), entry.index) };
        if status == Status::RETURNED {
            // SAFETY: as above. Only a frame whose caller has operations ends in compiled code.
            pc = unsafe { (*context.shared.top).pc };
            context.count_native_frames_from_top();
            continue;
        }
        if let Some(halt) = context.halt.take() {
            *context.session.returned_from() = context.shared.returned_from;
            return Handover::Halted(halt.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        (pc, context.shared.fuel) = (status.0 as u32, context.shared.fuel - (status.0 as i64 >> 34));
        break match status.0 >> 32 & 3 {
            1 => Handover::GaveUp(pc),
            2 => continue,
            _ => Handover::HandedBack(pc),
        };
    };
    context.publish_frames();
    (*context.session.fuel(), *context.session.returned_from()) = (context.shared.fuel, context.shared.returned_from);
    handover
}
