// The dialog that imports a config, a wrapper or another tool's rules.
import { address, path, saveConfig, send } from "../api.js";
import { labelled } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { startUrl } from "../ui/format.js";
import { dialog } from "../ui/notices.js";
import { claimName } from "../ui/stored-records.js";

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null; // The server's message will name the line and the mistake.
  }
}

function kindOf(rules) {
  const keys = Object.keys(rules ?? {}).map((key) => key.toLowerCase());
  if (rules?.kind === "wrapper") return "wrapper";
  if (keys.includes("baseselector")) return "schema";
  return keys.includes("selectors") || keys.includes("sitemap") ? "sitemap" : "config";
}

async function asConfig(text, url) {
  const rules = parsed(text);
  const kind = kindOf(rules);
  if (kind === "config") return { document: text };
  if (kind === "wrapper")
    return { document: { scraping: [{ url, extractor: "wrapper", wrapper: rules }] } };
  return (await send("POST", address("import", { url }), { text })).json();
}

async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  return new TextDecoder(encoding).decode(bytes);
}

export function importDialog() {
  const json = h("textarea.mono", { rows: 9, required: true, spellcheck: "false" });
  json.oninput = () => updateForm();
  const name = h("input", { required: true });
  const url = h("input", { inputmode: "url", placeholder: "https://shop.example/item/[1-100]" });
  const urlRow = labelled("The pages to read", url);
  function updateForm(fileName = "") {
    const rules = parsed(json.value);
    url.required = ["wrapper", "schema"].includes(kindOf(rules));
    urlRow.hidden = !url.required;
    name.value ||= rules?.name ?? rules?._id ?? fileName.replace(/\.json$/i, "");
  }
  async function onchange(event) {
    const [file] = event.target.files;
    if (!file) return;
    json.value = await textOf(file);
    updateForm(file.name);
  }
  updateForm();
  dialog({
    title: "Import rules",
    body: [
      h("p.muted", "A config, a wrapper, a Web Scraper sitemap or a Crawl4AI CSS schema."),
      labelled("From a file", h("input", { type: "file", accept: ".json", onchange })),
      labelled("Or paste its JSON", json),
      labelled("Name", name),
      urlRow,
    ],
    confirm: "Import",
    async submit() {
      const { document, notes } = await asConfig(json.value, url.required && startUrl(url.value));
      if (!(await claimName(name.value.trim()))) return;
      await saveConfig(name.value.trim(), document);
      location.hash = path`#/configs/${name.value.trim()}`;
      const items = notes?.map((note) => h("li", note)) ?? [];
      if (items.length) dialog({ title: "Imported, with these differences", body: h("ul", items) });
    },
  });
}
