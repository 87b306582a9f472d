// Keeps the page in step with Runnel. What is shown lives in the URL, so any view can be shared.

import { get, token } from "./api.js";
import { byId, html, show } from "./dom.js";
import { showEarlier, showNow } from "./fleet.js";
import { showNoStory, showStory } from "./job.js";
import { clock } from "./words.js";

const MIN_PAUSE_MILLIS = 2000;
const MAX_PAUSE_MILLIS = 30_000;
/** A large fleet's answers take longer, so it is asked less often. */
const PAUSE_PER_WORK = 10;

let round = 0;
let timer;
let shown = {};
let sought;

function view() {
  return { span: "1h", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

function address(changes) {
  return new URLSearchParams(Object.entries({ ...view(), ...changes }).filter(([, value]) => value));
}

function go(changes) {
  location.hash = address(changes);
}

async function refresh() {
  clearTimeout(timer);
  const mine = ++round;
  const isCurrent = () => mine === round;
  const started = performance.now();
  try {
    await update(view(), isCurrent);
  } catch (error) {
    if (isCurrent()) showFailure(error);
  }
  if (isCurrent() && !document.hidden) {
    const pause = (performance.now() - started) * PAUSE_PER_WORK;
    timer = setTimeout(refresh, Math.min(MAX_PAUSE_MILLIS, Math.max(MIN_PAUSE_MILLIS, pause)));
  }
}

async function update({ fleet, at, span, job, repository }, isCurrent) {
  const { fleets } = await get(["fleets"]);
  if (!isCurrent()) return;
  fleet ??= fleets[0];
  showFleets(fleets, fleet);
  // If this fleet cannot be read, the board of another must not stand in for it.
  if (fleet !== shown.fleet) shown = {};
  const story = updateStory(fleet, job, repository, isCurrent);
  const key = JSON.stringify([fleet, at, span]);
  // The past does not change, so it is read once.
  if (!at || key !== shown.key) {
    const [state, activity] = await Promise.all([
      get(["fleets", fleet, at ? "moment" : "overview"], { at }),
      get(["fleets", fleet, "activity"], { at, span }),
    ]);
    if (!isCurrent()) return;
    (at ? showEarlier : showNow)(state, activity);
    showPeriod(span, state.at, !at);
    shown = { fleet, key, at: state.at };
  }
  reveal("board", "find");
  await story;
}

async function updateStory(fleet, id, repository, isCurrent) {
  const dialog = byId("job");
  if (!id) return dialog.close();
  // With the repository Runnel may call GitHub, which must not happen on every refresh.
  const key = JSON.stringify([fleet, id, repository]);
  if (repository && dialog.open && key === sought) return;
  if (!dialog.open) {
    showNoStory(id, "Asking Runnel…");
    dialog.showModal();
  }
  try {
    const story = await get(["fleets", fleet, "jobs", id, "history"], { repository });
    if (!isCurrent()) return;
    showStory(story);
    if (repository) location.replace(`#${address({ job: story.id, repository: null })}`);
  } catch (error) {
    if (!isCurrent()) return;
    showNoStory(id, error.message);
    sought = key;
  }
}

function showFleets(fleets, fleet) {
  show("fleet", fleets.map((name) => html("option", name)));
  byId("fleet").hidden = false;
  if (byId("fleet").value !== fleet) byId("fleet").value = fleet;
  document.title = `${fleet} · Runnel`;
}

function showPeriod(span, at, live) {
  if (byId("span").value !== span) byId("span").value = span;
  byId("live").setAttribute("aria-pressed", live);
  if (document.activeElement !== byId("at")) {
    const time = new Date(at);
    byId("at").value = new Date(time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
  }
}

function showFailure(error) {
  if (error.needsToken) {
    byId("job").close();
    show("refusal", token.get() && ["That token was refused. ", html("span.quiet", error.message)]);
    reveal("login");
  } else if (shown.key) {
    show("problem", html("strong", error.message), ` Below is how things stood at ${clock(shown.at)}. This page keeps trying.`);
    reveal("problem", "board", "find");
  } else {
    const startOver = html("a", "start over");
    startOver.href = "./";
    show("problem", html("strong", error.message), " This page keeps trying", location.hash !== "" && [", or you can ", startOver], ".");
    reveal("problem");
  }
}

function reveal(...ids) {
  for (const id of ["loading", "login", "problem", "board", "find"]) byId(id).hidden = !ids.includes(id);
}

function onSubmit(id, action) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action(event.target.querySelector("input").value.trim());
    event.target.reset();
  });
}

onSubmit("login", (value) => {
  token.set(value);
  refresh();
});
onSubmit("find", (value) => go({ job: value.match(/(?:^|\/jobs?\/)(\d+)/)[1], repository: value.match(/([^/]+\/[^/]+)\/actions\//)?.[1] }));
byId("fleet").addEventListener("change", ({ target }) => go({ fleet: target.value }));
byId("span").addEventListener("change", ({ target }) => go({ span: target.value }));
byId("at").addEventListener("change", ({ target }) => {
  if (target.validity.valid) go({ at: target.value && new Date(target.value).toISOString() });
});
byId("live").addEventListener("click", () => go({ at: null }));
byId("close").addEventListener("click", () => byId("job").close());
byId("job").addEventListener("close", () => view().job && go({ job: null, repository: null }));
byId("board").addEventListener("click", ({ target }) => {
  const job = target.closest("button.job")?.value;
  const at = target.dataset.at;
  if (job) go({ job });
  if (at) go({ at });
});
addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
