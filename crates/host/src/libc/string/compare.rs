//! Comparing strings and memory.

use std::cmp::Ordering;

use llvet_machine::{Kind, Pointer, Reply, Shortcut};
use llvet_semantics::{Bits, Note, Scalar, State, Stop, Undef};

use crate::call::{Call, FIRST_RUN, LibraryResult, Table, on_linux, portable, sig};

pub(crate) const FUNCTIONS: Table = &[
    portable("strcmp strcoll", sig!(fn(Ptr, Ptr) -> Int), |c| strings(c, u64::MAX, |byte| byte))
        .usually(Shortcut::CompareStrings),
    on_linux("strcoll_l", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| strings(c, u64::MAX, |byte| byte)),
    portable("strncmp", sig!(fn(Ptr, Ptr, Size) -> Int), |c| {
        let limit = c.size(2)?;
        strings(c, limit, |byte| byte)
    }),
    portable("strcasecmp", sig!(fn(Ptr, Ptr) -> Int), |c| strings(c, u64::MAX, |byte| byte.to_ascii_lowercase())),
    on_linux("strcasecmp_l", sig!(fn(Ptr, Ptr, Ptr) -> Int), |c| {
        strings(c, u64::MAX, |byte| byte.to_ascii_lowercase())
    }),
    portable("strncasecmp", sig!(fn(Ptr, Ptr, Size) -> Int), strncasecmp),
    on_linux("strncasecmp_l", sig!(fn(Ptr, Ptr, Size, Ptr) -> Int), strncasecmp),
    on_linux("strverscmp", sig!(fn(Ptr, Ptr) -> Int), |c| {
        let order = compare_versions(&c.string(0)?, &c.string(1)?);
        c.give(order as i32)
    }),
    portable("memcmp", sig!(fn(Ptr, Ptr, Size) -> Int), |c| memory(c, Question::Order)).usually(Shortcut::CompareBytes),
    portable("bcmp __memcmpeq", sig!(fn(Ptr, Ptr, Size) -> Int), |c| memory(c, Question::Equality))
        .usually(Shortcut::CompareBytes),
];

fn strncasecmp(c: &mut Call<'_>) -> LibraryResult {
    let limit = c.size(2)?;
    strings(c, limit, |byte| byte.to_ascii_lowercase())
}

/// Orders runs of digits as numbers, and those with leading zeros as fractions.
pub(crate) fn compare_versions(a: &[u8], b: &[u8]) -> Ordering {
    let common = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let digits = |text: &[u8]| text[common..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let shared = a[..common].rsplit(|byte| !byte.is_ascii_digit()).next().unwrap_or_default();
    let starts_integer = |text: &[u8]| matches!(text.get(common), Some(b'1'..=b'9'));
    let by_digits = match shared.first() {
        None if starts_integer(a) && starts_integer(b) => digits(a).cmp(&digits(b)),
        Some(b'1'..=b'9') => digits(a).cmp(&digits(b)),
        Some(_) if shared.iter().all(|&digit| digit == b'0') => (digits(a) == 0).cmp(&(digits(b) == 0)),
        _ => Ordering::Equal,
    };
    by_digits.then(a.cmp(b))
}

/// What the caller may learn from the result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Order,
    Equality,
}

/// How far a comparison of defined bytes got.
enum Progress {
    /// It ended at this pair of bytes.
    Ended(u8, u8),
    /// It passed this many bytes; none if the next pair may not be defined.
    Passed(u64),
}

/// Inspects one run of both operands, up to and including the first pair that `ends`.
#[inline]
fn advance(
    c: &mut Call<'_>,
    [a, b]: [Pointer; 2],
    done: u64,
    limit: u64,
    ends: impl Fn(u8, u8) -> bool,
) -> Result<Progress, Stop> {
    const LONGEST_RUN: usize = 256;
    let (a, b, mut copy) = (a.offset(done), b.offset(done), [0; LONGEST_RUN]);
    let first = c.guest.peek(a, (limit - done).min(done.clamp(FIRST_RUN, LONGEST_RUN as u64)));
    let length = first.len();
    copy[..length].copy_from_slice(first);
    let second = c.guest.peek(b, length as u64);
    let (count, progress) = match copy.iter().zip(second).position(|(&x, &y)| ends(x, y)) {
        Some(index) => (index as u64 + 1, Progress::Ended(copy[index], second[index])),
        None => (second.len() as u64, Progress::Passed(second.len() as u64)),
    };
    if count > 0 {
        c.guest.inspect(a, count)?;
        c.guest.inspect(b, count)?;
    }
    Ok(progress)
}

#[inline]
fn strings(c: &mut Call<'_>, limit: u64, fold: impl Fn(u8) -> u8) -> LibraryResult {
    let (operands, mut done) = ([c.pointer(0)?, c.pointer(1)?], 0);
    let ends = |x, y| x == 0 || fold(x) != fold(y);
    while done < limit {
        let (x, y) = match advance(c, operands, done, limit, ends)? {
            Progress::Ended(x, y) => (x, y),
            Progress::Passed(0) => {
                let x = c.guest.inspect(operands[0].offset(done), 1)?[0];
                (x, c.guest.inspect(operands[1].offset(done), 1)?[0])
            }
            Progress::Passed(count) => {
                done += count;
                continue;
            }
        };
        if ends(x, y) {
            return c.give(i32::from(fold(x)) - i32::from(fold(y)));
        }
        done += 1;
    }
    c.give(0)
}

/// Optimisers turn `strcmp` and field comparisons into these calls, over bytes that may never have been written. So
/// undefined bytes are not UB here: they make as much of the result undef as depends on them. A call that the
/// programmer wrote must find defined bytes up to the first difference, and objects of the full length.
#[inline]
fn memory(c: &mut Call<'_>, question: Question) -> LibraryResult {
    let (operands, limit, mut done) = ([c.pointer(0)?, c.pointer(1)?], c.size(2)?, 0);
    let (mut doubt, mut difference) = (None, 0);
    while done < limit && difference == 0 {
        match advance(c, operands, done, limit, |x, y| x != y)? {
            Progress::Ended(x, y) => difference = i32::from(x) - i32::from(y),
            Progress::Passed(0) if c.guest.is_called_by_unoptimised_code() => {
                let x = c.guest.inspect(operands[0].offset(done), 1)?[0];
                difference = i32::from(x) - i32::from(c.guest.inspect(operands[1].offset(done), 1)?[0]);
                done += 1;
            }
            Progress::Passed(0) => {
                let (x, y) =
                    (c.guest.read(operands[0].offset(done), 1)?[0], c.guest.read(operands[1].offset(done), 1)?[0]);
                let unknown = x.undef | x.poison | y.undef | y.poison;
                difference = i32::from(x.bits & !unknown) - i32::from(y.bits & !unknown);
                if ((x.bits ^ y.bits) & !unknown).leading_zeros() > unknown.leading_zeros() {
                    doubt = doubt.or(Some(if x.is_defined() { y } else { x }));
                }
                done += 1;
            }
            Progress::Passed(count) => done += count,
        }
    }
    if difference != 0 && c.guest.is_called_by_unoptimised_code() {
        for operand in operands {
            if c.guest.room_at(operand).is_some_and(|room| room < limit) {
                c.guest.read(operand, limit)?;
            }
        }
    }
    let (Some(byte), Kind::Int(width)) = (doubt.filter(|_| difference == 0 || question == Question::Order), c.result)
    else {
        return c.give(difference);
    };
    let origin = match byte.note {
        Note::Origin(origin) if origin != llvet_semantics::Origin::UNWRITTEN => origin,
        _ => c.guest.undef(format_args!("`{}` compares bytes that were never written", c.name())),
    };
    // If some defined bit differs, the sign is unknown but the result is not zero.
    let known = u128::from(difference != 0);
    let state = State::Undef(Undef {
        mask: Bits::new(width, !known),
        inexact: byte.inexact,
        tied: 0,
        is_poison: false,
        origin,
    });
    Ok(Reply::Return(Scalar { bits: Bits::new(width, difference as u128 | known), state }.into()))
}
