//! Descriptions of how to call, what to call, and what to catch.

use llvet_ir as ir;

use crate::{Attribute, Convention, Function, Slot, Type, Value};

/// How a function is called: its result, parameters, convention and attributes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(crate) result: Type,
    pub(crate) params: Vec<Type>,
    pub(crate) variadic: bool,
    pub(crate) convention: ir::Convention,
    pub(crate) attributes: Vec<(Slot, Attribute)>,
}

impl Signature {
    /// A signature in the C convention.
    pub fn new(result: Type, params: &[Type]) -> Self {
        Self { result, params: params.to_vec(), variadic: false, convention: ir::Convention::C, attributes: Vec::new() }
    }

    /// The same, taking any further arguments.
    #[must_use]
    pub fn variadic(self) -> Self {
        Self { variadic: true, ..self }
    }

    /// The same, in another convention.
    #[must_use]
    pub fn convention(self, convention: Convention) -> Self {
        Self { convention: convention.internal(), ..self }
    }

    /// The same, in `cc number`: for a convention that [`Convention`] does not name.
    #[must_use]
    pub fn numbered_convention(self, number: u32) -> Self {
        Self { convention: ir::Convention(number), ..self }
    }

    /// The same, with one more attribute.
    ///
    /// C needs `"signext"` or `"zeroext"` on each integer of fewer than 32 bits, since its type does not say which. The
    /// attributes that decide how a value is passed are repeated at each direct call, and all at an indirect one.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Linkage, Signature, Slot, Type, Value};
    ///
    /// let mut b = Builder::new();
    /// let takes_char = Signature::new(Type::VOID, &[Type::I8]).attribute(Slot::Param(0), "signext");
    /// let show = b.function("show", &takes_char, Linkage::External)?;
    /// let main = b.function("main", &Signature::new(Type::VOID, &[]), Linkage::External)?;
    /// let entry = b.block(main, "entry")?;
    /// b.switch_to(entry)?;
    /// b.call(show, &[Value::int(Type::I8, -1)])?;
    /// b.ret(None)?;
    /// assert!(b.finish()?.to_string().contains("call void @show(i8 signext -1)"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    #[must_use]
    pub fn attribute(mut self, slot: Slot, attribute: impl Into<Attribute>) -> Self {
        self.attributes.push((slot, attribute.into()));
        self
    }

    /// The type of the result.
    pub fn result_type(&self) -> Type {
        self.result
    }

    /// The types of the fixed parameters.
    pub fn param_types(&self) -> &[Type] {
        &self.params
    }

    /// Whether it takes further arguments.
    pub fn is_variadic(&self) -> bool {
        self.variadic
    }

    /// The convention, if [`Convention`] names it.
    pub fn calling_convention(&self) -> Option<Convention> {
        Convention::of(self.convention)
    }
}

/// What a call calls. A [`Function`] converts to one.
#[derive(Clone, Debug)]
pub struct Callee {
    pub(crate) target: Target,
    pub(crate) bundles: Vec<(String, Vec<Value>)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Target {
    Direct(Function),
    Indirect(Value, Signature),
    Assembly(Assembly, Signature),
}

impl Callee {
    fn new(target: Target) -> Self {
        Self { target, bundles: Vec::new() }
    }

    /// The function that `pointer` points to, which must have this signature.
    pub fn indirect(pointer: Value, signature: &Signature) -> Self {
        Self::new(Target::Indirect(pointer, signature.clone()))
    }

    /// Inline assembly, whose inputs are the parameters of `signature` and whose outputs are its result.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Assembly, Builder, Callee, Linkage, Signature, Type};
    ///
    /// let mut b = Builder::new();
    /// let unary = Signature::new(Type::I32, &[Type::I32]);
    /// let swap = b.function("swap", &unary, Linkage::External)?;
    /// let entry = b.block(swap, "entry")?;
    /// b.switch_to(entry)?;
    /// let swapped = b.call(Callee::assembly(Assembly::new("bswap $0", "=r,0").pure(), &unary), &b.params(swap)?)?;
    /// b.ret(swapped)?;
    /// assert!(b.finish()?.to_string().contains(r#"call i32 asm "bswap $0", "=r,0"(i32 %0)"#));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn assembly(assembly: Assembly, signature: &Signature) -> Self {
        Self::new(Target::Assembly(assembly, signature.clone()))
    }

    /// The same, called with one more operand bundle, such as `"deopt"`.
    #[must_use]
    pub fn bundle(mut self, tag: &str, operands: &[Value]) -> Self {
        self.bundles.push((tag.to_owned(), operands.to_vec()));
        self
    }
}

impl From<Function> for Callee {
    fn from(function: Function) -> Self {
        Self::new(Target::Direct(function))
    }
}

/// Inline assembly, for [`Callee::assembly`].
#[derive(Clone, Debug)]
pub struct Assembly {
    pub(crate) text: String,
    pub(crate) constraints: String,
    pub(crate) side_effect: bool,
    pub(crate) align_stack: bool,
    pub(crate) intel_dialect: bool,
    pub(crate) unwind: bool,
}

impl Assembly {
    /// Assembly that has side effects. LangRef's "Inline Assembler Expressions" describes both strings.
    pub fn new(text: &str, constraints: &str) -> Self {
        let (text, constraints) = (text.to_owned(), constraints.to_owned());
        Self { text, constraints, side_effect: true, align_stack: false, intel_dialect: false, unwind: false }
    }

    /// The same, with no effect that its constraints do not state.
    #[must_use]
    pub fn pure(self) -> Self {
        Self { side_effect: false, ..self }
    }

    /// The same, needing the stack aligned as for a call.
    #[must_use]
    pub fn align_stack(self) -> Self {
        Self { align_stack: true, ..self }
    }

    /// The same, in Intel's syntax.
    #[must_use]
    pub fn intel_dialect(self) -> Self {
        Self { intel_dialect: true, ..self }
    }

    /// The same, able to throw.
    #[must_use]
    pub fn unwind(self) -> Self {
        Self { unwind: true, ..self }
    }
}

/// What a [landing pad](crate::Builder::landing_pad) is entered for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clause {
    /// Any exception that passes through.
    Cleanup,
    /// An exception of the type that this constant pointer describes; null stands for any.
    Catch(Value),
    /// An exception of none of the types in this constant array.
    Filter(Value),
}
