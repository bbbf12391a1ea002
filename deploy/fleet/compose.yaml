# Run `./manage.py init HOST` first. Only the broker can be reached from other machines.
name: voxgauge-fleet

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # Rotates by itself.

services:
  mosquitto:
    <<: *service
    image: eclipse-mosquitto:2.0.20
    ports: ["8883:8883"]
    ulimits:
      nofile: 131072
    volumes:
      - ./mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - ./private/broker:/mosquitto/private:ro
      - broker:/mosquitto/data
    networks: [broker]

  postgres:
    <<: *service
    image: postgres:15
    shm_size: 256mb
    environment:
      POSTGRES_PASSWORD_FILE: /run/secrets/database-admin
    secrets: [database-admin, database-collector, database-grafana]
    volumes:
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
      - database:/var/lib/postgresql/data
    networks: [database]

  collector:
    <<: *service
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    command:
      - collect
      - --broker=mqtts://mosquitto:8883
      - --username=_collector
      - --password-file=/run/secrets/broker-collector
      - --ca-file=/run/secrets/ca
      - --database=postgresql://collector@postgres:5432/voxgauge
      - --database-password-file=/run/secrets/database-collector
    secrets: [broker-collector, ca, database-collector]
    read_only: true
    cap_drop: [ALL]
    depends_on: [mosquitto, postgres]
    networks: [broker, database]

  grafana:
    <<: *service
    image: grafana/grafana:12.2.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-admin
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fleet.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      # Each of these would let a viewer publish people's health data.
      GF_SNAPSHOTS_ENABLED: "false"
      GF_PUBLIC_DASHBOARDS_ENABLED: "false"
    secrets: [database-grafana, grafana-admin]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/voxgauge.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/voxgauge.yaml:ro
      - ./grafana/fleet.json:/etc/grafana/dashboards/fleet.json:ro
      - grafana:/var/lib/grafana
    depends_on: [postgres]
    networks: [dashboard, database]

networks:
  broker:
  dashboard:
  database:
    internal: true

volumes:
  broker:
  database:
  grafana:

secrets:
  broker-collector: {file: private/accounts/_collector}
  ca: {file: private/ca.pem}
  database-admin: {file: private/database-admin}
  database-collector: {file: private/database-collector}
  database-grafana: {file: private/database-grafana}
  grafana-admin: {file: private/grafana-admin}
