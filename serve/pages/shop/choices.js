// All that a shopper has chosen: how the address holds it, and the request that it makes.

import { SLOTS } from "../words.js";

export const EXTRAS = ["dress", "outerwear", "bag"];
export const NO_LIMIT = 1e13; // the API's largest amount
export const MOST_SIZES = 10;

// Lists, and how many of their latest entries count. `pieces` fixes the whole box, once it has been edited.
const LISTS = { extras: 3, liked: 50, owned: 50, kept: 16, pieces: 16, unwanted: 50 };
const WORDS = { step: /./, gender: /^(men|women)$/, age: /^(adults|kids)$/, occasion: /./, variety: /^off$/ };

/** What makes no sense in an address is left out. */
export function fromAddress(search) {
  const query = new URLSearchParams(search);
  const choices = { sizes: {}, prices: {}, budget: asBudget(query.get("budget")) };
  for (const [name, form] of Object.entries(WORDS)) {
    if (form.test(query.get(name) ?? "")) choices[name] = query.get(name);
  }
  for (const [name, most] of Object.entries(LISTS))
    choices[name] = [...new Set(query.getAll(name))].slice(-most);
  for (const slot of Object.keys(SLOTS)) {
    const sizes = query.getAll(`size.${slot}`).filter(Boolean).slice(-MOST_SIZES);
    const [low, high] = (query.get(`price.${slot}`) ?? "").split("-").map((end) => Number(end || NO_LIMIT));
    if (sizes.length) choices.sizes[slot] = sizes;
    if (low < high && high <= NO_LIMIT) choices.prices[slot] = [low, high];
  }
  return choices;
}

export function toAddress(choices) {
  const entries = [
    ...[...Object.keys(WORDS), "budget"].filter((name) => choices[name]).map((name) => [name, choices[name]]),
    ...Object.entries(choices.sizes).flatMap(([slot, sizes]) => sizes.map((size) => [`size.${slot}`, size])),
    ...Object.entries(choices.prices)
      .filter(([, range]) => range)
      .map(([slot, [low, high]]) => [`price.${slot}`, `${low}-${high < NO_LIMIT ? high : ""}`]),
    ...Object.keys(LISTS).flatMap((name) => choices[name].map((id) => [name, id])),
  ];
  return `?${new URLSearchParams(entries)}`;
}

export function asBudget(text) {
  return Number(text) > 0 && Number(text) <= NO_LIMIT ? Number(text) : undefined;
}

export function toggled(list, entry, on = !list.includes(entry)) {
  return [...list.filter((other) => other !== entry), ...(on ? [entry] : [])];
}

export function hasSeparates(shop) {
  return shop.slots.filter(({ slot }) => slot === "top" || slot === "bottom").length === 2;
}

/** The shop's slots that the box draws on. */
export function slotsInPlay(choices, shop) {
  const always = hasSeparates(shop) ? ["top", "bottom", "shoes"] : ["dress", "shoes"];
  return shop.slots.filter(({ slot }) => always.includes(slot) || choices.extras.includes(slot));
}

export function filters(choices, shop) {
  return { gender: shop.gender, age_group: shop.age_group, occasion: choices.occasion };
}

/** What a box and a swap both ask. There is no `visitor`: one who came for a box is never held out. */
export function terms(choices, shop) {
  const slots = slotsInPlay(choices, shop).map(({ slot }) => slot);
  return {
    ...filters(choices, shop),
    budget: choices.budget ?? shop.budget.usual,
    shapes: [hasSeparates(shop) && "separates", slots.includes("dress") && "dress"].filter(Boolean),
    layers: slots.filter((slot) => slot === "outerwear" || slot === "bag"),
    sizes: choices.sizes,
    price_ranges: choices.prices,
    liked: choices.liked,
    owned: choices.owned,
    exclude: choices.unwanted.filter((id) => !choices.kept.includes(id)),
    variety: !choices.variety,
  };
}

export function boxRequest(choices, shop) {
  const { pieces, kept } = choices;
  const fixed = { include: pieces, max_items: pieces.length, exclude: [], layers: [] };
  return { ...terms(choices, shop), ...(pieces.length ? fixed : { include: kept }) };
}
