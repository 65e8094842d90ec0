//! Pebble's grammar, and its parser.
//!
//! ```text
//! item       = "struct" NAME "{" typed,* "}" | "extern" header ";" | header block
//! header     = "fn" NAME "(" typed,* ")" "->" NAME
//! typed      = NAME ":" NAME
//! block      = "{" statement* "}"
//! statement  = "let" typed "=" expression ";" | NAME "=" expression ";" | ("print" | "return" | "throw") expression ";"
//!            | "if" expression block ("else" block)? | "while" expression block | "try" block "catch" NAME block
//! expression = NUMBER | NAME | NAME "(" expression,* ")" | expression "." NAME | "(" expression ")" | "-" expression
//!            | expression ("*" | "/" | "+" | "-" | "<" | "==") expression
//! ```
//!
//! Calling a struct's name makes one. Arithmetic is in `i64`; its overflow and division by zero are undefined.

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub line: u32,
    pub column: u32,
}

impl Token<'_> {
    pub fn error(self, message: &str) -> Box<dyn std::error::Error> {
        format!("{}:{}: `{}` {message}", self.line, self.column, self.text).into()
    }
}

#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub name: Token<'a>,
    pub ty: Token<'a>,
}

pub enum Item<'a> {
    Struct(Token<'a>, Vec<Typed<'a>>),
    /// The name goes with the result's type. An `extern` function has no body.
    Function(Typed<'a>, Vec<Typed<'a>>, Option<Body<'a>>),
}

pub struct Body<'a> {
    pub open: Token<'a>,
    pub statements: Vec<(Token<'a>, Statement<'a>)>,
    pub close: Token<'a>,
}

pub enum Statement<'a> {
    Let(Typed<'a>, Expression<'a>),
    Assign(Expression<'a>),
    Print(Expression<'a>),
    Return(Expression<'a>),
    Throw(Expression<'a>),
    If(Expression<'a>, Body<'a>, Option<Body<'a>>),
    While(Expression<'a>, Body<'a>),
    Try(Body<'a>, Token<'a>, Body<'a>),
}

/// Its token is the number, name or operator.
pub struct Expression<'a>(pub Token<'a>, pub Operation<'a>);

pub enum Operation<'a> {
    Number(i64),
    Variable,
    Call(Vec<Expression<'a>>),
    Field(Box<Expression<'a>>),
    Binary(Box<[Expression<'a>; 2]>),
}

/// The binary operators, from those that bind least.
const OPERATORS: [&[&str]; 3] = [&["<", "=="], &["+", "-"], &["*", "/"]];

pub fn parse(source: &str) -> Result<Vec<Item<'_>>> {
    let (mut parser, mut items) = (Parser { tokens: tokens(source), next: 0 }, Vec::new());
    while parser.next + 1 < parser.tokens.len() {
        items.push(parser.item()?);
    }
    Ok(items)
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The last stands for the end.
fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for (line, whole) in (1..).zip(source.lines()) {
        let mut rest = whole.trim_start();
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let length = match rest.get(..2) {
                Some("->" | "==") => 2,
                _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            tokens.push(Token { text: &rest[..length], line, column: (whole.len() - rest.len()) as u32 + 1 });
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(Token { text: "<end>", line: source.lines().count() as u32 + 1, column: 1 });
    tokens
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn eat_if(&mut self, fits: impl Fn(&str) -> bool) -> Option<Token<'a>> {
        let token = Some(self.peek()).filter(|token| fits(token.text))?;
        self.next += 1;
        Some(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.eat_if(|it| it == text).is_some()
    }

    fn expect(&mut self, text: &str) -> Result<Token<'a>> {
        self.eat_if(|it| it == text).ok_or_else(|| self.peek().error(&format!("should be `{text}`")))
    }

    fn word(&mut self) -> Result<Token<'a>> {
        self.eat_if(|it| it.starts_with(is_word)).ok_or_else(|| self.peek().error("should be a name or a number"))
    }

    /// Items with commas between them, and then `close`.
    fn list<T>(&mut self, close: &str, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.peek().text != close && (items.is_empty() || self.eat(",")) {
            items.push(item(self)?);
        }
        self.expect(close).map(|_| items)
    }

    fn typed(&mut self) -> Result<Typed<'a>> {
        let name = self.word()?;
        self.expect(":")?;
        Ok(Typed { name, ty: self.word()? })
    }

    fn item(&mut self) -> Result<Item<'a>> {
        if self.eat("struct") {
            let name = self.word()?;
            self.expect("{")?;
            return Ok(Item::Struct(name, self.list("}", Self::typed)?));
        }
        let is_extern = self.eat("extern");
        self.expect("fn")?;
        let name = self.word()?;
        self.expect("(")?;
        let params = self.list(")", Self::typed)?;
        self.expect("->")?;
        let header = Typed { name, ty: self.word()? };
        let body = if is_extern { self.expect(";").map(|_| None)? } else { Some(self.body()?) };
        Ok(Item::Function(header, params, body))
    }

    fn body(&mut self) -> Result<Body<'a>> {
        let (open, mut statements) = (self.expect("{")?, Vec::new());
        while self.peek().text != "}" {
            statements.push((self.peek(), self.statement()?));
        }
        Ok(Body { open, statements, close: self.expect("}")? })
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        Ok(match self.word()?.text {
            "let" => Statement::Let(self.typed()?, self.expect("=").and_then(|_| self.last_expression())?),
            "print" => Statement::Print(self.last_expression()?),
            "return" => Statement::Return(self.last_expression()?),
            "throw" => Statement::Throw(self.last_expression()?),
            "if" => Statement::If(self.expression()?, self.body()?, self.eat("else").then(|| self.body()).transpose()?),
            "while" => Statement::While(self.expression()?, self.body()?),
            "try" => Statement::Try(self.body()?, self.expect("catch").and_then(|_| self.word())?, self.body()?),
            _ => Statement::Assign(self.expect("=").and_then(|_| self.last_expression())?),
        })
    }

    fn last_expression(&mut self) -> Result<Expression<'a>> {
        let expression = self.expression()?;
        self.expect(";").map(|_| expression)
    }

    fn expression(&mut self) -> Result<Expression<'a>> {
        self.binary(0)
    }

    fn binary(&mut self, level: usize) -> Result<Expression<'a>> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.eat_if(|it| operators.contains(&it)) {
            left = Expression(operator, Operation::Binary(Box::new([left, self.binary(level + 1)?])));
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression<'a>> {
        if let Some(minus) = self.eat_if(|it| it == "-") {
            let zero = Expression(minus, Operation::Number(0));
            return Ok(Expression(minus, Operation::Binary(Box::new([zero, self.operand()?]))));
        }
        let mut operand = if self.eat("(") {
            self.expression().and_then(|inner| self.expect(")").map(|_| inner))?
        } else {
            let word = self.word()?;
            match word.text.parse() {
                Ok(number) => Expression(word, Operation::Number(number)),
                Err(_) if self.eat("(") => Expression(word, Operation::Call(self.list(")", Self::expression)?)),
                Err(_) => Expression(word, Operation::Variable),
            }
        };
        while self.eat(".") {
            operand = Expression(self.word()?, Operation::Field(Box::new(operand)));
        }
        Ok(operand)
    }
}
