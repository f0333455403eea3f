// Passkeys in Chromium, with its virtual authenticator.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, launchBrowser, openPage, press, signIn } from "./support/browser.js";
import { Installation } from "./support/installation.js";

test("a member adds a passkey, approves with it, and removes it", async (t) => {
  const site = await Installation.start({ host: "localhost" });
  t.after(() => site.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const admin = await site.createTenant();
  const page = await openPage(browser);
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });

  await page.goto(`${site.url}/account`);
  await signIn(page, admin);
  const password = page.getByLabel("Your password").filter({ visible: true }).first();
  await page.getByLabel("Name of a new passkey").fill("<b>Laptop</b>");
  await password.fill("not the password");
  await page.getByRole("button", { name: "Add a passkey" }).click();
  await page.getByText("That is not your current password.").waitFor();
  await password.fill(admin.password);
  await press(page, "Add a passkey");
  await page.getByText("<b>Laptop</b>").click();
  await assertAccessible(page);
  await page.getByLabel("Name of this passkey").fill("Old laptop");
  await press(page, "Rename passkey");

  const { id } = await admin.assistant.createDraft();
  const { approvalUrl } = await admin.assistant.write("knowledge_delete_article", { id });
  await page.context().clearCookies();
  await page.goto(approvalUrl);
  await press(page, "Use a passkey");
  assert.equal(page.url(), approvalUrl);
  await press(page, "Approve");

  await page.goto(`${site.url}/account`);
  await page.getByText("Old laptop").click();
  await password.fill("not the password");
  await press(page, "Remove passkey");
  await page.locator("details [role=alert]:focus").waitFor();
  await assertAccessible(page);
  await password.fill(admin.password);
  await press(page, "Remove passkey");
  await page.context().clearCookies();
  await page.goto(site.url);
  await press(page, "Use a passkey");
  await page.getByText("This passkey is not known here.").waitFor();
  assert.deepEqual(page.problems, []);
});
