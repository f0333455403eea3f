//! Each tool through MCP and REST. What a call needs, such as a preview or a record to delete, is made untimed.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{LONG_ARTICLE_BYTES, Site, any, items, pages};
use crate::{
    corpus::{self, ARTICLE_BYTES},
    customer,
    http::Connection,
    load::timed,
    mcp::with_request_id,
    report::{row, table},
};

const CREATE: &str = "knowledge_create_article";
const UPDATE: &str = "knowledge_update_article";
const DELETE: &str = "knowledge_delete_article";

/// Each tool, and a field that its result must have.
pub const TOOLS: [(&str, &str); 45] = [
    ("knowledge_get_categories", "/items/0/name"),
    ("knowledge_list_articles", "/items/0/title"),
    ("knowledge_get_article", "/content"),
    ("knowledge_search", "/items/0/snippet"),
    ("knowledge_find_text", "/items/0/matches"),
    ("translation_list_todo", "/items"),
    ("bot_test", "/answered"),
    ("knowledge_create_category", "/result/id"),
    ("knowledge_update_category", "/result/id"),
    ("knowledge_delete_category", "/approvalUrl"),
    (CREATE, "/result/id"),
    (UPDATE, "/result/id"),
    (DELETE, "/approvalUrl"),
    ("translation_save", "/result"),
    ("bot_save_faq", "/approvalUrl"),
    ("ticket_list", "/items/0/subject"),
    ("ticket_get", "/messages/0/text"),
    ("ticket_get_attachment", "/text"),
    ("ticket_create", "/result/id"),
    ("ticket_update", "/result"),
    ("ticket_add_note", "/result"),
    ("ticket_reply", "/approvalUrl"),
    ("ticket_delete", "/approvalUrl"),
    ("entry_save", "/result/id"),
    ("entry_list", "/items/0/title"),
    ("entry_delete", "/approvalUrl"),
    ("knowledge_save_file", "/result/url"),
    ("knowledge_import", "/result/created"),
    ("team_save_member", "/approvalUrl"),
    ("settings_update", "/approvalUrl"),
    ("mcp_preview", "/changes/0/diff"),
    ("mcp_submit", "/result/id"),
    ("mcp_operation", "/result/id"),
    ("mcp_batch", "/result/steps/9/result/id"),
    ("mcp_undo", "/result"),
    ("mcp_cancel", "/status"),
    ("logs_list_operations", "/items/0/operationId"),
    ("bot_list_gaps", "/items"),
    ("knowledge_get_health", ""),
    ("reports_get", "/figures/0"),
    ("settings_get", "/name"),
    ("team_list", "/items/0"),
    ("workflow_list", "/items"),
    ("workflow_save", "/approvalUrl"),
    ("workflow_delete", "/operationId"),
];

/// The tools whose work depends on an article's length.
const LONG_TOOLS: [&str; 9] = [
    CREATE,
    "knowledge_get_article",
    "mcp_preview",
    UPDATE,
    "translation_save",
    "mcp_undo",
    DELETE,
    "knowledge_search",
    "knowledge_find_text",
];

const COLUMNS: [&str; 3] = ["Tool", "MCP", "REST"];

pub async fn time_ordinary(site: &Site<'_>) -> Result<()> {
    let list = site
        .tenant
        .endpoint
        .connect()
        .await?
        .list_tools()
        .await?
        .json()?;
    let listed = || items(&list["result"]["tools"]);
    table("Tools: median / slowest milliseconds.", &COLUMNS);
    for (tool, proof) in TOOLS {
        if listed().any(|listed| listed["name"] == tool) {
            time(site, tool, proof, ARTICLE_BYTES).await;
        } else {
            row(&[&format!("`{tool}`"), "**missing**", "**missing**"]);
        }
    }
    for other in listed().filter(|listed| TOOLS.iter().all(|(tool, _)| listed["name"] != *tool)) {
        let tool = other["name"].as_str().unwrap_or_default();
        if other["annotations"]["readOnlyHint"] == true
            && items(&other["inputSchema"]["required"]).next().is_none()
        {
            time(site, tool, "", ARTICLE_BYTES).await;
        } else {
            row(&[&format!("`{tool}`"), "not timed", "not timed"]);
        }
    }
    Ok(())
}

pub async fn time_long(site: &Site<'_>) {
    table(
        "Tools on articles of 1 MiB: median / slowest milliseconds.",
        &COLUMNS,
    );
    for (tool, proof) in TOOLS
        .into_iter()
        .filter(|(tool, _)| LONG_TOOLS.contains(tool))
    {
        time(site, tool, proof, LONG_ARTICLE_BYTES).await;
    }
}

async fn time(site: &Site<'_>, tool: &str, proof: &str, bytes: usize) {
    let cell = async |interface| {
        site.cell(async || sample(site, tool, proof, bytes, interface).await)
            .await
    };
    let mcp = cell(Interface::Mcp).await;
    let rest = cell(Interface::Rest).await;
    row(&[&format!("`{tool}`"), &mcp, &rest]);
}

#[derive(Clone, Copy)]
pub enum Interface {
    Mcp,
    Rest,
}

/// The seconds that one call takes, on articles of `bytes`. Its result must have the field `proof`.
pub async fn sample(
    site: &Site<'_>,
    tool: &str,
    proof: &str,
    bytes: usize,
    interface: Interface,
) -> Result<f64> {
    let mut connection = site.tenant.endpoint.connect().await?;
    let arguments = Setup {
        site,
        connection: &mut connection,
        bytes,
    }
    .arguments(tool)
    .await?;
    let (result, seconds) = match interface {
        Interface::Rest => timed(connection.call_rest(tool, &arguments)).await?,
        Interface::Mcp => timed(connection.call(tool, &arguments)).await?,
    };
    ensure!(
        result.pointer(proof).is_some(),
        "no {proof} in {:.300}",
        result.to_string()
    );
    if result["status"] == "awaiting_approval" {
        connection
            .call("mcp_cancel", &json!({"operationId": result["operationId"]}))
            .await?;
    }
    Ok(seconds)
}

/// The arguments that dismiss a gap, which is the one entry that needs no approval.
fn dismissal() -> Value {
    with_request_id(
        json!({"kind": "dismissed_gap", "body": {"title": corpus::marker(corpus::fresh())}}),
    )
}

struct Setup<'a> {
    site: &'a Site<'a>,
    connection: &'a mut Connection,
    /// The length of the articles to work on.
    bytes: usize,
}

impl Setup<'_> {
    async fn arguments(&mut self, tool: &str) -> Result<Value> {
        let site = self.site;
        let n = corpus::fresh();
        let title = corpus::title(n);
        let query = corpus::query(n, site.articles);
        let long = self.bytes > ARTICLE_BYTES;
        let ticket = || site.next_ticket();
        Ok(match tool {
            "knowledge_get_article" if long => json!({"id": self.draft().await?.0}),
            "knowledge_get_article" => json!({"id": any(&site.drafts.ids, "drafts")?}),
            "knowledge_search" if long => json!({"query": self.indexed_draft().await?}),
            "knowledge_search" => json!({"query": query}),
            "knowledge_find_text" if long => json!({"text": self.indexed_draft().await?}),
            "knowledge_find_text" => {
                json!({"text": corpus::marker(corpus::pick(n, site.articles))})
            }
            "translation_list_todo" => json!({"locale": "de"}),
            "bot_test" => json!({"question": format!("How do I {query}?")}),
            "ticket_get" => json!({"id": ticket()?}),
            "ticket_get_attachment" => self.attachment().await?,
            "ticket_create" => {
                with_request_id(json!({"body": {"subject": title, "text": customer::message(n)}}))
            }
            "knowledge_create_category" => with_request_id(json!({"body": {"name": title}})),
            CREATE => with_request_id(json!({"body": site.article(self.bytes).0})),
            "ticket_add_note" => with_request_id(json!({"id": ticket()?, "body": {"text": title}})),
            "entry_list" => json!({"kind": "dismissed_gap"}),
            "workflow_list" => json!({"kind": "view"}),
            "entry_save" => dismissal(),
            // Any letters and digits are base64, if their number divides by four.
            "knowledge_save_file" => with_request_id(
                json!({"body": {"name": "data.bin", "data": format!("{n:0>60000}")}}),
            ),
            "mcp_batch" => {
                let step =
                    |_| json!({"tool": CREATE, "arguments": {"body": site.article(self.bytes).0}});
                with_request_id(
                    json!({"title": title, "steps": (0..10).map(step).collect::<Value>()}),
                )
            }
            "mcp_preview" => {
                json!({"tool": UPDATE, "arguments": with_request_id(self.edit().await?)})
            }
            "mcp_submit" => json!({"version": self.previewed(UPDATE).await?["expectedVersion"]}),
            "mcp_operation" => self.operation(UPDATE).await?,
            "mcp_cancel" => self.operation(DELETE).await?,
            "mcp_undo" => {
                let operation = self.operation(UPDATE).await?;
                self.connection.previewed(tool, operation).await?
            }
            _ => self.previewed(tool).await?,
        })
    }

    /// The arguments of a write that needs a preview. Any other tool takes none.
    async fn previewed(&mut self, tool: &str) -> Result<Value> {
        let n = corpus::fresh();
        let title = corpus::title(n);
        let ticket = || self.site.next_ticket();
        let arguments = match tool {
            "knowledge_update_category" => {
                json!({"id": self.category().await?, "body": {"name": title}})
            }
            "knowledge_delete_category" => json!({"id": self.category().await?}),
            UPDATE => self.edit().await?,
            DELETE => json!({"id": self.draft().await?.0}),
            "translation_save" => {
                let body = json!({"locale": "de", "title": title, "content": corpus::text_of_size(n, self.bytes)});
                json!({"id": self.draft().await?.0, "body": body})
            }
            "bot_save_faq" => {
                json!({"body": {"question": title, "phrasings": [corpus::marker(n)], "answer": title}})
            }
            "ticket_update" => json!({"id": ticket()?, "body": {"tags": [corpus::marker(n)]}}),
            "ticket_reply" => json!({"id": ticket()?, "body": {"text": title}}),
            "ticket_delete" => json!({"id": ticket()?}),
            "entry_delete" => {
                json!({"kind": "dismissed_gap", "id": self.connection.write("entry_save", &dismissal()).await?["result"]["id"]})
            }
            "knowledge_import" => json!({"uploadId": self.upload().await?}),
            "team_save_member" => {
                json!({"body": {"email": format!("colleague{n}@example.com"), "role": "editor"}})
            }
            "settings_update" => json!({"body": {"name": title}}),
            "workflow_save" => json!({"kind": "group", "body": {"title": corpus::marker(n)}}),
            "workflow_delete" => json!({"kind": "view", "id": self.personal_view().await?}),
            _ => return Ok(json!({})),
        };
        self.connection.previewed(tool, arguments).await
    }

    /// Sends a write, and returns the arguments that name its operation.
    async fn operation(&mut self, tool: &str) -> Result<Value> {
        let arguments = self.previewed(tool).await?;
        Ok(json!({"operationId": self.connection.call(tool, &arguments).await?["operationId"]}))
    }

    async fn edit(&mut self) -> Result<Value> {
        let (id, marker) = self.draft().await?;
        Ok(
            json!({"id": id, "edits": [{"find": marker, "replace": corpus::marker(corpus::fresh())}]}),
        )
    }

    /// A new draft's id and marker.
    async fn draft(&mut self) -> Result<(Value, String)> {
        let (body, marker) = self.site.article(self.bytes);
        Ok((
            self.connection.create(CREATE, body).await?["id"].take(),
            marker,
        ))
    }

    /// The marker of a new draft, once the index has caught up with it.
    async fn indexed_draft(&mut self) -> Result<String> {
        let marker = self.draft().await?.1;
        self.site.drafts.settle().await?;
        Ok(marker)
    }

    /// The id of a newly uploaded Markdown file.
    async fn upload(&self) -> Result<String> {
        let n = corpus::fresh();
        let (mut admin, _) = pages::sign_in(self.site).await?;
        let page = admin
            .upload("/import", &[], &format!("guide-{n}.md"), &corpus::text(n))
            .await?;
        Ok(page.path.trim_start_matches("/import/").to_owned())
    }

    /// The arguments that name a file which a new customer has sent.
    async fn attachment(&mut self) -> Result<Value> {
        let n = corpus::fresh();
        let typed = [
            ("request_id", &*format!("{n:032}")),
            ("email", &customer::email(n)),
            ("subject", &corpus::title(n)),
            ("message", &customer::message(n)),
        ];
        let mut browser = self.site.browser();
        let page = browser
            .upload(
                &self.site.help("contact"),
                &typed,
                "log.txt",
                &corpus::text(n),
            )
            .await?;
        let id = customer::ticket_id(&page.path)?;
        let ticket = self
            .connection
            .call("ticket_get", &json!({"id": id}))
            .await?;
        Ok(json!({"id": id, "attachmentId": ticket["messages"][0]["attachments"][0]["id"]}))
    }

    async fn personal_view(&mut self) -> Result<Value> {
        let body = json!({"title": corpus::marker(corpus::fresh()), "query": "status:open", "personal": true});
        let arguments = with_request_id(json!({"kind": "view", "body": body}));
        Ok(self.connection.write("workflow_save", &arguments).await?["result"]["id"].take())
    }

    async fn category(&mut self) -> Result<Value> {
        let body = json!({"name": corpus::title(corpus::fresh())});
        Ok(self
            .connection
            .create("knowledge_create_category", body)
            .await?["id"]
            .take())
    }
}
