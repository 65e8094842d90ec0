//! `<syslog.h>`, on a system where nothing listens to the log. So only `LOG_PERROR` shows a message.

use llvet_machine::Pointer;

use super::messages::short_program_name;
use super::stdio::printf::format;
use super::stdio::specification::Arguments;
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::fs::io::write_descriptor;
use crate::linux::process::process_id;

const SHOWS_PROCESS: i32 = 0x01;
const ECHOES: i32 = 0x20;

#[derive(Clone)]
struct Log {
    /// The program's own string, which it must keep until `closelog`.
    tag: Pointer,
    options: i32,
    /// A bit for each priority that is logged.
    mask: i32,
}

impl Default for Log {
    fn default() -> Self {
        Self { tag: Pointer::NULL, options: 0, mask: 0xff }
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("openlog", sig!(fn(Ptr, Int, Int)), |c| {
        let (tag, options) = (c.pointer(0)?, c.int(1)?);
        let log = c.state.get_mut::<Log>();
        (log.tag, log.options) = (if tag.is_null() { log.tag } else { tag }, options);
        c.give(())
    }),
    on_linux64("closelog", sig!(fn()), |c| {
        c.state.get_mut::<Log>().tag = Pointer::NULL;
        c.give(())
    }),
    on_linux64("setlogmask", sig!(fn(Int) -> Int), |c| {
        let (new, old) = (c.int(0)?, c.state.get::<Log>().mask);
        c.state.get_mut::<Log>().mask = if new == 0 { old } else { new };
        c.give(old)
    }),
    on_linux64("syslog", sig!(fn(Int, Ptr, ...)), |c| log(c, 1)),
    on_linux64("vsyslog", sig!(fn(Int, Ptr, VaList)), |c| log(c, 1)),
    on_linux64("__syslog_chk", sig!(fn(Int, Int, Ptr, ...)), |c| log(c, 2)),
    on_linux64("__vsyslog_chk", sig!(fn(Int, Int, Ptr, VaList)), |c| log(c, 2)),
];

fn log(c: &mut Call<'_>, format_index: usize) -> LibraryResult {
    const FACILITY_AND_PRIORITY: i32 = 0x3ff;
    if c.int(0)? & !FACILITY_AND_PRIORITY != 0 {
        return Err(c.unsupported(format_args!("with an unknown facility")).into());
    }
    let (priority, Log { tag, options, mask }) = (c.int(0)? & 7, c.state.get::<Log>().clone());
    if mask >> priority & 1 == 0 {
        return c.give(());
    }
    c.guest.outside_effect()?;
    let mut line = if tag.is_null() { short_program_name(c)? } else { c.text(tag)?.to_vec() };
    if options & SHOWS_PROCESS != 0 {
        line.extend(format!("[{}]", process_id(c)).bytes());
    }
    let arguments = Arguments::after(c, format_index)?;
    line.extend([b": ".to_vec(), format(c, format_index, arguments)?].concat());
    if !line.ends_with(b"\n") {
        line.push(b'\n');
    }
    match if options & ECHOES == 0 { Ok(()) } else { write_descriptor(c, 2, &line) } {
        Ok(()) | Err(Failure::Errno(_)) => c.give(()),
        Err(failure) => Err(failure),
    }
}
