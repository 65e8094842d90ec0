//! `ios_base` and `basic_ios`: a stream's state and format, and the manipulators that take an argument.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::Stream;
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{address, nothing};
use crate::cxx::category::Code;
use crate::cxx::names::Members;
use crate::cxx::{classes, ctype, errors, locale};

/// The fields.
const PRECISION: u64 = 8;
const WIDTH: u64 = 16;
const FLAGS: u64 = 24;
const EXCEPTIONS: u64 = 28;
const STATE: u64 = 32;
const LOCAL_WORDS: u64 = 64;
const WORD_COUNT: u64 = 192;
const WORDS: u64 = 200;
const LOCALE: u64 = 208;
pub(super) const TIE: u64 = 216;
/// A character, and then a byte that says whether it has been set.
const FILL: u64 = 224;

pub(super) const BUFFER: u64 = 232;
const CTYPE: u64 = 240;
pub(super) const SIZE: u64 = 264;

/// The bits of `iostate`.
pub(super) const BAD: i32 = 1;
pub(super) const END: i32 = 2;
pub(super) const FAIL: i32 = 4;

/// A value of `fmtflags`.
#[derive(Clone, Copy)]
pub(super) struct Flags(pub(super) i32);

impl Flags {
    pub(super) const BOOL_ALPHA: i32 = 1;
    pub(super) const DECIMAL: i32 = 2;
    pub(super) const FIXED: i32 = 4;
    pub(super) const HEXADECIMAL: i32 = 8;
    pub(super) const INTERNAL: i32 = 0x10;
    pub(super) const LEFT: i32 = 0x20;
    pub(super) const OCTAL: i32 = 0x40;
    pub(super) const RIGHT: i32 = 0x80;
    pub(super) const SCIENTIFIC: i32 = 0x100;
    pub(super) const SHOW_BASE: i32 = 0x200;
    pub(super) const SHOW_POINT: i32 = 0x400;
    pub(super) const SHOW_POSITIVE: i32 = 0x800;
    pub(super) const SKIP_SPACE: i32 = 0x1000;
    pub(super) const UNIT_BUFFER: i32 = 0x2000;
    pub(super) const UPPERCASE: i32 = 0x4000;
    pub(super) const BASE: i32 = Self::DECIMAL | Self::HEXADECIMAL | Self::OCTAL;
    pub(super) const ADJUSTMENT: i32 = Self::INTERNAL | Self::LEFT | Self::RIGHT;

    pub(super) fn has(self, flag: i32) -> bool {
        self.0 & flag != 0
    }

    pub(super) fn radix(self) -> u32 {
        match self.0 & Self::BASE {
            Self::OCTAL => 8,
            Self::HEXADECIMAL => 16,
            _ => 10,
        }
    }
}

/// A `basic_ios`. Its fields are written only when they change, so that threads may share `cout`.
#[derive(Clone, Copy)]
pub(super) struct Ios(pub(super) Pointer);

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "St8ios_base",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| act(c, Ios::construct_base)),
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("7_M_initEv", sig!(fn(Ptr)), |c| act(c, Ios::reset_format)),
            on_linux64("7_M_moveERS_", sig!(fn(Ptr, Ptr)), |c| {
                with_other(c, |ios, c, other| {
                    c.guest.copy(ios.0.offset(PRECISION), other.0.offset(PRECISION), WORD_COUNT - PRECISION)
                })
            }),
            on_linux64("7_M_swapERS_", sig!(fn(Ptr, Ptr)), |c| with_other(c, Ios::swap_base)),
            on_linux64("5imbueERKSt6locale", sig!(fn(Ptr, Ptr, Ptr)), locale::give_classic),
            on_linux64("6xallocEv", sig!(fn() -> Int), |c| {
                const RESERVED: i32 = 4;
                let counter = c.variable("the counter of std::ios_base::xalloc", 4, |_, _| Ok(()))?;
                let count = c.load_int(counter)?;
                c.store_int(counter, count.wrapping_add(1))?;
                c.give(count.wrapping_add(RESERVED))
            }),
        ],
    ),
    (
        "{ios}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| act(c, Ios::construct)),
            on_linux64("C1EPSt15basic_streambufI{c}S1_E", sig!(fn(Ptr, Ptr)), |c| {
                act(c, Ios::construct).and_then(|_| initialise(c))
            }),
            on_linux64("4initEPSt15basic_streambufI{c}S1_E", sig!(fn(Ptr, Ptr)), initialise),
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("15_M_cache_localeERKSt6locale", sig!(fn(Ptr, Ptr)), |c| act(c, Ios::cache_facets)),
            on_linux64("5imbueERKSt6locale", sig!(fn(Ptr, Ptr, Ptr)), locale::give_classic),
            on_linux64("7rdstateEv", sig!(fn(Ptr) -> Int), |c| c.give_field(STATE, Kind::Int(32))),
            on_linux64("10exceptionsEv", sig!(fn(Ptr) -> Int), |c| c.give_field(EXCEPTIONS, Kind::Int(32))),
            on_linux64("3tieEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(TIE, Kind::Pointer)),
            on_linux64("5rdbufEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(BUFFER, Kind::Pointer)),
            on_linux64("4goodEv", sig!(fn(Ptr) -> Bool), |c| test(c, |state| state == 0)),
            on_linux64("3eofEv", sig!(fn(Ptr) -> Bool), |c| test(c, |state| state & END != 0)),
            on_linux64("3badEv", sig!(fn(Ptr) -> Bool), |c| test(c, |state| state & BAD != 0)),
            on_linux64("4failEv ntEv", sig!(fn(Ptr) -> Bool), |c| test(c, |state| state & (BAD | FAIL) != 0)),
            on_linux64("cvbEv", sig!(fn(Ptr) -> Bool), |c| test(c, |state| state & (BAD | FAIL) == 0)),
            on_linux64("cvPvEv", sig!(fn(Ptr) -> Ptr), |c| {
                let ios = Ios(c.pointer(0)?);
                let result = if ios.has_failed(c)? { Pointer::NULL } else { ios.0 };
                c.give(result)
            }),
            on_linux64("5clearE{state}", sig!(fn(Ptr, Int)), |c| {
                let (ios, state) = (Ios(c.pointer(0)?), c.int(1)?);
                ios.set_state(c, state)?;
                c.give(())
            }),
            on_linux64("8setstateE{state}", sig!(fn(Ptr, Int)), |c| {
                let ios = Ios(c.pointer(0)?);
                let state = ios.state(c)? | c.int(1)?;
                ios.set_state(c, state)?;
                c.give(())
            }),
            on_linux64("11_M_setstateE{state}", sig!(fn(Ptr, Int)), |c| {
                let (ios, state) = (Ios(c.pointer(0)?), c.int(1)?);
                if ios.add_state_quietly(c, state)? {
                    c.call_library("__cxa_rethrow", Vec::new(), |c, _| c.give(()))
                } else {
                    c.give(())
                }
            }),
            on_linux64("10exceptionsE{state}", sig!(fn(Ptr, Int)), |c| {
                let (ios, mask) = (Ios(c.pointer(0)?), c.int(1)?);
                ios.set_exceptions(c, mask)?;
                c.give(())
            }),
            on_linux64("3tieEP{So|St13basic_ostreamIwS1_E}", sig!(fn(Ptr, Ptr) -> Ptr), |c| exchange(c, TIE)),
            on_linux64("9set_rdbufEPSt15basic_streambufI{c}S1_E", sig!(fn(Ptr, Ptr)), |c| exchange(c, BUFFER)),
            on_linux64("5rdbufEPSt15basic_streambufI{c}S1_E", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let reply = exchange(c, BUFFER)?;
                Ios(c.pointer(0)?).set_state(c, 0).map(|()| reply)
            }),
            on_linux64("4fillEv", sig!(fn(Ptr) -> Char), |c| {
                let fill = Ios(c.pointer(0)?).fill(c)?;
                c.give(fill)
            }),
            on_linux64("4fillE{c}", sig!(fn(Ptr, Char) -> Char), |c| {
                let (ios, new) = (Ios(c.pointer(0)?), c.character(1)?);
                let old = ios.fill(c)?;
                ios.set_fill(c, new)?;
                c.give(old)
            }),
            on_linux64("7copyfmtERKS2_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (ios, other) = (Ios(c.pointer(0)?), Ios(c.pointer(1)?));
                let (state, mask) = (ios.state(c)?, c.load_int(other.0.offset(EXCEPTIONS))?);
                ios.copy(c, other)?;
                c.store_int(ios.0.offset(STATE), state)?;
                ios.set_exceptions(c, mask)?;
                c.give_this()
            }),
            on_linux64("4moveERS2_ 4moveEOS2_", sig!(fn(Ptr, Ptr)), |c| with_other(c, Ios::take_over)),
            on_linux64("4swapERS2_", sig!(fn(Ptr, Ptr)), |c| with_other(c, Ios::swap)),
        ],
    ),
    (
        "",
        &[
            on_linux64(
                "_ZN{ostream}lsEPFR{SoS_|S2_S3_}E _ZN{istream}rsEPFR{SiS_|S2_S3_}E",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| {
                    let (this, manipulator) = (c.pointer(0)?, c.pointer(1)?);
                    c.hand_over(manipulator, vec![address(this)])
                },
            ),
            on_linux64(
                "_ZN{ostream}lsEPFRSt8ios_base{S0_|S4_}E _ZN{istream}rsEPFRSt8ios_base{S0_|S4_}E \
                 _ZN{ostream}lsEPFR{own_ios}{S3_|S5_}E _ZN{istream}rsEPFR{own_ios}{S3_|S5_}E",
                sig!(fn(Ptr, Ptr) -> Ptr),
                |c| {
                    let (stream, manipulator) = (Stream::argument(c, 0)?, c.pointer(1)?);
                    c.call_back(manipulator, vec![address(stream.ios.0)], move |c, _| c.give(stream.this))
                },
            ),
            on_linux64("{insert}St5_Setw {extract}St5_Setw", sig!(fn(Ptr, Int) -> Ptr), |c| {
                manipulate(c, |ios, c, width| c.store_long(ios.0.offset(WIDTH), width.into()))
            }),
            on_linux64("{insert}St13_Setprecision {extract}St13_Setprecision", sig!(fn(Ptr, Int) -> Ptr), |c| {
                manipulate(c, |ios, c, precision| c.store_long(ios.0.offset(PRECISION), precision.into()))
            }),
            on_linux64("{insert}St12_Setiosflags {extract}St12_Setiosflags", sig!(fn(Ptr, Int) -> Ptr), |c| {
                manipulate(c, |ios, c, flags| ios.change_flags(c, 0, flags))
            }),
            on_linux64("{insert}St14_Resetiosflags {extract}St14_Resetiosflags", sig!(fn(Ptr, Int) -> Ptr), |c| {
                manipulate(c, |ios, c, flags| ios.change_flags(c, flags, 0))
            }),
            on_linux64("{insert}St8_Setbase {extract}St8_Setbase", sig!(fn(Ptr, Int) -> Ptr), |c| {
                manipulate(c, |ios, c, radix| {
                    let flag = [Flags::OCTAL, Flags::DECIMAL, Flags::HEXADECIMAL]
                        .into_iter()
                        .find(|&flag| Flags(flag).radix() as i32 == radix);
                    ios.change_flags(c, Flags::BASE, flag.unwrap_or(0))
                })
            }),
            on_linux64("{insert}St8_SetfillIS3_E {extract}St8_SetfillIS3_E", sig!(fn(Ptr, Char) -> Ptr), |c| {
                let (stream, fill) = (Stream::argument(c, 0)?, c.character(1)?);
                stream.ios.set_fill(c, fill)?;
                c.give_this()
            }),
        ],
    ),
];

impl Ios {
    fn construct_base(self, c: &mut Call<'_>) -> Result<(), Stop> {
        c.zero(self.0, LOCALE)?;
        classes::set_class(c, self.0, "St8ios_base")?;
        c.store_int(self.0.offset(WORD_COUNT), 8)?;
        c.store_pointer(self.0.offset(WORDS), self.0.offset(LOCAL_WORDS))?;
        locale::construct(c, self.0.offset(LOCALE))
    }

    pub(super) fn construct(self, c: &mut Call<'_>) -> Result<(), Stop> {
        self.construct_base(c)?;
        classes::set_class(c, self.0, &c.char_type().name("{ios}"))?;
        c.zero(self.0.offset(TIE), SIZE - TIE)
    }

    fn reset_format(self, c: &mut Call<'_>) -> Result<(), Stop> {
        c.store_pointers(self.0.offset(PRECISION), &[6, 0].map(classes::number))?;
        c.store_int(self.0.offset(FLAGS), Flags::SKIP_SPACE | Flags::DECIMAL)
    }

    fn cache_facets(self, c: &mut Call<'_>) -> Result<(), Stop> {
        let ctype = ctype::facet(c, c.char_type())?;
        c.store_pointer(self.0.offset(CTYPE), ctype)
    }

    /// Does what `init` does.
    pub(super) fn initialise(self, c: &mut Call<'_>, buffer: Pointer) -> Result<(), Stop> {
        self.reset_format(c)?;
        self.cache_facets(c)?;
        self.set_fill(c, b' '.into())?;
        c.store_pointer(self.0.offset(TIE), Pointer::NULL)?;
        c.store_pointer(self.0.offset(BUFFER), buffer)?;
        c.store_int(self.0.offset(EXCEPTIONS), 0)?;
        c.store_int(self.0.offset(STATE), if buffer.is_null() { BAD } else { 0 })
    }

    /// Copies everything but the buffer.
    fn copy(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        let mut copy = |start, end| c.guest.copy(self.0.offset(start), other.0.offset(start), end - start);
        copy(PRECISION, WORD_COUNT).and_then(|()| copy(TIE, BUFFER))
    }

    /// Does what `move` does.
    pub(super) fn take_over(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        self.cache_facets(c)?;
        self.copy(c, other)?;
        c.store_pointer(other.0.offset(TIE), Pointer::NULL)?;
        c.store_pointer(self.0.offset(BUFFER), Pointer::NULL)
    }

    fn swap_base(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        c.swap_bytes(self.0.offset(PRECISION), other.0.offset(PRECISION), WORD_COUNT - PRECISION)
    }

    /// Exchanges everything but the buffers.
    pub(super) fn swap(self, c: &mut Call<'_>, other: Self) -> Result<(), Stop> {
        self.swap_base(c, other)?;
        c.swap_bytes(self.0.offset(TIE), other.0.offset(TIE), BUFFER - TIE)
    }

    pub(super) fn state(self, c: &mut Call<'_>) -> Result<i32, Stop> {
        c.load_int(self.0.offset(STATE))
    }

    pub(super) fn has_failed(self, c: &mut Call<'_>) -> Result<bool, Stop> {
        Ok(self.state(c)? & (BAD | FAIL) != 0)
    }

    /// Does what `clear` does, which is to throw if the stream asks for that.
    pub(super) fn set_state(self, c: &mut Call<'_>, mut state: i32) -> Result<(), Failure> {
        if c.load_pointer(self.0.offset(BUFFER))?.is_null() {
            state |= BAD;
        }
        if state != self.state(c)? {
            c.store_int(self.0.offset(STATE), state)?;
        }
        if self.throws_for(c, state)? {
            return Err(errors::throw_ios_failure(c, "basic_ios::clear", Code::STREAM));
        }
        Ok(())
    }

    pub(super) fn add_state(self, c: &mut Call<'_>, state: i32) -> Result<(), Failure> {
        if state == 0 {
            return Ok(());
        }
        let old = self.state(c)?;
        self.set_state(c, old | state)
    }

    /// Adds to the state without throwing, and says whether the stream asks for an exception.
    pub(super) fn add_state_quietly(self, c: &mut Call<'_>, state: i32) -> Result<bool, Stop> {
        let old = self.state(c)?;
        c.store_int(self.0.offset(STATE), old | state)?;
        self.throws_for(c, state)
    }

    pub(super) fn throws_for(self, c: &mut Call<'_>, state: i32) -> Result<bool, Stop> {
        Ok(c.load_int(self.0.offset(EXCEPTIONS))? & state != 0)
    }

    fn set_exceptions(self, c: &mut Call<'_>, mask: i32) -> Result<(), Failure> {
        c.store_int(self.0.offset(EXCEPTIONS), mask)?;
        let state = self.state(c)?;
        self.set_state(c, state)
    }

    pub(super) fn flags(self, c: &mut Call<'_>) -> Result<Flags, Stop> {
        c.load_int(self.0.offset(FLAGS)).map(Flags)
    }

    pub(super) fn change_flags(self, c: &mut Call<'_>, cleared: i32, set: i32) -> Result<(), Stop> {
        let Flags(flags) = self.flags(c)?;
        c.store_int(self.0.offset(FLAGS), flags & !cleared | set)
    }

    pub(super) fn precision(self, c: &mut Call<'_>) -> Result<i64, Stop> {
        c.load_long(self.0.offset(PRECISION))
    }

    /// The width, or zero if it is negative.
    pub(super) fn width(self, c: &mut Call<'_>) -> Result<u64, Stop> {
        Ok(c.load_long(self.0.offset(WIDTH))?.max(0) as u64)
    }

    /// The same, and uses it up: it holds for one operation.
    pub(super) fn take_width(self, c: &mut Call<'_>) -> Result<u64, Stop> {
        let width = c.load_long(self.0.offset(WIDTH))?;
        if width != 0 {
            c.store_long(self.0.offset(WIDTH), 0)?;
        }
        Ok(width.max(0) as u64)
    }

    /// Whether the width is not zero. It may be negative.
    pub(super) fn has_width(self, c: &mut Call<'_>) -> Result<bool, Stop> {
        Ok(c.load_long(self.0.offset(WIDTH))? != 0)
    }

    pub(super) fn fill(self, c: &mut Call<'_>) -> Result<u32, Stop> {
        let is_set = c.load_byte(self.0.offset(FILL + c.char_type().size()))? != 0;
        if is_set { c.load_character(self.0.offset(FILL)) } else { Ok(b' '.into()) }
    }

    fn set_fill(self, c: &mut Call<'_>, fill: u32) -> Result<(), Stop> {
        c.store_character(self.0.offset(FILL), fill)?;
        c.guest.write(self.0.offset(FILL + c.char_type().size()), &[1])
    }
}

fn act(c: &mut Call<'_>, action: fn(Ios, &mut Call<'_>) -> Result<(), Stop>) -> LibraryResult {
    action(Ios(c.pointer(0)?), c)?;
    c.give(())
}

fn with_other(c: &mut Call<'_>, action: fn(Ios, &mut Call<'_>, Ios) -> Result<(), Stop>) -> LibraryResult {
    let (ios, other) = (Ios(c.pointer(0)?), Ios(c.pointer(1)?));
    action(ios, c, other)?;
    c.give(())
}

fn initialise(c: &mut Call<'_>) -> LibraryResult {
    let (ios, buffer) = (Ios(c.pointer(0)?), c.pointer(1)?);
    ios.initialise(c, buffer)?;
    c.give(())
}

fn test(c: &mut Call<'_>, holds: fn(i32) -> bool) -> LibraryResult {
    let state = Ios(c.pointer(0)?).state(c)?;
    c.give(holds(state))
}

/// Sets a pointer field, and returns what it held.
fn exchange(c: &mut Call<'_>, offset: u64) -> LibraryResult {
    let (field, new) = (c.field(offset)?, c.pointer(1)?);
    let old = c.give_field(offset, Kind::Pointer)?;
    c.store_pointer(field, new)?;
    Ok(old)
}

fn manipulate(c: &mut Call<'_>, apply: fn(Ios, &mut Call<'_>, i32) -> Result<(), Stop>) -> LibraryResult {
    let (stream, argument) = (Stream::argument(c, 0)?, c.int(1)?);
    apply(stream.ios, c, argument)?;
    c.give_this()
}
