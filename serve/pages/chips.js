// Choices, as labels around checkboxes or radio buttons.

import { h } from "./dom.js";

export function chip(text, attributes) {
  return h("label", { class: "chip" }, h("input", { type: "checkbox", ...attributes }), text);
}

export function chips(legend, options, attributes) {
  const row = h("div", { class: "row" }, options);
  return h("fieldset", attributes, h("legend", { class: "eyebrow" }, legend), row);
}
