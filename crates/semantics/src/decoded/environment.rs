//! Which modules can tell their floating-point environment from the default one.

use llvet_ir::Module;

/// What reads a flag or changes a mode. Without one of these, clearing or raising a flag has no effect that shows.
const OBSERVERS: [&str; 10] = [
    "fegetenv",
    "fegetexceptflag",
    "feholdexcept",
    "fesetenv",
    "fesetround",
    "fetestexcept",
    "feupdateenv",
    "llvm.set.rounding",
    "llvm.x86.sse.ldmxcsr",
    "llvm.x86.sse.stmxcsr",
];

/// Whether a run of `module` must keep a floating-point environment. That makes its arithmetic slower.
pub fn observes_float_environment(module: &Module) -> bool {
    OBSERVERS.iter().any(|name| module.find_global(name).is_some_and(|global| module[global].is_declaration()))
}
