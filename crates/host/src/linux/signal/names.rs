//! What signals are called.

use llvet_machine::Pointer;

use super::FIRST_REAL_TIME;
use crate::call::{Call, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::mail::LAST_SIGNAL;

const ABBREVIATIONS: &str = "HUP;INT;QUIT;ILL;TRAP;ABRT;BUS;FPE;KILL;USR1;SEGV;USR2;PIPE;ALRM;TERM;STKFLT;CHLD;CONT;\
    STOP;TSTP;TTIN;TTOU;URG;XCPU;XFSZ;VTALRM;PROF;WINCH;POLL;PWR;SYS";
const DESCRIPTIONS: &str = "Hangup;Interrupt;Quit;Illegal instruction;Trace/breakpoint trap;Aborted;Bus error;\
    Floating point exception;Killed;User defined signal 1;Segmentation fault;User defined signal 2;Broken pipe;\
    Alarm clock;Terminated;Stack fault;Child exited;Continued;Stopped (signal);Stopped;Stopped (tty input);\
    Stopped (tty output);Urgent I/O condition;CPU time limit exceeded;File size limit exceeded;\
    Virtual timer expired;Profiling timer expired;Window changed;I/O possible;Power failure;Bad system call";

pub(super) const FUNCTIONS: Table = &[
    on_linux64("strsignal", sig!(fn(Int) -> Ptr), |c| {
        let text = description(c.int(0)?);
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    on_linux64("sigabbrev_np", sig!(fn(Int) -> Ptr), |c| give_entry(c, ABBREVIATIONS)),
    on_linux64("sigdescr_np", sig!(fn(Int) -> Ptr), |c| give_entry(c, DESCRIPTIONS)),
    on_linux64("__libc_current_sigrtmin", sig!(fn() -> Int), |c| c.give(FIRST_REAL_TIME)),
    on_linux64("__libc_current_sigrtmax", sig!(fn() -> Int), |c| c.give(LAST_SIGNAL)),
];

fn entry(list: &'static str, signal: i32) -> Option<&'static str> {
    list.split(';').nth((signal as usize).wrapping_sub(1))
}

fn give_entry(c: &mut Call<'_>, list: &'static str) -> LibraryResult {
    let text = entry(list, c.int(0)?).map(|text| c.constant_text(text.as_bytes())).transpose()?;
    c.give(text.unwrap_or(Pointer::NULL))
}

pub(crate) fn description(signal: i32) -> String {
    match entry(DESCRIPTIONS, signal) {
        Some(text) => text.into(),
        None if (FIRST_REAL_TIME..=LAST_SIGNAL).contains(&signal) => {
            format!("Real-time signal {}", signal - FIRST_REAL_TIME)
        }
        None => format!("Unknown signal {signal}"),
    }
}
