//! Runs the hooks that statepoints have been lowered to (`program::statepoints`).

use llvet_ir::Name;
use llvet_report::{CollectorUse, Fault, Site};
use llvet_semantics::{Context, Rule, Scalar, Stop, Value};

use crate::program::{FRESH, Hook, Operand, SHARED_PAD};
use crate::state::{ActiveStatepoint, Engine, Machine};

impl<E: Engine> Machine<'_, E> {
    pub(super) fn run_hook(&mut self, hook: Hook, args: &[Value]) -> Result<Value, Stop> {
        let number = |index: usize| args[index].scalar().bits.low_u64();
        self.steps.base -= number(0) as i64;
        match hook {
            Hook::Enter => self.enter_statepoint(number(1), &args[2..])?,
            Hook::Leave => return self.leave_statepoint(number(1), args.get(2)),
            Hook::Stamp => {
                let expires = args.get(1).is_none_or(|value| {
                    self.memory.points_to_collected(value) || (number(2) != 0 && self.memory.points_to_own_heap(value))
                });
                return Ok(Scalar::int(64, if expires { self.thread.statepoints.epoch } else { FRESH }).into());
            }
            Hook::Check if number(1) < self.thread.statepoints.epoch => self.stale_register()?,
            Hook::Check => {}
        }
        Ok(Value::VOID)
    }

    /// Forgets the statepoints of frames from `depth` up, which an exception or `longjmp` has left.
    fn drop_statepoints(&mut self, depth: u32) {
        let statepoints = &mut self.thread.statepoints;
        while let Some(left) = statepoints.active.pop_if(|active| active.depth >= depth) {
            statepoints.live.truncate(left.start);
        }
    }

    /// Checks a value that the collector is about to see, and gives it as the collector knows it.
    fn show_to_collector(&mut self, value: &Value, shown: CollectorUse) -> Result<Value, Stop> {
        let mut value = value.clone();
        let breaches = self.memory.show_to_collector(&mut value, shown);
        self.settle_all(breaches).map(|()| value)
    }

    fn enter_statepoint(&mut self, number: u64, live: &[Value]) -> Result<(), Stop> {
        let (depth, point) = (self.thread.depth(), self.point());
        for (slot, field) in self.memory.take_uninitialised_fields() {
            self.breach(Fault::UninitialisedField(self.describe_object(slot), field), self.object_remarks(Some(slot)))?;
        }
        self.drop_statepoints(depth);
        let start = self.thread.statepoints.live.len();
        for value in live {
            let root = self.show_to_collector(value, CollectorUse::Root)?;
            self.thread.statepoints.live.push(root);
        }
        let statepoints = &mut self.thread.statepoints;
        statepoints.active.push(ActiveStatepoint { depth, number, start });
        statepoints.epoch += 1;
        statepoints.latest = Some(point);
        Ok(())
    }

    /// The collection is taken to happen here, so that a callee can still read what its caller left it in a global.
    fn leave_statepoint(&mut self, number: u64, result: Option<&Value>) -> Result<Value, Stop> {
        let (depth, point) = (self.thread.depth(), self.point());
        self.drop_statepoints(depth + 1);
        let statepoints = &mut self.thread.statepoints;
        let Some(active) = statepoints.active.pop_if(|active| (active.depth, active.number) == (depth, number)) else {
            // A landing pad that several calls share relocates nothing.
            return match number {
                SHARED_PAD => Ok(Value::VOID),
                _ => Err(self.unsupported(format_args!("a statepoint whose call returns twice"))),
            };
        };
        let mut values = statepoints.live.split_off(active.start);
        if let Some(result) = result {
            values.push(self.show_to_collector(result, CollectorUse::Result)?);
        }
        self.thread.statepoints.latest = Some(point);
        self.collect(&mut values);
        Ok(Value::List(values))
    }

    /// Expires every pointer but those in `kept` and in fields. Outer statepoints renew theirs as they return.
    fn collect(&mut self, kept: &mut [Value]) {
        // A real collector would wait for the other threads to reach statepoints, and they may never do so.
        let collects = !self.scheduler.has_others() && self.options.checks.has(Rule::StalePointer);
        if collects {
            self.memory.begin_collection();
        }
        self.memory.renew_roots(kept);
        // A run that goes past stale pointers may still reach any object.
        if collects && self.memory.is_sweep_due() && !self.options.may_pass_over() {
            let at = self.trace();
            self.memory.sweep(kept.iter().chain(&self.thread.statepoints.live), at);
        }
    }

    #[cold]
    fn stale_register(&mut self) -> Result<(), Stop> {
        let (function, inst) = self.instruction().expect("a hook is an instruction");
        let site = Site { global: self.point().routine.global(), inst: Some(inst) };
        let name = match self.program.lowering.checked_value(site) {
            Some(Operand::Inst(definition)) => function[definition].name,
            Some(Operand::Param(index)) => function.params[index as usize].name,
            _ => Name::None,
        };
        let name = (name != Name::None).then(|| format!("%{}", self.module.name_text(name)));
        self.breach(Fault::StaleRegister(name), Vec::from_iter(self.statepoint_remark()))
    }
}
