//! `std::locale`, which is always the "C" one, and its facets for `char`.

use llvet_machine::Pointer;
use llvet_semantics::{Scalar, Stop};

use super::abi::{WORD, nothing};
use super::classes;
use super::names::{Members, expand};
use super::string::{self, Source};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::libc::ctype::class_bits;
use crate::libc::environment::environment_text;

const CTYPE: &str = "St5ctypeIcE";
const COLLATE: &str = "St7__cxx117collateIcE";
const NUMPUNCT: &str = "St7__cxx118numpunctIcE";
/// In the order of their ids.
const FACETS: [&str; 4] = [CTYPE, COLLATE, NUMPUNCT, "{time_put}"];

/// The fields of `ctype<char>` that inlined code reads. A cache holds 256 characters, and its flag is 1 if each
/// stands for itself.
const CLASS_TABLE: u64 = 48;
const WIDEN_FLAG: u64 = 56;
const NARROW_FLAG: u64 = 569;
const CTYPE_SIZE: u64 = 576;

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
            c.give(index)
        })],
    ),
    (
        "",
        &[
            on_linux64("_ZSt9use_facetISt5ctypeIcEERKT_RKSt6locale", sig!(fn(Ptr) -> Ptr), |c| give_facet(c, CTYPE)),
            on_linux64("_ZSt9use_facetINSt7__cxx117collateIcEEERKT_RKSt6locale", sig!(fn(Ptr) -> Ptr), |c| {
                give_facet(c, COLLATE)
            }),
            on_linux64("_ZSt9use_facetINSt7__cxx118numpunctIcEEERKT_RKSt6locale", sig!(fn(Ptr) -> Ptr), |c| {
                give_facet(c, NUMPUNCT)
            }),
            on_linux64("_ZSt9use_facetI{time_put}ERKT_RKSt6locale", sig!(fn(Ptr) -> Ptr), |c| {
                give_facet(c, "{time_put}")
            }),
            on_linux64(
                "_ZSt9has_facetISt5ctypeIcEEbRKSt6locale _ZSt9has_facetINSt7__cxx117collateIcEEEbRKSt6locale \
         _ZSt9has_facetINSt7__cxx118numpunctIcEEEbRKSt6locale _ZSt9has_facetI{time_put}EbRKSt6locale",
                sig!(fn(Ptr) -> Bool),
                |c| c.give(true),
            ),
        ],
    ),
    (
        CTYPE,
        &[
            on_linux64("10do_toupperEc", sig!(fn(Ptr, Char) -> Char), |c| convert(c, u8::to_ascii_uppercase)),
            on_linux64("10do_tolowerEc", sig!(fn(Ptr, Char) -> Char), |c| convert(c, u8::to_ascii_lowercase)),
            on_linux64("8do_widenEc", sig!(fn(Ptr, Char) -> Char), |c| convert(c, |&byte| byte)),
            on_linux64("9do_narrowEcc", sig!(fn(Ptr, Char, Char) -> Char), |c| convert(c, |&byte| byte)),
            on_linux64("10do_toupperEPcPKc", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
                convert_range(c, 1, u8::to_ascii_uppercase)
            }),
            on_linux64("10do_tolowerEPcPKc", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
                convert_range(c, 1, u8::to_ascii_lowercase)
            }),
            on_linux64("8do_widenEPKcS2_Pc", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), |c| {
                convert_range(c, 3, |&byte| byte)
            }),
            on_linux64("9do_narrowEPKcS2_cPc", sig!(fn(Ptr, Ptr, Ptr, Char, Ptr) -> Ptr), |c| {
                convert_range(c, 4, |&byte| byte)
            }),
            on_linux64("13_M_widen_initEv 14_M_narrow_initEv", sig!(fn(Ptr)), nothing),
            on_linux64("13classic_tableEv", sig!(fn() -> Ptr), |c| {
                let table = class_table(c)?;
                c.give(table)
            }),
        ],
    ),
    (
        COLLATE,
        &[
            on_linux64(
                "7compareEPKcS3_S3_S3_ 10do_compareEPKcS3_S3_S3_",
                sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr) -> Int),
                |c| {
                    let (a, b) = (Source::range(c, 1)?.inspect(c)?, Source::range(c, 3)?.inspect(c)?);
                    c.give(a.cmp(&b) as i32)
                },
            ),
            on_linux64("9transformEPKcS3_ 12do_transformEPKcS3_", sig!(fn(Ptr, Ptr, Ptr, Ptr)), |c| {
                let text = Source::range(c, 2)?;
                string::give(c, text)
            }),
        ],
    ),
    (
        NUMPUNCT,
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

/// The `id` of a facet, which holds its index plus one.
pub(super) fn variable(c: &mut Call<'_>, symbol: &str) -> Result<Option<Pointer>, Stop> {
    let Some(index) = FACETS.iter().position(|class| symbol == expand(&format!("_ZN{class}2idE"))) else {
        return Ok(None);
    };
    classes::constant_table(c, symbol, 1, |_| Ok(vec![classes::number(index as i64 + 1)])).map(Some)
}

/// Makes a `std::locale`. It points to a count of owners, an array of facets and the array's length.
pub(super) fn construct(c: &mut Call<'_>, locale: Pointer) -> Result<(), Stop> {
    let shared = c.variable("the \"C\" locale", 5 * WORD, |c, shared| {
        let facets = FACETS.into_iter().map(|class| facet(c, class)).collect::<Result<Vec<_>, _>>()?;
        let array = c.define_pointers("the facets of the \"C\" locale", &facets)?;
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

fn give_facet(c: &mut Call<'_>, class: &'static str) -> LibraryResult {
    let facet = facet(c, class)?;
    c.give(facet)
}

fn facet(c: &mut Call<'_>, class: &'static str) -> Result<Pointer, Stop> {
    if class == CTYPE { ctype(c) } else { c.variable(class, 3 * WORD, |c, facet| classes::set_class(c, facet, class)) }
}

/// The classes of the characters from -128 to 255, as the address of that of 0.
fn class_table(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let table = c.variable("the table of std::ctype<char>", 2 * 384, |c, table| {
        (0..).zip(-128..=255).try_for_each(|(index, character)| {
            c.guest.store(table.offset(2 * index), &Scalar::int(16, class_bits(c, character).into()))
        })
    })?;
    Ok(table.offset(2 * 128))
}

/// The facet `ctype<char>`.
pub(super) fn ctype(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("std::ctype<char>", CTYPE_SIZE, |c, facet| {
        classes::set_class(c, facet, CTYPE)?;
        let (table, identity) = (class_table(c)?, Vec::from_iter(0..=u8::MAX));
        c.store_pointer(facet.offset(CLASS_TABLE), table)?;
        c.guest.write(facet.offset(WIDEN_FLAG), &[&[1], &identity[..], &identity[..]].concat())?;
        c.guest.write(facet.offset(NARROW_FLAG), &[1])
    })
}

fn convert(c: &mut Call<'_>, map: fn(&u8) -> u8) -> LibraryResult {
    let character = c.character(1)?;
    c.give(u32::from(map(&character)))
}

/// Converts the range in arguments 1 and 2 to where argument `destination` points, and returns its end.
fn convert_range(c: &mut Call<'_>, destination: usize, map: fn(&u8) -> u8) -> LibraryResult {
    let (end, to) = (c.pointer(2)?, c.pointer(destination)?);
    let converted: Vec<_> = Source::range(c, 1)?.inspect(c)?.iter().map(map).collect();
    c.write_bytes(to, &converted)?;
    c.give(end)
}
