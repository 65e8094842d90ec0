//! The state of the outside world, and its face to the machine.

use std::io::{self, Read, Write};
use std::path::PathBuf;

use llvet_machine::{Guest, Host, HostCall, HostFunction, Kind, Pointer, Reply};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use crate::call::Call;
use crate::cxx;
use crate::errno::Errnos;
use crate::fs::FileSystem;
use crate::fs::descriptor::{Descriptors, Object};
use crate::fs::directory::Listings;
use crate::getopt::Scan;
use crate::langf::Shapes;
use crate::locale::Locale;
use crate::mapping::Mappings;
use crate::pattern::regex::Expressions;
use crate::process::{self, Process};
use crate::random::Random;
use crate::search::Containers;
use crate::signal::Signals;
use crate::stdio::Streams;
use crate::string::search::Tokenizer;
use crate::table::{self, Functions};
use crate::threads::Threads;

/// What a program may see of the world. The default gives it nothing and discards its output.
pub struct Config {
    /// The arguments, starting with the program's name.
    pub args: Vec<Vec<u8>>,
    /// The environment.
    pub env: Vec<(Vec<u8>, Vec<u8>)>,
    /// The host folders that the program may use. All other files live in memory.
    pub dirs: Vec<PathBuf>,
    /// Decides what `getrandom` and its kin give.
    pub seed: u64,
    /// Descriptor 0.
    pub stdin: Box<dyn Read>,
    /// Descriptor 1.
    pub stdout: Box<dyn Write>,
    /// Descriptor 2.
    pub stderr: Box<dyn Write>,
    /// Whether `stdout` is buffered by lines, and what `isatty(1)` says.
    pub stdout_is_terminal: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            args: vec![b"program".to_vec()],
            env: Vec::new(),
            dirs: Vec::new(),
            seed: 0,
            stdin: Box::new(io::empty()),
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            stdout_is_terminal: false,
        }
    }
}

/// An external function that the user of a [`System`] supplies.
pub type OwnFunction = Box<dyn FnMut(&mut dyn Guest, HostCall<'_>) -> Result<Reply, Stop>>;

/// The number of the first [`OwnFunction`], which is above those of the library's.
const FIRST_OWN: u32 = 1 << 31;

/// A Linux-like process with a checked C library. It serves one run.
pub struct System {
    pub(crate) functions: Functions,
    own_functions: Vec<(String, OwnFunction)>,
    /// The library's static objects, made on first use.
    pub(crate) variables: FxHashMap<&'static str, Pointer>,
    /// The library's constant strings.
    pub(crate) texts: FxHashMap<Vec<u8>, Pointer>,
    pub(crate) cxx: cxx::Runtime,
    pub(crate) errnos: Errnos,
    pub(crate) process: Process,
    pub(crate) streams: Streams,
    pub(crate) descriptors: Descriptors,
    pub(crate) files: FileSystem,
    pub(crate) containers: Containers,
    pub(crate) expressions: Expressions,
    pub(crate) listings: Listings,
    pub(crate) locale: Locale,
    pub(crate) mappings: Mappings,
    pub(crate) options: Scan,
    pub(crate) random: Random,
    pub(crate) shapes: Shapes,
    pub(crate) signals: Signals,
    pub(crate) threads: Threads,
    pub(crate) tokenizer: Tokenizer,
}

impl System {
    /// A process that has not started.
    pub fn new(config: Config) -> Self {
        Self {
            functions: Functions::new(),
            own_functions: Vec::new(),
            variables: FxHashMap::default(),
            texts: FxHashMap::default(),
            cxx: cxx::Runtime::default(),
            errnos: Errnos::default(),
            process: Process::new(config.args, config.env),
            streams: Streams::new(config.stdout_is_terminal),
            descriptors: Descriptors::new([
                Object::Input(config.stdin),
                Object::Output { sink: config.stdout, is_terminal: config.stdout_is_terminal },
                Object::Output { sink: config.stderr, is_terminal: false },
            ]),
            files: FileSystem::new(&config.dirs),
            containers: Containers::default(),
            expressions: Expressions::default(),
            listings: Listings::default(),
            locale: Locale::default(),
            mappings: Mappings::default(),
            options: Scan::default(),
            random: Random::new(config.seed),
            shapes: Shapes::default(),
            signals: Signals::default(),
            threads: Threads::default(),
            tokenizer: Tokenizer(Pointer::NULL),
        }
    }

    /// Supplies the external function `name`, in place of the library's or of one that was supplied before.
    pub fn define(&mut self, name: String, function: OwnFunction) {
        self.own_functions.push((name, function));
    }

    /// Writes out what stdio still buffers, so that output before a fault is not lost. `abort` and `_exit` have
    /// already dropped theirs.
    pub fn flush(&mut self) {
        self.flush_streams();
    }
}

impl Host for System {
    fn function(&mut self, name: &str) -> Option<HostFunction> {
        let own = self.own_functions.iter().rposition(|(own, _)| own == name);
        own.map(|index| HostFunction(FIRST_OWN + index as u32))
            .or_else(|| self.functions.find(name))
            .or_else(|| cxx::find(name))
    }

    fn variable(&mut self, guest: &mut dyn Guest, name: &str) -> Result<Option<Pointer>, Stop> {
        let mut call = Call::without_arguments(self, guest, "start-up", Kind::Void);
        match table::variable(name) {
            Some(make) => make(&mut call).map(Some),
            None => cxx::variable(&mut call, name),
        }
    }

    fn start(&mut self, guest: &mut dyn Guest) -> Result<Reply, Stop> {
        Call::without_arguments(self, guest, "start-up", Kind::Void).run(process::start)
    }

    #[inline]
    fn call(&mut self, guest: &mut dyn Guest, function: HostFunction, call: HostCall<'_>) -> Result<Reply, Stop> {
        if let Some(index) = function.0.checked_sub(FIRST_OWN) {
            return self.own_functions[index as usize].1(guest, call);
        }
        if let Some((name, body)) = cxx::function(function) {
            return Call::new(self, guest, name, call).run(|c| cxx::run(c, body));
        }
        let (name, body) = self.functions.get(function);
        Call::new(self, guest, name, call).run(body)
    }

    fn catches(&mut self, guest: &mut dyn Guest, exception: Pointer, type_info: Pointer) -> Result<bool, Stop> {
        cxx::catches(&mut Call::without_arguments(self, guest, "catch", Kind::Void), exception, type_info)
    }

    fn roots(&self) -> Vec<Pointer> {
        let held = self.process.roots().chain(self.streams.roots()).chain(self.mappings.roots());
        held.chain(self.threads.roots()).collect()
    }
}
