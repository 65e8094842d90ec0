//! From a file's bytes to text. A byte-order mark may say that it is UTF-16; any other file is bytes, as it is to LLVM.

use std::fmt::Write;

use encoding_rs::{Encoding, UTF_8};
use llvet_ir::findings::{Finding, Rule};

use super::{Refusable, on_line};

/// Files that are certainly not IR text, by their first bytes, with what to do instead.
const BINARY_FORMATS: &[(&[u8], &str, &str)] = &[
    (b"\x7fELF", "an ELF object or executable", EMIT_IR),
    (b"\xcf\xfa\xed\xfe", "a Mach-O object or executable", EMIT_IR),
    (b"MZ\x90", "a Windows executable", EMIT_IR),
    (b"\0asm", "a WebAssembly module", EMIT_IR),
    (b"\x1f\x8b", "compressed with gzip", DECOMPRESS),
    (b"\xfd7zXZ", "compressed with xz", DECOMPRESS),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", DECOMPRESS),
    (b"BZh9", "compressed with bzip2", DECOMPRESS),
    (b"PK\x03\x04", "a zip archive or an office document", PLAIN_TEXT),
    (b"%PDF-", "a PDF document", PLAIN_TEXT),
    (b"{\\rtf", "a rich-text document", PLAIN_TEXT),
    (b"\xca\xfe\xba\xbe", "a universal binary of Apple's", "take one architecture out of it with `lipo -thin`"),
    (b"<bigaf>\n", "an archive of AIX's", "extract its members with `llvm-ar x`"),
    (b"!<arch>\r\n", "an archive whose line endings were changed", AS_BYTES),
    (b"\xff\xfeB\0C\0", RECODED_BITCODE, AS_BYTES),
    (b"\xef\xbb\xbfBC", RECODED_BITCODE, AS_BYTES),
    (b"BC\xc3\x80", RECODED_BITCODE, AS_BYTES),
    (b"BC\xef\xbf\xbd", RECODED_BITCODE, AS_BYTES),
    // The first of these marks starts as that of UTF-16 does.
    (b"\xff\xfe\0\0", "encoded as UTF-32", SAVE_AS_UTF8),
    (b"\0\0\xfe\xff", "encoded as UTF-32", SAVE_AS_UTF8),
];
const EMIT_IR: &str = "compile with `-S -emit-llvm` to get IR";
const RECODED_BITCODE: &str = "bitcode that was saved as if it were text";
const AS_BYTES: &str = "write or copy it again as bytes: use the compiler's `-o`, and not PowerShell's `>`";
const DECOMPRESS: &str = "decompress it first; the file name `-` reads from a pipe";
const PLAIN_TEXT: &str = "save the IR as plain text";
pub(super) const SAVE_AS_UTF8: &str = "save it again as UTF-8";

/// The text of a file. Plain UTF-8 is validated and keeps its buffer.
pub(super) fn decode(mut bytes: Vec<u8>, repairs: &mut Vec<Finding>) -> Refusable<String> {
    if let Some((_, what, help)) = BINARY_FORMATS.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        return Err(on_line(Rule::NotIr, 0, format!("the file is {what}, not LLVM IR text")).with_help(*help).into());
    }
    let mut text = match Encoding::for_bom(&bytes) {
        Some((encoding, mark)) if encoding != UTF_8 => {
            repairs.push(on_line(Rule::Repaired, 0, "read the file as UTF-16"));
            let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
            let damaged = on_line(Rule::NotIr, 0, "the file starts as UTF-16, but is damaged or cut short");
            text.ok_or_else(|| damaged.with_help(SAVE_AS_UTF8))?.into_owned()
        }
        marked => {
            if let Some((_, mark)) = marked {
                bytes.drain(..mark);
                repairs.push(on_line(Rule::Repaired, 0, "ignored the byte-order mark"));
            }
            String::from_utf8(bytes).unwrap_or_else(|error| escape_stray_bytes(error.as_bytes()))
        }
    };
    // Elsewhere a lone CR is white space or part of a string. Here it is all that ends a comment.
    if !text.trim_end().contains('\n') && text.trim_end().contains('\r') {
        text = text.replace('\r', "\n");
        repairs.push(on_line(Rule::Repaired, 0, "read carriage returns as line endings"));
    }
    Ok(text)
}

/// LLVM reads bytes, so any may stand in a comment or a string. `\XX` means the same in both, and is UTF-8.
fn escape_stray_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        // A single backslash before a stray byte stood for itself, and must not join the escape.
        let backslashes = chunk.valid().bytes().rev().take_while(|&byte| byte == b'\\').count();
        if backslashes % 2 == 1 && !chunk.invalid().is_empty() {
            text.push('\\');
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\{byte:02X}");
        }
    }
    text
}
