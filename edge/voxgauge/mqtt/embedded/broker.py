"""Admits clients and routes their messages. Every session is clean, so nothing waits for anyone."""

import asyncio
import hmac
import logging
import secrets
import time
from contextlib import suppress

from msgspec.structs import replace
from paho.mqtt.client import topic_matches_sub
from paho.mqtt.packettypes import PacketTypes

from voxgauge.mqtt.address import Login
from voxgauge.mqtt.embedded.client import MOST_BACKLOG_BYTES, Client, Subscription
from voxgauge.mqtt.embedded.packets import (
    LARGEST_PACKET_BYTES,
    Packet,
    Publication,
    Reason,
    Refusal,
    encode_properties,
    read_packet,
    to_pass_on,
    valid_filter,
)
from voxgauge.mqtt.embedded.retained import Retained

log = logging.getLogger(__name__)

MOST_CLIENTS = 64
_MOST_FILTERS = 1000  # Of one client.
_LOGIN_S = 10.0
_HANDOVER_S = 0.2
_LOG_INTERVAL_S = 60.0
_V3_NOT_SUBSCRIBED = 0x80


class Broker:
    def __init__(self, login: Login | None) -> None:
        self._login = login
        self._clients: dict[str, Client] = {}
        self._newcomers: list[Client] = []  # Those that have not logged in yet, the oldest first.
        self._retained = Retained()
        self._logged_at: dict[Reason, float] = {}

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = Client(writer)
        try:
            self._admit(client, await self._first_packet(client, reader))
            while True:
                async with asyncio.timeout(1.5 * client.keepalive_s or None):
                    packet = await read_packet((await reader.readexactly(1))[0], reader)
                    await writer.drain()
                self._obey(client, packet)
        except TimeoutError:
            self._dismiss(client, Refusal(Reason.SILENT, "fell silent"))
        except Refusal as refusal:
            self._dismiss(client, refusal)
        except (asyncio.IncompleteReadError, OSError):
            pass
        finally:
            self._part_with(client)

    async def stop(self) -> None:
        await asyncio.sleep(_HANDOVER_S)  # Subscribers are still being handed the last messages.
        for client in (*self._clients.values(), *self._newcomers):
            client.dismiss(Refusal(Reason.SHUTTING_DOWN, "must go, since voxgauge has stopped"))
        if serving := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(serving, timeout=_LOGIN_S)

    async def _first_packet(self, client: Client, reader: asyncio.StreamReader) -> Packet:
        """Silent connections make room for newer ones, so they keep nobody out."""
        self._newcomers.append(client)
        if len(self._newcomers) > MOST_CLIENTS:
            self._dismiss(self._newcomers.pop(0), Refusal(Reason.SILENT, "never logged in"))
        try:
            async with asyncio.timeout(_LOGIN_S):
                (first_byte,) = await reader.readexactly(1)
                if first_byte != PacketTypes.CONNECT << 4:
                    raise Refusal(
                        Reason.MALFORMED, "is not plain MQTT; TLS and WebSockets are not served"
                    )
                return await read_packet(first_byte, reader)
        finally:
            with suppress(ValueError):
                self._newcomers.remove(client)

    def _admit(self, client: Client, connect: Packet) -> None:
        username, password = client.introduce(connect)
        if self._login and self._login.password is not None:
            known = hmac.compare_digest(password, self._login.password.encode())
            if not known or username != self._login.username:
                raise Refusal(Reason.BAD_LOGIN, "gave a wrong username or password")
        if earlier := self._clients.get(client.id):
            self._dismiss(earlier, Refusal(Reason.TAKEN_OVER, "has the same id as a newer one"))
            self._part_with(earlier)
        if len(self._clients) >= MOST_CLIENTS:
            raise Refusal(Reason.OVER_QUOTA, f"is one more than the {MOST_CLIENTS} that fit")
        terms: dict[str, object] = {
            "SessionExpiryInterval": 0,
            "MaximumPacketSize": LARGEST_PACKET_BYTES,
            "SharedSubscriptionAvailable": 0,
        }
        if not client.id:
            client.id = terms["AssignedClientIdentifier"] = secrets.token_hex(11)
        self._clients[client.id], client.admitted = client, True
        stated = encode_properties(PacketTypes.CONNACK, **terms) if client.v5 else b""
        client.answer(PacketTypes.CONNACK, b"\0\0", stated)

    def _obey(self, client: Client, packet: Packet) -> None:
        match packet.kind:
            case PacketTypes.PUBLISH:
                self._take_message(client, packet)
            case PacketTypes.PUBACK:
                client.acknowledged()
            case PacketTypes.PUBREL:
                client.unreleased.discard(packet_id := packet.number())
                client.answer(PacketTypes.PUBCOMP, packet_id.to_bytes(2))
            case PacketTypes.SUBSCRIBE:
                self._subscribe(client, packet)
            case PacketTypes.UNSUBSCRIBE:
                self._unsubscribe(client, packet)
            case PacketTypes.PINGREQ:
                client.answer(PacketTypes.PINGRESP)
            case PacketTypes.DISCONNECT:
                if not (packet.left and packet.number(1)):  # A code asks for the will to be sent.
                    client.will = None
                self._part_with(client)
            case _:
                raise Refusal(Reason.MALFORMED, "sent a packet that is out of place")

    def _take_message(self, client: Client, packet: Packet) -> None:
        qos, topic = packet.flags >> 1 & 3, packet.topic()
        packet_id = packet.number() if qos else 0
        properties = to_pass_on(packet.properties(PacketTypes.PUBLISH)) if client.v5 else b""
        message = Publication(
            topic, packet.take(packet.left), qos, bool(packet.flags & 1), properties
        )
        fault = None
        if packet.cut_short:
            fault = f"sent a message of over {LARGEST_PACKET_BYTES >> 10} kB, which is dropped"
        elif packet_id not in client.unreleased and not self._route(message, client):
            fault = "sent a message that there is no room to retain"
        if fault:
            self._log(client, Refusal(Reason.OVER_QUOTA, fault))
        elif qos > 1:
            client.unreleased.add(packet_id)
        if qos:
            code = bytes([Reason.OVER_QUOTA]) if fault and client.v5 else b""
            kind = PacketTypes.PUBACK if qos == 1 else PacketTypes.PUBREC
            client.answer(kind, packet_id.to_bytes(2), code)

    def _route(self, message: Publication, sender: Client) -> bool:
        """False if it was to be retained, and could not be."""
        for client in list(self._clients.values()):
            fitting = [
                subscription
                for topic_filter, subscription in client.subscriptions.items()
                if topic_matches_sub(topic_filter, message.topic)
                and not (subscription.not_own and client is sender)
            ]
            if fitting:
                retain = message.retain and any(each.retain_as_published for each in fitting)
                self._deliver(client, replace(message, retain=retain), fitting)
        return not message.retain or self._retained.keep(message)

    def _deliver(self, client: Client, message: Publication, fitting: list[Subscription]) -> None:
        qos = min(message.qos, max(each.qos for each in fitting))
        client.deliver(replace(message, qos=qos), sum((each.ids for each in fitting), ()))
        if client.backlog_bytes > MOST_BACKLOG_BYTES:
            self._dismiss(client, Refusal(Reason.OVER_QUOTA, "does not read its messages"))

    def _subscribe(self, client: Client, packet: Packet) -> None:
        packet_id, ids = packet.take(2), ()
        if client.v5:
            properties = packet.properties(PacketTypes.SUBSCRIBE)
            ids = tuple(getattr(properties, "SubscriptionIdentifier", ()))
        codes, replays = bytearray(), {}
        while packet.left:
            topic_filter, options = packet.text(), packet.number(1)
            if refusal := _unserved(client, topic_filter):
                self._log(client, refusal)
                codes.append(refusal.reason if client.v5 else _V3_NOT_SUBSCRIBED)
                continue
            wanted = Subscription(min(options & 3, 1), bool(options & 4), bool(options & 8), ids)
            # 0 asks for the retained messages always, 1 only for a new filter, and 2 never.
            if options >> 4 < (1 if topic_filter in client.subscriptions else 2):
                replays[topic_filter] = wanted
            client.subscriptions[topic_filter] = wanted
            codes.append(wanted.qos)
        client.answer(PacketTypes.SUBACK, packet_id, b"\0" * client.v5, bytes(codes))
        for topic_filter, wanted in replays.items():
            for message in self._retained.matching(topic_filter):
                if not client.subscriptions:  # It was dismissed on the way.
                    return
                self._deliver(client, message, [wanted])

    def _unsubscribe(self, client: Client, packet: Packet) -> None:
        packet_id, codes = packet.take(2), bytearray(1)  # The first stands for no properties.
        if client.v5:
            packet.properties(PacketTypes.UNSUBSCRIBE)
        while packet.left:
            client.subscriptions.pop(packet.text(), None)
            codes.append(0)
        client.answer(PacketTypes.UNSUBACK, packet_id, bytes(codes) if client.v5 else b"")

    def _part_with(self, client: Client) -> None:
        client.hang_up()
        if self._clients.get(client.id) is client:
            del self._clients[client.id]
            if client.will:
                self._route(client.will, client)

    def _dismiss(self, client: Client, refusal: Refusal) -> None:
        self._log(client, refusal)
        client.dismiss(refusal)

    def _log(self, client: Client, refusal: Refusal) -> None:
        """A client that retries every second must not fill the log."""
        now = time.monotonic()
        if now - self._logged_at.get(refusal.reason, -_LOG_INTERVAL_S) >= _LOG_INTERVAL_S:
            self._logged_at[refusal.reason] = now
            log.warning("embedded broker: a client at %s %s", client.host, refusal)


def _unserved(client: Client, topic_filter: str) -> Refusal | None:
    if not valid_filter(topic_filter):
        return Refusal(Reason.BAD_FILTER, f"asked for {topic_filter[:80]!r}, which is no filter")
    if topic_filter.startswith("$share/"):
        return Refusal(Reason.NO_SHARED_SUBSCRIPTIONS, "asked for a shared subscription")
    if len(client.subscriptions) >= _MOST_FILTERS and topic_filter not in client.subscriptions:
        return Refusal(Reason.OVER_QUOTA, f"asked for over {_MOST_FILTERS} filters")
    return None
