//! `gmtime`, `localtime`, `mktime` and their kin.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::date::{Date, Field, days_before, time_of};
use super::local::{self, Freshness};
use super::zone::Period;
use crate::call::{Call, Failure, LibraryResult, Table, on_linux, on_unix, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_unix("gmtime", sig!(fn(Ptr) -> Ptr), |c| {
        let record = shared_record(c)?;
        gmtime(c, record)
    }),
    on_unix("gmtime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let record = c.pointer(1)?;
        gmtime(c, record)
    }),
    on_unix("localtime", sig!(fn(Ptr) -> Ptr), |c| {
        let record = shared_record(c)?;
        localtime(c, record, Freshness::Current)
    }),
    on_unix("localtime_r", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let record = c.pointer(1)?;
        localtime(c, record, Freshness::AsLastRead)
    }),
    on_unix("mktime timelocal", sig!(fn(Ptr) -> Long), |c| {
        let (record, mut date) = (c.pointer(0)?, Date::default());
        for field in DECIDING_FIELDS {
            date[field as usize] = load_field(c, record, field)?;
        }
        let time = local::time_of_date(c, date)?;
        let period = local::period_at(c, time, Freshness::AsLastRead)?;
        store_date(c, record, time, &period)?;
        c.give(time)
    }),
    on_unix("timegm", sig!(fn(Ptr) -> Long), |c| {
        let record = c.pointer(0)?;
        c.store_int(record.offset(4 * Field::IsSummer as u64), 0)?;
        let time = time_of(|field| load_field(c, record, field))?;
        store_date(c, record, time, &Period::universal("GMT"))?;
        c.give(time)
    }),
    on_linux("dysize", sig!(fn(Int) -> Int), |c| {
        let year = c.int(0)?.into();
        c.give(days_before(year + 1, 0) - days_before(year, 0))
    }),
];

/// The members that `mktime` reads.
pub(super) const DECIDING_FIELDS: [Field; 7] =
    [Field::Second, Field::Minute, Field::Hour, Field::DayOfMonth, Field::Month, Field::Year, Field::IsSummer];

/// The offset of `tm_gmtoff`, which `tm_zone` follows.
pub(super) fn zone_offset(c: &Call<'_>) -> u64 {
    36u64.next_multiple_of(c.word_size())
}

pub(super) fn load_field(c: &mut Call<'_>, record: Pointer, field: Field) -> Result<i64, Stop> {
    c.load_int(record.offset(4 * field as u64)).map(i64::from)
}

/// Sets a `struct tm` to what the clocks of `period` show at `time`.
pub(super) fn store_date(c: &mut Call<'_>, record: Pointer, time: i64, period: &Period) -> Result<(), Failure> {
    let fields: Vec<_> = (0..).zip(period.date_at(time)?).map(|(index, value)| (4 * index, 4, value)).collect();
    let (name, offset) = (c.constant_text(&period.name)?, record.offset(zone_offset(c)));
    c.write_record(record, zone_offset(c), &fields)?;
    c.store_long(offset, period.offset)?;
    Ok(c.store_pointer(offset.offset(c.word_size()), name)?)
}

pub(super) fn shared_record(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("the result of `gmtime` and `localtime`", zone_offset(c) + 2 * c.word_size(), |_, _| Ok(()))
}

/// The time that argument 0 points to.
pub(super) fn time_argument(c: &mut Call<'_>) -> Result<i64, Stop> {
    let time = c.pointer(0)?;
    c.load_long(time)
}

fn gmtime(c: &mut Call<'_>, record: Pointer) -> LibraryResult {
    let time = time_argument(c)?;
    local::read_setting(c, Freshness::AsLastRead)?;
    store_date(c, record, time, &Period::universal("GMT"))?;
    c.give(record)
}

fn localtime(c: &mut Call<'_>, record: Pointer, freshness: Freshness) -> LibraryResult {
    let time = time_argument(c)?;
    let period = local::period_at(c, time, freshness)?;
    store_date(c, record, time, &period)?;
    c.give(record)
}
