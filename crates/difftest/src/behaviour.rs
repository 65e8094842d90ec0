//! What a program can be seen to do, and running one in llvet to see it.

use llvet_explore::Odometer;
use llvet_ir::Module;
use llvet_machine::{Choices, Monitor, Options, Outcome, Run, Seeded};
use llvet_process::{MOST_OUTPUT, Termination};
use llvet_run::{Config, Execution, Transcript};
use llvet_semantics::Choice;

use crate::Limits;

/// `argv[0]`, in llvet and natively.
pub(crate) const PROGRAM_NAME: &str = "./program";
/// SIGILL, SIGTRAP and SIGABRT: what `llvm.trap` and `abort` raise.
const ABORT_SIGNALS: [i32; 3] = [4, 5, 6];

/// All that a defined run shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    Exit {
        status: u8,
        stdout: Vec<u8>,
        stderr: Vec<u8>,
    },
    /// How much buffered output survives an abort is up to the C library, so none is compared.
    Abort,
}

impl Behaviour {
    /// That of a native run, unless it crashed or was stopped.
    pub fn native(end: Termination, stdout: Vec<u8>, stderr: Vec<u8>) -> Option<Self> {
        match end {
            Termination::Exit(status) => Some(Self::Exit { status: status as u8, stdout, stderr }),
            Termination::Signal(signal) => ABORT_SIGNALS.contains(&signal).then_some(Self::Abort),
            Termination::Stopped => None,
        }
    }

    /// The first way in which this differs from `expected`. It completes "the output ...".
    pub fn contrast(&self, expected: &Self) -> String {
        match (self, expected) {
            (Self::Abort, _) => "aborts, and the input does not".to_owned(),
            (Self::Exit { status, .. }, Self::Abort) => format!("exits with status {status}, and the input aborts"),
            (Self::Exit { status, stdout, stderr }, Self::Exit { status: right, stdout: out, stderr: err }) => {
                let printed = contrast_lines(stdout, out, "").or_else(|| contrast_lines(stderr, err, " of stderr"));
                printed.unwrap_or_else(|| format!("exits with status {status}, and the input with {right}"))
            }
        }
    }
}

fn contrast_lines(got: &[u8], expected: &[u8], stream: &str) -> Option<String> {
    let (mut got, mut expected) = (got.split_inclusive(|&b| b == b'\n'), expected.split_inclusive(|&b| b == b'\n'));
    let pairs = std::iter::from_fn(|| Some((got.next(), expected.next())).filter(|&pair| pair != (None, None)));
    let (index, (got, expected)) = pairs.enumerate().find(|(_, (got, expected))| got != expected)?;
    let [got, expected] = [got, expected].map(|line| match line {
        Some(line) => format!("\"{}\"", line[..line.len().min(200)].escape_ascii()),
        None => "nothing".to_owned(),
    });
    Some(format!("prints {got} as line {}{stream}, and the input {expected}", index + 1))
}

/// How a run resolves the choices that change a value.
pub(crate) enum Policy<'a> {
    /// As the next run of an enumeration.
    Counted(&'a mut Odometer),
    /// This option, or the last if there are fewer.
    Always(u64),
    /// At random, from this seed.
    Random(u64),
}

/// One run's answers to everything that the semantics leaves open.
pub(crate) struct Chooser<'a> {
    policy: Policy<'a>,
    placement: u64,
    varies_nan: bool,
    random: Seeded,
    /// Whether the run met any choice that changes a value.
    pub chose_a_value: bool,
    /// Whether `freeze` made any choice.
    pub froze: bool,
    /// Whether an operation on floats did.
    pub chose_a_float: bool,
}

impl<'a> Chooser<'a> {
    pub fn new(policy: Policy<'a>) -> Self {
        let seed = if let Policy::Random(seed) = policy { seed } else { 0 };
        let random = Seeded::new(seed + 1);
        Self {
            policy,
            placement: 0,
            varies_nan: true,
            random,
            chose_a_value: false,
            froze: false,
            chose_a_float: false,
        }
    }

    /// What the hardware would do.
    pub fn natural() -> Self {
        Self::new(Policy::Always(0))
    }

    pub fn with_placement(self, placement: u64) -> Self {
        Self { placement, ..self }
    }

    pub fn with_natural_nans(self) -> Self {
        Self { varies_nan: false, ..self }
    }
}

impl Choices for Chooser<'_> {
    fn choose(&mut self, choice: Choice, options: u64) -> u64 {
        match choice {
            Choice::Placement => return self.placement % options,
            Choice::Schedule | Choice::Quantum | Choice::Process => return self.random.choose(choice, options),
            Choice::Allocation => return 0,
            Choice::Nan if !self.varies_nan => return 0,
            Choice::Freeze => self.froze = true,
            Choice::Nan | Choice::Float => self.chose_a_float = true,
        }
        self.chose_a_value = true;
        match &mut self.policy {
            Policy::Counted(odometer) => odometer.choose(choice, options),
            Policy::Always(option) => (*option).min(options - 1),
            Policy::Random(_) => self.random.choose(choice, options),
        }
    }
}

/// One run in llvet.
pub(crate) struct Observation {
    pub run: Run,
    /// What it showed, if it was defined and came to an end.
    pub behaviour: Option<Behaviour>,
}

impl Observation {
    /// Why there is no behaviour. It completes "the input ...".
    pub fn obstacle(&self) -> String {
        match &self.run.outcome {
            Outcome::Exit(_) => format!("prints more than {} MiB", MOST_OUTPUT >> 20),
            Outcome::Indeterminate(_) => "returns poison or undef from `main`, which allows any status".to_owned(),
            Outcome::Undefined(finding) => format!("has undefined behaviour: {}", finding.message()),
            other => format!(
                "cannot be run to its end: {}",
                other.finding().map(|finding| finding.message()).unwrap_or_default()
            ),
        }
    }
}

pub(crate) fn options(limits: Limits) -> Options {
    Options {
        max_steps: Some(limits.steps),
        max_memory: limits.memory,
        ignores_source_marks: true,
        ..Options::default()
    }
}

/// Runs `module` with no input, arguments or environment.
pub(crate) fn observe(
    module: &Module,
    options: &Options,
    chooser: &mut Chooser<'_>,
    monitor: &mut dyn Monitor,
) -> Observation {
    let config = Config { args: vec![PROGRAM_NAME.into()], ..Config::default() };
    let execution = Execution::new(module, options).config(config).choices(chooser).monitor(monitor);
    let Transcript { run, stdout, stderr } = execution.capture(MOST_OUTPUT);
    let (stdout, stderr) = (stdout.bytes, stderr.bytes);
    let behaviour = match run.outcome {
        Outcome::Exit(status) if stdout.len().max(stderr.len()) < MOST_OUTPUT => {
            Some(Behaviour::Exit { status: status as u8, stdout, stderr })
        }
        Outcome::Abort(_) => Some(Behaviour::Abort),
        _ => None,
    };
    Observation { run, behaviour }
}

/// [`observe`] with the choices that hardware would make.
pub(crate) fn observe_natural(module: &Module, options: &Options) -> Observation {
    observe(module, options, &mut Chooser::natural(), &mut ())
}
