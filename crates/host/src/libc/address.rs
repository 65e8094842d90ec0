//! Internet addresses as text, and the network's byte order. Nothing here reaches a network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use llvet_machine::Kind;

use crate::call::{Call, Errno, Failure, Table, on_linux, portable, sig};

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
        let text = if is_long { Ipv6Addr::from(number).to_string() } else { Ipv4Addr::from(number as u32).to_string() };
        if text.len() >= size as usize {
            return Err(Errno::NOSPC.into());
        }
        c.write_text(buffer, text.as_bytes())?;
        c.give(buffer)
    }),
];

fn is_version_6(c: &mut Call<'_>) -> Result<bool, Failure> {
    const UNKNOWN_FAMILY: Errno = Errno(97);
    match c.int(0)? {
        2 => Ok(false),
        10 => Ok(true),
        _ => Err(UNKNOWN_FAMILY.into()),
    }
}
