-- Run once, by psql as a superuser. The collector makes the tables, and Grafana can only read them.
\set collector_password `cat /run/secrets/database-collector`
\set grafana_password `cat /run/secrets/database-grafana`

CREATE ROLE collector LOGIN PASSWORD :'collector_password';
CREATE ROLE grafana LOGIN PASSWORD :'grafana_password';
ALTER ROLE grafana SET statement_timeout = '30s';
CREATE DATABASE voxgauge OWNER collector;
REVOKE ALL ON DATABASE voxgauge FROM PUBLIC;
GRANT CONNECT ON DATABASE voxgauge TO grafana;

\connect voxgauge
ALTER DEFAULT PRIVILEGES FOR ROLE collector GRANT USAGE ON SCHEMAS TO grafana;
ALTER DEFAULT PRIVILEGES FOR ROLE collector GRANT SELECT ON TABLES TO grafana;
