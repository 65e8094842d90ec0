//! The standard exception classes, and the functions by which the library's headers throw them.
//!
//! `logic_error` and `runtime_error` hold a pointer to their message, which copies of the exception share.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;

use super::abi::nothing;
use super::category::{Category, Code};
use super::classes;
use super::names::Members;
use super::string::{Reader, Source};
use super::throw::{CODE, MESSAGE, Messages, new_message, set_message, throw, throw_made, throw_plain};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::libc::stdio::specification::Arguments;
use crate::libc::stdio::{StreamId, printf, write_stream};
use crate::linux::signal;

const IOS_FAILURE: &str = "St8ios_base7failureB5cxx11";

const REGEX_MESSAGES: [&str; 15] = [
    "Invalid collating element in regular expression",
    "Invalid character class in regular expression",
    "Invalid escape in regular expression",
    "Invalid back reference in regular expression",
    "Mismatched '[' and ']' in regular expression",
    "Mismatched '(' and ')' in regular expression",
    "Mismatched '{' and '}' in regular expression",
    "Invalid range in '{}' in regular expression",
    "Invalid character range in regular expression",
    "Insufficient memory to compile regular expression",
    "Invalid '?', '*', or '+' in regular expression",
    "Complexity of regex match exceeded implementation limits",
    "Insufficient memory to determine regex match",
    "Unexpected null character in regular expression",
    "Conflicting regex grammar options",
];

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "St9exception St9bad_alloc St8bad_cast St10bad_typeid St13bad_exception St20bad_array_new_length",
        &[
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("4whatEv", sig!(fn(Ptr) -> Ptr), |c| give_class_name(c, "std::")),
        ],
    ),
    (
        "St17bad_function_call St12bad_weak_ptr",
        &[
            on_linux64("D1Ev", sig!(fn(Ptr)), nothing),
            on_linux64("4whatEv", sig!(fn(Ptr) -> Ptr), |c| give_class_name(c, "")),
        ],
    ),
    (
        "St11logic_error St12domain_error St16invalid_argument St12length_error St12out_of_range St13runtime_error \
         St11range_error St14overflow_error St15underflow_error",
        &[
            on_linux64("C1EPKc", sig!(fn(Ptr, Ptr)), |c| construct(c, Source::c_string)),
            on_linux64("C1ERKN{string}E", sig!(fn(Ptr, Ptr)), |c| construct(c, Source::string)),
            on_linux64("D1Ev", sig!(fn(Ptr)), destroy),
        ],
    ),
    (
        "St12future_error St11regex_error St12system_error St8ios_base7failureB5cxx11",
        &[on_linux64("D1Ev", sig!(fn(Ptr)), destroy)],
    ),
    (
        "St11logic_error St13runtime_error St12future_error St8ios_base7failureB5cxx11",
        &[on_linux64("4whatEv", sig!(fn(Ptr) -> Ptr), |c| c.give_field(MESSAGE, Kind::Pointer))],
    ),
    (
        "St11logic_error St13runtime_error",
        &[
            on_linux64("C1ERKS_ C1EOS_", sig!(fn(Ptr, Ptr)), |c| {
                let (this, message) = (c.pointer(0)?, share_message(c)?);
                classes::set_class(c, this, c.class())?;
                c.store_pointer(this.offset(MESSAGE), message)?;
                c.give(())
            }),
            on_linux64("aSERKS_ aSEOS_", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
                let (field, message) = (c.field(MESSAGE)?, share_message(c)?);
                destroy(c)?;
                c.store_pointer(field, message)?;
                c.give_this()
            }),
        ],
    ),
    (
        IOS_FAILURE,
        &[
            on_linux64("C1EPKcRKSt10error_code", sig!(fn(Ptr, Ptr, Ptr)), |c| construct_failure(c, Source::c_string)),
            on_linux64("C1ERKN{string}E", sig!(fn(Ptr, Ptr)), |c| construct_failure(c, Source::string)),
            on_linux64("C1ERKN{string}ERKSt10error_code", sig!(fn(Ptr, Ptr, Ptr)), |c| {
                construct_failure(c, Source::string)
            }),
        ],
    ),
    (
        "St11regex_error",
        &[on_linux64("C1ENSt15regex_constants10error_typeE", sig!(fn(Ptr, Int)), |c| {
            let (this, code) = (c.pointer(0)?, c.int(1)?);
            classes::set_class(c, this, "St11regex_error")?;
            set_regex_code(c, this, code)?;
            c.give(())
        })],
    ),
    (
        "",
        &[
            on_linux64("_ZSt17__throw_bad_allocv", sig!(fn()), |c| Err(throw_plain(c, "St9bad_alloc"))),
            on_linux64("_ZSt28__throw_bad_array_new_lengthv __cxa_throw_bad_array_new_length", sig!(fn()), |c| {
                Err(throw_plain(c, "St20bad_array_new_length"))
            }),
            on_linux64("_ZSt16__throw_bad_castv __cxa_bad_cast", sig!(fn()), |c| Err(throw_plain(c, "St8bad_cast"))),
            on_linux64("_ZSt18__throw_bad_typeidv __cxa_bad_typeid", sig!(fn()), |c| {
                Err(throw_plain(c, "St10bad_typeid"))
            }),
            on_linux64("_ZSt21__throw_bad_exceptionv", sig!(fn()), |c| Err(throw_plain(c, "St13bad_exception"))),
            on_linux64("_ZSt25__throw_bad_function_callv", sig!(fn()), |c| {
                Err(throw_plain(c, "St17bad_function_call"))
            }),
            on_linux64("_ZSt19__throw_logic_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St11logic_error")),
            on_linux64("_ZSt20__throw_domain_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St12domain_error")),
            on_linux64("_ZSt24__throw_invalid_argumentPKc", sig!(fn(Ptr)), |c| {
                throw_argument(c, "St16invalid_argument")
            }),
            on_linux64("_ZSt20__throw_length_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St12length_error")),
            on_linux64("_ZSt20__throw_out_of_rangePKc", sig!(fn(Ptr)), |c| throw_argument(c, "St12out_of_range")),
            on_linux64("_ZSt21__throw_runtime_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St13runtime_error")),
            on_linux64("_ZSt19__throw_range_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St11range_error")),
            on_linux64("_ZSt22__throw_overflow_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St14overflow_error")),
            on_linux64("_ZSt23__throw_underflow_errorPKc", sig!(fn(Ptr)), |c| throw_argument(c, "St15underflow_error")),
            on_linux64("_ZSt24__throw_out_of_range_fmtPKcz", sig!(fn(Ptr, ...)), |c| {
                let arguments = Arguments::after(c, 0)?;
                let message = printf::format(c, 0, arguments)?;
                Err(throw(c, "St12out_of_range", message))
            }),
            on_linux64("_ZSt20__throw_system_errori", sig!(fn(Int)), |c| {
                let number = c.int(0)?;
                Err(throw_system_error(c, number))
            }),
            on_linux64("_ZSt20__throw_future_errori", sig!(fn(Int)), |c| {
                let code = Code { category: Category::Future, value: c.int(0)? };
                Err(throw_coded(c, "St12future_error", "std::future_error: ", code))
            }),
            on_linux64("_ZSt19__throw_ios_failurePKc", sig!(fn(Ptr)), |c| {
                let context = String::from_utf8_lossy(&c.string(0)?).into_owned();
                Err(throw_ios_failure(c, &context, Code::STREAM))
            }),
            on_linux64("_ZSt19__throw_regex_errorNSt15regex_constants10error_typeE", sig!(fn(Int)), |c| {
                let code = c.int(0)?;
                Err(throw_made(c, "St11regex_error", |c, object| set_regex_code(c, object, code)))
            }),
            on_linux64("_ZSt21__glibcxx_assert_failPKciS0_S0_", sig!(fn(Ptr, Int, Ptr, Ptr)), failed_assertion),
        ],
    ),
];

fn give_class_name(c: &mut Call<'_>, prefix: &str) -> LibraryResult {
    let name = c.class()[2..].trim_start_matches(|next: char| next.is_ascii_digit());
    let text = c.constant_text(format!("{prefix}{name}").as_bytes())?;
    c.give(text)
}

fn set_regex_code(c: &mut Call<'_>, object: Pointer, code: i32) -> Result<(), Stop> {
    set_message(c, object, REGEX_MESSAGES.get(code as usize).unwrap_or(&"regex error").as_bytes())?;
    c.store_int(object.offset(CODE), code)
}

fn construct(c: &mut Call<'_>, read: impl Reader) -> LibraryResult {
    let (this, text) = (c.pointer(0)?, read(c, 1)?);
    classes::set_class(c, this, c.class())?;
    let message = new_message(c, this, text.length())?;
    text.write(c, message)?;
    c.give(())
}

fn construct_failure(c: &mut Call<'_>, read: impl Reader) -> LibraryResult {
    let (this, context) = (c.pointer(0)?, read(c, 1)?.inspect(c)?);
    let code = if c.parameter_count() > 2 { c.pointer(2).and_then(|code| Code::load(c, code))? } else { Code::STREAM };
    classes::set_class(c, this, IOS_FAILURE)?;
    set_message(c, this, &[&context, &b": "[..], code.message().as_bytes()].concat())?;
    code.store(c, this.offset(CODE))?;
    c.give(())
}

/// The message of the exception in argument 1, with one more owner.
fn share_message(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let other = c.pointer(1)?;
    let message = c.load_pointer(other.offset(MESSAGE))?;
    c.guest.read(message, 1)?;
    *c.state.get_mut::<Messages>().0.entry(message.address).or_default() += 1;
    Ok(message)
}

pub(super) fn destroy(c: &mut Call<'_>) -> LibraryResult {
    let field = c.field(MESSAGE)?;
    let message = c.load_pointer(field)?;
    match c.state.get_mut::<Messages>().0.remove(&message.address) {
        Some(owners @ 2..) => drop(c.state.get_mut::<Messages>().0.insert(message.address, owners - 1)),
        _ => c.free_private_block(message)?,
    }
    c.give(())
}

fn throw_argument(c: &mut Call<'_>, class: &str) -> LibraryResult {
    let message = c.string(0)?;
    Err(throw(c, class, message))
}

fn throw_coded(c: &mut Call<'_>, class: &str, prefix: &str, code: Code) -> Failure {
    throw_made(c, class, |c, object| {
        set_message(c, object, format!("{prefix}{}", code.message()).as_bytes())?;
        code.store(c, object.offset(CODE))
    })
}

pub(super) fn throw_system_error(c: &mut Call<'_>, number: i32) -> Failure {
    throw_coded(c, "St12system_error", "", Code { category: Category::Generic, value: number })
}

pub(super) fn throw_ios_failure(c: &mut Call<'_>, context: &str, code: Code) -> Failure {
    throw_coded(c, "St13__ios_failure", &format!("{context}: "), code)
}

/// What a broken precondition calls under `_GLIBCXX_ASSERTIONS`.
fn failed_assertion(c: &mut Call<'_>) -> LibraryResult {
    let [file, function, condition] =
        [0, 2, 3].map(|index| c.string(index).map(|text| String::from_utf8_lossy(&text).into_owned()));
    let (file, line, function, condition) = (file?, c.int(1)?, function?, condition?);
    write_stream(
        c,
        StreamId::STDERR,
        format!("{file}:{line}: {function}: Assertion '{condition}' failed.\n").as_bytes(),
    )?;
    signal::abort(c, format!("the C++ library's assertion `{condition}` failed"))
}
