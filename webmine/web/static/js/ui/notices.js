// Toasts, notices, dialogs, and placeholders for empty or failed views.
import { address, send } from "../api.js";
import { h, render } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

export function toast(message, tone = "") {
  const element = h("div.toast", { class: tone }, sentence(message));
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), tone ? 8000 : 3000);
}

/** Wrap a handler, so that its failure is shown as a toast. */
export const withErrorToast =
  (action) =>
  async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      toast(error.message, "bad");
    }
  };

export const empty = (picture, title, text, ...more) =>
  h("div.empty", icon(picture), h("h2", title), h("p", text), more);

export const emptyCard = (...parts) => h("div.card", empty(...parts));

export function failure(title, error, ...more) {
  const parts = [icon("alert"), h("h2", title), h("p", sentence(error.message)), more];
  return h("div.empty.bad", { role: "alert" }, parts);
}

export const failureCard = (error, ...more) =>
  h("div.card", failure("This cannot be shown", error, more));

export function notice(tone, text, ...actions) {
  const sign = tone === "busy" ? h("span.spinner") : icon(tone === "good" ? "check" : "alert");
  const role = tone === "bad" ? "alert" : "status";
  return h("div.row.notice", { class: tone, role }, sign, h("div.grow", text), actions);
}

export const errorNotice = (error) => notice("bad", sentence(error.message));

/** Show a modal form. It closes when `submit(form)` succeeds, and else shows why not. */
export function dialog({ title, body, confirm, tone = "primary", submit }) {
  const problem = h("div", { hidden: true });
  let isSubmitting = false;
  async function onsubmit(event) {
    event.preventDefault();
    if (isSubmitting) return;
    isSubmitting = true;
    try {
      await submit(event.currentTarget);
      element.close();
    } catch (error) {
      problem.hidden = false;
      render(problem, errorNotice(error));
    }
    isSubmitting = false;
  }
  const closing = { type: "button", onclick: () => element.close() };
  const actions = h(
    "div.row.actions",
    h("button.button", closing, confirm ? "Cancel" : "Close"),
    confirm && h("button.button", { class: tone }, confirm),
  );
  const form = h("form.stack", { onsubmit }, h("h2", title), body, problem, actions);
  const element = h("dialog", { "aria-label": title, onclose: () => element.remove() }, form);
  document.body.append(element);
  element.showModal();
  return element;
}

/** Ask whether to delete the API's resource at `where`, and then go to the route `next`. */
export function deletionDialog(verb, name, text, where, next) {
  async function submit() {
    await send("DELETE", address(where));
    location.hash = next;
  }
  const body = h("p.muted", text);
  dialog({ title: `${verb} ${name}?`, body, confirm: verb, tone: "danger", submit });
}
