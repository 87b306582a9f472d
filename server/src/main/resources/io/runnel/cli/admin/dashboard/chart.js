// A step chart. Under the pointer a step tells its numbers, and a click leads to its peak.

import { html, svg } from "./dom.js";
import { clock } from "./words.js";

const HEIGHT = 100;

/** What each chart shows, by its key. A step is worded only when the pointer asks for it. */
const drawn = new Map();

/** Queued jobs are stacked on running ones, since together they are what `desired` follows. */
export function chart(key, activity, series, peakMillis) {
  drawn.set(key, { activity, series, peakMillis });
  const { desired = [], running = [], queued } = series;
  const demand = queued.map((jobs, step) => (jobs === null ? null : jobs + (running[step] ?? 0)));
  const top = Math.max(2, ...desired, ...demand);
  const y = (value) => (HEIGHT * (1 - value / top)).toFixed(1);
  const area = (values, kind) => svg("path", { class: kind, d: outline(values, y, true) });
  const peaks = Object.entries(series).map(([name, values]) => `${name} ${Math.max(0, ...values)}`);
  return html(
    "figure",
    html("span.top", top),
    svg(
      "svg",
      {
        viewBox: `0 0 ${queued.length} ${HEIGHT}`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `Peaks: ${peaks.join(", ")}`,
        "data-chart": key,
      },
      area(demand, "queued"),
      area(running, "running"),
      svg("path", { class: "desired", d: outline(desired, y, false) }),
    ),
    html("figcaption", html("span", clock(activity.from)), html("span", clock(activity.to))),
  );
}

/** The step under the pointer, as the time of its peak and its numbers; nothing outside a chart. */
export function stepUnder({ target, clientX }) {
  const picture = target.closest("[data-chart]");
  if (!picture) return null;
  const { activity, series, peakMillis } = drawn.get(picture.dataset.chart);
  const { left, width } = picture.getBoundingClientRect();
  const steps = series.queued.length;
  const step = Math.max(0, Math.min(steps - 1, Math.floor(((clientX - left) / width) * steps)));
  const at = new Date(Date.parse(activity.from) + step * activity.stepMillis + peakMillis[step]);
  const numbers = Object.entries(series).map(([name, values]) => `${values[step]} ${name}`);
  return { at: at.toISOString(), words: `${clock(at)}\n${series.queued[step] === null ? "Nothing recorded" : numbers.join(", ")}` };
}

/** A series has no gaps, but may begin late. */
function outline(values, y, closed) {
  const first = values.findIndex((value) => value !== null);
  if (first < 0) return "";
  const steps = values.slice(first).map((value) => `V${y(value)}h1`).join("");
  return closed ? `M${first} ${HEIGHT}${steps}V${HEIGHT}z` : `M${first} ${y(values[first])}${steps}`;
}
