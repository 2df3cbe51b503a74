// From the open page to all the items of its site: the panel's section, and the choice of a kind.
import { post } from "../api.js";
import { labelled, outsideLink, smallButton } from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { plural, sentence, startUrl, withoutScheme } from "../ui/format.js";
import { dialog, errorNotice, notice } from "../ui/notices.js";
import { asList, parentOf, put } from "./steps.js";

// What a step keeps when it turns from one list to the whole site.
const KEPT_KEYS = ["headers"];

export function wholeSite(session) {
  const { step, stepId } = session;
  if (parentOf(stepId) || !asList(step.url).length) return null;
  const sign = !step.discover && session.proposals[stepId]?.larger_site;
  const label = step.discover ? "Another kind" : "Explore";
  const explore = smallButton(label, () => chooseKind(session), {
    picture: "globe",
    "aria-label": "Explore the whole site",
    class: sign ? "primary" : "",
  });
  const advice = sign
    ? `This page looks like a small part of its site: ${sign}.`
    : "Get all its products, articles or other items, each from its own page.";
  return h(
    "section.stack",
    h("div.row", h("h2.grow", "Whole site"), explore),
    step.discover ? patterns(step.discover) : h("p.small.muted", advice),
  );
}

function patterns({ items, lists, sitemaps }) {
  const lines = (label, texts) =>
    texts.length > 0 &&
    labelled(
      label,
      h(
        "div.mono.small",
        texts.map((text) => h("div.clip", String(text))),
      ),
    );
  return [
    lines("Items", asList(items)),
    lines("Found through", [...asList(sitemaps), ...asList(lists)]),
    h("p.small.muted", "One item is shown. To change the addresses, edit the JSON."),
  ];
}

function chooseKind(session) {
  const { stepId } = session;
  const result = h("div.stack");
  const example = h("input.grow", {
    "aria-label": "Address of one item",
    placeholder: "Not among them? Paste the address of one item",
    spellcheck: "false",
    onkeydown(event) {
      if (event.key !== "Enter") return;
      event.preventDefault();
      again.click();
    },
  });
  const again = smallButton("Look again", () => explore(example.value.trim()));
  let site = null;

  async function explore(address) {
    site = null;
    again.disabled = true;
    render(
      result,
      notice("busy", "Looking at the site, one page at a time. It may take a minute."),
    );
    try {
      const examples = address ? [startUrl(address)] : [];
      site = await post("picker/site", { ...session.draft, examples });
      result.replaceChildren(...kindsOf(site));
    } catch (error) {
      render(result, errorNotice(error));
    }
    again.disabled = false;
  }

  function submit(form) {
    if (!site) throw new Error("There is no kind to take yet.");
    takeKind(session, stepId, site, site.kinds[Number(new FormData(form).get("kind"))]);
  }

  const body = [result, h("div.row", example, again)];
  dialog({ title: "The items of this site", body, confirm: "Take this kind", submit });
  explore("");
}

function kindsOf(site) {
  function option(kind, at) {
    const radio = h("input", {
      type: "radio",
      name: "kind",
      value: at,
      checked: at === site.chosen,
    });
    const details = h(
      "div.stack.tight.grow",
      h(
        "div.row",
        h("b", `${kind.type}, ${kind.count}`),
        h("code.clip", kind.step.discover.items[0]),
      ),
      h(
        "div.small.clip",
        outsideLink(kind.examples[0], kind.title || withoutScheme(kind.examples[0])),
      ),
      h("div.small.muted.clip", { title: kind.way }, `By ${kind.way}`),
      kind.warnings.map((warning) => h("div.small.missing", sentence(warning))),
    );
    return h("label.row.option", radio, details);
  }
  const props = { role: "radiogroup", "aria-label": "Kinds of item" };
  return [
    h("p.muted", `Found in ${plural(site.pages, "page")}:`),
    h("div.stack.tight.site-kinds", props, site.kinds.map(option)),
  ];
}

function takeKind(session, stepId, site, kind) {
  const proposedName = session.proposals[stepId]?.name;
  session.set({ picking: null, openField: null, preview: null });
  return session.edit((config, step) => {
    for (const key of Object.keys(step)) if (!KEPT_KEYS.includes(key)) delete step[key];
    Object.assign(step, kind.step);
    if (!session.saved && (!config.name || config.name === proposedName)) config.name = site.name;
    const { scraping } = config;
    delete config.scraping;
    put(config, "key", kind.key);
    config.scraping = scraping;
  });
}
