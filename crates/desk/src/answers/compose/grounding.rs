//! Checks that the numbers and links in what a model wrote are in what it was given.

use std::{borrow::Cow, collections::HashSet, sync::LazyLock};

use linkify::LinkFinder;
use pulldown_cmark::{Event, Tag};
use regex::{Captures, Regex};

use crate::{
    answers::bot::Excerpt,
    answers::pattern,
    knowledge::{
        markdown::{self, plain_text},
        translation::numbers_in,
    },
};

/// "One" is too often no number.
const SPELLED: [(&str, u16); 24] = [
    ("two", 2),
    ("three", 3),
    ("four", 4),
    ("five", 5),
    ("six", 6),
    ("seven", 7),
    ("eight", 8),
    ("nine", 9),
    ("ten", 10),
    ("eleven", 11),
    ("twelve", 12),
    ("thirteen", 13),
    ("fourteen", 14),
    ("fifteen", 15),
    ("twenty", 20),
    ("thirty", 30),
    ("forty", 40),
    ("fifty", 50),
    ("sixty", 60),
    ("seventy", 70),
    ("eighty", 80),
    ("ninety", 90),
    ("hundred", 100),
    ("thousand", 1000),
];

static CITATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r" ?\[\s*[0-9]+(?:\s*,\s*[0-9]+)*\s*\]"));
static STEP_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\s*[0-9]{1,2}[.)] "));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\p{L}+"));

pub(crate) fn without_citations(text: &str) -> Cow<'_, str> {
    CITATION.replace_all(text, "")
}

/// The numbers and links that a text may use.
#[derive(Default)]
pub(crate) struct Grounds {
    numbers: HashSet<String>,
    links: HashSet<String>,
}

impl Grounds {
    pub fn of<'a>(excerpts: impl IntoIterator<Item = &'a Excerpt>) -> Self {
        let mut grounds = Self::default();
        for Excerpt { source, text } in excerpts {
            grounds.allow(&source.title);
            grounds.allow(text);
            grounds.links.extend(source.url.as_deref().map(bare));
        }
        grounds
    }

    pub fn allow(&mut self, text: &str) {
        self.allow_numbers_of(text);
        self.links.extend(links(text));
    }

    pub fn allow_numbers_of(&mut self, text: &str) {
        self.numbers
            .extend(numbers(text).into_iter().map(|(value, _)| value));
    }

    /// The links and numbers in this Markdown that have no ground.
    pub fn unfounded(&self, text: &str) -> Vec<String> {
        let mut unfounded = links(text);
        unfounded.retain(|link| !self.links.contains(link));
        for (value, written) in numbers(&without_citations(text)) {
            if !self.numbers.contains(&value) && !unfounded.contains(&written) {
                unfounded.push(written);
            }
        }
        unfounded
    }
}

/// Also finds an address without a scheme, which a reader can still type.
fn finder() -> LinkFinder {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false).url_can_be_iri(false);
    finder
}

fn bare(address: &str) -> String {
    let schemes = ["https://", "http://", "mailto:"];
    let rest = schemes.iter().find_map(|it| address.strip_prefix(it));
    rest.unwrap_or(address).trim_end_matches('/').to_owned()
}

fn links(text: &str) -> Vec<String> {
    let mut links = Vec::new();
    for event in markdown::events(text) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push(bare(&dest_url));
            }
            // Any attribute may hold an address, so such a tag counts as one.
            Event::Html(tag) | Event::InlineHtml(tag) if tag.contains('=') => {
                links.push(tag.trim().to_owned());
            }
            _ => {}
        }
    }
    links.extend(
        finder()
            .links(&plain_text(text))
            .map(|it| bare(it.as_str())),
    );
    links.dedup();
    links
}

/// Each one's value and how it is written, apart from those that count steps or belong to an address.
fn numbers(text: &str) -> Vec<(String, String)> {
    let plain = plain_text(text);
    let finder = finder();
    let spans = finder.spans(&plain).filter(|span| span.kind().is_none());
    let words = spans
        .map(|span| span.as_str())
        .collect::<Vec<_>>()
        .join("…");
    let as_figure = |word: &Captures<'_>| {
        let spelled = SPELLED
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word[0]));
        spelled.map_or_else(|| word[0].to_owned(), |(_, value)| format!("({value})"))
    };
    numbers_in(&WORD.replace_all(&STEP_NUMBER.replace_all(&words, ""), as_figure))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_sources_numbers_and_links_are_founded() {
        let source = "1. Pay €1,299.50 in two parts.\n2. See [terms](/articles/8).\n3. Ask https://example.com/help.";
        let mut grounds = Grounds::default();
        grounds.allow(source);
        for (text, expected) in [
            (
                "1. Zahle 1.299,50 € in 2 Teilen [7].\n5. [AGB](/articles/8) [1, 4]",
                "",
            ),
            ("See example.com/help or <https://example.com/help>.", ""),
            ("It takes 3 days, or eight.", "3 8"),
            ("Pay 1,299 now.", "1,299"),
            ("See [terms](/articles/80).", "/articles/80"),
            (
                "See https://example.com/help.example.net",
                "example.com/help.example.net",
            ),
            ("Write to pay@example.net", "pay@example.net"),
            ("![](https://example.net/a)", "example.net/a"),
            ("Yes [1].\n\n[1]: /other", "/other"),
            ("<a href=/other>Here</a>", "<a href=/other>"),
        ] {
            assert_eq!(grounds.unfounded(text).join(" "), expected, "{text}");
        }
    }
}
