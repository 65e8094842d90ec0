//! `<libintl.h>`. No catalogue is read, so each message stays as it is.
//!
//! In the "C" locale glibc reads none either. Under "C.UTF-8", a catalogue that it might read ends the run.

use std::os::unix::ffi::OsStrExt;

use llvet_machine::Pointer;
use llvet_semantics::Stop;
use rustc_hash::FxHashMap;

use super::selection::{CATEGORIES, category_encoding, is_category, thread_locale};
use crate::call::{Call, Failure, LibraryResult, Table, Variables, on_linux, sig};
use crate::libc::encoding::Encoding;
use crate::libc::environment::environment_text;
use crate::linux::fs::listing::entries_at;
use crate::linux::fs::paths::{Name, path_exists};

const DEFAULT_DOMAIN: &[u8] = b"messages";
const DEFAULT_FOLDER: &[u8] = b"/usr/share/locale";
const MESSAGES: usize = 5;

#[derive(Clone, Default)]
struct Domains {
    current: Option<Vec<u8>>,
    folders: FxHashMap<Vec<u8>, Vec<u8>>,
    codesets: FxHashMap<Vec<u8>, Vec<u8>>,
}

impl Domains {
    fn current(&self) -> Vec<u8> {
        self.current.as_deref().unwrap_or(DEFAULT_DOMAIN).to_vec()
    }

    fn folder(&self, domain: &[u8]) -> Vec<u8> {
        self.folders.get(domain).map_or(DEFAULT_FOLDER, |folder| folder).to_vec()
    }
}

pub(crate) const VARIABLES: Variables = &[
    ("_nl_msg_cat_cntr", |c| c.variable("_nl_msg_cat_cntr", 4, |_, _| Ok(()))),
    ("_libc_intl_domainname", |c| c.variable("_libc_intl_domainname", 5, |c, name| c.write_text(name, b"libc"))),
];

pub(crate) const FUNCTIONS: Table = &[
    on_linux("gettext", sig!(fn(Ptr) -> Ptr), |c| translate(c, None, MESSAGES, 0)),
    on_linux("dgettext __dgettext", sig!(fn(Ptr, Ptr) -> Ptr), |c| translate_in_domain(c, MESSAGES, 1)),
    on_linux("dcgettext __dcgettext", sig!(fn(Ptr, Ptr, Int) -> Ptr), |c| {
        let category = c.int(2)? as usize;
        translate_in_domain(c, category, 1)
    }),
    on_linux("ngettext", sig!(fn(Ptr, Ptr, Long) -> Ptr), |c| {
        let message = form(c, 0)?;
        translate(c, None, MESSAGES, message)
    }),
    on_linux("dngettext", sig!(fn(Ptr, Ptr, Ptr, Long) -> Ptr), |c| {
        let message = form(c, 1)?;
        translate_in_domain(c, MESSAGES, message)
    }),
    on_linux("dcngettext", sig!(fn(Ptr, Ptr, Ptr, Long, Int) -> Ptr), |c| {
        let (message, category) = (form(c, 1)?, c.int(4)? as usize);
        translate_in_domain(c, category, message)
    }),
    on_linux("textdomain", sig!(fn(Ptr) -> Ptr), |c| {
        if let Some(domain) = optional_string(c, 0)? {
            c.state.get_mut::<Domains>().current = Some(domain).filter(|domain| !domain.is_empty());
        }
        give_text(c, Some(c.state.get::<Domains>().current()))
    }),
    on_linux("bindtextdomain", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let domain = bind(c, |domains| &mut domains.folders)?;
        give_text(c, domain.map(|domain| c.state.get::<Domains>().folder(&domain)))
    }),
    on_linux("bind_textdomain_codeset", sig!(fn(Ptr, Ptr) -> Ptr), |c| {
        let domain = bind(c, |domains| &mut domains.codesets)?;
        give_text(c, domain.and_then(|domain| c.state.get::<Domains>().codesets.get(&domain).cloned()))
    }),
];

fn optional_string(c: &mut Call<'_>, index: usize) -> Result<Option<Vec<u8>>, Stop> {
    if c.pointer(index)?.is_null() { Ok(None) } else { c.string(index).map(Some) }
}

fn give_text(c: &mut Call<'_>, text: Option<Vec<u8>>) -> LibraryResult {
    let text = text.map_or(Ok(Pointer::NULL), |text| c.constant_text(&text))?;
    c.give(text)
}

/// Sets a domain's entry in one of the tables, unless the value is null. Gives the domain, if the call names one.
fn bind(
    c: &mut Call<'_>,
    table: fn(&mut Domains) -> &mut FxHashMap<Vec<u8>, Vec<u8>>,
) -> Result<Option<Vec<u8>>, Stop> {
    let domain = optional_string(c, 0)?.filter(|domain| !domain.is_empty());
    if let (Some(domain), Some(value)) = (&domain, optional_string(c, 1)?) {
        table(c.state.get_mut()).insert(domain.clone(), value);
    }
    Ok(domain)
}

/// Which argument is the message: that at `singular`, or the plural after it. The count follows both.
fn form(c: &mut Call<'_>, singular: usize) -> Result<usize, Stop> {
    Ok(singular + usize::from(c.long(singular + 2)? != 1))
}

fn translate_in_domain(c: &mut Call<'_>, category: usize, message: usize) -> LibraryResult {
    let domain = optional_string(c, 0)?;
    translate(c, domain, category, message)
}

fn translate(c: &mut Call<'_>, domain: Option<Vec<u8>>, category: usize, message: usize) -> LibraryResult {
    if is_category(category) && category_encoding(c, thread_locale(c), category)? == Encoding::Utf8 {
        let domain = domain.unwrap_or_else(|| c.state.get::<Domains>().current());
        if may_have_catalogue(c, &domain, CATEGORIES[category])? {
            let domain = String::from_utf8_lossy(&domain);
            return Err(c.unsupported(format_args!("where the domain `{domain}` may have a catalogue")).into());
        }
    }
    let text = c.pointer(message)?;
    c.give(text)
}

/// Whether the domain's folder has one for "C.UTF-8", or any at all if `LANGUAGE` picks others.
fn may_have_catalogue(c: &mut Call<'_>, domain: &[u8], category: &str) -> Result<bool, Failure> {
    let folder = c.state.get::<Domains>().folder(domain);
    if !path_exists(c, &[&folder[..], b"/."].concat()) {
        return Ok(false);
    }
    let picks_others = environment_text(c, "LANGUAGE")?.is_some_and(|languages| !languages.is_empty());
    let entries = entries_at(c, &Name::relative(folder.clone()))?;
    let locales = entries.iter().map(|(name, _)| name.as_bytes());
    let mut candidates = locales.filter(|name| picks_others || *name == b"C" || name.starts_with(b"C."));
    let file = [domain, b".mo"].concat();
    Ok(candidates.any(|name| path_exists(c, &[&folder[..], name, category.as_bytes(), &file].join(&b'/'))))
}
