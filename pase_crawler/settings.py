"""PaSE's defaults. docs/settings.md explains each; `-s NAME=VALUE` overrides any of them."""

import sys

from scrapy.settings import default_settings

from pase_crawler import __version__
from pase_crawler.errors import BAD_INPUT, InputError
from pase_crawler.terminal import say
from pase_crawler.user_config import user_settings

BOT_NAME = "pase"
SPIDER_MODULES = ["pase_crawler.spiders"]
COMMANDS_MODULE = "pase_crawler.commands"

PASE_DIR = "pase-data"
PASE_PAGE_BUDGET = 40
PASE_MAX_LINK_DISTANCE = 3000
PASE_MAX_CRAWL_DELAY = 60
PASE_OPEN_CITATIONS = 1000
PASE_PDF_WORKERS = 2
PASE_PDF_TIMEOUT = 60
PASE_CITATION_TIMEOUT = 300
PASE_NETWORK_WAIT = 3600
PASE_SOURCE_REST = 15
PASE_RETRY_AFTER_DAYS = 30
PASE_REPORT = True
PASE_COMPANIONS = False
PASE_TRUST_INPUT = True
PASE_HARVEST_PAGES = 500
PASE_WORKER_JOBS = 100
PASE_LEASE_SECONDS = 30
PASE_SHARED_CACHE_MB = 128
PASE_ZOTERO_URL = "https://api.zotero.org"
PASE_SOURCES = PASE_EMAIL = PASE_EZPROXY = PASE_OPENURL = PASE_LINK_WORDS = PASE_ALLOW_PRIVATE = PASE_BLOCKLIST = None
PASE_EMBEDDING_MODEL = None
PASE_CHROMIUM = PASE_GROBID_URL = PASE_LIBRARY_URL = PASE_TOKEN = PASE_ZOTERO_KEY = PASE_RUN = REDIS_URL = None
DEPTH_LIMIT = 4

USER_AGENT = f"PaSE/{__version__} (finds open copies of cited papers; obeys robots.txt)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "PaSE"
DOWNLOAD_DELAY = 1
DOWNLOAD_DELAY_JITTER = 0
# These hosts are built for programs and get a large share of all requests, so they are asked faster.
DOWNLOAD_SLOTS = {
    host: {"delay": 0.2} for host in ("doi.org", "storage.googleapis.com", "pmc-oa-opendata.s3.amazonaws.com")
}
CONCURRENT_REQUESTS = 64
# Scrapy starts this many tasks for every response, although only one callback yields items.
CONCURRENT_ITEMS = 4
# Scrapy would read the source of each new callback, and the fetcher makes one for every request.
WARN_ON_GENERATOR_RETURN_VALUE = False
CONCURRENT_REQUESTS_PER_DOMAIN = 2
DOWNLOAD_TIMEOUT = 60
DNS_TIMEOUT = 10
RETRY_TIMES = 1
# A time-out takes too long to repeat, and 429 and 503 are tried again only after a pause.
RETRY_EXCEPTIONS = [name for name in default_settings.RETRY_EXCEPTIONS if "Timeout" not in str(name)]
RETRY_HTTP_CODES = [408, 500, 502, 504, 522, 524]
REACTOR_THREADPOOL_MAXSIZE = 32
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"
REDIRECT_MAX_TIMES = 10
DOWNLOAD_MAXSIZE = 100 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
COOKIES_ENABLED = True
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,application/pdf,*/*;q=0.8"}

DOWNLOAD_VERIFY_CERTIFICATES = True
_HANDLER = "pase_crawler.crawl.hosts.DownloadHandler"
DOWNLOAD_HANDLERS = {"http": _HANDLER, "https": _HANDLER, "data": None, "file": None, "ftp": None, "s3": None}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

SCHEDULER_PRIORITY_QUEUE = "pase_crawler.crawl.queue.FocusedPriorityQueue"
DOWNLOADER = "pase_crawler.crawl.internals.Downloader"
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    # No spider has `allowed_domains`, and the search follows a page's refresh as one of its links.
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    # The fetcher follows redirects.
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "pase_crawler.crawl.middlewares.keys.StoredFilesMiddleware": 90,
    "pase_crawler.crawl.middlewares.robots.RobotsMiddleware": 100,
    # Further from the network than the retries, so that it counts only final failures.
    "pase_crawler.crawl.hosts.HealthMiddleware": 540,
    "pase_crawler.crawl.hosts.BackoffMiddleware": 555,
    # Nearer the network than the retries, which should not start while the network is down.
    "pase_crawler.crawl.middlewares.network.NetworkMiddleware": 560,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "pase_crawler.crawl.middlewares.cookies.CookiesMiddleware": 700,
    # After the proxy is chosen: a name that a proxy resolves must not be looked up here.
    "pase_crawler.crawl.middlewares.guard.GuardMiddleware": 760,
}
# Spider middlewares work on the requests that callbacks yield, and no callback here yields any.
SPIDER_MIDDLEWARES = dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE)
ITEM_PIPELINES = {
    "pipelines.citation_block.CitationBlockPipeline": 100,
    "pipelines.nearest_link.NearestLinkPipeline": 200,
    "pipelines.verify.VerifyPipeline": 300,
    "pipelines.download.DownloadPipeline": 400,
    "pipelines.first_page.FirstPagePipeline": 450,
    "pipelines.results.ResultsPipeline": 500,
    "pipelines.ingest.IngestPipeline": 550,
}

LOG_LEVEL = "WARNING"
LOG_FORMAT = "%(levelname)s: %(message)s"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS = {"csv": "pase_crawler.crawl.extensions.CsvExporter"}

try:
    globals().update(user_settings())
except InputError as error:
    # Scrapy loads this module before any command that could report it.
    say(str(error))
    sys.exit(BAD_INPUT)
