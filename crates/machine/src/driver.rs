//! The loop that passes control between an engine, the host and the scheduler.

use llvet_ir::Module;
use llvet_semantics::{Rule, Stop};

use crate::execute::{Event, Flow};
use crate::fast::Fast;
use crate::machine::{Engine, Machine};
use crate::reference::Reference;
use crate::statepoint::Lowering;
use crate::thread::Status;
use crate::{Choices, EngineKind, Finding, Host, HostCall, Monitor, Options, Outcome, Pointer, Reply, Run, Wakeup};

/// The steps between calls of [`Monitor::progress`].
const HEARTBEAT: i64 = 1 << 21;

/// Runs a module, which must have been verified.
pub fn run(
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    let vscale = if options.vscale == 1 { crate::target::least_vscale(module) } else { options.vscale };
    let options = &Options { vscale, ..options.clone() };
    match options.engine {
        EngineKind::Fast => run_on::<Fast>(module, options, host, choices, monitor),
        EngineKind::Reference => run_on::<Reference>(module, options, host, choices, monitor),
    }
}

fn run_on<E: Engine>(
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    let (lowered, lowering) = Lowering::of(module).unzip();
    let module = lowered.as_ref().unwrap_or(module);
    let Some(memory) = crate::image::reserve(module, options, choices) else {
        let message = "the program's globals need more address space than this machine gives".to_owned();
        let finding = Finding { rule: None, message, stack: Vec::new(), omitted_frames: 0, remarks: Vec::new() };
        return Run::new(Outcome::Limit(finding), 0);
    };
    let mut driver = Driver {
        machine: Machine::<E>::new(module, options, memory, choices, monitor),
        host,
        next_heartbeat: HEARTBEAT,
    };
    let Err(Stop) = driver.drive(lowering.unwrap_or_default());
    driver.conclude()
}

enum Next {
    /// The running thread goes on, unless the scheduler has another in mind.
    Resume,
    Event(Event),
    Reply(Reply),
}

impl From<Flow> for Next {
    fn from(flow: Flow) -> Self {
        match flow {
            Flow::Event(event) => Self::Event(event),
            Flow::Next | Flow::Moved => Self::Resume,
        }
    }
}

struct Driver<'m, E: Engine> {
    machine: Machine<'m, E>,
    host: &'m mut dyn Host,
    next_heartbeat: i64,
}

impl<E: Engine> Driver<'_, E> {
    fn drive(&mut self, lowering: Lowering) -> Result<std::convert::Infallible, Stop> {
        self.machine.entry_function()?;
        self.machine.check_target()?;
        self.machine.load(self.host)?;
        self.machine.bind_hooks(lowering);
        let mut next = Next::Reply(self.host.start(&mut self.machine)?);
        loop {
            next = match next {
                Next::Resume => self.resume()?,
                Next::Event(event) => self.handle(event)?,
                Next::Reply(reply) => self.obey(reply)?,
            };
        }
    }

    fn resume(&mut self) -> Result<Next, Stop> {
        let machine = &mut self.machine;
        machine.check_steps()?;
        if machine.counter >= self.next_heartbeat {
            self.next_heartbeat = machine.counter + HEARTBEAT;
            if machine.notify(|monitor, state| monitor.progress(state.steps())).is_some_and(|flow| flow.is_break()) {
                return Err(machine.end_with(Outcome::Interrupted, format_args!("interrupted")));
            }
        }
        machine.schedule()?;
        let past_limit = machine.options.max_steps.map_or(i64::MAX, |most| most.min(i64::MAX as u64 / 2) as i64);
        machine.deadline = past_limit.min(self.next_heartbeat).min(machine.scheduler.quantum_end);
        match std::mem::replace(&mut machine.thread.status, Status::Running) {
            Status::Waking { timed_out } => {
                self.continue_host(if timed_out { Wakeup::TimedOut } else { Wakeup::Woken })
            }
            _ => E::run(machine).map(Next::Event),
        }
    }

    fn handle(&mut self, event: Event) -> Result<Next, Stop> {
        match event {
            Event::Pause => Ok(Next::Resume),
            Event::HostCall(function) => {
                self.machine.check_steps()?;
                let pending = std::mem::take(&mut self.machine.host_call);
                let call = HostCall { args: &pending.args, kinds: &pending.kinds, result: pending.result };
                let reply = self.host.call(&mut self.machine, function, call);
                self.machine.host_call = pending;
                self.machine.host_promises.clear();
                reply.map(Next::Reply)
            }
            Event::Returned(value) => self.continue_host(Wakeup::Returned(*value)),
            Event::Unwinding(exception) => self.unwind(exception),
        }
    }

    fn unwind(&mut self, exception: Pointer) -> Result<Next, Stop> {
        let host_catches = self.machine.unwind(self.host, exception)?;
        if host_catches { self.continue_host(Wakeup::Threw(exception)) } else { Ok(Next::Resume) }
    }

    fn obey(&mut self, reply: Reply) -> Result<Next, Stop> {
        let machine = &mut self.machine;
        match reply {
            Reply::Return(_) if machine.thread.depth() == 0 => machine.end_thread()?,
            Reply::Return(value) => return machine.return_from_host(value).map(Next::from),
            Reply::Call { callee, args, then } => {
                machine.thread.extra().continuation = Some(then);
                return machine.call_from_host(callee, args).map(Next::from);
            }
            Reply::Try { callee, args, then } => {
                machine.thread.extra().catches = true;
                return self.obey(Reply::Call { callee, args, then });
            }
            Reply::Wait { reason, deadline, then } => {
                machine.thread.extra().continuation = Some(then);
                machine.thread.status = Status::Waiting { reason, deadline };
            }
            Reply::Unwind { exception, uncaught } => {
                if !machine.will_be_caught(self.host, exception)? {
                    return uncaught(self.host, machine, Wakeup::Uncaught).map(Next::Reply);
                }
                return self.unwind(exception);
            }
            Reply::LongJump { target, value } => machine.long_jump(target, value)?,
            Reply::EndThread => machine.end_thread()?,
            Reply::Exit(status) => {
                machine.check_steps()?;
                return Err(machine.end(Outcome::Exit(status)));
            }
        }
        Ok(Next::Resume)
    }

    fn continue_host(&mut self, wakeup: Wakeup) -> Result<Next, Stop> {
        let extra = self.machine.thread.extra();
        extra.catches = false;
        let saved = extra.continuation.take();
        let continuation = saved.expect("a host function that steps aside says how to go on");
        continuation(self.host, &mut self.machine, wakeup).map(Next::Reply)
    }

    fn conclude(mut self) -> Run {
        let machine = &mut self.machine;
        let mut outcome = machine.findings.outcome.take().expect("whatever stops a run says why");
        let mut leaks = Vec::new();
        if matches!(outcome, Outcome::Exit(_)) {
            for mut finding in machine.origins.unreported().cloned().collect::<Vec<_>>() {
                finding.message += "; the value never mattered, so an optimiser may have speculated the load";
                if machine.report_warning(finding).is_err() {
                    break;
                }
            }
            if machine.options.checks.has(Rule::Leak) {
                leaks = machine.leaks(&self.host.roots());
            }
            outcome = machine.findings.outcome.take().unwrap_or(outcome);
        }
        let findings = std::mem::take(&mut machine.findings);
        Run {
            result: machine.result.take(),
            passed_over: findings.passed_over,
            warnings: findings.warnings,
            leaks,
            incomplete_choices: findings.incomplete_choices,
            ..Run::new(outcome, machine.steps())
        }
    }
}

impl Run {
    fn new(outcome: Outcome, steps: u64) -> Self {
        let (passed_over, warnings, leaks, incomplete_choices) = Default::default();
        Self { outcome, steps, result: None, passed_over, warnings, leaks, incomplete_choices }
    }
}

impl<E: Engine> Machine<'_, E> {
    #[inline]
    fn check_steps(&mut self) -> Result<(), Stop> {
        match self.options.max_steps.filter(|&most| self.steps() > most) {
            Some(most) => {
                Err(self.limit(format_args!("the program ran more than {most} steps; --max-steps raises the limit")))
            }
            None => Ok(()),
        }
    }
}
