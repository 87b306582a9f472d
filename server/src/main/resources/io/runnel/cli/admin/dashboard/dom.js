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
  patch(byId(id), [...html("div", children).childNodes]);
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
