// An admin makes roles of the team's own, and their members work within them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible, launchBrowser, openConsole, press } from "./support/browser.js";
import { contact } from "./support/customer.js";
import { Installation } from "./support/installation.js";

let site, browser, admin, page;
before(async () => {
  [site, browser] = await Promise.all([Installation.start(), launchBrowser()]);
  admin = await site.createTenant();
  page = await openConsole(browser, site, admin);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

async function makeRole(name, permission) {
  await page.goto(`${site.url}/team/roles/new`);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel(permission).check();
  await press(page, "Save role");
  await page.getByRole("link", { name }).waitFor();
}

test("an agent of one group finds only its tickets, and loses one that they pass on", async (t) => {
  await makeRole("Cashier", "Reply to customers");
  await assertAccessible(page);
  const member = await site.createMember(admin.slug, "cashier");
  const { items } = await admin.assistant.call("team_list");
  const memberIds = [items.find(({ email }) => email === member.email).id];
  const save = async (body) => {
    const saving = await admin.assistant.write("workflow_save", { kind: "group", body });
    await page.goto(saving.approvalUrl);
    await press(page, "Approve");
    return (await admin.assistant.outcome(saving)).result.id;
  };
  const groupId = await save({ title: "Billing", memberIds });
  await save({ title: "Legal" });
  const { id } = await contact(site, admin.slug, { subject: "A double charge" });
  await contact(site, admin.slug, { subject: "A lawsuit" });
  await admin.assistant.write("ticket_update", { id, body: { groupId } });

  const agent = await openConsole(browser, site, member);
  t.after(() => agent.close());
  await agent.goto(`${site.url}/inbox/${id}?view=open`);
  await agent.getByRole("heading", { name: "A double charge" }).waitFor();
  assert.doesNotMatch(await agent.content(), /lawsuit/);
  await agent.getByLabel("Group").selectOption({ label: "Legal" });
  await agent.waitForURL(({ pathname }) => pathname === "/inbox");
  await agent.locator("#queue").getByText("A double charge").waitFor({ state: "detached" });
});

test("an assistant gets an account and a token, and usage is shown", async () => {
  await page.goto(`${site.url}/team/assistant`);
  await page.getByLabel("Name").fill("Night shift");
  await press(page, "Add assistant");
  await press(page, "Make a token");
  const authorization = `Bearer ${await page.locator(".copyable code").textContent()}`;
  const options = { method: "POST", headers: { authorization }, body: "{}" };
  assert.equal((await fetch(`${site.url}/api/v1/ticket_list`, options)).status, 200);
  assert.equal(await page.getByRole("radio", { name: /^Admin/ }).count(), 0);

  const memberPage = page.url();
  const { id } = await contact(site, admin.slug);
  const call = async (tool, body) => {
    const address = `${site.url}/api/v1/${tool}`;
    return (await fetch(address, { ...options, body: JSON.stringify(body) })).json();
  };
  const reply = { requestId: "night", id, body: { text: "It is on its way." } };
  const { version } = await call("mcp_preview", { tool: "ticket_reply", arguments: reply });
  const { operationId } = await call("mcp_submit", { version, review: "team", note: "I checked." });
  const paths = ["", "team", "approvals", "activity", "connections?all=true", `inbox/${id}`];
  paths.push(`approvals/${operationId}`, `activity/${operationId}`);
  for (const address of [memberPage, ...paths.map((path) => `${site.url}/${path}`)]) {
    await page.goto(address);
    const text = await page.locator("main").innerText();
    assert.match(text, /Night shift/, address);
    assert.doesNotMatch(text, /assistant\.invalid|Night shift\s+for/, address);
  }

  await site.run(["tenant", "limit", admin.slug, "--mails", "500"]);
  await site.run(["tenant", "limit", admin.slug, "--storage-mb", "100"]);
  await page.goto(`${site.url}/settings/usage`);
  await page.getByText("0 of 500").waitFor();
  await assertAccessible(page);
});
