//! Every rule of reading, verifying and linting. The names appear in diagnostics and reports, and are stable.

use super::Severity;

macro_rules! rules {
    ($($severity:ident { $($rule:ident $name:literal $description:literal,)* })*) => {
        /// Something that an input can get wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Rule {
            $($(#[doc = $description] $rule,)*)*
        }

        impl Rule {
            /// Every rule: those of reading, then the verifier's, then the lints.
            pub const ALL: &[Self] = &[$($(Self::$rule,)*)*];

            /// Its stable name.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$rule => $name,)*)* }
            }

            /// What it asks for, in one line.
            pub fn description(self) -> &'static str {
                match self { $($(Self::$rule => $description,)*)* }
            }

            /// How much breaking it matters.
            pub fn severity(self) -> Severity {
                match self { $($(Self::$rule => Severity::$severity,)*)* }
            }
        }
    };
}

rules! {
    Note {
        Repaired "repaired" "The file was changed by saving or pasting, and was read as it must have been.",
    }
    Error {
        Unreadable "unreadable" "An input file exists and can be read.",
        NotIr "not-ir" "An input is LLVM IR, as text or bitcode.",
        PassDump "pass-dump" "A pass dump can be read only if it holds one snapshot of a whole module.",
        Demangled "demangled" "Names are as the compiler printed them, not demangled.",
        Truncated "truncated" "The text is the whole module, with nothing cut off or filtered out.",
        Syntax "syntax" "The text follows the grammar of LLVM IR.",
        IllFormed "ill-formed" "The parts of a construct, such as an operand and its type, fit together.",
        Redefinition "redefinition" "A name is defined once.",
        UndefinedName "undefined-name" "Every value, label, global, type, comdat and metadata node used is defined.",
        InputLimit "input-limit" "The text is within the stated limits of size, nesting and integer width.",
        Link "link" "Modules that are linked agree, and only one defines each name.",
        Release "release" "A module that is printed for a release of LLVM uses only what that release can say.",

        BlockTerminator "block-terminator" "A block ends with a terminator, and has no other.",
        BlockMembership "block-membership" "An instruction records the block that lists it.",
        DanglingReference "dangling-reference" "Operands and targets are still part of their function or module.",
        StaleAnalysis "stale-analysis" "A stored control-flow graph and dominator tree equal fresh ones.",
        EntryPredecessor "entry-predecessor" "Nothing branches to the entry block or takes its address.",
        Dominance "dominance" "Every path to a use passes through the value's definition.",
        PhiPosition "phi-position" "Phis come first in their block.",
        PhiEntries "phi-entries" "A phi has one entry for each incoming edge, and one value for each predecessor.",
        SwitchCases "switch-cases" "Switch cases are distinct integer constants of the condition's type.",
        OperandType "operand-type" "The types of an instruction's operands and result fit its opcode.",
        ReturnType "return-type" "`ret` gives a value of the function's return type.",
        Cast "cast" "A cast converts between the kinds and widths of type that its opcode names.",
        GepIndices "gep-indices" "`getelementptr` indexes into aggregates, and picks struct fields by constant `i32`.",
        ShuffleMask "shuffle-mask" "A shuffle mask is a constant vector of `i32` lanes that its inputs have.",
        InstructionFlag "instruction-flag" "An instruction has only the flags that its opcode and type allow.",
        Atomic "atomic" "An atomic operation has an ordering, operand type and size that it supports.",
        InvalidType "invalid-type" "A type is built from parts that it may contain, and not from itself.",
        UnsizedType "unsized-type" "Only a type with a size is allocated, loaded, stored or stepped over.",
        RestrictedType "restricted-type" "Tokens, labels, metadata, scalable and target types appear only where allowed.",
        Constant "constant" "A constant's form and members fit its type.",
        CallSignature "call-signature" "A call's arguments and result match the function type that it states.",
        CallingConvention "calling-convention" "A function or call meets the demands of its calling convention.",
        MustTail "musttail" "A `musttail` call is returned at once, and has the caller's prototype and ABI.",
        InlineAsm "inline-asm" "Inline assembly is called directly, with operands that match its constraints.",
        OperandBundle "operand-bundle" "A known operand bundle appears once, with the operands that it takes.",
        SwiftError "swifterror" "A `swifterror` slot is only loaded, stored to, or passed as `swifterror`.",
        ArgumentMemory "argument-memory" "`inalloca` and `preallocated` arguments come from their own allocations.",
        AttributePosition "attribute-position" "An attribute is on a function, result or parameter that it applies to.",
        AttributeType "attribute-type" "An attribute suits the type of the value that it is on.",
        AttributeConflict "attribute-conflict" "Attributes do not contradict each other, and have those that they need.",
        AttributeValue "attribute-value" "An attribute's argument is one that it accepts.",
        Linkage "linkage" "A global's linkage, visibility and storage class suit it and each other.",
        Comdat "comdat" "A comdat holds only definitions.",
        SpecialGlobal "special-global" "`llvm.used` and the constructor lists have their fixed form, and no uses.",
        Alias "alias" "An alias leads, without a cycle, to a definition that cannot be replaced.",
        IFunc "ifunc" "An ifunc's resolver is a defined function that returns a pointer.",
        IntrinsicUse "intrinsic-use" "An intrinsic is only declared and called, in a context that it allows.",
        IntrinsicSignature "intrinsic-signature" "An intrinsic is called with one of the types that it has.",
        ImmArg "immarg" "An `immarg` argument is an integer or floating-point literal.",
        IntrinsicArgument "intrinsic-argument" "An intrinsic's arguments are in the range and form that it takes.",
        Statepoint "statepoint" "A statepoint wraps a well-typed call, and its results and relocations match it.",
        Convergence "convergence" "Convergence tokens come from their intrinsics, nest, and enter loops at a heart.",
        EhPersonality "eh-personality" "A function that handles exceptions has a personality.",
        EhPad "eh-pad" "Unwind edges, and no others, lead to exception pads, which come first in their block.",
        EhFunclet "eh-funclet" "Funclet pads nest properly, and all exits from one unwind to the same place.",
        MetadataAttachment "metadata-attachment" "Known metadata is on something that takes it, in the form it has.",
        Tbaa "tbaa" "A `!tbaa` tag is on a memory access, and describes a path to its access type.",
        NamedMetadata "named-metadata" "Module flags and other known named metadata have their fixed form.",
    }
    Warning {
        MetadataDropped "metadata-dropped" "Filtered compiler output refers to metadata that it no longer defines.",
        DebugInfo "debug-info" "Debug info is consistent. LLVM drops it if not; it is an error where that is impossible.",

        ConstantOutOfBounds "constant-out-of-bounds" "Lint: a constant offset leaves a stack or global object.",
        NullAccess "null-access" "Lint: a load, store or call goes through null, undef or poison.",
        ConstantWrite "constant-write" "Lint: a store goes to a constant global or to a function.",
        ReturnedStackAddress "returned-stack-address" "Lint: a function returns the address of its own `alloca`.",
        ZeroDivisor "zero-divisor" "Lint: a divisor is a literal zero, undef or poison.",
        OversizedShift "oversized-shift" "Lint: a literal shift amount is not below the width.",
        LaneOutOfRange "lane-out-of-range" "Lint: a literal lane number is not below the vector's length.",
        CalleeType "callee-type" "Lint: a call's type or ABI attributes differ from those of the function that it names.",
        CalleeConvention "callee-convention" "Lint: a call's convention differs from that of the function it names.",
        UnrelocatedPointer "unrelocated-pointer" "Lint: a collected pointer is used after a statepoint without relocation.",
        UnknownIntrinsic "unknown-intrinsic" "Lint: a function is named `llvm.*` but is no intrinsic.",
        LiteralOutOfRange "literal-out-of-range" "Lint: an integer literal does not fit its type, and wraps.",
        UndefinedAttributeGroup "undefined-attribute-group" "Lint: an attribute group is used and never defined.",
        PackedVectorPadding "packed-vector-padding" "Lint: a vector in a packed struct is padded to its allocation size.",
    }
    Note {
        AllocaInLoop "alloca-in-loop" "Lint: an `alloca` runs in a loop that never restores the stack.",
    }
}

impl Rule {
    /// The rule called `name`.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }
}
