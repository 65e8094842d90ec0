//! The addresses of sockets, and their form in the program's memory.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use llvet_machine::{Kind, Pointer};

use crate::call::{Call, Errno, Failure};

/// The size of `struct sockaddr_un`, and the offset of its path.
const UNIX_SIZE: u64 = 110;
const UNIX_PATH: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Unix = 1,
    Version4 = 2,
    Version6 = 10,
}

impl Family {
    pub(crate) fn numbered(number: i32) -> Option<Self> {
        [Self::Unix, Self::Version4, Self::Version6].into_iter().find(|&family| family as i32 == number)
    }

    /// What a socket that is not bound says its address is.
    pub(super) fn no_address(self) -> Address {
        match self {
            Self::Unix => Address::Unix(Vec::new()),
            Self::Version4 => Address::Internet((Ipv4Addr::UNSPECIFIED, 0).into()),
            Self::Version6 => Address::Internet((Ipv6Addr::UNSPECIFIED, 0).into()),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Address {
    /// An IPv4 address is kept as one, also for a socket of IPv6.
    Internet(SocketAddr),
    /// A path, an abstract name with its leading NUL, or nothing.
    Unix(Vec<u8>),
}

impl Address {
    pub(super) fn internet(&self) -> Option<SocketAddr> {
        if let &Self::Internet(address) = self { Some(address) } else { None }
    }

    /// The `struct sockaddr` that a socket of this family gives.
    pub(crate) fn encode(&self, family: Family) -> Vec<u8> {
        let mut bytes = (family as u16).to_le_bytes().to_vec();
        match self {
            Self::Unix(name) => {
                bytes.extend(name);
                bytes.extend(name.first().filter(|&&first| first != 0).map(|_| 0));
            }
            Self::Internet(address) => {
                bytes.extend(address.port().to_be_bytes());
                match (address.ip(), family) {
                    (IpAddr::V4(ip), Family::Version4) => bytes.extend(ip.octets().into_iter().chain([0; 8])),
                    (IpAddr::V4(ip), _) => bytes.extend([&[0; 4], &ip.to_ipv6_mapped().octets()[..], &[0; 4]].concat()),
                    (IpAddr::V6(ip), _) => bytes.extend([&[0; 4], &ip.octets()[..], &[0; 4]].concat()),
                }
            }
        }
        bytes
    }
}

/// The number of the family that a `struct sockaddr` starts with.
pub(crate) fn load_family(c: &mut Call<'_>, record: Pointer) -> Result<i32, Failure> {
    Ok(c.load_defined(record, Kind::Int(16))?.bits.low_u64() as i32)
}

/// The address and port in a `struct sockaddr_in` or `struct sockaddr_in6`.
pub(crate) fn load_internet(c: &mut Call<'_>, record: Pointer, family: Family) -> Result<SocketAddr, Failure> {
    let mut number = |offset, size| {
        let bytes = c.guest.inspect(record.offset(offset), size)?;
        Ok::<_, Failure>(bytes.iter().fold(0, |number, &byte| number << 8 | u128::from(byte)))
    };
    let port = number(2, 2)? as u16;
    Ok(match family {
        Family::Version4 => (Ipv4Addr::from(number(4, 4)? as u32), port).into(),
        _ => (Ipv6Addr::from(number(8, 16)?), port).into(),
    })
}

/// Reads the address that the program gives a socket of this family. Its padding need not be defined.
pub(super) fn load_address(c: &mut Call<'_>, family: Family, record: Pointer, size: i32) -> Result<Address, Failure> {
    let size = u64::try_from(size).ok().filter(|size| (2..=128).contains(size)).ok_or(Errno::INVAL)?;
    c.guest.read(record, size)?;
    let given = load_family(c, record)?;
    if given == 0 || (family, Family::numbered(given)) == (Family::Version6, Some(Family::Version4)) {
        return Err(c.unsupported(format_args!("with an address of family {given} for this socket")).into());
    }
    let sizes = match family {
        Family::Unix => UNIX_PATH..=UNIX_SIZE,
        Family::Version4 => 16..=128,
        Family::Version6 => 24..=128,
    };
    if !sizes.contains(&size) {
        return Err(Errno::INVAL.into());
    } else if given != family as i32 {
        return Err(if family == Family::Unix { Errno::INVAL } else { Errno::AFNOSUPPORT }.into());
    } else if family != Family::Unix {
        let address = load_internet(c, record, family)?;
        return Ok(Address::Internet((address.ip().to_canonical(), address.port()).into()));
    }
    let (path, room) = (record.offset(UNIX_PATH), size - UNIX_PATH);
    let text = c.text_within(path, room)?.to_vec();
    Ok(Address::Unix(if text.is_empty() && room > 0 { c.guest.inspect(path, room)?.to_vec() } else { text }))
}

/// Where a function is to put an address: a buffer, and a variable with its size.
#[derive(Clone, Copy)]
pub(super) struct AddressResult {
    pub(super) buffer: Pointer,
    pub(super) size: Pointer,
}

impl AddressResult {
    /// That of the argument with this index and the next.
    pub(super) fn from_arguments(c: &mut Call<'_>, index: usize) -> Result<Self, Failure> {
        Ok(Self { buffer: c.pointer(index)?, size: c.pointer(index + 1)? })
    }

    /// Stores as much as fits, and the whole size.
    pub(super) fn store(self, c: &mut Call<'_>, encoded: &[u8]) -> Result<(), Failure> {
        let room = usize::try_from(c.load_int(self.size)?).map_err(|_| Errno::INVAL)?;
        c.write_bytes(self.buffer, &encoded[..room.min(encoded.len())])?;
        Ok(c.store_int(self.size, encoded.len() as i32)?)
    }
}

/// Where packets for an address go, on a machine that has only loopback.
pub(super) fn route(ip: IpAddr) -> Option<IpAddr> {
    if ip.is_unspecified() { Some(loopback_like(ip)) } else { Some(ip).filter(IpAddr::is_loopback) }
}

/// The address of the loopback interface, in the same version of IP.
pub(super) fn loopback_like(ip: IpAddr) -> IpAddr {
    if ip.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

/// Tells the user why the program did not get to a host.
pub(crate) fn hint_no_network(c: &mut Call<'_>, host: impl std::fmt::Display) {
    c.guest.hint(format!("the program cannot reach `{host}`: under llvet the only network is loopback"));
}

#[cfg(test)]
mod tests {
    use super::route;

    #[test]
    fn only_loopback_has_a_route() {
        let route = |text: &str| route(text.parse().unwrap()).map(|ip| ip.to_string());
        for (wanted, reached) in [("127.3.2.1", "127.3.2.1"), ("0.0.0.0", "127.0.0.1"), ("::", "::1"), ("::1", "::1")] {
            assert_eq!(route(wanted).as_deref(), Some(reached));
        }
        assert_eq!([route("192.0.2.1"), route("2001:db8::1")], [None, None]);
    }
}
