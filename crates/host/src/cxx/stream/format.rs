//! Writes numbers to a stream, as `num_put` does in the "C" locale.

use llvet_machine::Kind;
use llvet_semantics::Stop;

use super::ios::Flags;
use super::output::{Piece, insert_bytes, padding};
use super::{OnThrow, Stream};
use crate::call::{Call, LibraryResult, on_linux64, sig, signed};
use crate::cxx::names::Members;
use crate::libc::number::parse::Signedness::{self, Signed, Unsigned};
use crate::libc::number::print::{Float, NumberClass, Style};

/// The most characters of fill or digits after the point that one number may have.
const MAX_FIELD: u64 = 1 << 26;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{ostream}",
        &[
            on_linux64("lsEs", sig!(fn(Ptr, Short) -> Ptr), |c| integer(c, 16, Signed)),
            on_linux64("lsEt", sig!(fn(Ptr, Short) -> Ptr), |c| integer(c, 16, Unsigned)),
            on_linux64("lsEi", sig!(fn(Ptr, Int) -> Ptr), |c| integer(c, 32, Signed)),
            on_linux64("lsEj", sig!(fn(Ptr, Int) -> Ptr), |c| integer(c, 32, Unsigned)),
            on_linux64("lsEl 9_M_insertIlEER{So|S2_}T_", sig!(fn(Ptr, Long) -> Ptr), |c| integer(c, 64, Signed)),
            on_linux64("lsEx 9_M_insertIxEER{So|S2_}T_", sig!(fn(Ptr, LongLong) -> Ptr), |c| integer(c, 64, Signed)),
            on_linux64("lsEm 9_M_insertImEER{So|S2_}T_", sig!(fn(Ptr, Size) -> Ptr), |c| integer(c, 64, Unsigned)),
            on_linux64("lsEy 9_M_insertIyEER{So|S2_}T_", sig!(fn(Ptr, LongLong) -> Ptr), |c| integer(c, 64, Unsigned)),
            on_linux64("lsEf", sig!(fn(Ptr, Float) -> Ptr), |c| float(c, 32)),
            on_linux64("lsEd 9_M_insertIdEER{So|S2_}T_", sig!(fn(Ptr, Double) -> Ptr), |c| float(c, 64)),
            on_linux64("lsEe 9_M_insertIeEER{So|S2_}T_", sig!(fn(Ptr, LongDouble) -> Ptr), |c| {
                let width = c.long_double_width()?;
                float(c, width)
            }),
            on_linux64("lsEb 9_M_insertIbEER{So|S2_}T_", sig!(fn(Ptr, Bool) -> Ptr), |c| {
                let value = c.boolean(1)?;
                insert(c, move |flags, _| match flags.has(Flags::BOOL_ALPHA) {
                    true => Numeral { prefix: String::new(), body: value.to_string() },
                    false => Numeral::integer(flags, value.into(), Some(value.into())),
                })
            }),
            on_linux64("lsEPKv 9_M_insertIPKvEER{So|S2_}T_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let pointer = c.pointer(1)?;
                pointer.provenance.inspect(|&provenance| c.guest.expose(provenance));
                insert_with(c, OnThrow::BadInPointer, move |_, _| {
                    Numeral::integer(Flags(Flags::HEXADECIMAL | Flags::SHOW_BASE), pointer.address, None)
                })
            }),
        ],
    ),
    (
        "",
        &[
            on_linux64(
                "_ZStlsIf{c}St11char_traitsI{c}EERSt13basic_ostreamIT0_T1_ES6_RKSt7complexIT_E",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| complex(c, 32, 4),
            ),
            on_linux64(
                "_ZStlsId{c}St11char_traitsI{c}EERSt13basic_ostreamIT0_T1_ES6_RKSt7complexIT_E",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| complex(c, 64, 8),
            ),
            on_linux64(
                "_ZStlsIe{c}St11char_traitsI{c}EERSt13basic_ostreamIT0_T1_ES6_RKSt7complexIT_E",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| {
                    let width = c.long_double_width()?;
                    complex(c, width, 16)
                },
            ),
        ],
    ),
];

/// The text of a number. Internal padding goes between its parts.
struct Numeral {
    prefix: String,
    body: String,
}

impl Numeral {
    /// `bits` is the value as unsigned, and `value` is given for a signed type.
    fn integer(flags: Flags, bits: u64, value: Option<i64>) -> Self {
        let shows_base = flags.has(Flags::SHOW_BASE) && bits != 0;
        let (prefix, body) = match (flags.radix(), value) {
            (8, _) => ("", format!("{}{bits:o}", if shows_base { "0" } else { "" })),
            (16, _) => (if shows_base { "0x" } else { "" }, format!("{bits:x}")),
            (_, Some(value)) => (sign(flags, value < 0), value.unsigned_abs().to_string()),
            (_, None) => ("", bits.to_string()),
        };
        Self { prefix: prefix.to_owned(), body }.in_case(flags.has(Flags::UPPERCASE))
    }

    fn float(flags: Flags, precision: i64, value: &Float) -> Self {
        let precision = usize::try_from(precision).ok();
        let (style, precision) = match (flags.has(Flags::FIXED), flags.has(Flags::SCIENTIFIC)) {
            (true, true) => (Style::Hexadecimal, None),
            (true, false) => (Style::Fixed, precision),
            (false, true) => (Style::Scientific, precision),
            (false, false) => (Style::General, precision),
        };
        let base = if style == Style::Hexadecimal && value.class == NumberClass::Finite { "0x" } else { "" };
        let (sign, body) =
            (sign(flags, value.is_negative), value.magnitude(style, precision, flags.has(Flags::SHOW_POINT)));
        let numeral = match sign {
            "" => Self { prefix: base.to_owned(), body },
            _ => Self { prefix: sign.to_owned(), body: format!("{base}{body}") },
        };
        numeral.in_case(flags.has(Flags::UPPERCASE) && style != Style::Fixed)
    }

    fn in_case(mut self, is_upper: bool) -> Self {
        if is_upper {
            self.prefix.make_ascii_uppercase();
            self.body.make_ascii_uppercase();
        }
        self
    }
}

fn sign(flags: Flags, is_negative: bool) -> &'static str {
    match is_negative {
        true => "-",
        false if flags.has(Flags::SHOW_POSITIVE) => "+",
        false => "",
    }
}

fn limited(c: &mut Call<'_>, count: u64) -> Result<usize, Stop> {
    if count > MAX_FIELD {
        Err(c.unsupported(format_args!("with a width or precision over {MAX_FIELD}")))
    } else {
        Ok(count as usize)
    }
}

fn flags_and_precision(c: &mut Call<'_>, stream: Stream) -> Result<(Flags, i64), Stop> {
    let precision = stream.ios.precision(c)?;
    limited(c, precision.max(0) as u64)?;
    Ok((stream.ios.flags(c)?, precision))
}

/// Writes what `make` gives for the stream's flags and precision.
fn insert(c: &mut Call<'_>, make: impl FnOnce(Flags, i64) -> Numeral + Clone + 'static) -> LibraryResult {
    insert_with(c, OnThrow::Bad, make)
}

fn insert_with(
    c: &mut Call<'_>,
    on_throw: OnThrow,
    make: impl FnOnce(Flags, i64) -> Numeral + Clone + 'static,
) -> LibraryResult {
    Stream::argument(c, 0)?.write(c, on_throw, |c, stream| {
        let (flags, precision) = flags_and_precision(c, stream)?;
        let Numeral { prefix, body } = make(flags, precision);
        let (fill, before, after) = padding(c, stream, (prefix.len() + body.len()) as u64)?;
        stream.ios.take_width(c)?;
        if before + after == 0 {
            return Ok(vec![Piece::Bytes((prefix + &body).into_bytes())]);
        }
        let [prefix, body] = [prefix, body].map(|text| Vec::from_iter(text.chars().map(u32::from)));
        let mut parts = [vec![fill; limited(c, before)?], prefix, body, vec![fill; limited(c, after)?]];
        if flags.0 & Flags::ADJUSTMENT == Flags::INTERNAL {
            parts.swap(0, 1);
        }
        Ok(vec![Piece::Characters(parts.concat())])
    })
}

fn integer(c: &mut Call<'_>, width: u32, signedness: Signedness) -> LibraryResult {
    let value = c.argument(1, Kind::Int(width))?;
    let (bits, value) = (value.bits.low_u64(), matches!(signedness, Signed).then(|| signed(value)));
    insert(c, move |flags, _| Numeral::integer(flags, bits, value))
}

fn float(c: &mut Call<'_>, width: u32) -> LibraryResult {
    let (bits, rounding) = (c.argument(1, Kind::Float(width))?.bits.clone(), c.rounding());
    insert(c, move |flags, precision| Numeral::float(flags, precision, &Float::of(&bits).rounding(rounding)))
}

/// Writes a `std::complex` whose parts take `size` bytes each.
fn complex(c: &mut Call<'_>, width: u32, size: u64) -> LibraryResult {
    let (stream, number) = (Stream::argument(c, 0)?, c.pointer(1)?);
    let (flags, precision) = flags_and_precision(c, stream)?;
    let mut part = |offset| {
        let value = c.load_defined(number.offset(offset), Kind::Float(width))?;
        let Numeral { prefix, body } = Numeral::float(flags, precision, &Float::of(&value.bits).rounding(c.rounding()));
        Ok::<_, Stop>(prefix + &body)
    };
    let text = format!("({},{})", part(0)?, part(size)?);
    insert_bytes(c, text.into_bytes())
}
