//! The members of `std::string` that change it, and `operator+`.

use super::access::nonempty;
use super::{LOCAL, Reader, Source, Text, create, free, local_capacity};
use crate::call::{Call, LibraryResult, on_linux64, sig};

use crate::cxx::names::Members;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{string}",
        &[
            on_linux64("6appendEPK{c} pLEPK{c}", sig!(fn(Ptr, Ptr) -> Ptr), |c| edit(c, Span::End, Source::c_string)),
            on_linux64(
                "6appendEPK{c}m 9_M_appendEPK{c}m 6appendE{list} pLE{list}",
                sig!(fn(Ptr, Ptr, Size) -> Ptr),
                |c| edit(c, Span::End, Source::counted),
            ),
            on_linux64("6appendERKS4_ pLERKS4_", sig!(fn(Ptr, Ptr) -> Ptr), |c| edit(c, Span::End, Source::string)),
            on_linux64("6appendERKS4_mm", sig!(fn(Ptr, Ptr, Size, Size) -> Ptr), |c| {
                edit(c, Span::End, Source::substring("append"))
            }),
            on_linux64("6appendEm{c}", sig!(fn(Ptr, Size, Char) -> Ptr), |c| edit(c, Span::End, Source::repeated)),
            on_linux64("9push_backE{c}", sig!(fn(Ptr, Char)), |c| edit(c, Span::End, Source::character)),
            on_linux64("pLE{c}", sig!(fn(Ptr, Char) -> Ptr), |c| edit(c, Span::End, Source::character)),
            on_linux64("6assignEPK{c} aSEPK{c}", sig!(fn(Ptr, Ptr) -> Ptr), |c| edit(c, Span::All, Source::c_string)),
            on_linux64("6assignEPK{c}m 6assignE{list} aSE{list}", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
                edit(c, Span::All, Source::counted)
            }),
            on_linux64("6assignERKS4_ aSERKS4_", sig!(fn(Ptr, Ptr) -> Ptr), |c| edit(c, Span::All, Source::string)),
            on_linux64("9_M_assignERKS4_", sig!(fn(Ptr, Ptr)), |c| edit(c, Span::All, Source::string)),
            on_linux64("6assignERKS4_mm", sig!(fn(Ptr, Ptr, Size, Size) -> Ptr), |c| {
                edit(c, Span::All, Source::substring("assign"))
            }),
            on_linux64("6assignEm{c}", sig!(fn(Ptr, Size, Char) -> Ptr), |c| edit(c, Span::All, Source::repeated)),
            on_linux64("aSE{c}", sig!(fn(Ptr, Char) -> Ptr), |c| edit(c, Span::All, Source::character)),
            on_linux64("6assignEOS4_ aSEOS4_", sig!(fn(Ptr, Ptr) -> Ptr), assign_by_moving),
            on_linux64("5clearEv", sig!(fn(Ptr)), |c| edit(c, Span::All, empty)),
            // An insertion of characters in memory is a replacement of none, and its exception says so.
            on_linux64("6insertEmPK{c}", sig!(fn(Ptr, Size, Ptr) -> Ptr), |c| {
                edit(c, Span::Index("replace"), Source::c_string)
            }),
            on_linux64("6insertEmPK{c}m", sig!(fn(Ptr, Size, Ptr, Size) -> Ptr), |c| {
                edit(c, Span::Index("replace"), Source::counted)
            }),
            on_linux64("6insertEmRKS4_", sig!(fn(Ptr, Size, Ptr) -> Ptr), |c| {
                edit(c, Span::Index("replace"), Source::string)
            }),
            on_linux64("6insertEmRKS4_mm", sig!(fn(Ptr, Size, Ptr, Size, Size) -> Ptr), |c| {
                edit(c, Span::Index("insert"), Source::substring("insert"))
            }),
            on_linux64("6insertEmm{c}", sig!(fn(Ptr, Size, Size, Char) -> Ptr), |c| {
                edit(c, Span::Index("insert"), Source::repeated)
            }),
            on_linux64("6insertE{const_iterator}{c} 6insertE{iterator}{c}", sig!(fn(Ptr, Ptr, Char) -> Ptr), |c| {
                edit(c, Span::Iterator, Source::character)
            }),
            on_linux64("6insertE{const_iterator}m{c}", sig!(fn(Ptr, Ptr, Size, Char) -> Ptr), |c| {
                edit(c, Span::Iterator, Source::repeated)
            }),
            on_linux64("6insertE{const_iterator}{list}", sig!(fn(Ptr, Ptr, Ptr, Size) -> Ptr), |c| {
                edit(c, Span::Iterator, Source::counted)
            }),
            on_linux64("7replaceEmmPK{c}", sig!(fn(Ptr, Size, Size, Ptr) -> Ptr), |c| {
                edit(c, Span::Counted("replace"), Source::c_string)
            }),
            on_linux64("7replaceEmmPK{c}m 10_M_replaceEmmPK{c}m", sig!(fn(Ptr, Size, Size, Ptr, Size) -> Ptr), |c| {
                edit(c, Span::Counted("replace"), Source::counted)
            }),
            on_linux64("7replaceEmmRKS4_", sig!(fn(Ptr, Size, Size, Ptr) -> Ptr), |c| {
                edit(c, Span::Counted("replace"), Source::string)
            }),
            on_linux64("7replaceEmmRKS4_mm", sig!(fn(Ptr, Size, Size, Ptr, Size, Size) -> Ptr), |c| {
                edit(c, Span::Counted("replace"), Source::substring("replace"))
            }),
            on_linux64("7replaceEmmm{c} 14_M_replace_auxEmmm{c}", sig!(fn(Ptr, Size, Size, Size, Char) -> Ptr), |c| {
                edit(c, Span::Counted("replace"), Source::repeated)
            }),
            on_linux64("7replaceE{const_iterator}S9_S8_", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), |c| {
                edit(c, Span::Range, Source::c_string)
            }),
            on_linux64(
                "7replaceE{const_iterator}S9_S8_m 7replaceE{const_iterator}S9_{list}",
                sig!(fn(Ptr, Ptr, Ptr, Ptr, Size) -> Ptr),
                |c| edit(c, Span::Range, Source::counted),
            ),
            on_linux64("7replaceE{const_iterator}S9_RKS4_", sig!(fn(Ptr, Ptr, Ptr, Ptr) -> Ptr), |c| {
                edit(c, Span::Range, Source::string)
            }),
            on_linux64("7replaceE{const_iterator}S9_m{c}", sig!(fn(Ptr, Ptr, Ptr, Size, Char) -> Ptr), |c| {
                edit(c, Span::Range, Source::repeated)
            }),
            on_linux64(
                "7replaceE{const_iterator}S9_P{c}SA_ 7replaceE{const_iterator}S9_S8_S8_ \
         7replaceE{const_iterator}S9_S9_S9_ 7replaceE{const_iterator}S9_NS6_IP{c}S4_EESB_",
                sig!(fn(Ptr, Ptr, Ptr, Ptr, Ptr) -> Ptr),
                |c| edit(c, Span::Range, Source::range),
            ),
            on_linux64("5eraseEmm", sig!(fn(Ptr, Size, Size) -> Ptr), |c| edit(c, Span::Counted("erase"), empty)),
            on_linux64("8_M_eraseEmm", sig!(fn(Ptr, Size, Size)), |c| edit(c, Span::Counted("erase"), empty)),
            on_linux64("5eraseE{const_iterator} 5eraseE{iterator}", sig!(fn(Ptr, Ptr) -> Ptr), |c| erase(c, 1)),
            on_linux64("5eraseE{const_iterator}S9_ 5eraseE{iterator}S8_", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
                let count = Source::range(c, 1)?.length();
                erase(c, count)
            }),
            on_linux64("8pop_backEv", sig!(fn(Ptr)), |c| {
                let mut text = nonempty(c)?;
                text.set_length(c, text.length - 1)?;
                c.give(())
            }),
            on_linux64("6resizeEm", sig!(fn(Ptr, Size)), |c| resize(c, 0)),
            on_linux64("6resizeEm{c}", sig!(fn(Ptr, Size, Char)), |c| {
                let fill = c.character(2)?;
                resize(c, fill)
            }),
            on_linux64("7reserveEm", sig!(fn(Ptr, Size)), |c| {
                let (mut text, wanted) = (Text::argument(c, 0)?, c.size(1)?);
                let capacity = text.capacity(c)?;
                if wanted > capacity {
                    let block = create(c, wanted, capacity)?;
                    text.relocate(c, block, &[Source::Memory(text.data, text.length + 1)])?;
                }
                c.give(())
            }),
            on_linux64("7reserveEv 13shrink_to_fitEv", sig!(fn(Ptr)), shrink),
            on_linux64("4swapERS4_", sig!(fn(Ptr, Ptr)), |c| {
                let (text, other) = (Text::argument(c, 0)?, Text::argument(c, 1)?);
                text.swap(c, other)?;
                c.give(())
            }),
            on_linux64("9_M_mutateEmmPK{c}m", sig!(fn(Ptr, Size, Size, Ptr, Size)), reallocate_around),
            // Later releases call this for a source that lies in the string.
            on_linux64("15_M_replace_coldEP{c}mPK{c}mm", sig!(fn(Ptr, Ptr, Size, Ptr, Size, Size)), |c| {
                let mut text = Text::argument(c, 0)?;
                let (span, source) = ((text.index_of(c.pointer(1)?), c.size(2)?), Source::counted(c, 3)?);
                text.splice(c, span, source)?;
                c.give(())
            }),
        ],
    ),
    (
        "",
        &[
            on_linux64(
                "_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EEPKS5_RKS8_",
                sig!(fn(Ptr, Ptr, Ptr)),
                |c| concatenate(c, Source::c_string, local_capacity(c)),
            ),
            on_linux64(
                "_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EES5_RKS8_",
                sig!(fn(Ptr, Char, Ptr)),
                |c| concatenate(c, Source::character, local_capacity(c)),
            ),
            on_linux64(
                "_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EERKS8_SA_",
                sig!(fn(Ptr, Ptr, Ptr)),
                |c| {
                    // The result is a copy of the first string that has grown by the second.
                    let before = Text::argument(c, 1)?.length.max(local_capacity(c));
                    concatenate(c, Source::string, before)
                },
            ),
        ],
    ),
];

/// How a member names the characters that it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Span {
    End,
    All,
    /// None, at an index. An exception names this member.
    Index(&'static str),
    /// None, at an iterator, which the member returns.
    Iterator,
    /// An index and a count. An exception names this member.
    Counted(&'static str),
    /// Two iterators.
    Range,
}

fn empty(_: &mut Call<'_>, _: usize) -> super::Taken {
    Ok(Source::EMPTY)
}

fn edit(c: &mut Call<'_>, span: Span, read: impl Reader) -> LibraryResult {
    let mut text = Text::argument(c, 0)?;
    let (replaced, next) = match span {
        Span::End => ((text.length, 0), 1),
        Span::All => ((0, text.length), 1),
        Span::Index(member) => {
            let index = c.size(1)?;
            ((text.check(c, member, index)?, 0), 2)
        }
        Span::Iterator => ((text.index_of(c.pointer(1)?), 0), 2),
        Span::Counted(member) => (text.span_argument(c, member, 1)?, 3),
        Span::Range => ((text.index_of(c.pointer(1)?), Source::range(c, 1)?.length()), 3),
    };
    let source = read(c, next)?;
    text.splice(c, replaced, source)?;
    c.give(if span == Span::Iterator { text.place(replaced.0) } else { text.this })
}

fn erase(c: &mut Call<'_>, count: u64) -> LibraryResult {
    let mut text = Text::argument(c, 0)?;
    let position = text.index_of(c.pointer(1)?);
    text.splice(c, (position, count), Source::EMPTY)?;
    c.give(text.place(position))
}

fn resize(c: &mut Call<'_>, fill: u32) -> LibraryResult {
    let (mut text, length) = (Text::argument(c, 0)?, c.size(1)?);
    match length.checked_sub(text.length) {
        Some(added) => text.splice(c, (text.length, 0), Source::Repeated(fill, added))?,
        None => text.set_length(c, length)?,
    }
    c.give(())
}

/// A short text is copied. A long one changes hands, and its string gets any block in return.
fn assign_by_moving(c: &mut Call<'_>) -> LibraryResult {
    let (mut text, other) = (Text::argument(c, 0)?, Text::argument(c, 1)?);
    if other.is_local() {
        text.assign(c, other.whole())?
    } else {
        text.swap(c, other)?
    }
    Text::at(c, other.this)?.set_length(c, 0)?;
    c.give(text.this)
}

fn shrink(c: &mut Call<'_>) -> LibraryResult {
    let mut text = Text::argument(c, 0)?;
    let capacity = text.capacity(c)?;
    if !text.is_local() && text.length <= local_capacity(c) {
        c.move_characters(text.this.offset(LOCAL), text.data, text.length + 1)?;
        c.store_pointer(text.this, text.this.offset(LOCAL))?;
        free(c, text.data, capacity)?;
    } else if !text.is_local() && text.length < capacity {
        let block = create(c, text.length, capacity)?;
        text.relocate(c, block, &[Source::Memory(text.data, text.length + 1)])?;
    }
    c.give(())
}

/// Moves to a larger block while replacing a span. A null source leaves a gap for the caller to fill.
fn reallocate_around(c: &mut Call<'_>) -> LibraryResult {
    let (mut text, span, start, count) = (Text::argument(c, 0)?, (c.size(1)?, c.size(2)?), c.pointer(3)?, c.size(4)?);
    let capacity = text.capacity(c)?;
    let block = create(c, text.length.wrapping_sub(span.1).saturating_add(count), capacity)?;
    let source = if start.is_null() { Source::Repeated(0, count) } else { Source::Memory(start, count) };
    text.relocate(c, block, &text.around(span, source))?;
    c.give(())
}

/// The result is as large as if it had grown from the capacity `before`.
fn concatenate(c: &mut Call<'_>, read: impl Reader, before: u64) -> LibraryResult {
    let (result, parts) = (c.pointer(0)?, [read(c, 1)?, Source::string(c, 2)?]);
    Text::join(c, result, &parts, before)?;
    c.give(())
}
