import base64
import datetime
import gzip
import logging
import ssl
import tracemalloc
import zlib

import pytest

from tests.host.web_site import PUBLIC, PUBLIC_V6, serving

PRIVATE_HOSTS = (
    "127.0.0.1 127.8.9.10 0.0.0.0 0 10.1.2.3 172.16.0.9 192.168.1.9 169.254.7.7 100.64.0.9 192.0.0.100 224.0.0.9 "
    "127.1 2130706433 0x7f000001 0x7f.1 017700000001 127.0.0.1. localhost LOCALHOST. app.localhost "
    "[::1] [::] [fe80::9] [fc00::9] [fec0::9] [ff02::9] [::ffff:127.0.0.1] [::ffff:a01:203] [::127.0.0.1] "
    "[64:ff9b::a01:203] [2002:a01:203::] docs.example@127.0.0.1"
)


@pytest.fixture
def site(monkeypatch):
    with serving(monkeypatch) as site:
        site.page("/", "hello", "text/plain")
        yield site


@pytest.fixture
def proxied(site, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:3128")
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    return site


def test_private_addresses_are_refused_in_every_spelling_directly_and_on_a_redirect(site):
    for host in PRIVATE_HOSTS.split():
        for url in (f"http://{host}/", site.redirect("/away", f"http://{host}/")):
            reply = site.fetch(url)
            assert reply.is_error and "--allow-host" in reply.text, host
    assert set(site.dialled) == {(PUBLIC, 80)}


@pytest.mark.parametrize("addresses", [["10.1.2.3"], [PUBLIC, "127.0.0.1"], ["::ffff:10.1.2.3"], ["fe80::9%1"]])
def test_a_name_with_a_private_address_is_refused(site, addresses):
    site.names["inner.example"] = addresses
    assert "--allow-host inner.example:80" in site.fetch("http://inner.example/").text
    assert site.dialled == []


def test_the_checked_address_is_the_one_dialled_and_each_hop_is_checked_anew(site):
    answers = iter([[PUBLIC], ["127.0.0.1"]])
    site.names["docs.example"] = lambda: next(answers)
    assert site.fetch(site.redirect("/again", "/")).text.startswith("Refused")
    assert site.dialled == [(PUBLIC, 80)]
    assert site.requests[0][1]["Host"] == "docs.example"


def test_an_unreachable_address_falls_back_on_the_next(site):
    site.names["docs.example"] = [PUBLIC_V6, PUBLIC_V6 + "2", PUBLIC]
    assert site.fetch("http://docs.example/").text == "hello"
    assert site.dialled == [(PUBLIC_V6, 80), (PUBLIC, 80)]


@pytest.mark.parametrize(
    ("entry", "url", "is_allowed"),
    [
        ("127.0.0.1", "http://127.0.0.1:81/", True),
        ("127.0.0.1:81", "http://127.0.0.1:81/", True),
        ("127.0.0.1:80", "http://127.0.0.1/", True),
        ("127.0.0.1:80", "http://127.0.0.1:81/", False),
        ("LocalHost", "http://localhost/", True),
        ("localhost", "http://127.0.0.1/", False),
        ("::1", "http://[::1]:81/", True),
        ("[::1]:81", "http://[::1]:81/", True),
        ("[::1]:81", "http://[::1]:82/", False),
    ],
)
def test_allow_host_names_a_host_and_perhaps_a_port(site, entry, url, is_allowed):
    site.configure(allow_host=[entry])
    site.reachable.add("::1")
    assert site.fetch(url).text.startswith("hello" if is_allowed else "Refused")


def test_a_url_given_as_allow_host_is_explained(site):
    site.configure(allow_host=["http://localhost:3000"])
    assert "takes HOST or HOST:PORT" in site.fetch("http://localhost:3000/").text


@pytest.mark.parametrize("url", ["file:///notes.txt", "ftp://docs.example/", "data:text/plain,a", "docs.example/"])
def test_only_http_is_fetched(site, url):
    assert "must start with http://" in site.fetch(url).text
    assert site.dialled == []


@pytest.mark.parametrize("url", ["http://", "http://[::1", "http://docs.example:99999/", "http://0177.0.0.1/"])
def test_malformed_urls(site, url):
    assert site.fetch(url).text == "The URL is malformed."


def test_redirects_to_other_schemes_and_loops_end(site):
    assert "redirect's URL must start" in site.fetch(site.redirect("/file", "file:///notes.txt")).text
    assert "10 redirects" in site.fetch(site.redirect("/loop", "/loop")).text


def test_unknown_and_unreachable_hosts_are_named(site):
    assert "nowhere.example was not found" in site.fetch("http://nowhere.example/").text
    site.reachable.clear()
    assert site.fetch("http://docs.example/").text.startswith("Could not connect to docs.example")


def test_no_credential_or_cookie_crosses_a_redirect(site):
    site.redirect("/in", "/", **{"Set-Cookie": "session=1"})
    assert site.fetch("http://" + "me:p%40ss" + "@docs.example/in").text == "hello"
    first, second = (headers for _, headers in site.requests)
    assert first["Authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()
    assert (second["Authorization"], second["Cookie"]) == (None, None)


def test_no_url_reaches_a_log_a_report_or_an_error(site, caplog):
    caplog.set_level(logging.DEBUG)
    site.page("/private-b?k=1", "hello", "text/plain")
    reply = site.fetch(site.redirect("/private-a", "/private-b?k=1"))
    assert reply.text == "hello"
    assert "private" not in caplog.text + repr(reply.reports) + site.fetch("http://docs.example/private-c").text


def test_errors_give_the_status_the_wait_and_the_reason(site):
    url = site.page("/busy", '{"message": "slow down"}', "application/json", status=429, headers={"Retry-After": 120})
    reply = site.fetch(url)
    assert reply.is_error
    assert (
        reply.text
        == 'HTTP 429 Too Many Requests from docs.example. Retry-After: 120. It said: {"message": "slow down"}'
    )


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_slow_drip_meets_the_deadline(site, opening):
    def drip(handler):
        handler.wfile.write(opening)
        while not site.closing.wait(0.01):
            handler.wfile.write(b"a")

    site.routes["/drip"] = drip
    site.configure(web={"timeout_seconds": 0.2})
    assert site.fetch("http://docs.example/drip").text.startswith("Timed out after 0.2 s")


def test_a_stuck_lookup_meets_the_deadline(site):
    site.names["docs.example"] = lambda: site.closing.wait() and []
    site.configure(web={"timeout_seconds": 0.1})
    assert site.fetch("http://docs.example/").text.startswith("Timed out")


def test_cancelling_ends_a_stalled_fetch(site):
    site.routes["/stall"] = lambda _: (site.context.cancelled.set(), site.closing.wait())
    site.configure(web={"timeout_seconds": 3600.0})
    assert site.fetch("http://docs.example/stall").text == "The call was cancelled."


@pytest.mark.parametrize("encoding", ["gzip, gzip", "X-Gzip, x-gzip"])
def test_the_size_cap_holds_while_decompressing(site, encoding):
    site.configure(web={"max_download_mib": 1})
    bomb = gzip.compress(gzip.compress(b"a" * 2**20) * 1000)
    url = site.page("/bomb", bomb, "text/plain", headers={"Content-Encoding": encoding})
    site.fetch("http://docs.example/")
    tracemalloc.start()
    try:
        assert "over 1 MiB" in site.fetch(url).text
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()
    assert "over 1 MiB" in site.fetch(site.page("/big", "", headers={"Content-Length": 2**30})).text


def test_compressed_damaged_and_cut_bodies(site):
    packed = {"Content-Encoding": "gzip"}
    assert site.fetch(site.page("/ok", gzip.compress(b"hello"), "text/plain", headers=packed)).text == "hello"
    assert "damaged" in site.fetch(site.page("/bad", b"not gzip", headers=packed)).text
    assert "broke off" in site.fetch(site.page("/cut", "half", headers={"Content-Length": 99})).text


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("x-gzip", gzip.compress(b"hello")),
        ("GZIP", gzip.compress(b"hello")),
        ("Deflate ,identity,, X-GZIP", gzip.compress(zlib.compress(b"hello"))),
        ("gzip,aws-chunked", gzip.compress(b"hello")),
    ],
    ids=range(4),
)
def test_other_spellings_of_an_encoding_give_the_page(site, encoding, body):
    assert site.fetch(site.page("/a", body, "text/plain", headers={"Content-Encoding": encoding})).text == "hello"


def test_a_plain_page_under_a_label_that_is_no_encoding_is_read(site):
    for label in ("none", "UTF-8", "utf8", "ISO-8859-1", "windows-1252", "binary", "8bit", "text/html", "aws-chunked"):
        assert site.fetch(site.page("/a", "hello", "text/plain", headers={"Content-Encoding": label})).text == "hello"


@pytest.mark.parametrize("encoding", ["br", "BR", "zstd", "compress", "br, gzip", "aes128gcm", "x-gzip"])
def test_a_body_that_cannot_be_decoded_is_an_error_that_names_its_encoding(site, encoding):
    body = b"looks like text, and is not"
    headers = {"Content-Encoding": encoding}
    reply = site.fetch(site.page("/a", gzip.compress(body) if "," in encoding else body, headers=headers))
    assert reply.is_error
    assert f"docs.example sent Content-Encoding: {encoding}," in reply.text
    refusal = site.fetch(site.page("/b", body, "text/plain", status=503, headers=headers))
    assert refusal.text == "HTTP 503 Service Unavailable from docs.example."


@pytest.mark.parametrize("encoding", ["gzip", "compress"])
def test_an_error_whose_body_cannot_be_decoded_still_gives_its_status(site, encoding):
    url = site.page("/down", "not compressed", "text/plain", status=503, headers={"Content-Encoding": encoding})
    assert site.fetch(url).text == "HTTP 503 Service Unavailable from docs.example."


def test_the_proxy_is_exempt_and_may_resolve_what_we_cannot(proxied):
    for url in ("http://docs.example/a", "http://outside.example/a"):
        proxied.page(url, "by proxy", "text/plain")
        assert proxied.fetch(url).text == "by proxy"
    assert set(proxied.dialled) == {("127.0.0.1", 3128)}


def test_behind_a_proxy_the_target_is_still_checked(proxied):
    proxied.names["inner.example"] = ["10.1.2.3"]
    for host in [*PRIVATE_HOSTS.split(), "inner.example", "127.0.0.1:3128"]:
        assert proxied.fetch(f"http://{host}/").text.startswith("Refused"), host
    assert proxied.dialled == []


def test_https_asks_the_proxy_for_a_tunnel(proxied):
    proxied.page("docs.example:443", "", status=403)
    assert proxied.fetch("https://docs.example/a").text.startswith("The proxy would not connect to docs.example: 403")


def test_no_proxy_goes_direct(proxied, monkeypatch):
    monkeypatch.setenv("no_proxy", ".example")
    assert proxied.fetch("http://docs.example/").text == "hello"
    assert proxied.dialled == [(PUBLIC, 80)]


def test_the_certificate_is_verified_against_the_name(site, tmp_path, monkeypatch):
    x509 = pytest.importorskip("cryptography.x509")
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=test")
    dates = datetime.datetime(2020, 1, 1), datetime.datetime(2120, 1, 1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("docs.example")]), critical=False)
    pem, path = serialization.Encoding.PEM, tmp_path / "site.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + private)
    tls, accept = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), site.get_request
    tls.load_cert_chain(path)

    def accept_tls():
        connection, address = accept()
        return tls.wrap_socket(connection, server_side=True), address

    site.get_request = accept_tls
    site.names["other.example"] = [PUBLIC]
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    assert site.fetch("https://docs.example/").text == "hello"
    assert "certificate verify failed" in site.fetch("https://other.example/").text
