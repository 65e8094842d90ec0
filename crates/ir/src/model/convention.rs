//! Calling conventions, by the numbers that `cc N` uses.

/// A calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Convention(pub u32);

#[rustfmt::skip]
const KEYWORDS: &[(u32, &str)] = &[
    (0, "ccc"), (8, "fastcc"), (9, "coldcc"), (10, "ghccc"), (13, "anyregcc"), (14, "preserve_mostcc"),
    (15, "preserve_allcc"), (16, "swiftcc"), (17, "cxx_fast_tlscc"), (18, "tailcc"), (19, "cfguard_checkcc"),
    (20, "swifttailcc"), (21, "preserve_nonecc"), (64, "x86_stdcallcc"), (65, "x86_fastcallcc"), (66, "arm_apcscc"),
    (67, "arm_aapcscc"), (68, "arm_aapcs_vfpcc"), (69, "msp430_intrcc"), (70, "x86_thiscallcc"), (71, "ptx_kernel"),
    (72, "ptx_device"), (75, "spir_func"), (76, "spir_kernel"), (77, "intel_ocl_bicc"), (78, "x86_64_sysvcc"),
    (79, "win64cc"), (80, "x86_vectorcallcc"), (81, "hhvmcc"), (82, "hhvm_ccc"), (83, "x86_intrcc"),
    (84, "avr_intrcc"), (85, "avr_signalcc"), (87, "amdgpu_vs"), (88, "amdgpu_gs"), (89, "amdgpu_ps"),
    (90, "amdgpu_cs"), (91, "amdgpu_kernel"), (92, "x86_regcallcc"), (93, "amdgpu_hs"), (95, "amdgpu_ls"),
    (96, "amdgpu_es"), (97, "aarch64_vector_pcs"), (98, "aarch64_sve_vector_pcs"), (100, "amdgpu_gfx"),
    (102, "aarch64_sme_preservemost_from_x0"), (103, "aarch64_sme_preservemost_from_x2"), (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"), (106, "m68k_rtdcc"), (107, "graalcc"), (110, "riscv_vector_cc"),
    (111, "aarch64_sme_preservemost_from_x1"), (124, "amdgpu_gfx_whole_wave"), (125, "cheriot_compartmentcallcc"),
    (126, "cheriot_compartmentcalleecc"), (127, "cheriot_librarycallcc"),
];

impl Convention {
    /// `ccc`, the default.
    pub const C: Self = Self(0);
    /// `fastcc`
    pub const FAST: Self = Self(8);
    /// `coldcc`
    pub const COLD: Self = Self(9);
    /// `swiftcc`
    pub const SWIFT: Self = Self(16);
    /// `tailcc`
    pub const TAIL: Self = Self(18);
    /// `swifttailcc`
    pub const SWIFT_TAIL: Self = Self(20);
    /// `x86_64_sysvcc`
    pub const SYSTEM_V: Self = Self(78);
    /// `win64cc`
    pub const WIN64: Self = Self(79);

    /// The convention that `keyword` names.
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        if keyword == "webkit_jscc" {
            return Some(Self(12));
        }
        KEYWORDS.iter().find(|entry| entry.1 == keyword).map(|entry| Self(entry.0))
    }

    /// Its keyword, if it has one.
    pub fn keyword(self) -> Option<&'static str> {
        KEYWORDS.iter().find(|entry| entry.0 == self.0).map(|entry| entry.1)
    }
}

impl std::fmt::Display for Convention {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.keyword() {
            Some(keyword) => f.write_str(keyword),
            None => write!(f, "cc {}", self.0),
        }
    }
}
