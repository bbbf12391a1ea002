// Every device on the broker.

import { $, element, number, table, text } from "./dom.js";
import { addressOf, live } from "./live.js";
import { describe } from "./sign.js";

let drawn = null;

export function startOverview() {}

export function drawOverview() {
  const rows = [...live.devices].sort().map(([name, device]) => [
    name,
    describe(device).title,
    text(device.trend?.direction).replace("insufficient_data", "too little to tell") || "–",
    number(device.trend?.score),
  ]);
  const key = JSON.stringify(rows);
  if (key === drawn) return;
  drawn = key;
  const result = table(["Device", "State", "Trend", "Recent score"], rows);
  for (const cell of result.querySelectorAll("tbody th")) {
    cell.replaceChildren(Object.assign(element("a", cell.textContent), { href: addressOf(cell.textContent) }));
  }
  $("devices").replaceChildren(result);
}
