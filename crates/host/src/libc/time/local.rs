//! The process's time zone, which `TZ` sets: `tzset` and its variables. Without `TZ` it is UTC.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::date::{Date, Field, time_of};
use super::zone::{Period, Zone};
use crate::call::{Call, Failure, Table, Variables, on_linux, sig};
use crate::libc::environment::environment_text;

pub(super) const FUNCTIONS: Table = &[on_linux("tzset", sig!(fn()), |c| {
    zone(c, Freshness::Current)?;
    c.give(())
})];

pub(crate) const VARIABLES: Variables = &[
    ("timezone __timezone", |c| c.variable("timezone", c.word_size(), |_, _| Ok(()))),
    ("daylight __daylight", |c| c.variable("daylight", 4, |_, _| Ok(()))),
    ("tzname __tzname", |c| c.variable("tzname", 2 * c.word_size(), |c, names| store_names(c, names, [b"GMT"; 2]))),
];

#[derive(Clone, Default)]
struct Local {
    /// The value of `TZ` when it was last read, if it has been.
    setting: Option<Vec<u8>>,
    /// What that means, if it is known.
    zone: Option<Zone>,
    /// The offset that `mktime` last used. It decides a time that the clocks show twice.
    last_offset: i64,
}

/// Whether a function notices that `TZ` has changed. The reentrant ones do not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Freshness {
    Current,
    AsLastRead,
}

pub(super) fn read_setting(c: &mut Call<'_>, freshness: Freshness) -> Result<(), Stop> {
    if freshness == Freshness::AsLastRead && c.state.get::<Local>().setting.is_some() {
        return Ok(());
    }
    let setting = environment_text(c, "TZ")?.unwrap_or_default();
    let local = c.state.get_mut::<Local>();
    if local.setting.as_ref() == Some(&setting) {
        return Ok(());
    }
    (local.zone, local.setting) = (Zone::parse(&setting), Some(setting));
    let Some(zone) = local.zone.clone() else { return Ok(()) };
    let (standard, summer) = (&zone.standard, zone.summer());
    if let Some(variable) = c.existing_variable("timezone") {
        c.store_long(variable, -standard.offset)?;
    }
    if let Some(variable) = c.existing_variable("daylight") {
        c.store_int(variable, (standard.offset != summer.offset).into())?;
    }
    c.existing_variable("tzname").map_or(Ok(()), |names| store_names(c, names, [&standard.name, &summer.name]))
}

fn store_names(c: &mut Call<'_>, variable: Pointer, [standard, summer]: [&[u8]; 2]) -> Result<(), Stop> {
    let names = [c.constant_text(standard)?, c.constant_text(summer)?];
    c.store_pointers(variable, &names)
}

pub(super) fn zone(c: &mut Call<'_>, freshness: Freshness) -> Result<Zone, Stop> {
    read_setting(c, freshness)?;
    let Local { setting, zone, .. } = c.state.get::<Local>().clone();
    zone.ok_or_else(|| {
        let setting = setting.unwrap_or_default();
        let hint = "give `TZ` a whole rule, such as CET-1CEST,M3.5.0,M10.5.0/3";
        c.unsupported(format_args!("in the time zone `{}` ({hint})", setting.escape_ascii()))
    })
}

fn zone_reaching(c: &mut Call<'_>, time: i64, freshness: Freshness) -> Result<Zone, Stop> {
    let zone = zone(c, freshness)?;
    if zone.reaches(time) {
        Ok(zone)
    } else {
        Err(c.unsupported(format_args!("with summer time millions of years on")))
    }
}

pub(super) fn period_at(c: &mut Call<'_>, time: i64, freshness: Freshness) -> Result<Period, Failure> {
    Ok(zone_reaching(c, time, freshness)?.period_at(time)?.clone())
}

/// Does what `mktime` does.
pub(super) fn time_of_date(c: &mut Call<'_>, date: Date) -> Result<i64, Failure> {
    // Seconds beyond a minute are time that has passed, whatever the clocks did meanwhile.
    let (seconds, summer) = (date[Field::Second as usize], date[Field::IsSummer as usize]);
    let excess = seconds - seconds.clamp(0, 59);
    let shown = time_of(|field| Ok(date[field as usize]))? - excess;
    let (zone, local) = (zone_reaching(c, shown, Freshness::Current)?, c.state.get_mut::<Local>());
    local.last_offset = zone.offset_for(shown, (summer >= 0).then_some(summer > 0), local.last_offset)?;
    Ok(shown - local.last_offset + excess)
}
