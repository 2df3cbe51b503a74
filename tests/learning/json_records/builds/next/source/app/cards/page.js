import { pageOf } from "../../stock";
import { Card } from "../parts";

export default async function Page({ searchParams }) {
  const page = Number((await searchParams).page ?? 1);
  return (
    <>
      <ul>{pageOf(page).map((product) => <Card key={product.id} product={product} />)}</ul>
      {page < 3 && <a rel="next" href={`/cards?page=${page + 1}`}>Next</a>}
    </>
  );
}
