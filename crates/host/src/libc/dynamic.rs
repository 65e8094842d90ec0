//! `<dlfcn.h>`. Every input was linked into the program before it started, so opening one only gives a handle.
//!
//! The program exports all its symbols, as with `-rdynamic`. Nothing is ever unloaded.

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::error_text::message;
use super::heap::malloc;
use super::process::Process;
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::LastLink;
use crate::linux::fs::io::{descriptor_argument, write_descriptor};
use crate::linux::fs::paths::Name;
use crate::linux::fs::status::path_metadata;
use crate::linux::process::PAGE_SIZE;

/// The shared objects that llvet's library stands for.
const SYSTEM_LIBRARIES: [&str; 7] =
    ["libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libstdc++.so.6", "libgcc_s.so.1"];

/// The public names of glibc's libc and libm that llvet may lack. One that it has does no harm here.
const OTHER_NAMES: &str = include_str!("glibc_names.txt");

/// `RTLD_NEXT`.
const NEXT: u64 = u64::MAX;

/// One of the files that the program was linked from.
#[derive(Clone, Debug)]
pub struct LinkedInput {
    /// The file's name.
    pub name: String,
    /// The symbols that it defines for others to see.
    pub exports: Vec<String>,
    /// The symbols that it defines too, but whose definitions the program does not have.
    pub shadowed: Vec<String>,
    /// Whether it is a real shared library, and no file of IR that stands for one.
    pub is_shared_library: bool,
}

impl LinkedInput {
    /// Whether `dlopen` of `path` may mean it.
    fn answers_to(&self, path: &[u8]) -> bool {
        if !self.is_shared_library {
            return stem(self.name.as_bytes()) == stem(path) && !self.exports.iter().any(|export| export == "main");
        }
        // `libz.so` and `libz.so.1.2` are links to the file that `libz.so.1` is.
        let extends = |long: &[u8], short: &[u8]| matches!(long.strip_prefix(short), Some([] | [b'.', ..]));
        let (ours, theirs) = (self.name.as_bytes(), file_name(path));
        theirs.windows(3).any(|part| part == b".so") && (extends(ours, theirs) || extends(theirs, ours))
    }
}

/// Makes or finds the library's function or variable of a name.
pub(crate) type SystemSymbols = fn(&mut Call<'_>, &str) -> Result<Option<Pointer>, Stop>;

/// Where a handle finds symbols, before it tries the system's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Program,
    Input(usize),
    System,
}

#[derive(Clone)]
struct Handle {
    pointer: Pointer,
    scope: Scope,
    name: Vec<u8>,
    /// How many more times it has been opened than closed.
    uses: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Linker {
    inputs: std::rc::Rc<[LinkedInput]>,
    system: Option<SystemSymbols>,
    handles: Vec<Handle>,
    /// What `dlerror` has still to tell each thread.
    errors: FxHashMap<ThreadId, Vec<u8>>,
}

impl Linker {
    pub(crate) fn new(inputs: Vec<LinkedInput>, system: SystemSymbols) -> Self {
        Self { inputs: inputs.into(), system: Some(system), ..Self::default() }
    }

    /// The same for the program when it is run again, with nothing opened.
    pub(crate) fn restarted(&self) -> Self {
        Self { inputs: self.inputs.clone(), system: self.system, ..Self::default() }
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("dlopen", sig!(fn(Ptr, Int) -> Ptr), dlopen),
    on_linux64("dlsym", sig!(fn(Ptr, Ptr) -> Ptr), dlsym),
    on_linux64("dlclose", sig!(fn(Ptr) -> Int), |c| {
        let index = open_handle(c)?;
        c.state.get_mut::<Linker>().handles[index].uses -= 1;
        succeed(c, Pointer::NULL)?;
        c.give(0)
    }),
    on_linux64("dlerror", sig!(fn() -> Ptr), |c| {
        let error = c.state.get_mut::<Linker>().errors.remove(&c.guest.thread());
        let text = error.map_or(Ok(Pointer::NULL), |error| c.constant_text(&error))?;
        c.give(text)
    }),
    on_linux64("dladdr", sig!(fn(Ptr, Ptr) -> Int), dladdr),
    on_linux64("backtrace_symbols", sig!(fn(Ptr, Int) -> Ptr), |c| {
        let lines = frame_lines(c)?;
        let array_size = lines.len() as u64 * c.word_size();
        let array = malloc(c, array_size + lines.iter().map(|line| line.len() as u64 + 1).sum::<u64>())?;
        let mut free = array.offset(array_size);
        for (index, line) in (0..).zip(&lines) {
            c.write_text(free, line.as_bytes())?;
            c.store_pointer(array.offset(index * c.word_size()), free)?;
            free = free.offset(line.len() as u64 + 1);
        }
        c.give(array)
    }),
    on_linux64("backtrace_symbols_fd", sig!(fn(Ptr, Int, Int)), |c| {
        let (lines, number) = (frame_lines(c)?, descriptor_argument(c, 2)?);
        lines.into_iter().try_for_each(|line| write_descriptor(c, number, (line + "\n").as_bytes()))?;
        c.give(())
    }),
];

fn succeed(c: &mut Call<'_>, result: Pointer) -> LibraryResult {
    c.state.get_mut::<Linker>().errors.remove(&c.guest.thread());
    c.give(result)
}

fn fail(c: &mut Call<'_>, object: &[u8], why: &str) -> LibraryResult {
    let text = if object.is_empty() { why.into() } else { [object, b": ", why.as_bytes()].concat() };
    c.state.get_mut::<Linker>().errors.insert(c.guest.thread(), text);
    c.give(Pointer::NULL)
}

fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

/// What `dir/libNAME.so.1` and `NAME.ll` have in common.
fn stem(path: &[u8]) -> &[u8] {
    let stem = file_name(path).split(|&byte| byte == b'.').next().unwrap_or_default();
    stem.strip_prefix(b"lib").unwrap_or(stem)
}

fn dlopen(c: &mut Call<'_>) -> LibraryResult {
    const LAZY_OR_NOW: i32 = 3;
    const NO_LOAD: i32 = 4;
    let (name, mode) = (if c.pointer(0)?.is_null() { Vec::new() } else { c.string(0)? }, c.int(1)?);
    if mode & LAZY_OR_NOW == 0 {
        return fail(c, &name, "invalid mode for dlopen(): Invalid argument");
    }
    let Linker { inputs, handles, .. } = c.state.get();
    let is_loaded = name == b"libc.so.6" || handles.iter().any(|handle| handle.name == name && handle.uses > 0);
    let inputs = inputs.clone();
    let scope = match inputs.iter().position(|input| input.answers_to(&name)) {
        _ if name.is_empty() => Scope::Program,
        _ if SYSTEM_LIBRARIES.iter().any(|library| library.as_bytes() == name) => {
            if mode & NO_LOAD != 0 && !is_loaded {
                return Err(c.unsupported(format_args!("that asks which of the system's libraries are linked")).into());
            }
            Scope::System
        }
        Some(index) if inputs[index].is_shared_library && inputs[index].name.as_bytes() != name => {
            if !name.contains(&b'/') || path_metadata(c, &Name::relative(name.clone()), LastLink::Follow).is_err() {
                return open_file(c, name);
            }
            Scope::Input(index)
        }
        Some(index) => Scope::Input(index),
        None if mode & NO_LOAD != 0 => return succeed(c, Pointer::NULL),
        None => return open_file(c, name),
    };
    let is_same = |handle: &&mut Handle| handle.scope == scope && (scope != Scope::System || handle.name == name);
    if let Some(handle) = c.state.get_mut::<Linker>().handles.iter_mut().find(is_same) {
        handle.uses += 1;
        let pointer = handle.pointer;
        return succeed(c, pointer);
    }
    let pointer = c.guest.define_variable("a handle from `dlopen`", 1, 16)?;
    c.state.get_mut::<Linker>().handles.push(Handle { pointer, scope, name, uses: 1 });
    succeed(c, pointer)
}

/// A path that leads nowhere fails. Whether the host has a library of a plain name is not known.
fn open_file(c: &mut Call<'_>, name: Vec<u8>) -> LibraryResult {
    if name.contains(&b'/') {
        match path_metadata(c, &Name::relative(name.clone()), LastLink::Follow) {
            Err(Failure::Errno(errno)) => {
                return fail(c, &name, &format!("cannot open shared object file: {}", message(errno)));
            }
            found => found?,
        };
    }
    let (name, stem) = (String::from_utf8_lossy(&name), String::from_utf8_lossy(stem(&name)));
    Err(c
        .unsupported(format_args!(
            "of the native shared object {name}; add it to the inputs if `llvet cc` built it, or else a {stem}.ll"
        ))
        .into())
}

/// The place of argument 0 among the handles.
fn open_handle(c: &mut Call<'_>) -> Result<usize, Stop> {
    let address = c.pointer(0)?.address;
    let handles = &c.state.get::<Linker>().handles;
    let index = handles.iter().position(|handle| handle.pointer.address == address && handle.uses > 0);
    index.ok_or_else(|| c.misuse(format_args!("needs an open handle, but gets {address:#x}")))
}

fn dlsym(c: &mut Call<'_>) -> LibraryResult {
    let name = String::from_utf8_lossy(&c.string(1)?).into_owned();
    let (scope, object) = match c.pointer(0)?.address {
        0 => (Scope::Program, Vec::new()),
        NEXT => (Scope::System, Vec::new()),
        _ => {
            let index = open_handle(c)?;
            let Handle { scope, name, .. } = &c.state.get::<Linker>().handles[index];
            (*scope, name.clone())
        }
    };
    let Linker { inputs, system, .. } = c.state.get();
    let is_exported = match scope {
        Scope::Program => inputs.is_empty() || inputs.iter().any(|input| input.exports.contains(&name)),
        Scope::Input(index) => inputs[index].exports.contains(&name),
        Scope::System => false,
    };
    let is_shadowed = |input: &LinkedInput| input.shadowed.contains(&name);
    let is_in_doubt = match scope {
        Scope::Program => !is_exported && inputs.iter().any(is_shadowed),
        Scope::Input(index) => is_shadowed(&inputs[index]),
        // Which library is next depends on which one asks.
        Scope::System => {
            let is_in_library = |input: &LinkedInput| input.is_shared_library && input.exports.contains(&name);
            object.is_empty() && inputs.iter().any(|input| is_shadowed(input) || is_in_library(input))
        }
    };
    let system = *system;
    if is_in_doubt {
        return Err(c
            .unsupported(format_args!("of `{name}`, whose definition in that library llvet does not have"))
            .into());
    }
    let found = match (is_exported.then(|| c.guest.symbol(&name)).flatten(), system) {
        (None, Some(system)) => system(c, &name)?,
        (own, _) => own,
    };
    if let Some(pointer) = found {
        return succeed(c, pointer);
    }
    if is_of_the_system(&name) {
        return Err(c.unsupported(format_args!("of `{name}`, which the system has and llvet lacks")).into());
    }
    // Runtimes probe for glibc's private names, and do without them.
    if !name.starts_with("__") {
        c.guest.hint(format!("`dlsym` found no `{name}`, since no input exports it and llvet does not provide it"));
    }
    let object = if object.is_empty() { c.state.get::<Process>().name().to_vec() } else { object };
    fail(c, &object, &format!("undefined symbol: {name}"))
}

/// Whether glibc or libstdc++ may export a name that llvet lacks. For any other, null is the native answer.
fn is_of_the_system(name: &str) -> bool {
    const CXX_PREFIXES: [&str; 7] = ["_ZSt", "_ZNS", "_ZNKS", "_ZTIS", "_ZTINS", "_ZTVS", "_ZTVNS"];
    CXX_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        || OTHER_NAMES.split_ascii_whitespace().any(|it| it == name)
}

/// Knows only the addresses of what the inputs export.
fn dladdr(c: &mut Call<'_>) -> LibraryResult {
    let (wanted, record) = (c.pointer(0)?, c.pointer(1)?);
    if wanted.address < PAGE_SIZE {
        return c.give(0);
    }
    let inputs = c.state.get::<Linker>().inputs.clone();
    for (index, input) in inputs.iter().enumerate() {
        let is_wanted = |name: &&String| c.guest.symbol(name).is_some_and(|symbol| symbol.address == wanted.address);
        let Some(name) = input.exports.iter().find(is_wanted) else { continue };
        let opened = c.state.get::<Linker>().handles.iter().find(|handle| handle.scope == Scope::Input(index));
        let file = opened.map_or(c.state.get::<Process>().name(), |handle| &handle.name).to_vec();
        // There is no image, so its base is an address below every object.
        let fields =
            [c.constant_text(&file)?, Pointer::from_address(PAGE_SIZE), c.constant_text(name.as_bytes())?, wanted];
        c.store_pointers(record, &fields)?;
        return c.give(1);
    }
    Err(c.unsupported(format_args!("of an address that is no exported symbol's")).into())
}

/// Describes the addresses of a backtrace as glibc does those that lie in no image.
fn frame_lines(c: &mut Call<'_>) -> Result<Vec<String>, Stop> {
    let (frames, count) = (c.pointer(0)?, c.int(1)?.max(0) as u64);
    let line = |index| Ok(format!("[{:#x}]", c.load_pointer(frames.offset(index * c.word_size()))?.address));
    (0..count).map(line).collect()
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    #[ignore = "needs nm and glibc 2.36 for x86-64"]
    fn each_public_name_of_glibc_is_provided_or_known_to_be_lacking() {
        let libraries = ["libc.so.6", "libm.so.6"].map(|name| format!("/lib/x86_64-linux-gnu/{name}"));
        let listing = Command::new("nm").args(["-Dj", "--defined-only"]).args(libraries).output().unwrap().stdout;
        let listing = String::from_utf8(listing).unwrap();
        let names: Vec<_> = listing.lines().filter_map(|line| Some(line.split_once("@@GLIBC_2")?.0)).collect();
        assert!(names.len() > 3000);
        for name in names {
            assert!(crate::system::may_look_up(name) || super::is_of_the_system(name), "{name}");
        }
    }
}
