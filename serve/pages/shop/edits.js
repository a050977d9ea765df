// What a shopper can do to a piece of the box.

import { boxRequest, terms, toggled } from "./choices.js";
import { chooseSwap } from "./swap.js";

/** `shown` is the box on the page, and the request that it stands for. */
export function edits(page, shop, shown) {
  const ids = () => shown.box.items.map((item) => item.id);

  /** For a change that bears only on later boxes. This one stays, with the id that its feedback names. */
  function note(changes) {
    if (shown.isLoading) return page.go(changes);
    const fixed = { ...changes, pieces: ids() };
    shown.request = JSON.stringify(boxRequest({ ...page.choices, ...fixed }, shop));
    page.go(fixed);
  }

  return {
    keep({ id }) {
      note({ kept: toggled(page.choices.kept, id), unwanted: toggled(page.choices.unwanted, id, false) });
    },
    judge({ id }, kind) {
      const { kept, unwanted } = page.choices;
      if (unwanted.includes(id) === (kind === "dislike")) return;
      note({ unwanted: toggled(unwanted, id), kept: toggled(kept, id, false) });
    },
    own({ id }) {
      page.choose({ owned: toggled(page.choices.owned, id), kept: toggled(page.choices.kept, id, false) });
    },
    swap(item) {
      if (shown.isLoading) return; // this box is on its way out, and may not fit the new choices
      const request = { ...terms(page.choices, shop), items: ids(), swap: item.id };
      chooseSwap(item, request, shown.box, (other, budget) => {
        const { kept, unwanted } = page.choices;
        const chosen = other ? [other.id] : [];
        if (other) page.items.set(other.id, other);
        page.go({
          budget,
          pieces: request.items.flatMap((id) => (id === item.id ? chosen : id)),
          kept: [...toggled(kept, item.id, false), ...chosen],
          unwanted: toggled(unwanted, item.id, true),
        });
      });
    },
  };
}
