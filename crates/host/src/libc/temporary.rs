//! Temporary files and folders, under names that no file has.

use crate::call::{Call, Errno, Failure, LibraryResult, Table, on_linux64, sig};
use crate::linux::entropy::Entropy;
use crate::linux::fs::descriptor::OpenFlags;
use crate::linux::fs::opening::open_path;
use crate::linux::fs::paths::{Name, make_directory, path_exists};

pub(crate) const FUNCTIONS: Table = &[
    on_linux64("mkstemp mkstemp64", sig!(fn(Ptr) -> Int), |c| mkstemp(c, 0, 0)),
    on_linux64("mkostemp mkostemp64", sig!(fn(Ptr, Int) -> Int), |c| {
        let flags = c.int(1)?;
        mkstemp(c, 0, flags)
    }),
    on_linux64("mkstemps mkstemps64", sig!(fn(Ptr, Int) -> Int), |c| {
        let suffix = c.int(1)? as usize;
        mkstemp(c, suffix, 0)
    }),
    on_linux64("mkostemps mkostemps64", sig!(fn(Ptr, Int, Int) -> Int), |c| {
        let (suffix, flags) = (c.int(1)? as usize, c.int(2)?);
        mkstemp(c, suffix, flags)
    }),
    on_linux64("mktemp", sig!(fn(Ptr) -> Ptr), |c| {
        let template = c.pointer(0)?;
        match fill_template(c, 0) {
            Err(Failure::Errno(errno)) => c.set_errno(errno).and_then(|()| c.write_text(template, b""))?,
            filled => drop(filled?),
        }
        c.give(template)
    }),
    on_linux64("mkdtemp", sig!(fn(Ptr) -> Ptr), |c| {
        let (name, template) = (fill_template(c, 0)?, c.pointer(0)?);
        make_directory(c, &name, 0o700)?;
        c.give(template)
    }),
    on_linux64("tmpnam", sig!(fn(Ptr) -> Ptr), |c| {
        let (name, mut buffer) = (unused_name(c, b"/tmp/file", b""), c.pointer(0)?);
        if buffer.is_null() {
            buffer = c.variable("the result of `tmpnam`", 20, |_, _| Ok(()))?;
        }
        c.write_text(buffer, &name.text)?;
        c.give(buffer)
    }),
];

/// `prefix`, six letters and `suffix`, such that no file has the name.
fn unused_name(c: &mut Call<'_>, prefix: &[u8], suffix: &[u8]) -> Name {
    loop {
        let letters = c.state.get_mut::<Entropy>().bytes(6).into_iter().map(|byte| b'a' + byte % 26);
        let text: Vec<u8> = prefix.iter().copied().chain(letters).chain(suffix.iter().copied()).collect();
        if !path_exists(c, &text) {
            return Name::relative(text);
        }
    }
}

fn fill_template(c: &mut Call<'_>, suffix: usize) -> Result<Name, Failure> {
    let (template, text) = (c.pointer(0)?, c.string(0)?);
    let (stem, suffix) = text.split_at(text.len().checked_sub(suffix).ok_or(Errno::INVAL)?);
    let name = unused_name(c, stem.strip_suffix(b"XXXXXX").ok_or(Errno::INVAL)?, suffix);
    c.guest.write(template, &name.text)?;
    Ok(name)
}

/// Makes and opens a file whose name ends in `suffix` bytes of the template.
fn mkstemp(c: &mut Call<'_>, suffix: usize, flags: i32) -> LibraryResult {
    let flags = OpenFlags(flags & !3 | OpenFlags::READ_WRITE | OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
    let name = fill_template(c, suffix)?;
    let number = open_path(c, &name, flags, 0o600)?;
    c.give(number)
}
