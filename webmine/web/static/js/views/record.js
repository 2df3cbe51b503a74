// One record: its values, a chart for each number that has changed, and its versions.
import { get, path } from "../api.js";
import { chartCard, valueChart } from "../ui/charts.js";
import { outsideLink, table } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { dateTime, isMissing, isWebUrl, titleOf, valueText, withoutScheme } from "../ui/format.js";
import { badge } from "../ui/status.js";
import { fieldChanges, typesOf } from "./changes.js";

export async function showRecord(root, name, id) {
  const { versions, columns } = await get(path`configs/${name}/records/${id}`);
  const [{ record, until }, types] = [versions.at(-1), typesOf(columns)];
  const names = Object.keys(record).filter((field) => !field.startsWith("_"));
  const source = record._url && [" · ", outsideLink(record._url, withoutScheme(record._url))];
  const heading = h(
    "div.stack.tight",
    h("p.muted.clip", h("a", { href: path`#/configs/${name}` }, `← ${name}`), source),
    h("div.row", h("h1", titleOf(record)[1]), until && badge("removed")),
  );
  const chart = (field) => chartOf(field, types[field], versions);
  const values = h(
    "dl.card.values-list",
    names.map((field) => pair(field, record[field], types)),
  );
  const rows = versions.flatMap((_, at) => events(versions, at, types)).reverse();
  const history = h("div.card.changes", table("History", ["When", "Change", "Values"], rows));
  render(root, h("div.stack.page", heading, names.map(chart), values, h("h2", "History"), history));
}

function pair(field, value, types) {
  let content = isMissing(value) ? h("span.missing", "missing") : valueText(value, types[field]);
  if (isWebUrl(value)) content = outsideLink(value, value);
  return h("div", h("dt.muted", field), h("dd", content));
}

function chartOf(field, type, versions) {
  const points = versions
    .filter(({ since, record }) => since && typeof record[field] === "number")
    .map(({ since, until, record }) => ({ since, until, value: record[field] }));
  if (new Set(points.map(({ value }) => value)).size < 2) return null;
  return chartCard(
    field,
    null,
    valueChart(field, points, (value) => valueText(value, type)),
  );
}

/** A version is a row, and so is the end of one that no other follows. */
function events(versions, at, types) {
  const { since, until, fields } = versions[at];
  const isNew = !at || versions[at - 1].until !== since;
  const isGone = until && versions[at + 1]?.since !== until;
  const row = (when, kind, details) =>
    h(
      "tr",
      h("td.when", when ? dateTime(when) : "Before the kept runs"),
      h("td", badge(kind)),
      h("td.values", details),
    );
  const begun = row(since, isNew ? "added" : "changed", fieldChanges(fields, types));
  return isGone ? [begun, row(until, "removed")] : [begun];
}
