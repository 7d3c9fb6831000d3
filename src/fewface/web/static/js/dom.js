// Elements are built here and never parsed from a string, so a name can only ever be text.

const SVG = "http://www.w3.org/2000/svg";

/** el("p.muted", {title: "…"}, "text", child). False, null and undefined children are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) node.style.setProperty(key, value);
    else if (isPresent(value)) node.setAttribute(key, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

const isPresent = (value) => value !== false && value != null;

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.classList.add("icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

/** A name in a sentence. Isolated, so that right-to-left letters do not reorder the rest. */
export const named = (name) => el("bdi", name);
