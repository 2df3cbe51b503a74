from tests.support.jobs import needs_browser
from tests.support.scripted_sites import TOKEN
from tests.support.site import Reply

PAGE = f"""<p id=p>Source</p><button>More</button><script>let n = 0;
document.querySelector('button').onclick = () => fetch('/more?api_key={TOKEN}&n=' + ++n)
  .then(answer => answer.text()).then(text => p.textContent = text);
fetch('/first').then(answer => answer.text()).then(text => p.textContent = text)</script>"""


def config(site, **keys):
    site.pages |= {"/": Reply(PAGE, headers={"Set-Cookie": "name=Drawn"})}
    site["/first"] = lambda hit: hit.headers["Cookie"].removeprefix("name=")
    return {"scraping": {"url": site.url(), "selector": "p", "data": [{"field": "name"}], **keys}}


@needs_browser
def test_the_http_cache_keeps_the_source_and_the_rendered_page_apart(site, cli):
    cache = ("-s", "HTTPCACHE_ENABLED=1", "-s", "WEBMINE_STORE=off")
    assert cli.crawl(config(site), *cache).column("name") == ["Source"]
    assert cli.crawl(config(site, render=True), *cache).column("name") == ["Drawn"]
    site.hits.clear()
    assert cli.crawl(config(site, render=True), *cache).column("name") == ["Drawn"]
    assert cli.crawl(config(site), *cache).column("name") == ["Source"]
    assert site.targets() == []


@needs_browser
def test_playwright_in_a_thread_of_its_own_and_no_token_in_the_log(site, cli):
    site["/more"] = lambda hit: f"Part {min(int(hit.query['n']), 2)}"
    settings = ("-s", "_PLAYWRIGHT_THREADED_LOOP=1", "-s", "LOG_LEVEL=DEBUG")
    result = cli.crawl(config(site, render={"load_more": "button"}), *settings)
    assert (result.code, result.column("name")) == (0, ["Drawn", "Part 1", "Part 2"]), result.err
    assert "/more?api_key=***&n=1" in result.err
    assert TOKEN not in result.err
    assert "ERROR" not in result.err
