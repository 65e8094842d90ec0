//! `std::filesystem::path`: a string, and a word that gives its elements.
//!
//! For a path of at most one element the word is a small number, the kind of that element. Otherwise it points to a
//! list, in which inlined code finds each element as a path followed by its offset. The list is one private block that
//! also holds the elements' long texts, and is made anew whenever the path changes.

use llvet_machine::Pointer;
use llvet_semantics::Stop;

use super::lexical::{self, Operand, ROOT};
use crate::call::{Call, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{WORD, address, give_two, long};
use crate::cxx::hash::hash_text;
use crate::cxx::names::Members;
use crate::cxx::string::{self, Source, Text};

const LIST: u64 = string::SIZE;
pub(super) const SIZE: u64 = LIST + WORD;
const ELEMENT_SIZE: u64 = SIZE + WORD;
/// A list starts with its length.
const FIRST_ELEMENT: u64 = WORD;

/// The kinds of element.
const ROOT_DIRECTORY: u64 = 2;
const FILENAME: u64 = 3;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{filesystem}4path",
        &[
            on_linux64("14_M_split_cmptsEv", sig!(fn(Ptr)), |c| {
                let (this, text) = (c.pointer(0)?, argument(c, 0)?);
                replace_list(c, this, &text)?;
                c.give(())
            }),
            on_linux64("aSERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let text = argument(c, 1)?;
                assign(c, &text)
            }),
            on_linux64("dVERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| change(c, argument, lexical::join)),
            on_linux64("9_M_appendE{view}", sig!(fn(Ptr, Size, Ptr)), |c| change(c, view, lexical::join)),
            on_linux64("pLERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| change(c, argument, |a, b| [a, b].concat())),
            on_linux64("9_M_concatE{view}", sig!(fn(Ptr, Size, Ptr)), |c| change(c, view, |a, b| [a, b].concat())),
            on_linux64("15remove_filenameEv", sig!(fn(Ptr) -> Ptr), |c| {
                let text = argument(c, 0)?;
                assign(c, lexical::without_filename(&text))
            }),
            on_linux64("16replace_filenameERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                change(c, argument, |path, name| lexical::join(lexical::without_filename(path), name))
            }),
            on_linux64("17replace_extensionERKS1_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                change(c, argument, lexical::with_extension)
            }),
            on_linux64("9root_nameEv", sig!(fn(Ptr, Ptr)), |c| give_part(c, |_| &[])),
            on_linux64("14root_directoryEv 9root_pathEv", sig!(fn(Ptr, Ptr)), |c| give_part(c, lexical::root)),
            on_linux64("13relative_pathEv", sig!(fn(Ptr, Ptr)), |c| give_part(c, lexical::relative_part)),
            on_linux64("11parent_pathEv", sig!(fn(Ptr, Ptr)), |c| give_part(c, lexical::parent)),
            on_linux64("13has_root_nameEv", sig!(fn(Ptr) -> Bool), |c| has_part(c, |_| &[])),
            on_linux64("18has_root_directoryEv 13has_root_pathEv", sig!(fn(Ptr) -> Bool), |c| {
                has_part(c, lexical::root)
            }),
            on_linux64("17has_relative_pathEv", sig!(fn(Ptr) -> Bool), |c| has_part(c, lexical::relative_part)),
            on_linux64("15has_parent_pathEv", sig!(fn(Ptr) -> Bool), |c| has_part(c, lexical::parent)),
            on_linux64("12has_filenameEv", sig!(fn(Ptr) -> Bool), |c| has_part(c, lexical::filename)),
            on_linux64("17_M_find_extensionEv", sig!(fn(Ptr) -> Pair), find_extension),
            on_linux64("7compareERKS1_", sig!(fn(Ptr, Ptr) -> Int), |c| compare(c, argument, Operand::Path)),
            on_linux64("7compareE{view}", sig!(fn(Ptr, Size, Ptr) -> Int), |c| compare(c, view, Operand::Text)),
            on_linux64("16lexically_normalEv", sig!(fn(Ptr, Ptr)), |c| {
                let text = argument(c, 1)?;
                give(c, &lexical::normal(&text))
            }),
            on_linux64("18lexically_relativeERKS1_", sig!(fn(Ptr, Ptr, Ptr)), |c| combine(c, lexical::relative)),
            on_linux64("19lexically_proximateERKS1_", sig!(fn(Ptr, Ptr, Ptr)), |c| combine(c, lexical::proximate)),
            // Every locale has the "C" encoding, which leaves ASCII as it is.
            on_linux64("14_S_convert_locEPKcS3_RKSt6locale", sig!(fn(Ptr, Ptr, Ptr, Ptr)), |c| {
                let text = Source::range(c, 1)?.inspect(c)?;
                if !text.is_ascii() {
                    return Err(c.unsupported(format_args!("of text that is not ASCII")).into());
                }
                string::give(c, Source::Bytes(&text))
            }),
        ],
    ),
    (
        "{filesystem}4path5_List",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
                let this = c.pointer(0)?;
                c.store_pointer(this, Pointer::from_address(FILENAME))?;
                c.give(())
            }),
            on_linux64("C1ERKS2_", sig!(fn(Ptr, Ptr)), copy_list),
            on_linux64("5beginEv", sig!(fn(Ptr) -> Ptr), |c| {
                let this = c.pointer(0)?;
                let (first, _) = list_at(c, this)?;
                c.give(first)
            }),
            on_linux64("3endEv", sig!(fn(Ptr) -> Ptr), |c| {
                let this = c.pointer(0)?;
                let (first, count) = list_at(c, this)?;
                c.give(first.offset(count.wrapping_mul(ELEMENT_SIZE)))
            }),
            on_linux64("13_Impl_deleterclEPNS2_5_ImplE", sig!(fn(Ptr, Ptr)), |c| {
                let list = c.pointer(1)?;
                free_list(c, list)?;
                c.give(())
            }),
        ],
    ),
    (
        "",
        &[on_linux64("_ZN{filesystem}10hash_valueERKNS0_4pathE", sig!(fn(Ptr) -> Size), |c| {
            const GOLDEN_RATIO: u64 = 0x9e37_79b9;
            let mix = |seed: u64, element| {
                seed ^ hash_text(element).wrapping_add(GOLDEN_RATIO).wrapping_add(seed << 6).wrapping_add(seed >> 2)
            };
            let text = argument(c, 0)?;
            c.give(lexical::elements(&text).into_iter().fold(0, mix))
        })],
    ),
];

type Reader = fn(&mut Call<'_>, usize) -> Result<Vec<u8>, Stop>;

fn text_at(c: &mut Call<'_>, path: Pointer) -> Result<Vec<u8>, Stop> {
    Text::at(c, path)?.whole().inspect(c)
}

/// The text of a path argument.
pub(super) fn argument(c: &mut Call<'_>, index: usize) -> Result<Vec<u8>, Stop> {
    let path = c.pointer(index)?;
    text_at(c, path)
}

/// The text of a `string_view` argument.
fn view(c: &mut Call<'_>, index: usize) -> Result<Vec<u8>, Stop> {
    Source::Memory(c.pointer(index + 1)?, c.size(index)?).inspect(c)
}

/// Returns a path: the first argument is where it goes.
pub(super) fn give(c: &mut Call<'_>, text: &[u8]) -> LibraryResult {
    let this = c.pointer(0)?;
    Text::construct(c, this, Source::Bytes(text))?;
    set_list(c, this, text)?;
    c.give(())
}

/// Makes a path that the program can only read. [`destroy_private`] ends it.
pub(super) fn construct_private(c: &mut Call<'_>, this: Pointer, text: &[u8]) -> Result<(), Stop> {
    let room = c.private_block(text.len() as u64 + 1)?;
    string::construct_over(c, this, room, text)?;
    set_list(c, this, text)
}

pub(super) fn destroy_private(c: &mut Call<'_>, this: Pointer) -> Result<(), Stop> {
    let (room, list) = (c.load_pointer(this)?, c.load_pointer(this.offset(LIST))?);
    c.free_private_block(room)?;
    free_list(c, list)
}

fn kind_of(element: &[u8]) -> Pointer {
    Pointer::from_address(if element.starts_with(ROOT) { ROOT_DIRECTORY } else { FILENAME })
}

fn is_list(word: Pointer) -> bool {
    word.address > FILENAME
}

fn free_list(c: &mut Call<'_>, list: Pointer) -> Result<(), Stop> {
    if is_list(list) { c.free_private_block(list) } else { Ok(()) }
}

/// The first element of the list that a word points to, and their number.
fn list_at(c: &mut Call<'_>, word: Pointer) -> Result<(Pointer, u64), Stop> {
    let list = c.load_pointer(word)?;
    Ok(if is_list(list) { (list.offset(FIRST_ELEMENT), c.load_size(list)?) } else { (Pointer::NULL, 0) })
}

fn make_list(c: &mut Call<'_>, elements: &[(usize, impl AsRef<[u8]>)]) -> Result<Pointer, Stop> {
    let texts = FIRST_ELEMENT + elements.len() as u64 * ELEMENT_SIZE;
    let list = c.private_block(texts + elements.iter().map(|(_, text)| text.as_ref().len() as u64 + 1).sum::<u64>())?;
    c.store_size(list, elements.len() as u64)?;
    let (mut element, mut room) = (list.offset(FIRST_ELEMENT), list.offset(texts));
    for (offset, text) in elements {
        let text = text.as_ref();
        string::construct_over(c, element, room, text)?;
        c.store_pointers(element.offset(LIST), &[kind_of(text), Pointer::from_address(*offset as u64)])?;
        (element, room) = (element.offset(ELEMENT_SIZE), room.offset(text.len() as u64 + 1));
    }
    Ok(list)
}

fn set_list(c: &mut Call<'_>, this: Pointer, text: &[u8]) -> Result<(), Stop> {
    let elements = lexical::elements_at(text);
    let word = if elements.len() > 1 { make_list(c, &elements)? } else { kind_of(text) };
    c.store_pointer(this.offset(LIST), word)
}

fn replace_list(c: &mut Call<'_>, this: Pointer, text: &[u8]) -> Result<(), Stop> {
    let old = c.load_pointer(this.offset(LIST))?;
    free_list(c, old)?;
    set_list(c, this, text)
}

fn copy_list(c: &mut Call<'_>) -> LibraryResult {
    let (this, other) = (c.pointer(0)?, c.pointer(1)?);
    let (first, count) = list_at(c, other)?;
    let mut elements = Vec::new();
    for element in (0..count).map(|index| first.offset(index * ELEMENT_SIZE)) {
        elements.push((c.load_size(element.offset(SIZE))? as usize, text_at(c, element)?));
    }
    let word = if count == 0 { c.load_pointer(other)? } else { make_list(c, &elements)? };
    c.store_pointer(this, word)?;
    c.give(())
}

fn assign(c: &mut Call<'_>, text: &[u8]) -> LibraryResult {
    let this = c.pointer(0)?;
    Text::at(c, this)?.assign(c, Source::Bytes(text))?;
    replace_list(c, this, text)?;
    c.give(this)
}

fn change(c: &mut Call<'_>, read: Reader, make: fn(&[u8], &[u8]) -> Vec<u8>) -> LibraryResult {
    let text = make(&argument(c, 0)?, &read(c, 1)?);
    assign(c, &text)
}

fn combine(c: &mut Call<'_>, make: fn(&[u8], &[u8]) -> Vec<u8>) -> LibraryResult {
    let text = make(&argument(c, 1)?, &argument(c, 2)?);
    give(c, &text)
}

fn compare(c: &mut Call<'_>, read: Reader, operand: Operand) -> LibraryResult {
    let order = lexical::compare(&argument(c, 0)?, &read(c, 1)?, operand);
    c.give(order)
}

fn give_part(c: &mut Call<'_>, part: fn(&[u8]) -> &[u8]) -> LibraryResult {
    let text = argument(c, 1)?;
    give(c, part(&text))
}

fn has_part(c: &mut Call<'_>, part: fn(&[u8]) -> &[u8]) -> LibraryResult {
    let text = argument(c, 0)?;
    c.give(!part(&text).is_empty())
}

/// Returns the string that holds the file's name, if there is one, and the extension's offset in it or `npos`.
fn find_extension(c: &mut Call<'_>) -> LibraryResult {
    let (this, text) = (c.pointer(0)?, argument(c, 0)?);
    let name = lexical::filename(&text);
    if name.is_empty() {
        return give_two(address(Pointer::NULL), long(0));
    }
    let (first, count) = list_at(c, this.offset(LIST))?;
    let holder = count.checked_sub(1).map_or(this, |last| first.offset(last.wrapping_mul(ELEMENT_SIZE)));
    give_two(address(holder), long(lexical::extension_offset(name).map_or(-1, |offset| offset as i64)))
}
