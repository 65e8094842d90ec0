//! What the user may type at the debugger's prompt.

use llvet_diagnostic::suggestion;
use llvet_run::quantity::parse_count;

pub const HELP: &str = "\
step [N]       s   run N instructions, entering calls
next           n   run one instruction, and any call that it makes
finish         f   run until this call returns
continue       c   run to a breakpoint or the end
back [N]           go back N instructions
break PLACE    b   stop at a FUNCTION, a LINE or a FILE:LINE; alone, list the breakpoints
delete [N]     d   remove breakpoint N, or all
print NAME     p   show %value, @global or a source variable
locals             show every value of this call
memory NAME [N] x  show N bytes at a pointer or variable; `?` is undef and `p` is poison
backtrace      bt  show the active calls
list           l   show the lines around this one
quit           q
An empty line repeats the last command.";

const DEFAULT_BYTES: u64 = 64;
const MOST_BYTES: u64 = 1 << 16;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Step(u64),
    Next,
    Finish,
    Continue,
    Back(u64),
    Break(String),
    Breakpoints,
    Delete(Option<u64>),
    Print(String),
    Locals,
    Memory(String, u64),
    Backtrace,
    List,
    Help,
    Quit,
}

impl Command {
    pub fn parse(line: &str) -> Result<Self, String> {
        let (word, rest) = first_word(line);
        let number = |text: &str| Some(text).filter(|text| !text.is_empty()).map(parse_count).transpose();
        let name = |text: &str| match text {
            "" => Err(format!("`{word}` needs a name, such as %x or @g")),
            _ => Ok(text.to_owned()),
        };
        let alone = |command| if rest.is_empty() { Ok(command) } else { Err(format!("`{word}` takes no argument")) };
        match word {
            "step" | "s" => Ok(Self::Step(number(rest)?.unwrap_or(1).max(1))),
            "next" | "n" => alone(Self::Next),
            "finish" | "f" => alone(Self::Finish),
            "continue" | "c" => alone(Self::Continue),
            "back" => Ok(Self::Back(number(rest)?.unwrap_or(1))),
            "break" | "b" if rest.is_empty() => Ok(Self::Breakpoints),
            "break" | "b" => Ok(Self::Break(rest.to_owned())),
            "delete" | "d" => Ok(Self::Delete(number(rest)?)),
            "print" | "p" => Ok(Self::Print(name(rest)?)),
            "locals" => alone(Self::Locals),
            "memory" | "x" => {
                let (pointer, length) = first_word(rest);
                Ok(Self::Memory(name(pointer)?, number(length)?.unwrap_or(DEFAULT_BYTES).clamp(1, MOST_BYTES)))
            }
            "backtrace" | "bt" => alone(Self::Backtrace),
            "list" | "l" => alone(Self::List),
            "help" | "h" | "?" => Ok(Self::Help),
            "quit" | "q" => alone(Self::Quit),
            _ => {
                let near = suggestion(word, HELP.lines().map(|line| first_word(line).0));
                Err(format!("there is no command `{word}`{}", if near.is_empty() { "; try `help`" } else { &near }))
            }
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}
