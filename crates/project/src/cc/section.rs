//! Adds a section to an ELF object.

use std::fs;
use std::path::Path;

use llvet_diagnostic::{Diagnostic, Failure, Place, Reporter};
use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, Object, U32, U64, pod};

/// Bitcode is made of words of this size. The linker pads with zeros, which a reader of bitcode passes over.
const ALIGNMENT: usize = 4;

/// How long a section lasts.
#[derive(Clone, Copy)]
pub(super) enum Keep {
    /// It is loaded and retained, so neither `strip` nor the linker's `--gc-sections` drops it.
    Always,
    /// Only `ld -r` passes it on.
    UntilLinked,
}

pub(super) fn is_in(object: &Path, name: &str) -> bool {
    let bytes = fs::read(object).unwrap_or_default();
    object::File::parse(&*bytes).is_ok_and(|file| file.section_by_name(name).is_some())
}

pub(super) fn add(
    object: &Path,
    name: &str,
    contents: &[u8],
    keep: Keep,
    reporter: &mut Reporter,
) -> Result<(), Failure> {
    let old = fs::read(object).map_err(Failure::cannot("read", object))?;
    let Some(new) = with_section(&old, name, contents, keep) else {
        let error = Diagnostic::error(
            "compile",
            "`llvet cc` builds only for x86-64 Linux, and this object is for another target",
        );
        return Err(reporter.refuse(&error.at(Place::whole_file(object.display()))));
    };
    fs::write(object, new).map_err(Failure::cannot("write", object))
}

/// Nothing in the object moves. The contents, a longer table of names and a longer table of sections go after it.
fn with_section(object: &[u8], name: &str, contents: &[u8], keep: Keep) -> Option<Vec<u8>> {
    let mut header = *FileHeader64::<LE>::parse(object).ok().filter(|it| it.e_machine(LE) == elf::EM_X86_64)?;
    let mut sections = header.section_headers(LE, object).ok()?.to_vec();
    let names = sections.get_mut(header.shstrndx(LE, object).ok()? as usize)?;
    let old_names = names.data(LE, object).ok()?;

    let mut file = object.to_vec();
    let mut append = |bytes: &[u8]| {
        let offset = file.len().next_multiple_of(align_of::<u64>());
        file.resize(offset, 0);
        file.extend(bytes);
        (U64::new(LE, offset as u64), U64::new(LE, bytes.len() as u64))
    };
    (names.sh_offset, names.sh_size) = append(&[old_names, name.as_bytes(), &[0]].concat());
    let (sh_offset, sh_size) = append(contents);
    let flags = match keep {
        Keep::Always => elf::SHF_ALLOC | elf::SHF_GNU_RETAIN,
        Keep::UntilLinked => elf::SHF_EXCLUDE,
    };
    sections.push(SectionHeader64 {
        sh_name: U32::new(LE, old_names.len().try_into().ok()?),
        sh_type: U32::new(LE, elf::SHT_PROGBITS),
        sh_flags: U64::new(LE, flags),
        sh_addr: U64::new(LE, 0),
        sh_offset,
        sh_size,
        sh_link: U32::new(LE, 0),
        sh_info: U32::new(LE, 0),
        sh_addralign: U64::new(LE, ALIGNMENT as u64),
        sh_entsize: U64::new(LE, 0),
    });
    // A count that is too large for the header lies in the first section's size.
    let count = u16::try_from(sections.len()).ok().filter(|&count| count < elf::SHN_LORESERVE);
    sections[0].sh_size = U64::new(LE, if count.is_some() { 0 } else { sections.len() as u64 });
    header.e_shnum.set(LE, count.unwrap_or(0));
    (header.e_shoff, _) = append(pod::bytes_of_slice(&sections));
    // Only under this ABI does GNU ld know the flag that retains a section.
    header.e_ident.os_abi = elf::ELFOSABI_GNU;
    file[..size_of_val(&header)].copy_from_slice(pod::bytes_of(&header));
    Some(file)
}
