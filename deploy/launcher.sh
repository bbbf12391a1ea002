#!/bin/sh
# Installed as `voxgauge`. Under sudo it takes the service's account, settings and history, so that
# it finds what the service would find, and leaves no file there that only root can write.
set -eu
program=/opt/voxgauge/current/bin/voxgauge

case "$(id -u) ${1-}" in
  "0 score" | "0 demo" | "0 bench" | "0 collect" | "0 compare" | "0 sweep") ;;
  0*)
    set -a
    # shellcheck source=/dev/null
    . /etc/voxgauge/audio.env
    export VOXGAUGE_CONFIG=/etc/voxgauge/voxgauge.yaml XDG_STATE_HOME=/var/lib HOME=/nonexistent
    export PULSE_CLIENTCONFIG=/etc/voxgauge/pulse-client.conf
    unset XDG_RUNTIME_DIR
    exec setpriv --reuid=voxgauge --regid=voxgauge --init-groups "$program" "$@"
    ;;
  *" doctor" | *" report" | *" erase" | *" enroll" | *" calibrate" | \
    *" import" | *" recordings" | *" remove" | *" history")
    echo "voxgauge: this is your own set-up; for the service's, run: sudo voxgauge $1" >&2
    ;;
esac
exec "$program" "$@"
