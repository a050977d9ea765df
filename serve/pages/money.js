// Amounts, written as the browser's language writes them.

const formats = new Map();

/** With no currency, it is the bare number. A whole amount has no decimals. */
export function money(amount, currency) {
  if (!formats.has(currency)) {
    const style = currency ? { style: "currency", currency } : { minimumFractionDigits: 2 };
    formats.set(
      currency,
      new Intl.NumberFormat(undefined, { ...style, trailingZeroDisplay: "stripIfInteger" }),
    );
  }
  return formats.get(currency).format(amount);
}
