"use client";
import { use, useEffect, useState } from "react";
import { dollars } from "../stock";

export function Menu({ links }) {
  return <nav>{links.map((link) => <a key={link.href} href={link.href}>{link.label}</a>)}</nav>;
}

export function Card({ product }) {
  return (
    <li className="card">
      <img src={`/media/${product.image}`} alt="" />
      <h3><a href={`/products/${product.slug}`}>{product.name}</a></h3>
      <span className="price">{dollars(product.price)}</span>
    </li>
  );
}

export function Grid({ products }) {
  const [count, setCount] = useState(8);
  return (
    <>
      <ul>{products.slice(0, count).map((product) => <Card key={product.id} product={product} />)}</ul>
      <button onClick={() => setCount(count + 8)}>Show more</button>
    </>
  );
}

export function PromisedGrid({ answer }) {
  return <Grid products={use(answer).items} />;
}

function useIsInBrowser() {
  const [is, set] = useState(false);
  useEffect(() => set(true), []);
  return is;
}

export function BrowserGrid({ result }) {
  return useIsInBrowser() ? <Grid products={result.items} /> : <p>Loading…</p>;
}

export function BrowserDetails({ product, related }) {
  return useIsInBrowser() ? <><h1>{product.name}</h1><Grid products={related} /></> : <p>Loading…</p>;
}
