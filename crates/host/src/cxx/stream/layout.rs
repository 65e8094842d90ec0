//! The stream classes as the Itanium ABI lays them out: each has `basic_ios` as a virtual base, at its end.
//!
//! A constructor or destructor of a base finds the virtual tables to use meanwhile in a table of tables, the VTT.
//! Inlined ones read these tables as the library's own do.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::{IN, OUT, file, string_buffer};
use crate::call::{Call, Library, LibraryFunction, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{WORD, address};
use crate::cxx::character::CharType;
use crate::cxx::classes::{self, number, type_name};
use crate::cxx::names::expand;
use crate::cxx::rtti::{PUBLIC, VIRTUAL, most_derived};

/// Where the `ostream` lies in a stream that has both sides.
const OUTPUT_SIDE: u64 = 16;
/// The words of each virtual table: two offsets, the type and two destructors.
const TABLE_WORDS: usize = 5;
/// The bytes of those before the one that objects point to.
const TABLE_HEADER: u64 = 3 * WORD;

/// The buffer that a stream holds as a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Member {
    String,
    File,
}

pub(in crate::cxx) struct StreamClass {
    pub(in crate::cxx) name: &'static str,
    /// `IN`, `OUT` or both.
    pub(super) sides: i32,
    pub(super) member: Option<Member>,
}

/// The classes for the character type that `$prefix` says.
macro_rules! classes {
    ($prefix:literal) => {
        [
            StreamClass { name: concat!($prefix, "{istream}"), sides: IN, member: None },
            StreamClass { name: concat!($prefix, "{ostream}"), sides: OUT, member: None },
            StreamClass { name: concat!($prefix, "{iostream}"), sides: IN | OUT, member: None },
            StreamClass { name: concat!($prefix, "{istringstream}"), sides: IN, member: Some(Member::String) },
            StreamClass { name: concat!($prefix, "{ostringstream}"), sides: OUT, member: Some(Member::String) },
            StreamClass { name: concat!($prefix, "{stringstream}"), sides: IN | OUT, member: Some(Member::String) },
            StreamClass { name: concat!($prefix, "{ifstream}"), sides: IN, member: Some(Member::File) },
            StreamClass { name: concat!($prefix, "{ofstream}"), sides: OUT, member: Some(Member::File) },
            StreamClass { name: concat!($prefix, "{fstream}"), sides: IN | OUT, member: Some(Member::File) },
        ]
    };
}

const STREAMS: &[StreamClass] = [classes!(""), classes!("L")].as_flattened();

impl StreamClass {
    /// The class that the running function is a member of.
    pub(super) fn of(c: &Call<'_>) -> &'static Self {
        STREAMS.iter().find(|class| class.name == c.class()).expect("only streams have these members")
    }

    /// The class with these sides that holds no buffer.
    pub(super) fn plain(char_type: CharType, sides: i32) -> &'static Self {
        let found = STREAMS.iter().find(|class| (class.char_type(), class.sides) == (char_type, sides));
        found.expect("a stream has at least one side")
    }

    fn char_type(&self) -> CharType {
        CharType::of(self.name)
    }

    fn is_two_sided(&self) -> bool {
        self.sides == IN | OUT
    }

    pub(super) fn member_offset(&self) -> u64 {
        (if self.sides & IN == 0 { 0 } else { OUTPUT_SIDE }) + if self.sides & OUT == 0 { 0 } else { WORD }
    }

    pub(super) fn ios_offset(&self, c: &Call<'_>) -> u64 {
        let size = |member| if member == Member::String { string_buffer::SIZE } else { file::object_size(c) };
        self.member_offset() + self.member.map_or(0, size)
    }

    /// The bases that are streams, with their offsets.
    fn bases(&self) -> Vec<(&'static Self, u64)> {
        let plain = |sides| Self::plain(self.char_type(), sides);
        match self.member {
            Some(_) => vec![(plain(self.sides), 0)],
            None if self.is_two_sided() => vec![(plain(IN), 0), (plain(OUT), OUTPUT_SIDE)],
            None => Vec::new(),
        }
    }

    pub(in crate::cxx) fn type_info(&self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        const DIAMOND: i64 = 2;
        let name = type_name(&expand(self.name));
        match self.bases()[..] {
            [] => classes::describe(c, &name, classes::ANY_BASES, 3, |c| {
                let placement = -(TABLE_HEADER as i64) << 8 | VIRTUAL | PUBLIC;
                Ok(vec![number(1 << 32), classes::type_info(c, &self.char_type().name("{ios}"))?, number(placement)])
            }),
            [(base, _)] => classes::describe(c, &name, classes::ONE_BASE, 1, |c| Ok(vec![base.type_info(c)?])),
            _ => classes::describe(c, &name, classes::ANY_BASES, 5, |c| {
                let (input, output) =
                    (Self::plain(self.char_type(), IN).type_info(c)?, Self::plain(self.char_type(), OUT).type_info(c)?);
                Ok(vec![
                    number(2 << 32 | DIAMOND),
                    input,
                    number(PUBLIC),
                    output,
                    number((OUTPUT_SIDE as i64) << 8 | PUBLIC),
                ])
            }),
        }
    }

    /// The virtual tables of an object of this class whose `basic_ios` lies `ios` bytes on: its own, that of any
    /// second side, and that of the `basic_ios`.
    fn tables_with(&self, c: &mut Call<'_>, ios: u64) -> Result<Pointer, Stop> {
        let class = expand(self.name);
        let symbol = if ios == self.ios_offset(c) {
            format!("_ZTV{}", type_name(&class))
        } else {
            format!("the construction table {ios} of {class}")
        };
        let second_side = self.is_two_sided().then_some(("Thn16_", ios.wrapping_sub(OUTPUT_SIDE), OUTPUT_SIDE));
        let parts = [Some(("", ios, 0)), second_side, Some(("Tv0_n24_", ios.wrapping_neg(), ios))];
        classes::constant_table(c, &symbol, parts.iter().flatten().count() * TABLE_WORDS, |c| {
            let mut words = Vec::new();
            for (thunk, first, offset) in parts.into_iter().flatten() {
                words.extend([number(first as i64), number(-(offset as i64)), self.type_info(c)?]);
                for destructor in ["D1Ev", "D0Ev"] {
                    words.push(c.library_function(&format!("_Z{thunk}N{class}{destructor}"))?);
                }
            }
            Ok(words)
        })
    }

    pub(in crate::cxx) fn virtual_tables(&self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        self.tables_with(c, self.ios_offset(c))
    }

    /// The entries of a VTT: the object's own table, those of each base, and those of its `basic_ios` and second side.
    fn entries(&self, c: &mut Call<'_>, ios: u64) -> Result<Vec<Pointer>, Stop> {
        let tables = self.tables_with(c, ios)?;
        let table = |index: u64| tables.offset(index * TABLE_WORDS as u64 * WORD + TABLE_HEADER);
        let mut entries = vec![table(0)];
        for (base, offset) in self.bases() {
            entries.extend(base.entries(c, ios - offset)?);
        }
        entries.extend(if self.is_two_sided() { vec![table(2), table(1)] } else { vec![table(1)] });
        Ok(entries)
    }

    fn entry_count(&self) -> u64 {
        2 + u64::from(self.is_two_sided()) + self.bases().iter().map(|(base, _)| base.entry_count()).sum::<u64>()
    }

    pub(in crate::cxx) fn table_of_tables(&self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        let symbol = format!("_ZTT{}", self.name);
        classes::constant_table(c, &symbol, self.entry_count() as usize, |c| self.entries(c, self.ios_offset(c)))
    }

    /// Sets an object's pointers to the virtual tables in a VTT, and gives the stream.
    pub(super) fn install(&self, c: &mut Call<'_>, this: Pointer, tables: Pointer) -> Result<super::Stream, Stop> {
        let set = |c: &mut Call<'_>, object, entry: u64| c.guest.copy(object, tables.offset(entry * WORD), WORD);
        set(c, this, 0)?;
        let (stream, last) = (super::Stream::at(c, this)?, self.entry_count() - 1);
        if self.is_two_sided() {
            set(c, this.offset(OUTPUT_SIDE), last)?;
        }
        set(c, stream.ios.0, last - u64::from(self.is_two_sided())).map(|()| stream)
    }
}

/// Gives every stream its deleting destructor, and the thunks by which it is destroyed through a base.
pub(in crate::cxx) fn declare_destructors(library: &mut Library) {
    let destructors = [
        on_linux64("D1Ev", sig!(fn(Ptr)), |c| destroy_whole(c, 0)),
        on_linux64("D0Ev", sig!(fn(Ptr)), |c| destroy_whole(c, 1)),
    ];
    for class in STREAMS.iter().map(|class| expand(class.name)) {
        library.add(classes::deleting_destructor(&class));
        for thunk in ["Tv0_n24_", "Thn16_"] {
            for destructor in destructors {
                for name in destructor.names() {
                    library.add(LibraryFunction::new(
                        format!("_Z{thunk}N{class}{name}"),
                        "",
                        destructor.calling_back(),
                    ));
                }
            }
        }
    }
}

fn destroy_whole(c: &mut Call<'_>, slot: u64) -> LibraryResult {
    let this = c.pointer(0)?;
    let (whole, _) = most_derived(c, this)?;
    let destructor = c.virtual_function(whole, slot)?;
    c.hand_over(destructor, vec![address(whole)])
}

/// The virtual table, VTT or `type_info` of a stream that a symbol names.
pub(in crate::cxx) fn variable(c: &mut Call<'_>, symbol: &str) -> Result<Option<Pointer>, Stop> {
    let Some((kind, name)) = symbol.split_at_checked(4) else { return Ok(None) };
    let class = STREAMS.iter().find(|class| type_name(&expand(class.name)) == name);
    match (kind, class) {
        ("_ZTV", Some(class)) => class.virtual_tables(c).map(Some),
        ("_ZTT", Some(class)) => class.table_of_tables(c).map(Some),
        ("_ZTI", Some(class)) => class.type_info(c).map(Some),
        _ => Ok(None),
    }
}
