// How much has been judged, how often stylists agree, and the label file.

import { newest } from "../api.js";
import { fill, h } from "../dom.js";
import { loading } from "../notices.js";
import { figures, number, percent, table } from "./figures.js";
import { admin, advice, failure } from "./staff.js";

const ALPHA =
  "Agreement is how often two stylists both pass an outfit or both reject it. Alpha (Krippendorff’s) is 1 if they always do, and 0 if no more often than by chance.";
const ALONE =
  "No outfit has two judgements yet. Ask a colleague to open the desk: they are shown your outfits first.";

export class Agreement {
  #body = h("div", {}, loading("Counting the judgements…"));
  #complaint = h("p", { class: "alarm", role: "alert" });
  #latest = newest();

  /** `sent` waits for the outbox, so that the file has all that it can. */
  constructor(sent) {
    const download = h(
      "button",
      { onclick: () => sent().then(() => this.#download()) },
      "Download the labels",
    );
    const heading = h("header", {}, h("h2", {}, "Agreement"), download);
    this.section = h("section", { class: "panel" }, heading, this.#complaint, this.#body);
  }

  async refresh() {
    try {
      fill(this.#body, report(await this.#latest(admin("/v1/reports/agreement"))));
    } catch (refusal) {
      fill(
        this.#body,
        failure("The agreement did not load", refusal, () => this.refresh()),
      );
    }
  }

  async #download() {
    fill(this.#complaint);
    try {
      const href = URL.createObjectURL(await admin("/v1/labels/judgements"));
      h("a", { href, download: "judgements.csv" }).click();
    } catch (refusal) {
      fill(this.#complaint, `The labels did not download. ${advice(refusal)}`);
    }
  }
}

function report({ outfits, compared, complete, agreement, alpha, annotators }) {
  const totals = figures(
    [number(outfits), "outfits judged"],
    [number(complete), "by three stylists"],
    [percent(agreement), "agreement"],
    [alpha?.toFixed(2) ?? "–", "alpha"],
  );
  const rows = annotators.map((one) => [one.annotator, number(one.judgements), percent(one.agreement)]);
  return h(
    "div",
    { class: "columns" },
    h("div", { class: "stack" }, totals, h("p", { class: "muted" }, compared ? ALPHA : ALONE)),
    rows.length > 0 && table("Stylists", ["Stylist", "Judged", "Agreement"], rows),
  );
}
