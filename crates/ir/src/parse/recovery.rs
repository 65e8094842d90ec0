//! Going on after an error, so that one reading finds them all.
//!
//! A wrong value is replaced by poison where it stands, and a wrong part of a type's definition by `ptr`. Any other fault
//! costs its instruction, its initializer or its whole entity, which is skipped. A name whose definition was skipped fits
//! every use. Text that breaks the grammar or a limit ends the reading, since what follows it cannot be told apart.

use super::lexer::{Kind, Lexer, Token};
use super::{Parser, Step};
use crate::{Block, Constant, Error, ErrorKind, InstData, InstKind, Name, Type};

#[rustfmt::skip]
const TERMINATORS: [&str; 11] = [
    "ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "catchswitch", "catchret", "cleanupret",
    "unreachable",
];

/// The other instructions that are usual without a name. None of these words can be within an instruction.
const STATEMENTS: [&str; 6] = ["store", "fence", "call", "tail", "musttail", "notail"];

/// A place in the text to come back to.
pub(super) struct Checkpoint<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    /// How many errors had been found by then.
    errors: usize,
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn checkpoint(&self) -> Checkpoint<'a> {
        Checkpoint { lexer: self.lexer.clone(), token: self.token, errors: self.damage.errors.len() }
    }

    /// Records the error of a check, if it has one, and says whether it passed.
    #[inline]
    pub(super) fn passes(&mut self, check: Step) -> bool {
        check.map_err(|error| self.damage.errors.push(*error)).is_ok()
    }

    /// Records `error`, and gives the poison that stands for the faulty value.
    #[cold]
    pub(super) fn poison_for(&mut self, error: Error, ty: Type) -> Constant {
        self.damage.errors.push(error);
        self.module.poison(ty)
    }

    /// Goes back to the start of a faulty construct and has `skip` pass over it. Fails if reading cannot go on.
    fn recover<T>(
        &mut self,
        start: Checkpoint<'a>,
        error: Box<Error>,
        skip: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Step<T> {
        if matches!(error.kind, ErrorKind::Syntax | ErrorKind::UnexpectedEnd | ErrorKind::Limit) {
            return Err(error);
        }
        // After a value was replaced by poison, a complaint about the same construct may be about that poison.
        let may_be_consequence = self.damage.errors.len() > start.errors;
        (self.lexer, self.token) = (start.lexer, start.token);
        self.nodes.stack.clear();
        self.attributes.forget_unclaimed();
        let Some(skipped) = skip(self) else { return Err(error) };
        if !may_be_consequence {
            self.damage.errors.push(*error);
        }
        Ok(skipped)
    }

    /// Advances to the first token outside all brackets that `is_end` accepts, or to the end of the text. `take` may
    /// consume a token on the way, and says whether it did. Gives `None` if a bracket is never closed.
    fn skip_until(&mut self, is_end: fn(&Self) -> bool, mut take: impl FnMut(&mut Self) -> bool) -> Option<()> {
        let mut open = 0usize;
        while open > 0 || !is_end(self) {
            match self.token.kind {
                Kind::End | Kind::Unterminated => return (open == 0).then_some(()),
                Kind::Mark(b'(' | b'[' | b'{') => open += 1,
                Kind::Mark(b')' | b']' | b'}') => open = open.checked_sub(1)?,
                _ => {}
            }
            if !take(self) {
                self.advance();
            }
        }
        Some(())
    }

    fn at_definition(&self) -> bool {
        self.peek().kind == Kind::Mark(b'=')
    }

    fn at_instruction_boundary(&self) -> bool {
        match self.token.kind {
            Kind::LocalName | Kind::LocalNumber => self.at_definition(),
            Kind::Label | Kind::LabelNumber | Kind::Record | Kind::Mark(b'}') => true,
            _ => TERMINATORS.contains(&self.word()) || STATEMENTS.contains(&self.word()),
        }
    }

    fn at_entity(&self) -> bool {
        match self.token.kind {
            Kind::GlobalName | Kind::GlobalNumber | Kind::LocalName | Kind::LocalNumber => self.at_definition(),
            Kind::MetadataName | Kind::MetadataNumber | Kind::ComdatName | Kind::Summary => self.at_definition(),
            _ => matches!(self.word(), "define" | "declare" | "attributes" | "module" | "source_filename"),
        }
    }

    /// Skips the faulty instruction at `start`, and says whether it ends its block.
    #[cold]
    pub(super) fn skip_instruction(&mut self, start: Checkpoint<'a>, error: Box<Error>, block: Block) -> Step<bool> {
        self.recover(start, error, |parser| {
            while parser.eat_if(parser.token.kind == Kind::Record) {
                parser.advance();
                parser.skip_until(|parser| parser.at(b')'), |_| false)?;
                parser.advance();
            }
            let (location, name) = (parser.here(), parser.result_name().ok()?);
            if matches!(parser.word(), "tail" | "musttail" | "notail") {
                parser.advance();
            }
            let opcode = parser.advance().text;
            let ends_block = TERMINATORS.contains(&opcode);
            if name != Name::None || !(ends_block || opcode == "store") {
                parser.body().locals.give_up_on(name);
            }

            let mut targets = Vec::new();
            parser.skip_until(Self::at_instruction_boundary, |parser| {
                let is_target = ends_block && parser.word() == "label";
                targets.extend(is_target.then(|| parser.label().ok()).flatten());
                is_target
            })?;
            if ends_block {
                // This keeps the edges, so that phis and dominance can still be judged.
                let kind = InstKind::IndirectBr { address: parser.module.poison(Type::PTR).into(), targets };
                parser.body().function.append_inst(block, InstData { location, ..InstData::new(kind, Type::VOID) });
            }
            Some(ends_block)
        })
    }

    /// Skips the faulty initializer at `start`, with the properties that follow it.
    #[cold]
    pub(super) fn skip_initializer(&mut self, start: Checkpoint<'a>, error: Box<Error>) -> Step {
        self.recover(start, error, |parser| parser.skip_until(Self::at_entity, |_| false))
    }

    /// Skips the faulty part of a type's definition at `start`. A pointer stands for it, as one is most often meant.
    #[cold]
    pub(super) fn skip_type(&mut self, start: Checkpoint<'a>, error: Box<Error>) -> Step<Type> {
        let is_end = |parser: &Self| matches!(parser.token.kind, Kind::Mark(b',' | b'}' | b']')) || parser.at_entity();
        self.recover(start, error, |parser| parser.skip_until(is_end, |_| false).map(|()| Type::PTR))
    }

    /// Skips the faulty top-level entity at `start`.
    #[cold]
    pub(super) fn skip_entity(&mut self, start: Checkpoint<'a>, error: Box<Error>) -> Step {
        (self.body, self.damage.is_incomplete) = (None, true);
        self.recover(start, error, |parser| {
            let mut is_unnamed = matches!(parser.token.kind, Kind::GlobalName | Kind::GlobalNumber | Kind::Word);
            let mut take_name = |parser: &mut Self| {
                let name = if is_unnamed { parser.global_name().ok() } else { None };
                is_unnamed &= name.is_none();
                parser.globals.skipped.extend(name.map(|name| name.name));
                name.is_some()
            };
            if !take_name(parser) {
                parser.advance();
            }
            parser.skip_until(Self::at_entity, take_name)
        })
    }
}
