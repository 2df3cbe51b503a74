// The first page: every config at a glance, and the way to a new one.
import { get, path, poll } from "../api.js";
import { pickFrom } from "../picker/view.js";
import { addressForm, button, table, time, titleCell } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { count, firstLine, sentence, withoutScheme } from "../ui/format.js";
import { frequencyLabel } from "../ui/frequency.js";
import { icon } from "../ui/icons.js";
import { configBadge, deltas, progress } from "../ui/status.js";
import { importDialog } from "./importing.js";
import { nextRun, runButton } from "./run-controls.js";

export async function showConfigs(root, { signal }) {
  const refresh = await poll(signal, async () => {
    const { configs } = await get("configs");
    const content = configs.length ? listing(configs, () => refresh()) : welcome();
    render(root, h("div.stack.page", content));
    return configs.some((config) => config.active_run) ? 1000 : 4000;
  });
  root.querySelector(".welcome input")?.focus();
}

function startForm() {
  const placeholder = "Paste the address of a page, or several";
  return addressForm("Address of a page", placeholder, "Pick records", pickFrom);
}

const step = (picture, title, text) =>
  h("li.card.padded.stack.tight", icon(picture), h("h2", title), h("p.muted", text));

const welcome = () => [
  h(
    "section.welcome",
    h("h1", "Turn a website into a table"),
    h(
      "p",
      "Products, jobs, articles, hearings: if a page lists it, you can have it as clean records, kept fresh.",
    ),
    startForm(),
    button("Or import rules that you have", importDialog, { class: "quiet", picture: "upload" }),
  ),
  h(
    "ul.steps",
    step(
      "pointer",
      "Point and click",
      "The page's list and its fields are found for you. Click to add more, to follow links and to turn pages.",
    ),
    step(
      "clock",
      "Run it on a schedule",
      "Each run is compared with the last, so you see what was added, changed and removed.",
    ),
    step(
      "download",
      "Take the data",
      "Download CSV, Excel or JSON, subscribe to it as a feed, or read it from the API.",
    ),
  ),
];

function listing(configs, refresh) {
  const headers = [
    "Config",
    "Health",
    ["Records", "number optional"],
    ["Last run", "optional"],
    ["Changes", "optional"],
    ["Next run", "optional"],
    h("span.visually-hidden", "Actions"),
  ];
  const rows = configs.map((config) => row(config, refresh));
  return [
    h("div.row", h("h1.grow", "Configs"), button("Import", importDialog, { picture: "upload" })),
    startForm(),
    h("div.card", table("Configs", headers, rows)),
  ];
}

function row(config, refresh) {
  const { name, url, last_run: last, active_run: active } = config;
  const status = sentence(firstLine(config.problem)) || (url && withoutScheme(url));
  const detail = active ? progress(active) : status;
  return h(
    "tr",
    { key: name },
    titleCell(h("a.name", { href: path`#/configs/${name}` }, name), detail),
    h("td", configBadge(config)),
    h("td.number.optional", count(config.records)),
    h("td.nowrap.optional", last ? time(last.finished ?? last.started) : h("span.muted", "Never")),
    h("td.optional", deltas(last?.changes)),
    h(
      "td.nowrap.optional",
      config.frequency && h("div", nextRun(config)),
      h("div.muted", { class: config.frequency && "small" }, frequencyLabel(config.frequency)),
    ),
    h("td.number", runButton(config, refresh, "compact")),
  );
}
