// Every device on the broker, the worst first.

import { $, element, setText } from "./dom.js";
import { addressOf, live } from "./live.js";
import { row } from "./overview_row.js";

// A thousand devices report thirty times a second between them.
const REDRAW_MS = 400;
const byName = new Intl.Collator("en", { numeric: true }).compare;
const items = new Map();
let drawnAt = -Infinity;

export function startOverview(page) {
  $("overview-find").addEventListener("input", () => {
    drawnAt = -Infinity;
    page.draw();
  });
}

export function drawOverview() {
  if (performance.now() - drawnAt < REDRAW_MS && items.size) return;
  drawnAt = performance.now();
  const rows = [...live.devices].filter(([, device]) => device.status || device.health || device.trend).map((each) => row(...each));
  // Without the broker, nothing that was known is known to be so still.
  if (!live.broker?.connected) rows.length = 0;
  rows.sort((one, other) => one.order.map((value, index) => value - other.order[index]).find(Boolean) ?? byName(one.name, other.name));
  const wanted = $("overview-find").value.trim().toLowerCase();
  const shown = rows.filter(({ name }) => name.toLowerCase().includes(wanted));
  const worrying = rows.filter((each) => each.worrying).length;
  const found = wanted ? ` ${shown.length || "None"} found.` : "";
  setText($("overview-count"), `${worrying || "None"} of ${rows.length.toLocaleString("en")} ${worrying > 1 ? "need" : "needs"} attention.${found}`);
  $("overview-rows").closest("section").hidden = !rows.length;
  $("overview-crowded").hidden = !live.broker?.crowded;
  arrange($("overview-rows"), shown.map(item));
  for (const name of items.keys()) if (!live.devices.has(name)) items.delete(name);
}

// A row keeps its link, so that a press or the focus outlasts a change.
function item({ name, cells }) {
  if (!items.has(name)) {
    const node = element("li");
    node.append(Object.assign(element("a", "", "overview-row"), { href: addressOf(name) }));
    items.set(name, { node });
  }
  const kept = items.get(name);
  const key = JSON.stringify(cells);
  if (key !== kept.key) kept.node.firstChild.replaceChildren(...cells.map(cell));
  kept.key = key;
  return kept.node;
}

function cell({ title = "", detail = "", tone = "", warnings = [], symbols }) {
  const node = element("span", "", tone);
  const heading = element("b", title);
  if (symbols) Object.assign(heading, { role: "img", ariaLabel: "Homework:" });
  node.append(heading, element("small", detail), ...warnings.map((each) => element("small", `⚠ ${each}`, "warning")));
  return node;
}

// It moves only the nodes that are out of place.
function arrange(list, nodes) {
  const wanted = new Set(nodes);
  for (const node of [...list.children]) if (!wanted.has(node)) node.remove();
  let next = list.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else list.insertBefore(node, next);
  }
}
