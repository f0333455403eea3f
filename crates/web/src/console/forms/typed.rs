//! A form's inputs as they were typed, so that a refused form comes back with exactly that.

use std::str::FromStr;

use model::{Error, Result};
use serde::Deserialize;

use crate::customer::Draft;

#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Typed(Vec<(String, String)>);

impl From<&Draft> for Typed {
    fn from(draft: &Draft) -> Self {
        let owned = |(name, value): (&String, &String)| (name.clone(), value.clone());
        Self(draft.fields().map(owned).collect())
    }
}

impl Typed {
    /// An input's value, or nothing.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let name = name.to_owned();
        let named = self.0.iter().filter(move |(own, _)| *own == name);
        named.map(|(_, value)| value.as_str())
    }

    /// The inputs whose names start so, under the rest of their names.
    pub fn starting(&self, start: &'static str) -> impl Iterator<Item = (&str, &str)> {
        let pairs = self.0.iter();
        pairs.filter_map(move |(name, value)| Some((name.strip_prefix(start)?, value.as_str())))
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        !self.get(name).is_empty()
    }

    /// Whether a select or a group of tick boxes has this value.
    pub fn holds(&self, name: &str, value: impl ToString) -> bool {
        let value = value.to_string();
        self.all(name).any(|own| own == value)
    }

    /// None if it is empty.
    pub fn parse<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        let value = Some(self.get(name)).filter(|it| !it.is_empty());
        value.map(str::parse).transpose()
    }

    /// The parts of an input that lists several things.
    pub fn split(&self, name: &str, separators: &[char]) -> Vec<String> {
        let parts = self.get(name).split(separators).map(str::trim);
        parts
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect()
    }

    /// Gives an input these values in place of those that it has.
    pub fn set(&mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) {
        self.clear(name);
        let pairs = values
            .into_iter()
            .map(|it| (name.to_owned(), it.to_string()));
        self.0.extend(pairs);
    }

    pub fn tick(&mut self, name: &str, is_ticked: bool) {
        self.set(name, is_ticked.then_some("on"));
    }

    pub fn clear(&mut self, name: &str) {
        self.0.retain(|(own, _)| own != name);
    }
}
