//! Appends Cranelift's instructions on 64-bit words, and folds those whose operands are known.

use std::cell::{Cell, RefCell};

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, Function, InstBuilder, InstructionData, JumpTableData, MemFlagsData, Opcode, Signature,
    StackSlot, StackSlotData, StackSlotKind, Type, Value,
};
use cranelift_codegen::isa::CallConv;

/// A 64-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Int {
    Known(u64),
    Computed(Value),
}

pub(super) const ZERO: Int = Int::Known(0);

/// The type of 1, 2, 4 or 8 bytes.
pub(super) fn type_of_size(size: u8) -> Type {
    match size {
        1 => I8,
        2 => I16,
        4 => I32,
        _ => I64,
    }
}

/// It is shared, since each copy of an integer domain appends to it.
pub(super) struct Builder<'f> {
    function: RefCell<&'f mut Function>,
    block: Cell<Block>,
    convention: CallConv,
}

impl<'f> Builder<'f> {
    /// Starts a function of words that gives a word, and gives its parameters.
    pub fn new<const N: usize>(
        function: &'f mut Function,
        convention: CallConv,
        types: [Type; N],
    ) -> (Self, [Value; N]) {
        function.signature = signature(convention, &types);
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        let parameters = types.map(|ty| function.dfg.append_block_param(block, ty));
        (Self { function: RefCell::new(function), block: Cell::new(block), convention }, parameters)
    }

    pub fn emit<T>(&self, append: impl FnOnce(&mut FuncCursor<'_>) -> T) -> T {
        append(&mut FuncCursor::new(&mut self.function.borrow_mut()).at_bottom(self.block.get()))
    }

    pub fn new_block(&self) -> Block {
        let mut function = self.function.borrow_mut();
        let block = function.dfg.make_block();
        function.layout.append_block(block);
        block
    }

    /// One that is placed out of the way of the rest.
    pub fn cold_block(&self) -> Block {
        let block = self.new_block();
        self.function.borrow_mut().layout.set_cold(block);
        block
    }

    pub fn parameter(&self, block: Block) -> Int {
        Int::Computed(self.function.borrow_mut().dfg.append_block_param(block, I64))
    }

    pub fn block(&self) -> Block {
        self.block.get()
    }

    pub fn switch_to(&self, block: Block) {
        self.block.set(block);
    }

    /// Fills another block, and comes back.
    pub fn within(&self, block: Block, fill: impl FnOnce()) {
        let here = self.block.replace(block);
        fill();
        self.block.set(here);
    }

    pub fn jump(&self, to: Block, args: &[Int]) {
        let args: Vec<_> = args.iter().map(|&arg| BlockArg::Value(self.value(arg))).collect();
        self.emit(|at| at.ins().jump(to, &args));
    }

    /// Jumps to the block that a 32-bit index numbers.
    pub fn jump_by_table(&self, index: Value, blocks: &[Block], default: Block) {
        self.emit(|at| {
            let mut call = |block| at.func.dfg.block_call(block, &[]);
            let table = JumpTableData::new(call(default), &blocks.iter().map(|&it| call(it)).collect::<Vec<_>>());
            let table = at.func.create_jump_table(table);
            at.ins().br_table(index, table)
        });
    }

    /// The address of the frame's registers.
    pub fn frame(&self) -> Int {
        Int::Computed(self.emit(|at| at.ins().get_pinned_reg(I64)))
    }

    /// A word of the native stack.
    pub fn stack_slot(&self) -> StackSlot {
        self.function.borrow_mut().create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3))
    }

    pub fn address_of(&self, slot: StackSlot) -> Int {
        Int::Computed(self.emit(|at| at.ins().stack_addr(I64, slot, 0)))
    }

    /// Calls a native function that gives a word.
    pub fn call(&self, callee: Int, args: &[Value]) -> Int {
        let callee = self.value(callee);
        Int::Computed(self.emit(|at| {
            let types: Vec<_> = args.iter().map(|&arg| at.func.dfg.value_type(arg)).collect();
            let signature = at.func.import_signature(signature(self.convention, &types));
            let call = at.ins().call_indirect(signature, callee, args);
            at.func.dfg.first_result(call)
        }))
    }

    pub fn value(&self, int: Int) -> Value {
        self.narrow(int, I64)
    }

    /// The low bits of a word.
    pub fn narrow(&self, int: Int, ty: Type) -> Value {
        self.emit(|at| match int {
            Int::Known(bits) => at.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
            Int::Computed(value) if ty == I64 => value,
            Int::Computed(value) => match definition(at.func, value) {
                Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) if at.func.dfg.value_type(arg) == ty => {
                    arg
                }
                _ => at.ins().ireduce(ty, value),
            },
        })
    }

    /// Extends an integer of any type by zeros.
    pub fn widen(&self, value: Value) -> Int {
        let is_word = self.function.borrow().dfg.value_type(value) == I64;
        Int::Computed(if is_word { value } else { self.emit(|at| at.ins().uextend(I64, value)) })
    }

    /// Whether a word is sure to have no bit set from `width` on.
    pub fn fits(&self, int: Int, width: u32) -> bool {
        let function = self.function.borrow();
        match int {
            _ if width >= 64 => true,
            Int::Known(bits) => bits >> width == 0,
            Int::Computed(value) => match definition(&function, value) {
                Some(InstructionData::Unary { opcode: Opcode::Uextend, arg }) => {
                    function.dfg.value_type(arg).bits() <= width
                }
                Some(InstructionData::Load { opcode: Opcode::Uload8, .. }) => width >= 8,
                Some(InstructionData::Load { opcode: Opcode::Uload16, .. }) => width >= 16,
                Some(InstructionData::Load { opcode: Opcode::Uload32, .. }) => width >= 32,
                _ => false,
            },
        }
    }

    /// A word as the sum of another and a constant.
    fn as_sum(&self, int: Int) -> (Int, u64) {
        let function = self.function.borrow();
        if let Int::Computed(value) = int
            && let Some(InstructionData::Binary { opcode: Opcode::Iadd, args: [a, b] }) = definition(&function, value)
            && let Some(InstructionData::UnaryImm { opcode: Opcode::Iconst, imm }) = definition(&function, b)
        {
            return (Int::Computed(a), imm.bits() as u64);
        }
        (int, 0)
    }

    fn binary(&self, opcode: Opcode, a: Int, b: Int, fold: impl FnOnce(u64, u64) -> u64) -> Int {
        match (a, b) {
            (Int::Known(a), Int::Known(b)) => Int::Known(fold(a, b)),
            _ => self.binary_in(I64, opcode, a, b),
        }
    }

    /// An operation on the low bits of two words.
    pub fn binary_in(&self, ty: Type, opcode: Opcode, a: Int, b: Int) -> Int {
        let (a, b) = (self.narrow(a, ty), self.narrow(b, ty));
        self.widen(self.emit(|at| {
            let (inst, dfg) = at.ins().Binary(opcode, ty, a, b);
            dfg.first_result(inst)
        }))
    }

    pub fn add(&self, a: Int, b: Int) -> Int {
        match (a, b) {
            (other, ZERO) | (ZERO, other) => other,
            (Int::Known(_), Int::Computed(_)) => self.add(b, a),
            (_, Int::Known(addend)) if let (rest, earlier @ 1..) = self.as_sum(a) => {
                self.add(rest, Int::Known(earlier.wrapping_add(addend)))
            }
            _ => self.binary(Opcode::Iadd, a, b, u64::wrapping_add),
        }
    }

    pub fn plus(&self, a: Int, offset: i64) -> Int {
        self.add(a, Int::Known(offset as u64))
    }

    pub fn sub(&self, a: Int, b: Int) -> Int {
        if b == ZERO { a } else { self.binary(Opcode::Isub, a, b, u64::wrapping_sub) }
    }

    pub fn mul(&self, a: Int, b: Int) -> Int {
        match b {
            Int::Known(factor) if factor.is_power_of_two() => self.shl(a, Int::Known(factor.ilog2().into())),
            _ => self.binary(Opcode::Imul, a, b, u64::wrapping_mul),
        }
    }

    pub fn and(&self, a: Int, b: Int) -> Int {
        match b {
            ZERO => ZERO,
            Int::Known(mask) if mask & mask.wrapping_add(1) == 0 && self.fits(a, mask.count_ones()) => a,
            Int::Known(0xffff_ffff) if matches!(a, Int::Computed(_)) => self.widen(self.narrow(a, I32)),
            _ => self.binary(Opcode::Band, a, b, |a, b| a & b),
        }
    }

    pub fn or(&self, a: Int, b: Int) -> Int {
        match (a, b) {
            (other, ZERO) | (ZERO, other) => other,
            _ => self.binary(Opcode::Bor, a, b, |a, b| a | b),
        }
    }

    pub fn xor(&self, a: Int, b: Int) -> Int {
        self.binary(Opcode::Bxor, a, b, |a, b| a ^ b)
    }

    /// This and the two below take the amount modulo 64.
    pub fn shl(&self, a: Int, amount: Int) -> Int {
        if amount == ZERO { a } else { self.binary(Opcode::Ishl, a, amount, |a, by| a.wrapping_shl(by as u32)) }
    }

    pub fn lshr(&self, a: Int, amount: Int) -> Int {
        if amount == ZERO { a } else { self.binary(Opcode::Ushr, a, amount, |a, by| a.wrapping_shr(by as u32)) }
    }

    pub fn ashr(&self, a: Int, amount: Int) -> Int {
        let fold = |a, by| (a as i64).wrapping_shr(by as u32) as u64;
        if amount == ZERO { a } else { self.binary(Opcode::Sshr, a, amount, fold) }
    }

    /// Extends the low `width` bits by their sign.
    pub fn signed(&self, a: Int, width: u32) -> Int {
        if let (Int::Computed(_), 8 | 16 | 32) = (a, width) {
            let narrow = self.narrow(a, type_of_size(width as u8 / 8));
            return Int::Computed(self.emit(|at| at.ins().sextend(I64, narrow)));
        }
        let spare = Int::Known((64 - width).into());
        self.ashr(self.shl(a, spare), spare)
    }

    /// Loads 1, 2, 4 or 8 bytes, and extends them by zeros.
    pub fn load(&self, size: u8, address: Int, offset: i32) -> Int {
        let (address, flags) = (self.value(address), MemFlagsData::new().with_notrap());
        Int::Computed(self.emit(|at| match size {
            1 => at.ins().uload8(I64, flags, address, offset),
            2 => at.ins().uload16(I64, flags, address, offset),
            4 => at.ins().uload32(flags, address, offset),
            _ => at.ins().load(I64, flags, address, offset),
        }))
    }

    pub fn store(&self, size: u8, address: Int, offset: i32, bits: Int) {
        let (address, value) = (self.value(address), self.narrow(bits, type_of_size(size)));
        self.emit(|at| at.ins().store(MemFlagsData::new().with_notrap(), value, address, offset));
    }
}

fn signature(convention: CallConv, parameters: &[Type]) -> Signature {
    let params = parameters.iter().map(|&ty| AbiParam::new(ty)).collect();
    Signature { params, returns: vec![AbiParam::new(I64)], call_conv: convention }
}

fn definition(function: &Function, value: Value) -> Option<InstructionData> {
    function.dfg.value_def(value).inst().map(|inst| function.dfg.insts[inst])
}
