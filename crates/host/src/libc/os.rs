//! What the C library says about the system that it runs on.

use super::configuration::PHYSICAL_PAGES;
use super::heap::{malloc, release};
use super::process::Process;
use crate::call::{Call, Errno, LibraryResult, Table, Variables, on_linux64, sig};
use crate::linux::auxiliary::{auxiliary_vector, exposed};
use crate::linux::clock::SECOND;
use crate::linux::process::{HOST_NAME, MAX_DESCRIPTORS, PAGE_SIZE, PROCESSORS};

/// What `__builtin_cpu_supports` reads. Like `cpuid`, it shows a baseline x86-64 processor.
pub(crate) const VARIABLES: Variables = &[
    ("__cpu_model", |c| {
        /// CMOV, MMX, SSE and SSE2.
        const FEATURES: i32 = 0b11011;
        c.variable("__cpu_model", 16, |c, model| c.store_int(model.offset(12), FEATURES))
    }),
    ("__cpu_features2", |c| c.variable("__cpu_features2", 12, |_, _| Ok(()))),
];

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("__cpu_indicator_init", sig!(fn() -> Int), |c| c.give(0)),
    on_linux64("getdtablesize", sig!(fn() -> Int), |c| c.give(MAX_DESCRIPTORS)),
    on_linux64("getpagesize __getpagesize", sig!(fn() -> Int), |c| c.give(PAGE_SIZE)),
    on_linux64("get_nprocs get_nprocs_conf", sig!(fn() -> Int), |c| c.give(PROCESSORS)),
    on_linux64("__sched_cpucount", sig!(fn(Size, Ptr) -> Int), |c| {
        let (size, set) = (c.size(0)?, c.pointer(1)?);
        let count: u32 = c.guest.inspect(set, size)?.iter().map(|byte| byte.count_ones()).sum();
        c.give(count)
    }),
    on_linux64("__sched_cpualloc", sig!(fn(Size) -> Ptr), |c| {
        let size = c.size(0)?.wrapping_add(63) / 64 * 8;
        let set = malloc(c, size)?;
        c.give(set)
    }),
    on_linux64("__sched_cpufree", sig!(fn(Ptr)), |c| {
        let set = c.pointer(0)?;
        release(c, set)?;
        c.give(())
    }),
    on_linux64("sched_get_priority_min", sig!(fn(Int) -> Int), |c| give_priority_bound(c, 1)),
    on_linux64("sched_get_priority_max", sig!(fn(Int) -> Int), |c| give_priority_bound(c, 99)),
    on_linux64("get_phys_pages get_avphys_pages", sig!(fn() -> Long), |c| c.give(PHYSICAL_PAGES)),
    // The system started with the run, has no swap, and is otherwise idle.
    on_linux64("sysinfo", sig!(fn(Ptr) -> Int), |c| {
        let (record, uptime) = (c.pointer(0)?, c.guest.now().div_ceil(SECOND) as i64);
        let memory = PHYSICAL_PAGES * PAGE_SIZE as i64;
        c.write_record(record, 112, &[(0, 8, uptime), (32, 8, memory), (40, 8, memory), (80, 2, 1), (104, 4, 1)])?;
        c.give(0)
    }),
    on_linux64("getloadavg", sig!(fn(Ptr, Int) -> Int), |c| {
        let (averages, count) = (c.pointer(0)?, c.int(1)?.min(3));
        c.zero(averages, 8 * count.max(0) as u64)?;
        c.give(count)
    }),
    // Without `/etc/hostid` it is the host's address, 127.0.0.1, with its halves swapped.
    on_linux64("gethostid", sig!(fn() -> Long), |c| c.give(0x007f_0100)),
    on_linux64("getauxval", sig!(fn(Long) -> Long), getauxval),
    on_linux64("getdomainname", sig!(fn(Ptr, Size) -> Int), |c| {
        const NAME: &[u8] = b"(none)\0";
        let (buffer, size) = (c.pointer(0)?, c.size(1)?);
        c.write_bytes(buffer, &NAME[..size.min(NAME.len() as u64) as usize])?;
        c.give(0)
    }),
    on_linux64("ctermid", sig!(fn(Ptr) -> Ptr), |c| {
        let mut buffer = c.pointer(0)?;
        if buffer.is_null() {
            buffer = c.variable("the result of `ctermid`", 9, |_, _| Ok(()))?;
        }
        c.write_text(buffer, b"/dev/tty")?;
        c.give(buffer)
    }),
    on_linux64("gethostname", sig!(fn(Ptr, Size) -> Int), |c| {
        let (buffer, size) = (c.pointer(0)?, c.size(1)?);
        c.write_truncated(buffer, size, HOST_NAME.as_bytes())?;
        if size > HOST_NAME.len() as u64 { c.give(0) } else { Err(Errno::NAMETOOLONG.into()) }
    }),
    on_linux64("gnu_get_libc_version", sig!(fn() -> Ptr), |c| {
        let version = c.constant_text(b"2.36")?;
        c.give(version)
    }),
];

/// Only the two real-time policies have priorities.
fn give_priority_bound(c: &mut Call<'_>, real_time: i32) -> LibraryResult {
    match c.int(0)? {
        1 | 2 => c.give(real_time),
        0 | 3 | 5 | 6 => c.give(0),
        _ => Err(Errno::INVAL.into()),
    }
}

/// The entries about the executable's image and the vDSO are absent, as those are. The comments name the `AT_` constants.
fn getauxval(c: &mut Call<'_>) -> LibraryResult {
    const EXECUTABLE_NAME: u64 = 31;
    let key = c.size(0)?;
    let value = match auxiliary_vector(c)?.into_iter().find(|&[known, _]| known == key && key != 0) {
        Some([_, value]) => value,
        None if key == EXECUTABLE_NAME => {
            let name = c.state.get::<Process>().name().to_vec();
            let name = c.constant_text(&name)?;
            exposed(c, name)
        }
        // The address of `_start`, and the processor's name and abilities.
        None if matches!(key, 9 | 15 | 16) => return Err(c.unsupported(format_args!("of entry {key}")).into()),
        None => c.set_errno(Errno::NOENT).map(|()| 0)?,
    };
    c.give(value)
}
