// An item's photo, an outfit laid out as a look, and the order of looks.

import { address } from "./api.js";
import { h } from "./dom.js";

const FRAME = 3 / 4;
const MOST_CROPPED = 0.12; // of a photo's width or height, to fill the frame
const PROMINENCE = ["dress", "top", "bottom", "shoes", "outerwear", "bag"];

/** A thumbnail in its frame. Give an empty `alt` where the title stands beside it. */
export function photo(item, alt = item.title) {
  const frame = h("span", { class: "photo", "data-item": item.id, "data-slot": item.slot });
  const onload = ({ target }) => {
    const cropped = Math.abs(Math.log(target.naturalWidth / target.naturalHeight / FRAME));
    frame.classList.toggle("whole", cropped > MOST_CROPPED);
  };
  frame.append(h("img", { alt, loading: "lazy", onload, src: address(item.thumbnail) }));
  return frame;
}

/** The dress or the top is large, and the others stand beside it as they are worn. `show` draws one item. */
export function look(items, show = (item) => photo(item)) {
  const ordered = items.toSorted((a, b) => PROMINENCE.indexOf(a.slot) - PROMINENCE.indexOf(b.slot));
  return h("div", { class: "look" }, ordered.map(show));
}

/** The best first, then each time the best of those whose items have been seen least, so that they vary. */
export function mixed(outfits) {
  const [left, ordered, seen] = [[...outfits], [], new Map()];
  while (left.length) {
    const wear = left.map(({ items }) => items.reduce((sum, id) => sum + (seen.get(id) ?? 0), 0));
    const [next] = left.splice(wear.indexOf(Math.min(...wear)), 1);
    for (const id of next.items) seen.set(id, (seen.get(id) ?? 0) + 1);
    ordered.push(next);
  }
  return ordered;
}
