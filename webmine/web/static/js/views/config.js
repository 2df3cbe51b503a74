// One config: its state, and tabs for its records, changes, runs, alerts and wrapper.
import { address, get, loadConfig, path, poll, saveConfig, send } from "../api.js";
import { asList, withKnownCase } from "../picker/steps.js";
import { legend, runsChart } from "../ui/charts.js";
import {
  checkbox,
  figure,
  iconButton,
  labelled,
  linkButton,
  navLink,
  outsideLink,
  smallButton,
  time,
} from "../ui/controls.js";
import { h, render } from "../ui/dom.js";
import { capitalized, count, duration, plural, withoutScheme } from "../ui/format.js";
import { frequencySelect } from "../ui/frequency.js";
import { dialog, failureCard, notice, toast } from "../ui/notices.js";
import { configBadge, deltas } from "../ui/status.js";
import { clearRecords, renameConfig } from "../ui/stored-records.js";
import { alertsTab } from "./alerts.js";
import { changesTab } from "./changes.js";
import { healthNotice } from "./health.js";
import { showRecord } from "./record.js";
import { recordsTab } from "./records.js";
import { nextRun, runButton } from "./run-controls.js";
import { runsTab } from "./runs.js";
import { wrappersIn, wrapperTab } from "./wrapper-fields.js";

// A tab is `(root, context) => update`. `update({summary, runs})` follows every poll.
const TABS = {
  records: recordsTab,
  changes: changesTab,
  runs: runsTab,
  alerts: alertsTab,
  fields: wrapperTab,
};

export async function showConfig(root, { parts, query, signal, guard, cameFromTab }) {
  const [name, tabName = "records", recordId] = parts;
  if (!Object.hasOwn(TABS, tabName)) throw new Error("There is no such page.");
  if (tabName === "records" && recordId) return showRecord(root, name, recordId);
  const saved = await loadConfig(name).catch(() => null);
  const hasWrapper = wrappersIn(saved?.config).length > 0;
  const tabs = Object.keys(TABS).filter((tab) => tab !== "fields" || hasWrapper);
  const [top, body] = [h("div.stack"), h("div.stack")];
  const refresh = () => again();
  const update = TABS[tabName](body, { name, query, signal, saved, guard });
  let [proposedKey, askedAfter] = [null, null];
  const again = await poll(signal, async () => {
    const [summary, { runs }] = await Promise.all([
      get(path`configs/${name}/summary`),
      get(path`configs/${name}/runs`),
    ]);
    const health = healthNotice(summary, refresh, Boolean(saved));
    const isKeyless =
      saved && !saved.config.kind && !asList(withKnownCase(saved.config).key).length;
    if (isKeyless && summary.records && askedAfter !== summary.last_run?.id) {
      askedAfter = summary.last_run?.id;
      proposedKey = (await get(path`datasets/${name}`)).proposed_key;
    }
    const offer = isKeyless && proposedKey && keyNotice(proposedKey, () => setKey(proposedKey));
    render(top, heading(summary, refresh), health, offer, figures(summary, runs, refresh));
    await update({ summary, runs }).catch((error) => render(body, failureCard(error)));
    return summary.active_run ? 700 : 4000;
  });
  const link = (tab) => navLink(path`#/configs/${name}/${tab}`, tab === tabName, capitalized(tab));
  const nav = h("nav.tabs", { "aria-label": "Views of this config" }, tabs.map(link));
  root.append(h("div.stack.page", top, nav, body));
  if (cameFromTab) nav.querySelector("[aria-current]").focus();

  async function setKey(key) {
    Object.assign(saved, await changeConfig(name, { key: [key] }));
    await refresh();
    toast(`From the next run on, a record is known by ${key}.`);
  }
}

async function changeConfig(name, keys) {
  const latest = await loadConfig(name);
  const config = { ...withKnownCase(latest.config), ...keys };
  return { config, revision: await saveConfig(name, config, latest.revision) };
}

function keyNotice(key, take) {
  const why = " A record that changes will show as removed and added.";
  const text = [h("b", "No field identifies a record."), why];
  return notice("warn", text, smallButton(`Identify them by ${key}`, take));
}

function askForName(name) {
  const input = h("input", { value: name, required: true, spellcheck: "false" });
  async function submit() {
    const chosen = input.value.trim();
    if (await renameConfig(name, chosen)) location.replace(path`#/configs/${chosen}`);
  }
  const help = h(
    "p.small.muted",
    "Its records, history and schedule go with it. Its API addresses change.",
  );
  dialog({
    title: `Rename ${name}`,
    body: [labelled("New name", input), help],
    confirm: "Rename",
    submit,
  });
  input.select();
}

function heading(summary, refresh) {
  const { name, url, description } = summary;
  const about = [description && `${description} · `, url && outsideLink(url, withoutScheme(url))];
  const title = h("div.row", h("h1", name), configBadge(summary));
  return h(
    "div.row.wrap",
    h("div.grow.stack.tight", title, h("p.muted.clip", about)),
    linkButton("pointer", "Edit", path`#/edit/${name}`),
    runButton(summary, refresh, "primary"),
    iconButton("pencil", "Rename this config", () => askForName(name)),
    iconButton("trash", "Delete this config", () => confirmDeletion(name)),
  );
}

function figures(summary, runs, refresh) {
  const last = summary.last_run;
  async function setFrequency(frequency) {
    await changeConfig(summary.name, { frequency: frequency || undefined });
    await refresh();
  }
  const pages = last && `from ${plural(last.pages, "page")} in the last run`;
  const took = last?.finished && `took ${duration(last)}`;
  const schedule = frequencySelect(summary.frequency, setFrequency);
  const legends = [legend("Records"), legend("Errors", "bad")];
  const chartHead = h("div.row", h("span.caption.grow", "Recent runs"), legends);
  return h(
    "div.card.figures",
    figure("Records", count(summary.records), pages),
    figure("Last run", last ? time(last.finished ?? last.started) : "Never", took),
    figure("Changes", deltas(last?.changes), last?.changes && "against the run before"),
    h("div.stack.tight", h("span.caption", "Next run"), h("strong", nextRun(summary)), schedule),
    h("div.stack.tight", chartHead, runsChart(runs, { slots: 20 })),
  );
}

function confirmDeletion(name) {
  const clear = checkbox("Also delete its records and their history", false, () => {});
  async function submit() {
    if (clear.control.checked) await clearRecords(name);
    await send("DELETE", address(path`configs/${name}`));
    location.hash = "#/";
  }
  const body = [h("p.muted", "Its rules are deleted, and it no longer runs."), clear];
  dialog({ title: `Delete ${name}?`, body, confirm: "Delete", tone: "danger", submit });
}
