// What every page gains with script: times in the reader's zone, copy and unfold buttons, and a live count of approvals.
import { wholeUnits } from "./duration.js";
import { forgetSaved } from "./editor/kept.js";

const ABSOLUTE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @param {Date} time */
function inWords(time) {
  const left = time.getTime() - Date.now();
  const [count, unit] = wholeUnits(left);
  if (unit === "day") return ABSOLUTE.format(time);
  if (count > 0) return RELATIVE.format(Math.sign(left) * count, unit);
  return left > 2000 ? "in under a minute" : "just now";
}

export function showTimes() {
  for (const element of document.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    if (Number.isNaN(time.getTime())) continue;
    element.textContent = inWords(time);
    element.title = ABSOLUTE.format(time);
  }
}

/** @param {Element} button */
async function copyBeside(button) {
  await navigator.clipboard.writeText(
    button.parentElement?.querySelector("code")?.textContent ?? "",
  );
  const label = [...button.childNodes];
  button.replaceChildren("Copied");
  setTimeout(() => button.replaceChildren(...label), 1500);
}

/** @param {HTMLElement} badge */
async function countPending(badge) {
  if (document.hidden) return;
  const response = await fetch("/approvals/count", { redirect: "manual" }).catch(() => undefined);
  if (!response?.ok) return;
  const count = await response.text();
  if (count === badge.textContent) return;
  badge.textContent = count;
  badge.hidden = count === "0";
  document.dispatchEvent(new Event("pending-changed"));
}

forgetSaved();
showTimes();
setInterval(showTimes, 15_000);

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("[data-copy]");
  if (button) void copyBeside(button);
});

// A live refresh or the next page can put another button under a double click's second half.
let lastClicked = /** @type {Element | null} */ (null);
document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (event.detail > 1 && button?.type === "submit" && button !== lastClicked)
    event.preventDefault();
  else lastClicked = button;
});

// For a form that leads to another site, which would be called twice by a double click.
for (const form of document.querySelectorAll("form[data-single-click]")) {
  form.addEventListener("click", (event) => {
    const isSecond = event instanceof MouseEvent && event.detail > 1;
    if (isSecond && event.target instanceof HTMLButtonElement) event.preventDefault();
  });
}

for (const button of document.querySelectorAll("[data-unfold]")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => {
    const open = button.textContent === "Unfold all";
    for (const change of document.querySelectorAll(".change > details"))
      change.toggleAttribute("open", open);
    button.textContent = open ? "Fold all" : "Unfold all";
  });
}

const badge = document.querySelector("[data-pending]");
if (badge instanceof HTMLElement) {
  // Polled, not streamed: a browser has only six connections to a site, and people keep many tabs open.
  setInterval(() => countPending(badge), 4000);
  document.addEventListener("visibilitychange", () => countPending(badge));
}
