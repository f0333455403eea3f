// Drafted replies. An agent's edits outlast a reload, and move to their own reply if the draft has gone.
import { draftName, withStorage } from "./unsent-text.js";

/** @param {HTMLTextAreaElement} text */
const isEdited = (text) => text.value !== text.defaultValue || "returned" in text.dataset;

/** @param {HTMLTextAreaElement} text */
function keepEdits(text) {
  const form = /** @type {HTMLFormElement} */ (text.form);
  const name = draftName(text);
  const forget = () => withStorage((storage) => storage.removeItem(name));
  const keep = () =>
    isEdited(text) ? withStorage((storage) => storage.setItem(name, text.value)) : forget();
  if (!isEdited(text)) text.value = withStorage((storage) => storage.getItem(name)) ?? text.value;
  keep();
  text.addEventListener("input", keep);
  // A refusal brings the text back.
  form.addEventListener("submit", forget);
  text.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    /** @type {HTMLElement | null} */ (form.querySelector("button.primary"))?.click();
  });
}

/**
 * Adds the edits of drafts that are no longer on the page below the agent's own reply.
 * @param {HTMLTextAreaElement} reply
 * @param {Storage} storage
 */
function rescueEdits(reply, storage) {
  const prefix = draftName(reply).slice(0, -reply.id.length);
  const isOrphan = (/** @type {string} */ name) =>
    name.startsWith(`${prefix}drafted-`) && !document.getElementById(name.slice(prefix.length));
  const orphans = Object.keys(storage).filter(isOrphan);
  const edits = orphans.map((name) => storage.getItem(name) ?? "");
  const added = edits.filter((edit) => !reply.value.includes(edit));
  if (added.length) {
    reply.value = [reply.value, ...added].filter(Boolean).join("\n\n");
    reply.dispatchEvent(new Event("input"));
  }
  for (const name of orphans) storage.removeItem(name);
}

/**
 * Call it after the agent's own reply is restored.
 * @param {HTMLTextAreaElement} reply
 */
export function restoreDrafted(reply) {
  for (const text of document.querySelectorAll("textarea"))
    if (text.name === "message" && text.closest(".drafted")) keepEdits(text);
  withStorage((storage) => rescueEdits(reply, storage));
}

/**
 * Takes away the untouched drafts that a colleague has decided, and tells of new ones.
 * @param {string[]} pending The operations that hold a reply to this ticket.
 */
export function followDrafts(pending) {
  for (const text of document.querySelectorAll("textarea")) {
    const box = text.name === "message" && text.closest(".drafted");
    if (!box || isEdited(text) || pending.includes(box.getAttribute("data-operation") ?? ""))
      continue;
    box.remove();
    if (!document.querySelector("details.composer[open]"))
      document.querySelector("details.composer")?.setAttribute("open", "");
  }
  const notice = document.getElementById("new-draft");
  if (notice) notice.hidden = pending.every((id) => notice.dataset.known?.includes(id));
}
