//! Finds the libraries that images need, as the dynamic loader would, and the order in which it would start them.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Image, is_runtime};

/// Where the system's own libraries are. They hold no IR, but a program that imports from one is told which.
const SYSTEM_FOLDERS: [&str; 6] =
    ["/usr/local/lib", "/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib", "/lib"];

/// A library that was not found, and the image that needs it.
type Missing = (String, PathBuf);

/// All that the executable needs, then the other `named` libraries and their needs, in the order in which the loader searches them.
///
/// `hints` are files that are taken if no search path of the user's has the library.
pub fn libraries_of(executable: Option<&Image>, named: Vec<Image>, hints: &[PathBuf]) -> (Vec<Image>, Vec<Missing>) {
    let hints = hints.iter().filter_map(|path| read_image(path)).collect();
    let inherited = executable.map(|executable| executable.search_paths()[0].clone()).unwrap_or_default();
    let mut search = Search { found: Vec::new(), explored: 0, missing: Vec::new(), named, hints, inherited };
    if let Some(executable) = executable {
        search.add(Needs::of(executable));
        search.explore();
    }
    let needed = search.found.len();
    search.found.append(&mut search.named);
    search.explore();
    search.found[needed..].iter_mut().for_each(|library| library.is_plugin = executable.is_some());
    (search.found, search.missing)
}

/// What one image asks for.
struct Needs {
    user: PathBuf,
    names: Vec<String>,
    search_paths: [Vec<PathBuf>; 2],
}

impl Needs {
    fn of(image: &Image) -> Self {
        Self { user: image.path.clone(), names: image.needed(), search_paths: image.search_paths() }
    }
}

struct Search {
    found: Vec<Image>,
    /// How many of those have had their own needs met.
    explored: usize,
    missing: Vec<Missing>,
    named: Vec<Image>,
    hints: Vec<Image>,
    /// The executable's `DT_RPATH`, which serves its libraries too.
    inherited: Vec<PathBuf>,
}

impl Search {
    fn explore(&mut self) {
        while let Some(needs) = self.found.get(self.explored).map(Needs::of) {
            self.add(needs);
            self.explored += 1;
        }
    }

    fn add(&mut self, needs: Needs) {
        for name in &needs.names {
            if self.found.iter().any(|library| library.answers_to(name)) {
                continue;
            }
            match self.find(name, &needs) {
                Some(library) if is_runtime(&library.path) => {}
                Some(library) => self.found.push(library),
                None if is_runtime(Path::new(name)) => {}
                None => self.missing.push((name.clone(), needs.user.clone())),
            }
        }
    }

    fn find(&mut self, name: &str, needs: &Needs) -> Option<Image> {
        if let Some(library) = take(&mut self.named, name) {
            return Some(library);
        }
        let [before, after] = &needs.search_paths;
        let variable: Vec<_> = env::var_os("LD_LIBRARY_PATH").iter().flat_map(env::split_paths).collect();
        let mut folders = before.iter().chain(&self.inherited).chain(&variable).chain(after);
        let by_path = match name.contains('/') {
            true => read_image(Path::new(name)),
            false => folders.find_map(|folder| read_image(&folder.join(name))),
        };
        by_path
            .or_else(|| take(&mut self.hints, name))
            .or_else(|| read_image(&needs.user.with_file_name(name)))
            .or_else(|| SYSTEM_FOLDERS.iter().find_map(|folder| read_image(&Path::new(folder).join(name))))
    }
}

fn take(libraries: &mut Vec<Image>, name: &str) -> Option<Image> {
    libraries.iter().position(|library| library.answers_to(name)).map(|index| libraries.remove(index))
}

fn read_image(path: &Path) -> Option<Image> {
    Image::parse(path, fs::read(path).ok()?).ok()
}

/// The indices of `libraries` in the order of their constructors: each after those that it needs, and else the last first.
pub(super) fn start_order(libraries: &[Image]) -> Vec<usize> {
    with_dependencies(libraries, (0..libraries.len()).rev())
}

/// `roots` and all the libraries that they need, each after its own.
pub(super) fn with_dependencies(libraries: &[Image], roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
    fn visit(libraries: &[Image], index: usize, is_seen: &mut [bool], order: &mut Vec<usize>) {
        if std::mem::replace(&mut is_seen[index], true) {
            return;
        }
        for name in libraries[index].needed() {
            if let Some(needed) = libraries.iter().position(|library| library.answers_to(&name)) {
                visit(libraries, needed, is_seen, order);
            }
        }
        order.push(index);
    }
    let (mut is_seen, mut order) = (vec![false; libraries.len()], Vec::new());
    roots.into_iter().for_each(|root| visit(libraries, root, &mut is_seen, &mut order));
    order
}
