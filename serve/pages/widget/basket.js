// Items to tick and choose sizes for, their total, and the button that hands them to the cart.

import { fill, h, link } from "../dom.js";
import { photo } from "../look.js";
import { money } from "../money.js";

/** `sizes` holds the size last chosen for each slot, which other items of the slot then start from. */
export function basket(items, sizes, { answer, products, say, onadd }) {
  const lines = items.map(line);
  const total = h("strong");
  const add = h("button", { class: "primary", onclick: submit });
  const status = h("p", { role: "status" });
  const ticked = () => lines.filter(({ tick }) => tick.checked);
  let isAdding = false;

  function line(item) {
    const variants = products.get(item.id)?.variants ?? [];
    const tick = h("input", {
      type: "checkbox",
      "aria-label": say("include", item),
      checked: variants.length > 0,
      disabled: !variants.length,
      onchange: update,
    });
    const onchange = () => {
      sizes.set(item.slot, select.value);
      update();
    };
    const options = variants.map(({ size }) =>
      h("option", { value: size, selected: size === item.variant?.size }, size),
    );
    const select = h(
      "select",
      { "aria-label": say("sizeOf", item), onchange },
      variants.length > 1 && h("option", { value: "" }, say("size")),
      options,
    );
    const price = h("p", { class: "muted" });
    const element = h(
      "li",
      {},
      h(
        "label",
        {},
        photo(item, ""),
        tick,
        item.id === answer.item?.id && h("span", { class: "tag" }, say("thisItem")),
      ),
      link(item.url, { class: "title" }, item.title),
      price,
      variants.some(({ size }) => size) && select,
    );
    const variant = () => (variants.length > 1 ? variants[select.selectedIndex - 1] : variants[0]);
    return { item, variants, element, tick, select, price, variant };
  }

  function priceOf({ item, variant }) {
    return (variant() ?? item).price;
  }

  function update() {
    for (const one of lines) {
      const usual = sizes.get(one.item.slot);
      if (!one.variant() && one.variants.some(({ size }) => size === usual)) one.select.value = usual;
      one.select.removeAttribute("aria-invalid");
      fill(one.price, one.variants.length ? money(priceOf(one), answer.currency) : say("soldOut"));
    }
    const sum = ticked().reduce((sum, one) => sum + priceOf(one), 0);
    fill(total, money(sum, answer.currency));
    fill(add, say("add", { count: ticked().length })).disabled = !ticked().length;
    fill(status);
  }

  async function submit() {
    const unsized = ticked().find(({ variant }) => !variant());
    if (unsized) {
      fill(status, say("chooseSize", unsized.item));
      unsized.select.setAttribute("aria-invalid", true);
      return unsized.select.focus();
    }
    if (isAdding) return;
    isAdding = true;
    const added = onadd(ticked().map(({ item, variant }) => ({ item: item.id, ...variant() })));
    fill(
      status,
      say(
        await added.then(
          () => "added",
          () => "notAdded",
        ),
      ),
    );
    isAdding = false;
  }

  update();
  return h(
    "div",
    { class: "basket" },
    h(
      "ul",
      {},
      lines.map(({ element }) => element),
    ),
    h("div", { class: "checkout" }, h("p", {}, say("total"), " ", total), add, status),
  );
}
