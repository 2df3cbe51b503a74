import { products } from "../../../stock";
import { BrowserDetails } from "../../parts";

const find = async (params) => {
  const { slug } = await params;
  return products.find((product) => product.slug === slug);
};
export const generateMetadata = async ({ params }) => ({ title: `${(await find(params)).name} | Furniture` });

export default async function Page({ params }) {
  const { price, addedAt, ...product } = await find(params);
  const own = { ...product, priceCents: price, addedAt: new Date(1000 * addedAt) };
  return <BrowserDetails product={own} related={products.slice(24, 28)} />;
}
