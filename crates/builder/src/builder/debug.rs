//! Debug info: the nodes that every front end needs, and the source location that each instruction gets.

use llvet_ir::{self as ir, DebugOperand, DebugRecord, DebugRecordKind, MdValue, NodeHeader, NodeKind, Symbol};
use rustc_hash::FxHashMap;

use super::Builder;
use crate::diagnostic::Result;
use crate::misuse::{BAD_METADATA, NO_BLOCK, NOT_APPLICABLE};
use crate::uses::{Used, User};
use crate::{Block, Diagnostic, Function, Item, Merge, Metadata, Node, Value};

const UNITS: &str = "llvm.dbg.cu";

#[derive(Default)]
pub(super) struct DebugState {
    /// The scope of each function that has been given another than its subprogram.
    scopes: FxHashMap<ir::Global, ir::Metadata>,
    /// The `DILocation` of each scope, line and column.
    locations: FxHashMap<(ir::Metadata, u32, u32), ir::Metadata>,
    /// The records at the end of each open block. The IR keeps a record on the instruction after it.
    pub trailing: FxHashMap<Block, Vec<DebugRecord>>,
    /// The global variables that each compile unit has yet to list.
    globals: FxHashMap<ir::Metadata, Vec<MdValue>>,
}

impl Builder {
    /// A `DIFile`.
    pub fn debug_file(&mut self, name: &str, directory: &str) -> Result<Metadata, Diagnostic> {
        self.node(&Node::new("DIFile").field("filename", name).field("directory", directory))
    }

    /// Starts the debug info of a source file, in a `language` such as `"DW_LANG_C"`.
    ///
    /// It lists the `DICompileUnit` and sets the module flag that LLVM needs. Subprograms go in the latest unit.
    pub fn compile_unit(&mut self, file: Metadata, language: &str, producer: &str) -> Result<Metadata, Diagnostic> {
        self.node_of_kind(file, &[NodeKind::File], "the file")?;
        let unit = Node::new("DICompileUnit").distinct().field("language", Item::words(language)).field("file", file);
        let unit = self.node(&unit.field("producer", producer).field("emissionKind", Item::words("FullDebug")))?;
        self.add_named_metadata(UNITS, unit)?;
        self.set_module_flag(Merge::Warning, "Debug Info Version", 3)?;
        Ok(unit)
    }

    /// Describes a function that is defined at the current [location](Self::set_location) of `file`.
    ///
    /// From then on each instruction of the function gets the location that is current when it is added. `types` are
    /// those of the result and then of the parameters; `None` stands for `void`.
    pub fn subprogram(
        &mut self,
        function: Function,
        name: &str,
        file: Metadata,
        types: &[Option<Metadata>],
    ) -> Result<Metadata, Diagnostic> {
        self.walk().own_function(function)?;
        self.node_of_kind(file, &[NodeKind::File], "the file")?;
        let (unit, types) = (self.latest_unit()?, self.node(&Node::tuple(types.iter().copied()))?);
        let ty = self.node(&Node::new("DISubroutineType").field("types", types))?;
        let is_local = self.module[function.global].linkage.is_local();
        let flags = if is_local { "DISPFlagLocalToUnit | DISPFlagDefinition" } else { "DISPFlagDefinition" };
        let node = self.entity("DISubprogram", name, file, file, ty).distinct();
        let node = self.with_linkage_name(node, name, function.global).field("scopeLine", self.location.line);
        let subprogram = self.node(&node.field("spFlags", Item::words(flags)).field("unit", unit))?;
        self.debug.scopes.remove(&function.global);
        self.attach(function, "dbg", subprogram).map(|()| subprogram)
    }

    /// The scope of what is added next to the current function: at first, its subprogram.
    pub fn scope(&self) -> Result<Metadata, Diagnostic> {
        let scope = self.scope_in(self.current_function()?).map(|scope| self.walk().public_node(scope));
        scope.ok_or_else(|| self.misuse(NOT_APPLICABLE, "the function has no `subprogram`".to_owned()))
    }

    /// Chooses the [`scope`](Self::scope), among those of the current function. Each function remembers its own.
    pub fn set_scope(&mut self, scope: Metadata) -> Result<(), Diagnostic> {
        let kinds = [NodeKind::LexicalBlock, NodeKind::LexicalBlockFile, NodeKind::Subprogram];
        let scope = self.node_of_kind(scope, &kinds, "the scope")?;
        self.require_in_subprogram(scope, "the scope")?;
        self.debug.scopes.insert(self.current_function()?.global, scope);
        Ok(())
    }

    /// A `DILexicalBlock` that starts at the current location, in the current scope. Give it to `set_scope`.
    pub fn lexical_block(&mut self) -> Result<Metadata, Diagnostic> {
        let (scope, (line, column)) = (self.scope()?, self.line_and_column());
        let node = Node::new("DILexicalBlock").distinct().field("scope", scope).field("file", self.file_of(scope));
        self.node(&node.field("line", line).field("column", column))
    }

    /// A `DILocalVariable` of type `ty`, declared at the current location, in the current scope.
    ///
    /// If it is a parameter, `param` is its position, from 0.
    pub fn local_variable(&mut self, name: &str, ty: Metadata, param: Option<u16>) -> Result<Metadata, Diagnostic> {
        let scope = self.scope()?;
        let node = self.entity("DILocalVariable", name, scope, self.file_of(scope), ty);
        self.node(&param.into_iter().fold(node, |node, index| node.field("arg", u32::from(index) + 1)))
    }

    /// `#dbg_declare`: says that a local variable lives at `address` throughout its scope.
    pub fn debug_declare(&mut self, address: Value, variable: Metadata) -> Result<(), Diagnostic> {
        self.operand_of_class(address, super::Class::Pointer, "the address")?;
        self.record(DebugRecordKind::Declare, address, variable)
    }

    /// `#dbg_value`: says that a local variable is `value` from here on.
    pub fn debug_value(&mut self, value: Value, variable: Metadata) -> Result<(), Diagnostic> {
        self.record(DebugRecordKind::Value, value, variable)
    }

    /// Describes a global variable of type `ty`, which is defined at the current location of `file`.
    pub fn debug_global(
        &mut self,
        global: Value,
        name: &str,
        file: Metadata,
        ty: Metadata,
    ) -> Result<Metadata, Diagnostic> {
        let (id, unit) = (self.own_variable(global)?, self.latest_unit()?);
        self.node_of_kind(file, &[NodeKind::File], "the file")?;
        let node = self.with_linkage_name(self.entity("DIGlobalVariable", name, unit, file, ty).distinct(), name, id);
        let node = node.field("isLocal", self.module[id].linkage.is_local()).field("isDefinition", true);
        let (variable, expression) = (self.node(&node)?, self.node(&Node::new("DIExpression"))?);
        let pair =
            self.node(&Node::new("DIGlobalVariableExpression").field("var", variable).field("expr", expression))?;
        self.debug.globals.entry(unit.id).or_default().push(MdValue::Node(pair.id));
        self.attach(global, "dbg", pair).map(|()| variable)
    }

    /// Adds to each compile unit the variables of [`debug_global`](Self::debug_global), all at once.
    pub(super) fn list_debug_globals(&mut self) {
        let field = self.module.symbols.intern("globals");
        for (id, added) in std::mem::take(&mut self.debug.globals) {
            let unit = self.module.node(id);
            let header = NodeHeader { kind: unit.kind, distinct: unit.distinct, location: unit.location };
            let fields = unit.names.iter().copied().zip(unit.operands.iter().copied());
            let mut fields: Vec<_> = fields.filter(|&(name, _)| name != field).collect();
            let all = [unit.child("globals").map_or(&[][..], |list| list.operands), &added].concat();
            if header.kind == NodeKind::CompileUnit {
                fields.push((field, MdValue::Node(self.module.metadata.add_tuple(all))));
                self.module.metadata.set(id, header, fields);
            }
        }
    }

    fn entity(&self, kind: &str, name: &str, scope: Metadata, file: impl Into<Item>, ty: Metadata) -> Node {
        let node = Node::new(kind).field("name", name).field("scope", scope).field("file", file);
        node.field("line", self.location.line).field("type", ty)
    }

    fn with_linkage_name(&self, node: Node, name: &str, global: ir::Global) -> Node {
        let symbol = self.module.global_name(global);
        if symbol == name { node } else { node.field("linkageName", &*symbol) }
    }

    fn file_of(&self, scope: Metadata) -> Option<Metadata> {
        self.module.node(scope.id).child("file").map(|file| self.walk().public_node(file.id))
    }

    fn latest_unit(&self) -> Result<Metadata> {
        let unit = self.module.named_nodes(UNITS).last().map(|&unit| self.walk().public_node(unit));
        unit.ok_or_else(|| self.misuse(NOT_APPLICABLE, "the module has no `compile_unit`".to_owned()))
    }

    fn current_function(&self) -> Result<Function> {
        let function = self.current.map(Block::function);
        function
            .ok_or_else(|| self.misuse(NO_BLOCK, "there is no current function; `switch_to` chooses one".to_owned()))
    }

    fn node_of_kind(&self, node: Metadata, kinds: &[NodeKind], role: &str) -> Result<ir::Metadata> {
        let kind = self.module.node(self.walk().own_node(node)?).kind;
        require!(self, kinds.contains(&kind), BAD_METADATA, "{role} is a `!{kind}`, not a `!{}`", kinds[0]);
        Ok(node.id)
    }

    fn require_in_subprogram(&self, node: ir::Metadata, role: &str) -> Result {
        let [ours, theirs] = [self.scope()?.id, node].map(|node| self.module.node(node).subprogram().map(|it| it.id));
        require!(self, ours == theirs, BAD_METADATA, "{role} is not in this function's subprogram");
        Ok(())
    }

    fn scope_in(&self, function: Function) -> Option<ir::Metadata> {
        let subprogram = self.module[function.global].attachments.get(Symbol::DBG)?;
        Some(self.debug.scopes.get(&function.global).copied().unwrap_or(subprogram))
    }

    /// LLVM takes a column that is too large for 16 bits to be unknown.
    fn line_and_column(&self) -> (u32, u32) {
        let ir::Location { line, column, .. } = self.location;
        (line, if line == 0 || column > u16::MAX.into() { 0 } else { column })
    }

    fn debug_location(&mut self, scope: ir::Metadata) -> ir::Metadata {
        let (line, column) = self.line_and_column();
        *self.debug.locations.entry((scope, line, column)).or_insert_with(|| {
            let [line, column] = [line, column].map(|number| MdValue::Unsigned(number.into()));
            let fields = [("line", line), ("column", column), ("scope", MdValue::Node(scope))];
            let fields = fields.map(|(name, value)| (self.module.symbols.intern(name), value));
            self.module.metadata.add(NodeHeader::new(NodeKind::Location), fields)
        })
    }

    pub(super) fn add_debug_location(&mut self, function: Function, data: &mut ir::InstData) {
        // A call needs a location even if its line is unknown, or it could not be inlined.
        if let Some(scope) = self.scope_in(function)
            && (self.location.line != 0 || data.kind.as_call().is_some())
        {
            data.attachments.set(Symbol::DBG, self.debug_location(scope));
        }
    }

    fn record(&mut self, kind: DebugRecordKind, value: Value, variable: Metadata) -> Result {
        let (block, (operand, ty)) = (self.open_block()?, self.operand(value)?);
        self.require_sized(ty)?;
        operand.as_constant().map(|constant| self.require_intact(constant)).transpose()?;
        let variable = self.node_of_kind(variable, &[NodeKind::LocalVariable], "the variable")?;
        self.require_in_subprogram(variable, "the variable")?;
        let source = self.debug_location(self.scope()?.id);
        let expression = Some(self.module.metadata.add(NodeHeader::new(NodeKind::Expression), []));
        let operand = Some(DebugOperand::Value(operand));
        let record = DebugRecord { kind, operand, variable, expression, assign: None, source, location: self.location };
        self.put_records(block, self.before, vec![record]);
        Ok(())
    }

    /// Takes the records that come just before `next`, or else at the end of `block`.
    pub(super) fn take_records(&mut self, block: Block, next: Option<ir::Inst>) -> Vec<DebugRecord> {
        match next {
            Some(next) => std::mem::take(&mut self.body_mut(block.function)[next].debug_records),
            None => self.debug.trailing.remove(&block).unwrap_or_default(),
        }
    }

    /// Adds records after those that come just before `next`, or else at the end of `block`.
    pub(super) fn put_records(&mut self, block: Block, next: Option<ir::Inst>, records: Vec<DebugRecord>) {
        let home = block.function.global;
        let user = next.map_or(User::Block(home, block.id), |next| User::Inst(home, next));
        for value in records.iter().flat_map(DebugRecord::values) {
            self.note(Used::operand(home, value), user);
        }
        match next {
            Some(next) => self.body_mut(block.function)[next].debug_records.extend(records),
            None => self.debug.trailing.entry(block).or_default().extend(records),
        }
    }
}
