//! `getenv` and its kin, which work on the program's own `environ`.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Outcome};
use crate::errno::Errno;
use crate::process::environ;
use crate::table::Table;

pub(crate) const FUNCTIONS: Table = &[
    ("getenv secure_getenv", |c| {
        let name = c.string(0)?;
        let value = find(c, &name)?;
        c.give(value.unwrap_or(Pointer::NULL))
    }),
    ("setenv", |c| {
        let (name, value, overwrites) = (valid_name(c)?, c.string(1)?, c.int(2)? != 0);
        if !overwrites && find(c, &name)?.is_some() {
            return c.give(0);
        }
        let entry = c.define_text("an entry from `setenv`", &[name.as_slice(), &value].join(&b'='))?;
        replace(c, &name, Some(entry))
    }),
    ("putenv", |c| {
        let (entry, text) = (c.pointer(0)?, c.string(0)?);
        match text.iter().position(|&byte| byte == b'=') {
            Some(equals) => replace(c, &text[..equals], Some(entry)),
            None => replace(c, &text, None),
        }
    }),
    ("unsetenv", |c| {
        let name = valid_name(c)?;
        replace(c, &name, None)
    }),
    ("clearenv", |c| {
        let variable = environ(c)?;
        c.store_pointer(variable, Pointer::NULL)?;
        c.give(0)
    }),
];

impl Call<'_> {
    pub(crate) fn environment_text(&mut self, name: &str) -> Result<Option<Vec<u8>>, Stop> {
        find(self, name.as_bytes())?.map(|value| Ok(self.text(value)?.to_vec())).transpose()
    }
}

fn valid_name(c: &mut Call<'_>) -> Result<Vec<u8>, crate::call::Failure> {
    Ok(Some(c.string(0)?).filter(|name| !name.is_empty() && !name.contains(&b'=')).ok_or(Errno::INVAL)?)
}

fn entries(c: &mut Call<'_>) -> Result<Vec<Pointer>, Stop> {
    let (variable, word) = (environ(c)?, c.word_size());
    let array = c.load_pointer(variable)?;
    let slots = (0..).take_while(|_| !array.is_null()).map(|index| c.load_pointer(array.offset(index * word)));
    slots.take_while(|entry| !entry.is_ok_and(Pointer::is_null)).collect()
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
fn replace(c: &mut Call<'_>, name: &[u8], entry: Option<Pointer>) -> Outcome {
    let mut entries = entries(c)?;
    match position(c, &entries, name)? {
        Some(index) => drop(entries.splice(index..=index, entry)),
        None => entries.extend(entry),
    }
    let (variable, array) = (environ(c)?, c.define_pointers("the environment", &entries)?);
    c.store_pointer(variable, array)?;
    c.give(0)
}
