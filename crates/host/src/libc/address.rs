//! Internet addresses as text, and the network's byte order. Nothing here reaches a network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use llvet_machine::Kind;

use crate::call::{Call, Errno, Failure, Table, Variables, on_linux, on_linux64, portable, sig};

/// The only interface, whose index is 1.
const LOOPBACK_NAME: &[u8] = b"lo";

pub(crate) const VARIABLES: Variables = &[
    ("in6addr_any", |c| c.variable("in6addr_any", 16, |_, _| Ok(()))),
    ("in6addr_loopback", |c| c.variable("in6addr_loopback", 16, |c, bytes| c.guest.write(bytes.offset(15), &[1]))),
];

pub(crate) const FUNCTIONS: Table = &[
    portable("htonl ntohl", sig!(fn(Int) -> Int), |c| {
        let value = c.int(0)?;
        c.give(if c.guest.is_big_endian() { value } else { value.swap_bytes() })
    }),
    portable("htons ntohs", sig!(fn(Short) -> Short), |c| {
        let value = c.argument(0, Kind::Int(16))?.bits.low_u64() as u16;
        c.give(u32::from(if c.guest.is_big_endian() { value } else { value.swap_bytes() }))
    }),
    on_linux("inet_pton", sig!(fn(Int, Ptr, Ptr) -> Int), |c| {
        let (is_long, text, result) = (is_version_6(c)?, c.string(1)?, c.pointer(2)?);
        let bytes = match String::from_utf8_lossy(&text).parse() {
            Ok(IpAddr::V4(address)) if !is_long => address.octets().to_vec(),
            Ok(IpAddr::V6(address)) if is_long => address.octets().to_vec(),
            _ => return c.give(0),
        };
        c.guest.write(result, &bytes)?;
        c.give(1)
    }),
    on_linux("inet_ntop", sig!(fn(Int, Ptr, Ptr, Int) -> Ptr), |c| {
        let (is_long, address, buffer, size) = (is_version_6(c)?, c.pointer(1)?, c.pointer(2)?, c.int(3)? as u32);
        let bytes = c.guest.inspect(address, if is_long { 16 } else { 4 })?;
        let number = bytes.iter().fold(0, |number, &byte| number << 8 | u128::from(byte));
        let text =
            address_text(if is_long { Ipv6Addr::from(number).into() } else { Ipv4Addr::from(number as u32).into() });
        if text.len() >= size as usize {
            return Err(Errno::NOSPC.into());
        }
        c.write_text(buffer, text.as_bytes())?;
        c.give(buffer)
    }),
    on_linux64("inet_aton", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let (address, result) = (first_word_as_address(c)?, c.pointer(1)?);
        if let Some(address) = address.filter(|_| !result.is_null()) {
            c.guest.write(result, &address.octets())?;
        }
        c.give(address.is_some())
    }),
    on_linux64("inet_addr", sig!(fn(Ptr) -> Int), |c| {
        let address = first_word_as_address(c)?.unwrap_or(Ipv4Addr::BROADCAST);
        c.give(u32::from_le_bytes(address.octets()))
    }),
    on_linux64("inet_ntoa", sig!(fn(IntOrLong) -> Ptr), |c| {
        let address = Ipv4Addr::from(c.int(0)?.to_le_bytes());
        let buffer = c.variable("the result of `inet_ntoa`", 18, |_, _| Ok(()))?;
        c.write_text(buffer, address.to_string().as_bytes())?;
        c.give(buffer)
    }),
    on_linux64("if_nametoindex", sig!(fn(Ptr) -> Int), |c| {
        let is_known = c.string(0)? == LOOPBACK_NAME;
        if !is_known {
            c.set_errno(Errno::NODEV)?;
        }
        c.give(is_known)
    }),
    on_linux64("if_indextoname", sig!(fn(Int, Ptr) -> Ptr), |c| {
        let (1, buffer) = (c.int(0)?, c.pointer(1)?) else { return Err(Errno::NXIO.into()) };
        c.write_text(buffer, LOOPBACK_NAME)?;
        c.give(buffer)
    }),
];

/// As `inet_ntop` writes it, which also shows an IPv4 address after 96 bits of zero.
pub(super) fn address_text(ip: IpAddr) -> String {
    match ip {
        IpAddr::V6(ip) if (1 << 16..1 << 32).contains(&ip.to_bits()) => {
            format!("::{}", Ipv4Addr::from(ip.to_bits() as u32))
        }
        _ => ip.to_string(),
    }
}

/// Reads one to four numbers in C's bases, of which the last fills all the bytes that are left.
pub(super) fn parse_loosely(text: &[u8]) -> Option<Ipv4Addr> {
    let number = |part: &str| {
        let hexadecimal = part.strip_prefix("0x").or(part.strip_prefix("0X")).map(|digits| (digits, 16));
        let (digits, base) = hexadecimal.unwrap_or((part, if part.starts_with('0') { 8 } else { 10 }));
        u32::from_str_radix(digits, base).ok().filter(|_| !digits.starts_with('+'))
    };
    let parts: Vec<_> = str::from_utf8(text).ok()?.split('.').map(number).collect::<Option<_>>()?;
    let (last, leading) = parts.split_last().filter(|_| parts.len() <= 4)?;
    let mut bytes = last.to_be_bytes();
    for (byte, &part) in bytes.iter_mut().zip(leading) {
        *byte = u8::try_from(part).ok().filter(|_| *byte == 0)?;
    }
    Some(bytes.into())
}

fn first_word_as_address(c: &mut Call<'_>) -> Result<Option<Ipv4Addr>, Failure> {
    Ok(c.string(0)?.split(u8::is_ascii_whitespace).next().and_then(parse_loosely))
}

fn is_version_6(c: &mut Call<'_>) -> Result<bool, Failure> {
    match c.int(0)? {
        2 => Ok(false),
        10 => Ok(true),
        _ => Err(Errno::AFNOSUPPORT.into()),
    }
}
