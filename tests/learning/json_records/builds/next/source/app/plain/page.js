import { dollars, products } from "../../stock";

export default function Page() {
  const row = (p) => <li key={p.id}><a href={`/products/${p.slug}`}>{p.name}</a> <b>{dollars(p.price)}</b></li>;
  return <ul>{products.map(row)}</ul>;
}
