// Every outfit of the box, laid out as a look.

import { fill, h } from "../dom.js";
import { look, mixed } from "../look.js";
import { opinionButtons } from "./opinions.js";
import { button, keyedList } from "./parts.js";

export function outfitList(shown, showAll) {
  const list = h("ol", { class: "outfits" });
  const title = h("h2", { id: "outfits-title", tabindex: -1 }, "The outfits");
  const scope = h("p", { class: "muted", role: "status" });
  const element = h("section", { "aria-labelledby": "outfits-title" }, h("header", {}, title, scope), list);
  const drawLooks = keyedList(list, (items) => JSON.stringify(items.map((item) => item.id)), card);
  let cards = [];

  function card(items) {
    const ids = items.map((item) => item.id);
    const name = `the outfit of ${items.map((item) => item.title).join(", ")}`;
    const number = h("span");
    const caption = h("div", { class: "caption" }, number, opinionButtons(ids, name, shown));
    return { ids, number, element: h("li", { class: "outfit" }, look(items), caption) };
  }

  function draw() {
    const { items, owned, outfits } = shown.box;
    const byId = new Map([...items, ...owned].map((item) => [item.id, item]));
    cards = drawLooks(
      mixed(outfits).map((outfit) => [...outfit.items, ...outfit.layers].map((id) => byId.get(id))),
    );
    cards.forEach(({ number }, place) => fill(number, `No. ${place + 1}`));
    light(null);
  }

  function light(item) {
    for (const { ids, element } of cards)
      element.classList.toggle("dimmed", Boolean(item) && !ids.includes(item.id));
  }

  function showOnly(item) {
    for (const { ids, element } of cards) element.hidden = Boolean(item) && !ids.includes(item.id);
    const onclick = () => {
      title.focus({ preventScroll: true });
      showAll();
    };
    fill(
      scope,
      item
        ? [`${item.outfits.length} of ${cards.length} with this piece `, button("quiet", onclick, "Show all")]
        : `All ${cards.length}`,
    );
    if (item && list.getBoundingClientRect().bottom < innerHeight / 2) element.scrollIntoView();
  }

  return { element, draw, light, showOnly };
}
