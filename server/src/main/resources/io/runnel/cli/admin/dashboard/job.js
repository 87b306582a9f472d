// Draws one job's timeline.

import { html, show } from "./dom.js";
import { clock, duration, plain, sentence, state } from "./words.js";

const SOURCES = { webhook: "by webhook", pull: "in a pulled delivery", check: "when asked", poll: "in a poll", scale_set: "in a message to the scale set" };
const FIRST_PROVISIONAL_ID = 2 ** 52;

export function showStory(job) {
  const facts = {
    Job: job.id < FIRST_PROVISIONAL_ID ? job.id : `${job.id} (provisional, since a scale set does not tell GitHub's id)`,
    Repository: job.repository,
    Workflow: job.workflow,
    Labels: job.labels.join(", "),
    Waited: job.waitedMillis !== null && duration(job.waitedMillis),
    Pool: job.pool,
    Runner: job.runner,
    Pod: job.pod?.name,
    Node: job.pod?.node,
    Image: job.pod?.image,
    Conclusion: job.conclusion,
  };
  show(
    "story",
    html("h2", html("bdi", job.name || `Job ${job.id}`), " ", html(`span.tag.${job.state}`, state(job.state))),
    html("dl", Object.entries(facts).map(([name, value]) => (value ? [html("dt", name), html("dd", value)] : null))),
    job.history.length
      ? html("ol", job.history.map(step))
      : html("p.empty", "The decisions about this job are no longer in the log."),
  );
}

export function showNoStory(id, why) {
  show("story", html("h2", `Job ${id}`), html("p.empty", why));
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
