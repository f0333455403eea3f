// A form with `data-passkey` fetches options from `data-options`, asks the browser, and is then sent with the answer.

/** What the browser's own refusals mean, by their names. */
const REFUSALS = new Map([
  [
    "NotAllowedError",
    "No passkey was used. It was cancelled, took too long, or is not on this device.",
  ],
  ["InvalidStateError", "This device already has a passkey for your account."],
  ["TypeError", "The server could not be reached. Try again."],
]);

/** @param {string} text */
const decode = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (it) => it.charCodeAt(0));

/** @param {ArrayBuffer | null} bytes */
const encode = (bytes) =>
  btoa(String.fromCharCode(...new Uint8Array(bytes ?? new ArrayBuffer(0))))
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replaceAll("=", "");

/**
 * @param {string} address
 * @param {URLSearchParams} [body]
 */
async function fetchOptions(address, body) {
  const response = await fetch(address, { method: body ? "POST" : "GET", body });
  if (response.redirected) throw new Error("You are signed out. Reload the page to sign in.");
  const options = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(options.error ?? "Something went wrong. Try again.");
  return { ...options, challenge: decode(options.challenge) };
}

/** @param {HTMLFormElement} form */
async function create(form) {
  const current = String(new FormData(form).get("current") ?? "");
  const publicKey = await fetchOptions(
    form.dataset.options ?? "",
    new URLSearchParams({ current }),
  );
  publicKey.user.id = decode(publicKey.user.id);
  for (const known of publicKey.excludeCredentials) known.id = decode(known.id);
  const made = /** @type {PublicKeyCredential} */ (
    await navigator.credentials.create({ publicKey })
  );
  const response = /** @type {AuthenticatorAttestationResponse} */ (made.response);
  return {
    clientDataJSON: encode(response.clientDataJSON),
    attestationObject: encode(response.attestationObject),
  };
}

/** @param {HTMLFormElement} form */
async function get(form) {
  const publicKey = await fetchOptions(form.dataset.options ?? "");
  const used = /** @type {PublicKeyCredential} */ (await navigator.credentials.get({ publicKey }));
  const response = /** @type {AuthenticatorAssertionResponse} */ (used.response);
  return {
    id: encode(used.rawId),
    clientDataJSON: encode(response.clientDataJSON),
    authenticatorData: encode(response.authenticatorData),
    signature: encode(response.signature),
    userHandle: encode(response.userHandle),
  };
}

/** @param {HTMLFormElement} form */
function enable(form) {
  const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
  const answer = /** @type {HTMLInputElement} */ (form.querySelector("[name=passkey]"));
  const problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
  const ask = form.dataset.passkey === "create" ? create : get;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    button.disabled = true;
    problem.hidden = true;
    try {
      answer.value = JSON.stringify(await ask(form));
      form.submit();
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      problem.textContent = REFUSALS.get(name) ?? message;
      problem.hidden = false;
      button.disabled = false;
      button.focus();
    }
  });
  // Back can bring the page again as it was left.
  addEventListener("pageshow", () => (button.disabled = false));
  form.hidden = false;
  // The server has refused the last answer.
  if (!problem.hidden) button.focus();
}

if ("PublicKeyCredential" in window) {
  for (const form of document.forms) if (form.dataset.passkey) enable(form);
  document.querySelector("[data-without-passkeys]")?.remove();
}
