// What the desk and the dashboard share. The admin key lasts as long as the tab, and is only sent as a header.

import { address, call } from "../api.js";
import { fill, h } from "../dom.js";
import { failed } from "../notices.js";

const KEPT = `boxrec key ${address("/")}`;
const ADVICE = {
  0: "The server did not answer. Check your connection, and try again.",
  401: "That is not this server’s key. Check it with whoever runs the server, and type it again.",
  403: "This server has no admin key. Set BOXREC_ADMIN_KEY where it runs, start it again, and type that key here.",
};

export const work = document.getElementById("work");
const gate = document.getElementById("gate");
const lock = document.getElementById("lock");
let asking;

// The name goes with the key, or the next stylist at this tab would judge under it.
lock.addEventListener("click", () => {
  for (const name of Object.keys(sessionStorage))
    if (name.startsWith("boxrec ")) sessionStorage.removeItem(name);
  location.reload();
});

/** Waits for a key, and then shows `work`. */
export async function unlocked(complaint = "") {
  if (!sessionStorage.getItem(KEPT)) await (asking ??= askForKey(complaint).finally(() => (asking = null)));
  work.hidden = lock.hidden = false;
}

/** `call`, with the key. If that is refused, it asks for another and calls again. */
export async function admin(path, options) {
  if (!sessionStorage.getItem(KEPT)) await unlocked();
  const key = sessionStorage.getItem(KEPT);
  try {
    return await call(path, { ...options, key });
  } catch (refusal) {
    if (![401, 403].includes(refusal.status)) throw refusal;
    if (sessionStorage.getItem(KEPT) === key) sessionStorage.removeItem(KEPT);
    await unlocked(advice(refusal));
    return admin(path, options);
  }
}

/** Shows one field in place of `work`, until `take` accepts what is typed. It throws a `Refusal` if not. */
export function ask({ title, text, label, field, complaint = "" }, take) {
  const input = h("input", { id: "answer", required: true, "aria-describedby": "complaint", ...field });
  const alert = h("p", { id: "complaint", class: "alarm", role: "alert" }, complaint);
  const button = h("button", { class: "primary" }, "Continue");
  const form = h("form", { class: "gate" }, h("h1", {}, title), h("p", { class: "muted" }, text));
  form.append(h("label", { class: "eyebrow", for: "answer" }, label), input, alert, button);
  work.hidden = true;
  fill(gate, form);
  input.focus();
  return new Promise((done) =>
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      fill(alert);
      fill(button, "Checking…");
      try {
        await take(input.value.trim());
        form.remove();
        done();
      } catch (refusal) {
        fill(alert, advice(refusal));
        fill(button, "Continue");
        input.select();
      }
    }),
  );
}

function askForKey(complaint) {
  const text = "Type the server’s admin key. It is forgotten when you close this tab.";
  const field = { type: "password", autocomplete: "off" };
  lock.hidden = true;
  return ask({ title: document.title, text, label: "Admin key", field, complaint }, async (typed) => {
    const key = String.fromCharCode(...new TextEncoder().encode(typed)); // a header holds bytes
    await call("/v1/reports/agreement", { key });
    sessionStorage.setItem(KEPT, key);
  });
}

export function advice(refusal) {
  return (
    ADVICE[refusal.status] ?? `The server said: ${refusal.message}. If that lasts, tell whoever runs it.`
  );
}

export function failure(title, refusal, retry) {
  return failed(title, advice(refusal), h("button", { onclick: retry }, "Try again"));
}
