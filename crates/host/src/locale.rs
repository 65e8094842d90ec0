//! Locales. There are two: "C", and "C.UTF-8", which differs only in its multibyte encoding.

use llvet_machine::Pointer;

use crate::call::{Call, Outcome};
use crate::table::Table;
use crate::wide::Encoding;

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

/// Which categories are set to "C.UTF-8".
#[derive(Default)]
pub(crate) struct Locale([bool; CATEGORIES.len()]);

impl Locale {
    pub(crate) fn encoding(&self) -> Encoding {
        if self.0[0] { Encoding::Utf8 } else { Encoding::Ascii }
    }

    /// A mixed locale is named by its `LC_CTYPE`, which is all that tells two apart.
    fn name(&self, category: usize) -> &'static [u8] {
        if self.0[if category == ALL { 0 } else { category }] { b"C.UTF-8" } else { b"C" }
    }
}

pub(crate) const FUNCTIONS: Table = &[
    ("setlocale", setlocale),
    ("localeconv", |c| {
        const STRINGS: u64 = 10;
        const CHARACTERS: usize = 14;
        let word = c.word_size();
        let record = c.variable("the result of `localeconv`", STRINGS * word + 16, |c, record| {
            for index in 0..STRINGS {
                let text = c.constant_text(if index == 0 { b"." } else { b"" })?;
                c.store_pointer(record.offset(index * word), text)?;
            }
            c.guest.write(record.offset(STRINGS * word), &[i8::MAX as u8; CHARACTERS])
        })?;
        c.give(record)
    }),
    ("nl_langinfo", |c| {
        const CODESET: i32 = 14;
        const RADIX: i32 = 0x10000;
        const THOUSANDS: i32 = 0x10001;
        let text = match (c.int(0)?, c.system.locale.encoding()) {
            (CODESET, Encoding::Ascii) => "ANSI_X3.4-1968",
            (CODESET, Encoding::Utf8) => "UTF-8",
            (RADIX, _) => ".",
            (THOUSANDS, _) => "",
            (item, _) => return Err(c.unsupported(format_args!("of item {item:#x}")).into()),
        };
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    ("__ctype_get_mb_cur_max", |c| c.give(if c.system.locale.encoding() == Encoding::Utf8 { 6 } else { 1 })),
    // No message has a translation.
    ("gettext textdomain", |c| {
        let text = c.pointer(0)?;
        c.give(text)
    }),
    ("dgettext dcgettext bindtextdomain", |c| {
        let text = c.pointer(1)?;
        c.give(text)
    }),
];

fn setlocale(c: &mut Call<'_>) -> Outcome {
    let category = c.int(0)? as usize;
    let Some(&variable) = CATEGORIES.get(category) else { return c.give(Pointer::NULL) };
    if !c.pointer(1)?.is_null() {
        let mut name = c.string(1)?;
        for variable in ["LC_ALL", variable, "LANG"] {
            if name.is_empty() {
                name = c.environment_text(variable)?.unwrap_or_default();
            }
        }
        let is_utf8 = match name.as_slice() {
            b"" | b"C" | b"POSIX" => false,
            b"C.UTF-8" | b"C.utf8" => true,
            _ => return c.give(Pointer::NULL),
        };
        let categories = &mut c.system.locale.0;
        if category == ALL { categories.fill(is_utf8) } else { categories[category] = is_utf8 }
    }
    let name = c.constant_text(c.system.locale.name(category))?;
    c.give(name)
}
