// Mail that fails, through a real mail server: what staff see, and what the operator's log must not hold.
import assert from "node:assert/strict";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { outsidePackage } from "./outside/index.js";
import { assertAccessible, decide, launchBrowser, openConsole, press } from "./support/browser.js";
import { pressInPlace } from "./support/inbox.js";
import { eventually, Installation, POSTGRES_URL, unusedAddress } from "./support/installation.js";

const { SMTPServer } = outsidePackage("smtp-server");
const PostalMime = outsidePackage("postal-mime");

const mails = [];
let site, browser, mailServer, metrics;

before(async () => {
  mailServer = new SMTPServer({
    disabledCommands: ["STARTTLS", "AUTH"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _, done) {
      const refusal = Object.assign(new Error(`5.1.1 <${address}>: no such user`), {
        responseCode: 550,
      });
      done(address.endsWith("@exmaple.com") ? refusal : null);
    },
    async onData(stream, { envelope }, done) {
      const recipient = envelope.rcptTo[0].address;
      mails.push({ recipient, ...(await PostalMime.parse(await buffer(stream))) });
      done();
    },
  });
  await once(mailServer.listen(0, "127.0.0.1"), "listening");
  const env = {
    COUNTERSIGN_SMTP_URL: `smtp://127.0.0.1:${mailServer.server.address().port}`,
    COUNTERSIGN_MAIL_FROM: "Support <desk@example.com>",
    RUST_LOG: "debug",
  };
  metrics = await unusedAddress();
  const args = ["--metrics-listen", metrics];
  [site, browser] = await Promise.all([Installation.start({ env, args }), launchBrowser()]);
  if (POSTGRES_URL) await site.addNode();
});

after(async () => {
  await Promise.all([browser?.close(), site?.stop()]);
  mailServer?.close();
});

/** @param {RegExp} subject */
const mailAbout = (subject) =>
  eventually(() => mails.find((mail) => subject.test(mail.subject)), `a mail about ${subject}`);

test("a failed reply and invitation are shown, corrected and delivered, and no address is logged", async () => {
  const admin = await site.createTenant();
  const page = await openConsole(browser, site, admin);
  await page.goto(`${site.url}/help/${admin.slug}/contact`);
  await page.locator("[name=email]").fill("pat@exmaple.com");
  await page.locator("[name=subject]").fill("Delivery");
  await page.locator("[name=message]").fill("Where is my parcel?");
  await press(page, "Send");
  const [{ id }] = (await admin.assistant.call("ticket_list")).items;
  const ticket = `${site.url}/inbox/${id}`;
  await page.goto(ticket);
  await page.getByRole("textbox", { name: "Reply" }).fill("It ships today.");
  await page.getByRole("button", { name: "Send and keep open" }).click();
  await page.getByRole("heading", { name: "A reply was not delivered by mail" }).waitFor();
  await page.getByText("Not delivered", { exact: true }).waitFor();
  await assertAccessible(page);
  await page.goto(`${site.url}/notices`);
  await page.getByText(/could not be mailed.*no such user/).waitFor();

  const body = { email: "noor@exmaple.com", role: "agent" };
  await decide(page, await admin.assistant.write("team_save_member", { body }));
  await mailAbout(/^Your invitation .* was not delivered/);
  const scraped = await (await fetch(`http://${metrics}/metrics`)).text();
  assert.match(scraped, /countersign_tasks\{kind="mail.reply",state="failed"\} 1/);
  await page.goto(`${site.url}/tasks`);
  assert.equal(await page.getByRole("button", { name: "Retry", exact: true }).count(), 2);
  await assertAccessible(page);

  await page.getByRole("link", { name: "noor@exmaple.com" }).click();
  await assertAccessible(page);
  await page.getByLabel("Corrected address").fill("noor@bücher.example");
  await press(page, "Invite this address instead");
  assert.equal((await mailAbout(/^Join/)).recipient, "noor@bücher.example");

  const colleague = await openConsole(browser, site, await site.createMember(admin.slug, "agent"));
  await colleague.goto(ticket);
  await colleague.getByLabel("The customer's address").fill("pat@example.org");
  await page.goto(ticket);
  await page.getByLabel("The customer's address").fill("jörg@example.com");
  await pressInPlace(page, "Mail again");
  const reply = await eventually(
    () => mails.find(({ recipient }) => recipient === "jörg@example.com"),
    "the reply",
  );
  assert.deepEqual(reply.from, { name: "Support", address: "desk@example.com" });
  await page.getByText("Mailed", { exact: true }).waitFor();

  await pressInPlace(colleague, "Mail again");
  await colleague.getByText("changed the customer's address to jörg@example.com").waitFor();
  assert.equal((await admin.assistant.call("ticket_get", { id })).email, "jörg@example.com");

  const log = site.nodes.map((node) => node.log).join("\n");
  assert.match(log, /refused the recipient \(550 5\.1\.1\)/);
  assert.doesNotMatch(log, /exmaple|jörg|noor/);
});

test("a trial sends nothing, and the mail still waits for a real start", async (context) => {
  const { COUNTERSIGN_SMTP_URL, COUNTERSIGN_MAIL_FROM } = site.env;
  const env = { COUNTERSIGN_SMTP_URL, COUNTERSIGN_MAIL_FROM };
  const copy = await Installation.start({ env, args: ["--trial"] });
  context.after(() => copy.stop());
  const admin = await copy.createTenant();
  const page = await openConsole(browser, copy, admin);
  const body = { email: "trial@example.org", role: "agent" };
  await decide(page, await admin.assistant.write("team_save_member", { body }));
  const isInvited = () => mails.some(({ recipient }) => recipient === body.email);
  await page.goto(`${copy.url}/team`);
  await page.getByText(body.email).first().waitFor();
  await copy.nodes[0].stop();
  assert(!isInvited());

  copy.args = [];
  await copy.restart();
  await eventually(isInvited, "the invitation");
});
