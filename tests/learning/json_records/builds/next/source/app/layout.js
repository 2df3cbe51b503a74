import { Menu } from "./parts";

export const metadata = { title: "Furniture" };
const links = ["Products", "Cards", "Streamed", "Plain"].map((label) => ({ label, href: `/${label.toLowerCase()}` }));

export default function Layout({ children }) {
  return <html lang="en"><body><Menu links={links} /><main>{children}</main></body></html>;
}
