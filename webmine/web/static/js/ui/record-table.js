// Records as a table, with each missing value in plain sight.
import { outsideLink } from "./controls.js";
import { h } from "./dom.js";
import { isMissing, isNumeric, isWebUrl, valueText, withoutScheme } from "./format.js";

const LONGEST_CELL = 600;

/** A column has `name` and `type`, and may have a `hue` or be `inherited`.
 * Addresses on `site` are shown by their path. With `onSort`, a header sorts as `sort` says, and
 * with `links`, each row leads to its own. */
export function recordTable(label, columns, records, options = {}) {
  const { first = 1, stale, site, sort, onSort, links } = options;
  function classOf({ type, inherited }) {
    return [isNumeric(type) && "number", inherited && "inherited"].filter(Boolean).join(" ");
  }
  function header(column) {
    const { name, hue } = column;
    const swatch = hue !== undefined && h("span.swatch", { style: `--hue: ${hue}` });
    const order = (sort === name && "ascending") || (sort === `-${name}` && "descending") || null;
    const onclick = () => onSort({ ascending: `-${name}`, descending: "" }[order] ?? name);
    const title = onSort ? h("button.sorter", { type: "button", onclick }, name) : name;
    return h("th", { scope: "col", class: classOf(column), "aria-sort": order }, swatch, title);
  }
  function row(record, index) {
    const cells = columns.map((column) => cell(record[column.name], column, classOf(column), site));
    const [href, number] = [links?.[index], first + index];
    if (!href) return h("tr", h("td.index", number), cells);
    const onclick = ({ target }) => {
      if (!target.closest("a") && !String(getSelection())) location.hash = href;
    };
    const link = h("a", { href, "aria-label": `History of record ${number}` }, number);
    return h("tr.leads", { onclick }, h("td.index", link), cells);
  }
  const head = h("thead", h("tr", h("th.index", { scope: "col" }, "#"), columns.map(header)));
  const props = { tabindex: 0, role: "region", "aria-label": label, class: stale && "stale" };
  return h("div.scroller", props, h("table.records", head, h("tbody", records.map(row))));
}

function cell(value, { type }, className, site) {
  if (isMissing(value)) return h("td", { class: className }, h("span.missing", "missing"));
  const text = valueText(value, type).slice(0, LONGEST_CELL);
  const isOnSite = site && text.startsWith(`${site}/`);
  const short = isOnSite ? text.slice(site.length) : withoutScheme(text);
  // In the picker's preview, hundreds of links would stand between the keyboard and the JSON.
  const props = { tabindex: site && -1, title: text };
  const content = isWebUrl(value) ? outsideLink(value, short, props) : text;
  return h("td", { class: className, title: text.length > 40 && text }, content);
}
