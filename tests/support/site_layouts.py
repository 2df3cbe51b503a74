"""Small sites of many layouts: each address with its page, and the items among them."""

import random
from dataclasses import dataclass, field

WORDS = """river stone garden winter bread lamp harbour meadow copper signal paper forest window
market thunder violet engine island ladder pepper orbit canvas timber saddle mirror""".split()  # noqa: SIM905


def titles(count, seed):
    rng, found = random.Random(seed), {}
    while len(found) < count:
        found[" ".join(rng.sample(WORDS, rng.randint(2, 5))).capitalize()] = None
    return list(found)


def slug(title):
    return title.lower().replace(" ", "-")


def prose(seed, paragraphs=4):
    rng = random.Random(seed)
    texts = (" ".join(rng.choices(WORDS, k=45)).capitalize() for _ in range(paragraphs))
    return "".join(f"<p>{text}.</p>" for text in texts)


def links(pairs, name="links"):
    entries = "".join(f'<li><a href="{href}">{text}</a></li>' for href, text in pairs)
    return f'<ul class="{name}">{entries}</ul>'


@dataclass
class Layout:
    """`items` has the title of each address that should give a record."""

    menu: dict
    start: str = "/"
    language: str = "en"
    sidebar: str = ""
    pages: dict = field(default_factory=dict)
    items: dict = field(default_factory=dict)

    def page(self, path, title, content, head="", language=None):
        self.pages[path] = (
            f'<html lang="{language or self.language}"><title>{title} | Site</title>{head}'
            f"<header><nav>{links(self.menu.items(), 'menu')}</nav></header>"
            f"<main>{content}</main><aside>{self.sidebar}</aside><footer>Made with care</footer>"
        )

    def plain(self, path, title):
        self.page(path, title, f'<div class="page"><h1>{title}</h1>{prose(path, 2)}</div>')

    def article(self, path, title, more="", is_item=True, name="post", **options):
        content = (
            f'<article class="{name}"><h1 class="{name}-title">{title}</h1>'
            f'<div class="{name}-meta"><time>4 March 2024</time></div>'
            f'<div class="{name}-body">{prose(title)}</div>{more}</article>'
        )
        self.page(path, title, content, **options)
        self.items |= {path: title} if is_item else {}

    def product(self, path, title, is_item=True, **options):
        content = (
            f'<div class="product"><h1 class="name">{title}</h1><img src="/i.jpg">'
            f'<p class="price">€{len(title)}.00</p><p class="stock">In stock</p>{prose(title, 1)}'
            '<form method="post"><input name="quantity"><button>Add to cart</button></form></div>'
        )
        self.page(path, title, content, **options)
        self.items |= {path: title} if is_item else {}

    def listing(self, path, later, entries, size=10, extra="", card="teaser", title="List"):
        """`later` is the address of the further pages, with `{}` for their number."""
        entries = list(entries)
        chunks = [entries[at : at + size] for at in range(0, len(entries), size)] or [[]]
        for number, chunk in enumerate(chunks, 1):
            detail = "<span class=price>€9.00</span>" if card == "tile" else "<p>A few words.</p>"
            cards = "".join(
                f'<div class="{card}"><h2><a href="{href}">{text}</a></h2>{detail}</div>'
                for href, text in chunk
            )
            pager = f'<a href="{later.format(number + 1)}">Next page</a>' * (number < len(chunks))
            content = f'<h1>{title}</h1>{extra}<div class="{card}s">{cards}</div><div>{pager}</div>'
            self.page(later.format(number) if number > 1 else path, title, content)

    def sitemap(self, paths, name="/sitemap.xml", tag="urlset"):
        entry = "url" if tag == "urlset" else "sitemap"
        entries = "".join(f"<{entry}><loc>{path}</loc></{entry}>" for path in paths)
        self.pages[name] = f"<{tag}>{entries}</{tag}>"


def flat_blog():
    """Posts, pages and the pager all stand at the top, and there are more tags than posts."""
    site = Layout({"/": "Start", "/wer-wir-sind/": "Wer wir sind", "/mitmachen/": "Mitmachen"})
    posts = {f"/{slug(title)}/": title for title in titles(45, 1)}
    site.sidebar = links(list(posts.items())[:5], "recent")
    for number, (path, title) in enumerate(posts.items()):
        tags = [(f"/tag/t{number}-{letter}/", letter) for letter in "ab"]
        site.article(path, title, links(tags, "tags"))
        for tag, _ in tags:
            site.listing(tag, "", [(path, title)])
    site.listing("/", "/page/{}/", posts.items())
    site.plain("/wer-wir-sind/", "Wer wir sind")
    site.plain("/mitmachen/", "Mitmachen")
    return site


def flat_blog_with_sitemaps():
    site = flat_blog()
    site.sitemap(site.items, "/post-sitemap.xml")
    site.sitemap(["/", "/wer-wir-sind/", "/mitmachen/"], "/page-sitemap.xml")
    site.sitemap([path for path in site.pages if "/tag/" in path], "/post_tag-sitemap.xml")
    site.sitemap([path for path in site.pages if ".xml" in path], "/maps.xml", "sitemapindex")
    site.pages["/robots.txt"] = "Sitemap: /maps.xml"
    return site


def stale_sitemap():
    site = flat_blog()
    site.sitemap(list(site.items)[25:])
    return site


def blog_by_category_and_date():
    """The category begins a post's address, and some posts have none or two."""
    site = Layout({"/": "Home", "/about.html": "About"})
    folders = ["", "/ruby", "/life", "/life", "/travel/asia", "/ruby", "/books"]
    for number, title in enumerate(titles(50, 2)):
        folder = folders[number % 7] if number != 47 else "/rare/and/deep"
        site.article(
            f"{folder}/20{10 + number // 6}/0{1 + number % 6}/12/{slug(title)}.html", title
        )
    site.listing("/", "/page{}/", site.items.items(), 8)
    site.plain("/about.html", "About")
    return site


def blog_with_only_archives():
    """The home page has the newest posts and no pager. The rest are in the months' archives."""
    site = Layout({"/": "Home"})
    months = [f"/2021/{month:02}/" for month in range(1, 13)]
    site.sidebar = links(((month, "Month") for month in months), "archives")
    for number, title in enumerate(titles(60, 3)):
        site.article(f"{months[number // 5]}{slug(title)}/", title)
    for month in months:
        site.listing(month, "", [item for item in site.items.items() if month in item[0]])
    site.listing("/", "", list(site.items.items())[-7:])
    return site


def blog_by_query():
    site = Layout({"/": "Home", "/?page_id=2": "Who", "/?cat=1": "General"})
    for number, title in enumerate(titles(40, 4), 10):
        reply = f'<a href="/?p={number}&replytocom=1">Reply</a>'
        site.article(f"/?p={number}", title, reply)
    site.listing("/", "/?paged={}", site.items.items())
    site.listing("/?cat=1", "/?cat=1&paged={}", list(site.items.items())[:20])
    site.plain("/?page_id=2", "Who")
    return site


def blog_in_two_languages():
    site = Layout({"/": "Accueil", "/billets/": "Billets", "/en/": "English"}, language="fr")
    names = titles(30, 5)
    for title in names:
        other = f"/en/billets/{slug(title)}/"
        site.article(f"/billets/{slug(title)}/", title, f'<a href="{other}">English</a>')
        site.article(other, title, is_item=False, language="en")
    site.listing("/billets/", "/billets/page/{}/", site.items.items())
    site.listing("/en/", "/en/page/{}/", [(f"/en{p}", t) for p, t in site.items.items()])
    site.plain("/", "Accueil")
    return site


def blog_in_a_folder():
    site = Layout({"/~ann/": "Home", "/~ann/all.html": "Écrits", "/": "Host"}, start="/~ann/")
    for title in titles(30, 6):
        site.article(f"/~ann/{slug(title)}.html", title)
    site.page("/~ann/all.html", "Écrits", f"<h1>Écrits</h1>{links(site.items.items())}")
    site.plain("/~ann/", "Ann")
    for title in titles(40, 7):
        site.article(f"/press/{slug(title)}", title, is_item=False, name="release")
    site.listing("/", "", [(f"/press/{slug(title)}", title) for title in titles(40, 7)], 40)
    return site


def conference():
    """There are more speakers than talks, and each day has a programme of its own."""
    site = Layout({"/": "Home", "/programm/": "Programm", "/speakers/": "Speakers"})
    people = {f"/speakers/{slug(name)}/": name for name in titles(55, 8)}
    talks = {f"/talks/{100 + n}/": title for n, title in enumerate(titles(45, 9))}
    for (path, title), person in zip(talks.items(), people.items(), strict=False):
        site.article(path, title, links([person], "by"), name="talk")
    for path, name in people.items():
        site.article(path, name, is_item=False, name="person")
    days = {f"/programm/{day}/": day for day in ("freitag", "samstag", "sonntag")}
    for number, (path, day) in enumerate(days.items()):
        rows = "".join(
            f'<tr><td>10:00</td><td><a href="{href}">{title}</a></td></tr>'
            for href, title in list(talks.items())[number * 15 :][:15]
        )
        site.page(path, day, f"<h1>{day}</h1><table>{rows}</table>")
    site.page("/programm/", "Programm", f"<h1>Programm</h1>{links(days.items())}")
    site.listing("/speakers/", "", people.items(), 99)
    site.plain("/", "The conference")
    return site


def manual():
    """Pages at three depths, which only the sidebar of the manual links to."""
    site = Layout({"/": "Home", "/docs/start/": "Docs", "/blog/": "Blog"})
    news = {f"/blog/{slug(title)}/": title for title in titles(5, 10)}
    for path, title in news.items():
        site.article(path, title, is_item=False)
    site.listing("/blog/", "", news.items())
    site.plain("/", "The tool")
    folders = ["", "guide/", "guide/", "api/", "api/old/"]
    docs = {f"/docs/{folders[n % 5]}{slug(t)}/": t for n, t in enumerate(titles(40, 11))}
    docs["/docs/start/"] = "Start"
    site.sidebar = f"<nav>{links(docs.items(), 'contents')}</nav>"
    for path, title in docs.items():
        site.article(path, title, name="doc")
    return site


def manual_without_contents():
    """A script draws the sidebar, so only the links to the next and the last page lead on."""
    site = Layout({})
    folders = ["", "guide/", "api/", "api/old/"]
    docs = {f"/{folders[n % 4]}{slug(t)}.html": t for n, t in enumerate(titles(30, 18))}
    paths = ["/", *docs, "/"]
    for before, path, after in zip(paths, paths[1:], paths[2:], strict=False):
        order = f'<nav><a rel="prev" href="{before}"></a><a rel="next" href="{after}"></a></nav>'
        site.article(path, docs[path], order, name="doc")
    site.article("/", "Tool", f'<nav><a rel="next" href="{paths[1]}"></a></nav>', is_item=False)
    return site


def manual_in_parts():
    """Each part has a sidebar of its own, and one part is short."""
    names = iter(titles(40, 19))
    parts = {
        part: {f"/{part}/{slug(title)}": title for title in (next(names) for _ in range(size))}
        for part, size in {"guide": 20, "reference": 14, "howto": 5}.items()
    }
    site = Layout({next(iter(pages)): part for part, pages in parts.items()})
    site.plain("/", "The tool")
    for pages in parts.values():
        site.sidebar = f"<nav>{links(pages.items(), 'contents')}</nav>"
        for path, title in pages.items():
            site.article(path, title, name="doc")
    return site


def blog_by_category():
    """A post is in its category's folder, and the sitemaps' index also has a feed for each tag."""
    names = ("notes", "travel", "life", "tech")
    site = Layout({"/": "Home"} | {f"/category/{name}.html": name for name in names})
    for number, title in enumerate(titles(60, 20)):
        site.article(f"/{names[number % 4]}/{slug(title)}/", title)
    site.listing("/", "/index{}.html", site.items.items(), 8)
    for name in names:
        own = [item for item in site.items.items() if item[0].startswith(f"/{name}/")]
        site.listing(f"/category/{name}.html", "", own, 20)
    for word in WORDS:
        site.pages[f"/tags/{word}.xml"] = "<rss><channel></channel></rss>"
    site.sitemap(site.items)
    site.sitemap([path for path in site.pages if ".xml" in path], "/maps.xml", "sitemapindex")
    site.pages["/robots.txt"] = "Sitemap: /maps.xml"
    return site


def shop_with_flat_addresses():
    """Categories and products look alike by address, and the blog is larger than the range."""
    categories = {f"/{name}.html": name for name in ("damen", "herren", "kinder", "wohnen")}
    site = Layout({"/": "Home", **categories, "/blog": "Blog", "/warenkorb.html": "Warenkorb"})
    for title in titles(48, 12):
        site.product(f"/{slug(title)}.html", title)
    products = list(site.items.items())
    for number, path in enumerate(categories):
        facets = links((f"{path}?farbe={colour}", colour) for colour in WORDS[:6])
        site.listing(path, path + "?p={}", products[number * 12 :][:12], 8, facets, "tile")
    stories = {f"/blog/{slug(title)}": title for title in titles(60, 13)}
    for path, title in stories.items():
        site.article(path, title, is_item=False)
    site.listing("/blog", "/blog?page={}", stories.items(), 20)
    site.listing("/", "", list(stories.items())[:4])
    return site


def shop_with_nested_categories():
    """A department lists only its shelves, and a product's address is below its shelf."""
    departments = {f"/{name}/": name for name in ("tools", "paint", "plants")}
    site = Layout({"/": "Home", **departments})
    names = iter(titles(90, 14))
    for department in departments:
        shelves = {f"{department}{word}/": word for word in WORDS[:3]}
        site.listing(department, "", shelves.items(), card="shelf")
        for shelf in shelves:
            own = {f"{shelf}{slug(title)}/": title for title in (next(names) for _ in range(10))}
            site.listing(shelf, "", own.items(), card="tile")
            for path, title in own.items():
                site.product(path, title)
    site.plain("/", "Welcome")
    return site


def shop_by_query():
    """One script serves every page, and a product's address names the category it was seen in."""
    category, product = "/index.php?route=category&path={}", "/index.php?route=product&{}"
    menu = {category.format(n): f"Range {n}" for n in range(4)}
    site = Layout({"/": "Home", **menu, "/index.php?route=checkout/cart": "Yours"})
    names = titles(40, 15)
    for number, path in enumerate(menu):
        entries = []
        for place in range(number * 8, number * 8 + 16):
            proper = product.format(f"product_id={place}")
            alias = product.format(f"path={number}&product_id={place}")
            head = f'<link rel="canonical" href="{proper}">'
            site.product(proper, names[place], head=head)
            site.product(alias, names[place], is_item=False, head=head)
            entries.append((alias, names[place]))
        site.listing(path, path + "&page={}", entries, card="tile")
    site.plain("/", "Welcome")
    return site


def directory_by_letter():
    site = Layout({"/": "Главная", "/указатель/": "Указатель"}, language="ru")
    for number, title in enumerate(titles(70, 16)):
        site.article(f"/запись/{number}/{slug(title)}", title, name="entry")
    letters = sorted({title[0] for title in site.items.values()})[:99]
    index = links((f"/указатель/{letter}", letter) for letter in letters)
    for letter in letters:
        entries = links((p, t) for p, t in site.items.items() if t[0] == letter)
        site.page(f"/указатель/{letter}", letter, f"<h1>{letter}</h1>{index}{entries}")
    site.page("/указатель/", "Указатель", f"<h1>Указатель</h1>{index}")
    site.plain("/", "Справочник")
    return site


def blog_with_only_a_feed():
    site = Layout({"/": "Home"})
    for title in titles(25, 17):
        site.article(f"/notes/{slug(title)}", title)
    site.listing("/", "", list(site.items.items())[:4])
    site.pages["/"] += '<link rel="alternate" type="application/rss+xml" href="/feed.xml">'
    entries = "".join(f"<item><link>{path}</link></item>" for path in site.items)
    site.pages["/feed.xml"] = f"<rss><channel>{entries}</channel></rss>"
    return site


def saved_archive():
    """A copy by wget. An entry has only links to its subjects, and queries are in file names."""
    site = Layout({"/": "Home", "/items/browse.html": "Browse"})
    subjects = [(f"/items/browse%3Ftags={word}.html", word) for word in WORDS[:4]]
    for number, title in enumerate(titles(60, 21)):
        site.page(f"/d/{number}.html", title, f"<h1>{title}</h1>{links(subjects, 'subjects')}")
        site.items[f"/d/{number}.html"] = title
    site.listing("/items/browse.html", "/items/browse%3Fpage={}.html", site.items.items())
    for path, _ in subjects:
        site.listing(path, "", list(site.items.items())[:9])
    site.plain("/", "The archive")
    return site


LAYOUTS = [
    saved_archive,
    flat_blog,
    flat_blog_with_sitemaps,
    stale_sitemap,
    blog_by_category_and_date,
    blog_with_only_archives,
    blog_by_query,
    blog_in_two_languages,
    blog_in_a_folder,
    blog_with_only_a_feed,
    conference,
    manual,
    manual_without_contents,
    manual_in_parts,
    blog_by_category,
    shop_with_flat_addresses,
    shop_with_nested_categories,
    shop_by_query,
    directory_by_letter,
]
