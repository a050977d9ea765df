// Builds elements. Text only ever becomes text: nothing here parses markup.

const SVG = "http://www.w3.org/2000/svg";

/** `h("button", {class: "quiet", onclick}, "Undo")`. False and null are left out, and lists flattened. */
export function h(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElement(tag), attributes), children);
}

/** Like `h`, for the elements of a drawing. */
export function svg(tag, attributes = {}, ...children) {
  return fill(withAttributes(document.createElementNS(SVG, tag), attributes), children);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** A link if the address is a whole http or https one. Otherwise the same content, with no link. */
export function link(address, attributes, ...children) {
  const isSafe = /^https?:\/\//i.test(address ?? "");
  return isSafe
    ? h("a", { ...attributes, href: address }, children)
    : h("span", { class: attributes.class }, children);
}

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--"))
      element.style.setProperty(name, value); // the pages' policy forbids `style`
    else if (name.startsWith("aria-") && value != null)
      element.setAttribute(name, value); // "false" says something
    else if (isGiven(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

function isGiven(value) {
  return value != null && value !== false;
}
