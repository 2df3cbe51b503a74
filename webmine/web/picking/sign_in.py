"""Write the `login` of a config from a site's sign-in form."""

from typing import Any

from webmine.errors import PageError
from webmine.page.css import compile_css
from webmine.page.page import Page
from webmine.page.selector_terms import quoted
from webmine.page.tree import Node, enclosing

PASSWORD_BOX = "input[type=password]"

_USER_BOXES = "input:is(:not([type]), [type=text], [type=email], [type=tel])"
_SIGN_OUT_WORDS = ("logout", "log-out", "log_out", "signout", "sign-out", "sign_out", "logoff")


def asks_to_sign_in(page: Page) -> bool:
    return _password_box(page) is not None


def login_for(page: Page, user: str, password: str, is_rendered: bool) -> dict[str, Any]:
    """`password` is the `${env:NAME}` that stands for it."""
    secret = _password_box(page)
    if secret is None:
        advice = "" if is_rendered else ' If scripts draw its form, tick "Run scripts" first.'
        raise PageError(f"{page.url} has no box for a password.{advice}")
    form = enclosing(secret, "form")
    boxes = (form or page.root).css(f"{_USER_BOXES}, {PASSWORD_BOX}")
    before = boxes[: [box.mem_id for box in boxes].index(secret.mem_id)]
    typed = [*((box, user) for box in before[-1:] if user), (secret, password)]
    login: dict[str, Any] = {"url": page.url}
    if form is not None and all(box.attributes.get("name") for box, _ in typed) and not is_rendered:
        login["fields"] = {box.attributes["name"]: value for box, value in typed}
    else:
        actions = [{"fill": _selector(box), "value": value} for box, value in typed]
        login["render"] = {"actions": [*actions, {"press": "Enter"}]}
    return login | {"signed_out": PASSWORD_BOX}


def with_sign_of_member(login: dict[str, Any], page: Page) -> dict[str, Any]:
    """A guest may be shown less with no form at all, so a member's sign is the safer one."""
    for word in _SIGN_OUT_WORDS:
        for css in (f'a[href*="{word}" i]', f'form[action*="{word}" i]'):
            if compile_css(css).select(page.root):
                return {k: v for k, v in login.items() if k != "signed_out"} | {"signed_in": css}
    return login


def _password_box(page: Page) -> Node | None:
    """A form to sign up has two such boxes, and one to sign in has one."""
    boxes = page.root.css(PASSWORD_BOX)
    alone = (b for b in boxes if len((enclosing(b, "form") or b).css(PASSWORD_BOX)) < 2)
    return next(alone, None)


def _selector(box: Node) -> str:
    named = (key for key in ("name", "id", "type") if box.attributes.get(key))
    key = next(named, None)
    return f"input[{key}={quoted(box.attributes[key] or '')}]" if key else "input:not([type])"
