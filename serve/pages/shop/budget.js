// The budget: a slider over the shop's usual range, and a field for any amount.

import { h } from "../dom.js";
import { NO_LIMIT, asBudget } from "./choices.js";

const REPEAT = 400; // ms. A held arrow key makes one change, not dozens.

/** While the slider is held, `preview(amount)` is awaited for its latest place, one call at a time. */
export function budgetControl(page, shop, preview = async () => {}) {
  const { least, usual, most, step } = shop.budget;
  const field = h("input", {
    id: "budget",
    type: "number",
    inputmode: "decimal",
    min: 0,
    max: NO_LIMIT,
    step: "any",
    onchange: settle,
  });
  const slider = h("input", {
    type: "range",
    "aria-label": "Drag the budget",
    min: least,
    max: most,
    step,
    oninput: drag,
    onchange: settle,
    onpointerup: (event) => setTimeout(() => isHeld && settle(event)), // let go where it began
  });
  const label = h(
    "label",
    { class: "eyebrow", for: "budget" },
    shop.currency ? `Budget, ${shop.currency}` : "Budget",
  );
  let isHeld, isAsking, settled;

  function set(amount) {
    field.value = slider.value = amount;
    slider.style.setProperty("--filled", `${(100 * (slider.value - least)) / (most - least || 1)}%`);
  }

  async function drag() {
    isHeld = true;
    set(slider.value);
    if (isAsking) return;
    isAsking = true;
    for (let asked; isHeld && asked !== slider.value;) await preview(Number((asked = slider.value)));
    isAsking = false;
  }

  function settle({ target, timeStamp }) {
    isHeld = false;
    const budget = asBudget(target.value);
    if (budget) page.choose({ budget }, timeStamp - settled < REPEAT);
    else update(page.choices);
    settled = timeStamp;
  }

  function update({ budget = usual }) {
    set(budget);
  }

  return { element: h("div", { class: "budget" }, label, field, slider), update };
}
