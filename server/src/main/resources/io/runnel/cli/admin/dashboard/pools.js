// Draws the pools, with those that need a look first, and the page of one pool.

import { chart } from "./chart.js";
import { factList, html, item, list, show } from "./dom.js";
import { jobLink, link } from "./view.js";
import { between, plain } from "./words.js";

/** More pools than this are listed without their charts. */
const MOST_CARDS = 8;

const nameOf = (pool) => pool.id.slice(pool.id.lastIndexOf("/") + 1);
const placeOf = (pool) => pool.id.slice(0, pool.id.lastIndexOf("/"));
const isTroubled = (pool) => Boolean(pool.trouble) || !pool.available;

/** Each word must be part of a pool's id, labels or scale set. A pool of exactly that name leads. */
export function matching(pools, filter) {
  const wanted = filter.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const rank = (pool) => [nameOf(pool) === wanted, isTroubled(pool), pool.running + pool.reserved].map(Number);
  return pools
    .filter((pool) => words.every((word) => [pool.id, pool.labels, pool.scaleSet].join(" ").toLowerCase().includes(word)))
    .sort((one, other) => rank(other).map((mark, index) => mark - rank(one)[index]).find(Boolean) ?? one.id.localeCompare(other.id));
}

export function showPools(pools, backlog, activity, filter) {
  const shown = matching(pools, filter);
  const compact = shown.length > MOST_CARDS;
  show(
    "pools",
    compact ? html("ul.card.compact", shown.map(row)) : shown.map((pool) => card(pool, activity)),
    shown.length === 0 && html("p.card.empty", "No pool has that in its name, cluster, labels or scale set."),
    !filter.trim() && backlogCard(backlog, activity),
  );
}

/** Runners are known only for the present. */
export function showPool(id, { at, pools }, activity, runners, notices) {
  const pool = pools.find((each) => each.id === id);
  const back = html("p", link({ pool: null }, "← All pools"));
  if (!pool) return show("pool", back, html("p.card.empty", `There is no pool ${id} at this time.`));
  const facts = {
    Labels: pool.labels?.join(", "),
    Scope: pool.scope,
    Group: pool.group,
    "Scale set": pool.scaleSet,
    Target: pool.target,
    Runners: pool.maxRunners !== undefined && `${pool.observed} of ${pool.minRunners} to ${pool.maxRunners}, ${pool.idle} idle`,
  };
  show(
    "pool",
    back,
    notices,
    card(pool, activity, factList(facts)),
    runners && [
      html("h2", "Runners"),
      html("div.card", list(runners.runners.map((runner) => runnerRow(runner, at)), "The pool has no runner now.")),
      runners.total > runners.runners.length && html("p.quiet.small", `These are ${runners.runners.length} of ${runners.total}.`),
    ],
  );
}

function runnerRow({ name, phase, busy, since, node, detail, job }, at) {
  const doing = phase === "ready" ? (busy ? "running" : "idle") : phase;
  return item([html("strong", name), html(`span.tag.${doing}`, doing), job && jobLink(job.id, job.name)], between(since, at), [
    node && `On ${node}. `,
    detail,
  ]);
}

function tag(pool) {
  const word = pool.reason === "draining" ? "draining" : pool.trouble ? plain(pool.trouble.reason) : "unavailable";
  return isTroubled(pool) && html("span.tag.warning", word);
}

function legend(pool) {
  return html(
    "p.legend",
    html("span.desired", html("b", pool.desired), " desired"),
    html("span.running", html("b", pool.running), " running"),
    html("span.queued", html("b", pool.reserved), " queued"),
  );
}

function row(pool) {
  return html(
    "li",
    html("div", link({ pool: pool.id }, nameOf(pool)), html("span.quiet.small.place", placeOf(pool)), tag(pool)),
    html("span.quiet.small.aside", pool.desired + pool.running + pool.reserved > 0 ? `${pool.running} running · ${pool.reserved} queued` : "at rest"),
  );
}

function card(pool, activity, more) {
  const series = activity.pools.find(({ id }) => id === pool.id);
  return html(
    "article.card",
    html("div.heading", html("h3", more ? nameOf(pool) : link({ pool: pool.id }, nameOf(pool))), html("span.quiet.small", placeOf(pool)), tag(pool)),
    legend(pool),
    series && chart(pool.id, activity, { desired: series.desired, running: series.running, queued: queued(series) }, series.peakMillis),
    html("p.quiet.small", pool.message),
    more,
  );
}

function backlogCard(jobs, activity) {
  return html(
    "article.card",
    html("div.heading", html("h3", "Backlog"), html("span.quiet.small", "all pools")),
    html("p.legend", html("span.queued", html("b", jobs), " queued")),
    chart("backlog", activity, { queued: activity.backlog }, activity.backlogPeakMillis),
    html("p.quiet.small", "Jobs for which no matching pool has room."),
  );
}

/** What the peak of all jobs adds to that of the running ones. Two peaks stacked would overshoot. */
function queued({ jobs, running }) {
  return jobs.map((all, step) => (all === null ? null : all - running[step]));
}
