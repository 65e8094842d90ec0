//! What the C library says about the system that it runs on.
//!
//! Nothing here starts a process or opens a connection: `fork`, `system`, `popen` and `socket` are left undefined, so
//! reaching one is `unsupported`.

use llvet_machine::Pointer;

use crate::call::{Call, Errno, LibraryResult, Table, Variables, on_linux64, on_unix, sig};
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
    on_linux64("__cpu_indicator_init sched_getcpu", sig!(fn() -> Int), |c| c.give(0)),
    on_linux64("getdtablesize", sig!(fn() -> Int), |c| c.give(MAX_DESCRIPTORS)),
    // The system's log goes nowhere.
    on_linux64("openlog", sig!(fn(Ptr, Int, Int)), |c| c.give(0)),
    on_linux64("closelog", sig!(fn()), |c| c.give(0)),
    on_linux64("setlogmask", sig!(fn(Int) -> Int), |c| c.give(0)),
    on_linux64("syslog", sig!(fn(Int, Ptr, ...)), |c| c.give(0)),
    on_linux64("vsyslog", sig!(fn(Int, Ptr, VaList)), |c| c.give(0)),
    on_linux64("__syslog_chk", sig!(fn(Int, Int, Ptr, ...)), |c| c.give(0)),
    on_linux64("getpagesize", sig!(fn() -> Int), |c| c.give(PAGE_SIZE)),
    on_linux64("get_nprocs get_nprocs_conf", sig!(fn() -> Int), |c| c.give(PROCESSORS)),
    on_linux64("__sched_cpucount", sig!(fn(Size, Ptr) -> Int), |c| {
        let (size, set) = (c.size(0)?, c.pointer(1)?);
        let count: u32 = c.guest.inspect(set, size)?.iter().map(|byte| byte.count_ones()).sum();
        c.give(count)
    }),
    on_linux64("sysconf", sig!(fn(Int) -> Long), sysconf),
    on_linux64("getauxval", sig!(fn(Long) -> Long), |c| {
        const AT_PAGESZ: u64 = 6;
        let is_page_size = c.size(0)? == AT_PAGESZ;
        c.give(if is_page_size { PAGE_SIZE } else { 0 })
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
    // There are no accounts, no shared libraries and no children.
    on_linux64("getpwuid", sig!(fn(Int) -> Ptr), |c| c.give(Pointer::NULL)),
    on_linux64("getpwnam", sig!(fn(Ptr) -> Ptr), |c| c.give(Pointer::NULL)),
    on_linux64("getlogin", sig!(fn() -> Ptr), |c| c.give(Pointer::NULL)),
    on_linux64("dlopen", sig!(fn(Ptr, Int) -> Ptr), |c| c.give(Pointer::NULL)),
    on_linux64("dlsym", sig!(fn(Ptr, Ptr) -> Ptr), |c| c.give(Pointer::NULL)),
    on_linux64("getpwuid_r", sig!(fn(Int, Ptr, Ptr, Size, Ptr) -> Int), find_no_account),
    on_linux64("getpwnam_r", sig!(fn(Ptr, Ptr, Ptr, Size, Ptr) -> Int), find_no_account),
    on_linux64("dlerror", sig!(fn() -> Ptr), |c| {
        let text = c.constant_text(b"dynamic loading is not available")?;
        c.give(text)
    }),
    on_unix("system", sig!(fn(Ptr) -> Int), |c| match c.pointer(0)?.is_null() {
        true => c.give(0),
        false => Err(c.unsupported(format_args!("would start a process")).into()),
    }),
];

fn find_no_account(c: &mut Call<'_>) -> LibraryResult {
    let result = c.pointer(4)?;
    c.store_pointer(result, Pointer::NULL)?;
    c.give(0)
}

fn sysconf(c: &mut Call<'_>) -> LibraryResult {
    const CLOCK_TICKS: i32 = 2;
    const OPEN_MAX: i32 = 4;
    const PAGE: i32 = 30;
    const PASSWORD_ENTRY: i32 = 70;
    const THREAD_STACK_MIN: i32 = 75;
    const PROCESSORS_CONFIGURED: i32 = 83;
    const PROCESSORS_ONLINE: i32 = 84;
    const PHYSICAL_PAGES: i32 = 85;
    const AVAILABLE_PAGES: i32 = 86;
    const HOST_NAME_MAX: i32 = 180;
    const CACHE_LINE: i32 = 190;
    const MIN_SIGNAL_STACK: i32 = 249;
    const SIGNAL_STACK: i32 = 250;
    let value = match c.int(0)? {
        CLOCK_TICKS => 100,
        OPEN_MAX => MAX_DESCRIPTORS.into(),
        PAGE => PAGE_SIZE as i64,
        PASSWORD_ENTRY => 1024,
        THREAD_STACK_MIN => 16384,
        PROCESSORS_CONFIGURED | PROCESSORS_ONLINE => PROCESSORS,
        PHYSICAL_PAGES | AVAILABLE_PAGES => 1 << 20,
        HOST_NAME_MAX | CACHE_LINE => 64,
        MIN_SIGNAL_STACK | SIGNAL_STACK => 8192,
        other => return Err(c.unsupported(format_args!("of variable {other}")).into()),
    };
    c.give(value)
}
