//! The buttons of the logo and of the favicon. They send the whole form, whose other changes are shown again and not saved.

use axum::extract::{Request, State};
use base64::{Engine as _, prelude::BASE64_STANDARD};
use desk::{files::Spool, team::SetLogo};
use engine::Engine;
use model::{Caller, Operation, Result, Status};
use serde::de::DeserializeOwned;

use super::{ADMIN, Outcome, back_unless_proposed, help_centre, settings};
use crate::{
    access::Person,
    body::{Multipart, Unread},
    page::Page,
};

/// Past this many bytes the image is unfit, so the rest is not waited for.
const LARGEST_FIELD: usize = 1 << 20;

#[derive(Default)]
struct Upload {
    /// The settings.
    fields: Vec<(String, String)>,
    /// In base64.
    image: String,
    removes: bool,
    is_whole: bool,
}

pub(super) async fn save(
    State(engine): State<Engine>,
    Person(caller): Person,
    request: Request,
) -> Page {
    caller.require(ADMIN)?;
    let (upload, form) = Upload::receive::<settings::Fields>(request).await?;
    let saved = upload.store(None, &form.request_id, &engine, &caller).await;
    let typed = form.is_edited().then_some(form);
    match saved {
        Ok(operation) if typed.is_none() => {
            back_unless_proposed(settings::ADDRESS, &operation, "saved")
        }
        saved => settings::render(&engine, &caller, &beside_unsaved(saved), typed),
    }
}

pub(super) async fn save_favicon(
    State(engine): State<Engine>,
    Person(caller): Person,
    request: Request,
) -> Page {
    caller.require(ADMIN)?;
    let (upload, form) = Upload::receive::<help_centre::Fields>(request).await?;
    let saved = upload
        .store(Some(true), &form.request_id, &engine, &caller)
        .await;
    let typed = Some(form.action()).filter(|it| it.body != it.shown);
    match saved {
        Ok(operation) if typed.is_none() => {
            back_unless_proposed(help_centre::ADDRESS, &operation, "saved")
        }
        saved => help_centre::render(&engine, &caller, &beside_unsaved(saved), typed),
    }
}

fn beside_unsaved(saved: Result<Operation>) -> Outcome {
    match saved {
        Ok(operation) => Outcome {
            done: Some(match operation.status {
                Status::Succeeded => "The image is changed. Your other changes are not saved yet.",
                _ => "The image waits for a second person. Your other changes are not saved yet.",
            }),
            error: None,
        },
        Err(error) => Outcome::refused(error),
    }
}

impl Upload {
    /// The image, and the rest of the form.
    async fn receive<Fields: DeserializeOwned>(request: Request) -> Page<(Self, Fields)> {
        let mut upload = Self::default();
        upload.is_whole = upload.read(request).await.unwrap_or(false);
        let encoded = serde_html_form::to_string(&upload.fields).unwrap_or_default();
        Ok((upload, crate::page::decode(encoded.as_bytes())?))
    }

    async fn store(
        self,
        favicon: Option<bool>,
        request_id: &str,
        engine: &Engine,
        caller: &Caller,
    ) -> Result<Operation> {
        if !self.is_whole {
            return Err(SetLogo::unfit());
        }
        let data = (!self.removes).then_some(self.image);
        engine
            .run(caller, request_id, SetLogo { data, favicon })
            .await
    }

    /// Returns whether all of it could be read. The image comes last, so the settings are here even if not.
    async fn read(&mut self, request: Request) -> Result<bool, Unread> {
        let mut form = Multipart::new(request)?;
        while let Some(field) = form.next_field().await? {
            let mut content = Spool::default();
            if !form.read_into(&mut content, LARGEST_FIELD).await? {
                form.discard();
                return Ok(false);
            }
            let content = content.read(0, usize::MAX)?;
            match field.name.as_str() {
                "image" => self.image = BASE64_STANDARD.encode(content),
                "remove" => self.removes = true,
                _ => self
                    .fields
                    .push((field.name, String::from_utf8_lossy(&content).into_owned())),
            }
        }
        Ok(true)
    }
}
