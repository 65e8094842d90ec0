//! The library's own objects, which last for the whole run.

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::Call;

/// The library's static objects by name, and its constant strings by text. Each is made on first use.
#[derive(Clone, Default)]
struct Statics {
    variables: FxHashMap<&'static str, Pointer>,
    texts: FxHashMap<Vec<u8>, Pointer>,
}

impl Call<'_> {
    /// The library's static object of this name, if it has been made.
    pub(crate) fn existing_variable(&self, name: &str) -> Option<Pointer> {
        self.state.get::<Statics>().variables.get(name).copied()
    }

    /// The library's static object of this name. On first use it is made of zeros and handed to `initialise`.
    pub(crate) fn variable(
        &mut self,
        name: &'static str,
        size: u64,
        initialise: impl FnOnce(&mut Self, Pointer) -> Result<(), Stop>,
    ) -> Result<Pointer, Stop> {
        if let Some(pointer) = self.existing_variable(name) {
            return Ok(pointer);
        }
        let pointer = self.guest.define_variable(name, size, 16)?;
        self.state.get_mut::<Statics>().variables.insert(name, pointer);
        initialise(self, pointer)?;
        Ok(pointer)
    }

    /// Makes the program's variable `symbol`, if it defines one, the library's object `name`. Gives its address.
    pub(crate) fn adopt_variable(&mut self, name: &'static str, symbol: &str) -> Option<Pointer> {
        let pointer = self.guest.symbol(symbol)?;
        self.state.get_mut::<Statics>().variables.insert(name, pointer);
        Some(pointer)
    }

    /// A new string that lasts for the whole run. Reports call it `name`.
    pub(crate) fn define_text(&mut self, name: &str, text: &[u8]) -> Result<Pointer, Stop> {
        let pointer = self.guest.define_variable(name, text.len() as u64 + 1, 1)?;
        self.guest.write(pointer, text)?;
        Ok(pointer)
    }

    /// A string that the program may only read. Equal texts share one object.
    pub(crate) fn constant_text(&mut self, text: &[u8]) -> Result<Pointer, Stop> {
        if let Some(&pointer) = self.state.get_mut::<Statics>().texts.get(text) {
            return Ok(pointer);
        }
        let pointer = self.define_text(&format!("a string from `{}`", self.name()), text)?;
        self.guest.make_constant(pointer);
        self.state.get_mut::<Statics>().texts.insert(text.to_vec(), pointer);
        Ok(pointer)
    }

    /// A new array of pointers, ended by null, that lasts for the whole run.
    pub(crate) fn define_pointers(&mut self, name: &str, pointers: &[Pointer]) -> Result<Pointer, Stop> {
        let word = self.word_size();
        let array = self.guest.define_variable(name, (pointers.len() as u64 + 1) * word, word)?;
        self.store_pointers(array, pointers).map(|()| array)
    }
}
