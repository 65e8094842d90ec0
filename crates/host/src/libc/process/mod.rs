//! The life of the process: start-up, the handlers that run at exit, and the ways to end.

mod exec;
mod fork;
mod shell;
mod spawn;

use llvet_machine::{Pointer, Reply, ThreadId};
use llvet_semantics::{Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use super::environment::{define_strings, environ};
use super::stdio::flush_at_exit;
use crate::call::{Call, LibraryResult, Table, Variables, on_linux, portable, sig};
use crate::linux::process::{exit_now, forbid_leaving_harness};

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    exec::FUNCTIONS,
    fork::FUNCTIONS,
    shell::FUNCTIONS,
    spawn::FUNCTIONS,
    FUNCTIONS,
];

/// The process's arguments and what it must do before it ends.
#[derive(Clone, Default)]
pub(crate) struct Process {
    pub(crate) args: Vec<Vec<u8>>,
    /// Each thread's `thread_local` objects with their destructors, in order of construction.
    at_thread_exit: FxHashMap<ThreadId, Vec<Handler>>,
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
    /// The `__dso_handle` of the image that registered it, or null.
    image: Pointer,
}

impl Handler {
    fn new(function: Pointer, argument: Pointer) -> Self {
        Self { function, argument, takes_status: false, image: Pointer::NULL }
    }
}

impl Process {
    pub(crate) fn new(args: Vec<Vec<u8>>) -> Self {
        Self { args, ..Self::default() }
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
        self.at_exit.push(Handler::new(function, argument));
    }

    pub(crate) fn roots(&self) -> impl Iterator<Item = Pointer> {
        self.at_exit.iter().chain(self.at_thread_exit.values().flatten()).map(|handler| handler.argument)
    }
}

pub(crate) const FUNCTIONS: Table = &[
    portable("atexit", sig!(fn(Ptr) -> Int), |c| {
        let function = c.pointer(0)?;
        c.state.get_mut::<Process>().at_exit(function, Pointer::NULL);
        c.give(0)
    }),
    portable("__cxa_atexit", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let handler = Handler { image: c.pointer(2)?, ..Handler::new(c.pointer(0)?, c.pointer(1)?) };
        c.state.get_mut::<Process>().at_exit.push(handler);
        c.give(0)
    }),
    on_linux("__cxa_finalize", sig!(fn(Ptr)), |c| {
        let image = c.pointer(0)?;
        finalize(c, image)
    })
    .calling_back(),
    // The loader's exit handler, which a program with shared libraries registers once those have started.
    on_linux("_dl_fini", sig!(fn(Ptr)), |c| run_destructors(c, |c| c.give(()))).calling_back(),
    on_linux("on_exit", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let handler = Handler { takes_status: true, ..Handler::new(c.pointer(0)?, c.pointer(1)?) };
        c.state.get_mut::<Process>().at_exit.push(handler);
        c.give(0)
    }),
    portable("at_quick_exit", sig!(fn(Ptr) -> Int), at_quick_exit),
    on_linux("__cxa_at_quick_exit", sig!(fn(Ptr, Ptr) -> Int), at_quick_exit),
    portable("exit", sig!(fn(Int)), |c| {
        let status = c.int(0)?;
        exit(c, status)
    })
    .calling_back(),
    portable("quick_exit", sig!(fn(Int)), |c| {
        let status = c.int(0)?;
        c.guest.end_promises();
        quick_exit(c, status)
    })
    .calling_back(),
    portable("__cxa_thread_atexit __cxa_thread_atexit_impl", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        let handler = Handler::new(c.pointer(0)?, c.pointer(1)?);
        c.state.get_mut::<Process>().at_thread_exit.entry(c.guest.thread()).or_default().push(handler);
        c.give(0)
    }),
];

fn at_quick_exit(c: &mut Call<'_>) -> LibraryResult {
    let handler = Handler::new(c.pointer(0)?, Pointer::NULL);
    c.state.get_mut::<Process>().at_quick_exit.push(handler);
    c.give(0)
}

pub(crate) const VARIABLES: Variables = &[
    ("environ __environ _environ", environ),
    ("__dso_handle", |c| c.variable("__dso_handle", 8, |_, _| Ok(()))),
    ("program_invocation_name __progname_full", |c| {
        let name = c.state.get::<Process>().name().to_vec();
        name_variable(c, "program_invocation_name", &name)
    }),
    ("program_invocation_short_name __progname", |c| {
        let name = c.state.get::<Process>().short_name().to_vec();
        name_variable(c, "program_invocation_short_name", &name)
    }),
];

fn name_variable(c: &mut Call<'_>, variable: &'static str, name: &[u8]) -> Result<Pointer, Stop> {
    c.variable(variable, c.word_size(), |c, variable| {
        let text = c.define_text("the program's name", name)?;
        c.store_pointer(variable, text)
    })
}

/// Runs the resolvers of ifuncs, the constructors, the entry point and the exit handlers.
pub(crate) fn start(c: &mut Call<'_>) -> LibraryResult {
    adopt_variables(c)?;
    resolve(c, 0)
}

/// The loader binds the library's own uses of its variables to the program's definitions. glibc uses the others, such as
/// `environ` and `signgam`, under reserved names, so that a definition of the plain name is a separate variable.
fn adopt_variables(c: &mut Call<'_>) -> Result<(), Stop> {
    for name in ["optind", "opterr", "optopt", "optarg", "stdin", "stdout", "stderr"] {
        c.adopt_variable(name, name);
    }
    if c.guest.symbol("__environ").is_some() {
        let variable = environ(c)?;
        let entries = c.load_pointer(variable)?;
        let own = c.adopt_variable("environ", "__environ").unwrap_or(variable);
        c.store_pointer(own, entries)?;
    }
    Ok(())
}

fn resolve(c: &mut Call<'_>, index: usize) -> LibraryResult {
    let Some(resolver) = c.guest.resolver(index) else { return start_constructors(c) };
    c.call_back(resolver, Vec::new(), move |c, target| {
        c.guest.resolver_returned(index, target)?;
        resolve(c, index + 1)
    })
}

fn start_constructors(c: &mut Call<'_>) -> LibraryResult {
    let args = c.state.get::<Process>().args.clone();
    let argc = Scalar::int(32, args.len() as u64);
    let argv = define_strings(c, "argv", args)?;
    let environ = environ(c)?;
    let envp = c.load_pointer(environ)?;
    let args = vec![argc.into(), c.pointer_value(argv), c.pointer_value(envp)];
    let constructors = c.guest.constructors();
    construct(c, constructors.into_iter(), args)
}

fn construct(c: &mut Call<'_>, mut constructors: std::vec::IntoIter<Pointer>, args: Vec<Value>) -> LibraryResult {
    if let Some(constructor) = constructors.next() {
        return c.call_back(constructor, args.clone(), |c, _| construct(c, constructors, args));
    }
    let (entry, given) = c.guest.entry()?;
    if c.guest.entry_is_fuzz_target() {
        return super::fuzzer::start(c, entry, &args, exit);
    }
    c.call_back(entry, given.unwrap_or(args), |c, value| {
        let status = c.guest.entry_returned(value)?;
        exit(c, status)
    })
}

/// Does what `exit` does.
pub(crate) fn exit(c: &mut Call<'_>, status: i32) -> LibraryResult {
    forbid_leaving_harness(c, "exited")?;
    c.guest.end_promises();
    destroy_thread_objects(c, move |c| run_exit_handlers(c, status))
}

/// Destroys this thread's `thread_local` objects, and goes on with `rest`.
pub(crate) fn destroy_thread_objects(
    c: &mut Call<'_>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let (handlers, thread) = (&mut c.state.get_mut::<Process>().at_thread_exit, c.guest.thread());
    let Some(Handler { function, argument, .. }) = handlers.get_mut(&thread).and_then(Vec::pop) else {
        handlers.remove(&thread);
        return rest(c);
    };
    c.call_back(function, vec![c.pointer_value(argument)], |c, _| destroy_thread_objects(c, rest))
}

/// Handlers may register others, or call `exit` again, so each leaves the list before it runs.
fn run_exit_handlers(c: &mut Call<'_>, status: i32) -> LibraryResult {
    let Some(handler) = c.state.get_mut::<Process>().at_exit.pop() else {
        if !c.state.get::<Process>().has_run_destructors {
            return run_destructors(c, move |c| run_exit_handlers(c, status));
        }
        return flush_at_exit(c, move |_| Ok(Reply::Exit(status)));
    };
    let first = handler.takes_status.then(|| Scalar::int(32, status as u64).into());
    let args = first.into_iter().chain([c.pointer_value(handler.argument)]).collect();
    c.call_back(handler.function, args, move |c, _| run_exit_handlers(c, status))
}

/// Runs the handlers of one image, or of all for null.
fn finalize(c: &mut Call<'_>, image: Pointer) -> LibraryResult {
    let handlers = &mut c.state.get_mut::<Process>().at_exit;
    let is_due = |handler: &Handler| !handler.takes_status && (image.is_null() || handler.image == image);
    let Some(index) = handlers.iter().rposition(is_due) else { return c.give(()) };
    let Handler { function, argument, .. } = handlers.remove(index);
    c.call_back(function, vec![c.pointer_value(argument)], move |c, _| finalize(c, image))
}

/// glibc runs all the destructors as one handler. So the handlers that they register run after the last of them, and one
/// that calls `exit` is the last.
fn run_destructors(
    c: &mut Call<'_>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    c.state.get_mut::<Process>().has_run_destructors = true;
    let destructors = c.guest.destructors();
    destruct(c, destructors.into_iter(), rest)
}

fn destruct(
    c: &mut Call<'_>,
    mut destructors: std::vec::IntoIter<Pointer>,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let Some(destructor) = destructors.next() else { return rest(c) };
    c.call_back(destructor, vec![c.pointer_value(Pointer::NULL)], move |c, _| destruct(c, destructors, rest))
}

fn quick_exit(c: &mut Call<'_>, status: i32) -> LibraryResult {
    match c.state.get_mut::<Process>().at_quick_exit.pop() {
        Some(handler) => c.call_back(handler.function, Vec::new(), move |c, _| quick_exit(c, status)),
        None => exit_now(c, status),
    }
}
