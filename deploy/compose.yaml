# One monitor on this computer's sound card. Its settings are VOXGAUGE_* lines in .env:
#   (umask 077; echo "VOXGAUGE_DASHBOARD_PASSWORD=$(openssl rand -hex 10)" >> .env)
#   echo VOXGAUGE_TIME_ZONE=Europe/Oslo >> .env
#   docker compose up -d --build
name: voxgauge

services:
  monitor:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    env_file: .env
    environment:
      VOXGAUGE_DASHBOARD_LISTEN: 0.0.0.0:18880
      # A container's own zone is UTC, where the user's days would begin at the wrong hour.
      VOXGAUGE_TIME_ZONE: ${VOXGAUGE_TIME_ZONE:?add it to .env, as Europe/Oslo}
    ports: ["0.0.0.0:18880:18880"]
    volumes:
      - state:/var/lib/voxgauge
      # Unlike `devices`, a mount and a rule also cover a microphone that is plugged in later.
      - /dev/snd:/dev/snd
    device_cgroup_rules: ["c 116:* rw"]
    group_add: ["${AUDIO_GID:-29}"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      core: 0  # A dump would hold audio.
    logging:
      driver: local  # Rotates by itself.

volumes:
  state:
