//! Which languages each article has, in what state, and the order in which customers see articles.

use std::ops::RangeInclusive;

use model::{Id, Locale, Result};

use crate::{
    Bookkeeper, Reader,
    counts::CountTable,
    sql::{Conditions, Row},
};

const LANGUAGE_COUNTS: CountTable = CountTable {
    name: "language_counts",
    key: "locale, state, shown",
};

model::words! {
    pub enum State {
        Source = "source",
        Current = "current",
        Stale = "stale",
    }
}

model::words! {
    /// Why an article needs a translator.
    pub enum Todo {
        Missing = "missing",
        Stale = "stale",
    }
}

/// An article in one language.
#[derive(PartialEq)]
pub struct Language<'a> {
    pub locale: &'a Locale,
    pub state: State,
    pub shown: bool,
    pub place: Option<Place>,
}

/// Where customers find an article.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub category: Id,
    pub position: i64,
}

/// Which customers' view of the help centre is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Readership {
    Anonymous,
    /// They also see the articles that are for signed-in customers only.
    SignedIn,
}

impl Readership {
    fn condition(self) -> &'static str {
        match self {
            Self::Anonymous => "AND shown = 1",
            Self::SignedIn => "",
        }
    }
}

pub struct LanguageCount {
    pub locale: Locale,
    pub state: State,
    pub shown: bool,
    pub count: i64,
}

fn state(row: &mut Row<'_>) -> Result<State> {
    row.next::<String>()?.parse()
}

fn language_count(row: &mut Row<'_>) -> Result<LanguageCount> {
    Ok(LanguageCount {
        locale: row.next()?,
        state: state(row)?,
        shown: row.next()?,
        count: row.next()?,
    })
}

impl Reader<'_> {
    pub fn language_counts(&self) -> Result<Vec<LanguageCount>> {
        self.sql.rows(
            "SELECT locale, state, shown, count FROM language_counts WHERE tenant_id = $1 AND count > 0",
            params![self.tenant],
            language_count,
        )
    }

    /// What the counts lack. One statement reads both sides, so the answer stays right while articles change.
    pub fn language_count_errors(&self) -> Result<Vec<LanguageCount>> {
        self.sql.rows(
            "SELECT locale, state, shown, CAST(sum(amount) AS BIGINT) FROM (
                 SELECT locale, state, shown, 1 AS amount FROM article_languages WHERE tenant_id = $1
                 UNION ALL SELECT locale, state, shown, -count FROM language_counts WHERE tenant_id = $1
             ) AS sides GROUP BY locale, state, shown HAVING sum(amount) <> 0",
            params![self.tenant],
            language_count,
        )
    }

    /// The articles that need translating into a language, in order of id, from the one after `after`.
    pub fn to_translate(
        &self,
        locale: &Locale,
        only: Option<Todo>,
        after: Id,
        limit: usize,
    ) -> Result<Vec<Id>> {
        let select = match only {
            Some(Todo::Stale) => {
                "SELECT article_id FROM article_languages
                 WHERE tenant_id = $1 AND state = 'stale' AND locale = $2 AND article_id > $3 ORDER BY article_id LIMIT $4"
            }
            Some(Todo::Missing) => {
                "SELECT id FROM records WHERE tenant_id = $1 AND kind = 'article' AND id > $3 AND NOT EXISTS (
                     SELECT 1 FROM article_languages WHERE tenant_id = $1 AND article_id = id AND locale = $2
                 ) ORDER BY id LIMIT $4"
            }
            None => {
                "SELECT id FROM records WHERE tenant_id = $1 AND kind = 'article' AND id > $3 AND NOT EXISTS (
                     SELECT 1 FROM article_languages
                     WHERE tenant_id = $1 AND article_id = id AND locale = $2 AND article_languages.state <> 'stale'
                 ) ORDER BY id LIMIT $4"
            }
        };
        self.sql
            .rows(select, params![self.tenant, locale, after, limit], |row| {
                row.next()
            })
    }

    pub fn count_with_stale_translations(&self) -> Result<i64> {
        let count = "SELECT count(DISTINCT article_id) FROM article_languages WHERE tenant_id = $1 AND state = 'stale'";
        self.sql.number(count, params![self.tenant])
    }

    /// The first articles that have a stale translation.
    pub fn with_stale_translations(&self, limit: usize) -> Result<Vec<Id>> {
        self.sql.rows(
            "SELECT DISTINCT article_id FROM article_languages WHERE tenant_id = $1 AND state = 'stale'
             ORDER BY article_id LIMIT $2",
            params![self.tenant, limit],
            |row| row.next(),
        )
    }

    /// A category's articles as these customers see them, skipping the first `offset`.
    pub fn placed_in(
        &self,
        category: Id,
        readership: Readership,
        offset: usize,
        limit: usize,
    ) -> Result<Vec<Id>> {
        let visible = readership.condition();
        self.sql.rows(
            &format!(
                "SELECT article_id FROM article_languages WHERE tenant_id = $1 AND category_id = $2 {visible}
                 ORDER BY position, article_id LIMIT $3 OFFSET $4"
            ),
            params![self.tenant, category, limit, offset],
            |row| row.next(),
        )
    }

    /// The highest position among the articles that customers see in a category.
    pub fn last_article_position(&self, category: Id) -> Result<i64> {
        self.sql.number(
            "SELECT max(position) FROM article_languages WHERE tenant_id = $1 AND category_id = $2",
            params![self.tenant, category],
        )
    }

    /// The highest position among the categories within one, or at the top. It is cut out of their JSON, so that a
    /// write need not read every sibling.
    pub fn last_category_position(&self, parent: Option<Id>) -> Result<i64> {
        let mut query = Conditions::new(
            r#"SELECT max(CAST(substr(rest, 1, instr(rest, ',') - 1) AS BIGINT)) FROM (
                   SELECT substr(data, instr(data, '"position":') + 11) AS rest FROM records"#,
        );
        query.with("WHERE tenant_id = ? AND kind = 'category'", &self.tenant);
        match &parent {
            Some(parent) => query.with("AND parent_id = ?", parent),
            None => query.push("AND parent_id IS NULL"),
        };
        query.push(") AS siblings");
        self.sql.number(&query.text, &query.params)
    }

    /// Up to `reach` articles that these customers see on each side of one, with itself, in order.
    pub fn placed_around(
        &self,
        article: Id,
        place: Place,
        readership: Readership,
        reach: usize,
    ) -> Result<Vec<Id>> {
        let side = |comparison: &str, order: &str| {
            let mut query = Conditions::new("SELECT article_id FROM article_languages");
            query
                .with("WHERE tenant_id = ?", &self.tenant)
                .with("AND category_id = ?", &place.category)
                .push(readership.condition());
            query
                .push("AND (position, article_id)")
                .push(comparison)
                .with("(?,", &place.position)
                .with("?)", &article);
            query.push(order).with("LIMIT ?", &reach);
            self.sql
                .rows(&query.text, &query.params, |row| row.next::<Id>())
        };
        let before = side("<", "ORDER BY position DESC, article_id DESC")?;
        Ok(before
            .into_iter()
            .rev()
            .chain([article])
            .chain(side(">", "ORDER BY position, article_id")?)
            .collect())
    }
}

impl Bookkeeper<'_> {
    pub fn insert_language(&self, article: Id, language: &Language<'_>) -> Result<()> {
        let Language {
            locale,
            state,
            shown,
            place,
        } = *language;
        let (category, position) = place.map(|place| (place.category, place.position)).unzip();
        self.sql.send(
            "INSERT INTO article_languages (tenant_id, article_id, locale, state, shown, category_id, position)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            params![
                self.tenant,
                article,
                locale,
                state.as_str(),
                shown,
                category,
                position
            ],
        )?;
        self.count_language(locale, state, shown, 1)
    }

    pub fn delete_language(&self, article: Id, locale: &Locale) -> Result<()> {
        let deleted = self.sql.row(
            "DELETE FROM article_languages WHERE tenant_id = $1 AND article_id = $2 AND locale = $3 RETURNING state, shown",
            params![self.tenant, article, locale],
            |row| Ok((state(row)?, row.next()?)),
        )?;
        deleted.map_or(Ok(()), |(state, shown)| {
            self.count_language(locale, state, shown, -1)
        })
    }

    pub fn delete_languages(&self, article: Id) -> Result<()> {
        let locales = self.sql.rows(
            "SELECT locale FROM article_languages WHERE tenant_id = $1 AND article_id = $2",
            params![self.tenant, article],
            |row| row.next(),
        )?;
        locales
            .iter()
            .try_for_each(|locale| self.delete_language(article, locale))
    }

    /// Leaves the counts to be corrected.
    pub fn delete_orphaned_languages(&self, articles: &RangeInclusive<Id>) -> Result<()> {
        self.delete_orphans("article_languages", "article_id", articles)
    }

    pub fn count_language(
        &self,
        locale: &Locale,
        state: State,
        shown: bool,
        change: i64,
    ) -> Result<()> {
        let state = state.as_str();
        self.add_to_count(
            &LANGUAGE_COUNTS,
            params![self.tenant, locale, state, shown],
            change,
        )
    }
}
