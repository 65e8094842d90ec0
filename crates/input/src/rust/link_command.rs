//! Reads what `rustc --print=link-args` writes: variables, the linker and its arguments, as Rust's `Debug` quotes them.

use std::ffi::OsString;
use std::path::Path;
use std::str::Chars;
use std::{fs, io};

use llvet_diagnostic::Failure;

/// The linker's arguments in the file at `path`.
pub fn read_link_command(path: &Path) -> Result<Vec<OsString>, Failure> {
    let strange = || io::Error::other("it is not a link command as rustc prints them");
    let words = fs::read_to_string(path).and_then(|text| arguments(&text).ok_or_else(strange));
    Ok(words.map_err(Failure::cannot("read", path))?.into_iter().map(os_string).collect())
}

fn arguments(command: &str) -> Option<Vec<Vec<u8>>> {
    let (mut rest, mut words) = (command.chars(), Vec::new());
    let mut previous = ' ';
    while let Some(next) = rest.next() {
        if next == '"' {
            let word = unquote(&mut rest)?;
            // The value of a variable follows its name and `=`.
            if previous != '=' {
                words.push(word);
            }
        }
        previous = next;
    }
    words.split_first().map(|(_linker, arguments)| arguments.to_vec())
}

/// Takes a string up to and including its closing quote.
fn unquote(rest: &mut Chars<'_>) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let character = match rest.next()? {
            '"' => return Some(bytes),
            '\\' => match rest.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => {
                    bytes.push(u8::from_str_radix(&rest.take(2).collect::<String>(), 16).ok()?);
                    continue;
                }
                'u' => {
                    let digits: String = rest.skip(1).take_while(|&it| it != '}').collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                other => other,
            },
            other => other,
        };
        bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
    }
}

fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_argument_comes_back_as_it_was() {
        let given = [&b"-m64"[..], b"", b"a \"b\" \\ 'c' =", b"\xff\x01\t\r\n", "é\u{200b}\u{301}".as_bytes()];
        let mut command = std::process::Command::new("cc");
        command.env("PATH", "/a \"b\":/c").env_remove("GONE").args(given.map(|word| os_string(word.to_vec())));
        assert_eq!(arguments(&format!("{command:?}\n")).unwrap(), given);
        assert_eq!(arguments("\"cc\" \"cut"), None);
        assert_eq!(arguments(""), None);
    }
}
