//! The `codecvt` facets of the "C" locale, and the bases of those in `<codecvt>`. None of them keeps a state.

mod convert;

use llvet_semantics::Stop;

use self::convert::{Converter, External, Internal, MAX_CODE, Outcome};
use super::abi::{WORD, distance, nothing};
use super::classes;
use crate::call::{Call, Library, LibraryFunction, LibraryResult, Table, on_linux64, sig};

/// A class, with its two character types as they are mangled.
struct Facet {
    class: &'static str,
    internal: &'static str,
    external: &'static str,
    /// `None` if it converts nothing.
    encodings: Option<(Internal, External)>,
}

const fn facet(class: &'static str, types: [&'static str; 2], internal: Internal, external: External) -> Facet {
    Facet { class, internal: types[0], external: types[1], encodings: Some((internal, external)) }
}

const FACETS: &[Facet] = &[
    Facet { class: "St7codecvtIcc11__mbstate_tE", internal: "c", external: "c", encodings: None },
    facet("St7codecvtIwc11__mbstate_tE", ["w", "c"], Internal::Ucs4, External::Ascii),
    facet("St7codecvtIDsc11__mbstate_tE", ["Ds", "c"], Internal::Utf16, External::Utf8),
    facet("St7codecvtIDic11__mbstate_tE", ["Di", "c"], Internal::Ucs4, External::Utf8),
    facet("St7codecvtIDsDu11__mbstate_tE", ["Ds", "Du"], Internal::Utf16, External::Utf8),
    facet("St7codecvtIDiDu11__mbstate_tE", ["Di", "Du"], Internal::Ucs4, External::Utf8),
    facet("St19__codecvt_utf8_baseIwE", ["w", "c"], Internal::Ucs4, External::Utf8),
    facet("St19__codecvt_utf8_baseIDsE", ["Ds", "c"], Internal::Ucs2, External::Utf8),
    facet("St19__codecvt_utf8_baseIDiE", ["Di", "c"], Internal::Ucs4, External::Utf8),
    facet("St20__codecvt_utf16_baseIwE", ["w", "c"], Internal::Ucs4, External::Utf16),
    facet("St20__codecvt_utf16_baseIDsE", ["Ds", "c"], Internal::Ucs2, External::Utf16),
    facet("St20__codecvt_utf16_baseIDiE", ["Di", "c"], Internal::Ucs4, External::Utf16),
    facet("St25__codecvt_utf8_utf16_baseIwE", ["w", "c"], Internal::Utf16, External::Utf8),
    facet("St25__codecvt_utf8_utf16_baseIDsE", ["Ds", "c"], Internal::Utf16, External::Utf8),
    facet("St25__codecvt_utf8_utf16_baseIDiE", ["Di", "c"], Internal::Utf16, External::Utf8),
];

/// The virtual members. `<I>` and `<E>` stand for the character types and `<S>` for the state. A second name, without
/// parameters, is the one by which the library's own virtual tables know the member.
const VIRTUAL: Table = &[
    on_linux64(
        "5do_inER<S>PK<E>S4_RS4_P<I>S6_RS6_ 5do_inEv",
        sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr, Ptr, Ptr, Ptr) -> Int),
        read,
    ),
    on_linux64(
        "6do_outER<S>PK<I>S4_RS4_P<E>S6_RS6_ 6do_outEv",
        sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr, Ptr, Ptr, Ptr) -> Int),
        write,
    ),
    on_linux64("10do_unshiftER<S>P<E>S3_RS3_ 10do_unshiftEv", sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr) -> Int), |c| {
        let (to, next) = (c.pointer(2)?, c.pointer(4)?);
        c.store_pointer(next, to)?;
        c.give(Outcome::NoConversion as i32)
    }),
    on_linux64("9do_lengthER<S>PK<E>S4_m 9do_lengthEv", sig!(fn(Ptr, Ptr, Ptr, Ptr, Size) -> Int), |c| {
        let (bytes, room) = (input(c)?, c.size(4)?);
        let length = converter(c)?.map_or(room.min(bytes.len() as u64), |it| it.read(&bytes, room).consumed as u64);
        c.give(length)
    }),
    on_linux64("11do_encodingEv", sig!(fn(Ptr) -> Int), |c| {
        c.give(Facet::of(c).encodings.is_none_or(|(_, external)| external == External::Ascii))
    }),
    on_linux64("16do_always_noconvEv", sig!(fn(Ptr) -> Bool), |c| c.give(Facet::of(c).encodings.is_none())),
    on_linux64("13do_max_lengthEv", sig!(fn(Ptr) -> Int), |c| {
        let length = converter(c)?.map_or(1, Converter::max_length);
        c.give(length)
    }),
];

const OTHERS: Table = &[
    on_linux64("D1Ev D2Ev", sig!(fn(Ptr)), nothing),
    on_linux64("C1Em C2Em", sig!(fn(Ptr, Size)), |c| {
        let (this, is_kept) = (c.pointer(0)?, c.size(1)? != 0);
        classes::set_class(c, this, c.class())?;
        c.store_int(this.offset(WORD), is_kept.into())?;
        c.give(())
    }),
];

pub(super) fn declare(library: &mut Library) {
    for facet in FACETS {
        let state = if facet.has_parameters() { "11__mbstate_t" } else { "S0_" };
        for (qualifier, table) in [("K", VIRTUAL), ("", OTHERS)] {
            for (name, &declaration) in table.iter().flat_map(|it| it.names().map(move |name| (name, it))) {
                let member = name.replace("<I>", facet.internal).replace("<E>", facet.external).replace("<S>", state);
                library.add(LibraryFunction::new(
                    format!("_ZN{qualifier}{}{member}", facet.class),
                    facet.class,
                    declaration,
                ));
            }
        }
    }
}

impl Facet {
    fn of(c: &Call<'_>) -> &'static Self {
        FACETS.iter().find(|facet| facet.class == c.class()).expect("only these facets have these members")
    }

    /// Whether it is a base from `<codecvt>`, whose objects hold a largest code and a mode.
    fn has_parameters(&self) -> bool {
        self.class.contains("_base")
    }

    fn unit_size(&self) -> usize {
        if self.internal == "Ds" { 2 } else { 4 }
    }
}

fn converter(c: &mut Call<'_>) -> Result<Option<Converter>, Stop> {
    let facet = Facet::of(c);
    let Some((internal, external)) = facet.encodings else { return Ok(None) };
    let (max_code, mode) = if facet.has_parameters() {
        // The base for `wchar_t` holds a C locale too.
        let fields = c.field(if facet.internal == "w" { 3 * WORD } else { 2 * WORD })?;
        (c.load_size(fields)?.min(MAX_CODE.into()) as u32, c.load_int(fields.offset(WORD))?)
    } else {
        (if external == External::Ascii { 0x7f } else { MAX_CODE }, 0)
    };
    Ok(Some(Converter { external, internal, max_code, mode }))
}

/// The bytes of the range in arguments 2 and 3.
fn input(c: &mut Call<'_>) -> Result<Vec<u8>, Stop> {
    let start = c.pointer(2)?;
    match distance(start, c.pointer(3)?) {
        0 => Ok(Vec::new()),
        length => Ok(c.guest.inspect(start, length)?.to_vec()),
    }
}

/// The bytes that the output has room for.
fn room(c: &mut Call<'_>) -> Result<u64, Stop> {
    Ok(distance(c.pointer(5)?, c.pointer(6)?))
}

/// Writes the output, and tells the caller how many bytes of each range were used.
fn finish(c: &mut Call<'_>, outcome: Outcome, consumed: usize, produced: &[u8]) -> LibraryResult {
    let (from, from_next, to, to_next) = (c.pointer(2)?, c.pointer(4)?, c.pointer(5)?, c.pointer(7)?);
    c.write_bytes(to, produced)?;
    c.store_pointer(from_next, from.offset(consumed as u64))?;
    c.store_pointer(to_next, to.offset(produced.len() as u64))?;
    c.give(outcome as i32)
}

fn read(c: &mut Call<'_>) -> LibraryResult {
    let Some(converter) = converter(c)? else { return finish(c, Outcome::NoConversion, 0, &[]) };
    let size = Facet::of(c).unit_size();
    let progress = converter.read(&input(c)?, room(c)? / size as u64);
    let bytes = progress.produced.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(size));
    finish(c, progress.outcome, progress.consumed, &Vec::from_iter(bytes))
}

fn write(c: &mut Call<'_>) -> LibraryResult {
    let Some(converter) = converter(c)? else { return finish(c, Outcome::NoConversion, 0, &[]) };
    let (size, bytes) = (Facet::of(c).unit_size(), input(c)?);
    let units = bytes.chunks_exact(size).map(|unit| unit.iter().rfold(0, |sum, &byte| sum << 8 | u32::from(byte)));
    let progress = converter.write(&Vec::from_iter(units), room(c)?);
    finish(c, progress.outcome, progress.consumed * size, &progress.produced)
}
