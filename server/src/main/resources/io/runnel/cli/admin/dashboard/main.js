// Keeps the page in step with Runnel, and with the view that the URL names.

import { get, token } from "./api.js";
import { stepUnder } from "./chart.js";
import { byId, html, show } from "./dom.js";
import { showEarlier, showNow, showUnknown } from "./fleet.js";
import { showNoStory, showStories } from "./job.js";
import { matching } from "./pools.js";
import { address, go, link, view } from "./view.js";
import { clock } from "./words.js";

const MIN_PAUSE_MILLIS = 2000;
const MAX_PAUSE_MILLIS = 30_000;
/** A large fleet's answers take longer, so it is asked less often. */
const PAUSE_PER_WORK = 10;
/** A frozen Runnel keeps its connections open, so only the time tells. */
const OVERDUE_MILLIS = 5000;

let round = 0;
let timer;
let shown = {};
let sought;

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const isCurrent = () => mine === round;
  const started = performance.now();
  const overdue = setTimeout(() => isCurrent() && showFailure(new Error("Runnel is slow to answer.")), OVERDUE_MILLIS);
  try {
    await update(view(), isCurrent, () => clearTimeout(overdue));
  } catch (error) {
    if (isCurrent()) showFailure(error);
  }
  clearTimeout(overdue);
  if (isCurrent() && !document.hidden) {
    const pause = (performance.now() - started) * PAUSE_PER_WORK;
    timer = setTimeout(refresh, Math.min(MAX_PAUSE_MILLIS, Math.max(MIN_PAUSE_MILLIS, pause)));
  }
}

async function update({ fleet, at, span, job, pool }, isCurrent, answered) {
  if (Date.parse(at) > Date.now()) return location.replace(address({ at: null }));
  const { fleets } = await get(["fleets"]);
  if (!isCurrent()) return;
  fleet ??= fleets[0];
  showFleets(fleets, fleet);
  // If this fleet cannot be read, the board of another must not stand in for it.
  if (fleet !== shown.fleet) shown = {};
  const story = updateStory(fleet, job, at, isCurrent);
  const key = JSON.stringify([fleet, at, span]);
  // The past does not change, so it is read once.
  if (!at || key !== shown.key) {
    const [state, activity] = await Promise.all([
      get(["fleets", fleet, at ? "moment" : "overview"], { at }),
      get(["fleets", fleet, "activity"], { at, span }),
    ]);
    const runners = !at && state.pools.some(({ id }) => id === pool) && (await get(["fleets", fleet, "runners"], { pool }));
    if (!isCurrent()) return;
    shown = { fleet, key, state, activity, runners, past: Boolean(at), pool: shown.pool };
  }
  answered();
  const turned = shown.pool !== pool;
  shown.pool = pool;
  draw();
  showPeriod(span);
  reveal("board", "find");
  if (turned) byId(pool ? "pool" : "pools").focus({ preventScroll: true });
  if (turned) scrollTo(0, 0);
  await story;
}

function draw() {
  const { state, activity, runners, past, pool } = shown;
  (past ? showEarlier : showNow)(state, activity, { pool, runners, filter: byId("filter").value });
  show("past", past && [`This is the past: ${clock(state.at)}. `, link({ at: null }, "Return to the present")]);
}

async function updateStory(fleet, job, at, isCurrent) {
  const dialog = byId("job");
  if (!job) return dialog.close();
  // For an address Runnel may call GitHub or search its log, which must not happen on every refresh.
  const isId = /^\d+$/.test(job);
  if (!isId && dialog.open && job === sought) return;
  if (!dialog.open) {
    showNoStory("Asking Runnel…");
    dialog.showModal();
  }
  try {
    const inFleet = isId && view().fleet;
    const found = await get(["stories"], { of: job, fleet: inFleet });
    if (!isCurrent()) return;
    showStories(found, at);
    const [only] = found.stories;
    if (found.total === 1 && only && (!isId || only.fleet !== fleet)) location.replace(address({ job: only.id, fleet: only.fleet }));
  } catch (error) {
    if (!isCurrent()) return;
    showNoStory(error.message);
  }
  sought = job;
}

function showFleets(fleets, fleet) {
  show("fleet", fleets.map((name) => html("option", name)));
  byId("fleet").hidden = false;
  if (byId("fleet").value !== fleet) byId("fleet").value = fleet;
  document.title = `${fleet} · Runnel`;
}

function showPeriod(span) {
  if (byId("span").value !== span) byId("span").value = span;
  byId("live").setAttribute("aria-pressed", !shown.past);
  if (!document.activeElement.matches("#at, #when button:not(#live)")) showTime(shown.state.at);
}

function showTime(at) {
  const time = new Date(at ?? Date.now());
  if (!isNaN(time)) byId("at").value = new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

function showFailure(error) {
  if (error.needsToken) {
    byId("job").close();
    shown = {};
    show("refusal", token.get() && "That token was refused. Check that it is whole, and that it has not been replaced.");
    reveal(error.hasNoToken ? "shut" : "login");
  } else if (shown.key) {
    show("problem", html("strong", error.message), ` Below is how things stood at ${clock(shown.state.at)}. This page keeps trying.`);
    if (!shown.past) showUnknown();
    reveal("problem", "board", "find");
  } else {
    const startOver = html("a", "start over");
    startOver.href = "./";
    show("problem", html("strong", error.message), " This page keeps trying", location.hash !== "" && [", or you can ", startOver], ".");
    reveal("problem");
  }
}

function reveal(...ids) {
  for (const id of ["loading", "login", "shut", "problem", "board", "find"]) byId(id).hidden = !ids.includes(id);
  byId("sign-out").hidden = !token.get() || ids.includes("login");
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action(event.target.querySelector("input").value.trim(), event.target);
  });
}

onSubmit("login", (value, form) => {
  token.set(value);
  form.reset();
  refresh();
});
onSubmit("find", (job, form) => {
  form.reset();
  go({ job });
});
onSubmit("narrow", (filter) => {
  const [first] = matching(shown.state?.pools ?? [], filter);
  if (first) go({ pool: first.id });
});
// Not on each change, since every digit that is typed makes a whole time.
onSubmit("when", (value) => {
  const time = new Date(value);
  go({ at: time <= Date.now() ? time.toISOString() : null });
  showTime(view().at);
});
byId("sign-out").addEventListener("click", () => {
  token.clear();
  location.reload();
});
byId("filter").addEventListener("input", () => shown.state && byId("problem").hidden && draw());
byId("fleet").addEventListener("change", ({ target }) => go({ fleet: target.value, pool: null }));
byId("span").addEventListener("change", ({ target }) => go({ span: target.value }));
byId("live").addEventListener("click", () => go({ at: null }));
byId("close").addEventListener("click", () => byId("job").close());
byId("job").addEventListener("close", () => view().job && go({ job: null }));
byId("board").addEventListener("click", (event) => {
  const step = stepUnder(event);
  if (step) go({ at: step.at });
});
byId("board").addEventListener("pointermove", (event) => (byId("board").title = stepUnder(event)?.words ?? ""));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input") && byId("filter").checkVisibility()) {
    event.preventDefault();
    byId("filter").focus();
    byId("filter").select();
  }
});
addEventListener("hashchange", () => {
  showTime(view().at);
  refresh();
});
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
