//! `posix_spawn`: a child that prepares itself as it is told, and then runs a program.

use llvet_machine::Pointer;
use rustc_hash::FxHashMap;

use super::exec::{Lookup, look_up};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::{close_descriptor, close_where, duplicate_descriptor};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, enter_directory, enter_open_directory};
use crate::linux::fs::programs::keep_on_exec;
use crate::linux::lifecycle;
use crate::linux::lifecycle::exec::{Invocation, execute, load_strings};
use crate::linux::process::table::{Processes, Start};
use crate::linux::process::{MAX_DESCRIPTORS, exit_now, set_group, start_session};
use crate::linux::signal::{self, Action, Signals};

// The flags and the fields of `posix_spawnattr_t`.
const SET_GROUP: i64 = 2;
const SET_DEFAULTS: i64 = 4;
const SET_MASK: i64 = 8;
const SET_SCHEDULING: i64 = 0x30;
const NEW_SESSION: i64 = 0x80;
const ALL_FLAGS: i64 = 0xff;
const GROUP: u64 = 4;
const DEFAULTS: u64 = 8;
const MASK: u64 = 136;
const ATTRIBUTES_SIZE: u64 = 336;
const SET_SIZE: u64 = 128;
/// The size of `posix_spawn_file_actions_t`, whose first word is the number of its list.
const ACTIONS_SIZE: u64 = 80;

/// What a child does to its descriptors first.
#[derive(Clone)]
pub(super) enum FileAction {
    Open { number: i32, path: Vec<u8>, flags: i32, permissions: u32 },
    Close(i32),
    CloseFrom(i32),
    Duplicate { original: i32, number: i32 },
    EnterPath(Vec<u8>),
    EnterDescriptor(i32),
}

#[derive(Clone, Default)]
struct ActionLists {
    all: FxHashMap<i64, Vec<FileAction>>,
    made: i64,
}

/// How a child prepares itself.
#[derive(Clone, Default)]
pub(super) struct Preparation {
    pub actions: Vec<FileAction>,
    /// The signals that get their default action.
    pub defaults: u64,
    pub mask: Option<u64>,
    pub group: Option<i32>,
    pub starts_session: bool,
}

pub(super) const FUNCTIONS: Table = &[
    on_linux64("posix_spawn", sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        posix_spawn(c, Lookup::AsGiven)
    }),
    on_linux64("posix_spawnp", sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr, Ptr) -> ErrorNumber), |c| {
        posix_spawn(c, Lookup::InPath)
    }),
    on_linux64("posix_spawn_file_actions_init", sig!(fn(Ptr) -> ErrorNumber), |c| {
        let (record, lists) = (c.pointer(0)?, c.state.get_mut::<ActionLists>());
        lists.made += 1;
        let number = lists.made;
        lists.all.insert(number, Vec::new());
        c.write_record(record, ACTIONS_SIZE, &[(0, 8, number)])?;
        c.give(0)
    }),
    on_linux64("posix_spawn_file_actions_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| {
        let number = list_argument(c, 0)?;
        c.state.get_mut::<ActionLists>().all.remove(&number);
        c.give(0)
    }),
    on_linux64("posix_spawn_file_actions_addopen", sig!(fn(Ptr, Int, Ptr, Int, Int) -> ErrorNumber), |c| {
        let (number, path, flags) = (number_argument(c, 1)?, c.string(2)?, c.int(3)?);
        let permissions = c.int(4)? as u32;
        add(c, FileAction::Open { number, path, flags, permissions })
    }),
    on_linux64("posix_spawn_file_actions_addclose", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        number_argument(c, 1).and_then(|number| add(c, FileAction::Close(number)))
    }),
    on_linux64("posix_spawn_file_actions_addclosefrom_np", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        number_argument(c, 1).and_then(|number| add(c, FileAction::CloseFrom(number)))
    }),
    on_linux64("posix_spawn_file_actions_adddup2", sig!(fn(Ptr, Int, Int) -> ErrorNumber), |c| {
        let (original, number) = (number_argument(c, 1)?, number_argument(c, 2)?);
        add(c, FileAction::Duplicate { original, number })
    }),
    on_linux64("posix_spawn_file_actions_addchdir_np", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        let path = c.string(1)?;
        add(c, FileAction::EnterPath(path))
    }),
    on_linux64("posix_spawn_file_actions_addfchdir_np", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        let number = c.int(1)?;
        add(c, FileAction::EnterDescriptor(number))
    }),
    on_linux64("posix_spawnattr_init", sig!(fn(Ptr) -> ErrorNumber), |c| {
        let record = c.pointer(0)?;
        c.zero(record, ATTRIBUTES_SIZE)?;
        c.give(0)
    }),
    on_linux64("posix_spawnattr_destroy", sig!(fn(Ptr) -> ErrorNumber), |c| c.give(0)),
    on_linux64("posix_spawnattr_setflags", sig!(fn(Ptr, Short) -> ErrorNumber), |c| {
        let (record, flags) = (c.pointer(0)?, c.integer(1)?);
        if flags & !ALL_FLAGS != 0 {
            return Err(Errno::INVAL.into());
        }
        c.write_record(record, 2, &[(0, 2, flags)])?;
        c.give(0)
    }),
    on_linux64("posix_spawnattr_setpgroup", sig!(fn(Ptr, Int) -> ErrorNumber), |c| {
        let (record, group) = (c.pointer(0)?, c.int(1)?);
        c.store_int(record.offset(GROUP), group)?;
        c.give(0)
    }),
    on_linux64("posix_spawnattr_setsigdefault", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| set_field(c, DEFAULTS)),
    on_linux64("posix_spawnattr_setsigmask", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| set_field(c, MASK)),
    on_linux64("posix_spawnattr_getflags", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| get_field(c, 0, 2)),
    on_linux64("posix_spawnattr_getpgroup", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| get_field(c, GROUP, 4)),
    on_linux64("posix_spawnattr_getsigdefault", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| {
        get_field(c, DEFAULTS, SET_SIZE)
    }),
    on_linux64("posix_spawnattr_getsigmask", sig!(fn(Ptr, Ptr) -> ErrorNumber), |c| get_field(c, MASK, SET_SIZE)),
];

fn set_field(c: &mut Call<'_>, offset: u64) -> LibraryResult {
    let (record, set) = (c.pointer(0)?, c.pointer(1)?);
    c.move_bytes(record.offset(offset), set, SET_SIZE)?;
    c.give(0)
}

fn get_field(c: &mut Call<'_>, offset: u64, size: u64) -> LibraryResult {
    let (record, result) = (c.pointer(0)?, c.pointer(1)?);
    c.move_bytes(result, record.offset(offset), size)?;
    c.give(0)
}

fn number_argument(c: &mut Call<'_>, index: usize) -> Result<i32, Failure> {
    Ok(Some(c.int(index)?).filter(|number| (0..MAX_DESCRIPTORS).contains(number)).ok_or(Errno::BADF)?)
}

fn list_argument(c: &mut Call<'_>, index: usize) -> Result<i64, Failure> {
    let record = c.pointer(index)?;
    let number = c.load_long(record)?;
    if !c.state.get::<ActionLists>().all.contains_key(&number) {
        return Err(c
            .misuse(format_args!("gets file actions that were not initialised, or have been destroyed"))
            .into());
    }
    Ok(number)
}

fn add(c: &mut Call<'_>, action: FileAction) -> LibraryResult {
    let number = list_argument(c, 0)?;
    c.state.get_mut::<ActionLists>().all.entry(number).or_default().push(action);
    c.give(0)
}

fn load_attributes(c: &mut Call<'_>, record: Pointer) -> Result<Preparation, Failure> {
    let flags = i64::from(c.load_int(record)?) & ALL_FLAGS;
    if flags & SET_SCHEDULING != 0 {
        return Err(c.unsupported(format_args!("that sets how the child is scheduled")).into());
    }
    let mut load_set = |flag, offset| (flags & flag != 0).then(|| c.load_long(record.offset(offset))).transpose();
    let (defaults, mask) = (load_set(SET_DEFAULTS, DEFAULTS)?, load_set(SET_MASK, MASK)?);
    Ok(Preparation {
        actions: Vec::new(),
        defaults: defaults.unwrap_or(0) as u64,
        mask: mask.map(|mask| mask as u64),
        group: (flags & SET_GROUP != 0).then(|| c.load_int(record.offset(GROUP))).transpose()?,
        starts_session: flags & NEW_SESSION != 0,
    })
}

fn posix_spawn(c: &mut Call<'_>, lookup: Lookup) -> LibraryResult {
    let (result, name, attributes, args, env) =
        (c.pointer(0)?, c.string(1)?, c.pointer(3)?, c.pointer(4)?, c.pointer(5)?);
    let mut preparation = if attributes.is_null() { Preparation::default() } else { load_attributes(c, attributes)? };
    if !c.pointer(2)?.is_null() {
        let list = list_argument(c, 2)?;
        preparation.actions = c.state.get::<ActionLists>().all[&list].clone();
    }
    let invocation = Invocation { args: load_strings(c, args)?, env: load_strings(c, env)? };
    spawn(c, (name, lookup), invocation, preparation, move |c, child| {
        let child = child?;
        if !result.is_null() {
            c.store_int(result, child)?;
        }
        c.give(0)
    })
}

/// Starts a program in a child. `rest` gets the child's number, or why it could not start.
pub(super) fn spawn(
    c: &mut Call<'_>,
    (name, lookup): (Vec<u8>, Lookup),
    invocation: Invocation,
    preparation: Preparation,
    rest: impl FnOnce(&mut Call<'_>, Result<i32, Errno>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    let in_child = move |c: &mut Call<'_>| {
        let found = prepare(c, preparation).and_then(|()| look_up(c, &name, lookup));
        match found.and_then(|(_, program)| execute(c, program, invocation)) {
            Err(Failure::Errno(errno)) => {
                c.state.get_mut::<Processes>().own_mut().start = Start::Failed(errno);
                exit_now(c, 127)
            }
            result => result,
        }
    };
    lifecycle::fork(c, in_child, |c, child| {
        lifecycle::await_start(c, child, move |c, start| {
            rest(c, if let Start::Failed(errno) = start { Err(errno) } else { Ok(child) })
        })
    })
}

fn prepare(c: &mut Call<'_>, preparation: Preparation) -> Result<(), Failure> {
    for number in (1..=64).filter(|number| preparation.defaults >> (number - 1) & 1 != 0) {
        // Those that cannot be changed have their default action already.
        let _ = c.state.get_mut::<Signals>().install(number, Action::DEFAULT);
    }
    if preparation.starts_session {
        start_session(c)?;
    }
    if let Some(group) = preparation.group {
        set_group(c, 0, group)?;
    }
    preparation.actions.into_iter().try_for_each(|action| act(c, action))?;
    if let Some(mask) = preparation.mask {
        signal::set_mask(c, mask);
    }
    Ok(())
}

fn act(c: &mut Call<'_>, action: FileAction) -> Result<(), Failure> {
    match action {
        FileAction::Open { number, path, flags, permissions } => {
            let _ = close_descriptor(c, number);
            let flags = OpenFlags::on_target(c.target(), flags);
            let opened = open_path(c, &Name::relative(path), flags, permissions)?;
            if opened != number {
                duplicate_descriptor(c, opened, number)?;
                close_descriptor(c, opened)?;
            }
        }
        // One that is closed already is no failure.
        FileAction::Close(number) => drop(close_descriptor(c, number)),
        FileAction::CloseFrom(least) => close_where(c, |number, _| number >= least),
        FileAction::Duplicate { original, number } => {
            duplicate_descriptor(c, original, number)?;
            keep_on_exec(c, number)?;
        }
        FileAction::EnterPath(path) => enter_directory(c, &Name::relative(path))?,
        FileAction::EnterDescriptor(number) => enter_open_directory(c, number)?,
    }
    Ok(())
}
