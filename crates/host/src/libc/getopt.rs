//! `getopt` and `getopt_long`, which move operands to the end as GNU's do.

use std::ops::Range;

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::environment::environment_text;
use super::stdio::{StreamId, write_stream};
use crate::call::{Call, Failure, LibraryResult, Table, Variables, on_linux, sig};

/// What lasts from one call to the next, besides the variables.
#[derive(Clone, Default)]
struct Scan {
    /// The offset of the next letter in a cluster such as `-abc`; zero between arguments.
    letter: usize,
    /// The operands that were passed over, and that later options must move in front of.
    skipped: Range<usize>,
}

pub(crate) const FUNCTIONS: Table = &[
    on_linux("getopt", sig!(fn(Int, Ptr, Ptr) -> Int), |c| getopt(c, Dialect::Gnu)),
    on_linux("__posix_getopt", sig!(fn(Int, Ptr, Ptr) -> Int), |c| getopt(c, Dialect::Posix)),
    on_linux("getopt_long", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr) -> Int), |c| getopt(c, Dialect::Long)),
    on_linux("getopt_long_only", sig!(fn(Int, Ptr, Ptr, Ptr, Ptr) -> Int), |c| getopt(c, Dialect::LongOnly)),
];

pub(crate) const VARIABLES: Variables =
    &[("optind", optind), ("opterr", opterr), ("optopt", optopt), ("optarg", optarg)];

fn optind(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("optind", 4, |c, variable| c.store_int(variable, 1))
}

fn opterr(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("opterr", 4, |c, variable| c.store_int(variable, 1))
}

fn optopt(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("optopt", 4, |c, variable| c.store_int(variable, b'?'.into()))
}

fn optarg(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.variable("optarg", c.word_size(), |_, _| Ok(()))
}

/// The rules that a function follows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    /// The options end at the first operand.
    Posix,
    Gnu,
    /// A long option follows two dashes.
    Long,
    /// A long option may also follow one dash.
    LongOnly,
}

/// What to do at an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Permute,
    Stop,
    Report,
}

/// A `struct option`.
struct LongOption {
    name: Vec<u8>,
    /// 0 for no argument, 1 for a required one, 2 for an optional one.
    argument: i32,
    flag: Pointer,
    value: i32,
}

/// One call.
struct Parser<'a, 'c> {
    c: &'a mut Call<'c>,
    dialect: Dialect,
    array: Pointer,
    count: usize,
    /// The option string, without the characters that set the order.
    letters: Vec<u8>,
    index: usize,
    argument: Pointer,
}

fn getopt(c: &mut Call<'_>, dialect: Dialect) -> LibraryResult {
    let (count, array, text) = (c.int(0)?.max(0) as usize, c.pointer(1)?, c.string(2)?);
    let (order, letters) = match text.as_slice() {
        [b'+', rest @ ..] => (Order::Stop, rest),
        [b'-', rest @ ..] => (Order::Report, rest),
        all if dialect == Dialect::Posix || environment_text(c, "POSIXLY_CORRECT")?.is_some() => (Order::Stop, all),
        all => (Order::Permute, all),
    };
    let (index_variable, argument_variable) = (optind(c)?, optarg(c)?);
    let index = c.load_int(index_variable)?.max(0) as usize;
    if index == 0 {
        c.state.set(Scan::default());
    }
    let mut parser =
        Parser { c, dialect, array, count, letters: letters.to_vec(), index: index.max(1), argument: Pointer::NULL };
    let (result, index, argument) = (parser.next(order)?, parser.index, parser.argument);
    c.store_int(index_variable, index as i32)?;
    c.store_pointer(argument_variable, argument)?;
    c.give(result)
}

impl Parser<'_, '_> {
    fn slot(&self, index: usize) -> Pointer {
        self.array.offset(index as u64 * self.c.word_size())
    }

    /// An element of `argv` and its text, if there is one.
    fn word(&mut self, index: usize) -> Result<Option<(Pointer, Vec<u8>)>, Stop> {
        if index >= self.count {
            return Ok(None);
        }
        let word = self.c.load_pointer(self.slot(index))?;
        Ok(Some((word, self.c.text(word)?.to_vec())))
    }

    /// Moves the options that follow the skipped operands in front of them.
    fn gather_operands(&mut self) -> Result<(), Stop> {
        let (end, skipped) = (self.index.min(self.count), self.c.state.get::<Scan>().skipped.clone());
        let skipped = skipped.start.min(end)..skipped.end.min(end);
        if !skipped.is_empty() && skipped.end < end {
            let slots: Vec<_> = (skipped.start..end).map(|index| self.slot(index)).collect();
            let mut words = slots.iter().map(|&slot| self.c.load_pointer(slot)).collect::<Result<Vec<_>, _>>()?;
            words.rotate_left(skipped.len());
            slots.into_iter().zip(words).try_for_each(|(slot, word)| self.c.store_pointer(slot, word))?;
        }
        self.c.state.get_mut::<Scan>().skipped = end - skipped.len()..end;
        Ok(())
    }

    fn next(&mut self, order: Order) -> Result<i32, Failure> {
        let letter = std::mem::take(&mut self.c.state.get_mut::<Scan>().letter);
        if let Some((word, text)) = self.word(self.index)?.filter(|(_, text)| (1..text.len()).contains(&letter)) {
            return self.short_option(word, &text, letter);
        }
        self.gather_operands()?;
        while let Some((word, text)) = self.word(self.index)? {
            match (text.as_slice(), order) {
                (b"--", _) => {
                    self.index += 1;
                    self.gather_operands()?;
                    break;
                }
                ([b'-', _, ..], _) => return self.option(word, &text),
                (_, Order::Stop) => break,
                (_, Order::Report) => {
                    (self.argument, self.index) = (word, self.index + 1);
                    return Ok(1);
                }
                (_, Order::Permute) => {
                    self.index += 1;
                    self.c.state.get_mut::<Scan>().skipped.end = self.index;
                }
            }
        }
        self.index = std::mem::take(&mut self.c.state.get_mut::<Scan>().skipped).start;
        Ok(-1)
    }

    fn option(&mut self, word: Pointer, text: &[u8]) -> Result<i32, Failure> {
        let (dashes, is_letter) = (if text[1] == b'-' { 2 } else { 1 }, self.letters.contains(&text[1]));
        let may_be_long = match self.dialect {
            Dialect::Long => dashes == 2,
            Dialect::LongOnly => text.len() > 2 || !is_letter,
            Dialect::Posix | Dialect::Gnu => false,
        };
        if may_be_long && !self.c.pointer(3)?.is_null() {
            let options = self.long_options()?;
            let name = text[dashes..].split(|&byte| byte == b'=').next().unwrap_or_default();
            if dashes == 2 || !is_letter || options.iter().any(|option| option.name.starts_with(name)) {
                return self.long_option(&options, word, text, dashes..dashes + name.len());
            }
        }
        self.short_option(word, text, 1)
    }

    fn short_option(&mut self, word: Pointer, text: &[u8], at: usize) -> Result<i32, Failure> {
        let (letter, has_rest) = (text[at], at + 1 < text.len());
        let place = self.letters.iter().position(|&known| known == letter && letter != b':');
        let colons =
            place.map_or(0, |place| self.letters[place + 1..].iter().take_while(|&&byte| byte == b':').count());
        if has_rest && colons == 0 {
            self.c.state.get_mut::<Scan>().letter = at + 1;
        } else {
            self.index += 1;
        }
        let shown = char::from(letter);
        if place.is_none() {
            return self.complain(letter.into(), &format!("invalid option -- '{shown}'"));
        } else if has_rest && colons > 0 {
            self.argument = word.offset(at as u64 + 1);
        } else if colons == 1 && !self.take_argument()? {
            return self.complain_of_missing(letter.into(), &format!("option requires an argument -- '{shown}'"));
        }
        Ok(letter.into())
    }

    fn take_argument(&mut self) -> Result<bool, Stop> {
        let Some((word, _)) = self.word(self.index)? else { return Ok(false) };
        (self.argument, self.index) = (word, self.index + 1);
        Ok(true)
    }

    fn long_options(&mut self) -> Result<Vec<LongOption>, Stop> {
        let (c, mut options) = (&mut *self.c, Vec::new());
        let (mut entry, word) = (c.pointer(3)?, c.word_size());
        while let Some(name) = Some(c.load_pointer(entry)?).filter(|name| !name.is_null()) {
            options.push(LongOption {
                name: c.text(name)?.to_vec(),
                argument: c.load_int(entry.offset(word))?,
                flag: c.load_pointer(entry.offset(2 * word))?,
                value: c.load_int(entry.offset(3 * word))?,
            });
            entry = entry.offset(4 * word);
        }
        Ok(options)
    }

    /// `name` is the part of `text` between the dashes and any `=`.
    fn long_option(
        &mut self,
        options: &[LongOption],
        word: Pointer,
        text: &[u8],
        name: Range<usize>,
    ) -> Result<i32, Failure> {
        self.index += 1;
        let (given, dashes) = (String::from_utf8_lossy(text), "-".repeat(name.start));
        let spelling = |option: &LongOption| format!("'{dashes}{}'", String::from_utf8_lossy(&option.name));
        let candidates: Vec<_> = match options.iter().position(|option| option.name == text[name.clone()]) {
            Some(exact) => vec![exact],
            None => (0..options.len()).filter(|&index| options[index].name.starts_with(&text[name.clone()])).collect(),
        };
        let Some(&index) = candidates.first() else {
            return self.complain(0, &format!("unrecognized option '{given}'"));
        };
        let (option, meaning) =
            (&options[index], |option: &LongOption| (option.argument, option.flag.address, option.value));
        if candidates.iter().any(|&other| meaning(&options[other]) != meaning(option)) {
            let all: Vec<_> = candidates.iter().map(|&index| spelling(&options[index])).collect();
            return self.complain(0, &format!("option '{given}' is ambiguous; possibilities: {}", all.join(" ")));
        } else if name.end < text.len() && option.argument == 0 {
            return self.complain(option.value, &format!("option {} doesn't allow an argument", spelling(option)));
        } else if name.end < text.len() {
            self.argument = word.offset(name.end as u64 + 1);
        } else if option.argument == 1 && !self.take_argument()? {
            return self
                .complain_of_missing(option.value, &format!("option {} requires an argument", spelling(option)));
        }
        let found = self.c.pointer(4)?;
        if !found.is_null() {
            self.c.store_int(found, index as i32)?;
        }
        if option.flag.is_null() {
            return Ok(option.value);
        }
        self.c.store_int(option.flag, option.value)?;
        Ok(0)
    }

    fn complain(&mut self, option: i32, text: &str) -> Result<i32, Failure> {
        let (culprit, is_wanted) = (optopt(self.c)?, opterr(self.c)?);
        self.c.store_int(culprit, option)?;
        if self.c.load_int(is_wanted)? != 0 && !self.letters.starts_with(b":") {
            let program = self.word(0)?.map(|(_, name)| name).unwrap_or_default();
            write_stream(self.c, StreamId::STDERR, &[&program, &b": "[..], text.as_bytes(), b"\n"].concat())?;
        }
        Ok(b'?'.into())
    }

    fn complain_of_missing(&mut self, option: i32, text: &str) -> Result<i32, Failure> {
        let result = self.complain(option, text)?;
        Ok(if self.letters.starts_with(b":") { b':'.into() } else { result })
    }
}
