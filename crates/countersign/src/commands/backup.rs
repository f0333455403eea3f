//! `backup` and `restore`.

use std::path::Path;

use model::{Result, World};

use super::output::{print, warn};
use crate::settings::Settings;

pub fn back_up(settings: &Settings, file: &Path) -> Result<()> {
    store::back_up(&settings.location()?, file)?;
    print(format_args!(
        "Wrote {}. It holds every key and password hash: keep it private.",
        file.display()
    ))
}

pub fn restore(settings: &Settings, file: &Path) -> Result<()> {
    let cancelled = store::restore(file, &settings.location()?, World::real().now())?;
    warn(
        "connections revoked since the backup work again, as do old passwords; review Connections in the console",
    );
    warn(
        "once served, this copy reads your mailboxes and mails customers; while the original runs, use `serve --trial`",
    );
    print(format_args!(
        "Restored into {}. Pending operations cancelled: {cancelled}.",
        settings.data.display()
    ))
}
