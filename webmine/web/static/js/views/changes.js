// What one run added, changed and removed, or the changes of all runs that hold some words.
import { get, path } from "../api.js";
import { searchBox, select, smallButton, table } from "../ui/controls.js";
import { difference } from "../ui/difference.js";
import { debounced, h, render } from "../ui/dom.js";
import { dateTime, isMissing, isWebUrl, titleOf, valueText, withoutScheme } from "../ui/format.js";
import { empty, emptyCard, withErrorToast } from "../ui/notices.js";
import { badge, deltas } from "../ui/status.js";

const PAGE_SIZE = 100;

export const typesOf = (columns = []) =>
  Object.fromEntries(columns.map(({ name, type }) => [name, type]));

export function fieldChanges(fields, types) {
  const line = ([name, { old, new: now }]) =>
    h("div", h("span.muted", `${name} `), difference(old, now, types[name]));
  return h("div.stack.tight", Object.entries(fields).map(line));
}

export function changesTab(root, { name, query, signal }) {
  let [chosen, runs, page, search, found, loads] = [query.get("run"), [], null, "", null, 0];

  async function load(cursor) {
    const answer = await get(path`configs/${name}/changes`, { run: chosen, cursor });
    const changes = answer.changes.map((change, at) => ({ ...change, id: answer.ids[at] }));
    page = { ...answer, changes: [...(cursor ? page.changes : []), ...changes] };
    draw();
  }

  /** A search of a long history comes back in short answers. */
  async function find(cursor) {
    const loadId = ++loads;
    let result = search && { changes: cursor ? found.changes : [], next: cursor };
    const wanted = (result.changes?.length ?? 0) + PAGE_SIZE;
    while (result && (result.next !== null || result.searching === undefined)) {
      const answer = await get(path`configs/${name}/change-search`, {
        q: search,
        cursor: result.next,
      });
      if (loadId !== loads || signal.aborted) return;
      const changes = [...result.changes, ...answer.changes];
      result = {
        changes,
        next: answer.next,
        searching: Boolean(answer.next) && changes.length < wanted,
      };
      found = result;
      draw();
      if (!result.searching) return;
    }
    found = null;
    draw();
  }
  const findSoon = debounced(
    250,
    withErrorToast(() => find()),
  );
  function onSearch(text) {
    search = text.trim();
    findSoon();
  }

  function draw() {
    if (!page.run) {
      const text = "Each run that ends well is compared with the one before.";
      return render(root, emptyCard("changes", "No changes yet", text));
    }
    const options = runs.map((run) => [run.id, `Run of ${dateTime(run.started)}`]);
    if (!runs.some((run) => run.id === page.run)) options.push([page.run, page.run]);
    const { changes, next, searching } = found ?? page;
    const head = h(
      "div.card-head.row.wrap",
      searchBox("Search the changes of all runs", search, onSearch),
      !found && select(page.run, options, choose, { "aria-label": "Run" }),
      !found && changes.length > 0 && deltas(page.counts),
    );
    const rows = changes.map((change) => row(name, change, typesOf(page.columns)));
    const body = rows.length ? table("Changes", ["Change", "Record", "Values"], rows) : nothing();
    const more = smallButton("Show more", () => (found ? find(next) : load(next)));
    render(root, h("div.card.changes", head, body, next && !searching && h("div.card-foot", more)));
  }

  function nothing() {
    if (found?.searching) return empty("search", "Searching…", "No change so far holds that.");
    if (found) return empty("search", "Nothing found", `No change holds “${search}”.`);
    return empty("check", "Nothing changed", "This run found the same records as the one before.");
  }

  function choose(id) {
    chosen = id;
    return load();
  }

  let shownState;
  return async (state) => {
    runs = state.runs.filter((run) => run.changes);
    const now = JSON.stringify([runs[0]?.id, runs[0]?.changes]);
    if (!page || (!chosen && now !== shownState)) await load();
    shownState = now;
  };
}

function row(name, { change, key, record, fields, id, time }, types) {
  const [titleName, title] = titleOf(record);
  const identity = withoutScheme(
    Object.values(key)
      .map((value) => valueText(value))
      .join(", "),
  );
  const rest = Object.entries(record).filter(
    ([field, value]) =>
      !field.startsWith("_") &&
      !isMissing(value) &&
      field !== titleName &&
      !Object.hasOwn(key, field),
  );
  rest.sort(([, one], [, other]) => isWebUrl(one) - isWebUrl(other));
  const pair = ([field, value]) => [
    h("span.muted", `${field} `),
    valueText(value, types[field]),
    "\u2003",
  ];
  const details = fields ? fieldChanges(fields, types) : h("div.clip", rest.map(pair));
  const below = time ? dateTime(time) : identity !== title && identity;
  const link = h("a.name", { href: path`#/configs/${name}/records/${id}` }, title);
  const heading = h("td.wide", h("div.clip", link), below && h("div.small.muted.clip", below));
  return h("tr", h("td", badge(change)), heading, h("td.values", details));
}
