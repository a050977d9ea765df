// The widget's two forms. Each takes the `answer`, its `products` by id, `say` and `onadd`.

import { fill, h } from "../dom.js";
import { look, mixed } from "../look.js";
import { basket } from "./basket.js";

const MOST_OUTFITS = 8;

export function looksView(context) {
  const { answer, say } = context;
  const place = h("div");
  const sizes = new Map();
  const choose = (outfit) => fill(place, basket(wornIn(outfit, answer), sizes, context));
  const options = answer.outfits.map((outfit, index) =>
    h(
      "label",
      {},
      h("input", {
        type: "radio",
        name: "look",
        class: "unseen",
        checked: index === 0,
        onchange: () => choose(outfit),
      }),
      h("div", { "aria-hidden": true }, look(wornIn(outfit, answer))),
      h("span", {}, say("look", { number: index + 1 })),
    ),
  );
  choose(answer.outfits[0]);
  const choices =
    options.length > 1 &&
    h("div", { class: "looks", role: "radiogroup", "aria-label": say("looks") }, options);
  return [h("h2", {}, say("lookTitle")), h("div", { class: "complete" }, choices, place)];
}

export function boxView(context) {
  const { answer, say } = context;
  const some = mixed(answer.outfits).slice(0, MOST_OUTFITS);
  return [
    h("h2", {}, say("boxTitle", { pieces: answer.items.length, count: answer.outfits.length })),
    basket(answer.items, new Map(), context),
    h("h3", { class: "eyebrow" }, say("outfits")),
    h(
      "ul",
      { class: "outfits" },
      some.map((outfit) => h("li", {}, look(wornIn(outfit, answer)))),
    ),
  ];
}

function wornIn(outfit, { item = [], items, owned = [] }) {
  const ids = [...outfit.items, ...outfit.layers];
  return [item, items, owned].flat().filter(({ id }) => ids.includes(id));
}
