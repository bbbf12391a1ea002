apiVersion: 1
datasources:
  - name: voxgauge
    uid: voxgauge
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: grafana
    isDefault: true
    jsonData:
      database: voxgauge
      postgresVersion: 1500
      sslmode: disable  # The network between the two is internal.
    secureJsonData:
      password: $__file{/run/secrets/database-grafana}
