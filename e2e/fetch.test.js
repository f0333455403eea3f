// Fetching from a help desk, in the console and from the command line. The Rust tests have each vendor's shapes.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertAccessible, launchBrowser, openConsole, press } from "./support/browser.js";
import { Installation } from "./support/installation.js";

const TOKEN = "token-of-the-old-desk";
const noor = { id: 7, type: "contact", name: "Noor", email: "noor@example.com" };
const article = { id: 1, slug: "returns", title: "Returns", content: "Free.", status: "draft" };
const conversation = { id: 1, inbox_id: 1, status: "open", meta: { sender: noor } };
const message = { id: 1, conversation_id: 1, message_type: 0, private: false, sender: noor };
/** Chatwoot's answers, by the path below the account. Every other list is empty. */
const ANSWERS = {
  "/agents": [],
  "/teams": [],
  "/canned_responses": [],
  "/custom_attribute_definitions": [],
  "/portals": { payload: [{ id: 1, slug: "help" }] },
  "/portals/help/articles": { payload: [article] },
  "/conversations": { data: { meta: { all_count: 1 }, payload: [conversation] } },
  "/conversations/1/messages": { payload: [{ ...message, content: "Where is my parcel?" }] },
};

let site, browser, chatwoot, address;
/** While it is set, the list of conversations is refused for the rate limit. */
let isLimited = false;

before(async () => {
  chatwoot = createServer((request, response) => {
    const path = new URL(request.url, address).pathname.replace("/api/v1/accounts/1", "");
    if (request.headers["api-access-token"] !== TOKEN) response.writeHead(401).end();
    else if (isLimited && path === "/conversations")
      response.writeHead(429, { "retry-after": "5" }).end();
    else response.end(JSON.stringify(ANSWERS[path] ?? { payload: [] }));
  });
  await once(chatwoot.listen(0, "127.0.0.1"), "listening");
  address = `http://127.0.0.1:${chatwoot.address().port}/app/accounts/1`;
  const env = { COUNTERSIGN_OUTBOUND_ALLOW: "127.0.0.1", COUNTERSIGN_IMPORT_SECRET: TOKEN };
  site = await Installation.start({ env });
  browser = await launchBrowser();
});
after(async () => {
  await browser?.close();
  await site?.stop();
  chatwoot?.close();
});

test("a person gives an address and a token, follows the fetch, and imports what came", async () => {
  const admin = await site.createTenant();
  const page = await openConsole(browser, site, admin);
  await page.goto(`${site.url}/import`);
  await page.getByRole("link", { name: "Chatwoot" }).click();
  await page.locator("[name=address]").fill(address);
  await page.locator("[name=secret]").fill("mistyped");
  await press(page, "Fetch and review");
  await page.getByText("did not accept the credential").waitFor();
  await assertAccessible(page);

  isLimited = true;
  await page.locator("[name=secret]").fill(TOKEN);
  await press(page, "Fetch and review");
  await page.getByText("Fetching conversations").waitFor();
  isLimited = false;
  await page.getByText("Nothing has changed yet").waitFor();
  await page.getByText("New tickets here are numbered from #2000").waitFor();
  assert.match(await page.locator(".breadcrumbs").innerText(), /Fetch$/);
  await press(page, "Import");
  await page.getByText("The import is done").waitFor();
  assert.equal((await admin.assistant.call("knowledge_list_articles", {})).total, 1);
  assert(!site.nodes[0].log.includes(TOKEN));
});

test("the command line fetches into a folder and imports it", async () => {
  const { slug } = await site.createTenant();
  const folder = join(site.folder, "chatwoot");
  const command = ["import", "--tenant", slug, folder, "--json"];
  const first = JSON.parse(
    await site.run([...command, "--from", "chatwoot", "--address", address]),
  );
  assert.deepEqual([first.created, first.tickets.created], [1, 1]);
  assert.equal(JSON.parse(await site.run(command)).unchanged, 1);
});
