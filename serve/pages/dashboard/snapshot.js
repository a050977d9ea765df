// The panels about what is being served.

import { figures, number, table } from "../desk/figures.js";
import { h, link } from "../dom.js";
import { photo } from "../look.js";
import { empty } from "../notices.js";
import { SLOTS, counted, listed } from "../words.js";

const HOUR = 3600;
const OVERDUE = 36 * HOUR;
const PROBLEMS_OPEN = 5;

const when = (moment) =>
  new Date(moment).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
const banner = (text) => h("p", { class: "banner" }, text);

export function snapshot({
  release,
  newest_release,
  built,
  age_seconds,
  model,
  report,
  failure,
  rejected_pairs,
}) {
  const seconds = Object.values(report.seconds).reduce((sum, spent) => sum + spent, 0);
  return [
    failure &&
      banner(
        `The refresh of ${when(failure.at)} failed: ${failure.message}. Mend that, and run boxrec refresh again.`,
      ),
    age_seconds > OVERDUE &&
      banner("No refresh has published for over a day and a half. Check the nightly job."),
    newest_release > release &&
      banner(
        `Release ${newest_release} is not being served yet. If that lasts a minute, the server’s log says why.`,
      ),
    figures(
      [age(age_seconds), "old"],
      [number(report.items), "items"],
      [number(report.problem_count), report.problem_count === 1 ? "problem" : "problems"],
      [number(rejected_pairs), "pairs rejected by stylists"],
    ),
    h(
      "p",
      { class: "muted" },
      `Snapshot ${report.snapshot} is release ${release}, built ${when(built)} with model ${model}. `,
      `That refresh encoded ${counted(report.encoded, "photo")} and scored ${counted(report.scored_pairs, "pair")}`,
      ` in ${number(Math.ceil(seconds))}\u00a0s.`,
    ),
    report.problem_count > 0 && problems(report),
  ];
}

function age(seconds) {
  if (seconds >= 48 * HOUR) return counted(Math.floor(seconds / (24 * HOUR)), "day");
  return seconds >= HOUR
    ? counted(Math.floor(seconds / HOUR), "hour")
    : counted(Math.max(0, Math.floor(seconds / 60)), "minute");
}

function problems({ problem_count, problems }) {
  const some = problems.length < problem_count ? `The first ${problems.length} of its` : "Its";
  return h(
    "details",
    { class: "problems", open: problem_count <= PROBLEMS_OPEN },
    h("summary", {}, `${some} ${counted(problem_count, "problem")}, to mend in the catalogue`),
    table(
      "The last refresh’s problems",
      ["Row", "Item", "Problem"],
      problems.map(({ row, id, reason }) => [row, id, reason]),
    ),
  );
}

/** `turn` shows the page that starts at an offset. */
export function unmatched({ found, items }, { offset, count }, turn) {
  if (!found)
    return empty(
      "Every item has a match",
      "All that is for sale matches something in each slot that it needs. Look again after the next refresh.",
    );
  const card = ({ item, lacks }) =>
    h(
      "li",
      {},
      photo(item, ""),
      link(item.url, {}, item.title),
      h("span", { class: "muted" }, item.id),
      h(
        "span",
        { class: "alarm" },
        `Matches no ${listed(
          lacks.map((slot) => SLOTS[slot].toLowerCase()),
          "disjunction",
        )}`,
      ),
    );
  const page = (name, start) =>
    h("button", { disabled: start < 0 || start >= found, onclick: () => turn(start) }, name);
  return [
    h(
      "p",
      { class: "muted" },
      `${counted(found, "item")} for sale can be in no outfit with others of the same audience. Check their photos and slots, stock something to go with them, or force a pair with a rule.`,
    ),
    h("ul", { class: "cards" }, items.map(card)),
    (found > count || offset > 0) &&
      h("div", { class: "row" }, page("Previous", offset - count), page("Next", offset + count)),
  ];
}
