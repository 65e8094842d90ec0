//! The running thread, as compiled code reaches it.

use std::ops::Range;

use llvet_machine::engine::{Frame, OperandNote};
use llvet_memory::{AliasClass, AliasLogId, Epoch, Key, Mode, Routine, Watch};

use super::LogSite;
use crate::backend::{Capability, RecentAccess, Request};
use crate::bytecode::registers::{Registers, plain};
use crate::bytecode::{LogAccess, Op};
use crate::dispatch::{self, AccessSite, Arrival, Core, Exit, Watcher};

/// Why the loop has stopped, and where. Only the engine can go on from there.
#[derive(Clone, Copy, Debug)]
pub struct Halt {
    pub(super) exit: Exit,
    pub(super) pc: u32,
}

/// Stops the loop after one operation.
struct Once;

impl Watcher for Once {
    #[inline(always)]
    fn stops(&mut self, _: &mut Core<'_>, _: usize, _: usize) -> bool {
        true
    }
}

#[inline(always)]
fn logged_access<const LENGTH: u64, const WRITES: bool>(
    LogSite(site): LogSite,
    key: Key,
    base: u64,
    offset: u32,
) -> (LogAccess, Request, Mode) {
    let access = LogAccess {
        lanes: 0,
        class: AliasClass((site >> 32) as u32),
        position: site as u32,
        rivals: LogAccess::UNKNOWN_RIVALS,
    };
    let (address, reach) = (base.wrapping_add(offset.into()), (base, u64::from(offset) + LENGTH));
    (access, Request { reach, ..Request::new(key, address, LENGTH) }, if WRITES { Mode::Write } else { Mode::Read })
}

/// All that the loop works on.
pub struct Session<'s, 'm> {
    pub(super) core: &'s mut Core<'m>,
    pub(super) registers: &'s mut [u64],
}

impl<'m> Session<'_, 'm> {
    /// The same for a shorter time, which saves whoever keeps it a load.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Session<'_, 'm> {
        Session { core: self.core, registers: self.registers }
    }

    /// The thread's registers. Whatever a [`Reg`](super::Reg) can name in a frame lies in them.
    #[inline(always)]
    pub fn registers(&mut self) -> &mut [u64] {
        self.registers
    }

    /// The last word at which a callee's frame may end.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.core.room
    }

    /// The thread's frames.
    #[inline(always)]
    pub fn frames(&mut self) -> &mut Vec<Frame> {
        self.core.frames
    }

    /// The greatest depth that a frame may have.
    #[inline(always)]
    pub fn max_depth(&self) -> usize {
        self.core.max_frames
    }

    /// The steps left until the deadline.
    #[inline(always)]
    pub fn fuel(&mut self) -> &mut i64 {
        &mut self.core.fuel
    }

    /// The function that returned last.
    #[inline(always)]
    pub fn returned_from(&mut self) -> &mut Routine {
        &mut self.core.returned_from
    }

    /// The planes of data, of states and of tags.
    #[inline(always)]
    pub fn planes(&mut self) -> [&mut [u8]; 3] {
        let planes = &mut self.core.planes;
        [planes.data, planes.states, planes.tags]
    }

    /// The capabilities, one for the slot of every key, and a mask that is zero while none of them counts.
    ///
    /// # Panics
    /// If one that is open could reach past the planes.
    #[inline(always)]
    pub fn capabilities(&self) -> (&[Capability], i64) {
        let capabilities = &self.core.objects.observer;
        assert!(capabilities.highest_end <= self.core.planes.tags.len() as u64, "the planes reach past every object");
        (&capabilities.table, capabilities.gate)
    }

    /// If the check of races is all that closes the gate: the running thread's epoch, and the [`RecentAccess::COUNT`]
    /// entries that say which accesses need no record. They stay in place for as long as the session.
    #[inline(always)]
    pub fn recent_accesses(&self) -> (Option<Epoch>, *const RecentAccess) {
        let capabilities = &self.core.objects.observer;
        (if let Watch::Races(epoch) = capabilities.watch { Some(epoch) } else { None }, capabilities.recent.table())
    }

    /// The table of [`ExposedKeys`](super::ExposedKeys). It stays in place for as long as the session.
    #[inline(always)]
    pub fn exposed_keys(&self) -> *const u64 {
        self.core.objects.observer.exposed_keys.table()
    }

    /// Has the loop do the operation at `pc`, in the newest frame. Gives the next.
    #[inline]
    pub fn step(&mut self, pc: u32) -> Result<u32, Halt> {
        let first = self.arrival(pc);
        match dispatch::run(self.core, self.registers, first, &mut Once) {
            (Exit::Watched, next) => Ok(next),
            (exit, pc) => Err(Halt { exit, pc }),
        }
    }

    /// Does an operation that is [performed](super::Action::Perform). Says whether it did, and has not given up.
    #[inline(always)]
    pub fn perform(&mut self, frame: &mut Registers, pc: u32) -> bool {
        self.core.perform(frame, &self.core.code.ops[pc as usize], pc).is_some()
    }

    /// Performs an operation that works [on registers](super::Effect::OnRegisters).
    #[inline(always)]
    pub fn run_kernel(&self, frame: &mut Registers, pc: u32) -> bool {
        let Op::Lanes { index } = self.core.code.ops[pc as usize] else { return false };
        let (kernel, lanes) = &self.core.code.lanes[index as usize];
        kernel(frame, lanes).is_some()
    }

    /// Performs operations whose effect is [local](super::Effect::Local), up to the first that gives up. Gives that one's `pc`.
    #[inline(always)]
    pub fn manage_locals(&mut self, frame: &mut Registers, pcs: Range<u32>) -> Result<(), u32> {
        let ops = &self.core.code.ops[pcs.start as usize..pcs.end as usize];
        for (pc, op) in pcs.zip(ops) {
            match *op {
                Op::Alloca(ref it) => self.core.alloca(frame, it),
                Op::Lifetime { starts, object, position } => self.core.set_lifetime(frame, object, starts, position),
                _ => None,
            }
            .ok_or(pc)?;
        }
        Ok(())
    }

    /// Makes the call at `pc`. Gives the callee if the loop could go on in it, and `None` if it would give up.
    #[inline(always)]
    pub fn call(&mut self, frame: &mut Registers, pc: u32) -> Option<Result<Routine, Halt>> {
        let code = self.core.code;
        let (site, link) = match code.ops[pc as usize] {
            Op::Call { site } => (site, &code.sites[site as usize].link),
            Op::CallIndirect { callee, site } => (site, code.link_to(site, plain(frame, callee)?)?),
            _ => return None,
        };
        let (_, goes_on) = self.core.call(frame, &code.sites[site as usize], link, pc + 1)?;
        Some(if goes_on { Ok(link.routine) } else { Err(Halt { exit: Exit::Entered { site }, pc: link.entry }) })
    }

    /// Makes the return at `pc`. Says whether it did, and has not given up.
    #[inline(always)]
    pub fn leave(&mut self, pc: u32) -> bool {
        let Op::Return { from, count, position } = self.core.code.ops[pc as usize] else { return false };
        self.core.leave(self.registers, from, count, position).is_some()
    }

    /// How the loop stops when the operation at `pc` gives up.
    #[inline(always)]
    pub(super) fn give_up(&self, pc: u32) -> Halt {
        let exit = if let Op::CallHost { site } = self.core.code.ops[pc as usize] {
            Exit::HostCall { site }
        } else {
            Exit::GaveUp
        };
        Halt { exit, pc }
    }

    /// The second check of an access to `length` bytes that lie `offset` past `base`. If it passes, they lie in the planes.
    /// It changes no capability.
    #[inline(always)]
    pub fn admit(&mut self, pc: u32, key: Key, base: u64, offset: u64, length: u64, mode: Mode) -> bool {
        let request =
            Request { reach: (base, offset + length), ..Request::new(key, base.wrapping_add(offset), length) };
        self.core.admit(AccessSite::Operation(pc), request, mode).is_some()
            && request.addresses().end <= self.core.planes.tags.len() as u64
    }

    /// The usual case of [`admit_and_log`](Self::admit_and_log), which needs no frame but is given the newest one's log.
    #[inline(always)]
    pub fn admit_and_log_at_once<const LENGTH: u64, const WRITES: bool>(
        &mut self,
        log: AliasLogId,
        site: LogSite,
        key: Key,
        base: u64,
        offset: u32,
    ) -> bool {
        let (access, request, mode) = logged_access::<LENGTH, WRITES>(site, key, base, offset);
        request.addresses().end <= self.core.planes.tags.len() as u64
            && self.core.admit_and_log_at_once(log, &access, request, mode).is_some()
    }

    /// Both checks of an access to `LENGTH` bytes that has alias scopes, and its entry in the log. The rest is as for
    /// [`admit`](Self::admit).
    #[inline]
    pub fn admit_and_log<const LENGTH: u64, const WRITES: bool>(
        &mut self,
        site: LogSite,
        key: Key,
        base: u64,
        offset: u32,
    ) -> bool {
        let (access, request, mode) = logged_access::<LENGTH, WRITES>(site, key, base, offset);
        self.core.admit_and_log(&access, request, mode).is_some()
            && request.addresses().end <= self.core.planes.tags.len() as u64
    }

    /// Starts a run of an alias scope in the newest frame. It changes no register or capability.
    #[inline(always)]
    pub fn declare_scope(&mut self, scope: u32) {
        self.core.declare_scope(scope);
    }

    /// Lets pointers without provenance reach the key's object, which changes no capability. Says whether doing so again
    /// could ever matter.
    #[inline]
    pub fn expose(&mut self, key: Key) -> bool {
        let objects = &mut *self.core.objects;
        objects.expose(key);
        objects.slot_of(key).is_some_and(|slot| objects[slot].kind.is_collected())
    }

    /// What [speculations](super::Speculation) write to.
    #[inline(always)]
    pub fn operand_notes(&mut self) -> &mut [OperandNote] {
        &mut self.core.origins.operand_notes
    }

    #[inline(always)]
    fn top(&self) -> &Frame {
        self.core.frames.last().expect("a function is running")
    }

    #[inline(always)]
    pub(super) fn routine(&self) -> Routine {
        self.top().routine
    }

    #[inline(always)]
    pub(super) fn arrival(&self, pc: u32) -> Arrival {
        Arrival { pc, start: self.top().window.start }
    }
}
