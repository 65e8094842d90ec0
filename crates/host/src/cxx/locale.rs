//! `std::locale`, which is always the "C" one, and its facets.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::abi::{WORD, nothing};
use super::character::CharType;
use super::names::{Members, expand};
use super::string::{self, Source};
use super::{classes, ctype};
use crate::call::{Call, Library, LibraryFunction, LibraryResult, on_linux64, sig};
use crate::libc::environment::environment_text;

/// In the order of their ids.
const FACETS: [&str; 13] = [
    ctype::NARROW_CLASS,
    ctype::WIDE_CLASS,
    "{collate}",
    "L{collate}",
    "{numpunct}",
    "L{numpunct}",
    "{time_put}",
    "St7codecvtIcc11__mbstate_tE",
    "St7codecvtIwc11__mbstate_tE",
    "St7codecvtIDsc11__mbstate_tE",
    "St7codecvtIDic11__mbstate_tE",
    "St7codecvtIDsDu11__mbstate_tE",
    "St7codecvtIDiDu11__mbstate_tE",
];

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "St6locale",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), give_classic),
            on_linux64("C1ERKS_ 6globalERKS_", sig!(fn(Ptr, Ptr)), give_classic),
            on_linux64("C1EPKc", sig!(fn(Ptr, Ptr)), |c| {
                let mut name = c.string(1)?;
                for variable in ["LC_ALL", "LC_CTYPE", "LC_NUMERIC", "LC_COLLATE", "LANG"] {
                    if name.is_empty() {
                        name = environment_text(c, variable)?.unwrap_or_default();
                    }
                }
                match &name[..] {
                    b"" | b"C" | b"POSIX" => give_classic(c),
                    _ => Err(c.guest.unsupported(format_args!("the C++ locale \"{}\"", name.escape_ascii())).into()),
                }
            }),
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("aSERKS_", sig!(fn(Ptr, Ptr) -> Ptr), |c| c.give_this()),
            on_linux64("eqERKS_", sig!(fn(Ptr, Ptr) -> Bool), |c| c.give(true)),
            on_linux64("4nameB5cxx11Ev", sig!(fn(Ptr, Ptr)), |c| string::give(c, Source::Bytes(b"C"))),
            on_linux64("7classicEv", sig!(fn() -> Ptr), |c| {
                let classic = c.variable("std::locale::classic()", 8, construct)?;
                c.give(classic)
            }),
        ],
    ),
    (
        "St6locale2id",
        &[on_linux64("5_M_idEv", sig!(fn(Ptr) -> Long), |c| {
            // The id of a facet that the program defines holds zero, and no locale has that facet.
            let id = c.pointer(0)?;
            let index = c.load_size(id)?.checked_sub(1).unwrap_or(FACETS.len() as u64);
            // Inlined code asks for the index before it looks in the array, so a facet is made only now.
            if let Some(class) = FACETS.get(index as usize) {
                let (slot, facet) = (facet_array(c)?.offset(index * WORD), facet(c, class)?);
                if c.load_pointer(slot)?.is_null() {
                    c.store_pointer(slot, facet)?;
                }
            }
            c.give(index)
        })],
    ),
];

pub(super) const TEMPLATES: &[Members] = &[
    (
        "{collate}",
        &[
            on_linux64(
                "7compareEPK{c}S3_S3_S3_ 10do_compareEPK{c}S3_S3_S3_",
                sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr) -> Int),
                |c| {
                    let (a, b) = (Source::range(c, 1)?.characters(c)?, Source::range(c, 3)?.characters(c)?);
                    let order = a.iter().zip(&b).map(|(&a, &b)| string::difference(c, a, b)).find(|&order| order != 0);
                    c.give(order.map_or(a.len().cmp(&b.len()) as i32, i32::signum))
                },
            ),
            on_linux64("4hashEPK{c}S3_ 7do_hashEPK{c}S3_", sig!(fn(Ptr, Ptr, Ptr) -> Long), |c| {
                let text = Source::range(c, 1)?.characters(c)?;
                let terms = text.into_iter().map(|character| promoted(c, character));
                let hash = terms.fold(0_i64, |hash, term| hash.rotate_left(7).wrapping_add(term));
                c.give(hash)
            }),
            on_linux64("9transformEPK{c}S3_ 12do_transformEPK{c}S3_", sig!(fn(Ptr, Ptr, Ptr, Ptr)), |c| {
                let text = Source::range(c, 2)?;
                string::give(c, text)
            }),
        ],
    ),
    (
        "{numpunct}",
        &[
            on_linux64("13decimal_pointEv 16do_decimal_pointEv", sig!(fn(Ptr) -> Char), |c| c.give(u32::from(b'.'))),
            on_linux64("13thousands_sepEv 16do_thousands_sepEv", sig!(fn(Ptr) -> Char), |c| c.give(u32::from(b','))),
            on_linux64("8groupingEv 11do_groupingEv", sig!(fn(Ptr, Ptr)), |c| string::give(c, Source::EMPTY)),
            on_linux64("8truenameEv 11do_truenameEv", sig!(fn(Ptr, Ptr)), |c| string::give(c, Source::Bytes(b"true"))),
            on_linux64("9falsenameEv 12do_falsenameEv", sig!(fn(Ptr, Ptr)), |c| {
                string::give(c, Source::Bytes(b"false"))
            }),
        ],
    ),
];

/// A character as a `long`. Of the 64-bit targets only x86-64 has a signed `char`.
fn promoted(c: &Call<'_>, character: u32) -> i64 {
    match c.char_type() {
        CharType::Narrow => c.target().x86_64_or((character as i8).into(), character.into()),
        CharType::Wide if c.target().compare_wide(character, 0).is_lt() => (character as i32).into(),
        CharType::Wide => character.into(),
    }
}

/// Adds `use_facet` and `has_facet` for each facet.
pub(super) fn declare_accessors(library: &mut Library) {
    let give_facet = on_linux64("", sig!(fn(Ptr) -> Ptr), |c| {
        let facet = facet(c, c.class())?;
        c.give(facet)
    });
    let give_true = on_linux64("", sig!(fn(Ptr) -> Bool), |c| c.give(true));
    for class in FACETS {
        let name = classes::type_name(&expand(class));
        library.add(LibraryFunction::new(format!("_ZSt9use_facetI{name}ERKT_RKSt6locale"), class, give_facet));
        library.add(LibraryFunction::new(format!("_ZSt9has_facetI{name}EbRKSt6locale"), class, give_true));
    }
}

/// The `id` of a facet, which holds its index plus one.
pub(super) fn variable(c: &mut Call<'_>, symbol: &str) -> Result<Option<Pointer>, Stop> {
    let Some(index) = FACETS.iter().position(|class| symbol == format!("_ZN{}2idE", expand(class))) else {
        return Ok(None);
    };
    classes::constant_table(c, symbol, 1, |_| Ok(vec![classes::number(index as i64 + 1)])).map(Some)
}

/// Makes a `std::locale`. It points to a count of owners, an array of facets and the array's length.
pub(super) fn construct(c: &mut Call<'_>, locale: Pointer) -> Result<(), Stop> {
    let shared = c.variable("the \"C\" locale", 5 * WORD, |c, shared| {
        let array = facet_array(c)?;
        c.store_pointers(shared.offset(WORD), &[array, classes::number(FACETS.len() as i64)])
    })?;
    c.store_pointer(locale, shared)
}

/// Constructs or returns a `std::locale`.
pub(super) fn give_classic(c: &mut Call<'_>) -> LibraryResult {
    let locale = c.pointer(0)?;
    construct(c, locale)?;
    c.give(())
}

fn facet_array(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("the facets of the \"C\" locale", FACETS.len() as u64 * WORD, |_, _| Ok(()))
}

fn facet(c: &mut Call<'_>, class: &'static str) -> Result<Pointer, Stop> {
    if [ctype::NARROW_CLASS, ctype::WIDE_CLASS].contains(&class) {
        return ctype::facet(c, CharType::of(class));
    }
    c.variable(class, 3 * WORD, |c, facet| classes::set_class(c, facet, class))
}
