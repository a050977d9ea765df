// The last step before the box: sizes, price ranges and the budget.

import { chip, chips } from "../chips.js";
import { h } from "../dom.js";
import { money } from "../money.js";
import { SLOTS } from "../words.js";
import { budgetControl } from "./budget.js";
import { EXTRAS, NO_LIMIT, hasSeparates, slotsInPlay, toggled } from "./choices.js";
import { button, icon, keyedList, question } from "./parts.js";

export function fitStep(page, shop) {
  const budget = budgetControl(page, shop);
  const rows = h("div");
  const drawRows = keyedList(
    rows,
    ({ slot }) => slot,
    (one) => slotRow(page, one, shop.currency),
  );
  const optional = shop.slots
    .map(({ slot }) => slot)
    .filter((slot) => EXTRAS.includes(slot) && (slot !== "dress" || hasSeparates(shop)));
  const extras = optional.map((slot) =>
    chip(SLOTS[slot], { onchange: () => page.choose({ extras: toggled(page.choices.extras, slot) }) }),
  );
  const whole = h("section", {}, budget.element, extras.length > 0 && chips("Also include", extras));
  const onward = button("primary", () => page.onward(shop), "Show my box", icon("onward"));
  const element = h(
    "div",
    { class: "step" },
    question("Make it", "fit.", "Leave open what does not matter. You can move the budget later, too."),
    h("div", { class: "terms" }, whole, rows),
    h("div", { class: "row actions" }, onward),
  );

  function update(choices) {
    budget.update(choices);
    check(extras, (place) => choices.extras.includes(optional[place]));
    const slots = slotsInPlay(choices, shop).filter((one) => one.sizes.length || one.price_steps.length);
    for (const row of drawRows(slots)) row.update(choices);
  }

  return { element, update };
}

function slotRow(page, { slot, sizes, price_steps }, currency) {
  const ends = [0, ...price_steps, NO_LIMIT];
  const bands = price_steps.length ? ends.slice(1).map((high, place) => [ends[place], high]) : [];
  const change = (name, make) =>
    page.choose({ [name]: { ...page.choices[name], [slot]: make(page.choices[name][slot]) } });
  const sizeChips = sizes.map((size) =>
    chip(size, { onchange: () => change("sizes", (chosen = []) => toggled(chosen, size)) }),
  );
  const bandChips = bands.map((band) =>
    chip(bandName(band, currency), { onchange: () => change("prices", (range) => withBand(range, band)) }),
  );
  const legend = (what) => [h("span", { class: "unseen" }, `${SLOTS[slot]}: `), what];
  const element = h(
    "section",
    {},
    h("h2", {}, SLOTS[slot]),
    sizes.length > 0 && chips(legend("Size"), sizeChips),
    bands.length > 0 && chips(legend("Price"), bandChips),
  );

  function update(choices) {
    check(sizeChips, (place) => choices.sizes[slot]?.includes(sizes[place]));
    check(bandChips, (place) => overlaps(choices.prices[slot], bands[place]));
  }

  return { element, update };
}

function check(options, isChosen) {
  options.forEach((option, place) => (option.control.checked = isChosen(place)));
}

function bandName([low, high], currency) {
  if (low === 0) return `Under ${money(high, currency)}`;
  return high === NO_LIMIT
    ? `${money(low, currency)} and up`
    : `${money(low, currency)} – ${money(high, currency)}`;
}

function overlaps(range, [low, high]) {
  return Boolean(range) && range[0] < high && low < range[1];
}

/** A range has no gaps: it grows to take in a band, and gives one up along with those above it. */
function withBand(range, band) {
  if (!range) return band;
  if (!overlaps(range, band)) return [Math.min(range[0], band[0]), Math.max(range[1], band[1])];
  if (range[0] < band[0]) return [range[0], band[0]];
  return band[1] < range[1] ? [band[1], range[1]] : null;
}
