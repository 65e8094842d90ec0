//! Reads global variables, aliases and ifuncs, and the properties that functions share with them.

use super::lexer::Kind;
use super::names::GlobalName;
use super::{Parser, Step, invalid};
use crate::{
    Constant, DllStorage, GlobalData, GlobalKind, Linkage, Location, Name, Sanitizer, ThreadLocal, Type, TypeData,
    UnnamedAddr, Variable, Visibility,
};

impl Parser<'_> {
    /// Reads from the linkage to the DLL storage class. The kind and name are still to be filled in.
    pub(super) fn linkage_properties(&mut self, location: Location) -> Step<GlobalData> {
        let mut data = GlobalData::new(Name::None, GlobalKind::Variable(Variable::new(Type::I8, None)));
        data.location = location;
        data.linkage = self.eat_keyword(Linkage::from_keyword).unwrap_or(Linkage::External);
        data.dso_local = !self.eat_word("dso_preemptable") && self.eat_word("dso_local");
        data.visibility = self.eat_keyword(Visibility::from_keyword).unwrap_or(Visibility::Default);
        data.dll_storage = self.eat_keyword(DllStorage::from_keyword);
        if data.dso_local && data.dll_storage == Some(DllStorage::Import) {
            return invalid(location, "a 'dllimport' symbol cannot be 'dso_local'");
        }
        if data.linkage.is_local() && (data.visibility != Visibility::Default || data.dll_storage.is_some()) {
            let message =
                format!("a symbol with '{}' linkage cannot have a visibility or DLL storage class", data.linkage);
            return invalid(location, message);
        }
        Ok(data)
    }

    /// `@name = ...`
    pub(super) fn global_definition(&mut self) -> Step {
        let (location, name) = (self.here(), self.global_name()?);
        self.expect(b'=')?;
        let is_declaration = matches!(self.word(), "external" | "extern_weak");
        let mut data = self.linkage_properties(location)?;
        if self.eat_word("thread_local") {
            let model = |parser: &mut Self| parser.keyword("a thread-local model", ThreadLocal::from_keyword);
            data.thread_local =
                Some(if self.at(b'(') { self.parenthesised(model)? } else { ThreadLocal::GeneralDynamic });
        }
        data.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        if matches!(self.word(), "alias" | "ifunc") {
            self.indirect_symbol(&mut data)?;
        } else {
            self.variable(name, &mut data, is_declaration)?;
        }
        let global = self.define_global(name, data)?;
        self.attributes.claim_groups(global, None);
        Ok(())
    }

    fn variable(&mut self, name: GlobalName, data: &mut GlobalData, is_declaration: bool) -> Step {
        data.address_space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let constant = self.keyword("'global' or 'constant'", |word| {
            matches!(word, "global" | "constant").then_some(word == "constant")
        })?;
        let (location, ty) = (self.here(), self.ty()?);
        self.check_type(ty, "be the type of a global variable", location, |data| {
            use TypeData::{Function, Label, Metadata, Token, X86Amx};
            !matches!(data, Function(_) | Label | Metadata | Token | X86Amx)
        })?;
        let initializer = (!is_declaration).then(|| self.initializer(ty, data.location)).transpose()?;
        let mut variable = Variable { constant, externally_initialized, ..Variable::new(ty, initializer) };
        while self.eat(b',') {
            let location = self.here();
            if self.eat_word("align") {
                data.align = Some(self.alignment()?);
            } else if self.eat_word("comdat") {
                data.comdat = Some(self.comdat_reference(name.name, location)?);
            } else if let Some(section) = self.string_after("section")? {
                data.section = Some(section);
            } else if let Some(model) = self.string_after("code_model")? {
                if !matches!(&self.module[model], b"tiny" | b"small" | b"kernel" | b"medium" | b"large") {
                    return invalid(location, "the code model must be tiny, small, kernel, medium or large");
                }
                variable.code_model = Some(model);
            } else if let Some(sanitizer) = self.eat_keyword(Sanitizer::from_keyword) {
                if let Err(index) = variable.sanitizers.binary_search(&sanitizer) {
                    variable.sanitizers.insert(index, sanitizer);
                }
            } else {
                self.common_property(data)?;
            }
        }
        variable.attributes = self.function_attributes()?;
        data.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    /// The initializer of the variable at `location`.
    fn initializer(&mut self, ty: Type, location: Location) -> Step<Constant> {
        let (start, errors_before) = (self.checkpoint(), self.damage.errors.len());
        let constant = match self.constant(ty) {
            Ok(constant) => constant,
            Err(error) => self.skip_initializer(start, error).map(|()| self.module.poison(ty))?,
        };
        if self.damage.errors.len() > errors_before {
            self.damage.variables.push(location.line);
        }
        Ok(constant)
    }

    fn common_property(&mut self, data: &mut GlobalData) -> Step {
        if let Some(partition) = self.string_after("partition")? {
            data.partition = Some(partition);
        } else if self.token.kind == Kind::MetadataName {
            data.attachments.0.push(self.attachment()?);
        } else {
            return self.expected("a property of a global, such as 'align'");
        }
        Ok(())
    }

    fn indirect_symbol(&mut self, data: &mut GlobalData) -> Step {
        let is_alias = self.advance().text == "alias";
        if is_alias && matches!(data.linkage, Linkage::Common | Linkage::Appending | Linkage::ExternWeak) {
            return invalid(data.location, format!("an alias cannot have '{}' linkage", data.linkage));
        }
        let ty = self.ty()?;
        self.expect(b',')?;
        let location = self.here();
        let target = match self.word() {
            "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr" => self.nested(Self::constant_expression)?,
            _ => self.typed_constant()?,
        };
        let Some(space) = self.module.types.address_space(self.module[target].ty) else {
            return invalid(location, "the target of an alias or ifunc must be a pointer");
        };
        data.address_space = space;
        data.kind = if is_alias {
            GlobalKind::Alias { ty, aliasee: target }
        } else {
            GlobalKind::IFunc { ty, resolver: target }
        };
        while self.eat(b',') {
            if is_alias && self.token.kind == Kind::MetadataName {
                return invalid(self.here(), "an alias cannot have metadata");
            }
            self.common_property(data)?;
        }
        Ok(())
    }
}
