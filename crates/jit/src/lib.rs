//! The compiled tier (internal to llvet): Cranelift turns the fast engine's hot bytecode into machine code.
//!
//! Compiled code keeps every register in its frame, and does only the case where nothing is unusual. Wherever a guard
//! fails it hands the operation back to the dispatch loop, so it words no report and makes no choice.
//!
//! Each module uses only those above it.
//!
//! | module | holds |
//! |---|---|
//! | `plan` | where a function's code can be entered, and what is known before each operation |
//! | `runtime` | what that code reads, and the functions that it calls |
//! | `executable` | the memory that it lies in |
//! | `emit` | from the meanings of operations to Cranelift's IR |
//! | `compiler` | the tables of one process |

mod compiler;
mod emit;
mod executable;
#[cfg(feature = "perf-map")]
mod perf_map;
mod plan;
mod repeats;
mod runtime;

use llvet_fast::tier::{Eagerness, Policy, Tier};
use llvet_ir::Module;
use llvet_machine::{Choices, EngineKind, Host, Monitor, Options, Run};

/// Makes the run that [`llvet_fast::run`] would. On a processor that llvet does not compile for, it calls that.
pub fn run(
    module: &Module,
    options: &Options,
    host: &mut dyn Host,
    choices: &mut dyn Choices,
    monitor: &mut dyn Monitor,
) -> Run {
    if !cfg!(target_arch = "x86_64") {
        return llvet_fast::run(module, options, host, choices, monitor);
    }
    let eagerness = match options.engine {
        EngineKind::Compiled => Eagerness::AtOnce,
        EngineKind::Hasty => Eagerness::WhenWarm,
        _ => Eagerness::WhenHot,
    };
    // What compiling takes counts as llvet's own memory, of which a run may have some multiple of the program's.
    let memory = options.max_memory.saturating_add(4 << 20);
    let tier = Tier::new(Box::new(compiler::Cranelift::new(memory)), Policy { eagerness, memory });
    llvet_fast::run_with(tier, module, options, host, choices, monitor)
}
