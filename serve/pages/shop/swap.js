// A dialog with the pieces that could take one piece's place.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { photo } from "../look.js";
import { money } from "../money.js";
import { empty, loading } from "../notices.js";
import { counted } from "../words.js";
import { NO_LIMIT } from "./choices.js";
import { button, caption, icon, itemCard, trouble } from "./parts.js";

const SHOWN = 8;
const STRETCH = 1.5; // times the piece's price, by which a swap may go over the budget

/** Calls `onchoice` with the new item, or null to leave the place empty, and the budget that it takes. */
export function chooseSwap(item, request, { total, currency }, onchoice) {
  const options = h("div");
  const close = () => dialog.close();
  const header = h(
    "header",
    {},
    photo(item, ""),
    h("div", {}, h("p", { class: "eyebrow" }, "Swap"), h("h2", { id: "swap-title" }, item.title)),
    h("button", { class: "bare", "aria-label": "Close", onclick: close }, icon("close")),
  );
  const leaveOut = button("quiet", () => choose(null), "Just leave it out");
  const handlers = { onclose: () => dialog.remove(), onclick: ({ target }) => target === dialog && close() };
  const content = h("div", {}, header, options, leaveOut);
  const dialog = h("dialog", { class: "swap", "aria-labelledby": "swap-title", ...handlers }, content);

  function choose(other, budget = request.budget) {
    close();
    onchoice(other, budget);
  }

  function option({ item: other, adds, covers }) {
    const cost = Number((total - item.price + other.price).toFixed(3));
    const raised = cost > request.budget ? Math.ceil(cost) : undefined;
    const facts = caption(other, `${money(other.price, currency)} · ${counted(adds || covers, "outfit")}`);
    const warning =
      raised && h("span", { class: "raised" }, `Raises the budget to ${money(raised, currency)}`);
    return itemCard(other, { onclick: () => choose(other, raised) }, facts, warning);
  }

  async function load() {
    fill(options, loading("Finding what else goes with your box."));
    try {
      const found = await replacements(item, request);
      const advice = "Widen your sizes or price ranges, or leave this piece out.";
      if (found.length) fill(options, h("ul", { class: "rack" }, found.map(option)));
      else fill(options, empty("Nothing else fits here", advice));
    } catch (error) {
      fill(options, trouble("We could not look for a swap", error, load));
    }
  }

  addEventListener("popstate", close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  load();
}

/** A box tends to spend its budget, so that few others fit. Dearer ones fill the list up. */
async function replacements(item, request) {
  const ask = async (changes) =>
    (await call("/v1/boxes/swap", { body: { ...request, ...changes } })).replacements;
  const within = await ask({ count: SHOWN });
  if (within.length === SHOWN) return within;
  const exclude = [...request.exclude, ...within.map((one) => one.item.id)];
  const budget = Math.min(request.budget + STRETCH * item.price, NO_LIMIT);
  return [...within, ...(await ask({ count: SHOWN - within.length, exclude, budget }))];
}
