// The box's pieces. Pointing at one lights up its outfits, and pressing it shows those alone.

import { fill, h, link } from "../dom.js";
import { photo } from "../look.js";
import { money } from "../money.js";
import { SLOTS, counted } from "../words.js";
import { opinionButtons } from "./opinions.js";
import { keyedList } from "./parts.js";

const ORDER = Object.keys(SLOTS);

export function pieceList(shown, edits, outfits) {
  const list = h("ul", { class: "pieces" });
  const title = h("h2", { id: "pieces-title" }, "The pieces");
  const header = h("header", {}, title, h("p", { class: "muted" }, "Choose one to see its outfits"));
  const element = h("section", { class: "wardrobe", "aria-labelledby": title.id }, header, list);
  const press = (item) => select(selected?.id === item.id ? null : item);
  const card = (item) => pieceCard(item, shown, { ...edits, light: outfits.light, press });
  const drawCards = keyedList(list, (item) => item.id, card);
  let selected = null;

  function select(item) {
    selected = item;
    for (const one of list.querySelectorAll(".card")) {
      one.setAttribute("aria-pressed", one.value === item?.id);
    }
    outfits.showOnly(item);
  }

  function draw(choices) {
    const { items, owned } = shown.box;
    const all = [...items, ...owned].sort((a, b) => ORDER.indexOf(a.slot) - ORDER.indexOf(b.slot));
    drawCards(all).forEach((one, place) => one.update(all[place], choices));
    select(all.find((item) => item.id === selected?.id));
  }

  return { element, draw, select };
}

function pieceCard(item, shown, actions) {
  const edit = (text, act) =>
    h("button", { "aria-label": `${text}: ${item.title}`, onclick: () => act(item) }, text);
  const [swap, keep, own] = [
    edit("Swap", actions.swap),
    edit("Keep", actions.keep),
    edit("Own it", actions.own),
  ];
  const [uses, facts] = [h("span", { class: "uses" }), h("p", { class: "muted" })];
  const [light, dim] = [() => actions.light(item), () => actions.light(null)];
  const handlers = {
    onclick: () => actions.press(item),
    onfocus: ({ target }) => target.matches(":focus-visible") && light(),
    onblur: dim,
  };
  const name = link(item.url, { target: "_blank", rel: "noopener" }, item.title);
  const element = h(
    "li",
    { class: "piece", onpointerenter: light, onpointerleave: dim },
    h("button", { class: "card", value: item.id, ...handlers }, photo(item), uses),
    opinionButtons([item.id], item.title, shown, (kind) => actions.judge(item, kind)),
    h("h3", { class: "title", title: item.title }, name),
    facts,
    h("div", { class: "edits" }, swap, keep, own),
  );

  function update(current, { kept }) {
    item = current;
    const isOwned = shown.box.owned.includes(item);
    const offer = [money(item.price, shown.box.currency), item.variant?.size].filter(Boolean).join(" · ");
    fill(uses, counted(item.outfits.length, "outfit"));
    fill(facts, isOwned ? "Already yours" : offer);
    swap.hidden = keep.hidden = isOwned;
    keep.setAttribute("aria-pressed", kept.includes(item.id));
    own.setAttribute("aria-pressed", isOwned);
  }

  return { element, update };
}
