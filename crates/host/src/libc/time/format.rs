//! Dates as text, in the "C" locale: `strftime`, `asctime` and `ctime`.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::calendar::{DECIDING_FIELDS, load_field, shared_record, store_date, time_argument, zone_offset};
use super::date::{Date, Field, days_before};
use super::local::{self, Freshness};
use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux, on_unix, sig};
use crate::libc::encoding::{Encoding, wide_as_utf8, write_wide_units};

pub(crate) const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
pub(crate) const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];

/// The size of the buffer that `asctime_r` is given, and of the one that `asctime` has.
const LINE_SIZE: u64 = 26;
const SHARED_SIZE: u64 = 114;

pub(crate) const FUNCTIONS: Table = &[
    on_unix("strftime", sig!(fn(Ptr, Size, Ptr, Ptr) -> Size), strftime),
    on_linux("strftime_l __strftime_l", sig!(fn(Ptr, Size, Ptr, Ptr, Ptr) -> Size), strftime),
    on_linux("wcsftime", sig!(fn(Ptr, Size, Ptr, Ptr) -> Size), wcsftime),
    on_linux("wcsftime_l __wcsftime_l", sig!(fn(Ptr, Size, Ptr, Ptr, Ptr) -> Size), wcsftime),
    on_unix("asctime", sig!(fn(Ptr) -> Ptr), |c| {
        let (record, buffer) = (c.pointer(0)?, shared_buffer(c)?);
        give_line(c, (buffer, SHARED_SIZE), Source::Record(record))
    }),
    on_unix("asctime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (record, buffer) = (c.pointer(0)?, c.pointer(1)?);
        give_line(c, (buffer, LINE_SIZE), Source::Record(record))
    }),
    on_unix("ctime", sig!(fn(Ptr) -> Ptr), |c| {
        // It is `asctime` of `localtime`, and so overwrites the results of both.
        let (time, buffer, record) = (time_argument(c)?, shared_buffer(c)?, shared_record(c)?);
        let period = local::period_at(c, time, Freshness::Current)?;
        store_date(c, record, time, &period)?;
        give_line(c, (buffer, SHARED_SIZE), Source::Record(record))
    }),
    on_unix("ctime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (time, buffer) = (time_argument(c)?, c.pointer(1)?);
        let date = local::period_at(c, time, Freshness::AsLastRead)?.date_at(time)?;
        give_line(c, (buffer, LINE_SIZE), Source::Date(date))
    }),
];

fn strftime(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, size, format, record) = (c.pointer(0)?, c.size(1)?, c.string(2)?, c.pointer(3)?);
    let text = Printer { c, source: Source::Record(record) }.expand(&format, size)?;
    if text.len() as u64 >= size {
        return c.give(0);
    }
    c.write_text(buffer, &text)?;
    c.give(text.len())
}

fn wcsftime(c: &mut Call<'_>) -> LibraryResult {
    let (buffer, size, format, record) = (c.pointer(0)?, c.size(1)?, wide_as_utf8(c, 2)?, c.pointer(3)?);
    // A character takes at most four bytes.
    let text = Printer { c, source: Source::Record(record) }.expand(&format, size.saturating_mul(4))?;
    let text = Encoding::Utf8.decode_all(&text)?;
    if text.len() as u64 >= size {
        return c.give(0);
    }
    write_wide_units(c, buffer, &[&text[..], &[0]].concat())?;
    c.give(text.len())
}

/// What a conversion that stands for several does.
pub(crate) fn shorthand(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'c' => "%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => "%m/%d/%y",
        b'F' => "%Y-%m-%d",
        b'r' => "%I:%M:%S %p",
        b'R' => "%H:%M",
        b'T' | b'X' => "%H:%M:%S",
        _ => return None,
    })
}

fn shared_buffer(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("the result of `asctime` and `ctime`", SHARED_SIZE, |_, _| Ok(()))
}

/// Does what `asctime` does, in a buffer of the given size.
fn give_line(c: &mut Call<'_>, (buffer, size): (Pointer, u64), source: Source) -> LibraryResult {
    let mut printer = Printer { c, source };
    let names = printer.expand(b"%a %b", u64::MAX)?.escape_ascii().to_string().replace('?', "???");
    let mut text = format!("{names}{:3}", printer.field(Field::DayOfMonth)?);
    for (separator, field) in [(' ', Field::Hour), (':', Field::Minute), (':', Field::Second)] {
        let value = printer.field(field)?;
        text += &format!("{separator}{}{:02}", if value < 0 { "-" } else { "" }, value.abs());
    }
    let year = i32::try_from(printer.field(Field::Year)? + 1900).map_err(|_| Errno::OVERFLOW)?;
    text += &format!(" {year}\n");
    c.write_truncated(buffer, size, text.as_bytes())?;
    if text.len() as u64 >= size { Err(Errno::OVERFLOW.into()) } else { c.give(buffer) }
}

/// A record's fields are read only as a format needs them: the others may never have been set.
#[derive(Clone, Copy)]
enum Source {
    Record(Pointer),
    Date(Date),
}

enum Piece {
    /// A value, its least width, and what pads it.
    Number(i64, usize, u8),
    Text(Vec<u8>),
    /// A zone's seconds east of Greenwich.
    Offset(i64),
    /// Not even padding.
    Nothing,
}

impl Piece {
    /// `padding` is the last of the flags `_`, `-` and `0`.
    fn padded(self, width: usize, padding: Option<u8>) -> Vec<u8> {
        match self {
            Self::Text(text) => {
                let filler = if padding == Some(b'0') { b'0' } else { b' ' };
                std::iter::repeat_n(filler, width.saturating_sub(text.len())).chain(text).collect()
            }
            Self::Number(value, least, filler) => {
                let padding = padding.unwrap_or(filler);
                let width = if padding == b'-' { width } else { width.max(least) };
                let mut text = value.to_string().into_bytes();
                let sign = if padding == b'0' && value < 0 { vec![text.remove(0)] } else { Vec::new() };
                let rest = Self::Text(text).padded(width.saturating_sub(sign.len()), Some(padding));
                [sign, rest].concat()
            }
            // glibc gives the whole width to the sign, and again to the digits.
            Self::Offset(seconds) => {
                let (sign, minutes) = (if seconds < 0 { b'-' } else { b'+' }, (seconds / 60).abs());
                let parts = [Self::Text(vec![sign]), Self::Number(minutes / 60 * 100 + minutes % 60, 4, b'0')];
                parts.map(|part| part.padded(width, padding)).concat()
            }
            Self::Nothing => Vec::new(),
        }
    }
}

/// `E` and `O` change nothing in the "C" locale, but a conversion that does not take them is copied as text.
fn takes_modifier(letter: u8, modifier: Option<u8>) -> bool {
    match modifier {
        None => true,
        Some(b'E') => b"%CPRTXYZcnprstuxyz".contains(&letter),
        Some(_) => b"%BCGHIMPRSTUVWZbdeghjklmnprstuwyz".contains(&letter),
    }
}

/// What the flags `^` and `#` do to the letters of a conversion.
fn case(flags: &[u8], letter: u8, is_valid: bool) -> fn(&u8) -> u8 {
    match (letter, flags.contains(&b'#')) {
        (b'P', _) | (b'p' | b'Z', true) => u8::to_ascii_lowercase,
        (b'b' | b'h', true) => u8::to_ascii_uppercase,
        (b'a' | b'A' | b'B', true) if is_valid => u8::to_ascii_uppercase,
        _ if flags.contains(&b'^') => u8::to_ascii_uppercase,
        _ => |&byte| byte,
    }
}

struct Printer<'a, 'c> {
    c: &'a mut Call<'c>,
    source: Source,
}

impl Printer<'_, '_> {
    fn field(&mut self, field: Field) -> Result<i64, Stop> {
        let value = match self.source {
            Source::Record(record) => load_field(self.c, record, field)?,
            Source::Date(date) => return Ok(date[field as usize]),
        };
        // Beyond these, glibc's arithmetic overflows, or takes a remainder of a negative number.
        let is_absurd = match field {
            Field::Year | Field::Month => value > i64::from(i32::MAX) - 1901,
            Field::DayOfWeek => !(-300..=300).contains(&value),
            Field::DayOfYear => !(-300..=100_000).contains(&value),
            _ => false,
        };
        if is_absurd { Err(self.c.unsupported(format_args!("with {value} in a field of the date"))) } else { Ok(value) }
    }

    fn hour_on_dial(&mut self) -> Result<i64, Stop> {
        Ok(match self.field(Field::Hour)? {
            0 => 12,
            late @ 13.. => late - 12,
            hour => hour,
        })
    }

    /// A text that needs `room` bytes or more may be cut short, to no fewer than that.
    fn expand(&mut self, mut format: &[u8], room: u64) -> Result<Vec<u8>, Stop> {
        const MAX_LENGTH: usize = 1 << 24;
        let room = room.min(MAX_LENGTH as u64 + 1) as usize;
        let mut output = Vec::new();
        while let Some(start) = format.iter().position(|&byte| byte == b'%') {
            output.extend_from_slice(&format[..start]);
            let mut rest = &format[start + 1..];
            let mut take = |wanted: &[u8]| {
                let taken;
                (taken, rest) = rest.split_at(rest.iter().take_while(|byte| wanted.contains(byte)).count());
                taken
            };
            let (flags, digits) = (take(b"_-0^#"), take(b"0123456789"));
            let width = digits.iter().fold(0, |width, digit| (width * 10 + usize::from(digit - b'0')).min(room));
            let modifier = rest.first().copied().filter(|byte| b"EO".contains(byte));
            let rest = &rest[usize::from(modifier.is_some())..];
            let (letter, rest) = rest.split_first().map_or((0, rest), |(&letter, rest)| (letter, rest));
            let piece = if takes_modifier(letter, modifier) { self.piece(letter)? } else { None };
            let (case, padding) =
                (case(flags, letter, piece.is_some()), flags.iter().rfind(|flag| b"_-0".contains(flag)));
            let field = piece.unwrap_or_else(|| Piece::Text(format[start..format.len() - rest.len()].to_vec()));
            output.extend(field.padded(width, padding.copied()).iter().map(case));
            if output.len() > MAX_LENGTH {
                return Err(self.c.unsupported(format_args!("of more than 16 MiB")));
            } else if output.len() >= room {
                return Ok(output);
            }
            format = rest;
        }
        output.extend_from_slice(format);
        Ok(output)
    }

    fn name(&mut self, names: &[&str], field: Field, length: usize) -> Result<Piece, Stop> {
        let name = names.get(self.field(field)? as usize).unwrap_or(&"?");
        Ok(Piece::Text(name.bytes().take(length).collect()))
    }

    fn piece(&mut self, letter: u8) -> Result<Option<Piece>, Stop> {
        let (two_digits, text) = (|value| Piece::Number(value, 2, b'0'), |text: &str| Piece::Text(text.into()));
        Ok(Some(match letter {
            b'a' => self.name(&DAYS, Field::DayOfWeek, 3)?,
            b'A' => self.name(&DAYS, Field::DayOfWeek, usize::MAX)?,
            b'b' | b'h' => self.name(&MONTHS, Field::Month, 3)?,
            b'B' => self.name(&MONTHS, Field::Month, usize::MAX)?,
            b'C' => Piece::Number((self.field(Field::Year)? + 1900).div_euclid(100), 1, b'0'),
            b'y' => two_digits(self.field(Field::Year)?.rem_euclid(100)),
            b'Y' => Piece::Number(self.field(Field::Year)? + 1900, 1, b'0'),
            b'm' => two_digits(self.field(Field::Month)? + 1),
            b'd' => two_digits(self.field(Field::DayOfMonth)?),
            b'e' => Piece::Number(self.field(Field::DayOfMonth)?, 2, b' '),
            b'j' => Piece::Number(self.field(Field::DayOfYear)? + 1, 3, b'0'),
            b'H' => two_digits(self.field(Field::Hour)?),
            b'k' => Piece::Number(self.field(Field::Hour)?, 2, b' '),
            b'I' => two_digits(self.hour_on_dial()?),
            b'l' => Piece::Number(self.hour_on_dial()?, 2, b' '),
            b'M' => two_digits(self.field(Field::Minute)?),
            b'S' => two_digits(self.field(Field::Second)?),
            b's' => text(&self.time()?.to_string()),
            b'p' => text(if self.field(Field::Hour)? < 12 { "AM" } else { "PM" }),
            b'P' => text(if self.field(Field::Hour)? < 12 { "am" } else { "pm" }),
            b'u' => Piece::Number(self.days_since_monday()? + 1, 1, b'0'),
            b'w' => Piece::Number(self.field(Field::DayOfWeek)?, 1, b'0'),
            b'U' => two_digits((self.field(Field::DayOfYear)? + 7 - self.field(Field::DayOfWeek)?) / 7),
            b'W' => two_digits((self.field(Field::DayOfYear)? + 7 - self.days_since_monday()?) / 7),
            b'V' => two_digits(self.iso_week()?.1),
            b'G' => Piece::Number(self.iso_week()?.0, 1, b'0'),
            b'g' => two_digits(self.iso_week()?.0.rem_euclid(100)),
            b'z' | b'Z' => self.zone(letter)?,
            b'n' => text("\n"),
            b't' => text("\t"),
            b'%' => text("%"),
            _ => {
                return shorthand(letter)
                    .map(|format| self.expand(format.as_bytes(), u64::MAX).map(Piece::Text))
                    .transpose();
            }
        }))
    }

    /// What `mktime` would give.
    fn time(&mut self) -> Result<i64, Stop> {
        let mut date = Date::default();
        for field in DECIDING_FIELDS {
            date[field as usize] = self.field(field)?;
        }
        match local::time_of_date(self.c, date) {
            Err(Failure::Stop) => Err(Stop),
            time => Ok(time.unwrap_or(-1)),
        }
    }

    fn days_since_monday(&mut self) -> Result<i64, Stop> {
        Ok((self.field(Field::DayOfWeek)? + 6) % 7)
    }

    /// The year and number of the week, which belongs to the year of its Thursday.
    fn iso_week(&mut self) -> Result<(i64, i64), Stop> {
        let mut year = self.field(Field::Year)? + 1900;
        let thursday = days_before(year, 0) + self.field(Field::DayOfYear)? + 3 - self.days_since_monday()?;
        year += i64::from(thursday >= days_before(year + 1, 0)) - i64::from(thursday < days_before(year, 0));
        Ok((year, (thursday - days_before(year, 0)) / 7 + 1))
    }

    /// Nothing is known of the zone of a date that does not say whether it is in summer time.
    fn zone(&mut self, letter: u8) -> Result<Piece, Stop> {
        let Source::Record(record) = self.source else { return Ok(Piece::Nothing) };
        let offset = record.offset(zone_offset(self.c));
        if letter == b'z' {
            let is_known = self.field(Field::IsSummer)? >= 0;
            return Ok(if is_known { Piece::Offset(self.c.load_long(offset)?) } else { Piece::Nothing });
        }
        let name = self.c.load_pointer(offset.offset(self.c.word_size()))?;
        let name = if name.is_null() { Vec::new() } else { self.c.text(name)?.to_vec() };
        if !name.is_empty() {
            return Ok(Piece::Text(name));
        }
        Ok(Piece::Text(match self.field(Field::IsSummer)? {
            ..0 => name,
            0 => local::zone(self.c, Freshness::Current)?.standard.name,
            1 => local::zone(self.c, Freshness::Current)?.summer().name.clone(),
            2.. => b"?".into(),
        }))
    }
}
