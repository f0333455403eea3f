// The widget, on a site with another origin.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { showView } from "./support/app-host.js";
import {
  assertAccessible,
  assertUsable,
  decide,
  launchBrowser,
  openConsole,
  openPage,
  PHONE,
  press,
} from "./support/browser.js";
import { pressInPlace } from "./support/inbox.js";
import { eventually, Installation } from "./support/installation.js";

const REFUNDS = {
  title: "How refunds work",
  content: "Refunds reach your card within 14 days of a return.",
  status: "published",
};

let site, browser, shop, shopUrl;
before(async () => {
  site = await Installation.start({ env: { COUNTERSIGN_RATE_LIMIT: "on" } });
  browser = await launchBrowser();
  // The shop's page takes the script's attributes from its own address, and has a strict content policy.
  shop = createServer((request, response) => {
    const { lang = "en", ...data } = Object.fromEntries(new URL(request.url, shopUrl).searchParams);
    const attributes = Object.entries(data).map(([name, value]) => `data-${name}="${value}"`);
    response.writeHead(200, {
      "content-type": "text/html",
      "content-security-policy": `default-src 'none'; script-src ${site.url}; connect-src ${site.url}; frame-src ${site.url}`,
    });
    response.end(
      `<!doctype html><html lang="${lang}"><title>Shop</title><button id="own" hidden>Support</button><script src="${site.url}/widget.js" ${attributes.join(" ")} async></script>`,
    );
  });
  await once(shop.listen(0, "127.0.0.1"), "listening");
  shopUrl = `http://localhost:${shop.address().port}`;
});
after(async () => {
  await browser?.close();
  shop?.close().closeAllConnections();
  await site?.stop();
});

/** A tenant whose admin has allowed the shop in the console. `approved` carries a write through. */
async function tenantWithWidget(t) {
  const admin = await site.createTenant();
  const person = await openConsole(browser, site, admin);
  t.after(() => person.close());
  await person.goto(`${site.url}/widget`);
  await person.getByLabel("Sites that may show the widget").fill(shopUrl);
  await press(person, "Save");
  const approved = async (tool, args) => {
    const operation = await admin.assistant.write(tool, args);
    await decide(person, operation);
    return (await admin.assistant.outcome(operation)).result;
  };
  return {
    ...admin,
    person,
    approved,
    publish: (body) =>
      approved("knowledge_create_article", { body: { categoryId: 2, ...REFUNDS, ...body } }),
  };
}

async function openWidget(page, opener = "Help") {
  await page.getByRole("button", { name: opener, exact: true }).click();
  const widget = await (
    await page.locator("countersign-widget iframe").elementHandle()
  ).contentFrame();
  await widget.locator("main:focus").waitFor();
  return widget;
}

async function visit(t, query, options) {
  const page = await openPage(browser, options);
  t.after(() => page.close());
  await page.goto(`${shopUrl}/?${new URLSearchParams(query)}`);
  return page;
}

async function ask(widget, question) {
  const replies = await widget.locator(".reply").count();
  await widget.locator("#question").fill(question);
  await widget.locator("#question").press("Enter");
  return widget.locator(".reply").nth(replies).innerText();
}

async function handOver(widget, text) {
  await widget.getByRole("button", { name: "Talk to a person" }).last().click();
  await widget.getByLabel("Message").fill(text);
  await widget.locator("#contact").getByRole("button", { name: "Send" }).click();
  await widget.frameLocator("#ticket").getByText(text).last().waitFor();
}

/** What a site's server does, with the secret that an admin copies from the console. */
async function signVisitor(person, sub = "customer-7") {
  await person.goto(`${site.url}/widget`);
  await person.getByText("Show the signing secret").click();
  const secret = await person.locator("[data-secret]").innerText();
  const claims = {
    sub,
    email: "noor@example.com",
    exp: Math.floor(Date.now() / 1000) + 600,
  };
  const signed = [{ alg: "HS256", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return {
    claims,
    token: `${signed}.${createHmac("sha256", secret).update(signed).digest("base64url")}`,
  };
}

test("a declined question becomes a gap, an approved article closes it, and the visitor is answered", async (t) => {
  const { slug, assistant, publish } = await tenantWithWidget(t);
  await publish();
  const page = await visit(t, { key: slug });
  const widget = await openWidget(page);
  const question = "Do you sell gift vouchers?";
  assert.match(await ask(widget, question), /I don't know[^]*Talk to a person/);

  const gaps = await showView(browser, assistant, "bot_list_gaps");
  t.after(() => gaps.page.close());
  await gaps.view.getByRole("checkbox", { name: question }).check();
  await gaps.assertAccessible();
  await gaps.button("Ask the assistant to close 1 gap").click();
  await gaps.receives("ui/update-model-context", question);
  assert.doesNotMatch(JSON.stringify(await gaps.receives("ui/message")), /vouchers/);

  await publish({
    title: "Gift vouchers",
    content: "We sell gift vouchers from 10 to 200 euros. They never expire.",
  });
  assert.match(
    await ask(widget, question),
    /from 10 to 200 euros[^]*Gift vouchers[^]*Talk to a person/,
  );
  assert.deepEqual((await assistant.call("bot_list_gaps")).items, []);
  await assertUsable(widget);

  await widget.getByRole("button", { name: "No", exact: true }).click();
  await widget.getByText("Thank you for your feedback").waitFor();
  assert.equal((await assistant.call("bot_list_gaps")).items[0].downVotes, 1);

  await page.reload();
  await (await openWidget(page)).getByText("from 10 to 200 euros").waitFor();
  assert.deepEqual(page.problems, []);
});

test("the bot quotes a section as it is, follows the conversation, suggests when unsure, and can be switched off", async (t) => {
  const { slug, person, publish } = await tenantWithWidget(t);
  const times =
    "| Destination | Working days | Cost | Free from |\n|-|-|-|-|\n| Norway | 4–7 | €14.90 | €150 |";
  await publish({
    title: "Shipping",
    content: `## Shipping times\n\n${times}\n\n## Late parcels\n\n1. Open **Orders**.\n2. Report the late parcel.`,
  });
  for (const title of ["Returns", "Exchanges"])
    await publish({ title, content: "Print the prepaid label." });
  const page = await visit(t, { key: slug }, { viewport: PHONE });
  let widget = await openWidget(page);
  assert.doesNotMatch(await ask(widget, "Hello! What are your shipping times?"), /Late parcels/);
  await widget.getByRole("cell", { name: "€14.90" }).waitFor();
  assert.match(await ask(widget, "and if it is late?"), /^Late parcels\s+Open Orders/);
  await widget.getByRole("button", { name: "Yes", exact: true }).last().click();
  await widget.getByText("Thank you for your feedback").last().waitFor();
  assert.match(
    await ask(widget, "prepaid label"),
    /this looks right[^]*prepaid label[^]*Returns\s+Exchanges\s+Talk to a person/,
  );
  await assertUsable(widget);

  await person.goto(`${site.url}/settings`);
  await person.getByLabel("What the bot does").selectOption("off");
  await press(person, "Save settings");
  await page.reload();
  widget = await openWidget(page);
  await widget.getByText("this looks right").waitFor();
  assert.match(
    await ask(widget, "What are your shipping times?"),
    /^Our team can help[^]*Talk to a person$/,
  );
  assert.deepEqual(page.problems, []);
});

test("on a phone it fills the screen with announcements, popular questions and search, and shows nothing unpublished", async (t) => {
  const { slug, assistant, publish, approved } = await tenantWithWidget(t);
  await publish({ title: "How refunds work <img src=x>" });
  const draft = await assistant.createDraft({ title: "Secret refunds" });
  await approved("entry_save", {
    kind: "announcement",
    body: { title: "Closed on Monday", text: "Parcels leave on **Tuesday**." },
  });
  await approved("bot_save_faq", {
    body: { question: "Do you ship abroad?", phrasings: [], answer: "Yes, to **all** of Europe." },
  });
  const page = await visit(t, { key: slug, theme: "dark" }, { viewport: PHONE });
  const widget = await openWidget(page);

  assert.deepEqual(
    await widget.evaluate(() => [
      innerWidth,
      innerHeight,
      getComputedStyle(document.body).colorScheme,
    ]),
    [PHONE.width, PHONE.height, "dark"],
  );
  await widget.getByText("Closed on Monday").waitFor();
  await assertUsable(widget);
  await widget.getByRole("button", { name: "Do you ship abroad?" }).click();
  await widget.getByText("of Europe").waitFor();
  await widget.getByRole("button", { name: "Back" }).click();

  await widget.getByRole("searchbox").fill("refu");
  await widget.locator("#results mark").first().waitFor();
  assert.deepEqual(await widget.locator("#results a").allInnerTexts(), [
    "How refunds work <img src=x>",
  ]);
  await widget.locator("#results a").click();
  await widget.locator("#article").getByText("within 14 days").waitFor();
  await assertUsable(widget);
  assert.equal(
    (
      await page.request.post(`${site.url}/help/${slug}/widget/article`, { data: { id: draft.id } })
    ).status(),
    404,
  );

  await page.keyboard.press("Escape");
  await page.locator("countersign-widget button:focus").waitFor();
});

test("it speaks the site's language, opens from the site's button, and stays off other sites", async (t) => {
  const { slug } = await tenantWithWidget(t);
  const page = await visit(t, { key: slug, lang: "ar", button: "#own" });
  const widget = await openWidget(page, "Support");
  assert.equal(await page.locator("countersign-widget button").count(), 0);
  assert.equal(await widget.locator("html").getAttribute("dir"), "rtl");
  assert.match(await ask(widget, "أين طلبي؟"), /لا أعرف/);
  await assertUsable(widget);

  const stranger = await site.createTenant();
  const complaint = page.waitForEvent("console", (message) =>
    message.text().includes("may not show the widget"),
  );
  await page.goto(`${shopUrl}/?key=${stranger.slug}`);
  await complaint;
  assert.equal(await page.locator("countersign-widget").count(), 0);
  await page.evaluate(
    (src) => document.body.append(Object.assign(document.createElement("iframe"), { src })),
    `${site.url}/help/${stranger.slug}/widget`,
  );
  await eventually(
    () => page.problems.some((problem) => problem.includes("frame-ancestors")),
    "the browser to refuse the frame",
  );
});

test("a signed visitor reaches a person with the conversation, sees the reply live, and signs out", async (t) => {
  const { slug, assistant, person, approved } = await tenantWithWidget(t);
  const { claims, token } = await signVisitor(person);
  await assertAccessible(person);
  const newestTicket = async () =>
    assistant.call("ticket_get", { id: (await assistant.call("ticket_list")).items[0].id });

  const page = await visit(t, { key: slug, "visitor-token": token });
  const widget = await openWidget(page);
  await ask(widget, "Where is parcel 4411?");
  await handOver(widget, "It was due on Friday.");
  const ticket = await newestTicket();
  assert.deepEqual(
    [ticket.email, ticket.verifiedCustomer, ticket.messages[0].text],
    [claims.email, claims.sub, "Where is parcel 4411?"],
  );

  await approved("ticket_reply", { id: ticket.id, body: { text: "It arrives tomorrow." } });
  await widget.frameLocator("#ticket").getByText("It arrives tomorrow.").waitFor();

  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  assert.match(kept, /sealed=/);
  assert.doesNotMatch(kept, /tickets|conversation/);
  const other = await signVisitor(person, "customer-8");
  await page.evaluate((token) => window.Countersign.identify(token), other.token);
  await widget.getByRole("searchbox").waitFor();
  assert.equal(await widget.locator("#resume").isVisible(), false);
  await page.evaluate((token) => window.Countersign.identify(token), token);
  await widget.frameLocator("#ticket").getByText("It arrives tomorrow.").waitFor();
  await page.evaluate(() => window.Countersign.identify());
  await widget.getByRole("searchbox").waitFor();
  assert.equal(await widget.locator("#resume").isVisible(), false);

  await person.goto(`${site.url}/widget`);
  await person.getByText("Show the signing secret").click();
  await press(person, "Replace the secret");
  await page.evaluate((token) => window.Countersign.identify(token), token);
  await handOver(widget, "Asking with an old token.");
  const later = await newestTicket();
  assert.deepEqual(
    [later.messages[0].text, later.verifiedCustomer],
    ["Asking with an old token.", undefined],
  );
});

test("a signed visitor's chat is verified after an agent takes it over, whether the visitor waits or writes on", async (t) => {
  const { slug, assistant, person } = await tenantWithWidget(t);
  const { claims, token } = await signVisitor(person);
  for (const writesOn of [false, true]) {
    const page = await visit(t, { key: slug, "visitor-token": token });
    if (writesOn) await page.route("**/widget/taken-over?*", (route) => route.abort());
    const widget = await openWidget(page);
    await ask(widget, "Where is parcel 4411?");
    await person.goto(`${site.url}/inbox?view=bot`);
    await pressInPlace(person, "Take over");

    if (writesOn) {
      await widget.locator("#question").fill("Hello?");
      await widget.locator("#question").press("Enter");
    }
    await widget.frameLocator("#ticket").getByText("Where is parcel 4411?").waitFor();

    const [{ id }] = (await assistant.call("ticket_list")).items;
    const ticket = await assistant.call("ticket_get", { id });
    assert.deepEqual(
      [ticket.verifiedCustomer, ticket.messages.length],
      [claims.sub, writesOn ? 4 : 3],
    );
  }
});

test("a visitor who looks elsewhere learns of a take-over and of replies, in a later tab too, until the chat is erased", async (t) => {
  const { slug, assistant, person, publish, approved } = await tenantWithWidget(t);
  await publish();
  const context = await browser.newContext();
  t.after(() => context.close());
  const openTab = async (query) => {
    const tab = await context.newPage();
    await tab.goto(`${shopUrl}/?${new URLSearchParams({ key: slug, ...query })}`);
    return tab;
  };
  let page = await openTab();
  let widget = await openWidget(page);
  await ask(widget, "How do refunds work?");
  await widget.getByRole("link", { name: REFUNDS.title }).click();
  await widget.locator("#question").fill("And by cheque");
  await person.goto(`${site.url}/inbox?view=bot`);
  await pressInPlace(person, "Take over");
  await widget.getByRole("button", { name: "has joined the conversation" }).waitFor();
  await assertUsable(widget);
  await widget.locator("#news").click();
  let chat = widget.frameLocator("#ticket");
  await chat.getByRole("link", { name: /articles.*how-refunds-work/ }).waitFor();
  const typed = chat.getByRole("textbox", { name: "Message" });
  await eventually(async () => (await typed.inputValue()) === "And by cheque", "the typed text");

  await widget.getByRole("button", { name: "New conversation" }).click();
  await widget.getByRole("dialog").getByRole("button", { name: "Continue" }).click();
  await widget.getByRole("button", { name: "Close" }).click();
  const [{ id }] = (await assistant.call("ticket_list")).items;
  await approved("ticket_reply", { id, body: { text: "Cheques take **longer**." } });
  await page.locator("countersign-widget b", { hasText: "1" }).waitFor();
  await page.close();

  // Somebody who signs in on the same computer does not inherit it.
  const member = await openTab({ "visitor-token": (await signVisitor(person)).token });
  const theirs = await openWidget(member);
  await eventually(() => theirs.locator("#email").inputValue(), "the visitor to be identified");
  assert.equal(await theirs.locator("#resume").isVisible(), false);
  await member.close();

  page = await openTab();
  await page.locator("countersign-widget b", { hasText: "1" }).waitFor();
  widget = await openWidget(page);
  chat = widget.frameLocator("#ticket");
  await chat.locator("strong", { hasText: "longer" }).waitFor();
  await page.locator("countersign-widget b:empty").waitFor({ state: "attached" });

  await approved("ticket_delete", { id });
  await widget.getByRole("alert").getByText("This link no longer works").waitFor();
  await page.waitForFunction(() => localStorage.length === 0);

  await ask(widget, "How do refunds work?");
  await page.waitForFunction(() => localStorage.length === 1);
  await page.clock.setFixedTime(Date.now() + 8 * 24 * 60 * 60 * 1000);
  await page.reload();
  await page.waitForFunction(() => localStorage.length === 0);
});

test("too many questions are refused with the text kept, and only on that tenant", async (t) => {
  const [{ slug }, other] = [await tenantWithWidget(t), await site.createTenant()];
  const page = await visit(t, { key: slug });
  const widget = await openWidget(page);
  const post = (slug, question) =>
    page.request.post(`${site.url}/help/${slug}/widget/ask`, {
      data: { key: randomUUID(), question },
    });
  assert.equal((await post(slug, "why ".repeat(200))).status(), 400);
  assert.equal((await post(slug, "why ".repeat(50_000))).status(), 413);

  await widget.locator("#question").fill("Is anybody there?");
  await page.route("**/widget/ask?*", async (route) => {
    const refusals = await Promise.all(Array.from({ length: 40 }, () => post(slug, "hello")));
    await route.fulfill({
      response: refusals.find(
        (response) => response.status() === 429 && response.headers()["retry-after"],
      ),
    });
  });
  await widget.locator("#question").press("Enter");
  await widget.getByRole("alert").getByText("Too many requests").waitFor();
  assert.equal(await widget.locator("#question").inputValue(), "Is anybody there?");
  assert.equal((await post(other.slug, "hello")).status(), 200);
});

test("the help centre has the bot, and only an admin sees the widget's page", async (t) => {
  const { slug, publish } = await tenantWithWidget(t);
  await publish();
  const page = await openConsole(browser, site, await site.createMember(slug, "editor"));
  t.after(() => page.close());
  assert.equal((await page.goto(`${site.url}/widget`)).status(), 403);
  await page.goto(`${site.url}/help/${slug}/`);
  assert.match(await ask(await openWidget(page), "How do refunds work?"), /within 14 days/);
});

test("it outlasts a new body and a second script, and follows the page's language and visitor", async (t) => {
  const { slug, person, publish } = await tenantWithWidget(t);
  await publish({ title: "Member prices", content: "Members pay half.", visibility: "signed_in" });
  const { token } = await signVisitor(person);
  const page = await visit(t, { key: slug, "visitor-token": token });
  const widget = await openWidget(page);
  await widget.locator("#search").fill("members");
  await widget.getByRole("link", { name: "Member prices" }).click();
  await widget.getByText("Members pay half.").first().waitFor({ state: "attached" });
  await widget.locator("#question").fill("Half typed");

  /** Loads the script again. Turbo does so in a new body at each visit. */
  const include = (isNewPage) =>
    page.evaluate(
      ([src, key, isNewPage]) => {
        if (isNewPage) document.body.replaceWith(document.createElement("body"));
        const script = Object.assign(document.createElement("script"), { src });
        script.dataset.key = key;
        document.body.append(script);
        return new Promise((resolve) => (script.onload = () => resolve()));
      },
      [`${site.url}/widget.js`, slug, isNewPage],
    );
  await include(false);
  assert.equal(await page.locator("countersign-widget").count(), 1);
  assert.equal(await widget.locator("#question").inputValue(), "Half typed");

  await page.evaluate(() => (document.documentElement.lang = "de"));
  await widget.locator("html[lang=de]").waitFor();
  await eventually(async () => (await widget.locator("#question").inputValue()) === "Half typed");
  await widget.locator("#search").fill("members");
  await widget.getByRole("link", { name: "Member prices" }).waitFor();

  // The next page has no token, since the visitor has signed out.
  await include(true);
  await widget.getByRole("link", { name: "Member prices" }).waitFor({ state: "detached" });
  await widget.getByRole("button", { name: "Schließen" }).click();
  await page.getByRole("button", { name: "Hilfe", exact: true }).waitFor();
  assert.equal(await page.locator("countersign-widget").count(), 1);
  assert.deepEqual(page.problems, []);
});
