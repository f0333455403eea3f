//! What surrounds every console page: the tenant, the person, and the navigation that their role allows.

use std::collections::HashMap;

use desk::pages::{common::GetSurroundings, notices::CountUnread};
use engine::Engine;
use model::{Caller, Need, Permission, Result};

const KNOWLEDGE: Need = Need::Permission(Permission::ReadKnowledge);
const TICKETS: Need = Need::Permission(Permission::ReadTickets);

/// A heading, and under it each link's address, label, icon and permission.
type Group = (
    &'static str,
    &'static [(&'static str, &'static str, &'static str, Need)],
);

const NAVIGATION: &[Group] = &[
    (
        "",
        &[
            ("/", "Home", "home", Need::Account),
            ("/approvals", "Approvals", "approval", Need::ANY_WRITE),
            ("/inbox", "Inbox", "inbox", TICKETS),
            ("/notices", "Notices", "bell", TICKETS),
            ("/contacts", "Contacts", "user", TICKETS),
            (
                "/mail",
                "Held mail",
                "mail",
                Need::Permission(Permission::ReadAllTickets),
            ),
            ("/activity", "Activity", "activity", Need::Account),
            (
                "/reports",
                "Reports",
                "chart",
                Need::Permission(Permission::ReadReports),
            ),
        ],
    ),
    (
        "Content",
        &[
            ("/articles", "Knowledge", "book", KNOWLEDGE),
            ("/translations", "Translations", "languages", KNOWLEDGE),
            ("/answers", "Answer bot", "bot", KNOWLEDGE),
            ("/announcements", "Announcements", "megaphone", KNOWLEDGE),
            ("/health", "Health", "shield", KNOWLEDGE),
            (
                "/import",
                "Import and export",
                "transfer",
                Need::Permission(Permission::ImportKnowledge),
            ),
        ],
    ),
    (
        "Workspace",
        &[
            ("/workflow", "Workflow", "tag", TICKETS),
            (
                "/mailboxes",
                "Mailboxes",
                "send",
                Need::Permission(Permission::ManageSettings),
            ),
            ("/connections", "Connections", "plug", Need::Account),
            (
                "/team",
                "Team",
                "team",
                Need::Permission(Permission::ManageTeam),
            ),
            (
                "/tasks",
                "Tasks",
                "clock",
                Need::Permission(Permission::ManageTasks),
            ),
            (
                "/settings",
                "Settings",
                "settings",
                Need::Permission(Permission::ManageSettings),
            ),
        ],
    ),
];

/// The `frame` field of every template that extends `layout/console.html`.
pub struct Frame {
    pub tenant: String,
    pub slug: String,
    pub email: String,
    /// Tells this account's unsaved text from others' in the same browser.
    pub drafts: String,
    pub help_centre: String,
    pub groups: Vec<(&'static str, Vec<Link>)>,
    pub pending: i64,
    /// What the bell shows, for a member who may read tickets.
    pub unread: Option<String>,
    /// For this page's forms, so that sending one twice writes once.
    pub request_id: String,
    assistants: HashMap<String, String>,
}

pub struct Link {
    pub address: &'static str,
    pub label: &'static str,
    pub icon: &'static str,
    pub is_current: bool,
}

impl Frame {
    /// Whether the member's role opens this section of the navigation.
    pub fn offers(&self, section: &str) -> bool {
        let mut links = self.groups.iter().flat_map(|(_, links)| links);
        links.any(|link| link.address == section)
    }

    /// What a page calls the account with this address. An assistant's address is made up, so it goes by its name.
    pub fn who<'a>(&'a self, email: &'a str) -> &'a str {
        self.assistants.get(email).map_or(email, String::as_str)
    }

    /// Whether an application's name says more than that of the account which used it.
    pub fn tells_apart(&self, application: &str, email: &str) -> bool {
        let name = self.assistants.get(email);
        !application.is_empty() && name.is_none_or(|name| name != application)
    }

    /// `section` is the address of the navigation link to mark.
    pub fn load(engine: &Engine, caller: &Caller, section: &str) -> Result<Self> {
        let around = engine.ask(caller, GetSurroundings)?;
        let links = |(heading, links): &Group| {
            let allowed = links.iter().filter(|(.., need)| caller.meets(*need));
            (
                *heading,
                allowed
                    .map(|&(address, label, icon, _)| Link {
                        address,
                        label,
                        icon,
                        is_current: address == section,
                    })
                    .collect(),
            )
        };
        Ok(Self {
            tenant: around.tenant,
            slug: caller.tenant.slug.clone(),
            email: caller
                .member()
                .map(|member| member.email.clone())
                .unwrap_or_default(),
            drafts: format!(
                "{}/{}",
                caller.tenant.slug,
                caller.account().unwrap_or(model::Id(0))
            ),
            help_centre: desk::knowledge::address::help_root(engine.public_url(), &caller.tenant)
                + "/",
            groups: NAVIGATION.iter().map(links).collect(),
            pending: around.pending,
            assistants: around.assistants,
            unread: caller
                .meets(TICKETS)
                .then(|| engine.ask(caller, CountUnread))
                .transpose()?,
            request_id: engine.new_request_id(),
        })
    }
}
