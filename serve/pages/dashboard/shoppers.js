// The panels about what shoppers got and did.

import { figures, number, percent, table } from "../desk/figures.js";
import { h } from "../dom.js";
import { money } from "../money.js";
import { empty } from "../notices.js";
import { counted } from "../words.js";
import { bars, intervals, pairedColumns } from "./plots.js";

const CAUSES = {
  budget: "The budget was too low",
  price_ranges: "The price ranges",
  sizes: "The sizes",
  occasion: "The occasion",
  liked: "The favourites",
  catalogue: "The catalogue lacks a slot",
  audience: "Nothing for the audience",
  stock: "Sold out",
  rules: "A merchandising rule",
  model: "The model lacks a slot pair",
  no_matches: "Nothing matched",
};
const VERDICTS = {
  earns: "Recommendations earn money.",
  loses: "Recommendations lose money.",
  undecided: "Undecided: the interval holds both gains and losses.",
  too_few_buyers: "Too few buyers to tell. Send every order to /v1/sales, and wait until each group has 30.",
};

const note = (text) => h("p", { class: "muted" }, text);

export function emptyAnswers({ boxes, looks }) {
  if (!boxes.asked && !looks.asked)
    return empty("Nothing was asked for", "Choose a longer period, or make a box on the shopper’s page.");
  const causes = (noun, { empty, causes }) =>
    empty > 0 && [
      h("h3", { class: "eyebrow" }, `Why ${noun} were empty`),
      bars(
        causes.map(({ cause, count }) => ({
          name: CAUSES[cause] ?? `The request’s ${cause}`,
          value: count,
          text: number(count),
        })),
        empty,
      ),
    ];
  const rate = ({ empty, asked }, ...nouns) =>
    asked > 0 && [percent(empty / asked, 1), `of ${counted(asked, ...nouns)}`];
  const rates = [rate(boxes, "box", "boxes"), rate(looks, "look")].filter(Boolean);
  return [figures(...rates), causes("boxes", boxes), causes("looks", looks)];
}

export function hits({ shown, judged, items, outfits }) {
  if (!judged)
    return empty(
      "No box has feedback",
      "Choose a longer period, or send likes and dislikes with their box_id.",
    );
  const rows = [
    ["Items liked", items.liked],
    ["Items not disliked", items.not_disliked],
    ["Outfits liked", outfits.liked],
    ["Outfits not disliked", outfits.not_disliked],
  ];
  return [
    figures([number(judged), `of ${counted(shown, "box", "boxes")} had feedback`]),
    h("h3", { class: "eyebrow" }, "Mean share of a box"),
    bars(
      rows.map(([name, value]) => ({ name, value, text: percent(value, 1) })),
      1,
    ),
    note("Liked includes what was put in the cart or bought, and disliked what was returned."),
  ];
}

export function revenue({ verdict, currency, holdout, shown, held_out, gain_per_visitor }) {
  if (!holdout)
    return empty(
      "No group is held out",
      "Start the server with --holdout 0.1, and send a visitor id with requests and orders.",
    );
  const amount = (value) => money(Number(value.toFixed(2)), currency);
  const row = ([name, { value, low, high }]) => {
    const text = low == null ? amount(value) : `${amount(value)} (${amount(low)} to ${amount(high)})`;
    return { name, text, value, low, high };
  };
  const groups = [
    ["Shown", shown],
    ["Held out", held_out],
  ];
  const estimates = [...groups.map(([name, group]) => [name, group.per_visitor]), ["Gain", gain_per_visitor]];
  const cells = ([name, group]) => [
    name,
    number(group.visitors),
    number(group.buyers),
    amount(Math.round(group.revenue)),
  ];
  return h(
    "div",
    { class: "columns" },
    h(
      "div",
      { class: "stack" },
      h("p", { class: `verdict ${verdict}` }, VERDICTS[verdict]),
      table("The two groups", ["Group", "Visitors", "Buyers", "Revenue"], groups.map(cells)),
      note(`${percent(holdout, 1)} of visitors get no recommendations. Revenue is after returns.`),
    ),
    h(
      "div",
      { class: "stack" },
      h("h3", { class: "eyebrow" }, "For each visitor, with 95% intervals"),
      intervals(estimates.filter(([, estimate]) => estimate).map(row)),
      note("The upright line is zero. Decide on a day chosen beforehand, not on the first good one."),
    ),
  );
}

export function disliked(found) {
  if (!found.length)
    return empty(
      "No item was disliked",
      "Choose a longer period, or come back once shoppers have disliked single items.",
    );
  const name = ({ id, item }) => `${item?.title ?? "No longer in the catalogue"} (${id})`;
  const groups = found.map((one) => ({ item: one.item, values: [one.liked_outfits, one.disliked_outfits] }));
  const label = found
    .map((one) => `${name(one)}: ${one.liked_outfits} liked, ${one.disliked_outfits} disliked`)
    .join(". ");
  const rows = found.map((one) => [
    name(one),
    ...[one.dislikes, one.liked_outfits, one.disliked_outfits].map(number),
  ]);
  return [
    note(
      "The items that most shoppers disliked on their own, and the outfits that they are in. One with many liked outfits earns its place.",
    ),
    pairedColumns(
      groups,
      ["Liked outfits", "Disliked outfits"],
      `Outfits of the most disliked items. ${label}.`,
    ),
    h(
      "details",
      {},
      h("summary", {}, "As a table"),
      table("The most disliked items", ["Item", "Dislikes", "Liked outfits", "Disliked outfits"], rows),
    ),
  ];
}
