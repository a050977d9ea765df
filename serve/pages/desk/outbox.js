// Judgements and undos stay in the browser until the server has them. Each has an id, so none counts twice.

import { address } from "../api.js";
import { randomId } from "../feedback.js";
import { admin } from "./staff.js";

const KEPT = `boxrec outbox ${address("/")} `;
const RETRY = 5000; // ms

export class Outbox {
  #sending = null;
  #timer;

  /** `saved` gets a letter and its answer. `refused` and `delayed` get a `Refusal`. */
  constructor(listeners) {
    this.listeners = listeners;
  }

  /** Oldest first, from every tab. A letter with no `judgement` is an undo. */
  get letters() {
    const names = Object.keys(localStorage).filter((name) => name.startsWith(KEPT));
    return names.sort().map((name) => ({ name, ...JSON.parse(localStorage.getItem(name)) }));
  }

  /** Gives the judgement's id. */
  judge(judgement) {
    const id = randomId();
    this.#post({ id, judgement });
    return id;
  }

  undo(id) {
    this.#post({ id });
  }

  /** Ends once all are sent, or one has to wait. */
  send() {
    clearTimeout(this.#timer);
    return (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
  }

  #post(letter) {
    localStorage.setItem(
      `${KEPT}${Date.now()} ${letter.id} ${letter.judgement ? "" : "undo"}`,
      JSON.stringify(letter),
    );
    this.send();
  }

  async #sendAll() {
    for (let letter; ([letter] = this.letters), letter;) {
      const { name, id, judgement } = letter;
      try {
        const answer = await admin(`/v1/judgements/${id}`, {
          method: judgement ? "PUT" : "DELETE",
          body: judgement,
        });
        localStorage.removeItem(name);
        this.listeners.saved(letter, answer);
      } catch (refusal) {
        if (refusal.status !== 422) {
          this.#timer = setTimeout(() => this.send(), RETRY);
          return this.listeners.delayed(refusal);
        }
        localStorage.removeItem(name); // it can never be taken, and would hold up the rest
        this.listeners.refused(refusal);
      }
    }
  }
}
