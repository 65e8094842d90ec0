//! Tests of the `llvet` command, as a user runs it.

mod boundary;
mod checking;
mod command;
mod debugging;
mod diffing;
mod everywhere;
mod exploring;
mod fakes;
mod fuzzing;
mod generating;
mod langf;
mod layers;
mod library;
mod library_faults;
mod library_running;
mod library_tools;
mod manual;
mod optimising;
mod outputs;
mod reducing;
mod refining;
mod rules;
mod running;
mod sources;
mod statepoints;
mod testing;
