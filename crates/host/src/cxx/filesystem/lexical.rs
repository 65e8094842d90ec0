//! The rules for paths that touch no file (C++17 [fs.path.generic]). POSIX has no root names.

use std::cmp::Ordering;

pub(super) const ROOT: &[u8] = b"/";

/// The elements of a path with their offsets: any root, the names, and an empty one after a last slash.
/// A path of nothing but slashes is its own only element.
pub(super) fn elements_at(path: &[u8]) -> Vec<(usize, &[u8])> {
    if relative_part(path).is_empty() {
        return if path.is_empty() { Vec::new() } else { vec![(0, path)] };
    }
    let mut elements = Vec::from_iter(is_absolute(path).then_some((0, ROOT)));
    let mut offset = 0;
    for name in path.split(|&byte| byte == b'/') {
        if !name.is_empty() || offset == path.len() {
            elements.push((offset, name));
        }
        offset += name.len() + 1;
    }
    elements
}

pub(super) fn elements(path: &[u8]) -> Vec<&[u8]> {
    elements_at(path).into_iter().map(|(_, element)| element).collect()
}

pub(super) fn is_absolute(path: &[u8]) -> bool {
    path.starts_with(ROOT)
}

pub(super) fn root(path: &[u8]) -> &[u8] {
    if is_absolute(path) { ROOT } else { &[] }
}

pub(super) fn relative_part(path: &[u8]) -> &[u8] {
    &path[path.iter().take_while(|&&byte| byte == b'/').count()..]
}

pub(super) fn filename(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or_default()
}

pub(super) fn without_filename(path: &[u8]) -> &[u8] {
    &path[..path.len() - filename(path).len()]
}

pub(super) fn parent(path: &[u8]) -> &[u8] {
    match elements_at(path)[..] {
        _ if relative_part(path).is_empty() => path,
        [.., (offset, element), _] => &path[..offset + element.len()],
        _ => &[],
    }
}

pub(super) fn is_dots(name: &[u8]) -> bool {
    matches!(name, b"." | b"..")
}

/// The offset of the extension in a file's name.
pub(super) fn extension_offset(name: &[u8]) -> Option<usize> {
    name.iter().rposition(|&byte| byte == b'.').filter(|&offset| offset > 0 && !is_dots(name))
}

pub(super) fn with_extension(path: &[u8], extension: &[u8]) -> Vec<u8> {
    let name = filename(path);
    let stem = &name[..extension_offset(name).unwrap_or(name.len())];
    let dot: &[u8] = if extension.first().is_none_or(|&first| first == b'.') { b"" } else { b"." };
    [without_filename(path), stem, dot, extension].concat()
}

/// Does what `/` does.
pub(super) fn join(path: &[u8], other: &[u8]) -> Vec<u8> {
    if is_absolute(other) {
        return other.to_vec();
    }
    [path, if filename(path).is_empty() { b"" } else { ROOT }, other].concat()
}

/// What a path is compared with. The two overloads agree only in the sign of their results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Path,
    Text,
}

pub(super) fn compare(path: &[u8], other: &[u8], operand: Operand) -> i32 {
    if path == other {
        return 0;
    } else if is_absolute(path) != is_absolute(other) {
        return if is_absolute(path) { 1 } else { -1 };
    }
    let is_one_name = [!path.contains(&b'/'), operand == Operand::Path && !other.contains(&b'/')];
    let [ours, theirs] = [(path, is_one_name[0]), (other, is_one_name[1])]
        .map(|(path, is_one_name)| if is_one_name { vec![path] } else { elements(relative_part(path)) });
    let common = common_length(&ours, &theirs);
    let (Some(a), Some(b)) = (ours.get(common), theirs.get(common)) else {
        return ours.len().cmp(&theirs.len()) as i32 * if is_one_name.contains(&true) { 1 } else { common as i32 + 1 };
    };
    let differing = a.iter().zip(*b).find(|(a, b)| a != b);
    differing.map_or(a.len() as i32 - b.len() as i32, |(&a, &b)| i32::from(a) - i32::from(b))
}

fn common_length(ours: &[&[u8]], theirs: &[&[u8]]) -> usize {
    ours.iter().zip(theirs).take_while(|(a, b)| a == b || (is_absolute(a) && is_absolute(b))).count()
}

pub(super) fn normal(path: &[u8]) -> Vec<u8> {
    if relative_part(path).is_empty() {
        return path.to_vec();
    }
    let mut names: Vec<&[u8]> = Vec::new();
    for name in elements(relative_part(path)) {
        match name {
            b"" | b"." => {}
            b".." if names.last().is_some_and(|&last| last != b"..") => drop(names.pop()),
            b".." if is_absolute(path) => {}
            _ => names.push(name),
        }
    }
    let names_a_folder = matches!(filename(path), b"" | b"." | b"..");
    match names.last() {
        None if !is_absolute(path) => names.push(b"."),
        Some(&last) if names_a_folder && last != b".." => names.push(b""),
        _ => {}
    }
    [root(path), &names.join(ROOT)].concat()
}

/// The path that leads from `base` to `path`, or the empty one if their text does not tell.
pub(super) fn relative(path: &[u8], base: &[u8]) -> Vec<u8> {
    if is_absolute(path) != is_absolute(base) {
        return Vec::new();
    }
    let (ours, theirs) = (elements(path), elements(base));
    let common = common_length(&ours, &theirs);
    let count = |is_counted: fn(&[u8]) -> bool| theirs[common..].iter().filter(|name| is_counted(name)).count();
    let (down, up) = (count(|name| !name.is_empty() && !is_dots(name)), count(|name| name == b".."));
    match down.cmp(&up) {
        Ordering::Less => Vec::new(),
        Ordering::Equal if ours.get(common).is_none_or(|name| name.is_empty()) => b".".to_vec(),
        _ => [&vec![&b".."[..]; down - up], &ours[common..]].concat().join(ROOT),
    }
}

pub(super) fn proximate(path: &[u8], base: &[u8]) -> Vec<u8> {
    Some(relative(path, base)).filter(|relative| !relative.is_empty()).unwrap_or_else(|| path.to_vec())
}
