"""A spider that asks for each path over a connection that is open already, and tells what came."""

import scrapy
from scrapy import signals
from scrapy.exceptions import StopDownload

from webmine.scrapy_internals.quick_http import QuickHttp


class AnswerProbe(scrapy.Spider):
    name = "answers"

    async def start(self):
        self.was_quick, download = False, QuickHttp.download

        async def noting(handler, request):
            self.was_quick = True
            response = await download(handler, request)
            self.was_quick = response is not None
            return response

        QuickHttp.download = noting
        self.crawler.signals.connect(self.stop_if_asked, signals.headers_received)
        for path in self.paths.split(","):
            await self.ask("/open")
            seen = await self.ask(path)
            yield {"path": path, "seen": seen, "quick": self.was_quick}

    def stop_if_asked(self, headers):
        if "X-Stop" in headers:
            raise StopDownload(fail=False)

    async def ask(self, path):
        meta = {"dont_retry": True, "dont_cache": True, "download_maxsize": 500_000}
        meta |= {"download_timeout": 0.5} if "hangs" in path else {}
        meta |= {"download_fail_on_dataloss": False} if "forgiven" in path else {}
        headers = {"dnt": "1", "X-Note": ["a\r\nInjected: b", "c"]}
        request = scrapy.Request(self.root + path, meta=meta, headers=headers)
        try:
            response = await self.crawler.engine.download_async(request)
        except Exception as error:
            return type(error).__name__
        route = [response.protocol, str(response.ip_address), repr(response.certificate)]
        return {
            "class": type(response).__name__,
            "url": response.url,
            "status": response.status,
            "headers": repr(sorted(response.headers.items())),
            "body": response.body.decode("latin-1"),
            "flags": response.flags,
            # Scrapy forgets the address and the certificate of a download that was stopped early.
            "route": route[:1] if "stopped" in path else route,
            "has_latency": request.meta["download_latency"] > 0,
        }
