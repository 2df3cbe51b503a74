// The picker: a toolbar, the page, the panel and the preview, all drawn from one session.
import { loadConfig, path } from "../api.js";
import { button, checkbox, iconButton, linkButton, textInput, urlInput } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { withErrorToast } from "../ui/notices.js";
import { clickOnRecords, openAddress, refineField } from "./actions.js";
import { Drawer } from "./drawer.js";
import { Menu } from "./menu.js";
import { PageView } from "./page-view.js";
import { panel } from "./panel.js";
import { save } from "./saving.js";
import { Session } from "./session.js";
import { allSteps, asList, fieldsOf, isObject, parentOf, put, withKnownCase } from "./steps.js";

// Any site can link to `#/new?url=`, and the address may name a secret. So the server fetches
// at once only what was typed here; any other waits in the address box.
let typedHere = null;

export function pickFrom(url) {
  typedHere = url;
  location.hash = path`#/new?url=${url}`;
}

export async function showPicker(root, { parts: [name], query, signal, guard }) {
  const session = name
    ? await savedSession(name)
    : new Session({ version: 1, name: "", scraping: [{}] });
  const [toolbar, side] = [h("div.toolbar"), h("aside.panel", { "aria-label": "Rules" })];
  const drawer = new Drawer(session);
  const leave = () => side.querySelector("button").focus();
  const pageView = new PageView(session, { pick: withErrorToast(pick), key, leave }, signal);
  const menu = new Menu(session, pageView, root, signal);
  const saveNow = withErrorToast((andRun) => {
    if (drawer.isBroken) throw new Error("Mend the JSON before you save.");
    const isBare = ({ step }) => !fieldsOf(step).length && !step.next && !step.extractor;
    const bare = allSteps(session.config).find(isBare);
    if (!bare) return save(session, andRun);
    session.goTo(bare.id);
    throw new Error("This level has no field yet. Click a value on the page.");
  });

  function pick(click) {
    const { picking } = session;
    if (picking?.kind === "records") return clickOnRecords(session, click);
    if (picking?.picked.length) return refineField(session, click);
    return menu.open(click.element, click.place);
  }

  function key(event) {
    const isTyping = event.target?.matches?.("input:not([type=checkbox]), textarea");
    const shortcut = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if (document.querySelector("dialog")) return;
    if (event.key === "Escape") menu.close() ? pageView.focus() : session.set({ picking: null });
    else if (shortcut === "s") {
      if (isTyping) event.target.dispatchEvent(new Event("change"));
      saveNow(false);
    } else if (!isTyping && (shortcut === "z" || shortcut === "y")) {
      menu.close();
      shortcut === "y" || event.shiftKey ? session.redo() : session.undo();
    } else return;
    event.preventDefault?.();
  }

  let shownField = null;
  function draw() {
    render(toolbar, addressBar(session), savingControls(session, saveNow));
    render(side, panel(session, pageView));
    pageView.draw();
    drawer.draw();
    if (shownField !== session.openField)
      side.querySelector(".field.open")?.scrollIntoView({ block: "nearest" });
    shownField = session.openField;
  }

  guard(() => session.isUnsaved);
  addEventListener("keydown", key, { signal });
  session.addEventListener("change", draw, { signal });
  const parts = [
    h("h1.visually-hidden", "Picker"),
    toolbar,
    pageView.element,
    side,
    drawer.element,
  ];
  root.append(h("div.picker", parts));
  draw();
  const [url, box] = [query.get("url"), toolbar.querySelector("input")];
  if (name) session.refresh();
  else if (url && url === typedHere) withErrorToast(openAddress)(session, url, false);
  else Object.assign(box, { value: url ?? "" }).focus();
  typedHere = null;
}

async function savedSession(name) {
  const { config, revision } = await loadConfig(name);
  if (!isObject(config))
    throw new Error(`${name}.json does not hold a config. Mend the file, or delete it.`);
  const asConfig =
    config.kind === "wrapper" ? { scraping: [{ extractor: "wrapper", wrapper: config }] } : config;
  return new Session(withKnownCase(asConfig), { name, revision });
}

function addressBar(session) {
  const { step = {}, pages } = session;
  const isLinked = Boolean(parentOf(session.stepId));
  const url = String((isLinked ? pages[0]?.url : asList(step.url)[0]) ?? "");
  const open = withErrorToast((typed, rendering) => openAddress(session, typed, rendering));
  const onsubmit = (event) => {
    event.preventDefault();
    if (!isLinked) open(event.currentTarget.elements.url.value, Boolean(step.render));
  };
  const setRender = (checked, { form }) => {
    const typed = form.elements.url.value.trim();
    if (typed && !isLinked) open(typed, checked);
    else session.edit((config, edited) => put(edited, "render", checked), { undoable: isLinked });
  };
  return h(
    "form.row",
    { onsubmit },
    urlInput("Address of the page", { value: url, readonly: isLinked, placeholder: "https://…" }),
    checkbox("Run scripts", step.render, setRender, "For a page that is drawn by JavaScript"),
    h("button.button", { disabled: isLinked || !session.step }, "Open"),
  );
}

function savingControls(session, saveNow) {
  const { config, saved } = session;
  const setName = (name) =>
    session.edit((edited) => void (edited.name = name.trim()), { fetching: false });
  const closeLabel = "Close the picker";
  const closeProps = { class: "quiet square", "aria-label": closeLabel, title: closeLabel };
  return h(
    "div.row",
    iconButton("undo", "Undo", () => session.undo(), { disabled: !session.canUndo }),
    iconButton("redo", "Redo", () => session.redo(), { disabled: !session.canRedo }),
    textInput(config.name ?? saved?.name, setName, {
      class: "config-name",
      "aria-label": "Name of the config",
      placeholder: "Name",
    }),
    button(saved && !session.isUnsaved ? "Saved" : "Save", () => saveNow(false)),
    button("Save and run", () => saveNow(true), { class: "primary", picture: "play" }),
    saved && linkButton("close", "", path`#/configs/${saved.name}`, closeProps),
  );
}
