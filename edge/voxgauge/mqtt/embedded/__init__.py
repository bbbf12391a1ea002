"""A broker inside the process, for when the user names none."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from voxgauge.errors import SettingsError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.embedded.broker import Broker


@contextmanager
def embedded_broker(address: Address, login: Login | None) -> Iterator[None]:
    if not address.loopback and not (login and login.password):
        raise SettingsError(
            f"listening on {address.host} needs a username, and password_file or VOXGAUGE_PASSWORD"
        )
    broker = Broker(login)
    with closing(asyncio.SelectorEventLoop()) as loop:
        try:
            server = loop.run_until_complete(
                asyncio.start_server(broker.serve, address.host, address.port)
            )
        except OSError as error:
            cause = str(error).rpartition(": ")[2]  # asyncio puts the address in front.
            raise SettingsError(
                f"the embedded broker cannot listen on {address.host_and_port} ({cause}):"
                " give another --listen, or name a --broker"
            ) from error
        thread = threading.Thread(target=loop.run_forever, name="broker", daemon=True)
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(server.close)
            asyncio.run_coroutine_threadsafe(broker.stop(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
