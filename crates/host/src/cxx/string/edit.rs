//! The members of `std::string` that change it, and `operator+`.

use super::access::nonempty;
use super::{LOCAL, LOCAL_CAPACITY, Reader, Source, Text, create};
use crate::call::{Call, Outcome};
use crate::cxx::abi::distance;
use crate::cxx::heap;
use crate::cxx::names::Members;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    (
        "{string}",
        &[
            ("6appendEPKc pLEPKc", |c| edit(c, Span::End, Source::c_string)),
            ("6appendEPKcm 9_M_appendEPKcm 6appendE{list} pLE{list}", |c| edit(c, Span::End, Source::counted)),
            ("6appendERKS4_ pLERKS4_", |c| edit(c, Span::End, Source::string)),
            ("6appendERKS4_mm", |c| edit(c, Span::End, Source::substring)),
            ("6appendEmc", |c| edit(c, Span::End, Source::repeated)),
            ("9push_backEc pLEc", |c| edit(c, Span::End, Source::character)),
            ("6assignEPKc aSEPKc", |c| edit(c, Span::All, Source::c_string)),
            ("6assignEPKcm 6assignE{list} aSE{list}", |c| edit(c, Span::All, Source::counted)),
            ("6assignERKS4_ aSERKS4_ 9_M_assignERKS4_", |c| edit(c, Span::All, Source::string)),
            ("6assignERKS4_mm", |c| edit(c, Span::All, Source::substring)),
            ("6assignEmc", |c| edit(c, Span::All, Source::repeated)),
            ("aSEc", |c| edit(c, Span::All, Source::character)),
            ("6assignEOS4_ aSEOS4_", assign_by_moving),
            ("5clearEv", |c| edit(c, Span::All, empty)),
            ("6insertEmPKc", |c| edit(c, Span::Index, Source::c_string)),
            ("6insertEmPKcm", |c| edit(c, Span::Index, Source::counted)),
            ("6insertEmRKS4_", |c| edit(c, Span::Index, Source::string)),
            ("6insertEmRKS4_mm", |c| edit(c, Span::Index, Source::substring)),
            ("6insertEmmc", |c| edit(c, Span::Index, Source::repeated)),
            ("6insertE{const_iterator}c 6insertE{iterator}c", |c| edit(c, Span::Iterator, Source::character)),
            ("6insertE{const_iterator}mc", |c| edit(c, Span::Iterator, Source::repeated)),
            ("6insertE{const_iterator}{list}", |c| edit(c, Span::Iterator, Source::counted)),
            ("7replaceEmmPKc", |c| edit(c, Span::Counted, Source::c_string)),
            ("7replaceEmmPKcm 10_M_replaceEmmPKcm", |c| edit(c, Span::Counted, Source::counted)),
            ("7replaceEmmRKS4_", |c| edit(c, Span::Counted, Source::string)),
            ("7replaceEmmRKS4_mm", |c| edit(c, Span::Counted, Source::substring)),
            ("7replaceEmmmc 14_M_replace_auxEmmmc", |c| edit(c, Span::Counted, Source::repeated)),
            ("7replaceE{const_iterator}S9_S8_", |c| edit(c, Span::Range, Source::c_string)),
            ("7replaceE{const_iterator}S9_S8_m 7replaceE{const_iterator}S9_{list}", |c| {
                edit(c, Span::Range, Source::counted)
            }),
            ("7replaceE{const_iterator}S9_RKS4_", |c| edit(c, Span::Range, Source::string)),
            ("7replaceE{const_iterator}S9_mc", |c| edit(c, Span::Range, Source::repeated)),
            (
                "7replaceE{const_iterator}S9_PcSA_ 7replaceE{const_iterator}S9_S8_S8_ \
                 7replaceE{const_iterator}S9_S9_S9_ 7replaceE{const_iterator}S9_NS6_IPcS4_EESB_",
                |c| edit(c, Span::Range, Source::range),
            ),
            ("5eraseEmm 8_M_eraseEmm", |c| edit(c, Span::Counted, empty)),
            ("5eraseE{const_iterator} 5eraseE{iterator}", |c| erase(c, 1)),
            ("5eraseE{const_iterator}S9_ 5eraseE{iterator}S8_", |c| {
                let count = Source::range(c, 1)?.length();
                erase(c, count)
            }),
            ("8pop_backEv", |c| {
                let mut text = nonempty(c)?;
                text.set_length(c, text.length - 1)?;
                c.give(())
            }),
            ("6resizeEm", |c| resize(c, 0)),
            ("6resizeEmc", |c| {
                let fill = c.character(2)?;
                resize(c, fill)
            }),
            ("7reserveEm", |c| {
                let (mut text, wanted) = (Text::argument(c, 0)?, c.size(1)?);
                let capacity = text.capacity(c)?;
                if wanted > capacity {
                    let block = create(c, wanted, capacity)?;
                    text.relocate(c, block, &[Source::Memory(text.data, text.length + 1)])?;
                }
                c.give(())
            }),
            ("7reserveEv 13shrink_to_fitEv", shrink),
            ("4swapERS4_", |c| {
                let (text, other) = (Text::argument(c, 0)?, Text::argument(c, 1)?);
                text.swap(c, other)?;
                c.give(())
            }),
            ("9_M_mutateEmmPKcm", reallocate_around),
            // Later releases call this for a source that lies in the string.
            ("15_M_replace_coldEPcmPKcmm", |c| {
                let mut text = Text::argument(c, 0)?;
                let (span, source) = ((distance(text.data, c.pointer(1)?), c.size(2)?), Source::counted(c, 3)?);
                text.splice(c, span, source)?;
                c.give(())
            }),
        ],
    ),
    (
        "",
        &[
            ("_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EEPKS5_RKS8_", |c| concatenate(c, Source::c_string)),
            ("_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EES5_RKS8_", |c| concatenate(c, Source::character)),
            ("_ZStpl{char,alloc}NSt7__cxx1112basic_stringIT_T0_T1_EERKS8_SA_", |c| concatenate(c, Source::string)),
        ],
    ),
];

/// How a member names the characters that it replaces.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Span {
    End,
    All,
    /// None, at an index.
    Index,
    /// None, at an iterator, which the member returns.
    Iterator,
    /// An index and a count.
    Counted,
    /// Two iterators.
    Range,
}

fn empty(_: &mut Call<'_>, _: usize) -> super::Taken {
    Ok(Source::EMPTY)
}

fn edit(c: &mut Call<'_>, span: Span, read: Reader) -> Outcome {
    let mut text = Text::argument(c, 0)?;
    let (replaced, next) = match span {
        Span::End => ((text.length, 0), 1),
        Span::All => ((0, text.length), 1),
        Span::Index => {
            let index = c.size(1)?;
            ((text.check(c, index)?, 0), 2)
        }
        Span::Iterator => ((distance(text.data, c.pointer(1)?), 0), 2),
        Span::Counted => (text.span_argument(c, 1)?, 3),
        Span::Range => ((distance(text.data, c.pointer(1)?), Source::range(c, 1)?.length()), 3),
    };
    let source = read(c, next)?;
    text.splice(c, replaced, source)?;
    c.give(if span == Span::Iterator { text.data.offset(replaced.0) } else { text.this })
}

fn erase(c: &mut Call<'_>, count: u64) -> Outcome {
    let mut text = Text::argument(c, 0)?;
    let position = distance(text.data, c.pointer(1)?);
    text.splice(c, (position, count), Source::EMPTY)?;
    c.give(text.data.offset(position))
}

fn resize(c: &mut Call<'_>, fill: u8) -> Outcome {
    let (mut text, length) = (Text::argument(c, 0)?, c.size(1)?);
    match length.checked_sub(text.length) {
        Some(added) => text.splice(c, (text.length, 0), Source::Repeated(fill, added))?,
        None => text.set_length(c, length)?,
    }
    c.give(())
}

/// A short text is copied. A long one changes hands, and its string gets any block in return.
fn assign_by_moving(c: &mut Call<'_>) -> Outcome {
    let (mut text, other) = (Text::argument(c, 0)?, Text::argument(c, 1)?);
    if other.is_local() {
        text.assign(c, other.whole())?
    } else {
        text.swap(c, other)?
    }
    Text::at(c, other.this)?.set_length(c, 0)?;
    c.give(text.this)
}

fn shrink(c: &mut Call<'_>) -> Outcome {
    let mut text = Text::argument(c, 0)?;
    let capacity = text.capacity(c)?;
    if !text.is_local() && text.length <= LOCAL_CAPACITY {
        c.guest.copy(text.this.offset(LOCAL), text.data, text.length + 1)?;
        c.store_pointer(text.this, text.this.offset(LOCAL))?;
        heap::free_for_object(c, text.data, capacity.wrapping_add(1))?;
    } else if !text.is_local() && text.length < capacity {
        let block = create(c, text.length, capacity)?;
        text.relocate(c, block, &[Source::Memory(text.data, text.length + 1)])?;
    }
    c.give(())
}

/// Moves to a larger block while replacing a span. A null source leaves a gap for the caller to fill.
fn reallocate_around(c: &mut Call<'_>) -> Outcome {
    let (mut text, span, start, count) = (Text::argument(c, 0)?, (c.size(1)?, c.size(2)?), c.pointer(3)?, c.size(4)?);
    let capacity = text.capacity(c)?;
    let block = create(c, text.length.wrapping_sub(span.1).saturating_add(count), capacity)?;
    let source = if start.is_null() { Source::Repeated(0, count) } else { Source::Memory(start, count) };
    text.relocate(c, block, &text.around(span, source))?;
    c.give(())
}

fn concatenate(c: &mut Call<'_>, read: Reader) -> Outcome {
    let (result, parts) = (c.pointer(0)?, [read(c, 1)?, Source::string(c, 2)?]);
    // The result is as large as if it had grown by the second part, or for a first that is no string by both.
    let before = if c.name.ends_with("SA_") { parts[0].length().max(LOCAL_CAPACITY) } else { LOCAL_CAPACITY };
    Text::join(c, result, &parts, before)?;
    c.give(())
}
