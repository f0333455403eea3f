//! Features depend one way. The compiler allows circles within a crate, so this test reads the source.

use std::{fs, path::Path};

/// Each folder may use only those before it. When an earlier one must set off something in a later one, it raises an
/// event.
const LAYERS: &[&str] = &[
    "languages",
    "limits",
    "lists",
    "time",
    "storage",
    "knowledge",
    "translation",
    "unpublished",
    "files",
    "redirects",
    "entries",
    "search",
    "answers",
    "help",
    "tickets",
    "assist",
    "workflow",
    "team",
    "import",
    "export",
    "hosting",
    "pages",
];

/// The first segment of each path that starts with `root`, those in a group included.
fn first_segments<'a>(source: &'a str, root: &str) -> Vec<&'a str> {
    let name = |text: &'a str| {
        let is_boundary = |letter: char| !letter.is_alphanumeric() && letter != '_';
        text.trim_start().split(is_boundary).next().unwrap()
    };
    let mut names = Vec::new();
    for path in source.split(root).skip(1) {
        if !path.starts_with('{') {
            names.push(name(path));
            continue;
        }
        let mut depth = 0;
        for (place, letter) in path.char_indices() {
            match letter {
                '{' => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
            match (depth, letter) {
                (0, _) => break,
                (1, '{' | ',') => names.push(name(&path[place + 1..])),
                _ => {}
            }
        }
    }
    names
}

/// `depth` is how many `super::` lead from this path's module to the crate's root.
fn check(path: &Path, depth: usize, later: &[&str], faults: &mut Vec<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            let inner = entry.unwrap().path();
            let depth = depth + usize::from(!inner.ends_with("mod.rs"));
            check(&inner, depth, later, faults);
        }
    } else if path.extension().is_some_and(|it| it == "rs") {
        let source = fs::read_to_string(path).unwrap();
        for root in ["crate::".to_owned(), "super::".repeat(depth)] {
            for name in first_segments(&source, &root) {
                if later.contains(&name) {
                    faults.push(format!("{} uses {name}", path.display()));
                }
            }
        }
    }
}

#[test]
fn each_folder_uses_only_those_before_it() {
    let mut faults = Vec::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        match LAYERS.iter().position(|layer| *layer == name) {
            Some(place) => check(&path, 1, &LAYERS[place + 1..], &mut faults),
            None if ["lib", "layers"].contains(&name) => {}
            None => faults.push(format!("{name} needs a place in LAYERS")),
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn grouped_and_inline_paths_are_both_found() {
    let source = "use crate::{a::{x, y}, b,\n c::z}; fn f() { crate::d::g(1, e) }";
    assert_eq!(first_segments(source, "crate::"), ["a", "b", "c", "d"]);
}
