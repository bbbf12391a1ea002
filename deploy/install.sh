#!/usr/bin/env bash
set -euo pipefail
umask 022

usage() {
  cat <<'END'
Installs voxgauge from this folder as a service, on Raspberry Pi OS, Debian or Ubuntu.
Run it again to upgrade: history, settings, password and earlier choices stay.

usage: sudo deploy/install.sh [OPTION...]

  --alsa           Open the sound card directly. The default without a desktop.
  --pipewire USER  Share that user's default microphone. The default where yours runs.
  --gpu            Let the service use the GPU.
  --python PATH    A Python from 3.11 to 3.13, outside /home and /root. Default: /usr/bin/python3.
  --uninstall      Remove the service and the program. History and settings stay.
  --purge          Uninstall, and delete the history and settings too.
END
}

HERE=$(dirname "$(readlink -f "$0")")
readonly HERE PROGRAM=/opt/voxgauge SETTINGS=/etc/voxgauge STATE=/var/lib/voxgauge
readonly UNITS=/etc/systemd/system LAUNCHER=/usr/local/bin/voxgauge

action=install audio='' desktop_user=${SUDO_USER:-} microphone='' gpu='' python='' unfinished=''

fail() {
  echo "install.sh: $*" >&2
  exit 1
}

# False while an image is being prepared: the service then starts at its first boot.
booted() { [ -d /run/systemd/system ]; }

read_options() {
  while [ $# -gt 0 ]; do
    case $1 in
      --pipewire | --python) [[ ${2:--} != -* ]] || fail "$1 needs a value; see --help" ;;&
      --alsa) audio=alsa ;;
      --pipewire) audio=pipewire desktop_user=$2 && shift ;;
      --gpu) gpu=yes ;;
      --python) python=$2 && shift ;;
      --uninstall | --purge) action=${1#--} ;;
      -h | --help) usage && exit ;;
      *) fail "unknown option $1; see --help" ;;
    esac
    shift
  done
}

need_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) = installed ]] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}"
  apt-get update -qq || echo "Some package lists are out of date; trying all the same." >&2
  DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 install -y -qq \
    --no-install-recommends "${missing[@]}" >/dev/null
}

check_system() {
  [ -f "$HERE/../constraints.txt" ] || fail "run it from a whole copy of voxgauge's source"
  command -v apt-get >/dev/null || fail "it needs Raspberry Pi OS, Debian or Ubuntu"
  command -v systemctl >/dev/null || fail "it needs systemd; deploy/compose.yaml does without"
  # Not uname: 32-bit Raspberry Pi OS runs a 64-bit kernel.
  case $(dpkg --print-architecture) in
    arm64 | amd64) ;;
    *) fail "voxgauge needs a 64-bit system; install Raspberry Pi OS (64-bit)" ;;
  esac
}

choose_python() {
  python=${python:-$(cat "$PROGRAM/python" 2>/dev/null || echo /usr/bin/python3)}
  [ "$python" != /usr/bin/python3 ] || need_packages python3-venv
  python=$(command -v "$python") || fail "that Python does not exist; give --python PATH"
  "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' ||
    fail "$python is $("$python" -V); install one from 3.11 to 3.13 and give --python PATH"
  case $("$python" -c 'import os, sys; print(os.path.realpath(sys.base_prefix))') in
    /home/* | /root/*) fail "the service cannot see home folders; give another --python" ;;
  esac
}

# Sets `microphone` to the desktop user's default one, or returns 1.
find_pipewire_microphone() {
  local session
  session=/run/user/$(id -u -- "$desktop_user" 2>/dev/null) || return 1
  [ -S "$session/pipewire-0" ] && [ -S "$session/pulse/native" ] || return 1
  need_packages pulseaudio-utils || fail "could not install pulseaudio-utils"
  microphone=$(runuser -u "$desktop_user" -- env XDG_RUNTIME_DIR="$session" pactl get-default-source)
  # A monitor is what the loudspeakers play. The pattern also keeps the name safe in audio.env.
  [[ $microphone =~ ^[A-Za-z0-9_.:+-]+$ && $microphone != *.monitor ]]
}

# Leaves `audio` empty if an earlier choice stands.
choose_audio() {
  if [ "$audio" = pipewire ]; then
    find_pipewire_microphone ||
      fail "found no microphone in a PipeWire of $desktop_user: log in, plug it in, or give --alsa"
  elif [ -z "$audio" ] && [ ! -f "$SETTINGS/audio.env" ]; then
    if find_pipewire_microphone; then audio=pipewire; else audio=alsa; fi
  fi
  [ "$audio" != pipewire ] || need_packages libasound2-plugins
}

# Beside the release that is running, which a failure here leaves alone.
build_release() {
  echo "Installing the program. On a Raspberry Pi this can take some minutes."
  mkdir -p "$PROGRAM/releases"
  release=$(mktemp -d "$PROGRAM/releases/$(date +%Y%m%d)-XXXX")
  unfinished=$release
  chmod 755 "$release"
  "$python" -m venv "$release"
  "$release/bin/pip" install --quiet --no-cache-dir --disable-pip-version-check \
    --constraint "$HERE/../constraints.txt" "$(dirname "$HERE")[m4a]" ||
    fail "pip failed, and nothing was changed; check the network, the clock and the free space"
  "$release/bin/python" -I -c 'import voxgauge; voxgauge.Scorer()' ||
    fail "the new release fails its self-test on this computer, and nothing was changed"
}

set_up_account() {
  id voxgauge >/dev/null 2>&1 ||
    useradd --system --user-group --home-dir /nonexistent --shell /usr/sbin/nologin voxgauge
  install -d -m 700 "$STATE"
  chown -R voxgauge: "$STATE" # It may come from a backup, or from another card.
  install -d "$SETTINGS"
  [ -f "$SETTINGS/voxgauge.yaml" ] || install -m 644 "$HERE/voxgauge.yaml" "$SETTINGS"
  if [ ! -s "$SETTINGS/dashboard-password" ]; then
    install -m 600 /dev/null "$SETTINGS/dashboard-password"
    # 72 bits, in letters that are easy to tell apart and to type on a phone.
    "$python" -I -c 'import secrets
words = ("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz") for _ in range(4)) for _ in range(4))
print("-".join(words))' >"$SETTINGS/dashboard-password"
  fi
  chown root:voxgauge "$SETTINGS/dashboard-password"
  chmod 640 "$SETTINGS/dashboard-password"
}

remove_pipewire_link() {
  rm -f "$UNITS"/sockets.target.wants/voxgauge-audio@*.socket
  if booted; then systemctl stop 'voxgauge-audio@*.socket' 'voxgauge-audio@*.service'; fi
}

set_up_audio() {
  [ -z "$audio" ] || remove_pipewire_link
  if [ "$audio" = alsa ]; then
    echo "# Written by the installer. The sound card is opened directly." >"$SETTINGS/audio.env"
  elif [ "$audio" = pipewire ]; then
    cat >"$SETTINGS/audio.env" <<END
# Written by the installer. For another microphone, run it again with --pipewire $desktop_user.
DESKTOP_USER=$desktop_user
VOXGAUGE_DEVICE=pulse
VOXGAUGE_MICROPHONE_NAME=$microphone
PULSE_SERVER=unix:/run/voxgauge-audio
PULSE_SOURCE=$microphone
# Otherwise PipeWire would put another microphone, or the loudspeakers, in an unplugged one's place.
PULSE_PROP="node.dont-reconnect=true node.dont-fallback=true"
END
  fi
  desktop_user=$(sed -n 's/^DESKTOP_USER=//p' "$SETTINGS/audio.env")
  if [ -z "$desktop_user" ]; then
    usermod -aG audio voxgauge
    return
  fi
  # Looking for microphones opens every card, which would take it from PipeWire.
  gpasswd -d voxgauge audio >/dev/null 2>&1 || true
  # So that PipeWire runs, and can open the card, while nobody is logged in.
  usermod -aG audio "$desktop_user"
  loginctl enable-linger "$desktop_user"
  systemctl enable --quiet --now "voxgauge-audio@$(id -u "$desktop_user").socket"
}

set_up_units() {
  install -m 644 "$HERE"/systemd/voxgauge* "$UNITS"
  install -D "$HERE/launcher.sh" "$LAUNCHER"
  if [ "$gpu" ]; then
    install -D -m 644 -t "$UNITS/voxgauge.service.d" "$HERE/systemd/gpu.conf"
    usermod -aG "$(getent group video render | cut -d: -f1 | paste -sd,)" voxgauge
  fi
  systemctl enable --quiet voxgauge.service
}

point_at() {
  ln -sfn "$1" "$PROGRAM/next"
  mv -T "$PROGRAM/next" "$PROGRAM/current"
}

switch_release() {
  local previous
  previous=$(readlink "$PROGRAM/current" || true)
  sync -f "$release" # After a power cut the link must not lead to half-written files.
  unfinished=''
  point_at "$release"
  if booted && ! { systemctl daemon-reload && systemctl restart voxgauge; }; then
    journalctl --unit voxgauge --lines 10 --no-pager --output cat >&2
    [ "$previous" ] || fail "the service does not start; sudo voxgauge doctor may say why"
    point_at "$previous"
    unfinished=$release
    systemctl restart voxgauge || fail "neither release starts; sudo voxgauge doctor may say why"
    fail "the new release does not start, so the earlier one is running again"
  fi
  echo "$python" >"$PROGRAM/python"
  find "$PROGRAM/releases" -mindepth 1 -maxdepth 1 ! -path "$release" -exec rm -rf {} +
}

print_directions() {
  local address port
  port=$(sed -n 's/^dashboard_listen:[^#]*:\([0-9]\+\).*/\1/p' "$SETTINGS/voxgauge.yaml")
  echo
  if booted; then echo "voxgauge is running."; else echo "voxgauge starts at the next boot."; fi
  echo "On a phone or computer in the same network, open"
  echo "    http://$(cut -d. -f1 /etc/hostname).local:${port:=18880}"
  if booted; then
    for address in $(hostname -I); do
      [[ $address = *:* ]] || echo " or http://$address:$port"
    done
  fi
  echo "and sign in with"
  echo "    $(cat "$SETTINGS/dashboard-password")"
  echo "If something is wrong: sudo voxgauge doctor"
}

uninstall() {
  if [ -f "$UNITS/voxgauge.service" ]; then
    if booted; then systemctl stop voxgauge.service; fi
    systemctl disable --quiet voxgauge.service
  fi
  remove_pipewire_link
  rm -rf "$PROGRAM" "$LAUNCHER" "$UNITS"/voxgauge.service "$UNITS"/voxgauge-audio@.{socket,service}
  if [ "$action" = purge ]; then
    rm -rf "$STATE" "$SETTINGS" "$UNITS/voxgauge.service.d"
    if id voxgauge >/dev/null 2>&1; then userdel voxgauge; fi
    echo "Removed voxgauge, its history and its settings."
  else
    echo "Removed voxgauge. $STATE and $SETTINGS stay for a later install; --purge deletes them."
  fi
  if booted; then systemctl daemon-reload; fi
}

read_options "$@"
[ "$(id -u)" = 0 ] || fail "run it with sudo"
PATH=$PATH:/usr/sbin:/sbin
exec 9>/run/voxgauge-install.lock
flock --nonblock 9 || fail "another installer is running"
if [ "$action" != install ]; then
  uninstall
  exit
fi
trap '[ -z "$unfinished" ] || rm -rf "$unfinished"' EXIT
check_system
choose_python
need_packages libportaudio2 ca-certificates ${gpu:+libvulkan1}
choose_audio
build_release
set_up_account
set_up_units
set_up_audio
switch_release
print_directions
