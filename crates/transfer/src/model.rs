//! The neutral form that every format is read into.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The more cautious comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Draft,
    Published,
}

impl Status {
    pub(crate) fn draft_if(draft: bool) -> Self {
        if draft { Self::Draft } else { Self::Published }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Category {
    /// The same on every run over the same source.
    pub key: String,
    pub parent: Option<String>,
    pub name: String,
    pub description: String,
    /// An emoji. Only an export has one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub icon: String,
    pub position: Option<i64>,
    /// Its name in other languages, by locale.
    pub translations: BTreeMap<String, String>,
    /// Its description in other languages, by locale.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub descriptions: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Article {
    /// The same on every run over the same source.
    pub key: String,
    /// Where its original was read from.
    pub file: String,
    /// The key of one of the import's categories.
    pub category: Option<String>,
    pub internal: bool,
    pub position: Option<i64>,
    /// As its original states them.
    pub details: crate::Details,
    pub original: Version,
    pub translations: Vec<Version>,
    /// The local files that its versions use.
    pub assets: Vec<Asset>,
    pub losses: Vec<Loss>,
}

/// An article in one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub locale: String,
    pub title: String,
    pub content: Content,
    /// Absent when the source does not say.
    pub status: Option<Status>,
    /// Where it used to be found, each as [`crate::address_path`] gives it.
    pub addresses: Vec<String>,
}

/// Markdown whose links to other imported articles wait for those articles' ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub(crate) markdown: String,
    /// Ascending places in `markdown`, each with the key of the article it means.
    pub(crate) links: Vec<(Range<usize>, String)>,
}

impl Content {
    /// The Markdown to store. A link whose article has no id stays as the source had it.
    pub fn resolve(&self, id_of: impl Fn(&str) -> Option<i64>) -> String {
        let edits = self
            .links
            .iter()
            .filter_map(|(at, key)| Some((at.clone(), format!("/articles/{}", id_of(key)?))));
        crate::links::splice(&self.markdown, edits)
    }
}

/// A file that Markdown refers to as `/files/HASH/NAME`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asset {
    /// BLAKE3 of the bytes, in hex.
    pub hash: String,
    pub name: String,
    /// Readable for as long as the import lives.
    pub path: PathBuf,
}

/// Something that could not be carried over as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub file: String,
    /// The article's title.
    pub article: Option<String>,
    pub message: String,
}

impl Loss {
    /// The message, for showing by itself.
    pub fn sentence(&self) -> String {
        crate::syntax::capitalized(&self.message)
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.article {
            Some(title) => write!(f, "{}: \"{title}\": {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}
