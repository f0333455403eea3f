// Counts the badges of deadlines down, between the server's updates.
import { HOUR, wholeUnits } from "../duration.js";

function countDown() {
  for (const badge of document.querySelectorAll("[data-due]")) {
    const left = Date.parse(badge.getAttribute("data-due") ?? "") - Date.now();
    const [count, unit] = wholeUnits(left);
    const length = `${Math.max(1, count)}${unit[0]}`;
    badge.classList.toggle("danger", left <= 0);
    badge.classList.toggle("warning", left > 0 && left < HOUR);
    badge.lastElementChild?.replaceChildren(left > 0 ? `Due in ${length}` : `${length} overdue`);
  }
}

setInterval(countDown, 15_000);
