//! Locales. There are two: "C", and "C.UTF-8", which differs only in its multibyte encoding.

use llvet_machine::{Pointer, ThreadId};
use rustc_hash::FxHashMap;

use super::ctype::table_variable;
use super::encoding::Encoding;
use super::environment::environment_text;
use super::time::format::{DAYS, MONTHS, shorthand};
use crate::call::{Call, Errno, LibraryResult, Table, on_linux, on_linux64, sig};

/// The names of the categories, by number. `LC_ALL` is 6.
const CATEGORIES: [&str; 13] = [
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
const ALL: usize = 6;

/// The process's locale.
#[derive(Clone, Default)]
struct Locale {
    /// Which categories are set to "C.UTF-8".
    is_utf8: [bool; CATEGORIES.len()],
    /// What each thread gave to `uselocale`.
    in_use: FxHashMap<ThreadId, Pointer>,
}

impl Locale {
    fn encoding(&self) -> Encoding {
        if self.is_utf8[0] { Encoding::Utf8 } else { Encoding::Ascii }
    }

    /// A mixed locale is named by its `LC_CTYPE`, which is all that tells two apart.
    fn name(&self, category: usize) -> &'static [u8] {
        if self.is_utf8[if category == ALL { 0 } else { category }] { b"C.UTF-8" } else { b"C" }
    }
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("setlocale", sig!(fn(Int, Ptr) -> Ptr), setlocale),
    on_linux64("localeconv", sig!(fn() -> Ptr), |c| {
        const STRINGS: u64 = 10;
        const CHARACTERS: usize = 14;
        let word = c.word_size();
        let record = c.variable("the result of `localeconv`", STRINGS * word + 16, |c, record| {
            for index in 0..STRINGS {
                let text = c.constant_text(if index == 0 { b"." } else { b"" })?;
                c.store_pointer(record.offset(index * word), text)?;
            }
            let char_max = c.target().x86_64_or(i8::MAX as u8, u8::MAX);
            c.guest.write(record.offset(STRINGS * word), &[char_max; CHARACTERS])
        })?;
        c.give(record)
    }),
    on_linux("newlocale", sig!(fn(Int, Ptr, Ptr) -> Ptr), |c| match c.string(1)?.as_slice() {
        b"" | b"C" | b"POSIX" => give_plain_locale(c),
        b"C.UTF-8" | b"C.utf8" => Err(c.unsupported(format_args!("of a locale other than \"C\"")).into()),
        _ => Err(Errno::NOENT.into()),
    }),
    on_linux("duplocale", sig!(fn(Ptr) -> Ptr), give_plain_locale),
    on_linux("freelocale", sig!(fn(Ptr)), |c| c.give(())),
    on_linux("uselocale", sig!(fn(Ptr) -> Ptr), |c| {
        let (new, thread, global) = (c.pointer(0)?, c.guest.thread(), Pointer::from_address(u64::MAX));
        let old = c.state.get::<Locale>().in_use.get(&thread).copied().unwrap_or(global);
        if !new.is_null() {
            if Encoding::current(c) == Encoding::Utf8 {
                return Err(c.unsupported(format_args!("while the process's locale is \"C.UTF-8\"")).into());
            }
            c.state.get_mut::<Locale>().in_use.insert(thread, new);
        }
        c.give(old)
    }),
    on_linux("nl_langinfo", sig!(fn(Int) -> Ptr), |c| {
        const YES: i32 = 0x50000;
        const NO: i32 = 0x50001;
        const TIME: i32 = 0x20000;
        let names = |all: &'static [&str]| all.iter().map(|name| &name[..3]).chain(all.iter().copied());
        let formats = b"cxXr".iter().filter_map(|&letter| shorthand(letter));
        let mut time_items = names(&DAYS).chain(names(&MONTHS)).chain(["AM", "PM"]).chain(formats);
        const CODESET: i32 = 14;
        const RADIX: i32 = 0x10000;
        const THOUSANDS: i32 = 0x10001;
        let text = match (c.int(0)?, Encoding::current(c)) {
            (CODESET, Encoding::Ascii) => "ANSI_X3.4-1968",
            (CODESET, Encoding::Utf8) => "UTF-8",
            (RADIX, _) => ".",
            (THOUSANDS, _) => "",
            (YES, _) => "^[yY]",
            (NO, _) => "^[nN]",
            (item, _) => time_items
                .nth(item.wrapping_sub(TIME) as usize)
                .ok_or_else(|| c.unsupported(format_args!("of item {item:#x}")))?,
        };
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    on_linux("__ctype_get_mb_cur_max", sig!(fn() -> Size), |c| c.give(Encoding::current(c).longest())),
    // No message has a translation.
    on_linux("gettext textdomain", sig!(fn(Ptr) -> Ptr), |c| {
        let text = c.pointer(0)?;
        c.give(text)
    }),
    on_linux("ngettext", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
        let is_plural = c.size(2)? != 1;
        let text = c.pointer(is_plural.into())?;
        c.give(text)
    }),
    on_linux("dgettext bindtextdomain", sig!(fn(Ptr, Ptr) -> Ptr), give_second_argument),
    on_linux("dcgettext", sig!(fn(Ptr, Ptr, Int) -> Ptr), give_second_argument),
];

fn give_second_argument(c: &mut Call<'_>) -> LibraryResult {
    let text = c.pointer(1)?;
    c.give(text)
}

/// Returns the one `locale_t`. The macros such as `isalpha_l` read the tables that follow its categories.
fn give_plain_locale(c: &mut Call<'_>) -> LibraryResult {
    let (word, first) = (c.word_size(), CATEGORIES.len() as u64);
    let locale = c.variable("the \"C\" locale", (first + 3) * word, |c, locale| {
        (0..3).try_for_each(|index| {
            let variable = table_variable(c, index)?;
            c.guest.copy(locale.offset((first + index as u64) * word), variable, word)
        })
    })?;
    c.give(locale)
}

fn setlocale(c: &mut Call<'_>) -> LibraryResult {
    let category = c.int(0)? as usize;
    let Some(&variable) = CATEGORIES.get(category) else { return c.give(Pointer::NULL) };
    if !c.pointer(1)?.is_null() {
        let mut name = c.string(1)?;
        for variable in ["LC_ALL", variable, "LANG"] {
            if name.is_empty() {
                name = environment_text(c, variable)?.unwrap_or_default();
            }
        }
        let is_utf8 = match name.as_slice() {
            b"" | b"C" | b"POSIX" => false,
            b"C.UTF-8" | b"C.utf8" => true,
            _ => return c.give(Pointer::NULL),
        };
        let categories = &mut c.state.get_mut::<Locale>().is_utf8;
        if category == ALL {
            categories.fill(is_utf8)
        } else {
            categories[category] = is_utf8
        }
        c.state.set(c.state.get::<Locale>().encoding());
    }
    let name = c.constant_text(c.state.get::<Locale>().name(category))?;
    c.give(name)
}
