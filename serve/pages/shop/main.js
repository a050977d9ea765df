// Shows the step that the address names. A step is `{element, update(choices, shop)}`.

import { call, newest } from "../api.js";
import { fill, h } from "../dom.js";
import { empty } from "../notices.js";
import { SLOTS } from "../words.js";
import { boxStep } from "./box.js";
import { fromAddress, toAddress } from "./choices.js";
import { favouritesStep } from "./favourites.js";
import { fitStep } from "./fit.js";
import { dropsOccasion, meetItems } from "./links.js";
import { startAgain, trouble } from "./parts.js";
import { startStep } from "./start.js";

const NAMES = { start: "Start", ...SLOTS, fit: "Sizes and budget", box: "Your box" };
const STEPS = { start: startStep, fit: fitStep, box: boxStep };

const main = document.getElementById("step");
const nav = document.getElementById("steps");
const latest = newest();
let overview, shown;

/** What a step may do. */
const page = {
  items: new Map(), // those met so far, by id
  get choices() {
    return fromAddress(location.search);
  },
  /** Back goes to the step before, or undoes a change to the box. A repeat adds to the change before it. */
  go(changes, isRepeat = false) {
    const isNewPlace = "step" in changes || (shown.step === "box" && !isRepeat);
    history[isNewPlace ? "pushState" : "replaceState"](null, "", toAddress({ ...page.choices, ...changes }));
    show();
  },
  /** For a change of mind, after which the box is chosen afresh. */
  choose: (changes, isRepeat) => page.go({ pieces: [], ...changes }, isRepeat),
  /** Asks again whether the pieces that the address names are for sale. */
  recheck() {
    for (const id of [...page.choices.kept, ...page.choices.pieces]) page.items.delete(id);
    show();
  },
  onward: (shop) => page.go({ step: steps(shop)[steps(shop).indexOf(shown.step) + 1] }),
};

function steps(shop) {
  return ["start", ...shop.slots.map(({ slot }) => slot), "fit", "box"];
}

async function show() {
  main.setAttribute("aria-busy", Boolean(shown));
  try {
    const [shop] = await latest(Promise.all([shopFor(page.choices), meetItems(page)]));
    if (dropsOccasion(page.choices, shop)) return show();
    if (shop.budget) draw(page.choices, shop);
    else
      halt(
        empty(
          "The rails are bare",
          "Too little is in stock for an outfit. Choose again, or come back soon.",
          startAgain("primary"),
        ),
      );
  } catch (error) {
    if (error.status === undefined) throw error;
    overview = null;
    halt(trouble("We could not open the shop", error, show));
  }
  main.removeAttribute("aria-busy");
}

function shopFor({ gender, age, occasion }) {
  const body = { gender, age_group: age, occasion };
  const key = JSON.stringify(body);
  if (overview?.key !== key) overview = { key, answer: call("/v1/overview", { body }) };
  return overview.answer;
}

function draw(choices, shop) {
  const step = steps(shop).includes(choices.step) ? choices.step : "start";
  const isNew = shown?.step !== step || (step !== "start" && shown.shop !== shop);
  const isFirst = shown === undefined;
  if (isNew) {
    shown = { step, shop, ...(STEPS[step] ?? favouritesStep)(page, shop, step) };
    fill(main, shown.element);
    document.title = step === "start" ? "The Box" : `${NAMES[step]} · The Box`;
  }
  shown.update(choices, shop);
  const links = steps(shop).map((other) => stepLink({ ...choices, step: other }));
  fill(nav, links);
  if (isNew) arrive(isFirst);
}

function stepLink(choices) {
  const { step } = choices;
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (step !== shown.step) page.go({ step });
  };
  const current = step === shown.step ? "step" : null;
  return h("li", {}, h("a", { href: toAddress(choices), "aria-current": current, onclick }, NAMES[step]));
}

function arrive(isFirst) {
  const { offsetLeft, offsetWidth } = nav.querySelector("[aria-current]");
  nav.scrollLeft = offsetLeft + (offsetWidth - nav.clientWidth) / 2;
  if (isFirst) return;
  scrollTo(0, 0);
  main.querySelector("h1").focus({ preventScroll: true });
}

function halt(notice) {
  shown = null;
  fill(nav);
  fill(main, h("h1", { class: "unseen" }, "The Box"), notice);
}

addEventListener("popstate", show);
show();
