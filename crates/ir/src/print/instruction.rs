//! Writes instructions.

use super::Writer;
use super::types::closing_parenthesis;
use crate::{
    Align, Atomic, Block, Call, CastOp, Clause, Convention, Flags, Inst, InstData, InstKind, Symbol, TailKind, Type,
    Value,
};

impl Writer<'_> {
    pub(super) fn value(&mut self, value: Value) {
        match value {
            Value::Inst(inst) => self.local(self.locals().insts[inst]),
            Value::Param(index) => self.local(self.locals().params[index as usize]),
            Value::Constant(constant) => self.constant(constant),
            Value::Metadata(node) => self.node_reference(node),
        }
    }

    fn type_of(&self, value: Value) -> Type {
        self.module.type_of(self.locals().function, value)
    }

    /// `T value`
    pub(super) fn operand(&mut self, value: Value) {
        self.ty(self.type_of(value));
        self.text(" ");
        self.value(value);
    }

    fn operands(&mut self, values: impl IntoIterator<Item = Value>) {
        self.separated(values, Self::operand);
    }

    fn label(&mut self, block: Block) {
        self.text("label ");
        self.block(block);
    }

    fn label_after(&mut self, prefix: &str, block: Block) {
        self.text(prefix);
        self.label(block);
    }

    fn value_after(&mut self, prefix: &str, value: Value) {
        self.text(prefix);
        self.value(value);
    }

    fn type_after(&mut self, prefix: &str, ty: Type) {
        self.text(prefix);
        self.ty(ty);
    }

    /// An instruction up to its attachments.
    pub(super) fn instruction(&mut self, inst: Inst) {
        let data = &self.locals().function[inst];
        if data.ty != Type::VOID {
            self.value(inst.into());
            self.text(" = ");
        }
        let flags = match &data.kind {
            InstKind::Unreachable => return self.text("unreachable"),
            // LLVM 22 has no fast-math flags here, and dropping one only defines more.
            InstKind::Cast { op: CastOp::SiToFp | CastOp::UiToFp, .. } => data.flags.without(Flags::FAST),
            _ => data.flags,
        };
        if let Some(tail) = data.kind.as_call().and_then(|call| call.tail) {
            put!(self, "{tail} ");
        }
        self.opcode(data.kind.opcode(), flags);
        if data.kind.is_terminator() { self.terminator(&data.kind) } else { self.operation(data) }
    }

    fn operation(&mut self, data: &InstData) {
        match &data.kind {
            &InstKind::Binary { lhs, rhs, .. }
            | &InstKind::ICmp { lhs, rhs, .. }
            | &InstKind::FCmp { lhs, rhs, .. } => {
                match data.kind {
                    InstKind::ICmp { predicate, .. } => put!(self, "{predicate} "),
                    InstKind::FCmp { predicate, .. } => put!(self, "{predicate} "),
                    _ => {}
                }
                self.operand(lhs);
                self.value_after(", ", rhs);
            }
            &InstKind::Cast { value, .. } => {
                self.operand(value);
                self.type_after(" to ", data.ty);
            }
            &InstKind::VaArg { list } => {
                self.operand(list);
                self.type_after(", ", data.ty);
            }
            InstKind::Phi { incoming } => {
                self.ty(data.ty);
                self.separated(incoming, |writer, &(value, block)| {
                    writer.value_after(if writer.out.ends_with(' ') { "[ " } else { " [ " }, value);
                    writer.list(", ", [block], " ]", Self::block);
                });
            }
            &InstKind::ShuffleVector { lhs, rhs, mask } => self.operands([lhs, rhs, mask.into()]),
            InstKind::ExtractValue { indices, .. } | InstKind::InsertValue { indices, .. } => {
                self.operands(data.kind.operands());
                indices.iter().for_each(|index| put!(self, ", {index}"));
            }
            InstKind::Gep { source, .. } => {
                self.ty(*source);
                self.list(", ", data.kind.operands(), "", Self::operand);
            }
            InstKind::BitExtract { .. } => {
                self.ty(data.ty);
                self.list(", ", data.kind.operands(), "", Self::operand);
            }
            InstKind::Call { call } => self.call(call),
            InstKind::LandingPad { cleanup, clauses } => {
                self.ty(data.ty);
                self.text_if(*cleanup, "\n          cleanup");
                for clause @ &(Clause::Catch(value) | Clause::Filter(value)) in clauses {
                    self.text(if matches!(clause, Clause::Catch(_)) {
                        "\n          catch "
                    } else {
                        "\n          filter "
                    });
                    self.typed_constant(value);
                }
            }
            InstKind::CatchPad { parent, args } | InstKind::CleanupPad { parent, args } => {
                self.value_after("within ", *parent);
                self.list(" [", args.iter().copied(), "]", Self::operand);
            }
            _ => self.memory_operation(data),
        }
    }

    /// The memory instructions, and those that are just a list of typed operands.
    fn memory_operation(&mut self, data: &InstData) {
        match data.kind {
            InstKind::Alloca { allocated, count, align, inalloca, swifterror } => {
                self.text_if(inalloca, "inalloca ");
                self.text_if(swifterror, "swifterror ");
                self.ty(allocated);
                count.into_iter().for_each(|count| self.list(", ", [count], "", Self::operand));
                self.alignment(align);
                if let space @ 1.. = self.address_space(data.ty) {
                    put!(self, ", addrspace({space})");
                }
            }
            InstKind::Load { align, volatile, atomic, .. } | InstKind::Store { align, volatile, atomic, .. } => {
                self.text_if(atomic.is_some(), "atomic ");
                self.text_if(volatile, "volatile ");
                self.text_if(atomic.is_some_and(|atomic| atomic.elementwise), "elementwise ");
                if data.ty != Type::VOID {
                    self.list("", [data.ty], ", ", Self::ty);
                }
                self.operands(data.kind.operands());
                atomic.into_iter().for_each(|atomic| self.atomic(" ", atomic));
                self.alignment(align);
            }
            InstKind::Fence { atomic } => self.atomic("", atomic),
            InstKind::CmpXchg { atomic, failure, align, volatile, weak, .. } => {
                self.text_if(weak, "weak ");
                self.text_if(volatile, "volatile ");
                self.operands(data.kind.operands());
                self.atomic(" ", atomic);
                put!(self, " {failure}");
                self.alignment(align);
            }
            InstKind::AtomicRmw { op, pointer, value, atomic, align, volatile } => {
                self.text_if(volatile, "volatile ");
                self.text_if(atomic.elementwise, "elementwise ");
                put!(self, "{op} ");
                self.operands([pointer, value]);
                self.atomic(" ", atomic);
                self.alignment(align);
            }
            _ => self.operands(data.kind.operands()),
        }
    }

    fn atomic(&mut self, prefix: &str, Atomic { ordering, scope, .. }: Atomic) {
        self.text(prefix);
        if scope != Symbol::EMPTY {
            self.list("syncscope(", [scope], ") ", Self::string);
        }
        self.text(ordering.keyword());
    }

    pub(super) fn alignment(&mut self, align: Option<Align>) {
        if let Some(align) = align {
            put!(self, ", align {}", align.bytes());
        }
    }

    fn terminator(&mut self, kind: &InstKind) {
        match kind {
            InstKind::Ret { value: None } => self.text("void"),
            InstKind::Br { target } => self.label(*target),
            &InstKind::CondBr { condition, if_true, if_false } => {
                self.operand(condition);
                self.list(", ", [if_true, if_false], "", Self::label);
            }
            InstKind::Switch { value, default, cases } => {
                self.operand(*value);
                self.list(", ", [*default], " [", Self::label);
                for &(case, target) in cases {
                    self.text("\n    ");
                    self.typed_constant(case);
                    self.label_after(", ", target);
                }
                self.text("\n  ]");
            }
            InstKind::IndirectBr { address, targets } => {
                self.operand(*address);
                self.list(", [", targets.iter().copied(), "]", Self::label);
            }
            InstKind::Invoke { call, normal, unwind } => {
                self.call(call);
                self.label_after("\n          to ", *normal);
                self.unwind_target(Some(*unwind));
            }
            InstKind::CallBr { call, default, indirect } => {
                self.call(call);
                self.label_after("\n          to ", *default);
                self.list(" [", indirect.iter().copied(), "]", Self::label);
            }
            InstKind::CatchSwitch { parent, handlers, unwind } => {
                self.value_after("within ", *parent);
                self.list(" [", handlers.iter().copied(), "]", Self::label);
                self.unwind_target(*unwind);
            }
            &InstKind::CatchRet { pad, target } => {
                self.value_after("from ", pad);
                self.label_after(" to ", target);
            }
            &InstKind::CleanupRet { pad, unwind } => {
                self.value_after("from ", pad);
                self.unwind_target(unwind);
            }
            _ => self.operands(kind.operands()),
        }
    }

    fn unwind_target(&mut self, target: Option<Block>) {
        match target {
            Some(block) => self.label_after(" unwind ", block),
            None => self.text(" unwind to caller"),
        }
    }

    /// A convention after a space, unless it is the default.
    pub(super) fn convention(&mut self, convention: Convention) {
        if convention != Convention::C {
            put!(self, " {convention}");
        }
    }

    /// `addrspace(N)` after a space, where leaving it out would not mean the same to every reader.
    pub(super) fn code_address_space(&mut self, space: u32) {
        if space != 0 || self.module.data_layout().program_address_space != 0 {
            put!(self, " addrspace({space})");
        }
    }

    fn call(&mut self, call: &Call) {
        let signature = self.module.types.as_function(call.ty);
        self.out.pop();
        self.convention(call.convention);
        self.attributes(call.attributes.result);
        self.code_address_space(self.address_space(self.type_of(call.callee)));
        self.type_after(
            " ",
            signature.filter(|signature| !signature.variadic).map_or(call.ty, |signature| signature.result),
        );
        self.value_after(" ", call.callee);
        let forwards = call.tail == Some(TailKind::MustTail) && self.locals().function.variadic;
        self.list(
            "(",
            call.args.iter().enumerate(),
            closing_parenthesis(forwards, call.args.len()),
            |writer, (index, &arg)| {
                writer.ty(writer.type_of(arg));
                writer.attributes(call.attributes.param(index));
                writer.value_after(" ", arg);
            },
        );
        self.function_attributes(call.attributes.function);
        if !call.bundles.is_empty() {
            self.list(" [ ", &call.bundles, " ]", |writer, bundle| {
                writer.string(bundle.tag);
                writer.list("(", bundle.args.iter().copied(), ")", Self::operand);
            });
        }
    }
}
