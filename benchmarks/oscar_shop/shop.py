"""A django-oscar shop with its own templates, facets and basket. Oscar's Python runs this file.

It fills a database in the current folder, prints its address and its products as one line of JSON,
and serves until it is stopped. Each request goes to `requests.log`.
"""

import json
import random
import sys
from decimal import Decimal
from pathlib import Path
from wsgiref.simple_server import WSGIRequestHandler, make_server

import django
import oscar
from django.conf import settings
from oscar import defaults

SHELVES = [
    "Books > Fiction > Crime",
    "Books > Fiction > Fantasy",
    "Books > Cookery",
    "Clothing > Shirts",
    "Clothing > Hats",
    "Garden",
]
WORDS = "river stone winter bread lamp harbour meadow copper signal paper forest window".split()  # noqa: SIM905
HOME = """{% extends "oscar/layout.html" %}{% load product_tags %}
{% block headertext %}Welcome{% endblock %}
{% block content %}<h2>Our picks</h2><ol class="row list-unstyled">
{% for product in picks %}<li class="col-sm-4">{% render_product product %}</li>{% endfor %}
</ol>{% endblock %}"""
CONTEXT = [
    "django.template.context_processors.request",
    "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form",
    "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata",
]
urlpatterns = []


def configure():
    Path("templates").mkdir()
    Path("templates/home.html").write_text(HOME)
    templates = {"DIRS": ["templates"], "APP_DIRS": True}
    own = {name: value for name, value in vars(defaults).items() if name.startswith("OSCAR_")}
    own["OSCAR_HOMEPAGE"] = "/"
    del own["OSCAR_SEARCH_FACETS"]["queries"]["price_range"]  # Whoosh has only facets by field
    settings.configure(
        **own,
        SECRET_KEY="benchmark",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        SITE_ID=1,
        STATIC_URL="/static/",
        MEDIA_URL="/media/",
        MEDIA_ROOT=str(Path("media").resolve()),
        INSTALLED_APPS=[*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        HAYSTACK_CONNECTIONS={
            "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": "index"}
        },
        MIDDLEWARE=[
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        TEMPLATES=[
            templates
            | {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "OPTIONS": {"context_processors": CONTEXT},
            }
        ],
    )
    django.setup()


def fill(count):
    """Return each product's path with its title and price. Some are in two categories or none."""
    from django.core.management import call_command
    from oscar.apps.catalogue.categories import create_from_breadcrumbs
    from oscar.apps.catalogue.models import Product, ProductClass
    from oscar.apps.partner.models import Partner

    call_command("migrate", verbosity=0)
    rng, products = random.Random(1), {}
    shelves = [create_from_breadcrumbs(shelf) for shelf in SHELVES]
    classes = [ProductClass.objects.create(name=name) for name in ("Book", "Garment", "Tool")]
    partner = Partner.objects.create(name="Depot")
    for number in range(count):
        product = Product.objects.create(
            title=" ".join(rng.sample(WORDS, 3)).title(),
            upc=f"978{number:010}",
            description=f"<p>{' '.join(rng.choices(WORDS, k=40)).capitalize()}.</p>",
            product_class=rng.choice(classes),
        )
        product.categories.set(rng.sample(shelves, rng.choice([0, 1, 1, 1, 1, 2])))
        price = Decimal(rng.randint(300, 9000)) / 100
        stock = {"price": price, "num_in_stock": rng.choice([0, 5, 9, 20])}
        product.stockrecords.create(partner=partner, partner_sku=number, **stock)
        if number % 4 == 0:
            product.reviews.create(score=rng.randint(1, 5), title="Good", body="I like it.")
        products[product.get_absolute_url()] = [product.title, float(price)]
    call_command("rebuild_index", interactive=False, verbosity=0)
    return products


def route():
    from django.apps import apps
    from django.shortcuts import render
    from django.urls import include, path
    from oscar.apps.catalogue.models import Product

    def home(request):
        return render(request, "home.html", {"picks": Product.objects.all()[:3]})

    urlpatterns.append(path("", home))
    urlpatterns.append(path("i18n/", include("django.conf.urls.i18n")))
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))


class Handler(WSGIRequestHandler):
    def log_request(self, *_):
        with Path("requests.log").open("a") as log:
            print(self.command, self.path, file=log)


def serve(count):
    from django.core.wsgi import get_wsgi_application

    configure()
    route()
    products = fill(count)
    with make_server("127.0.0.1", 0, get_wsgi_application(), handler_class=Handler) as server:
        print(json.dumps([f"http://127.0.0.1:{server.server_port}", products]), flush=True)
        server.serve_forever()


serve(int(sys.argv[1]))
