//! Calls of functions, of pointers and of inline assembly, and tail calls.

use llvet_ir::{self as ir, AsmConstraint, Bundle, Call, ConstantKind, InstKind, TailKind};

use super::Builder;
use crate::call::Target;
use crate::misuse::{NOT_APPLICABLE, OUT_OF_RANGE, WRONG_COUNT, WRONG_TYPE};
use crate::{Assembly, Callee, Diagnostic, Signature, Value};

impl Builder {
    /// A call whose arguments fit its callee, and that passes them as the callee expects.
    pub(super) fn checked_call(&mut self, callee: Callee, args: &[Value]) -> Result<Call, Diagnostic> {
        let (mut call, name) = match callee.target {
            Target::Direct(function) => {
                let ty = self.walk().own_function(function)?.ty;
                let mut call = Call::new(ty, self.operand(function.address())?.0, Vec::new());
                self.state_abi(&mut call);
                (call, format!("@{}", self.module.global_name(function.global)))
            }
            Target::Indirect(pointer, signature) => {
                let pointer = self.operand_of_type(pointer, ir::Type::PTR, "the callee")?;
                (self.stated_call(pointer, &signature)?, "the callee".to_owned())
            }
            Target::Assembly(assembly, signature) => {
                let assembly = self.assembly(&assembly, &signature)?;
                (self.stated_call(assembly.into(), &signature)?, "the assembly".to_owned())
            }
        };
        let ir::FunctionType { params, variadic, .. } = self.call_type(&call).clone();
        let (wanted, given) = (params.len(), args.len());
        let (least, plural) = (if variadic { "at least " } else { "" }, if wanted == 1 { "" } else { "s" });
        let fits = given == wanted || variadic && given > wanted;
        require!(self, fits, WRONG_COUNT, "{name} takes {least}{wanted} argument{plural}, not {given}");
        for (index, &arg) in args.iter().enumerate() {
            let (arg, found) = self.operand(arg)?;
            let wanted = params.get(index).copied().unwrap_or(found);
            self.require_type(found, wanted, format_args!("argument {} of {name}", index + 1))?;
            call.args.push(arg);
        }
        for (tag, operands) in &callee.bundles {
            let args =
                operands.iter().map(|&operand| Ok(self.operand(operand)?.0)).collect::<Result<_, Diagnostic>>()?;
            call.bundles.push(Bundle { tag: self.module.symbols.intern(tag), args });
        }
        Ok(call)
    }

    /// A call, with no arguments yet, that states all of `signature`.
    fn stated_call(&mut self, callee: ir::Value, signature: &Signature) -> Result<Call, Diagnostic> {
        let ty = self.function_type(signature)?;
        let attributes = self.attribute_list(signature, ty)?;
        Ok(Call { attributes, convention: signature.convention, ..Call::new(ty, callee, Vec::new()) })
    }

    fn assembly(&mut self, assembly: &Assembly, signature: &Signature) -> Result<ir::Constant, Diagnostic> {
        let parsed = AsmConstraint::parse_all(&assembly.constraints).map_err(|why| self.misuse(OUT_OF_RANGE, why))?;
        let (wanted, given) = (parsed.iter().filter(|it| it.takes_argument()).count(), signature.params.len());
        require!(self, wanted == given, WRONG_COUNT, "the constraints take {wanted} arguments, not {given}");
        let &Assembly { side_effect, align_stack, intel_dialect, unwind, .. } = assembly;
        let [text, constraints] = [&assembly.text, &assembly.constraints].map(|text| self.module.symbols.intern(text));
        let assembly = ir::InlineAsm { text, constraints, side_effect, align_stack, intel_dialect, unwind };
        Ok(self.module.constants.intern(ir::Type::PTR, ConstantKind::InlineAsm(Box::new(assembly))))
    }

    pub(super) fn call_type(&self, call: &Call) -> &ir::FunctionType {
        self.module.types.as_function(call.ty).expect("a call has a function type")
    }

    pub(super) fn emit_call(&mut self, call: Call) -> Result<Value, Diagnostic> {
        let result = self.call_type(&call).result;
        self.emit(InstKind::Call { call: Box::new(call) }, result)
    }

    /// `call`, in the callee's convention. If the callee gives nothing, the result's type is `void`.
    pub fn call(&mut self, callee: impl Into<Callee>, args: &[Value]) -> Result<Value, Diagnostic> {
        let call = self.checked_call(callee.into(), args)?;
        self.emit_call(call)
    }

    /// Ends the block with a `musttail` call and the `ret` of its result, so that the stack does not grow.
    ///
    /// Caller and callee need one convention and one result type. Unless that convention is
    /// [`Convention::Tail`](crate::Convention::Tail) or its like for Swift, they need the same parameters too.
    pub fn tail_call(&mut self, callee: impl Into<Callee>, args: &[Value]) -> Result<(), Diagnostic> {
        let call = self.checked_call(callee.into(), args)?;
        let (ours, theirs) = (self.body(self.open_block()?.function), self.call_type(&call));
        let allows_any = matches!(ours.convention, ir::Convention::TAIL | ir::Convention::SWIFT_TAIL);
        let differs = match () {
            () if ours.convention != call.convention => Some("convention"),
            () if ours.result != theirs.result => Some("result type"),
            () if !allows_any && !ours.params.iter().map(|it| &it.ty).eq(&theirs.params) => {
                Some("parameters, or `tailcc`")
            }
            () => None,
        };
        require!(self, differs.is_none(), WRONG_TYPE, "a tail call needs its caller's {}", differs.unwrap_or_default());
        require!(self, !ours.variadic && !theirs.variadic, NOT_APPLICABLE, "a tail call cannot be variadic");
        self.require_block_end()?;
        let result = self.emit_call(Call { tail: Some(TailKind::MustTail), ..call })?;
        self.ret(result)
    }
}
