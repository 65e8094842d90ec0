//! `@FILE`, which stands for the words in a file, quoted as GNU's tools have it.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use llvet_diagnostic::Failure;

/// More files than this can only be a file that names itself.
const MOST_FILES: usize = 2000;

/// `arguments`, with the words of each file in its place. One that names no file is left for clang to judge.
pub(super) fn expand(arguments: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let (mut pending, mut words, mut files) = (Vec::from_iter(arguments.into_iter().rev()), Vec::new(), 0);
    while let Some(word) = pending.pop() {
        let path = word.as_bytes().strip_prefix(b"@").map(|path| Path::new(std::ffi::OsStr::from_bytes(path)));
        let Some(path) = path.filter(|path| path.exists()) else {
            words.push(word);
            continue;
        };
        files += 1;
        let text = fs::read(path).map_err(Failure::cannot("read", path))?;
        let problem = match &text[..] {
            _ if files > MOST_FILES => "includes itself",
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "is in UTF-16; save it as UTF-8",
            _ => {
                pending.extend(split(text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text)).into_iter().rev());
                continue;
            }
        };
        return Err(Failure::usage(format!("the response file {} {problem}", path.display())));
    }
    Ok(words)
}

/// Unlike in a shell, `#` starts no comment, and a backslash escapes within single quotes too.
fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().push(bytes.next().unwrap_or(byte)),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(OsString::from_vec).collect()
}

/// The text of a file that stands for `words`.
pub(super) fn quote(words: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for word in words {
        text.push(b'"');
        for &byte in word.as_bytes() {
            text.extend(matches!(byte, b'"' | b'\\').then_some(b'\\'));
            text.push(byte);
        }
        text.extend(b"\"\n");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_gnu_tools_split_them() {
        assert_eq!(split(b"-DA=\"x y\" #b 'c\\'d'\r\ne\\ f"), ["-DA=x y", "#b", "c'd", "e f"]);
    }

    #[test]
    fn any_word_survives_quoting() {
        let words = [&b"a b"[..], b"", b"\"\\'$x\n", b"\xff"].map(|word| OsString::from_vec(word.to_vec()));
        assert_eq!(split(&quote(&words)), words);
    }
}
