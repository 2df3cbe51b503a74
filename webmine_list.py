"""`scrapy list`, which Scrapyd runs to learn a project's spiders.

Every Scrapy command imports this, by an entry point. So it stands outside the package `webmine`,
which an egg of an older release may hide.
"""

import argparse

from scrapy.addons import AddonManager
from scrapy.commands import list as scrapys_list


class ListCommand(scrapys_list.Command):
    """Also lists the spiders that add-ons bring. Scrapy's own command does not ask them."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        if any("webmine" in f"{addon}" for addon in self.settings["ADDONS"]):
            AddonManager.load_pre_crawler_settings(self.settings)
        super().run(args, opts)
