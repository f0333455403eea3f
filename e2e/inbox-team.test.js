// The inbox as one screen, worked by two people at once.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import {
  assertAccessible,
  decide,
  launchBrowser,
  openConsole,
  PHONE,
  press,
  signIn,
} from "./support/browser.js";
import { contact, postForm } from "./support/customer.js";
import { command, hasCount, hasOpen, pressInPlace, saving, subjects } from "./support/inbox.js";
import { eventually, Installation } from "./support/installation.js";

let site, browser;
before(async () => ([site, browser] = await Promise.all([Installation.start(), launchBrowser()])));
after(() => Promise.all([browser?.close(), site?.stop()]));

/** A workspace with these tickets, oldest first, and its admin in the inbox. */
async function workspace(t, senders, options) {
  const admin = await site.createTenant();
  const tickets = {};
  for (const [subject, email] of Object.entries(senders))
    tickets[subject] = await contact(site, admin.slug, { subject, email });
  const page = await openConsole(browser, site, admin, options);
  t.after(() => page.close());
  const get = (subject) => admin.assistant.call("ticket_get", { id: tickets[subject].id });
  return { admin, tickets, page, get };
}

const lists = (page, expected) =>
  eventually(async () => `${await subjects(page)}` === `${expected}`, `the queue ${expected}`);
const tick = (page, number) => page.getByLabel(`Select ticket ${number}`, { exact: true });
const dialog = (page) => page.locator("#dialog");

test("two people work one queue, see each other, and lose nothing", async (t) => {
  const senders = { Parcel: "a@x.example", Refund: "b@x.example", Login: "c@x.example" };
  const { admin, tickets, page: ada, get } = await workspace(t, senders);
  const agent = await site.createMember(admin.slug, "agent");
  const bob = await openConsole(browser, site, agent);
  t.after(() => bob.close());
  await Promise.all([ada, bob].map((page) => page.goto(`${site.url}/inbox`)));
  let loads = 0;
  for (const page of [ada, bob]) page.on("load", () => (loads += 1));

  // Bob's ticks, focus and half-typed search outlast Ada's work and a new ticket.
  await tick(bob, 1).check();
  await tick(bob, 2).check();
  await bob.getByRole("searchbox").fill("half a wor");
  await ada.getByRole("link", { name: "Login" }).click();
  await bob.getByText(`${admin.email} is looking at it`).waitFor({ state: "attached" });
  await saving(ada, () => command(ada, "priority urgent"));
  await contact(site, admin.slug, { subject: "<b>Late</b>" });
  await lists(bob, ["Login", "Parcel", "Refund", "<b>Late</b>"]);
  await hasCount(bob, "open", 4);
  await bob.keyboard.type("d");
  assert.equal(await bob.getByRole("searchbox").inputValue(), "half a word");
  await bob.getByText("2 selected").waitFor();

  // One edit of both, and one Undo.
  await bob.keyboard.press("Escape");
  await bob.keyboard.press("b");
  await dialog(bob).getByLabel("Add tags").fill("vip");
  await dialog(bob).getByLabel("Assignee").selectOption(agent.email);
  await assertAccessible(bob);
  await pressInPlace(bob, "Apply");
  await hasCount(ada, "unassigned", 2);
  assert.deepEqual((await get("Refund")).tags, ["vip"]);
  await ada.getByRole("link", { name: "Refund" }).click();
  await ada.getByRole("link", { name: "vip" }).click();
  await lists(ada, ["Refund", "Parcel"]);
  await saving(bob, () => bob.keyboard.press("z"));
  await lists(ada, []);
  await hasCount(ada, "unassigned", 4);
  await ada.keyboard.press("3");
  await ada.getByRole("link", { name: "Login" }).click();

  // On one ticket each sees the other, and an edit of a stale form is held back.
  await bob.getByRole("link", { name: "Login" }).click();
  await ada.getByText(`Also here: ${agent.email}`).waitFor();
  await bob.getByText(`Also here: ${admin.email}`).waitFor();
  const reply = ada.getByRole("textbox", { name: "Reply", exact: true });
  await reply.fill("Try a new password");
  await bob.getByText(`Also replying now: ${admin.email}`).waitFor();
  await bob.keyboard.press("t");
  await dialog(bob).getByLabel("To the colleague").selectOption(agent.email);
  await dialog(bob).getByLabel("Why, and what is next").fill("I know this one");
  await pressInPlace(ada, "Assign to me");
  await pressInPlace(bob, "Transfer");
  await dialog(bob).getByText(`has just gone to ${admin.email}`).waitFor();
  await pressInPlace(bob, "Transfer");
  await ada.locator(".post", { hasText: "I know this one" }).waitFor();
  await ada
    .locator("#assignee option:checked", { hasText: agent.email })
    .waitFor({ state: "attached" });
  await assertAccessible(ada);

  // Moving on and Back keep the reply, and the colleague sees her leave.
  await reply.press("Escape");
  await ada.keyboard.press("j");
  await hasOpen(ada, "Parcel");
  await bob.getByText("Also here").waitFor({ state: "hidden" });
  await ada.goBack();
  await hasOpen(ada, "Login");
  assert.equal(await reply.inputValue(), "Try a new password");
  assert.equal(await ada.title(), "#3 Login · Countersign");

  // A break in the connection is shown, and what was missed arrives afterwards.
  await ada.context().setOffline(true);
  await ada.getByText("No connection.").waitFor();
  await postForm(tickets.Login.url, { message: "Still locked out" });
  await ada.context().setOffline(false);
  await ada.locator(".post", { hasText: "Still locked out" }).waitFor();
  await ada.getByText("No connection.").waitFor({ state: "hidden" });

  // So is the end of the sign-in, after which the work goes on in the same tab.
  const cookie = (await ada.context().cookies()).map((it) => `${it.name}=${it.value}`).join("; ");
  await fetch(`${site.url}/sign-out`, { method: "POST", headers: { cookie, origin: site.url } });
  await ada.getByText("Your sign-in has ended.").waitFor();
  const [tab] = await Promise.all([
    ada.waitForEvent("popup"),
    ada.getByRole("link", { name: "Sign in, in a new tab" }).click(),
  ]);
  await signIn(tab, admin);
  await tab.close();
  await ada.getByText("Your sign-in has ended.").waitFor({ state: "hidden" });
  assert.equal(await reply.inputValue(), "Try a new password");
  assert.deepEqual([loads, ada.problems, bob.problems], [0, [], []]);
});

test("views, snooze, spam, merging, incidents and new tickets are worked from the screen", async (t) => {
  const senders = {
    One: "a@x.example",
    Two: "a@x.example",
    Three: "b@y.example",
    Pills: "s@z.example",
  };
  const { admin, tickets, page, get } = await workspace(t, senders, { timezoneId: "Asia/Tokyo" });
  const body = { title: "Plan", choices: ["Free", "Pro"] };
  await decide(page, await admin.assistant.write("workflow_save", { kind: "field", body }));
  await page.goto(`${site.url}/inbox`);

  const search = page.getByRole("searchbox", { name: "Search all tickets" });
  await search.fill("status:opne");
  await search.press("Enter");
  await page.getByText('There is no status "opne"').waitFor();
  await search.fill("field.plan:pro");
  await search.press("Enter");
  await page.getByRole("link", { name: "Save as view" }).click();
  await dialog(page).getByLabel("Title").fill("Paying");
  await pressInPlace(page, "Save view");
  await page.locator("#queue").getByRole("heading", { name: "Paying" }).waitFor();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("three");
  await page.getByRole("option", { name: "#3 Three" }).waitFor();
  await assertAccessible(page);
  await page.keyboard.press("Enter");
  await saving(page, () => page.getByLabel("Plan").selectOption("Pro"));
  await lists(page, ["Three"]);

  await page.getByRole("link", { name: "Snooze…" }).click();
  await dialog(page)
    .getByLabel("Or until")
    .fill(`${new Date().getFullYear() + 1}-06-10T09:00`);
  await pressInPlace(page, "Snooze");
  assert.match((await get("Three")).snoozedUntil, /-06-10T00:00:00/);
  await hasCount(page, "snoozed", 1);
  await command(page, "edit view");
  await pressInPlace(page, "Delete view");
  await lists(page, ["One", "Two", "Pills"]);

  await tick(page, 4).check();
  await page.keyboard.press("!");
  await dialog(page).getByLabel("Block s@z.example").check();
  await pressInPlace(page, "Mark as spam");
  await contact(site, admin.slug, { email: "s@z.example" });
  await hasCount(page, "spam", 2);

  await page.getByRole("link", { name: "Two", exact: true }).click();
  await hasOpen(page, "Two");
  await page.keyboard.press("m");
  await dialog(page).getByText("The same address, not verified").waitFor();
  await dialog(page).getByRole("searchbox").fill("#3");
  await page.keyboard.press("Enter");
  await dialog(page).getByText("May be a different person").waitFor();
  await dialog(page).getByRole("searchbox").fill("one");
  await page.keyboard.press("Enter");
  await dialog(page).getByLabel("#1 One").check();
  await pressInPlace(page, "Merge");
  await hasOpen(page, "One");

  // What is typed in a dialog outlasts closing it.
  await page.keyboard.press("c");
  await dialog(page).getByLabel("Subject").fill("Outage");
  await page.keyboard.press("Escape");
  await page.keyboard.press("c");
  await dialog(page).getByLabel("Text", { exact: true }).fill("The carrier phoned");
  await pressInPlace(page, "Create ticket");
  await hasOpen(page, "Outage");
  await tick(page, 1).check();
  await page.keyboard.press("i");
  await dialog(page).getByLabel("Outage").check();
  await pressInPlace(page, "Tie");
  await saving(page, () => page.getByRole("switch", { name: "Available" }).click());
  await page.getByRole("switch", { checked: false }).waitFor();
  await page.getByRole("link", { name: "Answer all…" }).click();
  await page.getByRole("heading", { name: "Answer the ticked tickets" }).waitFor();
  await page.getByRole("textbox", { name: "Reply" }).fill("It is fixed");
  await page.getByLabel("Afterwards").selectOption("solved");
  await press(page, "Send to all");
  assert.match(await (await fetch(tickets.One.url)).text(), /It is fixed/);
  assert.equal((await get("One")).status, "solved");
});

test("on a phone and without script, one pane shows at a time and every form is a page", async (t) => {
  const options = { viewport: PHONE, javaScriptEnabled: false };
  const { page, get } = await workspace(t, { One: "a@x.example", Two: "b@x.example" }, options);
  await page.goto(`${site.url}/inbox`);
  await tick(page, 2).check();
  await press(page, "Snooze…");
  await press(page, "Tomorrow at 9:00");
  assert.equal((await get("Two")).status, "snoozed");

  await page.getByRole("button", { name: "Views" }).click();
  await page.getByRole("link", { name: "Snoozed" }).click();
  await page.getByRole("link", { name: "Two", exact: true }).click();
  await page.getByLabel("Priority").selectOption("high");
  assert.equal(await page.locator("#queue").isVisible(), false);
  await press(page, "Update");
  await page.getByRole("link", { name: "Back to the queue" }).click();
  await page.locator("#queue .row", { hasText: "high" }).waitFor();
  assert.equal(new URL(page.url()).search, "?view=snoozed");
});

test("a deadline's badge and the side panel count it alike", async (t) => {
  const { admin, page } = await workspace(t, {});
  const body = { title: "Usual", firstReplyMinutes: 170 };
  await decide(page, await admin.assistant.write("workflow_save", { kind: "target", body }));
  const { id } = await contact(site, admin.slug, { subject: "Late", email: "pat@example.org" });
  await page.clock.install();
  await page.goto(`${site.url}/inbox/${id}`);
  const badge = page.locator("[data-due]").first();
  const panel = page.locator("#deadlines time");
  assert.equal(await badge.textContent(), "Due in 2h");
  assert.equal(await panel.textContent(), "in 2 hours");
  // The server's clock stays behind, so it must not render the badge again.
  await page.context().setOffline(true);
  await page.clock.fastForward("01:30:00");
  assert.equal(await badge.textContent(), "Due in 1h");
  assert.equal(await panel.textContent(), "in 1 hour");
});
