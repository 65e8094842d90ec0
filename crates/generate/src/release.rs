//! What each LLVM release can read, and compile for x86-64.

use llvet_ir::{CastOp, Flags, InstKind};

/// The fast-math flags that do not allow rewriting.
pub const VALUE_FLAGS: Flags = Flags::NNAN.union(Flags::NINF).union(Flags::NSZ);

/// The intrinsics that LLVM 10 lacks or cannot compile, with the first release that can.
const INTRINSICS: &[(&str, u32)] = &[
    ("fptosi.sat", 12),
    ("fptoui.sat", 12),
    ("sshl.sat", 12),
    ("ushl.sat", 12),
    ("vector.reduce.fmax", 12),
    ("vector.reduce.fmin", 12),
    ("is.fpclass", 15),
    ("ldexp", 17),
    ("minimum", 17),
    ("maximum", 17),
    ("roundeven", 17),
    ("vector.reduce.fminimum", 18),
    ("vector.reduce.fmaximum", 18),
    ("scmp", 19),
    ("ucmp", 19),
    ("minimumnum", 21),
    ("maximumnum", 21),
];

/// The part of the language that programs for one major version of LLVM keep to.
#[derive(Clone, Copy)]
pub struct Dialect(pub u32);

impl Dialect {
    /// `name` lacks `llvm.` and type suffixes.
    pub fn has_intrinsic(self, name: &str) -> bool {
        INTRINSICS.iter().all(|&(late, since)| late != name || self.0 >= since)
    }

    /// Earlier releases call conversion routines that libgcc lacks.
    pub fn has_half(self) -> bool {
        self.0 >= 16
    }

    /// Whether a value outside its `!range` is poison. It used to be undefined behaviour.
    pub fn range_makes_poison(self) -> bool {
        self.0 >= 17
    }

    pub fn has_range_attribute(self) -> bool {
        self.0 >= 19
    }

    pub fn has_float_class_attribute(self) -> bool {
        self.0 >= 17
    }

    pub fn data_layout(self) -> String {
        let wide = if self.0 >= 18 { "-i128:128" } else { "" };
        format!("e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64{wide}-f80:128-n8:16:32:64-S128")
    }

    /// The flags that may make an instruction poison. `is_float` says whether its result is made of floats.
    pub fn flags(self, kind: &InstKind, is_float: bool) -> Flags {
        let since = |release, flags| if self.0 >= release { flags } else { Flags::NONE };
        match kind {
            InstKind::Binary { op, .. } if op.is_float() => VALUE_FLAGS,
            InstKind::Binary { op, .. } if op.allowed_flags() == Flags::DISJOINT => since(18, Flags::DISJOINT),
            InstKind::Binary { op, .. } => op.allowed_flags(),
            InstKind::Cast { op: CastOp::ZExt, .. } => since(18, Flags::NNEG),
            InstKind::Cast { op: CastOp::UiToFp, .. } => since(19, Flags::NNEG),
            InstKind::Cast { op: CastOp::Trunc, .. } => since(19, Flags::NUW | Flags::NSW),
            InstKind::Cast { op: CastOp::FpTrunc | CastOp::FpExt, .. } => since(20, VALUE_FLAGS),
            InstKind::ICmp { .. } => since(20, Flags::SAMESIGN),
            InstKind::Gep { .. } => Flags::INBOUNDS | since(19, Flags::NUSW | Flags::NUW),
            InstKind::FNeg { .. } | InstKind::FCmp { .. } => VALUE_FLAGS,
            InstKind::Select { .. } | InstKind::Call { .. } if is_float => VALUE_FLAGS,
            _ => Flags::NONE,
        }
    }
}

/// Each flag of `flags` on its own, with whatever it implies.
pub fn each_flag(flags: Flags) -> impl Iterator<Item = Flags> {
    let present = Flags::KEYWORDS.iter().filter(move |(flag, _)| flags.contains(*flag));
    present.filter_map(|(_, keyword)| Flags::from_keyword(keyword))
}
