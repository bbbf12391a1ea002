"""Keeps PortAudio from loading ALSA plugins that no microphone needs."""

import ctypes

_FFMPEG_PLUGINS = (b"pcm.a52", b"pcm.lavrate")


def hide_ffmpeg_plugins() -> None:
    """PortAudio opens every plugin to list it, and these two keep codecs in memory."""
    try:
        alsa = ctypes.CDLL("libasound.so.2")
    except OSError:  # Only Linux has ALSA.
        return
    if alsa.snd_config_update() < 0:
        return
    settings, node = ctypes.c_void_p.in_dll(alsa, "snd_config"), ctypes.c_void_p()
    for name in _FFMPEG_PLUGINS:
        if alsa.snd_config_search(settings, name, ctypes.byref(node)) == 0:
            alsa.snd_config_delete(node)
