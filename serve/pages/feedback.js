// Tells the shop what a shopper liked, disliked or put in the cart.

import { call } from "./api.js";

/** `who` is `{visitor}`, or `{shopper, signature}`. */
export function report(who, kind, items, boxId) {
  return call("/v1/feedback", { body: [{ event_id: randomId(), ...who, kind, items, box_id: boxId }] });
}

/** `crypto.randomUUID` is missing from pages that are served over plain HTTP. */
export function randomId() {
  return crypto.getRandomValues(new BigUint64Array(2)).join("-");
}
