//! Reads `define` and `declare`, up to the body.

use rustc_hash::FxHashSet;

use super::lexer::Kind;
use super::{Parser, Step, fail, invalid};
use crate::{
    Attachments, AttributeKind, AttributeList, Constant, Convention, ErrorKind, Function, GlobalData, GlobalKind,
    Linkage, Name, Param, Type, UnnamedAddr,
};

impl Parser<'_> {
    pub(super) fn function(&mut self) -> Step {
        let (location, is_definition) = (self.here(), self.advance().text == "define");
        let leading = if is_definition { Attachments::default() } else { self.function_attachments()? };
        let mut data = self.linkage_properties(location)?;
        let allowed = match data.linkage {
            Linkage::External => true,
            Linkage::ExternWeak => !is_definition,
            Linkage::Common | Linkage::Appending => false,
            _ => is_definition,
        };
        if !allowed {
            let what = if is_definition { "definition" } else { "declaration" };
            return invalid(location, format!("a function {what} cannot have '{}' linkage", data.linkage));
        }
        let convention = self.convention()?;
        let mut attributes = AttributeList { result: self.value_attributes(None)?, ..Default::default() };
        let (result_location, result) = (self.here(), self.type_or_void()?);
        self.check_result_type(result, result_location)?;
        let name = self.global_name()?;
        let mut next_number = 0;
        let (params, variadic) = self.parameters(convention, &mut attributes, &mut next_number)?;
        let types: Vec<Type> = params.iter().map(|param| param.ty).collect();
        let ty = self.module.types.function(result, &types, variadic);
        let mut function = Function { params, convention, attributes, ..Function::new(&self.module.types, ty) };
        self.function_properties(name.name, &mut data, &mut function)?;
        if self.module[function.attributes.param(0)].has(AttributeKind::Sret) && result != Type::VOID {
            return invalid(result_location, "a function with an 'sret' parameter must return 'void'");
        }
        if !is_definition && function.personality.is_some() {
            return invalid(location, "a function declaration cannot have a personality");
        }
        data.attachments = if is_definition { self.function_attachments()? } else { leading };
        data.kind = GlobalKind::Function(Box::new(function.clone()));
        let global = self.define_global(name, data)?;
        self.attributes.claim_groups(global, None);
        if is_definition {
            self.module[global].kind =
                GlobalKind::Function(Box::new(self.function_body(global, function, next_number)?));
        }
        Ok(())
    }

    fn parameters(
        &mut self,
        convention: Convention,
        attributes: &mut AttributeList,
        next_number: &mut u32,
    ) -> Step<(Vec<Param>, bool)> {
        let (mut params, mut names) = (Vec::new(), FxHashSet::default());
        let mut numbered = 0;
        let variadic = self.parameter_list(|parser| {
            let ty = parser.parameter_type()?;
            let pointee = parser.types.pointee;
            let mut set = parser.value_attributes(pointee)?;
            if let Some(frame) = pointee.filter(|_| params.is_empty()) {
                set = crate::upgrade::with_interrupt_frame(&mut parser.module, convention, set, frame);
            }
            attributes.set_param(params.len(), set);
            let location = parser.here();
            let named = matches!(parser.token.kind, Kind::LocalName | Kind::LocalNumber);
            let mut name = if named { parser.token_name()? } else { Name::None };
            // Before LLVM 18, the numbers that were written skipped the parameters that had no name at all.
            if name == Name::Number(numbered) {
                numbered += 1;
                name = Name::None;
            }
            if matches!(name, Name::Text(_)) && !names.insert(name) {
                let message = format!("two parameters are called '{}'", parser.module.display_name('%', name));
                return fail(ErrorKind::Redefinition, location, message);
            }
            params.push(Param { ty, name: Self::assign_number(name, next_number, '%', location)? });
            Ok(())
        })?;
        Ok((params, variadic))
    }

    fn function_properties(&mut self, name: Name, data: &mut GlobalData, function: &mut Function) -> Step {
        data.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword);
        data.address_space = self.address_space()?.unwrap_or(self.module.data_layout().program_address_space);
        function.attributes.function = self.function_attributes()?;
        data.section = self.string_after("section")?;
        data.partition = self.string_after("partition")?;
        let location = self.here();
        data.comdat = self.eat_word("comdat").then(|| self.comdat_reference(name, location)).transpose()?;
        data.align = self.eat_word("align").then(|| self.alignment()).transpose()?;
        function.preferred_align =
            self.eat_word("prefalign").then(|| self.parenthesised(Self::alignment)).transpose()?;
        function.gc = self.string_after("gc")?;
        function.prefix = self.constant_after("prefix")?;
        function.prologue = self.constant_after("prologue")?;
        function.personality = self.constant_after("personality")?;
        Ok(())
    }

    fn constant_after(&mut self, word: &str) -> Step<Option<Constant>> {
        self.eat_word(word).then(|| self.typed_constant()).transpose()
    }

    fn function_attachments(&mut self) -> Step<Attachments> {
        let mut attachments = Attachments::default();
        while self.token.kind == Kind::MetadataName {
            attachments.0.push(self.attachment()?);
        }
        Ok(attachments)
    }
}
