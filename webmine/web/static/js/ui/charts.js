// The two charts: records and errors over runs, and a focused crawl's harvest.
import { h } from "./dom.js";
import { count, dateTime, plural } from "./format.js";

export const legend = (label, tone) => h("span.legend", { class: tone }, label);

export const chartCard = (title, legends, chart) =>
  h("div.card.padded.stack", h("div.row.wrap", h("h2.grow", title), legends), chart);

/** `runs` come newest first. Records rise from the line, and errors hang below it. */
export function runsChart(runs, { tall = false, slots = 30 } = {}) {
  const shown = runs.slice(0, slots).reverse();
  const errorsOf = (run) => run.errors || Number(run.status === "failed");
  const mostRecords = Math.max(1, ...shown.map((run) => run.records));
  const mostErrors = Math.max(1, ...shown.map(errorsOf));
  const part = (kind, value, most) =>
    h("i", { class: value > 0 && kind, style: `--share: ${(100 * value) / most}%` });
  const summary = (run) =>
    `${dateTime(run.started)}: ${run.status}, ${plural(run.records, "record")}, ${plural(run.errors, "error")}`;
  const label = `Records and errors of the last ${plural(shown.length, "run")}`;
  const bar = (run) =>
    h(
      "div.bar",
      { class: run.status, title: summary(run) },
      part("records", run.records, mostRecords),
      part("errors", errorsOf(run), mostErrors),
    );
  const unused = Array.from({ length: slots - shown.length }, () => h("div.bar", part("", 0, 1)));
  const props = { class: tall && "tall", role: "img", "aria-label": label };
  return h("div.bars", props, shown.map(bar), unused);
}

/** A number over time. Each point holds from `since` until `until`, or until now. */
export function valueChart(name, points, format) {
  const at = (iso) => (iso ? new Date(iso).getTime() : Date.now());
  const [start, end] = [at(points[0].since), at(points.at(-1).until)];
  const values = points.map(({ value }) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (iso) => (100 * (at(iso) - start)) / Math.max(1, end - start);
  const y = (value) => (100 * (high - value)) / (high - low);
  function step({ since, until, value }, index) {
    const isJoined = points[index - 1]?.until === since;
    return `${isJoined ? "L" : "M"}${x(since)} ${y(value)}H${x(until)}`;
  }
  const label = `${name} over time, from ${format(values[0])} to ${format(values.at(-1))}`;
  return h(
    "div.plot.low",
    h("div.axis.upright", h("span", format(high)), h("span", format(low))),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
      h("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      h("path", { d: points.map(step).join("") }),
    ),
    h("span"),
    h(
      "div.axis",
      h("span", dateTime(start)),
      h("span", points.at(-1).until ? dateTime(end) : "Now"),
    ),
  );
}

/** Round up to a number whose half is whole too. */
function roundedUp(number) {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(number / 4)));
  return Math.ceil(number / unit) * unit;
}

export function harvestChart(curve) {
  const right = Math.max(1, curve.at(-1).requests);
  const top = roundedUp(Math.max(2, ...curve.flatMap((point) => [point.found, point.related])));
  const line = (name) =>
    `M${curve.map((point) => `${(100 * point.requests) / right} ${100 - (100 * point[name]) / top}`).join("L")}`;
  const label = `${plural(curve.at(-1).found, "page")} on topic after ${plural(right, "request")}`;
  const ticks = [top, top / 2, 0].map((value) => h("span", count(value)));
  return h(
    "div.plot",
    h("div.axis.upright", ticks),
    h(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
      h("path.grid", { d: "M0 0H100M0 50H100M0 100H100" }),
      h("path.area", { d: `${line("found")}V100H0z` }),
      h("path.plain", { d: line("related") }),
      h("path", { d: line("found") }),
    ),
    h("span"),
    h("div.axis", h("span", 0), h("span", "requests"), h("span", count(right))),
  );
}
