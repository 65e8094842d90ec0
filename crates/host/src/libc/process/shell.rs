//! `system` and `popen`, which have the host's shell run a command.

use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::exec::{Lookup, SHELL, own_environment};
use super::spawn::{FileAction, Preparation, spawn};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux64, sig};
use crate::libc::stdio::file::{close_stream, give_descriptor_stream, stream_descriptor};
use crate::libc::stdio::stream_argument;
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::close_descriptor;
use crate::linux::fs::pipe::open_pipe;
use crate::linux::fs::programs::keep_on_exec;
use crate::linux::lifecycle::await_child;
use crate::linux::lifecycle::exec::Invocation;
use crate::linux::signal::{self, Action, CHILD, INTERRUPT, QUIT, Signals, bit};

/// The child behind each descriptor that `popen` has opened.
#[derive(Clone, Default)]
struct Commands(FxHashMap<i32, i32>);

pub(super) const FUNCTIONS: Table = &[
    on_linux64("system", sig!(fn(Ptr) -> Int), system).calling_back(),
    on_linux64("popen", sig!(fn(Ptr, Ptr) -> Ptr), popen).calling_back(),
    on_linux64("pclose", sig!(fn(Ptr) -> Int), pclose).calling_back(),
];

/// The shell's arguments and environment for the command in argument 0.
fn invocation(c: &mut Call<'_>) -> Result<Invocation, Stop> {
    Ok(Invocation { args: vec![b"sh".to_vec(), b"-c".to_vec(), c.string(0)?], env: own_environment(c)? })
}

fn system(c: &mut Call<'_>) -> LibraryResult {
    /// The status of a shell that could not be started.
    const NO_SHELL: i32 = 127 << 8;
    if c.pointer(0)?.is_null() {
        return c.give(1);
    }
    let (invocation, old_mask) = (invocation(c)?, signal::mask(c));

    // While the command runs, the keyboard's signals and the news of its end are not for the caller.
    let signals = c.state.get_mut::<Signals>();
    let old =
        [(INTERRUPT, signals.install(INTERRUPT, Action::IGNORE)?), (QUIT, signals.install(QUIT, Action::IGNORE)?)];
    signal::set_mask(c, old_mask | bit(CHILD)?);
    let restore = move |c: &mut Call<'_>| -> Result<(), Errno> {
        old.into_iter()
            .try_for_each(|(number, action)| c.state.get_mut::<Signals>().install(number, action).map(drop))?;
        signal::set_mask(c, old_mask);
        Ok(())
    };

    let heeded = old.into_iter().filter(|(_, action)| !action.is_ignore());
    let defaults = heeded.map(|(number, _)| bit(number)).sum::<Result<u64, _>>()?;
    let preparation = Preparation { defaults, mask: Some(old_mask), ..Preparation::default() };
    spawn(c, (SHELL.to_vec(), Lookup::AsGiven), invocation, preparation, move |c, child| match child {
        Ok(child) => await_child(c, child, move |c, ended| {
            restore(c)?;
            c.give(ended?.status())
        }),
        Err(errno) => {
            restore(c)?;
            c.set_errno(errno)?;
            c.give(NO_SHELL)
        }
    })
}

fn popen(c: &mut Call<'_>) -> LibraryResult {
    let (invocation, mode) = (invocation(c)?, c.string(1)?);
    let (reads, closes_on_exec) = (mode.contains(&b'r'), mode.contains(&b'e'));
    if reads == mode.contains(&b'w') || mode.iter().any(|letter| !b"rwe".contains(letter)) {
        return Err(Errno::INVAL.into());
    }
    let [read_end, write_end] = open_pipe(c, OpenFlags::CLOSE_ON_EXEC)?;
    let (own, theirs, number) = if reads { (read_end, write_end, 1) } else { (write_end, read_end, 0) };

    // The child must not hold open the pipes of earlier commands.
    let earlier = c.state.get::<Commands>().0.keys().filter(|&&earlier| earlier != number);
    let mut actions = vec![FileAction::Duplicate { original: theirs, number }];
    actions.extend(earlier.map(|&earlier| FileAction::Close(earlier)));
    let preparation = Preparation { actions, ..Preparation::default() };
    spawn(c, (SHELL.to_vec(), Lookup::AsGiven), invocation, preparation, move |c, child| {
        close_descriptor(c, theirs)?;
        let child = child.or_else(|errno| close_descriptor(c, own).and(Err(errno)))?;
        if !closes_on_exec {
            keep_on_exec(c, own)?;
        }
        c.state.get_mut::<Commands>().0.insert(own, child);
        give_descriptor_stream(c, own, OpenFlags(if reads { OpenFlags::READ } else { OpenFlags::WRITE }))
    })
}

fn pclose(c: &mut Call<'_>) -> LibraryResult {
    let stream = stream_argument(c, 0)?;
    let number = stream_descriptor(c, stream);
    let Some(child) = number.and_then(|number| c.state.get_mut::<Commands>().0.remove(&number)) else {
        return Err(c.misuse(format_args!("gets a stream that `popen` did not open")).into());
    };
    close_stream(c, stream, move |c, closed| {
        await_child(c, child, move |c, ended| match ended?.status() {
            0 => c.give(closed),
            status => c.give(status),
        })
    })
}
