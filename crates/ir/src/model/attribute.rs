//! Single attributes of functions, parameters and results, with their payloads parsed.

use crate::{Align, Constant, Symbol, Type};

keywords! {
    /// An attribute's keyword, in the order in which LLVM prints them. `String` stands for all quoted attributes.
    AttributeKind {
        AllocAlign = "allocalign", AllocPtr = "allocptr", AlwaysInline = "alwaysinline", Builtin = "builtin",
        Cold = "cold", Convergent = "convergent", CoroOnlyDestroyWhenComplete = "coro_only_destroy_when_complete",
        CoroElideSafe = "coro_elide_safe", DeadOnReturn = "dead_on_return", DeadOnUnwind = "dead_on_unwind",
        DisableSanitizerInstrumentation = "disable_sanitizer_instrumentation", Flatten = "flatten",
        FnRetThunkExtern = "fn_ret_thunk_extern", Hot = "hot", HybridPatchable = "hybrid_patchable", ImmArg = "immarg",
        InReg = "inreg", InlineHint = "inlinehint", JumpTable = "jumptable", MinSize = "minsize",
        MustProgress = "mustprogress", Naked = "naked", Nest = "nest", NoAlias = "noalias", NoBuiltin = "nobuiltin",
        NoCallback = "nocallback", NoCfCheck = "nocf_check", NoCreateUndefOrPoison = "nocreateundeforpoison",
        NoDivergenceSource = "nodivergencesource", NoDuplicate = "noduplicate", NoExt = "noext", NoFree = "nofree",
        NoFreeObj = "nofreeobj",
        NoImplicitFloat = "noimplicitfloat", NoInline = "noinline", NoIpa = "noipa", NoMerge = "nomerge",
        NoOutline = "nooutline", NoProfile = "noprofile", NoRecurse = "norecurse", NoRedZone = "noredzone",
        NoReturn = "noreturn", NoSanitizeBounds = "nosanitize_bounds", NoSanitizeCoverage = "nosanitize_coverage",
        NoSync = "nosync", NoUndef = "noundef", NoUnwind = "nounwind", NonLazyBind = "nonlazybind", NonNull = "nonnull",
        NullPointerIsValid = "null_pointer_is_valid", OptForFuzzing = "optforfuzzing", OptDebug = "optdebug",
        OptSize = "optsize", OptNone = "optnone", PresplitCoroutine = "presplitcoroutine", ReadNone = "readnone",
        ReadOnly = "readonly", Returned = "returned", ReturnsTwice = "returns_twice", SignExt = "signext",
        SafeStack = "safestack", SanitizeAddress = "sanitize_address", SanitizeAllocToken = "sanitize_alloc_token",
        SanitizeConcurrency = "sanitize_concurrency", SanitizeHwAddress = "sanitize_hwaddress", SanitizeMemTag = "sanitize_memtag",
        SanitizeMemory = "sanitize_memory", SanitizeNumericalStability = "sanitize_numerical_stability",
        SanitizeRealtime = "sanitize_realtime", SanitizeRealtimeBlocking = "sanitize_realtime_blocking",
        SanitizeThread = "sanitize_thread", SanitizeType = "sanitize_type", ShadowCallStack = "shadowcallstack",
        SkipProfile = "skipprofile", Speculatable = "speculatable",
        SpeculativeLoadHardening = "speculative_load_hardening", Ssp = "ssp", SspReq = "sspreq",
        SspStrong = "sspstrong", StrictFp = "strictfp", SwiftAsync = "swiftasync", SwiftError = "swifterror",
        SwiftSelf = "swiftself", WillReturn = "willreturn", Writable = "writable", WriteOnly = "writeonly",
        ZeroExt = "zeroext", ByRef = "byref", ByVal = "byval", ElementType = "elementtype", InAlloca = "inalloca",
        Preallocated = "preallocated", Sret = "sret", Align = "align", AllocKind = "allockind", AllocSize = "allocsize",
        Captures = "captures", DenormalFpEnv = "denormal_fpenv", Dereferenceable = "dereferenceable",
        DereferenceableOrNull = "dereferenceable_or_null", Memory = "memory", NoFpClass = "nofpclass",
        AlignStack = "alignstack", UwTable = "uwtable", VscaleRange = "vscale_range", Range = "range",
        Initializes = "initializes", String = "\"...\"",
    }
}

/// One attribute.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields carry LangRef's names")]
pub enum Attribute {
    /// One with no payload, such as `noundef`.
    Flag(AttributeKind),
    /// `byval`, `sret`, `byref`, `inalloca`, `preallocated` or `elementtype`, with its type.
    Typed(AttributeKind, Type),
    /// `align N`
    Align(Align),
    /// `alignstack(N)`
    AlignStack(Align),
    /// `allockind("...")`: bit `n` stands for `ALLOC_KINDS[n]`.
    AllocKind(u8),
    /// `allocsize(size, count)`, as parameter positions.
    AllocSize { size: u32, count: Option<u32> },
    /// `captures(...)`
    Captures(Captures),
    /// `dead_on_return(N)`, from LLVM 23. Without a count it is a `Flag`.
    DeadOnReturn(u64),
    /// `denormal_fpenv(...)`, from LLVM 23: the output and input modes in general, and for `float`.
    DenormalFpEnv { general: [DenormalMode; 2], float: Option<[DenormalMode; 2]> },
    /// `dereferenceable(N)`
    Dereferenceable(u64),
    /// `dereferenceable_or_null(N)`
    DereferenceableOrNull(u64),
    /// `initializes((start, end), ...)`
    Initializes(Box<[(i64, i64)]>),
    /// `memory(...)`
    Memory(MemoryEffects),
    /// `nofpclass(...)`, with the bits of `llvm.is.fpclass`.
    NoFpClass(u16),
    /// `range(T lower, upper)`: integer constants of type `T` that bound a half-open range, which may wrap.
    Range { lower: Constant, upper: Constant },
    /// `uwtable` or `uwtable(sync)`
    UwTable { sync: bool },
    /// `vscale_range(min, max)`; a `max` of 0 is unbounded.
    VscaleRange { min: u32, max: u32 },
    /// `"key"="value"`; the value may be empty.
    String { key: Symbol, value: Symbol },
}

/// The words of `allockind`, by bit.
pub const ALLOC_KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];

/// The words of `nofpclass` with their bits, groups before their members.
#[rustfmt::skip]
pub const FLOAT_CLASSES: [(&str, u16); 16] = [
    ("all", 0x3ff), ("nan", 0x3), ("snan", 0x1), ("qnan", 0x2), ("inf", 0x204), ("ninf", 0x4), ("pinf", 0x200),
    ("zero", 0x60), ("nzero", 0x20), ("pzero", 0x40), ("sub", 0x90), ("nsub", 0x10), ("psub", 0x80), ("norm", 0x108),
    ("nnorm", 0x8), ("pnorm", 0x100),
];

impl AttributeKind {
    /// Those that decide in which register, or how extended, a value is passed. A call and its callee must agree on them.
    pub const ABI: [Self; 9] = [
        Self::ZeroExt,
        Self::SignExt,
        Self::InReg,
        Self::Nest,
        Self::InAlloca,
        Self::Preallocated,
        Self::SwiftSelf,
        Self::SwiftAsync,
        Self::SwiftError,
    ];
}

impl Attribute {
    /// Its keyword.
    pub fn kind(&self) -> AttributeKind {
        match self {
            Self::Flag(kind) | Self::Typed(kind, _) => *kind,
            Self::Align(_) => AttributeKind::Align,
            Self::AlignStack(_) => AttributeKind::AlignStack,
            Self::AllocKind(_) => AttributeKind::AllocKind,
            Self::AllocSize { .. } => AttributeKind::AllocSize,
            Self::Captures(_) => AttributeKind::Captures,
            Self::DeadOnReturn(_) => AttributeKind::DeadOnReturn,
            Self::DenormalFpEnv { .. } => AttributeKind::DenormalFpEnv,
            Self::Dereferenceable(_) => AttributeKind::Dereferenceable,
            Self::DereferenceableOrNull(_) => AttributeKind::DereferenceableOrNull,
            Self::Initializes(_) => AttributeKind::Initializes,
            Self::Memory(_) => AttributeKind::Memory,
            Self::NoFpClass(_) => AttributeKind::NoFpClass,
            Self::Range { .. } => AttributeKind::Range,
            Self::UwTable { .. } => AttributeKind::UwTable,
            Self::VscaleRange { .. } => AttributeKind::VscaleRange,
            Self::String { .. } => AttributeKind::String,
        }
    }
}

keywords! {
    /// How subnormal floats are treated.
    DenormalMode { Ieee = "ieee", PreserveSign = "preservesign", PositiveZero = "positivezero", Dynamic = "dynamic", }
}

keywords! {
    /// What may be done to some memory. As a number, bit 0 is reading and bit 1 writing.
    Access { None = "none", Read = "read", Write = "write", ReadWrite = "readwrite", }
}

impl Access {
    /// Whether reading is allowed.
    pub fn reads(self) -> bool {
        self as u8 & 1 != 0
    }

    /// Whether writing is allowed.
    pub fn writes(self) -> bool {
        self as u8 & 2 != 0
    }

    /// What both allow.
    pub fn intersect(self, other: Self) -> Self {
        Self::ALL[self as usize & other as usize]
    }

    /// What either allows.
    pub fn union(self, other: Self) -> Self {
        Self::ALL[self as usize | other as usize]
    }
}

keywords! {
    /// The kinds of memory that `memory(...)` tells apart. `Other` is the default, which the text does not name.
    MemoryLocation {
        Argument = "argmem", Inaccessible = "inaccessiblemem", Errno = "errnomem", Other = "other",
        Target0 = "target_mem0", Target1 = "target_mem1",
    }
}

/// The access that a function may make to each kind of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects([Access; MemoryLocation::ALL.len()]);

impl MemoryEffects {
    /// What a function without the attribute may do.
    pub const ANY: Self = Self::uniform(Access::ReadWrite);

    /// The same access to every kind.
    pub const fn uniform(access: Access) -> Self {
        Self([access; MemoryLocation::ALL.len()])
    }

    /// The access to one kind.
    pub fn get(self, location: MemoryLocation) -> Access {
        self.0[location as usize]
    }

    /// These effects with the access to one kind replaced.
    pub fn with(mut self, location: MemoryLocation, access: Access) -> Self {
        self.0[location as usize] = access;
        self
    }

    /// What both allow.
    pub fn intersect(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].intersect(other.0[index])))
    }
}

/// The parts of a pointer that may be captured. A stronger part is always set with its weaker one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CaptureComponents {
    /// Whether it is null.
    pub address_is_null: bool,
    /// Its whole address.
    pub address: bool,
    /// The right to read through it.
    pub read_provenance: bool,
    /// The right to read and write through it.
    pub provenance: bool,
}

impl CaptureComponents {
    /// `none`
    pub const NONE: Self = Self { address_is_null: false, address: false, read_provenance: false, provenance: false };
    /// `address, provenance`
    pub const ALL: Self = Self { address_is_null: true, address: true, read_provenance: true, provenance: true };
}

/// The payload of `captures`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Captures {
    /// What may be captured other than through the return value.
    pub other: CaptureComponents,
    /// What may be captured through the return value: the same, unless `ret:` is written.
    pub ret: CaptureComponents,
}

impl Captures {
    /// `captures(none)`
    pub const NONE: Self = Self { other: CaptureComponents::NONE, ret: CaptureComponents::NONE };
    /// What a parameter without the attribute allows.
    pub const ALL: Self = Self { other: CaptureComponents::ALL, ret: CaptureComponents::ALL };
}
