//! From a file's bytes to text: byte-order marks, UTF-16, old Mac line endings, and bytes that are not UTF-8.

use std::fmt::Write;

use super::{Refusable, on_line};
use crate::findings::{Finding, Rule};

/// Files that are certainly not IR text, by their first bytes, with what to do instead.
const BINARY_FORMATS: &[(&[u8], &str, &str)] = &[
    (b"\x7fELF", "an ELF object or executable", EMIT_IR),
    (b"\xcf\xfa\xed\xfe", "a Mach-O object or executable", EMIT_IR),
    (b"MZ\x90", "a Windows executable", EMIT_IR),
    (b"\0asm", "a WebAssembly module", EMIT_IR),
    (b"!<arch>\n", "an archive", "extract its members with `llvm-ar x`"),
    (b"\x1f\x8b", "compressed with gzip", DECOMPRESS),
    (b"\xfd7zXZ", "compressed with xz", DECOMPRESS),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", DECOMPRESS),
    (b"BZh9", "compressed with bzip2", DECOMPRESS),
    (b"PK\x03\x04", "a zip archive or an office document", PLAIN_TEXT),
    (b"%PDF-", "a PDF document", PLAIN_TEXT),
    (b"{\\rtf", "a rich-text document", PLAIN_TEXT),
    (b"BC\xc0\xde", "LLVM bitcode", DISASSEMBLE),
    (b"\xde\xc0\x17\x0b", "LLVM bitcode", DISASSEMBLE),
];
const EMIT_IR: &str = "compile with `-S -emit-llvm` to get IR";
const DECOMPRESS: &str = "decompress it first; the file name `-` reads from a pipe";
const PLAIN_TEXT: &str = "save the IR as plain text";
const DISASSEMBLE: &str = "turn it into text with `llvm-dis`";

/// Whether `bytes` are LLVM bitcode, bare or in Apple's wrapper.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    BINARY_FORMATS.iter().any(|&(magic, _, help)| help == DISASSEMBLE && bytes.starts_with(magic))
}

/// The text of a file. Plain UTF-8 is validated and keeps its buffer.
pub(super) fn decode(mut bytes: Vec<u8>, repairs: &mut Vec<Finding>) -> Refusable<String> {
    if let Some((_, what, help)) = BINARY_FORMATS.iter().find(|(magic, ..)| bytes.starts_with(magic)) {
        return Err(on_line(Rule::NotIr, 0, format!("the file is {what}, not LLVM IR text")).with_help(*help).into());
    }
    let mut text = if let Some(encoding) = WideEncoding::of(&bytes) {
        repairs.push(on_line(Rule::Repaired, 0, format!("read the file as UTF-{}", 8 * encoding.width)));
        encoding.decode(&bytes)?
    } else {
        if bytes.starts_with(b"\xef\xbb\xbf") {
            bytes.drain(..3);
            repairs.push(on_line(Rule::Repaired, 0, "ignored the byte-order mark"));
        }
        String::from_utf8(bytes).unwrap_or_else(|error| escape_stray_bytes(error.as_bytes()))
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

/// UTF-16 or UTF-32, as PowerShell's `>` and Notepad's "Unicode" write.
struct WideEncoding {
    width: usize,
    big_endian: bool,
}

impl WideEncoding {
    /// Goes by the byte-order mark, or by the zero bytes around the first two ASCII characters.
    fn of(bytes: &[u8]) -> Option<Self> {
        let (width, big_endian) = match bytes {
            [0xFF, 0xFE, 0, 0, ..] | [1..=127, 0, 0, 0, 1..=127, 0, 0, 0, ..] => (4, false),
            [0, 0, 0xFE, 0xFF, ..] | [0, 0, 0, 1..=127, 0, 0, 0, 1..=127, ..] => (4, true),
            [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => (2, false),
            [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => (2, true),
            _ => return None,
        };
        Some(Self { width, big_endian })
    }

    fn decode(&self, bytes: &[u8]) -> Refusable<String> {
        let append = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
        let units = bytes
            .chunks_exact(self.width)
            .map(|unit| if self.big_endian { unit.iter().fold(0, append) } else { unit.iter().rev().fold(0, append) });
        let text: Option<String> = match self.width {
            2 => char::decode_utf16(units.map(|unit| unit as u16)).map(Result::ok).collect(),
            _ => units.map(char::from_u32).collect(),
        };
        let Some(mut text) = text.filter(|_| bytes.len().is_multiple_of(self.width)) else {
            let message = format!("the file starts as UTF-{}, but is damaged or cut short", 8 * self.width);
            return Err(on_line(Rule::NotIr, 0, message).with_help("save it again as UTF-8").into());
        };
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        Ok(text)
    }
}
