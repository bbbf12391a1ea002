// Chooses the device and the view, and redraws when something changes.

import { $, confirmed, onPress, remember, remembered, setOptions } from "./dom.js";
import { drawHealth } from "./health.js";
import { drawHistory, startHistory } from "./history.js";
import { blankDevice, command, connect, isHearing, live, modelsOf, onlyHearing } from "./live.js";
import { drawPractice, startPractice } from "./practice.js";
import { drawSetup, startSetup } from "./setup.js";
import { drawSign, reachable } from "./sign.js";
import { drawTrials } from "./trials.js";

const VIEWS = new Map([
  ["practice", [drawPractice, drawTrials]],
  ["history", [drawHistory]],
  ["setup", [drawSetup]],
  ["health", [drawHealth]],
]);
// Scores go stale and the timer runs, with no message to say so.
const TICK_MS = 500;

let drawing = false;

const page = {
  // It never moves to another device by itself, since the next press would go to that one.
  name: "",
  get device() {
    return live.devices.get(this.name) ?? blankDevice();
  },
  chosenModel: null,
  get model() {
    const models = modelsOf(this.device);
    return models.includes(this.chosenModel) ? this.chosenModel : models[0];
  },
  // Whether the model shown rates a hearing aid's output, and not a speaker.
  get rig() {
    return isHearing(this.device, this.model);
  },
  // Resolves to whether the device answered.
  async send(action, fields) {
    $("notice").hidden = true;
    try {
      await command(this.name, action, fields);
      return true;
    } catch (error) {
      Object.assign($("notice"), { textContent: error.message, hidden: false });
      $("notice").scrollIntoView({ block: "nearest" });
      return false;
    }
  },
  draw() {
    if (!drawing) requestAnimationFrame(draw);
    drawing = true;
  },
};

function draw() {
  drawing = false;
  const view = VIEWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "practice";
  document.body.dataset.showing = view;
  for (const each of document.querySelectorAll("[data-view]")) each.hidden = each.dataset.view !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.setAttribute("aria-current", link.hash === `#${view}` ? "page" : "false");
  }
  const names = [...live.devices.keys()].sort();
  const online = names.find((each) => live.devices.get(each).status === "online");
  if (live.onlyDevice) page.name = live.onlyDevice;
  if (names.length) page.name ||= remembered("device") ?? online ?? names[0];
  $("chooser").hidden = live.onlyDevice || !names.length;
  setOptions($("device"), names.includes(page.name) ? names : [page.name, ...names], page.name);
  for (const button of document.querySelectorAll("[data-action]")) button.disabled = !reachable(page.device);
  document.body.classList.toggle("rig", page.rig);
  document.body.classList.toggle("only-rig", onlyHearing(page.device));
  drawSign(page.device);
  for (const drawPart of VIEWS.get(view)) drawPart(page);
}

for (const button of document.querySelectorAll("[data-action]")) {
  const { action, confirm } = button.dataset;
  onPress(button, async () => {
    if (confirm && !(await confirmed(confirm, button.textContent))) return;
    page.send(action);
  });
}
$("device").addEventListener("change", () => {
  page.name = $("device").value;
  remember("device", page.name);
  page.draw();
});
for (const start of [startPractice, startHistory, startSetup]) start(page);
addEventListener("hashchange", page.draw);
setInterval(page.draw, TICK_MS);
connect(page.draw);
draw();
