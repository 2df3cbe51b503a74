"""The same jobs as a plain Scrapy spider, with `response.css`."""

import scrapy


def text_of(elements):
    return elements.xpath("normalize-space()").get()


class Job(scrapy.Spider):
    """Takes `job` (shop, manual or library) and `urls`, a file."""

    name = "by-hand"

    async def start(self):
        with open(self.urls) as lines:  # noqa: PTH123
            for url in lines:
                yield scrapy.Request(url.strip(), getattr(self, self.job))

    def shop(self, response):
        for card in response.css("article.product"):
            yield {
                "title": card.css("h3 a::text").get().strip(),
                "url": response.urljoin(card.css("h3 a::attr(href)").get()),
                "summary": card.css(".summary::text").get().strip(),
                "price": float(card.css(".price::text").get().lstrip("£")),
                "stock": int(card.css(".stock::text").get()),
            }

    def manual(self, response):
        yield {
            "title": response.css("title::text").get(),
            "next": response.urljoin(response.css("a[accesskey=n]::attr(href)").get("")),
            "sections": [text_of(heading) for heading in response.css("h3.title")],
        }

    def library(self, response):
        for link in response.css("li.toctree-l2 > a:not([href*='#'])"):
            yield response.follow(link, self.module, cb_kwargs={"title": text_of(link)})

    def module(self, response, title):
        yield {
            "title": title,
            "url": response.url,
            "heading": text_of(response.css("h1")[:1]),
            "summary": text_of(response.css("section > p")[:1]),
            "names": response.css("dt.sig .descname ::text").getall(),
        }
