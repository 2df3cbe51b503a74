import { products } from "../../stock";
import { Grid } from "../parts";

export default function Page() {
  return <><h1>All products</h1><Grid products={products} /></>;
}
