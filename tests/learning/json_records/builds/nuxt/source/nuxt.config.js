export default defineNuxtConfig({
  telemetry: false,
  buildId: "shop",
  sourcemap: false,
  app: { head: { title: "Furniture", htmlAttrs: { lang: "en" } } },
  nitro: { prerender: { routes: ["/static"] } },
});
