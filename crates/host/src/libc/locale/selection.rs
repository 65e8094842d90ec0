//! `setlocale`, and the `locale_t` objects that a thread may use in place of the process's locale.
//!
//! A locale is no more than a name for each category. An object has glibc's layout, since macros read it.

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, sig};
use crate::libc::ctype::table_variable;
use crate::libc::encoding::{CATEGORY_COUNT, Encoding, Encodings, category_name};
use crate::libc::environment::environment_text;

/// The names of the categories, by number.
pub(super) const CATEGORIES: [&str; CATEGORY_COUNT] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "LC_ALL",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
];
const CTYPE: usize = 0;
const ALL: usize = 6;
/// `LC_ALL_MASK`.
const EVERY_CATEGORY: i32 = (1 << CATEGORY_COUNT) - 1 - (1 << ALL);

/// The name of each category's locale.
#[derive(Clone, PartialEq, Eq)]
struct Names([Vec<u8>; CATEGORY_COUNT]);

impl Default for Names {
    fn default() -> Self {
        Self(std::array::from_fn(|_| b"C".to_vec()))
    }
}

#[derive(Clone, Default)]
struct Selection {
    process: Names,
    /// The object of each thread that does not use the process's locale.
    in_use: FxHashMap<ThreadId, Pointer>,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("setlocale", sig!(fn(Int, Ptr) -> Ptr), setlocale),
    on_linux("newlocale __newlocale", sig!(fn(Int, Ptr, Ptr) -> Ptr), newlocale),
    on_linux("duplocale __duplocale", sig!(fn(Ptr) -> Ptr), |c| {
        let locale = c.pointer(0)?;
        let names = names_of(c, locale)?;
        give_object(c, &names)
    }),
    on_linux("freelocale __freelocale", sig!(fn(Ptr)), |c| {
        let locale = c.pointer(0)?;
        free_object(c, locale)?;
        c.give(())
    }),
    on_linux("uselocale __uselocale", sig!(fn(Ptr) -> Ptr), |c| {
        let (new, old, thread) = (c.pointer(0)?, thread_locale(c), c.guest.thread());
        if new == global_locale(c) {
            c.state.get_mut::<Selection>().in_use.remove(&thread);
            c.state.get_mut::<Encodings>().threads.remove(&thread);
        } else if !new.is_null() {
            let encoding = category_encoding(c, new, CTYPE)?;
            c.state.get_mut::<Selection>().in_use.insert(thread, new);
            c.state.get_mut::<Encodings>().threads.insert(thread, encoding);
        }
        c.give(old)
    }),
];

/// `LC_GLOBAL_LOCALE`.
fn global_locale(c: &Call<'_>) -> Pointer {
    Pointer::from_address(u64::MAX >> (64 - c.guest.pointer_width()))
}

/// The locale that the running thread uses.
pub(super) fn thread_locale(c: &Call<'_>) -> Pointer {
    c.state.get::<Selection>().in_use.get(&c.guest.thread()).copied().unwrap_or(global_locale(c))
}

/// The name of a category in an object, or in `LC_GLOBAL_LOCALE`.
pub(super) fn name_in(c: &mut Call<'_>, locale: Pointer, category: usize) -> Result<Vec<u8>, Stop> {
    if locale == global_locale(c) {
        return Ok(c.state.get::<Selection>().process.0[category].clone());
    }
    category_name(c, locale, category)
}

pub(super) fn category_encoding(c: &mut Call<'_>, locale: Pointer, category: usize) -> Result<Encoding, Stop> {
    Ok(Encoding::of_locale_named(&name_in(c, locale, category)?))
}

pub(super) fn is_category(number: usize) -> bool {
    number < CATEGORY_COUNT && number != ALL
}

fn categories() -> impl Iterator<Item = usize> {
    (0..CATEGORY_COUNT).filter(|&category| is_category(category))
}

fn names_of(c: &mut Call<'_>, locale: Pointer) -> Result<Names, Stop> {
    let mut names = Names::default();
    for category in categories() {
        names.0[category] = name_in(c, locale, category)?;
    }
    Ok(names)
}

/// Gives the categories in `mask` the locale `wanted`, which may list one for each.
fn select(c: &mut Call<'_>, mut names: Names, mask: i32, wanted: &[u8]) -> Result<Names, Failure> {
    for category in categories().filter(|category| mask >> category & 1 == 1) {
        let mut name = wanted.to_vec();
        if wanted.contains(&b';') {
            let prefix = format!("{}=", CATEGORIES[category]);
            let listed = wanted.rsplit(|&byte| byte == b';').find_map(|part| part.strip_prefix(prefix.as_bytes()));
            name = listed.ok_or(Errno::INVAL)?.to_vec();
        }
        for variable in ["LC_ALL", CATEGORIES[category], "LANG"] {
            if name.is_empty() {
                name = environment_text(c, variable)?.unwrap_or_default();
            }
        }
        names.0[category] = match name.as_slice() {
            b"" | b"C" | b"POSIX" => b"C".to_vec(),
            [b'C', b'.', codeset @ ..] if is_utf8(codeset) => name,
            _ => return Err(Errno::NOENT.into()),
        };
    }
    Ok(names)
}

/// glibc falls back to the locale without the `@modifier`.
fn is_utf8(codeset: &[u8]) -> bool {
    let codeset = codeset.split(|&byte| byte == b'@').next().unwrap_or_default();
    codeset.eq_ignore_ascii_case(b"utf8") || codeset.eq_ignore_ascii_case(b"utf-8")
}

fn setlocale(c: &mut Call<'_>) -> LibraryResult {
    let category = Some(c.int(0)? as usize).filter(|&category| category < CATEGORY_COUNT).ok_or(Errno::INVAL)?;
    let mut names = c.state.get::<Selection>().process.clone();
    if !c.pointer(1)?.is_null() {
        let wanted = c.string(1)?;
        if category != ALL && wanted.contains(&b';') {
            return Err(Errno::NOENT.into());
        }
        names = select(c, names, if category == ALL { EVERY_CATEGORY } else { 1 << category }, &wanted)?;
        c.state.get_mut::<Encodings>().process = Encoding::of_locale_named(&names.0[CTYPE]);
        c.state.get_mut::<Selection>().process = names.clone();
    }
    let Names(names) = names;
    let name = match category {
        ALL if categories().all(|category| names[category] == names[CTYPE]) => names[CTYPE].clone(),
        ALL => {
            let parts = categories().map(|category| [CATEGORIES[category].as_bytes(), &names[category]].join(&b'='));
            parts.collect::<Vec<_>>().join(&b';')
        }
        _ => names[category].clone(),
    };
    let name = c.constant_text(&name)?;
    c.give(name)
}

fn newlocale(c: &mut Call<'_>) -> LibraryResult {
    let (mask, base) = (c.int(0)?, c.pointer(2)?);
    let mask = if mask == 1 << ALL { EVERY_CATEGORY } else { mask };
    if mask & !EVERY_CATEGORY != 0 || c.pointer(1)?.is_null() {
        return Err(Errno::INVAL.into());
    } else if base == global_locale(c) {
        return Err(c.misuse(format_args!("cannot take `LC_GLOBAL_LOCALE` as its base")).into());
    }
    let (wanted, names) = (c.string(1)?, if base.is_null() { Names::default() } else { names_of(c, base)? });
    let names = select(c, names, mask, &wanted)?;
    if !base.is_null() {
        free_object(c, base)?;
    }
    give_object(c, &names)
}

const PLAIN_OBJECT: &str = "the \"C\" locale";

/// As in glibc, all "C" locales are one object, which is never freed.
fn give_object(c: &mut Call<'_>, names: &Names) -> LibraryResult {
    const TABLES: usize = 3;
    let word = c.word_size();
    let size = (2 * CATEGORY_COUNT + TABLES) as u64 * word;
    let fill = |c: &mut Call<'_>, locale: Pointer| {
        let field = |index: usize| locale.offset((CATEGORY_COUNT + index) as u64 * word);
        for index in 0..TABLES {
            let variable = table_variable(c, index)?;
            c.guest.copy(field(index), variable, word)?;
        }
        names.0.iter().enumerate().try_for_each(|(category, name)| {
            let name = c.constant_text(name)?;
            c.store_pointer(field(TABLES + category), name)
        })
    };
    let locale = if *names == Names::default() {
        c.variable(PLAIN_OBJECT, size, fill)?
    } else {
        let locale = c.private_block(size)?;
        fill(c, locale).map(|()| locale)?
    };
    c.give(locale)
}

fn free_object(c: &mut Call<'_>, locale: Pointer) -> Result<(), Stop> {
    if locale.is_null() || locale == global_locale(c) {
        return Err(c.misuse(format_args!("needs a locale from `newlocale` or `duplocale`")));
    }
    let is_plain = c.existing_variable(PLAIN_OBJECT).is_some_and(|plain| plain.address == locale.address);
    if is_plain { Ok(()) } else { c.free_private_block(locale) }
}
