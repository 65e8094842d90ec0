//! What is known about the module's target.
//!
//! Every answer comes from a list of the targets on which it is right. For any other target there is no answer, and a
//! call that needs one is `unsupported`.

use llvet_machine::Kind;
use llvet_semantics::decoded::{Platform, Processor, Triple};

use super::signature::Type;

/// A group of targets. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Targets {
    /// x86-64 Linux.
    X86_64,
    /// Also little-endian Linux on AArch64 and 64-bit RISC-V. [`Target::x86_64_or`] and
    /// [`Target::aarch64_or`] pick the few facts that differ.
    Linux64,
    /// Linux with glibc or musl, where the error numbers and thread objects are the same and `time_t` is a `long`.
    Linux,
    /// Also 64-bit macOS, Android and the BSDs, where `time_t` is a `long` too.
    Unix,
    /// All but Windows, so that `wchar_t` has 32 bits.
    Posix,
    /// Wherever `int` has 32 bits and the size of `long` is known.
    Portable,
    /// Any target.
    All,
}

impl Targets {
    /// Completes "is known only on ...".
    pub(super) fn description(self) -> &'static str {
        match self {
            Self::X86_64 => "x86-64 Linux",
            Self::Linux64 => "64-bit Linux",
            Self::Linux => "Linux with the usual error numbers and a `long` for `time_t`",
            Self::Unix => "Linux and 64-bit Unix",
            Self::Posix => "the common targets other than Windows",
            Self::Portable | Self::All => "the common 32-bit and 64-bit targets",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

/// How a `va_list` is handed to a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ListPassing {
    /// The function gets the list's address.
    ByReference,
    /// The list is one pointer, and the function gets a copy of it.
    ByValue,
}

/// The facts about a target that the library depends on.
#[derive(Clone)]
pub(crate) struct Target {
    /// The smallest group that it is in.
    pub(crate) group: Targets,
    pub(crate) processor: Processor,
    /// `None` if the layout of a `va_list` is not known.
    pub(crate) list_passing: Option<ListPassing>,
    /// The bits of a `long`.
    pub(crate) long_width: u32,
    /// Whether the flags of `open` have the numbers that ARM gives them.
    pub(crate) has_arm_open_flags: bool,
    /// The greatest result of `rand`. It is one less than a power of two.
    pub(crate) rand_max: u32,
    /// Whether `ENOMEM` and `EINVAL` have the numbers that Unix gave them.
    pub(crate) has_unix_errors: bool,
    /// Whether `wchar_t` is unsigned.
    has_unsigned_wchar: bool,
    /// The size of a `pthread_mutex_t`, on a target among [`Targets::Linux64`].
    pub(crate) mutex_size: u64,
    /// What each [`Type`] is passed as; `Void`, which no argument is, if that is not known.
    kinds: [Kind; Type::COUNT],
}

impl Target {
    pub(super) const UNKNOWN: Self = Self {
        group: Targets::All,
        processor: Processor::Unknown,
        list_passing: None,
        long_width: 64,
        has_arm_open_flags: false,
        rand_max: 0,
        has_unix_errors: false,
        has_unsigned_wchar: false,
        mutex_size: 0,
        kinds: [Kind::Void; Type::COUNT],
    };

    /// The target of a module with this triple, whose pointers have `width` bits.
    pub(crate) fn of(triple: Triple, width: u32, order: ByteOrder) -> Self {
        use Processor::{AArch64, Mips, RiscV32, RiscV64, Sparc, X86_64};
        let Triple { processor, platform, .. } = triple;
        let is_little_64 = width == 64 && order == ByteOrder::Little;
        let group = match (processor, platform) {
            (Processor::Unknown, _) | (_, Platform::Cygwin | Platform::Uefi | Platform::Unknown) => {
                return Self::UNKNOWN;
            }
            (_, Platform::Msvc | Platform::Mingw) => Targets::Portable,
            (X86_64, Platform::Glibc | Platform::Musl) if is_little_64 => Targets::X86_64,
            (AArch64 | RiscV64, Platform::Glibc | Platform::Musl) if is_little_64 => Targets::Linux64,
            // These have their own error numbers, or a `time_t` that is wider than a `long`.
            (Mips | Sparc | RiscV32, _) => Targets::Posix,
            (X86_64 | AArch64, _) if width != 64 => Targets::Posix,
            (_, Platform::Glibc | Platform::Musl) => Targets::Linux,
            (_, Platform::Apple | Platform::Bsd | Platform::OtherLinux) if is_little_64 => Targets::Unix,
            _ => Targets::Posix,
        };
        Self::new(processor, platform, group, width)
    }

    fn new(processor: Processor, platform: Platform, group: Targets, pointer_width: u32) -> Self {
        let is_windows = platform.has_windows_calls();
        // These pass a `long double` as one float. Others pass it in memory, or as two.
        let long_double_width = match (processor, platform) {
            (Processor::X86_64 | Processor::X86, Platform::Glibc | Platform::Musl | Platform::Apple) => Some(80),
            (Processor::AArch64 | Processor::RiscV64, Platform::Glibc | Platform::Musl) => Some(128),
            (Processor::AArch64, Platform::Apple) | (Processor::Arm, _) | (_, Platform::Msvc) => Some(64),
            _ => None,
        };
        let list_passing = match (processor, platform) {
            (Processor::X86_64 | Processor::AArch64, _) if is_windows => Some(ListPassing::ByValue),
            (Processor::X86_64, _) => Some(ListPassing::ByReference),
            (Processor::AArch64, Platform::Apple) => Some(ListPassing::ByValue),
            (Processor::AArch64, _) => Some(ListPassing::ByReference),
            (Processor::X86 | Processor::RiscV64 | Processor::RiscV32 | Processor::Wasm, _) => {
                Some(ListPassing::ByValue)
            }
            _ => None,
        };
        let long_complex = match (processor, long_double_width) {
            (Processor::X86_64, Some(80)) => Kind::Pointer,
            (Processor::AArch64, Some(128)) => Kind::Other,
            _ => Kind::Void,
        };
        let long_width = if is_windows { 32 } else { pointer_width };

        let mut kinds = [Kind::Void; Type::COUNT];
        for (ty, kind) in [
            (Type::Bool, Kind::Int(1)),
            (Type::Char, Kind::Int(8)),
            (Type::Short, Kind::Int(16)),
            (Type::Int, Kind::Int(32)),
            (Type::Long, Kind::Int(long_width)),
            (Type::LongLong, Kind::Int(64)),
            (Type::Size, Kind::Int(pointer_width)),
            (Type::IoSize, Kind::Int(if is_windows { 32 } else { pointer_width })),
            (Type::FileOffset, if long_width == 64 { Kind::Int(64) } else { Kind::Void }),
            (Type::Ptr, Kind::Pointer),
            (Type::Float, Kind::Float(32)),
            (Type::Double, Kind::Float(64)),
            (Type::LongDouble, long_double_width.map_or(Kind::Void, Kind::Float)),
            (Type::VaList, list_passing.map_or(Kind::Void, |_| Kind::Pointer)),
            (Type::IntOrLong, Kind::Int(32)),
            (Type::Member, Kind::Int(64)),
            (Type::ComplexPart, Kind::Float(64)),
            (Type::FloatComplex, Kind::Other),
            (Type::LongComplex, long_complex),
            (Type::Pair, Kind::Other),
            (Type::ErrorNumber, Kind::Int(32)),
            (Type::NegatedError, Kind::Int(long_width)),
            (Type::ThreadCode, Kind::Int(32)),
        ] {
            kinds[ty as usize] = kind;
        }
        let has_arm_open_flags = processor == Processor::AArch64;
        let rand_max = if is_windows { 0x7fff } else { 0x7fff_ffff };
        let has_unix_errors = platform != Platform::Wasi;
        let has_unsigned_wchar =
            matches!(processor, Processor::AArch64 | Processor::Arm) && platform != Platform::Apple;
        let mutex_size = if (processor, platform) == (Processor::AArch64, Platform::Glibc) { 48 } else { 40 };
        Self {
            group,
            processor,
            list_passing,
            long_width,
            has_arm_open_flags,
            rand_max,
            has_unix_errors,
            has_unsigned_wchar,
            mutex_size,
            kinds,
        }
    }

    /// Compares two values of `wchar_t`.
    pub(crate) fn compare_wide(&self, a: u32, b: u32) -> std::cmp::Ordering {
        if self.has_unsigned_wchar { a.cmp(&b) } else { (a as i32).cmp(&(b as i32)) }
    }

    /// Whether the target is one of `targets`.
    #[inline]
    pub(crate) fn is_among(&self, targets: Targets) -> bool {
        self.group <= targets
    }

    /// One of two facts about [`Targets::Linux64`]: that of x86-64, or the one that AArch64 and RISC-V share.
    pub(crate) fn x86_64_or<T>(&self, x86_64: T, generic: T) -> T {
        if self.processor == Processor::X86_64 { x86_64 } else { generic }
    }

    /// One of two facts about [`Targets::Linux64`]: that of AArch64, or the one that x86-64 and RISC-V share.
    pub(crate) fn aarch64_or<T>(&self, aarch64: T, others: T) -> T {
        if self.processor == Processor::AArch64 { aarch64 } else { others }
    }

    /// What `uname` calls the processor of a target among [`Targets::Linux64`].
    pub(crate) fn machine_name(&self) -> &'static str {
        match self.processor {
            Processor::AArch64 => "aarch64",
            Processor::RiscV64 => "riscv64",
            _ => "x86_64",
        }
    }

    /// What a value of this type is passed as; `Void` if that is not known.
    #[inline]
    pub(crate) fn kind_of(&self, ty: Type) -> Kind {
        self.kinds[ty as usize]
    }
}
