export default defineEventHandler((event) => {
  const { page, slug } = getQuery(event);
  const inDollars = (product) => ({ ...product, price: product.price / 100 });
  if (slug) return { product: inDollars(products.find((p) => p.slug === slug)), related: products.slice(24, 28) };
  return page ? { items: pageOf(page).map(inDollars), page: Number(page), total: 30 } : products;
});
