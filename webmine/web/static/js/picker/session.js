// The picker's state: the config with its undo history, the open pages, and their preview.
import { post } from "../api.js";
import { withoutScheme } from "../ui/format.js";
import { asList, parentOf, stepAt, withFieldName } from "./steps.js";

// A linked level is shown on one page, and its fields are tried on a few more.
const SAMPLE_PAGES = 3;
const UNDO_STEPS = 200;
// The keys that decide how a page is fetched. When one changes, the page is fetched again.
const STEP_FETCH_KEYS = "url render method headers body form sitemap discover".split(" ");
const CONFIG_FETCH_KEYS = ["headers", "parameters", "encoding", "login"];

export class Session extends EventTarget {
  stepId = "0";
  /** By step: its open pages, and the parts of the config that they were fetched with. */
  opened = {};
  preview = null;
  /** Why the config cannot be previewed, and why its page cannot be shown. */
  problem = null;
  pageProblem = null;
  /** What is being waited for while there is no page to show. */
  waiting = null;
  /** null while clicks take fields; else {kind: "records" | "field", picked, excluded, ...}. */
  picking = null;
  /** The place of the field whose details are open. */
  openField = null;
  /** By step: the last proposal. */
  proposals = {};
  isSaving = false;
  #past = [];
  #future = [];
  #lastMerge = null;
  #refreshes = 0;
  #preferred = {};

  constructor(config, saved = null) {
    super();
    this.config = config;
    /** {name, revision, text} of what is on the server. */
    this.saved = saved && { ...saved, text: JSON.stringify(config) };
  }

  get step() {
    return stepAt(this.config, this.stepId);
  }
  get pages() {
    return this.opened[this.stepId]?.pages ?? [];
  }
  get pageIds() {
    return this.pages.map((page) => page.id);
  }
  get draft() {
    return { document: this.config, step: this.stepId };
  }
  get canUndo() {
    return this.#past.length > 0;
  }
  get canRedo() {
    return this.#future.length > 0;
  }
  get isUnsaved() {
    return this.saved ? this.saved.text !== JSON.stringify(this.config) : this.canUndo;
  }

  set(state = {}) {
    Object.assign(this, state);
    this.dispatchEvent(new Event("change"));
  }

  /** Change a copy of the config. Edits with one `merge` key in a row are undone as one. */
  edit(change, { merge = null, fetching = true, undoable = true } = {}) {
    const config = structuredClone(this.config);
    const changed = change(config, stepAt(config, this.stepId)) ?? config;
    if (JSON.stringify(changed) !== JSON.stringify(this.config)) {
      if (undoable && !(merge && merge === this.#lastMerge)) {
        this.#past = [...this.#past.slice(-UNDO_STEPS), this.#snapshot()];
      }
      [this.config, this.#future, this.#lastMerge] = [changed, [], merge];
    }
    return this.refresh(fetching);
  }

  undo() {
    return this.#restore(this.#past, this.#future);
  }
  redo() {
    return this.#restore(this.#future, this.#past);
  }

  goTo(stepId) {
    this.set({ stepId, preview: null, picking: null, openField: null, pageProblem: null });
    return this.refresh();
  }

  /** Fetch what the step lacks, unless `fetching` is false, and preview it. */
  async refresh(fetching = true, isRetry = false) {
    const refreshId = ++this.#refreshes;
    while (!this.step && this.stepId !== "0") this.stepId = parentOf(this.stepId) || "0";
    const { config, stepId } = this;
    this.set();
    let outcome;
    let failing = "pageProblem";
    try {
      if (fetching) await this.#open(config, stepId);
      failing = "problem";
      const preview = this.opened[stepId] ? await this.#previewOf(config, stepId) : null;
      outcome = { preview, problem: null, ...(fetching && { pageProblem: null }) };
    } catch (error) {
      if (error.status === 404 && !isRetry) {
        // The server was restarted, or has dropped the page from its cache.
        this.opened = {};
        return this.refresh(true, true);
      }
      error.message = withFieldName(config, error.message);
      outcome = { [failing]: error };
    }
    if (refreshId === this.#refreshes) this.set({ ...outcome, waiting: null });
  }

  /** Make a call about the open pages. If the server has lost them, open them and call again. */
  async withPages(call) {
    try {
      return await call();
    } catch (error) {
      if (error.status !== 404) throw error;
      this.opened = {};
      await this.refresh();
      return call();
    }
  }

  /** Fetch a step's pages, unless those that are open were fetched in the same way. */
  async #open(config, stepId) {
    const [step, parent] = [stepAt(config, stepId), parentOf(stepId)];
    if (!step || (!parent && !asList(step.url).length)) return;
    if (parent) await this.#open(config, parent);
    const fetchKey = JSON.stringify([
      STEP_FETCH_KEYS.map((key) => step[key]),
      CONFIG_FETCH_KEYS.map((key) => config[key]),
      this.opened[parent]?.pages[0].url,
    ]);
    if (this.opened[stepId]?.fetchKey === fetchKey) return;
    let urls = [];
    if (parent) {
      const links = (await this.#previewOf(config, parent)).links[stepId];
      if (!links?.length)
        throw new Error("The level above has no link to follow. Mend its link field first.");
      urls = [...new Set([...asList(this.#preferred[stepId]), ...links])].slice(0, SAMPLE_PAGES);
    }
    const shown = withoutScheme(String(urls[0] ?? asList(step.url)[0]));
    this.set({ waiting: `${step.render ? "Running the scripts of" : "Fetching"} ${shown}` });
    const { pages } = await post("picker/pages", { document: config, step: stepId, urls });
    this.opened[stepId] = { pages, fetchKey };
    delete this.#preferred[stepId];
  }

  /** Have a level that is about to be opened show this page. */
  prefer(stepId, url) {
    if (this.opened[stepId]?.pages[0].asked !== url) delete this.opened[stepId];
    this.#preferred[stepId] = url;
  }

  /** The records that another config would give at this step. */
  tryOut(config) {
    return this.#previewOf(config, this.stepId);
  }

  #previewOf(document, step) {
    const ids = Object.keys(this.opened).filter((id) => `${step}.`.startsWith(`${id}.`));
    const pages = ids.map((id) => [id, this.opened[id].pages.map((page) => page.id)]);
    return post("picker/preview", { document, step, pages: Object.fromEntries(pages) });
  }

  #snapshot() {
    const [opened, proposals] = [{ ...this.opened }, { ...this.proposals }];
    return { config: this.config, stepId: this.stepId, opened, proposals };
  }

  #restore(from, to) {
    if (!from.length) return undefined;
    to.push(this.#snapshot());
    this.#lastMerge = null;
    this.set({ ...from.pop(), picking: null, preview: null });
    return this.refresh();
  }
}
