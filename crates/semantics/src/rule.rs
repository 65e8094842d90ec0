//! The table of rules: every way in which a program can make poison or undefined behaviour.
//!
//! Names are stable: reports carry them, and `--skip` and `explain` take them.

/// Whether `llvet run` checks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Checked unless skipped.
    Checked,
    /// Checked when `--check` names its group.
    OptIn,
    /// No single run can show a breach.
    BeyondOneRun,
    /// No run breaks it: one that might ends as unsupported first.
    Avoided,
}

macro_rules! rules {
    ($($variant:ident $name:literal $group:literal $coverage:ident $section:literal $summary:literal;)*) => {
        /// A rule of LangRef, of the C library or of a source language, that a program can break.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Rule {
            $(#[doc = $summary] $variant,)*
        }

        impl Rule {
            /// Every rule, in the order of the manual.
            pub const ALL: &[Rule] = &[$(Self::$variant),*];

            /// The stable name.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// The group that `--skip` and `--check` take.
            pub fn group(self) -> &'static str {
                match self { $(Self::$variant => $group,)* }
            }

            /// Whether it is checked.
            pub fn coverage(self) -> Coverage {
                match self { $(Self::$variant => Coverage::$coverage,)* }
            }

            /// The section of LangRef, or the other document, that states it.
            pub fn section(self) -> &'static str {
                match self { $(Self::$variant => $section,)* }
            }

            /// What the rule asks, in a sentence.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary,)* }
            }
        }
    };
}

impl Rule {
    /// The rule with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}

rules! {
    Nsw "nsw" "flags" Checked "'add' Instruction" "Signed overflow under `nsw` gives poison.";
    Nuw "nuw" "flags" Checked "'add' Instruction" "Unsigned overflow under `nuw` gives poison.";
    Exact "exact" "flags" Checked "'udiv' Instruction" "A division or right shift marked `exact` that leaves a remainder gives poison.";
    Disjoint "disjoint" "flags" Checked "'or' Instruction" "`or disjoint` of operands that share a set bit gives poison.";
    Nneg "nneg" "flags" Checked "'zext .. to' Instruction" "A negative operand under `nneg` gives poison.";
    SameSign "samesign" "flags" Checked "'icmp' Instruction" "`icmp samesign` of operands that differ in sign gives poison.";
    FastMath "fast-math" "flags" Checked "Fast-Math Flags" "A NaN under `nnan`, or an infinity under `ninf`, gives poison.";
    Inbounds "inbounds" "flags" Checked "'getelementptr' Instruction" "An `inbounds` step that starts or ends outside its object gives poison.";
    GepWrap "gep-wrap" "flags" Checked "'getelementptr' Instruction" "Address arithmetic that wraps under `nusw`, `nuw` or `inbounds` gives poison.";

    ShiftAmount "shift-amount" "arithmetic" Checked "'shl' Instruction" "A shift by the bit width or more gives poison.";
    FloatToInt "float-to-int" "arithmetic" Checked "'fptosi .. to' Instruction" "Converting a float that the integer type cannot hold gives poison.";
    LaneIndex "lane-index" "arithmetic" Checked "'extractelement' Instruction" "A lane index outside the vector, or a poison lane in a shuffle mask, gives poison.";
    IntrinsicOperand "intrinsic-operand" "arithmetic" Checked "'llvm.abs.*' Intrinsic" "An operand that an intrinsic excludes, such as zero for `llvm.ctlz` with its flag set, gives poison.";
    DivisionByZero "division-by-zero" "arithmetic" Checked "'udiv' Instruction" "A divisor may not be zero, poison, or undef that could be zero.";
    DivisionOverflow "division-overflow" "arithmetic" Checked "'sdiv' Instruction" "The least signed integer may not be divided by -1, in `sdiv` or `srem`.";
    FixedPointOverflow "fixed-point-overflow" "arithmetic" Checked "'llvm.smul.fix.*' Intrinsics" "The result of a fixed-point multiplication or division that does not saturate must fit its type.";

    BranchCondition "branch-condition" "definedness" Checked "'br' Instruction" "`br`, `switch` and `indirectbr` may not branch on poison or undef.";
    UndefinedAddress "undefined-address" "definedness" Checked "Poison Values" "An address that is accessed or called may not be poison or undef.";
    UndefinedOperand "undefined-operand" "definedness" Checked "'llvm.memcpy' Intrinsic" "A length, an `alloca` count, a memory mask or what `cmpxchg` compares may not be poison or undef.";
    NoUndef "noundef" "definedness" Checked "Parameter Attributes" "A value under `noundef` or `!noundef` may not be poison or have an undef bit.";
    LibraryInput "library-input" "definedness" Checked "The C standard, 7.1.4" "A library function's arguments, and the bytes that it inspects, may not be poison or undef.";

    NullAccess "null-access" "memory" Checked "Pointer Aliasing Rules" "Null belongs to no object, so it may not be accessed.";
    OutOfBounds "out-of-bounds" "memory" Checked "Pointer Aliasing Rules" "An access must lie inside the object that its pointer is based on.";
    NoProvenance "no-provenance" "memory" Checked "Pointer Aliasing Rules" "A pointer made from an integer reaches only live objects whose address was exposed.";
    UseAfterFree "use-after-free" "memory" Checked "Object Lifetime" "A heap block may not be accessed after it is freed.";
    UseAfterReturn "use-after-return" "memory" Checked "'alloca' Instruction" "A stack object may not be accessed after its function returns or `llvm.stackrestore` releases it.";
    Lifetime "lifetime" "memory" Checked "Object Lifetime" "Outside its lifetime markers, a store to a stack object is UB and a load gives poison. In source that llvet compiled, the load is UB too.";
    Misaligned "misaligned" "memory" Checked "'load' Instruction" "An address must have the alignment that its access claims.";
    WriteToConstant "write-to-constant" "memory" Checked "Global Variables" "A constant global or a function may not be written.";
    Overlap "overlap" "memory" Checked "'llvm.memcpy' Intrinsic" "The ranges of `memcpy` must be equal or disjoint, and those of `strcpy` and its kin disjoint.";
    InvalidFree "invalid-free" "memory" Checked "The C standard, 7.22.3" "Only the start of a live heap block may be freed or reallocated.";
    MismatchedFree "mismatched-free" "memory" Checked "The C++ standard, [new.delete]" "A block must be released by the family that allocated it, with the size that it has.";
    DeallocLayout "dealloc-layout" "memory" Checked "Rust's std::alloc::GlobalAlloc" "Rust's `dealloc` and `realloc` must be given the size and the alignment that the block was allocated with.";
    InRange "inrange" "memory" Checked "'getelementptr' Instruction" "A pointer derived from a `getelementptr` with `inrange` may be accessed only within that range.";
    ElementSize "element-size" "memory" Checked "'llvm.memcpy.element.unordered.atomic' Intrinsic" "The length of an element-wise atomic copy or fill must be a multiple of its element size.";

    Unreachable "unreachable" "control" Checked "'unreachable' Instruction" "`unreachable` may not be reached.";
    Assume "assume" "control" Checked "'llvm.assume' Intrinsic" "The condition and the operand bundles of `llvm.assume` must hold.";
    IndirectTarget "indirect-target" "control" Checked "'indirectbr' Instruction" "`indirectbr` must go to one of the blocks that it lists.";
    InvalidCallee "invalid-callee" "control" Checked "'call' Instruction" "Only a function may be called.";
    CallSignature "call-signature" "control" Checked "'call' Instruction" "A call must pass the parameters that its callee has, and expect the result that it gives.";
    CallingConvention "calling-convention" "control" Checked "Calling Conventions" "A call must use its callee's calling convention.";
    VariadicArgument "variadic-argument" "control" Checked "'va_arg' Instruction" "`va_arg` needs a started list with an argument of that type left.";
    LongJump "longjmp" "control" Checked "The C standard, 7.13.2.1" "`longjmp` needs a buffer set by `setjmp` in a function of this thread that is still running.";
    LibraryContract "library-contract" "control" Checked "The C standard, 7.1.4" "A library function must be used as its standard says: a format that fits its arguments, an open stream, a held mutex.";
    Callees "callees" "control" Checked "'callees' Metadata" "A call with `!callees` must reach one of the functions listed.";
    ArgumentOrder "argument-order" "control" Checked "Parameter Attributes" "An `inalloca` argument must be the newest live stack object, come from `alloca inalloca`, and serve only one call. Setting up a `preallocated` one is unsupported.";
    FuncletNesting "funclet-nesting" "control" Avoided "Funclet Operand Bundles" "Calls and returns must name the funclet that was entered last. Entering a funclet is unsupported.";

    NonNull "nonnull" "attributes" Checked "Parameter Attributes" "Null under `nonnull` or `!nonnull` gives poison.";
    Align "align" "attributes" Checked "Parameter Attributes" "A pointer that breaks `align` or `!align` gives poison.";
    Range "range" "attributes" Checked "Parameter Attributes" "An integer outside its `range` or `!range` gives poison.";
    NoFpClass "nofpclass" "attributes" Checked "Parameter Attributes" "A float of a class that `nofpclass` excludes gives poison.";
    Dereferenceable "dereferenceable" "attributes" Checked "Parameter Attributes" "The bytes promised by `dereferenceable`, `!dereferenceable`, `byval`, `byref` or `sret` must be live.";
    Writable "writable" "attributes" Checked "Parameter Attributes" "The dereferenceable bytes of a `writable` argument must be writable.";
    Returned "returned" "attributes" Checked "Parameter Attributes" "A function must return its `returned` argument.";
    NoReturn "noreturn" "attributes" Checked "Function Attributes" "A `noreturn` function may not return.";
    NoUnwind "nounwind" "attributes" Checked "Function Attributes" "An exception may not leave a `nounwind` function.";
    NoRecurse "norecurse" "attributes" Checked "Function Attributes" "A `norecurse` function may not be called while it is active.";
    NoCreateUndef "nocreateundeforpoison" "attributes" Checked "Function Attributes" "Given defined arguments, a `nocreateundeforpoison` function must return a defined value.";
    AllocSize "allocsize" "attributes" Checked "Function Attributes" "An `allocsize` function must return null or at least the bytes that its arguments name.";
    VScaleRange "vscale-range" "attributes" Avoided "Function Attributes" "A function may run only with a `vscale` inside its `vscale_range`. llvet picks the least that fits every function, and one that does not fit is unsupported.";
    FloatEnvironment "float-environment" "attributes" Avoided "Floating-Point Environment" "The rounding mode and the treatment of denormals must be as the code assumes. Each function gets the denormal modes that it names, and any rounding but to nearest is unsupported.";
    Speculatable "speculatable" "attributes" BeyondOneRun "Function Attributes" "A `speculatable` function may have no effect and no UB, even with arguments that no run passes.";

    ReadOnly "readonly" "effects" Checked "Parameter Attributes" "A function may not write through a `readonly` argument.";
    ReadNone "readnone" "effects" Checked "Parameter Attributes" "A function may not access memory through a `readnone` argument.";
    WriteOnly "writeonly" "effects" Checked "Parameter Attributes" "Through a `writeonly` argument, bytes that the call has not written read as poison.";
    Captures "captures" "effects" Checked "Pointer Capture" "After the call, a copy of an argument gives only the access that `captures` allows.";
    Initializes "initializes" "effects" Checked "Parameter Attributes" "Bytes under `initializes` read as poison until written, and are undef on return if they never were.";
    DeadOnExit "dead-on-exit" "effects" Checked "Parameter Attributes" "What a call wrote through a `dead_on_return` or `dead_on_unwind` argument is poison once it leaves that way.";
    MemoryEffects "memory-effects" "effects" Checked "Function Attributes" "A write that `memory(...)` excludes is UB, and a read that it excludes gives poison.";
    NoFree "nofree" "effects" Checked "Function Attributes" "A `nofree` call may not free a block that existed before it, and no block may be freed through a `nofree` argument.";
    TailCall "tail-call" "effects" Checked "'call' Instruction" "The callee of a `tail` call may not access the caller's stack objects.";
    Invariant "invariant" "effects" Checked "'llvm.invariant.start' Intrinsic" "Memory under `!invariant.load`, `llvm.invariant.start` or a constant `!tbaa` tag may not change.";
    InvariantGroup "invariant-group" "effects" Checked "'invariant.group' Metadata" "Accesses with `!invariant.group` whose pointer operand is the same value must all see or store the same bytes.";
    CapturesMetadata "captures-metadata" "effects" Checked "'captures' Metadata" "A pointer stored with `!captures` gives only the access that the metadata allows.";
    NoFreeMetadata "nofree-metadata" "effects" Checked "'nofree' Metadata" "The object of a pointer made with `!nofree` may not be freed afterwards.";
    NoCallback "nocallback" "effects" Checked "Function Attributes" "An external `nocallback` function may not call back into the module.";

    NoAlias "noalias" "aliasing" Checked "Parameter Attributes" "Bytes modified during a call may not be accessed both through a `noalias` argument and another way.";
    AliasScope "alias-scope" "aliasing" Checked "'noalias' and 'alias.scope' Metadata" "Accesses that `!noalias` and `!alias.scope` set apart may not overlap if one writes.";
    NoAliasResult "noalias-result" "aliasing" Checked "Parameter Attributes" "A `noalias` result must point to memory that the caller can reach in no other way.";
    NoAliasAddressSpace "noalias-addrspace" "aliasing" Checked "'noalias.addrspace' Metadata" "An access may not reach an object in an address space that its `!noalias.addrspace` excludes.";
    ParallelAccesses "parallel-accesses" "aliasing" Checked "'llvm.loop.parallel_accesses' Metadata" "Accesses that a loop declares parallel may not depend on another iteration.";

    DataRace "data-race" "threads" Checked "Memory Model for Concurrent Operations" "Conflicting accesses of two threads must be ordered or both atomic. In source that llvet compiled, a race is UB. In other IR it warns, and a racing load gives undef.";
    NoSync "nosync" "threads" Checked "Function Attributes" "A `nosync` function may not synchronise with another thread.";

    SignedOverflow "signed-overflow" "language" Checked "The C standard, 6.5p5" "In C and C++, the result of arithmetic on signed integers must fit their type, whether or not it is used.";
    ShiftOverflow "shift-overflow" "language" Checked "The C standard, 6.5.7" "In C, and in C++ before C++20, a signed value that is shifted left may not be negative, and the result must fit.";
    ArrayIndex "array-index" "language" Checked "The C standard, 6.5.6" "In C and C++, a subscript must lie inside its array, even if that is part of a larger object.";
    PointerOverflow "pointer-overflow" "language" Checked "The C standard, 6.5.6" "In C and C++, pointer arithmetic may not wrap around, or start or end at null.";
    InvalidValue "invalid-value" "language" Checked "The C++ standard, [basic.fundamental] and [dcl.enum]" "A `bool` that is read must be 0 or 1, and a C++ enumeration with no fixed type must be within its range.";
    VlaBound "vla-bound" "language" Checked "The C standard, 6.7.6.2" "The length of a variable-length array must be above zero.";
    MissingReturn "missing-return" "language" Checked "The C++ standard, [stmt.return]" "A C++ function that has a result may not reach its closing brace.";
    FunctionType "function-type" "language" Checked "The C standard, 6.3.2.3" "In C and C++, a function must be called through a pointer to its own type.";
    DynamicType "dynamic-type" "language" Checked "The C++ standard, [basic.life] and [expr.static.cast]" "An object that is used as a polymorphic class must be of that class. Only code built with `-fsanitize=vptr` is checked.";

    StalePointer "stale-pointer" "statepoints" Checked "Garbage Collection Safepoints in LLVM" "After a statepoint, only relocated pointers and those in the fields of collected objects may be used.";
    UninitialisedField "uninitialised-field" "statepoints" Checked "Garbage Collection Safepoints in LLVM" "Every field of a collected object must be initialised before the next statepoint.";

    LangfOperand "langf-operand" "langf" Checked "The CFG language, in docs/langf.md" "A LangF operation needs operands of the right kind, a field that exists, and a callee with that many parameters.";

    Tbaa "tbaa" "tbaa" OptIn "'tbaa' Metadata" "A load may not see a store whose `!tbaa` tag cannot alias its own.";
    Abi "abi" "abi" OptIn "Parameter Attributes" "`zeroext`, `signext`, `inreg` and their kin must agree between a call and its callee.";
    Leak "leak" "leaks" OptIn "Not UB" "A heap block that no pointer reaches at exit is listed.";

    MustProgress "mustprogress" "termination" BeyondOneRun "Function Attributes" "A `mustprogress` function or loop must end or interact with its environment.";
    WillReturn "willreturn" "termination" BeyondOneRun "Function Attributes" "A `willreturn` function must come back to its caller.";
    AddressCapture "address-capture" "effects" BeyondOneRun "Pointer Capture" "Behaviour may not depend on the address of an argument whose `captures` excludes it.";
}
