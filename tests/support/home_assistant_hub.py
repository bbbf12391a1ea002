"""Runs under Home Assistant's own Python: FOLDER HTTP_PORT BROKER_PORT.

It starts only what MQTT and a dashboard need, adds the broker as the set-up form would, and writes
an access token to FOLDER/token.
"""

import asyncio
import os
import sys
import traceback
from datetime import timedelta
from pathlib import Path

from homeassistant import auth, bootstrap, config_entries, core, loader
from homeassistant.components.http.config import async_get_and_load_store
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component


async def main(folder, http_port, broker_port):
    hass = core.HomeAssistant(folder)
    loader.async_setup(hass)
    hass.config.skip_pip = True
    await bootstrap.async_enable_logging(hass)
    config = {
        "http": {"server_host": ["127.0.0.1"], "server_port": int(http_port)},
        "recorder": {},
        "lovelace": {
            "dashboards": {
                "speech-card": {"mode": "yaml", "filename": "dashboard.yaml", "title": "Speech"}
            }
        },
    }
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {})
    recorder.async_initialize_recorder(hass)
    user = await hass.auth.async_create_user("Check", group_ids=["system-admin"])
    for domain in ("homeassistant", "persistent_notification", "recorder", "history", "frontend"):
        assert await async_setup_component(hass, domain, config), domain
    await hass.async_start()
    await (await async_get_and_load_store(hass)).async_promote_pending()  # Its port is meant.
    flow = hass.config_entries.flow
    form = await flow.async_init("mqtt", context={"source": "user"})
    other = {"set_client_cert": False, "set_ca_cert": "off"}
    login = {"username": "hub", "password": "sesame"}
    answers = {"broker": "127.0.0.1", "port": int(broker_port), "other_settings": other} | login
    outcome = await flow.async_configure(form["flow_id"], answers)
    assert outcome["type"] == "create_entry", outcome
    print("MQTT", outcome["data"]["protocol"], flush=True)
    refresh = await hass.auth.async_create_refresh_token(
        user,
        client_name="check",
        token_type=auth.models.TOKEN_TYPE_LONG_LIVED_ACCESS_TOKEN,
        access_token_expiration=timedelta(hours=1),
    )
    Path(folder, "draft").write_text(hass.auth.async_create_access_token(refresh))
    Path(folder, "draft").rename(Path(folder, "token"))
    await asyncio.Event().wait()


try:
    asyncio.new_event_loop().run_until_complete(main(*sys.argv[1:]))
except Exception:
    traceback.print_exc()
    os._exit(1)  # Its threads would keep the process alive.
