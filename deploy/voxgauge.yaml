# The service's settings. Upgrades keep this file. After a change: sudo systemctl restart voxgauge
dashboard_listen: 0.0.0.0:18880
dashboard_password_file: dashboard-password

# device: USB                    # Any part of a name from `sudo voxgauge devices`.
# broker: mqtt://homeassistant.local
# username: voxgauge
# password_file: broker-password # sudo install -m 640 -g voxgauge FILE /etc/voxgauge/broker-password
# home_assistant: true
