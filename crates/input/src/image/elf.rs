//! What the ELF tables of an image say.

use std::collections::BTreeSet;
use std::fs;
use std::hash::Hasher;
use std::path::{Path, PathBuf};

use object::elf::{DF_SYMBOLIC, DT_FLAGS, DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_SONAME, DT_SYMBOLIC, DynamicTag};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable, RelocationTarget};
use twox_hash::XxHash3_64;

/// The section that holds the bitcode of each object, one after another.
pub const IR_SECTION: &str = ".llvet.ir";
/// The section that marks an executable which starts llvet.
pub const START_SECTION: &str = ".llvet.start";
/// The section that lists the names which were given to the linker's `--wrap`, each with a NUL after it.
pub const WRAP_SECTION: &str = ".llvet.wrap";
/// The section that lists, in the same way, the names whose meaning depends on objects without IR.
pub const NATIVE_SECTION: &str = ".llvet.native";

/// The section that lists, in the same way, what the files import that have constructors but no IR. Each entry is a name,
/// a space and the file's name.
pub const CONSTRUCTOR_SECTION: &str = ".llvet.constructors";

/// The files of glibc, libstdc++ and the compilers, by their names up to the first dot.
const RUNTIME: &str = "ld-linux-x86-64 linux-vdso libc libc_nonshared libm libm-2 libmvec libpthread libdl librt libutil \
    libstdc++ libstdc++fs libsupc++ libgcc libgcc_s libgcc_eh libatomic libclang_rt \
    crt1 Scrt1 rcrt1 gcrt1 crti crtn crtbegin crtbeginS crtbeginT crtend crtendS crtfastmath";

/// Whether llvet's own model of the system stands for this library or object. A project may have a `libutil` of its own.
pub fn is_runtime(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.split('.').next().unwrap_or_default();
    let is_the_system_s = || ["/lib", "/lib64", "/usr/lib", "/usr/lib64"].iter().any(|folder| path.starts_with(folder));
    let mentions_ir =
        || fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, IR_SECTION.as_bytes()).is_some());
    RUNTIME.split_ascii_whitespace().any(|known| known == stem) && (is_the_system_s() || !mentions_ir())
}

/// An executable or a shared library.
pub struct Image {
    /// Where it was read from.
    pub path: PathBuf,
    bytes: Vec<u8>,
    /// Whether it is given beside an executable that does not need it, for `dlopen` to find.
    pub(super) is_plugin: bool,
}

/// Names of symbols.
pub type Names<'a> = BTreeSet<&'a [u8]>;

impl Image {
    /// Gives the bytes back if they are no image.
    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self, Vec<u8>> {
        let kind = ElfFile64::<Endianness>::parse(&*bytes).map(|file| file.kind());
        match kind {
            Ok(ObjectKind::Executable | ObjectKind::Dynamic) => {
                Ok(Self { path: path.to_owned(), bytes, is_plugin: false })
            }
            _ => Err(bytes),
        }
    }

    /// The whole file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    fn elf(&self) -> ElfFile64<'_, Endianness> {
        ElfFile64::parse(&*self.bytes).expect("it was parsed when it was read")
    }

    fn section(&self, name: &str) -> Option<&[u8]> {
        self.elf().section_by_name(name)?.data().ok()
    }

    /// The bitcode of its objects.
    pub(super) fn ir(&self) -> Option<&[u8]> {
        self.section(IR_SECTION)
    }

    /// Whether any of its objects came from `llvet cc`.
    pub fn has_ir(&self) -> bool {
        self.ir().is_some()
    }

    /// Whether it is an executable that starts llvet.
    pub fn is_executable(&self) -> bool {
        self.section(START_SECTION).is_some()
    }

    /// Whether llvet had a part in making it.
    pub fn is_checked(&self) -> bool {
        self.has_ir() || self.is_executable()
    }

    pub(super) fn has_section(&self, name: &str) -> bool {
        self.section(name).is_some()
    }

    pub(super) fn names_in(&self, section: &str) -> impl Iterator<Item = &[u8]> {
        self.section(section).unwrap_or_default().split(|&byte| byte == 0).filter(|name| !name.is_empty())
    }

    /// Whether it has constructors or destructors, besides the one of each that the compiler's start files bring.
    pub fn has_constructors(&self) -> bool {
        [".init_array", ".fini_array"]
            .iter()
            .any(|name| self.section(name).is_some_and(|it| it.len() > size_of::<u64>()))
    }

    /// Whether it was linked with `-Bsymbolic`.
    pub(super) fn is_symbolic(&self) -> bool {
        let Ok(table) = self.elf().elf_dynamic_table() else { return false };
        table.iter().any(|entry| entry.tag == DT_SYMBOLIC || entry.tag == DT_FLAGS && entry.val & DF_SYMBOLIC.0 != 0)
    }

    fn dynamic_strings(&self, tag: DynamicTag) -> Vec<String> {
        let Ok(table) = self.elf().elf_dynamic_table() else { return Vec::new() };
        let strings = table.iter().filter(|entry| entry.tag == tag).filter_map(|entry| table.string(entry).ok());
        strings.map(|text| String::from_utf8_lossy(text).into_owned()).collect()
    }

    /// The libraries that it asks the loader for.
    pub(super) fn needed(&self) -> Vec<String> {
        self.dynamic_strings(DT_NEEDED)
    }

    /// Whether it asks the loader for `library`.
    pub fn needs(&self, library: &Image) -> bool {
        self.needed().iter().any(|name| library.answers_to(name))
    }

    /// Whether it is the library that an entry of [`needed`](Self::needed) means.
    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.dynamic_strings(DT_SONAME).iter().any(|soname| soname == name)
            || self.path.file_name() == Path::new(name).file_name()
    }

    /// The folders that are searched before `LD_LIBRARY_PATH`, and those that are searched after it.
    pub(super) fn search_paths(&self) -> [Vec<PathBuf>; 2] {
        let real = self.path.canonicalize().unwrap_or_default();
        let origin = real.parent().unwrap_or(&real).to_string_lossy();
        let expand = |folder: &str| folder.replace("${ORIGIN}", &origin).replace("$ORIGIN", &origin).into();
        [DT_RPATH, DT_RUNPATH]
            .map(|tag| self.dynamic_strings(tag).iter().flat_map(|it| it.split(':')).map(expand).collect())
    }

    /// The names that other images can bind to.
    pub fn exports(&self) -> Names<'_> {
        let elf = self.elf();
        let symbols = elf.dynamic_symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined());
        symbols.filter_map(|symbol| symbol.name_bytes().ok()).collect()
    }

    /// The names that its native code defines or imports.
    pub fn native_names(&self) -> Names<'_> {
        let elf = self.elf();
        let symbols = elf.symbols().chain(elf.dynamic_symbols()).filter(ObjectSymbol::is_global);
        symbols.filter_map(|symbol| symbol.name_bytes().ok()).collect()
    }

    /// The names that the loader looks up for it, even if it defines them itself.
    pub(super) fn relocated_names(&self) -> Names<'_> {
        let elf = self.elf();
        let table = elf.dynamic_symbol_table();
        let name = |(_, relocation): (u64, object::Relocation)| match relocation.target() {
            RelocationTarget::Symbol(index) => table?.symbol_by_index(index).ok()?.name_bytes().ok(),
            _ => None,
        };
        elf.dynamic_relocations().into_iter().flatten().filter_map(name).collect()
    }

    /// The names that its native code defines strongly, unless it was stripped.
    pub(super) fn strong_definitions(&self) -> Names<'_> {
        let elf = self.elf();
        let symbols = elf.symbols().filter(|symbol| symbol.is_global() && !symbol.is_weak() && !symbol.is_undefined());
        symbols.filter_map(|symbol| symbol.name_bytes().ok()).collect()
    }

    /// Changes with all that a program takes from it, but not when it is stripped or given another search path.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut hasher = XxHash3_64::new();
        let needed = self.needed();
        let names = [self.exports(), self.relocated_names(), needed.iter().map(String::as_bytes).collect()];
        let sections = [IR_SECTION, WRAP_SECTION, NATIVE_SECTION].map(|name| self.section(name).unwrap_or_default());
        let sections = sections.into_iter().chain(self.section(CONSTRUCTOR_SECTION)).collect();
        for list in names.map(Vec::from_iter).into_iter().chain([sections]) {
            hasher.write_usize(list.len());
            for part in list {
                hasher.write_usize(part.len());
                hasher.write(part);
            }
        }
        hasher.finish()
    }
}
