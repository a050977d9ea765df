// A step for each slot: favourites, from eight varied items at a time.

import { call, newest } from "../api.js";
import { fill, h } from "../dom.js";
import { money } from "../money.js";
import { empty } from "../notices.js";
import { SLOTS } from "../words.js";
import { EXTRAS, filters, toggled } from "./choices.js";
import { button, caption, icon, itemCard, keyedList, question, toast, trouble } from "./parts.js";

const SHOWN = 8;
const MOST_SEEN = 1000;

export function favouritesStep(page, shop, slot) {
  const latest = newest();
  const name = SLOTS[slot].toLowerCase();
  const rack = h("div", { class: "rack-place" });
  const picks = h("ul", { class: "picks", "aria-label": "Your favourites" });
  const drawPicks = keyedList(picks, (item) => item.id, pick);
  const more = button("", load, "Show me more");
  const onward = button("primary", () => page.onward(shop));
  const advice = EXTRAS.includes(slot)
    ? `Pick one or more to have ${name} in your box, or skip this.`
    : "Pick any that you like. We look for more in the same spirit.";
  const element = h(
    "div",
    { class: "step" },
    question(`Which ${name}`, slot === "outerwear" ? "feels like you?" : "feel like you?", advice),
    rack,
    h("div", { class: "row actions" }, more, onward),
    picks,
  );
  let seen = [];

  function favourites(liked) {
    return liked.map((id) => page.items.get(id)).filter((item) => item?.slot === slot);
  }

  function toggle(item) {
    const liked = toggled(page.choices.liked, item.id);
    const extras = toggled(page.choices.extras, slot, EXTRAS.includes(slot) && favourites(liked).length > 0);
    page.choose({ liked, extras });
  }

  function card(item) {
    page.items.set(item.id, item);
    const facts = caption(item, money(item.price, shop.currency));
    return itemCard(item, { onclick: () => toggle(item) }, mark("like"), facts);
  }

  function pick(item) {
    const onclick = () => {
      if (picks.children.length === 1) onward.focus({ preventScroll: true });
      toggle(item);
    };
    return { element: itemCard(item, { "aria-label": `Remove ${item.title}`, onclick }, mark("close")) };
  }

  async function load() {
    const body = { ...filters(page.choices, shop), slot, seen, count: SHOWN };
    rack.setAttribute("aria-busy", true);
    await latest(call("/v1/items/varied", { body })).then(draw, fail);
    rack.removeAttribute("aria-busy");
  }

  function draw({ items, found }) {
    const isLast = found <= SHOWN || seen.length + SHOWN > MOST_SEEN;
    more.hidden = isLast && !seen.length;
    if (isLast && seen.length) toast(`Those are the last of the ${name}. “Show me more” starts again.`);
    seen = isLast ? [] : [...seen, ...items.map((item) => item.id)];
    if (items.length) fill(rack, h("ul", { class: "rack" }, items.map(card)));
    else fill(rack, empty(`No ${name} just now`, "They have sold out. Skip this step."));
    update(page.choices);
    if (rack.getBoundingClientRect().top < 0) rack.scrollIntoView();
  }

  function fail(error) {
    fill(rack, trouble(`We could not fetch the ${name}`, error, load));
  }

  function update({ liked }) {
    for (const one of rack.querySelectorAll(".card")) {
      one.setAttribute("aria-pressed", liked.includes(one.value));
    }
    fill(onward, drawPicks(favourites(liked)).length ? "Next" : "Skip", icon("onward"));
  }

  fill(rack, emptyRack(`Fetching the ${name}. You can skip this step.`));
  load();
  return { element, update };
}

function mark(name) {
  return h("span", { class: "mark" }, icon(name));
}

function emptyRack(text) {
  const frames = Array.from({ length: SHOWN }, () => h("span", { class: "photo" }));
  return h("div", { class: "rack", role: "status" }, h("span", { class: "unseen" }, text), frames);
}
