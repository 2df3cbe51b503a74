// The records of both applications. Prices are in cents, and times in seconds since 1970.
const materials = ["Oak", "Brass", "Wool", "Pine", "Linen", "Crème"];
const things = ["desk", "lamp", "rug", "shelf & rail", "chair"];
const brands = [{ id: 1, name: "Northfold" }, { id: 2, name: "Ashgrove" }];

export const products = Array.from({ length: 30 }, (_, n) => {
  const name = `${materials[n % 6]} ${things[n % 5]}`;
  return {
    id: 7001 + n,
    name,
    slug: name.toLowerCase().replace("è", "e").replace(/\W+/g, "-"),
    price: 1250 + 335 * n,
    brand: brands[n % 2],
    inStock: n % 7 !== 3,
    image: `${7001 + n}.jpg`,
    addedAt: 1767225600 + 86400 * n,
    description: n === 20 ? "Woven by hand – slowly. ".repeat(50).trim() : `$5 off the ${name}.`,
  };
});

export const dollars = (cents) => `$${(cents / 100).toFixed(2)}`;
export const pageOf = (number) => products.slice(12 * number - 12, 12 * number);
