"""Signs browsers in and out, by the password as it is now."""

import hashlib
import hmac
import secrets
import time
from collections import deque
from functools import lru_cache

from tornado.web import create_signed_value, decode_signed_value

from voxgauge.dashboard.access import Access

SIGNED_IN_DAYS = 365
_MOST_FAILURES, _FAILURE_WINDOW_S = 10, 60.0
_MOST_SIGNED_OUT = 1000


class Doorkeeper:
    """Checks passwords, slowly enough that they cannot be guessed. `name` is the cookie's."""

    def __init__(self, access: Access, name: str) -> None:
        self._access, self.name = access, name
        self._failed_at: deque[float] = deque(maxlen=_MOST_FAILURES)
        # A browser's other tabs are still connected with the cookie that it gave up.
        self._signed_out: deque[bytes] = deque(maxlen=_MOST_SIGNED_OUT)

    @property
    def resting(self) -> bool:
        failures = self._failed_at
        return (
            len(failures) == _MOST_FAILURES and time.monotonic() - failures[0] < _FAILURE_WINDOW_S
        )

    def sign_in(self, offered: str) -> bytes | None:
        """A cookie, if that is the password."""
        password = self._access.current_password()
        if password and hmac.compare_digest(offered.encode(), password.encode()):
            return create_signed_value(_secret(password), self.name, secrets.token_hex(8))
        self._failed_at.append(time.monotonic())
        return None

    def sign_out(self, cookie: str | None) -> None:
        if token := self._token(cookie):
            self._signed_out.append(token)

    def admits(self, cookie: str | None) -> bool:
        return self._access.password is None or self._token(cookie) is not None

    def _token(self, cookie: str | None) -> bytes | None:
        if not (cookie and (password := self._access.current_password())):
            return None
        token = decode_signed_value(_secret(password), self.name, cookie, SIGNED_IN_DAYS)
        return None if token in self._signed_out else token


@lru_cache(maxsize=1)
def _secret(password: str) -> bytes:
    """From the password, so that a sign-in outlasts a restart and ends with a new password."""
    return hashlib.pbkdf2_hmac("sha256", password.encode(), b"voxgauge", 100_000)
