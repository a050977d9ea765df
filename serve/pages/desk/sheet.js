// The form for one outfit: stars for each piece and for the whole, the mismatches, and the occasion.

import { chip, chips } from "../chips.js";
import { fill, h, svg } from "../dom.js";
import { look, photo } from "../look.js";
import { capitalised } from "../words.js";

const SLOTS = ["top", "bottom", "shoes"];
const ROWS = [...SLOTS, "outfit"];
const STAR = "M12 2.8l2.7 6.1 6.6.6-5 4.4 1.5 6.5L12 17l-5.8 3.4 1.5-6.5-5-4.4 6.6-.6z";
const LEAST_GOOD = 3;

const key = (name) => h("kbd", { "aria-hidden": true }, name);

export class Sheet {
  #rated = {}; // by row, where the stylist has chosen

  /** `save` gets the judgement's fields. `draft` is an earlier sheet's, to go on from. */
  constructor(question, occasions, { save, skip }, draft = { occasion: question.occasion, mismatch: [] }) {
    this.question = question;
    this.#rated = { ...draft.rated };
    this.hint = h("p", { class: "hint", role: "status" });
    const onsubmit = (event) => {
      event.preventDefault();
      if (this.#rated.outfit) return save(this.judgement);
      fill(this.hint, h("span", { class: "alarm" }, "Give the outfit from 1 to 5 stars first."));
      this.focus();
    };
    this.form = h(
      "form",
      {
        class: "sheet",
        "aria-label": "Judgement",
        onsubmit,
        onchange: ({ target }) => this.#changed(target),
      },
      look(question.items, (item) => h("figure", { "data-slot": item.slot }, photo(item, ""), caption(item))),
      h(
        "div",
        { class: "marks" },
        occasionRow([...new Set([...occasions, draft.occasion])], draft.occasion),
        ROWS.map((row) => starRow(row, draft.mismatch.includes(row))),
        this.hint,
        h("div", { class: "row" }, h("button", { class: "primary" }, "Save", key("Enter")), skipButton(skip)),
      ),
    );
    this.#draw();
  }

  get draft() {
    const data = new FormData(this.form);
    return { occasion: data.get("occasion"), mismatch: data.getAll("mismatch"), rated: this.#rated };
  }

  get judgement() {
    const { occasion, mismatch } = this.draft;
    const [items, stars] = [this.question.items.map(({ id }) => id), SLOTS.map((slot) => this.#stars(slot))];
    return { items, occasion, mismatch, stars, rating: this.#rated.outfit };
  }

  focus(row = "outfit") {
    const stars = [...this.form.elements[row]];
    (stars.find((star) => star.checked) ?? stars[0]).focus({ preventScroll: true });
  }

  /** Says whether the key is one of the sheet's. */
  press(key) {
    const focused = ROWS.indexOf(document.activeElement.name);
    const step = focused >= 0 && { ArrowDown: 1, ArrowUp: ROWS.length - 1 }[key];
    const slot = SLOTS.find((slot) => slot[0] === key.toLowerCase());
    if (step) {
      this.focus(ROWS[(focused + step) % ROWS.length]);
    } else if (/^[1-5]$/.test(key)) {
      this.#rated[ROWS.at(focused)] = Number(key);
      this.#draw();
      this.focus(focused < 0 ? undefined : ROWS[focused + 1]);
    } else if (slot || key.toLowerCase() === "o") {
      (slot ? this.#mismatch(slot) : this.#nextOccasion()).click();
      if (focused < 0) this.focus(); // or Enter would press whichever button was last used
    } else {
      return false;
    }
    return true;
  }

  #mismatch(slot) {
    return this.form.querySelector(`[name=mismatch][value=${slot}]`);
  }

  #nextOccasion() {
    const occasions = [...this.form.querySelectorAll("[name=occasion]")];
    return occasions[(occasions.findIndex((one) => one.checked) + 1) % occasions.length];
  }

  /** Until it is rated, a piece has the outfit's stars, or one if it is a mismatch. */
  #stars(row) {
    return this.#rated[row] ?? (this.#mismatch(row)?.checked ? 1 : this.#rated.outfit);
  }

  #changed({ name, value }) {
    if (ROWS.includes(name)) this.#rated[name] = Number(value);
    this.#draw();
  }

  #draw() {
    for (const row of ROWS) {
      for (const star of this.form.elements[row]) star.checked = Number(star.value) === this.#stars(row);
    }
    const { mismatch } = this.draft;
    for (const piece of this.form.querySelectorAll("figure")) {
      piece.classList.toggle("mismatched", mismatch.includes(piece.dataset.slot));
    }
    fill(this.hint, meaning(mismatch, this.#rated.outfit));
  }
}

function meaning(mismatch, rating) {
  if (mismatch.length > 1) return "No two of these pieces go together.";
  if (mismatch.length) return `The other two go together, but not with the ${mismatch[0]}.`;
  if (!rating) return "Mark any piece that does not belong, and rate the outfit.";
  return rating >= LEAST_GOOD
    ? "These three go together."
    : "A poor outfit. Mark the piece at fault to keep it out of boxes.";
}

function caption({ slot, title }) {
  return h("figcaption", {}, h("span", { class: "eyebrow" }, slot), h("span", {}, title));
}

function skipButton(onclick) {
  return h("button", { type: "button", onclick }, "Skip", key("N"));
}

function occasionRow(occasions, chosen) {
  const option = (value) =>
    chip(capitalised(value), { type: "radio", name: "occasion", value, checked: value === chosen });
  return chips(["Occasion", key("O")], occasions.map(option), { class: "occasion" });
}

function starRow(name, checked) {
  const star = (value) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name, value, "aria-label": `${value} of 5 stars` }),
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: STAR })),
    );
  const box = { name: "mismatch", value: name, checked, "aria-label": `Mismatch: ${name}` };
  return h(
    "div",
    { class: `mark ${name}` },
    h("span", { id: `${name}-stars` }, capitalised(name)),
    h(
      "div",
      { class: "stars", role: "radiogroup", "aria-labelledby": `${name}-stars` },
      [1, 2, 3, 4, 5].map(star),
    ),
    SLOTS.includes(name) ? chip(["Mismatch", key(capitalised(name)[0])], box) : key("1–5"),
  );
}
