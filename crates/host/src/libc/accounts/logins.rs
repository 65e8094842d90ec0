//! Reads the files of `<utmp.h>` and `<utmpx.h>`, whose records are the same.

use llvet_machine::Pointer;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_x86_64, sig};
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::io::{close_descriptor, read_descriptor};
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::Name;

const RECORD_SIZE: u64 = 384;
const LINE: (u64, u64) = (8, 32);
const ID: (u64, u64) = (40, 4);

/// The file of logins.
#[derive(Clone, Default)]
struct Logins {
    /// `None` stands for the system's.
    name: Option<Vec<u8>>,
    descriptor: Option<i32>,
}

pub(crate) const FUNCTIONS: Table = &[
    on_x86_64("utmpname utmpxname", sig!(fn(Ptr) -> Int), |c| {
        close(c)?;
        c.state.get_mut::<Logins>().name = Some(c.string(0)?);
        c.give(0)
    }),
    on_x86_64("setutent setutxent", sig!(fn()), |c| {
        close(c)?;
        descriptor(c)?;
        c.give(())
    }),
    on_x86_64("endutent endutxent", sig!(fn()), |c| {
        close(c)?;
        c.give(())
    }),
    on_x86_64("getutent getutxent", sig!(fn() -> Ptr), |c| match next_record(c)? {
        Some(record) => give_record(c, &record),
        None => c.give(Pointer::NULL),
    }),
    on_x86_64("getutline getutxline", sig!(fn(Ptr) -> Ptr), |c| {
        const LOGIN_OR_USER: [i16; 2] = [6, 7];
        let line = wanted_text(c, LINE)?;
        search(c, |record| LOGIN_OR_USER.contains(&kind(record)) && text(record, LINE) == line)
    }),
    on_x86_64("getutid getutxid", sig!(fn(Ptr) -> Ptr), |c| {
        let wanted = c.pointer(0)?;
        match kind(c.guest.inspect(wanted, 2)?) {
            // A change of the run level or of the clock.
            event @ 1..=4 => search(c, |record| kind(record) == event),
            // A process is known by its id, or else by its line.
            5..=8 => {
                let (id, line) = (wanted_text(c, ID)?, wanted_text(c, LINE)?);
                let is_same = |record: &[u8]| match text(record, ID) {
                    own if own.is_empty() || id.is_empty() => text(record, LINE) == line,
                    own => own == id,
                };
                search(c, |record| matches!(kind(record), 5..=8) && is_same(record))
            }
            _ => Err(Errno::INVAL.into()),
        }
    }),
];

fn kind(record: &[u8]) -> i16 {
    i16::from_le_bytes([record[0], record[1]])
}

fn text(record: &[u8], (offset, size): (u64, u64)) -> &[u8] {
    record[offset as usize..][..size as usize].split(|&byte| byte == 0).next().unwrap_or_default()
}

/// A field of the record that argument 0 points to.
fn wanted_text(c: &mut Call<'_>, (offset, size): (u64, u64)) -> Result<Vec<u8>, Failure> {
    let record = c.pointer(0)?;
    Ok(c.text_within(record.offset(offset), size)?.to_vec())
}

fn close(c: &mut Call<'_>) -> Result<(), Failure> {
    if let Some(number) = c.state.get_mut::<Logins>().descriptor.take() {
        close_descriptor(c, number)?;
    }
    Ok(())
}

/// Opens the file, unless it is open.
fn descriptor(c: &mut Call<'_>) -> Result<i32, Failure> {
    let Logins { name, descriptor } = c.state.get::<Logins>().clone();
    if let Some(number) = descriptor {
        return Ok(number);
    }
    let name = Name::relative(name.unwrap_or(b"/var/run/utmp".to_vec()));
    let number = open_path(c, &name, OpenFlags(OpenFlags::READ | OpenFlags::CLOSE_ON_EXEC), 0)?;
    c.state.get_mut::<Logins>().descriptor = Some(number);
    Ok(number)
}

fn next_record(c: &mut Call<'_>) -> Result<Option<Vec<u8>>, Failure> {
    c.guest.outside_effect()?;
    let number = descriptor(c)?;
    let record = read_descriptor(c, number, RECORD_SIZE)?;
    Ok((record.len() as u64 == RECORD_SIZE).then_some(record))
}

fn search(c: &mut Call<'_>, is_wanted: impl Fn(&[u8]) -> bool) -> LibraryResult {
    /// A device may have no end.
    const MOST_RECORDS: usize = 1 << 20;
    for _ in 0..MOST_RECORDS {
        let record = next_record(c)?.ok_or(Errno::SRCH)?;
        if is_wanted(&record) {
            return give_record(c, &record);
        }
    }
    Err(c.unsupported(format_args!("in a file of more than {MOST_RECORDS} records")).into())
}

fn give_record(c: &mut Call<'_>, record: &[u8]) -> LibraryResult {
    let result = c.variable("the record of a login", RECORD_SIZE, |_, _| Ok(()))?;
    c.guest.write(result, record)?;
    c.give(result)
}
