// What the user's clicks do to the config.
import { post } from "../api.js";
import { plural, startUrls } from "../ui/format.js";
import { toast } from "../ui/notices.js";
import {
  asList,
  dropField,
  fieldNames,
  fieldsOf,
  follow,
  isObject,
  parentOf,
  put,
  stepAt,
  withFreeNames,
} from "./steps.js";

const LOCATOR_KEYS = ["find", "xpath", "label", "heading", "within", "without", "attr", "many"];
const RECORD_KEYS = ["extractor", "selector", "options"];

const reads = (field) => JSON.stringify(LOCATOR_KEYS.map((key) => field[key]));

/** Show other start pages. A config with no field of the user's that fits them gets a proposal.
 * One address replaces only the first of several, unless it `isWholeList`. */
export async function openAddress(session, typed, render, { isWholeList = false } = {}) {
  const stepId = session.stepId.split(".")[0];
  const isNew = !session.saved && !stepAt(session.config, stepId).next;
  const [urls, undoable] = [startUrls(typed), Boolean(session.opened[stepId])];
  session.opened = {};
  Object.assign(session, { stepId, preview: null, picking: null, pageProblem: null });
  await session.edit(
    (config, step) => {
      const [before, ...more] = asList(step.url);
      // The patterns of one site say nothing of another page.
      if (step.discover && isNew && before !== urls[0])
        for (const key of ["discover", "data", ...RECORD_KEYS]) delete step[key];
      const all = isWholeList || urls.length > 1 ? urls : [...urls, ...more];
      step.url = all.length > 1 ? all : all[0];
      if (!render || !step.render) put(step, "render", render);
    },
    { merge: "address", undoable },
  );
  await proposeIfUntouched(session, { merge: "address", undoable });
}

export async function proposeIfUntouched(session, options) {
  const { step, preview, pages } = session;
  if (session.saved || !pages.length || step.discover || parentOf(session.stepId)) return;
  const readsNothing = preview && !preview.columns.some((column) => column.filled);
  if (step.next || !(readsNothing || hasOnlyProposedFields(session))) return;
  if (pages[0].has_sign_in && pages[0].url !== pages[0].asked) return; // it is not the page yet
  await propose(session, { shape: "auto" }, { ...options, withPaging: true });
}

function hasOnlyProposedFields(session, stepId = session.stepId) {
  const fields = fieldsOf(stepAt(session.config, stepId));
  return !fields.length || JSON.stringify(fields) === session.proposals[stepId]?.fields;
}

/** How sure the proposal was of a field, as long as the user has not renamed or repointed it. */
export function confidenceOf(session, field) {
  const proposal = session.proposals[session.stepId];
  const proposed = proposal?.step?.data?.find((other) => other.field === field.field);
  return proposed && reads(proposed) === reads(field) ? proposal.confidence?.[field.field] : null;
}

/** Take a proposal's records. Unless `replaces`, the user's own fields stay. */
function applyProposal(session, proposal, { withPaging, replaces, ...options } = {}) {
  const { stepId } = session;
  // CSS has no meaning in JSON, nor JMESPath in markup.
  const isJson = (step) => step?.extractor === "json";
  const changesLanguage = Boolean(proposal.step) && isJson(proposal.step) !== isJson(session.step);
  const replacing = replaces || changesLanguage || hasOnlyProposedFields(session);
  const proposedName = session.proposals["0"]?.name;
  const remembered = { ...session.proposals[stepId], ...proposal };
  const edited = session.edit((config, step) => {
    const isUnnamed = !config.name || (stepId === "0" && config.name === proposedName);
    if (!session.saved && isUnnamed) config.name = proposal.name;
    if (!proposal.step) return;
    // The user's own fields were written for one extractor, and stay with it.
    for (const key of replacing || isJson(step) ? RECORD_KEYS : ["selector"])
      put(step, key, proposal.step[key]);
    if (replacing) {
      for (const field of fieldsOf(step)) dropField(config, step, field.field);
      delete step.data;
      step.data = withFreeNames(proposal.step.data, fieldNames(config));
      remembered.fields = JSON.stringify(step.data);
      if (stepId === "0" && !config.key) put(config, "key", proposal.key);
    }
    if (withPaging || changesLanguage) {
      put(step, "paginate", proposal.step.paginate);
      // A GraphQL query may have been given the variable by which it pages.
      if (proposal.step.body) step.body = proposal.step.body;
    }
    return inReadingOrder(config, step);
  }, options);
  session.proposals[stepId] = remembered;
  return edited;
}

/** Put what was just added where a person would write it: the long parts last. */
export function inReadingOrder(config, step) {
  moveToEnd(config, ["scraping"]);
  moveToEnd(step, ["data", "paginate", "max_pages", "next"]);
  return config;
}

function moveToEnd(part, keys) {
  for (const key of keys.filter((name) => name in part)) {
    const value = part[key];
    delete part[key];
    part[key] = value;
  }
}

/** Replace the level's records and fields by a proposal. `asked` has `number`, `shape`, `fields`. */
async function propose(session, asked, options) {
  const { stepId } = session;
  const pages = () => (asked.number ? session.pageIds.slice(0, 1) : session.pageIds);
  const proposal = await session.withPages(() =>
    post("picker/proposal", { ...session.draft, pages: pages(), ...asked }),
  );
  if (stepId !== session.stepId || options?.isWanted?.(proposal) === false) return proposal;
  await applyProposal(
    session,
    { ...proposal, number: asked.number },
    { replaces: true, ...options },
  );
  return proposal;
}

/** Take one of the page's mined lists, or with no number its main one. */
export const takeList = (session, number) =>
  propose(session, { number, shape: "list" }, { withPaging: !number && !session.saved });

/** Make each page one record, or else each entry of its list. */
export async function setShape(session, shape) {
  const { step } = await propose(session, { shape }, { withPaging: true });
  if (step) return;
  if (shape === "list") throw new Error("No list is found here. Press Pick, and click one record.");
  const whole = { step: { data: [] } };
  await applyProposal(session, whole, { replaces: true, withPaging: true });
}

/** Ask for exactly these columns, by their names. */
export async function askForColumns(session, typed) {
  const fields = typed
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
  const { step, proposals, stepId } = session;
  if (step.next && !fields.includes("url")) fields.push("url");
  const shape = step.selector ? "list" : "page";
  const proposal = await propose(session, { shape, fields, number: proposals[stepId]?.number });
  if (!proposal.step) throw new Error("None of these is found on the page.");
  if (proposal.missing.length)
    toast(`Not found on the page: ${proposal.missing.join(", ")}.`, "bad");
}

/** Set keys that make the step read more of its list. A `render` adds to the one there is. */
export function readMore(session, { render, ...keys }) {
  return session.edit((config, step) => {
    Object.assign(step, keys);
    if (render) {
      const merged = { ...(isObject(step.render) ? step.render : {}), ...render };
      for (const key of Object.keys(merged)) put(merged, key, merged[key]);
      step.render = Object.keys(merged).length ? merged : true;
    }
    return inReadingOrder(config, step);
  });
}

/** Add the fields that the miner finds and the step lacks. */
export async function suggestFields(session) {
  const [head] = session.preview?.marks.records[0] ?? [];
  const shape = fieldsOf(session.step).length && !session.step.selector ? "page" : undefined;
  const proposal = await session.withPages(() =>
    head === undefined
      ? post("picker/proposal", { ...session.draft, pages: session.pageIds, shape })
      : post("picker/selection", { page: session.pageIds[0], picked: [head] }),
  );
  const known = new Set(fieldsOf(session.step).map(reads));
  const fits = proposal.step && Boolean(proposal.step.selector) === Boolean(session.step.selector);
  if (proposal.step && !fieldsOf(session.step).length && !fits)
    return applyProposal(session, proposal);
  const unknown = fits ? proposal.step.data.filter((field) => !known.has(reads(field))) : [];
  const fields = await withoutRepeats(session, unknown);
  if (fields.length) toast(`Added ${plural(fields.length, "field")}.`);
  else toast("No more fields were found. Click on the page to add one.");
  return session.edit((config, step) => {
    step.data = [...fieldsOf(step), ...withFreeNames(fields, fieldNames(config))];
  });
}

/** Leave out what only repeats a value of the levels above, as a linked page's title does. */
async function withoutRepeats(session, fields) {
  if (!fields.length || !parentOf(session.stepId)) return fields;
  const config = structuredClone(session.config);
  const named = withFreeNames(fields, fieldNames(config));
  stepAt(config, session.stepId).data = named;
  const { columns, records } = await session.tryOut(config);
  const valuesOf = (name) => JSON.stringify(records.map((record) => record[name]));
  const above = new Set(columns.filter((c) => c.inherited).map(({ name }) => valuesOf(name)));
  return fields.filter((_, at) => !above.has(valuesOf(named[at].field)));
}

/** Give a `{name}` its value. A page that could not be opened without it then gets a proposal. */
export async function setParameter(session, name, value) {
  await session.edit((config) => {
    const parameters = { ...config.parameters, [name]: value };
    if (!value) delete parameters[name];
    put(config, "parameters", Object.keys(parameters).length > 0 && parameters);
    return inReadingOrder(config, {});
  });
  const { step, stepId } = session;
  const isBare = stepId === "0" && !fieldsOf(step).length && !step.extractor;
  if (isBare && session.pages.length && !session.pageProblem) await takeList(session, null);
}

export function startPicking(session, kind, more = {}) {
  session.set({ picking: { kind, picked: [], excluded: [], grow: 0, ...more } });
}

/** A click on what is selected leaves it out, a click on what is left out takes it back. */
function clicksAfter({ picked, excluded }, element, selected, wasExcluded) {
  if (wasExcluded !== null)
    return { picked, excluded: excluded.filter((other) => other !== wasExcluded) };
  if (selected !== null && picked.length) return { picked, excluded: [...excluded, selected] };
  return { picked: [...picked, element], excluded };
}

export function clickOnRecords(session, { element, within }) {
  const records = session.preview?.marks.records ?? [];
  const head = records.find((elements) => elements.includes(within.record))?.[0] ?? null;
  return selectRecords(session, clicksAfter(session.picking, element, head, within.excluded));
}

export async function selectRecords(session, change) {
  const { picked, excluded, grow } = { ...session.picking, ...change };
  const clicks = { picked, excluded, grow };
  const proposal = await session.withPages(() =>
    post("picker/selection", { page: session.pageIds[0], ...clicks }),
  );
  session.picking &&= { ...session.picking, ...clicks };
  await applyProposal(session, proposal);
}

export const offersAt = (session, picked, excluded = []) =>
  session.withPages(() =>
    post("picker/offers", { ...session.draft, pages: session.pageIds, picked, excluded }),
  );

export function addField(session, offer) {
  session.openField = fieldsOf(session.step).length;
  return session.edit((config, step) => {
    step.data = [...fieldsOf(step), offer.field];
  });
}

/** Point the field that is being picked again at an offer. Its name, type and rules stay. */
export function repointField(session, offer, clicks) {
  session.picking = { ...session.picking, ...clicks, label: offer.label };
  return session.edit((config, step) => {
    const field = fieldsOf(step)[session.picking.field];
    for (const key of LOCATOR_KEYS) put(field, key, offer.field[key]);
  });
}

export async function refineField(session, { element, within }) {
  const clicks = clicksAfter(session.picking, element, within.field, within.excluded);
  const { offers } = await offersAt(session, clicks.picked, clicks.excluded);
  const offer = offers.find(({ label }) => label === session.picking.label);
  if (!offer) throw new Error("No selector takes the picked values and leaves out the others.");
  await repointField(session, offer, clicks);
}

export async function followLink(session, offer, url) {
  const config = structuredClone(session.config);
  const step = stepAt(config, session.stepId);
  if (!offer.taken_as) step.data = [...fieldsOf(step), offer.field];
  const stepId = `${session.stepId}.${follow(step, offer.taken_as ?? offer.field.field)}`;
  session.edit(() => inReadingOrder(config, step), { fetching: false });
  session.prefer(stepId, url);
  await session.goTo(stepId);
  const isBare = () => session.stepId === stepId && !fieldsOf(session.step).length;
  if (!isBare() || session.pages.length < 2) return;
  // Several linked pages may show that they are lists. Any others are left to the user's clicks.
  const isWanted = ({ step: found }) => isBare() && Boolean(found?.selector);
  await propose(session, { shape: "auto" }, { withPaging: true, isWanted });
}

export function setPaging(session, css) {
  toast("The crawl will go on through the next pages.");
  return session.edit((config, step) => {
    step.paginate = css;
    return inReadingOrder(config, step);
  });
}
