import { render } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

const get = (url) => fetch(url, { headers: { "X-Visitor-Token": token } }).then((r) => r.json());
const money = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const token = crypto.randomUUID();

function useAnswer(url) {
  const [answer, setAnswer] = useState(null);
  useEffect(() => void get(url).then(setAnswer), [url]);
  return answer;
}

function Card({ product }) {
  return (
    <li class="card" style="height: 160px">
      <h3><a href={`/products/${product.slug}`}>{product.name}</a></h3>
      <p class="maker">{product.brand}</p>
      <span class="price">{money.format(product.amount / 100)}</span>
    </li>
  );
}

function Catalogue() {
  const [list, setList] = useState({ products: [], cursor: "" });
  const end = useRef();
  useEffect(() => {
    if (list.cursor === null) return;
    const observer = new IntersectionObserver(async ([entry]) => {
      if (!entry.isIntersecting) return;
      observer.disconnect();
      const after = list.cursor && `&after=${encodeURIComponent(list.cursor)}`;
      const answer = await get(`/api/products?limit=12${after}`);
      const seen = JSON.stringify({ seen: answer.data.map((product) => product.name) });
      fetch("/api/events", { method: "POST", body: seen });
      setList({ products: [...list.products, ...answer.data], cursor: answer.paging.next });
    });
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [list]);
  return (
    <main>
      <h1>All products</h1>
      <ul class="grid">{list.products.map((product) => <Card key={product.id} product={product} />)}</ul>
      <div ref={end} style="height: 1px" />
    </main>
  );
}

function App() {
  const menu = useAnswer("/api/menu");
  const picks = useAnswer("/api/picks");
  return (
    <>
      <nav>{menu?.data.map((entry) => <a href={entry.path}>{entry.name} </a>)}</nav>
      <section>
        <h2>You may also like</h2>
        <ul class="picks" style="display: flex">{picks?.data.map((product) => <Card product={product} />)}</ul>
      </section>
      <Catalogue />
    </>
  );
}

render(<App />, document.getElementById("app"));
