//! Where an address leads when nothing is there: by a redirect that staff added, or to the article that was imported
//! from it.

use model::{Id, Locale, Result};
use store::Reader;

use crate::knowledge::{
    Readership, Redirect, Shown, links,
    redirect::{Target, without_words},
};

const LONGEST: usize = 1000;
/// Of the articles that once had one address, this many are tried.
const MOST_TRIED: usize = 20;
/// A redirect may lead to an article that has since been deleted and redirected in its turn.
const MOST_HOPS: usize = 8;

pub enum Destination {
    Article(Box<Shown>),
    Category(Id),
    Home,
    Contact,
    Elsewhere(String),
}

/// The forms in which an imported address is kept and looked for: whole, and, since help desks ignore the words after
/// an article's number, without them.
pub(super) fn forms(url: &str) -> Vec<String> {
    let path = transfer::address_path(url).to_lowercase();
    let bare = without_words(&path).map(str::to_owned);
    [path]
        .into_iter()
        .chain(bare)
        .filter(|path| path.len() <= LONGEST)
        .collect()
}

/// `path` is as it was requested, without the help centre's own prefix. An article comes in the language that it had
/// there, or else in the one that is `wanted`.
pub fn find(
    reader: &Reader<'_>,
    path: &str,
    wanted: Option<&Locale>,
    readership: Readership,
) -> Result<Option<Destination>> {
    if let Some(found) = follow(reader, path, wanted, readership)? {
        return Ok(Some(found));
    }
    let in_any_portal = transfer::in_any_portal(path).map(|path| forms(&path));
    for path in forms(path)
        .into_iter()
        .chain(in_any_portal.into_iter().flatten())
    {
        for (id, locale) in reader.once_at(&path, MOST_TRIED)? {
            let found = match Shown::find(reader, id, Some(&locale), readership)? {
                Some(shown) => Some(Destination::Article(shown.into())),
                None => follow(reader, &links::to_article(id), Some(&locale), readership)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
    }
    if transfer::is_contact_form(path) {
        return Ok(Some(Destination::Contact));
    }
    Ok(transfer::is_overview(path).then_some(Destination::Home))
}

/// Follows the staff's redirects, up to something that these customers can see.
fn follow(
    reader: &Reader<'_>,
    path: &str,
    wanted: Option<&Locale>,
    readership: Readership,
) -> Result<Option<Destination>> {
    let mut path = path.to_owned();
    for _ in 0..MOST_HOPS {
        let Some(redirect) = Redirect::from_path(&path, reader)? else {
            break;
        };
        match redirect.target() {
            Target::Article(id) => {
                if let Some(shown) = Shown::find(reader, id, wanted, readership)? {
                    return Ok(Some(Destination::Article(shown.into())));
                }
            }
            Target::Category(id) => return Ok(Some(Destination::Category(id))),
            Target::Home => return Ok(Some(Destination::Home)),
            Target::Elsewhere(url) => return Ok(Some(Destination::Elsewhere(url.to_owned()))),
        }
        path = redirect.text;
    }
    Ok(None)
}
