// What the pages call things.

export const SLOTS = {
  top: "Tops",
  bottom: "Bottoms",
  shoes: "Shoes",
  dress: "Dresses",
  outerwear: "Outerwear",
  bag: "Bags",
};

const AUDIENCES = { women: { adults: "Women", kids: "Girls" }, men: { adults: "Men", kids: "Boys" } };

/** A shop that does not go by gender has only adults and kids. */
export function audienceName({ gender, age_group }, audiences) {
  const byGender = audiences.some((other) => other.gender !== gender);
  return byGender ? AUDIENCES[gender][age_group] : capitalised(age_group);
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString()} ${count === 1 ? noun : plural}`;
}

export function listed(words, type) {
  return new Intl.ListFormat("en-GB", { type }).format(words);
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
