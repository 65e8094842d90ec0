//! What a command line of clang's asks for.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use llvet_input::Language;

use super::flags::{Flag, takes_a_value};
use super::response_file;

/// What a command makes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Goal {
    /// An object of each source, or a precompiled header.
    Compile,
    Link(Product),
    /// Text, such as preprocessed source or the compiler's version.
    Other,
}

/// What a link makes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Executable,
    SharedLibrary,
    /// One object of several.
    Object,
}

/// What a file is to clang.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Source(Language),
    Header(Language),
    /// Assembly, or another language that clang compiles and llvet does not.
    ForeignSource,
    ForLinker,
}

/// A file that a command names.
pub(super) struct Operand {
    pub path: PathBuf,
    pub kind: Kind,
    /// What the last `-x` before it said.
    stated_language: Option<OsString>,
}

impl Operand {
    pub fn is_stdin(&self) -> bool {
        ["-", "/dev/stdin"].map(Path::new).contains(&self.path.as_path())
    }

    /// The words that name it, whatever is before and after them.
    pub fn words(&self) -> Vec<OsString> {
        match &self.stated_language {
            Some(language) => vec!["-x".into(), language.clone(), self.path.clone().into()],
            None => vec![self.path.clone().into()],
        }
    }
}

pub(super) enum Argument {
    Flag(Flag),
    Operand(Operand),
}

pub(super) struct CommandLine {
    /// All but `-o` and `-x`, in order.
    pub arguments: Vec<Argument>,
    pub output: Option<PathBuf>,
    /// The whole line, for native code.
    words: Vec<OsString>,
    /// Whether the last flag lacks its value.
    is_cut_short: bool,
}

impl CommandLine {
    /// `driver` is the language of the command itself. Whatever is wrong with the line is left for clang to say.
    pub fn parse(words: Vec<OsString>, driver: Language) -> Self {
        let mut line = Self { arguments: Vec::new(), output: None, words: Vec::new(), is_cut_short: false };
        let (mut words, mut stated_language, mut flags_have_ended) = (words.into_iter(), None, false);
        while let Some(name) = words.next() {
            let text = name.to_string_lossy().into_owned();
            if text == "--" && !flags_have_ended {
                flags_have_ended = true;
            } else if flags_have_ended || text == "-" || !text.starts_with('-') {
                let path =
                    if text.len() > 1 && text.starts_with('-') { Path::new(".").join(name) } else { name.into() };
                let kind = kind_of(&path, stated_language.as_deref(), driver);
                line.words.push(path.clone().into());
                line.arguments.push(Argument::Operand(Operand {
                    path,
                    kind,
                    stated_language: stated_language.clone(),
                }));
            } else {
                let needs_value = takes_a_value(&text) || matches!(&*text, "-o" | "--output" | "-x" | "--language");
                let flag = Flag { name, value: needs_value.then(|| words.next()).flatten() };
                line.is_cut_short |= needs_value && flag.value.is_none();
                line.words.extend(flag.for_native_code());
                if let Some(output) = value_of(&flag, "-o", "--output") {
                    line.output = Some(output.into());
                } else if let Some(language) = value_of(&flag, "-x", "--language") {
                    stated_language = Some(language).filter(|language| language != "none");
                } else {
                    line.arguments.push(Argument::Flag(flag));
                }
            }
        }
        line
    }

    /// The line as it was given, less the flags that no native code may be built with.
    pub fn words(&self) -> Vec<OsString> {
        self.words.clone()
    }

    pub fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.arguments.iter().filter_map(|argument| if let Argument::Flag(flag) = argument { Some(flag) } else { None })
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.arguments.iter().filter_map(|it| if let Argument::Operand(operand) = it { Some(operand) } else { None })
    }

    /// Whether it has a flag of this [list](Flag::is).
    pub fn has(&self, list: &str) -> bool {
        self.flags().any(|flag| flag.is(list))
    }

    pub fn linker_words(&self) -> Vec<String> {
        let words = self.flags().flat_map(Flag::linker_words).map(OsString::from).collect();
        // The linker says what is wrong with a response file of its own.
        let expanded = response_file::expand(words).unwrap_or_default();
        expanded.iter().map(|word| word.to_string_lossy().into_owned()).collect()
    }

    /// The source that the output is, if it is one.
    pub fn overwritten_source(&self) -> Option<&Path> {
        let output = self.output.as_ref()?.canonicalize().ok().filter(|output| output.is_file())?;
        let mut sources = self.operands().filter(|operand| matches!(operand.kind, Kind::Source(_) | Kind::Header(_)));
        Some(&sources.find(|source| source.path.canonicalize().is_ok_and(|path| path == output))?.path)
    }

    pub fn goal(&self) -> Goal {
        let has_operands = self.operands().next().is_some();
        let linker_has = |list: &[&str]| self.linker_words().iter().any(|word| list.contains(&word.as_str()));
        let has_only_headers = has_operands && self.operands().all(|it| matches!(it.kind, Kind::Header(_)));
        let has_linker_input = has_operands || self.has("-l*") || self.output.is_some() && self.has("-Wl,* -Xlinker");
        if self.is_cut_short || self.flags().any(Flag::makes_something_else) {
            Goal::Other
        } else if self.has("-c --compile") || has_only_headers {
            Goal::Compile
        } else if !has_linker_input {
            Goal::Other
        } else if self.has("-r") || linker_has(&["-r", "--relocatable"]) {
            Goal::Link(Product::Object)
        } else if self.has("-shared --shared") || linker_has(&["-shared", "--shared"]) {
            Goal::Link(Product::SharedLibrary)
        } else {
            Goal::Link(Product::Executable)
        }
    }
}

/// The value of a flag that is written `-s VALUE`, `-sVALUE`, `--long VALUE` or `--long=VALUE`.
fn value_of(flag: &Flag, short: &str, long: &str) -> Option<OsString> {
    if flag.name == short || flag.name == long {
        return flag.value.clone();
    }
    let name = flag.name.as_bytes();
    let joined = name.strip_prefix(short.as_bytes()).or_else(|| name.strip_prefix(format!("{long}=").as_bytes()));
    joined.filter(|_| !flag.is("-objcmt-* -object-file-name*")).map(|value| OsStr::from_bytes(value).to_owned())
}

fn kind_of(path: &Path, stated_language: Option<&OsStr>, driver: Language) -> Kind {
    if let Some(language) = stated_language {
        return match &*language.to_string_lossy() {
            "c" | "cpp-output" => Kind::Source(Language::C),
            "c++" | "c++-cpp-output" => Kind::Source(Language::Cpp),
            "c-header" => Kind::Header(Language::C),
            "c++-header" => Kind::Header(Language::Cpp),
            _ => Kind::ForeignSource,
        };
    }
    match path.extension().and_then(OsStr::to_str).unwrap_or_default() {
        // clang++ takes C files for C++.
        "c" | "i" => Kind::Source(driver),
        "C" | "CC" | "CPP" | "CXX" | "C++" | "c++" | "cc" | "cp" | "cpp" | "cxx" | "ii" => Kind::Source(Language::Cpp),
        "h" => Kind::Header(driver),
        "H" | "hh" | "hpp" | "hxx" => Kind::Header(Language::Cpp),
        "s" | "S" | "asm" | "m" | "mm" | "ll" | "bc" | "cu" | "cl" | "cppm" => Kind::ForeignSource,
        _ => Kind::ForLinker,
    }
}
