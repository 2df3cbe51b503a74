// The shown page. It lives in a sandbox with an origin of its own, and only messages reach it.
import { address, path } from "../api.js";
import { button, smallButton } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { plural } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { empty, failure } from "../ui/notices.js";
import { openAddress, readMore, selectRecords } from "./actions.js";
import { signInDialog } from "./sign-in.js";
import { asList, fieldsOf, hueOf, parameterNames } from "./steps.js";

const KEYBOARD_HELP = "Pick by keyboard: ↑ ↓ move, ← → out and in, Enter takes";

export class PageView {
  #frame = null;
  #pageId = null;
  #hint = h("div");
  #overlay = h("div.overlay");
  #announcement = h("span.visually-hidden", { "aria-live": "polite" });
  #keyboardButton = button(KEYBOARD_HELP, () => this.enter(), { class: "keyboard-button primary" });
  #viewport = h("div.viewport", this.#keyboardButton, this.#overlay, this.#announcement);
  element = h("section.page-view", { "aria-label": "The page" }, this.#hint, this.#viewport);

  /** `handlers` has `pick(click)`, `key(event)` and `leave()`. */
  constructor(session, handlers, signal) {
    this.session = session;
    const onMessage = ({ source, data }) => {
      if (!source || source !== this.#frame?.contentWindow) return;
      if (data.type === "ready") this.#mark();
      if (data.type === "cursor") this.#announcement.textContent = data.text;
      if (data.type === "key") handlers.key(data);
      if (data.type === "leave") data.backwards ? this.#keyboardButton.focus() : handlers.leave();
      if (data.type === "pick") {
        const { left, top } = this.#frame.getBoundingClientRect();
        const { x, top: y, bottom } = data.place;
        handlers.pick({ ...data, place: { x: x + left, top: y + top, bottom: bottom + top } });
      }
    };
    addEventListener("message", onMessage, { signal });
  }

  draw() {
    const { session } = this;
    const [pageId = null] = session.pageIds;
    if (pageId !== this.#pageId) {
      // A new frame, since a new address for the old one would be a step in the browser's history.
      this.#frame?.remove();
      this.#pageId = pageId;
      const props = { title: "The page to pick from", sandbox: "allow-scripts", tabindex: -1 };
      this.#frame = pageId && h("iframe", { ...props, src: address(path`picker/pages/${pageId}`) });
      if (this.#frame) this.#keyboardButton.after(this.#frame);
    }
    const overlay = overlayOf(session);
    this.#overlay.hidden = !overlay;
    this.#keyboardButton.hidden = Boolean(overlay);
    render(this.#overlay, overlay);
    render(this.#hint, !overlay && hintOf(session));
    this.#mark();
  }

  /** Outline some elements, as while the pointer is on their field. */
  highlight(elements = [], reveal = false) {
    this.#post({ type: "highlight", elements, reveal });
  }
  focus() {
    this.#frame?.focus();
  }

  enter() {
    this.focus();
    this.#post({ type: "enter" });
  }

  #post(message) {
    this.#frame?.contentWindow?.postMessage(message, "*");
  }

  #mark() {
    const { preview, picking, step } = this.session;
    const marks = preview?.marks ?? { records: [], fields: {}, pager: [] };
    const isFresh = picking && !picking.picked.length;
    const fields = fieldsOf(step)
      .map(({ field: name }, index) => ({
        name,
        hue: hueOf(index),
        elements: asList(marks.fields[name]).filter(Number.isInteger),
      }))
      .filter((_, index) => picking?.kind !== "field" || (index === picking.field && !isFresh));
    const mode = picking?.kind === "records" ? "records" : "fields";
    const record = mode === "records" && isFresh ? [] : marks.records.flat();
    const excluded = picking?.excluded ?? [];
    this.#post({ type: "marks", mode, record, fields, pager: marks.pager, excluded });
  }
}

function overlayOf(session) {
  if (session.waiting)
    return h("div.empty", { role: "status" }, h("span.spinner"), h("p", session.waiting));
  const missing = parameterNames(session.config).find((name) =>
    session.pageProblem?.message.includes(`needs a value for {${name}}`),
  );
  if (missing) return empty("attribute", `{${missing}} needs a value`, "Give it under Parameters.");
  if (session.pageProblem) {
    const [url] = asList(session.step?.url);
    const retry = () =>
      url ? openAddress(session, url, Boolean(session.step.render)) : session.refresh();
    return failure("The page cannot be shown", session.pageProblem, button("Try again", retry));
  }
  if (session.pages.length) return null;
  return empty(
    "globe",
    "Open a page",
    "Type the address of a page, or paste several, and press Enter.",
  );
}

function hintOf(session) {
  const { picking, preview, step } = session;
  const props = { class: picking && "active", role: "status" };
  const line = (picture, text, ...actions) =>
    h("div.row.hint", props, icon(picture), h("span.grow", text), actions);
  const hasClicks = picking?.picked.length > 0;
  const stopPicking = () => session.set({ picking: null });
  const done = smallButton(hasClicks ? "Done" : "Cancel", stopPicking, { class: "primary" });
  if (picking?.kind === "records") {
    if (!hasClicks)
      return line("target", "Click anything in one of the records that you want.", done);
    const resize = (label, by) =>
      smallButton(label, () => selectRecords(session, { grow: picking.grow + by }));
    const total = h("b", `${plural(preview?.marks.records.length ?? 0, "record")}. `);
    const advice = "Click one that is missing to add it, or a wrong one to leave it out.";
    return line("target", [total, advice], resize("Smaller", -1), resize("Larger", 1), done);
  }
  if (picking) {
    const name = h("b", fieldsOf(step)[picking.field]?.field);
    const advice = hasClicks
      ? ["Click a value that ", name, " has missed to add it, or a wrong one to leave it out."]
      : ["Click the value that ", name, " should read."];
    return line("target", advice, done);
  }
  const warning = (text, action) =>
    h("div.row.hint.warn", { role: "status" }, icon("alert"), h("span.grow", text), action);
  if (session.pages[0]?.has_sign_in && !session.config.login) {
    const signIn = smallButton("Sign in", () => signInDialog(session), { class: "primary" });
    return warning("This page asks for a password.", signIn);
  }
  if (preview?.shortfall) {
    const { reason, remedy, keys } = preview.shortfall;
    const mend = remedy && smallButton(remedy, () => readMore(session, keys), { class: "primary" });
    return warning([h("b", "This may be only a part of the list: "), `${reason}.`], mend);
  }
  if (preview && !preview.pickable) {
    const { step: proposed, warnings = [] } = session.proposals[session.stepId] ?? {};
    const doubts = proposed?.selector === step.selector ? warnings : [];
    const text = `This level is read by the ${step.extractor} extractor. Edit it in the JSON.`;
    return line("alert", [text, ...doubts.map((doubt) => ` Check: ${doubt}.`)]);
  }
  if (session.proposals[session.stepId]?.needs_scripts && !step.render && !fieldsOf(step).length) {
    const openRendered = () => openAddress(session, asList(step.url)[0], true);
    const action = smallButton("Run its scripts", openRendered, { class: "primary" });
    return line("alert", "This page looks drawn by its scripts.", action);
  }
  return line("pointer", [
    h("b", "Click a value to take it"),
    ", or a link to follow it. ",
    h("span.muted.optional", h("kbd", "Alt"), "-click hides what is in the way."),
  ]);
}
