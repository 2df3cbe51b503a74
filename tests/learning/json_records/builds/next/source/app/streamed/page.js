import { Suspense } from "react";
import { products } from "../../stock";
import { PromisedGrid } from "../parts";

export const dynamic = "force-dynamic";

export default function Page() {
  const answer = new Promise((done) => setTimeout(() => done({ items: products }), 200));
  return <><h1>Streamed</h1><Suspense fallback={<p>Loading…</p>}><PromisedGrid answer={answer} /></Suspense></>;
}
