//! The Gregorian calendar: dates, and the seconds since 1970.

use llvet_semantics::Stop;

use crate::call::Errno;

pub(super) const HOUR: i64 = 3600;
pub(super) const DAY: i64 = 24 * HOUR;

/// The `int` members of `struct tm`, in order.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Second,
    Minute,
    Hour,
    DayOfMonth,
    Month,
    Year,
    DayOfWeek,
    DayOfYear,
    IsSummer,
}

/// The values of every [`Field`].
pub(super) type Date = [i64; 9];

/// The days from 1970 to the start of a month, which counts from 0 and may lie outside its year.
pub(super) fn days_before(year: i64, month: i64) -> i64 {
    // Years that start in March end in their leap day.
    let (year, month) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

pub(super) fn date_of(time: i64) -> Result<Date, Errno> {
    let (days, seconds) = (time.div_euclid(DAY), time.rem_euclid(DAY));
    let mut year = 1970 + (days * 400).div_euclid(146_097) + 1;
    while days_before(year, 0) > days {
        year -= 1;
    }
    i32::try_from(year - 1900).map_err(|_| Errno::OVERFLOW)?;
    let month = (1..12).take_while(|&month| days_before(year, month) <= days).count() as i64;
    let (day_of_month, day_of_year) = (days - days_before(year, month) + 1, days - days_before(year, 0));
    Ok([
        seconds % 60,
        seconds / 60 % 60,
        seconds / 3600,
        day_of_month,
        month,
        year - 1900,
        day_of_week(days),
        day_of_year,
        0,
    ])
}

/// The seconds from 1970 to the date whose fields `field` gives. They may lie outside their ranges.
pub(super) fn time_of(mut field: impl FnMut(Field) -> Result<i64, Stop>) -> Result<i64, Stop> {
    let days = days_before(field(Field::Year)? + 1900, field(Field::Month)?) + field(Field::DayOfMonth)? - 1;
    Ok(days * DAY + field(Field::Hour)? * 3600 + field(Field::Minute)? * 60 + field(Field::Second)?)
}

/// Sunday is 0. `days` counts from 1970.
pub(super) fn day_of_week(days: i64) -> i64 {
    (days + 4).rem_euclid(7)
}

#[cfg(test)]
mod tests {
    use super::{date_of, time_of};

    #[test]
    fn dates_and_times_are_inverses() {
        assert_eq!(date_of(951_782_400), Ok([0, 0, 0, 29, 1, 100, 2, 59, 0]));
        assert_eq!(date_of(-1), Ok([59, 59, 23, 31, 11, 69, 3, 364, 0]));
        assert!(date_of(i64::MAX).is_err() && date_of(i64::MIN).is_err());
        for time in (-90_000_000_000..90_000_000_000).step_by(7_654_321) {
            let date = date_of(time).unwrap();
            assert!((1..=31).contains(&date[3]));
            assert_eq!(time_of(|field| Ok(date[field as usize])), Ok(time));
        }
    }
}
