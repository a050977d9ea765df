// Says why a box is empty, and offers the nearest choices that give one.

import { money } from "../money.js";
import { empty } from "../notices.js";
import { capitalised, listed } from "../words.js";
import { toggled } from "./choices.js";
import { button, startAgain } from "./parts.js";

// For each field of an answer's `retry`: what is in the way, what to do about it, and the choices that do it.
const REMEDIES = {
  sizes: (sizes) => ["Too little is left in your sizes.", "allow other sizes", { sizes }],
  price_ranges: (prices) => ["Your price ranges leave too little.", "widen the prices", { prices }],
  liked: (liked) => ["Nothing like some of your favourites makes an outfit.", "look beyond them", { liked }],
  occasion: () => ["There is too little for this occasion.", "allow any occasion", { occasion: null }],
  exclude: () => ["An outfit needs a piece that you turned down.", "bring those back", { unwanted: [] }],
  include: () => [
    "A piece that you had has sold out, or does not fit these choices.",
    "choose without it",
    { kept: [] },
  ],
  max_items: () => ["These pieces make no outfit.", "choose afresh", { kept: [] }],
  variety: () => [
    "All that would fit is very like what you have.",
    "allow similar pieces",
    { variety: "off" },
  ],
  shapes: (_, { extras }) => [
    "Only dresses make an outfit here.",
    "include dresses",
    { extras: toggled(extras, "dress", true) },
  ],
  budget: (budget, _, currency) => [
    "This budget is too low for a box.",
    `raise the budget to ${money(budget, currency)}`,
    { budget },
  ],
};

export function noBox({ retry, currency }, page) {
  const { choices } = page;
  const remedies = Object.keys(REMEDIES)
    .filter((field) => field in (retry ?? {}))
    .map((field) => REMEDIES[field](retry[field], choices, currency));
  if (!remedies.length) {
    const advice = "What is in stock makes no outfit. Try other choices, or come back soon.";
    return empty("Nothing goes together just now", advice, startAgain("primary"));
  }
  const column = (place) => remedies.map((remedy) => remedy[place]);
  const action = listed(column(1));
  return empty(
    "Nearly there",
    column(0).join(" "),
    button("primary", () => page.choose(Object.assign({}, ...column(2))), capitalised(action)),
    choices.kept.length > 0 &&
      "budget" in retry &&
      button("", () => page.choose({ kept: [] }), "Let go of kept pieces"),
  );
}
