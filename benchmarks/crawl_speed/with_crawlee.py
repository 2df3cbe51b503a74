"""The same jobs in Crawlee, with its storage in memory: JOB URLS_FILE OUTPUT."""

import asyncio
import json
import sys
from pathlib import Path
from urllib.parse import urljoin

from crawlee import ConcurrencySettings, Request
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient


def shop(page, url):
    for card in page.css("article.product"):
        yield {
            "title": card.css("h3 a::text").get().strip(),
            "url": urljoin(url, card.css("h3 a::attr(href)").get()),
            "summary": card.css(".summary::text").get().strip(),
            "price": float(card.css(".price::text").get().lstrip("£")),
            "stock": int(card.css(".stock::text").get()),
        }


def manual(page, url):
    yield {
        "title": page.css("title::text").get(),
        "next": urljoin(url, page.css("a[accesskey=n]::attr(href)").get("")),
        "sections": [h.xpath("normalize-space()").get() for h in page.css("h3.title")],
    }


def text_of(elements):
    return elements.xpath("normalize-space()").get()


def module_requests(page, url):
    for link in page.css("li.toctree-l2 > a:not([href*='#'])"):
        address, row = urljoin(url, link.attrib["href"]), {"title": text_of(link)}
        yield Request.from_url(address, user_data=row)


def module(page, url):
    yield {
        "url": url,
        "heading": text_of(page.css("h1")[:1]),
        "summary": text_of(page.css("section > p")[:1]),
        "names": page.css("dt.sig .descname ::text").getall(),
    }


async def main(job, urls, output):
    read = {"shop": shop, "manual": manual, "library": module}[job]
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(8, 8, desired_concurrency=8),
        configure_logging=False,
    )
    with Path(output).open("w", encoding="utf-8") as file:

        @crawler.router.default_handler
        async def handle(context):
            page, request = context.selector, context.request
            if job == "library" and "title" not in request.user_data:
                await context.add_requests(list(module_requests(page, request.url)))
                return
            for record in read(page, request.url):
                if job == "library":
                    record["title"] = request.user_data["title"]
                file.write(json.dumps(record, ensure_ascii=False) + "\n")

        await crawler.run(Path(urls).read_text().split())


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
