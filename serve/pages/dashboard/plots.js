// Inline SVG. Widths are in percent, so that text keeps its size on any screen.

import { h, svg } from "../dom.js";
import { photo } from "../look.js";

const HEIGHT = 220; // px, of the columns
const HEADROOM = 20; // for the figure over the tallest

const share = (part) => `${100 * part}%`;

/** Rows of `{name, value, text}`, each with a bar on which `most` is the whole width. */
export function bars(rows, most) {
  const bar = (value) => [track(), svg("rect", { y: 4, height: 8, width: share(value / most) })];
  return ruled(rows, ({ value }) => bar(value));
}

/** Rows of `{name, text, value, low, high}` on one scale, which has a line at zero. */
export function intervals(rows) {
  const ends = [0, ...rows.flatMap(({ value, low, high }) => [low ?? value, high ?? value])];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const at = (value) => share(0.02 + (0.96 * (value - least)) / (most - least || 1));
  return ruled(rows, ({ value, low, high }) => [
    track(),
    svg("line", { class: "zero", x1: at(0), x2: at(0), y1: 0, y2: 16 }),
    svg("line", { class: "interval", x1: at(low ?? value), x2: at(high ?? value), y1: 8, y2: 8 }),
    svg("circle", { cx: at(value), cy: 8, r: 5 }),
  ]);
}

/** Two columns over each item's photo. `groups` are `{item, values}`, and `label` stands in for the drawing. */
export function pairedColumns(groups, names, label) {
  const most = Math.max(1, ...groups.flatMap(({ values }) => values));
  const column = (value, place, series) => {
    const [height, width] = [(value / most) * (HEIGHT - HEADROOM), 0.4 / groups.length];
    const x = (place + 0.1) / groups.length + series * width;
    return [
      svg("rect", {
        class: `series-${series}`,
        x: share(x),
        y: HEIGHT - height,
        width: share(0.92 * width),
        height,
      }),
      svg("text", { x: share(x + 0.46 * width), y: HEIGHT - height - 6 }, value),
    ];
  };
  const columns = groups.map(({ values }, place) =>
    values.map((value, series) => column(value, place, series)),
  );
  return h(
    "figure",
    { class: "paired", "--groups": groups.length },
    h(
      "figcaption",
      { class: "row" },
      names.map((name, series) => h("span", { class: `legend series-${series}` }, name)),
    ),
    svg("svg", { role: "img", "aria-label": label, height: HEIGHT }, columns),
    h(
      "div",
      { class: "under" },
      groups.map(({ item }) => (item ? photo(item) : h("span", { class: "photo" }))),
    ),
  );
}

function track() {
  return svg("line", { class: "track", x1: 0, x2: "100%", y1: 8, y2: 8 });
}

/** Each row's name and figure are text, so its drawing adds nothing for a screen reader. */
function ruled(rows, draw) {
  const row = (one) =>
    h(
      "li",
      {},
      h("span", {}, one.name),
      h("span", {}, one.text),
      svg("svg", { "aria-hidden": true, height: 16 }, draw(one)),
    );
  return h("ul", { class: "ruled" }, rows.map(row));
}
