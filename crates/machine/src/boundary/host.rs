//! The boundary between a program and everything outside its module.
//!
//! A [`Host`] supplies the external functions and variables. It sees the program only through [`Guest`], whose
//! every access is checked like a load or store. A host function never re-enters the interpreter: to call the
//! program, wait or unwind it returns a [`Reply`] that says how to go on.

use std::any::Any;
use std::fmt;
use std::ops::Range;

use dyn_clone::DynClone;
use llvet_ir::AtomicOrdering;
use llvet_memory::{Family, Paging, Pointer, SyncId, ThreadId};
use llvet_semantics::decoded::Triple;
use llvet_semantics::{Byte, Context, Origin, Rule, Scalar, Stop, Value};

use super::processes::{Kernel, NextProgram, ProcessId};

/// The host's function that inline assembly makes a Linux system call by. It takes the number and the arguments, and
/// gives the result or the negated error number.
pub const SYSTEM_CALL: &str = "kernel.system_call";

/// The host's function that stands for the assembly of `_start`. It calls its argument with the address of the stack
/// that Linux starts a program on.
pub const PROGRAM_START: &str = "kernel.start";

/// The function of a libFuzzer harness that takes an input.
pub const FUZZ_TARGET: &str = "LLVMFuzzerTestOneInput";

/// The function of a libFuzzer harness that runs before the first input, if it has one.
pub const FUZZ_INITIALIZER: &str = "LLVMFuzzerInitialize";

/// If a module defines any of these, any function of the host's may call it, whatever [`Host::may_call_back`] says.
pub const ALLOCATION_FUNCTIONS: [&str; 3] = ["malloc", "realloc", "free"];

/// The host's own number for one of its functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HostFunction(pub u32);

/// The type of an argument or result, as far as a C library can tell types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `void`.
    Void,
    /// An integer of this many bits.
    Int(u32),
    /// A pointer.
    Pointer,
    /// A float of this many bits: 32, 64, 80 (`x86_fp80`) or 128 (`fp128`).
    Float(u32),
    /// Any other type.
    Other,
}

/// A call that reached a host function.
#[derive(Debug)]
pub struct HostCall<'a> {
    /// The arguments, fixed and variadic, as the call passed them. They may be poison or undef.
    pub args: &'a [Value],
    /// Their types.
    pub kinds: &'a [Kind],
    /// The type that the call expects back.
    pub result: Kind,
}

/// Why a host function that had stepped aside goes on.
#[derive(Debug)]
pub enum Wakeup {
    /// The function that it called returned this.
    Returned(Value),
    /// [`Guest::wake`] named its thread, or its new thread has started.
    Woken,
    /// Its deadline passed.
    TimedOut,
    /// No frame would catch its exception, and none was unwound.
    Uncaught,
    /// The function that it tried threw this exception, and has been unwound.
    Threw(Pointer),
}

/// The rest of a host function, which gets the host that made it. It is dropped unrun if an exception or `longjmp`
/// leaves through it.
pub type Continuation = Box<dyn Resumable>;

/// A closure that can be a [`Continuation`]. A `fork` copies it with the frame that holds it.
pub trait Resumable: FnOnce(&mut dyn Host, &mut dyn Guest, Wakeup) -> Result<Reply, Stop> + DynClone {}

impl<F: FnOnce(&mut dyn Host, &mut dyn Guest, Wakeup) -> Result<Reply, Stop> + Clone> Resumable for F {}

dyn_clone::clone_trait_object!(Resumable);

/// How a host function ends, or steps aside.
#[derive(Clone)]
pub enum Reply {
    /// Returns this value. An integer is cut or zero-extended to the width that the call expects, and any value is
    /// dropped if the call expects none.
    Return(Value),
    /// Calls a function pointer, of the program or the host. Arguments that the callee lacks are dropped.
    Call {
        /// The function.
        callee: Pointer,
        /// Its arguments, which must have its parameters' widths.
        args: Vec<Value>,
        /// Gets [`Wakeup::Returned`].
        then: Continuation,
    },
    /// Calls as [`Call`](Self::Call) does, and catches every exception.
    Try {
        /// The function.
        callee: Pointer,
        /// Its arguments.
        args: Vec<Value>,
        /// Gets [`Wakeup::Returned`] or [`Wakeup::Threw`].
        then: Continuation,
    },
    /// Suspends this thread. If every thread waits without a deadline, the run ends in a deadlock.
    Wait {
        /// Completes "thread 1 waits for ...".
        reason: String,
        /// When to give up, on the clock of [`Guest::now`].
        deadline: Option<u64>,
        /// Gets [`Wakeup::Woken`] or [`Wakeup::TimedOut`].
        then: Continuation,
    },
    /// Throws: searches for a frame that catches `exception` ([`Host::catches`]), then unwinds to it through the
    /// cleanups. Each landing pad gets the pointer, and `resume` goes on with it.
    Unwind {
        /// The `_Unwind_Exception`.
        exception: Pointer,
        /// Gets [`Wakeup::Uncaught`].
        uncaught: Continuation,
    },
    /// Returns `value` once more from the call that took this [`Guest::jump_target`].
    LongJump {
        /// The number that `jump_target` gave.
        target: u64,
        /// The call's new result.
        value: Value,
    },
    /// Ends this thread and releases its frames. When the last thread ends, the program exits with status 0.
    EndThread,
    /// Copies the process, with only this thread. Both continuations get [`Wakeup::Woken`].
    Fork {
        /// The new process.
        child: ProcessId,
        /// How the thread goes on there.
        in_child: Continuation,
        /// How it goes on here.
        in_parent: Continuation,
    },
    /// Replaces the process's memory and threads.
    Exec(NextProgram),
    /// Ends the process.
    Exit(i32),
}

/// Everything outside the module: the C library and the language runtimes.
///
/// It is a trait object, so that the machine is compiled once, here, and not in every crate that runs a program.
pub trait Host: Any + Kernel {
    /// The function of this name, if the host has one. Calling any other is `unsupported`, and a weak one is null.
    fn function(&mut self, name: &str) -> Option<HostFunction>;

    /// Whether a call of this function can answer [`Reply::Call`] or [`Reply::Try`], at once or in a continuation.
    fn may_call_back(&self, function: HostFunction) -> bool;

    /// What a function does in its usual case, if an engine may do that itself. It is asked once the module is loaded.
    fn shortcut(&mut self, _guest: &mut dyn Guest, _function: HostFunction) -> Option<super::Shortcut> {
        None
    }

    /// Makes or finds the external variable of this name. Accessing any other is `unsupported`, and a weak one is
    /// null. It is asked while the module is loaded, so the module's own variables have addresses but no contents.
    fn variable(&mut self, guest: &mut dyn Guest, name: &str) -> Result<Option<Pointer>, Stop>;

    /// Runs the process on its first thread: each [`Guest::resolver`], [`Guest::constructors`], [`Guest::entry`], and
    /// what `exit` does.
    fn start(&mut self, guest: &mut dyn Guest) -> Result<Reply, Stop>;

    /// Runs one of the host's functions.
    fn call(&mut self, guest: &mut dyn Guest, function: HostFunction, call: HostCall<'_>) -> Result<Reply, Stop>;

    /// Whether a landing pad's clause for `type_info`, which is not null, matches the exception. The last call that
    /// gives `true` before a handler is entered is for that handler's clause.
    fn catches(&mut self, guest: &mut dyn Guest, exception: Pointer, type_info: Pointer) -> Result<bool, Stop>;

    /// The pointers into the heap that only the host holds, for the leak check.
    fn roots(&self) -> Vec<Pointer>;
}

/// The running program, as a host function sees it. A fault is reported at the call that reached the host.
pub trait Guest: Context {
    /// The width of a pointer in bits.
    fn pointer_width(&self) -> u32;

    /// Whether the most significant byte comes first in memory.
    fn is_big_endian(&self) -> bool;

    /// The module's target.
    fn triple(&self) -> Triple;

    /// Loads a scalar, which may be poison or undef. It claims no alignment.
    fn load(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop>;

    /// Stores a scalar in as many bytes as its width needs. It claims no alignment.
    fn store(&mut self, pointer: Pointer, value: &Scalar) -> Result<(), Stop>;

    /// Reads bytes with their state.
    fn read(&mut self, pointer: Pointer, length: u64) -> Result<Vec<Byte>, Stop>;

    /// The longest run of at most `limit` bytes at `pointer` that are defined and inside the object, without
    /// accessing them. It may stop early, even at nothing, for any reason. Whoever uses the bytes must then call
    /// [`inspect`](Self::inspect) on exactly those that the C function would have read.
    fn peek(&mut self, pointer: Pointer, limit: u64) -> &[u8];

    /// How many bytes the live object at `pointer` has from there on.
    fn room_at(&mut self, pointer: Pointer) -> Option<u64>;

    /// A defined scalar at `pointer`, without accessing it; `None` if there is none.
    fn peek_scalar(&mut self, pointer: Pointer, kind: Kind) -> Option<Scalar>;

    /// "@f", for the function at an address.
    fn function_name(&self, address: u64) -> Option<String>;

    /// How the function at an address suits a call through a `pointer`, whose type is as a sanitizer's record spells it.
    fn compare_function_type(&mut self, pointer: &str, address: u64) -> super::Compatibility;

    /// Whether no optimiser has touched the function that made the running call.
    fn is_called_by_unoptimised_code(&self) -> bool;

    /// Judges the running call of a sanitizer's handler that is told nothing but which check failed.
    fn sanitizer_check_failed(&mut self, check: super::SanitizerCheck) -> Result<(), Stop>;

    /// Reads bytes that a library function inspects, and so must be defined.
    fn inspect(&mut self, pointer: Pointer, length: u64) -> Result<&[u8], Stop>;

    /// Inspects bytes up to and including the first `end`, or `limit` bytes if there is none among them.
    fn inspect_until(&mut self, pointer: Pointer, end: u8, limit: u64) -> Result<&[u8], Stop>;

    /// Writes defined bytes.
    fn write(&mut self, pointer: Pointer, bytes: &[u8]) -> Result<(), Stop>;

    /// Writes `length` copies of a byte.
    fn fill(&mut self, pointer: Pointer, byte: Byte, length: u64) -> Result<(), Stop>;

    /// Copies bytes with their state, as `memmove` does.
    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop>;

    /// Copies bytes with their state, as `memcpy` does: a partial overlap is UB.
    fn copy_disjoint(&mut self, to: Pointer, from: Pointer, length: u64) -> Result<(), Stop>;

    /// Makes a heap block of unwritten bytes, or of zeros. `None` means that the program must be told of failure:
    /// no address space could hold the size, or failure was chosen. Exceeding `--max-memory` ends the run instead.
    fn allocate(&mut self, family: Family, size: u64, align: u64, zeroed: bool) -> Result<Option<Pointer>, Stop>;

    /// The size of the block that starts at `pointer`; UB as for [`free`](Self::free) if there is none.
    fn block_size(&mut self, family: Family, pointer: Pointer) -> Result<u64, Stop>;

    /// Releases a heap block, which is not null. `size` is what a sized `delete` claims.
    fn free(&mut self, family: Family, pointer: Pointer, size: Option<u64>) -> Result<(), Stop>;

    /// Reports `operation` if `pointer` is to a live block of Rust's allocator that was made with another layout.
    fn check_layout(&mut self, operation: &str, pointer: Pointer, size: u64, align: u64) -> Result<(), Stop>;

    /// Has a block reach the host when it is freed, whatever [`Shortcut`](super::Shortcut) the function has.
    fn watch_block(&mut self, block: Pointer);

    /// The total size of the live blocks from `malloc` and `new`.
    fn heap_in_use(&self) -> u64;

    /// Gives a thread that has no stack object yet `size` bytes of addresses to keep them in, for as long as they fit.
    /// Gives the lowest, or `None` if there is no room. Without this, a stack lies in pieces among the heap.
    fn place_stack(&mut self, thread: ThreadId, size: u64) -> Option<u64>;

    /// Whether the byte at `pointer` may be written.
    fn is_writable(&mut self, pointer: Pointer) -> bool;

    /// Makes a mapping of `size` bytes with no page mapped yet. `None` means that the program must be told of failure,
    /// as for [`allocate`](Self::allocate), or that `address` is given and mappings cannot lie there.
    fn reserve(&mut self, address: Option<u64>, size: u64) -> Result<Option<Pointer>, Stop>;

    /// Unmaps those of the pages that are mapped.
    fn unmap(&mut self, addresses: &Range<u64>) -> Result<(), Stop>;

    /// The pages of mappings.
    fn pages(&mut self) -> &mut dyn Paging;

    /// Ends the run if the pages that have been filled exceed `--max-memory`.
    fn check_room(&mut self) -> Result<(), Stop>;

    /// Whether the module declares or defines this name.
    fn mentions(&self, name: &str) -> bool;

    /// Makes a zero-filled object that lasts for the whole run. Reports call it `name`.
    fn define_variable(&mut self, name: &str, size: u64, align: u64) -> Result<Pointer, Stop>;

    /// Forbids further writes to a variable that the host defined.
    fn make_constant(&mut self, pointer: Pointer);

    /// The address of what the module defines under this name for others to see, if it does.
    fn symbol(&mut self, name: &str) -> Option<Pointer>;

    /// The address of a host function, equal to that of the module's declaration of `name` if it has one.
    fn function_pointer(&mut self, name: &str, function: HostFunction) -> Result<Pointer, Stop>;

    /// Takes the next argument from the `va_list` that a function such as `vprintf` was given.
    fn next_variadic(&mut self, list: Pointer, kind: Kind) -> Result<Scalar, Stop>;

    /// Declares input, output or any other effect outside the program's memory, which `memory(...)` may forbid.
    fn outside_effect(&mut self) -> Result<(), Stop>;

    /// Reports UB that the run cannot go on from.
    fn fatal(&mut self, rule: Rule, why: fmt::Arguments<'_>) -> Stop;

    /// Ends the run with the outcome `abort`.
    fn abort(&mut self, why: fmt::Arguments<'_>) -> Stop;

    /// Ends the process as a fatal signal does. For the first process, that is the outcome `abort`.
    fn kill(&mut self, signal: i32, why: fmt::Arguments<'_>) -> Stop;

    /// Ends the run with the outcome `limit`. The message names the flag that raises it.
    fn limit(&mut self, why: fmt::Arguments<'_>) -> Stop;

    /// Ends the run with the outcome `invalid`, since an input cannot be used.
    fn refuse(&mut self, why: fmt::Arguments<'_>) -> Stop;

    /// Has every report from here on say that a fuzz harness is running on this file, or on none.
    fn name_input(&mut self, name: Option<String>);

    /// Tells the user something on the side, once per text: that a path needs `--dir`, say.
    fn hint(&mut self, text: String);

    /// Records that the running library function made undef, as `bcmp` of undef bytes does.
    fn undef(&mut self, why: fmt::Arguments<'_>) -> Origin;

    /// One of the resolvers of ifuncs, which run before all else. They are numbered from 0, and take no arguments.
    fn resolver(&self, index: usize) -> Option<Pointer>;

    /// Takes what that resolver returned.
    fn resolver_returned(&mut self, index: usize, value: Value) -> Result<(), Stop>;

    /// The functions to run before the entry point, in order: `.preinit_array`, `llvm.global_ctors` and their kin.
    fn constructors(&self) -> Vec<Pointer>;

    /// The functions to run at exit after the `atexit` handlers, in order.
    fn destructors(&self) -> Vec<Pointer>;

    /// The entry point, and its arguments if the user gave them; otherwise it takes those of `main`.
    fn entry(&mut self) -> Result<(Pointer, Option<Vec<Value>>), Stop>;

    /// Whether that is the function of a fuzz harness, which stands in for a missing `main`.
    fn entry_is_fuzz_target(&self) -> bool;

    /// Takes what the entry point returned and gives the exit status.
    fn entry_returned(&mut self, value: Value) -> Result<i32, Stop>;

    /// Ends the promises of every active call, as `exit` does before it runs handlers.
    fn end_promises(&mut self);

    /// Whether a call in progress on this thread is an `invoke`, so that unwinding the thread would run code.
    fn has_landing_pads(&self) -> bool;

    /// A number, never zero, for [`Reply::LongJump`] to come back to the running call with.
    fn jump_target(&mut self) -> u64;

    /// Nanoseconds since the run began, on a clock that follows the steps executed and skips idle waits.
    fn now(&self) -> u64;

    /// The part of [`now`](Self::now) in which some thread of the process ran.
    fn busy_time(&self) -> u64;

    /// The running thread.
    fn thread(&self) -> ThreadId;

    /// Starts a thread, ordered after all that this one has done. `body` gets [`Wakeup::Woken`], and must end in
    /// [`Reply::EndThread`] or [`Reply::Exit`].
    fn spawn(&mut self, body: Continuation) -> Result<ThreadId, Stop>;

    /// Ends a thread's [`Reply::Wait`], if it is in one. This orders nothing by itself.
    fn wake(&mut self, thread: ThreadId);

    /// Has [`Kernel::interruption`] asked before a thread goes on, even if it waits.
    fn interrupt(&mut self, thread: ThreadId);

    /// The live threads of the process, by rising number.
    fn threads(&self) -> Vec<ThreadId>;

    /// What a signal's handler gets as its `ucontext_t`. Any access to that is `unsupported`.
    fn signal_context(&mut self) -> Result<Pointer, Stop>;

    /// Lets another thread run when this host function returns. Every synchronising function calls it.
    fn offer_switch(&mut self);

    /// Orders all that this thread has done before whatever follows a later [`acquire`](Self::acquire) of `id`.
    fn release(&mut self, id: SyncId);

    /// See [`release`](Self::release).
    fn acquire(&mut self, id: SyncId);

    /// Drops what was released on `id`, which nothing will acquire again.
    fn forget_releases(&mut self, id: SyncId);

    /// Loads a scalar as a relaxed atomic load does, as `futex` must.
    fn load_atomic(&mut self, pointer: Pointer, kind: Kind) -> Result<Scalar, Stop>;

    /// Stores a scalar as a releasing atomic store does, as `__cxa_guard_release` must.
    fn store_atomic(&mut self, pointer: Pointer, value: &Scalar) -> Result<(), Stop> {
        self.store_ordered(pointer, value, AtomicOrdering::Release)
    }

    /// Stores a scalar as `store atomic` does.
    fn store_ordered(&mut self, pointer: Pointer, value: &Scalar, ordering: AtomicOrdering) -> Result<(), Stop>;

    /// Replaces an integer as `atomicrmw xchg` does, and gives the old one.
    fn exchange(&mut self, pointer: Pointer, value: &Scalar, ordering: AtomicOrdering) -> Result<Scalar, Stop>;

    /// Orders memory among threads as `fence` does.
    fn thread_fence(&mut self, ordering: AtomicOrdering) -> Result<(), Stop>;
}
