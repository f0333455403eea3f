//! How many records of a kind a tenant may have.

use engine::{Context, Edit, Kind};
use model::{Error, Result};
use store::Select;

/// For [`Kind::check`], when a new record is already counted.
pub fn at_most<T: Kind>(
    most: i64,
    plural: &str,
    edit: &Edit<'_, T>,
    cx: &Context<'_>,
) -> Result<()> {
    if edit.before.is_none() && cx.count(&Select::<T>::all())? > most {
        return Err(Error::conflict(format!(
            "The limit is {most} {plural}. Delete one first."
        )));
    }
    Ok(())
}
