import { Grid } from "../app/parts";
import { products } from "../stock";

export const getStaticProps = () => ({ props: { products } });
export default Grid;
