//! `strptime`, in the "C" locale.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::calendar::{DAY, Field, date_of, days_before, zone_offset};
use super::format::{DAYS, MONTHS, shorthand};
use crate::call::{Call, LibraryResult, Table, on_linux, sig, signed};
use crate::libc::ctype::is_space;

/// What the text has said so far.
#[derive(Default)]
struct Reader<'a> {
    text: &'a [u8],
    fields: [Option<i64>; 9],
    century: Option<i64>,
    /// For an hour on the 12-hour clock.
    is_short_hour: bool,
    is_afternoon: bool,
    zone_offset: Option<i64>,
    /// A conversion that glibc has and this does not.
    unknown: Option<u8>,
}

pub(crate) const FUNCTIONS: Table = &[on_linux("strptime", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), strptime)];

fn strptime(c: &mut Call<'_>) -> LibraryResult {
    let (start, text, format, record) = (c.pointer(0)?, c.string(0)?, c.string(1)?, c.pointer(2)?);
    let mut reader = Reader { text: &text, ..Reader::default() };
    let is_matched = reader.read(&format).is_some();
    if let Some(letter) = reader.unknown {
        return Err(c.unsupported(format_args!("with `%{}`", char::from(letter))).into());
    } else if !is_matched {
        return c.give(Pointer::NULL);
    }
    reader.complete(c, record)?;
    for (index, value) in (0..).zip(reader.fields) {
        value.map_or(Ok(()), |value| c.store_int(record.offset(4 * index), value as i32))?;
    }
    reader.zone_offset.map_or(Ok(()), |offset| c.store_long(record.offset(zone_offset(c)), offset))?;
    c.give(start.offset((text.len() - reader.text.len()) as u64))
}

impl Reader<'_> {
    fn take(&mut self, limit: usize, is_wanted: impl Fn(u8) -> bool) -> &[u8] {
        let taken;
        (taken, self.text) =
            self.text.split_at(self.text.iter().take(limit).take_while(|&&byte| is_wanted(byte)).count());
        taken
    }

    /// Stops before a digit that would take the number past `most`.
    fn number(&mut self, least: i64, most: i64) -> Option<i64> {
        self.take(usize::MAX, is_space);
        let mut value = None;
        for _ in 0..=most.ilog10() {
            let limit = usize::from(value.unwrap_or(0) * 10 <= most);
            let &[digit] = self.take(limit, |byte| byte.is_ascii_digit()) else { break };
            value = Some(value.unwrap_or(0) * 10 + i64::from(digit - b'0'));
        }
        value.filter(|value| (least..=most).contains(value))
    }

    /// The index of a name, or of its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<i64> {
        let mut spellings =
            (0..).zip(names).flat_map(|(index, &name)| [(index, name), (index, &name[..name.len().min(3)])]);
        let (index, name) = spellings.find(|(_, name)| {
            self.text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
        })?;
        self.text = &self.text[name.len()..];
        Some(index)
    }

    fn read(&mut self, format: &[u8]) -> Option<()> {
        let mut format = format.iter().copied();
        while let Some(byte) = format.next() {
            match byte {
                b'%' => self.convert(format.find(|byte| !b"_-0^#123456789EO".contains(byte))?)?,
                _ if is_space(byte) => _ = self.take(usize::MAX, is_space),
                _ => self.text = self.text.strip_prefix(&[byte])?,
            }
        }
        Some(())
    }

    fn convert(&mut self, letter: u8) -> Option<()> {
        if let Some(format) = shorthand(letter) {
            return self.read(format.as_bytes());
        }
        let (field, value) = match letter {
            b'a' | b'A' => (Field::DayOfWeek, self.name(&DAYS)?),
            b'u' => (Field::DayOfWeek, self.number(1, 7)? % 7),
            b'w' => (Field::DayOfWeek, self.number(0, 6)?),
            b'b' | b'B' | b'h' => (Field::Month, self.name(&MONTHS)?),
            b'm' => (Field::Month, self.number(1, 12)? - 1),
            b'd' | b'e' => (Field::DayOfMonth, self.number(1, 31)?),
            b'j' => (Field::DayOfYear, self.number(1, 366)? - 1),
            b'y' => (Field::Year, self.number(0, 99).map(|year| if year < 69 { year + 100 } else { year })?),
            b'Y' => (Field::Year, self.number(0, 9999)? - 1900),
            b'H' | b'k' => (Field::Hour, self.number(0, 23)?),
            b'I' | b'l' => (Field::Hour, self.number(1, 12)? % 12),
            b'M' => (Field::Minute, self.number(0, 59)?),
            b'S' => (Field::Second, self.number(0, 61)?),
            _ => return self.convert_other(letter),
        };
        self.is_short_hour |= matches!(letter, b'I' | b'l');
        self.fields[field as usize] = Some(value);
        Some(())
    }

    fn convert_other(&mut self, letter: u8) -> Option<()> {
        match letter {
            b'%' => self.text = self.text.strip_prefix(b"%")?,
            b'n' | b't' => self.read(b" ")?,
            b'C' => self.century = Some(self.number(0, 99)?),
            b'p' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            b's' => {
                self.fields = date_of(self.number(0, 1 << 55)?).ok()?.map(Some);
                self.zone_offset = Some(0);
            }
            b'z' => self.zone_offset = Some(self.zone()?),
            b'Z' => {
                self.take(usize::MAX, is_space);
                self.take(usize::MAX, |byte| !is_space(byte));
            }
            _ => {
                self.unknown = b"gGUVW".contains(&letter).then_some(letter);
                return None;
            }
        }
        Some(())
    }

    fn zone(&mut self) -> Option<i64> {
        self.take(usize::MAX, is_space);
        let sign = [0, 1, -1][self.name(&["Z", "+", "-"])? as usize];
        if sign == 0 {
            return Some(0);
        }
        let hours = self.number(0, 99)?;
        self.take(1, |byte| byte == b':');
        let minutes = if self.text.first().is_some_and(u8::is_ascii_digit) { self.number(0, 59)? } else { 0 };
        Some(sign * (hours * 3600 + minutes * 60))
    }

    /// Works out the fields that follow from the others.
    fn complete(&mut self, c: &mut Call<'_>, record: Pointer) -> Result<(), Stop> {
        let [_, _, hour, day, month, year, day_of_week, day_of_year, _] = &mut self.fields;
        *hour = hour.map(|hour| hour + if self.is_short_hour && self.is_afternoon { 12 } else { 0 });
        *year = self.century.map(|century| century * 100 - 1900 + year.unwrap_or(0).rem_euclid(100)).or(*year);
        if day.or(*month).or(*year).is_none() {
            return Ok(());
        }
        // A field that the text lacks comes from the record, where the program need not have set it.
        let mut given = |value: Option<i64>, field: Field| {
            let held = c.guest.load(record.offset(4 * field as u64), llvet_machine::Kind::Int(32))?;
            Ok(value.or(held.origin().is_none().then(|| signed(&held))))
        };
        let Some(year) = given(*year, Field::Year)?.map(|year| year + 1900) else { return Ok(()) };
        let days = match (*day_of_year, given(*month, Field::Month)?, given(*day, Field::DayOfMonth)?) {
            (Some(elapsed), ..) if day.and(*month).is_none() => {
                let days = days_before(year, 0) + elapsed;
                let date = date_of(days * DAY).unwrap_or_default();
                (*day, *month) =
                    (day.or(Some(date[Field::DayOfMonth as usize])), month.or(Some(date[Field::Month as usize])));
                days
            }
            (_, Some(month @ 0..12), Some(day)) => days_before(year, month) + day - 1,
            _ => return Ok(()),
        };
        day_of_week.get_or_insert((days + 4).rem_euclid(7));
        day_of_year.get_or_insert(days - days_before(year, 0));
        Ok(())
    }
}
