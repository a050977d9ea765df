// The dashboard. Each panel asks for its own report, so a slow or failed one holds up no other.

import { newest } from "../api.js";
import { chip } from "../chips.js";
import { admin, failure, unlocked, work } from "../desk/staff.js";
import { fill, h } from "../dom.js";
import { loading } from "../notices.js";
import * as shoppers from "./shoppers.js";
import { snapshot, unmatched } from "./snapshot.js";

const PERIODS = new Map([
  ["1", "24 hours"],
  ["7", "7 days"],
  ["30", "30 days"],
  ["0", "All"],
]);
const UNMATCHED_SHOWN = 12;

class Panel {
  #body = h("div", { class: "stack", tabindex: -1 });
  #latest = newest();

  /** `draw` gets the report, and the query that it answers. */
  constructor(title, report, draw) {
    Object.assign(this, { report, draw });
    const heading = h("header", {}, h("h2", { id: report }, title));
    this.section = h("section", { class: "panel", "aria-labelledby": report }, heading, this.#body);
  }

  async load(query = {}) {
    if (this.#body.contains(document.activeElement)) this.#body.focus(); // its button is about to go
    fill(this.#body, loading("Loading. The other panels do not wait for this one."));
    try {
      const answer = await this.#latest(admin(`/v1/reports/${this.report}?${new URLSearchParams(query)}`));
      fill(this.#body, this.draw(answer, query));
    } catch (refusal) {
      fill(
        this.#body,
        failure("This did not load", refusal, () => this.load(query)),
      );
    }
  }
}

const live = new Panel("The live snapshot", "snapshot", snapshot);
const lonely = new Panel("Items that match nothing", "unmatched", (answer, page) =>
  unmatched(answer, page, turnTo),
);
const [empty, hits, revenue, disliked] = [
  new Panel("Empty boxes", "empty", shoppers.emptyAnswers),
  new Panel("Hit ratios", "hits", shoppers.hits),
  new Panel("Revenue", "revenue", shoppers.revenue),
  new Panel("Disliked items in liked outfits", "disliked", shoppers.disliked),
];

const period = ([value, name]) => chip(name, { type: "radio", name: "days", value });
const periods = h(
  "fieldset",
  { class: "row", onchange: choose },
  h("legend", { class: "unseen" }, "Period"),
  [...PERIODS].map(period),
);

await unlocked();
fill(
  work,
  h("header", { class: "title" }, h("h1", {}, "Dashboard"), periods),
  live.section,
  h("div", { class: "columns abreast" }, empty.section, hits.section),
  [revenue, disliked, lonely].map(({ section }) => section),
);
addEventListener("popstate", loadPeriod);
live.load();
turnTo(0);
loadPeriod();

function turnTo(offset) {
  lonely.load({ offset, count: UNMATCHED_SHOWN });
}

function choose({ target }) {
  history.pushState(null, "", `?days=${target.value}`);
  loadPeriod();
}

function loadPeriod() {
  const asked = new URLSearchParams(location.search).get("days");
  const days = PERIODS.has(asked) ? asked : "30";
  periods.querySelector(`[value="${days}"]`).checked = true;
  for (const panel of [empty, hits, revenue, disliked]) panel.load({ days });
}
