// The morning's agent works through the replies that an assistant drafted overnight.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { closeViews, showView } from "./support/app-host.js";
import { assertAccessible, launchBrowser, openConsole, press } from "./support/browser.js";
import { contact } from "./support/customer.js";
import { pressInPlace } from "./support/inbox.js";
import { Installation } from "./support/installation.js";

let site, browser;
before(async () => ([site, browser] = await Promise.all([Installation.start(), launchBrowser()])));
afterEach(closeViews);
after(() => Promise.all([browser?.close(), site?.stop()]));

/** New tickets with a team review of replies to them, and agents with the first on their screens. */
async function overnight(t, ticketCount, agentCount) {
  const { slug, assistant } = await site.createTenant();
  const ids = [];
  while (ids.length < ticketCount) ids.push((await contact(site, slug)).id);
  const steps = ids.map((id) => ({
    tool: "ticket_reply",
    arguments: { id, body: { text: `About parcel ${id}:\nit is on its way.` } },
  }));
  const { expectedVersion: version } = await assistant.prepare("mcp_batch", {
    title: "Night",
    steps,
  });
  const note = "Checked against the tracking.";
  const { operationId } = await assistant.call("mcp_submit", { version, review: "team", note });
  const pages = [];
  while (pages.length < agentCount) {
    const page = await openConsole(browser, site, await site.createMember(slug, "agent"));
    t.after(() => page.close());
    await page.goto(`${site.url}/inbox/${ids[0]}`);
    pages.push(page);
  }
  return { ids, operationId, assistant, pages };
}

const draftBox = (page) => page.getByRole("textbox", { name: "Text of the draft" });
const ownBox = (page) => page.getByRole("textbox", { name: "Reply", exact: true });
const sent = (page, text) => page.locator(".post-body", { hasText: text }).waitFor();

test("drafts are edited, sent and discarded by keyboard, and the assistant's view shows it", async (t) => {
  const { ids, operationId, assistant, pages } = await overnight(t, 3, 1);
  const [page] = pages;
  const { view, ...shown } = await showView(browser, assistant, "mcp_operation", { operationId });
  await view.getByText("Waiting for the team").waitFor();
  await view.getByText("Checked against the tracking.").waitFor();
  await shown.assertAccessible();

  await page.getByText("Checked against the tracking.").waitFor();
  await assertAccessible(page);
  await page.keyboard.press("d");
  await page.keyboard.type("Sorry! ");
  await page.reload();
  await page.keyboard.press("d");
  await page.keyboard.press("Control+Enter");
  await sent(page, "Sorry!");
  await page.waitForLoadState();
  assert.equal(await ownBox(page).inputValue(), "");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+J");
  await page.waitForURL(`**/inbox/${ids[1]}`);
  await page.getByLabel("Reason for discarding").fill("It was lost.");
  await pressInPlace(page, "Discard draft");
  await page.goto(`${site.url}/inbox?view=drafted`);
  assert.equal(await page.getByText("Draft ready").count(), 1);
  await page.getByRole("link", { name: "Delivery" }).click();
  await pressInPlace(page, "Send draft and solve");
  await sent(page, `About parcel ${ids[2]}`);

  const { status, edits, comments, records } = await assistant.call("mcp_operation", {
    operationId,
  });
  assert.equal(status, "succeeded");
  assert.equal(edits.length, 1);
  assert.deepEqual([comments[1].step, comments[1].text], [1, "It was lost."]);
  assert.deepEqual(records[1], { kind: "ticket", id: ids[1], step: 1 });
  await view.getByText("Skipped: step 2.").waitFor();
  await view.getByText("edited step 1").waitFor();
  await page.goto(`${site.url}/activity/${operationId}`);
  await page.locator("ins", { hasText: "Sorry" }).waitFor();
  await assertAccessible(page);
});

test("a colleague's sending takes an untouched draft away, and costs nobody what they typed", async (t) => {
  const { pages } = await overnight(t, 1, 3);
  const [quick, slow, idle] = pages;
  // What they type does not reach the server in time.
  await slow.route(/\/unsent/, (route) => route.abort());
  await slow.getByText("Reply to the customer").click();
  await ownBox(slow).fill("My own words");
  await draftBox(slow).fill("My edit");
  await pressInPlace(quick, "Send draft");
  await draftBox(idle).waitFor({ state: "detached" });

  await pressInPlace(slow, "Send draft");
  await slow.getByText("a colleague has just replied").waitFor();
  await slow.waitForLoadState();
  assert.equal(await ownBox(slow).inputValue(), "My own words\n\nMy edit");
  assert.equal(await slow.locator(".thread .post-body").count(), 2);
});

test("a member chooses when to be mailed about reviews", async (t) => {
  const [page] = (await overnight(t, 1, 1)).pages;
  await page.goto(`${site.url}/account`);
  await page.getByLabel("Once a day").check();
  await page.getByLabel("Hour of the daily mail").selectOption("06:00");
  await press(page, "Save mail settings");
  assert(await page.getByLabel("Once a day").isChecked());
  assert.equal(await page.getByLabel("Hour of the daily mail").inputValue(), "6");
  await assertAccessible(page);
});

test("a draft is discarded with or without a reason", async (t) => {
  for (const typed of ["Ask for the order number.", undefined]) {
    const { operationId, assistant, pages } = await overnight(t, 1, 1);
    const [page] = pages;
    if (typed) {
      await page.getByLabel("Reason for discarding").fill(typed);
      await page.keyboard.press("Enter");
    }
    await pressInPlace(page, "Discard draft");
    await draftBox(page).waitFor({ state: "detached" });
    assert.equal(await ownBox(page).inputValue(), "");
    const { status, reason } = await assistant.call("mcp_operation", { operationId });
    assert.deepEqual([status, reason], ["rejected", typed]);
  }
});
