// The result: what the box comes to, its pieces and its outfits.

import { call, newest } from "../api.js";
import { fill, h } from "../dom.js";
import { money } from "../money.js";
import { loading } from "../notices.js";
import { audienceName, counted } from "../words.js";
import { budgetControl } from "./budget.js";
import { boxRequest } from "./choices.js";
import { edits } from "./edits.js";
import { noBox } from "./nobox.js";
import { outfitList } from "./outfits.js";
import { button, heading, trouble } from "./parts.js";
import { pieceList } from "./pieces.js";

export function boxStep(page, shop) {
  const latest = newest();
  const budget = budgetControl(page, shop, (amount) => load({ ...page.choices, pieces: [], budget: amount }));
  const title = heading("One moment");
  const remark = h("p", { class: "muted" });
  const waiting = loading("Choosing your pieces. They will appear here.");
  const notice = h("div", {}, waiting);
  const shown = { box: null, request: null, isLoading: false };
  const outfits = outfitList(shown, () => pieces.select(null));
  const pieces = pieceList(shown, edits(page, shop, shown), outfits);
  const contents = h("div", { class: "contents", hidden: true }, pieces.element, outfits.element);
  const summary = h(
    "div",
    { "aria-live": "polite" },
    h("p", { class: "eyebrow" }, whose(page.choices, shop)),
    title,
    remark,
  );
  const element = h("div", {}, h("div", { class: "summary" }, summary, budget.element), notice, contents);

  /** Settles once the server has answered, even if a newer request has replaced this one. */
  function load(choices) {
    const body = boxRequest(choices, shop);
    if (shown.request === JSON.stringify(body)) return;
    shown.request = JSON.stringify(body);
    setLoading(true);
    const asked = call("/v1/boxes", { body });
    latest(asked).then((box) => draw(box, body.budget), fail);
    return asked.catch(() => {});
  }

  function setLoading(isLoading) {
    shown.isLoading = isLoading;
    for (const part of [notice, contents]) part.setAttribute("aria-busy", isLoading && !waiting.isConnected);
  }

  function draw(box, amount) {
    for (const item of [...box.items, ...box.owned]) page.items.set(item.id, item);
    shown.box = box;
    if (box.items.length) announce(headline(box, amount), remarks(box, page), null);
    else announce("No box yet", null, noBox(box, page));
    contents.hidden = !box.items.length && !box.owned.length;
    outfits.draw();
    pieces.draw(page.choices);
    if (box.retry?.include) page.recheck();
  }

  function fail(error) {
    shown.request = null;
    announce(
      "No box yet",
      null,
      trouble("We could not make your box", error, () => load(page.choices)),
    );
    contents.hidden = true;
  }

  function announce(line, smallPrint, message) {
    if (notice.contains(document.activeElement)) title.focus({ preventScroll: true });
    fill(title, line);
    fill(remark, smallPrint);
    fill(notice, message);
    setLoading(false);
  }

  function update(choices) {
    budget.update(choices);
    load(choices);
    if (shown.box) pieces.draw(choices);
  }

  return { element, update };
}

function whose({ occasion }, shop) {
  return ["Your box", shop.audiences.length > 1 && audienceName(shop, shop.audiences), occasion]
    .filter(Boolean)
    .join(" · ");
}

function headline({ items, outfits, total, currency }, budget) {
  const spent = `${money(total, currency)} of ${money(budget, currency)}`;
  const pieces = h("span", {}, counted(items.length, "piece"), ",");
  return [pieces, " ", h("em", {}, counted(outfits.length, "outfit"), ","), " ", h("span", {}, spent)];
}

function remarks(box, page) {
  const worn = box.owned.filter((item) => item.outfits.length).length;
  return [
    box.outfits.length > 0 && `That is ${money(box.cost_per_outfit, box.currency)} an outfit. `,
    worn > 0 && `They go with ${counted(worn, "piece")} of your own. `,
    box.notes.some(({ code }) => code === "layers") &&
      "We could not fit in all the layers that you asked for. ",
    button("quiet", () => page.go({ step: "fit" }), "Change sizes and prices"),
  ];
}
