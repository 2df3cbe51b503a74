"""What the words of an address or of a menu's link say about the page behind it."""

import re
from functools import lru_cache

from webmine.learning.vocabulary import words_in
from webmine.page.address_patterns import PAGE_EXTENSION

_PHRASES = {
    # Pages that change something, or that belong to one visitor. They are never asked for.
    "action": """cart, basket, bag, checkout, add to cart, add to basket, shopping cart, wishlist,
        wish list, compare, account, my account, customer, login, log in, signin, sign in, logout,
        log out, signout, sign out, signup, sign up, register, password, password reset, admin,
        wp admin, wp login, wp json, xmlrpc, dashboard, unsubscribe, delete, remove, edit, vote,
        cdn cgi, auth, oauth, panier, connexion, deconnexion, mon compte, warenkorb, kasse, konto,
        mein konto, anmelden, abmelden, merkzettel, carrito, cesta, mi cuenta, carrinho,
        minha conta, carrello, winkelwagen, afrekenen, koszyk, kosik, varukorg, sepet, korzina,
        корзина, gio hang, カート, 购物车, 장바구니""",
    # What any site says about itself.
    "about": """about, about us, about me, contact, contact us, privacy, privacy policy, terms,
        terms of service, terms of use, terms and conditions, legal, imprint, disclaimer, cookie,
        cookie policy, policies, policy, faq, license, licence, donate, shipping, delivery, returns,
        refund policy, search, subscribe, newsletter, mailing list, code of conduct, coc, conduct,
        accessibility, security, status, colophon, credits, thanks, 404, sponsors, sponsorship,
        sponsor, venue, tickets, registration, accommodation, travel, advertise, pricing, resume,
        cv, impressum, datenschutz, datenschutzerklarung, agb, kontakt, uber uns, ueber uns, suche,
        a propos, mentions legales, cgv, recherche, contacto, sobre, sobre mi, acerca de, nosotros,
        quienes somos, aviso legal, privacidad, contato, chi siamo, contatti, over ons, o nas,
        hakkimizda, iletisim, о нас, контакты, lien he, gioi thieu, 关于, 關於, 关于我, 会社概要,
        お問い合わせ, 소개""",
    "hub": """all, shop, store, catalog, catalogue, product, all products, shop all, shop now,
        view all, see all, browse, collection, blog, news, post, article, archive, story, stories,
        journal, writing, note, essay, recipe, schedule, program, programme, agenda, talk, session,
        event, timetable, episode, podcast, video, doc, documentation, guide, manual, tutorial,
        reference, directory, listing, list, index, job, career, project, portfolio, work, resource,
        library, publication, book, course, review, category, categories, sitemap, produkte,
        rezepte, artikel, archiv, aktuelles, nachrichten, programm, veranstaltungen, boutique,
        produit, recette, actualite, tienda, producto, receta, noticia, articulo, programa, archivo,
        charla, loja, produto, receita, artigo, palestra, negozio, prodotti, ricette, notizie,
        articoli, winkel, producten, recepten, nieuws, sklep, produkty, przepisy, katalog, catalogo,
        каталог, новости, блог, статьи, архив, san pham, tin tuc, 归档, 文章, 博客, 产品, 商品,
        商品一覧, 一覧, 記事, ブログ, ニュース""",
    "category": """category, categories, cat, collection, product category, department, section,
        rubrique, categorie, categoria, categorias, kategorie, kategorien, kategori, kategoria,
        rubrik, danh muc, chuyen muc, категория, 分类""",
    # Lists that are many and short, or that only repeat others.
    "tag": """tag, tagged, product tag, label, topic, keyword, author, autor, auteur, archive,
        etiqueta, etiquette, schlagwort, tema, mot cle, tagi, 标签, タグ""",
    "person": """speaker, author, people, person, team, staff, member, user, profile, contributor,
        presenter, organizer, organiser, sponsor, partner, exhibitor, intervenant, orateur,
        conferencier, ponente, palestrante, referenten, sprecher, autor, auteur""",
    # Another view of the page above it.
    "view": """feed, rss, atom, amp, print, embed, trackback, comment, review, share, reply,
        attachment, raw, history, ical, pdf, download, add, quick view""",
}
_LANGUAGES = re.compile(
    r"(ar|bg|ca|cn|cs|da|de|el|en|es|et|eu|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|lt|lv|nb|nl|no|pl|pt"
    r"|ro|ru|sk|sl|sr|sv|th|tr|tw|uk|vi|zh)(?:[-_][a-z]{2,4})?",
    re.IGNORECASE,
)
# Parameters that sort, narrow or decorate a page, or that act on it.
NOISE_PARAMETER = re.compile(
    r".*(?:sort|order(?!_?id)|filter|facet|price|colou?r|size|limit|per_?page|currency|cart|wishlist"
    r"|compare|redirect|return|nonce|token$).*|dir|display|mode|layout|view|variant|q|s|query|search"
    r"|ref|from|source|src|next|share|print|replytocom|lang|language|locale|hl|amp|format|tab|_.*"
    r"|output|feed",
    re.IGNORECASE,
)
_ACTION_VALUE = re.compile(r"(?i)add|buy|delete|remove|log_?(?:in|out|off)|cart|checkout|account")
_ACTION_PARAMETERS = frozenset({"action", "do", "task", "act", "cmd", "route", "controller"})


def _concepts() -> dict[tuple[str, ...], frozenset[str]]:
    table: dict[tuple[str, ...], frozenset[str]] = {}
    for concept, phrases in _PHRASES.items():
        for words in map(words_in, phrases.split(",")):
            for spelling in (words, ("".join(words),)):
                table[spelling] = table.get(spelling, frozenset()) | {concept}
    return table


_CONCEPTS = _concepts()


@lru_cache(maxsize=65_536)
def concepts_of(name: str) -> frozenset[str]:
    """Return what a whole segment or label is a name of: `hub`, `category`, `action` and so on."""
    return _CONCEPTS.get(words_in(PAGE_EXTENSION.sub("", name)), frozenset())


def language_of(segment: str) -> str | None:
    found = _LANGUAGES.fullmatch(segment)
    return found[1].lower() if found else None


def is_action_parameter(name: str, value: str) -> bool:
    return name.lower() in _ACTION_PARAMETERS and _ACTION_VALUE.search(value) is not None


def concepts_in_name(name: str) -> frozenset[str]:
    """Return what any one word of a name such as `post_tag-sitemap.xml` says."""
    words = (word for word in words_in(name) if word != "sitemap")
    return frozenset().union(*(_CONCEPTS.get((word,), ()) for word in words))
