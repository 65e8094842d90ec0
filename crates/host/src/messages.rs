//! The texts of error numbers, and the functions that print them.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Failure, Outcome};
use crate::errno::Errno;
use crate::process;
use crate::stdio::{Arguments, StreamId, format};
use crate::table::Table;

pub(crate) const FUNCTIONS: Table = &[
    ("strerror strerror_l", |c| {
        let text = message(Errno(c.int(0)?));
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    ("strerror_r __xpg_strerror_r", strerror_r),
    ("perror", |c| {
        let (prefix, errno) = (c.pointer(0)?, c.errno()?);
        let prefix = optional_text(c, prefix)?;
        let separator: &[u8] = if prefix.is_empty() { b"" } else { b": " };
        c.write_stream(StreamId::STDERR, &[&prefix, separator, message(errno).as_bytes(), b"\n"].concat())?;
        c.give(())
    }),
    ("warn vwarn warnx vwarnx", |c| {
        warn(c, 0)?;
        c.give(())
    }),
    ("err verr errx verrx", |c| {
        let status = c.int(0)?;
        warn(c, 1)?;
        process::exit(c, status)
    }),
    ("error", error),
    ("__assert_fail", |c| {
        let (condition, file, line, function) = (c.string(0)?, c.string(1)?, c.int(2)?, c.pointer(3)?);
        let function = optional_text(c, function)?;
        let [program, file, function, condition] = [c.system.process.short_name(), &file, &function, &condition]
            .map(|text| String::from_utf8_lossy(text).into_owned());
        let text = format!("{program}: {file}:{line}: {function}: Assertion `{condition}' failed.\n");
        c.write_stream(StreamId::STDERR, text.as_bytes())?;
        crate::signal::abort(c, format!("the assertion `{condition}` failed"))
    }),
    ("__stack_chk_fail __chk_fail", |c| crate::signal::abort(c, format!("the program called `{}`", c.name))),
];

/// What `strerror` gives.
pub(crate) fn message(errno: Errno) -> String {
    known_message(errno).map_or_else(|| format!("Unknown error {}", errno.0), str::to_owned)
}

fn known_message(errno: Errno) -> Option<&'static str> {
    MESSAGES.get(errno.0 as usize).copied().filter(|text| !text.is_empty())
}

fn optional_text(c: &mut Call<'_>, text: Pointer) -> Result<Vec<u8>, Stop> {
    Ok(if text.is_null() { Vec::new() } else { c.text(text)?.to_vec() })
}

/// GNU's version returns the text, and POSIX's a status.
fn strerror_r(c: &mut Call<'_>) -> Outcome {
    let (errno, buffer, size) = (Errno(c.int(0)?), c.pointer(1)?, c.size(2)?);
    let is_gnu = c.result == llvet_machine::Kind::Pointer;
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

/// The family of `<err.h>`: a leading `v` takes a `va_list`, and a trailing `x` leaves out `errno`.
fn warn(c: &mut Call<'_>, format_index: usize) -> Result<(), Failure> {
    let errno = c.errno()?;
    let mut parts = vec![c.system.process.short_name().to_vec()];
    if !c.pointer(format_index)?.is_null() {
        let arguments = Arguments::after(c, format_index)?;
        parts.push(format(c, format_index, arguments)?);
    }
    if !c.name.ends_with('x') {
        parts.push(message(errno).into_bytes());
    }
    complain(c, &parts)
}

fn error(c: &mut Call<'_>) -> Outcome {
    let (status, errno) = (c.int(0)?, c.int(1)?);
    let mut parts = vec![c.system.process.name().to_vec(), format(c, 2, Arguments::Direct(3))?];
    if errno != 0 {
        parts.push(message(Errno(errno)).into_bytes());
    }
    c.flush_stream(StreamId::STDOUT)?;
    complain(c, &parts)?;
    if status == 0 { c.give(()) } else { process::exit(c, status) }
}

fn complain(c: &mut Call<'_>, parts: &[Vec<u8>]) -> Result<(), Failure> {
    c.write_stream(StreamId::STDERR, &[parts.join(&b": "[..]), vec![b'\n']].concat())
}

/// Indexed by error number; the unassigned numbers are empty.
const MESSAGES: [&str; 134] = [
    "Success",
    "Operation not permitted",
    "No such file or directory",
    "No such process",
    "Interrupted system call",
    "Input/output error",
    "No such device or address",
    "Argument list too long",
    "Exec format error",
    "Bad file descriptor",
    "No child processes",
    "Resource temporarily unavailable",
    "Cannot allocate memory",
    "Permission denied",
    "Bad address",
    "Block device required",
    "Device or resource busy",
    "File exists",
    "Invalid cross-device link",
    "No such device",
    "Not a directory",
    "Is a directory",
    "Invalid argument",
    "Too many open files in system",
    "Too many open files",
    "Inappropriate ioctl for device",
    "Text file busy",
    "File too large",
    "No space left on device",
    "Illegal seek",
    "Read-only file system",
    "Too many links",
    "Broken pipe",
    "Numerical argument out of domain",
    "Numerical result out of range",
    "Resource deadlock avoided",
    "File name too long",
    "No locks available",
    "Function not implemented",
    "Directory not empty",
    "Too many levels of symbolic links",
    "",
    "No message of desired type",
    "Identifier removed",
    "Channel number out of range",
    "Level 2 not synchronized",
    "Level 3 halted",
    "Level 3 reset",
    "Link number out of range",
    "Protocol driver not attached",
    "No CSI structure available",
    "Level 2 halted",
    "Invalid exchange",
    "Invalid request descriptor",
    "Exchange full",
    "No anode",
    "Invalid request code",
    "Invalid slot",
    "",
    "Bad font file format",
    "Device not a stream",
    "No data available",
    "Timer expired",
    "Out of streams resources",
    "Machine is not on the network",
    "Package not installed",
    "Object is remote",
    "Link has been severed",
    "Advertise error",
    "Srmount error",
    "Communication error on send",
    "Protocol error",
    "Multihop attempted",
    "RFS specific error",
    "Bad message",
    "Value too large for defined data type",
    "Name not unique on network",
    "File descriptor in bad state",
    "Remote address changed",
    "Can not access a needed shared library",
    "Accessing a corrupted shared library",
    ".lib section in a.out corrupted",
    "Attempting to link in too many shared libraries",
    "Cannot exec a shared library directly",
    "Invalid or incomplete multibyte or wide character",
    "Interrupted system call should be restarted",
    "Streams pipe error",
    "Too many users",
    "Socket operation on non-socket",
    "Destination address required",
    "Message too long",
    "Protocol wrong type for socket",
    "Protocol not available",
    "Protocol not supported",
    "Socket type not supported",
    "Operation not supported",
    "Protocol family not supported",
    "Address family not supported by protocol",
    "Address already in use",
    "Cannot assign requested address",
    "Network is down",
    "Network is unreachable",
    "Network dropped connection on reset",
    "Software caused connection abort",
    "Connection reset by peer",
    "No buffer space available",
    "Transport endpoint is already connected",
    "Transport endpoint is not connected",
    "Cannot send after transport endpoint shutdown",
    "Too many references: cannot splice",
    "Connection timed out",
    "Connection refused",
    "Host is down",
    "No route to host",
    "Operation already in progress",
    "Operation now in progress",
    "Stale file handle",
    "Structure needs cleaning",
    "Not a XENIX named type file",
    "No XENIX semaphores available",
    "Is a named type file",
    "Remote I/O error",
    "Disk quota exceeded",
    "No medium found",
    "Wrong medium type",
    "Operation canceled",
    "Required key not available",
    "Key has expired",
    "Key has been revoked",
    "Key was rejected by service",
    "Owner died",
    "State not recoverable",
    "Operation not possible due to RF-kill",
    "Memory page has hardware error",
];
