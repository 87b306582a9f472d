// Draws one fleet: now from its overview, or earlier from a moment.

import { chart } from "./chart.js";
import { html, show } from "./dom.js";
import { between, clock, count, duration, plain, reason, sentence } from "./words.js";

const SOURCES = { webhook: "webhook", pull: "pulled", scale_set: "scale set" };

export function showNow({ at, obstacles, findings, pools, fleet }, activity) {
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
  show(
    "health",
    html(`h2.verdict.${level}`, verdicts[level]),
    html("p.quiet", facts.join(" · ")),
    troubles.map(trouble),
  );
  showFleet({ ...fleet, at, pools }, activity, fleet.unmatched);
}

export function showEarlier(moment, activity) {
  show(
    "health",
    html("h2.verdict.earlier", `As it was at ${clock(moment.at)}`),
    html("p.quiet", "Replayed from the checkpoint before it. Choose Live to return to the present."),
  );
  showFleet(moment, activity, []);
}

function showFleet({ at, jobs, pools, longestQueued, scaleSets = [] }, activity, unmatched) {
  show(
    "counts",
    figure(jobs.running, "running"),
    figure(jobs.reserved, "queued in a pool"),
    figure(jobs.backlog, "in the backlog"),
    figure(jobs.unmatched, "with no pool"),
    figure(jobs.waiting, "awaiting approval"),
    figure(longestQueued.length ? between(longestQueued[0].queuedAt, at) : "–", "longest wait"),
  );
  show("sets", scaleSets.length > 0 && [html("h2", "Scale sets"), html("div.card", html("ul", scaleSets.map(scaleSet)))]);
  show(
    "pools",
    pools.length
      ? [pools.map((pool) => poolCard(pool, activity)), backlogCard(jobs.backlog, activity)]
      : html("p.card.empty", "No pools. Create a RunnerPool, or start Runnel with ", html("code", "--adopt-hras"), "."),
  );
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

function trouble({ level, subject, message, fix }) {
  return html(
    `p.notice.${level}`,
    html("strong", sentence(subject.replace(/^fleet [^:]*: /, "")), ". "),
    message,
    fix && html("span.quiet", " ", fix),
  );
}

function figure(value, caption) {
  return html("p", html(value === 0 ? "strong.quiet" : "strong", value.toLocaleString()), html("span.quiet", caption));
}

function scaleSet({ id, session, pools, running, queued, capacity, statistics }) {
  return item(
    [
      html("strong", html("bdi", id)),
      session ? html(`span.tag.${session.condition}`, `session ${session.condition}`) : html("span.tag", "no session yet"),
    ],
    `${running} running · ${queued} queued · capacity ${capacity}`,
    [`Served by ${pools.join(", ")}.`, statistics && ` GitHub counts ${count(statistics.assigned, "job")}.`, session && ` ${session.message}`],
  );
}

function poolCard(pool, activity) {
  const series = activity.pools.find(({ id }) => id === pool.id);
  const split = pool.id.lastIndexOf("/");
  return html(
    "article.card",
    html(
      "div.heading",
      html("h3", pool.id.slice(split + 1)),
      html("span.quiet.small", pool.id.slice(0, split)),
      !pool.available && html("span.tag.warning", pool.reason === "draining" ? "draining" : "unavailable"),
    ),
    html(
      "p.legend",
      html("span.desired", html("b", pool.desired), " desired"),
      html("span.running", html("b", pool.running), " running"),
      html("span.queued", html("b", pool.reserved), " queued"),
    ),
    series && chart(activity, { desired: series.desired, running: series.running, queued: queued(series) }),
    html("p.quiet.small", pool.message),
  );
}

function backlogCard(jobs, activity) {
  return html(
    "article.card",
    html("div.heading", html("h3", "Backlog"), html("span.quiet.small", "all pools")),
    html("p.legend", html("span.queued", html("b", jobs), " queued")),
    chart(activity, { queued: activity.backlog }),
    html("p.quiet.small", "Jobs for which no matching pool has room."),
  );
}

function list(items, otherwise) {
  return items.length ? html("ul", items) : html("p.empty", otherwise);
}

function item(title, aside, detail) {
  return html("li", html("div", title), html("span.quiet.aside", aside), detail && html("p.quiet.small", detail));
}

function jobButton(id, name) {
  const button = html("button.job", html("bdi", name || `Job ${id}`));
  button.value = id;
  return button;
}

function wait(job, at, others = 0) {
  return item([jobButton(job.id, job.name), html("span.quiet.small", job.repository)], between(job.queuedAt, at), [
    reason(job.reason),
    job.pool ? ` in ${job.pool}.` : `: ${job.labels.join(", ") || "none"}.`,
    others > 0 && ` And ${others} more like it.`,
  ]);
}

function delivery({ at, job, name, heard, message }) {
  return item(
    [jobButton(job, name), html(`span.tag.${heard.status}`, plain(heard.status)), html("span.quiet.small", SOURCES[heard.source])],
    clock(at),
    message,
  );
}

function rejection({ at, message }) {
  return item(message, clock(at));
}

/** What the peak of all jobs adds to that of the running ones. Two peaks stacked would overshoot. */
function queued({ jobs, running }) {
  return jobs.map((all, step) => (all === null ? null : all - running[step]));
}
