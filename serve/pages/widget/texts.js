// Every word that the widget shows. A shop replaces any of them with `data-texts`.

const TEXTS = {
  lookTitle: "Complete the look",
  boxTitle: { one: "{pieces} pieces, one outfit", other: "{pieces} pieces, {count} outfits" },
  look: "Look {number}",
  looks: "Looks",
  outfits: "Some ways to wear them",
  thisItem: "This item",
  soldOut: "Sold out",
  include: "Include {title}",
  size: "Size",
  sizeOf: "Size of {title}",
  total: "Total",
  add: "Add {count} to bag",
  chooseSize: "Choose a size for {title}.",
  added: "Added to your bag.",
  notAdded: "We could not add these. Please try again.",
  loading: "Finding what goes with this.",
  empty: "Nothing in stock goes with this just now. Look again soon.",
  failed: "We could not load these suggestions.",
  expired: "Reload the page to see what goes with this.",
  retry: "Try again",
};

/** Gives `say(name, values)`, which fills in each `{value}`. A `count` picks the plural form. */
export function wording(replaced) {
  const unknown = Object.keys(replaced).filter((name) => !(name in TEXTS));
  if (unknown.length)
    console.warn(`boxrec: data-texts has no ${unknown}; the texts are ${Object.keys(TEXTS)}`);
  const texts = { ...TEXTS, ...replaced };
  const plurals = new Intl.PluralRules(document.documentElement.lang.match(/^[a-z]{2,3}/i)?.[0]);
  return (name, values = {}) => {
    const forms = texts[name];
    const text = forms[plurals.select(values.count)] ?? forms.other ?? forms;
    return text.replace(/\{(\w+)\}/g, (whole, key) => values[key] ?? whole);
  };
}
