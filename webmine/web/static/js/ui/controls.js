// Small controls that several views share. A handler that fails shows its error as a toast.
import { h } from "./dom.js";
import { dateTime, isWebUrl, relative } from "./format.js";
import { icon } from "./icons.js";
import { withErrorToast } from "./notices.js";

const onValue = (change) => withErrorToast(({ target }) => change(target.value, target));

export function button(label, action, { picture, ...props } = {}) {
  // Unlike `disabled`, this lets a button keep the focus after its last possible press.
  const onclick = props["aria-disabled"] ? null : withErrorToast(action);
  return h("button.button", { type: "button", onclick, ...props }, picture && icon(picture), label);
}

export const smallButton = (label, action, props = {}) =>
  button(label, action, { ...props, class: `compact ${props.class ?? ""}` });

export function iconButton(picture, label, action, props = {}) {
  const classes = `quiet square ${props.class ?? ""}`;
  return button("", action, {
    picture,
    "aria-label": label,
    title: label,
    ...props,
    class: classes,
  });
}

export const linkButton = (picture, label, href, props = {}) =>
  h("a.button", { href, ...props }, icon(picture), label);

export const navLink = (href, isCurrent, content, props = {}) =>
  h("a", { href, "aria-current": isCurrent ? "page" : null, ...props }, content);

export const listLink = (href, isCurrent, lines) =>
  h("li", navLink(href, isCurrent, lines, { class: "stack tight" }));

export function labelled(label, control) {
  // Or a menu's name would run on into all its options.
  if (control.nodeName === "SELECT" && !control.ariaLabel) control.ariaLabel = label;
  return h("label.labelled", h("span.caption", label), control);
}

export function textInput(value, change, props = {}) {
  const typing = { spellcheck: "false", autocomplete: "off" };
  return h("input", { value: value ?? "", ...typing, onchange: onValue(change), ...props });
}

/** An input for a selector or a pattern. It needs no `label` inside `labelled`. */
export const codeInput = (value, change, placeholder, label) =>
  textInput(value, change, { class: "grow mono", placeholder, "aria-label": label });

export function checkbox(label, checked, change, title) {
  const onchange = ({ target }) => change(target.checked, target);
  const box = h("input", { type: "checkbox", checked: Boolean(checked), onchange });
  return h("label.check", { title }, box, label);
}

/** `options` are [value, label] pairs. */
export function select(value, options, change, props = {}) {
  const items = options.map(([option, label]) => h("option", { value: option }, label));
  return h("select", { value, onchange: onValue(change), ...props }, items);
}

const inputWithIcon = (picture, label, props) =>
  h("div.row.with-icon.grow", icon(picture), h("input", { "aria-label": label, ...props }));

export function searchBox(label, value, search) {
  const oninput = onValue(search);
  return inputWithIcon("search", label, { type: "search", value, placeholder: label, oninput });
}

export function urlInput(label, props) {
  const typing = { required: true, inputmode: "url", spellcheck: "false" };
  return inputWithIcon("globe", label, { name: "url", ...typing, ...props });
}

/** One address and a button. `submit(url, form)` gets what was typed. */
export function addressForm(label, placeholder, action, submit, disabled) {
  function onsubmit(event) {
    event.preventDefault();
    submit(event.currentTarget.elements.url.value.trim(), event.currentTarget);
  }
  const confirm = h("button.button.primary", { disabled }, action);
  return h("form.row.start", { onsubmit }, urlInput(label, { placeholder }), confirm);
}

/** Previous and Next, below a list that comes in pages. An action is null if there is no such page. */
export const pager = (status, previous, next) =>
  h(
    "div.card-foot.row",
    h("span.muted.grow", { role: "status" }, status),
    smallButton("Previous", previous, { "aria-disabled": !previous }),
    smallButton("Next", next, { "aria-disabled": !next }),
  );

export const time = (iso) => h("time", { datetime: iso, title: dateTime(iso) }, relative(iso));

/** Only an http(s) address from a site becomes a link. */
export const outsideLink = (url, text, props = {}) =>
  isWebUrl(url)
    ? h("a", { href: url, target: "_blank", rel: "noreferrer noopener", ...props }, text)
    : h("span", props, text);

export function meter(share, label) {
  const style = `--share: ${Math.min(1, share) * 100}%`;
  return h("span.meter", { role: "img", "aria-label": label, title: label, style });
}

export const figure = (caption, value, detail) =>
  h(
    "div.stack.tight",
    h("span.caption", caption),
    h("strong", value),
    h("span.small.muted", detail),
  );

/** `headers` are labels, or [label, class] pairs. */
export function table(label, headers, rows) {
  const cells = headers.map((header) => {
    const [text, className] = Array.isArray(header) ? header : [header];
    return h("th", { scope: "col", class: className }, text);
  });
  const parts = [h("thead", h("tr", cells)), h("tbody", rows)];
  return h("div.scroller", h("table", { "aria-label": label }, parts));
}

/** A table cell with a title, and a line of detail below it. */
export const titleCell = (title, detail) =>
  h("td.wide", h("div.clip", title), h("div.small.muted.clip", { title: detail }, detail));
