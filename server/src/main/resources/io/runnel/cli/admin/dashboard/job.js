// Draws one job's timeline, or the jobs to choose from.

import { factList, html, item, show } from "./dom.js";
import { jobName, link } from "./view.js";
import { clock, count, duration, plain, sentence, state } from "./words.js";

const SOURCES = { webhook: "by webhook", pull: "in a pulled delivery", check: "when asked", poll: "in a poll", scale_set: "in a message to the scale set" };
const FIRST_PROVISIONAL_ID = 2 ** 52;

/** With a time, a job is shown as it stood then. */
export function showStories({ total, stories }, at) {
  if (total === 1 && stories.length === 1) return showStory(at ? asOf(stories[0], at) : stories[0], at);
  show("story", html("h2", count(total, "job")), html("div.card", html("ul", stories.map(choice))));
}

function choice({ id, fleet, name, state: code, repository, history }) {
  const title = [link({ job: id, fleet }, jobName(id, name)), html(`span.tag.${code}`, state(code))];
  return item(title, repository, history.at(-1)?.message);
}

function asOf(job, at) {
  const history = job.history.filter((each) => new Date(each.at) <= new Date(at));
  if (history.length === job.history.length) return { ...job, line: null };
  const { state = "not yet queued", pool } = history.at(-1) ?? {};
  const ran = state === "running" || state === "expired" || state === "completed";
  return { ...job, ...(!ran && { runner: null, pod: null, waitedMillis: null }), history, state, pool, conclusion: null, line: null };
}

function showStory(job, at) {
  const facts = {
    Job: job.id < FIRST_PROVISIONAL_ID ? job.id : `${job.id} (provisional, since a scale set does not tell GitHub's id)`,
    Repository: job.repository,
    Workflow: job.workflow,
    Labels: job.labels.join(", "),
    Waited: job.waitedMillis !== null && duration(job.waitedMillis),
    Pool: job.pool,
    "In line": job.line && `${job.line.place} of ${job.line.length}`,
    "Next pod": job.line?.pod,
    Runner: job.runner,
    Pod: job.pod?.name,
    Node: job.pod?.node,
    Image: job.pod?.image,
    Conclusion: job.conclusion,
  };
  show(
    "story",
    html("h2", jobName(job.id, job.name), " ", html(`span.tag.${job.state}`, state(job.state))),
    at && html("p.notice.earlier", `As it was at ${clock(at)}. `, link({ at: null }, "See it now")),
    factList(facts),
    job.history.length
      ? html("ol", job.history.map(step))
      : html("p.empty", at ? "Nothing had been decided about it." : "The decisions about this job are no longer in the log."),
  );
}

export function showNoStory(why) {
  show("story", html("h2", "Explain"), html("p.empty", why));
}

function step({ at, reason, message, heard, considered }) {
  return html(
    "li",
    html("p", html("strong", sentence(plain(reason))), " ", html("span.quiet.small", clock(at))),
    html("p", message),
    heard && html("p.quiet.small", `GitHub said “${plain(heard.status)}” ${SOURCES[heard.source]}.`, heard.delivery && ` Delivery ${heard.delivery}.`),
    considered.length > 0 && html("dl.small", considered.map(({ pool, why }) => [html("dt", pool), html("dd", why)])),
  );
}
