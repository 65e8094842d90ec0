//! What a module's target triple says.

use llvet_ir::Module;

/// A target, as far as llvet tells targets apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are named after their types")]
pub struct Triple {
    pub processor: Processor,
    pub platform: Platform,
    pub format: ObjectFormat,
}

/// A family of processors. The data layout gives the width of a pointer and the order of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants carry their makers' names")]
pub enum Processor {
    X86_64,
    X86,
    AArch64,
    Arm,
    RiscV64,
    RiscV32,
    Wasm,
    PowerPc,
    S390x,
    LoongArch64,
    Mips,
    Sparc,
    Unknown,
}

/// An operating system with its C library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Linux with glibc.
    Glibc,
    /// Linux with musl.
    Musl,
    /// Linux with another library, such as Android's.
    OtherLinux,
    /// macOS and iOS.
    Apple,
    /// FreeBSD, NetBSD and OpenBSD.
    Bsd,
    /// WASI and Emscripten.
    Wasi,
    /// Windows with Microsoft's runtime.
    Msvc,
    /// Windows with MinGW.
    Mingw,
    /// Windows with Cygwin.
    Cygwin,
    /// The firmware interface.
    Uefi,
    /// No operating system.
    Bare,
    /// Any other.
    Unknown,
}

/// The format of the target's object files, which decides what a section's name means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectFormat {
    /// ELF, and also WebAssembly's, whose linker follows ELF in these matters.
    Elf,
    /// Apple's.
    MachO,
    /// That of Windows.
    Coff,
}

impl Triple {
    /// The target of `module`. One that names none is x86 Linux, as far as its data layout allows.
    pub fn of(module: &Module) -> Self {
        match module.triple.map(|triple| module.symbols.text(triple)).filter(|text| !text.is_empty()) {
            Some(text) => Self::named(&text),
            None if module.data_layout().pointer(0).bits == 64 => Self::named("x86_64-linux-gnu"),
            None => Self::named("i386-linux-gnu"),
        }
    }

    /// Reads a triple, which need not be in LLVM's normal form.
    pub fn named(text: &str) -> Self {
        let mut parts = text.split('-');
        let processor = Processor::named(parts.next().unwrap_or_default());
        let parts: Vec<_> = parts.collect();
        let platform = Platform::named(&parts);
        let format = match platform {
            _ if has_part(&parts, &["elf"]) => ObjectFormat::Elf,
            _ if has_part(&parts, &["apple", "macho"]) => ObjectFormat::MachO,
            Platform::Apple => ObjectFormat::MachO,
            _ if platform.has_windows_calls() => ObjectFormat::Coff,
            _ => ObjectFormat::Elf,
        };
        Self { processor, platform, format }
    }
}

/// Whether some part starts with one of `names`. A version may follow.
fn has_part(parts: &[&str], names: &[&str]) -> bool {
    parts.iter().any(|part| names.iter().any(|name| part.starts_with(name)))
}

impl Processor {
    fn named(name: &str) -> Self {
        match name {
            "x86_64" | "x86_64h" | "amd64" => Self::X86_64,
            "i386" | "i486" | "i586" | "i686" => Self::X86,
            "aarch64" | "arm64" | "arm64e" => Self::AArch64,
            "wasm32" | "wasm64" => Self::Wasm,
            "powerpc" | "powerpc64" | "powerpc64le" | "ppc32" | "ppc64" | "ppc64le" => Self::PowerPc,
            "s390x" => Self::S390x,
            "loongarch64" => Self::LoongArch64,
            "mips" | "mipsel" | "mips64" | "mips64el" => Self::Mips,
            "sparc" | "sparc64" | "sparcv9" => Self::Sparc,
            _ if name == "arm" || has_part(&[name], &["armv", "thumbv"]) => Self::Arm,
            _ if name.starts_with("riscv64") => Self::RiscV64,
            _ if name.starts_with("riscv32") => Self::RiscV32,
            _ => Self::Unknown,
        }
    }
}

impl Platform {
    /// `parts` are those of a triple after its processor.
    fn named(parts: &[&str]) -> Self {
        let has = |names: &[&str]| has_part(parts, names);
        let is_last = |names: &[&str]| parts.last().is_some_and(|last| has_part(&[last], names));
        match () {
            () if has(&["linux"]) && is_last(&["linux", "gnu"]) => Self::Glibc,
            () if has(&["linux"]) && is_last(&["musl"]) => Self::Musl,
            () if has(&["linux"]) => Self::OtherLinux,
            () if has(&["darwin", "macos", "ios", "tvos", "watchos"]) => Self::Apple,
            () if has(&["freebsd", "netbsd", "openbsd"]) => Self::Bsd,
            () if has(&["wasi", "emscripten"]) => Self::Wasi,
            () if has(&["cygwin", "cygnus", "msys"]) => Self::Cygwin,
            () if has(&["mingw"]) || has(&["windows"]) && has(&["gnu"]) => Self::Mingw,
            () if has(&["windows", "win32"]) => Self::Msvc,
            () if has(&["uefi"]) => Self::Uefi,
            () if parts.is_empty() || has(&["none"]) || is_last(&["elf", "unknown"]) => Self::Bare,
            () => Self::Unknown,
        }
    }

    /// Whether functions are called as on Windows.
    pub fn has_windows_calls(self) -> bool {
        matches!(self, Self::Msvc | Self::Mingw | Self::Cygwin | Self::Uefi)
    }
}

impl ObjectFormat {
    /// A section's name, without the type and attributes that Mach-O writes after `segment,section`.
    pub fn section_name(self, written: &str) -> String {
        match self {
            Self::MachO => written.split(',').map(str::trim).take(2).collect::<Vec<_>>().join(","),
            Self::Elf | Self::Coff => written.to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_platform_is_read() {
        use ObjectFormat::*;
        for (text, processor, platform, format) in [
            ("x86_64-pc-linux-gnu", Processor::X86_64, Platform::Glibc, Elf),
            ("armv7-unknown-linux-android24", Processor::Arm, Platform::OtherLinux, Elf),
            ("arm64-apple-macosx14.0.0", Processor::AArch64, Platform::Apple, MachO),
            ("x86_64-pc-windows-cygnus", Processor::X86_64, Platform::Cygwin, Coff),
            ("i686-w64-windows-gnu", Processor::X86, Platform::Mingw, Coff),
            ("x86_64-pc-windows-msvc-elf", Processor::X86_64, Platform::Msvc, Elf),
            ("x86_64-unknown-uefi", Processor::X86_64, Platform::Uefi, Coff),
            ("riscv32-unknown-unknown-elf", Processor::RiscV32, Platform::Bare, Elf),
            ("nvptx64-nvidia-cuda", Processor::Unknown, Platform::Unknown, Elf),
        ] {
            assert_eq!(Triple::named(text), Triple { processor, platform, format }, "{text}");
        }
    }
}
