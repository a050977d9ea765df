// Numbers and tables, as the staff's pages write them.

import { h } from "../dom.js";

export const number = (value) => value.toLocaleString();

export function percent(share, digits = 0) {
  return share?.toLocaleString(undefined, { style: "percent", maximumFractionDigits: digits }) ?? "–";
}

/** Large figures, each as `[value, what it is]`. */
export function figures(...pairs) {
  const figure = ([value, name]) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return h("dl", { class: "figures" }, pairs.map(figure));
}

/** The first cell of each row heads it. */
export function table(caption, headings, rows) {
  const row = ([first, ...rest]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", {}, cell)),
    );
  return h(
    "table",
    {},
    h("caption", { class: "unseen" }, caption),
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        headings.map((heading) => h("th", { scope: "col", class: "eyebrow" }, heading)),
      ),
    ),
    h("tbody", {}, rows.map(row)),
  );
}
