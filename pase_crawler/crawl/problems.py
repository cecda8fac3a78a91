"""Why an address gave nothing."""

from dataclasses import dataclass

from scrapy import exceptions

from pase_crawler.model.causes import Cause


@dataclass(frozen=True, slots=True)
class Problem:
    cause: Cause
    detail: str


class ProblemError(exceptions.IgnoreRequest):
    """A downloader middleware's reason for not sending a request."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


def problem_of(error: BaseException | None) -> Problem:
    if isinstance(error, ProblemError):
        return error.problem
    text = f"{error} {error.__cause__!r}".lower() if error else ""
    if isinstance(error, exceptions.IgnoreRequest) and "robots" in text:
        return Problem(Cause.ROBOTS, "the site's robots.txt bars crawlers from it")
    if isinstance(error, exceptions.DownloadCancelledError) or "maxsize" in text:
        return Problem(Cause.TOO_LARGE, "it is larger than DOWNLOAD_MAXSIZE")
    if isinstance(error, exceptions.DownloadTimeoutError):
        return Problem(Cause.TIMEOUT, "the server did not answer in time")
    if "certificate" in text or "verificationerror" in text:
        return Problem(Cause.BAD_CERTIFICATE, "the server's TLS certificate is not valid")
    if isinstance(error, exceptions.CannotResolveHostError):
        return Problem(Cause.UNREACHABLE, "the host's name is not known")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        return Problem(Cause.UNREACHABLE, "the connection was refused")
    if isinstance(error, exceptions.ResponseDataLossError):
        return Problem(Cause.SERVER_ERROR, "the reply broke off")
    return Problem(Cause.UNREACHABLE, f"the request failed ({type(error).__name__})")
