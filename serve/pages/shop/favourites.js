// A step for each slot: favourites, from eight varied items at a time.

import { call, newest } from "../api.js";
import { fill, h } from "../dom.js";
import { photo } from "../look.js";
import { money } from "../money.js";
import { empty } from "../notices.js";
import { EXTRAS, filters, toggled } from "./choices.js";
import { button, heading, icon, keyedList, toast, trouble } from "./parts.js";
import { SLOTS } from "./words.js";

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
  const advice = EXTRAS.includes(slot) ? `Pick one or more to have ${name} in your box, or skip this.` : "Pick any that you like. We look for more in the same spirit.";
  const element = h(
    "div",
    { class: "step" },
    h("div", { class: "ask" }, heading(`Which ${name} `, h("em", {}, slot === "outerwear" ? "feels like you?" : "feel like you?")), h("p", { class: "lead" }, advice)),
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
    const content = [photo(item, ""), h("span", { class: "mark" }, icon("like")), h("span", { class: "title" }, item.title), h("span", { class: "muted" }, money(item.price, shop.currency))];
    return h("li", {}, h("button", { type: "button", class: "card", value: item.id, onclick: () => toggle(item) }, content));
  }

  function pick(item) {
    const onclick = () => {
      if (picks.children.length === 1) onward.focus({ preventScroll: true });
      toggle(item);
    };
    return { element: h("li", {}, h("button", { type: "button", class: "card", "aria-label": `Remove ${item.title}`, onclick }, photo(item, ""), h("span", { class: "mark" }, icon("close")))) };
  }

  async function load() {
    rack.setAttribute("aria-busy", true);
    try {
      const { items, found } = await latest(call("/v1/items/varied", { body: { ...filters(page.choices, shop), slot, seen, count: SHOWN } }));
      const isLast = found <= SHOWN || seen.length + SHOWN > MOST_SEEN;
      more.hidden = isLast && !seen.length;
      if (isLast && seen.length) toast(`Those are the last of the ${name}. “Show me more” starts again.`);
      seen = isLast ? [] : [...seen, ...items.map((item) => item.id)];
      fill(rack, items.length ? h("ul", { class: "rack" }, items.map(card)) : empty(`No ${name} just now`, "They have sold out. Skip this step."));
      update(page.choices);
      if (rack.getBoundingClientRect().top < 0) rack.scrollIntoView();
    } catch (error) {
      fill(rack, trouble(`We could not fetch the ${name}`, error, load));
    }
    rack.removeAttribute("aria-busy");
  }

  function update({ liked }) {
    for (const one of rack.querySelectorAll(".card")) one.setAttribute("aria-pressed", liked.includes(one.value));
    fill(onward, drawPicks(favourites(liked)).length ? "Next" : "Skip", icon("onward"));
  }

  const blanks = Array.from({ length: SHOWN }, () => h("span", { class: "photo" }));
  fill(rack, h("div", { class: "rack", role: "status" }, h("span", { class: "unseen" }, `Fetching the ${name}. You can skip this step.`), blanks));
  load();
  return { element, update };
}
