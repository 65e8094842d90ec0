//! What a locale says about numbers, money, dates and answers. Both locales say the same, but for the codeset.

use llvet_machine::Pointer;

use super::selection::{category_encoding, is_category, name_in, thread_locale};
use crate::call::{Call, LibraryResult, Table, on_linux, on_linux64, sig};
use crate::libc::encoding::Encoding;
use crate::libc::time::format::{DAYS, MONTHS, shorthand};

const CTYPE: usize = 0;
const NUMERIC: usize = 1;
const TIME: usize = 2;
const MONETARY: usize = 4;
const MESSAGES: usize = 5;

pub(crate) const FUNCTIONS: Table = &[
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
    on_linux("nl_langinfo", sig!(fn(Int) -> Ptr), |c| give_item(c, thread_locale(c))),
    on_linux("nl_langinfo_l __nl_langinfo_l", sig!(fn(Int, Ptr) -> Ptr), |c| {
        let locale = c.pointer(1)?;
        give_item(c, locale)
    }),
    on_linux("__ctype_get_mb_cur_max", sig!(fn() -> Size), |c| c.give(Encoding::current(c).longest())),
    on_linux("rpmatch", sig!(fn(Ptr) -> Int), |c| {
        let answer = match c.string(0)?.first() {
            Some(b'y' | b'Y') => 1,
            Some(b'n' | b'N') => 0,
            _ => -1,
        };
        c.give(answer)
    }),
];

/// An item is a category in its high half, and an index in its low one.
fn give_item(c: &mut Call<'_>, locale: Pointer) -> LibraryResult {
    const LOCALE_NAME: usize = 0xffff;
    let item = c.int(0)?;
    let text = match ((item >> 16) as usize, item as usize & 0xffff) {
        (category, _) if !is_category(category) => Vec::new(),
        (category, LOCALE_NAME) => name_in(c, locale, category)?,
        (category @ CTYPE, 14) => category_encoding(c, locale, category)?.codeset().into(),
        // The numbers among the monetary items are one `char` each, and -1 for "not available".
        (MONETARY, 7..=14 | 16..=21) => vec![u8::MAX],
        (category, index) => {
            item_text(category, index).ok_or_else(|| c.unsupported(format_args!("of item {item:#x}")))?.into()
        }
    };
    let text = c.constant_text(&text)?;
    c.give(text)
}

fn item_text(category: usize, index: usize) -> Option<&'static str> {
    Some(match (category, index) {
        (NUMERIC, 0) => ".",
        (NUMERIC, 1 | 2) | (MONETARY, 0..=6) | (MESSAGES, 2 | 3) => "",
        (MONETARY, 15) => "-",
        (MESSAGES, 0) => "^[yY]",
        (MESSAGES, 1) => "^[nN]",
        (TIME, 0..=6) => &DAYS[index][..3],
        (TIME, 7..=13) => DAYS[index - 7],
        (TIME, 14..=25) => &MONTHS[index - 14][..3],
        (TIME, 26..=37) => MONTHS[index - 26],
        (TIME, 38) => "AM",
        (TIME, 39) => "PM",
        (TIME, 40..=43) => shorthand(b"cxXr"[index - 40])?,
        // There are no eras and no other digits.
        (TIME, 44..=49) => "",
        (TIME, 108) => "%a %b %e %H:%M:%S %Z %Y",
        (TIME, 111..=122) => MONTHS[index - 111],
        (TIME, 135..=146) => &MONTHS[index - 135][..3],
        _ => return None,
    })
}
