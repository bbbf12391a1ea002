apiVersion: 1
providers:
  - name: voxgauge
    type: file
    options:
      path: /etc/grafana/dashboards
