// Like and dislike, for an item or an outfit.

import { h } from "../dom.js";
import { randomId, report } from "../feedback.js";
import { icon, toast } from "./parts.js";

const KINDS = { like: "Like", dislike: "Dislike" };
const MOST_REMEMBERED = 500;

let memory;

/** A browser that blocks storage remembers only while the page is open. */
function remembered() {
  try {
    memory ??= JSON.parse(localStorage.boxrec);
  } catch {
    memory = { visitor: randomId(), opinions: [] };
  }
  return memory;
}

function remember(key, kind) {
  const others = remembered().opinions.filter(([other]) => other !== key);
  memory.opinions = [...others, [key, kind]].slice(-MOST_REMEMBERED);
  try {
    localStorage.boxrec = JSON.stringify(memory);
  } catch {}
}

/** A button shows as pressed once the shop has the opinion. The latest one holds. */
export function opinionButtons(ids, name, shown, onopinion) {
  const key = JSON.stringify(ids);
  let sending = Promise.resolve();
  const buttons = Object.entries(KINDS).map(([kind, verb]) =>
    h(
      "button",
      {
        class: "bare",
        value: kind,
        title: verb,
        "aria-label": `${verb} ${name}`,
        onclick: () => give(kind),
      },
      icon(kind),
    ),
  );

  function mark() {
    const given = remembered().opinions.find(([other]) => other === key)?.[1];
    for (const one of buttons) one.setAttribute("aria-pressed", one.value === given);
  }

  /** One at a time, so that the shop has them in the order in which they were given. */
  function give(kind) {
    onopinion?.(kind);
    sending = sending.then(() => send(kind));
  }

  async function send(kind) {
    try {
      await report({ visitor: remembered().visitor }, kind, ids, shown.box.box_id);
    } catch {
      return toast("We could not save that. Please press it again in a moment.");
    }
    remember(key, kind);
    mark();
  }

  mark();
  return h("div", { class: "opinions" }, buttons);
}
