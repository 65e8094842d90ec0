//! `<pwd.h>` and `<grp.h>`. Each user has a group of the same name and number, which lists no members.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use self::Database::{Groups, Users};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::process::USER;

struct Account {
    name: &'static str,
    number: i32,
    home: &'static str,
}

const OWN: Account = Account { name: "user", number: USER as i32, home: "/home/user" };
const ACCOUNTS: [Account; 2] = [Account { name: "root", number: 0, home: "/root" }, OWN];

/// What `getusershell` lists on a system without `/etc/shells`.
const SHELLS: [&str; 2] = ["/bin/sh", "/bin/csh"];

#[derive(Clone, Copy)]
enum Database {
    Users,
    Groups,
}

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
    // Since no group lists members, a user is in just the group that the call names.
    on_linux64("getgrouplist", sig!(fn(Ptr, Int, Ptr, Ptr) -> Int), |c| {
        let (_, group, list, count) = (c.string(0)?, c.int(1)?, c.pointer(2)?, c.pointer(3)?);
        let has_room = c.load_int(count)? > 0;
        if has_room {
            c.store_int(list, group)?;
        }
        c.store_int(count, 1)?;
        c.give(if has_room { 1 } else { -1 })
    }),
    on_linux64("getlogin", sig!(fn() -> Ptr), |c| {
        let name = c.constant_text(OWN.name.as_bytes())?;
        c.give(name)
    }),
    on_linux64("getlogin_r", sig!(fn(Ptr, Size) -> ErrorNumber), |c| {
        let (buffer, size) = (c.pointer(0)?, c.size(1)?);
        if size <= OWN.name.len() as u64 {
            return Err(Errno::RANGE.into());
        }
        c.write_text(buffer, OWN.name.as_bytes())?;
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

type Search = fn(&mut Call<'_>, Database) -> Result<Option<&'static Account>, Stop>;

fn by_number(c: &mut Call<'_>, _: Database) -> Result<Option<&'static Account>, Stop> {
    let number = c.int(0)?;
    Ok(ACCOUNTS.iter().find(|account| account.number == number))
}

fn by_name(c: &mut Call<'_>, _: Database) -> Result<Option<&'static Account>, Stop> {
    let name = c.string(0)?;
    Ok(ACCOUNTS.iter().find(|account| account.name.as_bytes() == name))
}

fn cursor<'a>(c: &'a mut Call<'_>, database: Database) -> &'a mut usize {
    &mut c.state.get_mut::<Cursors>().accounts[database as usize]
}

fn next(c: &mut Call<'_>, database: Database) -> Result<Option<&'static Account>, Stop> {
    let account = ACCOUNTS.get(*cursor(c, database));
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
    const BUFFER: u64 = 80;
    let Some(account) = search(c, database)? else { return c.give(Pointer::NULL) };
    let record = c.variable(name, RECORD + BUFFER, |_, _| Ok(()))?;
    fill(c, database, account, record, (record.offset(RECORD), BUFFER))?;
    c.give(record)
}

fn look_up(c: &mut Call<'_>, database: Database, search: Search) -> LibraryResult {
    let account = search(c, database)?;
    deliver(c, database, account, 1)?;
    c.give(0)
}

fn give_next(c: &mut Call<'_>, database: Database) -> LibraryResult {
    let account = ACCOUNTS.get(*cursor(c, database));
    deliver(c, database, account, 0)?;
    next(c, database)?.ok_or(Errno::NOENT)?;
    c.give(0)
}

/// Fills the record, the buffer and the result of a reentrant function, which are the arguments from `first` on.
fn deliver(c: &mut Call<'_>, database: Database, account: Option<&Account>, first: usize) -> Result<(), Failure> {
    let (record, buffer) = (c.pointer(first)?, (c.pointer(first + 1)?, c.size(first + 2)?));
    let result = c.pointer(first + 3)?;
    c.store_pointer(result, Pointer::NULL)?;
    if let Some(account) = account {
        fill(c, database, account, record, buffer)?;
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
    let &Account { name, number, home } = account;
    let texts: &[(u64, &str)] = match database {
        Users => &[(0, name), (8, "x"), (24, name), (32, home), (40, SHELLS[0])],
        Groups => &[(0, name), (8, "x")],
    };
    let text_size: u64 = texts.iter().map(|(_, text)| text.len() as u64 + 1).sum();
    let padding = buffer.address.wrapping_add(text_size).wrapping_neg() % 8;
    let list_size = if matches!(database, Groups) { padding + 8 } else { 0 };
    if text_size + list_size > size {
        return Err(Errno::RANGE.into());
    }
    let mut free = buffer;
    for &(offset, text) in texts {
        c.write_text(free, text.as_bytes())?;
        c.store_pointer(record.offset(offset), free)?;
        free = free.offset(text.len() as u64 + 1);
    }
    c.store_int(record.offset(16), number)?;
    match database {
        Users => c.store_int(record.offset(20), number)?,
        Groups => {
            let members = free.offset(padding);
            c.store_pointer(members, Pointer::NULL)?;
            c.store_pointer(record.offset(24), members)?;
        }
    }
    Ok(())
}
