//! `getenv` and its kin, which work on the program's own `environ`.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_posix, portable, sig};

pub(crate) const FUNCTIONS: Table = &[
    portable("getenv secure_getenv", sig!(fn(Ptr) -> Ptr), |c| {
        let name = c.string(0)?;
        let value = find(c, &name)?;
        c.give(value.unwrap_or(Pointer::NULL))
    }),
    on_posix("setenv", sig!(fn(Ptr, Ptr, Int) -> Int), |c| {
        let (name, value, overwrites) = (valid_name(c)?, c.string(1)?, c.int(2)? != 0);
        if !overwrites && find(c, &name)?.is_some() {
            return c.give(0);
        }
        let entry = c.define_text("an entry from `setenv`", &[name.as_slice(), &value].join(&b'='))?;
        replace(c, &name, Some(entry))
    }),
    on_posix("putenv", sig!(fn(Ptr) -> Int), |c| {
        let (entry, text) = (c.pointer(0)?, c.string(0)?);
        match text.iter().position(|&byte| byte == b'=') {
            Some(equals) => replace(c, &text[..equals], Some(entry)),
            None => replace(c, &text, None),
        }
    }),
    on_posix("unsetenv", sig!(fn(Ptr) -> Int), |c| {
        let name = valid_name(c)?;
        replace(c, &name, None)
    }),
    on_linux("clearenv", sig!(fn() -> Int), |c| {
        let variable = environ(c)?;
        c.store_pointer(variable, Pointer::NULL)?;
        c.give(0)
    }),
];

pub(crate) fn environment_text(c: &mut Call<'_>, name: &str) -> Result<Option<Vec<u8>>, Stop> {
    find(c, name.as_bytes())?.map(|value| Ok(c.text(value)?.to_vec())).transpose()
}

fn valid_name(c: &mut Call<'_>) -> Result<Vec<u8>, Failure> {
    Ok(Some(c.string(0)?).filter(|name| !name.is_empty() && !name.contains(&b'=')).ok_or(Errno::INVAL)?)
}

fn entries(c: &mut Call<'_>) -> Result<Vec<Pointer>, Stop> {
    let variable = environ(c)?;
    let array = c.load_pointer(variable)?;
    c.load_pointers(array)
}

fn position(c: &mut Call<'_>, entries: &[Pointer], name: &[u8]) -> Result<Option<usize>, Stop> {
    for (index, &entry) in entries.iter().enumerate() {
        if c.text(entry)?.strip_prefix(name).is_some_and(|rest| rest.starts_with(b"=")) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn find(c: &mut Call<'_>, name: &[u8]) -> Result<Option<Pointer>, Stop> {
    let entries = entries(c)?;
    Ok(position(c, &entries, name)?.map(|index| entries[index].offset(name.len() as u64 + 1)))
}

/// Puts `entry` in the place of the one for `name`. The old array stays valid, as it may in glibc.
fn replace(c: &mut Call<'_>, name: &[u8], entry: Option<Pointer>) -> LibraryResult {
    let mut entries = entries(c)?;
    match position(c, &entries, name)? {
        Some(index) => drop(entries.splice(index..=index, entry)),
        None => entries.extend(entry),
    }
    let (variable, array) = (environ(c)?, c.define_pointers("the environment", &entries)?);
    c.store_pointer(variable, array)?;
    c.give(0)
}

/// The variable `environ`, which is the only record of the environment once the program runs.
pub(crate) fn environ(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("environ", c.word_size(), |c, variable| {
        let entries = std::mem::take(&mut c.state.get_mut::<Environment>().0);
        let entries = entries.into_iter().map(|(name, value)| [name, value].join(&b'=')).collect();
        let array = define_strings(c, "envp", entries)?;
        c.store_pointer(variable, array)
    })
}

pub(super) fn define_strings(c: &mut Call<'_>, name: &str, strings: Vec<Vec<u8>>) -> Result<Pointer, Stop> {
    let define = |(index, text): (usize, &Vec<u8>)| c.define_text(&format!("{name}[{index}]"), text);
    let pointers = strings.iter().enumerate().map(define).collect::<Result<Vec<_>, _>>()?;
    c.define_pointers(name, &pointers)
}

/// The names and values that the process starts with, until `environ` is made of them.
#[derive(Clone, Default)]
pub(crate) struct Environment(pub(crate) Vec<(Vec<u8>, Vec<u8>)>);
