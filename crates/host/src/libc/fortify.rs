//! What `_FORTIFY_SOURCE` adds: a function is told the size of its buffer, and aborts if it may need more.

use llvet_semantics::Stop;

use super::encoding::{Encoding, wide_argument};
use crate::call::{Call, Declaration, Failure, Implementation, LibraryResult};
use crate::linux::fs::io::write_descriptor;
use crate::linux::signal;

const WHOLE: u64 = u64::MAX;

/// The declaration of `__NAME_chk`, if that only adds the size as a last argument. Wide functions count characters.
pub(crate) fn form_of(name: &str, plain: Declaration) -> Option<Declaration> {
    const PATH_MAX: u64 = 4096;
    const POLL_RECORD: u64 = 8;
    let body: Implementation = match name {
        "explicit_bzero" | "getcwd" | "gethostname" => |c| needing(c, |c| c.size(1)),
        "memcpy" | "memmove" | "mempcpy" | "memset" | "stpncpy" | "strncpy" | "strlcat" | "strlcpy" | "wcsncpy"
        | "wmemcpy" | "wmemmove" | "wmemset" | "mbsrtowcs" | "mbstowcs" | "wcsrtombs" | "wcstombs" | "read"
        | "pread" | "pread64" | "readlink" => |c| needing(c, |c| c.size(2)),
        "readlinkat" => |c| needing(c, |c| c.size(3)),
        "poll" => |c| needing(c, |c| Ok(c.size(1)?.saturating_mul(POLL_RECORD))),
        "realpath" => |c| needing(c, |_| Ok(PATH_MAX)),
        "strcpy" | "stpcpy" => |c| needing(c, |c| Ok(length(c, 1, WHOLE)? + 1)),
        "strcat" => |c| needing(c, |c| joined(c, length, WHOLE)),
        "strncat" => |c| needing(c, |c| c.size(2).and_then(|limit| joined(c, length, limit))),
        "wcscpy" => |c| needing(c, |c| Ok(wide_length(c, 1, WHOLE)? + 1)),
        "wcscat" => |c| needing(c, |c| joined(c, wide_length, WHOLE)),
        "wcsncat" => |c| needing(c, |c| c.size(2).and_then(|limit| joined(c, wide_length, limit))),
        "wctomb" => |c| needing(c, |c| Ok(Encoding::current(c).longest())),
        "wcrtomb" => |c| needing(c, encoded_length),
        // What it needs is known only from its input. Its accesses are checked like any other.
        "gets" => return Some(plain),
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
    c.guest.end_promises();
    match write_descriptor(c, 2, b"*** buffer overflow detected ***: terminated\n") {
        Err(Failure::Stop) => Err(Failure::Stop),
        _ => signal::abort(c, format!("`_FORTIFY_SOURCE` found the buffer of `{}` too small", c.name())),
    }
}

fn needing(c: &mut Call<'_>, need: fn(&mut Call<'_>) -> Result<u64, Stop>) -> LibraryResult {
    let overflows = need(c)? > c.size(c.parameter_count())?;
    let result = c.run_wrapped();
    unless_overflowing(c, overflows, result)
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
