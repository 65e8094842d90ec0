//! The debugger's connection to its user.

/// Where the debugger gets its commands: those of `llvet run --debug`, such as `step`, `break f` and `help`.
///
/// Its answers go to the runner's watcher, each as an [`Event::Message`](crate::Event::Message).
///
/// ```
/// use std::{ops::ControlFlow, sync::mpsc};
/// use llvet::{Console, Event, Module, Runner};
///
/// struct Script(Vec<&'static str>);
///
/// impl Console for Script {
///     fn read_command(&mut self) -> Option<String> {
///         self.0.pop().map(String::from)
///     }
/// }
///
/// let module = Module::parse("define i32 @main() {\n  %x = add i32 40, 2\n  ret i32 %x\n}")?;
/// let (sender, answers) = mpsc::channel();
/// let runner = Runner::new().debug(Script(vec!["print %x", "step"])).watch(move |event| {
///     if let Event::Message(answer) = event {
///         sender.send(answer.to_owned()).unwrap();
///     }
///     ControlFlow::Continue(())
/// });
/// runner.run(&module)?;
/// assert!(answers.try_iter().any(|answer| answer.contains("i32 42")));
/// # Ok::<(), llvet::Diagnostic>(())
/// ```
pub trait Console {
    /// The next command. After `None` the program runs to its end.
    fn read_command(&mut self) -> Option<String>;

    /// Whether the user has asked for a pause since the last call.
    fn take_interrupt(&mut self) -> bool {
        false
    }
}

/// Keeps the debugger's own trait out of the public API.
pub(super) struct Adapter(pub Box<dyn Console>);

impl llvet_debug::Console for Adapter {
    fn read_command(&mut self) -> Option<String> {
        self.0.read_command()
    }

    fn take_interrupt(&mut self) -> bool {
        self.0.take_interrupt()
    }
}
