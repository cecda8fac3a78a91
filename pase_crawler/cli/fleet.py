"""`pase worker`, `enqueue`, `status`, `collect` and `schedule`"""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from pase_crawler.cli.options import (
    bad_input_exits,
    folder_option,
    redis_options,
    retry_option,
    search_options,
    seed_option,
    take_settings,
)
from pase_crawler.cli.records import encoding_option, report_bad_records
from pase_crawler.errors import STOPPED_EARLY, InputError
from pase_crawler.terminal import counted, erase_line, printable, quoted, say

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pase_crawler.fleet.queue import JobQueue


@contextmanager
def _connected(flags: dict[str, Any], *, waits: bool = False) -> Iterator[tuple["JobQueue", "Settings"]]:
    import redis

    from pase_crawler.fleet.connection import connect, run_prefix
    from pase_crawler.fleet.queue import JobQueue

    with bad_input_exits():
        settings = take_settings(flags)
        try:
            yield JobQueue(connect(settings, waits=waits), run_prefix(settings)), settings
        except (redis.RedisError, OSError) as error:
            raise InputError(f"The command broke off ({str(error).rstrip('.')}); it is safe to run it again.") from None


@click.command()
@folder_option
@search_options
@click.option("--drain", is_flag=True, help="Stop when no job is queued or running.")
@redis_options
def worker(**flags: Any) -> None:
    """Take citations and sites from the Redis queue, until stopped."""
    from pase_crawler.commands.crawl import crawl_with

    with bad_input_exits():
        settings = take_settings(flags)
        sys.exit(crawl_with("pase", settings, flags | {"_is_worker": True})[0])


@click.command()
@click.argument("file")
@encoding_option
@seed_option
@retry_option
@redis_options
def enqueue(file: str, encoding: str | None, retry: str, **flags: Any) -> None:
    """Queue the citations of FILE for the workers. It is safe to run twice."""
    from pase_crawler.collection.inputs import load_input
    from pase_crawler.crawl.arguments import read_retry_policy
    from pase_crawler.fleet import planning

    with _connected(flags) as (queue, settings):
        policy = read_retry_policy({"retry": retry}, settings)
        records, added = planning.enqueue(queue, load_input(file, encoding), tuple(flags["seeds"].split()), policy)
    report_bad_records(file, records)
    click.echo(f"Queued {counted(added, 'job')} for {counted(len(records), 'record')}.")


@click.command()
@redis_options
def status(**flags: Any) -> None:
    """Show the queued, running and finished jobs, and the workers. Prints JSON when not on a terminal."""
    with _connected(flags) as (queue, _):
        (queued, running), statuses, workers = queue.counts(), Counter(queue.statuses().values()), queue.workers()
        sites, papers = queue.harvest_counts()
    if not sys.stdout.isatty():
        jobs = {"queued": queued, "running": running, "finished": statuses.total(), "statuses": statuses}
        click.echo(json.dumps(jobs | {"sites": sites, "harvested": papers, "workers": workers}))
        return
    click.echo(f"queued     {queued:,}\nrunning    {running:,}")
    click.echo(f"answered   {counted(statuses.total(), 'citation')}  {_listed(statuses)}")
    click.echo(f"harvested  {counted(papers, 'paper')} from {counted(sites, 'site')}\nworkers    {len(workers)}")
    for name, state in workers.items():
        click.echo(printable(f"  {name}  running {state['running']:,}, finished {state['finished']:,}"))


@click.command()
@folder_option
@click.option("--wait", is_flag=True, help="First wait until no job is queued or running.")
@redis_options
def collect(wait: bool, **flags: Any) -> None:
    """Write the workers' results, the report and the linked bibliography, and the newly harvested papers.

    Exits with 1 if jobs are still queued or running, or if Redis has lost them.
    """
    from pase_crawler.collection.folder import Folder
    from pase_crawler.configuration import text
    from pase_crawler.fleet import collecting
    from pase_crawler.reporting.access import Access

    with _connected(flags, waits=wait) as (queue, settings):
        folder = Folder.writable(text(settings, "PASE_DIR"))
        access = Access.from_settings(settings)
        if wait and not _wait_for(queue):
            say("Redis has lost this run, or never had it, so there is nothing to collect. Queue it again.")
            sys.exit(STOPPED_EARLY)
        left = sum(queue.counts())
        done, troubled = collecting.collect(queue, folder, access), list(queue.troubled_sites())
    if done.views:
        say(
            f"{counted(done.statuses.total(), 'citation')}: {_listed(done.statuses)}.",
            f"Results: {folder.results_path}",
        )
        say(*done.views.lines, *done.views.problems)
    if done.new_papers is not None:
        say(f"{counted(done.new_papers, 'new paper')} in {folder.harvest_path}")
    say(*(f"{site} was not wholly read: {problem}." for site, problem in troubled))
    if done.new_papers or done.statuses["found"]:
        say(f"To add them to the library: pase ingest --dir {quoted(folder.path)}")
    if left or not (done.statuses or done.new_papers is not None):
        say(f"{counted(left, 'job')} still queued or running." if left else "There is nothing to collect.")
    elif done.unanswered:
        say(f"No job is left for {counted(done.unanswered, 'citation')}; run `pase enqueue` on the file again.")
    sys.exit(bool(left or done.unanswered or (done.views and done.views.problems)))


@click.command()
@click.argument("sites", required=False)
@click.option("--blocklist", metavar="FILE", default="", help="Hosts and addresses to stay away from.")
@click.option("--all", "everything", is_flag=True, help="Queue every site, due or not.")
@click.option("--dry-run", is_flag=True, help="Show what is due, and queue nothing.")
@redis_options
def schedule(sites: str | None, blocklist: str, everything: bool, dry_run: bool, **flags: Any) -> None:
    """Queue the sites in the file SITES that are due, and the misses worth another try. It is safe to run twice."""
    from pase_crawler.crawl.arguments import read_retry_policy, read_seeds
    from pase_crawler.crawl.tasks import SiteTask
    from pase_crawler.fleet import planning
    from pase_crawler.harvest.scope import Blocklist

    with _connected(flags) as (queue, settings):
        barred = Blocklist.read(blocklist).entries
        outlooks = planning.outlooks(queue, [SiteTask(site, barred) for site in read_seeds(sites or "")])
        due = [task for task, history in outlooks if everything or history.due <= time.time()]
        misses = planning.due_misses(queue, read_retry_policy({}, settings))
        counts = (len(due), len(misses)) if dry_run else (queue.add(due), queue.add(misses))
    for task, history in outlooks:
        when = "now" if task in due else date.fromtimestamp(history.due).isoformat()
        rate = "unknown" if history.changes_a_day is None else f"{30 * history.changes_a_day:.1f}"
        problem = f"  {history.visits[-1].problem}" if history.visits and history.visits[-1].problem else ""
        click.echo(
            printable(f"due {when:<10}  papers {len(history.kept):<4} changes a month {rate:<7} {task.site}{problem}")
        )
    click.echo(
        f"{'Would queue' if dry_run else 'Queued'} {counted(counts[0], 'site')} and {counted(counts[1], 'citation')}."
    )


def _wait_for(queue: "JobQueue") -> bool:
    """Returns whether Redis kept the run to its end."""
    mark = queue.mark()
    while (left := sum(queue.counts())) and queue.mark() == mark:
        erase_line(f"Waiting for {counted(left, 'job')}…")
        time.sleep(0.5)
    erase_line()
    return mark is not None and queue.mark() == mark


def _listed(statuses: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in statuses.most_common())
