"""Check servers' certificates alike on every system.

Twisted trusts only OpenSSL's own folders, which Windows and many Macs lack, and reads them anew for each connection.
It also lets a certificate with no subjectAltName pass for any host.
"""

import ssl
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import certifi
from OpenSSL import SSL, crypto
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.abstract import isIPAddress, isIPv6Address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.internet.ssl import CertificateOptions
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer  # type: ignore[import-untyped]


@implementer(IPolicyForHTTPS)
@dataclass
class TrustPolicy:
    """One context for all connections. It trusts certifi's roots, the system's, and those of `SSL_CERT_FILE`."""

    options: CertificateOptions

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:  # noqa: N802
        return _Connector(self._context, hostname.decode("ascii").strip("[]").rstrip("."))

    @cached_property
    def _context(self) -> SSL.Context:
        context = self.options.getContext()
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())
        if sys.platform == "win32" and (store := context.get_cert_store()):
            for root in ssl.create_default_context().get_ca_certs(binary_form=True):
                with suppress(crypto.Error):
                    store.add_cert(crypto.load_certificate(crypto.FILETYPE_ASN1, root))
        elif sys.platform != "win32" and (bundle := ssl.get_default_verify_paths().cafile):
            # Python's own OpenSSL knows where this system keeps its roots.
            with suppress(SSL.Error):
                context.load_verify_locations(bundle)
        return context


@implementer(IOpenSSLClientConnectionCreator)
@dataclass
class _Connector:
    context: SSL.Context
    host: str

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:  # noqa: N802, N803
        connection = SSL.Connection(self.context)
        if not self._is_address:
            connection.set_tlsext_host_name(self.host.encode())
        connection.set_verify(SSL.VERIFY_PEER, self._accepts)
        return connection

    @property
    def _is_address(self) -> bool:
        return isIPAddress(self.host) or isIPv6Address(self.host)

    def _accepts(self, _: SSL.Connection, certificate: crypto.X509, error: int, depth: int, is_trusted: int) -> bool:
        if depth or not is_trusted:
            return bool(is_trusted)
        verify = verify_certificate_ip_address if self._is_address else verify_certificate_hostname
        try:
            verify(certificate.to_cryptography(), self.host)
        except Exception:
            # A certificate that cannot be read names no host either.
            return False
        return True
