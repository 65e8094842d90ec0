//! The C library's string functions. Each is a loop over bytes, and has a bound as a loop does.

use super::access::Transfer;
use super::memory::{Byte, Cell};
use super::objects::{NOWHERE, object_id};
use super::value::{Choose, Kind, Scalar};
use super::{Encoder, Unmodelled};
use crate::term::{Role, Term};

/// How many unknown bytes of a string are followed, beyond the bound on loops.
const EXTRA_BYTES: u64 = 12;
/// The most bytes that are followed where it is known that they do not end the search.
pub const KNOWN_BYTES: u64 = 4096;

/// Those that [`Encoder::string_function`] knows.
pub const STRING_FUNCTIONS: [&str; 12] = [
    "strlen", "strnlen", "strcmp", "strncmp", "strchr", "memchr", "strcpy", "stpcpy", "strcat", "strdup", "__strdup",
    "sprintf",
];

/// Where a search through one or more strings stopped.
struct Stop {
    index: Term,
    /// The byte of each string there. They are zero if the limit was reached.
    bytes: Vec<Term>,
    is_at_limit: Term,
}

fn offset(pointer: Scalar, bytes: Term) -> Scalar {
    Scalar { bits: pointer.bits + bytes, ..pointer }
}

impl Encoder<'_, '_> {
    /// `None` for another function, or for one of these at another type.
    pub(super) fn string_function(
        &mut self,
        name: &str,
        (params, results): (&[Kind], &[Kind]),
        args: &[Scalar],
    ) -> Result<Option<Scalar>, Unmodelled> {
        use Kind::{Integer, Pointer};
        let null = Scalar::pointer(object_id(NOWHERE), self.world.word(0));
        Ok(Some(match (name, params, results) {
            ("strlen", [Pointer(_)], &[Integer(width)]) => Scalar::plain(self.string_length(args[0]).resize(width)),
            ("strnlen", [Pointer(_), Integer(_)], &[Integer(width)]) => {
                Scalar::plain(self.search(&args[..1], Some(args[1]), |bytes| bytes[0].is_zero()).index.resize(width))
            }
            ("strcmp", [Pointer(_), Pointer(_)], &[Integer(width @ 2..)])
            | ("strncmp", [Pointer(_), Pointer(_), Integer(_)], &[Integer(width @ 2..)]) => {
                let stop = self.search(&args[..2], args.get(2).copied(), |it| it[0].differs(it[1]) | it[0].is_zero());
                let answer = self.order(stop.bytes[0].ult(stop.bytes[1]), width);
                let is_spoilt =
                    if self.spreads_copies() { self.has_poison_ahead([args[0], args[1]]) } else { Term::truth(false) };
                Scalar::new(stop.bytes[0].equals(stop.bytes[1]).ite(Term::zero(width), answer), is_spoilt)
            }
            ("strchr", [Pointer(_), Integer(8..)], [Pointer(_)])
            | ("memchr", [Pointer(_), Integer(8..), Integer(_)], [Pointer(_)]) => {
                let (wanted, limit) = (args[1].bits.resize(8), args.get(2).copied());
                let wanted = self.require_defined(Scalar::new(wanted, args[1].poison), "the byte to look for").bits;
                let stop = self
                    .search(&args[..1], limit, |it| it[0].equals(wanted) | it[0].is_zero().only_if(limit.is_none()));
                Scalar::choose(!stop.is_at_limit & stop.bytes[0].equals(wanted), &offset(args[0], stop.index), &null)
            }
            ("strcpy" | "stpcpy" | "strcat", [Pointer(_), Pointer(_)], [Pointer(_)]) => {
                let start = if name == "strcat" { self.string_length(args[0]) } else { self.world.word(0) };
                let length = self.copy_string(offset(args[0], start), args[1]);
                if name == "stpcpy" { offset(args[0], length) } else { args[0] }
            }
            ("strdup" | "__strdup", [Pointer(_)], [Pointer(_)]) => {
                let size = Scalar::plain(self.string_length(args[0]).plus(1));
                let block = self.malloc(size, Byte::unwritten())?;
                let length = self.world.is_null(block).ite(self.world.word(0), size.bits);
                self.transfer(Transfer::Copy, [block, args[0], Scalar::plain(length)])
            }
            ("sprintf", [Pointer(_), Pointer(_), rest @ ..], &[Integer(width)]) => {
                let from = match (self.constant_string(args[1]).as_deref(), rest) {
                    (Some(b"%s"), [Pointer(_)]) => args[2],
                    (Some(format), []) if !format.contains(&b'%') => args[1],
                    _ => return Ok(None),
                };
                Scalar::plain(self.copy_string(args[0], from).resize(width))
            }
            _ => return Ok(None),
        }))
    }

    /// A result of a comparison that is not zero. Only its sign is fixed.
    pub(super) fn order(&mut self, is_less: Term, width: u32) -> Term {
        let any = self.choice(width - 1, "memcmp");
        is_less.concat((!is_less & any.is_zero()).ite(Term::number(width - 1, 1), any))
    }

    pub(super) fn byte_at(&mut self, pointer: Scalar, index: u64) -> Scalar {
        let byte = self.world.read(self.state.memory, Cell::at(pointer, index));
        self.expose_bytes(pointer.object(), &[byte], Term::truth(true));
        Scalar::new(byte.loaded(), !byte.poison.is_zero()).look(Role::Undef)
    }

    fn constant_string(&self, pointer: Scalar) -> Option<Vec<u8>> {
        let contents =
            self.world.global_of(pointer.object()).filter(|_| pointer.poison.is_never())?.contents.as_ref()?;
        let known = |byte: &Byte| byte.bits.small_value().filter(|_| (byte.poison | byte.undef).is_never());
        let bytes = contents.get(pointer.bits.small_value()? as usize..)?.iter().map_while(known);
        let bytes: Vec<u8> = bytes.map(|byte| byte as u8).collect();
        Some(bytes[..bytes.iter().position(|&byte| byte == 0)?].to_vec())
    }

    /// Whether one string has a poison byte within the length of the other, which is a constant.
    fn has_poison_ahead(&mut self, [a, b]: [Scalar; 2]) -> Term {
        let Some((known, other)) = self.constant_string(a).zip(Some(b)).or(self.constant_string(b).zip(Some(a))) else {
            return Term::truth(false);
        };
        Term::any(
            (0..=known.len() as u64)
                .map(|index| !self.world.read(self.state.memory, Cell::at(other, index)).poison.is_zero()),
        )
    }

    fn string_length(&mut self, pointer: Scalar) -> Term {
        self.search(&[pointer], None, |bytes| bytes[0].is_zero()).index
    }

    /// Gives the length of the string.
    fn copy_string(&mut self, to: Scalar, from: Scalar) -> Term {
        let length = self.string_length(from);
        let is_itself = super::objects::same_object(to.object(), from.object()) & to.bits.equals(from.bits);
        self.undefined_if(is_itself, "the string is copied onto itself");
        self.transfer(Transfer::Copy, [to, from, Scalar::plain(length.plus(1))]);
        length
    }

    /// Reads `strings` side by side, up to `limit` bytes, until `stops` holds of their bytes.
    fn search(&mut self, strings: &[Scalar], limit: Option<Scalar>, stops: impl Fn(&[Term]) -> Term) -> Stop {
        let limit = limit.map(|limit| self.length(limit, "the length"));
        let (path, nothing) = (self.state.path, vec![Term::zero(8); strings.len()]);
        let mut stop = Stop { index: self.world.word(0), bytes: nothing.clone(), is_at_limit: Term::truth(false) };
        let (mut goes_on, mut unknown) = (Term::truth(true), 0);
        for index in (0..KNOWN_BYTES).map(|index| Term::number(self.world.width, index)).collect::<Vec<_>>() {
            let is_at_limit = limit.map_or(Term::truth(false), |limit| goes_on & limit.equals(index));
            (stop.index, stop.is_at_limit) = (goes_on.ite(index, stop.index), stop.is_at_limit | is_at_limit);
            goes_on &= !is_at_limit;
            self.state.path = path & goes_on;
            if self.state.path.is_never() || unknown > EXTRA_BYTES + u64::from(self.depth.unroll[self.side as usize]) {
                break;
            }
            let bytes = strings.iter().map(|&string| {
                let (at, is_poison) = self.access(offset(string, index), self.world.word(1), 1, false);
                let byte = self.byte_at(at, 0).poisoned_if(is_poison);
                self.require_defined(byte, "a byte of the string").bits
            });
            let bytes: Vec<Term> = bytes.collect();
            let is_end = stops(&bytes);
            stop.bytes = Vec::choose(goes_on & is_end, &bytes, &stop.bytes);
            goes_on &= !is_end;
            unknown += u64::from(!is_end.is_constant());
        }
        self.state.path = path & goes_on;
        self.note_bound("the string");
        self.state.path = path & !goes_on;
        stop
    }
}
