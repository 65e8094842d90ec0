//! The loop that passes control between an engine, the host and the scheduler.

mod guest;
pub(crate) mod imports;
mod processes;
mod reference;
mod setup;

use llvet_ir::Module;
use llvet_memory::{LeakGroup, Pointer};
use llvet_report::{Bytes, Fault, Finding, Limit, Outcome, Run, Suppressible};
use llvet_semantics::{Rule, Stop};

use self::processes::Processes;
use self::reference::Reference;
use self::setup::Setup;
use crate::boundary::{Choices, Host, HostCall, Monitor, Options, Reply, Wakeup};
use crate::program::Callee;
use crate::state::{Engine, Event, Flow, Machine, Status};

/// The steps between calls of [`Monitor::progress`].
const HEARTBEAT: i64 = 1 << 15;

/// Runs a module, which must have been verified, on the reference engine.
pub fn run(
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    run_on(Reference, module, options, host, choices, monitor)
}

/// The same, on any engine.
pub fn run_on<E: Engine>(
    engine: E,
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    let setup = Setup::new(module, options);
    let mut machine = match setup.machine(host, choices, monitor) {
        Ok(machine) => machine,
        Err(outcome) => return Run::new(*outcome, 0),
    };
    machine.engine = engine;
    let processes = Processes::new(host.first_process(), machine.program.clone());
    let mut driver =
        Driver { machine, host, processes, leaks: Vec::new(), is_concluded: false, next_heartbeat: HEARTBEAT };
    let mut next = driver.load_and_start();
    loop {
        let Err(Stop) = next.and_then(|next| driver.drive(next));
        if driver.end_process().is_err() {
            break;
        }
        next = Ok(Next::Resume);
    }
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
    processes: Processes<'m, E>,
    leaks: Vec<Finding>,
    /// Whether the outcome is that of a process which has ended before.
    is_concluded: bool,
    next_heartbeat: i64,
}

impl<E: Engine> Driver<'_, E> {
    fn load_and_start(&mut self) -> Result<Next, Stop> {
        self.machine.entry_function()?;
        self.machine.check_vscale()?;
        self.machine.load_module(self.host)?;
        for callee in self.machine.program.callees.clone() {
            if let Callee::Host(function) = callee
                && let Some(shortcut) = self.host.shortcut(&mut self.machine, function)
            {
                self.machine.image.shortcuts.insert(function, shortcut);
            }
        }
        self.host.start(&mut self.machine).map(Next::Reply)
    }

    /// Goes on until a process stops.
    fn drive(&mut self, mut next: Next) -> Result<std::convert::Infallible, Stop> {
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
        if machine.steps.base >= self.next_heartbeat {
            self.next_heartbeat = machine.steps.base + HEARTBEAT;
            machine.heartbeat()?;
        }
        if machine.scheduler.has_other_processes {
            self.schedule_processes()?;
        }
        let machine = &mut self.machine;
        machine.schedule()?;
        if machine.thread.is_interrupted {
            return self.interrupt();
        }
        let past_limit = machine.options.max_steps.map_or(i64::MAX, |most| most.min(i64::MAX as u64 / 2) as i64);
        machine.steps.deadline = past_limit.min(self.next_heartbeat).min(machine.scheduler.quantum_end);
        match std::mem::replace(&mut machine.thread.status, Status::Running) {
            Status::Waking { timed_out } => {
                self.continue_host(if timed_out { Wakeup::TimedOut } else { Wakeup::Woken })
            }
            _ => E::run(machine).map(Next::Event).inspect_err(|_| machine.cut_stretch_short()),
        }
    }

    #[cold]
    fn interrupt(&mut self) -> Result<Next, Stop> {
        self.machine.thread.is_interrupted = false;
        let Some(work) = self.host.interruption(&mut self.machine)? else { return Ok(Next::Resume) };
        self.machine.begin_interruption()?;
        work(self.host, &mut self.machine, Wakeup::Woken).map(Next::Reply)
    }

    fn handle(&mut self, event: Event) -> Result<Next, Stop> {
        match event {
            Event::Pause => Ok(Next::Resume),
            Event::HostCall(function) => {
                self.machine.check_steps()?;
                // The host needs the machine as well as the arguments, so they leave it for the length of the call.
                let pending = &mut self.machine.library_call;
                let (args, kinds) = (std::mem::take(&mut pending.args), std::mem::take(&mut pending.kinds));
                let call = HostCall { args: &args, kinds: &kinds, result: pending.result };
                let reply = self.host.call(&mut self.machine, function, call);
                (self.machine.library_call.args, self.machine.library_call.kinds) = (args, kinds);
                self.machine.end_library_contract();
                match &reply {
                    Ok(Reply::Return(value)) if self.machine.return_to_engine(value) => Ok(Next::Resume),
                    _ => reply.map(Next::Reply),
                }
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
            _ if machine.findings.outcome.is_some() => return Err(Stop),
            Reply::Return(_) if machine.thread.depth() == 0 => machine.end_thread()?,
            Reply::Return(_) if machine.is_in_interruption() => machine.end_interruption(),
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
            Reply::Fork { child, in_child, in_parent } => {
                self.fork(child, in_child)?;
                return in_parent(self.host, &mut self.machine, Wakeup::Woken).map(Next::Reply);
            }
            Reply::Exec(next) => return self.exec(next),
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

    /// Looks for what shows only when a process has exited. That may change its outcome.
    fn conclude_process(&mut self) {
        let checks_leaks = self.is_in_first_process() || self.host.has_tidied_up();
        let machine = &mut self.machine;
        let Some(exit) = machine.findings.outcome.take_if(|outcome| matches!(outcome, Outcome::Exit(_))) else {
            return;
        };
        let loads = machine.origins.unreported().filter(|it| !machine.is_known_broken(it.finding.rule(), it.promise));
        for mut finding in loads.map(|load| load.finding.clone()).collect::<Vec<_>>() {
            finding.fault = Fault::Speculated(Box::new(finding.fault));
            if machine.report_warning(finding).is_err() {
                break;
            }
        }
        if checks_leaks && machine.options.checks.has(Rule::Leak) {
            // A child inherits what its parent had lost already.
            let known: Vec<_> = self.leaks.iter().map(|leak| leak.stack.clone()).collect();
            let found = machine.leaks(&self.host.roots());
            self.leaks.extend(
                found.into_iter().filter(|leak| !known.contains(&leak.stack) && !machine.suppresses_leak(leak)),
            );
        }
        machine.findings.outcome.get_or_insert(exit);
    }

    fn conclude(self) -> Run {
        let Self { mut machine, leaks, .. } = self;
        let mut findings = std::mem::take(&mut machine.findings);
        let outcome = findings.outcome.take().expect("whatever stops a run says why");
        Run {
            result: findings.result,
            passed_over: findings.passed_over,
            warnings: findings.warnings,
            leaks,
            suppressed: findings.suppressed.counts(),
            executed: machine.instruction_counts(),
            incomplete_choices: findings.incomplete_choices,
            ..Run::new(outcome, machine.step_count())
        }
    }
}

impl<E: Engine> Machine<'_, E> {
    #[inline]
    fn check_steps(&mut self) -> Result<(), Stop> {
        match self.options.max_steps.filter(|&most| self.step_count() > most) {
            Some(most) => Err(self.end_at_limit(Limit::Steps(most))),
            None => Ok(()),
        }
    }

    /// The heap blocks that neither the host nor the program can reach.
    fn leaks(&self, host_roots: &[Pointer]) -> Vec<Finding> {
        let mut roots = host_roots.iter().map(|root| root.address).collect();
        for thread in self.scheduler.parked.iter().chain([&self.thread]) {
            E::register_words(thread, &mut roots);
        }
        let describe = |group: LeakGroup| Finding {
            stack: self.trace_sites(group.made),
            suppressible: Suppressible::Yes,
            ..Finding::without_place(Fault::Leak { size: Bytes(group.size), blocks: group.blocks })
        };
        self.memory.leaks(roots).into_iter().map(describe).collect()
    }
}
