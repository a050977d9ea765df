// The stylist's desk. A few outfits are kept in hand, so that the next is there as soon as one is saved.

import { address } from "../api.js";
import { fill, h } from "../dom.js";
import { empty, loading } from "../notices.js";
import { counted, listed } from "../words.js";
import { Agreement } from "./agreement.js";
import { Outbox } from "./outbox.js";
import { Sheet } from "./sheet.js";
import { admin, advice, ask, failure, unlocked, work } from "./staff.js";

const NAME = "boxrec stylist";
const IN_HAND = 3;
const MOST_UNDONE = 50; // after a reload
const MOST_SKIPPED = 200; // the server's limit
const KEYS =
  "1 to 5 set the outlined stars, and ↑ and ↓ move to another row. A piece has the outfit’s stars until you rate it.";

await unlocked();
if (!sessionStorage.getItem(NAME)) await askForName();
const annotator = sessionStorage.getItem(NAME);
const DONE = `boxrec done ${address("/")} ${annotator}`;

const outbox = new Outbox({ saved, delayed, refused });
const agreement = new Agreement(() => outbox.send());
const hand = []; // questions, the first of which is on show
const done = JSON.parse(sessionStorage.getItem(DONE)) ?? []; // this tab's judgements, for undo
let met = unsent(); // outfits that the server should not send again
let occasions = [];
let sheet, dealing;

const stage = h("div");
const news = h("p", { class: "muted", role: "status" });
const backlog = h("div", { class: "banner", role: "alert" });
const undoButton = h(
  "button",
  { class: "quiet", disabled: true, onclick: undo },
  "Undo",
  h("kbd", { "aria-hidden": true }, "U"),
);
const rename = h(
  "button",
  { class: "quiet", onclick: () => askForName().then(() => location.reload()) },
  "Change",
);
fill(
  work,
  h(
    "header",
    { class: "title" },
    h("h1", {}, "Does it go together?"),
    h("p", { class: "muted" }, `Judging as ${annotator} `, rename),
  ),
  backlog,
  stage,
  h("div", { class: "last" }, undoButton, news, h("p", { class: "muted keys" }, KEYS)),
  agreement.section,
);
work.hidden = false;
document.addEventListener("keydown", press);
show();
outbox.send();
agreement.refresh();

function askForName() {
  const text = "Use the same name each time, so that you are never asked about an outfit twice.";
  const field = {
    maxlength: 60,
    pattern: ".*\\S.*",
    autocomplete: "name",
    value: localStorage.getItem(NAME),
  };
  return ask({ title: "Who is judging?", text, label: "Your name", field }, (name) => {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(NAME, name);
  });
}

function unsent() {
  return outbox.letters.flatMap(({ judgement }) => (judgement ? [judgement.items] : []));
}

function show(draft) {
  sheet = hand[0] && new Sheet(hand[0], occasions, { save, skip: next }, draft);
  fill(stage, sheet?.form ?? loading("Choosing an outfit…"));
  sheet?.focus();
  undoButton.disabled = !done.length;
  sessionStorage.setItem(DONE, JSON.stringify(done.slice(-MOST_UNDONE)));
  if (hand.length < IN_HAND) deal();
}

async function deal() {
  if (dealing) return;
  let otherwise = finished;
  dealing = true;
  try {
    const body = { annotator, count: IN_HAND, skip: met.slice(-MOST_SKIPPED) };
    const queue = await admin("/v1/desk/outfits", { body });
    occasions = queue.occasions;
    for (const question of queue.outfits) {
      hand.push(question);
      met.push(question.items.map(({ id }) => id));
      for (const { thumbnail } of question.items) new Image().src = address(thumbnail);
    }
  } catch (refusal) {
    otherwise = () => failure("No outfit came", refusal, () => show());
  }
  dealing = false;
  if (!hand.length) fill(stage, otherwise());
  else if (!sheet) show();
}

function finished() {
  const onclick = () => {
    met = unsent();
    show();
  };
  const advice =
    "The desk asks about a top, a bottom and shoes that are for sale together, and has none that you have not seen. Download the labels to train on, and come back after the next refresh.";
  return empty("Nothing left to judge", advice, h("button", { onclick }, "Look again, at skipped ones too"));
}

function next() {
  hand.shift();
  show();
}

function save(fields) {
  done.push({ id: outbox.judge({ annotator, ...fields }), question: hand[0], draft: sheet.draft });
  fill(news, "Saving…");
  next();
}

function undo() {
  if (!done.length) return;
  const { id, question, draft } = done.pop();
  outbox.undo(id);
  hand.unshift(question);
  met.push(question.items.map((item) => item.id));
  fill(news, "Taken back. Judge it again, or skip it.");
  show(draft);
}

function press(event) {
  if (work.hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { u: undo, n: sheet && next }[event.key.toLowerCase()];
  if (action && !event.repeat) action();
  if (action || sheet?.press(event.key)) event.preventDefault();
}

function saved({ id, judgement }, answer) {
  if (judgement && id === done.at(-1)?.id)
    fill(news, `Saved as ${answer.good ? "good" : "rejected"}. `, opinions(answer));
  catchUp();
}

function catchUp() {
  if (outbox.letters.length) return;
  fill(backlog);
  agreement.refresh();
}

function opinions({ good, others }) {
  return [true, false].map((agrees) => {
    const names = others.filter((other) => (other.good === good) === agrees).map((other) => other.annotator);
    return names.length > 0 && `${listed(names)} ${agrees ? "agreed" : "disagreed"}. `;
  });
}

function delayed(refusal) {
  const waiting = `Not saved yet: ${counted(outbox.letters.length, "change")}, kept in this browser and sent again every few seconds.`;
  fill(
    backlog,
    h("p", {}, `${waiting} ${advice(refusal)}`),
    h("button", { onclick: () => outbox.send() }, "Send now"),
  );
  fill(news);
}

function refused({ message }) {
  fill(
    news,
    h(
      "span",
      { class: "alarm" },
      `One judgement no longer fits the catalogue (${message}). Go on with the next.`,
    ),
  );
  catchUp();
}
