"""One server for many loopback addresses, which never closes an idle connection."""

import asyncio
import ipaddress
import resource
import subprocess
import sys
import threading
from contextlib import suppress

from tests.support.cli import NO_DELAY

FIRST_ADDRESS = ipaddress.ip_address("127.1.0.1")


class ManyHosts:
    """Each host's every page is `<p>ADDRESS</p>`."""

    def __init__(self, count):
        self._loop = asyncio.new_event_loop()
        addresses = [str(FIRST_ADDRESS + number) for number in range(count)]
        starting = (asyncio.start_server(self._serve, address, 0) for address in addresses)
        self._servers = list(map(self._loop.run_until_complete, starting))
        names = (server.sockets[0].getsockname() for server in self._servers)
        self.urls = [f"http://{address}:{port}/" for address, port in names]
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def crawl(self, cli, open_files, *words):
        """Read each host's page, in a process that may have so many files open."""
        cli.write("urls.txt", "\n".join(self.urls))
        cli.write("hosts.json", {"scraping": [{"data": [{"field": "host", "find": "p"}]}]})
        command = [sys.executable, "-m", "webmine", "crawl", "generic", *NO_DELAY]
        return subprocess.run(
            [*command, "-a", "config=hosts.json", "-a", "urls=urls.txt", *words],
            cwd=cli.folder,
            env=cli.env,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (open_files,) * 2),
        )

    async def _serve(self, reader, writer):
        body = f"<p>{writer.get_extra_info('sockname')[0]}</p>"
        head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
        with suppress(OSError, asyncio.IncompleteReadError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write((head + body).encode())
        writer.close()

    async def _close(self):
        for server in self._servers:
            server.close()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})
