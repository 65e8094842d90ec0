//! The outside world's face to the machine: it finds functions and variables in the layers, and calls them.

mod processes;
mod real;

use std::any::Any;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::rc::Rc;
use std::sync::LazyLock;

use llvet_machine::{
    FUZZ_INITIALIZER, FUZZ_TARGET, Guest, Host, HostCall, HostFunction, Pointer, ProcessId, Reply, Shortcut,
};
use llvet_semantics::Stop;

pub use self::real::RealSystem;
use crate::call::{ByteOrder, Call, Declaration, Library, LibraryFunction, State, Target, Variable};
use crate::libc::dynamic::{LinkedInput, Linker};
use crate::libc::environment::Environment;
use crate::libc::process::{self, Process};
use crate::libc::stdio::{self, Streams};
use crate::libc::threads::Threads;
use crate::linux::entropy::Entropy;
use crate::linux::fs::FileSystem;
use crate::linux::fs::descriptor::{Descriptors, Resource};
use crate::linux::fs::grant::{Grant, Right};
use crate::linux::lifecycle::HostPrograms;
use crate::linux::lifecycle::exec::Executables;
use crate::linux::process::ThreadNames;
use crate::linux::process::table::Processes;
use crate::linux::signal;
use crate::{cxx, langf, libc, linux, sanitizer, unwind};

/// What a program may see of the world. The default gives it nothing and discards its output.
pub struct Config {
    /// The arguments, starting with the program's name.
    pub args: Vec<Vec<u8>>,
    /// The environment.
    pub env: Vec<(Vec<u8>, Vec<u8>)>,
    /// The files that the program was linked from, for `dlopen`.
    pub inputs: Vec<LinkedInput>,
    /// The host folders that the program may use. All other files live in memory.
    pub grants: Vec<Grant>,
    /// Decides what `getrandom` and its kin give.
    pub seed: u64,
    /// Descriptor 0.
    pub stdin: Box<dyn Read>,
    /// A regular file that is descriptor 0 in place of `stdin`, so that the program can seek in it. It is rewound first.
    pub stdin_file: Option<Rc<File>>,
    /// Descriptor 1.
    pub stdout: Box<dyn Write>,
    /// Descriptor 2.
    pub stderr: Box<dyn Write>,
    /// Whether `stdout` is buffered by lines, and what `isatty(1)` says.
    pub stdout_is_terminal: bool,
    /// The host's programs that the program may start, if any.
    pub host_programs: Option<HostPrograms>,
    /// Gives it the host's files, date, accounts and programs, in place of the grants and the list of programs.
    pub real_system: Option<RealSystem>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            args: vec![b"program".to_vec()],
            env: Vec::new(),
            inputs: Vec::new(),
            grants: Vec::new(),
            seed: 0,
            stdin: Box::new(io::empty()),
            stdin_file: None,
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            stdout_is_terminal: false,
            host_programs: None,
            real_system: None,
        }
    }
}

/// An external function that the user of a [`System`] supplies.
pub type OwnFunction = Box<dyn FnMut(&mut dyn Guest, HostCall<'_>) -> Result<Reply, Stop>>;

/// The number of the first [`OwnFunction`], which is above those of the library's.
const FIRST_OWN: u32 = 1 << 31;

/// The declarations of every layer but C++.
pub(crate) fn plain_declarations() -> impl Iterator<Item = Declaration> {
    let layers = [linux::FOLDERS, &[unwind::TABLES], libc::FOLDERS, &[&[langf::FUNCTIONS]], &[sanitizer::TABLES]];
    let tables = layers.into_iter().flatten().copied().flatten();
    tables.copied().flatten().copied()
}

/// Every function but those of C++, whose larger table only its own programs pay for.
static PLAIN_FUNCTIONS: LazyLock<Library> = LazyLock::new(|| {
    let mut library = Library::new(0);
    for declaration in plain_declarations() {
        for name in declaration.names() {
            library.add(LibraryFunction::new(name, "", libc::fortify::with_checks(name, declaration)));
            if let Some(fortified) = libc::fortify::form_of(name, declaration) {
                library.add_as(format!("__{name}_chk").into(), LibraryFunction::new(name, "", fortified));
            }
        }
    }
    library
});

static START_UP: LibraryFunction = LibraryFunction::internal("start-up");
static CATCH: LibraryFunction = LibraryFunction::internal("catch");

fn find_function(name: &str) -> Option<HostFunction> {
    PLAIN_FUNCTIONS.find(name).or_else(|| cxx::find(name))
}

fn find_c_function(name: &str) -> Option<&'static LibraryFunction> {
    PLAIN_FUNCTIONS.find(name).map(|number| PLAIN_FUNCTIONS.get(number))
}

pub(crate) fn declaration_of(name: &str) -> Option<&'static Declaration> {
    let number = find_function(name)?;
    Some(&if number.0 < cxx::FIRST { PLAIN_FUNCTIONS.get(number) } else { cxx::function(number) }.declaration)
}

/// Whether the library has a function of this name.
pub fn has_function(name: &str) -> bool {
    find_function(name).is_some()
}

/// Whether the library may use the program's own definition of this name, although nothing in the program refers to it.
pub fn may_look_up(name: &str) -> bool {
    has_function(name) || find_variable(name).is_some() || [FUZZ_TARGET, FUZZ_INITIALIZER].contains(&name)
}

fn find_variable(name: &str) -> Option<Variable> {
    let mut variables = libc::VARIABLES.iter().copied().flatten().chain(sanitizer::VARIABLES);
    variables.find(|(names, _)| names.split_ascii_whitespace().any(|alias| alias == name)).map(|&(_, make)| make)
}

/// Makes or finds the library's function or variable of this name.
fn find_symbol(call: &mut Call<'_>, name: &str) -> Result<Option<Pointer>, Stop> {
    match (find_function(name), find_variable(name)) {
        (Some(function), _) => call.guest.function_pointer(name, function).map(Some),
        (_, Some(make)) => make(call).map(Some),
        _ => cxx::variable(call, name),
    }
}

/// A Linux-like system with a checked C library. It serves one run.
pub struct System {
    /// That of the running process, with the kernel's.
    state: State,
    first: ProcessId,
    /// `None` once the running process has ended.
    running: Option<ProcessId>,
    parked: BTreeMap<ProcessId, State>,
    own_functions: Vec<(String, OwnFunction)>,
}

impl System {
    /// A system whose first process has not started.
    pub fn new(config: Config) -> Self {
        let mut state = State::new(|host| {
            let system = (host as &mut dyn Any).downcast_mut::<Self>();
            &mut system.expect("a continuation goes back to its own host").state
        });
        let stdin = match config.stdin_file {
            Some(file) if file.as_ref().rewind().is_ok() => Resource::Host(file, Right::Read),
            _ => Resource::Input(config.stdin),
        };
        state.set(Descriptors::new([
            stdin,
            Resource::Output { sink: config.stdout, is_terminal: config.stdout_is_terminal },
            Resource::Output { sink: config.stderr, is_terminal: false },
        ]));
        state.set(FileSystem::new(config.grants));
        state.set(linux::syscall::Functions(|name| Some(PLAIN_FUNCTIONS.get(PLAIN_FUNCTIONS.find(name)?).declaration)));
        state.set(Entropy::new(config.seed));
        let own_name = config.args.first().cloned().unwrap_or_default();
        match config.real_system {
            Some(real) => real.install(&mut state, config.seed),
            None => state.get_mut::<FileSystem>().install_program(&own_name),
        }
        state.set(Executables { own_name, on_host: config.host_programs });
        state.set(Linker::new(config.inputs, find_symbol));
        prepare_program(&mut state, config.args, config.env);
        let first = ProcessId(state.get::<Processes>().first);
        Self { state, first, running: Some(first), parked: BTreeMap::new(), own_functions: Vec::new() }
    }

    /// Supplies the external function `name`, in place of the library's or of one that was supplied before.
    pub fn define(&mut self, name: String, function: OwnFunction) {
        self.own_functions.push((name, function));
    }

    /// Writes out what stdio still buffers, so that output before a fault is not lost. After `abort` or `_exit` it
    /// is lost, as in a native run.
    pub fn flush(&mut self) {
        self.parked.values_mut().chain([&mut self.state]).for_each(stdio::flush_streams);
    }

    /// What to tell the user about the files that vanish with this process, if there are any.
    pub fn lost_files(&self) -> Option<String> {
        self.state.get::<FileSystem>().loss()
    }

    /// The context of loading and starting the program. The machine asks for this before it makes any call.
    fn start_up<'a>(&'a mut self, guest: &'a mut dyn Guest) -> Call<'a> {
        let order = if guest.is_big_endian() { ByteOrder::Big } else { ByteOrder::Little };
        self.state.set_target(Target::of(guest.triple(), guest.pointer_width(), order));
        Call::internal(&mut self.state, guest, &START_UP)
    }
}

/// Sets up the libraries of a program that is about to start.
fn prepare_program(state: &mut State, args: Vec<Vec<u8>>, env: Vec<(Vec<u8>, Vec<u8>)>) {
    let stdout_is_terminal = state.get::<Descriptors>().get(1).is_ok_and(|file| file.is_terminal());
    let own_name = &state.get::<Executables>().own_name;
    state.set(ThreadNames::new(own_name.rsplit(|&byte| byte == b'/').next().unwrap_or_default()));
    state.set(Environment(env));
    state.set(Process::new(args));
    state.set(Streams::new(stdout_is_terminal));
    state.set(cxx::Symbols::new(find_function, find_c_function));
}

impl Host for System {
    fn function(&mut self, name: &str) -> Option<HostFunction> {
        let own = self.own_functions.iter().rposition(|(own, _)| own == name);
        own.map(|index| HostFunction(FIRST_OWN + index as u32)).or_else(|| find_function(name))
    }

    fn may_call_back(&self, function: HostFunction) -> bool {
        match function.0 {
            ..cxx::FIRST => PLAIN_FUNCTIONS.get(function).declaration.may_call_back,
            cxx::FIRST..FIRST_OWN => cxx::function(function).declaration.may_call_back,
            _ => true,
        }
    }

    fn shortcut(&mut self, guest: &mut dyn Guest, function: HostFunction) -> Option<Shortcut> {
        match function.0 {
            ..cxx::FIRST => PLAIN_FUNCTIONS.get(function).declaration.shortcut,
            cxx::FIRST..FIRST_OWN => cxx::function(function)
                .declaration
                .shortcut
                .filter(|_| !cxx::has_replacements(&mut self.start_up(guest))),
            _ => None,
        }
    }

    fn variable(&mut self, guest: &mut dyn Guest, name: &str) -> Result<Option<Pointer>, Stop> {
        let mut call = self.start_up(guest);
        match find_variable(name) {
            Some(make) => make(&mut call).map(Some),
            None => cxx::variable(&mut call, name),
        }
    }

    fn start(&mut self, guest: &mut dyn Guest) -> Result<Reply, Stop> {
        self.start_up(guest).run(|c| {
            signal::restart_timers(c)?;
            libc::threads::attributes::place_first_stack(c);
            process::start(c)
        })
    }

    #[inline]
    fn call(&mut self, guest: &mut dyn Guest, function: HostFunction, call: HostCall<'_>) -> Result<Reply, Stop> {
        match function.0 {
            ..cxx::FIRST => Call::new(&mut self.state, guest, PLAIN_FUNCTIONS.get(function), call).run(Call::enter),
            cxx::FIRST..FIRST_OWN => Call::new(&mut self.state, guest, cxx::function(function), call).run(cxx::enter),
            own => self.own_functions[(own - FIRST_OWN) as usize].1(guest, call),
        }
    }

    fn catches(&mut self, guest: &mut dyn Guest, exception: Pointer, type_info: Pointer) -> Result<bool, Stop> {
        cxx::catches(&mut Call::internal(&mut self.state, guest, &CATCH), exception, type_info)
    }

    fn roots(&self) -> Vec<Pointer> {
        let mut roots = Vec::from_iter(self.state.get::<Process>().roots());
        roots.extend(self.state.get::<Streams>().roots());
        roots.extend(self.state.get::<Threads>().roots());
        roots
    }
}
