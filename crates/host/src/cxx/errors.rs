//! The standard exception classes, and the functions by which the library's headers throw them.
//!
//! `logic_error` and `runtime_error` hold a pointer to their message, which copies of the exception share.

use llvet_machine::{Kind, Pointer};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::abi::{WORD, nothing};
use super::category::{Category, Code};
use super::names::Members;
use super::string::{Reader, Source};
use super::{classes, exception};
use crate::call::{Call, Failure, Outcome};
use crate::stdio::{self, Arguments, StreamId};

/// The offsets of the message, and of the code of an exception that has one.
const MESSAGE: u64 = WORD;
const CODE: u64 = 2 * WORD;

const IOS_FAILURE: &str = "St8ios_base7failureB5cxx11";

/// How many exceptions share each message, by its address.
pub(super) type Messages = FxHashMap<u64, u64>;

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
        &[("D1Ev", nothing), ("4whatEv", |c| give_class_name(c, "std::"))],
    ),
    ("St17bad_function_call St12bad_weak_ptr", &[("D1Ev", nothing), ("4whatEv", |c| give_class_name(c, ""))]),
    (
        "St11logic_error St12domain_error St16invalid_argument St12length_error St12out_of_range St13runtime_error \
         St11range_error St14overflow_error St15underflow_error",
        &[
            ("C1EPKc", |c| construct(c, Source::c_string)),
            ("C1ERKN{string}E", |c| construct(c, Source::string)),
            ("D1Ev", destroy),
        ],
    ),
    ("St12future_error St11regex_error St12system_error St8ios_base7failureB5cxx11", &[("D1Ev", destroy)]),
    (
        "St11logic_error St13runtime_error St12future_error St8ios_base7failureB5cxx11",
        &[("4whatEv", |c| c.give_field(MESSAGE, Kind::Pointer))],
    ),
    (
        "St11logic_error St13runtime_error",
        &[
            ("C1ERKS_ C1EOS_", |c| {
                let (this, message) = (c.pointer(0)?, share_message(c)?);
                classes::set_class(c, this, own_class(c))?;
                c.store_pointer(this.offset(MESSAGE), message)?;
                c.give(())
            }),
            ("aSERKS_ aSEOS_", |c| {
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
            ("C1EPKcRKSt10error_code", |c| construct_failure(c, Source::c_string)),
            ("C1ERKN{string}E C1ERKN{string}ERKSt10error_code", |c| construct_failure(c, Source::string)),
        ],
    ),
    (
        "St11regex_error",
        &[("C1ENSt15regex_constants10error_typeE", |c| {
            let (this, code) = (c.pointer(0)?, c.int(1)?);
            classes::set_class(c, this, "St11regex_error")?;
            set_regex_code(c, this, code)?;
            c.give(())
        })],
    ),
    (
        "",
        &[
            ("_ZSt17__throw_bad_allocv", |c| Err(throw_plain(c, "St9bad_alloc"))),
            ("_ZSt28__throw_bad_array_new_lengthv __cxa_throw_bad_array_new_length", |c| {
                Err(throw_plain(c, "St20bad_array_new_length"))
            }),
            ("_ZSt16__throw_bad_castv __cxa_bad_cast", |c| Err(throw_plain(c, "St8bad_cast"))),
            ("_ZSt18__throw_bad_typeidv __cxa_bad_typeid", |c| Err(throw_plain(c, "St10bad_typeid"))),
            ("_ZSt21__throw_bad_exceptionv", |c| Err(throw_plain(c, "St13bad_exception"))),
            ("_ZSt25__throw_bad_function_callv", |c| Err(throw_plain(c, "St17bad_function_call"))),
            ("_ZSt19__throw_logic_errorPKc", |c| throw_argument(c, "St11logic_error")),
            ("_ZSt20__throw_domain_errorPKc", |c| throw_argument(c, "St12domain_error")),
            ("_ZSt24__throw_invalid_argumentPKc", |c| throw_argument(c, "St16invalid_argument")),
            ("_ZSt20__throw_length_errorPKc", |c| throw_argument(c, "St12length_error")),
            ("_ZSt20__throw_out_of_rangePKc", |c| throw_argument(c, "St12out_of_range")),
            ("_ZSt21__throw_runtime_errorPKc", |c| throw_argument(c, "St13runtime_error")),
            ("_ZSt19__throw_range_errorPKc", |c| throw_argument(c, "St11range_error")),
            ("_ZSt22__throw_overflow_errorPKc", |c| throw_argument(c, "St14overflow_error")),
            ("_ZSt23__throw_underflow_errorPKc", |c| throw_argument(c, "St15underflow_error")),
            ("_ZSt24__throw_out_of_range_fmtPKcz", |c| {
                let arguments = Arguments::after(c, 0)?;
                let message = stdio::format(c, 0, arguments)?;
                Err(throw(c, "St12out_of_range", message))
            }),
            ("_ZSt20__throw_system_errori", |c| {
                let number = c.int(0)?;
                Err(throw_system_error(c, number))
            }),
            ("_ZSt20__throw_future_errori", |c| {
                let code = Code { category: Category::Future, value: c.int(0)? };
                Err(throw_coded(c, "St12future_error", "std::future_error: ", code))
            }),
            ("_ZSt19__throw_ios_failurePKc", |c| {
                let context = String::from_utf8_lossy(&c.string(0)?).into_owned();
                Err(throw_ios_failure(c, &context, Code::STREAM))
            }),
            ("_ZSt19__throw_regex_errorNSt15regex_constants10error_typeE", |c| {
                let code = c.int(0)?;
                Err(throw_made(c, "St11regex_error", |c, object| set_regex_code(c, object, code)))
            }),
            ("_ZSt21__glibcxx_assert_failPKciS0_S0_", failed_assertion),
        ],
    ),
];

/// The class that the running function is a member of, which lies directly in `std`.
fn own_class(c: &Call<'_>) -> &'static str {
    let name = c.name.trim_start_matches("_ZN").trim_start_matches('K');
    let digits = name[2..].bytes().take_while(u8::is_ascii_digit).count();
    &name[..2 + digits + name[2..2 + digits].parse().unwrap_or(0)]
}

fn give_class_name(c: &mut Call<'_>, prefix: &str) -> Outcome {
    let name = own_class(c)[2..].trim_start_matches(|next: char| next.is_ascii_digit());
    let text = c.constant_text(format!("{prefix}{name}").as_bytes())?;
    c.give(text)
}

fn set_message(c: &mut Call<'_>, object: Pointer, text: Source) -> Result<(), Stop> {
    let message = c.private_block(text.length().saturating_add(1))?;
    text.write(c, message)?;
    c.guest.write(message.offset(text.length()), &[0])?;
    c.system.cxx.messages.insert(message.address, 1);
    c.store_pointer(object.offset(MESSAGE), message)
}

fn set_regex_code(c: &mut Call<'_>, object: Pointer, code: i32) -> Result<(), Stop> {
    set_message(c, object, Source::Bytes(REGEX_MESSAGES.get(code as usize).unwrap_or(&"regex error").as_bytes()))?;
    c.store_int(object.offset(CODE), code)
}

fn construct(c: &mut Call<'_>, read: Reader) -> Outcome {
    let (this, text) = (c.pointer(0)?, read(c, 1)?);
    classes::set_class(c, this, own_class(c))?;
    set_message(c, this, text)?;
    c.give(())
}

fn construct_failure(c: &mut Call<'_>, read: Reader) -> Outcome {
    let (this, context) = (c.pointer(0)?, read(c, 1)?.inspect(c)?);
    let code = if c.args().len() > 2 { c.pointer(2).and_then(|code| Code::load(c, code))? } else { Code::STREAM };
    classes::set_class(c, this, IOS_FAILURE)?;
    set_message(c, this, Source::Bytes(&[&context, &b": "[..], code.message().as_bytes()].concat()))?;
    code.store(c, this.offset(CODE))?;
    c.give(())
}

/// The message of the exception in argument 1, with one more owner.
fn share_message(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let other = c.pointer(1)?;
    let message = c.load_pointer(other.offset(MESSAGE))?;
    c.guest.read(message, 1)?;
    *c.system.cxx.messages.entry(message.address).or_default() += 1;
    Ok(message)
}

fn destroy(c: &mut Call<'_>) -> Outcome {
    let field = c.field(MESSAGE)?;
    let message = c.load_pointer(field)?;
    match c.system.cxx.messages.remove(&message.address) {
        Some(owners @ 2..) => drop(c.system.cxx.messages.insert(message.address, owners - 1)),
        _ => c.free_private_block(message)?,
    }
    c.give(())
}

/// Throws an object of `class`, whose fields `fill` sets.
fn throw_made(c: &mut Call<'_>, class: &str, fill: impl FnOnce(&mut Call<'_>, Pointer) -> Result<(), Stop>) -> Failure {
    let made = c.require_x86_64_layout().and_then(|()| c.private_block(CODE + 2 * WORD));
    let filled = made.and_then(|object| fill(c, object).map(|()| object));
    let outcome = filled.map_err(Failure::from).and_then(|object| exception::throw(c, object, class));
    c.divert(outcome)
}

/// Throws an exception that holds nothing.
pub(super) fn throw_plain(c: &mut Call<'_>, class: &str) -> Failure {
    throw_made(c, class, |_, _| Ok(()))
}

/// Throws a `logic_error` or `runtime_error` of this class.
pub(super) fn throw(c: &mut Call<'_>, class: &str, message: impl AsRef<[u8]>) -> Failure {
    throw_made(c, class, |c, object| set_message(c, object, Source::Bytes(message.as_ref())))
}

fn throw_argument(c: &mut Call<'_>, class: &str) -> Outcome {
    let message = c.string(0)?;
    Err(throw(c, class, message))
}

fn throw_coded(c: &mut Call<'_>, class: &str, prefix: &str, code: Code) -> Failure {
    throw_made(c, class, |c, object| {
        set_message(c, object, Source::Bytes(format!("{prefix}{}", code.message()).as_bytes()))?;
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
fn failed_assertion(c: &mut Call<'_>) -> Outcome {
    let [file, function, condition] =
        [0, 2, 3].map(|index| c.string(index).map(|text| String::from_utf8_lossy(&text).into_owned()));
    let (file, line, function, condition) = (file?, c.int(1)?, function?, condition?);
    c.write_stream(
        StreamId::STDERR,
        format!("{file}:{line}: {function}: Assertion '{condition}' failed.\n").as_bytes(),
    )?;
    Err(c.abort(format_args!("the C++ library's assertion `{condition}` failed")).into())
}
