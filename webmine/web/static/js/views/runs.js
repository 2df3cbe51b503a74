// A config's runs: a chart, and a row for each.
import { address, get, path, send } from "../api.js";
import { chartCard, legend, runsChart } from "../ui/charts.js";
import { pager, smallButton, table, titleCell } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { count, dateTime, duration, firstLine, plural, sentence } from "../ui/format.js";
import { dialog, emptyCard } from "../ui/notices.js";
import { badge, deltas, stateOf } from "../ui/status.js";

const PAGE_SIZE = 30;
const TRIGGERS = {
  schedule: "On schedule",
  request: "On request",
  command: "From the command line",
};
const HEADERS = [
  "Started",
  "Status",
  ["Took", "number optional"],
  ["Pages", "number optional"],
  ["Records", "number optional"],
  ["Errors", "number optional"],
  ["Changes", "optional"],
  h("span.visually-hidden", "Log"),
];

export function runsTab(root, { name }) {
  let offset = 0;
  async function load() {
    const asked = offset;
    const page = await get(path`configs/${name}/runs`, { offset, limit: PAGE_SIZE });
    if (asked !== offset) return;
    if (!page.runs.length) return offset ? move(-offset)() : render(root, noRuns());
    const status = `Runs ${count(offset + 1)}–${count(offset + page.runs.length)}`;
    const [previous, next] = [
      offset ? move(-PAGE_SIZE) : null,
      page.has_more ? move(PAGE_SIZE) : null,
    ];
    render(root, runsView(name, page.runs, (previous || next) && pager(status, previous, next)));
  }
  const move = (by) => () => {
    offset += by;
    return load();
  };
  return load;
}

const noRuns = () => emptyCard("clock", "No runs yet", "Press Run now, or choose a schedule.");

function runsView(name, runs, footer) {
  function upTo(label, key) {
    const most = Math.max(...runs.map((run) => run[key]));
    return most ? `${label}, up to ${count(most)}` : label;
  }
  const legends = [
    legend(upTo("Records", "records")),
    legend("Of a partial run", "warn"),
    legend(upTo("Errors", "errors"), "bad"),
  ];
  const chart = chartCard("Records and errors over runs", legends, runsChart(runs, { tall: true }));
  const rows = runs.map((run) => row(name, run));
  return [chart, h("div.card", table("Runs", HEADERS, rows), footer)];
}

function row(name, run) {
  const detail = sentence(firstLine(run.message)) || TRIGGERS[run.trigger];
  const records = h("div.small.muted.narrow-only", plural(run.records, "record"));
  const href = path`#/configs/${name}/changes?run=${run.id}`;
  const logButton = smallButton("Log", () => showLog(run));
  return h(
    "tr",
    { key: run.id },
    titleCell(dateTime(run.started), detail),
    h("td", badge(stateOf(run)), records),
    h("td.number.nowrap.optional", run.finished || run.status === "running" ? duration(run) : "–"),
    h("td.number.optional", count(run.pages)),
    h("td.number.optional", count(run.records)),
    h("td.number.optional.toned", { class: run.errors ? "bad" : "plain" }, count(run.errors)),
    h("td.optional", run.changes ? h("a", { href }, deltas(run.changes)) : deltas(null)),
    h("td.number", logButton),
  );
}

async function showLog(run) {
  const url = address(path`runs/${run.id}/log`);
  const log = run.trigger === "command" ? "" : await (await send("GET", url)).text();
  const messages = [run.message, ...run.losses].filter(Boolean).join("\n");
  const text = log || messages || "Nothing was logged.";
  dialog({ title: `Run ${run.id}`, body: h("pre", { tabindex: 0 }, text) });
}
