"""Watch feeds: list them, poll those that are due, and read their entries.

webmine crawl feeds -a url=https://news.example/    find a site's feeds
webmine feeds import subscriptions.opml             or bring your own
webmine feeds poll                                  fetch what is due; run it from cron
webmine feeds entries --since 2d                    read what came
"""

import argparse
import os
import re
import sys
import time
from collections.abc import Callable, Generator
from contextlib import closing
from datetime import datetime
from itertools import islice
from pathlib import Path

from webmine.assignments import parse_assignments
from webmine.commands.actions import add_action, count
from webmine.commands.crawl import run_scrapy
from webmine.commands.display import ROWS_SHOWN, local_time, note, print_json_lines, print_table
from webmine.commands.output_argument import add_output_option
from webmine.commands.store_argument import add_store_option, open_store
from webmine.config.files import read_bytes, write_text
from webmine.config.secrets import SECRET
from webmine.config.url_lists import read_urls
from webmine.config.url_templates import check_web_url
from webmine.errors import Exit, InputError, PageError
from webmine.feeds.addresses import feed_address
from webmine.feeds.content import words_of
from webmine.feeds.logins import HOW_TO_KEEP_OUT, FeedLogin, refuse_variables, with_marks
from webmine.feeds.markup import MAX_FEED_BYTES, text_of
from webmine.feeds.model import STORED_ENTRY_COLUMNS
from webmine.feeds.opml import Subscription, read_opml, write_opml
from webmine.page.page import Page
from webmine.page.urls import without_user
from webmine.policies.feed_life import STATES
from webmine.store import feeds, feeds_entries
from webmine.store.database import Store
from webmine.store.location import STORE_VARIABLE
from webmine.store.pruning import reclaim_space
from webmine.values.columns import Record
from webmine.values.durations import format_duration, parse_duration
from webmine.wording import plural

_FEED = "a feed's id, address or title"
_HOW_TO_BEGIN = "`webmine crawl feeds -a url=URL` finds some, and `webmine feeds import` adds some"
_MEANT_AS_URL = re.compile(r"\w+://|www\.|[\w-]+(?:\.[\w-]+)+/")
# The options of a crawl that `poll` takes.
_PASSED_ON = {
    ("-O", "--overwrite-output"): ("FILE", "write the new entries to FILE, in its ending's format"),
    ("-o", "--output"): ("FILE", "add the new entries to FILE"),
    ("-s", "--set"): (
        "NAME=VALUE",
        "a Scrapy setting, such as DOWNLOAD_DELAY=0.2 (may be repeated)",
    ),
    ("-a",): ("run=NAME", "name the run, so that it can be resumed or shared by workers"),
    ("-L", "--loglevel"): ("LEVEL", "the log level"),
    ("--workers",): ("N", "share the poll among N processes of this machine"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        action = add_action(actions, name, purpose)
        add_store_option(action)
        return action

    listing = add("list", "show the feeds, best first")
    listing.add_argument("--state", choices=STATES, type=str.lower, help="only feeds in this state")
    listing.add_argument("--limit", type=count, metavar="N", help="show at most N feeds")
    poll = add("poll", "fetch the feeds that are due, and give their new entries")
    poll.add_argument("feeds", nargs="*", metavar="FEED", help=f"{_FEED}: poll it, due or not")
    poll.add_argument("--all", action="store_true", help="poll all feeds, due or not")
    poll.add_argument("--alert", metavar="NAME", help="tell this destination of the new entries")
    for flags, (value, purpose) in _PASSED_ON.items():
        poll.add_argument(
            *flags, dest=flags[0], action="append", default=[], metavar=value, help=purpose
        )
    entries = add("entries", "show stored entries, newest first")
    entries.add_argument("feed", nargs="?", metavar="FEED", help=_FEED)
    entries.add_argument("--since", metavar="WHEN", help="a span such as 2d, or a date")
    entries.add_argument("--search", metavar="WORDS", help="words that the entry must hold")
    entries.add_argument("--limit", type=count, metavar="N", help="show at most N entries")
    for action in (poll, entries):
        action.add_argument("--where", metavar="CONDITION", help="only the entries that meet it")
    adding = add("import", "watch the feeds in OPML files or lists of URLs")
    adding.add_argument("sources", nargs="+", metavar="FILE", help="a file, or one feed's URL")
    export = add("export", "write the feeds as OPML, less those that are gone")
    add_output_option(export, "list")
    removing = add("remove", "forget feeds and their entries")
    removing.add_argument("feeds", nargs="+", metavar="FEED", help=_FEED)


def run(args: argparse.Namespace) -> int:
    if args.action == "import":
        return _import(args)
    if args.action == "poll":
        return _poll_and_alert(args) if args.alert else _poll(args)
    actions = {"list": _list, "entries": _entries, "export": _export, "remove": _remove}
    with _open(args) as store:
        actions[args.action](store, args)
    return Exit.DONE


def _open(args: argparse.Namespace) -> Store:
    """With no store yet there are no feeds, which is no mistake unless the user named one."""
    return open_store(args, create=not args.store)


def _list(store: Store, args: argparse.Namespace) -> None:
    now = time.time()
    with store.reading() as connection:
        found = feeds.list_feeds(connection, now, args.state)[: args.limit]
    if not found:
        note(f"No feed is {args.state}." if args.state else f"No feeds yet. {_HOW_TO_BEGIN}.")
    elif not sys.stdout.isatty():
        print_json_lines(feed.as_record(now) for feed in found)
    else:
        rows = []
        for feed in found:
            record, wait = feed.as_record(now), feed.life.due_at - now
            due = record["next_poll"] and (format_duration(wait) if wait > 0 else "now")
            figures = f"{record['quality']:.2f}", f"{record['freshness']:.0%}", feed.entry_count
            rows.append((feed.id, record["title"] or record["url"], record["state"], *figures, due))
        print_table(("id", "feed", "state", "quality", "fresh", "entries", "due"), rows)
        for feed in islice((feed for feed in found if feed.life.error), ROWS_SHOWN):
            note(f"feed {feed.id}: {feed.life.error}")


def _poll_and_alert(args: argparse.Namespace) -> int:
    from webmine.alerts import destinations, outbox

    name, condition, wanted = args.alert.lower(), args.where or "", _entry_filter(args.where)
    if not os.environ.get("WEBMINE_CONFINED"):  # else the web app sends what this queues
        destinations.check_destinations([name])
    args.store = args.store or parse_assignments("-s", vars(args)["-s"]).get(STORE_VARIABLE)
    with _open(args) as store:
        outbox.begin_feed_alerts(store, name, condition)
    code = _poll(args)
    with _open(args) as store:
        outbox.add_feed_entries(store, name, condition, wanted)
        if not os.environ.get("WEBMINE_CONFINED"):
            outbox.send_due(store)
    return code


def _poll(args: argparse.Namespace) -> int:
    given = {flags[0]: vars(args)[flags[0]] for flags in _PASSED_ON}
    settings, wanted = parse_assignments("-s", given["-s"]), _entry_filter(args.where)
    args.store = args.store or settings.get(STORE_VARIABLE)
    with _open(args) as store, store.reading() as connection:
        ids = [feeds.find(connection, name).id for name in args.feeds]
        watched, first_due = feeds.overview(connection)
        last_entry = feeds_entries.last_id(connection)
    # Most calls from cron end here, without the cost of starting Scrapy.
    if not (ids or given["-O"] or given["-a"]):
        if first_due is None:
            note(f"There are no feeds to poll. {_HOW_TO_BEGIN}.")
            return Exit.DONE
        if not args.all and (wait := first_due - time.time()) > 0:
            among, soonest = plural(watched, "feed"), format_duration(wait)
            note(f"Nothing is due: of {among}, the next is in {soonest}. --all polls them now.")
            return Exit.DONE
    words = [word for flag in given for value in given[flag] for word in (flag, value)]
    words += ["-s", f"{STORE_VARIABLE}={store.location}"]
    words += ["-a", "all=yes"] if args.all else []
    words += ["-a", f"ids={','.join(map(str, ids))}"] if ids else []
    words += ["-a", f"where={args.where}"] if args.where else []
    code = run_scrapy(["poll", *words])
    if sys.stdout.isatty() and not (given["-O"] or given["-o"]):
        with _open(args) as store, store.reading() as connection:
            new = feeds_entries.list_entries(connection, after_id=last_entry)
            with closing(new):
                _show_entries((entry for entry in new if wanted(entry)), ROWS_SHOWN)
    return code


def _entry_filter(where: str | None) -> Callable[[Record], bool]:
    if not where:
        return bool
    from webmine.extractors.conditions import given_condition

    condition = given_condition(where, STORED_ENTRY_COLUMNS)
    return lambda entry: bool(condition and condition.holds(entry))


def _entries(store: Store, args: argparse.Namespace) -> None:
    since = None if args.since is None else _moment(args.since)
    with store.reading() as connection:
        feed_id = feeds.find(connection, args.feed).id if args.feed else None
        with closing(feeds_entries.list_entries(connection, feed_id, since, args.search)) as every:
            wanted = _entry_filter(args.where)
            found = (entry for entry in every if wanted(entry))
            if not sys.stdout.isatty():
                print_json_lines(islice(found, args.limit))
            elif not _show_entries(found, args.limit or ROWS_SHOWN):
                note("No entries.")


def _show_entries(entries: Generator[Record, None, None], limit: int) -> int:
    """Print a table of the first entries, and return their number."""
    with closing(entries):
        shown, has_more = list(islice(entries, limit)), next(entries, None) is not None
    rows = []
    for entry in shown:
        when = local_time(datetime.fromisoformat(entry["published"] or entry["found"]).timestamp())
        title = entry["title"] or words_of(entry["summary"] or entry["content"])
        rows.append((when, entry["feed_title"] or entry["feed"], title, entry["url"]))
    if rows:
        print_table(("date", "feed", "title", "url"), rows)
    if has_more:
        note("... and more, which `webmine feeds entries --limit N` shows")
    return len(rows)


def _import(args: argparse.Namespace) -> int:
    wanted = [feed for source in args.sources for feed in _subscriptions_in(source)]
    logins = [FeedLogin.of(feed.url, feed.names_variables) for feed in wanted]
    with open_store(args, create=True) as store:
        with store.writing() as connection:
            earlier = [feeds.at_address(connection, f.url) for f in wanted if f.names_variables]
            added = len(feeds.subscribe(connection, wanted, time.time()))
        if any(feed and feed.login and not feed.login.names_variables for feed in earlier):
            reclaim_space(store)  # or the file's free pages would still hold the password
    if in_clear := sum(not login.names_variables for login in logins if login):
        note(
            f"warning: the store keeps the login of {plural(in_clear, 'feed')} unencrypted. "
            f"To keep a password out of it: {HOW_TO_KEEP_OUT}"
        )
    known = f", {len(wanted) - added:,} known already" if added < len(wanted) else ""
    note(
        f"{plural(added, 'feed')} added{known}." + " `webmine feeds poll` reads them." * bool(added)
    )
    return Exit.DONE


def _subscriptions_in(source: str) -> list[Subscription]:
    names_variables = bool(SECRET.search(source))
    if url := feed_address(with_marks(source) if names_variables else source):
        return [Subscription(url, names_variables=names_variables)]
    listed = _listed_in(source)
    for feed in listed:
        refuse_variables(feed.url)
    return listed


def _listed_in(source: str) -> list[Subscription]:
    path = Path(source).expanduser()
    if not os.path.exists(path) and _MEANT_AS_URL.match(source):  # noqa: PTH110 (never raises)
        check_web_url(without_user(source))
    page = Page("", read_bytes(path, MAX_FEED_BYTES))
    try:
        outline, is_markup = read_opml(page), text_of(page).startswith(("<", "{"))
    except PageError as error:
        raise InputError(f"{path}: {error}") from None
    if outline is None:
        if is_markup:
            raise InputError(f"{path}: is neither an OPML list nor a list of URLs, one a line")
        return [Subscription(feed_address(url) or url) for url in read_urls(path)]
    for address in map(without_user, outline.unusable):
        note(f'warning: {path}: "{address[:200]}" is not an http or https URL, and is left out')
    for address in map(without_user, outline.lists):
        note(f"warning: {path}: includes {address}; `webmine crawl feeds -a url=` reads such lists")
    if not outline.well_formed:
        note(f"warning: {path}: is not well-formed XML; {plural(len(outline.feeds), 'feed')} read")
    if not outline.feeds:
        raise InputError(f"{path}: names no feeds")
    return outline.feeds


def _export(store: Store, args: argparse.Namespace) -> None:
    with store.reading() as connection:
        found = sorted(feeds.list_feeds(connection, time.time()), key=lambda feed: feed.id)
    kept = [feed.subscription for feed in found if feed.life.state != "gone"]
    if locked := sum(bool(feed.login) for feed in found if feed.life.state != "gone"):
        note(f"warning: the list leaves out the user and password of {plural(locked, 'feed')}")
    if args.output is None:
        sys.stdout.buffer.write(write_opml(kept).encode())
    elif not kept:
        raise InputError(f"there are no feeds to export, so {args.output} is not written")
    else:
        write_text(args.output, write_opml(kept))
        note(f"{plural(len(kept), 'feed')} written to {args.output}")


def _remove(store: Store, args: argparse.Namespace) -> None:
    with store.writing() as connection:
        found = {feed.id: feed for feed in (feeds.find(connection, name) for name in args.feeds)}
        for feed_id in found:
            feeds.remove(connection, feed_id)
    for feed in found.values():
        note(f"Removed {feed.url}; entries deleted: {feed.entry_count:,}")


def _moment(text: str) -> float:
    if (span := parse_duration(text)) is not None:
        return time.time() - span
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise InputError(
            f'--since: "{text}" is not a span such as 2d or a date such as 2026-03-01'
        ) from None
