// How pages count a length of time, so that no two of them give one deadline different figures.

const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/**
 * In its largest unit, rounded down, so that a deadline never seems further off than it is.
 * `briefly` in `console/tickets/queue.rs` does the same for a page's first rendering.
 * @param {number} milliseconds Its sign is ignored.
 * @returns {[number, "minute" | "hour" | "day"]}
 */
export function wholeUnits(milliseconds) {
  const length = Math.abs(milliseconds);
  if (length >= DAY) return [Math.floor(length / DAY), "day"];
  if (length >= HOUR) return [Math.floor(length / HOUR), "hour"];
  return [Math.floor(length / MINUTE), "minute"];
}
