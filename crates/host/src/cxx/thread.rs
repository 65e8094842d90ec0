//! `std::thread`, condition variables, `call_once` and futures, on top of the C library's threads; the clocks of
//! `<chrono>`; and `std::random_device`.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Value;

use super::abi::{address, long, nothing};
use super::errors::throw_system_error;
use super::names::Members;
use crate::call::{Call, Errno, LibraryResult, on_linux64, sig};
use crate::linux::clock::{Clock, SECOND, real_time};
use crate::linux::entropy::Entropy;
use crate::linux::wait::{Waited, wait_on, wake_waiters};

/// The function that a new thread starts in.
const RUN: &str = "_ZNSt6thread6_State8_M_startEv";
/// The slots of `std::thread::_State`.
const DELETE_SLOT: u64 = 1;
const RUN_SLOT: u64 = 2;
const CONDITION_SIZE: u64 = 48;

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "St6thread",
        &[
            on_linux64(
                "15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE",
                sig!(fn(Ptr, Ptr, Ptr)),
                |c| {
                    let (this, owner) = (c.pointer(0)?, c.pointer(1)?);
                    let args = [this, Pointer::NULL, c.library_function(RUN)?, c.load_pointer(owner)?];
                    c.store_pointer(owner, Pointer::NULL)?;
                    c.call_library("pthread_create", args.map(address).into(), throw_if_failed)
                },
            ),
            on_linux64("4joinEv", sig!(fn(Ptr)), |c| let_go(c, "pthread_join")),
            on_linux64("6detachEv", sig!(fn(Ptr)), |c| let_go(c, "pthread_detach")),
            on_linux64("20hardware_concurrencyEv", sig!(fn() -> Int), |c| forward(c, "get_nprocs")),
        ],
    ),
    (
        "St18condition_variable",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
                let this = c.pointer(0)?;
                c.zero(this, CONDITION_SIZE)?;
                c.give(())
            }),
            on_linux64("D1Ev", sig!(fn(Ptr)), |c| forward(c, "pthread_cond_destroy")),
            on_linux64("10notify_oneEv", sig!(fn(Ptr)), |c| forward(c, "pthread_cond_signal")),
            on_linux64("10notify_allEv", sig!(fn(Ptr)), |c| forward(c, "pthread_cond_broadcast")),
            on_linux64("4waitERSt11unique_lockISt5mutexE", sig!(fn(Ptr, Ptr)), |c| {
                let (this, lock) = (c.pointer(0)?, c.pointer(1)?);
                let mutex = c.load_pointer(lock)?;
                c.call_library("pthread_cond_wait", vec![address(this), address(mutex)], |c, _| c.give(()))
            }),
        ],
    ),
    (
        "St28__atomic_futex_unsigned_base",
        &[
            on_linux64(
                "19_M_futex_wait_untilEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
                sig!(fn(Ptr, Ptr, Int, Bool, Long, Long) -> Bool),
                |c| wait_for_change(c, Clock::Real),
            ),
            on_linux64(
                "26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE",
                sig!(fn(Ptr, Ptr, Int, Bool, Long, Long) -> Bool),
                |c| wait_for_change(c, Clock::Monotonic),
            ),
            on_linux64("19_M_futex_notify_allEPj", sig!(fn(Ptr)), |c| {
                let word = c.pointer(0)?;
                wake_waiters(c, word.address, usize::MAX);
                c.give(())
            }),
        ],
    ),
    (
        "St13random_device",
        &[
            on_linux64("7_M_initERKN{string}E", sig!(fn(Ptr, Ptr)), nothing),
            on_linux64("7_M_finiEv", sig!(fn(Ptr)), nothing),
            on_linux64("9_M_getvalEv", sig!(fn(Ptr) -> Int), |c| {
                let bits =
                    c.state.get_mut::<Entropy>().bytes(4).iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
                c.give(bits)
            }),
            // The values follow the run's seed, and a deterministic device has no entropy.
            on_linux64("13_M_getentropyEv", sig!(fn(Ptr) -> Double), |c| c.give(0.0_f64)),
        ],
    ),
    (
        "",
        &[
            on_linux64(RUN, sig!(fn(Ptr) -> Ptr), |c| {
                let state = c.pointer(0)?;
                let run = c.virtual_function(state, RUN_SLOT)?;
                c.call_back(run, vec![address(state)], move |c, _| {
                    let delete = c.virtual_function(state, DELETE_SLOT)?;
                    c.call_back(delete, vec![address(state)], |c, _| c.give(Pointer::NULL))
                })
            }),
            on_linux64("__once_proxy", sig!(fn()), |c| {
                let variable = c.guest.symbol("_ZSt11__once_call");
                let variable = variable.ok_or_else(|| c.unsupported(format_args!("outside `std::call_once`")))?;
                let function = c.load_pointer(variable)?;
                c.hand_over(function, Vec::new())
            }),
            on_linux64("_ZNSt6chrono3_V212system_clock3nowEv", sig!(fn() -> Long), |c| c.give(real_time(c))),
            on_linux64("_ZNSt6chrono3_V212steady_clock3nowEv", sig!(fn() -> Long), |c| {
                c.give(Clock::Monotonic.read(c))
            }),
        ],
    ),
];

/// Hands the arguments to a function of the C library.
fn forward(c: &mut Call<'_>, name: &str) -> LibraryResult {
    let callee = c.library_function(name)?;
    c.hand_over(callee, c.args().to_vec())
}

fn throw_if_failed(c: &mut Call<'_>, status: Value) -> LibraryResult {
    match c.returned_integer(&status)? {
        0 => c.give(()),
        number => Err(throw_system_error(c, number as i32)),
    }
}

/// Joins or detaches a thread, after which its object holds none.
fn let_go(c: &mut Call<'_>, function: &str) -> LibraryResult {
    let this = c.pointer(0)?;
    let handle = c.load_long(this)?;
    if handle == 0 {
        return Err(throw_system_error(c, Errno::INVAL.0));
    }
    c.call_library(function, vec![long(handle), address(Pointer::NULL)], move |c, status| {
        let reply = throw_if_failed(c, status)?;
        c.store_long(this, 0)?;
        Ok(reply)
    })
}

/// Waits while a word holds a value, and says whether that ended before any deadline.
fn wait_for_change(c: &mut Call<'_>, clock: Clock) -> LibraryResult {
    let (word, value) = (c.pointer(1)?, c.int(2)?);
    let mut deadline = None;
    if c.boolean(3)? {
        let time = i128::from(c.long(4)?) * i128::from(SECOND) + i128::from(c.long(5)?) - i128::from(clock.origin(c));
        deadline = Some(time.clamp(0, (u64::MAX / 4).into()) as u64);
    }
    if c.guest.load_atomic(word, Kind::Int(32))?.bits.low_u64() as i32 != value {
        return c.give(true);
    }
    let reason = format!("the future at {:#x}", word.address);
    wait_on(c, word.address, reason, deadline, |c, waited| c.give(waited == Waited::Woken))
}
