//! The settings of a run.

use std::cell::RefCell;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use llvet_builder::internal::ir;
use llvet_diagnostic::Failure;
use llvet_run::{Grant, RealSystem, Right};

use super::host_call::HostClosure;
use super::job;
use super::program::{Argument, Entry};
use super::stream::Stream;
use crate::api::watcher::{Watcher, error_of, usage};
use crate::{
    Console, Data, Datum, Diagnostic, Event, Halt, HostCall, Module, Outcome, Replay, Run, Settings, Suppressions,
};

/// Runs a module as `llvet run` does, in this thread.
///
/// The program has the checked C library and LangF's runtime. Its files live in memory, its environment is empty and its
/// output is collected, so it reaches nothing outside except the folders, streams, programs and host functions that it is given.
///
/// ```
/// use llvet::{Module, Outcome, Runner};
///
/// let module = Module::parse(r#"
///     declare i32 @puts(ptr)
///     define i32 @main(i32 %argc, ptr %argv) {
///       %slot = getelementptr ptr, ptr %argv, i64 1
///       %word = load ptr, ptr %slot
///       call i32 @puts(ptr %word)
///       ret i32 %argc
///     }"#)?;
/// let run = Runner::new().arg("hello").max_steps(1000).run(&module)?;
/// assert_eq!((run.outcome, &run.stdout[..]), (Outcome::Exit(2), &b"hello\n"[..]));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
#[derive(Default)]
#[must_use]
pub struct Runner {
    pub(super) entry: Option<Entry>,
    pub(super) name: Option<PathBuf>,
    pub(super) args: Vec<Vec<u8>>,
    pub(super) env: Vec<(Vec<u8>, Vec<u8>)>,
    pub(super) grants: Vec<Grant>,
    pub(super) may_write_files: bool,
    pub(super) allowed_programs: Vec<PathBuf>,
    pub(super) real_system: Option<RealSystem>,
    pub(super) shares_stdin: bool,
    pub(super) stdin: Option<Box<dyn Read>>,
    pub(super) stdin_file: Option<Rc<File>>,
    /// Standard output and standard error.
    pub(super) streams: [Stream; 2],
    pub(super) stdout_is_terminal: bool,
    pub(super) seed: u64,
    pub(super) settings: Settings,
    pub(super) keep_going: bool,
    pub(super) suppressions: Suppressions,
    pub(super) has_coverage: bool,
    pub(super) timeout: Option<Duration>,
    pub(super) replay: Option<Replay>,
    pub(super) trace: Option<Box<dyn Write>>,
    pub(super) console: Option<Box<dyn Console>>,
    pub(super) functions: Vec<(String, Rc<RefCell<HostClosure>>)>,
    pub(super) watcher: Watcher,
}

impl fmt::Debug for Runner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entry = match &self.entry {
            Some(Entry::Text(entry) | Entry::Call(entry, _)) => entry,
            None => "main",
        };
        out.debug_struct("Runner").field("entry", &entry).finish_non_exhaustive()
    }
}

impl Runner {
    /// A run of `main`, with no arguments, no input and no limit on steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls the function `name` with these arguments, in place of `main`.
    pub fn entry(mut self, name: &str, arguments: &[Datum]) -> Self {
        self.entry = Some(Entry::Call(name.to_owned(), arguments.iter().copied().map(Argument::Datum).collect()));
        self
    }

    /// The same with arguments of any type. One that does not fit its parameter exactly is an error.
    pub fn call(mut self, name: &str, arguments: &[Data]) -> Self {
        self.entry = Some(Entry::Call(name.to_owned(), arguments.iter().cloned().map(Argument::Data).collect()));
        self
    }

    /// The same as `--entry` takes it: a name, or a call such as `find(ptr @table, i64 12)`.
    ///
    /// Unlike [`call`](Self::call) it can pass the address of a global. For a call it copies the module.
    pub fn entry_text(mut self, text: &str) -> Self {
        self.entry = Some(Entry::Text(text.to_owned()));
        self
    }

    /// Sets the program's name, which it finds in `argv[0]`. The default is `program`.
    pub fn name(mut self, name: impl Into<PathBuf>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// Adds a command-line argument, after the program's name.
    pub fn arg(mut self, argument: impl Into<Vec<u8>>) -> Self {
        self.args.push(argument.into());
        self
    }

    /// Adds a variable to the program's environment.
    pub fn env(mut self, name: impl Into<Vec<u8>>, value: impl Into<Vec<u8>>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Lets the program read and write in a host folder, which is opened now.
    pub fn dir(mut self, path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        self.may_write_files = true;
        self.grant("--dir", path.as_ref(), Right::ReadAndWrite)
    }

    /// Lets the program only read in a host folder, which is opened now.
    pub fn read_dir(self, path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        self.grant("--read-dir", path.as_ref(), Right::Read)
    }

    fn grant(mut self, flag: &str, path: &Path, right: Right) -> Result<Self, Diagnostic> {
        if !path.is_dir() {
            return Err(usage(format!("{flag} needs a folder, and {} is none", path.display())));
        }
        self.grants.push(Grant::open(path, right).map_err(Failure::cannot("open", path)).map_err(error_of)?);
        Ok(self)
    }

    /// Lets the program start a program of the host, given by its path or by a name that is looked up in `PATH` now.
    ///
    /// That one runs unchecked and unconfined, with all the rights of this process. `system` and `popen` need `sh`.
    pub fn allow_exec(mut self, program: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let program = program.as_ref();
        let found = llvet_run::host_programs::find(program);
        self.allowed_programs
            .push(found.ok_or_else(|| usage(format!("--allow-exec finds no program {}", program.display())))?);
        self.may_write_files = true;
        Ok(self)
    }

    /// Lets the program live on the real system, as a native build of it in the file `executable` would.
    ///
    /// It gets this process's environment, working folder, user, number and inherited descriptors, and has the host's
    /// files, date and programs. Sleeping takes time. Its random bytes are the host's too, unless it has a seed other
    /// than 0. It still has no network. [`env`](Self::env) overrides a variable.
    pub fn real_system(mut self, executable: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let executable = executable.as_ref();
        let opened = llvet_run::real_system::open(executable);
        self.real_system = Some(opened.map_err(Failure::cannot("open", executable)).map_err(error_of)?);
        self.may_write_files = true;
        Ok(self)
    }

    /// Says that the program's standard input is that of this process, so that a program of the host which inherits it
    /// reads it directly. Otherwise llvet reads ahead for that program.
    pub fn shares_stdin(mut self, is_shared: bool) -> Self {
        self.shares_stdin = is_shared;
        self
    }

    /// Sets what the program reads from its standard input.
    pub fn stdin(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.stdin_from(io::Cursor::new(bytes.into()))
    }

    /// The same from a reader, which is read only as far as the program asks.
    pub fn stdin_from(mut self, reader: impl Read + 'static) -> Self {
        self.stdin = Some(Box::new(reader));
        self.stdin_file = None;
        self
    }

    /// The same from a file. The program gets a regular file whole, and can seek in it.
    pub fn stdin_file(mut self, file: File) -> Self {
        if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            return self.stdin_from(file);
        }
        self.stdin_file = Some(Rc::new(file));
        self
    }

    /// Passes the program's standard output on as it is written, in place of collecting it.
    pub fn stdout(mut self, writer: impl Write + 'static) -> Self {
        self.streams[0] = Stream::to(writer);
        self
    }

    /// The same for its standard error.
    pub fn stderr(mut self, writer: impl Write + 'static) -> Self {
        self.streams[1] = Stream::to(writer);
        self
    }

    /// Sets what `isatty(1)` says. The C library buffers a terminal by lines.
    pub fn stdout_is_terminal(mut self, is_terminal: bool) -> Self {
        self.stdout_is_terminal = is_terminal;
        self
    }

    /// Adds these checks, limits and this engine to what has been set so far.
    pub fn settings(mut self, settings: &Settings) -> Self {
        self.settings = settings.over(&self.settings);
        self
    }

    /// Goes on past undefined behaviour where it can, and lists each site once in [`Run::passed_over`].
    pub fn keep_going(mut self, is_on: bool) -> Self {
        self.keep_going = is_on;
        self
    }

    /// Adds known faults, which the run passes over and counts in [`Run::suppressed`].
    pub fn suppress(mut self, suppressions: &Suppressions) -> Self {
        self.suppressions.0.extend_from_slice(&suppressions.0);
        self
    }

    /// Counts how often each line runs, for [`Run::coverage`].
    pub fn coverage(mut self, is_on: bool) -> Self {
        self.has_coverage = is_on;
        self
    }

    /// Ends the run as [`Outcome::Limit`] soon after this much time on the clock.
    ///
    /// The clock is read between instructions, so it cannot end a wait in a stream or a host function.
    pub fn timeout(mut self, time: Duration) -> Self {
        self.timeout = Some(time);
        self
    }

    /// Makes the choices of `replay`, with its seed. Its entry point, arguments and settings fill in for those not set.
    pub fn replay(mut self, replay: &Replay) -> Self {
        self.replay = Some(replay.clone());
        self
    }

    /// Writes each instruction with its result, as `--trace` does. The run is on the reference engine.
    pub fn trace(mut self, writer: impl Write + 'static) -> Self {
        self.trace = Some(Box::new(writer));
        self
    }

    /// Runs under the debugger, on the reference engine. That excludes a trace and a timeout.
    ///
    /// Going back is running again, so it is refused once there is a host function, a host program or a folder to write in.
    pub fn debug(mut self, console: impl Console + 'static) -> Self {
        self.console = Some(Box::new(console));
        self
    }

    /// Tells `watcher` of the steps taken, of each warning, hint and fault passed over as it comes, and of the end.
    pub fn watch(mut self, watcher: impl FnMut(Event<'_>) -> ControlFlow<()> + 'static) -> Self {
        self.watcher = Watcher::new(watcher);
        self
    }

    /// Decides every nondeterministic choice: one seed, one run. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Ends the run as [`Outcome::Limit`] soon after this many instructions.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.settings.flags.max_steps = Some(steps);
        self
    }

    /// Ends the run as [`Outcome::Limit`] if its heap and stack need more bytes than this. The default is 2 GiB.
    ///
    /// It also ends so once the process has grown by eight times this and 64 MiB since the run began. That bounds what
    /// llvet itself keeps, and what other threads take meanwhile counts too.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.settings.flags.max_memory = Some(bytes);
        self
    }

    /// Supplies the function that the module declares as `name`, even in place of one of the C library's.
    ///
    /// What it returns must be of the class that the call expects, unless that is `void`.
    ///
    /// ```
    /// use std::sync::mpsc;
    /// use llvet::{Datum, Module, Runner};
    ///
    /// let module = Module::parse(r#"
    ///     @text = constant [3 x i8] c"hi\00"
    ///     declare i32 @log(ptr, i32)
    ///     define i32 @main() {
    ///       %status = call i32 @log(ptr @text, i32 -7)
    ///       ret i32 %status
    ///     }"#)?;
    /// let (sender, logged) = mpsc::channel();
    /// let runner = Runner::new().function("log", move |call| {
    ///     let text = call.pointer(0)?;
    ///     sender.send((call.read_string(text)?, call.int(1)?)).unwrap();
    ///     Ok(Datum::Int(3))
    /// });
    /// assert_eq!(runner.run(&module)?.result, Some(Datum::Int(3)));
    /// assert_eq!(logged.recv(), Ok((b"hi".to_vec(), -7)));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn function(
        mut self,
        name: &str,
        body: impl FnMut(&mut HostCall<'_>) -> Result<Datum, Halt> + 'static,
    ) -> Self {
        self.functions.push((name.to_owned(), Rc::new(RefCell::new(body))));
        self
    }

    /// Verifies the module and runs it. It is an error if the module is invalid, or lacks an entry point that fits.
    pub fn run(self, module: &Module) -> Result<Run, Diagnostic> {
        let run = self.watcher.clone().work_on(&[module], |reporter| job::run(self, ir(module), reporter))?;
        match run.outcome {
            Outcome::Invalid(error) => Err(error),
            _ => Ok(run),
        }
    }
}
