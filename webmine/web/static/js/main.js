// The router. A view is `async (root, {parts, query, signal, guard})`, and `signal` ends it.
import { address, get, send } from "./api.js";
import { showPicker } from "./picker/view.js";
import { h, render } from "./ui/dom.js";
import { failureCard } from "./ui/notices.js";
import { showApi } from "./views/api-docs.js";
import { showConfig } from "./views/config.js";
import { showConfigs } from "./views/configs.js";
import { showFeeds } from "./views/feeds.js";
import { showFocus } from "./views/focus.js";
import { showSignIn } from "./views/sign-in.js";

const ROUTES = {
  "": ["configs", showConfigs],
  configs: ["configs", showConfig],
  new: ["configs", showPicker],
  edit: ["configs", showPicker],
  feeds: ["feeds", showFeeds],
  focus: ["focus", showFocus],
  api: ["api", showApi],
};

const main = document.querySelector("main");
let current = null;

async function show(view, parts = [], query = new URLSearchParams()) {
  const isFirst = current === null;
  current?.controller.abort();
  const shown = (current = { view, controller: new AbortController(), isUnsaved: () => false });
  const root = h("div");
  const cameFromTab = Boolean(document.activeElement?.closest(".tabs"));
  main.replaceChildren(root);
  if (!isFirst) main.focus({ preventScroll: true });
  const guard = (isUnsaved) => (shown.isUnsaved = isUnsaved);
  try {
    if (!view) throw new Error("There is no such page.");
    await view(root, { parts, query, guard, cameFromTab, signal: shown.controller.signal });
  } catch (error) {
    const home = h("a.button", { href: "#/" }, "Back to the configs");
    render(root, h("div.stack.page", failureCard(error, home)));
  }
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

function route(event) {
  if (current?.isUnsaved() && !confirm("Leave, and lose the changes that are not saved?")) {
    history.replaceState(null, "", event.oldURL);
    return;
  }
  const [where, search] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/);
  const [first, ...parts] = where.split("/").map(decoded);
  const [section, view] = Object.hasOwn(ROUTES, first) ? ROUTES[first] : [];
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  }
  document.title = [parts[0], "webmine"].filter(Boolean).join(" · ");
  show(view, parts, new URLSearchParams(search));
}

addEventListener("hashchange", route);
addEventListener("beforeunload", (event) => current?.isUnsaved() && event.preventDefault());
addEventListener("needs-token", () => current.view !== showSignIn && show(showSignIn));
route();

const signOut = document.getElementById("sign-out");
signOut.onclick = () => send("DELETE", address("session")).then(() => location.reload());
addEventListener("needs-token", () => (signOut.hidden = true));
get("session").then(
  ({ needs_token: needsToken }) => (signOut.hidden = !needsToken || current.view === showSignIn),
  () => {},
);
