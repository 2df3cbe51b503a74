import hashlib
import hmac
import json
import time

from tests.support.cli import NO_DELAY
from tests.support.shop import Shop
from tests.support.site import Reply, redirect
from tests.support.storefront import Storefront
from webmine.scheduling.dispatcher import Dispatcher
from webmine.scheduling.webhook import Webhook
from webmine.scheduling.workspace import Workspace
from webmine.store import deliveries, jobs, records, runs
from webmine.store.database import Store


def save(cli, name, config):
    return cli.write(f".webmine/configs/{name}.json", config)


def store_of(cli):
    return Store(cli.folder / ".webmine" / "store.sqlite")


def test_what_is_due_runs_once_however_many_runs_were_missed(cli, site):
    config = Shop(site).config(details=False, frequency="hourly", format="csv")
    save(cli, "hourly", config)
    save(cli, "on-demand", {**config, "frequency": ""})
    with store_of(cli) as store:
        job = jobs.enqueue(store, "hourly", config)
        with store.writing() as connection:
            jobs.end(connection, job, "done", "")
            connection.execute(jobs.jobs.update().values(queued_at=time.time() - 9 * 3600))

    first = cli("run", "--due", *NO_DELAY)
    assert first.code == 0
    assert [(r["config"], r["status"], r["records"]) for r in first.records] == [
        ("hourly", "done", 4)
    ]
    assert (cli.folder / ".webmine/output/hourly.csv").read_text().count("\n") == 5
    with store_of(cli) as store:
        assert not list(records.found_in(store, runs.find_run(store, "hourly").id))

    second = cli("run", "--due")
    assert (second.code, second.records) == (0, [])
    assert "Nothing is due" in second.err
    assert [bool(row["next_run"]) for row in cli("run", "--list").records] == [True, False]


def test_a_broken_config_is_named_and_a_run_that_cannot_start_says_why(cli):
    save(cli, "typo", '{"scraping": [}')
    save(cli, "nowhere", {"frequency": "daily", "scraping": [{"data": [{"field": "a"}]}]})
    result = cli("run", "--due", "--quiet")
    assert result.code == 3
    assert "typo.json: line 1" in result.err
    assert "nowhere: failed: there is no start URL" in result.err
    assert 'Did you mean "typo"?' in cli("run", "typos").err


def test_the_webhook_gets_signed_changes_and_failures_and_is_retried(cli, site, make_site):
    shop, receiver = Shop(site), make_site()
    receiver["/hook"] = lambda hit: Reply(status=500 if len(receiver.hits) == 1 else 204)
    save(cli, "shop", shop.config(details=False))
    cli("run", "shop", *NO_DELAY)
    words = ("run", "shop", "--webhook", receiver.url("/hook"), *NO_DELAY)
    assert cli(*words).code == 0
    assert receiver.hits == []

    shop.products["p1"] = 99
    cli(*words)
    refused, hit = receiver.hits
    assert refused.body == hit.body
    secret = (cli.folder / ".webmine/webhook-secret").read_text().strip()
    signed = f"{hit.headers['X-Webmine-Timestamp']}.".encode() + hit.body
    digest = hmac.new(secret.encode(), signed, hashlib.sha256).hexdigest()
    assert hit.headers["X-Webmine-Signature"] == f"sha256={digest}"
    message = json.loads(hit.body)
    assert (message["event"], message["config"]) == ("changed", "shop")
    assert [change["fields"] for change in message["changes"]] == [{"price": {"old": 2, "new": 99}}]

    site["/list"] = Reply("gone", 404)
    assert cli(*words).code == 3
    assert json.loads(receiver.hits[-1].body)["event"] == "failed"


def test_an_automatic_repair_is_saved_in_the_config(cli, site):
    shop = Storefront(site, count=20, per_page=20)
    fields = [{"field": "title", "find": "h3"}, {"field": "price", "find": ".price"}]
    step = {"url": site.url("/books"), "selector": ".book", "data": fields}
    path = save(cli, "books", {"key": ["title"], "repair": "auto", "scraping": [step]})
    cli("run", "books", *NO_DELAY)
    shop.renamed = {"price": "cost"}
    assert cli("run", "books", *NO_DELAY).column("status") == ["done"]
    assert json.loads(path.read_text())["scraping"][0]["data"][1]["find"] == ".cost"


def test_a_redirect_is_no_delivery_and_the_message_stays_stored(cli, site):
    site["/hook"], site["/elsewhere"] = redirect("/elsewhere"), "fine"
    with store_of(cli) as store:
        with store.writing() as connection:
            deliveries.add(connection, "{}", 0)
        assert Webhook(site.url("/hook"), "secret").deliver_due(store) > 0
        assert deliveries.first(store).failures == 1
    assert site.targets() == ["/hook"]


def test_two_schedulers_queue_one_run_and_wait_for_a_crawl_by_hand(cli, site):
    config = Shop(site).config(frequency="daily")
    save(cli, "shop", config)
    with store_of(cli) as store:
        one, other = (Dispatcher(Workspace.at(store)) for _ in range(2))
        [job] = one.queue_due() + other.queue_due()
        assert jobs.enqueue(store, "shop", config).id == job.id
        runs.begin(store, runs.RunPlan("shop", "generic"))
        one.tick(), other.tick()
        assert (one.holds(job), other.holds(job)) == (True, False)
        assert jobs.find(store, job.name).status == "queued"


def test_a_webhook_that_is_gone_is_not_tried_again(cli, site):
    site["/hook"] = Reply(status=410)
    with store_of(cli) as store:
        store.transact(lambda db: deliveries.add(db, "{}", 0))
        assert Webhook(site.url("/hook"), "secret").deliver_due(store) is None
    assert site.targets() == ["/hook"]


def test_a_webhooks_retry_after_holds_every_message_back(cli, site, make_site):
    site["/hook"], started = Reply(status=429, headers={"Retry-After": 3_600}), time.time()
    with store_of(cli) as store:
        for _ in range(2):  # the second as a later `webmine run` would
            store.transact(lambda db: deliveries.add(db, "{}", 0))
            due = Webhook(site.url("/hook"), "secret").deliver_due(store)
            assert started + 3_599 < due < time.time() + 3_601
        assert site.targets() == ["/hook"]
        other = make_site()
        other["/hook"] = "fine"
        assert Webhook(other.url("/hook"), "secret").deliver_due(store) > started + 3_599
        assert other.targets() == ["/hook"]
