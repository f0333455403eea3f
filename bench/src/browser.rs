//! A visitor without JavaScript, who keeps cookies, follows redirects and submits forms.

use std::{collections::BTreeMap, net::SocketAddr};

use anyhow::{Context, Result, anyhow, bail, ensure};
use scraper::{ElementRef, Html, Selector};

use crate::{
    desk::Tenant,
    http::{Endpoint, Response},
    load::timed,
};

const FORM: &str = "application/x-www-form-urlencoded";
const HTML: &str = "text/html";

pub struct Browser {
    address: SocketAddr,
    cookies: BTreeMap<String, String>,
}

pub struct Page {
    pub path: String,
    pub response: Response,
    /// The time spent waiting for the server, redirects included.
    pub seconds: f64,
}

impl Browser {
    pub fn new(address: SocketAddr) -> Self {
        Self {
            address,
            cookies: BTreeMap::new(),
        }
    }

    pub async fn open(&mut self, link: &str) -> Result<Page> {
        self.navigate(
            self.resolve("/", link).context("a link to another site")?,
            None,
        )
        .await
    }

    /// Signs in as the tenant's admin, and returns the console's first page.
    pub async fn sign_in(&mut self, tenant: &Tenant) -> Result<Page> {
        self.sign_in_as(&tenant.email, &tenant.password).await
    }

    pub async fn sign_in_as(&mut self, email: &str, password: &str) -> Result<Page> {
        let form = self.open("/sign-in").await?;
        let home = self
            .press(
                &form,
                "Sign in",
                &[("email", email), ("password", password)],
            )
            .await?;
        ensure!(
            !home.path.starts_with("/sign-in"),
            "the password was refused"
        );
        Ok(home)
    }

    /// Fills in the form on `page` that has the button `label`, and presses it.
    pub async fn press(
        &mut self,
        page: &Page,
        label: &str,
        typed: &[(&str, &str)],
    ) -> Result<Page> {
        let html = page.html();
        let buttons = selector("button")?;
        let inputs = selector("input[type=hidden], input[checked]")?;
        let labelled = |button: &ElementRef| button.text().collect::<String>().trim() == label;
        let (form, button) = html
            .select(&selector("form")?)
            .find_map(|form| Some((form, form.select(&buttons).find(labelled)?)))
            .with_context(|| format!("no button {label} on {}", page.path))?;
        let fields = form.select(&inputs).chain([button]);
        let preset = fields
            .filter_map(|field| Some((field.attr("name")?, field.attr("value").unwrap_or("on"))));
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(preset)
            .extend_pairs(typed)
            .finish();
        let action = button
            .attr("formaction")
            .or(form.attr("action"))
            .unwrap_or_default();
        self.navigate(
            self.resolve(&page.path, action)
                .context("a form for another site")?,
            Some((FORM, body)),
        )
        .await
    }

    /// Sends a form with what was `typed`, and a text file in its field `files`.
    pub async fn upload(
        &mut self,
        action: &str,
        typed: &[(&str, &str)],
        name: &str,
        text: &str,
    ) -> Result<Page> {
        let part = |names: String, value: &str| {
            format!("--part\r\nContent-Disposition: form-data; {names}\r\n\r\n{value}\r\n")
        };
        let fields = typed
            .iter()
            .map(|(field, value)| part(format!("name=\"{field}\""), value));
        let file = part(format!("name=\"files\"; filename=\"{name}\""), text);
        let body = fields.chain([file, "--part--\r\n".to_owned()]).collect();
        self.navigate(
            action.into(),
            Some(("multipart/form-data; boundary=part", body)),
        )
        .await
    }

    /// The paths of the links on `page` that stay on this server.
    pub fn links(&self, page: &Page) -> Result<Vec<String>> {
        let anchors = selector("a[href]")?;
        Ok(page
            .html()
            .select(&anchors)
            .filter_map(|link| self.resolve(&page.path, link.attr("href")?))
            .collect())
    }

    /// The path to which `link` leads from the page at `from`, unless it leaves this server.
    pub fn resolve(&self, from: &str, link: &str) -> Option<String> {
        let link = link.split('#').next()?;
        let link = link
            .strip_prefix(&format!("http://{}", self.address))
            .unwrap_or(link);
        let file = from.split('?').next()?;
        match link.chars().next() {
            None => Some(from.into()),
            Some('?') => Some(format!("{file}{link}")),
            Some('/') if !link.starts_with("//") => Some(link.into()),
            _ if link.starts_with("//") || link.contains(':') => None,
            _ => Some(format!("{}/{link}", file.rsplit_once('/')?.0)),
        }
    }

    /// Sends this visitor's cookies with every request.
    pub fn endpoint(&self) -> Endpoint {
        self.sending(FORM, HTML)
    }

    /// The same, for forms that a page's script sends, which are answered with a status alone.
    pub fn script_endpoint(&self) -> Endpoint {
        self.sending(FORM, "application/json")
    }

    fn sending(&self, content_type: &str, accept: &str) -> Endpoint {
        let cookies: Vec<String> = self
            .cookies
            .iter()
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        let headers = format!(
            "Accept: {accept}\r\nContent-Type: {content_type}\r\n\
             Origin: http://{}\r\nSec-Fetch-Site: same-origin\r\nCookie: {}\r\n",
            self.address,
            cookies.join("; ")
        );
        Endpoint {
            address: self.address,
            headers,
        }
    }

    /// Gets a page, or posts a form, given as its type and its body.
    async fn navigate(
        &mut self,
        mut path: String,
        mut form: Option<(&str, String)>,
    ) -> Result<Page> {
        let mut seconds = 0.0;
        for _ in 0..10 {
            let method = if form.is_some() { "POST" } else { "GET" };
            let (content_type, body) = form.take().unwrap_or((FORM, String::new()));
            let mut connection = self.sending(content_type, HTML).connect().await?;
            let (response, waited) = timed(connection.send(method, &path, body.as_bytes())).await?;
            seconds += waited;
            let cookies = response
                .cookies
                .iter()
                .filter_map(|cookie| cookie.split(';').next()?.split_once('='));
            self.cookies
                .extend(cookies.map(|(name, value)| (name.into(), value.into())));
            match (response.status, &response.location) {
                (200, _) => {
                    return Ok(Page {
                        path,
                        response,
                        seconds,
                    });
                }
                (300..400, Some(target)) => {
                    path = self
                        .resolve(&path, target)
                        .context("a redirect to another site")?
                }
                (status, _) => bail!("HTTP {status} from {path}"),
            }
        }
        bail!("too many redirects at {path}")
    }
}

impl Page {
    fn html(&self) -> Html {
        Html::parse_document(&String::from_utf8_lossy(&self.response.body))
    }
}

/// Sends one of the console's forms as the admin, once for each set of fields.
pub async fn save_all(tenant: &Tenant, address: &str, forms: &[Vec<(&str, String)>]) -> Result<()> {
    let mut browser = Browser::new(tenant.endpoint.address);
    browser.sign_in(tenant).await?;
    let page = browser.open(address).await?;
    for form in forms {
        let typed: Vec<_> = form
            .iter()
            .map(|(name, value)| (*name, value.as_str()))
            .collect();
        browser.press(&page, "Save", &typed).await?;
    }
    Ok(())
}

fn selector(css: &str) -> Result<Selector> {
    Selector::parse(css).map_err(|error| anyhow!("{error}"))
}
