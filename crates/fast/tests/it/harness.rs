//! Runs a module on every engine, and draws the parts of random ones.

use llvet_ir::FileId;
use llvet_machine::{
    EngineKind, Finding, Guest, Host, HostCall, HostFunction, Options, Outcome, Pointer, Reply, Run, Seeded, Wakeup,
};
use llvet_semantics::Stop;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

/// Calls the entry point, and provides nothing.
pub struct Bare;

impl llvet_machine::Kernel for Bare {}

impl Host for Bare {
    fn function(&mut self, _: &str) -> Option<HostFunction> {
        None
    }

    fn may_call_back(&self, _: HostFunction) -> bool {
        false
    }

    fn variable(&mut self, _: &mut dyn Guest, _: &str) -> Result<Option<Pointer>, Stop> {
        Ok(None)
    }

    fn start(&mut self, guest: &mut dyn Guest) -> Result<Reply, Stop> {
        let then = Box::new(|_: &mut dyn Host, guest: &mut dyn Guest, wakeup| {
            let Wakeup::Returned(value) = wakeup else { panic!("{wakeup:?}") };
            guest.entry_returned(value).map(Reply::Exit)
        });
        Ok(Reply::Call { callee: guest.entry()?.0, args: Vec::new(), then })
    }

    fn call(&mut self, _: &mut dyn Guest, _: HostFunction, _: HostCall<'_>) -> Result<Reply, Stop> {
        unreachable!("it has no functions")
    }

    fn catches(&mut self, _: &mut dyn Guest, _: Pointer, _: Pointer) -> Result<bool, Stop> {
        Ok(false)
    }

    fn roots(&self) -> Vec<Pointer> {
        Vec::new()
    }
}

/// How a run ended, and the line that it blames.
pub struct Ending {
    pub run: Run,
    pub line: Option<u32>,
}

impl Ending {
    #[track_caller]
    pub fn finding(&self) -> &Finding {
        self.run.outcome.finding().unwrap_or_else(|| panic!("no finding in {:?}", self.run))
    }

    pub fn is_exit(&self) -> bool {
        matches!(self.run.outcome, Outcome::Exit(_))
    }
}

/// Runs `text` on every engine, which must agree on everything.
#[track_caller]
pub fn run(text: &str, options: &Options) -> Ending {
    run_seeded(0, text, options)
}

/// The same for one of many random programs. Compiling takes far longer than they run, so only some are compiled.
#[track_caller]
pub fn run_seeded(seed: u64, text: &str, options: &Options) -> Ending {
    let module = llvet_ir::parse(text, FileId(0)).unwrap_or_else(|error| panic!("{error:?} in\n{text}"));
    let faults: Vec<_> = llvet_ir::verify::verify(&module).into_iter().filter(|finding| finding.is_error()).collect();
    assert!(faults.is_empty(), "{faults:?} in\n{text}");
    let run_on = |engine| {
        let options = Options { engine, max_memory: 1 << 20, ..options.clone() };
        let run = match engine {
            EngineKind::Reference => llvet_machine::run,
            EngineKind::Interpreted => llvet_fast::run,
            _ => llvet_jit::run,
        };
        run(&module, &options, &mut Bare, &mut Seeded::new(0), &mut ())
    };
    let fast = run_on(EngineKind::Interpreted);
    let compiled = [EngineKind::Compiled, EngineKind::Hasty].into_iter().filter(|_| seed.is_multiple_of(16));
    for engine in compiled.chain([EngineKind::Reference]) {
        assert_eq!(fast, run_on(engine), "{engine:?} differs on\n{text}");
    }
    let site = fast.outcome.finding().and_then(Finding::site);
    let line = site.and_then(|site| Some(module.function(site.global)?[site.inst?].location.line));
    Ending { run: fast, line }
}

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: u64) -> u64 {
        self.0.next_u64() % bound
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }

    /// Each of `options` once in `count` times.
    pub fn some<T: Copy>(&mut self, options: &[T], count: u64) -> Vec<T> {
        options.iter().copied().filter(|_| self.one_in(count)).collect()
    }

    /// An integer of `width` bits that is next to a power of two, or to its negation.
    pub fn edge(&mut self, width: u32) -> i64 {
        let any = self.below(width.into()) as u32;
        let power = 1i64 << self.pick(&[0, 1, 31, 32, width - 1, width - 1, any]).min(width - 1);
        let value = power.wrapping_add(self.below(3) as i64 - 1).wrapping_mul(self.pick(&[1, -1]));
        value << (64 - width) >> (64 - width)
    }
}
