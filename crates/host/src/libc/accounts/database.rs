//! `<pwd.h>` and `<grp.h>`.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::files::Database::{self, Groups, Users};
use super::files::{Account, accounts};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::own_numbers;

/// What `getusershell` lists on a system without `/etc/shells`.
const SHELLS: [&str; 2] = ["/bin/sh", "/bin/csh"];

/// Where `getpwent`, `getgrent` and `getusershell` go on.
#[derive(Clone, Default)]
struct Cursors {
    accounts: [usize; 2],
    shell: usize,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("getpwuid", sig!(fn(Int) -> Ptr), |c| give_static(c, Users, "the result of `getpwuid`", by_number)),
    on_linux64("getgrgid", sig!(fn(Int) -> Ptr), |c| give_static(c, Groups, "the result of `getgrgid`", by_number)),
    on_linux64("getpwnam", sig!(fn(Ptr) -> Ptr), |c| give_static(c, Users, "the result of `getpwnam`", by_name)),
    on_linux64("getgrnam", sig!(fn(Ptr) -> Ptr), |c| give_static(c, Groups, "the result of `getgrnam`", by_name)),
    on_linux64("getpwent", sig!(fn() -> Ptr), |c| give_static(c, Users, "the result of `getpwent`", next)),
    on_linux64("getgrent", sig!(fn() -> Ptr), |c| give_static(c, Groups, "the result of `getgrent`", next)),
    on_linux64("getpwuid_r", sig!(fn(Int, Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| look_up(c, Users, by_number)),
    on_linux64("getgrgid_r", sig!(fn(Int, Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| look_up(c, Groups, by_number)),
    on_linux64("getpwnam_r", sig!(fn(Ptr, Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| look_up(c, Users, by_name)),
    on_linux64("getgrnam_r", sig!(fn(Ptr, Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| look_up(c, Groups, by_name)),
    on_linux64("getpwent_r", sig!(fn(Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| give_next(c, Users)),
    on_linux64("getgrent_r", sig!(fn(Ptr, Ptr, Size, Ptr) -> ErrorNumber), |c| give_next(c, Groups)),
    on_linux64("setpwent endpwent", sig!(fn()), |c| rewind(c, Users)),
    on_linux64("setgrent endgrent", sig!(fn()), |c| rewind(c, Groups)),
    on_linux64("getgrouplist", sig!(fn(Ptr, Int, Ptr, Ptr) -> Int), |c| {
        let (user, named, list, count) = (c.string(0)?, c.int(1)?, c.pointer(2)?, c.pointer(3)?);
        let joined = accounts(c, Groups).into_iter().filter(|it| it.number != named && it.members.contains(&user));
        let groups: Vec<_> = [named].into_iter().chain(joined.map(|group| group.number)).collect();
        let (room, length) = (c.load_int(count)?, groups.len() as i32);
        (0..room).zip(groups).try_for_each(|(index, group)| c.store_int(list.offset(4 * index as u64), group))?;
        c.store_int(count, length)?;
        c.give(if room >= length { length } else { -1 })
    }),
    on_linux64("getlogin", sig!(fn() -> Ptr), |c| {
        let name = own_name(c)?;
        let name = c.constant_text(&name)?;
        c.give(name)
    }),
    on_linux64("getlogin_r", sig!(fn(Ptr, Size) -> ErrorNumber), |c| {
        let (buffer, size, name) = (c.pointer(0)?, c.size(1)?, own_name(c)?);
        if size <= name.len() as u64 {
            return Err(Errno::RANGE.into());
        }
        c.write_text(buffer, &name)?;
        c.give(0)
    }),
    on_linux64("getusershell", sig!(fn() -> Ptr), |c| {
        let cursors = c.state.get_mut::<Cursors>();
        let Some(shell) = SHELLS.get(cursors.shell) else { return c.give(Pointer::NULL) };
        cursors.shell += 1;
        let shell = c.constant_text(shell.as_bytes())?;
        c.give(shell)
    }),
    on_linux64("setusershell endusershell", sig!(fn()), |c| {
        c.state.get_mut::<Cursors>().shell = 0;
        c.give(())
    }),
];

type Search = fn(&mut Call<'_>, Database) -> Result<Option<Account>, Stop>;

fn own_name(c: &Call<'_>) -> Result<Vec<u8>, Errno> {
    let own = accounts(c, Users).into_iter().find(|account| account.number == own_numbers(c).user);
    Ok(own.ok_or(Errno::NOENT)?.name)
}

fn by_number(c: &mut Call<'_>, database: Database) -> Result<Option<Account>, Stop> {
    let number = c.int(0)?;
    Ok(accounts(c, database).into_iter().find(|account| account.number == number))
}

fn by_name(c: &mut Call<'_>, database: Database) -> Result<Option<Account>, Stop> {
    let name = c.string(0)?;
    Ok(accounts(c, database).into_iter().find(|account| account.name == name))
}

fn cursor<'a>(c: &'a mut Call<'_>, database: Database) -> &'a mut usize {
    &mut c.state.get_mut::<Cursors>().accounts[database as usize]
}

fn next(c: &mut Call<'_>, database: Database) -> Result<Option<Account>, Stop> {
    let account = accounts(c, database).into_iter().nth(*cursor(c, database));
    *cursor(c, database) += usize::from(account.is_some());
    Ok(account)
}

fn rewind(c: &mut Call<'_>, database: Database) -> LibraryResult {
    *cursor(c, database) = 0;
    c.give(())
}

/// Each function has a record of its own, which its next call overwrites.
fn give_static(c: &mut Call<'_>, database: Database, name: &'static str, search: Search) -> LibraryResult {
    const RECORD: u64 = 48;
    const BUFFER: u64 = 16 << 10;
    let Some(account) = search(c, database)? else { return c.give(Pointer::NULL) };
    let record = c.variable(name, RECORD + BUFFER, |_, _| Ok(()))?;
    fill(c, database, &account, record, (record.offset(RECORD), BUFFER))?;
    c.give(record)
}

fn look_up(c: &mut Call<'_>, database: Database, search: Search) -> LibraryResult {
    let account = search(c, database)?;
    deliver(c, database, account, 1)?;
    c.give(0)
}

fn give_next(c: &mut Call<'_>, database: Database) -> LibraryResult {
    let account = accounts(c, database).into_iter().nth(*cursor(c, database));
    deliver(c, database, account, 0)?;
    next(c, database)?.ok_or(Errno::NOENT)?;
    c.give(0)
}

/// Fills the record, the buffer and the result of a reentrant function, which are the arguments from `first` on.
fn deliver(c: &mut Call<'_>, database: Database, account: Option<Account>, first: usize) -> Result<(), Failure> {
    let (record, buffer) = (c.pointer(first)?, (c.pointer(first + 1)?, c.size(first + 2)?));
    let result = c.pointer(first + 3)?;
    c.store_pointer(result, Pointer::NULL)?;
    if let Some(account) = account {
        fill(c, database, &account, record, buffer)?;
        c.store_pointer(result, record)?;
    }
    Ok(())
}

/// Writes a `struct passwd` or a `struct group`, and puts what that points to in the buffer.
fn fill(
    c: &mut Call<'_>,
    database: Database,
    account: &Account,
    record: Pointer,
    (buffer, size): (Pointer, u64),
) -> Result<(), Failure> {
    // In both records, the numbers lie between the second text and the third.
    const TEXT_OFFSETS: [u64; 5] = [0, 8, 24, 32, 40];
    let own_texts = [&account.name, &account.password].into_iter().chain(&account.details);
    let texts: Vec<_> = own_texts.chain(&account.members).collect();
    let text_size: u64 = texts.iter().map(|text| text.len() as u64 + 1).sum();
    let padding = buffer.address.wrapping_add(text_size).wrapping_neg() % 8;
    let list_size = if database == Groups { padding + 8 * (account.members.len() as u64 + 1) } else { 0 };
    if text_size + list_size > size {
        return Err(Errno::RANGE.into());
    }
    let list = buffer.offset(text_size + padding);
    let fields = TEXT_OFFSETS[..2 + account.details.len()].iter().map(|&offset| record.offset(offset));
    let mut free = buffer;
    for (slot, text) in fields.chain((0..).map(|index| list.offset(8 * index))).zip(texts) {
        c.write_text(free, text)?;
        c.store_pointer(slot, free)?;
        free = free.offset(text.len() as u64 + 1);
    }
    c.store_int(record.offset(16), account.number)?;
    match database {
        Users => c.store_int(record.offset(20), account.group)?,
        Groups => {
            c.store_pointer(list.offset(8 * account.members.len() as u64), Pointer::NULL)?;
            c.store_pointer(record.offset(24), list)?;
        }
    }
    Ok(())
}
