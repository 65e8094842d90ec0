//! Prints floats as `printf` does: exactly, and by default with ties to even.

use llvet_semantics::Bits;
use llvet_semantics::float::{self, Format, Round};
use num_bigint::BigUint;

use super::format_of;

/// The conversions `%f`, `%e`, `%g` and `%a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Fixed,
    Scientific,
    General,
    Hexadecimal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberClass {
    Finite,
    Infinite,
    Nan,
}

/// A float of any format. If finite, its magnitude is `significand * 2^exponent`.
pub(crate) struct Float {
    pub(crate) is_negative: bool,
    pub(crate) class: NumberClass,
    significand: u128,
    exponent: i32,
    format: Format,
    direction: Round,
}

/// No float has a digit other than zero this far after its point.
const EXACT_PLACES: usize = 16_500;

impl Float {
    pub(crate) fn of(bits: &Bits) -> Self {
        let (format, bits) = (format_of(bits.width()), bits.low_u128());
        // `%a` shows a `float` as the `double` that C would have passed.
        let (format, bits) = match format {
            Format::Single => (Format::Double, format.convert(bits, Format::Double)),
            _ => (format, bits),
        };
        let class = match format.class(bits) {
            float::FloatClass::SignalingNan | float::FloatClass::QuietNan => NumberClass::Nan,
            float::FloatClass::Infinite => NumberClass::Infinite,
            _ => NumberClass::Finite,
        };
        let (significand, exponent) = format.unpack(bits);
        Self {
            is_negative: format.is_negative(bits),
            class,
            significand,
            exponent,
            format,
            direction: Round::NearestTiesToEven,
        }
    }

    /// The same, with its digits rounded in `direction`.
    pub(crate) fn rounding(self, direction: Round) -> Self {
        Self { direction, ..self }
    }

    /// Whether to raise the last digit, if dropping the rest is inexact and the nearest number lies above.
    fn rounds_up(&self, is_inexact: bool, is_nearer_above: bool) -> bool {
        match self.direction {
            Round::TowardZero => false,
            Round::TowardPositive => is_inexact && !self.is_negative,
            Round::TowardNegative => is_inexact && self.is_negative,
            _ => is_nearer_above,
        }
    }

    /// The text without its sign or `0x`, in lower case. `keeps_point` is the `#` flag.
    pub(crate) fn magnitude(&self, style: Style, precision: Option<usize>, keeps_point: bool) -> String {
        let places = precision.unwrap_or(6);
        let (mut digits, suffix) = match (self.class, style) {
            (NumberClass::Nan, _) => return "nan".into(),
            (NumberClass::Infinite, _) => return "inf".into(),
            (_, Style::Fixed) => (self.fixed(places), String::new()),
            (_, Style::Scientific) => with_exponent(self.significant(places + 1)),
            (_, Style::General) => self.general(places.max(1)),
            (_, Style::Hexadecimal) => self.hexadecimal(precision),
        };
        if !keeps_point && style == Style::General || style == Style::Hexadecimal && precision.is_none() {
            digits.truncate(digits.trim_end_matches('0').len());
        }
        if !keeps_point && digits.ends_with('.') {
            digits.pop();
        }
        digits + &suffix
    }

    /// The digits of the magnitude times `10^power`, rounded to a whole number.
    fn scaled(&self, power: i64) -> String {
        let exact = power.min(EXACT_PLACES as i64);
        let digits =
            self.scaled_in_128_bits(exact).map_or_else(|| self.scaled_in_any_size(exact), |value| value.to_string());
        digits + &"0".repeat((power - exact) as usize)
    }

    fn scaled_in_128_bits(&self, power: i64) -> Option<u128> {
        let product = self.significand.checked_mul(10u128.checked_pow(power.try_into().ok()?)?)?;
        let shift = u32::try_from(-self.exponent).ok().filter(|shift| (1..127).contains(shift))?;
        let (quotient, twice_rest) = (product >> shift, (product & ((1 << shift) - 1)) << 1);
        Some(quotient + u128::from(self.rounds_up(twice_rest != 0, twice_rest + (quotient & 1) > 1 << shift)))
    }

    fn scaled_in_any_size(&self, power: i64) -> String {
        let side = |twos: i32, tens: i64| BigUint::from(10u8).pow(tens.max(0) as u32) << twos.max(0);
        let (above, below) = (side(self.exponent, power) * self.significand, side(-self.exponent, -power));
        let (quotient, twice_rest) = (&above / &below, (above % &below) << 1u8);
        let rounds_up = self.rounds_up(twice_rest != BigUint::ZERO, twice_rest + u8::from(quotient.bit(0)) > below);
        (quotient + u8::from(rounds_up)).to_string()
    }

    fn fixed(&self, places: usize) -> String {
        let digits = self.scaled(places as i64);
        let mut digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        digits.insert(digits.len() - places, '.');
        digits
    }

    /// The first `count` significant digits, and the power of ten of the first.
    fn significant(&self, count: usize) -> (String, i64) {
        if self.significand == 0 {
            return ("0".repeat(count), 0);
        }
        // The estimate is never too high, and too many digits show that it is too low.
        let twos = self.significand.ilog2() as i32 + self.exponent;
        let mut power = (f64::from(twos) * std::f64::consts::LOG10_2).floor() as i64;
        loop {
            let digits = self.scaled(count as i64 - 1 - power);
            if digits.len() <= count {
                return (digits, power);
            }
            power += 1;
        }
    }

    fn general(&self, count: usize) -> (String, String) {
        match self.significant(count) {
            (digits, power @ -4..0) => (format!("0.{}{digits}", "0".repeat((-1 - power) as usize)), String::new()),
            (mut digits, power @ 0..) if power < count as i64 => {
                digits.insert(power as usize + 1, '.');
                (digits, String::new())
            }
            other => with_exponent(other),
        }
    }

    fn hexadecimal(&self, precision: Option<usize>) -> (String, String) {
        // The digit before the point holds one bit, but four in `x86_fp80`.
        let all_places = match self.format {
            Format::X87 => 15,
            Format::Quad => 28,
            _ => 13,
        };
        let places = precision.unwrap_or(all_places).min(all_places);
        let dropped = 4 * (all_places - places);
        let (kept, twice_rest) = (self.significand >> dropped, (self.significand & ((1 << dropped) - 1)) << 1);
        let mut rounded = kept + u128::from(self.rounds_up(twice_rest != 0, twice_rest + (kept & 1) > 1 << dropped));
        let mut exponent = if self.significand == 0 { 0 } else { self.exponent + 4 * all_places as i32 };
        if rounded >> (4 * places) > 0xf {
            (rounded, exponent) = (rounded >> 4, exponent + 4);
        }
        let mut digits = format!("{rounded:0width$x}", width = places + 1);
        digits.insert(1, '.');
        (digits + &"0".repeat(precision.unwrap_or(0).saturating_sub(places)), format!("p{exponent:+}"))
    }
}

fn with_exponent((mut digits, power): (String, i64)) -> (String, String) {
    digits.insert(1, '.');
    (digits, format!("e{power:+03}"))
}

#[cfg(test)]
mod tests {
    use llvet_semantics::Bits;
    use rand_xoshiro::Xoshiro256StarStar;
    use rand_xoshiro::rand_core::{RngCore, SeedableRng};

    use super::{Float, Style};

    fn print(value: f64, style: Style, precision: Option<usize>) -> String {
        Float::of(&Bits::new(64, value.to_bits().into())).magnitude(style, precision, false)
    }

    #[test]
    fn digits_agree_with_rusts_exact_printing() {
        let mut random = Xoshiro256StarStar::seed_from_u64(1);
        for round in 0..4000 {
            let bits = random.next_u64() % f64::INFINITY.to_bits();
            let value = if round % 2 == 0 { f64::from_bits(bits) } else { (bits % 100_000) as f64 / 64.0 };
            let places = round % 23;
            assert_eq!(print(value, Style::Fixed, Some(places)), format!("{value:.places$}"));
            let expected = format!("{value:.places$e}");
            let (digits, power) = expected.split_once('e').unwrap();
            let power: i32 = power.parse().unwrap();
            assert_eq!(print(value, Style::Scientific, Some(places)), format!("{digits}e{power:+03}"));
        }
    }

    #[test]
    fn general_and_hexadecimal_styles() {
        for (value, expected) in [(0.0, "0"), (100.0, "100"), (999999.5, "1e+06"), (0.0001, "0.0001"), (1e-5, "1e-05")]
        {
            assert_eq!(print(value, Style::General, None), expected);
        }
        assert_eq!(print(1.0, Style::Hexadecimal, None), "1p+0");
        assert_eq!(print(5e-324, Style::Hexadecimal, None), "0.0000000000001p-1022");
        assert_eq!(print(1.5, Style::Hexadecimal, Some(0)), "2p+0");
    }
}
