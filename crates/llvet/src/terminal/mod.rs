//! The process's own streams and signals: colour, progress, requests to stop, and output files.

pub mod console;
pub mod interrupt;
pub mod output;
pub mod progress;
pub mod refusal;
pub mod watcher;

use std::env;
use std::io::{self, IsTerminal, Write};

use anstream::AutoStream;
use llvet_diagnostic::{Reporter, Style};

/// The value of `--color`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

/// Whether standard error is a terminal on which colour is wanted.
fn shows_colour() -> bool {
    io::stderr().is_terminal()
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// A reporter that writes to standard error.
pub fn reporter(color: ColorChoice) -> Reporter {
    let choice = match color {
        ColorChoice::Auto if shows_colour() => anstream::ColorChoice::Always,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Auto | ColorChoice::Never => anstream::ColorChoice::Never,
    };
    let style = if choice == anstream::ColorChoice::Never { Style::Plain } else { Style::Colored };
    Reporter::new(style, move |text| {
        progress::clear();
        // If standard error is closed, there is nobody left to tell.
        let _ = AutoStream::new(io::stderr().lock(), choice).write_all(format!("{text}\n").as_bytes());
    })
}
