//! Pieces of wording that all tools share.

/// "1 run", "2 runs".
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "; did you mean `a` or `b`?", or nothing if no candidate is near `name`.
pub fn suggestion<T: AsRef<str>>(name: &str, candidates: impl Iterator<Item = T>) -> String {
    let name = name.to_lowercase();
    let score = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let similarity = strsim::normalized_damerau_levenshtein(&name, &candidate);
        if name.len() >= 3 && candidate.contains(&name) { similarity.max(0.7) } else { similarity }
    };
    let scored = candidates.map(|candidate| (score(candidate.as_ref()), candidate));
    let mut near: Vec<_> = scored.filter(|(score, _)| *score >= 0.6).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.as_ref().cmp(b.1.as_ref())));
    let mut names: Vec<_> = near.iter().map(|(_, name)| format!("`{}`", name.as_ref())).collect();
    names.dedup();
    names.truncate(3);
    if names.is_empty() { String::new() } else { format!("; did you mean {}?", names.join(" or ")) }
}

/// Spells out the characters that a terminal would obey or hide.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let hidden =
            matches!(c, '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}');
        if hidden || (c.is_control() && c != '\t') {
            shown += &format!("<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A C++ name or a line of IR can fill a screen.
pub(crate) fn shortened(text: &str) -> String {
    const LONGEST: usize = 160;
    cut_to(text, LONGEST)
}

/// At most `room` bytes of `text`, and an ellipsis if it has more.
pub(crate) fn cut_to(text: &str, room: usize) -> String {
    if text.len() > room { format!("{}...", &text[..text.floor_char_boundary(room)]) } else { text.to_owned() }
}
