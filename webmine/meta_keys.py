"""Every key that webmine puts into a request's `meta`.

The frontier stores `meta` as JSON, so a run that an older release began must find the same keys:
a key's spelling never changes. Users may set the keys of the first group; the others are internal.
"""

# --- Keys that a user's spider may set

IS_PAGING = "webmine_paging"
"""True for a link to more of the same list. It does not count towards DEPTH_LIMIT."""

IS_EXPLORED = "webmine_explored"
"""True for a link that no rule names, which the trap guard checks. For spiders that are not
webmine's the default is True."""

MAY_BE_PRIVATE = "webmine_private"
"""True if the request may reach a private address. A start request may, and a link may only if
the page that holds it came from one. Once the host is known to be public, it becomes False."""

# --- The spider and the frontier

STATE = "webmine"
"""The spider's own state for this request, as JSON: for a config, the step and its parents'
fields."""

USER_GIVEN_URL = "webmine_start"
"""True if the user gave this URL. A 404 is then a failure, and not merely a dead link."""

STARTS_SCOPE = "webmine_start_url"
"""True for a start request of any spider. It is never out of scope, and its host, after any
redirect, defines WEBMINE_SCOPE."""

DEDUPE_SALT = "webmine_apart"
"""Text that is added to the request's key. Two requests for one URL that differ here are both
made, as when two rows link to one page."""

PAGE_IDENTITY = "webmine_identity"
"""A URL that stands for the request's own in its key. Requests that agree in it are duplicates,
as when each category has its own address for a product."""

QUOTA = "webmine_quota"
"""`[group, limit]`: the frontier takes at most `limit` requests of the group. It holds a list to
its `max_pages`, even across workers."""

LEASE_ID = "webmine_visit"
"""The frontier's lease of a request that is under way. Its retries and redirects keep it."""

RESERVED_TRIES = "webmine_reserved"
"""How many tries of this request a focused crawl has set aside from its budget."""

RESOURCE_KIND = "webmine_no_page"
"""`"sitemap"` or `"file"` for what is no page of a step. Its answer need not look signed in."""

WANTED_KINDS = "webmine_wanted"
"""A list of `"feed"`, `"opml"` and `"html"`. The download stops once its first bytes show that it
is none of them."""

FULL_TIMEOUT = "webmine_full_timeout"
"""A start page's `download_timeout`, while its last try has a shorter one."""

# --- robots.txt

IS_ROBOTS = "webmine_robots"
"""True on the request for a robots.txt, which needs no sign-in and costs none of the budget."""

CRAWL_DELAY = "robots_crawl_delay"
"""The host's Crawl-delay in seconds, on its way from the robots middleware to the pace."""

# --- Re-visits

REVISIT_POLICY = "webmine_revisit"
"""Overrides WEBMINE_REVISIT. False keeps the page out of the store of pages."""

REUSE_DOWNLOAD = "webmine_reuse"
"""True if a download that this run has already made may answer the request."""

FETCH_VARIANT = "webmine_variant"
"""Text that tells apart the stored copies of one URL, such as signed in or rendered."""

LAST_MODIFIED = "webmine_lastmod"
"""When a sitemap says that the page last changed, in seconds since the epoch."""

IS_CONDITIONAL = "webmine_conditional"
"""True if webmine, and not the spider, added If-None-Match or If-Modified-Since."""

NEEDS_COOKIES = "webmine_needs_cookies"
"""True if the page is asked for in full, because its 304 lacked the cookies that it sets."""

# --- Rendering

RENDER_STEP = "webmine_render"
"""The id of the step whose `render` applies to the page, or `"login"` for the sign-in's."""

URL_FRAGMENT = "webmine_route"
"""The `#...` of a page to render. No server sees it, but the page's scripts may draw by it."""

WATCHED_LIST = "webmine_watch"
"""On a page to render, the `example` or `number` of a list whose calls are to be recorded."""

RECORDING = "webmine_recording"
"""A watched page's source and recording, on their way from the render middleware to the spider."""

FROM_BROWSER = "webmine_from_browser"
"""On a request that the browser made, the URL of the page that asked for it."""

# --- Signing in

SIGNING_IN = "webmine_signing_in"
"""True on the requests of a sign-in, which alone may carry the login's secrets."""

LOGIN_ORIGINAL = "webmine_login_original"
"""The request as it was before any redirect, to send again after a new sign-in."""

LOGIN_SESSION = "webmine_login_session"
"""The number of the sign-in under which the request was sent."""

LOGIN_TRIES = "webmine_login_tries"
"""How often the request has been sent again because its page showed a guest."""

LOGIN_IS_RETRY = "webmine_login_retry"
"""True if a new sign-in came before this try."""
