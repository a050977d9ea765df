// The box's pieces. Pointing at one lights up its outfits, and pressing it shows those alone.

import { fill, h, link } from "../dom.js";
import { photo } from "../look.js";
import { money } from "../money.js";
import { opinionButtons } from "./opinions.js";
import { keyedList } from "./parts.js";
import { SLOTS, counted } from "./words.js";

export function pieceList(shown, edits, outfits) {
  const list = h("ul", { class: "pieces" });
  const drawCards = keyedList(list, (item) => item.id, card);
  const element = h(
    "section",
    { class: "wardrobe", "aria-labelledby": "pieces-title" },
    h("header", {}, h("h2", { id: "pieces-title" }, "The pieces"), h("p", { class: "muted" }, "Choose one to see its outfits")),
    list,
  );
  let selected = null;

  function select(item) {
    selected = item;
    for (const one of list.querySelectorAll(".card")) one.setAttribute("aria-pressed", one.value === item?.id);
    outfits.showOnly(item);
  }

  function card(item) {
    const action = (text, label, onclick) => h("button", { type: "button", "aria-label": label, onclick: () => onclick(item) }, text);
    const swap = action("Swap", `Swap ${item.title}`, edits.swap);
    const keep = action("Keep", `Keep ${item.title}`, edits.keep);
    const own = action("Own it", `Own it: ${item.title}`, edits.own);
    const [uses, facts] = [h("span", { class: "uses" }), h("p", { class: "muted" })];
    const [light, dim] = [() => outfits.light(item), () => outfits.light(null)];
    const picture = h(
      "button",
      {
        type: "button",
        class: "card",
        value: item.id,
        onclick: () => select(selected?.id === item.id ? null : item),
        onfocus: ({ target }) => target.matches(":focus-visible") && light(),
        onblur: dim,
      },
      photo(item),
      uses,
    );
    const element = h(
      "li",
      { class: "piece", onpointerenter: light, onpointerleave: dim },
      picture,
      opinionButtons([item.id], item.title, shown, (kind) => edits.judge(item, kind)),
      h("h3", { class: "title", title: item.title }, link(item.url, { target: "_blank", rel: "noopener" }, item.title)),
      facts,
      h("div", { class: "edits" }, swap, keep, own),
    );

    function update(current, isOwned, isKept) {
      item = current;
      fill(uses, counted(item.outfits.length, "outfit"));
      fill(facts, isOwned ? "Already yours" : [money(item.price, shown.box.currency), item.variant?.size].filter(Boolean).join(" · "));
      swap.hidden = keep.hidden = isOwned;
      keep.setAttribute("aria-pressed", isKept);
      own.setAttribute("aria-pressed", isOwned);
    }

    return { element, update };
  }

  function draw({ kept }) {
    const { items, owned } = shown.box;
    const order = Object.keys(SLOTS);
    const all = [...items, ...owned].sort((a, b) => order.indexOf(a.slot) - order.indexOf(b.slot));
    drawCards(all).forEach((one, place) => one.update(all[place], owned.includes(all[place]), kept.includes(all[place].id)));
    select(all.find((item) => item.id === selected?.id));
  }

  return { element, draw, select };
}
