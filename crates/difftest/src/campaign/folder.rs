//! A campaign's folder. Every file in it is replaced whole, and a finding exists once its `finding.json` does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use llvet_diagnostic::Failure;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::Files;
use super::finding::{self, Finding, ORIGINAL, RECORD, REDUCED, REPORT, State};
use super::page;
use super::plan::Settings;
use super::seeds::Seeds;

/// Raised when a field is removed or changes its meaning; new fields keep the number.
pub(super) const FORMAT: u32 = 1;
const MANIFEST: &str = "campaign.json";
pub(super) const FINDINGS: &str = "findings";

/// The totals of a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The seeds tested.
    pub programs: u64,
    /// Those of them for which some compiler got no verdict.
    pub undecided: u64,
    /// The miscompilations and crashes, duplicates included.
    pub findings: usize,
    /// The groups of duplicates.
    pub groups: usize,
    /// Whether enough seeds came to a verdict that having no finding means something.
    pub is_conclusive: bool,
}

/// The contents of `campaign.json`.
#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    plans: Vec<Progress>,
}

/// How far one plan has got.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Progress {
    #[serde(flatten)]
    pub settings: Settings,
    /// The builds of the compilers that the seeds were tested with, if that is known.
    #[serde(default)]
    builds: BTreeSet<String>,
    pub tested: Seeds,
    pub undecided: Seeds,
}

impl Progress {
    /// A seed with no verdict is tried again, since a tool may have been broken at the time.
    pub fn first_to_test(&self, from: u64) -> u64 {
        self.tested.first_missing(from).min(self.undecided.first_present(from).unwrap_or(u64::MAX))
    }

    /// Whether some seeds were tested, and at least half of them came to a verdict.
    pub fn is_conclusive(&self) -> bool {
        self.tested.count() > 0 && self.undecided.count() <= self.tested.count() / 2
    }

    /// A seed has a verdict if either gave it one.
    fn absorb(&mut self, other: &Self) {
        let mut decided = self.tested.without(&self.undecided);
        decided.extend(&other.tested.without(&other.undecided));
        self.tested.extend(&other.tested);
        self.builds.extend(other.builds.iter().cloned());
        self.undecided = self.tested.without(&decided);
    }
}

fn no_campaign(path: &Path) -> Failure {
    Failure::usage(format!("{} is no campaign's folder: it has no {MANIFEST}", path.display()))
}

fn folder_of(finding: &Finding) -> PathBuf {
    Path::new(FINDINGS).join(finding.id())
}

pub(super) struct Folder {
    files: Files,
    manifest: Manifest,
    /// The plan under way.
    current: usize,
    findings: BTreeMap<String, Finding>,
    group_count: usize,
    /// Held while the folder may be written.
    lock: Option<File>,
}

impl Folder {
    /// Opens `path` for writing, and makes it if need be.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let files = Files::create(path)?;
        let is_new = !files.has(MANIFEST);
        if is_new && ["index.html", FINDINGS].iter().any(|name| files.has(name)) {
            return Err(Failure::usage(format!("{} has files that a campaign would replace", path.display())));
        }
        let lock = files.lock_file()?;
        // A network file system may have no locks, which is no reason to refuse it.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Failure::usage(format!(
                "another campaign is using {}; give each its own folder",
                path.display()
            )));
        }
        if is_new {
            write_json(&files, Path::new(MANIFEST), &Manifest { format: FORMAT, plans: Vec::new() })?;
        }
        let mut folder = Self::load(files)?;
        folder.lock = Some(lock);
        Ok(folder)
    }

    /// Reads `path`, in which a campaign may still be running.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        Self::load(Files::open(path)?.ok_or_else(|| no_campaign(path))?)
    }

    fn load(files: Files) -> Result<Self, Failure> {
        // The manifest comes first, so that every seed that it lists has its findings in the listing.
        let manifest = read_json(&files, Path::new(MANIFEST))?.ok_or_else(|| no_campaign(&files.path))?;
        let mut findings = BTreeMap::new();
        for folder in files.folders_in(Path::new(FINDINGS))? {
            if let Some(finding) = read_json::<Finding>(&files, &folder.join(RECORD))?
                && folder == folder_of(&finding)
            {
                findings.insert(finding.id(), finding);
            }
        }
        let group_count = finding::groups(findings.values()).len();
        Ok(Self { files, manifest, current: 0, findings, group_count, lock: None })
    }

    /// Starts or resumes the plan with these settings. What other builds of its compilers passed says nothing of these.
    pub fn begin(&mut self, settings: Settings, builds: BTreeSet<String>) -> Result<(), Failure> {
        self.current = self.position_of(settings);
        let plan = &mut self.manifest.plans[self.current];
        if !plan.builds.is_empty() && !builds.is_subset(&plan.builds) {
            (plan.builds, plan.tested, plan.undecided) = Default::default();
        }
        plan.builds.extend(builds);
        self.save()
    }

    fn position_of(&mut self, settings: Settings) -> usize {
        let plans = &mut self.manifest.plans;
        plans.iter().position(|plan| plan.settings == settings).unwrap_or_else(|| {
            let (builds, tested, undecided) = Default::default();
            plans.push(Progress { settings, builds, tested, undecided });
            plans.len() - 1
        })
    }

    pub fn current_plan(&self) -> &Progress {
        &self.manifest.plans[self.current]
    }

    pub fn mark_tested(&mut self, seed: u64, is_decided: bool) {
        let plan = &mut self.manifest.plans[self.current];
        plan.tested.insert(seed..seed + 1);
        if is_decided {
            plan.undecided.remove(seed..seed + 1);
        } else {
            plan.undecided.insert(seed..seed + 1);
        }
    }

    pub fn has_finished(&self, finding: &Finding) -> bool {
        self.findings.get(&finding.id()).is_some_and(|stored| stored.state != State::Pending)
    }

    /// Whether another finding that has been reduced leads a group that this one belongs in.
    pub fn has_duplicate_of(&self, finding: &Finding) -> bool {
        self.findings.values().any(|other| other.state == State::Reduced && finding.duplicates(other))
    }

    pub fn path_of(&self, finding: &Finding) -> PathBuf {
        self.files.path.join(folder_of(finding))
    }

    /// Writes `files`, and then the record that makes them count.
    pub fn store(&mut self, finding: &Finding, files: &[(&str, &str)]) -> Result<(), Failure> {
        self.write_finding(finding, files)?;
        self.group_count = finding::groups(self.findings.values()).len();
        Ok(())
    }

    fn write_finding(&mut self, finding: &Finding, files: &[(&str, &str)]) -> Result<(), Failure> {
        let folder = folder_of(finding);
        files.iter().try_for_each(|(name, text)| self.files.write(&folder.join(name), text))?;
        write_json(&self.files, &folder.join(RECORD), finding)?;
        self.findings.insert(finding.id(), finding.clone());
        Ok(())
    }

    /// Takes in the findings and the progress of `other`.
    pub fn absorb(&mut self, other: &Self) -> Result<(), Failure> {
        for (id, finding) in &other.findings {
            if self.findings.get(id).is_none_or(|ours| ours.state < finding.state) {
                let names = [ORIGINAL, REPORT].into_iter().chain(finding.is_shrunk.then_some(REDUCED));
                let texts = names.clone().map(|name| other.read_file(finding, name)).collect::<Result<Vec<_>, _>>()?;
                self.write_finding(finding, &names.zip(texts.iter().map(String::as_str)).collect::<Vec<_>>())?;
            }
        }
        self.group_count = finding::groups(self.findings.values()).len();
        for theirs in &other.manifest.plans {
            let position = self.position_of(theirs.settings.clone());
            self.manifest.plans[position].absorb(theirs);
        }
        Ok(())
    }

    pub fn read_file(&self, finding: &Finding, name: &str) -> Result<String, Failure> {
        let text = self.files.read(&folder_of(finding).join(name))?;
        text.ok_or_else(|| Failure::cannot("read", &self.path_of(finding).join(name))(io::ErrorKind::NotFound.into()))
    }

    pub fn plans(&self) -> &[Progress] {
        &self.manifest.plans
    }

    pub fn groups(&self) -> Vec<Vec<&Finding>> {
        finding::groups(self.findings.values())
    }

    pub fn summary(&self) -> Summary {
        let total = |seeds: fn(&Progress) -> &Seeds| {
            self.plans().iter().map(|it| seeds(it).count()).fold(0, u64::saturating_add)
        };
        let (programs, undecided) = (total(|plan| &plan.tested), total(|plan| &plan.undecided));
        let mut started = self.plans().iter().filter(|plan| plan.tested.count() > 0);
        let is_conclusive = programs > 0 && started.all(Progress::is_conclusive);
        Summary { programs, undecided, findings: self.findings.len(), groups: self.group_count, is_conclusive }
    }

    /// Writes the manifest and the page.
    pub fn save(&self) -> Result<(), Failure> {
        write_json(&self.files, Path::new(MANIFEST), &self.manifest)?;
        self.files.write(Path::new("index.html"), &page::write(self))
    }
}

/// The file's contents, or `None` if there is no such file.
fn read_json<T: DeserializeOwned>(files: &Files, name: &Path) -> Result<Option<T>, Failure> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let Some(text) = files.read(name)? else { return Ok(None) };
    let path = files.path.join(name);
    let damaged = |error| Failure::usage(format!("{} is damaged: {error}", path.display()));
    match serde_json::from_str::<Header>(&text).map_err(damaged)?.format {
        format if format > FORMAT.into() => {
            Err(Failure::usage(format!("{} has format {format}, which needs a newer llvet", path.display())))
        }
        _ => serde_json::from_str(&text).map(Some).map_err(damaged),
    }
}

fn write_json(files: &Files, name: &Path, value: &impl Serialize) -> Result<(), Failure> {
    let text = serde_json::to_string_pretty(value).map_err(|error| Failure::cannot("write", name)(error.into()))?;
    files.write(name, &(text + "\n"))
}
