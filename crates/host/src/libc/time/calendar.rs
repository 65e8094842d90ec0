//! Dates: `gmtime`, `mktime` and their kin. Local time is UTC.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use crate::call::{Call, Errno, LibraryResult, Table, Variables, on_linux, on_unix, sig};
use crate::libc::environment::environment_text;

pub(super) const DAY: i64 = 86_400;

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

pub(crate) const FUNCTIONS: Table = &[
    on_unix("gmtime", sig!(fn(Ptr) -> Ptr), |c| {
        let record = shared_record(c)?;
        give_date(c, record, "GMT")
    }),
    on_unix("gmtime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let record = c.pointer(1)?;
        give_date(c, record, "GMT")
    }),
    on_unix("localtime", sig!(fn(Ptr) -> Ptr), |c| {
        let (record, zone) = (shared_record(c)?, local_zone(c)?);
        give_date(c, record, zone)
    }),
    on_unix("localtime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let (record, zone) = (c.pointer(1)?, local_zone(c)?);
        give_date(c, record, zone)
    }),
    on_unix("mktime timelocal", sig!(fn(Ptr) -> Long), mktime),
    on_unix("timegm", sig!(fn(Ptr) -> Long), |c| {
        let record = c.pointer(0)?;
        let time = time_of(|field| load_field(c, record, field))?;
        give_time(c, record, time, "GMT")
    }),
    on_linux("tzset", sig!(fn()), |c| {
        local_zone(c)?;
        c.give(())
    }),
];

pub(crate) const VARIABLES: Variables = &[
    ("timezone __timezone", |c| c.variable("timezone", c.word_size(), |_, _| Ok(()))),
    ("daylight __daylight", |c| c.variable("daylight", 4, |_, _| Ok(()))),
    ("tzname __tzname", |c| {
        c.variable("tzname", 2 * c.word_size(), |c, names| {
            let name = c.constant_text(b"UTC")?;
            c.store_pointer(names, name).and_then(|()| c.store_pointer(names.offset(c.word_size()), name))
        })
    }),
];

pub(super) fn local_zone(c: &mut Call<'_>) -> Result<&'static str, Stop> {
    match environment_text(c, "TZ")?.unwrap_or_default().as_slice() {
        b"" | b"UTC" | b"UTC0" | b"Etc/UTC" => Ok("UTC"),
        b"GMT" | b"GMT0" => Ok("GMT"),
        other => Err(c.unsupported(format_args!("in the time zone `{}`", other.escape_ascii()))),
    }
}

/// The offset of `tm_gmtoff`, which `tm_zone` follows.
pub(super) fn zone_offset(c: &Call<'_>) -> u64 {
    36u64.next_multiple_of(c.word_size())
}

pub(super) fn load_field(c: &mut Call<'_>, record: Pointer, field: Field) -> Result<i64, Stop> {
    c.load_int(record.offset(4 * field as u64)).map(i64::from)
}

fn store_date(c: &mut Call<'_>, record: Pointer, date: Date, zone: &str) -> Result<(), Stop> {
    let fields: Vec<_> = (0..).zip(date).map(|(index, value)| (4 * index, 4, value)).collect();
    let (name, name_offset) = (c.constant_text(zone.as_bytes())?, zone_offset(c) + c.word_size());
    c.write_record(record, name_offset, &fields)?;
    c.store_pointer(record.offset(name_offset), name)
}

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
        (days + 4).rem_euclid(7),
        day_of_year,
        0,
    ])
}

/// The seconds from 1970 to the date whose fields `field` gives. They may lie outside their ranges.
pub(super) fn time_of(mut field: impl FnMut(Field) -> Result<i64, Stop>) -> Result<i64, Stop> {
    let days = days_before(field(Field::Year)? + 1900, field(Field::Month)?) + field(Field::DayOfMonth)? - 1;
    Ok(days * DAY + field(Field::Hour)? * 3600 + field(Field::Minute)? * 60 + field(Field::Second)?)
}

fn shared_record(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("the result of `gmtime` and `localtime`", zone_offset(c) + 2 * c.word_size(), |_, _| Ok(()))
}

/// Returns `record`, set to the date of the time that argument 0 points to.
fn give_date(c: &mut Call<'_>, record: Pointer, zone: &str) -> LibraryResult {
    let time = c.pointer(0)?;
    let date = date_of(c.load_long(time)?)?;
    store_date(c, record, date, zone)?;
    c.give(record)
}

fn mktime(c: &mut Call<'_>) -> LibraryResult {
    let record = c.pointer(0)?;
    let (time, zone) = (time_of(|field| load_field(c, record, field))?, local_zone(c)?);
    // Where there is no summer time, glibc takes a date that claims it to be an hour ahead.
    let is_summer = load_field(c, record, Field::IsSummer)? > 0;
    give_time(c, record, if is_summer { time - 3600 } else { time }, zone)
}

/// Returns `time`, and sets `record` to its date.
fn give_time(c: &mut Call<'_>, record: Pointer, time: i64, zone: &str) -> LibraryResult {
    store_date(c, record, date_of(time)?, zone)?;
    c.give(time)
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
