//! The members of `std::string` that make and destroy it, and that give its parts.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::{LENGTH, LOCAL, Reader, Source, Text, create, free, give, max_length};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::cxx::abi::{address, give_two, long, nothing};

use crate::cxx::names::Members;
use crate::cxx::throw::throw;

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    ("SaI{c}E", &[on_linux64("C1Ev D1Ev", sig!(fn(Ptr)), nothing), on_linux64("C1ERKS_", sig!(fn(Ptr, Ptr)), nothing)]),
    (
        "{string}",
        &[
            on_linux64("C1Ev", sig!(fn(Ptr)), |c| give(c, Source::EMPTY)),
            on_linux64("C1ERKS3_", sig!(fn(Ptr, Ptr)), |c| give(c, Source::EMPTY)),
            on_linux64("C1ERKS4_", sig!(fn(Ptr, Ptr)), |c| construct(c, Source::string)),
            on_linux64("C1ERKS4_RKS3_", sig!(fn(Ptr, Ptr, Ptr)), |c| construct(c, Source::string)),
            on_linux64("C1ERKS4_mm", sig!(fn(Ptr, Ptr, Size, Size)), |c| {
                construct(c, Source::substring("basic_string"))
            }),
            on_linux64("C1ERKS4_mmRKS3_", sig!(fn(Ptr, Ptr, Size, Size, Ptr)), |c| {
                construct(c, Source::substring("basic_string"))
            }),
            on_linux64("6substrEmm", sig!(fn(Ptr, Ptr, Size, Size)), |c| construct(c, Source::substring("substr"))),
            on_linux64("C1Em{c}RKS3_", sig!(fn(Ptr, Size, Char, Ptr)), |c| construct(c, Source::repeated)),
            on_linux64("12_M_constructEm{c} 18_M_construct_aux_2Em{c}", sig!(fn(Ptr, Size, Char)), |c| {
                construct(c, Source::repeated)
            }),
            on_linux64("C1EPK{c}mRKS3_ C1E{list}RKS3_", sig!(fn(Ptr, Ptr, Size, Ptr)), |c| {
                if c.pointer(1)?.is_null() && c.size(2)? > 0 {
                    Err(refuse_null(c))
                } else {
                    construct(c, Source::counted)
                }
            }),
            on_linux64("C1EPK{c}RKS3_", sig!(fn(Ptr, Ptr, Ptr)), |c| {
                if c.pointer(1)?.is_null() { Err(refuse_null(c)) } else { construct(c, Source::c_string) }
            }),
            on_linux64("C1ERKS4_mRKS3_", sig!(fn(Ptr, Ptr, Size, Ptr)), |c| {
                let (other, position) = (Text::argument(c, 1)?, c.size(2)?);
                other.check(c, "basic_string", position)?;
                give(c, Source::Memory(other.place(position), other.length - position))
            }),
            on_linux64("C1ENS4_12__sv_wrapperERKS3_", sig!(fn(Ptr, Size, Ptr, Ptr)), |c| {
                let view = Source::Memory(c.pointer(2)?, c.size(1)?);
                give(c, view)
            }),
            on_linux64("C1EOS4_", sig!(fn(Ptr, Ptr)), construct_by_moving),
            on_linux64("C1EOS4_RKS3_", sig!(fn(Ptr, Ptr, Ptr)), construct_by_moving),
            on_linux64("D1Ev 10_M_disposeEv", sig!(fn(Ptr)), |c| {
                // The length is not read: a constructor that fails has not set it.
                let this = c.pointer(0)?;
                Text::unmeasured(c, this)?.dispose(c)?;
                c.give(())
            }),
            on_linux64("4dataEv 5c_strEv 7_M_dataEv 5beginEv 6cbeginEv", sig!(fn(Ptr) -> Ptr), |c| {
                c.give_field(0, Kind::Pointer)
            }),
            on_linux64("4sizeEv 6lengthEv", sig!(fn(Ptr) -> Size), |c| c.give_field(LENGTH, Kind::Int(64))),
            on_linux64("3endEv 4cendEv", sig!(fn(Ptr) -> Ptr), |c| {
                let text = Text::argument(c, 0)?;
                c.give(text.place(text.length))
            }),
            on_linux64("6rbeginEv 7crbeginEv", sig!(fn(Ptr, Ptr)), |c| {
                give_reverse_iterator(c, |text| text.place(text.length))
            }),
            on_linux64("4rendEv 5crendEv", sig!(fn(Ptr, Ptr)), |c| give_reverse_iterator(c, |text| text.data)),
            on_linux64("5emptyEv", sig!(fn(Ptr) -> Bool), |c| {
                let is_empty = Text::argument(c, 0)?.length == 0;
                c.give(is_empty)
            }),
            on_linux64("8capacityEv", sig!(fn(Ptr) -> Size), |c| {
                let this = c.pointer(0)?;
                let capacity = Text::unmeasured(c, this)?.capacity(c)?;
                c.give(capacity)
            }),
            on_linux64("8max_sizeEv", sig!(fn(Ptr) -> Size), |c| c.give(max_length(c))),
            on_linux64("ixEm", sig!(fn(Ptr, Size) -> Ptr), |c| {
                let (text, index) = (Text::argument(c, 0)?, c.size(1)?);
                if index > text.length {
                    return Err(c
                        .misuse(format_args!("gets index {index} for a string of {} characters", text.length))
                        .into());
                }
                c.give(text.place(index))
            }),
            on_linux64("2atEm", sig!(fn(Ptr, Size) -> Ptr), |c| {
                let (text, index) = (Text::argument(c, 0)?, c.size(1)?);
                if index >= text.length {
                    let message =
                        format!("basic_string::at: __n (which is {index}) >= this->size() (which is {})", text.length);
                    return Err(throw(c, "St12out_of_range", message));
                }
                c.give(text.place(index))
            }),
            on_linux64("5frontEv", sig!(fn(Ptr) -> Ptr), |c| {
                let text = nonempty(c)?;
                c.give(text.data)
            }),
            on_linux64("4backEv", sig!(fn(Ptr) -> Ptr), |c| {
                let text = nonempty(c)?;
                c.give(text.place(text.length - 1))
            }),
            on_linux64("4copyEP{c}mm", sig!(fn(Ptr, Ptr, Size, Size) -> Size), |c| {
                let (text, to, count, position) = (Text::argument(c, 0)?, c.pointer(1)?, c.size(2)?, c.size(3)?);
                let count = count.min(text.length - text.check(c, "copy", position)?);
                c.move_characters(to, text.place(position), count)?;
                c.give(count)
            }),
            on_linux64("cvSt17basic_string_viewI{c}S2_EEv", sig!(fn(Ptr) -> Pair), |c| {
                let text = Text::argument(c, 0)?;
                give_two(long(text.length as i64), address(text.data))
            }),
            on_linux64("13get_allocatorEv", sig!(fn(Ptr, Ptr)), nothing),
        ],
    ),
    // The private members, which the member templates in the module call.
    (
        "{string}",
        &[
            on_linux64("17_S_to_string_viewESt17basic_string_viewI{c}S2_E", sig!(fn(Size, Ptr) -> Pair), |c| {
                give_two(long(c.long(0)?), address(c.pointer(1)?))
            }),
            on_linux64(
                "12__sv_wrapperC1ESt17basic_string_viewI{c}S2_E 12__sv_wrapperC2ESt17basic_string_viewI{c}S2_E",
                sig!(fn(Ptr, Size, Ptr)),
                |c| {
                    let (this, data) = (c.pointer(0)?, c.pointer(2)?);
                    c.store_pointer(this.offset(8), data)?;
                    set_size(c, 0)
                },
            ),
            on_linux64("7_M_dataEP{c}", sig!(fn(Ptr, Ptr)), set_data),
            on_linux64(
                "12_Alloc_hiderC1EP{c}OS3_ 12_Alloc_hiderC1EP{c}RKS3_ 12_Alloc_hiderC2EP{c}OS3_ 12_Alloc_hiderC2EP{c}RKS3_",
                sig!(fn(Ptr, Ptr, Ptr)),
                set_data,
            ),
            on_linux64("9_M_lengthEm", sig!(fn(Ptr, Size)), |c| set_size(c, LENGTH)),
            on_linux64("11_M_capacityEm", sig!(fn(Ptr, Size)), |c| set_size(c, LOCAL)),
            on_linux64("13_M_set_lengthEm", sig!(fn(Ptr, Size)), |c| {
                let (this, length) = (c.pointer(0)?, c.size(1)?);
                Text::unmeasured(c, this)?.set_length(c, length)?;
                c.give(())
            }),
            on_linux64("13_M_local_dataEv", sig!(fn(Ptr) -> Ptr), |c| {
                let local = c.field(LOCAL)?;
                c.give(local)
            }),
            on_linux64("11_M_is_localEv", sig!(fn(Ptr) -> Bool), |c| {
                let this = c.pointer(0)?;
                let is_local = Text::unmeasured(c, this)?.is_local();
                c.give(is_local)
            }),
            on_linux64("16_M_get_allocatorEv", sig!(fn(Ptr) -> Ptr), |c| c.give_this()),
            on_linux64("9_M_createERmm", sig!(fn(Ptr, Ptr, Size) -> Ptr), |c| {
                let (capacity, old) = (c.pointer(1)?, c.size(2)?);
                let wanted = c.load_size(capacity)?;
                let (block, granted) = create(c, wanted, old)?;
                c.store_size(capacity, granted)?;
                c.give(block)
            }),
            on_linux64("10_M_destroyEm", sig!(fn(Ptr, Size)), |c| {
                let (this, capacity) = (c.pointer(0)?, c.size(1)?);
                let data = c.load_pointer(this)?;
                free(c, data, capacity)?;
                c.give(())
            }),
            on_linux64("7_S_copyEP{c}PK{c}m 7_S_moveEP{c}PK{c}m", sig!(fn(Ptr, Ptr, Size)), |c| {
                write(c, Source::counted)
            }),
            on_linux64("9_S_assignEP{c}m{c}", sig!(fn(Ptr, Size, Char)), |c| write(c, Source::repeated)),
            on_linux64(
                "13_S_copy_charsEP{c}PK{c}S7_ 13_S_copy_charsEP{c}S5_S5_ 13_S_copy_charsEP{c}{const_iterator}SA_ \
         13_S_copy_charsEP{c}N9__gnu_cxx17__normal_iteratorIS5_S4_EES8_",
                sig!(fn(Ptr, Ptr, Ptr)),
                |c| write(c, Source::range),
            ),
            on_linux64("8_M_checkEmPKc", sig!(fn(Ptr, Size, Ptr) -> Size), |c| {
                let (size, position) = (Text::argument(c, 0)?.length, c.size(1)?);
                if position > size {
                    let context = String::from_utf8_lossy(&c.string(2)?).into_owned();
                    return Err(super::out_of_range(c, &context, position, size));
                }
                c.give(position)
            }),
            on_linux64("8_M_limitEmm", sig!(fn(Ptr, Size, Size) -> Size), |c| {
                let left = Text::argument(c, 0)?.length.wrapping_sub(c.size(1)?);
                let count = c.size(2)?.min(left);
                c.give(count)
            }),
            on_linux64("15_M_check_lengthEmmPKc", sig!(fn(Ptr, Size, Size, Ptr)), |c| {
                if Text::argument(c, 0)?.length.wrapping_sub(c.size(1)?).saturating_add(c.size(2)?) > max_length(c) {
                    let message = c.string(3)?;
                    return Err(throw(c, "St12length_error", message));
                }
                c.give(())
            }),
        ],
    ),
];

fn construct_by_moving(c: &mut Call<'_>) -> LibraryResult {
    let (this, other) = (c.pointer(0)?, Text::argument(c, 1)?);
    Text::construct_from(c, this, other)?;
    c.give(())
}

fn set_data(c: &mut Call<'_>) -> LibraryResult {
    let (this, data) = (c.pointer(0)?, c.pointer(1)?);
    c.store_pointer(this, data)?;
    c.give(())
}

/// The string in the first argument, of which the running member needs a character.
pub(super) fn nonempty(c: &mut Call<'_>) -> Result<Text, Stop> {
    let text = Text::argument(c, 0)?;
    if text.length == 0 { Err(c.misuse(format_args!("gets an empty string"))) } else { Ok(text) }
}

fn construct(c: &mut Call<'_>, read: impl Reader) -> LibraryResult {
    let source = read(c, 1)?;
    give(c, source)
}

fn refuse_null(c: &mut Call<'_>) -> Failure {
    throw(c, "St11logic_error", "basic_string: construction from null is not valid")
}

fn give_reverse_iterator(c: &mut Call<'_>, position: fn(Text) -> Pointer) -> LibraryResult {
    let (result, text) = (c.pointer(0)?, Text::argument(c, 1)?);
    c.store_pointer(result, position(text))?;
    c.give(())
}

fn set_size(c: &mut Call<'_>, offset: u64) -> LibraryResult {
    let (field, value) = (c.field(offset)?, c.size(1)?);
    c.store_size(field, value)?;
    c.give(())
}

fn write(c: &mut Call<'_>, read: impl Reader) -> LibraryResult {
    let to = c.pointer(0)?;
    read(c, 1)?.write(c, to)?;
    c.give(())
}
