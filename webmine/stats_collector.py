"""Scrapy's stats, at the price of a plain method call."""

from scrapy.statscollectors import MemoryStatsCollector


class QuickStatsCollector(MemoryStatsCollector):
    """The STATS_CLASS. Scrapy's checks each use of an attribute for a deprecated argument."""

    __getattribute__ = object.__getattribute__
