"""Know a token or a key in a request that a page's scripts made, by its name or by its look."""

import re

MIN_RANDOM_LENGTH = 16
HIDDEN = "***"

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CREDENTIAL_WORD = re.compile(
    r"[a-z]*(?:token|secret|nonce|csrf|xsrf|sessid|sessionid|apikey|accesskey|appkey|password)"
    r"|o?auth|authorization|authentication|bearer|jwt|cookies?|credentials?|passwd|pwd|hmac"
    r"|signature|sig|crumb|captcha|recaptcha"
)
# "sort_key" chooses records, and "api_key" admits the caller.
_OWNS_KEY = frozenset(
    {"api", "access", "app", "client", "subscription", "license", "secret", "private", "form"}
)
# With a plain value these may choose records, as a parliament's `session=2024` does.
_AMBIGUOUS_WORDS = frozenset({"key", "session", "sess", "sid", "security", "visitor", "ticket"})
_PLAIN_VALUE = re.compile(r"[^\W\d_]*|\d{1,6}|[\d-]{1,10}|[A-Z_]+")
_JWT = r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
_TOKEN_CHARACTERS = re.compile(r"[\w+/=.~:%-]+", re.ASCII)
_RUNS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Za-z]|\d+")
_IN_MESSAGE = re.compile(
    r"(?<=[?&;])([\w.%\[\]-]{1,60})=([^&;\s>'\"]+)|(?<=/)([\w.-]{24,2000})(?=[/?\s>:]|$)"
)


def is_credential(name: str, value: str) -> bool:
    """Tell whether a header or a parameter says who is calling, and not what is asked for."""
    words = [word.lower() for word in _WORDS.findall(name)]
    if any(map(_CREDENTIAL_WORD.fullmatch, words)) or re.search(_JWT, value):
        return True
    if "key" in words and _OWNS_KEY.intersection(words):
        return True
    if "sort" in words or "order" in words:
        return False
    return bool(_AMBIGUOUS_WORDS.intersection(words)) and not _PLAIN_VALUE.fullmatch(value)


def looks_random(value: str) -> bool:
    """Tell a generated value from words and numbers, such as `summer-sale-2024-kettles`."""
    if len(value) < MIN_RANDOM_LENGTH or not _TOKEN_CHARACTERS.fullmatch(value):
        return False
    runs = _RUNS.findall(value)
    loose_letters = sum(len(run) == 1 and run.isalpha() for run in runs)
    is_hexadecimal = re.fullmatch(r"(?=.*[a-f])[\da-f-]+", value, re.IGNORECASE) is not None
    return is_hexadecimal or loose_letters >= 5


def hide_credentials(message: str) -> str:
    """Hide the tokens of the URLs in a log message."""

    def hide(found: re.Match[str]) -> str:
        name, value, segment = found.groups()
        if segment:
            is_token = looks_random(segment) and not segment.islower()
            return HIDDEN if is_token else segment
        is_token = is_credential(name, value) or looks_random(value)
        return f"{name}={HIDDEN}" if is_token else found[0]

    return _IN_MESSAGE.sub(hide, message) if "://" in message else message
