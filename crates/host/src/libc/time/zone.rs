//! Time zones as a POSIX rule describes them, such as `CET-1CEST,M3.5.0,M10.5.0/3`.

use std::ops::RangeInclusive;

use super::date::{DAY, Date, Field, HOUR, date_of, day_of_week, days_before};
use crate::call::Errno;

/// Standard time or summer time.
#[derive(Clone)]
pub(super) struct Period {
    pub(super) name: Vec<u8>,
    /// Seconds east of Greenwich.
    pub(super) offset: i64,
    pub(super) is_summer: bool,
}

impl Period {
    pub(super) fn universal(name: &str) -> Self {
        Self { name: name.into(), offset: 0, is_summer: false }
    }

    /// What its clocks show at `time`.
    pub(super) fn date_at(&self, time: i64) -> Result<Date, Errno> {
        let mut date = date_of(time.saturating_add(self.offset))?;
        date[Field::IsSummer as usize] = self.is_summer.into();
        Ok(date)
    }
}

#[derive(Clone, Copy)]
enum Day {
    /// From 1, without the 29th of February.
    Julian(i64),
    /// From 0.
    Ordinal(i64),
    /// Week 5 is the last.
    InMonth { month: i64, week: i64, weekday: i64 },
}

/// When the clocks change each year, by the clocks before the change.
#[derive(Clone, Copy)]
struct Change {
    day: Day,
    seconds: i64,
}

impl Change {
    /// Its local time in `year`.
    fn time_in(self, year: i64) -> i64 {
        let before = |month| days_before(year, month) - days_before(year, 0);
        let day = match self.day {
            Day::Julian(day @ 60..) => before(2) + day - 60,
            Day::Julian(day) => day - 1,
            Day::Ordinal(day) => day,
            Day::InMonth { month, week, weekday } => {
                let first = before(month) + (weekday - day_of_week(days_before(year, month))).rem_euclid(7);
                let day = first + 7 * (week - 1);
                if day < before(month + 1) { day } else { day - 7 }
            }
        };
        // glibc puts the changes of all earlier years in 1970.
        (days_before(year.max(1970), 0) + day) * DAY + self.seconds
    }
}

#[derive(Clone)]
pub(super) struct Zone {
    pub(super) standard: Period,
    /// With its start and its end.
    summer: Option<(Period, [Change; 2])>,
}

impl Zone {
    /// Reads a value of `TZ`. Gives `None` for one whose meaning depends on the files of a zone database.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let fixed = |standard| Some(Self { standard, summer: None });
        let mut reader = Reader(text.strip_prefix(b":").unwrap_or(text));
        match reader.0 {
            b"" | b"UTC" | b"Etc/UTC" => return fixed(Period::universal("UTC")),
            b"GMT" => return fixed(Period::universal("GMT")),
            _ => {}
        }
        let standard = Period { name: reader.name()?, offset: -reader.duration(24)?, is_summer: false };
        if reader.0.is_empty() {
            return fixed(standard);
        }
        let name = reader.name()?;
        let offset = if reader.0.starts_with(b",") { standard.offset + HOUR } else { -reader.duration(24)? };
        let summer = (Period { name, offset, is_summer: true }, [reader.change()?, reader.change()?]);
        reader.0.is_empty().then_some(Self { standard, summer: Some(summer) })
    }

    /// Summer time, or standard time if there is none.
    pub(super) fn summer(&self) -> &Period {
        self.summer.as_ref().map_or(&self.standard, |(period, _)| period)
    }

    /// Whether glibc can count the days up to `time`, which it needs to if the clocks change.
    pub(super) fn reaches(&self, time: i64) -> bool {
        self.summer.is_none() || time / DAY < i32::MAX.into() || date_of(time).is_err()
    }

    pub(super) fn period_at(&self, time: i64) -> Result<&Period, Errno> {
        let Some((summer, [start, end])) = &self.summer else { return Ok(&self.standard) };
        let year = date_of(time)?[Field::Year as usize] + 1900;
        let (start, end) = (start.time_in(year) - self.standard.offset, end.time_in(year) - summer.offset);
        let is_summer = if start > end { !(end..start).contains(&time) } else { (start..end).contains(&time) };
        Ok(if is_summer { summer } else { &self.standard })
    }

    /// The offset by which to read clocks that show `shown`, and that are or are not said to be on summer time.
    /// Where they show it twice and nothing is said, `guess` decides.
    pub(super) fn offset_for(&self, shown: i64, is_summer: Option<bool>, guess: i64) -> Result<i64, Errno> {
        /// glibc looks for the period that was asked for in steps of nearly a week, for about seven years each way.
        const STRIDE: i64 = 601_200;
        const STRIDES: i64 = 381;
        let first = self.period_at(shown - guess)?;
        let second = self.period_at(shown - first.offset)?;
        let third = self.period_at(shown - second.offset)?;
        if third.offset != second.offset {
            // The clocks skip this time. By the offset of one period it lies in the other.
            let as_summer = is_summer.unwrap_or(false);
            return Ok(if second.is_summer == as_summer { second.offset } else { third.offset });
        }
        let (time, Some(wanted)) = (shown - second.offset, is_summer.filter(|&wanted| wanted != third.is_summer))
        else {
            return Ok(second.offset);
        };
        for probe in (1..=STRIDES).flat_map(|count| [time - count * STRIDE, time + count * STRIDE]) {
            if let Some(period) = self.period_at(probe).ok().filter(|period| period.is_summer == wanted) {
                return Ok(period.offset);
            }
        }
        Ok(second.offset + if wanted { HOUR } else { -HOUR })
    }
}

/// The rest of a rule.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn eat(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).inspect(|rest| self.0 = rest).is_some()
    }

    fn take(&mut self, is_wanted: fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.0) = self.0.split_at(self.0.iter().take_while(|byte| is_wanted(byte)).count());
        taken
    }

    fn number(&mut self, range: RangeInclusive<i64>) -> Option<i64> {
        str::from_utf8(self.take(u8::is_ascii_digit)).ok()?.parse().ok().filter(|number| range.contains(number))
    }

    fn number_after(&mut self, separator: u8, range: RangeInclusive<i64>) -> Option<i64> {
        if self.eat(separator) { self.number(range) } else { None }
    }

    fn name(&mut self) -> Option<Vec<u8>> {
        let is_quoted = self.eat(b'<');
        let name = match is_quoted {
            true => self.take(|byte| byte.is_ascii_alphanumeric() || b"+-".contains(byte)),
            false => self.take(u8::is_ascii_alphabetic),
        };
        (name.len() >= 3 && (!is_quoted || self.eat(b'>'))).then(|| name.to_vec())
    }

    /// Reads `[+-]hh[:mm[:ss]]`.
    fn duration(&mut self, most_hours: i64) -> Option<i64> {
        let sign = if !self.eat(b'+') && self.eat(b'-') { -1 } else { 1 };
        let mut seconds = self.number(0..=most_hours)? * HOUR;
        for unit in [60, 1] {
            if self.eat(b':') {
                seconds += self.number(0..=59)? * unit;
            }
        }
        Some(sign * seconds)
    }

    fn change(&mut self) -> Option<Change> {
        self.eat(b',').then_some(())?;
        let day = if self.eat(b'J') {
            Day::Julian(self.number(1..=365)?)
        } else if self.eat(b'M') {
            let month = self.number(1..=12)? - 1;
            Day::InMonth { month, week: self.number_after(b'.', 1..=5)?, weekday: self.number_after(b'.', 0..=6)? }
        } else {
            Day::Ordinal(self.number(0..=365)?)
        };
        Some(Change { day, seconds: if self.eat(b'/') { self.duration(167)? } else { 2 * HOUR } })
    }
}
