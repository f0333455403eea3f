//! Passkeys, with an authenticator that says whatever a test tells it to. Chromium's is in `e2e/passkeys.test.js`.

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use engine::{Config, Engine};
use model::{Code, Role};
use ring::{
    digest::{SHA256, digest},
    rand::SystemRandom,
    signature::{Ed25519KeyPair, KeyPair},
};
use serde_json::{Value, json};

use super::{http::*, sign_in::enrol};
use crate::support::{Desk, User};

const ORIGIN: &str = "https://desk.example.com";
const PRESENT: u8 = 1;
const VERIFIED: u8 = 4;

fn base64(bytes: &[u8]) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}

/// A node whose public URL has a host name.
fn named_node(desk: &Desk) -> Engine {
    let mut registry = desk::registry();
    auth::register(&mut registry);
    let config = Config {
        public_url: ORIGIN.to_owned(),
        ..*desk.engine.config()
    };
    let world = desk.engine.world().clone();
    desk.engine.fork(registry, config, world).unwrap()
}

async fn post(browser: &mut Browser, path: &str, fields: Fields<'_>) -> Reply {
    let request_id = fastrand::Rng::new().u64(..).to_string();
    let body = encode(&amend(&[("request_id", &request_id)], fields));
    browser
        .send("POST", path, &[("origin", ORIGIN)], body)
        .await
}

async fn with_password(node: &Engine, user: &User) -> (Browser, Reply) {
    let mut browser = Browser::new(node);
    let fields = [("email", email(user)), ("password", PASSWORD)];
    let reply = post(&mut browser, "/sign-in", &fields).await;
    (browser, reply)
}

/// What an authenticator and its browser say.
#[derive(Clone)]
struct Claims {
    site: &'static str,
    flags: u8,
    count: u32,
    /// Members that replace those of the client data.
    client: Value,
}

impl Claims {
    fn usual() -> Self {
        Self {
            site: "desk.example.com",
            flags: PRESENT | VERIFIED,
            count: 0,
            client: json!({}),
        }
    }

    /// Each with words of its refusal.
    fn faulty() -> Vec<(Self, &'static str)> {
        let client = |client| Self {
            client,
            ..Self::usual()
        };
        let flags = |flags| Self {
            flags,
            ..Self::usual()
        };
        let site = "example.com";
        vec![
            (
                client(json!({ "origin": "https://desk.example.com.evil.example" })),
                "another site",
            ),
            (
                client(json!({ "origin": "https://desk.example.com:8443" })),
                "another site",
            ),
            (client(json!({ "crossOrigin": true })), "another site"),
            (
                Self {
                    site,
                    ..Self::usual()
                },
                "another site",
            ),
            (
                client(json!({ "challenge": base64(&[0x7f; 72]) })),
                "has run out",
            ),
            (
                client(json!({ "type": "payment.get" })),
                "could not be read",
            ),
            (flags(PRESENT), "did not check"),
            (flags(VERIFIED), "did not check"),
            (flags(PRESENT | VERIFIED | 16), "could not be read"),
        ]
    }

    fn client_data(&self, ceremony: &str, options: &Value) -> Vec<u8> {
        let mut data =
            json!({ "type": ceremony, "challenge": options["challenge"], "origin": ORIGIN });
        let changes = self.client.as_object().unwrap().clone();
        data.as_object_mut().unwrap().extend(changes);
        data.to_string().into_bytes()
    }

    fn authenticator_data(&self) -> Vec<u8> {
        let mut data = digest(&SHA256, self.site.as_bytes()).as_ref().to_vec();
        data.push(self.flags);
        data.extend(self.count.to_be_bytes());
        data
    }
}

/// A member in a signed-in browser, and their authenticator.
struct Owner {
    node: Engine,
    console: Browser,
    key: Ed25519KeyPair,
    credential: Vec<u8>,
    user_handle: Value,
}

impl Owner {
    async fn new(desk: &Desk, user: &User) -> Self {
        give_password(user).await;
        let node = named_node(desk);
        let (console, _) = with_password(&node, user).await;
        let document = Ed25519KeyPair::generate_pkcs8(&SystemRandom::new()).unwrap();
        let key = Ed25519KeyPair::from_pkcs8(document.as_ref()).unwrap();
        let credential = key.public_key().as_ref()[..16].to_vec();
        Self {
            node,
            console,
            key,
            credential,
            user_handle: Value::Null,
        }
    }

    async fn with_passkey(desk: &Desk, user: &User) -> Self {
        let mut owner = Self::new(desk, user).await;
        let answer = owner.create(&Claims::usual()).await;
        let added = owner.add(&answer).await;
        assert_eq!(added.status, 303, "{}", added.text);
        owner
    }

    async fn create(&mut self, claims: &Claims) -> String {
        let options = post(
            &mut self.console,
            "/account/passkey",
            &[("current", PASSWORD)],
        )
        .await
        .json();
        self.user_handle = options["user"]["id"].clone();
        let mut data = claims.authenticator_data();
        data[32] |= 64;
        data.extend([0; 17]);
        data.push(16);
        data.extend(&self.credential);
        // In CBOR, {1: 1, 3: -8, -1: 6, -2: the key}.
        data.extend(b"\xa4\x01\x01\x03\x27\x20\x06\x21\x58\x20");
        data.extend(self.key.public_key().as_ref());
        let mut object = b"\xa3\x63fmt\x64none\x67attStmt\xa0\x68authData\x58".to_vec();
        object.push(u8::try_from(data.len()).unwrap());
        object.extend(data);
        let client_data = claims.client_data("webauthn.create", &options);
        json!({ "clientDataJSON": base64(&client_data), "attestationObject": base64(&object) })
            .to_string()
    }

    async fn add(&mut self, answer: &str) -> Reply {
        let fields = [
            ("act", "add-passkey"),
            ("name", "Laptop"),
            ("passkey", answer),
        ];
        post(&mut self.console, "/account", &fields).await
    }

    async fn answer(&self, claims: &Claims) -> Value {
        let options = Browser::new(&self.node)
            .get("/sign-in/passkey")
            .await
            .json();
        let client_data = claims.client_data("webauthn.get", &options);
        let data = claims.authenticator_data();
        let message = [data.as_slice(), digest(&SHA256, &client_data).as_ref()].concat();
        json!({
            "id": base64(&self.credential),
            "clientDataJSON": base64(&client_data),
            "authenticatorData": base64(&data),
            "signature": base64(self.key.sign(&message).as_ref()),
            "userHandle": self.user_handle,
        })
    }

    async fn sign_in(&self) -> Browser {
        admitted(&self.node, &self.answer(&Claims::usual()).await).await
    }

    async fn is_refused(&self, cause: &str) {
        refused(&self.node, &self.answer(&Claims::usual()).await, cause).await;
    }
}

async fn admitted(node: &Engine, answer: &Value) -> Browser {
    let mut browser = Browser::new(node);
    let reply = post(
        &mut browser,
        "/sign-in?next=/approvals",
        &[("passkey", &answer.to_string())],
    )
    .await;
    assert_eq!(reply.header("location"), "/approvals", "{}", reply.text);
    assert!(browser.is_signed_in().await);
    browser
}

async fn refused(node: &Engine, answer: &Value, cause: &str) {
    let mut browser = Browser::new(node);
    let reply = post(
        &mut browser,
        "/sign-in",
        &[("passkey", &answer.to_string())],
    )
    .await;
    assert!(reply.text.contains(cause), "{cause}: {}", reply.text);
    assert!(browser.cookie.is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_right_answer_signs_in_and_only_once_on_any_node() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let mut owner = Owner::with_passkey(&desk, &admin).await;
    let other = Owner::with_passkey(&desk, &admin.colleague(Role::Agent).await).await;
    for (claims, cause) in Claims::faulty() {
        refused(&owner.node, &owner.answer(&claims).await, cause).await;
    }
    let own = owner.answer(&Claims::usual()).await;
    for stolen in [&["id"][..], &["userHandle"], &["id", "userHandle"]] {
        let mut forged = other.answer(&Claims::usual()).await;
        for member in stolen {
            forged[*member] = own[*member].clone();
        }
        refused(&owner.node, &forged, "does not fit").await;
    }
    admitted(&other.node, &own).await;
    refused(&owner.node, &own, "has been used").await;

    let late = owner.answer(&Claims::usual()).await;
    desk.advance(5 * 60);
    refused(&owner.node, &late, "has run out").await;
    let counted = Claims {
        count: 7,
        ..Claims::usual()
    };
    admitted(&owner.node, &owner.answer(&counted).await).await;
    refused(&owner.node, &owner.answer(&counted).await, "copied").await;

    settle(&admin).await;
    let log = owner
        .console
        .get("/team/security?topic=failed-sign-ins")
        .await;
    assert!(log.text.contains("Passkey refused"));
    let log = owner.console.get("/team/security").await;
    assert!(log.text.contains("Signed in with a passkey"));
}

#[tokio::test(flavor = "multi_thread")]
async fn adding_and_removing_take_the_password_and_are_logged() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let mut owner = Owner::new(&desk, &admin).await;
    let unproved = post(
        &mut owner.console,
        "/account/passkey",
        &[("current", "wrong")],
    )
    .await;
    assert_eq!(unproved.status, 400);
    let unproved = owner.console.get("/sign-in/passkey").await.json();
    let client = json!({ "challenge": unproved["challenge"] });
    let borrowed = (
        Claims {
            client,
            ..Claims::usual()
        },
        "has run out",
    );
    for (claims, cause) in Claims::faulty().into_iter().chain([borrowed]) {
        let answer = owner.create(&claims).await;
        assert!(owner.add(&answer).await.text.contains(cause), "{cause}");
    }
    let answer = owner.create(&Claims::usual()).await;
    let mut other = Owner::new(&desk, &admin.colleague(Role::Admin).await).await;
    assert_eq!(other.add(&answer).await.status, 403);
    assert_eq!(owner.add(&answer).await.status, 303);
    assert!(owner.add(&answer).await.text.contains("has been used"));
    other.credential.clone_from(&owner.credential);
    let copy = other.create(&Claims::usual()).await;
    assert_eq!(other.add(&copy).await.status, 409);

    let mut elsewhere = owner.sign_in().await;
    let id = owner.console.get("/account").await.value_of("id");
    let removal = |current| {
        [
            ("act", "remove-passkey"),
            ("id", id.as_str()),
            ("current", current),
        ]
    };
    assert_eq!(
        post(&mut other.console, "/account", &removal(PASSWORD))
            .await
            .status,
        404
    );
    assert_eq!(
        post(&mut owner.console, "/account", &removal("wrong"))
            .await
            .status,
        400
    );
    assert_eq!(
        post(&mut owner.console, "/account", &removal(PASSWORD))
            .await
            .status,
        303
    );
    assert!(!elsewhere.is_signed_in().await);
    owner.is_refused("not known here").await;
    let log = owner.console.get("/activity").await.text;
    assert!(log.contains("Add a passkey for") && log.contains("Remove a passkey of"));
}

/// The form that holds the page's only error.
fn form_with_error(page: &Reply) -> &str {
    let shown = page.text.match_indices(r#"role="alert""#);
    let is_hidden = |at: usize| {
        page.text[at..]
            .split('>')
            .next()
            .unwrap()
            .contains("hidden")
    };
    let shown: Vec<_> = shown.filter(|(at, _)| !is_hidden(*at)).collect();
    let [(at, _)] = shown[..] else {
        panic!("one error: {}", page.text)
    };
    let start = page.text[..at].rfind("<form").unwrap();
    let end = start + page.text[start..].find("</form>").unwrap();
    assert!(at < end, "the error is in no form");
    &page.text[start..end]
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_shows_at_the_form_that_caused_it() {
    let desk = Desk::new();
    let mut owner = Owner::with_passkey(&desk, &desk.tenant().await).await;
    let id = owner.console.get("/account").await.value_of("id");
    for (act, id) in [("change-password", None), ("remove-passkey", Some(&id))] {
        let mut fields = vec![("act", act), ("current", "wrong")];
        fields.extend(id.map(|id| ("id", id.as_str())));
        let page = post(&mut owner.console, "/account", &fields).await;
        assert!(form_with_error(&page).contains(act));
        assert_eq!(page.text.contains("<details open>"), id.is_some());
    }

    let without_form = [("act", "remove-second-factor"), ("current", "wrong")];
    let page = post(&mut owner.console, "/account", &without_form).await;
    assert!(page.text.contains("not your current password"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_prompt_that_outlasts_its_challenge_or_the_sign_in_is_explained() {
    let desk = Desk::new();
    let mut owner = Owner::new(&desk, &desk.tenant().await).await;
    let late = owner.create(&Claims::usual()).await;
    desk.advance(5 * 60);
    let page = owner.add(&late).await;
    let form = form_with_error(&page);
    assert!(form.contains("within 5 minutes") && form.contains(r#"value="Laptop""#));

    let answer = owner.create(&Claims::usual()).await;
    post(&mut owner.console, "/sign-out", &[]).await;
    let page = owner.add(&answer).await;
    assert_eq!(page.status, 403);
    assert!(page.text.contains("Your sign-in ended"));
}

#[tokio::test(flavor = "multi_thread")]
async fn it_is_a_second_factor_that_a_password_cannot_replace_and_an_admin_can_remove() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let agent = admin.colleague(Role::Agent).await;
    let owner = Owner::with_passkey(&desk, &agent).await;
    let mut console = Browser::of(&admin).await;
    enrol(&mut console, &desk).await;
    let require = json!({ "body": { "requireSecondFactor": true } });
    admin.write("settings_update", require).await;

    // Nor can a reset of the password, which takes only the mailbox.
    give_password(&agent).await;
    let (mut thief, reply) = with_password(&owner.node, &agent).await;
    assert!(reply.text.contains("Use your passkey") && !thief.is_signed_in().await);
    let device = auth::session::Device {
        address: [192, 0, 2, 1].into(),
        agent: String::new(),
    };
    let candidates = auth::sign_in::with_password(&owner.node, email(&agent), PASSWORD, &device)
        .await
        .unwrap();
    thief.cookie = format!(
        "__Host-countersign={}",
        candidates[0].cookie.as_ref().unwrap()
    );
    assert_eq!(
        thief.get("/second-factor").await.header("location"),
        "/sign-in"
    );
    assert_eq!(post(&mut thief, "/account/passkey", &[]).await.status, 303);

    let mut browser = owner.sign_in().await;
    let id = browser.get("/account").await.value_of("id");
    let removal = [
        ("act", "remove-passkey"),
        ("id", id.as_str()),
        ("current", PASSWORD),
    ];
    assert_eq!(post(&mut browser, "/account", &removal).await.status, 409);

    let token = json!({ "access_token": agent.reconnect().await.token });
    let page = format!("/team/{}", agent.person.account().unwrap());
    assert!(
        console
            .get(&page)
            .await
            .text
            .contains("Remove second factor")
    );
    console
        .post(&page, &[("act", "remove-second-factor")])
        .await;
    assert!(!browser.is_signed_in().await && !works(&desk.engine, &token));
    owner.is_refused("not known here").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn it_does_not_lead_into_another_workspace_than_the_chosen_one() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let owner = Owner::with_passkey(&desk, &admin).await;
    let own = admin.person.tenant.slug.as_str();
    for (workspace, is_taken) in [("another", false), (own, true)] {
        let answer = owner.answer(&Claims::usual()).await.to_string();
        let mut browser = Browser::new(&owner.node);
        let fields = [("passkey", answer.as_str()), ("workspace", workspace)];
        let reply = post(&mut browser, "/sign-in", &fields).await;
        assert_eq!(browser.is_signed_in().await, is_taken, "{}", reply.text);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_suspension_stops_it_and_a_reset_removes_it() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let agent = admin.colleague(Role::Agent).await;
    let owner = Owner::with_passkey(&desk, &agent).await;
    let status = |status| json!({ "id": agent.person.account(), "body": { "status": status } });
    admin.write("team_save_member", status("suspended")).await;
    owner.is_refused("is suspended").await;
    admin.write("team_save_member", status("active")).await;
    let mut browser = owner.sign_in().await;

    give_password(&agent).await;
    assert!(!browser.is_signed_in().await);
    owner.is_refused("not known here").await;
    let mut late = addition();
    late["session"] = json!("1");
    let added = desk
        .engine
        .write(&agent.person, "account_add_passkey", "late", late)
        .await;
    assert_eq!(added.err().unwrap().code, Code::Forbidden);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_is_refused_where_single_sign_on_is_required() {
    let mut scene = super::sso::provider::Scene::new(super::sso::provider::ISSUER).await;
    let agent = scene.admin.colleague(Role::Agent).await;
    let owner = Owner::with_passkey(&scene.desk, &agent).await;
    scene.try_as(json!({ "email": email(&scene.admin) })).await;
    assert_eq!(scene.act("require").await.status, 303);
    owner.is_refused("requires single sign-on").await;
    let engine = &scene.desk.engine;
    let added = engine
        .write(&agent.person, "account_add_passkey", "add", addition())
        .await;
    assert_eq!(added.err().unwrap().code, Code::Conflict);
}

#[tokio::test(flavor = "multi_thread")]
async fn at_a_numeric_address_the_page_says_what_to_do() {
    let desk = Desk::new();
    let mut browser = Browser::of(&desk.tenant().await).await;
    assert!(browser.get("/account").await.text.contains("--public-url"));
    assert!(!browser.get("/sign-in").await.text.contains("Use a passkey"));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_assistants_account_cannot_have_one() {
    let desk = Desk::new();
    let admin = desk.tenant().await;
    let assistant = desk::team::AddAssistant {
        name: "Night".to_owned(),
        email: None,
        role: Role::Agent,
    };
    let added = desk
        .engine
        .run(&admin.person, "night", assistant)
        .await
        .unwrap();
    let id = added.result.unwrap()["id"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    let member = desk.engine.read(&admin.person, |cx| {
        cx.as_member(&cx.get::<model::Account>(id)?)
    });
    let caller = model::Caller {
        tenant: admin.person.tenant.clone(),
        actor: model::Actor::Person(member.unwrap().unwrap()),
    };
    let refused = desk
        .engine
        .write(&caller, "account_add_passkey", "add", addition())
        .await;
    assert_eq!(refused.err().unwrap().code, Code::Forbidden);
}

fn addition() -> Value {
    let bytes = base64(&fastrand::Rng::new().u128(..).to_le_bytes());
    let passkey = json!({ "credential": bytes, "userHandle": bytes, "publicKey": bytes, "signCount": 0, "challenge": bytes });
    json!({ "name": "Laptop", "passkey": passkey })
}

/// Gives the user a passkey that cannot sign, and returns its id.
pub async fn sample(user: &User) -> Value {
    let engine = &user.engine;
    engine
        .write(&user.person, "account_add_passkey", "sample", addition())
        .await
        .unwrap();
    let account = user.person.account().unwrap();
    json!(
        engine
            .read(&user.person, |cx| cx.passkeys(account))
            .unwrap()[0]
            .id
    )
}
