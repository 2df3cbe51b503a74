// A config's current records: search, filters, order, pages, and downloads.
import { address, get, path } from "../api.js";
import { asFilter, chips, conditionDialog } from "../ui/conditions.js";
import { button, linkButton, pager, searchBox } from "../ui/controls.js";
import { debounced, h, render } from "../ui/dom.js";
import { count } from "../ui/format.js";
import { empty, emptyCard, withErrorToast } from "../ui/notices.js";
import { recordTable } from "../ui/record-table.js";

const PAGE_SIZE = 50;
const FORMATS = { csv: "CSV", xlsx: "Excel", json: "JSON", xml: "XML" };

// By config: how its records were last shown, for the way back from one of them.
const remembered = new Map();

export function recordsTab(root, { name, signal }) {
  const where = path`configs/${name}/records`;
  let { search = "", sort = "", filters = [], cursors = [null] } = remembered.get(name) ?? {};
  let [page, summary, loads] = [null, null, 0];
  const choice = () => ({ q: search, sort, filter: filters.map(asFilter) });

  async function load() {
    const loadId = ++loads;
    remembered.delete(name);
    const found = { records: [], ids: [], next: cursors.at(-1) };
    // A search of a large dataset comes back in short pages.
    do {
      const limit = PAGE_SIZE - found.records.length;
      const answer = await get(where, { ...choice(), cursor: found.next, limit });
      if (loadId !== loads || signal.aborted) return;
      const records = [...found.records, ...answer.records];
      // The records have shrunk, and this page lies past their end.
      if (!records.length && !answer.next && cursors.length > 1) return goTo([null]);
      page = Object.assign(found, answer, { records, ids: [...found.ids, ...answer.ids] });
      found.searching = Boolean(found.next) && found.records.length < PAGE_SIZE;
      draw();
    } while (found.searching);
    remembered.set(name, { search, sort, filters, cursors });
  }

  const goTo = withErrorToast((newCursors) => {
    cursors = newCursors;
    return load();
  });
  const searchSoon = debounced(200, () => goTo([null]));
  function onSearch(text) {
    search = text;
    searchSoon();
  }

  function draw() {
    if (!summary.records) {
      const why = summary.active_run
        ? "They appear here when the run ends."
        : "Press Run now to get them.";
      return render(root, emptyCard("table", "No records yet", why));
    }
    const first = (cursors.length - 1) * PAGE_SIZE + 1;
    const links = page.ids.map((id) => path`#/configs/${name}/records/${id}`);
    const options = { first, sort, links, onSort };
    const body = page.records.length
      ? [recordTable("Records", columnsOf(page), page.records, options), footer(first)]
      : nothingFound();
    const active = filters.length > 0 && h("div.card-head.row.wrap", chips(filters, setFilters));
    render(root, h("div.card", toolbar(), active, body));
  }

  function onSort(order) {
    sort = order;
    return goTo([null]);
  }

  function setFilters(all) {
    filters = all;
    return goTo([null]);
  }

  function nothingFound() {
    if (page.searching) return empty("search", "Searching…", `No record so far holds “${search}”.`);
    const why = filters.length ? "No record passes these filters." : `No record holds “${search}”.`;
    return empty("search", "Nothing found", why);
  }

  function toolbar() {
    const downloads = Object.entries(FORMATS).map(([format, label]) => {
      const href = address(where, { format, ...choice(), download: true });
      return linkButton("download", label, href, {
        "aria-label": `Download ${label}`,
        download: true,
      });
    });
    const feed = address(where, { format: "atom", limit: 100 });
    const atom = linkButton("feed", "Atom", feed, { title: "The address for a feed reader" });
    const box = searchBox("Search the records", search, onSearch);
    const add = (part) => setFilters([...filters, part]);
    const ask = () => conditionDialog("Show only records where", columnsOf(page), add);
    const filter = button("Filter", ask, { picture: "filter" });
    return h("div.card-head.row.wrap", box, filter, downloads, atom);
  }

  function footer(first) {
    const range = `${count(first)}–${count(first + page.records.length - 1)}`;
    const status = search
      ? `Matches ${range}`
      : `${range} of ${count(page.total ?? summary.records)}`;
    const previous = cursors.length > 1 ? () => goTo(cursors.slice(0, -1)) : null;
    const next = page.next && !page.searching ? () => goTo([...cursors, page.next]) : null;
    return pager(status, previous, next);
  }

  return async (state) => {
    const stateOf = ({ last_run: last, records }) =>
      JSON.stringify([last?.id, last?.changes, records]);
    const isStale = !page || stateOf(state.summary) !== stateOf(summary);
    // A page's number would be wrong among other records.
    if (page && state.summary.records !== summary.records) cursors = [null];
    summary = state.summary;
    if (isStale) await load();
    else if (!summary.records) draw();
  };
}

/** Some columns, such as those of the `table` extractor, are known only from the records. */
function columnsOf({ columns, records }) {
  const names = new Set([...columns.map((column) => column.name), ...records.flatMap(Object.keys)]);
  return [...names]
    .filter((name) => !name.startsWith("_"))
    .map((name) => columns.find((column) => column.name === name) ?? { name });
}
