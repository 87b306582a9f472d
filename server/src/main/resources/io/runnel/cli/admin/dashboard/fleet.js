// Draws one fleet: now from its overview, or earlier from a moment.

import { byId, html, item, list, show } from "./dom.js";
import { showPool, showPools } from "./pools.js";
import { jobLink, link } from "./view.js";
import { between, clock, count, duration, plain, reason, sentence } from "./words.js";

const SOURCES = { webhook: "webhook", pull: "pulled", scale_set: "scale set" };

/** Further findings are folded away, so that the pools stay in sight. */
const FINDINGS_SHOWN = 3;

export function showNow({ at, obstacles, findings, pools, fleet }, activity, page) {
  const troubles = [
    ...obstacles.map((message) => ({ level: "fault", subject: "This process", message })),
    ...findings.filter(({ level }) => level === "fault"),
    ...findings.filter(({ level }) => level === "warning"),
  ];
  const level = troubles[0]?.level ?? "ok";
  const verdicts = { ok: "All is well", warning: `${count(troubles.length, "thing")} to look at`, fault: "Something needs mending" };
  const sets = fleet.scaleSets;
  const facts = [
    `${pools.filter((pool) => pool.available).length} of ${count(pools.length, "pool")} available`,
    `${fleet.clusters.filter(({ liveness }) => liveness === "live").length} of ${count(fleet.clusters.length, "cluster")} reporting`,
    sets.length > 0 && `listening to ${sets.filter(({ session }) => session?.condition === "open").length} of ${count(sets.length, "scale set")}`,
    fleet.lastDeliveryAt ? `last delivery ${between(fleet.lastDeliveryAt, at)} ago` : sets.length === 0 && "no delivery yet",
  ].filter(Boolean);
  showHealth(level, verdicts[level], facts.join(" · "), troubles);
  // Jobs for GitHub's own runners fit no pool either, and are nobody's trouble.
  const jobs = { ...fleet.jobs, unmatched: fleet.unmatched.reduce((sum, kind) => sum + kind.count, 0) };
  const noPools = ["No pools. Create a RunnerPool, or start Runnel with ", html("code", "--adopt-hras"), "."];
  showFleet({ ...fleet, at, pools, jobs }, activity, page, noPools, troubles);
}

export function showEarlier(moment, activity, page) {
  showHealth("earlier", `As it was at ${clock(moment.at)}`, "Replayed from the checkpoint before it.", []);
  showFleet(moment, activity, page, "Nothing is recorded for this time: the log, or its first pool, is younger.", []);
}

/** What was last known stays on the page, and its verdict must not. */
export function showUnknown() {
  showHealth("unknown", "Not known at present", "Runnel has not said how things stand now.", []);
}

function showHealth(tone, verdict, facts, troubles) {
  const further = troubles.slice(FINDINGS_SHOWN);
  show("verdict", html(`h2.verdict.${tone}`, verdict), html("p.quiet", facts), troubles.slice(0, FINDINGS_SHOWN).map(trouble));
  byId("further").hidden = further.length === 0;
  show("further-count", `${further.length} more`);
  show("further-findings", further.map(trouble));
}

function showFleet(fleet, activity, { pool, runners, filter }, noPools, troubles) {
  const { at, jobs, pools, longestQueued, scaleSets = [], clusters = [], unmatched = [] } = fleet;
  byId("board").classList.toggle("one-pool", Boolean(pool));
  show(
    "counts",
    figure(jobs.running, "running"),
    figure(jobs.reserved, "queued in a pool"),
    figure(jobs.backlog, "in the backlog"),
    figure(jobs.unmatched, "with no pool"),
    figure(jobs.waiting, "awaiting approval"),
    figure(longestQueued.length ? between(longestQueued[0].queuedAt, at) : "–", "longest wait"),
  );
  show("clusters", clusters.length > 0 && [html("h2", "Clusters"), html("div.card", html("ul", clusters.map((each) => cluster(each, pools, at))))]);
  show("sets", scaleSets.length > 0 && [html("h2", "Scale sets"), html("div.card", html("ul", scaleSets.map(scaleSet)))]);
  if (pool) {
    showPool(pool, fleet, activity, runners, troubles.filter(({ subject }) => subject === `pool ${pool}`).map(trouble));
  } else if (pools.length) {
    showPools(pools, jobs.backlog, activity, filter);
  } else {
    show("pools", html("p.card.empty", noPools));
  }
  show(
    "period",
    pools.length > 0 && `Each step shows its peak over ${duration(activity.stepMillis)}. Click a chart to view that moment.`,
    activity.cut && ` There are too many decisions to show the whole period, so it starts at ${clock(activity.from)}.`,
  );
  const waits = [...longestQueued.map((job) => wait(job, at)), ...unmatched.map((kind) => wait(kind.oldest, at, kind.count - 1))];
  show("waits", list(waits, "No job is waiting for a pool's runner."));
  show("deliveries", list(activity.deliveries.map(delivery), "None. What a scale set, a webhook or a pulled delivery says of a job appears here."));
  show("rejections", list(activity.rejections.map(rejection), "None lately."));
}

/** A finding names its pool in its subject, and its job in the command that it advises. */
function trouble({ level, subject, message, fix }) {
  const title = sentence(subject.replace(/^fleet [^:]*: /, ""));
  const pool = subject.match(/^pool (.+)/)?.[1];
  const [, advice = fix, job] = fix?.match(/^(.*)runnel explain (\d+)$/s) ?? [];
  return html(
    `p.notice.${level}`,
    html("strong", pool ? link({ pool }, title) : title, ". "),
    message,
    fix && html("span.quiet", " ", advice, job && jobLink(job)),
  );
}

function figure(value, caption) {
  return html("p", html(value === 0 ? "strong.quiet" : "strong", value.toLocaleString()), html("span.quiet", caption));
}

function cluster({ name, liveness, heardAt, drained }, pools, at) {
  const own = pools.filter((pool) => pool.cluster === name);
  return item(
    [html("strong", name), html(`span.tag.${liveness}`, liveness), drained && html("span.tag.warning", "drained")],
    `${count(own.length, "pool")} · ${own.reduce((sum, pool) => sum + pool.running, 0)} running`,
    liveness !== "live" && `Its actuator last reported ${between(heardAt, at)} ago.`,
  );
}

function scaleSet({ id, session, pools, running, queued, capacity, statistics }) {
  return item(
    [
      html("strong", html("bdi", id)),
      session ? html(`span.tag.${session.condition}`, `session ${session.condition}`) : html("span.tag", "no session yet"),
    ],
    `${running} running · ${queued} queued · capacity ${capacity}`,
    [
      "Served by ",
      pools.map((pool, index) => [index > 0 && ", ", link({ pool }, pool)]),
      ".",
      statistics && ` GitHub counts ${count(statistics.assigned, "job")}.`,
      session && session.condition !== "open" && ` ${session.message}`,
    ],
  );
}

function wait(job, at, others = 0) {
  return item([jobLink(job.id, job.name), html("span.quiet.small", job.repository)], between(job.queuedAt, at), [
    reason(job.reason),
    job.pool ? ` in ${job.pool}.` : `: ${job.labels.join(", ") || "none"}.`,
    others > 0 && ` And ${others} more like it.`,
  ]);
}

function delivery({ at, job, name, heard, message }) {
  const title = jobLink(job, name);
  title.dataset.key = `${job} ${heard.status}`;
  return item([title, html(`span.tag.${heard.status}`, plain(heard.status)), html("span.quiet.small", SOURCES[heard.source])], clock(at), message);
}

function rejection({ at, message }) {
  return item(message, clock(at));
}
