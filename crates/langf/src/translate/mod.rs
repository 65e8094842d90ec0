//! Translates a program: functions to functions, fragments to blocks, and their parameters to phis.
//!
//! Parameters, results, phis and fields are all `ptr addrspace(1)`, even when they hold integers. docs/langf.md gives
//! the representation, and the limits of `llc` that shape it.

mod calls;
mod checks;
mod fragment;
mod primops;
mod spill;
mod words;

use llvet_builder::{
    Block, Builder, CastOp, Convention, Diagnostic, Function, Linkage, Module, Signature, Type, Value, Variable,
};
use rustc_hash::FxHashMap;

use self::calls::REGISTER_PARAMS;
use self::checks::Known;
use self::spill::Spills;
use self::words::tagged;
use crate::Position;
use crate::program::{self, CheckedProgram};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// The type of every value that outlives a fragment.
const WORD: Type = Type::GC_PTR;
const STRATEGY: &str = "statepoint-example";

/// What a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// To be compiled, and linked with [`RUNTIME`](crate::RUNTIME). llvet can run it too.
    Native,
    /// To be run by llvet alone: the same code, with calls that report operands of the wrong kind.
    Checked,
}

struct Translator<'a> {
    program: &'a CheckedProgram,
    mode: Mode,
    b: Builder,
    functions: Vec<Function>,
    /// What has been declared so far.
    externals: FxHashMap<String, Function>,
    literals: FxHashMap<&'a [u8], Value>,
    extra_arguments: Option<Value>,

    /// For each fragment of the function being translated: its block and its phis, unless it is unreachable.
    targets: Vec<Option<(Block, Vec<Value>)>>,
    function: usize,
    /// For each variable of the fragment so far: a `WORD`, a tagged `i64`, or an `i1`.
    variables: Vec<Value>,
    known: Vec<Known>,
    last_uses: Vec<Option<usize>>,
    /// Holds at least the variables that are live and not spilled, and is pruned at each statepoint.
    live: Vec<usize>,
    spills: Option<Spills>,
    /// The index of the `let` being translated.
    step: usize,
}

/// Builds the module. An error is a bug of the translation.
pub fn translate(program: &CheckedProgram, mode: Mode) -> Result<Module> {
    let (b, functions, externals, literals, extra_arguments, targets, function) = Default::default();
    let (variables, known, last_uses, live, step) = Default::default();
    let mut translator = Translator {
        program,
        mode,
        b,
        functions,
        externals,
        literals,
        extra_arguments,
        targets,
        function,
        variables,
        known,
        last_uses,
        live,
        spills: None,
        step,
    };
    translator.module()?;
    translator.b.finish()
}

fn signature(params: usize) -> Signature {
    Signature::new(WORD, &[WORD; REGISTER_PARAMS][..params.min(REGISTER_PARAMS)]).convention(Convention::Tail)
}

impl<'a> Translator<'a> {
    fn module(&mut self) -> Result {
        self.b.set_target("x86_64-unknown-linux-gnu", "")?;
        // The runtime finds the stack maps by this symbol, which `llc` would otherwise keep local.
        self.b.add_assembly(".globl __LLVM_StackMaps");
        for (index, function) in self.program.functions.iter().enumerate() {
            let entry = function.entry();
            self.locate(entry.at);
            let name = if entry.name == "_" { format!("lf._.{index}") } else { format!("lf.{}", entry.name) };
            let declared = self.b.function(&name, &signature(entry.params), Linkage::Internal)?;
            self.b.set_gc(declared, STRATEGY)?;
            // An even address tells a label from an integer.
            self.b.set_align(declared, 8)?;
            self.functions.push(declared);
        }
        for (index, function) in self.program.functions.iter().enumerate() {
            self.function = index;
            self.body(function)?;
        }
        self.entry_points()
    }

    fn body(&mut self, function: &'a program::CheckedFunction) -> Result {
        self.targets.clear();
        for (fragment, is_reachable) in function.fragments.iter().zip(function.reachable()) {
            let target = is_reachable.then(|| {
                self.locate(fragment.at);
                let block = self.new_block(&fragment.name)?;
                let phis = if self.targets.is_empty() { 0 } else { fragment.params };
                Ok((block, (0..phis).map(|_| self.b.phi(block, WORD)).collect::<Result<_>>()?))
            });
            self.targets.push(target.transpose()?);
        }
        for (index, fragment) in function.fragments.iter().enumerate() {
            let Some((block, phis)) = self.targets[index].clone() else { continue };
            self.b.switch_to(block)?;
            self.locate(fragment.at);
            let params = if index == 0 { self.parameters(fragment.params)? } else { phis };
            self.fragment(fragment, params)?;
        }
        Ok(())
    }

    /// `main` hands `_langf_entry` to the runtime, which calls it on a large stack. That reaches `lf.main` through a
    /// statepoint, so every module has a stack map.
    fn entry_points(&mut self) -> Result {
        self.b.set_location(0, 0);
        let entry = self.start_function("_langf_entry", &Signature::new(Type::VOID, &[]))?;
        self.b.set_gc(entry, STRATEGY)?;
        self.note_labels()?;
        self.b.statepoint(self.functions[self.program.main], &[], &[])?;
        self.b.ret(None)?;

        let main = self.start_function("main", &Signature::new(Type::I32, &[Type::I32, Type::PTR]))?;
        let args = [self.b.params(main)?, vec![entry.address()]].concat();
        let start = self.external("start", Type::I32, &args)?;
        let status = self.b.call(start, &args)?;
        self.b.ret(status)
    }

    fn start_function(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        let function = self.b.function(name, signature, Linkage::External)?;
        let block = self.b.block(function, "entry")?;
        self.b.switch_to(block).map(|()| function)
    }

    fn locate(&mut self, at: Position) {
        self.b.set_location(at.line, at.column);
    }

    fn new_block(&mut self, name: &str) -> Result<Block> {
        self.b.block(self.functions[self.function], name)
    }

    /// The runtime's `_langf_NAME`, which is declared for its first arguments.
    fn external(&mut self, name: &str, result: Type, args: &[Value]) -> Result<Function> {
        if let Some(&known) = self.externals.get(name) {
            return Ok(known);
        }
        let signature = Signature::new(result, &Vec::from_iter(args.iter().map(|arg| arg.ty())));
        let function = self.b.function(&format!("_langf_{name}"), &signature, Linkage::External)?;
        self.externals.insert(name.to_owned(), function);
        Ok(function)
    }

    /// A string with no header, outside the heap.
    fn literal(&mut self, text: &'a [u8]) -> Result<Value> {
        if let Some(&known) = self.literals.get(text) {
            return Ok(known);
        }
        let members = [tagged(text.len() as i64), self.b.bytes(text)];
        let ty = self.b.struct_type(&members.map(Value::ty))?;
        let variable =
            Variable::new(self.b.aggregate(ty, &members)?, Linkage::Private).constant().address_space(1).align(8);
        let address = self.b.variable(&format!("lf.string.{}", self.literals.len()), &variable)?;
        self.literals.insert(text, address);
        Ok(address)
    }

    fn label(&mut self, function: usize) -> Result<Value> {
        self.b.cast(CastOp::AddrSpaceCast, self.functions[function].address(), WORD)
    }
}
