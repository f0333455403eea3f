// The rule builder, and the guide in which a webhook wakes an assistant.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import {
  DESKTOP,
  PHONE,
  assertAccessible,
  launchBrowser,
  openConsole,
  press,
} from "./support/browser.js";
import { contact } from "./support/customer.js";
import { Installation, eventually, unusedAddress } from "./support/installation.js";

const RECEIVER = fileURLToPath(new URL("../examples/wake-assistant.mjs", import.meta.url));

let site, browser;
before(async () => {
  const env = { COUNTERSIGN_OUTBOUND_ALLOW: "127.0.0.1/32" };
  [site, browser] = await Promise.all([Installation.start({ env }), launchBrowser()]);
});
after(() => Promise.all([site?.stop(), browser?.close()]));

async function inspect(page) {
  await page.setViewportSize(PHONE);
  await assertAccessible(page);
  await page.setViewportSize(DESKTOP);
}

test("an admin builds a rule without a query, sees what it did, and undoes that", async () => {
  const admin = await site.createTenant();
  const { assistant, slug } = admin;
  await contact(site, slug, { subject: "Money back", message: "I want a refund" });
  await contact(site, slug);
  const page = await openConsole(browser, site, admin);
  await page.goto(`${site.url}/workflow/rules`);
  await page.getByRole("link", { name: "New rule" }).click();
  await page.getByText("applied to 2 tickets").waitFor();
  await page.getByLabel("Name", { exact: true }).fill("Refunds");
  await page.getByLabel("The conversation: values").fill("refund, charged twice");
  await page.getByText("applied to 1 ticket.").waitFor();
  await page.getByRole("link", { name: "Money back" }).waitFor();

  await page.getByRole("button", { name: "+ Priority" }).click();
  const priority = page.getByRole("group", { name: "Priority" });
  await priority.getByLabel("urgent").check();
  await page.getByText("applied to no ticket").waitFor();
  await inspect(page);
  await priority.getByRole("button", { name: "Remove this condition" }).click();
  await page.getByText("applied to 1 ticket.").waitFor();
  await page.getByLabel("Add tags").fill("billing");
  await press(page, "Save");
  await inspect(page);

  const { id } = await contact(site, slug, { message: "I was charged twice" });
  await page.goto(`${site.url}/inbox/${id}`);
  await page.getByText("Add tags: billing").waitFor();
  await page.getByRole("link", { name: "Refunds" }).click();
  await page.getByLabel("From").fill("2020-01-01T00:00");
  await inspect(page);
  await press(page, "Undo…");
  await press(page, "Undo these changes");
  assert.equal((await assistant.call("ticket_get", { id })).tags, undefined);
});

test("the guide's receiver verifies signatures with the specification's library, and wakes an assistant", async (t) => {
  const admin = await site.createTenant();
  const { assistant, slug } = admin;
  const address = await unusedAddress();
  const page = await openConsole(browser, site, admin);
  await page.goto(`${site.url}/workflow/webhooks`);
  await page.getByLabel("Name", { exact: true }).fill("On call");
  await page.locator("[name=url]").fill(`http://${address}/`);
  await page.getByLabel("A ticket is opened").check();
  await page.getByLabel("A review or an approval is decided").check();
  await press(page, "Save");
  await inspect(page);
  await page.getByRole("link", { name: "Deliveries and secret" }).click();
  await page.getByText("Show the secret").click();
  const deliveries = page.url();
  const secret = await page.getByText("whsec_").textContent();

  // `cat` stands in for the assistant, so the output shows what that would be asked.
  const env = { ...process.env, WEBHOOK_SECRET: secret, PORT: address.split(":")[1] };
  const receiver = spawn(process.execPath, [RECEIVER, "cat"], { env });
  t.after(() => receiver.kill());
  let output = "";
  receiver.stdout.on("data", (text) => (output += text));
  const printed = (text) => eventually(() => output.includes(text), text);
  await printed("Listening");
  const unsigned = await fetch(`http://${address}/`, { method: "POST", body: "{}" });
  assert.equal(unsigned.status, 401);

  const { id } = await contact(site, slug);
  await printed(`ticket with the id ${id}.`);
  const reply = { requestId: "draft", id, body: { text: "It comes tomorrow." } };
  const { version } = await assistant.call("mcp_preview", {
    tool: "ticket_reply",
    arguments: reply,
  });
  const draft = await assistant.call("mcp_submit", { version, review: "team" });

  // The receiver still has the old secret, which signs beside the new one.
  await press(page, "Replace…");
  await press(page, "Replace the secret");
  assert.notEqual(await page.getByText("whsec_").textContent(), secret);
  await page.goto(draft.approvalUrl);
  await press(page, "Reject");
  await printed(`operation ${draft.operationId} was rejected. It was for the ticket with the id `);
  await page.goto(deliveries);
  await page.getByText("Delivered", { exact: true }).first().waitFor();
  await inspect(page);
});
