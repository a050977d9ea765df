// What a page shows in place of its content while that is loading, empty or failed.

import { h } from "./dom.js";

export function loading(text) {
  return h("p", { class: "notice loading", role: "status" }, text);
}

/** `advice` says what to do next, and `actions` are buttons that do it. */
export function empty(title, advice, ...actions) {
  return notice({ class: "notice", role: "status" }, title, advice, actions);
}

export function failed(title, advice, ...actions) {
  return notice({ class: "notice failed", role: "alert" }, title, advice, actions);
}

function notice(attributes, title, advice, actions) {
  return h("div", attributes, h("h2", {}, title), h("p", {}, advice), h("div", { class: "row" }, actions));
}
