//! Fetches from addresses that a stranger chose, such as a client's documents. Each is checked before it is used.

use std::{
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    str::FromStr,
    sync::Arc,
    time::Duration,
};

use engine::Engine;
use ipnet::IpNet;
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{ACCEPT, LOCATION},
    redirect::Policy,
};
use serde::de::DeserializeOwned;
use url::Url;

const UNREACHABLE: &str = "its server could not be reached";
const LARGEST_FORM_ANSWER: usize = 64 << 10;
const FORM_TIMEOUT: Duration = Duration::from_secs(20);
const DOCUMENT: Bounds = Bounds {
    accept: "application/json",
    largest: 16 << 10,
    redirects: 0,
    time: Duration::from_secs(5),
};

/// The address to request, and the sockets that its host stands for.
pub type Destination = (Url, Vec<SocketAddr>);

/// Decides where a request goes, or says why it may not. It may block. Only tests replace the default.
#[derive(Clone)]
pub struct Route(pub Arc<dyn Fn(Url) -> Result<Destination, String> + Send + Sync>);

impl Default for Route {
    fn default() -> Self {
        Guard::default().into()
    }
}

impl From<Guard> for Route {
    fn from(guard: Guard) -> Self {
        Self(Arc::new(move |url| guard.route(url)))
    }
}

/// Keeps outbound connections to public addresses, and to the networks that the operator allows.
#[derive(Clone, Default)]
pub struct Guard {
    pub allowed: Vec<Allowance>,
}

/// A private network, or one port of one address.
#[derive(Clone)]
pub struct Allowance {
    pub network: IpNet,
    port: Option<u16>,
}

impl From<IpNet> for Allowance {
    fn from(network: IpNet) -> Self {
        Self {
            network,
            port: None,
        }
    }
}

impl FromStr for Allowance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if let Ok(socket) = text.parse::<SocketAddr>() {
            return Ok(Self {
                network: socket.ip().into(),
                port: Some(socket.port()),
            });
        }
        let network = text
            .parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network
            .map(Self::from)
            .map_err(|_| "give a network, an address, or an address and a port")
    }
}

impl Allowance {
    fn covers(&self, socket: &SocketAddr) -> bool {
        self.network.contains(&socket.ip()) && self.port.is_none_or(|port| port == socket.port())
    }
}

impl Guard {
    /// The sockets of a host, if every one of them may be reached. It blocks. A name that does not exist gets the
    /// same answer as an internal one, so that nobody learns which there are.
    pub fn sockets(&self, host: &str, port: u16) -> Option<Vec<SocketAddr>> {
        let sockets: Vec<_> = (host, port).to_socket_addrs().ok()?.collect();
        let admits = |socket: &SocketAddr| is_public(socket.ip()) || self.allows(socket);
        (!sockets.is_empty() && sockets.iter().all(admits)).then_some(sockets)
    }

    /// Whether requests to this address may be let through, as far as can be told without looking its name up.
    pub fn may_pass(&self, url: &Url) -> bool {
        let Some(name) = url.domain() else {
            return url.has_host() && self.route(url.clone()).is_ok();
        };
        let is_local = name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
        match url.scheme() {
            "https" if !is_local => true,
            "https" | "http" => !self.allowed.is_empty(),
            _ => false,
        }
    }

    fn allows(&self, socket: &SocketAddr) -> bool {
        self.allowed.iter().any(|it| it.covers(socket))
    }

    /// Plain HTTP goes only to the allowed networks.
    fn route(&self, url: Url) -> Result<Destination, String> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let port = url.port_or_known_default().unwrap_or_default();
        let is_protected = |sockets: &Vec<SocketAddr>| match url.scheme() {
            "https" => true,
            "http" => sockets.iter().all(|socket| self.allows(socket)),
            _ => false,
        };
        match self.sockets(host, port).filter(is_protected) {
            Some(sockets) => Ok((url, sockets)),
            None => Err("it is not a public HTTPS address".to_owned()),
        }
    }
}

struct Bounds {
    accept: &'static str,
    largest: usize,
    redirects: usize,
    time: Duration,
}

/// Not reachable across the internet, or not unicast: IANA's special-purpose registries.
const SPECIAL_V4: [([u8; 4], u32); 14] = [
    ([0, 0, 0, 0], 8),
    ([10, 0, 0, 0], 8),
    ([100, 64, 0, 0], 10),
    ([127, 0, 0, 0], 8),
    ([169, 254, 0, 0], 16),
    ([172, 16, 0, 0], 12),
    ([192, 0, 0, 0], 24),
    ([192, 0, 2, 0], 24),
    ([192, 88, 99, 0], 24),
    ([192, 168, 0, 0], 16),
    ([198, 18, 0, 0], 15),
    ([198, 51, 100, 0], 24),
    ([203, 0, 113, 0], 24),
    ([224, 0, 0, 0], 3),
];
/// The same within 2000::/3, by their first 32 bits. All else, every form that embeds IPv4 included, lies outside it.
const SPECIAL_V6: [(u32, u32); 4] = [
    (0x2001_0000, 23),
    (0x2001_0db8, 32),
    (0x2002_0000, 16),
    (0x3fff_0000, 20),
];

fn is_public(address: IpAddr) -> bool {
    let within = |bits: u32, (start, length): (u32, u32)| (bits ^ start).leading_zeros() >= length;
    match address {
        IpAddr::V4(address) => !SPECIAL_V4.iter().any(|(start, length)| {
            within(address.to_bits(), (u32::from_be_bytes(*start), *length))
        }),
        IpAddr::V6(address) => {
            let bits = (address.to_bits() >> 96) as u32;
            within(bits, (0x2000_0000, 3)) && !SPECIAL_V6.iter().any(|range| within(bits, *range))
        }
    }
}

/// A small JSON document, from exactly this address. An error is a clause, such as "its server answered 404".
pub(crate) async fn document<T: DeserializeOwned>(
    engine: &Engine,
    address: &str,
) -> Result<T, String> {
    let body = download(engine, address, DOCUMENT).await?;
    serde_json::from_slice(&body)
        .map_err(|_| "it is not the JSON object that was expected".to_owned())
}

/// A file of at most `largest` bytes, through up to three redirects. An error is a clause, as for a document.
pub async fn file(engine: &Engine, address: &str, largest: usize) -> Result<Vec<u8>, String> {
    download(
        engine,
        address,
        Bounds {
            accept: "*/*",
            largest,
            redirects: 3,
            time: Duration::from_secs(30),
        },
    )
    .await
}

/// Posts a form, and returns the status with the JSON that came back, which is null if there was none.
pub async fn post_form(
    engine: &Engine,
    url: Url,
    form: &[(&str, &str)],
) -> Result<(StatusCode, serde_json::Value), String> {
    json(engine, Method::POST, url, |request| request.form(form)).await
}

/// Like [`post_form`], for any request that `prepare` makes of it.
pub(crate) async fn json(
    engine: &Engine,
    method: Method,
    url: Url,
    prepare: impl FnOnce(RequestBuilder) -> RequestBuilder,
) -> Result<(StatusCode, serde_json::Value), String> {
    let steps = async {
        let request = prepare(guarded(engine, method, url).await?);
        let sent = request.header(ACCEPT, DOCUMENT.accept).send();
        let response = sent.await.map_err(|_| UNREACHABLE)?;
        let status = response.status();
        let body = read(response, LARGEST_FORM_ANSWER).await?;
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    };
    tokio::time::timeout(FORM_TIMEOUT, steps)
        .await
        .map_err(|_| "its server took too long")?
}

async fn download(engine: &Engine, address: &str, bounds: Bounds) -> Result<Vec<u8>, String> {
    let mut url = Url::parse(address).map_err(|_| "its address is not a URL")?;
    let steps = async {
        let mut response = get(engine, url.clone(), bounds.accept).await?;
        for _ in 0..bounds.redirects {
            let location = response
                .headers()
                .get(LOCATION)
                .filter(|_| response.status().is_redirection());
            let Some(next) = location.and_then(|location| url.join(location.to_str().ok()?).ok())
            else {
                break;
            };
            url = next;
            response = get(engine, url.clone(), bounds.accept).await?;
        }
        match response.status() {
            StatusCode::OK => read(response, bounds.largest).await,
            status => Err(format!("its server answered {}", status.as_u16())),
        }
    };
    tokio::time::timeout(bounds.time, steps)
        .await
        .map_err(|_| "its server took too long")?
}

async fn get(engine: &Engine, url: Url, accept: &'static str) -> Result<Response, String> {
    let request = guarded(engine, Method::GET, url).await?;
    let sent = request.header(ACCEPT, accept).send();
    Ok(sent.await.map_err(|_| UNREACHABLE)?)
}

/// A request that has passed the guard. It follows no redirect, and the caller sets its time limit.
pub async fn guarded(engine: &Engine, method: Method, url: Url) -> Result<RequestBuilder, String> {
    let route = engine.service::<Route>().map_err(|error| error.message)?;
    route.request(method, url).await
}

impl Route {
    /// See [`guarded`].
    pub async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, String> {
        let Self(route) = self.clone();
        let prepare = tokio::task::spawn_blocking(move || {
            let (url, sockets) = route(url)?;
            // Without a proxy or a second look-up, the connection goes to the very address that was checked.
            let builder = reqwest::Client::builder()
                .no_proxy()
                .resolve_to_addrs(url.host_str().unwrap_or_default(), &sockets);
            let client = builder
                .redirect(Policy::none())
                .user_agent("Countersign")
                .build()
                .map_err(|_| UNREACHABLE)?;
            Ok::<_, String>(client.request(method, url))
        });
        prepare.await.map_err(|_| UNREACHABLE)?
    }
}

async fn read(mut response: Response, largest: usize) -> Result<Vec<u8>, String> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| UNREACHABLE)? {
        body.extend_from_slice(&chunk);
        if body.len() > largest {
            return Err(format!("it is larger than {} KiB", largest >> 10));
        }
    }
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn special_addresses_are_not_public() {
        let special = "0.0.0.0 10.1.2.3 100.127.255.255 127.0.0.1 169.254.1.1 172.31.0.1 192.0.0.8 192.168.0.1 198.19.0.1 \
                       203.0.113.7 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:11.0.0.1 64:ff9b::a00:1 \
                       2001::1 2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fe80::1 ff02::1";
        for address in special.split_whitespace() {
            assert!(!is_public(address.parse().unwrap()), "{address}");
        }
        for address in [
            "11.0.0.1",
            "100.128.0.0",
            "172.32.0.1",
            "223.255.255.255",
            "2001:200::1",
            "2a00::1",
        ] {
            assert!(is_public(address.parse().unwrap()), "{address}");
        }
    }

    #[test]
    fn an_allowed_network_takes_plain_http_and_opens_no_other() {
        let guard = Guard {
            allowed: vec!["127.0.0.1/32".parse().unwrap()],
        };
        let passes = |url: &str| guard.route(url.parse().unwrap()).is_ok();
        assert!(passes("http://127.0.0.1:81/") && passes("https://127.0.0.1/"));
        assert!(!passes("http://127.0.0.2/") && !passes("https://127.0.0.2/"));
        assert!(!passes("http://11.0.0.1/") && !passes("ftp://127.0.0.1/"));
    }

    #[test]
    fn an_allowed_port_opens_no_other() {
        let allowed = ["127.0.0.1:8090", "[::1]:8090"].map(|it| it.parse().unwrap());
        let guard = Guard {
            allowed: allowed.into(),
        };
        let passes = |url: &str| guard.route(url.parse().unwrap()).is_ok();
        assert!(passes("http://127.0.0.1:8090/") && passes("http://[::1]:8090/"));
        assert!(!passes("http://127.0.0.1:8091/") && !passes("https://127.0.0.1/"));
    }

    /// Literal addresses need no look-up, and routing connects to nothing.
    #[test]
    fn the_rule_sees_through_spellings_and_needs_https() {
        let route = |url: &str| Guard::default().route(url.parse().unwrap());
        for url in [
            "https://2130706433/a",
            "https://0x7f.1/a",
            "https://[::ffff:7f00:1]/a",
            "http://11.0.0.1/a",
        ] {
            assert!(route(url).is_err(), "{url}");
        }
        assert_eq!(
            route("https://11.0.0.1/a").unwrap().1,
            ["11.0.0.1:443".parse().unwrap()]
        );
    }
}
