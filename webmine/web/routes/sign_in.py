"""Sign in to a site from the picker. The password stays on the server, and out of the config."""

from typing import Any

from fastapi import APIRouter

from webmine.config.url_templates import check_web_url
from webmine.errors import PageError
from webmine.fetching import fetch_pages
from webmine.page.page import Page
from webmine.scheduling.confinement import Confinement
from webmine.scheduling.reports import ApiModel
from webmine.web.picking.drafts import draft_rules, start_urls, step_of
from webmine.web.picking.sign_in import login_for, with_sign_of_member
from webmine.web.responses import RequestBody
from webmine.web.routes.dependencies import PageCacheDep, WorkspaceDep

router = APIRouter(tags=["Picker"], prefix="/picker")


class PasswordRequest(RequestBody):
    """A password to keep."""

    password: str


class SiteSignInRequest(PasswordRequest):
    """An account at the site of a config in the making."""

    document: dict[str, Any]
    url: str
    """The page with the form."""
    user: str = ""


class PasswordResponse(ApiModel):
    """What stands for the password in a config."""

    placeholder: str


class LoginResponse(ApiModel):
    """A sign-in that has worked."""

    login: dict[str, Any]


@router.post("/passwords")
def keep_password(body: PasswordRequest, workspace: WorkspaceDep) -> PasswordResponse:
    """Keep a password in the data folder. No call gives it back."""
    return PasswordResponse(placeholder=f"${{env:{workspace.passwords.add(body.password)}}}")


@router.post("/sign-in")
def sign_in_at_site(
    body: SiteSignInRequest, workspace: WorkspaceDep, cache: PageCacheDep
) -> LoginResponse:
    """Fill in the form at `url`, and return the config's `login` if the start page then opens."""
    confinement = workspace.confinement
    as_guest = {key: value for key, value in body.document.items() if key != "login"}
    rules = draft_rules(as_guest, confinement)
    step = step_of(rules, "0")
    starts, name = start_urls(rules, step), workspace.passwords.add(body.password)
    try:
        with cache.fetching:
            form = _fetch(check_web_url(body.url), as_guest, confinement)
            login = login_for(form, body.user, f"${{env:{name}}}", bool(step.step.render))
            login["url"] = body.url
            page = _fetch(next(iter(starts), body.url), as_guest | {"login": login}, confinement)
    except BaseException:
        workspace.passwords.remove(name)
        raise
    return LoginResponse(login=with_sign_of_member(login, page))


def _fetch(url: str, document: dict[str, Any], confinement: Confinement) -> Page:
    pages, lost = fetch_pages(
        [url],
        rules=draft_rules(document, confinement),
        settings=confinement.settings,
        environment=confinement.environment,
    )
    if not pages:
        raise PageError(f"{url} cannot be read: {next(iter(lost.values()), 'it gave no page')}")
    return next(iter(pages.values()))
