//! Throwing and catching, `std::exception_ptr` and `std::terminate`.
//!
//! The thrown object's address also serves as the exception that the machine carries to landing pads. The object lives
//! while it is in flight, is being handled or has an `exception_ptr`, and each of these counts as a reference.

use llvet_machine::{Pointer, Reply, SyncId, ThreadId};
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::abi::{WORD, address};
use super::names::Members;
use super::{classes, rtti};
use crate::call::{Call, Failure, LibraryResult, on_linux64, sig};
use crate::libc::stdio::{StreamId, write_stream};
use crate::linux::signal;

const DEFAULT_HANDLER: &str = "_ZN9__gnu_cxx27__verbose_terminate_handlerEv";

#[derive(Clone, Default)]
pub(super) struct Exceptions {
    /// By the address of the object.
    alive: FxHashMap<u64, Exception>,
    threads: FxHashMap<ThreadId, Activity>,
    terminate_handler: Option<Pointer>,
}

#[derive(Clone, Copy)]
struct Exception {
    object: Pointer,
    type_info: Pointer,
    destructor: Pointer,
    references: u64,
}

/// One thread's exceptions, newest last.
#[derive(Clone, Default)]
struct Activity {
    flying: Vec<Flight>,
    caught: Vec<Pointer>,
    is_terminating: bool,
}

#[derive(Clone)]
struct Flight {
    object: Pointer,
    /// What the handler that matched last gets.
    adjusted: Pointer,
}

pub(super) const FUNCTIONS: &[Members] = &[
    (
        "",
        &[
            on_linux64("__cxa_allocate_exception", sig!(fn(Long) -> Ptr), |c| {
                let size = c.size(0)?;
                let object = c.private_block(size.max(1))?;
                c.give(object)
            }),
            on_linux64("__cxa_free_exception", sig!(fn(Ptr)), |c| {
                let object = c.pointer(0)?;
                c.state.get_mut::<Exceptions>().alive.remove(&object.address);
                c.free_private_block(object)?;
                c.give(())
            }),
            on_linux64("__cxa_init_primary_exception", sig!(fn(Ptr, Ptr, Ptr) -> Ptr), |c| {
                let object = register_arguments(c)?;
                c.give(object)
            }),
            on_linux64("__cxa_throw", sig!(fn(Ptr, Ptr, Ptr)), |c| {
                let object = register_arguments(c)?;
                raise(c, object)
            }),
            on_linux64("__cxa_rethrow", sig!(fn()), |c| match current(c) {
                Some(object) => raise(c, object),
                None => terminate(c),
            }),
            on_linux64("__cxa_get_exception_ptr", sig!(fn(Ptr) -> Ptr), |c| {
                let object = c.pointer(0)?;
                let index = flight_of(c, object)?;
                let adjusted = activity(c).flying[index].adjusted;
                c.give(adjusted)
            }),
            on_linux64("__cxa_begin_catch", sig!(fn(Ptr) -> Ptr), |c| {
                let object = c.pointer(0)?;
                let adjusted = begin_catch(c, object)?;
                c.give(adjusted)
            }),
            on_linux64("__cxa_end_catch", sig!(fn()), |c| match activity(c).caught.pop() {
                Some(object) => release(c, object),
                None => c.give(()),
            }),
            on_linux64("__cxa_current_exception_type", sig!(fn() -> Ptr), |c| {
                let object = current(c);
                give_type(c, object)
            }),
            on_linux64("__cxa_call_unexpected", sig!(fn(Ptr)), |c| {
                let object = c.pointer(0)?;
                begin_catch(c, object)?;
                terminate(c)
            }),
            on_linux64("_ZSt18uncaught_exceptionv", sig!(fn() -> Bool), |c| {
                let is_unwinding = is_unwinding(c);
                c.give(is_unwinding)
            }),
            on_linux64("_ZSt19uncaught_exceptionsv", sig!(fn() -> Int), |c| {
                let count = activity(c).flying.len();
                c.give(count)
            }),
            on_linux64("_ZSt17current_exceptionv", sig!(fn(Ptr)), |c| {
                let (result, object) = (c.pointer(0)?, current(c));
                c.store_pointer(result, object.unwrap_or(Pointer::NULL))?;
                object.map(|object| retain(c, object)).transpose()?;
                c.give(())
            }),
            on_linux64("_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE", sig!(fn(Ptr)), |c| {
                match held(c, 0)? {
                    Some(object) => raise(c, object),
                    None => Err(c.misuse(format_args!("gets a null `exception_ptr`")).into()),
                }
            }),
            on_linux64("_ZSt9terminatev _ZSt10unexpectedv", sig!(fn()), terminate),
            on_linux64("_ZSt13set_terminatePFvvE", sig!(fn(Ptr) -> Ptr), |c| {
                let (new, old) = (c.pointer(0)?, terminate_handler(c)?);
                c.state.get_mut::<Exceptions>().terminate_handler = (!new.is_null()).then_some(new);
                c.give(old)
            }),
            on_linux64("_ZSt13get_terminatev", sig!(fn() -> Ptr), |c| {
                let handler = terminate_handler(c)?;
                c.give(handler)
            }),
            on_linux64(DEFAULT_HANDLER, sig!(fn()), explain_and_abort),
        ],
    ),
    (
        "St15__exception_ptr13exception_ptr",
        &[
            on_linux64("C1EPv", sig!(fn(Ptr, Ptr)), |c| {
                let (this, object) = (c.pointer(0)?, c.pointer(1)?);
                c.store_pointer(this, object)?;
                add_reference(c)
            }),
            on_linux64("9_M_addrefEv", sig!(fn(Ptr)), add_reference),
            on_linux64("10_M_releaseEv", sig!(fn(Ptr)), |c| drop_reference(c, 0)),
            on_linux64("20__cxa_exception_typeEv", sig!(fn(Ptr) -> Ptr), |c| {
                let object = held(c, 0)?;
                give_type(c, object)
            }),
        ],
    ),
    // Each of these holds an `exception_ptr` after its virtual table.
    (
        "St16nested_exception St13__future_base12_Result_base",
        &[on_linux64("D1Ev", sig!(fn(Ptr)), |c| drop_reference(c, WORD))],
    ),
    (
        "St13__future_base12_Result_base",
        &[on_linux64("C1Ev", sig!(fn(Ptr)), |c| {
            let this = c.pointer(0)?;
            classes::set_class(c, this, "St13__future_base12_Result_base")?;
            c.store_pointer(this.offset(WORD), Pointer::NULL)?;
            c.give(())
        })],
    ),
];

fn activity<'a>(c: &'a mut Call<'_>) -> &'a mut Activity {
    c.state.get_mut::<Exceptions>().threads.entry(c.guest.thread()).or_default()
}

pub(super) fn is_unwinding(c: &mut Call<'_>) -> bool {
    !activity(c).flying.is_empty()
}

/// The exception that the innermost active handler caught.
fn current(c: &mut Call<'_>) -> Option<Pointer> {
    activity(c).caught.last().copied()
}

/// What the `exception_ptr` at this offset of the first argument holds.
fn held(c: &mut Call<'_>, offset: u64) -> Result<Option<Pointer>, Stop> {
    let field = c.field(offset)?;
    Ok(Some(c.load_pointer(field)?).filter(|object| !object.is_null()))
}

fn exception<'a>(c: &'a mut Call<'_>, object: Pointer) -> Result<&'a mut Exception, Stop> {
    if !c.state.get::<Exceptions>().alive.contains_key(&object.address) {
        return Err(c.invalid_handle(object, "an exception"));
    }
    c.state.get_mut::<Exceptions>().alive.get_mut(&object.address).ok_or(Stop)
}

fn give_type(c: &mut Call<'_>, object: Option<Pointer>) -> LibraryResult {
    let type_info = object.map_or(Ok(Pointer::NULL), |object| exception(c, object).map(|it| it.type_info))?;
    c.give(type_info)
}

fn register(c: &mut Call<'_>, object: Pointer, type_info: Pointer, destructor: Pointer) {
    c.state
        .get_mut::<Exceptions>()
        .alive
        .insert(object.address, Exception { object, type_info, destructor, references: 0 });
}

fn register_arguments(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    let (object, type_info, destructor) = (c.pointer(0)?, c.pointer(1)?, c.pointer(2)?);
    register(c, object, type_info, destructor);
    Ok(object)
}

fn retain(c: &mut Call<'_>, object: Pointer) -> Result<(), Stop> {
    exception(c, object).map(|exception| exception.references += 1)
}

fn add_reference(c: &mut Call<'_>) -> LibraryResult {
    held(c, 0)?.map(|object| retain(c, object)).transpose()?;
    c.give(())
}

fn drop_reference(c: &mut Call<'_>, offset: u64) -> LibraryResult {
    match held(c, offset)? {
        Some(object) => release(c, object),
        None => c.give(()),
    }
}

/// Ends a reference, and with the last one the object.
fn release(c: &mut Call<'_>, object: Pointer) -> LibraryResult {
    let exception = exception(c, object)?;
    exception.references = exception.references.saturating_sub(1);
    let Exception { object, destructor, references, .. } = *exception;
    if references > 0 {
        c.guest.release(SyncId(object.address));
        return c.give(());
    }
    c.guest.acquire(SyncId(object.address));
    c.state.get_mut::<Exceptions>().alive.remove(&object.address);
    let free = move |c: &mut Call<'_>| {
        c.free_private_block(object)?;
        c.give(())
    };
    if destructor.is_null() { free(c) } else { c.call_back(destructor, vec![address(object)], move |c, _| free(c)) }
}

/// Throws an object of one of the library's classes, made by `private_block`.
pub(super) fn throw(c: &mut Call<'_>, object: Pointer, class: &str) -> LibraryResult {
    classes::set_class(c, object, class)?;
    let (type_info, destructor) = (classes::type_info(c, class)?, c.virtual_function(object, 0)?);
    register(c, object, type_info, destructor);
    raise(c, object)
}

fn raise(c: &mut Call<'_>, object: Pointer) -> LibraryResult {
    retain(c, object)?;
    activity(c).flying.push(Flight { object, adjusted: object });
    pass_on(c, object)
}

/// Lets an exception that is in flight go on from the running function.
pub(super) fn pass_on(c: &mut Call<'_>, object: Pointer) -> LibraryResult {
    let uncaught = c.then(move |c, _| {
        begin_catch(c, object)?;
        terminate(c)
    });
    Ok(Reply::Unwind { exception: object, uncaught })
}

/// Handles an exception that reached the running function by doing nothing.
pub(super) fn swallow(
    c: &mut Call<'_>,
    object: Pointer,
    rest: impl FnOnce(&mut Call<'_>) -> LibraryResult + Clone + 'static,
) -> LibraryResult {
    begin_catch(c, object)?;
    c.call_library("__cxa_end_catch", Vec::new(), |c, _| rest(c))
}

fn flight_of(c: &mut Call<'_>, object: Pointer) -> Result<usize, Stop> {
    let index = activity(c).flying.iter().rposition(|flight| flight.object.address == object.address);
    index.ok_or_else(|| c.unsupported(format_args!("of an exception that C++ did not throw")))
}

fn begin_catch(c: &mut Call<'_>, object: Pointer) -> Result<Pointer, Stop> {
    let index = flight_of(c, object)?;
    let flight = activity(c).flying.remove(index);
    activity(c).caught.push(flight.object);
    Ok(flight.adjusted)
}

/// Whether a handler for this type takes the exception. One from another language has no C++ type.
pub(crate) fn catches(c: &mut Call<'_>, object: Pointer, type_info: Pointer) -> Result<bool, Stop> {
    if !c.state.get::<Exceptions>().alive.contains_key(&object.address) {
        return Ok(false);
    }
    let Some(adjusted) = as_type(c, object, type_info)? else { return Ok(false) };
    let index = flight_of(c, object)?;
    activity(c).flying[index].adjusted = adjusted;
    Ok(true)
}

fn as_type(c: &mut Call<'_>, object: Pointer, type_info: Pointer) -> Result<Option<Pointer>, Stop> {
    let Exception { object, type_info: thrown, .. } = *exception(c, object)?;
    let (thrown, wanted) = (rtti::type_at(c, thrown)?, rtti::type_at(c, type_info)?);
    rtti::match_handler(c, &thrown, object, &wanted)
}

fn terminate_handler(c: &mut Call<'_>) -> Result<Pointer, Stop> {
    c.state.get::<Exceptions>().terminate_handler.map_or_else(|| c.library_function(DEFAULT_HANDLER), Ok)
}

fn terminate(c: &mut Call<'_>) -> LibraryResult {
    let Some(handler) = c.state.get::<Exceptions>().terminate_handler else { return explain_and_abort(c) };
    c.guest.end_promises();
    c.try_call(handler, Vec::new(), |c, _| signal::abort(c, "the terminate handler did not end the program".into()))
}

/// The default terminate handler.
fn explain_and_abort(c: &mut Call<'_>) -> LibraryResult {
    const WHAT: u64 = 2;
    c.guest.end_promises();
    if std::mem::replace(&mut activity(c).is_terminating, true) {
        return abort(c, "recursively", "`std::terminate` was called again".to_owned());
    }
    let Some(object) = current(c) else {
        return abort(c, "without an active exception", "`std::terminate` was called".to_owned());
    };
    let (thrown, standard) = (exception(c, object)?.type_info, classes::type_info(c, "St9exception")?);
    let name = rtti::type_at(c, thrown)?.spelling();
    let when = format!("after throwing an instance of '{name}'");
    let why = format!("an exception of type `{name}` was not handled");
    let Some(base) = as_type(c, object, standard)? else { return abort(c, &when, why) };
    let what = c.virtual_function(base, WHAT)?;
    c.call_back(what, vec![address(base)], move |c, text| {
        let text = Pointer::of(&c.returned_scalar(&text)?);
        let text = String::from_utf8_lossy(c.text(text)?).into_owned();
        abort(c, &format!("{when}\n  what():  {text}"), format!("{why}: {text}"))
    })
}

fn abort(c: &mut Call<'_>, when: &str, why: String) -> LibraryResult {
    match write_stream(c, StreamId::STDERR, format!("terminate called {when}\n").as_bytes()) {
        Err(Failure::Stop) => Err(Failure::Stop),
        _ => signal::abort(c, why),
    }
}
