"""Switch on the components that a config needs, so that no other crawl pays for them."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

from webmine import components
from webmine.errors import InputError
from webmine.evidence.rereading import EDITION, STARTS, edition_of, starts_of
from webmine.page.credentials import hide_credentials
from webmine.scrapy_internals import edit_log_messages

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

    from webmine.config.model import Config
    from webmine.config.secrets import Secrets
    from webmine.rules import Rules

_SECRETS_HANDLER = "webmine.downloader.secrets_handler.SecretsHandler"

PAGES_AT_ONCE = 4


def is_confined(settings: BaseSettings) -> bool:
    """A confined crawl runs a config that is not trusted with this machine's files or secrets."""
    written = (settings.get("WEBMINE_CONFINED"), os.environ.get("WEBMINE_CONFINED"))
    return any(str(each).lower() not in ("none", "", "0", "false", "no", "off") for each in written)


def visible_secrets(settings: BaseSettings) -> list[str] | None:
    """Return the environment variables that a config may read, or None for all."""
    if not is_confined(settings):
        return None
    written = settings.get("WEBMINE_SECRETS", os.environ.get("WEBMINE_SECRETS")) or ""
    return re.findall(r"\w+", written) if isinstance(written, str) else list(written)


def file_stem(name: str) -> str:
    """Make a config's name safe as that of a file in the current folder."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|%~]', "_", name).lstrip(". ") or "records"


def apply_config(settings: BaseSettings, config: Config) -> None:
    """Set what a config has a key for. `-s` still wins."""
    chosen = {
        "DOWNLOAD_DELAY": config.politeness.delay,
        "CONCURRENT_REQUESTS_PER_DOMAIN": config.politeness.concurrency,
        "WEBMINE_REVISIT": config.revisit if "revisit" in config.model_fields_set else None,
        "WEBMINE_DEDUPE": None if config.dedupe else False,
        "WEBMINE_LOCALE": config.locale,
        "WEBMINE_TIMEZONE": config.timezone,
    }
    settings.setdict({k: v for k, v in chosen.items() if v is not None}, "spider")


def run_details(rules: Rules, settings: BaseSettings) -> dict[str, Any]:
    """What the store must know of a config to judge the news of its run."""
    config = rules.config
    details: dict[str, Any] = {EDITION: edition_of(rules), STARTS: starts_of(rules)}
    details |= {"ignore_changes": config.ignore_changes} if config.ignore_changes else {}
    if _has_alerts(settings, rules):
        details["alerts"] = [alert.model_dump(exclude_unset=True) for alert in config.alerts]
    return details


def _has_alerts(settings: BaseSettings, rules: Rules) -> bool:
    is_on = settings.getbool("WEBMINE_ALERTS", True) and not settings.getbool("WEBMINE_OFFLINE")
    return is_on and bool(rules.config.alerts)


def enable_components(settings: BaseSettings, rules: Rules, secrets: Secrets) -> None:
    login, steps = rules.config.login, rules.steps.values()
    if settings.getbool("WEBMINE_OFFLINE"):
        _go_offline(settings)
    else:
        if any(step.step.render for step in steps) or (login and login.render):
            _enable_browser(settings)
        if login:
            components.LOGIN.enable(settings)
    if settings.get("WEBMINE_EXPLORED"):
        components.EXPLORED_PAGES.enable(settings)
    if settings.get("WEBMINE_STATUS_FILE"):
        components.STATUS_FILE.enable(settings)
    # A confined crawl is not told the destinations. Whoever started it sends its alerts.
    if _has_alerts(settings, rules) and not is_confined(settings):
        components.ALERTS.enable(settings)
    if secrets:
        _enable_secrets(settings, secrets)
    if any(field.downloads for step in steps for field in step.fields):
        components.FILES.enable(settings)
        settings.set("CONCURRENT_ITEMS", 1, "spider")  # keeps a page's records in order
        folder = os.environ.get("WEBMINE_FILES") or settings.get("FILES_STORE")
        settings.set("WEBMINE_FILES", folder or f"{file_stem(rules.name)}-files", "addon")


def _go_offline(settings: BaseSettings) -> None:
    components.OFFLINE.enable(settings, "cmdline")
    for middleware in components.NOT_OFFLINE:
        middleware.disable(settings, "cmdline")
    settings.setdict({"WEBMINE_DRIFT": False, "HTTPCACHE_ENABLED": False}, "cmdline")


def _enable_browser(settings: BaseSettings) -> None:
    from webmine.browser.finding import find_browser, require_playwright

    require_playwright()
    has_reactor = settings.getbool("TWISTED_REACTOR_ENABLED", True)
    if not has_reactor or "asyncio" not in (settings.get("TWISTED_REACTOR") or "").lower():
        raise InputError('"render" needs Scrapy\'s asyncio reactor, which the settings turn off')
    options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    is_remote = settings.get("PLAYWRIGHT_CDP_URL") or settings.get("PLAYWRIGHT_CONNECT_URL")
    if not is_remote and "channel" not in options:
        chosen = settings.get("WEBMINE_BROWSER") or options.get("executable_path")
        options["executable_path"] = find_browser(chosen, options.get("headless") is False)
        settings.set("PLAYWRIGHT_LAUNCH_OPTIONS", options, "cmdline")
    settings.set("PLAYWRIGHT_MAX_PAGES_PER_CONTEXT", PAGES_AT_ONCE, "addon")
    components.RENDER.enable(settings)
    edit_log_messages(hide_credentials)  # a page's scripts put its tokens into their URLs


def _enable_secrets(settings: BaseSettings, secrets: Secrets) -> None:
    from webmine.downloader.secrets_handler import INNER_HANDLERS

    edit_log_messages(secrets.hide)  # for the messages of Scrapy and of the browser
    handlers = settings.getwithbase("DOWNLOAD_HANDLERS")
    inner = {scheme: handlers[scheme] for scheme in ("http", "https") if handlers[scheme]}
    settings.set(INNER_HANDLERS, inner, "cmdline")
    for scheme in inner:
        settings["DOWNLOAD_HANDLERS"].set(scheme, _SECRETS_HANDLER, "cmdline")
    components.SECRET_MASKING.enable(settings)
