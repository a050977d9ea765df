// Small pieces that several steps use.

import { fill, h, svg } from "../dom.js";
import { photo } from "../look.js";
import { failed } from "../notices.js";

const TOAST_SECONDS = 7;
const ICONS = {
  like: "M12 20s-8-4.7-8-10.4A4.4 4.4 0 0 1 12 7a4.4 4.4 0 0 1 8 2.6C20 15.3 12 20 12 20z",
  dislike: "M17 4H7.5L4.5 12.5 6 14.5h5L10 19l2 1.5 5-7zM17 4h3v9.5h-3z",
  close: "M6 6l12 12M18 6 6 18",
  onward: "M4 12h15M13 6l6 6-6 6",
};

export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true },
    svg("path", { d: ICONS[name] }),
  );
}

export function heading(...text) {
  return h("h1", { tabindex: -1 }, text);
}

/** What a step asks, with the `stressed` end of its title in italics. */
export function question(title, stressed, advice) {
  const lead = h("p", { class: "lead" }, advice);
  return h("div", { class: "ask" }, heading(title, " ", h("em", {}, stressed)), lead);
}

/** An item's photo as a button, in a list. */
export function itemCard(item, attributes, ...content) {
  return h("li", {}, h("button", { class: "card", value: item.id, ...attributes }, photo(item, ""), content));
}

export function caption(item, facts) {
  return [h("span", { class: "title" }, item.title), h("span", { class: "muted" }, facts)];
}

export function startAgain(kind = "") {
  return h("a", { class: `button ${kind}`, href: "./" }, "Start again");
}

export function button(kind, onclick, ...content) {
  return h("button", { class: kind, onclick }, content);
}

/** A refused request comes from an address that was mistyped, or names what has since left the shop. */
export function trouble(title, error, retry) {
  if (error.status === 422) {
    const advice = "Something that you chose is no longer in the shop. Reload the page, or start again.";
    const reload = button("primary", () => location.reload(), "Reload");
    return failed(title, advice, reload, startAgain());
  }
  const advice = "Your choices are safe. Check your connection, then try again.";
  return failed(title, advice, button("primary", retry, "Try again"));
}

let fading;

export function toast(text) {
  const element = fill(document.getElementById("toast"), text);
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), TOAST_SECONDS * 1000);
}

/** Keeps a list's elements from one answer to the next, so that photos do not flicker and focus stays. */
export function keyedList(list, keyOf, make) {
  let made = new Map();
  return (entries) => {
    const [before, focused] = [made, document.activeElement];
    const place = [...list.children].findIndex((child) => child.contains(focused));
    made = new Map(entries.map((entry) => [keyOf(entry), before.get(keyOf(entry)) ?? make(entry)]));
    for (const [key, { element }] of before) if (!made.has(key)) element.remove();
    let next = list.firstChild;
    for (const { element } of made.values()) {
      if (element === next) next = next.nextSibling;
      else list.insertBefore(element, next);
    }
    const successor = (list.children[place] ?? list.lastChild)?.querySelector("button");
    if (place >= 0) (focused.isConnected ? focused : successor)?.focus({ preventScroll: true });
    return [...made.values()];
  };
}
