//! `errno`, `strerror`, and the functions that print an error or a failed assertion.

use llvet_machine::{Kind, Pointer, Shortcut};
use llvet_semantics::Stop;

use super::error_text::{error_name, known_message, message};
use super::process::{self, Process};
use super::stdio::printf::format;
use super::stdio::specification::Arguments;
use super::stdio::{StreamId, flush_stream, tolerate, write_perror, write_stream};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, Variables, on_linux, portable, sig};
use crate::linux::signal;

pub(crate) const VARIABLES: Variables = &[
    ("error_print_progname", |c| setting(c, "error_print_progname", c.word_size())),
    ("error_message_count", |c| setting(c, "error_message_count", 4)),
    ("error_one_per_line", |c| setting(c, "error_one_per_line", 4)),
];

/// The file and the line of the latest message of `error_at_line`, for `error_one_per_line`.
#[derive(Clone, Default, PartialEq, Eq)]
struct Place(Option<Vec<u8>>, u32);

pub(crate) const FUNCTIONS: Table = &[
    on_linux("__errno_location", sig!(fn() -> Ptr), |c| {
        let location = c.errno_location()?;
        c.give(location)
    })
    .usually(Shortcut::SamePointer),
    on_linux("strerror", sig!(fn(Int) -> Ptr), strerror),
    on_linux("strerror_l", sig!(fn(Int, Ptr) -> Ptr), strerror),
    on_linux("strerror_r", sig!(fn(Int, Ptr, Size) -> Ptr), strerror_r),
    on_linux("__xpg_strerror_r", sig!(fn(Int, Ptr, Size) -> Int), strerror_r),
    on_linux("perror", sig!(fn(Ptr)), |c| {
        let (prefix, errno) = (c.pointer(0)?, c.errno()?);
        let prefix = optional_text(c, prefix)?;
        let separator: &[u8] = if prefix.is_empty() { b"" } else { b": " };
        write_perror(c, &[&prefix, separator, message(errno).as_bytes(), b"\n"].concat())?;
        c.give(())
    }),
    on_linux("warn", sig!(fn(Ptr, ...)), |c| warn(c, Cause::Errno)),
    on_linux("vwarn", sig!(fn(Ptr, VaList)), |c| warn(c, Cause::Errno)),
    on_linux("warnx", sig!(fn(Ptr, ...)), |c| warn(c, Cause::None)),
    on_linux("vwarnx", sig!(fn(Ptr, VaList)), |c| warn(c, Cause::None)),
    on_linux("err", sig!(fn(Int, Ptr, ...)), |c| warn_and_exit(c, Cause::Errno)).calling_back(),
    on_linux("verr", sig!(fn(Int, Ptr, VaList)), |c| warn_and_exit(c, Cause::Errno)).calling_back(),
    on_linux("errx", sig!(fn(Int, Ptr, ...)), |c| warn_and_exit(c, Cause::None)).calling_back(),
    on_linux("verrx", sig!(fn(Int, Ptr, VaList)), |c| warn_and_exit(c, Cause::None)).calling_back(),
    on_linux("error", sig!(fn(Int, Int, Ptr, ...)), |c| error(c, None)).calling_back(),
    on_linux("error_at_line", sig!(fn(Int, Int, Ptr, Int, Ptr, ...)), error_at_line).calling_back(),
    on_linux("strerrordesc_np", sig!(fn(Int) -> Ptr), |c| give_known(c, known_message)),
    on_linux("strerrorname_np", sig!(fn(Int) -> Ptr), |c| give_known(c, error_name)),
    portable("__assert_fail", sig!(fn(Ptr, Ptr, Int, Ptr)), |c| {
        let (condition, file, line, function) = (c.string(0)?, c.string(1)?, c.int(2)?, c.pointer(3)?);
        let function = optional_text(c, function)?;
        let [program, file, function, condition] =
            [short_program_name(c)?, file, function, condition].map(|text| String::from_utf8_lossy(&text).into_owned());
        let text = format!("{program}: {file}:{line}: {function}: Assertion `{condition}' failed.\n");
        let written = write_stream(c, StreamId::STDERR, text.as_bytes());
        tolerate(c, written)?;
        signal::abort(c, format!("the assertion `{condition}` failed"))
    })
    .calling_back(),
    portable("__stack_chk_fail __chk_fail", sig!(fn()), |c| {
        signal::abort(c, format!("the program called `{}`", c.name()))
    })
    .calling_back(),
];

fn strerror(c: &mut Call<'_>) -> LibraryResult {
    let text = message(Errno(c.int(0)?));
    let text = c.constant_text(text.as_bytes())?;
    c.give(text)
}

fn give_known(c: &mut Call<'_>, find: fn(Errno) -> Option<&'static str>) -> LibraryResult {
    let text = find(Errno(c.int(0)?)).map_or(Ok(Pointer::NULL), |text| c.constant_text(text.as_bytes()))?;
    c.give(text)
}

fn optional_text(c: &mut Call<'_>, text: Pointer) -> Result<Vec<u8>, Stop> {
    Ok(if text.is_null() { Vec::new() } else { c.text(text)?.to_vec() })
}

/// GNU's version returns the text, and POSIX's a status. musl gives POSIX's the plain name, so the call decides.
fn strerror_r(c: &mut Call<'_>) -> LibraryResult {
    let (errno, buffer, size) = (Errno(c.int(0)?), c.pointer(1)?, c.size(2)?);
    let is_gnu = c.result == Kind::Pointer;
    let text = message(errno);
    if is_gnu && known_message(errno).is_some() {
        let text = c.constant_text(text.as_bytes())?;
        return c.give(text);
    }
    c.write_truncated(buffer, size, text.as_bytes())?;
    match known_message(errno) {
        _ if is_gnu => c.give(buffer),
        None => c.give(Errno::INVAL.0),
        Some(_) => c.give(if size > text.len() as u64 { 0 } else { Errno::RANGE.0 }),
    }
}

/// What a function of `<err.h>` prints after its message.
#[derive(PartialEq, Eq)]
enum Cause {
    Errno,
    None,
}

fn warn(c: &mut Call<'_>, cause: Cause) -> LibraryResult {
    print_warning(c, 0, cause)?;
    c.give(())
}

fn warn_and_exit(c: &mut Call<'_>, cause: Cause) -> LibraryResult {
    let status = c.int(0)?;
    let written = print_warning(c, 1, cause);
    tolerate(c, written)?;
    process::exit(c, status)
}

fn print_warning(c: &mut Call<'_>, format_index: usize, cause: Cause) -> Result<(), Failure> {
    let errno = c.errno()?;
    let mut parts = vec![short_program_name(c)?];
    if !c.pointer(format_index)?.is_null() {
        let arguments = Arguments::after(c, format_index)?;
        parts.push(format(c, format_index, arguments)?);
    }
    if cause == Cause::Errno {
        parts.push(message(errno).into_bytes());
    }
    complain(c, &parts)
}

/// A variable of the library that starts as zero, unless the program defines it.
fn setting(c: &mut Call<'_>, name: &'static str, size: u64) -> Result<Pointer, Stop> {
    c.adopt_variable(name, name).map_or_else(|| c.variable(name, size, |_, _| Ok(())), Ok)
}

/// The program may have assigned to the variable that holds a name.
fn current_name(c: &mut Call<'_>, variable: &str, at_start: fn(&Process) -> &[u8]) -> Result<Vec<u8>, Stop> {
    let Some(variable) = c.existing_variable(variable) else { return Ok(at_start(c.state.get()).to_vec()) };
    let name = c.load_pointer(variable)?;
    Ok(c.text(name)?.to_vec())
}

pub(super) fn short_program_name(c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
    current_name(c, "program_invocation_short_name", Process::short_name)
}

fn error_at_line(c: &mut Call<'_>) -> LibraryResult {
    let file = if c.pointer(2)?.is_null() { None } else { Some(c.string(2)?) };
    let (place, one_per_line) = (Place(file, c.int(3)? as u32), setting(c, "error_one_per_line", 4)?);
    if c.load_int(one_per_line)? != 0 && std::mem::replace(c.state.get_mut(), place.clone()) == place {
        return c.give(());
    }
    error(c, Some(place))
}

fn error(c: &mut Call<'_>, place: Option<Place>) -> LibraryResult {
    let (status, errno, format_index) = (c.int(0)?, c.int(1)?, c.parameter_count() - 1);
    let mut parts = vec![format(c, format_index, Arguments::Direct(format_index + 1))?];
    if errno != 0 {
        parts.push(message(Errno(errno)).into_bytes());
    }
    let location = place
        .map(|Place(file, line)| file.map_or(b" ".to_vec(), |file| [file, format!(":{line}: ").into_bytes()].concat()));
    let separator: &[u8] = if location.is_some() { b":" } else { b": " };
    parts[0].splice(0..0, location.unwrap_or_default());
    let finish = move |c: &mut Call<'_>| {
        let count = setting(c, "error_message_count", 4)?;
        let earlier = c.load_int(count)?;
        c.store_int(count, earlier.wrapping_add(1))?;
        let written = complain(c, &parts);
        tolerate(c, written)?;
        if status == 0 { c.give(()) } else { process::exit(c, status) }
    };
    let written = flush_stream(c, StreamId::STDOUT);
    tolerate(c, written)?;
    let printer = setting(c, "error_print_progname", c.word_size())?;
    match c.load_pointer(printer)? {
        printer if printer.is_null() => {
            let name = current_name(c, "program_invocation_name", Process::name)?;
            let written = write_stream(c, StreamId::STDERR, &[&name, separator].concat());
            tolerate(c, written)?;
            finish(c)
        }
        printer => c.call_back(printer, Vec::new(), move |c, _| finish(c)),
    }
}

fn complain(c: &mut Call<'_>, parts: &[Vec<u8>]) -> Result<(), Failure> {
    write_stream(c, StreamId::STDERR, &[parts.join(&b": "[..]), vec![b'\n']].concat())
}
