// The watched feeds and their newest entries; adding, polling and removing feeds.
import { get, poll, post } from "../api.js";
import {
  addressForm,
  button,
  iconButton,
  listLink,
  meter,
  outsideLink,
  pager,
  searchBox,
  time,
} from "../ui/controls.js";
import { debounced, h, render } from "../ui/dom.js";
import { count, plural, sentence, startUrl, withoutScheme } from "../ui/format.js";
import { deletionDialog, empty, emptyCard, notice, withErrorToast } from "../ui/notices.js";
import { badge } from "../ui/status.js";

const FEEDS_SHOWN = 200;
const PAGE_SIZE = 50;
const DOING = { finding: "Looking for feeds…", polling: "Polling the feeds…" };

export async function showFeeds(root, { parts: [chosen], signal }) {
  let [search, offset] = ["", 0];
  // The outcome of a search or a poll is shown only if this view saw it running.
  let isFollowing = false;
  const refreshSoon = debounced(200, () => refresh());
  function onSearch(text) {
    [search, offset] = [text, 0];
    refreshSoon();
  }
  const begin = withErrorToast(async (where, json, form) => {
    await post(where, json);
    form?.reset();
    isFollowing = true;
    await refresh();
  });
  const refresh = await poll(signal, async () => {
    const asked = search;
    const { feeds, total, activity } = await get("feeds", { limit: FEEDS_SHOWN });
    const page = await get("feeds/entries", { feed: chosen, q: search, offset, limit: PAGE_SIZE });
    const isBusy = activity?.status === "running";
    isFollowing ||= isBusy;
    const pollNow = button("Poll now", () => begin("feeds/polls"), {
      picture: "play",
      disabled: isBusy,
    });
    const content = [
      h("div.row", h("h1.grow", "Feeds"), total > 0 && pollNow),
      addingForm(begin, isBusy),
      isFollowing && activity && activityNotice(activity),
      total ? h("div.split", feedList(feeds, total, chosen), entryCard(feeds, page)) : noFeeds(),
    ];
    if (asked === search) render(root, h("div.stack.page", content));
    return isBusy ? 1000 : 30000;
  });

  function entryCard(feeds, { entries, has_more: hasMore }) {
    const shown = feeds.find(({ id }) => String(id) === chosen);
    const remove = shown && iconButton("trash", "Remove this feed", () => confirmRemoval(shown));
    const head = h("div.card-head.row", searchBox("Search the entries", search, onSearch), remove);
    const whyEmpty = search ? `None holds “${search}”.` : "Press Poll now to fetch them.";
    const list = h("ul.listing", { "aria-label": "Entries" }, entries.map(entry));
    const move = (by) => () => {
      offset += by;
      return refresh();
    };
    const [previous, next] = [offset ? move(-PAGE_SIZE) : null, hasMore ? move(PAGE_SIZE) : null];
    const status = `Entries ${count(offset + 1)}–${count(offset + entries.length)}`;
    const body = entries.length ? list : empty("search", "No entries", whyEmpty);
    return h("div.card", head, body, (previous || next) && pager(status, previous, next));
  }
}

function feedList(feeds, total, chosen = "") {
  const link = (id, lines) => listLink(`#/feeds/${id}`, String(id) === chosen, lines);
  const cut = total > feeds.length && `; the best ${feeds.length} are listed`;
  const all = [h("span.name", "All feeds"), h("span.small.muted", plural(total, "feed"), cut)];
  const links = feeds.map((feed) => link(feed.id, feedLines(feed)));
  return h("ul.card.listing", { "aria-label": "Feeds" }, link("", all), links);
}

function addingForm(begin, disabled) {
  const placeholder = "Paste the address of a site or a feed";
  const add = (typed, form) => begin("feeds", { url: startUrl(typed) }, form);
  return addressForm("Address of a site or a feed", placeholder, "Add", add, disabled);
}

const activityNotice = ({ kind, status, message }) =>
  status === "running"
    ? notice("busy", DOING[kind])
    : notice(status === "done" ? "good" : "bad", sentence(message));

function confirmRemoval({ id, title, url }) {
  const text = "It is no longer polled, and its entries are deleted.";
  deletionDialog("Remove", title || withoutScheme(url), text, `feeds/${id}`, "#/feeds");
}

const noFeeds = () =>
  emptyCard("feed", "No feeds yet", "Add a site, and its feeds appear here with their entries.");

const feedLines = (feed) => [
  h(
    "span.row",
    h("span.name.clip.grow", feed.title || withoutScheme(feed.url)),
    feed.state === "active"
      ? meter(feed.quality, `Quality ${Math.round(feed.quality * 100)} of 100`)
      : badge(feed.state),
  ),
  h("span.small.muted.clip", feed.error || withoutScheme(feed.url)),
  h(
    "span.small.muted",
    `${feed.entries} ${feed.entries === 1 ? "entry" : "entries"}`,
    feed.last_post && [" · last post ", time(feed.last_post)],
  ),
];

function entry({ title, url, excerpt, published, found, feed, feed_title: feedTitle }) {
  const lines = [
    h("h2.clip", outsideLink(url, title || "(no title)", { class: "name" })),
    excerpt && h("p.muted", excerpt),
    h("p.small.muted", feedTitle || withoutScheme(feed), " · ", time(published ?? found)),
  ];
  return h("li", h("article.stack.tight", lines));
}
