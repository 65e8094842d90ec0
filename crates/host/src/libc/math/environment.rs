//! `<fenv.h>`. The machine keeps each thread's environment, if the module can tell it from the default one.
//!
//! A flag that is not known travels in spare bits of `fenv_t` and `fexcept_t`, so only testing it ends the run.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::decoded::Processor;
use llvet_semantics::float::{Environment, Exceptions, Round, Unit, X86_DIRECTIONS};
use llvet_semantics::{Rule, Scalar, Stop};

use crate::call::{Call, LibraryResult, Table, on_linux64, sig};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("fegetround", sig!(fn() -> Int), |c| {
        let direction = c.rounding();
        c.give(Codes::of(c).of_direction(direction))
    }),
    on_linux64("fesetround", sig!(fn(Int) -> Int), |c| {
        let Some(direction) = Codes::of(c).direction(c.int(0)? as u32) else { return c.give(1) };
        kept(c)?.set_rounding(direction);
        c.give(0)
    }),
    on_linux64("feclearexcept", sig!(fn(Int) -> Int), |c| {
        let which = exceptions_argument(c, 0)?;
        set_flags(c, which, Exceptions::NONE, Exceptions::NONE)
    }),
    on_linux64("feraiseexcept", sig!(fn(Int) -> Int), |c| {
        let which = exceptions_argument(c, 0)?;
        // On AArch64, glibc overflows or underflows by an operation, which is inexact too.
        let inexact = Exceptions::INEXACT.when(which.has(Exceptions::OVERFLOW | Exceptions::UNDERFLOW));
        raise(c, which | c.target().aarch64_or(inexact, Exceptions::NONE), Exceptions::NONE)
    }),
    on_linux64("fesetexcept", sig!(fn(Int) -> Int), |c| {
        let which = exceptions_argument(c, 0)?;
        c.guest.float_environment().into_iter().for_each(|environment| environment.main.raised |= which);
        c.give(0)
    }),
    on_linux64("fetestexcept", sig!(fn(Int) -> Int), |c| {
        let (which, flags) = (exceptions_argument(c, 0)?, both_units(*kept(c)?));
        give_flags(c, which, flags)
    }),
    on_linux64("fegetexceptflag", sig!(fn(Ptr, Int) -> Int), |c| {
        let (place, which, flags) = (c.pointer(0)?, exceptions_argument(c, 1)?, both_units(*kept(c)?));
        let bits = Codes::of(c).of_flags(flags.raised & which, flags.doubtful() & which);
        c.guest.store(place, &Scalar::int(c.target().x86_64_or(16, 32), bits.into()))?;
        c.give(0)
    }),
    on_linux64("fesetexceptflag", sig!(fn(Ptr, Int) -> Int), |c| {
        let (flags, which) = (saved_flags(c)?, exceptions_argument(c, 1)?);
        set_flags(c, which, flags.raised, flags.unknown)
    }),
    on_linux64("fetestexceptflag", sig!(fn(Ptr, Int) -> Int), |c| {
        let (flags, which) = (saved_flags(c)?, exceptions_argument(c, 1)?);
        give_flags(c, which, flags)
    }),
    on_linux64("fegetenv", sig!(fn(Ptr) -> Int), |c| {
        save(c)?;
        c.give(0)
    }),
    on_linux64("feholdexcept", sig!(fn(Ptr) -> Int), |c| {
        save(c)?;
        set_flags(c, Exceptions::ALL, Exceptions::NONE, Exceptions::NONE)
    }),
    on_linux64("fesetenv", sig!(fn(Ptr) -> Int), |c| {
        *kept(c)? = saved_environment(c)?;
        c.give(0)
    }),
    on_linux64("feupdateenv", sig!(fn(Ptr) -> Int), |c| {
        let saved = saved_environment(c)?;
        let flags = both_units(std::mem::replace(kept(c)?, saved));
        raise(c, flags.raised & !Exceptions::DENORMAL, flags.unknown & !Exceptions::DENORMAL)
    }),
    // No exception is ever enabled.
    on_linux64("fegetexcept", sig!(fn() -> Int), |c| c.give(0)),
    on_linux64("fedisableexcept", sig!(fn(Int) -> Int), |c| c.give(0)),
    on_linux64("feenableexcept", sig!(fn(Int) -> Int), |c| match exceptions_argument(c, 0)? {
        Exceptions::NONE => c.give(0),
        _ => Err(traps(c).into()),
    }),
];

const STANDARD: [Exceptions; 5] =
    [Exceptions::INVALID, Exceptions::DIVIDE_BY_ZERO, Exceptions::OVERFLOW, Exceptions::UNDERFLOW, Exceptions::INEXACT];
/// Where the flags that are not known lie, above those that are.
const DOUBT_SHIFT: u32 = 8;

/// The values of a target's macros, in the order of [`STANDARD`] and of [`X86_DIRECTIONS`].
#[derive(Clone, Copy)]
struct Codes {
    exceptions: [u32; 5],
    directions: [u32; 4],
}

impl Codes {
    fn of(c: &Call<'_>) -> Self {
        match c.target().processor {
            Processor::AArch64 => Self { exceptions: [1, 2, 4, 8, 16], directions: [0, 2 << 22, 1 << 22, 3 << 22] },
            Processor::RiscV64 => Self { exceptions: [16, 8, 4, 2, 1], directions: [0, 2, 3, 1] },
            _ => Self { exceptions: STANDARD.map(|exception| exception.0), directions: [0, 1 << 10, 2 << 10, 3 << 10] },
        }
    }

    fn direction(self, code: u32) -> Option<Round> {
        self.directions.iter().position(|&known| known == code).map(|index| X86_DIRECTIONS[index])
    }

    fn of_direction(self, rounding: Round) -> u32 {
        self.directions[Unit { rounding, ..Unit::default() }.x86_rounding() as usize]
    }

    fn exceptions(self, bits: u32) -> Exceptions {
        STANDARD
            .into_iter()
            .zip(self.exceptions)
            .fold(Exceptions::NONE, |set, (one, code)| set | one.when(bits & code != 0))
    }

    fn of_exceptions(self, set: Exceptions) -> u32 {
        STANDARD.into_iter().zip(self.exceptions).filter(|&(one, _)| set.has(one)).map(|(_, code)| code).sum()
    }

    fn of_flags(self, raised: Exceptions, unknown: Exceptions) -> u32 {
        self.of_exceptions(raised) | self.of_exceptions(unknown) << DOUBT_SHIFT
    }

    fn flags(self, bits: u32) -> Unit {
        Unit { raised: self.exceptions(bits), unknown: self.exceptions(bits >> DOUBT_SHIFT), ..Unit::default() }
    }
}

/// The environment, for a function whose declaration makes the machine keep one.
fn kept<'c>(c: &'c mut Call<'_>) -> Result<&'c mut Environment, Stop> {
    if c.guest.float_environment().is_none() {
        return Err(c.unsupported(format_args!("in a program that does not declare it")));
    }
    Ok(c.guest.float_environment().expect("the machine keeps one"))
}

fn traps(c: &mut Call<'_>) -> Stop {
    c.unsupported(format_args!("that lets an exception trap, or sets a mode that is not C's"))
}

fn exceptions_argument(c: &mut Call<'_>, index: usize) -> Result<Exceptions, Stop> {
    Ok(Codes::of(c).exceptions(c.int(index)? as u32))
}

fn both_units(Environment { main, x87 }: Environment) -> Unit {
    Unit { raised: main.raised | x87.raised, unknown: main.unknown | x87.unknown, ..main }
}

fn give_flags(c: &mut Call<'_>, which: Exceptions, flags: Unit) -> LibraryResult {
    if flags.doubtful().has(which) {
        let why = format_args!("of a flag that an earlier operation may or may not raise, by compiler or library");
        return Err(c.unsupported(why).into());
    }
    c.give(Codes::of(c).of_exceptions(flags.raised & which))
}

fn set_flags(c: &mut Call<'_>, which: Exceptions, raised: Exceptions, unknown: Exceptions) -> LibraryResult {
    for unit in c.guest.float_environment().into_iter().flat_map(|both| [&mut both.main, &mut both.x87]) {
        unit.raised = unit.raised & !which | raised & which;
        unit.unknown = unit.unknown & !which | unknown & which;
    }
    c.give(0)
}

fn raise(c: &mut Call<'_>, raised: Exceptions, unknown: Exceptions) -> LibraryResult {
    // On x86-64, glibc raises only these two in the unit of SSE.
    let in_main = c.target().x86_64_or(Exceptions::INVALID | Exceptions::DIVIDE_BY_ZERO, Exceptions::ALL);
    if let Some(Environment { main, x87 }) = c.guest.float_environment() {
        for (unit, share) in [(main, in_main), (x87, !in_main)] {
            unit.raised |= raised & share;
            unit.unknown |= unknown & share;
        }
    }
    c.give(0)
}

fn field(c: &mut Call<'_>, place: Pointer, width: u32) -> Result<u32, Stop> {
    let field = c.guest.load(place, Kind::Int(width))?;
    c.guest.require_defined(Rule::LibraryInput, "the saved floating-point state", &field)?;
    Ok(field.bits.low_u64() as u32)
}

/// The `fexcept_t` that the first argument points to.
fn saved_flags(c: &mut Call<'_>) -> Result<Unit, Stop> {
    let (place, width) = (c.pointer(0)?, c.target().x86_64_or(16, 32));
    Ok(Codes::of(c).flags(field(c, place, width)?))
}

// The `fenv_t` of x86-64. The processor fills its spare field with ones, so that holds the flags that are known.
const X86_SIZE: u64 = 32;
const X86_SPARE: u64 = 2;
const X86_STATUS: u64 = 4;
const X86_TAGS: u64 = 8;
const X86_MXCSR: u64 = 28;
/// The x87's control word less its direction: full precision, and every exception masked.
const X87_CONTROL: u32 = 0x37f;

/// Fills the `fenv_t` that the first argument points to.
fn save(c: &mut Call<'_>) -> Result<(), Stop> {
    let (place, codes, Environment { main, x87 }) = (c.pointer(0)?, Codes::of(c), *kept(c)?);
    match c.target().processor {
        Processor::X86_64 => {
            let fields = [
                (0, 2, X87_CONTROL | codes.of_direction(x87.rounding)),
                (X86_SPARE, 2, !(x87.doubtful().0 | main.doubtful().0 << DOUBT_SHIFT)),
                (X86_STATUS, 2, x87.raised.0),
                (X86_TAGS, 2, 0xffff),
                (X86_MXCSR, 4, main.mxcsr()),
            ];
            c.write_record(place, X86_SIZE, &fields.map(|(offset, size, value)| (offset, size, value.into())))
        }
        Processor::AArch64 => {
            let (control, status) = (codes.of_direction(main.rounding), codes.of_flags(main.raised, main.doubtful()));
            c.write_record(place, 8, &[(0, 4, control.into()), (4, 4, status.into())])
        }
        _ => Err(unknown_layout(c)),
    }
}

/// The `fenv_t` that the first argument points to or stands for.
fn saved_environment(c: &mut Call<'_>) -> Result<Environment, Stop> {
    const DEFAULT: u64 = u64::MAX;
    const UNMASKED: u64 = u64::MAX - 1;
    let (place, codes) = (c.pointer(0)?, Codes::of(c));
    let environment = match (place.address, c.target().processor) {
        (DEFAULT, _) => Some(Environment::default()),
        (UNMASKED, _) => None,
        (_, Processor::X86_64) => {
            let (control, doubts) = (field(c, place, 16)?, !field(c, place.offset(X86_SPARE), 16)?);
            let raised = Exceptions(field(c, place.offset(X86_STATUS), 16)?) & Exceptions::ALL;
            let main = Unit::from_mxcsr(field(c, place.offset(X86_MXCSR), 32)?);
            main.zip(codes.direction(control ^ X87_CONTROL)).map(|(main, rounding)| Environment {
                main: Unit { unknown: Exceptions(doubts >> DOUBT_SHIFT) & Exceptions::ALL, ..main },
                x87: Unit { rounding, raised, unknown: Exceptions(doubts) & Exceptions::ALL, ..Unit::default() },
            })
        }
        (_, Processor::AArch64) => {
            let (direction, flags) =
                (codes.direction(field(c, place, 32)?), codes.flags(field(c, place.offset(4), 32)?));
            direction.map(|rounding| Environment {
                main: Unit { rounding, ..flags },
                x87: Unit { rounding, ..Unit::default() },
            })
        }
        _ => return Err(unknown_layout(c)),
    };
    environment.ok_or_else(|| traps(c))
}

fn unknown_layout(c: &mut Call<'_>) -> Stop {
    c.unsupported(format_args!("with the `fenv_t` of this target"))
}
