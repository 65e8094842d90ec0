//! What `/etc/passwd` and `/etc/group` say: the host's on the real system, and otherwise two accounts.

use crate::call::Call;
use crate::linux::reality::is_real;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Database {
    Users,
    Groups,
}

/// A user or a group.
pub(super) struct Account {
    pub name: Vec<u8>,
    pub password: Vec<u8>,
    pub number: i32,
    /// A user's first group, or a group's own number.
    pub group: i32,
    /// A user's full name, home and shell.
    pub details: Vec<Vec<u8>>,
    /// The users that a group lists.
    pub members: Vec<Vec<u8>>,
}

pub(super) fn accounts(c: &Call<'_>, database: Database) -> Vec<Account> {
    let (path, usual) = match database {
        Database::Users => ("/etc/passwd", "root:x:0:0:root:/root:/bin/sh\nuser:x:1000:1000:user:/home/user:/bin/sh"),
        Database::Groups => ("/etc/group", "root:x:0:\nuser:x:1000:"),
    };
    let text = if is_real(c) { std::fs::read(path).unwrap_or_default() } else { usual.into() };
    text.split(|&byte| byte == b'\n')
        .filter(|line| !line.starts_with(b"#"))
        .filter_map(|line| parse(line, database))
        .collect()
}

fn parse(line: &[u8], database: Database) -> Option<Account> {
    let to_number = |text: &[u8]| Some(str::from_utf8(text).ok()?.parse::<u32>().ok()? as i32);
    let fields: Vec<_> = line.split(|&byte| byte == b':').collect();
    let [name, password, number, rest @ ..] = &fields[..] else { return None };
    let (group, details, members) = match (database, rest) {
        (Database::Users, [group, details @ ..]) if details.len() == 3 => (group, details, &[][..]),
        (Database::Groups, [members]) => (number, &[][..], *members),
        _ => return None,
    };
    Some(Account {
        name: name.to_vec(),
        password: password.to_vec(),
        number: to_number(number)?,
        group: to_number(group)?,
        details: details.iter().map(|text| text.to_vec()).collect(),
        members: members.split(|&byte| byte == b',').filter(|name| !name.is_empty()).map(<[u8]>::to_vec).collect(),
    })
}
