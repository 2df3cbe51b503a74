// Sign in to the site. The server keeps the password, and the config only names it.
import { post } from "../api.js";
import { labelled, smallButton } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { startUrl, withoutScheme } from "../ui/format.js";
import { dialog, notice, toast } from "../ui/notices.js";
import { inReadingOrder, proposeIfUntouched } from "./actions.js";
import { asList, isObject } from "./steps.js";

const PASSWORD_NAME = /pass|pwd|secret/i;

export function signInSection(session) {
  const { login } = session.config;
  if (!asList(session.config.scraping)[0]?.url) return null;
  const remove = () => session.edit((config) => void delete config.login);
  const open = () => signInDialog(session);
  const text = login
    ? `Each run signs in at ${withoutScheme(String(login.url ?? "the site"))}.`
    : "For pages that only members see.";
  return h(
    "section.stack",
    h(
      "div.row",
      h("h2.grow", "Account"),
      login && smallButton("Remove", remove, { "aria-label": "Remove the sign-in" }),
      smallButton(login ? "Change" : "Set up", open, {
        picture: "lock",
        "aria-label": "Set up the sign-in",
      }),
    ),
    h("p.small.muted", text),
  );
}

export function signInDialog(session) {
  const [page] = session.pages;
  const known = session.config.login?.url ?? (page?.has_sign_in ? page.url : "");
  const url = h("input", { value: known, required: true, inputmode: "url", spellcheck: "false" });
  const user = h("input", { autocomplete: "off", spellcheck: "false", autofocus: Boolean(known) });
  const password = h("input", { type: "password", required: true, autocomplete: "off" });
  const status = h("div");
  async function submit() {
    render(status, notice("busy", "Signing in…"));
    const account = { url: startUrl(url.value), user: user.value, password: password.value };
    const { login } = await post("picker/sign-in", {
      document: session.config,
      ...account,
    }).finally(() => render(status));
    toast("Signed in.");
    session
      .edit((config) => inReadingOrder(Object.assign(config, { login }), {}))
      .then(() => proposeIfUntouched(session));
  }
  const body = [
    labelled("Address of the sign-in page", url),
    labelled("User name or mail address", user),
    labelled("Password", password),
    h("p.small.muted", "The password is kept on this server, and never stands in the config."),
    status,
  ];
  dialog({ title: "Sign in to the site", body, confirm: "Sign in", submit });
}

/** Have the server keep each password that was typed into the JSON. */
export async function movePasswordsOut(session) {
  const login = structuredClone(session.config.login);
  if (!isObject(login)) return;
  const entries = (part) =>
    isObject(part) ? Object.keys(part).map((key) => [part, key, key]) : [];
  const actions = asList(login.render?.actions).filter(isObject);
  const places = [
    ...entries(login.fields),
    ...entries(login.extra),
    ...actions.map((a) => [a, "value", a.fill]),
  ];
  const inClear = places.filter(
    ([part, key, name]) =>
      PASSWORD_NAME.test(name ?? "") && part[key] && !/^\$?\{[\w:]+\}$/.test(part[key]),
  );
  for (const [part, key] of inClear)
    part[key] = (await post("picker/passwords", { password: String(part[key]) })).placeholder;
  if (inClear.length)
    await session.edit((config) => void (config.login = login), {
      fetching: false,
      undoable: false,
    });
}
