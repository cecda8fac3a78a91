"""Workers and a local run save to a local S3 server."""

import json

import botocore.session
import pytest
from moto.server import ThreadedMotoServer

from demo.documents import paper
from tests.support.crawling import QUICK, crawl, needs, record
from tests.support.fleet import Fleet, Redis, free_port
from tests.support.kinds import talk
from tests.support.web import Web

pytestmark = pytest.mark.slow

TITLE = "Sorting Networks for Sparse Inputs"
KEYS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_EC2_METADATA_DISABLED": "true",
    "no_proxy": "127.0.0.1",
}


@needs("redis-server")
def test_two_papers_of_one_name_both_reach_the_bucket_and_a_rerun_finds_them_there(tmp_path):
    port, files = free_port(), [paper(TITLE), paper(TITLE, pages=3)]
    endpoint, s3 = f"http://127.0.0.1:{port}", ThreadedMotoServer("127.0.0.1", port, verbose=False)
    store = {"FILES_STORE": "s3://papers/open/", "AWS_ENDPOINT_URL": endpoint, "AWS_REGION_NAME": "us-east-1"}
    s3.start()
    try:
        bucket = botocore.session.get_session().create_client(
            "s3", "us-east-1", endpoint_url=endpoint, aws_access_key_id="test", aws_secret_access_key="test"
        )
        bucket.create_bucket(Bucket="papers")
        with Redis(tmp_path) as server, Web({f"s{n}.test/p.pdf": data for n, data in enumerate(files)}) as web:
            with Fleet(tmp_path, server, web, PASE_WORKER_JOBS="1", **KEYS) as fleet:
                server.client.lpush(
                    "pase:start_urls",
                    *(json.dumps({"id": str(n), "title": TITLE, "url": f"http://s{n}.test/p.pdf"}) for n in range(2)),
                )
                flags = [f"--set={name}={value}" for name, value in store.items()]
                assert [worker.wait(60) for worker in [fleet.worker("--drain", *flags) for _ in range(2)]] == [0, 0]
                fleet.pase("collect")
            keys = {result["id"]: result["file"].removeprefix("s3://papers/") for result in fleet.lines()}
            assert [bucket.get_object(Bucket="papers", Key=keys[key])["Body"].read() for key in "01"] == files
            web.routes["s0.test/"] = f'<li>{TITLE} <a href="p.pdf">pdf</a> <a href="t.pdf">slides</a>'
            web.routes["s0.test/t.pdf"] = talk(TITLE)
            for requests in (3, 0):
                web.seen.clear()
                run = crawl(
                    tmp_path / "local",
                    web,
                    [record("a", TITLE, url="http://s0.test/")],
                    settings=QUICK | store | {"PASE_COMPANIONS": 1},
                    environment=KEYS,
                )
                assert run["a"]["file"].startswith("s3://papers/open/Example-") and len(web.places()) == requests
                (kept,) = run["a"]["companions"]
                assert kept["path"] == run["a"]["file"].replace(".pdf", "-slides.pdf")
            stored = bucket.get_object(Bucket="papers", Key=kept["path"].removeprefix("s3://papers/"))
            assert stored["Body"].read() == talk(TITLE)
    finally:
        s3.stop()
