import { pageOf } from "../../../stock";
import { BrowserGrid } from "../../parts";

export default async function Page({ params }) {
  const page = Number((await params).page);
  const items = pageOf(page).map((product) => ({ ...product, price: product.price / 100 }));
  return <><h1>Catalog</h1><BrowserGrid result={{ items, page, totalPages: 3 }} /></>;
}
