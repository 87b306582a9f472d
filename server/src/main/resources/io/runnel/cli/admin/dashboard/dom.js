// Everything on the page is built here. A string always becomes a text node, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...present(children));
  return element;
}

/** Lets a caller write `condition && child`. */
function present(children) {
  return children.flat(Infinity).filter((child) => child !== false && child != null);
}

/** `html("p.quiet.small", "text")` is a paragraph with two classes. */
export function html(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes.length ? { class: classes.join(" ") } : {}, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function byId(id) {
  return document.getElementById(id);
}

/** Changes only what differs, so that focus, selection and scrolling outlast an update. */
export function show(id, ...children) {
  const parent = byId(id);
  const key = parent.contains(document.activeElement) && document.activeElement.dataset.key;
  patch(parent, [...html("div", children).childNodes]);
  if (key && document.activeElement.dataset.key !== key) {
    // Its row has moved, or has left the list.
    const moved = [...parent.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
    if (!moved) parent.tabIndex = -1;
    (moved ?? parent).focus({ preventScroll: true });
  }
}

export function list(items, otherwise) {
  return items.length ? html("ul", items) : html("p.empty", otherwise);
}

export function item(title, aside, detail) {
  return html("li", html("div", title), html("span.quiet.aside", aside), detail && html("p.quiet.small", detail));
}

/** A fact without a value is left out. */
export function factList(facts) {
  return html("dl", Object.entries(facts).map(([name, value]) => (value ? [html("dt", name), html("dd", value)] : null)));
}

function patch(parent, wanted) {
  wanted.forEach((next, index) => {
    const old = parent.childNodes[index];
    if (!old) {
      parent.append(next);
    } else if (old.cloneNode().isEqualNode(next.cloneNode())) {
      patch(old, [...next.childNodes]);
    } else {
      old.replaceWith(next);
    }
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
