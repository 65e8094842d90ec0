//! The life of the process: start-up, the handlers that run at exit, and the ways to end.

use llvet_machine::{Pointer, Reply};
use llvet_semantics::{Scalar, Stop, Value};

use crate::call::{Call, Outcome};
use crate::table::{Table, Variables};

/// The process's arguments and what it must do before it ends.
pub(crate) struct Process {
    pub(crate) args: Vec<Vec<u8>>,
    env: Vec<(Vec<u8>, Vec<u8>)>,
    at_exit: Vec<Handler>,
    at_quick_exit: Vec<Handler>,
    has_run_destructors: bool,
}

#[derive(Clone, Copy)]
struct Handler {
    function: Pointer,
    argument: Pointer,
    /// `on_exit` handlers get the exit status before their argument.
    takes_status: bool,
}

impl Process {
    pub(crate) fn new(args: Vec<Vec<u8>>, env: Vec<(Vec<u8>, Vec<u8>)>) -> Self {
        Self { args, env, at_exit: Vec::new(), at_quick_exit: Vec::new(), has_run_destructors: false }
    }

    /// `argv[0]`.
    pub(crate) fn name(&self) -> &[u8] {
        self.args.first().map_or(&[], |name| name)
    }

    /// `argv[0]` without its folders.
    pub(crate) fn short_name(&self) -> &[u8] {
        self.name().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }

    /// Has `exit` call `function(argument)`.
    pub(crate) fn at_exit(&mut self, function: Pointer, argument: Pointer) {
        self.at_exit.push(Handler { function, argument, takes_status: false });
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.at_exit.iter().map(|handler| handler.argument)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    ("atexit", |c| {
        let function = c.pointer(0)?;
        c.system.process.at_exit(function, Pointer::NULL);
        c.give(0)
    }),
    ("__cxa_atexit", |c| {
        let (function, argument) = (c.pointer(0)?, c.pointer(1)?);
        c.system.process.at_exit(function, argument);
        c.give(0)
    }),
    ("on_exit", |c| {
        let handler = Handler { function: c.pointer(0)?, argument: c.pointer(1)?, takes_status: true };
        c.system.process.at_exit.push(handler);
        c.give(0)
    }),
    ("at_quick_exit __cxa_at_quick_exit", |c| {
        let handler = Handler { function: c.pointer(0)?, argument: Pointer::NULL, takes_status: false };
        c.system.process.at_quick_exit.push(handler);
        c.give(0)
    }),
    ("exit", |c| {
        let status = c.int(0)?;
        exit(c, status)
    }),
    ("quick_exit", |c| {
        let status = c.int(0)?;
        c.guest.end_promises();
        quick_exit(c, status)
    }),
    ("_exit _Exit", |c| {
        let status = c.int(0)?;
        exit_now(c, status)
    }),
];

pub(crate) const VARIABLES: Variables = &[
    ("environ __environ _environ", environ),
    ("__dso_handle", |c| c.variable("__dso_handle", 8, |_, _| Ok(()))),
    ("program_invocation_name __progname_full", |c| {
        let name = c.system.process.name().to_vec();
        name_variable(c, "program_invocation_name", &name)
    }),
    ("program_invocation_short_name __progname", |c| {
        let name = c.system.process.short_name().to_vec();
        name_variable(c, "program_invocation_short_name", &name)
    }),
];

impl Call<'_> {
    /// Ends the run as a fatal signal does: what stdio has buffered is lost.
    pub(crate) fn abort(&mut self, why: std::fmt::Arguments<'_>) -> Stop {
        self.system.streams.discard_buffers();
        self.guest.abort(why)
    }
}

fn name_variable(c: &mut Call<'_>, variable: &'static str, name: &[u8]) -> Result<Pointer, Stop> {
    c.variable(variable, c.word_size(), |c, variable| {
        let text = c.define_text("the program's name", name)?;
        c.store_pointer(variable, text)
    })
}

/// The variable `environ`, which is the only record of the environment once the program runs.
pub(crate) fn environ(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("environ", c.word_size(), |c, variable| {
        let entries = std::mem::take(&mut c.system.process.env);
        let entries = entries.into_iter().map(|(name, value)| [name, value].join(&b'=')).collect();
        let array = define_strings(c, "envp", entries)?;
        c.store_pointer(variable, array)
    })
}

fn define_strings(c: &mut Call<'_>, name: &str, strings: Vec<Vec<u8>>) -> Result<Pointer, Stop> {
    let define = |(index, text): (usize, &Vec<u8>)| c.define_text(&format!("{name}[{index}]"), text);
    let pointers = strings.iter().enumerate().map(define).collect::<Result<Vec<_>, _>>()?;
    c.define_pointers(name, &pointers)
}

/// Runs the constructors, the entry point and the exit handlers.
pub(crate) fn start(c: &mut Call<'_>) -> Outcome {
    let args = c.system.process.args.clone();
    let argc = Scalar::int(32, args.len() as u64);
    let argv = define_strings(c, "argv", args)?;
    let environ = environ(c)?;
    let envp = c.load_pointer(environ)?;
    let args = vec![argc.into(), c.pointer_value(argv), c.pointer_value(envp)];
    let constructors = c.guest.constructors()?;
    construct(c, constructors.into_iter(), args)
}

fn construct(c: &mut Call<'_>, mut constructors: std::vec::IntoIter<Pointer>, args: Vec<Value>) -> Outcome {
    if let Some(constructor) = constructors.next() {
        return c.call_back(constructor, args.clone(), |c, _| construct(c, constructors, args));
    }
    let (entry, given) = c.guest.entry()?;
    c.call_back(entry, given.unwrap_or(args), |c, value| {
        let status = c.guest.entry_returned(value)?;
        exit(c, status)
    })
}

/// Does what `exit` does.
pub(crate) fn exit(c: &mut Call<'_>, status: i32) -> Outcome {
    c.guest.end_promises();
    crate::threads::local::destroy_objects(c, move |c| run_exit_handlers(c, status))
}

/// Handlers may register others, or call `exit` again, so each leaves the list before it runs.
fn run_exit_handlers(c: &mut Call<'_>, status: i32) -> Outcome {
    if c.system.process.at_exit.is_empty() && !std::mem::replace(&mut c.system.process.has_run_destructors, true) {
        for destructor in c.guest.destructors()?.into_iter().rev() {
            c.system.process.at_exit(destructor, Pointer::NULL);
        }
    }
    let Some(handler) = c.system.process.at_exit.pop() else {
        c.system.flush();
        return Ok(Reply::Exit(status));
    };
    let first = handler.takes_status.then(|| Scalar::int(32, status as u64).into());
    let args = first.into_iter().chain([c.pointer_value(handler.argument)]).collect();
    c.call_back(handler.function, args, move |c, _| run_exit_handlers(c, status))
}

fn quick_exit(c: &mut Call<'_>, status: i32) -> Outcome {
    match c.system.process.at_quick_exit.pop() {
        Some(handler) => c.call_back(handler.function, Vec::new(), move |c, _| quick_exit(c, status)),
        None => exit_now(c, status),
    }
}

/// Does what `_exit` does.
pub(crate) fn exit_now(c: &mut Call<'_>, status: i32) -> Outcome {
    c.system.streams.discard_buffers();
    Ok(Reply::Exit(status))
}
