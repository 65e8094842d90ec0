//! Starts Cargo so that it builds the program as IR, in a folder of llvet's own.

use std::env;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use llvet_diagnostic::{Diagnostic, Failure, Reporter};
use llvet_input::{Compilation, RustFlags};
use llvet_process::{Process, tool};
use serde_json::Value;

use super::arguments::CargoArguments;
use super::tools::Tools;

/// What Cargo is asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CargoTask {
    /// `cargo run`
    Run,
    /// `cargo test`
    Test,
    /// To build what `cargo run` would run, and print its path.
    Locate,
}

/// A build by Cargo, yet to be started.
pub struct CargoBuild<'a> {
    /// The `llvet` command, if there is one. Without it, an executable is [its link command](RustFlags::WITHOUT_LINKER).
    pub llvet: Option<&'a Path>,
    /// How the program's crates are compiled.
    pub how: &'a Compilation,
    /// Where Cargo starts. It and rustup look for their settings from there up.
    pub folder: &'a Path,
}

/// How to start Cargo.
pub struct CargoCommand {
    /// Cargo itself.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<OsString>,
    /// What it needs in its environment.
    pub variables: Vec<(String, OsString)>,
    /// Where it builds the program's crates.
    pub program_folder: PathBuf,
}

impl CargoBuild<'_> {
    /// Prepares the folder of the build, and gives the command for `task` with Cargo's own arguments `words`.
    pub fn command(
        &self,
        task: CargoTask,
        words: &[OsString],
        reporter: &mut Reporter,
    ) -> Result<CargoCommand, Failure> {
        let cargo = tool::find("cargo", "to build a Cargo package")?;
        let is_test = task == CargoTask::Test;
        let mut given = if is_test { CargoArguments::of_test(words) } else { CargoArguments::of_run(words) };
        // With a target, Cargo builds what runs natively apart from the program.
        let target = self.target(&cargo, &mut given, reporter)?;
        let [target_folder, build_folder] = self.folders(&cargo, &mut given, reporter)?;
        let (tools, program_folder) = (target_folder.join("tools"), build_folder.join(&target));
        self.tools(&tools, &program_folder).install()?;

        let runner = tools.join(match task {
            CargoTask::Run => "run",
            CargoTask::Test => "test",
            CargoTask::Locate => "locate",
        });
        let mut arguments = vec![OsString::from(if is_test { "test" } else { "run" })];
        if is_test && !given.has("--no-fail-fast") {
            arguments.push("--no-fail-fast".into());
        }
        arguments.extend(given.own);
        arguments.extend(["--target".into(), (&target).into(), "--target-dir".into(), (&target_folder).into()]);
        arguments.push(format!("--config=target.{target:?}.runner=[{}]", toml_string(&runner)).into());
        // Older releases warn of this key, and have no need of it.
        if build_folder != target_folder {
            arguments.push(format!("--config=build.build-dir={}", toml_string(&build_folder)).into());
        }
        arguments.extend(given.rest);
        Ok(CargoCommand { program: cargo, arguments, variables: self.variables(&tools, &target), program_folder })
    }

    fn tools<'a>(&'a self, folder: &'a Path, program_folder: &'a Path) -> Tools<'a> {
        Tools { llvet: self.llvet, flags: RustFlags::new(self.how), folder, program_folder }
    }

    /// Takes `--target` out of the arguments. Without one, the target is that of Cargo's settings, or else the host.
    fn target(&self, cargo: &Path, given: &mut CargoArguments, reporter: &mut Reporter) -> Result<String, Failure> {
        let mut targets: Vec<_> = given.values("--target").iter().map(|it| it.to_string_lossy().into_owned()).collect();
        if given.take("--target").is_none() {
            targets = self.configured_targets(cargo, given)?;
        }
        match &targets[..] {
            [target] if target != "host-tuple" => Ok(target.clone()),
            [] | [_] => self.host(cargo, reporter),
            _ => Err(Failure::usage("`cargo llvet` takes one --target at a time, here or in `build.target`")),
        }
    }

    /// The value of `build.target`. Only an unstable command tells it, and that fails if it is not set.
    fn configured_targets(&self, cargo: &Path, given: &CargoArguments) -> Result<Vec<String>, Failure> {
        let query = Process::new(cargo).args(["-Zunstable-options", "config", "get", "build.target"]);
        let query = given.values("--config").iter().fold(query, |query, value| query.arg("--config").arg(value));
        let finished = query.arg("--format=json-value").env("RUSTC_BOOTSTRAP", "1").inside(self.folder).run()?;
        Ok(match serde_json::from_slice(&finished.stdout).unwrap_or_default() {
            Value::String(target) => vec![target],
            list => serde_json::from_value(list).unwrap_or_default(),
        })
    }

    fn host(&self, cargo: &Path, reporter: &mut Reporter) -> Result<String, Failure> {
        let version = self.ask(Process::new(cargo).arg("-vV"), reporter)?;
        let host = version.lines().find_map(|line| line.strip_prefix("host: "));
        host.map(String::from).ok_or_else(|| Failure::usage("`cargo -vV` names no host; give the target with --target"))
    }

    /// llvet's folders within the user's, for results and for intermediate files.
    ///
    /// Cargo does not see the flags that the scripts add, so builds whose scripts differ get different folders.
    fn folders(
        &self,
        cargo: &Path,
        given: &mut CargoArguments,
        reporter: &mut Reporter,
    ) -> Result<[PathBuf; 2], Failure> {
        let mut query = Process::new(cargo).args(["metadata", "--no-deps", "--format-version=1"]);
        for option in ["--manifest-path", "--config", "-Z"] {
            query = given.values(option).iter().fold(query, |query, value| query.arg(option).arg(value));
        }
        let target_folder = given.take("--target-dir").map(|folder| folder.to_string_lossy().into_owned());
        if let Some(folder) = &target_folder {
            query = query.env("CARGO_TARGET_DIR", folder);
        }
        let metadata: Value = self.ask(query, reporter)?.parse().unwrap_or_default();
        let target_folder = metadata["target_directory"].as_str();
        let target_folder = target_folder.ok_or_else(|| Failure::usage("`cargo metadata` names no target folder"))?;
        let build_folder = metadata["build_directory"].as_str().unwrap_or(target_folder);

        let mut hasher = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), self.tools(Path::new(""), Path::new("")).scripts()).hash(&mut hasher);
        let own = format!("llvet/{:08x}", hasher.finish() as u32);
        Ok([target_folder, build_folder].map(|folder| Path::new(folder).join(&own)))
    }

    /// What Cargo answers. What else it says is shown only if it fails, since the build will say it again.
    fn ask(&self, query: Process<'_>, reporter: &mut Reporter) -> Result<String, Failure> {
        let finished = query.inside(self.folder).run()?;
        if !finished.succeeded() {
            reporter.quote(&String::from_utf8_lossy(&finished.stderr));
            return Err(reporter.refuse(&Diagnostic::error("compile", "cargo cannot read this package")));
        }
        Ok(String::from_utf8_lossy(&finished.stdout).into_owned())
    }

    fn variables(&self, tools: &Path, target: &str) -> Vec<(String, OsString)> {
        let mut variables = vec![("RUSTC_WRAPPER".to_owned(), tools.join("rustc").into())];
        if self.llvet.is_none() {
            // Each incremental build would leave its objects behind.
            variables.push(("CARGO_INCREMENTAL".to_owned(), "0".into()));
            return variables;
        }
        // The crate `cc` tries these names in this order. Other build systems read only the last.
        let compiler = |name: &str| {
            let suffixes = [format!("_{target}"), format!("_{}", target.replace('-', "_"))];
            suffixes
                .map(|suffix| format!("{name}{suffix}"))
                .into_iter()
                .chain([format!("HOST_{name}"), name.to_owned()])
        };
        let tool_names: [(&str, &str, Vec<String>); 3] = [
            ("cc", "CC", compiler("CC").collect()),
            ("c++", "CXX", compiler("CXX").collect()),
            ("rustdoc", "RUSTDOC", vec!["RUSTDOC".to_owned()]),
        ];
        for (script, name, names) in tool_names {
            let script = tools.join(script).into_os_string();
            // Within a test under `cargo llvet`, the variables already name scripts and the user's tools are saved.
            if env::var_os(format!("LLVET_NATIVE_{name}")).is_none() {
                let native = names.iter().find_map(env::var_os).unwrap_or_default();
                variables.push((format!("LLVET_NATIVE_{name}"), native));
            }
            variables.extend(names.into_iter().map(|name| (name, script.clone())));
        }
        variables
    }
}

/// JSON's strings are TOML's too.
fn toml_string(path: &Path) -> String {
    Value::from(path.to_string_lossy()).to_string()
}
