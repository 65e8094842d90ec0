//! A campaign's folder. Every file in it is replaced whole, and a finding exists once its `finding.json` does.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::finding::{self, Finding, ORIGINAL, RECORD, REDUCED, REPORT, State};
use super::page;
use super::plan::Settings;
use super::seeds::Seeds;
use crate::Error;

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
    pub tested: Seeds,
    pub undecided: Seeds,
}

pub(super) struct Folder {
    path: PathBuf,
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
    pub fn open(path: &Path) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::cannot("make", path))?;
        let is_new = !path.join(MANIFEST).exists();
        if is_new && ["index.html", FINDINGS].iter().any(|name| path.join(name).exists()) {
            return Err(Error::Usage(format!("{} has files that a campaign would replace", path.display())));
        }
        let lock = File::create(path.join(".lock")).map_err(Error::cannot("write in", path))?;
        // A network file system may have no locks, which is no reason to refuse it.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Usage(format!(
                "another campaign is using {}; give each its own folder",
                path.display()
            )));
        }
        if is_new {
            write_json(&path.join(MANIFEST), &Manifest { format: FORMAT, plans: Vec::new() })?;
        }
        let mut folder = Self::read(path)?;
        folder.lock = Some(lock);
        Ok(folder)
    }

    /// Reads `path`, in which a campaign may still be running.
    pub fn read(path: &Path) -> Result<Self, Error> {
        // The manifest comes first, so that every seed that it lists has its findings in the listing.
        let manifest = read_json(&path.join(MANIFEST))?
            .ok_or_else(|| Error::Usage(format!("{} is no campaign's folder: it has no {MANIFEST}", path.display())))?;
        let mut findings = BTreeMap::new();
        for entry in fs::read_dir(path.join(FINDINGS)).into_iter().flatten().flatten() {
            if entry.path().is_dir()
                && let Some(finding) = read_json::<Finding>(&entry.path().join(RECORD))?
                && entry.file_name() == *finding.id()
            {
                findings.insert(finding.id(), finding);
            }
        }
        let group_count = finding::groups(findings.values()).len();
        Ok(Self { path: path.to_owned(), manifest, current: 0, findings, group_count, lock: None })
    }

    /// Starts or resumes the plan with these settings.
    pub fn begin(&mut self, settings: Settings) -> Result<(), Error> {
        self.current = self.position_of(settings);
        self.save()
    }

    fn position_of(&mut self, settings: Settings) -> usize {
        let plans = &mut self.manifest.plans;
        plans.iter().position(|plan| plan.settings == settings).unwrap_or_else(|| {
            plans.push(Progress { settings, tested: Seeds::default(), undecided: Seeds::default() });
            plans.len() - 1
        })
    }

    pub fn first_untested(&self, from: u64) -> u64 {
        self.manifest.plans[self.current].tested.first_missing(from)
    }

    pub fn mark_tested(&mut self, seed: u64, is_decided: bool) {
        let plan = &mut self.manifest.plans[self.current];
        plan.tested.insert(seed..seed + 1);
        plan.undecided.insert(seed..seed + u64::from(!is_decided));
    }

    pub fn has_finished(&self, finding: &Finding) -> bool {
        self.findings.get(&finding.id()).is_some_and(|stored| stored.state != State::Pending)
    }

    /// Whether another finding that has been reduced leads a group that this one belongs in.
    pub fn has_duplicate_of(&self, finding: &Finding) -> bool {
        self.findings.values().any(|other| other.state == State::Reduced && finding.duplicates(other))
    }

    pub fn path_of(&self, finding: &Finding) -> PathBuf {
        self.path.join(FINDINGS).join(finding.id())
    }

    /// Writes `files`, and then the record that makes them count.
    pub fn store(&mut self, finding: &Finding, files: &[(&str, &str)]) -> Result<(), Error> {
        self.write_finding(finding, files)?;
        self.group_count = finding::groups(self.findings.values()).len();
        Ok(())
    }

    fn write_finding(&mut self, finding: &Finding, files: &[(&str, &str)]) -> Result<(), Error> {
        let folder = self.path_of(finding);
        fs::create_dir_all(&folder).map_err(Error::cannot("make", &folder))?;
        files.iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
        write_json(&folder.join(RECORD), finding)?;
        self.findings.insert(finding.id(), finding.clone());
        Ok(())
    }

    /// Takes in the findings and the progress of `other`.
    pub fn absorb(&mut self, other: &Self) -> Result<(), Error> {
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
            self.manifest.plans[position].tested.extend(&theirs.tested);
            self.manifest.plans[position].undecided.extend(&theirs.undecided);
        }
        Ok(())
    }

    pub fn read_file(&self, finding: &Finding, name: &str) -> Result<String, Error> {
        let path = self.path_of(finding).join(name);
        fs::read_to_string(&path).map_err(Error::cannot("read", &path))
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
        Summary { programs, undecided, findings: self.findings.len(), groups: self.group_count }
    }

    /// Writes the manifest and the page.
    pub fn save(&self) -> Result<(), Error> {
        write_json(&self.path.join(MANIFEST), &self.manifest)?;
        write(&self.path.join("index.html"), &page::write(self))
    }
}

/// The file's contents, or `None` if there is no such file.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(Error::cannot("read", path))?,
    };
    let damaged = |error| Error::Usage(format!("{} is damaged: {error}", path.display()));
    match serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.format {
        format if format > FORMAT.into() => {
            Err(Error::Usage(format!("{} has format {format}, which needs a newer llvet", path.display())))
        }
        _ => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).map_err(|error| Error::cannot("write", path)(error.into()))?;
    write(path, &(text + "\n"))
}

/// The folder has one writer, so a draft needs no random name, and one left by a kill is replaced in time.
fn write(path: &Path, text: &str) -> Result<(), Error> {
    let draft = path.with_file_name(".draft");
    let written = File::create(&draft).and_then(|mut file| file.write_all(text.as_bytes()).and(file.sync_data()));
    written.and_then(|()| fs::rename(&draft, path)).map_err(Error::cannot("write", path))
}
