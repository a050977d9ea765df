// A link may name items or an occasion that have since sold out or left the shop.

import { call } from "../api.js";
import { counted } from "../words.js";
import { toAddress } from "./choices.js";
import { toast } from "./parts.js";

/** Looks up those of the address's items that the page has not met, and drops what cannot be used. */
export async function meetItems(page) {
  const { liked, owned, kept, pieces } = page.choices;
  const unmet = [...new Set([...liked, ...owned, ...kept, ...pieces])].filter((id) => !page.items.has(id));
  if (!unmet.length) return;
  const { items, unknown } = await call("/v1/items/lookup", { body: { items: unmet } });
  for (const item of items) page.items.set(item.id, item);
  drop(
    page.choices,
    unknown,
    items.filter((item) => !item.in_stock),
  );
}

/** Says whether it dropped the occasion, which it does if only that leaves the shop with no outfit. */
export function dropsOccasion(choices, shop) {
  if (shop.budget || !choices.occasion || !shop.occasions.length) return false;
  history.replaceState(null, "", toAddress({ ...choices, occasion: null }));
  toast("We have too little for that occasion, so this is for any.");
  return true;
}

function drop(choices, unknown, soldOut) {
  const isKnown = (id) => !unknown.includes(id);
  const isForSale = (id) => isKnown(id) && !soldOut.some((item) => item.id === id);
  const gone = new Set([...choices.kept, ...choices.pieces].filter((id) => !isForSale(id))).size;
  const left = {
    liked: choices.liked.filter(isKnown),
    owned: choices.owned.filter(isKnown),
    kept: choices.kept.filter(isForSale),
    pieces: gone ? [] : choices.pieces,
  };
  history.replaceState(null, "", toAddress({ ...choices, ...left }));
  if (gone) toast(`${counted(gone, "piece")} of this box sold out, so we have chosen it again.`);
}
