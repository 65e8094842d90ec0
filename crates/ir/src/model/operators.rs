//! The operators, predicates, orderings and flags that instructions and constant expressions share.

keywords! {
    /// An operator on two operands of one type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem", Shl = "shl",
        LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor", FAdd = "fadd", FSub = "fsub", FMul = "fmul",
        FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether it takes floating-point operands.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }

    /// The flags that it may carry.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::URem | Self::SRem | Self::And | Self::Xor => Flags::NONE,
            Self::FAdd | Self::FSub | Self::FMul | Self::FDiv | Self::FRem => Flags::FAST,
        }
    }
}

keywords! {
    /// A conversion.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext", FpToUi = "fptoui",
        FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp", PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr", BitCast = "bitcast", AddrSpaceCast = "addrspacecast",
    }
}

impl CastOp {
    /// The flags that it may carry. Fast-math flags on `uitofp` and `sitofp` are from LLVM 23, and `nonnull` from 24.
    pub fn allowed_flags(self) -> Flags {
        match self {
            Self::Trunc => Flags::NUW | Flags::NSW,
            Self::ZExt => Flags::NNEG,
            Self::AddrSpaceCast => Flags::NONNULL,
            Self::UiToFp => Flags::NNEG | Flags::FAST,
            Self::FpTrunc | Self::FpExt | Self::SiToFp => Flags::FAST,
            _ => Flags::NONE,
        }
    }
}

keywords! {
    /// The condition of `icmp`.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Sgt = "sgt", Sge = "sge", Slt = "slt",
        Sle = "sle",
    }
}

keywords! {
    /// The condition of `fcmp`. As a number, its bits 0 to 3 accept equal, greater, less and unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    /// How an atomic operation synchronises.
    AtomicOrdering {
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release", AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

keywords! {
    /// The operation of `atomicrmw`.
    RmwOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor", Max = "max",
        Min = "min", UMax = "umax", UMin = "umin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap",
        USubCond = "usub_cond", USubSat = "usub_sat", FAdd = "fadd", FSub = "fsub", FMax = "fmax", FMin = "fmin",
        FMaximum = "fmaximum", FMinimum = "fminimum", FMaximumNum = "fmaximumnum", FMinimumNum = "fminimumnum",
    }
}

impl RmwOp {
    /// Whether it takes a floating-point operand.
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

/// A set of poison-generating and fast-math flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

macro_rules! flags {
    ($($name:ident = $bit:literal $keyword:literal,)*) => {
        impl Flags {
            $(#[doc = concat!("`", $keyword, "`")] pub const $name: Self = Self(1 << $bit);)*

            /// Each single flag with its keyword, in the order of printing.
            pub const KEYWORDS: &[(Self, &str)] = &[$((Self::$name, $keyword)),*];

            /// The flags that `keyword` sets. `inbounds` also sets [`Flags::NUSW`], which it implies.
            pub fn from_keyword(keyword: &str) -> Option<Self> {
                let flags = match keyword {
                    $($keyword => Self::$name,)*
                    "fast" => Self::FAST,
                    _ => return None,
                };
                Some(if flags == Self::INBOUNDS { flags | Self::NUSW } else { flags })
            }
        }
    };
}

flags! {
    REASSOC = 0 "reassoc", NNAN = 1 "nnan", NINF = 2 "ninf", NSZ = 3 "nsz", ARCP = 4 "arcp", CONTRACT = 5 "contract",
    AFN = 6 "afn", INBOUNDS = 7 "inbounds", NUSW = 8 "nusw", NUW = 9 "nuw", NSW = 10 "nsw", EXACT = 11 "exact",
    DISJOINT = 12 "disjoint", NNEG = 13 "nneg", SAMESIGN = 14 "samesign", NONNULL = 15 "nonnull",
}

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// `fast`: all seven fast-math flags.
    pub const FAST: Self = Self(0x7f);
    /// The flags of `getelementptr`.
    pub const GEP: Self = Self::INBOUNDS.union(Self::NUSW).union(Self::NUW);

    /// Whether every flag of `other` is set.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any flag of `other` is set.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether no flag is set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The flags of either.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These flags, less those of `other`.
    #[inline]
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The set as a number, for packing.
    #[inline]
    pub const fn bits(self) -> u16 {
        self.0
    }

    /// The inverse of [`Flags::bits`].
    #[inline]
    pub const fn from_bits(bits: u16) -> Self {
        Self(bits)
    }
}

impl std::ops::BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl std::ops::BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl std::ops::BitAnd for Flags {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
