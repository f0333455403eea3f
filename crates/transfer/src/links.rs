//! Finds the addresses in Markdown, so that they can be replaced without touching another byte.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use crate::syntax::pattern;

const MAX_SOURCE_BYTES: usize = 2 * crate::MAX_CONTENT_BYTES;

pub struct Destination {
    /// The address without its `#fragment`.
    pub at: Range<usize>,
    pub image: bool,
}

/// Whether it cannot become an article, even without its embedded files and what a conversion takes out.
pub fn is_too_long(markdown: &str) -> bool {
    let embedded = || {
        pattern!(r";base64,[A-Za-z0-9+/=]+")
            .find_iter(markdown)
            .map(|data| data.len())
    };
    markdown.len() > MAX_SOURCE_BYTES
        && markdown.len() - embedded().sum::<usize>() > MAX_SOURCE_BYTES
}

/// Finds nothing in a text that is too long, whose tree could take fifty times its size.
pub fn parser(markdown: &str) -> Parser<'_> {
    let markdown = if is_too_long(markdown) { "" } else { markdown };
    let mut extensions = Options::ENABLE_FOOTNOTES | Options::ENABLE_HEADING_ATTRIBUTES;
    extensions.set(
        Options::ENABLE_TABLES,
        crate::has_affordable_tables(markdown),
    );
    Parser::new_ext(markdown, extensions)
}

/// The destinations of links, images, definitions and HTML attributes outside code, in order.
pub fn destinations(markdown: &str) -> Vec<Destination> {
    if !["](", "]:", "<"].iter().any(|sign| markdown.contains(sign)) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut add = |at: Range<usize>, image| {
        let end = markdown[at.clone()]
            .find('#')
            .map_or(at.end, |hash| at.start + hash);
        if end > at.start {
            found.push(Destination {
                at: at.start..end,
                image,
            });
        }
    };
    let after =
        |from: usize, to: usize, sign| Some(from + markdown.get(from..to)?.find(sign)? + 2..to);
    let mut events = parser(markdown).into_offset_iter();
    let mut open = Vec::new();
    let mut image_urls = std::collections::HashSet::new();
    let mut label_end = 0;
    for (event, range) in events.by_ref() {
        match event {
            Event::Start(Tag::Link { link_type, .. }) => open.push(link_type),
            Event::Start(Tag::Image {
                link_type,
                dest_url,
                ..
            }) => {
                open.push(link_type);
                image_urls.insert(dest_url.into_string());
            }
            Event::End(end @ (TagEnd::Link | TagEnd::Image)) => {
                if let (Some(LinkType::Inline), Some(rest)) = (
                    open.pop(),
                    after(label_end.max(range.start), range.end, "]("),
                ) {
                    add(written_at(markdown, rest), end == TagEnd::Image);
                }
                label_end = range.end;
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let attribute = pattern!(
                    r#"(?i)<(a|img)\s(?:[^<>]*?\s)?(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)')"#
                );
                for tag in attribute.captures_iter(&markdown[range.clone()]) {
                    if let Some(url) = tag.get(2).or(tag.get(3)) {
                        add(
                            range.start + url.start()..range.start + url.end(),
                            tag[1].len() > 1,
                        );
                    }
                }
                label_end = range.end;
            }
            Event::Start(_) => {}
            _ => label_end = range.end,
        }
    }
    for (_, definition) in events.reference_definitions().iter() {
        if let Some(rest) = after(definition.span.start, definition.span.end, "]:") {
            add(
                written_at(markdown, rest),
                image_urls.contains(definition.dest.as_ref()),
            );
        }
    }
    found.sort_by_key(|destination| destination.at.start);
    found.dedup_by(|next, kept| next.at.start < kept.at.end);
    found
}

/// Where the destination at the start of `within` is written.
fn written_at(markdown: &str, within: Range<usize>) -> Range<usize> {
    let text = markdown[within.clone()].trim_start();
    let start = within.end - text.len();
    if let Some(bracketed) = text.strip_prefix('<') {
        return start + 1..start + 1 + bracketed.find('>').unwrap_or(0);
    }
    let mut depth = 0;
    let mut escaped = false;
    let end = text.find(|c: char| {
        match c {
            '(' if !escaped => depth += 1,
            ')' if !escaped => depth -= 1,
            _ => {}
        }
        escaped = c == '\\' && !escaped;
        depth < 0 || c.is_ascii_whitespace()
    });
    start..start + end.unwrap_or(text.len())
}

/// Applies replacements, which ascend and do not overlap.
pub fn splice(text: &str, edits: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, replacement) in edits {
        result.push_str(&text[copied..at.start]);
        result.push_str(&replacement);
        copied = at.end;
    }
    result + &text[copied..]
}

pub fn has_scheme(url: &str) -> bool {
    pattern!(r"^(?:[A-Za-z][A-Za-z0-9+.-]*:|//)").is_match(url)
}

/// The scheme and host of a web address.
pub fn origin(url: &str) -> Option<&str> {
    pattern!(r"(?i)^(?:https?:)?//[^/?#]+")
        .find(url)
        .map(|found| found.as_str())
}

pub fn host(url: &str) -> Option<String> {
    origin(url)?.rsplit('/').next().map(str::to_lowercase)
}

/// The decoded path of an address, without host, query or fragment.
pub fn path(url: &str) -> String {
    let path = url[origin(url).map_or(0, str::len)..]
        .split(['?', '#'])
        .next()
        .unwrap_or_default();
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// The form in which old addresses are kept and looked up: the decoded path, with no slash at its end.
pub fn address_path(url: &str) -> String {
    format!("/{}", path(url.trim()).trim_matches('/'))
}

/// Stands for the portal in the address of a Chatwoot article whose portal is not known.
pub const ANY_PORTAL: &str = "-";

/// How the path of a Chatwoot article is kept when its portal is not known.
pub fn in_any_portal(path: &str) -> Option<String> {
    let slug = &pattern!(r"^/?hc/[^/]+/articles/(.+)$").captures(path)?[1];
    Some(format!("/hc/{ANY_PORTAL}/articles/{slug}"))
}

/// Whether it is the first page of a Zendesk or Chatwoot help centre, or one of their lists of articles.
pub fn is_overview(path: &str) -> bool {
    pattern!(r"^/?hc(/[\w-]+){0,2}(/(categories|sections)/[^/]+)?/?$").is_match(path)
}

/// Whether it is the form in which Zendesk's or Freshdesk's customers open a ticket.
pub fn is_contact_form(path: &str) -> bool {
    pattern!(r"^/?(hc/([\w-]+/)?requests|([\w-]+/)?support/tickets)/new/?$").is_match(path)
}

/// Follows `path` from `folder`. Nothing comes of a path that climbs out of the root.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let start = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// What help desks identify an article by in its address, whatever language and title surround it.
pub fn article_number(path: &str) -> Option<&str> {
    let found = pattern!(r"/articles?/(?:([0-9]+)(?:$|[-/])|([^/]+))").captures(path)?;
    found.get(1).or(found.get(2)).map(|part| part.as_str())
}
