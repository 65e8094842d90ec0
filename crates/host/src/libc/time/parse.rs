//! `strptime`, in the "C" locale.

use std::ops::RangeInclusive;

use llvet_machine::{Kind, Pointer};

use super::calendar::{store_date, zone_offset};
use super::date::{DAY, Field, date_of, day_of_week, days_before};
use super::format::{DAYS, MONTHS, shorthand};
use super::local::{self, Freshness};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux, sig, signed};
use crate::libc::ctype::is_space;

pub(crate) const FUNCTIONS: Table = &[
    on_linux("strptime", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), strptime),
    on_linux("strptime_l", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), strptime),
];

/// What the text has said so far.
#[derive(Clone, Default)]
struct Reader<'a> {
    text: &'a [u8],
    /// What to store, in order. It is stored even if the rest of the text does not match.
    findings: Vec<Finding>,
    century: Option<i64>,
    /// For a year of two digits.
    is_short_year: bool,
    /// For an hour on the 12-hour clock.
    is_short_hour: bool,
    is_afternoon: bool,
    week: Option<i64>,
    /// Whether any week was one that starts on Sunday.
    starts_on_sunday: bool,
    /// Set by the first modifier that matters. glibc then keeps to the locale's digits, of which "C" has none, or to
    /// the plain ones.
    uses_own_digits: Option<bool>,
    /// Whether it met `%Ey`, for which glibc reads two numbers.
    has_era_year: bool,
}

#[derive(Clone, Copy)]
enum Finding {
    Field(Field, i64),
    Offset(i64),
    Time(i64),
}

fn strptime(c: &mut Call<'_>) -> LibraryResult {
    let (start, text, format, record) = (c.pointer(0)?, c.string(0)?, c.string(1)?, c.pointer(2)?);
    let mut reader = Reader { text: &text, ..Reader::default() };
    let is_matched = reader.read(&format).is_some();
    if reader.has_era_year {
        return Err(c.unsupported(format_args!("with `%Ey`")).into());
    }
    let mut record = Record { c, start: record, given: [false; 9] };
    for &finding in &reader.findings {
        record.store(finding)?;
    }
    if !is_matched {
        return c.give(Pointer::NULL);
    }
    record.complete(&reader)?;
    c.give(start.offset((text.len() - reader.text.len()) as u64))
}

impl<'a> Reader<'a> {
    fn take(&mut self, limit: usize, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.text) =
            self.text.split_at(self.text.iter().take(limit).take_while(|&&byte| is_wanted(byte)).count());
        taken
    }

    fn digits(&mut self, limit: usize) -> &'a [u8] {
        self.take(limit, |byte| byte.is_ascii_digit())
    }

    /// Stops before a digit that would take the number past its range.
    fn number(&mut self, range: RangeInclusive<i64>) -> Option<i64> {
        self.take(usize::MAX, is_space);
        let mut value = None;
        for _ in 0..=range.end().ilog10() {
            let &[digit] = self.digits(usize::from(value.unwrap_or(0) * 10 <= *range.end())) else { break };
            value = Some(value.unwrap_or(0) * 10 + i64::from(digit - b'0'));
        }
        value.filter(|value| range.contains(value))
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
        let mut format = format.iter().copied().peekable();
        while let Some(byte) = format.next() {
            match byte {
                b'%' => {
                    while format.next_if(|byte| b"_-0^#".contains(byte)).is_some() {}
                    while format.next_if(u8::is_ascii_digit).is_some() {}
                    let (modifier, letter) = (format.next_if(|byte| b"EO".contains(byte)), format.next()?);
                    modifier.map_or(Some(()), |modifier| self.modify(modifier, letter))?;
                    self.convert(letter)?;
                }
                _ if is_space(byte) => _ = self.take(usize::MAX, is_space),
                _ => self.text = self.text.strip_prefix(&[byte])?,
            }
        }
        Some(())
    }

    /// Gives `None` unless the conversion goes on as it would without its modifier.
    fn modify(&mut self, modifier: u8, letter: u8) -> Option<()> {
        let is_plain = match (modifier, letter) {
            (b'E', b'c' | b'x' | b'X') | (b'O', b'b' | b'B' | b'h') => true,
            (b'E', b'C' | b'Y') => !*self.uses_own_digits.get_or_insert(false),
            (b'E', b'y') => {
                self.has_era_year = self.uses_own_digits != Some(false);
                !self.has_era_year
            }
            (b'O', _) if b"deHImMSUWVwy".contains(&letter) => {
                let earlier = self.uses_own_digits;
                self.uses_own_digits.get_or_insert(true);
                earlier != Some(true)
            }
            _ => false,
        };
        is_plain.then_some(())
    }

    fn convert(&mut self, letter: u8) -> Option<()> {
        if let Some(format) = shorthand(letter) {
            // Nothing is kept of one that fails.
            let kept = self.findings.len();
            return self.read(format.as_bytes()).or_else(|| {
                self.findings.truncate(kept);
                None
            });
        }
        let (field, value) = match letter {
            b'a' | b'A' => (Field::DayOfWeek, self.name(&DAYS)?),
            b'u' => (Field::DayOfWeek, self.number(1..=7)? % 7),
            b'w' => (Field::DayOfWeek, self.number(0..=6)?),
            b'b' | b'B' | b'h' => (Field::Month, self.name(&MONTHS)?),
            b'm' => (Field::Month, self.number(1..=12)? - 1),
            b'd' | b'e' => (Field::DayOfMonth, self.number(1..=31)?),
            b'j' => (Field::DayOfYear, self.number(1..=366)? - 1),
            b'y' => (Field::Year, self.number(0..=99).map(|year| if year < 69 { year + 100 } else { year })?),
            b'Y' => (Field::Year, self.number(0..=9999)? - 1900),
            b'H' | b'k' => (Field::Hour, self.number(0..=23)?),
            b'I' | b'l' => (Field::Hour, self.number(1..=12)? % 12),
            b'M' => (Field::Minute, self.number(0..=59)?),
            b'S' => (Field::Second, self.number(0..=61)?),
            _ => return self.convert_other(letter),
        };
        match field {
            Field::Hour => self.is_short_hour = matches!(letter, b'I' | b'l'),
            Field::Year => self.is_short_year = letter == b'y',
            _ => {}
        }
        self.findings.push(Finding::Field(field, value));
        Some(())
    }

    fn convert_other(&mut self, letter: u8) -> Option<()> {
        match letter {
            b'%' => self.text = self.text.strip_prefix(b"%")?,
            b'n' | b't' => self.read(b" ")?,
            b'C' => self.century = Some(self.number(0..=99)?),
            b'p' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            b'U' | b'W' => {
                self.week = Some(self.number(0..=53)?);
                self.starts_on_sunday |= letter == b'U';
            }
            // glibc reads these, and makes nothing of them.
            b'g' => _ = self.number(0..=99)?,
            b'G' => _ = self.digits(usize::MAX).first()?,
            b'V' => _ = self.number(0..=53)?,
            b's' => {
                let digits = Some(self.digits(usize::MAX)).filter(|digits| !digits.is_empty())?;
                let append = |time: i64, digit: &u8| time.wrapping_mul(10).wrapping_add((digit - b'0').into());
                self.findings.push(Finding::Time(digits.iter().fold(0, append)));
            }
            b'z' => {
                let offset = self.zone()?;
                self.findings.push(Finding::Offset(offset));
            }
            b'Z' => {
                self.take(usize::MAX, is_space);
                self.take(usize::MAX, |byte| !is_space(byte));
            }
            _ => return None,
        }
        Some(())
    }

    fn zone(&mut self) -> Option<i64> {
        self.take(usize::MAX, is_space);
        let sign = match self.take(1, |_| true) {
            b"Z" => return Some(0),
            b"+" => 1,
            b"-" => -1,
            _ => return None,
        };
        let pair = |digits: &[u8]| Some(i64::from(digits.get(1)? - b'0') + 10 * i64::from(digits[0] - b'0'));
        let hours = pair(self.digits(2))?;
        if let [b':', b'0'..=b'9', ..] = self.text {
            self.text = &self.text[1..];
        }
        let minutes = match self.digits(2) {
            [] => 0,
            digits => pair(digits).filter(|&minutes| minutes < 60)?,
        };
        Some(sign * (hours * 3600 + minutes * 60))
    }
}

/// The program's `struct tm`.
struct Record<'a, 'c> {
    c: &'a mut Call<'c>,
    start: Pointer,
    /// The fields that a conversion of their own has set.
    given: [bool; 9],
}

impl Record<'_, '_> {
    fn has(&self, field: Field) -> bool {
        self.given[field as usize]
    }

    /// A field that the text lacks is as the program left it, which need not have set it.
    fn get(&mut self, field: Field) -> Result<Option<i64>, Failure> {
        let held = self.c.guest.load(self.start.offset(4 * field as u64), Kind::Int(32))?;
        Ok(held.origin().is_none().then(|| signed(&held)))
    }

    fn set(&mut self, field: Field, value: i64) -> Result<(), Failure> {
        Ok(self.c.store_int(self.start.offset(4 * field as u64), value as i32)?)
    }

    fn store(&mut self, finding: Finding) -> Result<(), Failure> {
        match finding {
            Finding::Field(field, value) => {
                self.given[field as usize] = true;
                self.set(field, value)
            }
            Finding::Offset(offset) => Ok(self.c.store_long(self.start.offset(zone_offset(self.c)), offset)?),
            Finding::Time(time) => {
                let period = local::period_at(self.c, time, Freshness::AsLastRead);
                match period.and_then(|period| store_date(self.c, self.start, time, &period)) {
                    Err(Failure::Errno(_)) => {
                        Err(self.c.unsupported(format_args!("of a time that has no year")).into())
                    }
                    stored => stored,
                }
            }
        }
    }

    /// Works out the fields that follow from the others.
    fn complete(&mut self, reader: &Reader<'_>) -> Result<(), Failure> {
        if reader.is_short_hour && reader.is_afternoon {
            let hour = self.get(Field::Hour)?.unwrap_or(0);
            self.set(Field::Hour, hour + 12)?;
        }
        if let Some(century) = reader.century {
            let rest = if reader.is_short_year { self.get(Field::Year)?.unwrap_or(0) % 100 } else { 0 };
            self.store(Finding::Field(Field::Year, century * 100 - 1900 + rest))?;
        }
        let Some(year) = self.get(Field::Year)?.map(|year| year + 1900) else { return Ok(()) };
        if [Field::Year, Field::Month, Field::DayOfMonth].into_iter().any(|field| self.has(field)) {
            self.complete_days(year)?;
        }
        let (Some(week), true) = (reader.week, self.has(Field::DayOfWeek)) else { return Ok(()) };
        if !self.has(Field::DayOfYear) {
            let (first, weekday) = (i64::from(!reader.starts_on_sunday), self.get(Field::DayOfWeek)?.unwrap_or(0));
            let week_one = (first - self.day_of_week(year, 0, 1)?).rem_euclid(7);
            self.set(Field::DayOfYear, week_one + (week - 1) * 7 + (weekday - first).rem_euclid(7))?;
        }
        self.complete_month_and_day(year)
    }

    fn complete_days(&mut self, year: i64) -> Result<(), Failure> {
        if self.has(Field::DayOfYear) && !self.has(Field::DayOfWeek) {
            self.complete_month_and_day(year)?;
        }
        let (Some(month @ 0..12), Some(day)) = (self.get(Field::Month)?, self.get(Field::DayOfMonth)?) else {
            return Ok(());
        };
        if !self.has(Field::DayOfWeek) {
            let weekday = self.day_of_week(year, month, day)?;
            self.set(Field::DayOfWeek, weekday)?;
        }
        if !self.has(Field::DayOfYear) {
            self.set(Field::DayOfYear, days_before(year, month) - days_before(year, 0) + day - 1)?;
        }
        Ok(())
    }

    /// Takes from the day of the year whichever of the two the text lacks.
    fn complete_month_and_day(&mut self, year: i64) -> Result<(), Failure> {
        let lacking = Vec::from_iter([Field::Month, Field::DayOfMonth].into_iter().filter(|&field| !self.has(field)));
        let days = days_before(year, 0) + self.get(Field::DayOfYear)?.unwrap_or(0);
        if !lacking.is_empty() && !(days_before(year, 0)..days_before(year + 1, 0)).contains(&days) {
            // glibc reads past the end of its table of months.
            return Err(self.c.unsupported(format_args!("of a day that lies outside its year")).into());
        }
        let date = date_of(days * DAY)?;
        lacking.into_iter().try_for_each(|field| self.set(field, date[field as usize]))
    }

    fn day_of_week(&mut self, year: i64, month: i64, day: i64) -> Result<i64, Failure> {
        if (year, month) < (0, 2) {
            // glibc miscounts their leap days.
            return Err(self.c.unsupported(format_args!("of a date before March of the year 0")).into());
        }
        Ok(day_of_week(days_before(year, month) + day - 1))
    }
}
