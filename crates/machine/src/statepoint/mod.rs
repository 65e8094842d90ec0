//! Statepoints: the calls during which a collector may move objects (LLVM's "Garbage Collection Safepoints").
//!
//! Nothing moves here. Instead, whatever a moving collector would not have updated expires, and using it is UB.
//! `lower` rewrites a module that has statepoints into plain calls and the [`Hook`]s that this file runs, so neither
//! engine knows of statepoints, and other modules pay nothing. `registers` finds the values that can expire, and `heap`
//! keeps the objects of the host's collected allocator.

mod heap;
mod lower;
mod registers;

use llvet_ir::{EntityRef, Name};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value};

use self::heap::Heap;
pub(crate) use self::lower::Lowering;
use crate::analysis::Operand;
use crate::execute::{Builtin, Callee};
use crate::machine::{Engine, Machine};
use crate::memory::Slot;
use crate::trace::{Point, Trace};
use crate::{Remark, Site};

/// A call that lowering adds. Its first argument is the number of added instructions to take off the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hook {
    /// Comes before the wrapped call. It takes the statepoint's number, then the live values.
    Enter,
    /// Comes after the wrapped call returns or unwinds. It takes the statepoint's number and any result, and gives a
    /// struct of the relocated values and that result.
    Leave,
    /// Gives the thread's epoch.
    Stamp,
    /// Takes a stamp, which must be of the thread's epoch.
    Check,
}

impl Hook {
    const ALL: [Self; 4] = [Self::Enter, Self::Leave, Self::Stamp, Self::Check];
}

/// A statepoint whose call has not returned.
struct Active {
    depth: usize,
    number: u64,
    /// Where its values start in [`Mutator::live`].
    start: usize,
}

/// What the collector knows of one thread.
#[derive(Default)]
struct Mutator {
    /// The statepoints that it has entered.
    epoch: u64,
    latest: Option<Point>,
    active: Vec<Active>,
    live: Vec<Value>,
    /// Scanned objects that it made, or wrote poison or undef to, since its last statepoint.
    unfinished: Vec<Slot>,
}

#[derive(Default)]
pub(crate) struct Collector {
    lowering: Lowering,
    /// By the number of the thread.
    mutators: Vec<Mutator>,
    heap: Heap,
}

impl Collector {
    /// The user's instruction that `site` stands for, if lowering added it.
    #[inline]
    pub fn original(&self, site: Site) -> Option<Site> {
        self.lowering.added(site).map(|added| Site { inst: Some(added.original), ..site })
    }
}

impl<E: Engine> Machine<'_, E> {
    /// Follows loading, if the module is one that `lowering` made.
    pub fn bind_hooks(&mut self, lowering: Lowering) {
        for (global, hook) in lowering.hooks.iter().zip(Hook::ALL) {
            self.callees[global.index()] = Callee::Builtin(Builtin::Statepoint(hook));
        }
        self.collector.lowering = lowering;
    }

    fn mutator(&mut self) -> &mut Mutator {
        let (mutators, index) = (&mut self.collector.mutators, self.thread.id.0 as usize);
        if mutators.len() <= index {
            mutators.resize_with(index + 1, Mutator::default);
        }
        &mut mutators[index]
    }

    pub fn run_hook(&mut self, hook: Hook, args: &[Value]) -> Result<Value, Stop> {
        let number = |index: usize| args[index].scalar().bits.low_u64();
        self.counter -= number(0) as i64;
        match hook {
            Hook::Enter => self.enter_statepoint(number(1), &args[2..])?,
            Hook::Leave => return self.leave_statepoint(number(1), args.get(2)),
            Hook::Stamp => return Ok(Scalar::int(64, self.mutator().epoch).into()),
            Hook::Check if number(1) < self.mutator().epoch => self.stale_register()?,
            Hook::Check => {}
        }
        Ok(Value::VOID)
    }

    /// Forgets the statepoints of frames from `depth` up, which an exception or `longjmp` has left.
    fn drop_statepoints(&mut self, depth: usize) {
        let mutator = self.mutator();
        while let Some(left) = mutator.active.pop_if(|active| active.depth >= depth) {
            mutator.live.truncate(left.start);
        }
    }

    fn enter_statepoint(&mut self, number: u64, live: &[Value]) -> Result<(), Stop> {
        let (depth, point) = (self.thread.depth(), self.point());
        self.check_unfinished()?;
        self.drop_statepoints(depth);
        let start = self.mutator().live.len();
        for value in live {
            let root = self.admit_root(value.clone())?;
            self.mutator().live.push(root);
        }
        let mutator = self.mutator();
        mutator.active.push(Active { depth, number, start });
        (mutator.epoch, mutator.latest) = (mutator.epoch + 1, Some(point));
        Ok(())
    }

    /// The collection is taken to happen here, so that a callee can still read what its caller left it in a global.
    fn leave_statepoint(&mut self, number: u64, result: Option<&Value>) -> Result<Value, Stop> {
        let (depth, point) = (self.thread.depth(), self.point());
        self.drop_statepoints(depth + 1);
        let mutator = self.mutator();
        let Some(active) = mutator.active.pop_if(|active| (active.depth, active.number) == (depth, number)) else {
            // A landing pad that several calls share relocates nothing.
            return match number {
                lower::SHARED_PAD => Ok(Value::VOID),
                _ => Err(self.unsupported(format_args!("a statepoint whose call returns twice"))),
            };
        };
        let mut values = mutator.live.split_off(active.start);
        if let Some(result) = result {
            values.push(self.admit(result.clone(), "the call returns")?);
        }
        self.mutator().latest = Some(point);
        self.collect(&mut values)?;
        Ok(Value::List(values))
    }

    #[cold]
    fn stale_register(&mut self) -> Result<(), Stop> {
        let (function, inst) = self.instruction().expect("a hook is an instruction");
        let site = Site { global: self.point().routine.global(), inst: Some(inst) };
        let name = match self.collector.lowering.added(site).and_then(|added| added.checked) {
            Some(Operand::Inst(definition)) => function[definition].name,
            Some(Operand::Param(index)) => function.params[index as usize].name,
            _ => Name::None,
        };
        let what =
            if name == Name::None { "a pointer".to_owned() } else { format!("%{}", self.module.name_text(name)) };
        let remarks = self.statepoint_remarks();
        self.breach(Rule::StalePointer, format!("{what} is used after a statepoint, without being relocated"), remarks)
    }

    fn statepoint_remarks(&mut self) -> Vec<Remark> {
        let latest = self.mutator().latest;
        Vec::from_iter(latest.map(|point| self.remark(Trace::at(point), "a collector may have moved its object here")))
    }
}
