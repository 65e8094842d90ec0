//! The settings of a run, and the run itself.

use std::{fmt, io};

use llvet_builder::internal::{diagnostic, ir, sources};
use llvet_diagnostic::{Narrator, Reporter, Severity, Style};
use llvet_ir::Location;
use llvet_machine::Options;
use llvet_run::{Config, Execution, Transcript};
use llvet_semantics::Value;

use super::datum::{RunId, kind_of};
use super::fault::describe;
use super::host_call::{self, HostClosure};
use crate::{Datum, Diagnostic, Halt, HostCall, Module, Outcome, Run};

/// Runs a module as `llvet run` does, in this thread.
///
/// The program has the checked C library and LangF's runtime. Its files live in memory, its environment is empty and its
/// output is collected, so it reaches nothing outside except through the host functions that it is given.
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
    options: Options,
    config: Config,
    arguments: Option<Vec<Datum>>,
    functions: Vec<(String, Box<HostClosure>)>,
}

impl fmt::Debug for Runner {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Runner").field("entry", &self.options.entry).finish_non_exhaustive()
    }
}

impl Runner {
    /// A run of `main`, with no arguments, no input and no limit on steps.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls the function `name` with these arguments, in place of `main`.
    pub fn entry(mut self, name: &str, arguments: &[Datum]) -> Self {
        (self.options.entry, self.arguments) = (name.to_owned(), Some(arguments.to_vec()));
        self
    }

    /// Adds a command-line argument, after the program's name.
    pub fn arg(mut self, argument: impl Into<Vec<u8>>) -> Self {
        self.config.args.push(argument.into());
        self
    }

    /// Sets what the program reads from its standard input.
    pub fn stdin(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.config.stdin = Box::new(io::Cursor::new(bytes.into()));
        self
    }

    /// Decides every nondeterministic choice: one seed, one run. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.config.seed = seed;
        self
    }

    /// Ends the run as [`Outcome::Limit`] soon after this many instructions.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.options.max_steps = Some(steps);
        self
    }

    /// Ends the run as [`Outcome::Limit`] if its heap and stack need more bytes than this. The default is 2 GiB.
    ///
    /// It also ends so once the process has grown by eight times this and 64 MiB since the run began. That bounds what
    /// llvet itself keeps, and what other threads take meanwhile counts too.
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.options.max_memory = bytes;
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
        self.functions.push((name.to_owned(), Box::new(body)));
        self
    }

    /// Verifies the module and runs it. It is an error if the module is invalid, or lacks an entry point that fits.
    pub fn run(self, module: &Module) -> Result<Run, Diagnostic> {
        module.verify()?;
        let mut reporter = Reporter::new(Style::Plain, |_| {});
        reporter.sources = sources(module);
        let (module, id, mut options) = (ir(module), RunId::new(), self.options);
        let entry = module.find_global(&options.entry).and_then(|global| module.function(global));
        let entry = entry.filter(|entry| !entry.is_declaration());
        let refuse = |message| diagnostic("invalid", message, Location::default(), None, Vec::new());
        let entry = entry.ok_or_else(|| refuse(format!("the module defines no function @{}", options.entry)))?;
        if let Some(arguments) = self.arguments {
            let width = |ty| module.data_layout().pointer(module.types.address_space(ty).unwrap_or(0)).bits;
            let pairs = arguments.iter().zip(&entry.params);
            let fitted = pairs.map(|(&datum, param)| id.scalar(datum, kind_of(module, param.ty), width(param.ty)));
            options.arguments = fitted.map(|scalar| scalar.map(Value::from)).collect();
            if options.arguments.is_none() || arguments.len() != entry.params.len() {
                let (name, ty) = (&options.entry, module.display_type(entry.ty));
                return Err(refuse(format!("@{name} has the type {ty}, which the arguments {arguments:?} do not fit")));
            }
        }

        let mut execution = Execution::new(module, &options).config(self.config);
        for (name, mut body) in self.functions {
            execution = execution.function(
                name.clone(),
                Box::new(move |guest, call| host_call::serve((&name, id), &mut body, guest, call)),
            );
        }
        let Transcript { run, stdout, stderr } = execution.capture(usize::MAX);
        let result = run.result.and_then(|value| match value {
            Value::Scalar(scalar) => {
                id.datum(&scalar, kind_of(module, entry.result)).filter(|_| scalar.origin().is_none())
            }
            Value::List(_) => (entry.result == llvet_ir::Type::VOID).then_some(Datum::Void),
        });
        let narrator = &mut Narrator { reporter: &mut reporter, module };
        let warnings =
            run.warnings.iter().map(|finding| describe(narrator, Severity::Warning, "warning", finding)).collect();
        let outcome = Outcome::of(narrator, &run.outcome)?;
        Ok(Run { outcome, result, stdout: stdout.bytes, stderr: stderr.bytes, steps: run.steps, warnings })
    }
}
