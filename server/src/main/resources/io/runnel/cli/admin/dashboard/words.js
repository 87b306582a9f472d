// Codes, times and numbers as people say them.

const REASONS = {
  reserved: "Waits for a runner",
  moved: "Moved, and waits for a runner",
  overdue: "Overdue, so every matching pool helps",
  pools_full: "Every matching pool is full or unavailable",
  overflow: "Waits on disk, since the fleet is near its limit of jobs",
  no_matching_pool: "No pool matches",
  no_labels: "It has no labels, so no pool matches",
  approval_in_doubt: "It may be waiting for approval",
};

const STATES = { unmatched: "fits no pool", waiting: "awaits approval", backlog: "in the backlog", reserved: "queued" };

export const plain = (code) => code.replaceAll("_", " ");
export const reason = (code) => REASONS[code] ?? sentence(plain(code));
export const state = (code) => STATES[code] ?? code;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, noun) => `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export function duration(millis) {
  if (millis > 0 && millis < 1000) return `${Math.round(millis)} ms`;
  const seconds = Math.max(0, Math.round(millis / 1000));
  const parts = [
    [Math.floor(seconds / 86400), "d"],
    [Math.floor(seconds / 3600) % 24, "h"],
    [Math.floor(seconds / 60) % 60, "min"],
    [seconds % 60, "s"],
  ];
  const first = parts.findIndex(([number]) => number > 0);
  if (first < 0) return "0 s";
  return parts.slice(first, first + 2).filter(([number]) => number > 0).map((part) => part.join(" ")).join(" ");
}

export const between = (from, to) => duration(Math.round((new Date(to) - new Date(from)) / 1000) * 1000);

const TIME = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const TODAY = new Intl.DateTimeFormat([], TIME);
const OTHER_DAY = new Intl.DateTimeFormat([], { month: "short", day: "numeric", ...TIME });

/** In the browser's zone, and with the day unless that is today. */
export function clock(time) {
  const date = new Date(time);
  return (date.toDateString() === new Date().toDateString() ? TODAY : OTHER_DAY).format(date);
}
