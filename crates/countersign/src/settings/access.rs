//! Settings of sign-in, limits and mail.

use std::net::IpAddr;

use auth::{
    fetch::{Allowance, Guard, Route},
    gate::{Gate, IpNet},
    mail::Mailer,
    oauth,
};
use engine::Registry;
use model::{Error, Result};
use url::Url;

use super::Switch;

#[derive(clap::Args)]
#[group(id = "access")]
pub struct Flags {
    /// The mail server: smtps://user:password@host, or smtp://user:password@host:587?tls=required
    #[arg(
        long,
        env = "COUNTERSIGN_SMTP_URL",
        global = true,
        hide_env_values = true,
        value_name = "URL"
    )]
    smtp_url: Option<String>,
    /// The sender of mail: desk@example.com, or "Support <desk@example.com>"
    #[arg(
        long,
        env = "COUNTERSIGN_MAIL_FROM",
        global = true,
        value_name = "EMAIL"
    )]
    mail_from: Option<String>,
    /// A proxy whose X-Forwarded-For is believed, such as 10.0.0.0/8; repeat it, or separate with commas
    #[arg(long, env = "COUNTERSIGN_TRUSTED_PROXY", global = true, value_delimiter = ',', value_parser = network,
          value_name = "NETWORK")]
    trusted_proxy: Vec<IpNet>,
    /// A private network, or an ADDRESS:PORT, that mailboxes and outbound requests may reach; repeat it, or separate with commas
    #[arg(
        long,
        env = "COUNTERSIGN_OUTBOUND_ALLOW",
        global = true,
        value_delimiter = ',',
        value_name = "NETWORK"
    )]
    outbound_allow: Vec<Allowance>,
    /// Another site whose scripts may call /mcp and /api/v1; repeat it, or separate with commas
    #[arg(
        long,
        env = "COUNTERSIGN_ALLOWED_ORIGIN",
        global = true,
        value_delimiter = ',',
        value_name = "ORIGIN"
    )]
    allowed_origin: Vec<Url>,
    /// Off makes every OAuth client register, for a server that cannot reach the internet
    #[arg(
        long,
        env = "COUNTERSIGN_CLIENT_DOCUMENTS",
        global = true,
        default_value = "on",
        value_name = "SWITCH"
    )]
    client_documents: Switch,
    /// Off for OAuth clients that lose the iss parameter and then miss it
    #[arg(
        long,
        env = "COUNTERSIGN_PROMISE_ISSUER",
        global = true,
        default_value = "on",
        value_name = "SWITCH"
    )]
    promise_issuer: Switch,
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    text.parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
        .map_err(|_| "give an address or a network")
}

impl Flags {
    pub fn install(&self, registry: &mut Registry) -> Result<()> {
        auth::register(registry);
        let origins = self
            .allowed_origin
            .iter()
            .map(|url| url[..url::Position::BeforePath].to_owned())
            .collect();
        let guard = Guard {
            allowed: self.outbound_allow.clone(),
        };
        registry
            .service(Route::from(guard.clone()))
            .service(guard)
            .service(Gate {
                proxies: self.trusted_proxy.clone(),
                origins,
            })
            .service(oauth::Options {
                metadata_documents: self.client_documents == Switch::On,
                promise_issuer: self.promise_issuer == Switch::On,
            });
        if let Some(url) = &self.smtp_url {
            let from = self
                .mail_from
                .as_deref()
                .ok_or_else(|| Error::invalid("--smtp-url needs --mail-from as well"))?;
            registry.service(Mailer::new(url, from)?);
        }
        Ok(())
    }
}
