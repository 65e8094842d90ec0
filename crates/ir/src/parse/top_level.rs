//! Reads the sequence of entities that a module is.

use super::lexer::Kind;
use super::{Parser, Step, invalid};

impl Parser<'_> {
    pub(super) fn top_level(&mut self) -> Step {
        loop {
            match (self.token.kind, self.token.text) {
                (Kind::End, _) => return Ok(()),
                (Kind::MetadataNumber, _) => self.skippable(Self::node_definition)?,
                (Kind::MetadataName, _) => self.named_metadata()?,
                (Kind::GlobalName | Kind::GlobalNumber, _) => self.skippable(Self::global_definition)?,
                (Kind::LocalName | Kind::LocalNumber, _) => self.type_definition()?,
                (Kind::ComdatName, _) => self.skippable(Self::comdat_definition)?,
                (Kind::Summary, _) => self.summary_entry()?,
                (Kind::Word, "define" | "declare") => self.skippable(Self::function)?,
                (Kind::Word, "attributes") => self.attribute_group()?,
                (Kind::Word, "target") => self.target()?,
                (Kind::Word, "module") => self.module_assembly()?,
                (Kind::Word, "uselistorder" | "uselistorder_bb") => self.use_list_order()?,
                (Kind::Word, "source_filename") => {
                    self.advance();
                    self.expect(b'=')?;
                    self.module.source_filename = Some(self.string()?);
                }
                (Kind::Word, "deplibs") => {
                    self.advance();
                    self.expect(b'=')?;
                    self.list(b'[', b']', Self::string)?;
                }
                _ => return self.expected("a top-level entity such as 'define' or '@name ='"),
            }
        }
    }

    /// Reads an entity whose loss changes the meaning of no other, unlike that of a type or the data layout.
    #[inline]
    fn skippable(&mut self, read: impl FnOnce(&mut Self) -> Step) -> Step {
        let start = self.checkpoint();
        read(self).or_else(|error| self.skip_entity(start, error))
    }

    fn target(&mut self) -> Step {
        self.advance();
        let is_triple = self.keyword("'triple' or 'datalayout'", |word| {
            matches!(word, "triple" | "datalayout").then_some(word == "triple")
        })?;
        self.expect(b'=')?;
        let (location, text) = (self.here(), self.string()?);
        if is_triple {
            self.module.triple = Some(text);
            return Ok(());
        }
        let text = self.module.symbols.text(text).into_owned();
        self.module.set_data_layout(&text).or_else(|cause| invalid(location, cause))
    }

    /// LLVM 23 adds properties, which only steer the assembler and have no older spelling, and a list of lines.
    fn module_assembly(&mut self) -> Step {
        self.advance();
        self.expect_word("asm")?;
        if self.at(b'(') {
            self.list(b'(', b')', |parser| {
                parser.expect_kind(Kind::Label, "a property").and_then(|_| parser.string())
            })?;
        }
        loop {
            let line = self.string()?;
            self.module.assembly.push(line);
            if self.token.kind != Kind::String {
                return Ok(());
            }
        }
    }

    /// The order of use lists has no meaning, so the directive is checked and dropped.
    pub(super) fn use_list_order(&mut self) -> Step {
        if self.advance().text == "uselistorder_bb" {
            self.global_name()?;
            self.expect(b',')?;
            self.expect_kind(Kind::LocalName, "the name of a block")?;
        } else if self.word() == "label" {
            self.label()?;
        } else {
            self.operand()?;
        }
        self.expect(b',')?;
        let (location, mut order) = (self.here(), self.list(b'{', b'}', Self::number::<u32>)?);
        let unchanged = order.is_sorted();
        order.sort_unstable();
        if unchanged || !order.iter().copied().eq(0..order.len() as u32) {
            return invalid(location, "a use-list order must be a permutation that changes the order");
        }
        Ok(())
    }

    /// A ThinLTO summary describes the module and is no part of it.
    fn summary_entry(&mut self) -> Step {
        self.advance();
        self.expect(b'=')?;
        let kinds = ["module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];
        if !self.eat_if(self.token.kind == Kind::Label && kinds.contains(&self.token.text)) {
            return self.expected("a summary kind such as 'gv:'");
        }
        if self.eat_if(self.token.kind == Kind::Int) {
            return Ok(());
        }
        self.expect(b'(')?;
        let mut open = 1usize;
        while open > 0 {
            match self.token.kind {
                Kind::Mark(b'(') => open += 1,
                Kind::Mark(b')') => open -= 1,
                Kind::End | Kind::Unterminated => return self.expected("')'"),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}
