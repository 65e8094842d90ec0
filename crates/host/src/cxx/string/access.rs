//! The members of `std::string` that make and destroy it, and that give its parts.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::{LENGTH, LOCAL, MAX_LENGTH, Reader, Source, Text, create, give};
use crate::call::{Call, Outcome};
use crate::cxx::abi::{address, give_two, long, nothing};
use crate::cxx::names::Members;
use crate::cxx::{errors, heap};

pub(in crate::cxx) const FUNCTIONS: &[Members] = &[
    ("SaIcE SaIwE", &[("C1Ev C1ERKS_ D1Ev", nothing)]),
    (
        "{string}",
        &[
            ("C1Ev C1ERKS3_", |c| give(c, Source::EMPTY)),
            ("C1ERKS4_ C1ERKS4_RKS3_", |c| construct(c, Source::string)),
            ("C1ERKS4_mm C1ERKS4_mmRKS3_ 6substrEmm", |c| construct(c, Source::substring)),
            ("C1EmcRKS3_ 12_M_constructEmc 18_M_construct_aux_2Emc", |c| construct(c, Source::repeated)),
            ("C1EPKcmRKS3_ C1E{list}RKS3_", |c| construct_unless_null(c, Source::counted)),
            ("C1EPKcRKS3_", |c| construct_unless_null(c, Source::c_string)),
            ("C1ERKS4_mRKS3_", |c| {
                let (other, position) = (Text::argument(c, 1)?, c.size(2)?);
                other.check(c, position)?;
                give(c, Source::Memory(other.data.offset(position), other.length - position))
            }),
            ("C1ENS4_12__sv_wrapperERKS3_", |c| {
                let view = Source::Memory(c.pointer(2)?, c.size(1)?);
                give(c, view)
            }),
            ("C1EOS4_ C1EOS4_RKS3_", |c| {
                let (this, other) = (c.pointer(0)?, Text::argument(c, 1)?);
                Text::construct_from(c, this, other)?;
                c.give(())
            }),
            ("D1Ev 10_M_disposeEv", |c| {
                // The length is not read: a constructor that fails has not set it.
                let this = c.pointer(0)?;
                Text { this, data: c.load_pointer(this)?, length: 0 }.dispose(c)?;
                c.give(())
            }),
            ("4dataEv 5c_strEv 7_M_dataEv 5beginEv 6cbeginEv", |c| c.give_field(0, Kind::Pointer)),
            ("4sizeEv 6lengthEv", |c| c.give_field(LENGTH, Kind::Int(64))),
            ("3endEv 4cendEv", |c| {
                let text = Text::argument(c, 0)?;
                c.give(text.data.offset(text.length))
            }),
            ("6rbeginEv 7crbeginEv", |c| give_reverse_iterator(c, |text| text.data.offset(text.length))),
            ("4rendEv 5crendEv", |c| give_reverse_iterator(c, |text| text.data)),
            ("5emptyEv", |c| {
                let is_empty = Text::argument(c, 0)?.length == 0;
                c.give(is_empty)
            }),
            ("8capacityEv", |c| {
                let this = c.pointer(0)?;
                let capacity = Text { this, data: c.load_pointer(this)?, length: 0 }.capacity(c)?;
                c.give(capacity)
            }),
            ("8max_sizeEv", |c| c.give(MAX_LENGTH)),
            ("ixEm", |c| {
                let (text, index) = (Text::argument(c, 0)?, c.size(1)?);
                if index > text.length {
                    return Err(c
                        .misuse(format_args!("gets index {index} for a string of {} characters", text.length))
                        .into());
                }
                c.give(text.data.offset(index))
            }),
            ("2atEm", |c| {
                let (text, index) = (Text::argument(c, 0)?, c.size(1)?);
                if index >= text.length {
                    let message =
                        format!("basic_string::at: __n (which is {index}) >= this->size() (which is {})", text.length);
                    return Err(errors::throw(c, "St12out_of_range", message));
                }
                c.give(text.data.offset(index))
            }),
            ("5frontEv", |c| {
                let text = nonempty(c)?;
                c.give(text.data)
            }),
            ("4backEv", |c| {
                let text = nonempty(c)?;
                c.give(text.data.offset(text.length - 1))
            }),
            ("4copyEPcmm", |c| {
                let (text, to, count, position) = (Text::argument(c, 0)?, c.pointer(1)?, c.size(2)?, c.size(3)?);
                let count = count.min(text.length - text.check(c, position)?);
                c.copy_bytes(to, text.data.offset(position), count)?;
                c.give(count)
            }),
            ("cvSt17basic_string_viewIcS2_EEv", |c| {
                let text = Text::argument(c, 0)?;
                give_two(long(text.length as i64), address(text.data))
            }),
            ("13get_allocatorEv", nothing),
        ],
    ),
    // The private members, which the member templates in the module call.
    (
        "{string}",
        &[
            ("17_S_to_string_viewESt17basic_string_viewIcS2_E", |c| give_two(long(c.long(0)?), address(c.pointer(1)?))),
            ("12__sv_wrapperC1ESt17basic_string_viewIcS2_E 12__sv_wrapperC2ESt17basic_string_viewIcS2_E", |c| {
                let (this, data) = (c.pointer(0)?, c.pointer(2)?);
                c.store_pointer(this.offset(8), data)?;
                set_size(c, 0)
            }),
            (
                "7_M_dataEPc 12_Alloc_hiderC1EPcOS3_ 12_Alloc_hiderC1EPcRKS3_ 12_Alloc_hiderC2EPcOS3_ \
                 12_Alloc_hiderC2EPcRKS3_",
                |c| {
                    let (this, data) = (c.pointer(0)?, c.pointer(1)?);
                    c.store_pointer(this, data)?;
                    c.give(())
                },
            ),
            ("9_M_lengthEm", |c| set_size(c, LENGTH)),
            ("11_M_capacityEm", |c| set_size(c, LOCAL)),
            ("13_M_set_lengthEm", |c| {
                let (this, length) = (c.pointer(0)?, c.size(1)?);
                Text { this, data: c.load_pointer(this)?, length }.set_length(c, length)?;
                c.give(())
            }),
            ("13_M_local_dataEv", |c| {
                let local = c.field(LOCAL)?;
                c.give(local)
            }),
            ("11_M_is_localEv", |c| {
                let this = c.pointer(0)?;
                let is_local = Text { this, data: c.load_pointer(this)?, length: 0 }.is_local();
                c.give(is_local)
            }),
            ("16_M_get_allocatorEv", |c| c.give_this()),
            ("9_M_createERmm", |c| {
                let (capacity, old) = (c.pointer(1)?, c.size(2)?);
                let wanted = c.load_size(capacity)?;
                let (block, granted) = create(c, wanted, old)?;
                c.store_size(capacity, granted)?;
                c.give(block)
            }),
            ("10_M_destroyEm", |c| {
                let (this, capacity) = (c.pointer(0)?, c.size(1)?);
                let data = c.load_pointer(this)?;
                heap::free_for_object(c, data, capacity.wrapping_add(1))?;
                c.give(())
            }),
            ("7_S_copyEPcPKcm 7_S_moveEPcPKcm", |c| write(c, Source::counted)),
            ("9_S_assignEPcmc", |c| write(c, Source::repeated)),
            (
                "13_S_copy_charsEPcPKcS7_ 13_S_copy_charsEPcS5_S5_ 13_S_copy_charsEPc{const_iterator}SA_ \
                 13_S_copy_charsEPcN9__gnu_cxx17__normal_iteratorIS5_S4_EES8_",
                |c| write(c, Source::range),
            ),
            ("8_M_checkEmPKc", |c| {
                let (size, position) = (Text::argument(c, 0)?.length, c.size(1)?);
                if position > size {
                    let context = String::from_utf8_lossy(&c.string(2)?).into_owned();
                    return Err(super::out_of_range(c, &context, position, size));
                }
                c.give(position)
            }),
            ("8_M_limitEmm", |c| {
                let left = Text::argument(c, 0)?.length.wrapping_sub(c.size(1)?);
                let count = c.size(2)?.min(left);
                c.give(count)
            }),
            ("15_M_check_lengthEmmPKc", |c| {
                if Text::argument(c, 0)?.length.wrapping_sub(c.size(1)?).saturating_add(c.size(2)?) > MAX_LENGTH {
                    let message = c.string(3)?;
                    return Err(errors::throw(c, "St12length_error", message));
                }
                c.give(())
            }),
        ],
    ),
];

/// The string in the first argument, of which the running member needs a character.
pub(super) fn nonempty(c: &mut Call<'_>) -> Result<Text, Stop> {
    let text = Text::argument(c, 0)?;
    if text.length == 0 { Err(c.misuse(format_args!("gets an empty string"))) } else { Ok(text) }
}

fn construct(c: &mut Call<'_>, read: Reader) -> Outcome {
    let source = read(c, 1)?;
    give(c, source)
}

fn construct_unless_null(c: &mut Call<'_>, read: Reader) -> Outcome {
    if c.pointer(1)?.is_null() && (c.args().len() == 3 || c.size(2)? > 0) {
        return Err(errors::throw(c, "St11logic_error", "basic_string: construction from null is not valid"));
    }
    construct(c, read)
}

fn give_reverse_iterator(c: &mut Call<'_>, position: fn(Text) -> Pointer) -> Outcome {
    let (result, text) = (c.pointer(0)?, Text::argument(c, 1)?);
    c.store_pointer(result, position(text))?;
    c.give(())
}

fn set_size(c: &mut Call<'_>, offset: u64) -> Outcome {
    let (field, value) = (c.field(offset)?, c.size(1)?);
    c.store_size(field, value)?;
    c.give(())
}

fn write(c: &mut Call<'_>, read: Reader) -> Outcome {
    let to = c.pointer(0)?;
    read(c, 1)?.write(c, to)?;
    c.give(())
}
