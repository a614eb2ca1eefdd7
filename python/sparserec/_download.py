"""The library's downloads, by Python's own means."""

import base64
import hashlib
import http.client
import urllib.parse
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sparserec._core as _core

_STALLED_SECONDS = 60


class _NoDowngrade(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: Any, *arguments: Any) -> Any:
        if urllib.parse.urlsplit(arguments[-1]).scheme not in ("https", req.type):
            raise OSError("it redirects to an address that is not https")
        return super().redirect_request(req, *arguments)


def _request(url: str) -> urllib.request.Request:
    parts = urllib.parse.urlsplit(url)
    if parts.scheme not in ("https", "http", "file"):
        raise OSError(f"the protocol {parts.scheme} is not supported")
    credentials, _, host = parts.netloc.rpartition("@")
    request = urllib.request.Request(
        parts._replace(netloc=host).geturl(), headers={"User-Agent": f"sparserec/{_core.version}"}
    )
    if credentials:
        token = base64.b64encode(urllib.parse.unquote_to_bytes(credentials)).decode()
        request.add_unredirected_header("Authorization", f"Basic {token}")
    return request


def download(
    url: str, path: Path, max_bytes: int, on_progress: Callable[[int, int], None]
) -> tuple[str, str]:
    """The file's MD5, and what was wrong with the source if anything was."""
    digest, received = hashlib.md5(usedforsecurity=False), 0
    with path.open("wb") as file:
        try:
            opener = urllib.request.build_opener(_NoDowngrade)
            with opener.open(_request(url), timeout=_STALLED_SECONDS) as response:
                total = int(response.headers.get("Content-Length", 0))
                while block := response.read(1 << 16):
                    received += len(block)
                    if received > max_bytes:
                        return "", f"it is larger than the set's limit of {max_bytes // 10**6} MB"
                    digest.update(block)
                    file.write(block)
                    on_progress(received, total)
        except (OSError, ValueError, http.client.HTTPException) as error:
            return "", str(error) or type(error).__name__
    return digest.hexdigest(), "it is cut short" if received < total else ""
