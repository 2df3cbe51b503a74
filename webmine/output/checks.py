"""Find out before a crawl, not after it, that its output cannot be written."""

import io
import re
from pathlib import Path
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import apply_uri_params
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object
from scrapy.utils.python import without_none_values

from webmine import counters
from webmine.errors import InputError, MissingExtraError, OutputError, did_you_mean
from webmine.exporters.base import RecordExporter
from webmine.exporters.formats import EXPORTERS, check_format, is_postgresql_url
from webmine.exporters.table import NOT_IN_PLACE
from webmine.feed_uris import identity_of, label_of, local_path, scheme_of
from webmine.output.appending import FeedFormat, try_adding
from webmine.output.destination import cause_of
from webmine.output.storage import GuardedStorage, despite_conflicts
from webmine.run import worker_pool
from webmine.run.run import Run
from webmine.run.spider_protocol import attributes_of

# The key in a run's details that lists the outputs which it has written.
WRITTEN_TO = "written_to"

_BATCH_PLACEHOLDER = re.compile(r"%\(batch_time\)s|%\(batch_id\)")
_SAMPLE_TIMES = {"time": "time", "batch_time": "batch_time"}


def feeds_of(settings: BaseSettings) -> dict[str, dict[str, Any]]:
    """Return each feed's URI and its options, as the feed exporter will see them."""
    listed = dict(settings.getdict("FEEDS"))
    if settings.get("FEED_URI"):
        listed.setdefault(settings["FEED_URI"], {"format": settings["FEED_FORMAT"]})
    feeds = {}
    for key, options in listed.items():
        uri = str(key.absolute() if isinstance(key, Path) else key)
        if not isinstance(options, dict):
            raise InputError(f'FEEDS: the options of "{label_of(uri)}" must be an object')
        feeds[uri] = feed_complete_default_values_from_settings(options, settings, uri)
    return feeds


def check_outputs(crawler: Crawler) -> None:
    """Raise `InputError` for a feed that cannot work. No output is changed."""
    if worker_pool.stop_event:  # its parent writes them
        return
    seen = set()
    for template, options in feeds_of(crawler.settings).items():
        try:
            uri = uri_of_batch(crawler, template, options, 1)
            _check_feed(crawler, uri, options)
        except MissingExtraError:
            raise
        except Exception as error:  # each storage's library has errors of its own
            raise InputError(
                f"{label_of(template)}: cannot be written: {cause_of(error)}"
            ) from None
        if identity_of(uri) in seen:
            raise InputError(f"{label_of(template)}: is named twice as an output")
        seen.add(identity_of(uri))


def is_all_held_back(crawler: Crawler) -> bool:
    """Tell whether there are outputs, and none of them gets a record before the verdict."""
    storages = {uri: _storage_class(crawler.settings, uri) for uri in feeds_of(crawler.settings)}
    return bool(storages) and all(
        isinstance(storage, type)
        and issubclass(storage, GuardedStorage)
        and not storage.streams_to(uri)
        for uri, storage in storages.items()
    )


def records_written(run: Run) -> int:
    return run.counts[counters.RECORDS_KEPT] - run.counts[counters.DROPPED_KNOWN]


def has_no_copy(run: Run) -> bool:
    """Tell whether the run has ended, and the store has not kept its records apart."""
    return run.worker_id is None and not run.last_record_before and records_written(run) > 0


def check_ended_run(run: Run) -> None:
    """Refuse to write a run again from nothing, unless it has written these very outputs."""
    if not has_no_copy(run):
        return
    for uri in feeds_of(run.crawler.settings):
        path = local_path(uri)
        is_gone = path is not None and "%(" not in uri and not path.is_file()
        if is_gone or identity_of(uri) not in run.stored.details.get(WRITTEN_TO, ()):
            raise InputError(
                f'the run "{run.stored.name}" has ended, and only a run that began with run= can '
                f"be written again. For the current records: webmine export {run.stored.dataset}"
            )


def uri_of_batch(crawler: Crawler, template: str, options: dict[str, Any], number: int) -> str:
    """Fill a feed's placeholders in, with a word in the place of each time."""
    if options["batch_item_count"] and not _BATCH_PLACEHOLDER.search(template):
        raise OutputError("batches need %(batch_id)d or %(batch_time)s in their name")
    if "%(" not in template:
        return template
    parameters = attributes_of(crawler) | _SAMPLE_TIMES | {"batch_id": number}
    if options["uri_params"]:
        changed = load_object(options["uri_params"])(parameters, crawler.spider)
        parameters = parameters if changed is None else changed
    try:
        return apply_uri_params(template, parameters)
    except KeyError as error:
        name = error.args[0]
        hint = did_you_mean(name, parameters) or f" Give it with -a {name}=VALUE."
        raise OutputError(f"%({name}) is no argument or attribute of the spider.{hint}") from None


def _check_feed(crawler: Crawler, uri: str, options: dict[str, Any]) -> None:
    format = FeedFormat(crawler, _exporter_class(crawler.settings, options["format"]), options)
    # Another project's exporter may do more than write to its file, so only ours are tried out.
    is_our_format = issubclass(format.exporter, RecordExporter)
    if is_our_format and not format.is_table:
        format.write(io.BytesIO(), ())
    try:
        storage_class = _storage_class(crawler.settings, uri)
        storage = build_from_crawler(storage_class, crawler, uri, feed_options=options)
    except NotConfigured as error:
        raise OutputError(f"its storage is not configured: {error}") from None
    if format.is_table or is_postgresql_url(uri):
        _check_table(storage, uri, format)
        return
    if not isinstance(storage, GuardedStorage) or storage.streams_to(uri):
        return
    destination, appending = storage.destination, storage.appends(options)
    despite_conflicts(lambda: destination.check(appending))
    if appending and is_our_format:
        despite_conflicts(lambda: try_adding(destination, format))
    destination.temporary_file().close()


def _check_table(storage: Any, uri: str, format: FeedFormat) -> None:
    from webmine.output.tables import TableDelivery

    is_local = isinstance(storage, GuardedStorage) and not storage.streams_to(uri)
    if not (is_local and storage.can_hold_table):
        raise OutputError(NOT_IN_PLACE)
    if is_postgresql_url(uri) != (format.options["format"] == "postgresql"):
        raise OutputError('a PostgreSQL URL and the format "postgresql" go only with each other')
    if format.is_filtered:
        raise OutputError("a database cannot be post-processed")
    storage.destination.check(appending=True)
    TableDelivery(storage.destination, format).check()


def _exporter_class(settings: BaseSettings, format: str) -> Any:
    exporters = without_none_values(settings.getwithbase("FEED_EXPORTERS"))
    if not format:
        raise OutputError("its name tells no format")
    if format not in exporters or exporters[format] == EXPORTERS.get(format):
        check_format(format)
    if format not in exporters:
        raise OutputError(f'FEED_EXPORTERS switches "{format}" off')
    return load_object(exporters[format])


def _storage_class(settings: BaseSettings, uri: str) -> Any:
    storages, scheme = without_none_values(settings.getwithbase("FEED_STORAGES")), scheme_of(uri)
    if scheme not in storages:
        known = [name for name in map(str, storages) if name]
        hint = did_you_mean(scheme, known) or f" There are: {', '.join(sorted(known))}."
        raise OutputError(f'there is no storage for "{scheme}:".{hint}')
    return load_object(storages[scheme])
