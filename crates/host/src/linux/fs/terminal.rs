//! The settings of a terminal.
//!
//! Only the standard output can be one. It has 24 rows of 80 columns and the settings of a new pseudo-terminal. The
//! real terminal is never changed, so the program may change only what concerns input, of which it gets none.

use std::ops::RangeInclusive;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::descriptor::Descriptors;
use super::io::descriptor_argument;
use crate::call::{Call, Errno, Failure, LibraryResult, Part, Table, on_linux64, portable, sig};

/// The requests of `ioctl` from `TCGETS` to `TIOCSWINSZ`.
pub(super) const REQUESTS: RangeInclusive<u32> = 0x5401..=0x5414;

// The offsets in `struct termios`. The kernel's ends after 19 control characters, and the library's goes on.
const INPUT_FLAGS: u64 = 0;
const OUTPUT_FLAGS: u64 = 4;
const CONTROL_FLAGS: u64 = 8;
const LOCAL_FLAGS: u64 = 12;
const CHARACTERS: u64 = 17;
const KERNEL_SIZE: usize = 36;
const INPUT_SPEED: u64 = 52;
const OUTPUT_SPEED: u64 = 56;
const LIBRARY_SIZE: u64 = 60;

/// The bits of the control flags that hold the speed.
const SPEED: i32 = 0o10017;
/// How glibc notes, in the input flags, that the speed of input is zero.
const NO_INPUT_SPEED: i32 = i32::MIN;

pub(crate) const FUNCTIONS: Table = &[
    portable("isatty", sig!(fn(Int) -> Int), |c| match terminal_argument(c) {
        Err(Failure::Errno(errno)) => c.set_errno(errno).map_err(Failure::from).and_then(|()| c.give(0)),
        checked => checked.and_then(|()| c.give(1)),
    }),
    on_linux64("tcgetattr", sig!(fn(Int, Ptr) -> Int), |c| {
        let record = terminal_argument(c).and_then(|()| Ok(c.pointer(1)?))?;
        c.zero(record, LIBRARY_SIZE)?;
        store_settings(c, record)?;
        let speed = c.load_int(record.offset(CONTROL_FLAGS))? & SPEED;
        c.store_int(record.offset(INPUT_SPEED), speed)?;
        c.store_int(record.offset(OUTPUT_SPEED), speed)?;
        c.give(0)
    }),
    on_linux64("tcsetattr", sig!(fn(Int, Int, Ptr) -> Int), |c| {
        if !(0..=2).contains(&c.int(1)?) {
            return Err(Errno::INVAL.into());
        }
        terminal_argument(c)?;
        change_settings(c)
    }),
    // No output is ever held back, and there is no input to discard.
    on_linux64("tcdrain", sig!(fn(Int) -> Int), |c| terminal_argument(c).and_then(|()| c.give(0))),
    on_linux64("tcflush", sig!(fn(Int, Int) -> Int), |c| {
        terminal_argument(c)?;
        if (0..=2).contains(&c.int(1)?) { c.give(0) } else { Err(Errno::INVAL.into()) }
    }),
    on_linux64("tcgetpgrp tcgetsid", sig!(fn(Int) -> Int), refuse_on_terminal),
    on_linux64("tcsetpgrp tcflow tcsendbreak", sig!(fn(Int, Int) -> Int), refuse_on_terminal),
    on_linux64("ttyname", sig!(fn(Int) -> Ptr), refuse_on_terminal),
    on_linux64("ttyname_r", sig!(fn(Int, Ptr, Size) -> ErrorNumber), refuse_on_terminal),
    on_linux64("cfgetospeed", sig!(fn(Ptr) -> Int), give_speed),
    on_linux64("cfgetispeed", sig!(fn(Ptr) -> Int), |c| {
        let record = c.pointer(0)?;
        if c.load_int(record.offset(INPUT_FLAGS))? & NO_INPUT_SPEED == 0 { give_speed(c) } else { c.give(0) }
    }),
    on_linux64("cfsetospeed", sig!(fn(Ptr, Int) -> Int), |c| set_speed(c, OUTPUT_SPEED)),
    on_linux64("cfsetispeed", sig!(fn(Ptr, Int) -> Int), |c| set_speed(c, INPUT_SPEED)),
    on_linux64("cfsetspeed", sig!(fn(Ptr, Int) -> Int), |c| {
        if c.int(1)? & !SPEED != 0 {
            return Err(c.unsupported(format_args!("of a speed that is none of the `B` constants")).into());
        }
        set_speed(c, INPUT_SPEED).and_then(|_| set_speed(c, OUTPUT_SPEED))
    }),
    on_linux64("cfmakeraw", sig!(fn(Ptr)), |c| {
        /// `VTIME`, which `VMIN` follows.
        const TIMEOUT: u64 = 5;
        let record = c.pointer(0)?;
        // No translation, flow control, echo, editing, signals or parity; eight bits a character.
        for (field, cleared, set) in
            [(INPUT_FLAGS, 0o2753, 0), (OUTPUT_FLAGS, 1, 0), (LOCAL_FLAGS, 0o100113, 0), (CONTROL_FLAGS, 0o460, 0o60)]
        {
            change_flags(c, record.offset(field), cleared, set)?;
        }
        c.guest.write(record.offset(CHARACTERS + TIMEOUT), &[0, 1])?;
        c.give(())
    }),
];

/// The kernel's `struct termios` of the terminal, which all processes share.
struct Settings([u8; KERNEL_SIZE]);

impl Part for Settings {
    fn copy_for_child(&self) -> Option<Self> {
        None
    }
}

impl Default for Settings {
    fn default() -> Self {
        const FLAGS: [u32; 4] = [0o2400, 0o5, 0o277, 0o105073];
        const KEYS: [u8; 16] = [3, 28, 127, 21, 4, 0, 1, 0, 17, 19, 26, 0, 18, 15, 23, 22];
        let mut bytes = [0; KERNEL_SIZE];
        bytes[..16].copy_from_slice(FLAGS.map(u32::to_le_bytes).as_flattened());
        bytes[CHARACTERS as usize..][..KEYS.len()].copy_from_slice(&KEYS);
        Self(bytes)
    }
}

fn require_terminal(c: &Call<'_>, number: i32) -> Result<(), Errno> {
    if c.state.get::<Descriptors>().get(number)?.is_terminal() { Ok(()) } else { Err(Errno::NOTTY) }
}

fn terminal_argument(c: &mut Call<'_>) -> Result<(), Failure> {
    let number = descriptor_argument(c, 0)?;
    Ok(require_terminal(c, number)?)
}

fn refuse_on_terminal(c: &mut Call<'_>) -> LibraryResult {
    terminal_argument(c)?;
    Err(c.unsupported(format_args!("of a terminal")).into())
}

fn store_settings(c: &mut Call<'_>, record: Pointer) -> Result<(), Stop> {
    c.guest.write(record, &c.state.get::<Settings>().0)
}

/// Takes the settings that argument 2 points to.
fn change_settings(c: &mut Call<'_>) -> LibraryResult {
    let record = c.pointer(2)?;
    let mut new = Settings::default();
    new.0.copy_from_slice(c.guest.inspect(record, KERNEL_SIZE as u64)?);
    let about_output = OUTPUT_FLAGS as usize..LOCAL_FLAGS as usize;
    if new.0[about_output.clone()] != c.state.get::<Settings>().0[about_output] {
        return Err(c.unsupported(format_args!("that changes how the terminal shows output")).into());
    }
    c.state.set(new);
    c.give(0)
}

pub(super) fn ioctl(c: &mut Call<'_>, number: i32, request: u32) -> LibraryResult {
    const GET_SETTINGS: u32 = 0x5401;
    const WINDOW_SIZE: u32 = 0x5413;
    /// `TIOCOUTQ`, which sockets answer too.
    const UNSENT: u32 = 0x5411;
    if request != UNSENT {
        require_terminal(c, number)?;
    }
    match request {
        GET_SETTINGS => c.pointer(2).and_then(|record| store_settings(c, record))?,
        0x5402..=0x5404 => return change_settings(c),
        WINDOW_SIZE => c.pointer(2).and_then(|size| c.write_record(size, 8, &[(0, 2, 24), (2, 2, 80)]))?,
        _ => return Err(c.unsupported(format_args!("with request {request:#x}")).into()),
    }
    c.give(0)
}

fn change_flags(c: &mut Call<'_>, field: Pointer, cleared: i32, set: i32) -> Result<(), Stop> {
    let flags = c.load_int(field)?;
    c.store_int(field, flags & !cleared | set)
}

fn give_speed(c: &mut Call<'_>) -> LibraryResult {
    let record = c.pointer(0)?;
    let flags = c.load_int(record.offset(CONTROL_FLAGS))?;
    c.give(flags & SPEED)
}

fn set_speed(c: &mut Call<'_>, field: u64) -> LibraryResult {
    let (record, speed) = (c.pointer(0)?, c.int(1)?);
    if speed & !SPEED != 0 {
        return Err(Errno::INVAL.into());
    }
    c.store_int(record.offset(field), speed)?;
    if field == INPUT_SPEED {
        change_flags(c, record.offset(INPUT_FLAGS), NO_INPUT_SPEED, if speed == 0 { NO_INPUT_SPEED } else { 0 })?;
    }
    if field == OUTPUT_SPEED || speed != 0 {
        change_flags(c, record.offset(CONTROL_FLAGS), SPEED, speed)?;
    }
    c.give(0)
}
