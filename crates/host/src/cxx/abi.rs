//! C++'s types in registers and memory, and calls of virtual functions and of the library's own.

use llvet_machine::{HostFunction, Kind, Pointer, Reply, Wakeup};
use llvet_semantics::{Rule, Scalar, Stop, Value};
use rustc_hash::FxHashMap;

use super::names;
use crate::call::{Call, LibraryFunction, LibraryResult, signed};

/// The size of a pointer.
pub(super) const WORD: u64 = 8;

/// What is left to do after a step that may call the program, and that gives a `T`.
pub(super) trait Rest<T>: FnOnce(&mut Call<'_>, T) -> LibraryResult + Clone + 'static {}

impl<T, F: FnOnce(&mut Call<'_>, T) -> LibraryResult + Clone + 'static> Rest<T> for F {}

pub(super) fn address(pointer: Pointer) -> Value {
    pointer.to_scalar(64).into()
}

pub(super) fn long(value: i64) -> Value {
    Scalar::int(64, value as u64).into()
}

pub(super) fn int(value: i32) -> Value {
    Scalar::int(32, u64::from(value as u32)).into()
}

/// Returns a structure that travels in two registers.
pub(super) fn give_two(first: Value, second: Value) -> LibraryResult {
    Ok(Reply::Return(Value::List([first, second].into())))
}

/// The bytes from `start` to `end`.
pub(super) fn distance(start: Pointer, end: Pointer) -> u64 {
    end.address.wrapping_sub(start.address)
}

/// The body of a destructor or another function with nothing to do.
pub(super) fn nothing(c: &mut Call<'_>) -> LibraryResult {
    c.give(())
}

/// The addresses of the library's functions, tables and type descriptions, by symbol.
#[derive(Clone)]
pub(crate) struct Symbols {
    pub(super) addresses: FxHashMap<String, Pointer>,
    /// Finds a function of the C++ or C library. Virtual tables name their functions, as they do for a linker.
    pub(super) find_function: fn(&str) -> Option<HostFunction>,
    pub(super) find_c_function: FindC,
}

/// Finds a function of the C library.
type FindC = fn(&str) -> Option<&'static LibraryFunction>;

impl Symbols {
    pub(crate) fn new(find_function: fn(&str) -> Option<HostFunction>, find_c_function: FindC) -> Self {
        Self { addresses: FxHashMap::default(), find_function, find_c_function }
    }
}

impl Default for Symbols {
    fn default() -> Self {
        Self::new(|_| None, |_| None)
    }
}

impl Call<'_> {
    /// The address of a field of `*this`, which is the first argument.
    pub(super) fn field(&mut self, offset: u64) -> Result<Pointer, Stop> {
        Ok(self.pointer(0)?.offset(offset))
    }

    /// Returns a reference to `*this`.
    pub(super) fn give_this(&mut self) -> LibraryResult {
        let this = self.pointer(0)?;
        self.give(this)
    }

    /// Returns a field of `*this` as it is.
    pub(super) fn give_field(&mut self, offset: u64, kind: Kind) -> LibraryResult {
        let field = self.field(offset)?;
        Ok(Reply::Return(self.guest.load(field, kind)?.into()))
    }

    /// A `bool` argument.
    pub(super) fn boolean(&mut self, index: usize) -> Result<bool, Stop> {
        Ok(self.argument(index, Kind::Int(1))?.bits.low_u64() != 0)
    }

    pub(super) fn load_byte(&mut self, pointer: Pointer) -> Result<u8, Stop> {
        Ok(self.load_defined(pointer, Kind::Int(8))?.bits.low_u64() as u8)
    }

    pub(super) fn load_size(&mut self, pointer: Pointer) -> Result<u64, Stop> {
        Ok(self.load_defined(pointer, Kind::Int(64))?.bits.low_u64())
    }

    pub(super) fn store_size(&mut self, pointer: Pointer, value: u64) -> Result<(), Stop> {
        self.store_long(pointer, value as i64)
    }

    /// Exchanges bytes with their state.
    pub(super) fn swap_bytes(&mut self, a: Pointer, b: Pointer, length: u64) -> Result<(), Stop> {
        let spare = self.private_block(length)?;
        self.guest.copy(spare, a, length)?;
        self.guest.copy(a, b, length)?;
        self.guest.copy(b, spare, length)?;
        self.free_private_block(spare)
    }

    /// The address of a function of the C++ or C library.
    ///
    /// # Panics
    /// If no table has it.
    pub(super) fn library_function(&mut self, name: &str) -> Result<Pointer, Stop> {
        if let Some(&pointer) = self.state.get::<Symbols>().addresses.get(name) {
            return Ok(pointer);
        }
        let whole = names::expand(name);
        let function = (self.state.get::<Symbols>().find_function)(&whole);
        let pointer =
            self.guest.function_pointer(&whole, function.expect("the library names only functions that it has"))?;
        self.state.get_mut::<Symbols>().addresses.insert(name.to_owned(), pointer);
        Ok(pointer)
    }

    /// Calls a function of the C++ or C library, and goes on with its result.
    pub(super) fn call_library(&mut self, name: &str, args: Vec<Value>, rest: impl Rest<Value>) -> LibraryResult {
        let callee = self.library_function(name)?;
        self.call_back(callee, args, rest)
    }

    /// The same, for a member of a template for the running function's character type.
    pub(super) fn call_member(&mut self, name: &str, args: Vec<Value>, rest: impl Rest<Value>) -> LibraryResult {
        self.call_library(&self.char_type().name(name), args, rest)
    }

    /// Calls a function pointer, and returns its result.
    pub(super) fn hand_over(&mut self, callee: Pointer, args: Vec<Value>) -> LibraryResult {
        self.call_back(callee, args, |_, result| Ok(Reply::Return(result)))
    }

    /// Calls a function pointer, and goes on with its result or with the exception that it threw.
    pub(super) fn try_call(
        &mut self,
        callee: Pointer,
        args: Vec<Value>,
        rest: impl Rest<Result<Value, Pointer>>,
    ) -> LibraryResult {
        let then = self.then(|c, wakeup| match wakeup {
            Wakeup::Returned(value) => rest(c, Ok(value)),
            Wakeup::Threw(exception) => rest(c, Err(exception)),
            _ => rest(c, Ok(Value::VOID)),
        });
        Ok(Reply::Try { callee, args, then })
    }

    /// The function in a slot of an object's virtual table.
    pub(super) fn virtual_function(&mut self, object: Pointer, slot: u64) -> Result<Pointer, Stop> {
        let table = self.load_pointer(object)?;
        self.load_pointer(table.offset(slot * WORD))
    }

    /// The body of a public member that passes its arguments to a virtual one.
    pub(super) fn delegate(&mut self, slot: u64) -> LibraryResult {
        let this = self.pointer(0)?;
        let callee = self.virtual_function(this, slot)?;
        self.hand_over(callee, self.args().to_vec())
    }

    /// What a callback returned, or the first part of it, which the library goes on to inspect.
    pub(super) fn returned_scalar(&mut self, value: &Value) -> Result<Scalar, Stop> {
        let Some(Value::Scalar(scalar)) = value.parts().first() else {
            let why = format_args!("a function that `{}` calls returns nothing", self.name());
            return Err(self.guest.fatal(Rule::CallSignature, why));
        };
        if scalar.origin().is_some() {
            self.guest.require_defined(
                Rule::LibraryInput,
                "the result of a function that the library calls",
                scalar,
            )?;
        }
        Ok(scalar.clone())
    }

    pub(super) fn returned_integer(&mut self, value: &Value) -> Result<i64, Stop> {
        Ok(signed(&self.returned_scalar(value)?))
    }
}

/// The program's operator of this name, or else the library's.
pub(super) fn operator_named(c: &mut Call<'_>, name: &str) -> Result<Pointer, Stop> {
    c.guest.symbol(name).map_or_else(|| c.library_function(name), Ok)
}
