//! Exceptions, as on every target but Windows: `invoke`, landing pads and `resume`.

use llvet_ir::{self as ir, InstKind, TypeData};

use super::{Builder, Class};
use crate::misuse::{NOT_APPLICABLE, WRONG_COUNT, WRONG_TYPE};
use crate::uses::{Used, User};
use crate::{Block, Callee, Clause, Diagnostic, Function, Type, Value};

impl Builder {
    /// Names the routine that reads a function's landing pads, such as C++'s `__gxx_personality_v0`.
    pub fn set_personality(&mut self, function: Function, routine: impl Into<Value>) -> Result<(), Diagnostic> {
        self.walk().own_function(function)?;
        let routine = self.constant(routine.into())?;
        self.require_class(self.module[routine].ty, Class::Pointer, "the personality")?;
        self.body_mut(function).personality = Some(routine);
        self.note(Used::Constant(routine), User::Global(function.global));
        Ok(())
    }

    /// Ends the block with a call that goes on at `normal`, or at the [landing pad](Self::landing_pad) of `unwind` if the
    /// callee throws. The result can be used only by way of `normal`.
    ///
    /// ```
    /// # use llvet_builder as llvet;
    /// use llvet::{Builder, Clause, Linkage, Signature, Type};
    ///
    /// let mut b = Builder::new();
    /// let routine = b.function("__gxx_personality_v0", &Signature::new(Type::I32, &[]).variadic(), Linkage::External)?;
    /// let action = Signature::new(Type::VOID, &[]);
    /// let [work, unlock, guard] = ["work", "unlock", "guard"].map(|it| b.function(it, &action, Linkage::External).unwrap());
    /// b.set_personality(guard, routine)?;
    /// let (entry, done, failed) = (b.block(guard, "entry")?, b.block(guard, "done")?, b.block(guard, "failed")?);
    /// b.switch_to(entry)?;
    /// b.invoke(work, &[], done, failed)?;
    /// b.switch_to(failed)?;
    /// let exception = b.landing_pad(&[Clause::Cleanup])?;
    /// b.call(unlock, &[])?;
    /// b.resume(exception)?;
    /// b.switch_to(done)?;
    /// b.tail_call(unlock, &[])?;
    /// assert!(b.finish()?.to_string().contains("resume { ptr, i32 } %0"));
    /// # Ok::<(), llvet::Diagnostic>(())
    /// ```
    pub fn invoke(
        &mut self,
        callee: impl Into<Callee>,
        args: &[Value],
        normal: Block,
        unwind: Block,
    ) -> Result<Value, Diagnostic> {
        let (call, normal, unwind) =
            (self.checked_call(callee.into(), args)?, self.target(normal)?, self.target(unwind)?);
        require!(self, normal != unwind, NOT_APPLICABLE, "`invoke` needs two different blocks");
        let result = self.call_type(&call).result;
        self.emit(InstKind::Invoke { call: Box::new(call), normal, unwind }, result)
    }

    /// Starts a block that `invoke` unwinds to. It gives a `{ ptr, i32 }`: the exception, and which clause it matched.
    ///
    /// The function needs [`set_personality`](Self::set_personality).
    pub fn landing_pad(&mut self, clauses: &[Clause]) -> Result<Value, Diagnostic> {
        let block = self.open_block()?;
        self.require_personality("landingpad")?;
        let body = self.body(block.function);
        let is_first = body.first_non_phi(block.id) == self.before && body.layout.entry() != Some(block.id);
        require!(self, is_first, NOT_APPLICABLE, "`landingpad` must start a block other than the entry");
        require!(self, !clauses.is_empty(), WRONG_COUNT, "`landingpad` needs a clause");
        let mut checked = Vec::new();
        for &clause in clauses {
            match clause {
                Clause::Cleanup => {}
                Clause::Catch(ty) => {
                    let ty = self.constant(ty)?;
                    self.require_class(self.module[ty].ty, Class::Pointer, "what `catch` takes")?;
                    checked.push(ir::Clause::Catch(ty));
                }
                Clause::Filter(types) => {
                    let types = self.constant(types)?;
                    let ty = self.module[types].ty;
                    let is_array = matches!(self.module[ty], TypeData::Array { .. });
                    require!(self, is_array, WRONG_TYPE, "what `filter` takes is {}, not an array", self.show(ty));
                    checked.push(ir::Clause::Filter(types));
                }
            }
        }
        let ty = self.struct_type(&[Type::PTR, Type::I32]).and_then(|ty| self.value_type(ty))?;
        self.emit(InstKind::LandingPad { cleanup: clauses.contains(&Clause::Cleanup), clauses: checked.into() }, ty)
    }

    /// Ends the block by sending what a landing pad gave on to the caller.
    pub fn resume(&mut self, exception: Value) -> Result<(), Diagnostic> {
        self.require_personality("resume")?;
        let (value, _) = self.operand(exception)?;
        self.emit_void(InstKind::Resume { value })
    }

    fn require_personality(&self, opcode: &str) -> Result<(), Diagnostic> {
        let has_one = self.body(self.open_block()?.function).personality.is_some();
        require!(self, has_one, NOT_APPLICABLE, "a function with `{opcode}` needs `set_personality`");
        Ok(())
    }
}
