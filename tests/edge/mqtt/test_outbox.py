from contextlib import closing

from support.records import MICROPHONE, summary
from support.waiting import wait_for

from voxgauge.mqtt.address import Address
from voxgauge.mqtt.link import Link
from voxgauge.mqtt.outbox import Outbox
from voxgauge.store import Store
from voxgauge.system.wakeup import Wakeup


def test_a_backlog_drains_in_order(mosquitto, subscriber, tmp_path):
    link = Link(Address.parse(mosquitto.url), Wakeup(), prefix="voxgauge/test", client_id="test")
    with closing(Store(tmp_path)) as store:
        store.add(map(summary, range(200)), MICROPHONE)
        outbox = Outbox(link, store, "test")
        outbox.drain()
        assert store.outbox_depth() == 200
        link.open()
        wait_for(lambda: [outbox.drain()] and outbox.idle)
        link.close("stopped")
        assert store.outbox_depth() == 0
    subscriber.wait_status("stopped")
    assert [each["seq"] for each in subscriber.messages("summary")] == list(range(1, 201))
