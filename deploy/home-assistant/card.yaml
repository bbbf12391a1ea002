# Edit dashboard > Add card > Manual. Replace `kitchen` with your device's id.
type: vertical-stack
cards:
  - type: entities
    title: Speech
    show_header_toggle: false
    entities:
      - {entity: sensor.voxgauge_kitchen_trend, name: Trend, icon: "mdi:chart-line"}
      - {entity: sensor.voxgauge_kitchen_change_from_baseline, name: Change from baseline, icon: "mdi:plus-minus"}
      - {entity: sensor.voxgauge_kitchen_latest_score, name: Latest score, icon: "mdi:account-voice"}
      - {entity: sensor.voxgauge_kitchen_homework_done, name: Homework done today}
      - {entity: sensor.voxgauge_kitchen_last_speech, name: Last speech}
      - {type: divider}
      - {entity: sensor.voxgauge_kitchen_microphone, name: Microphone, icon: "mdi:microphone"}
      - {entity: sensor.voxgauge_kitchen_session, name: Session, icon: "mdi:timer-outline"}
      - {entity: button.voxgauge_kitchen_start_session, name: Start a session, icon: "mdi:play"}
      - {entity: button.voxgauge_kitchen_stop_session, name: Stop the session, icon: "mdi:stop"}
      - {entity: switch.voxgauge_kitchen_mute, name: Mute}
  - type: statistics-graph
    title: Change from baseline
    entities: [sensor.voxgauge_kitchen_change_from_baseline]
    chart_type: line
    period: day
    days_to_show: 90
    stat_types: [mean]
    hide_legend: true
