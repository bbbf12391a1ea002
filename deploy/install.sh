#!/usr/bin/env bash
set -euo pipefail
umask 022

usage() {
  cat <<'END'
Installs voxgauge from this folder as a service, on Raspberry Pi OS, Debian or Ubuntu.
Run it again to upgrade: history, settings, password and earlier choices stay.

usage: sudo deploy/install.sh [OPTION...]

  --alsa           Open the sound card directly. The default without a desktop.
  --pipewire USER  Share that user's microphone, through PipeWire or PulseAudio. The default
                   where yours runs.
  --gpu            Let the service use the GPU.
  --python PATH    A Python from 3.11 to 3.14, outside /home and /root. Default: /usr/bin/python3.
  --uninstall      Remove the service and the program. History and settings stay.
  --purge          Uninstall, and delete the history and settings too.
END
}

HERE=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
readonly HERE PROGRAM=/opt/voxgauge SETTINGS=/etc/voxgauge STATE=/var/lib/voxgauge
readonly OLDEST_ARM_GLIBC=2.34 # What LiteRT's wheel needs, whatever its name says.
readonly UNITS=/etc/systemd/system LAUNCHER=/usr/local/bin/voxgauge

action=install audio='' desktop_user=${SUDO_USER:-} microphone='' gpu='' python='' unfinished=''
session='' hearing=''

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
    arm64) check_glibc ;;
    amd64) ;;
    *) fail "voxgauge needs a 64-bit system; install Raspberry Pi OS (64-bit)" ;;
  esac
}

check_glibc() {
  local version
  version=$(getconf GNU_LIBC_VERSION | cut -d' ' -f2)
  dpkg --compare-versions "$version" ge "$OLDEST_ARM_GLIBC" ||
    fail "this system has glibc $version, and LiteRT needs $OLDEST_ARM_GLIBC. Upgrade to" \
      "JetPack 6, Ubuntu 22.04 or Raspberry Pi OS 12, or use deploy/compose.yaml"
}

choose_python() {
  python=${python:-$(cat "$PROGRAM/python" 2>/dev/null || echo /usr/bin/python3)}
  [ "$python" != /usr/bin/python3 ] || need_packages python3-venv
  python=$(command -v "$python") || fail "that Python does not exist; give --python PATH"
  "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' ||
    fail "$python is $("$python" -V); install one from 3.11 to 3.14 and give --python PATH"
  case $("$python" -c 'import os, sys; print(os.path.realpath(sys.base_prefix))') in
    /home/* | /root/*) fail "the service cannot see home folders; give another --python" ;;
  esac
}

desktop_pactl() {
  runuser -u "$desktop_user" -- env LC_ALL=C XDG_RUNTIME_DIR="$session" pactl "$@"
}

pick_source() {
  local usb
  microphone=$(desktop_pactl info | sed -n 's/^Default Source: //p')
  usb=$(desktop_pactl list short sources | cut -f2 | grep -m1 '^alsa_input\.usb-' || true)
  case $microphone in
    # What the loudspeakers play, and a Jetson's audio engine, which has no microphone.
    *.monitor | alsa_input.platform-sound.*) microphone=$usb ;;
  esac
}

# Sets `microphone` to the desktop user's, or returns 1.
find_shared_microphone() {
  session=/run/user/$(id -u -- "$desktop_user" 2>/dev/null) || return 1
  [ -S "$session/pulse/native" ] || return 1
  need_packages pulseaudio-utils || fail "could not install pulseaudio-utils"
  pick_source
  [[ $microphone =~ ^[A-Za-z0-9_.:+-]+$ ]] # So that it is safe in audio.env.
}

# Leaves `audio` empty if an earlier choice stands.
choose_audio() {
  if [ "$audio" = pipewire ]; then
    find_shared_microphone ||
      fail "found no microphone in the desktop of $desktop_user: log in, plug it in, or give --alsa"
  elif [ -z "$audio" ] && [ ! -f "$SETTINGS/audio.env" ]; then
    if find_shared_microphone; then audio=pipewire; else audio=alsa; fi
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
  install -m 644 "$HERE/pulse-client.conf" "$SETTINGS"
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
  # Looking for microphones opens every card, which would take it from the sound server.
  gpasswd -d voxgauge audio >/dev/null 2>&1 || true
  # So that the sound server runs, and can open the card, while nobody is logged in.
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

# The monitor's own word for its microphone, from the line that `systemctl status` shows.
microphone_state() {
  systemctl show voxgauge --value --property=StatusText | sed -n 's/.*: \([a-z]*\), .*/\1/p'
}

# Sets `hearing`. The monitor calls a microphone silent only after ten seconds of zeros.
wait_until_it_hears() {
  local steady=0
  echo "Checking that it hears the microphone."
  for _ in {1..30}; do
    hearing=$(microphone_state)
    if [ "$hearing" = listening ]; then steady=$((steady + 1)); else steady=0; fi
    [[ $steady -le 12 && $hearing != muted ]] || return 0
    sleep 1
  done
  # The installer has just seen this one, so plugging it in is no cure.
  [ "$audio $hearing" != "pipewire missing" ] || hearing="out of its reach"
}

print_outcome() {
  case $hearing in
    listening) echo "voxgauge is running, and hears its microphone." ;;
    muted) echo "voxgauge is running, but is muted. Unmute it on the dashboard." ;;
    missing) echo "voxgauge is installed, but FINDS NO MICROPHONE. Plug one in." ;;
    *) echo "voxgauge is installed, but HEARS NOTHING: the microphone is ${hearing:-unknown}." ;;
  esac
}

print_directions() {
  local address port
  port=$(sed -n 's/^dashboard_listen:[^#]*:\([0-9]\+\).*/\1/p' "$SETTINGS/voxgauge.yaml")
  echo
  if booted; then print_outcome; else echo "voxgauge starts at the next boot."; fi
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

main() {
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
  if booted; then wait_until_it_hears; fi
  print_directions
  # A microphone may be plugged in later. One that is there and cannot be heard is a fault.
  ! booted || [[ $hearing =~ ^(listening|muted|missing)$ ]]
}

# The tests source this file, to try its functions.
[ "${BASH_SOURCE[0]}" != "$0" ] || main "$@"
