//! Parses the CFG language. Nothing in it nests, so nothing here recurses.

use crate::lexer::{Lexer, Token, TokenClass};
use crate::syntax::{Call, Fragment, ParsedExit, ParsedFunction, Rhs};
use crate::{Error, ErrorKind};

type Result<T> = std::result::Result<T, Error>;

/// The most characters of a token that a message quotes.
const QUOTED: usize = 40;

struct Parser<'a> {
    lexer: Lexer<'a>,
    next: Token<'a>,
}

pub(crate) fn parse(text: &str) -> Result<Vec<ParsedFunction<'_>>> {
    let mut lexer = Lexer::new(text);
    let mut parser = Parser { next: lexer.next_token()?, lexer };
    let mut functions = Vec::new();
    while functions.is_empty() || parser.next.class != TokenClass::End {
        if !parser.accept("fun")? {
            return Err(parser.expected(if functions.is_empty() { "`fun`" } else { "`fun` or `and`" }));
        }
        let mut fragments = vec![parser.fragment()?];
        while parser.accept("and")? {
            fragments.push(parser.fragment()?);
        }
        functions.push(fragments);
    }
    Ok(functions)
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token<'a>> {
        Ok(std::mem::replace(&mut self.next, self.lexer.next_token()?))
    }

    fn expected(&self, wanted: &str) -> Error {
        let found = match self.next.class {
            TokenClass::End => "the end of the file".to_owned(),
            _ => format!("`{:.QUOTED$}`", self.next.text),
        };
        Error::new(ErrorKind::Syntax, self.next.at, format!("expected {wanted}, but found {found}"))
    }

    fn accept(&mut self, fixed: &str) -> Result<bool> {
        if self.next.text == fixed { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, fixed: &str) -> Result<()> {
        if self.accept(fixed)? { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    fn token(&mut self, classes: &[TokenClass], wanted: &str) -> Result<Token<'a>> {
        if classes.contains(&self.next.class) { self.advance() } else { Err(self.expected(wanted)) }
    }

    fn name(&mut self) -> Result<Token<'a>> {
        self.token(&[TokenClass::Name], "a name")
    }

    fn value(&mut self) -> Result<Token<'a>> {
        self.token(&[TokenClass::Name, TokenClass::Integer, TokenClass::String], "a name, an integer or a string")
    }

    /// One or more items, and the mark that closes them.
    fn list(&mut self, item: fn(&mut Self) -> Result<Token<'a>>, close: &str) -> Result<Vec<Token<'a>>> {
        let mut items = vec![item(self)?];
        while self.accept(",")? {
            items.push(item(self)?);
        }
        if self.accept(close)? { Ok(items) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    fn parenthesized(&mut self, item: fn(&mut Self) -> Result<Token<'a>>) -> Result<Vec<Token<'a>>> {
        self.expect("(")?;
        if self.accept(")")? { Ok(Vec::new()) } else { self.list(item, ")") }
    }

    fn fragment(&mut self) -> Result<Fragment<'a>> {
        let (name, params) = (self.name()?, self.parenthesized(Self::name)?);
        self.expect("{")?;
        let mut lets = Vec::new();
        while self.accept("let")? {
            let variable = self.name()?;
            self.expect("=")?;
            lets.push((variable, self.rhs()?));
        }
        let exit = (self.next.at, self.exit()?);
        self.expect("}")?;
        Ok(Fragment { name, params, lets, exit })
    }

    fn rhs(&mut self) -> Result<Rhs<'a>> {
        let at = self.next.at;
        if self.accept("#")? {
            let index = self.token(&[TokenClass::Integer], "the index of a field")?;
            self.expect("(")?;
            let tuple = self.value()?;
            return self.expect(")").map(|()| Rhs::Select { index, tuple });
        }
        if self.accept("alloc")? {
            self.expect("[")?;
            return self.list(Self::value, "]").map(|fields| Rhs::Alloc(at, fields));
        }
        let first = self.value()?;
        if first.class == TokenClass::Name && self.next.text == "(" {
            return Ok(Rhs::Call(Call { name: first, args: self.parenthesized(Self::value)? }));
        }
        Ok(Rhs::Value(first))
    }

    fn call(&mut self) -> Result<Call<'a>> {
        Ok(Call { name: self.name()?, args: self.parenthesized(Self::value)? })
    }

    fn arm(&mut self, keyword: &str) -> Result<Call<'a>> {
        self.expect(keyword)?;
        self.expect("goto")?;
        self.call()
    }

    fn exit(&mut self) -> Result<ParsedExit<'a>> {
        if self.accept("goto")? {
            self.call().map(ParsedExit::Goto)
        } else if self.accept("if")? {
            Ok(ParsedExit::If(self.value()?, [self.arm("then")?, self.arm("else")?]))
        } else if self.accept("ret")? {
            self.value().map(ParsedExit::Ret)
        } else if self.accept("apply")? {
            self.call().map(ParsedExit::Apply)
        } else {
            Err(self.expected("`let`, `goto`, `if`, `ret` or `apply`"))
        }
    }
}
