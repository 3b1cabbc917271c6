// Build elements. A string only ever becomes a text node or an attribute's value, never markup.

// Control characters but tab and line feed, and those that reorder text: they could disguise code or a file's name.
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const spelt = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** `h("a.big", {href, onclick}, ...children)`. Attributes are optional; children that are false or null are dropped. */
export const h = (selector, ...rest) => build("http://www.w3.org/1999/xhtml", selector, rest);
export const svg = (selector, ...rest) => build("http://www.w3.org/2000/svg", selector, rest);

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child !== false && child != null);
  element.replaceChildren(...present.map((it) => (it instanceof Node ? it : String(it).replace(INVISIBLE, spelt))));
  return element;
}

function build(namespace, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The policy forbids the style attribute, but not its properties.
    else if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, rest);
}
