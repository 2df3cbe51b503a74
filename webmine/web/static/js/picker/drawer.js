// Below the page: the records as they would be crawled, and the config's JSON beside them.
import { debounced, h, render } from "../ui/dom.js";
import { count, plural } from "../ui/format.js";
import { errorNotice, notice } from "../ui/notices.js";
import { recordTable } from "../ui/record-table.js";
import { fieldsOf, formatJson, hueOf, isObject, withKnownCase } from "./steps.js";

const TYPING_PAUSE = 350;
const EDITING_HINT = "Edit it here, or by clicking";

export class Drawer {
  #table = h("section", { "aria-label": "Preview" });
  #syntax = h("div");
  #json = h("textarea.mono", {
    "aria-label": "The config as JSON",
    spellcheck: "false",
    wrap: "off",
  });
  /** The config that the text stands for. */
  #shown = null;
  #drawnFrom = [];
  #header = h("header.row", h("h2", "Config"), h("span.small.muted.clip", EDITING_HINT));
  element = h("div.drawer", this.#table, h("section", this.#header, this.#json, this.#syntax));

  constructor(session) {
    this.session = session;
    const readSoon = debounced(TYPING_PAUSE, () => this.#read(false));
    this.#json.oninput = readSoon;
    // Pages are fetched only when the typing is over, never for half an address.
    this.#json.onchange = () => {
      readSoon.cancel();
      this.#read(true);
    };
  }

  /** Whether the text is not valid JSON, and so differs from the config. */
  get isBroken() {
    return Boolean(this.#syntax.textContent);
  }

  draw() {
    const { config, preview, problem } = this.session;
    if (config !== this.#shown && JSON.stringify(config) !== JSON.stringify(this.#shown)) {
      this.#json.value = formatJson(config);
      render(this.#syntax);
    }
    this.#shown = config;
    if (this.#drawnFrom[0] !== preview || this.#drawnFrom[1] !== problem)
      render(this.#table, previewOf(this.session));
    this.#drawnFrom = [preview, problem];
  }

  #read(fetching) {
    let config;
    try {
      config = JSON.parse(this.#json.value);
      if (!isObject(config)) throw new Error("it should be an object, in curly braces");
    } catch (error) {
      render(this.#syntax, notice("bad", `Not valid JSON: ${error.message}`));
      return;
    }
    render(this.#syntax);
    this.#shown = withKnownCase(config);
    this.session.edit(() => this.#shown, { merge: "json", fetching });
  }
}

function previewOf({ preview, problem, step, pages }) {
  const names = fieldsOf(step).map((field) => field.field);
  const columns = (preview?.columns ?? []).map((column) =>
    names.includes(column.name) ? { ...column, hue: hueOf(names.indexOf(column.name)) } : column,
  );
  const own = columns.filter((column) => !column.inherited);
  const gaps = own.reduce((sum, column) => sum + preview.total - column.filled, 0);
  const shown = preview?.records.length;
  const cut = preview?.total > shown ? `, the first ${count(shown)} shown` : "";
  const status = columns.length > 0 && plural(preview.total, "record") + cut;
  const options = { stale: Boolean(problem), site: pages[0]?.url.split("/", 3).join("/") };
  return [
    h(
      "header.row",
      h("h2", "Preview"),
      status && h("span.small.muted.clip", { role: "status" }, status),
      gaps > 0 && h("span.missing", `${count(gaps)} missing`),
    ),
    problem && errorNotice(problem),
    preview?.total && columns.length
      ? recordTable("Previewed records", columns, preview.records, options)
      : h("div.empty", h("p", whyEmpty(preview))),
  ];
}

function whyEmpty(preview) {
  if (!preview) return "The records appear here.";
  if (preview.left_out && !preview.total) return "No record here meets the condition.";
  if (preview.total) return "Click a value on the page, and it appears here.";
  return "The selector matches nothing on this page. Pick the records again.";
}
