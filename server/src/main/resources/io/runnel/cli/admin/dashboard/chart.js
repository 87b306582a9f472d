// A step chart. Each step is a column that tells its numbers, and leads to its moment.

import { html, svg } from "./dom.js";
import { clock } from "./words.js";

const HEIGHT = 100;

/** Queued jobs are stacked on running ones, since together they are what `desired` follows. */
export function chart(activity, series) {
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
      },
      area(demand, "queued"),
      area(running, "running"),
      svg("path", { class: "desired", d: outline(desired, y, false) }),
      queued.map((_, step) => column(activity, series, step)),
    ),
    html("figcaption", html("span", clock(activity.from)), html("span", clock(activity.to))),
  );
}

/** A series has no gaps, but may begin late. */
function outline(values, y, closed) {
  const first = values.findIndex((value) => value !== null);
  if (first < 0) return "";
  const steps = values.slice(first).map((value) => `V${y(value)}h1`).join("");
  return closed ? `M${first} ${HEIGHT}${steps}V${HEIGHT}z` : `M${first} ${y(values[first])}${steps}`;
}

function column(activity, series, step) {
  const end = Math.min(Date.parse(activity.from) + (step + 1) * activity.stepMillis - 1, Date.parse(activity.to));
  const numbers = Object.entries(series).map(([name, values]) => `${values[step]} ${name}`);
  return svg(
    "rect",
    { x: step, width: 1, height: HEIGHT, "data-at": new Date(end).toISOString() },
    svg("title", {}, `${clock(end)}\n${series.queued[step] === null ? "Nothing recorded" : numbers.join(", ")}`),
  );
}
