//! What `_FORTIFY_SOURCE` adds: a function is told the size of its buffer, and aborts if it may need more.

use llvet_machine::Reply;
use llvet_semantics::{Stop, Value};

use super::encoding::{Encoding, wide_argument};
use crate::call::{Call, Declaration, Failure, Implementation, LibraryResult, Type};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::write_descriptor;
use crate::linux::signal;

const WHOLE: u64 = u64::MAX;

/// The declaration of `__NAME_chk`, if that only adds the size as a last argument. Wide functions count characters.
pub(crate) fn form_of(name: &str, plain: Declaration) -> Option<Declaration> {
    const PATH_MAX: u64 = 4096;
    const POLL_RECORD: u64 = 8;
    const GROUP_SIZE: u64 = 4;
    let body: Implementation = match name {
        "explicit_bzero" | "getcwd" | "gethostname" | "getdomainname" | "getlogin_r" => |c| needing(c, |c| c.size(1)),
        "memcpy" | "memmove" | "mempcpy" | "memset" | "stpncpy" | "strncpy" | "strlcat" | "strlcpy" | "wcsncpy"
        | "wmemcpy" | "wmemmove" | "wmemset" | "mbsrtowcs" | "mbstowcs" | "wcsrtombs" | "wcstombs" | "read"
        | "pread" | "pread64" | "readlink" | "confstr" | "ttyname_r" | "ptsname_r" | "wcpncpy" | "wmempcpy" => {
            |c| needing(c, |c| c.size(2))
        }
        "readlinkat" | "mbsnrtowcs" | "wcsnrtombs" => |c| needing(c, |c| c.size(3)),
        "getgroups" => |c| needing(c, |c| Ok(c.int(0)?.max(0) as u64 * GROUP_SIZE)),
        "poll" | "ppoll" => |c| needing(c, |c| Ok(c.size(1)?.saturating_mul(POLL_RECORD))),
        "realpath" => |c| needing(c, |_| Ok(PATH_MAX)),
        "strcpy" | "stpcpy" => |c| needing(c, |c| Ok(length(c, 1, WHOLE)? + 1)),
        "strcat" => |c| needing(c, |c| joined(c, length, WHOLE)),
        "strncat" => |c| needing(c, |c| c.size(2).and_then(|limit| joined(c, length, limit))),
        "wcscpy" | "wcpcpy" => |c| needing(c, |c| Ok(wide_length(c, 1, WHOLE)? + 1)),
        "wcscat" => |c| needing(c, |c| joined(c, wide_length, WHOLE)),
        "wcsncat" => |c| needing(c, |c| c.size(2).and_then(|limit| joined(c, wide_length, limit))),
        "wctomb" => |c| needing(c, |c| Ok(Encoding::current(c).longest())),
        "wcrtomb" => |c| needing(c, encoded_length),
        "gets" => gets,
        _ => return None,
    };
    Some(plain.wrapped(body).calling_back())
}

/// Gives a function's result, or aborts if its buffer was too small.
///
/// The function has run first, so that an access past the object is reported as the UB that it is.
pub(super) fn unless_overflowing(c: &mut Call<'_>, overflows: bool, result: LibraryResult) -> LibraryResult {
    if !overflows || matches!(result, Err(Failure::Stop)) {
        return result;
    }
    let why = format!("`_FORTIFY_SOURCE` found the buffer of `{}` too small", c.name());
    abort(c, "*** buffer overflow detected ***: terminated\n", why)
}

fn abort(c: &mut Call<'_>, message: &str, why: String) -> LibraryResult {
    c.guest.end_promises();
    match write_descriptor(c, 2, message.as_bytes()) {
        Err(Failure::Stop) => Err(Failure::Stop),
        _ => signal::abort(c, why),
    }
}

/// Adds the checks that are not of sizes to a fortified `printf` or `open`. Any other function stays as it is.
pub(crate) fn with_checks(name: &str, declaration: Declaration) -> Declaration {
    let body: Implementation = match name {
        _ if name.ends_with("wprintf_chk") => |c| check_format(c, |c, index| wide_argument(c, index, WHOLE)),
        _ if name.ends_with("printf_chk") || name.ends_with("syslog_chk") => {
            |c| check_format(c, |c, index| Ok(c.string(index)?.into_iter().map(u32::from).collect()))
        }
        "__open_2" | "__open64_2" | "__openat_2" | "__openat64_2" => check_open,
        _ => return declaration,
    };
    declaration.wrapped(body).calling_back()
}

/// These forms have no mode, so their flags may not ask for a new file.
fn check_open(c: &mut Call<'_>) -> LibraryResult {
    const UNNAMED: i32 = 0o20000000;
    if c.int(c.parameter_count() - 1)? & (OpenFlags::CREATE | UNNAMED) == 0 {
        return c.run_wrapped();
    }
    let function = c.name().to_string();
    let function = function.trim_start_matches('_').trim_end_matches("_2");
    let message = format!("*** invalid {function} call: O_CREAT or O_TMPFILE without mode ***: terminated\n");
    abort(c, &message, format!("`_FORTIFY_SOURCE` found that `{function}` would make a file, but has no mode"))
}

/// Refuses `%n` in a format that may be written. The format is the last pointer among the parameters, and the
/// level of checking is the last `int`.
fn check_format(c: &mut Call<'_>, read: fn(&mut Call<'_>, usize) -> Result<Vec<u32>, Stop>) -> LibraryResult {
    let last = |wanted| c.signature().parameters.iter().rposition(|&ty| ty == wanted);
    if let (Some(level), Some(index)) = (last(Type::Int), last(Type::Ptr))
        && c.int(level)? > 0
        && let format = c.pointer(index)?
        && c.guest.is_writable(format)
        && stores_count(&read(c, index)?)
    {
        let why = format!("`_FORTIFY_SOURCE` found `%n` in a format of `{}` that may be written", c.name());
        return abort(c, "*** %n in writable segment detected ***\n", why);
    }
    c.run_wrapped()
}

/// Whether a format has the conversion `n`.
fn stores_count(format: &[u32]) -> bool {
    let mut characters = format.iter().map(|&unit| char::from_u32(unit).unwrap_or_default());
    while characters.any(|character| character == '%') {
        if characters.find(|&character| !"0123456789$*.-+ #'IhlLqjzZt".contains(character)) == Some('n') {
            return true;
        }
    }
    false
}

fn needing(c: &mut Call<'_>, need: fn(&mut Call<'_>) -> Result<u64, Stop>) -> LibraryResult {
    let overflows = need(c)? > c.size(c.parameter_count())?;
    let result = c.run_wrapped();
    unless_overflowing(c, overflows, result)
}

/// What it needs is known only once it has read its line.
fn gets(c: &mut Call<'_>) -> LibraryResult {
    let (room, reply) = (c.size(1)?, c.run_wrapped()?);
    let has_line = matches!(&reply, Reply::Return(Value::Scalar(line)) if !line.bits.is_zero());
    let overflows = has_line && length(c, 0, WHOLE)? >= room;
    unless_overflowing(c, overflows, Ok(reply))
}

/// The length of the string that is an argument, up to a limit.
type Measure = fn(&mut Call<'_>, usize, u64) -> Result<u64, Stop>;

fn length(c: &mut Call<'_>, index: usize, limit: u64) -> Result<u64, Stop> {
    let text = c.pointer(index)?;
    Ok(c.text_within(text, limit)?.len() as u64)
}

fn wide_length(c: &mut Call<'_>, index: usize, limit: u64) -> Result<u64, Stop> {
    Ok(wide_argument(c, index, limit)?.len() as u64)
}

fn joined(c: &mut Call<'_>, measure: Measure, limit: u64) -> Result<u64, Stop> {
    Ok(measure(c, 0, WHOLE)? + measure(c, 1, limit)? + 1)
}

fn encoded_length(c: &mut Call<'_>) -> Result<u64, Stop> {
    let (wide, mut bytes) = (c.int(1)?, Vec::new());
    Ok(Encoding::current(c).encode(wide as u32, &mut bytes).map_or(0, |()| bytes.len() as u64))
}
