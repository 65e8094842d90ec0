//! `std::error_category`, and the four categories that the library has.

use llvet_machine::Pointer;
use llvet_semantics::{Stop, Value};

use super::abi::{WORD, address, give_two, int, long, operator_named};
use super::classes;
use super::names::Members;
use super::string::{self, Source, Text};
use crate::call::{Call, Errno, LibraryResult, on_linux64, sig};
use crate::libc::error_text::message;

/// One class serves all four; an object holds its category's number after the virtual table.
const CLASS: &str = "St18__library_category";
const MESSAGE_SLOT: u64 = 4;
const DEFAULT_CONDITION_SLOT: u64 = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Category {
    Generic,
    System,
    Future,
    Stream,
}

impl Category {
    const ALL: [Self; 4] = [Self::Generic, Self::System, Self::Future, Self::Stream];

    fn name(self) -> &'static str {
        ["generic", "system", "future", "iostream"][self as usize]
    }

    fn object(self, c: &mut Call<'_>) -> Result<Pointer, Stop> {
        let name = ["generic_category", "system_category", "future_category", "iostream_category"][self as usize];
        c.variable(name, 2 * WORD, |c, object| {
            classes::set_class(c, object, CLASS)?;
            c.store_int(object.offset(WORD), self as i32)
        })
    }

    pub(super) fn at(c: &mut Call<'_>, object: Pointer) -> Result<Self, Stop> {
        if c.load_pointer(object)?.address != classes::virtual_table(c, CLASS)?.address {
            return Err(c.unsupported(format_args!("with an error category of the program")));
        }
        Ok(Self::ALL[c.load_int(object.offset(WORD))? as usize % Self::ALL.len()])
    }
}

/// A `std::error_code` of one of the library's categories.
#[derive(Clone, Copy)]
pub(super) struct Code {
    pub(super) category: Category,
    pub(super) value: i32,
}

impl Code {
    pub(super) const STREAM: Self = Self { category: Category::Stream, value: 1 };

    pub(super) fn message(self) -> String {
        let known = match (self.category, self.value) {
            (Category::Generic | Category::System, number) => return message(Errno(number)),
            (Category::Future, 1) => "Future already retrieved",
            (Category::Future, 2) => "Promise already satisfied",
            (Category::Future, 3) => "No associated state",
            (Category::Future, 4) => "Broken promise",
            (Category::Stream, 1) => "iostream error",
            _ => "Unknown error",
        };
        known.to_owned()
    }

    pub(super) fn load(c: &mut Call<'_>, code: Pointer) -> Result<Self, Stop> {
        let (value, category) = load_parts(c, code)?;
        Ok(Self { category: Category::at(c, category)?, value })
    }

    pub(super) fn store(self, c: &mut Call<'_>, code: Pointer) -> Result<(), Stop> {
        let category = self.category.object(c)?;
        c.store_int(code, self.value)?;
        c.store_pointer(code.offset(WORD), category)
    }

    /// The category in argument `index`, with the value after it.
    fn argument(c: &mut Call<'_>, index: usize) -> Result<Self, Stop> {
        let object = c.pointer(index)?;
        Ok(Self { category: Category::at(c, object)?, value: c.int(index + 1)? })
    }
}

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[
            on_linux64("_ZNSt3_V216generic_categoryEv", sig!(fn() -> Ptr), |c| give_category(c, Category::Generic)),
            on_linux64("_ZNSt3_V215system_categoryEv", sig!(fn() -> Ptr), |c| give_category(c, Category::System)),
            on_linux64("_ZSt15future_categoryv", sig!(fn() -> Ptr), |c| give_category(c, Category::Future)),
            on_linux64("_ZSt17iostream_categoryv", sig!(fn() -> Ptr), |c| give_category(c, Category::Stream)),
        ],
    ),
    (
        "St3_V214error_category",
        &[
            on_linux64("23default_error_conditionEi", sig!(fn(Ptr, Int) -> Pair), |c| {
                give_two(int(c.int(1)?), address(c.pointer(0)?))
            }),
            on_linux64("10_M_messageB5cxx11Ei", sig!(fn(Ptr, Ptr, Int)), give_old_message),
            on_linux64("10equivalentEiRKSt15error_condition", sig!(fn(Ptr, Int, Ptr) -> Bool), is_default_condition),
            on_linux64("10equivalentERKSt10error_codei", sig!(fn(Ptr, Ptr, Int) -> Bool), |c| {
                let (this, code, condition) = (c.pointer(0)?, c.pointer(1)?, c.int(2)?);
                let (value, category) = load_parts(c, code)?;
                c.give(category.address == this.address && value == condition)
            }),
        ],
    ),
    (
        CLASS,
        &[
            on_linux64("4nameEv", sig!(fn(Ptr) -> Ptr), |c| {
                let this = c.pointer(0)?;
                let name = Category::at(c, this)?.name();
                let text = c.constant_text(name.as_bytes())?;
                c.give(text)
            }),
            on_linux64("7messageB5cxx11Ei", sig!(fn(Ptr, Ptr, Int)), |c| {
                let message = Code::argument(c, 1)?.message();
                string::give(c, Source::Bytes(message.as_bytes()))
            }),
            on_linux64("23default_error_conditionEi", sig!(fn(Ptr, Int) -> Pair), |c| {
                let Code { category, value } = Code::argument(c, 0)?;
                let category =
                    if category == Category::System && is_portable(value) { Category::Generic } else { category };
                give_two(int(value), address(category.object(c)?))
            }),
        ],
    ),
];

/// Whether an error number is zero or has a name in `std::errc`.
fn is_portable(number: i32) -> bool {
    matches!(number, 0..=14 | 16..=40 | 42 | 43 | 60..=63 | 67 | 71 | 74 | 75 | 84 | 88..=93 | 95 | 97..=107)
        || matches!(number, 110 | 111 | 113..=115 | 125 | 130 | 131)
}

/// The value and the category of an `error_code` or `error_condition`.
fn load_parts(c: &mut Call<'_>, code: Pointer) -> Result<(i32, Pointer), Stop> {
    Ok((c.load_int(code)?, c.load_pointer(code.offset(WORD))?))
}

fn give_category(c: &mut Call<'_>, category: Category) -> LibraryResult {
    let object = category.object(c)?;
    c.give(object)
}

fn is_default_condition(c: &mut Call<'_>) -> LibraryResult {
    let (this, code, condition) = (c.pointer(0)?, c.int(1)?, c.pointer(2)?);
    let (callee, (value, category)) = (c.virtual_function(this, DEFAULT_CONDITION_SLOT)?, load_parts(c, condition)?);
    c.call_back(callee, vec![address(this), int(code)], move |c, default| {
        let its_category = c.returned_integer(default.parts().get(1).unwrap_or(&Value::VOID))?;
        let is_equal = c.returned_integer(&default)? as i32 == value && its_category as u64 == category.address;
        c.give(is_equal)
    })
}

/// Gives `message` to code of the old ABI, whose string points past a length, a capacity and a count of other owners.
fn give_old_message(c: &mut Call<'_>) -> LibraryResult {
    const HEADER: u64 = 3 * WORD;
    let (result, this, value) = (c.pointer(0)?, c.pointer(1)?, c.int(2)?);
    let (callee, string) = (c.virtual_function(this, MESSAGE_SLOT)?, c.private_block(string::SIZE)?);
    c.call_back(callee, vec![address(string), address(this), int(value)], move |c, _| {
        let (text, new) = (Text::at(c, string)?.whole().inspect(c)?, operator_named(c, "_Znwm")?);
        let length = text.len() as i64;
        c.call_back(new, vec![long(HEADER as i64 + length + 1)], move |c, block| {
            let block = Pointer::of(&c.returned_scalar(&block)?);
            c.write_record(block, HEADER, &[(0, 8, length), (WORD, 8, length)])?;
            c.write_text(block.offset(HEADER), &text)?;
            c.store_pointer(result, block.offset(HEADER))?;
            c.call_library("_ZN{string}D1Ev", vec![address(string)], move |c, _| {
                c.free_private_block(string)?;
                c.give(())
            })
        })
    })
}
