// Puts looks or a box after a script tag, as its `data-` attributes ask.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { randomId, report } from "../feedback.js";
import { loading } from "../notices.js";
import { wording } from "./texts.js";
import { boxView, looksView } from "./views.js";

const STYLES = ["../base.css", "widget.css"];

export async function mount(script) {
  const { item, budget, visitor, shopper, signature } = script.dataset;
  if (!item && !budget) throw new Error("boxrec: the widget's script tag needs data-item or data-budget");
  const say = wording(jsonIn(script, "texts"));
  const who = shopper ? { shopper, signature } : visitor ? { visitor } : null;
  const [path, asked, view] = budget
    ? ["/v1/boxes", { budget: Number(budget), liked: item ? [item] : [] }, boxView]
    : ["/v1/looks", { item }, looksView];
  const body = { ...asked, ...jsonIn(script, "request"), ...who };
  const stranger = { visitor: randomId() };

  const host = h("boxrec-widget");
  const content = h("div", { class: "widget", hidden: true });
  const styled = isolate(host, content);
  script.after(host);

  async function show(view) {
    await styled;
    fill(content, view).hidden = !view;
  }

  /** The shop's listener may hand its cart's promise to `waitFor`. */
  async function addToCart(items, boxId) {
    const waits = [];
    const detail = { items, box_id: boxId, waitFor: (promise) => waits.push(promise) };
    host.dispatchEvent(new CustomEvent("boxrec:cart", { detail, bubbles: true, composed: true }));
    await Promise.all(waits);
    report(
      who ?? stranger,
      "cart",
      items.map((line) => line.item),
      boxId,
    ).catch(console.warn);
  }

  async function load() {
    if (!who) show(loading(say("loading"))); // one who may be held out must see no trace
    try {
      const answer = await call(path, { body });
      if (!answer?.items.length) return show(answer && say("empty") && message(say("empty")));
      const ids = [answer.item ?? [], answer.items, answer.owned ?? []].flat().map(({ id }) => id);
      const { items } = await call("/v1/items/lookup", { body: { items: ids } });
      const products = new Map(items.map((product) => [product.id, product]));
      show(view({ answer, products, say, onadd: (lines) => addToCart(lines, answer.box_id) }));
    } catch (error) {
      console.warn(`boxrec: ${error.message}`);
      if (error.code === "unknown_item")
        show(null); // such as a gift card
      else if (error.status === 403) show(message(say("expired")));
      else show(message(say("failed"), h("button", { onclick: load }, say("retry"))));
    }
  }

  await load();
}

/** Settles once the styles have come. */
function isolate(host, content) {
  const root = host.attachShadow({ mode: "open" });
  const sheets = STYLES.map((name) => h("link", { rel: "stylesheet", href: new URL(name, import.meta.url) }));
  root.append(...sheets, content);
  return Promise.all(sheets.map((sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done))));
}

function message(text, action) {
  return h("div", { class: "notice", role: "status" }, h("p", {}, text), action);
}

function jsonIn(script, name) {
  try {
    return JSON.parse(script.dataset[name] ?? "{}");
  } catch (error) {
    throw new Error(`boxrec: data-${name} is not JSON: ${error.message}`);
  }
}
