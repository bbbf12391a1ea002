"""A broker inside the process, for when the user names none."""

import asyncio
import hmac
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from amqtt.broker import Broker
from amqtt.errors import BrokerError
from amqtt.plugins.base import BaseAuthPlugin
from amqtt.session import Session

from voxgauge.errors import SettingsError
from voxgauge.mqtt.address import Address, Login
from voxgauge.mqtt.bounded_streams import ImpatientWriter, TruncatingReader

_MOST_CLIENTS = 64
_HANDOVER_S = 0.2
_SHUTDOWN_S = 2.0


class SingleLogin(BaseAuthPlugin):
    """amqtt's own password plugin wants a file of hashes, and 66 MB to check one."""

    @dataclass
    class Config:
        username: str | None = None
        password: str | None = field(default=None, repr=False)

    async def authenticate(self, *, session: Session) -> bool:
        config = self.context.config
        assert isinstance(config, self.Config)
        session.is_anonymous = True  # So that no queue grows for a client that is away.
        if config.password is None:
            return True
        offered = (session.password or "").encode()
        known = hmac.compare_digest(offered, config.password.encode())
        return known and session.username == config.username


class _BoundedBroker(Broker):
    async def stream_connected(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, listener_name: str
    ) -> None:
        streams = TruncatingReader(reader), ImpatientWriter(writer)
        await self.external_connected(*streams, listener_name)


@contextmanager
def embedded_broker(address: Address, login: Login | None) -> Iterator[None]:
    if not address.loopback and not (login and login.password):
        raise SettingsError(
            f"listening on {address.host} needs a username, and password_file or VOXGAUGE_PASSWORD"
        )
    # They log a traceback for every client that leaves without a goodbye.
    for name in ("amqtt", "transitions", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    loop = asyncio.new_event_loop()
    try:
        broker = loop.run_until_complete(_start(address, login))
    except BrokerError as error:
        loop.close()
        number = getattr(error.__cause__, "errno", None) or 0
        raise SettingsError(
            f"the embedded broker cannot listen on {address.host_and_port}"
            f" ({os.strerror(number) if number > 0 else error.__cause__}):"
            " give another --listen, or name a --broker"
        ) from error
    thread = threading.Thread(target=loop.run_forever, name="broker", daemon=True)
    thread.start()
    try:
        yield
    finally:
        asyncio.run_coroutine_threadsafe(_stop(broker), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def _start(address: Address, login: Login | None) -> Broker:
    listener = {"type": "tcp", "bind": address.host_and_port, "max_connections": _MOST_CLIENTS}
    credentials = {"username": login.username, "password": login.password} if login else {}
    broker = _BoundedBroker(
        {
            "listeners": {"default": listener},
            "plugins": {f"{__name__}.{SingleLogin.__name__}": credentials},
            # amqtt would otherwise drop a client whose ping comes exactly on time.
            "timeout_disconnect_delay": 15,
        }
    )
    await broker.start()
    return broker


async def _stop(broker: Broker) -> None:
    await asyncio.sleep(_HANDOVER_S)  # Subscribers are still being handed the last messages.
    await asyncio.wait([asyncio.ensure_future(broker.shutdown())], timeout=_SHUTDOWN_S)
    if rest := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in rest:
            task.cancel()
        await asyncio.wait(rest, timeout=_SHUTDOWN_S)
