//! Where a tenant's mailbox is read or sent from, and the checks that its host must pass.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use base64::{Engine as _, prelude::BASE64_STANDARD};
use engine::{Engine, tasks::Failure};
use model::{Error, Result};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::failure;
use crate::fetch::{Allowance, Guard};

const LONGEST_FIELD: usize = 1000;

model::words! {
    pub enum Protocol {
        Imap = "imap",
        Smtp = "smtp",
    }
}

impl Protocol {
    pub fn name(self) -> &'static str {
        match self {
            Self::Imap => "IMAP",
            Self::Smtp => "SMTP",
        }
    }

    pub fn usual_port(self, security: Security) -> u16 {
        match (self, security) {
            (Self::Imap, Security::Tls) => 993,
            (Self::Imap, _) => 143,
            (Self::Smtp, Security::Tls) => 465,
            (Self::Smtp, Security::StartTls) => 587,
            (Self::Smtp, Security::Plain) => 25,
        }
    }
}

model::words! {
    pub enum Security {
        Tls = "tls",
        StartTls = "starttls",
        Plain = "plain",
    }
}

/// It holds a password, so it has no `Debug`, and is stored only sealed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Endpoint {
    pub protocol: Protocol,
    pub host: String,
    pub port: u16,
    pub security: Security,
    pub user: String,
    pub password: Option<String>,
    /// Empty for the inbox.
    pub folder: String,
    /// The operator named it, and so it may be on the server's own machine.
    pub is_operators: bool,
}

/// What signs in.
#[derive(Clone, Copy)]
pub enum Secret<'a> {
    Password(&'a str),
    AccessToken(&'a str),
}

impl Endpoint {
    /// Reads `imaps://user@host/folder` or `smtp://user@host?tls=required`. Errors never repeat it.
    pub fn parse(protocol: Protocol, url: &str) -> Result<Self> {
        let unusable = || {
            Error::invalid(format!(
                "The {} address must look like {protocol}s://user@mail.example.com, or for STARTTLS like \
                 {protocol}://user@mail.example.com?tls=required.",
                protocol.name()
            ))
        };
        let url = Url::parse(url.trim()).map_err(|_| unusable())?;
        let parsed = Self::of(protocol, &url).ok_or_else(unusable)?;
        parsed.checked()
    }

    fn of(protocol: Protocol, url: &Url) -> Option<Self> {
        let security = match (url.scheme().strip_prefix(protocol.as_str())?, url.query()) {
            // The rest of a password with a `#` in it would be read as the host.
            _ if url.fragment().is_some() => return None,
            ("s", None) => Security::Tls,
            ("", Some("tls=required")) => Security::StartTls,
            ("", None) => Security::Plain,
            _ => return None,
        };
        let decoded = |text: &str| Some(percent_decode_str(text).decode_utf8().ok()?.into_owned());
        Some(Self {
            protocol,
            host: url.host_str()?.to_owned(),
            port: url.port().unwrap_or(protocol.usual_port(security)),
            security,
            user: decoded(url.username())?,
            password: decoded(url.password().unwrap_or_default()).filter(|it| !it.is_empty()),
            folder: decoded(url.path().trim_matches('/'))?,
            is_operators: false,
        })
    }

    /// With its host in the usual spelling, unless it could not work or would expose a password.
    pub fn checked(mut self) -> Result<Self> {
        let name = self.protocol.name();
        let typed = self.host.trim().trim_matches(['[', ']']);
        self.host = match (typed.parse::<IpAddr>(), Host::parse(typed)) {
            (Ok(address), _) => address.to_string(),
            (_, Ok(host)) if typed.len() <= 253 => host.to_string(),
            _ => {
                return Err(Error::invalid(format!(
                    "Give the {name} server by its name alone, such as {}.example.com.",
                    self.protocol
                )));
            }
        };
        let texts = [
            self.user.as_str(),
            self.folder.as_str(),
            self.password.as_deref().unwrap_or_default(),
        ];
        if texts
            .iter()
            .any(|it| it.len() > LONGEST_FIELD || it.contains(char::is_control))
        {
            return Err(Error::invalid(format!(
                "The {name} user, password and folder must each be one line of up to {LONGEST_FIELD} bytes."
            )));
        }
        let is_loopback =
            self.host == "localhost" || self.host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
        if self.security == Security::Plain && !is_loopback {
            return Err(Error::invalid(format!(
                "{name} without encryption works only on loopback, since mail and passwords could be read on the \
                 way. Use TLS or STARTTLS."
            )));
        }
        Ok(self)
    }

    /// Whether a password that was given for the other may be sent here.
    pub fn is_same_account(&self, other: &Self) -> bool {
        (&self.host, self.port, self.security, &self.user)
            == (&other.host, other.port, other.security, &other.user)
    }

    /// As [`Self::parse`] reads it, without the user, the password and the folder.
    pub fn server_url(&self) -> String {
        let (suffix, query) = match self.security {
            Security::Tls => ("s", ""),
            Security::StartTls => ("", "?tls=required"),
            Security::Plain => ("", ""),
        };
        let place = self.place();
        let usual_port = format!(":{}", self.protocol.usual_port(self.security));
        let place = place.strip_suffix(&usual_port).unwrap_or(&place);
        format!("{}{suffix}://{place}{query}", self.protocol)
    }

    pub fn place(&self) -> String {
        match self.host.parse() {
            Ok(address) => SocketAddr::new(address, self.port).to_string(),
            Err(_) => format!("{}:{}", self.host, self.port),
        }
    }

    /// The very addresses that passed the guard. Connect to these, and look nothing up again.
    pub(super) async fn sockets(&self, engine: &Engine) -> Result<Vec<SocketAddr>, Failure> {
        let mut guard = engine.service::<Guard>()?.clone();
        if self.is_operators {
            let own = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
            guard
                .allowed
                .extend(own.map(|it: IpAddr| Allowance::from(ipnet::IpNet::from(it))));
        }
        let host = self.host.clone();
        let port = self.port;
        let found = tokio::task::spawn_blocking(move || guard.sockets(&host, port));
        let is_protected = |sockets: &Vec<SocketAddr>| {
            self.security != Security::Plain || sockets.iter().all(|it| it.ip().is_loopback())
        };
        let sockets = found.await.map_err(Error::unavailable)?;
        sockets.filter(is_protected).ok_or_else(|| {
            self.failure(
                "is unknown, or has no public address",
                "Check its name. The operator can allow a private network with COUNTERSIGN_OUTBOUND_ALLOW.",
            )
        })
    }

    /// Staff read the details. The log gets neither them nor the host.
    pub(super) fn failure(&self, what: &str, details: &str) -> Failure {
        let name = self.protocol.name();
        let reason = format!("The {name} server {} {what}. {details}", self.place());
        Failure {
            reason: reason.trim_end().to_owned(),
            cause: format!("a mailbox's {name} server {what}"),
            is_final: false,
        }
    }
}

impl Secret<'_> {
    /// A server's words, without any that repeat the secret, as it is or in SASL's base64.
    pub(super) fn redact(self, text: &str) -> String {
        let (Self::Password(secret) | Self::AccessToken(secret)) = self;
        let encodes_it = |word: &str| {
            let word = word.trim_matches(['"', '\'', '.', ',', ':', '(', ')', '<', '>']);
            let decoded = BASE64_STANDARD.decode(word).unwrap_or_default();
            String::from_utf8_lossy(&decoded).contains(secret)
        };
        let text = text.replace(secret, "…");
        let words = text.split_whitespace().filter(|word| !encodes_it(word));
        failure::quote(&words.collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_gives_the_port_the_user_and_the_folder() {
        let url = "imaps://help@example.com@Mail.Example.com/Kunden/B%C3%BCro";
        let read = Endpoint::parse(Protocol::Imap, url).unwrap();
        assert_eq!(read.place(), "mail.example.com:993");
        assert_eq!(
            [read.user, read.folder],
            ["help@example.com", "Kunden/Büro"]
        );
        let read = Endpoint::parse(Protocol::Smtp, "smtp://a:b%23@[::1]?tls=required").unwrap();
        assert_eq!(read.place(), "[::1]:587");
        assert_eq!(read.password.unwrap(), "b#");
    }

    #[test]
    fn what_is_unprotected_or_malformed_is_refused_and_not_repeated() {
        for url in [
            "imap://a:hunter2@mail.example.com",
            "imap://a:hunter2@localhost.example.com",
            "imap://a:hunter2@mail.example.com?tls=opportunistic",
            "imaps://a%0D%0AA1%20LOGOUT:hunter2@mail.example.com",
            "imaps://a:1#hunter2@mail.example.com",
            "smtps://a:hunter2@mail.example.com",
        ] {
            let refusal = Endpoint::parse(Protocol::Imap, url).err().unwrap();
            assert!(!refusal.message.contains("hunter2"), "{url}");
        }
        assert!(Endpoint::parse(Protocol::Imap, "imap://a@127.0.0.1:1143/").is_ok());
    }

    #[test]
    fn a_refusal_never_repeats_the_secret() {
        let echoed = BASE64_STANDARD.encode("\0pat\0two words");
        let text = format!("Unknown: LOGIN pat \"two words\" or '{echoed}'.");
        let redacted = Secret::Password("two words").redact(&text);
        assert_eq!(redacted, "Unknown: LOGIN pat \"…\" or");
    }
}
