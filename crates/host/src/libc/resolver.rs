//! `getaddrinfo` and its kin, as on a machine that knows only its own names and can reach no name server.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use llvet_machine::{Pointer, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::address::{address_text, parse_loosely};
use crate::call::{Call, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::net::address::{Address, Family, hint_no_network, load_family, load_internet};
use crate::linux::process::HOST_NAME;

/// The `EAI_` codes.
#[derive(Clone, Copy)]
enum Refusal {
    BadFlags = -1,
    NoName = -2,
    Again = -3,
    Family = -6,
    SocketType = -7,
    Service = -8,
    AddressFamily = -9,
    Overflow = -12,
}

// The flags of `getaddrinfo`.
const PASSIVE: i32 = 1;
const CANONICAL_NAME: i32 = 2;
const NUMERIC_HOST: i32 = 4;
const MAPPED: i32 = 8;
const ALL: i32 = 0x10;
const ONLY_CONFIGURED: i32 = 0x20;
const NUMERIC_SERVICE: i32 = 0x400;

// The offsets in `struct addrinfo`, which starts with the four numbers of `Hints`.
const ADDRESS_SIZE: u64 = 16;
const ADDRESS: u64 = 24;
const NAME: u64 = 32;
const NEXT: u64 = 40;
const ENTRY_SIZE: u64 = 48;

const LOOPBACK: [IpAddr; 2] = [IpAddr::V6(Ipv6Addr::LOCALHOST), IpAddr::V4(Ipv4Addr::LOCALHOST)];

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("getaddrinfo", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Int), |c| give_code(c, getaddrinfo)),
    on_linux64("freeaddrinfo", sig!(fn(Ptr)), |c| {
        let mut entry = c.pointer(0)?;
        while !entry.is_null() {
            let next = c.load_pointer(entry.offset(NEXT))?;
            c.free_private_block(std::mem::replace(&mut entry, next))?;
        }
        c.give(())
    }),
    on_linux64("getnameinfo", sig!(fn(Ptr, Int, Ptr, Int, Ptr, Int, Int) -> Int), |c| give_code(c, getnameinfo)),
    on_linux64("gai_strerror", sig!(fn(Int) -> Ptr), |c| {
        const TEXTS: &str = "Bad value for ai_flags;Name or service not known;Temporary failure in name resolution;\
            Non-recoverable failure in name resolution;No address associated with hostname;ai_family not supported;\
            ai_socktype not supported;Servname not supported for ai_socktype;\
            Address family for hostname not supported;Memory allocation failure;System error";
        let text = TEXTS.split(';').nth(!c.int(0)? as usize).unwrap_or("Unknown error");
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
    on_linux64("gethostbyname", sig!(fn(Ptr) -> Ptr), gethostbyname),
    on_linux64("__h_errno_location", sig!(fn() -> Ptr), |c| {
        let location = host_errno(c)?;
        c.give(location)
    }),
    on_linux64("hstrerror", sig!(fn(Int) -> Ptr), |c| {
        const TEXTS: &str = "Resolver Error 0 (no error);Unknown host;Host name lookup failure;Unknown server error;\
            No address associated with name";
        let text = match c.int(0)? {
            ..0 => "Resolver internal error",
            code => TEXTS.split(';').nth(code as usize).unwrap_or("Unknown resolver error"),
        };
        let text = c.constant_text(text.as_bytes())?;
        c.give(text)
    }),
];

/// Why a look-up ends early.
enum Unresolved {
    Refused(Refusal),
    Failed(Failure),
}

impl From<Refusal> for Unresolved {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl<T: Into<Failure>> From<T> for Unresolved {
    fn from(failure: T) -> Self {
        Self::Failed(failure.into())
    }
}

fn give_code(c: &mut Call<'_>, look_up: fn(&mut Call<'_>) -> Result<(), Unresolved>) -> LibraryResult {
    c.guest.outside_effect()?;
    match look_up(c) {
        Ok(()) => c.give(0),
        Err(Unresolved::Refused(refusal)) => c.give(refusal as i32),
        Err(Unresolved::Failed(failure)) => Err(failure),
    }
}

#[derive(Clone, Copy)]
struct Hints {
    flags: i32,
    /// `None` for either version of IP.
    family: Option<Family>,
    style: i32,
    protocol: i32,
}

fn load_hints(c: &mut Call<'_>, record: Pointer) -> Result<Hints, Unresolved> {
    if record.is_null() {
        return Ok(Hints { flags: MAPPED | ONLY_CONFIGURED, family: None, style: 0, protocol: 0 });
    }
    let mut field = |index: u64| c.load_int(record.offset(4 * index));
    let (flags, family, style, protocol) = (field(0)?, field(1)?, field(2)?, field(3)?);
    match Family::numbered(family).filter(|&family| family != Family::Unix) {
        _ if flags & !0x7ff != 0 => Err(Refusal::BadFlags.into()),
        None if family != 0 => Err(Refusal::Family.into()),
        family => Ok(Hints { flags, family, style, protocol }),
    }
}

/// A string argument that may be null.
fn optional_text(c: &mut Call<'_>, index: usize) -> Result<Option<String>, Stop> {
    let text = (!c.pointer(index)?.is_null()).then(|| c.string(index)).transpose()?;
    Ok(text.map(|text| String::from_utf8_lossy(&text).into_owned()).filter(|text| text != "*"))
}

/// The types of socket, each with its protocol, that an answer lists for every address.
fn styles(c: &mut Call<'_>, hints: Hints, has_service: bool) -> Result<Vec<(i32, i32)>, Unresolved> {
    const TCP: (i32, i32) = (1, 6);
    const UDP: (i32, i32) = (2, 17);
    const RAW: i32 = 3;
    match (hints.style, hints.protocol) {
        (0, 0) => Ok(vec![TCP, UDP, (RAW, 0)]),
        (1, 0) | (0 | 1, 6) => Ok(vec![TCP]),
        (2, 0) | (0 | 2, 17) => Ok(vec![UDP]),
        (RAW, _) if has_service => Err(Refusal::Service.into()),
        raw @ (RAW, _) => Ok(vec![raw]),
        (1, 17) | (2, 6) | (4 | 7.., _) => Err(Refusal::SocketType.into()),
        (style, protocol) => Err(c.unsupported(format_args!("for type {style} and protocol {protocol}")).into()),
    }
}

fn port_of(c: &mut Call<'_>, service: &str, hints: Hints) -> Result<u16, Unresolved> {
    match service.parse::<u32>() {
        Ok(number @ ..0x8000_0000) => Ok(number as u16),
        _ if hints.flags & NUMERIC_SERVICE != 0 && service.starts_with(char::is_alphabetic) => {
            Err(Refusal::NoName.into())
        }
        _ => Err(c.unsupported(format_args!("of the service `{service}`; it knows only numbers")).into()),
    }
}

/// The addresses of a host, in the order in which to try them.
fn addresses_of(c: &mut Call<'_>, host: Option<&str>, hints: Hints) -> Result<Vec<IpAddr>, Unresolved> {
    let suits = |ip: &IpAddr| hints.family.is_none_or(|family| ip.is_ipv4() == (family == Family::Version4));
    let maps = hints.family == Some(Family::Version6) && hints.flags & MAPPED != 0;
    let Some(host) = host else {
        let any = [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()];
        return Ok(if hints.flags & PASSIVE == 0 { LOOPBACK } else { any }.into_iter().filter(suits).collect());
    };
    match parse_loosely(host.as_bytes()).map(IpAddr::V4).or_else(|| host.parse().ok().map(IpAddr::V6)) {
        Some(ip) if suits(&ip) => Ok(vec![ip]),
        Some(IpAddr::V4(ip)) if maps => Ok(vec![ip.to_ipv6_mapped().into()]),
        Some(ip) if suits(&ip.to_canonical()) => Ok(vec![ip.to_canonical()]),
        Some(_) => Err(Refusal::AddressFamily.into()),
        None if host.contains('%') => Err(c.unsupported(format_args!("of an address with a zone")).into()),
        None if hints.flags & NUMERIC_HOST != 0 || host.is_empty() => Err(Refusal::NoName.into()),
        None if ["localhost", HOST_NAME].iter().any(|own| own.eq_ignore_ascii_case(host)) => {
            let mapped = (maps && hints.flags & ALL != 0).then(|| Ipv4Addr::LOCALHOST.to_ipv6_mapped().into());
            Ok(LOOPBACK.into_iter().filter(suits).chain(mapped).collect())
        }
        None => {
            hint_no_network(c, host);
            Err(Refusal::Again.into())
        }
    }
}

fn getaddrinfo(c: &mut Call<'_>) -> Result<(), Unresolved> {
    let (host, service, hints) = (optional_text(c, 0)?, optional_text(c, 1)?, c.pointer(2)?);
    if host.is_none() && service.is_none() {
        return Err(Refusal::NoName.into());
    }
    let (hints, service) = (load_hints(c, hints)?, service.filter(|service| !service.is_empty()));
    if hints.flags & CANONICAL_NAME != 0 && host.is_none() {
        return Err(Refusal::BadFlags.into());
    }
    let port = service.as_ref().map_or(Ok(0), |service| port_of(c, service, hints))?;
    let (styles, addresses) = (styles(c, hints, service.is_some())?, addresses_of(c, host.as_deref(), hints)?);

    // Each entry is one block with its address, and the first with the name too.
    let (mut link, mut name) = (c.pointer(3)?, host.filter(|_| hints.flags & CANONICAL_NAME != 0));
    for (ip, (style, protocol)) in addresses.into_iter().flat_map(|ip| styles.iter().map(move |&style| (ip, style))) {
        let family = if ip.is_ipv4() { Family::Version4 } else { Family::Version6 };
        let address = Address::Internet((ip, port).into()).encode(family);
        let name_offset = ENTRY_SIZE + address.len() as u64;
        let entry = c.private_block(name_offset + name.as_ref().map_or(0, |name| name.len() as u64 + 1))?;
        let numbers = (0..).step_by(4).zip([hints.flags, family as i32, style, protocol]);
        let fields = numbers.chain([(ADDRESS_SIZE, address.len() as i32)]).map(|(at, value)| (at, 4, value.into()));
        c.write_record(entry, ENTRY_SIZE, &fields.collect::<Vec<_>>())?;
        c.guest.write(entry.offset(ENTRY_SIZE), &address)?;
        c.store_pointer(entry.offset(ADDRESS), entry.offset(ENTRY_SIZE))?;
        if let Some(name) = name.take() {
            c.write_text(entry.offset(name_offset), name.as_bytes())?;
            c.store_pointer(entry.offset(NAME), entry.offset(name_offset))?;
        }
        c.store_pointer(link, entry)?;
        link = entry.offset(NEXT);
    }
    Ok(())
}

/// The buffer in the argument with this index and its size in the next, unless the caller wants no such text.
fn wanted_text(c: &mut Call<'_>, index: usize) -> Result<Option<(Pointer, usize)>, Stop> {
    let (buffer, size) = (c.pointer(index)?, c.int(index + 1)? as u32 as usize);
    Ok((!buffer.is_null() && size > 0).then_some((buffer, size)))
}

fn store_text(c: &mut Call<'_>, (buffer, size): (Pointer, usize), text: &str) -> Result<(), Unresolved> {
    if text.len() < size { Ok(c.write_text(buffer, text.as_bytes())?) } else { Err(Refusal::Overflow.into()) }
}

fn getnameinfo(c: &mut Call<'_>) -> Result<(), Unresolved> {
    const HOST_AS_NUMBER: i32 = 1;
    const SERVICE_AS_NUMBER: i32 = 2;
    const NAME_REQUIRED: i32 = 8;
    let (record, size, flags) = (c.pointer(0)?, c.int(1)? as u32, c.int(6)?);
    if flags & !0xff != 0 {
        return Err(Refusal::BadFlags.into());
    }
    let family = match if record.is_null() || size < 2 { None } else { Family::numbered(load_family(c, record)?) } {
        Some(Family::Unix) => return Err(c.unsupported(format_args!("of a Unix socket's address")).into()),
        Some(family) if size >= if family == Family::Version4 { 16 } else { 28 } => family,
        _ => return Err(Refusal::Family.into()),
    };
    if family == Family::Version6 && c.load_int(record.offset(24))? != 0 {
        return Err(c.unsupported(format_args!("of an address with a zone")).into());
    }
    let address = load_internet(c, record, family)?;
    if let Some(buffer) = wanted_text(c, 2)? {
        let host = match flags & (HOST_AS_NUMBER | NAME_REQUIRED) {
            HOST_AS_NUMBER => address_text(address.ip()),
            both if both & HOST_AS_NUMBER != 0 => return Err(Refusal::NoName.into()),
            _ if LOOPBACK.contains(&address.ip()) => "localhost".to_owned(),
            _ => {
                hint_no_network(c, address.ip());
                return Err(Refusal::Again.into());
            }
        };
        store_text(c, buffer, &host)?;
    }
    if let Some(buffer) = wanted_text(c, 4)? {
        // The ports that the kernel picks belong to no service.
        if flags & SERVICE_AS_NUMBER == 0 && (1..32768).contains(&address.port()) {
            return Err(c.unsupported(format_args!("for the name of a service")).into());
        }
        store_text(c, buffer, &address.port().to_string())?;
    }
    Ok(())
}

/// Each thread's `h_errno`.
#[derive(Clone, Default)]
struct HostErrnos(FxHashMap<ThreadId, Pointer>);

fn host_errno(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let thread = c.guest.thread();
    if let Some(&location) = c.state.get::<HostErrnos>().0.get(&thread) {
        return Ok(location);
    }
    let location = c.guest.define_variable("h_errno", 4, 4)?;
    c.state.get_mut::<HostErrnos>().0.insert(thread, location);
    Ok(location)
}

fn gethostbyname(c: &mut Call<'_>) -> LibraryResult {
    const NOT_FOUND: i32 = 1;
    const TRY_AGAIN: i32 = 2;
    // After the `struct hostent` come its list of addresses, whose end is also its empty list of aliases, and the address.
    const LIST: u64 = 32;
    const BYTES: u64 = 48;
    c.guest.outside_effect()?;
    let (name, hints) = (c.string(0)?, Hints { flags: 0, family: Some(Family::Version4), style: 0, protocol: 0 });
    let ip = match addresses_of(c, Some(&String::from_utf8_lossy(&name)), hints).map(|all| all[0]) {
        Ok(IpAddr::V4(ip)) => ip,
        Err(Unresolved::Failed(failure)) => return Err(failure),
        unresolved => {
            let is_temporary = matches!(unresolved, Err(Unresolved::Refused(Refusal::Again)));
            let location = host_errno(c)?;
            c.store_int(location, if is_temporary { TRY_AGAIN } else { NOT_FOUND })?;
            return c.give(Pointer::NULL);
        }
    };
    let (host, name) =
        (c.variable("the result of `gethostbyname`", BYTES + 4, |_, _| Ok(()))?, c.constant_text(&name)?);
    c.write_record(host, BYTES, &[(16, 4, Family::Version4 as i64), (20, 4, 4)])?;
    c.store_pointers(host, &[name, host.offset(LIST + 8)])?;
    c.store_pointers(host.offset(24), &[host.offset(LIST), host.offset(BYTES)])?;
    c.guest.write(host.offset(BYTES), &ip.octets())?;
    c.give(host)
}
