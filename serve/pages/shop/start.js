// The first step: who the box is for, and the occasion.

import { call, newest } from "../api.js";
import { chip, chips } from "../chips.js";
import { fill, h } from "../dom.js";
import { photo } from "../look.js";
import { audienceName, capitalised } from "../words.js";
import { filters, fromAddress } from "./choices.js";
import { button, heading, icon } from "./parts.js";

const PROMISE = "Show us what you like and set a budget. We find the pieces that go together in most ways.";
const MOST_OCCASIONS = 12;

export function startStep(page, first) {
  const latest = newest();
  const occasions = h("div");
  const windowDisplay = h("div", { class: "window", "aria-hidden": true });
  const audiences = first.audiences.map(({ gender, age_group }) =>
    chip(audienceName({ gender, age_group }, first.audiences), {
      type: "radio",
      name: "audience",
      value: `${gender} ${age_group}`,
      onchange: () => page.go({ ...fromAddress(""), occasion: null, gender, age: age_group }),
    }),
  );
  const element = h(
    "div",
    { class: "start" },
    h(
      "div",
      { class: "welcome" },
      heading("A few pieces.", h("br"), h("em", {}, "Many outfits.")),
      h("p", { class: "lead" }, PROMISE),
      audiences.length > 1 && chips("Shopping for", audiences),
      occasions,
      h(
        "div",
        { class: "row onward" },
        button("primary", () => page.onward(shop), "Pick favourites", icon("onward")),
        button("quiet", () => page.go({ step: "box" }), "Skip to my box"),
      ),
    ),
    windowDisplay,
  );
  let shop, listedFor;

  function occasionChip(occasion) {
    const onchange = () => page.choose({ occasion, prices: {} });
    return chip(capitalised(occasion || "anything"), {
      type: "radio",
      name: "occasion",
      value: occasion,
      onchange,
    });
  }

  /** It is decoration, so the page does without it where it cannot be had. */
  async function dressWindow(choices) {
    const asked = shop.slots
      .slice(0, 3)
      .map(({ slot }) => call("/v1/items/varied", { body: { ...filters(choices, shop), slot, count: 2 } }));
    const racks = await latest(Promise.all(asked).catch(() => []));
    const columns = racks.map(({ items }) => h("div", {}, ...items.map((item) => photo(item, ""))));
    fill(windowDisplay, columns);
  }

  function update(choices, current) {
    if (shop === current) return;
    shop = current;
    const audience = `${shop.gender} ${shop.age_group}`;
    if (listedFor !== audience) {
      const options = ["", ...shop.occasions.slice(0, MOST_OCCASIONS)].map(occasionChip);
      fill(occasions, shop.occasions.length > 1 && chips("Occasion", options));
      listedFor = audience;
    }
    const chosen = { audience, occasion: choices.occasion ?? "" };
    for (const input of element.querySelectorAll("input")) input.checked = input.value === chosen[input.name];
    dressWindow(choices);
  }

  return { element, update };
}
