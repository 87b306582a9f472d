// What is shown lives in the URL, so any view can be shared, and Back leads to the one before.

import { html } from "./dom.js";

export function view() {
  return { span: "1h", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

export function address(changes) {
  return `#${new URLSearchParams(Object.entries({ ...view(), ...changes }).filter(([, value]) => value))}`;
}

export function go(changes) {
  location.hash = address(changes);
}

/** The key lets the link keep the focus when its list changes. */
export function link(changes, ...children) {
  const anchor = html("a", children);
  anchor.href = address(changes);
  anchor.dataset.key = Object.values(changes).join(" ");
  return anchor;
}

export const jobName = (id, name) => html("bdi", name || `Job ${id}`);

export const jobLink = (id, name) => link({ job: id }, jobName(id, name));
